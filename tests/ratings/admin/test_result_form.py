"""The one form for recording and amending."""

import pytest

from ratings.models import Correction, Entry
from tests.support.admin import apply, match_url, playlist_url, previewed
from tests.support.clock import at
from tests.support.jobs import run_waiting_jobs
from tests.support.marks import only_once
from tests.support.pages import inputs_of, named, newcomer, text_of

pytestmark = only_once

DUEL = {"player_0_0": "Ann", "player_1_0": "Bo"}


@pytest.fixture
def lobby(lobby):
    lobby.define(timeZone="Europe/Paris")
    lobby.post("player/names", {"names": {name.lower(): name for name in ("Ann", "Bo", "Cy", "Di")}})
    return lobby


@pytest.fixture
def send(lobby, staff):
    url = playlist_url(lobby, "record")
    return lambda page=None, **form: staff.post(url, inputs_of(page or staff.get(url)) | form)


def recorded(lobby):
    [match] = lobby.read("rating/matches")["matches"]
    return [[each["name"] for each in side] for side in match["sides"]], match["placements"], match["scores"]


def test_a_score_is_enough(lobby, send):
    send(**DUEL, score_0_0=15, score_1_0=21)
    assert recorded(lobby) == ([["Ann"], ["Bo"]], [2, 1], [15, 21])


def test_doubles_in_sets_with_a_newcomer(lobby, send):
    page = send(send(send(do="player-0", **DUEL), do="player-1"), do="set")
    sets = {"score_0_0": 21, "score_1_0": 5, "score_0_1": 19, "score_1_1": 21, "score_0_2": 20, "score_1_2": 22}
    send(page, player_0_1="Cy", **newcomer("player_1_1", "Éd"), **sets)
    assert recorded(lobby) == ([["Ann", "Cy"], ["Bo", "Éd"]], [2, 1], [60, 48])


@pytest.mark.parametrize(
    "given", [{"place_0": 2, "place_1": 1, "place_2": 2}, {"score_0_0": 3, "score_1_0": 9, "score_2_0": 3}]
)
def test_many_sides_go_by_places_or_by_scores(lobby, send, given):
    send(send(do="side"), **DUEL, player_2_0="Cy", **given)
    assert recorded(lobby)[:2] == ([["Ann"], ["Bo"], ["Cy"]], [2, 1, 2])


def test_a_winner_with_the_lower_score_is_questioned_and_can_be_confirmed(lobby, send):
    asked = send(**DUEL, winner="1", score_0_0=5, score_1_0=13)
    assert "Side 1 beat side 2 with the lower score, 5 to 13. Is that right?" in text_of(asked)
    send(asked, is_sure="on")
    assert recorded(lobby)[1:] == ([1, 2], [5, 13])


@pytest.mark.parametrize(
    ("form", "error"),
    [
        ({"player_0_0": "Ann", "winner": "1"}, "needs a player on each of two sides"),
        ({"player_0_0": "Ann", "player_1_0": "ann", "winner": "1"}, "in the match twice"),
        ({**newcomer("player_0_0", "Ed"), **newcomer("player_1_0", "ed"), "winner": "1"}, "in the match twice"),
        ({**DUEL, "score_0_0": 21}, "Give every side's score, or none"),
        ({**DUEL, "score_0_0": 3, "score_1_0": 3}, "Say who won"),
        ({**DUEL, "winner": "1", "when": "2999-01-01T10:00"}, "in the future"),
        ({**DUEL, "winner": "1", "score_0_0": "nan", "score_1_0": 1}, "Enter a number"),
    ],
)
def test_a_bad_result_says_what_is_wrong_and_files_nothing(lobby, send, form, error):
    assert error in text_of(send(**form))
    assert (Entry.objects.count(), lobby.owner.players.count()) == (0, 4)


def test_its_time_is_in_the_playlists_zone(lobby, send):
    send(**DUEL, winner="1", when="2024-07-01T20:00")
    run_waiting_jobs()
    assert lobby.read("rating/matches")["matches"][0]["playedAt"] == at(2024, 7, 1, 18)


