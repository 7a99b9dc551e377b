"""The rebuild beside live traffic, and when things go wrong part way."""

from io import BytesIO

import pytest
from django.core.management import CommandError
from django.db import OperationalError
from django.db.models import F

from integrations import database
from playlists.models import Generation
from playlists.rules import read_rules
from ratings.corrections import drafting
from ratings.corrections.requesting import request_correction
from ratings.jobs import leases
from ratings.jobs.queue import claim
from ratings.ledger import reading
from ratings.models import ArchivedRating, Change, Entry, Job, Rating, Season
from ratings.rebuild import building
from ratings.transfer.files import HistoryFile
from ratings.transfer.formats.csv.table import CsvOptions
from ratings.transfer.importing import draft_import
from ratings.worker.running import run, run_waiting_jobs
from tests.support.jobs import Crash, lapse_leases, raising
from tests.support.lobby import match, refused, result


def queue_import(lobby, *lines):
    file = HistoryFile.read(BytesIO("\n".join(map(database.as_json, lines)).encode()), CsvOptions())
    return request_correction(draft_import(lobby.playlist(), file), actor="a test")[0]


def test_readers_see_the_old_ratings_until_publishing_and_matches_filed_meanwhile_are_kept(lobby, midway):
    lobby.play("a", "b", matchId="one")
    old = lobby.ratings("a b")

    def meanwhile():
        assert lobby.ratings("a b") == old
        assert lobby.differences() == []
        lobby.define(minParticipation=0.9)
        lobby.play("b", ["c", {"player": "d", "participation": 0.5}])

    midway(meanwhile)
    lobby.correct("rating/void", matchId="one")
    assert {row["player"]: round(row["rating"]) for row in lobby.board()} == {"b": 1662, "c": 1338}
    assert lobby.differences() == []


def test_old_generations_are_swept(lobby):
    lobby.play("a", "b")
    lobby.close_season()
    lobby.command("recompute")
    current = lobby.playlist().generation_id
    assert Generation.objects.get().pk == current
    for model in (Rating, Change, ArchivedRating, Season):
        assert set(model.objects.values_list("generation", flat=True)) == {current}


def test_chunks_of_any_size_give_the_same(lobby, monkeypatch):
    monkeypatch.setattr(database, "CHUNK_ROWS", 3)
    monkeypatch.setattr(building, "GATHERED_ROWS", 7)
    count = reading.CHUNK_ENTRIES + 5
    lobby.import_file([result(f"p{n % 5}", "rival", matchId=str(n), playedAt=0) for n in range(20)])
    assert lobby.differences() == []
    monkeypatch.undo()
    lobby.import_file([result("x", "y", matchId=f"same-instant-{n}", playedAt=0) for n in range(count)])
    assert lobby.ratings("x")["x"]["games"] == count


def test_one_rebuild_takes_all_that_is_waiting_and_only_one_runs_for_an_owner(lobby, new_lobby):
    other = new_lobby()
    for each in (lobby, lobby, other):
        each.ask("rating/adjust", player="a", delta=1)
    assert len(claim().jobs) == 2
    lobby.ask("rating/adjust", player="a", delta=1)
    assert [job.owner_id for job in claim().jobs] == [other.owner.pk]
    assert claim() is None


def test_a_crash_leaves_the_old_state_and_the_job_is_picked_up_and_applied_once(lobby, midway):
    old = lobby.play("a", "b")["ratings"]
    job = lobby.ask("rating/adjust", player="a", delta=100).json()["job"]
    midway(raising(Crash()))
    with pytest.raises(Crash):
        run_waiting_jobs()
    assert lobby.ratings("a b") == old
    assert (lobby.differences(), claim()) == ([], None)
    lapse_leases()
    run_waiting_jobs()
    assert lobby.read(f"jobs/{job}")["state"] == "done"
    assert lobby.rating("a") == old["a"]["rating"] + 100
    assert (Entry.objects.count(), Generation.objects.count()) == (2, 1)


