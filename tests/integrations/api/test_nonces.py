import time

from tests.support.lobby import API, Lobby, ledger_rows, match, refused, succeeded


def test_a_retry_of_the_same_bytes_gets_the_first_answer_and_writes_nothing(lobby):
    body = match("a", "b", ts=int(time.time()), nonce="77ab")
    first = succeeded(lobby.post("rating/submit", body, HTTP_X_TMC_NONCE="one"))
    before = ledger_rows()
    assert succeeded(lobby.post("rating/submit", body, HTTP_X_TMC_NONCE="two")) == {**first, "duplicate": True}
    assert ledger_rows() == before


def test_a_spent_nonce_with_another_body_is_a_409(lobby):
    lobby.play("a", "b", matchId="one", nonce="n")
    refused(lobby.post("rating/submit", match("a", "b", nonce="n")), 409, "nonce_reused")


def test_a_spent_nonce_on_another_route_is_a_409(lobby):
    lobby.play("a", "b", matchId="one")
    succeeded(lobby.ask("rating/void", matchId="one", nonce="v"), 202)
    refused(lobby.ask("rating/restore", matchId="one", nonce="v"), 409, "nonce_reused")


def test_the_headers_nonce_counts_only_when_the_body_has_none(lobby):
    for nonce in ("one", "two"):
        succeeded(lobby.post("rating/submit", match("a", "b", nonce=nonce), HTTP_X_TMC_NONCE="same"))
    succeeded(lobby.post("rating/submit", match("a", "b"), HTTP_X_TMC_NONCE="same"))
    refused(lobby.post("rating/submit", match("a", "b"), HTTP_X_TMC_NONCE="same"), 409)


def test_a_failed_write_spends_no_nonce(lobby):
    body = match("a", "b", playlist="later", nonce="n")
    refused(lobby.post("rating/submit", body), 404)
    lobby.define(id="later")
    assert "duplicate" not in succeeded(lobby.post("rating/submit", body))


def test_a_read_spends_no_nonce(lobby):
    succeeded(lobby.client.get(API + "me", HTTP_X_TMC_NONCE="n"))
    assert "duplicate" not in lobby.play("a", "b", nonce="n")


def test_nonces_belong_to_their_credential(lobby):
    lobby.play("a", "b", nonce="n")
    Lobby(lobby.owner).play("a", "b", nonce="n")
    assert lobby.ratings("a")["a"]["games"] == 2


def test_a_spent_nonce_is_a_409_also_with_a_late_result_or_a_resend_and_files_nothing(lobby):
    lobby.play("a", "b", nonce="n")
    lobby.play("a", "b", matchId="second")
    before = ledger_rows()
    for body in (match("a", "b", playedAt=time.time() - 60), match("a", "b", matchId="second"), match("c", "d")):
        refused(lobby.post("rating/submit", body | {"nonce": "n"}), 409, "nonce_reused")
    assert ledger_rows() == before


def test_a_spent_nonce_is_a_409_also_with_a_match_that_the_model_refuses(new_lobby):
    lobby = new_lobby(model="elo_performance")
    lobby.play("a", "b", nonce="n")
    refused(lobby.post("rating/submit", match("a", "b", "c", nonce="n")), 409, "nonce_reused")
    refused(lobby.post("rating/submit", match("a", "b", "c", nonce="fresh")), 400, "invalid_field")
