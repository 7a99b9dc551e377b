"""A secretary's sheet goes on naming a player who has been erased."""

import pytest

from ratings.models import Player, Rating
from ratings.models.players import key_digest
from tests.support.admin import upload
from tests.support.api import erase
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import result, stored_rows

NAME = "Quillon d'Arby"
HEADER = "date,winner,loser,score\n"
FIRST, SECOND, OTHERS = f"2024-03-01,{NAME},Bo,3-1\n", f"2024-03-02,Cy,{NAME},3-0\n", "2024-03-03,Bo,Cy,3-2\n"
VERSIONS = {
    "as it was": FIRST + SECOND + OTHERS + "2024-03-04,Bo,Di,3-2\n",
    "one of their rows edited": FIRST.replace("3-1", "3-2") + SECOND + OTHERS,
    "a new row of theirs": FIRST + SECOND + OTHERS + f"2024-03-04,{NAME.upper()},Di,3-2\n",
    "all of their rows edited": FIRST.replace("3-1", "3-2") + SECOND.replace("3-0", "3-2") + OTHERS,
}


@pytest.fixture
def erased(lobby):
    lobby.define(placementGames=0)
    lobby.import_file(HEADER + FIRST + SECOND + OTHERS)
    player = Player.objects.get(name=NAME)
    erase(lobby, player=player.key)
    run_waiting_jobs()
    return player


def traces_of(player):
    """Return the tables that hold the name or the key, apart from a file that waits to be imported."""
    rows = {label: repr(rows).casefold() for label, rows in stored_rows().items() if label != "ratings.Upload"}
    return [label for label, text in rows.items() if "quillon" in text or player.key.casefold() in text]


# Release 0.2.0 kept no digests, so it takes one unchanged row to recognize a player whom it erased.
CASES = [(version, "this release") for version in VERSIONS] + [(version, "0.2.0") for version in list(VERSIONS)[:-1]]


@pytest.mark.parametrize(("version", "erased_by"), CASES)
def test_a_new_version_brings_back_neither_the_name_nor_a_second_player(lobby, staff, erased, version, erased_by):
    if erased_by == "0.2.0":
        Player.objects.update(erased_digests=None)
    first_import = lobby.owner.corrections.get(kind="import")
    draft = upload(staff, lobby, HEADER + VERSIONS[version], replace=first_import.pk).url
    run_waiting_jobs()
    assert "names a player who has been erased" in staff.get(draft).text
    assert traces_of(erased) == []
    staff.post(draft.replace("/change/", "/apply/"))
    run_waiting_jobs()
    assert traces_of(erased) == []
    assert Rating.objects.published().get(player=erased).games == VERSIONS[version].casefold().count("quillon")
    assert lobby.differences() == []


@pytest.mark.parametrize(
    "sheet",
    [
        f"date,winner,loser\n01/04/2024,{NAME},Bo\n",
        f"date,winners,losers\n2024-04-01,{NAME} & Cy,Bo & Di\n",
        f"date,winner,loser\n2024-04-01,{NAME},{NAME}\n",
        f"date,winner,loser\n2024-04-01,{NAME},Bo\n2024-04-02,{NAME},Bo\n2024-04-03,Quilon d'Arby,Bo\n",
    ],
)
def test_no_preview_shows_the_name_however_far_the_reading_gets(lobby, staff, erased, sheet):
    draft = upload(staff, lobby, sheet, replace="other").url
    run_waiting_jobs()
    page = staff.get(draft).text
    assert ("[erased]" in page, "Quillon" in page, traces_of(erased)) == (True, False, [])


def test_an_old_export_does_not_bring_back_a_key(lobby):
    lines = [result([{"player": "k7QxErase9Tz", "name": NAME}], "b", matchId="m", playedAt=0)]
    lobby.import_file(lines)
    player = Player.objects.get(name=NAME)
    erase(lobby, player=player.key)
    adjustment = {"kind": "adjustment", "at": 5, "player": player.key, "name": NAME, "delta": 9}
    lobby.import_file([*lines, lines[0] | {"matchId": "n"}, adjustment, {"kind": "banned", "player": player.key}])
    assert traces_of(player) == []
    assert Rating.objects.published().get(player=player).games == 2


def test_somebody_else_of_that_name_can_be_added(lobby, erased):
    lobby.import_file(HEADER + f"2024-04-01,{NAME},Bo,3-0", f"--player={NAME}=new")
    assert Player.objects.get(name=NAME).pk != erased.pk


def test_no_digest_is_kept_of_the_name_of_a_player_whom_no_file_has_named(lobby):
    lobby.play([{"player": "ann", "name": "Ann"}], "b")
    erase(lobby, player="ann")
    assert Player.objects.get(key=None).erased_digests == [key_digest(lobby.owner, "ann")]
