"""Bad rows are listed, and the user can choose to leave them out."""

import json

import pytest
from django.core.management import CommandError

from ratings.models import Correction, Player
from tests.support.lobby import result
from tests.support.marks import only_once
from tests.support.sheets import SHEETS, results_of, sheet

pytestmark = only_once

SKIP = "--skip-bad-rows"
BEFORE, AFTER = "|1,2024-03-01,Al,1|1,2024-03-01,Bo,2", "|3,2024-03-03,Bo,1|3,2024-03-03,Al,2"


def skipped_rows():
    return Correction.objects.filter(kind="import").latest("id").job.result["import"]["skipped_rows"]


def names():
    return sorted(Player.objects.values_list("name", flat=True))


@pytest.mark.parametrize(
    ("name", "reason", "match"),
    [
        ("unplayed-fixture.csv", "Row 3, column 'Home score': nothing says who won.", "Otters > Herons"),
        ("self-match.csv", "Row 3, column 'P2_Name': 'Orla' is on both sides.", "Orla > Piet"),
    ],
)
def test_a_bad_row_is_named_and_can_be_left_out(lobby, name, reason, match):
    with pytest.raises(CommandError, match=f"(?s){reason}.*{SKIP}"):
        lobby.command("import_matches", SHEETS / name)
    assert results_of(lobby) == []
    said = lobby.command("import_matches", SHEETS / name, SKIP)
    assert f"Left out, as bad: row 3.\n{reason}" in said
    assert (results_of(lobby), skipped_rows(), names()) == ([match], [3], sorted(match.split(" > ")))


def test_the_choice_is_not_remembered(lobby):
    lobby.import_file(sheet("date,winner,loser|@,Al,Bo|@,Al,"), SKIP)
    with pytest.raises(CommandError, match=SKIP):
        lobby.import_file("date,winner,loser\n2024-04-01,Al,Bo\n2024-04-01,Al,")


def test_more_bad_rows_can_be_left_out_than_an_error_lists(lobby):
    text = sheet("date,winner,loser" + "".join(f"|@,Al,P{number}" for number in range(30)) + "|@,Al," * 25)
    with pytest.raises(CommandError, match="the first 20 of 25 problems") as failure:
        lobby.import_file(text)
    assert str(failure.value).count("Row ") == 20
    said = lobby.import_file(text, SKIP)
    assert ("rows 32–56." in said, said.count("the cell is empty"), len(results_of(lobby))) == (True, 25, 30)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("date,winner,loser|@,Al,|@,Bo,", "Most of the matches are bad"),
        ("date,winner,loser|@,Al,|@,Bo,|@,Al,Bo", "Most of the matches are bad"),
        ('date,winner,loser|@,Al,Bo|@,Al,Cy|@,"Al,Di', "not well-formed CSV"),
        ("date,winner,loser|13/01/2020,Al,Bo|14/01/2020,Al,Bo|01/13/2020,Al,Bo", "has the month first"),
    ],
)
def test_a_problem_of_the_whole_file_is_never_skipped(lobby, text, error):
    with pytest.raises(CommandError, match=error):
        lobby.import_file(sheet(text), SKIP)
    assert results_of(lobby) == []


def test_a_row_that_takes_a_bad_date_from_above_is_bad_too(lobby):
    lobby.import_file(sheet("date,winner,loser|@,Al,Bo|,Al,Cy|31 Feb 2024,Al,Di|,Al,Ed"), SKIP)
    assert (results_of(lobby), skipped_rows()) == (["Al > Bo", "Al > Cy"], [4, 5])


def test_a_row_in_the_future_does_not_change_the_order_of_the_others(lobby):
    lobby.import_file(sheet("date,winner,loser|@,Al,Di|@,Al,Cy|2999-01-01,Al,Ed|2024-03-01,Al,Bo"), SKIP)
    assert results_of(lobby) == ["Al > Bo", "Al > Cy", "Al > Di"]


