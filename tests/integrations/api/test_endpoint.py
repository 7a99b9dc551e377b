"""What holds on every route: the stamp, the limits and the shape of a failure."""

import json
import logging
import time
from importlib.util import module_from_spec

import pytest
from django.db import OperationalError

from config.serving.logs import JsonFormatter
from integrations.api import rate_limit, refusal_log
from ratings.ledger import storage
from tests.support.lobby import API, Lobby, ledger_rows, match, refused, succeeded


@pytest.mark.parametrize("offset", [-330, 330])
def test_a_wrong_clock_is_a_408_so_that_the_lobby_keeps_its_result(lobby, offset):
    now = int(time.time())
    for response in (
        lobby.post("rating/submit", match("a", "b", ts=now + offset)),
        lobby.get("rating/playlists", ts=now + offset),
    ):
        refused(response, 408, "clock_skew")
        assert abs(response.json()["serverTime"] - now) < 30


def test_a_ts_in_milliseconds_is_a_400_that_says_so(lobby):
    assert "milliseconds" in refused(lobby.post("rating/submit", match("a", "b", ts=time.time() * 1000)), 400)


@pytest.mark.parametrize("ts", ["nan", "inf", "soon", ""])
def test_a_ts_that_is_no_number_is_named(lobby, ts):
    assert refused(lobby.get("me", ts=ts), 400).startswith("ts ")


def test_a_retry_of_the_same_bytes_changes_nothing_and_gets_a_full_answer(lobby):
    body = match("a", "b", ts=int(time.time()), nonce="77ab")
    first = succeeded(lobby.post("rating/submit", body, HTTP_X_TMC_NONCE="one"))
    before = ledger_rows()
    assert succeeded(lobby.post("rating/submit", body, HTTP_X_TMC_NONCE="two")) == {**first, "duplicate": True}
    assert ledger_rows() == before


def test_a_spent_nonce_with_another_body_or_route_is_a_409(lobby):
    lobby.play("a", "b", matchId="one", nonce="n")
    refused(lobby.post("rating/submit", match("a", "b", nonce="n")), 409, "nonce_reused")
    succeeded(lobby.ask("rating/void", matchId="one", nonce="v"), 202)
    refused(lobby.ask("rating/restore", matchId="one", nonce="v"), 409, "nonce_reused")


def test_the_headers_nonce_counts_only_when_the_body_has_none(lobby):
    for nonce in ("one", "two"):
        succeeded(lobby.post("rating/submit", match("a", "b", nonce=nonce), HTTP_X_TMC_NONCE="same"))
    succeeded(lobby.post("rating/submit", match("a", "b"), HTTP_X_TMC_NONCE="same"))
    refused(lobby.post("rating/submit", match("a", "b"), HTTP_X_TMC_NONCE="same"), 409)


def test_reads_and_failed_writes_spend_no_nonce(lobby):
    body = match("a", "b", playlist="later", nonce="n")
    refused(lobby.post("rating/submit", body), 404)
    succeeded(lobby.client.get(API + "me", HTTP_X_TMC_NONCE="n"))
    lobby.define(id="later")
    assert "duplicate" not in succeeded(lobby.post("rating/submit", body))


def test_nonces_belong_to_their_credential(lobby):
    lobby.play("a", "b", nonce="n")
    Lobby(lobby.owner).play("a", "b", nonce="n")
    assert lobby.ratings("a")["a"]["games"] == 2


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"\xff\xfe", b'{"a": NaN}', b'{"a": "\\ud800"}', b'{"a": "\xff"}', b"[" * 100_000, b"9" * 5000],
    ids=lambda body: repr(body[:12]),
)
def test_bad_json_is_a_400(lobby, body):
    refused(lobby.post("rating/submit", body), 400, "bad_json")


def test_a_body_may_be_256_kib_and_no_more(lobby):
    body = json.dumps(match("a", "b"))
    succeeded(lobby.post("rating/submit", body.ljust(256 * 1024)))
    refused(lobby.post("rating/submit", body.ljust(256 * 1024 + 1)), 413, "too_large")


@pytest.mark.parametrize("path", ["/api/", "/api/nothing", API + "me/", API + "rating/nothing"])
def test_an_unknown_route_is_our_404_and_never_a_redirect(lobby, path):
    refused(lobby.client.get(path), 404, "no_route")
    refused(lobby.client.post(path), 404, "no_route")


def test_a_wrong_method_names_the_right_one(lobby):
    response = lobby.get("rating/submit")
    assert "POST" in refused(response, 405)
    assert response["Allow"] == "POST"


def test_the_api_answers_json_whatever_is_accepted_and_sets_no_cookie(lobby):
    response = lobby.client.get(API + "me", headers={"Accept": "text/html"})
    assert succeeded(response)["ok"]
    assert not response.cookies


def test_a_host_that_is_not_configured_is_our_trouble(lobby):
    response = lobby.post("rating/submit", match("a", "b"), HTTP_HOST="ladder.example")
    refused(response, 503, "unknown_host")
    assert int(response["Retry-After"]) > 0


@pytest.mark.parametrize("trouble", [OperationalError("database is locked"), ZeroDivisionError()])
def test_trouble_of_our_own_is_a_503_that_writes_nothing(lobby, monkeypatch, trouble):
    def fail(rows):
        raise trouble

    before = ledger_rows()
    monkeypatch.setattr(storage, "write_changes", fail)
    refused(lobby.post("rating/submit", match("a", "b", nonce="n")), 503)
    assert ledger_rows() == before


def another_workers_throttle():
    """A second copy of the module has a memory of its own, as another process would."""
    module = module_from_spec(rate_limit.__spec__)
    rate_limit.__spec__.loader.exec_module(module)
    return module.CredentialThrottle


def test_the_limit_is_shared_by_workers_and_starts_again_each_minute(lobby, monkeypatch):
    limited = Lobby(lobby.owner, rate_limit=300)
    monkeypatch.setattr(time, "time", lambda: 1_800_000_015)
    workers = [another_workers_throttle() for _ in range(3)]
    statuses = []
    for number in range(330):
        monkeypatch.setattr(rate_limit.CredentialThrottle, "allow_request", workers[number % 3].allow_request)
        statuses.append((response := limited.get("me")).status_code)
    assert statuses.count(200) == 300
    refused(response, 429, "rate_limited")
    assert response["Retry-After"] == "45"
    assert limited.credential.refusals.count() == 1
    monkeypatch.setattr(time, "time", lambda: 1_800_000_060)
    succeeded(limited.get("me"))


def test_the_log_of_refusals_is_bounded(lobby, monkeypatch):
    monkeypatch.setattr(refusal_log, "KEPT_PER_CREDENTIAL", 3)
    for number in range(6):
        lobby.get("rating/seasons", playlist=f"p{number}")
    assert [each.reason[:16] for each in lobby.credential.refusals.all()] == [f'No playlist "p{n}"' for n in (5, 4, 3)]


def test_the_access_log_has_a_request_id_and_no_key_or_token(lobby, caplog):
    caplog.set_level(logging.INFO)
    caplog.clear()
    response = lobby.get("rating/players", playlist="ranked", players="secret-key")
    [record] = caplog.records
    line = json.loads(JsonFormatter().format(record))
    assert line["requestId"] == response["X-Request-Id"]
    assert (line["route"], line["status"], line["credential"]) == (API + "rating/players", 200, lobby.credential.pk)
    assert "secret-key" not in str(line)
    assert lobby.token not in str(line)
