import re
from math import floor

import pytest

from tests.support.api import predict
from tests.support.clock import DAY, at
from tests.support.lobby import result
from tests.support.marks import only_once
from tests.support.pages import match_page, player_page, text_of

pytestmark = only_once


@pytest.fixture
def league(new_lobby):
    lobby = new_lobby(model="margin_league")
    lobby.correct("rating/adjust", player="ann", rating=2500)
    return lobby


def play_an_upset(lobby):
    ours = ["b", {"player": "c", "participation": 0.5}, {"player": "d", "participation": 0.1}]
    return lobby.play(ours, ["ann", {"player": "e", "leaver": True}], matchId="m", scores=[21, 0])["changes"]


@pytest.fixture
def voided_text(league, client):
    play_an_upset(league)
    league.correct("rating/void", matchId="m", reason="A private reason.")
    return text_of(client.get(match_page(league, "m")))


def page_of(client, lobby, *sides, **fields):
    lobby.play(*sides, matchId="shown", **fields)
    return text_of(client.get(match_page(lobby, "shown")))


def test_each_side_shows_the_chance_it_had(lobby, client):
    lobby.correct("rating/adjust", player="ann", rating=2500)
    chances = predict(lobby, "b c d", "ann e")["win"]
    lobby.play("b c d", "ann e", matchId="m")
    page = client.get(match_page(lobby, "m"))
    assert [side["chance"] for side in page.context["sides"]] == pytest.approx(chances)


def test_a_league_shows_the_chance_that_its_points_went_by(league, client):
    assert predict(league, "ann", "b")["win"][0] < 0.7
    text = page_of(client, league, "ann", "b")
    assert "95% chance to win" in text
    assert "Won against much weaker opposition" in text


def test_a_corrected_match_shows_how_it_first_read(lobby, client):
    ann, bo = [{"player": "a", "name": "Ann"}], [{"player": "b", "name": "Bo"}]
    assert "it read" not in page_of(client, lobby, ann, bo)
    lobby.correct("rating/amend", matchId="shown", **result(bo, ann))
    assert "it read: Ann beat Bo" in text_of(client.get(match_page(lobby, "shown")))


def test_each_player_gets_a_sentence(league, client):
    # Everybody starts from a whole number, and ratings are shown rounded down.
    changes = {player: floor(change) for player, change in play_an_upset(league).items()}
    page = client.get(match_page(league, "m"))
    margin, late = "points: the margin made it count 35% more", "playing 50% of the match made it count for less"
    assert [sentence.on_the_rating for side in page.context["sides"] for _, sentence, _ in side["players"]] == [
        f"Won as the underdog, and gained {changes['b']} {margin}.",
        f"Won as the underdog, and gained {changes['c']} {margin}; {late}.",
        "Not rated: playing under 25% of a match does not count.",
        f"Lost as the favourite, and dropped {-changes['ann']} {margin}.",
        f"Left early, which counts as a full loss, and dropped {-changes['e']} {margin}.",
    ]


def test_a_leaver_and_a_substitute_are_told_what_was_played_and_what_was_counted(league, client):
    ours = ["a", {"player": "b", "participation": 0.3, "leaver": True}, {"player": "c", "participation": 0.7}]
    note = "By time played it was 2 against 2, but a leaver counts as playing throughout, which makes it 2.7 against 2."
    assert note in page_of(client, league, ours, "d e")


def test_a_model_that_ignores_size_says_so(lobby, client):
    text = page_of(client, lobby, "a", "b c d")
    assert "It was 1 against 3. This model compares average ratings, and takes no account of a side's size." in text


def test_a_strong_player_on_a_weak_elo_team_is_told_both(new_lobby, client):
    lobby = new_lobby(model="elo_performance")
    for key, rating in {"a": 1200, "b": 600}.items():
        lobby.correct("rating/adjust", player=key, rating=rating)
    said = "Lost against stronger opposition, and dropped 49 points: each player is judged alone, and at 200 above"
    assert said in page_of(client, lobby, "a b", "c d", placements=[2, 1])


def test_a_tie_for_last_is_level_and_not_ahead(lobby, client):
    assert "Of 3 rivals, finished level with 1 and behind 2" in page_of(client, lobby, *"abcd", placements=[1, 2, 3, 3])


def test_a_win_that_lowers_the_score_blames_the_time_away(lobby, client):
    lines = [result("a", f"rival{n}", placements=[1, 1 + (n % 5 > 0)], playedAt=n) for n in range(60)]
    lobby.import_file([*lines, result("a", "new", matchId="back", playedAt=365 * DAY)])
    for url in (match_page(lobby, "back"), player_page(lobby, "a")):
        assert "Time away had made the rating less certain, and the board score fell" in text_of(client.get(url))


def test_only_the_stats_that_were_sent_are_shown(lobby, client):
    text = page_of(
        client,
        lobby,
        [{"player": "a", "stats": {"kills": 1}}],
        [{"player": "b", "stats": {"deaths": 0, "adr": 0}}, {"player": "c", "stats": {"deaths": 2}}],
    )
    assert re.findall(r"\d+ (?:kill|death|damage)\w*", text) == ["1 kill", "0 deaths", "2 deaths"]


def test_it_says_why_a_rating_stood_still(at_the_floor, client):
    text = text_of(client.get(match_page(at_the_floor, "floor")))
    assert "the rating stood still" in text
    assert "the rating floor stopped the fall" in text


def test_a_voided_match_says_so(voided_text):
    assert "The match is voided." in voided_text


def test_the_reason_for_a_void_stays_private(voided_text):
    assert "private reason" not in voided_text


def test_its_time_is_in_the_playlists_zone(new_lobby, client):
    lobby = new_lobby(timeZone="America/Los_Angeles")
    lobby.play("a", "b", matchId="m", playedAt=at(2024, 4, 1, 2, 30))
    text = text_of(client.get(match_page(lobby, "m")))
    assert "Match of 31 Mar 2024 19:30" in text
    assert "Times are in America/Los_Angeles." in text


LEAVER = {"player": "gone", "participation": 0.4, "leaver": True}


@pytest.mark.parametrize("model", ["glicko2_team", "adaptive_team"])
def test_a_leaver_does_not_make_a_free_for_all_uneven(new_lobby, client, model):
    text = page_of(client, new_lobby(model=model, sizeAdvantage=1), "a", "b", [LEAVER])
    assert "Left early, which counts as coming last" in text
    assert "size" not in text


def test_a_free_for_all_that_counts_time_played_says_so(new_lobby, client):
    lobby = new_lobby(model="adaptive_team", sizeAdvantage=1, leaverTakesLoss=False)
    text = page_of(client, lobby, "a", "b", [LEAVER])
    assert "Some players were there for only part of the match. In this model a side counts as smaller" in text
    assert "differed in size" not in text


def test_many_sides_of_different_sizes_are_said_to_differ(lobby, client):
    assert "The sides differed in size." in page_of(client, lobby, "a", "b c", [LEAVER])


def test_a_leaver_who_lost_nothing_is_not_told_of_a_full_loss(league, client):
    league.correct("rating/adjust", player="weak", rating=-2999.01)
    league.play("strong", [{"player": "weak", "leaver": True}], matchId="m")
    assert "Left early, which counts as a loss, and" in text_of(client.get(match_page(league, "m")))
