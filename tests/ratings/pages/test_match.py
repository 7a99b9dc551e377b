import pytest

from tests.support.api import predict
from tests.support.clock import at
from tests.support.pages import match_page, text_of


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


def test_each_side_shows_the_chance_it_had(league, client):
    chances = predict(league, "b c d", "ann e")["win"]
    play_an_upset(league)
    page = client.get(match_page(league, "m"))
    assert [side["chance"] for side in page.context["sides"]] == pytest.approx(chances)


def test_each_player_gets_a_sentence(league, client):
    changes = play_an_upset(league)
    page = client.get(match_page(league, "m"))
    margin, late = "the margin made it count 35% more", "playing 50% of the match made it count for less"
    won, lost = (f"points: by time played it was {sizes}; {margin}" for sizes in ("1.6 against 2", "2 against 1.6"))
    assert [sentence for side in page.context["sides"] for _, sentence in side["players"]] == [
        f"Won against much stronger opposition, and gained {changes['b']:.0f} {won}.",
        f"Won against much stronger opposition, and gained {changes['c']:.0f} {won}; {late}.",
        "Not rated: participation was below the playlist's minimum.",
        f"Lost against much weaker opposition, and dropped {-changes['ann']:.0f} {lost}.",
        f"Left early, which counts as a full loss, and dropped {-changes['e']:.0f} {lost}.",
    ]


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
