from tests.support.lobby import API, refused, succeeded


def test_a_player_with_no_rating_is_absent_and_commas_may_be_encoded(lobby):
    lobby.play("a", "b")
    answer = succeeded(lobby.client.get(API + "rating/players?playlist=ranked&players=a%2C%20b%2Cstranger%2C"))
    assert answer["ratings"].keys() == {"a", "b"}


def test_ratings_are_read_as_stored_and_aged_only_by_a_match(lobby, travel):
    travel(2040, 1, 1)
    stored = lobby.play("a", "b")["ratings"]
    travel(2041, 1, 1)
    assert lobby.ratings("a b") == stored
    lobby.play("a", "b", matchId="back")
    [[back], _] = lobby.read("rating/match", matchId="back")["match"]["sides"]
    assert back["figures"]["deviation"] > back["deviationBefore"] == stored["a"]["deviation"]


def test_a_playlist_that_does_not_start_at_1500_answers_its_start(new_lobby):
    expected = {"rating": 1000, "deviation": 30, "volatility": 0.06, "games": 0, "last_played": 0}
    assert new_lobby(model="elo_performance").ratings("stranger") == {"stranger": expected}
    assert new_lobby(model="elo_performance", startRating=1500).ratings("stranger") == {}


def test_up_to_100_well_formed_keys(lobby):
    assert lobby.ratings(" ".join(map(str, range(100)))) == {}
    for players, error in (("a," * 101, "players must have at most 100"), ("a,b c", "players[1] must be 1 to 64")):
        assert refused(lobby.get("rating/players", playlist="ranked", players=players), 400).startswith(error)
    assert refused(lobby.get("rating/players", playlist="ranked"), 400) == "players is required."


def test_names_come_with_a_match_or_on_their_own_even_before_one(lobby):
    def rename(**names):
        return succeeded(lobby.post("player/names", {"names": names}))["updated"]

    assert rename(b=" Zoë 'O\"; -- ") == 1
    lobby.play([{"player": "a", "name": "Ann"}], "b")
    assert [row["name"] for row in lobby.board()] == ["Ann", "Zoë 'O\"; --"]
    assert rename(a="Ann", b="") == 1
    assert rename(a="12") == 1
    assert [row["name"] for row in lobby.board()] == ["12", None]
    assert refused(lobby.post("player/names", {"names": {"a b": "x"}}), 400).startswith("names must be 1 to 64")
