import pytest

from integrations.models import Scope
from tests.support.lobby import ledger_rows, match, refused, succeeded
from tests.support.routes import ENDPOINTS

CORRECTIONS = [
    endpoint for endpoint in ENDPOINTS if endpoint.scope == Scope.RATING_MODERATE and endpoint.method == "POST"
]


@pytest.mark.parametrize("endpoint", CORRECTIONS, ids=lambda endpoint: endpoint.route)
def test_a_correction_with_a_guessed_field_is_refused_and_changes_nothing(lobby, endpoint):
    lobby.define(id="example")
    before = ledger_rows()
    error = refused(lobby.post(endpoint.route, endpoint.example | {"pretend": True}), 400, "unknown_field")
    assert error.startswith("pretend is not a field")
    assert ledger_rows() == before


def test_a_fields_name_is_not_repeated_if_it_could_be_an_account(lobby):
    assert "backbone" not in refused(lobby.ask("rating/void", matchId="one", **{"backbone:17": 1}), 400)
    assert lobby.play("a", "b", **{"backbone:17": 1})["ignored"] == ["(an unusual name)"]


def test_a_filing_lists_what_it_ignored_also_when_it_is_sent_again(lobby):
    body = match([{"player": "a", "leavr": True, "stats": {"kills": 1}}], "b", colour={"red": 1})
    for _ in range(2):
        assert succeeded(lobby.post("rating/submit", body))["ignored"] == ["sides[0][0].leavr", "colour"]
    assert "ignored" not in lobby.play("a", "b", ts=None, scores=[2, 1])


def test_the_list_of_ignored_fields_is_bounded(lobby):
    assert len(lobby.play("a", "b", **{f"field{number}": 0 for number in range(500)})["ignored"]) == 50


def test_a_declaration_lists_misspelled_settings_and_those_of_other_models(lobby):
    answer = lobby.define(placmentGames=3, kFactor=20, tau=0.4, divisions=[{"name": "Gold", "from": 0, "icon": "g"}])
    assert answer["ignored"] == ["playlists[0].placmentGames", "playlists[0].divisions[0].icon", "playlists[0].kFactor"]