def test_a_worker_that_lost_its_lease_publishes_nothing(lobby, midway):
    lobby.ask("rating/adjust", player="a", delta=100)

    def another_worker_takes_over():
        lapse_leases()
        run_waiting_jobs()

    midway(another_worker_takes_over)
    run(claim())
    assert (lobby.rating("a"), Generation.objects.count()) == (1600, 1)
    assert lobby.differences() == []


def test_a_database_error_means_another_try_and_a_bug_a_clean_failure(lobby, midway):
    midway(raising(OperationalError("database is locked")))
    lobby.correct("rating/adjust", player="a", delta=1)
    midway(raising(ZeroDivisionError()))
    job = lobby.ask("rating/adjust", player="a", delta=10).json()["job"]
    run_waiting_jobs()
    assert lobby.read(f"jobs/{job}")["state"] == "failed"
    lobby.command("recompute")
    assert lobby.rating("a") == 1501


def test_a_job_that_keeps_killing_its_worker_is_given_up(lobby):
    job = lobby.ask("rating/adjust", player="a", delta=1).json()["job"]
    Job.objects.update(attempts=leases.MAX_ATTEMPTS)
    run_waiting_jobs()
    assert "given up" in lobby.read(f"jobs/{job}")["error"]


def test_a_submit_that_clashes_with_an_unpublished_import_is_told_to_wait(lobby, midway):
    body = match("a", "b", matchId="both")
    queue_import(lobby, result("a", "b", matchId="both", playedAt=0))

    def clash_and_then_fail():
        refused(lobby.post("rating/submit", body), 503, "import_pending")
        refused(lobby.get("rating/match", playlist="ranked", matchId="both"), 404)
        raise ZeroDivisionError

    midway(clash_and_then_fail)
    run_waiting_jobs()
    assert "duplicate" not in lobby.play(**body)


def test_a_define_during_a_re_rating_does_not_bring_the_old_model_back(lobby, midway):
    lobby.play("a", "b")
    request_correction(drafting.rerate(lobby.playlist(), read_rules({"model": "elo_performance"})), actor="a test")
    midway(lambda: (lobby.define(tau=1), lobby.play("c", "d")))
    run_waiting_jobs()
    assert (lobby.rating("a"), lobby.rating("c"), lobby.play("e", "f")["changes"]["e"]) == (1032, 1032, 32)
    assert lobby.differences() == []


def test_a_merge_reaches_a_playlist_that_the_key_first_plays_on_meanwhile(lobby, midway):
    lobby.play("old", "b")
    midway(lambda: (lobby.define(id="late"), lobby.play("old", "b", playlist="late")))
    lobby.correct("player/merge", **{"from": "old", "into": "new"})
    assert lobby.board(playlist="late")[0]["player"] == "new"
    assert lobby.differences("late") == []


@pytest.mark.parametrize(
    ("damage", "report"),
    [
        (lambda: Rating.objects.filter(wins=1).update(rating=F("rating") + 1e-9), "rating is stored as"),
        (lambda: Rating.objects.filter(wins=1).delete(), "has no stored rating"),
        (lambda: Change.objects.filter(kind="W").update(rating_before=1), "history differs"),
        (lambda: Change.objects.filter(kind="W").delete(), "history differs"),
        (lambda: ArchivedRating.objects.update(games=9), "season 1: the stored archive differs"),
        (lambda: Season.objects.update(matches=9), "season 1: the stored archive differs"),
    ],
)
def test_verify_finds_damage_and_recompute_mends_it(lobby, damage, report):
    lobby.play("a", "b")
    lobby.close_season()
    damage()
    assert report in "\n".join(lobby.differences())
    with pytest.raises(CommandError, match="1 of 1 playlists differ"):
        lobby.command("verify")
    lobby.command("recompute")
    assert lobby.command("verify").endswith("ranked: clean\n")


def test_a_re_rating_that_no_longer_fits_fails_alone(lobby, midway):
    job, _ = request_correction(drafting.rerate(lobby.playlist(), read_rules({"model": "margin_league"})), actor="test")
    midway(lambda: lobby.define(teams=3))
    lobby.correct("rating/adjust", player="a", delta=1)
    assert "teams cannot be 3" in lobby.read(f"jobs/{job.pk}")["error"]
