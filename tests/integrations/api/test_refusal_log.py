import json

import pytest

from integrations.api import refusal_log
from tests.support.lobby import API, match


def test_the_log_of_refusals_is_bounded(lobby, monkeypatch):
    monkeypatch.setattr(refusal_log, "KEPT_PER_CREDENTIAL", 3)
    for number in range(6):
        lobby.get("rating/seasons", playlist=f"p{number}")
    assert [each.reason[:16] for each in lobby.credential.refusals.all()] == [f'No playlist "p{n}"' for n in (5, 4, 3)]


@pytest.mark.parametrize(
    ("method", "path", "host", "status"),
    [
        ("PUT", API + "rating/submit", "testserver", 405),
        ("POST", API + "rating/submitt", "testserver", 404),
        ("POST", "/rating/submit", "testserver", 404),
        ("POST", API + "rating/submit", "unknown.example", 503),
    ],
)
def test_a_refusal_from_outside_the_views_is_noted_too(lobby, settings, method, path, host, status):
    settings.ALLOWED_HOSTS = ["testserver"]
    lobby.client.generic(method, path, json.dumps(match("a", "b")), HTTP_HOST=host)
    assert [each.status for each in lobby.credential.refusals.all()] == [status]


def test_a_refusal_names_the_playlist_and_the_match(lobby):
    lobby.post("rating/submit", match("a", "a", matchId="final-7"))
    assert lobby.credential.refusals.get().reason.endswith("(playlist ranked, matchId final-7)")
