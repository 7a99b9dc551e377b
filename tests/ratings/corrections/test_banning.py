from importlib import import_module

import pytest
from django.apps import apps

from ratings.corrections.kinds import Ban, LiftBan
from ratings.models import Correction
from tests.support.jobs import request_for_player, run_waiting_jobs


def ranks(lobby, **query):
    return [(row["player"], row["rank"], row["banned"]) for row in lobby.board(**query)]


@pytest.fixture
def lobby(lobby):
    for slug in ("ranked", "duels"):
        lobby.define(id=slug, placementGames=1)
        lobby.play("a", "b", playlist=slug)
        lobby.play("cheat", "a", playlist=slug)
    return lobby


def test_a_banned_player_has_no_rank_on_any_board(lobby):
    lobby.close_season()
    lobby.correct("player/ban", player="cheat", reason="Cheating.")
    for query in ({}, {"playlist": "duels"}, {"season": 1}, {"around": "cheat"}, {"players": "cheat,a,b"}):
        assert ranks(lobby, **query) == [("a", 1, False), ("b", 2, False), ("cheat", None, True)]


def test_one_correction_bans_and_voids_everywhere_at_once(lobby, midway):
    seen = []
    midway(lambda: seen.append(ranks(lobby)[0]))
    request_for_player(lobby, Ban(), "cheat")
    run_waiting_jobs()
    assert seen == [("cheat", 1, False)]
    assert ranks(lobby) == ranks(lobby, playlist="duels") == [("a", 1, False), ("b", 2, False)]
    assert lobby.owner.players.get(key="cheat").banned


def test_a_ban_can_be_taken_back_whole(lobby):
    before = [lobby.board(playlist=slug) for slug in ("ranked", "duels")]
    for kind in (Ban(), LiftBan()):
        request_for_player(lobby, kind, "cheat")
        run_waiting_jobs()
    assert [lobby.board(playlist=slug) for slug in ("ranked", "duels")] == before


def test_a_ban_follows_a_merge_and_an_export(lobby, new_lobby):
    lobby.correct("player/ban", player="cheat", reason="Cheating.")
    lobby.correct("player/merge", **{"from": "cheat", "into": "new"})
    elsewhere = new_lobby()
    elsewhere.import_file(lobby.command("export_matches"))
    assert ranks(elsewhere)[-1] == ranks(lobby)[-1] == ("new", None, True)


def test_events_name_a_ban_and_its_matches_say_what_became_of_them(lobby):
    lobby.play("cheat", "b", matchId="cheated")
    for kind in (Ban(), LiftBan()):
        request_for_player(lobby, kind, "cheat")
        run_waiting_jobs()
    events = [event["data"] for event in lobby.read("events")["events"] if event["type"] == "correction.applied"]
    assert list(dict.fromkeys(event["kind"] for event in events)) == ["ban", "unban"]
    corrections = lobby.read("rating/match", matchId="cheated")["match"]["corrections"]
    assert [correction["kind"] for correction in corrections] == ["void", "restore"]


def test_a_ban_that_was_stored_as_a_void_becomes_a_ban(lobby):
    lobby.correct("rating/void", player="b")
    for kind, stored_as in ((Ban(), ("void", True)), (LiftBan(), ("restore", False))):
        job = request_for_player(lobby, kind, "cheat")
        job.corrections.update(kind=stored_as[0], arguments={"banned": stored_as[1]})
    import_module("ratings.migrations.0022_bans").name_the_bans(apps, None)
    assert list(Correction.objects.order_by("id").values_list("kind", "arguments")) == [
        ("void", {"target": {"type": "player"}}),
        ("ban", {}),
        ("unban", {}),
    ]


def test_an_export_keeps_the_ban_of_a_player_who_was_erased(lobby, new_lobby):
    lobby.correct("player/ban", player="cheat", reason="Cheating.")
    lobby.post("player/erase", {"player": "cheat"})
    elsewhere, export = new_lobby(), lobby.command("export_matches")
    elsewhere.import_file(export)
    assert [row[1:] for row in ranks(elsewhere)] == [(1, False), (2, False), (None, True)]
    players = elsewhere.owner.players.count()
    elsewhere.import_file(export)
    assert elsewhere.owner.players.count() == players
