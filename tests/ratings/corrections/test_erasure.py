from pathlib import Path

import pytest
from django.db import connection

from integrations.player_keys import mint_key
from ratings.models import Correction, Player
from ratings.worker.running import run_waiting_jobs
from tests.support.admin import upload
from tests.support.api import erase
from tests.support.factories import ServerFactory
from tests.support.lobby import Lobby, match, refused, result, stored_rows

KEY, NAME = "k7QxErase", "Zoë Quill"


def test_the_key_and_the_name_are_gone_from_everything_stored(lobby, staff):
    lobby.play([{"player": "formerKey", "name": "Former Name"}], "b", matchId="one", nonce=KEY)
    lobby.play([{"player": KEY, "name": "Earlier Name"}], "c")
    player = Player.objects.get(key=KEY)
    for name in ("Passing Name", NAME):
        staff.post(f"/admin/ratings/player/{player.pk}/change/", {"name": name})
    lobby.correct("player/merge", **{"from": "formerKey", "into": KEY}, reason=f"formerKey is {KEY}.")
    lobby.correct("rating/adjust", player=KEY, delta=5, reason=f"{NAME.upper()} asked, as did Zoës.")
    lobby.correct("rating/amend", matchId="one", **result("b", KEY))
    staff.post(f"/admin/ratings/player/{player.pk}/void/", {"playlist": lobby.playlist().pk, "reason": f"({KEY})"})
    upload(staff, lobby, f"date,winner,loser\n2020-01-01,{NAME},{NAME}\n")
    run_waiting_jobs()
    lobby.get("rating/seasons", playlist=KEY)
    assert stored_rows()["ratings.Upload"]

    assert erase(lobby, player=KEY, reason=f"Asked by {NAME}") == 1
    stored = repr(stored_rows()).casefold()
    for trace in (KEY, NAME, "formerKey", "Former Name", "Earlier Name", "Passing Name", player.public_id):
        assert trace.casefold() not in stored
    assert not stored_rows()["ratings.Upload"]
    assert Correction.objects.get(kind="adjust").reason == "[erased] asked, as did Zoës."
    assert Correction.objects.get(kind="erase").actor == f"credential {lobby.credential.pk}"


@pytest.mark.django_db(transaction=True)
@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL keeps old rows until it vacuums")
def test_sqlites_files_keep_no_trace(lobby):
    lobby.play([{"player": KEY, "name": NAME}], "b")

    def on_disk():
        path = Path(connection.settings_dict["NAME"])
        return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*") if "shm" not in file.name)

    assert KEY.encode() in on_disk()
    erase(lobby, player=KEY)
    assert KEY.encode() not in on_disk()


def test_nobody_elses_rating_or_rank_moves_now_or_on_a_replay(new_lobby):
    lobby = new_lobby(placementGames=0)
    lobby.play(KEY, "b")
    lobby.play("b", "c")
    expected = [row | {"player": None} if row["player"] == KEY else row for row in lobby.board()]
    erase(lobby, player=KEY)
    assert lobby.board() == expected
    lobby.command("recompute")
    assert lobby.board() == expected
    assert lobby.ratings(KEY) == {}
    assert erase(lobby, player=KEY) == 0


def test_a_resend_is_still_a_duplicate_and_brings_nobody_back(lobby):
    lobby.play(f"a {KEY}", "b", matchId="one")
    erase(lobby, player=KEY)
    assert lobby.play(f"a {KEY}", "b", matchId="one")["ratings"].keys() == {"a", "b"}
    refused(lobby.post("rating/submit", match("a", f"b {KEY}", matchId="one")), 409)
    assert KEY not in repr(stored_rows())
    assert lobby.play(KEY, "b")["ratings"][KEY]["games"] == 1


def test_a_match_with_an_erased_player_can_still_be_amended(lobby):
    lobby.play(KEY, "b", matchId="one")
    erase(lobby, player=KEY)
    stand_in = lobby.read("rating/match", matchId="one")["match"]["sides"][0][0]["player"]
    lobby.correct("rating/amend", matchId="one", **result("b", stand_in))
    assert [(row["player"], row["wins"]) for row in lobby.board()] == [("b", 1), (None, 0)]


def test_an_organization_erases_an_account_in_all_its_scopes_and_no_others(lobby, new_lobby):
    server, outsider = Lobby(ServerFactory(app=lobby.owner)), new_lobby()
    server.define()
    for each in (lobby, server, outsider):
        each.play(mint_key(each.owner.key_scope, "account-9"), "b")
    lobby.correct("rating/adjust", player="b", delta=1, reason="Lost to account-9.")
    organization = Lobby(None, organization=lobby.owner.organization)
    refused(lobby.post("player/erase", {"account": "account-9"}), 403)
    refused(organization.post("player/erase", {"player": "b"}), 403)
    assert erase(organization, account="account-9", reason="account-9 asked.") == 2
    assert [each.board()[0]["player"] is None for each in (lobby, server, outsider)] == [True, True, False]
    assert "account-9" not in repr(stored_rows())
    assert Correction.objects.filter(reason="[erased] asked.").count() == 2


@pytest.mark.parametrize("erased", ["oldKey", "newKey"])
def test_an_erasure_follows_a_merge_that_is_still_waiting(lobby, erased):
    lobby.play([{"player": "oldKey", "name": NAME}], "b")
    lobby.ask("player/merge", **{"from": "oldKey", "into": "newKey"})
    erase(lobby, player=erased)
    run_waiting_jobs()
    assert [trace for trace in ("oldKey", "newKey", NAME) if trace in repr(stored_rows())] == []
    assert lobby.differences() == []


def test_a_name_goes_also_from_text_without_spaces(lobby):
    lobby.play([{"player": KEY, "name": "张三"}], "b")
    lobby.correct("rating/adjust", player="b", delta=1, reason="玩家张三作弊")
    erase(lobby, player=KEY)
    assert Correction.objects.get(kind="adjust").reason == "玩家[erased]作弊"
