"""What every route takes, and the shape of its failures."""

import json

import pytest
from django.db import OperationalError

from ratings.filing import storing
from tests.support.lobby import API, ledger_rows, match, refused, succeeded


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"\xff\xfe", b'{"a": NaN}', b'{"a": "\\ud800"}', b'{"a": "\xff"}', b"[" * 100_000, b"9" * 5000],
    ids=lambda body: repr(body[:12]),
)
def test_bad_json_is_a_400(lobby, body):
    refused(lobby.post("rating/submit", body), 400, "bad_json")


def test_a_body_may_be_256_kib(lobby):
    succeeded(lobby.post("rating/submit", json.dumps(match("a", "b")).ljust(256 * 1024)))


def test_a_larger_body_is_a_413(lobby):
    refused(lobby.post("rating/submit", json.dumps(match("a", "b")).ljust(256 * 1024 + 1)), 413, "too_large")


@pytest.mark.parametrize("path", ["/api/", "/api/nothing", API + "me/", API + "rating/nothing"])
def test_an_unknown_route_is_our_404_and_never_a_redirect(lobby, path):
    refused(lobby.client.get(path), 404, "no_route")
    refused(lobby.client.post(path), 404, "no_route")


def test_a_wrong_method_names_the_right_one(lobby):
    response = lobby.get("rating/submit")
    assert "POST" in refused(response, 405)
    assert response["Allow"] == "POST"


def test_the_api_answers_json_whatever_is_accepted(lobby):
    assert succeeded(lobby.client.get(API + "me", headers={"Accept": "text/html"}))["ok"]


def test_the_api_sets_no_cookie(lobby):
    assert not lobby.client.get(API + "me", headers={"Accept": "text/html"}).cookies


def test_a_host_that_is_not_configured_is_our_trouble(lobby):
    response = lobby.post("rating/submit", match("a", "b"), HTTP_HOST="ladder.example")
    refused(response, 503, "unknown_host")
    assert int(response["Retry-After"]) > 0


@pytest.mark.parametrize("trouble", [OperationalError("database is locked"), ZeroDivisionError()])
def test_trouble_of_our_own_is_a_503_that_writes_nothing(lobby, monkeypatch, trouble):
    def fail(*rows):
        raise trouble

    before = ledger_rows()
    monkeypatch.setattr(storing, "_write_outcome", fail)
    refused(lobby.post("rating/submit", match("a", "b", nonce="n")), 503)
    assert ledger_rows() == before
