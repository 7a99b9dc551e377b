"""What a moderator's bot can do: ban, hide, try a correction out, learn whom it moved, and read a player's data."""

import json
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from integrations import database
from integrations.times import SECOND
from ratings.corrections.kinds.bans import end_bans
from ratings.jobs.queue import enqueue
from ratings.models import Correction, Job, Player, RatingMove
from tests.support.admin import apply, player_url, previewed
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import ledger_rows, refused, result, succeeded
from tests.support.pages import text_of

DIVISIONS = [{"name": "Gold", "from": 1001}, {"name": "Silver", "from": 0}]


@pytest.fixture
def lobby(new_lobby):
    lobby = new_lobby(model="elo_performance", placementGames=0, divisions=DIVISIONS)
    lobby.play("a", "b", matchId="first")
    lobby.play("cheat", "a", matchId="cheated")
    lobby.play("c", "d")
    return lobby


def events(lobby):
    return [(event["type"], event["data"]) for event in lobby.read("events")["events"][3:]]


def banned(lobby, players="a,cheat"):
    return lobby.read("rating/players", players=players)["banned"]


def changes(lobby, job, **query):
    return lobby.read(f"jobs/{job}/changes", **query)["changes"]


def test_a_ban_reaches_the_matchmaker_and_the_feed(lobby):
    before, seen = lobby.ratings("a cheat"), len(events(lobby))
    job = lobby.correct("player/ban", player="cheat", actor="Dana")
    balanced = succeeded(lobby.post("rating/balance", {"playlist": "ranked", "players": ["a", "cheat"]}))
    assert (banned(lobby), balanced["banned"], lobby.ratings("a cheat")) == (["cheat"], ["cheat"], before)
    lifted = lobby.correct("player/unban", player="cheat")
    who = {"player": "cheat", "name": None, "hidden": False}
    assert events(lobby)[seen:] == [
        ("player.banned", who | {"job": job, "until": None}),
        ("player.unbanned", who | {"job": lifted}),
    ]
    assert banned(lobby) == []
    assert Correction.objects.get(job=job).actor == f"credential {lobby.credential.pk} for Dana"


def test_a_ban_covers_every_key_of_a_player_on_every_playlist(lobby):
    lobby.correct("player/merge", **{"from": "cheat", "into": "new"})
    lobby.correct("player/ban", player="cheat")
    lobby.define(id="other")
    assert lobby.read("rating/players", playlist="other", players="cheat,new,a")["banned"] == ["cheat", "new"]


def test_lifting_a_ban_restores_only_what_the_ban_voided(lobby):
    before = lobby.board()
    lobby.correct("player/ban", player="cheat", voidMatches=True)
    assert lobby.ratings("a")["a"]["games"] == 1
    lobby.correct("player/unban", player="cheat")
    assert lobby.board() == before
    lobby.correct("rating/void", player="cheat")
    lobby.correct("player/ban", player="cheat")
    lobby.correct("player/unban", player="cheat")
    assert lobby.ratings("a")["a"]["games"] == 1


def test_a_ban_ends_by_itself_once(lobby, new_lobby):
    until = int(time.time()) + 3600
    lobby.correct("player/ban", player="cheat", until=until, voidMatches=True)
    lobby.correct("player/ban", player="c", until=until)
    lobby.correct("player/merge", **{"from": "c", "into": "c2"})
    copy = new_lobby()
    copy.import_file(lobby.command("export_matches"))
    end_bans(database.clock())
    assert (banned(lobby, "cheat,c"), banned(copy, "c")) == (["c", "cheat"], ["c"])
    for _ in range(2):
        end_bans(until * SECOND)
    assert (banned(lobby, "cheat,c"), banned(copy, "c"), lobby.ratings("a")["a"]["games"]) == ([], [], 1)
    assert sorted(data["player"] for name, data in events(lobby) if name == "player.unbanned") == ["c2", "cheat"]


def test_a_merge_keeps_the_longer_ban(lobby):
    lobby.correct("player/ban", player="cheat")
    lobby.correct("player/ban", player="c", until=time.time() + 60)
    lobby.correct("player/merge", **{"from": "cheat", "into": "c"})
    end_bans(database.clock() + 120 * SECOND)
    assert banned(lobby, "c") == ["c"]


@pytest.mark.parametrize(("until", "words"), [(1, "in the future"), (2e12, "milliseconds")])
def test_a_ban_with_a_bad_end_is_refused(lobby, until, words):
    assert words in refused(lobby.ask("player/ban", player="cheat", until=until), 400)


def test_the_admin_bans_for_some_days(lobby, staff):
    apply(staff, previewed(staff, staff.post(player_url("cheat", "ban"), {"days": 2, "reason": "Rude."})))
    assert "They are banned until" in text_of(staff.get(player_url("cheat", "change")))
    assert (banned(lobby), lobby.ratings("a")["a"]["games"]) == (["cheat"], 2)


def test_a_bot_hides_a_name_and_shows_it_again(lobby):
    lobby.post("player/names", {"names": {"cheat": "Rude"}})
    for hidden, name in ((True, None), (False, "Rude")):
        succeeded(lobby.post("player/hide", {"player": "cheat", "hidden": hidden}))
        assert lobby.board(players="cheat")[0]["name"] == name


