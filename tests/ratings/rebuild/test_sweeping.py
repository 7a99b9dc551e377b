from playlists.models import Generation
from ratings.jobs.queue import claim
from ratings.models import ArchivedRating, Change, Job, Rating, Season
from ratings.worker.running import run
from tests.support.storage import unseen_rows


def test_old_generations_are_swept(lobby):
    lobby.play("a", "b")
    lobby.close_season()
    lobby.command("recompute")
    current = lobby.playlist().generation_id
    assert Generation.objects.get().pk == current
    for model in (Rating, Change, ArchivedRating, Season):
        assert set(model.objects.values_list("added", flat=True)) == {current}


def test_a_rebuild_that_comes_before_the_sweep_brings_no_replaced_row_back(lobby):
    lobby.play("a", "b", matchId="one")
    lobby.play("c", "d", matchId="two")
    for match_id in ("one", "two"):
        lobby.ask("rating/void", matchId=match_id)
        run(claim(Job.objects.filter(kind="rebuild")))
        assert unseen_rows()
    assert lobby.history("a") == lobby.board() == lobby.differences() == []


def test_a_recompute_removes_the_rows_of_a_player_whom_the_ledger_does_not_list(lobby):
    lobby.play("a", "b")
    lobby.playlist().entries.all().delete()
    lobby.command("recompute")
    assert (lobby.board(), unseen_rows()) == ([], {})
