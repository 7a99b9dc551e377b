import pytest

from tests.support.lobby import API, Lobby, refused, succeeded

pytestmark = pytest.mark.urls("tests.support.plain_views")


@pytest.mark.parametrize("route", ["undeclared", "declared"])
def test_a_plain_view_gets_our_401(db, client, route):
    response = client.get(API + route)
    refused(response, 401, "unauthorized")
    assert response.content == client.get(API + "me").content


def test_a_view_that_declares_no_scope_is_closed_to_a_token_with_every_scope(lobby):
    assert "declares no scope" in refused(lobby.get("undeclared"), 403, "missing_scope")


def test_a_plain_view_is_closed_to_a_token_without_its_scope(lobby):
    refused(Lobby(lobby.owner, ["RATING_WRITE"]).get("declared"), 403, "missing_scope")


def test_a_plain_view_is_closed_to_an_organization(lobby):
    refused(Lobby(None, organization=lobby.owner.organization).get("declared"), 403, "wrong_credential")


def test_a_plain_view_speaks_json(lobby):
    assert succeeded(lobby.post("declared", {"number": 2.0})) == {"number": 2}


def test_a_serializers_error_comes_in_our_shape(lobby):
    assert refused(lobby.post("declared", {"number": 10}), 400).startswith("number: Ensure this value")


def test_djangos_404_comes_in_our_shape(lobby):
    refused(lobby.get("declared"), 404)


@pytest.mark.parametrize(("route", "usual"), [("declared", 404), ("undeclared", 403)])
def test_a_plain_view_is_rate_limited_even_when_it_refuses(lobby, monkeypatch, route, usual):
    monkeypatch.setattr("time.time", lambda: 1_800_000_000)
    limited = Lobby(lobby.owner, rate_limit=1)
    assert [limited.get(route).status_code for _ in range(2)] == [usual, 429]


@pytest.mark.parametrize("content_type", ["application/x-www-form-urlencoded", "text/plain"])
def test_a_body_is_json_whatever_its_header_says(lobby, content_type):
    body = '{"playlists": [{"id": "new"}]}'
    assert succeeded(lobby.client.post(API + "rating/define", body, content_type=content_type))["created"] == 1


@pytest.mark.parametrize("route", ["me", "rating/seasons", "nothing"])
def test_an_answer_forbids_sniffing(lobby, route):
    assert lobby.get(route)["X-Content-Type-Options"] == "nosniff"
