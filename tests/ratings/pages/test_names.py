"""Which names the pages show."""

import pytest

from tests.support.pages import home, text_of


def shown(lobby, client, key):
    label = f"Player {lobby.owner.players.get(key=key).public_id[:6]}"
    return label not in text_of(client.get(home(lobby)))


@pytest.mark.parametrize(
    ("key", "name"),
    [
        ("k7Qx", "Player k7Qx"),
        ("k7Qx", "ｋ７\u200bＱｘ"),
        ("deadbeef0099", "DEADBEEF0099"),
        ("deadbeef", "DEADBEEF"),
        ("41", "Player #41"),
        ("abcd", "Guest_abcd"),
        ("ann", "ann"),
        ("a", "\u200b\u200d"),
        ("a", "\u3164 \u2800\u0301"),
    ],
)
def test_a_name_that_shows_its_key_or_nothing_is_masked(lobby, client, key, name):
    lobby.play([{"player": key, "name": name}], "b")
    assert not shown(lobby, client, key)


@pytest.mark.parametrize(
    ("key", "name"),
    [("ann", "Ann"), ("Ann", "Ann Lee"), ("al", "Walter"), ("christopher", "Christopher"), ("41", "Sum 411")],
)
def test_a_name_that_only_resembles_its_key_is_shown(lobby, client, key, name):
    lobby.play([{"player": key, "name": name}], "b")
    assert shown(lobby, client, key)


@pytest.mark.parametrize("named_first", [True, False])
def test_a_name_that_is_a_merged_key_is_masked_under_whichever_key_it_came(lobby, client, named_first):
    steps = [
        lambda: lobby.post("player/names", {"names": {"new": "OLD-1"}}),
        lambda: lobby.correct("player/merge", **{"from": "old-1", "into": "new"}),
    ]
    lobby.play("old-1", "b")
    for step in steps if named_first else steps[::-1]:
        step()
    assert not shown(lobby, client, "new")
