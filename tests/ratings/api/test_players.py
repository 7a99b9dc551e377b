import pytest

from tests.support.lobby import API, refused, succeeded


@pytest.fixture
def a_year_ago(lobby, travel):
    travel(2040, 1, 1)
    stored = lobby.play("a", "b")["ratings"]
    travel(2041, 1, 1)
    return stored


def test_a_player_with_no_rating_is_absent(lobby):
    lobby.play("a", "b")
    assert lobby.ratings("a b stranger").keys() == {"a", "b"}


def test_commas_may_be_encoded(lobby):
    lobby.play("a", "b")
    answer = succeeded(lobby.client.get(API + "rating/players?playlist=ranked&players=a%2C%20b%2Cstranger%2C"))
    assert answer["ratings"].keys() == {"a", "b"}


def test_ratings_are_read_as_stored(lobby, a_year_ago):
    assert lobby.ratings("a b") == a_year_ago


def test_only_a_match_ages_a_rating(lobby, a_year_ago):
    lobby.ratings("a b")
    lobby.play("a", "b", matchId="back")
    [[back], _] = lobby.read("rating/match", matchId="back")["match"]["sides"]
    assert back["figures"]["deviation"] > back["deviationBefore"] == a_year_ago["a"]["deviation"]


def test_a_playlist_that_does_not_start_at_1500_answers_its_start(new_lobby):
    expected = {"rating": 1000, "deviation": 30, "volatility": 0.06, "games": 0, "last_played": 0}
    assert new_lobby(model="elo_performance").ratings("stranger") == {"stranger": expected}
    assert new_lobby(model="elo_performance", startRating=1500).ratings("stranger") == {}


def test_100_keys_may_be_read_at_once(lobby):
    assert lobby.ratings(" ".join(map(str, range(100)))) == {}


@pytest.mark.parametrize(
    ("players", "error"),
    [("a," * 101, "players must have at most 100"), ("a,b c", "players[1] must be 1 to 64")],
    ids=["too many", "malformed"],
)
def test_a_bad_list_of_keys_is_named(lobby, players, error):
    assert refused(lobby.get("rating/players", playlist="ranked", players=players), 400).startswith(error)


def test_the_keys_are_required(lobby):
    assert refused(lobby.get("rating/players", playlist="ranked"), 400) == "players is required."
