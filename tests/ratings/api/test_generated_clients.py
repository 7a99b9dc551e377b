"""What clients that are generated from the schema send, and what a bot may send by mistake."""

import pytest

from ratings.models import Entry
from tests.support.lobby import match, refused, succeeded


def test_null_keeps_a_setting(lobby):
    lobby.define(name="Ranked", divisions=[{"name": "Gold", "from": 0}], seasonBand=[1, 2], roleAdvantage={"home": 9})
    before = lobby.read("rating/playlists")
    lobby.define(**dict.fromkeys(["name", "model", "divisions", "seasonBand", "roleAdvantage", "placementGames"]))
    assert lobby.read("rating/playlists") == before


def test_the_lists_and_maps_of_a_declaration_are_nullable(client, db):
    fields = client.get("/api/schema").json()["components"]["schemas"]["Declaration"]["properties"]
    for name in ("divisions", "seasonBand", "roleAdvantage", "statWeights"):
        assert "null" in repr(fields[name] | {"description": ""})


def test_a_dry_run_files_nothing(lobby):
    trial = match("a", "b", dryRun=True)
    assert "rating/predict" in refused(lobby.post("rating/submit", trial), 400)
    refused(lobby.post("rating/submit-many", {"matches": [match("a", "b")], "dryRun": True}), 400)
    [answer] = succeeded(lobby.post("rating/submit-many", {"matches": [trial]}))["results"]
    assert (answer["ok"], Entry.objects.count()) == (False, 0)


@pytest.mark.parametrize(("scores", "status"), [([13, 7], 200), (None, 200), ([13, 8], 409)])
def test_a_resend_with_another_score_is_a_conflict(lobby, scores, status):
    lobby.play("a", "b", matchId="m", scores=[13, 7])
    assert lobby.post("rating/submit", match("a", "b", matchId="m", scores=scores)).status_code == status