def test_a_job_says_whom_it_moved(lobby):
    before = lobby.ratings("a cheat")
    job = lobby.correct("rating/void", matchId="cheated")
    first = lobby.read(f"jobs/{job}/changes", limit=1)
    second = lobby.read(f"jobs/{job}/changes", limit=1, cursor=first["next"])
    listed = sorted(first["changes"] + second["changes"], key=lambda change: change["player"])
    assert (second["next"], [list(change.values()) for change in listed]) == (
        None,
        [
            ["a", "ranked", *(before["a"]["rating"], lobby.rating("a")) * 2, "Silver", "Gold"],
            ["cheat", "ranked", *(before["cheat"]["rating"], None) * 2, "Gold", None],
        ],
    )
    assert events(lobby)[-1][1]["moved"] == 2


def test_a_match_that_is_filed_during_the_job_is_no_change(lobby, midway):
    midway(lambda: (lobby.play("a", "e"), lobby.play("c", "d")))
    job = lobby.correct("rating/void", matchId="cheated")
    moved = {change["player"]: change["after"] for change in changes(lobby, job)}
    assert ("c" in moved, moved["a"]) == (False, lobby.rating("a"))


def test_corrections_that_are_applied_together_share_their_changes(lobby):
    jobs = [succeeded(lobby.ask("rating/adjust", player=key, delta=5), 202)["job"] for key in "cd"]
    refused(lobby.get(f"jobs/{jobs[0]}/changes"), 409, "job_not_done")
    run_waiting_jobs()
    first, second = (lobby.read(f"jobs/{job}/changes") for job in jobs)
    assert (first, first["jobs"], len(first["changes"])) == (second, jobs, 2)


def test_old_changes_are_deleted_and_say_so(lobby):
    job = lobby.correct("rating/void", matchId="cheated")
    Job.objects.update(created_at=timezone.now() - timedelta(days=31))
    enqueue(Job.Kind.PRUNE, owner_id=None)
    run_waiting_jobs()
    assert not RatingMove.objects.exists()
    refused(lobby.get(f"jobs/{job}/changes"), 410, "changes_gone")


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("rating/void", {"matchId": "first"}),
        ("rating/void", {"player": "cheat"}),
        ("rating/restore", {"matchId": "voided"}),
        ("rating/amend", {"matchId": "first", **result([{"player": "b", "name": "Bo"}], "a")}),
        ("rating/adjust", {"player": "a", "delta": 50}),
        ("rating/seed", {"players": [{"player": "a", "name": "Ann", "rating": 1900}], "overwrite": True}),
        ("rating/season/close", {"season": 2}),
        ("rating/season/finalize", {"season": 1}),
        ("player/merge", {"from": "c", "into": "a"}),
        ("player/ban", {"player": "cheat", "voidMatches": True}),
        ("player/unban", {"player": "b", "restoreMatches": True}),
    ],
)
def test_a_dry_run_changes_nothing_and_foretells_the_changes(lobby, route, body):
    lobby.close_season()
    lobby.define(seasonReset="soft")
    lobby.play("b", "d", matchId="voided")
    lobby.play("a", "d")
    if route == "player/unban":
        lobby.correct("player/ban", player="b", voidMatches=True)
    else:
        lobby.correct("rating/void", matchId="voided")
    before = ledger_rows()
    foretold = changes(lobby, lobby.correct(route, dryRun=True, actor="Dana", **body))
    after = ledger_rows()
    assert {table for table in before if before[table] != after[table]} <= {"ratings.Job", "ratings.RatingMove"}
    assert foretold == changes(lobby, lobby.correct(route, **body))
    assert foretold or route == "rating/season/finalize"


def test_a_dry_run_of_an_erasure_only_counts(lobby):
    assert succeeded(lobby.post("player/erase", {"player": "a", "dryRun": True}))["erased"] == 1
    assert Player.objects.filter(key="a").exists()


def test_a_players_data_is_whole_and_names_nobody_else(lobby, staff):
    zoe, rival = (
        {"player": "zoe-key-0001", "name": "Zoë", "stats": {"kills": 7}},
        {"player": "rival-key-0002", "name": "Quentin"},
    )
    lobby.play([zoe], [rival], matchId="zoe-key-0001_rival-key-0002", tags={"host": "Quentin"})
    lobby.play([rival], "zoes-old-key", matchId="struck")
    lobby.post("player/names", {"names": {"d": "Bystander"}})
    lobby.close_season()
    lobby.correct("rating/season/finalize", season=1)
    lobby.correct("player/merge", **{"from": "zoes-old-key", "into": "zoe-key-0001"})
    lobby.correct("rating/void", matchId="struck", reason="quentin cheated, says Bystander.")
    data = lobby.read("player/export", player="zoes-old-key")
    assert not any(word in json.dumps(data).lower() for word in ("rival-key", "quentin", "bystander"))
    [ladder] = data["playlists"]
    assert (data["player"]["keys"], ladder["rating"]["rating"]) == (
        ["zoe-key-0001", "zoes-old-key"],
        lobby.rating("zoe-key-0001"),
    )
    assert [(match["voided"], match["stats"]) for match in ladder["matches"]] == [(False, {"kills": 7}), (True, {})]
    assert (len(ladder["seasons"]), len(ladder["finalResults"])) == (1, 2)
    assert data["corrections"][-1]["reason"] == "[another player] cheated, says [another player]."
    assert staff.post(player_url("zoe-key-0001", "export")).json() | {"ok": True} == data
