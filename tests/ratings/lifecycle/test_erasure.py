import sqlite3
from pathlib import Path

import pytest
from django.db import connection

from integrations.player_keys import key_minter
from ratings.models import Correction, Player
from tests.support.admin import apply, player_url, previewed, upload
from tests.support.api import erase
from tests.support.factories import ServerFactory
from tests.support.jobs import lapse_leases, run_waiting_jobs
from tests.support.lobby import Lobby, match, refused, result, stored_rows
from tests.support.marks import needs_sqlite

KEY, NAME = "k7QxErase", "Zoë Quill"


@pytest.fixture
def much_mentioned(lobby, staff):
    """A player whose keys and names stand wherever text can be stored."""
    lobby.play([{"player": "formerKey", "name": "Former Name"}], "b", matchId="one", nonce=KEY)
    lobby.play([{"player": KEY, "name": "Earlier Name"}], "c")
    player = Player.objects.get(key=KEY)
    for name in ("Passing Name", NAME):
        staff.post(player_url(KEY, "change"), {"name": name})
    lobby.correct("player/merge", **{"from": "formerKey", "into": KEY}, reason=f"formerKey is {KEY}.")
    lobby.correct("rating/adjust", player=KEY, delta=5, reason=f"{NAME.upper()} asked, as did Zoës.")
    lobby.correct("rating/amend", matchId="one", **result("b", KEY))
    staff.post(player_url(KEY, "void"), {"playlist": lobby.playlist().pk, "reason": f"({KEY})"})
    upload(staff, lobby, f"date,winner,loser\n2020-01-01,{NAME},{NAME}\n")
    run_waiting_jobs()
    lobby.get("rating/seasons", playlist=KEY)
    return player


@pytest.fixture
def erased_from_a_team(lobby):
    lobby.play(f"a {KEY}", "b", matchId="one")
    erase(lobby, player=KEY)


@pytest.fixture
def scopes(lobby, new_lobby):
    """An app, its server and an outsider, where one account has played."""
    server, outsider = Lobby(ServerFactory(app=lobby.owner)), new_lobby()
    server.define()
    for each in (lobby, server, outsider):
        each.play(key_minter(each.owner.key_scope)("account-9"), "b")
    lobby.correct("rating/adjust", player="b", delta=1, reason="Lost to account-9.")
    return lobby, server, outsider


def test_no_trace_of_the_player_is_left_in_anything_stored(lobby, much_mentioned):
    assert erase(lobby, player=KEY, reason=f"Asked by {NAME}") == 1
    stored = repr(stored_rows()).casefold()
    for trace in (KEY, NAME, "formerKey", "Former Name", "Earlier Name", "Passing Name", much_mentioned.public_id):
        assert trace.casefold() not in stored


def test_uploaded_files_are_dropped(lobby, much_mentioned):
    assert stored_rows()["ratings.Upload"]
    erase(lobby, player=KEY)
    assert not stored_rows()["ratings.Upload"]


def test_a_reason_loses_only_the_name(lobby, much_mentioned):
    erase(lobby, player=KEY)
    assert Correction.objects.get(kind="adjust").reason == "[erased] asked, as did Zoës."


def test_a_name_goes_also_from_text_without_spaces(lobby):
    lobby.play([{"player": KEY, "name": "张三"}], "b")
    lobby.correct("rating/adjust", player=KEY, delta=1, reason="玩家张三作弊")
    erase(lobby, player=KEY)
    assert Correction.objects.get(kind="adjust").reason == "玩家[erased]作弊"


def test_an_erasure_records_who_asked(lobby, erased_from_a_team):
    assert Correction.objects.get(kind="erase").actor == f"credential {lobby.credential.pk}"


@pytest.mark.parametrize("key", ["41", "cheat"])
def test_other_peoples_reasons_stay_and_the_erasure_is_recorded(lobby, key):
    lobby.play([{"player": "cheat", "name": "confirmed cheating"}], "a")
    lobby.play("b", "c", matchId="theirs")
    lobby.correct("rating/void", matchId="theirs", reason="Ticket 41: confirmed cheating")
    erase(lobby, player=key)
    assert Correction.objects.get(kind="void").reason == "Ticket 41: confirmed cheating"
    assert Correction.objects.filter(kind="erase").count() == 1


def test_a_waiting_import_that_does_not_list_them_survives(lobby, staff):
    lobby.play(KEY, "b")
    preview = previewed(staff, upload(staff, lobby, "date,winner,loser\n2020-01-01,Ann,Bo\n"))
    erase(lobby, player=KEY)
    apply(staff, previewed(staff, staff.post(preview.context["apply_url"].replace("/apply/", "/preview-again/"))))
    assert {"Ann", "Bo"} < {row["name"] for row in lobby.board()}


