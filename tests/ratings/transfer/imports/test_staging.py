from io import BytesIO

from integrations import database
from ratings.corrections.requesting import request_correction
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.uploads import draft_import
from ratings.transfer.options import ImportOptions
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import match, refused, result
from tests.support.pages import named


def queue_import(lobby, *lines):
    file = HistoryFile.read(BytesIO("\n".join(map(database.as_json, lines)).encode()), ImportOptions())
    return request_correction(draft_import(lobby.playlist(), file), actor="a test")[0]


def fail_an_import(lobby, midway, just_before):
    def act_and_then_fail():
        just_before()
        raise ZeroDivisionError

    queue_import(lobby, result("a", "b", matchId="both", playedAt=0))
    midway(act_and_then_fail)
    run_waiting_jobs()


def test_a_submit_that_clashes_with_an_unpublished_import_is_told_to_wait(lobby, midway):
    answers = []
    fail_an_import(lobby, midway, lambda: answers.append(lobby.post("rating/submit", match("a", "b", matchId="both"))))
    refused(*answers, 503, "import_pending")


def test_a_match_of_an_unpublished_import_cannot_be_read(lobby, midway):
    answers = []
    fail_an_import(lobby, midway, lambda: answers.append(lobby.get("rating/match", playlist="ranked", matchId="both")))
    refused(*answers, 404)


def test_a_submit_that_waited_is_new_once_the_import_has_failed(lobby, midway):
    body = match("a", "b", matchId="both")
    fail_an_import(lobby, midway, lambda: lobby.post("rating/submit", body))
    assert "duplicate" not in lobby.play(**body)


def test_voiding_a_player_reaches_an_import_that_waited_ahead_of_it(lobby):
    lobby.play("cheat", "b")
    queue_import(lobby, result("cheat", "c", playedAt=0), result("c", "d", playedAt=1))
    lobby.correct("rating/void", player="cheat")
    assert ([row["player"] for row in lobby.board()], lobby.differences()) == (["c", "d"], [])


def test_a_failed_import_leaves_no_player_and_no_name_but_those_that_a_lobby_has_used(lobby, midway):
    lobby.play("old", "b")
    queue_import(lobby, result(named("Old", "New"), named("Used"), playedAt=0))

    def play_and_then_fail():
        lobby.play("used", "b")
        raise ZeroDivisionError

    midway(play_and_then_fail)
    run_waiting_jobs()
    assert dict(lobby.owner.players.values_list("key", "name")) == {"old": "", "b": "", "used": "Used"}
