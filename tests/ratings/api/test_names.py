import time
from itertools import permutations

import pytest

from tests.support.admin import player_url
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import refused, result, succeeded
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
    assert refused(lobby.post("player/names", {"names": {"a b": "x"}}), 400).startswith(
        "names has a name that must be 1 to 64"
    )


def a_called(name):
    return [{"player": "a", "name": name}]


def name_of_a(lobby):
    return next(row["name"] for row in lobby.board() if row["player"] == "a")


@pytest.mark.parametrize(
    "rename",
    [
        lambda lobby, staff: lobby.play(a_called("New"), "b"),
        lambda lobby, staff: lobby.play(a_called("New"), "b", playlist="other"),
        lambda lobby, staff: lobby.post("player/names", {"names": {"a": "New"}}),
        lambda lobby, staff: staff.post(player_url("a", "change"), {"name": "New"}),
    ],
)
def test_older_news_does_not_replace_a_newer_name(lobby, staff, rename):
    lobby.define(id="other")
    lobby.play(a_called("First"), "b", matchId="first", playedAt=time.time() - 600)
    rename(lobby, staff)
    lobby.play(a_called("Late"), "b", playedAt=time.time() - 300)
    lobby.correct("rating/amend", matchId="first", **result("b", a_called("Amended")))
    assert name_of_a(lobby) == "New"


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_name_is_that_of_the_latest_match_in_any_order_of_arrival(new_lobby, order):
    start, names = time.time() - 600, ["Ann", "Annie", "Ann"]
    matches = [result(a_called(names[n]), "b", matchId=str(n), playedAt=start + n) for n in order]
    filed, imported = new_lobby(), new_lobby()
    for body in matches:
        filed.post("rating/submit", body | {"playlist": "ranked"})
    run_waiting_jobs()
    imported.import_file(matches)
    assert name_of_a(filed) == name_of_a(imported) == "Ann"


def test_a_name_that_was_cleared_is_not_brought_back_by_an_old_match(lobby):
    lobby.play(a_called("Rude"), "b")
    lobby.post("player/names", {"names": {"a": ""}})
    lobby.play(a_called("Rude"), "b", playedAt=time.time() - 300)
    lobby.import_file([result(a_called("Rude"), "b", playedAt=0)])
    assert name_of_a(lobby) is None


def test_amending_the_latest_match_can_mend_its_name(lobby):
    lobby.play(a_called("Anne"), "b", matchId="one")
    lobby.correct("rating/amend", matchId="one", **result(a_called("Ann"), "b"))
    assert name_of_a(lobby) == "Ann"