def test_a_match_id_that_was_made_of_their_key_goes_and_is_still_a_duplicate(lobby):
    key = key_minter("scope")("account")
    lobby.play(key, "b", matchId=f"{key}-vs-b")
    erase(lobby, player=key)
    assert lobby.play(key, "b", matchId=f"{key}-vs-b")["duplicate"] is True
    assert key not in repr(stored_rows())


@pytest.mark.parametrize("how", ["amended in", "about to be amended in", "only the host"])
def test_a_key_goes_from_the_id_of_a_match_that_was_filed_without_it(lobby, how):
    key = key_minter("scope")("account")
    match_id = f"{key}-hosted" if how == "only the host" else f"game{key}7"
    lobby.play("a", "b", matchId=match_id)
    refused(lobby.post("rating/submit", match("b", "a", matchId=match_id)), 409)
    if how != "only the host":
        lobby.ask("rating/amend", matchId=match_id, **result(key, "b"))
    if how == "amended in":
        run_waiting_jobs()
    erase(lobby, player=key)
    run_waiting_jobs()
    assert lobby.play("a", "b", matchId=match_id)["duplicate"] is True
    lobby.import_file([result("a", "b", matchId=match_id, playedAt=0)])
    assert len(lobby.read("rating/matches")["matches"]) == 1
    assert key not in repr(stored_rows()) + repr(lobby.read("events"))


def test_the_id_of_another_players_match_stays_if_their_key_only_starts_alike(lobby):
    lobby.play("player-1", "b")
    lobby.play("player-12", "b", matchId="player-12-vs-b")
    erase(lobby, player="player-1")
    assert lobby.read("rating/match", matchId="player-12-vs-b")


def test_posting_back_an_original_with_an_erased_player_makes_nobody_new(lobby):
    lobby.play("a", "b", matchId="one")
    lobby.correct("rating/amend", matchId="one", **result("c", "b"))
    erase(lobby, player="a")
    lobby.correct("rating/amend", matchId="one", **lobby.read("rating/match", matchId="one")["match"]["original"])
    assert [row["player"] for row in lobby.board()] == [None, "b"]


def on_disk():
    path = Path(connection.settings_dict["NAME"])
    return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*") if "shm" not in file.name)


@needs_sqlite
@pytest.mark.django_db(transaction=True)
def test_sqlites_files_lose_the_trace_once_a_long_reader_is_done(lobby):
    lobby.play([{"player": KEY, "name": NAME}], "b")
    reader = sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None)
    reader.execute("BEGIN")
    reader.execute("SELECT * FROM ratings_player").fetchall()
    erase(lobby, player=KEY)
    run_waiting_jobs()
    assert KEY.encode() in on_disk()
    reader.close()
    lapse_leases()
    run_waiting_jobs()
    assert KEY.encode() not in on_disk()


@needs_sqlite
@pytest.mark.django_db(transaction=True)
def test_sqlites_files_keep_no_trace(lobby):
    lobby.play([{"player": KEY, "name": NAME}], "b")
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


def test_an_erased_key_has_no_rating_even_after_a_replay(lobby, erased_from_a_team):
    lobby.command("recompute")
    assert lobby.ratings(KEY) == {}


def test_a_second_erasure_finds_nobody(lobby, erased_from_a_team):
    assert erase(lobby, player=KEY) == 0


def test_a_resend_brings_nobody_back(lobby, erased_from_a_team):
    assert lobby.play(f"a {KEY}", "b", matchId="one")["ratings"].keys() == {"a", "b"}
    assert KEY not in repr(stored_rows())


def test_another_result_under_the_same_id_is_still_a_409(lobby, erased_from_a_team):
    refused(lobby.post("rating/submit", match("a", f"b {KEY}", matchId="one")), 409)
    assert KEY not in repr(stored_rows())


def test_an_erased_key_that_plays_again_is_a_newcomer(lobby, erased_from_a_team):
    assert lobby.play(KEY, "b")["ratings"][KEY]["games"] == 1


def test_a_match_with_an_erased_player_can_still_be_amended(lobby):
    lobby.play(KEY, "b", matchId="one")
    erase(lobby, player=KEY)
    stand_in = lobby.read("rating/match", matchId="one")["match"]["sides"][0][0]["player"]
    lobby.correct("rating/amend", matchId="one", **result("b", stand_in))
    assert [(row["player"], row["wins"]) for row in lobby.board()] == [("b", 1), (None, 0)]


def test_an_app_cannot_erase_by_account(lobby, scopes):
    refused(lobby.post("player/erase", {"account": "account-9"}), 403)


def test_an_organization_cannot_erase_by_key(organization, scopes):
    refused(organization.post("player/erase", {"player": "b"}), 403)


def test_an_organization_erases_an_account_in_exactly_its_own_scopes(organization, scopes):
    assert erase(organization, account="account-9", reason="account-9 asked.") == 2
    assert [each.board()[0]["player"] is None for each in scopes] == [True, True, False]


def test_an_erased_account_goes_from_every_reason(organization, scopes):
    erase(organization, account="account-9", reason="account-9 asked.")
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
