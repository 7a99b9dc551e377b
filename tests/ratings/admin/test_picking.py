"""A typed name never makes a player, nor means one of several, unasked."""

import re

import pytest

from ratings.models import Correction, Player
from tests.support.admin import player_url, playlist_url
from tests.support.marks import only_once
from tests.support.pages import choices_of, text_of

pytestmark = only_once


@pytest.fixture
def adjust(lobby, staff):
    lobby.play(
        [{"player": "ivy", "name": "Ivy Lee"}, {"player": "f1", "name": "Finn"}],
        [{"player": "f2", "name": "Finn"}, "k7Qx"],
    )
    return lambda **form: staff.post(
        playlist_url(lobby, "adjust"), {"how": "delta", "amount": 25, "reason": "Why.", **form}
    )


def offered(response):
    return choices_of(response, "player")


@pytest.mark.parametrize(("typed", "key"), [("ivy  LEE", "ivy"), ("k7Qx", "k7Qx")])
def test_a_name_or_a_key_that_is_just_one_players_is_that_player(adjust, typed, key):
    adjust(player=typed)
    assert Correction.objects.get().player.key == key


def test_part_of_a_name_gets_a_question_and_makes_nobody(adjust):
    asked = adjust(player="Ivy")
    assert re.search("Nobody is called “Ivy”. .*Ivy Lee 1 game.* Add “Ivy” as a new player", text_of(asked))
    assert (Player.objects.count(), Correction.objects.count()) == (4, 0)
    adjust(player="Ivy", player_choice=offered(asked)[0])
    assert Correction.objects.get().player.key == "ivy"


def test_namesakes_get_a_question(adjust):
    asked = adjust(player="finn")
    assert "Which “finn”?" in text_of(asked)
    assert len(offered(asked)) == 3


def test_a_choice_lapses_when_the_name_is_edited(adjust):
    assert "Nobody is called “Ivan”" in text_of(adjust(player="Ivan", player_choice=offered(adjust(player="Ivy"))[0]))


def test_a_merge_never_goes_into_a_new_player(adjust, staff):
    asked = staff.post(player_url("f2", "merge"), {"into": "Fin", "into_choice": "new:Fin", "reason": "Same."})
    assert "Nobody is called “Fin”" in text_of(asked)
    assert "as a new player" not in text_of(asked)


def test_suggestions_tell_namesakes_apart(adjust, lobby, staff):
    lobby.play("f2", "ivy")
    players = staff.get(f"/admin/ratings/player/suggestions/{lobby.owner.pk}/", {"q": "fin"}).json()["players"]
    assert [(each["name"], each["detail"][:7]) for each in players] == [("Finn", "1 game,"), ("Finn", "2 games")]


def test_a_name_that_only_looks_like_a_players_gets_a_question(adjust, staff):
    for asked in (adjust(player="Ivyl Ee"), staff.post(player_url("f2", "merge"), {"into": "Ivyl Ee", "reason": "."})):
        assert re.search("Nobody is called “Ivyl Ee”. .*Ivy Lee 1 game", text_of(asked))
    assert not Correction.objects.exists()


def test_every_one_of_many_namesakes_is_offered(adjust, lobby):
    lobby.post("player/names", {"names": {f"k{number}": "Finn" for number in range(10)}})
    assert len(offered(adjust(player="Finn"))) == 12 + 1


def test_a_search_for_a_players_matches_leaves_out_a_lookalikes(lobby, staff):
    for key, name in (("k1", "Dana"), ("k2", "Dan A")):
        lobby.play([{"player": key, "name": name}], "other", matchId=f"of-{key}")
    found = staff.get("/admin/ratings/match/", {"q": "dan a"}).context["cl"].result_list
    assert [match.match_id for match in found] == ["of-k2"]
