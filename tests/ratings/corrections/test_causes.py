"""A match is voided while any of its causes stands, and a player is banned while any of their bans does."""

import time
from importlib import import_module

import pytest
from django.apps import apps

from ratings.corrections.kinds.bans import end_bans
from ratings.corrections.requesting import request_correction
from ratings.models import Correction, PlayerBan, Revision
from ratings.transfer.imports.history import imports_in_effect
from ratings.transfer.imports.kinds import UndoImport
from tests.support.api import erase
from tests.support.fair_play import add_flag
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import refused, result
from tests.support.sheets import results_of

HEADER = "date,winner,loser\n"


@pytest.fixture
def lobby(lobby):
    lobby.play("cheat", "a", matchId="won")
    lobby.play("second", "b")
    return lobby


@pytest.fixture
def flag(lobby):
    return add_flag(lobby.playlist(), "cheat").pk


def voided_by(lobby, match_id="won"):
    return lobby.read("rating/match", matchId=match_id)["match"]["voidedBy"]


def ban_of(lobby, key):
    person = lobby.owner.players.get(key=key).person
    return person.banned, person.ban_ends_in_seconds


def soon(seconds=10):
    return int(time.time()) + seconds


def undo(lobby, position):
    an_import = imports_in_effect(lobby.playlist().pk)[position]
    request_correction(UndoImport(an_import.pk).draft(lobby.playlist()), actor="a test")
    run_waiting_jobs()


@pytest.mark.parametrize("order", [1, -1])
def test_a_short_ban_does_not_end_a_permanent_one(lobby, order):
    for until in [None, soon()][::order]:
        lobby.correct("player/ban", player="cheat", until=until)
    end_bans(soon(60) * 10**6)
    assert ban_of(lobby, "cheat") == (True, None)


def test_a_player_is_free_when_their_last_ban_ends(lobby):
    first, last = soon(), soon(100)
    for until in (last, first):
        lobby.correct("player/ban", player="cheat", until=until)
    end_bans(first * 10**6)
    assert ban_of(lobby, "cheat") == (True, last)
    end_bans(last * 10**6)
    assert ban_of(lobby, "cheat") == (False, None)


@pytest.mark.parametrize(("route", "body"), [("player/ban", {"until": soon(9999)}), ("player/unban", {})])
def test_a_second_account_that_is_merged_in_the_same_rebuild_leaves_the_ban(lobby, route, body):
    lobby.correct("player/ban", player="cheat")
    lobby.ask(route, player="second", **body)
    lobby.correct("player/merge", **{"from": "second", "into": "cheat"})
    assert ban_of(lobby, "second") == (True, None)


def test_each_restore_takes_back_only_its_own_void(lobby, flag):
    lobby.correct("rating/void", flag=flag)
    lobby.correct("player/ban", player="cheat", voidMatches=True)
    lobby.correct("rating/void", matchId="won")
    lobby.correct("rating/void", player="a")
    left = ["ban", "flag", "id", "player"]
    for cause, route, body in (
        ("flag", "rating/restore", {"flag": flag}),
        ("player", "rating/restore", {"player": "a"}),
        ("id", "rating/restore", {"matchId": "won"}),
        ("ban", "player/unban", {"player": "cheat"}),
    ):
        assert voided_by(lobby) == left
        lobby.correct(route, **body)
        left.remove(cause)
    assert (voided_by(lobby), lobby.rating("cheat") > lobby.rating("a"), lobby.differences()) == ([], True, [])


def test_a_restore_by_id_says_what_else_voids_the_match(lobby):
    lobby.correct("player/ban", player="cheat", voidMatches=True)
    assert "voided by a ban" in refused(lobby.ask("rating/restore", matchId="won"), 409)
    lobby.correct("rating/restore", matchId="won", everyVoid=True)
    assert voided_by(lobby) == []


def test_a_flags_void_spares_a_match_that_was_amended_to_other_players(lobby, flag):
    lobby.ask("rating/amend", matchId="won", **result("b", "a"))
    lobby.correct("rating/void", flag=flag)
    assert voided_by(lobby) == []


def test_a_flags_void_can_be_undone_after_its_player_is_erased(lobby, flag):
    lobby.correct("rating/void", flag=flag)
    erase(lobby, player="cheat")
    lobby.correct("rating/restore", flag=flag)
    assert voided_by(lobby) == []


def test_an_export_keeps_the_causes_apart(lobby, new_lobby):
    lobby.correct("player/ban", player="cheat", voidMatches=True)
    lobby.correct("rating/void", matchId="won")
    copy = new_lobby()
    copy.import_file(lobby.command("export_matches"))
    copy.correct("rating/restore", matchId="won")
    assert voided_by(copy) == ["ban"]
    copy.correct("player/unban", player="cheat")
    assert voided_by(copy) == []


def test_a_new_version_of_a_sheet_cannot_bring_back_a_banned_players_match(new_lobby):
    club = new_lobby()
    rows = "2024-03-01,Ann,Bo\n2024-03-02,Cy,Bo\n2024-03-03,Bo,Ann\n"
    club.import_file(HEADER + rows)
    club.correct("player/ban", player=club.owner.players.get(name="Cy").key, voidMatches=True)
    club.import_file(HEADER + rows.replace("03-02", "03-09") + "2024-03-10,Cy,Ann\n", "--replace")
    assert (results_of(club), club.differences()) == (["Ann > Bo", "Bo > Ann"], [])


@pytest.mark.parametrize("first_undone", [0, 1])
def test_a_match_stays_while_any_file_holds_it(new_lobby, first_undone):
    club = new_lobby()
    own = ["Cy > Di", "Ed > Flo"]
    club.import_file(HEADER + "2024-03-01,Ann,Bo\n2024-03-02,Cy,Di\n")
    club.import_file(HEADER + "2024-03-01,Ann,Bo\n2024-03-03,Ed,Flo\n", "--add")
    in_order = sorted(range(2), key=lambda index: imports_in_effect(club.playlist().pk)[index].pk)
    undo(club, in_order[first_undone])
    assert results_of(club) == ["Ann > Bo", own[1 - first_undone]]
    undo(club, 0)
    assert results_of(club) == []


def test_the_voids_and_bans_of_release_0_3_0_keep_their_meaning(lobby, flag):
    lobby.play("cheat", "b", matchId="other")
    by_flag = lobby.correct("rating/void", flag=flag)
    by_id = lobby.correct("rating/void", matchId="won")
    lobby.correct("player/ban", player="cheat", voidMatches=True, until=(until := soon(999)))
    lobby.correct("rating/void", player="b")
    lobby.correct("rating/restore", player="b")
    # That release stored no causes, and no revision for a void by id of a match that a flag had voided.
    Revision.objects.filter(correction__job=by_id).delete()
    Revision.objects.update(stored_causes=[])
    PlayerBan.objects.all().delete()
    Correction.objects.filter(kind__in=["void", "restore"]).update(arguments={})
    Correction.objects.filter(job=by_flag).update(arguments={"matches": lobby.playlist().flags.get().entry_ids})

    for operation in import_module("ratings.migrations.0032_fill_causes").Migration.operations:
        operation.code(apps, None)

    assert (voided_by(lobby), voided_by(lobby, "other")) == (["ban", "flag", "id"], ["ban"])
    assert [ban.until for ban in PlayerBan.objects.all()] == [until * 10**6]
    lobby.correct("player/unban", player="cheat")
    lobby.correct("rating/restore", flag=flag)
    assert (voided_by(lobby), voided_by(lobby, "other"), ban_of(lobby, "cheat")) == (["id"], [], (False, None))