@pytest.mark.parametrize(
    "bad", ["2,@,Ed,last", "2,@,,3", "2,@,Cy,3", "2,2024-13-45,Ed,3", "2,2024-02-02,Ed,3", "2,@,Lee, Ed,3", ",@,Ed,3"]
)
@pytest.mark.parametrize("order", ["{}|2,@,Cy,1|2,@,Di,2", "2,@,Cy,1|{}|2,@,Di,2", "2,@,Cy,1|2,@,Di,2|{}"])
def test_a_players_bad_row_takes_its_whole_match_with_it(lobby, order, bad):
    lobby.import_file(sheet(f"game id,date,player,place{BEFORE}|{order.format(bad)}{AFTER}"), SKIP)
    assert (results_of(lobby), skipped_rows(), names()) == (["Al > Bo", "Bo > Al"], [4, 5, 6], ["Al", "Bo"])


@pytest.mark.parametrize(
    ("rows", "skipped"),
    [
        ("@,Cy,W|@,Di,W", [4, 5]),
        ("@,Cy,W", [4]),
        ("@,Cy,W|@,Di,L|2024-13-45,Al,L", [4, 5, 6]),
        ("@,Cy,W|@,Di,L|2024-13-45,Al,L|@,Ed,L|@,Fi,W", [4, 5, 6, 7, 8]),
        ("2024-13-45,Cy,W|,Di,L", [4, 5]),
    ],
)
def test_a_match_without_an_id_is_left_out_whole(lobby, rows, skipped):
    text = f"date,player,result|2024-03-01,Al,W|,Bo,L|{rows}|2024-03-03,Bo,W|,Al,L"
    lobby.import_file(sheet(text), SKIP)
    assert (results_of(lobby), skipped_rows()) == (["Al > Bo", "Bo > Al"], skipped)


@pytest.mark.parametrize(
    ("rows", "skipped"),
    [
        ("1,@,Cy,a,W|1,@,Di,a,W", [4, 5]),
        ("1,@,Cy,a,W|1,March,Di,a,W|1,@,Ed,b,L", [4, 5, 6]),
        ("2,Mar,Cy,a,W|2,March,Di,a,W|2,@,Ed,b,L|2,@,Fi,a,W", [4, 5, 6, 7]),
    ],
)
def test_a_bad_game_leaves_the_games_that_have_its_number_on_other_days(lobby, rows, skipped):
    days = [f"{number},2024-03-0{day},Al,a,W|,,Bo,b,L" for number, day in ((1, 1), (3, 3), (1, 4))]
    lobby.import_file(sheet("|".join(["game id,date,player,team,result", days[0], rows, *days[1:]])), SKIP)
    assert (results_of(lobby), skipped_rows()) == (["Al > Bo"] * 3, skipped)


def test_a_match_that_the_model_cannot_rate_is_left_out_and_adds_no_player(new_lobby):
    lobby = new_lobby(model="elo_performance")
    text = sheet(f"game id,date,player,place,hidden{BEFORE}|2,@,Cy,1,yes|2,@,Di,2|2,@,Ed,3")
    assert "New players: Al, Bo." in lobby.import_file(text, SKIP, "--dry-run")
    assert "Row 4: This match has 3 sides" in lobby.import_file(text, SKIP)
    assert (skipped_rows(), names()) == ([4, 5, 6], ["Al", "Bo"])


def test_bad_matches_in_json_lines_are_left_out(lobby):
    lobby.play("a", "b", matchId="live")
    good = [result("a", "b", playedAt=time) for time in range(3)]
    bad = [result("x", "x", playedAt=0), result("x", "y", playedAt=4e9), result("x", "y", matchId="live", playedAt=0)]
    assert "Imported 3 matches" in lobby.import_file(good + bad, SKIP)
    assert (skipped_rows(), Player.objects.count()) == ([4, 5, 6], 2)


@pytest.mark.parametrize("line", ['{"kind": "banned"}', '{"kind": "close", "at": 4e9}', '{"kind": "ban'])
def test_a_line_that_may_not_be_a_match_is_never_left_out(lobby, line):
    with pytest.raises(CommandError, match=r"(?s)Line 2: .*Only a bad match can be left out"):
        lobby.import_file(f"{json.dumps(result('a', 'b', playedAt=0))}\n{line}", SKIP)
