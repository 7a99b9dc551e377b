import pytest

from tests.support.lobby import ledger_rows, match, refused


def test_a_resend_in_any_order_answers_the_ratings_of_now(lobby):
    lobby.play("a b", "c d", matchId="one", scores=[2, 1], nonce="first")
    lobby.play("a", "c")
    answer = lobby.play("d c", "b a", matchId="one", placements=[2, 1], nonce="second")
    assert answer["duplicate"] is True
    assert answer["ratings"] == lobby.ratings("a b c d")
    assert answer["ratings"]["a"]["games"] == 2


@pytest.mark.parametrize(
    "other",
    [
        match("c d", "a b"),
        match("a c", "b d"),
        match("a b", "c e"),
        match("a b", "c"),
        match("a b", "c d", placements=[1, 1]),
        match("a b", ["c", {"player": "d", "leaver": True}]),
        match("a b", ["c", {"player": "d", "participation": 0.9}]),
    ],
)
def test_another_result_under_the_same_id_is_a_409(lobby, other):
    lobby.play("a b", "c d", matchId="one")
    before = ledger_rows()
    refused(lobby.post("rating/submit", other | {"matchId": "one", "nonce": "n"}), 409, "match_conflict")
    assert ledger_rows() == before


def test_a_match_id_belongs_to_its_playlist(lobby):
    lobby.define(id="other")
    lobby.play("a", "b", matchId="one")
    assert "duplicate" not in lobby.play("b", "a", matchId="one", playlist="other")


def test_an_unranked_playlist_knows_a_resend(new_lobby):
    lobby = new_lobby(ranked=False)
    first = lobby.play("a", "b", matchId="one")
    assert lobby.play("a", "b", matchId="one") == {**first, "duplicate": True}
    assert lobby.board() == []
