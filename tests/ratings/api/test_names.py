import pytest

from tests.support.lobby import refused, succeeded
from tests.support.pages import named


def rename(lobby, **names):
    return succeeded(lobby.post("player/names", {"names": names}))["updated"]


def names(lobby):
    return [row["name"] for row in lobby.board()]


@pytest.fixture
def ann_beat_bo(lobby):
    lobby.play(named("Ann"), named("Bo"))


def test_a_name_comes_with_a_match(lobby, ann_beat_bo):
    assert names(lobby) == ["Ann", "Bo"]


def test_a_name_may_come_before_the_first_match(lobby):
    assert rename(lobby, b=" Zoë 'O\"; -- ") == 1
    lobby.play([{"player": "a", "name": "Ann"}], "b")
    assert names(lobby) == ["Ann", "Zoë 'O\"; --"]


def test_only_a_changed_name_counts_as_updated(lobby, ann_beat_bo):
    assert rename(lobby, ann="Ann", bo="") == 1


def test_an_empty_name_clears_it(lobby, ann_beat_bo):
    rename(lobby, bo="")
    assert names(lobby) == ["Ann", None]


def test_a_name_of_digits_stays_text(lobby, ann_beat_bo):
    assert rename(lobby, ann="12") == 1
    assert names(lobby) == ["12", "Bo"]


def test_a_bad_key_is_refused(lobby):
    assert refused(lobby.post("player/names", {"names": {"a b": "x"}}), 400).startswith("names must be 1 to 64")
