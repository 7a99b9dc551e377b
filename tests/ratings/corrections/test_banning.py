import pytest

from ratings.corrections import drafting
from ratings.corrections.requesting import request_correction
from ratings.models import Correction
from ratings.worker.running import run_waiting_jobs


def ranks(lobby, **query):
    return [(row["player"], row["rank"], row["banned"]) for row in lobby.board(**query)]


def everywhere(lobby, kind, banned):
    cheat = lobby.owner.players.get(key="cheat")
    request_correction(drafting.void_or_restore_everywhere(kind, cheat, banned=banned), actor="a test")


@pytest.fixture
def lobby(lobby):
    for slug in ("ranked", "duels"):
        lobby.define(id=slug, placementGames=1)
        lobby.play("a", "b", playlist=slug)
        lobby.play("cheat", "a", playlist=slug)
    return lobby


def test_a_banned_player_has_no_rank_on_any_board(lobby):
    lobby.close_season()
    lobby.owner.players.filter(key="cheat").update(banned=True)
    for query in ({}, {"playlist": "duels"}, {"season": 1}, {"around": "cheat"}, {"players": "cheat,a,b"}):
        assert ranks(lobby, **query) == [("a", 1, False), ("b", 2, False), ("cheat", None, True)]


def test_one_correction_bans_and_voids_everywhere_at_once(lobby, midway):
    seen = []
    midway(lambda: seen.append(ranks(lobby)[0]))
    everywhere(lobby, Correction.Kind.VOID, banned=True)
    run_waiting_jobs()
    assert seen == [("cheat", 1, False)]
    assert ranks(lobby) == ranks(lobby, playlist="duels") == [("a", 1, False), ("b", 2, False)]
    assert lobby.owner.players.get(key="cheat").banned


def test_a_ban_can_be_taken_back_whole(lobby):
    before = [lobby.board(playlist=slug) for slug in ("ranked", "duels")]
    for kind, banned in ((Correction.Kind.VOID, True), (Correction.Kind.RESTORE, False)):
        everywhere(lobby, kind, banned)
        run_waiting_jobs()
    assert [lobby.board(playlist=slug) for slug in ("ranked", "duels")] == before


def test_a_ban_follows_a_merge_and_an_export(lobby, new_lobby):
    lobby.owner.players.filter(key="cheat").update(banned=True)
    lobby.correct("player/merge", **{"from": "cheat", "into": "new"})
    elsewhere = new_lobby()
    elsewhere.import_file(lobby.command("export_matches"))
    assert ranks(elsewhere)[-1] == ranks(lobby)[-1] == ("new", None, True)
