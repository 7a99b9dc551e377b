"""A flag's life: who sees it, how it is resolved, and how it follows the ledger."""

from datetime import timedelta

import pytest
from django.utils import timezone

from integrations.models import Scope
from ratings.analysis.fair_play import reviewing
from ratings.models import Flag, Job, Review
from ratings.worker.schedule import schedule_due_jobs
from tests.support.admin import apply, previewed
from tests.support.api import erase
from tests.support.fair_play import evening, flags, honest
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import Lobby, refused, succeeded
from tests.support.pages import home, player_page, text_of


def let_the_worker_review():
    Review.objects.update(reviewed_at=timezone.now() - timedelta(hours=1))
    Job.objects.update(key=None)
    schedule_due_jobs()
    run_waiting_jobs()


def flag_url(tool="change"):
    return f"/admin/ratings/flag/{Flag.objects.get().pk}/{tool}/"


def test_a_flag_gives_its_evidence(farmed):
    [flag] = flags(farmed)
    assert (flag["kind"], flag["players"], flag["state"]) == ("farming", ["ann-key", "bo-key"], "open")
    assert flag["matches"] == [line["matchId"] for line in farmed.farmed]
    assert flag["points"] == pytest.approx(farmed.rating("ann-key") - 1500)
    assert flag["summary"] == (
        "Ann won 12 of 12 matches against Bo. Bo played 12 matches in all in that time. "
        f"Ann gained {flag['points']:.0f} rating points in these matches."
    )


def test_the_worker_reviews_new_matches_and_then_rests(lobby, monkeypatch):
    monkeypatch.setattr(reviewing, "CONTEXT_SEATS", 200)
    lobby.import_file(honest(300, every=86_400))
    let_the_worker_review()
    assert (flags(lobby), Review.objects.get().seats) == ([], 600)
    for _ in range(12):
        lobby.play("p1", "alt")
    assert not reviewing.review_is_due(lobby.playlist())
    let_the_worker_review()
    assert 224 <= Review.objects.get().seats < 250
    partial = flags(lobby), lobby.read("rating/health")["weeks"]
    lobby.command("review")
    assert (flags(lobby), lobby.read("rating/health")["weeks"]) == partial
    assert [flag["kind"] for flag in partial[0]] == ["farming"]
    Review.objects.update(reviewed_at=timezone.now() - timedelta(hours=1))
    assert not reviewing.review_is_due(lobby.playlist())


def test_a_dismissed_flag_comes_back_only_with_new_evidence(farmed, staff):
    [flag] = flags(farmed)
    dismissal = {"flag": flag["id"], "state": "dismissed", "reason": "They are siblings.", "actor": "Dana"}
    succeeded(farmed.post("rating/flags/resolve", dismissal))
    farmed.correct("rating/void", matchId=flag["matches"][0])
    for more_matches, is_open in ((0, False), (2, False), (4, True)):
        for _ in range(more_matches):
            farmed.play("ann-key", "bo-key")
        farmed.command("review")
        assert [each["id"] for each in flags(farmed, state="open" if is_open else "dismissed")] == [flag["id"]]
    assert "Dana, with the credential “Lobby”: They are siblings." in text_of(staff.get(flag_url()))


def test_a_flag_follows_voids_and_merges(farmed):
    farmed.correct("player/merge", **{"from": "ann-key", "into": "anns-new-key"})
    [flag] = flags(farmed)
    assert flag["players"] == ["anns-new-key", "bo-key"]
    farmed.correct("rating/void", matchId=flag["matches"][3])
    let_the_worker_review()
    assert [(each["id"], len(each["matches"])) for each in flags(farmed)] == [(flag["id"], 11)]
    farmed.correct("rating/void", player="bo-key")
    let_the_worker_review()
    assert not Flag.objects.exists()


def test_a_flag_follows_an_erasure(farmed):
    [flag] = flags(farmed)
    farmed.post("rating/flags/resolve", {"flag": flag["id"], "state": "confirmed", "reason": "Bo is a dummy."})
    erase(farmed, player="bo-key")
    assert "Bo" not in Flag.objects.get().reason + str(flags(farmed, state="confirmed"))
    erase(farmed, player="ann-key")
    farmed.command("review")
    assert not Flag.objects.exists()


def test_the_queue_is_paged_with_the_worst_first(lobby):
    cases = [evening(*[(f"p{size}", f"alt{size}")] * size, hours_ago=size) for size in (20, 16, 12)]
    lobby.import_file(honest(200) + [line for case in cases for line in case])
    lobby.command("review")
    first = lobby.read("rating/flags", limit=2)
    second = lobby.read("rating/flags", limit=2, cursor=first["next"])
    assert (first["flags"] + second["flags"], second["next"]) == (flags(lobby), None)
    severities = [Flag.objects.get(pk=flag["id"]).severity for flag in flags(lobby)]
    assert (len(severities), severities) == (3, sorted(severities, reverse=True))