@pytest.fixture
def amending(lobby, staff):
    ours = [{**named("Ann")[0], "stats": {"kills": 3}}, {"player": "cy", "participation": 1 / 3, "leaver": True}]
    lobby.play(ours, "bo", matchId="m", scores=[13, 5])
    return staff.get(match_url("m", "amend"))


def test_one_tap_swaps_the_winner_and_the_scores_and_keeps_the_rest(lobby, staff, amending):
    before = lobby.read("rating/match", matchId="m")["match"]
    swapped = staff.post(match_url("m", "amend"), inputs_of(amending) | {"do": "swap"})
    assert "errorlist" not in swapped.text
    preview = previewed(staff, staff.post(match_url("m", "amend"), inputs_of(swapped) | {"reason": "Swapped."}))
    assert "Bo beat Ann, Cy 13–5" in text_of(preview)
    assert "As the match stands now: Ann, Cy beat Bo 13–5" in text_of(preview)
    apply(staff, preview)
    after = lobby.read("rating/match", matchId="m")["match"]
    assert (after["placements"], after["scores"], after["playedAt"]) == ([2, 1], [5, 13], before["playedAt"])
    for field in ("player", "participation", "leaver", "stats"):
        assert [each[field] for each in after["sides"][0]] == [each[field] for each in before["sides"][0]]


@pytest.mark.parametrize(
    ("form", "error"), [({"winner": "2"}, "with the lower score, 5 to 13"), ({}, "the result that it has now")]
)
def test_an_amendment_is_questioned_too(staff, amending, form, error):
    assert error in text_of(staff.post(match_url("m", "amend"), inputs_of(amending) | {"reason": "Why.", **form}))
    assert not Correction.objects.exists()


def test_close_sets_are_rated_as_a_close_match(new_lobby, staff_of):
    gains = []
    for sets in ([(21, 19), (22, 20)], [(21, 2), (21, 2)]):
        club = new_lobby(model="margin_league")
        club.post("player/names", {"names": {"ann": "Ann", "bo": "Bo"}})
        staff, url = staff_of(club), playlist_url(club, "record")
        points = {f"score_{side}_{number}": sets[number][side] for side in (0, 1) for number in (0, 1)}
        staff.post(url, inputs_of(staff.get(url)) | DUEL | points | {"sets": 3})
        assert club.read("rating/matches")["matches"][0]["sets"] == list(map(list, sets))
        gains.append(club.rating("ann") - 1500)
    assert 0 < gains[0] < 0.85 * gains[1]


def amended(lobby, staff, **changes):
    url = match_url("m", "amend")
    apply(staff, previewed(staff, staff.post(url, inputs_of(staff.get(url)) | changes | {"reason": "A mistake."})))
    return lobby.read("rating/match", matchId="m")["match"]


def test_amending_a_set_changes_the_totals(lobby, staff):
    lobby.play("ann", "bo", matchId="m", sets=[[21, 19], [22, 20]], tags={"table": "2"})
    match = amended(lobby, staff, score_1_0=9, map="Hall", role_0="home")
    assert (match["sets"], match["scores"]) == ([[21, 9], [22, 20]], [43, 29])
    assert (match["map"], match["roles"], match["tags"]) == ("Hall", ["home", ""], {"table": "2"})


def test_amending_a_match_of_three_keeps_its_sets(lobby, staff):
    lobby.play("ann", "bo", "cy", matchId="m", sets=[[3, 2, 1], [3, 1, 2]])
    match = amended(lobby, staff, place_2=2)
    assert (match["placements"], match["sets"]) == ([1, 2, 2], [[3, 2, 1], [3, 1, 2]])


def test_a_seat_that_was_filed_under_the_wrong_player_keeps_its_stats_and_party(lobby, staff):
    lobby.play(
        [{"player": "ann", "stats": {"assists": 4}, "party": "x"}, {"player": "di", "party": "x"}], "bo", matchId="m"
    )
    seat = amended(lobby, staff, player_0_0="Cy", player_0_0_choice="")["sides"][0][0]
    assert (seat["player"], seat["stats"], seat["party"]) == ("cy", {"assists": 4}, 1)