def test_only_moderators_learn_of_a_flag(farmed, new_lobby, staff):
    reader = Lobby(farmed.owner, scopes=[scope for scope in Scope.values if scope != Scope.RATING_MODERATE])
    for route in ("rating/flags", "rating/health", "player/export"):
        refused(reader.get(route, playlist="ranked", player="ann-key"), 403)
    dismissal = {"flag": Flag.objects.get().pk, "state": "dismissed", "reason": "Not ours."}
    refused(new_lobby().post("rating/flags/resolve", dismissal), 404, "no_flag")
    told = [
        str(reader.read("events")),
        *(text_of(staff.get(url)) for url in (home(farmed), player_page(farmed, "ann-key"))),
    ]
    assert not any(word in text.lower() for text in told for word in ("flag", "farming", "12 of 12"))


def test_from_flag_to_refund_in_the_admin(farmed, staff):
    assert "has 1 flag of possible abuse" in text_of(staff.get("/admin/"))
    assert "Ann won 12 of 12 matches" in text_of(staff.get("/admin/ratings/flag/"))
    assert staff.get(flag_url()).text.count("<circle") == 13
    before = farmed.board()
    preview = previewed(staff, staff.post(flag_url("void"), {"reason": "A second account."}))
    assert ("12 matches would change" in text_of(preview), Flag.objects.get().state) == (True, "open")
    apply(staff, preview)
    let_the_worker_review()
    assert (farmed.ratings("ann-key")["ann-key"]["games"], Flag.objects.get().state) == (0, "confirmed")
    assert "Ann won" not in text_of(staff.get("/admin/ratings/flag/"))
    restore_url = preview.request["PATH_INFO"].replace("change", "restore-matches")
    apply(staff, previewed(staff, staff.post(restore_url, {"reason": "An appeal."})))
    assert (farmed.board(), farmed.differences()) == (before, [])


def test_a_moderator_bans_merges_and_seeds_from_a_flag(farmed, staff):
    ann, bo = (farmed.owner.players.get(key=key) for key in ("ann-key", "bo-key"))
    other = farmed.owner.players.get(key="p1")
    Flag.objects.update(kind=Flag.Kind.UNDERRATED, figures={"played_like": 2400})
    assert 'value="2400"' in staff.get(flag_url("seed")).text
    assert staff.post(flag_url("ban"), {"player": other.pk, "reason": "Not in it."}).status_code == 200
    assert "no higher" in staff.post(flag_url("seed"), {"player": ann.pk, "rating": 1500, "reason": "A slip."}).text
    for tool, fields in (
        ("seed", {"player": ann.pk, "rating": 2400}),
        ("ban", {"player": ann.pk, "days": 7}),
        ("merge", {"player": bo.pk, "into": "p1"}),
    ):
        apply(staff, previewed(staff, staff.post(flag_url(tool), fields | {"reason": "A test."})))
    answer = farmed.read("rating/players", players="ann-key")
    assert (answer["ratings"]["ann-key"]["rating"], answer["banned"]) == (2400, ["ann-key"])
    assert farmed.owner.players.get(key="bo-key").merged_into == other


def test_deleting_the_playlist_takes_its_flags_and_leaves_the_ban(farmed, staff):
    ann = farmed.owner.players.get(key="ann-key")
    apply(staff, previewed(staff, staff.post(flag_url("ban"), {"player": ann.pk, "reason": "A test."})))
    farmed.command("delete_playlist", "--yes")
    assert (Flag.objects.count(), farmed.owner.corrections.get().kind) == (0, "ban")


def test_a_bot_voids_a_flags_matches_and_restores_them(farmed):
    before, [flag] = farmed.board(), flags(farmed)
    farmed.correct("rating/void", flag=flag["id"], dryRun=True)
    assert flags(farmed) == [flag]
    farmed.correct("rating/void", flag=flag["id"])
    assert (len(farmed.board()), Flag.objects.get().state) == (len(before) - 2, "confirmed")
    farmed.correct("rating/restore", flag=flag["id"])
    assert (farmed.board(), Flag.objects.get().state) == (before, "dismissed")


def test_a_moderator_can_spare_some_of_a_flags_matches(farmed, staff):
    spared = Flag.objects.get().entry_ids[:2]
    apply(staff, previewed(staff, staff.post(flag_url("void"), {"spared": spared, "reason": "A test."})))
    assert farmed.ratings("ann-key")["ann-key"]["games"] == 2
