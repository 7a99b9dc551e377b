"""These sheets are easy to misread. Each is read rightly, gets a question, or is told why it cannot be read."""

import gzip

import pytest
from django.core.management import CommandError

from tests.support.lobby import result
from tests.support.marks import only_once
from tests.support.sheets import SHEETS, matches_of, results_of, sheet

pytestmark = only_once

BY_LETTER = "--date=2024-03-03 --column=side_1=C --column=side_2=D --column=score_1=E --column=score_2=F"


def sample(name):
    return (SHEETS / name).read_text()


def test_the_pair_under_winners_wins_after_a_match_tie_break(lobby):
    lobby.import_file(sample("match-tie-break.csv"))
    winners = ["Al, Bea", "Al, Col", "Al, Dee", "Bea, Dee", "Bea, Col", "Col, Dee", "Col, Dee"]
    assert [told.partition(" > ")[0] for told in results_of(lobby)] == winners
    assert [match["scores"] for match in matches_of(lobby)[-2:]] == [[19, 17], [20, 12]]


@pytest.mark.parametrize("start", ["date,winner,loser,score|@,Al,Bo,", "date,home,away,winner,score|@,Bo,Al,Al,"])
def test_a_named_winner_decides_whatever_the_score_is(lobby, start):
    scores = ["6-4 3-6 (10:7)", "6-4 3-6 (7)", "6-4 6-7 (10-8)", "6-4 3-6 ret.", "injury", "2-2", "forfeit", "4-Jun"]
    header, row = start.split("|")
    said = lobby.import_file(sheet("|".join([header, *(row + score for score in scores)])), "--mirrored=no")
    assert results_of(lobby) == ["Al > Bo"] * len(scores)
    unscored = [line for line in said.splitlines() if line.endswith("The winner is filed without a score.")]
    assert [line.partition(",")[0] for line in unscored] == ["Row 4", "Row 9"]
    assert "a spreadsheet may have turned it into a date" in unscored[-1]


READ = {
    sample("odds-columns.csv"): ["Otters > Herons", "Otters = Voles"],
    sample("surname-first.csv"): [
        "Lee, Ann, Marsh, Bob > Okafor, Cy, Patel, Di",
        "Lee, Ann, Okafor, Cy > Marsh, Bob, Patel, Di",
    ],
    "date,winner,loser,winner score,loser score|@,Al,Bo,2,2|@,Al,Cy,ret,": ["Al > Bo", "Al > Cy"],
    "date,winner,loser,score,status|@,Al,Bo,,walkover|@,Al,Di,abandoned,|@,Al,Cy,1-1,draw": ["Al = Cy"],
    "date,home,away,score|@,Al,Bo,4-6 6-2 (4-10)|@,Al,Cy,6-4 6-7(5) (10-8)|@,Al,Di,1-1 (1-0)|@,Al,Ed,w/o": [
        "Bo > Al",
        "Al > Cy",
        "Al = Di",
    ],
    "date,home team,away team,score,home,draw,away|@,Al,Bo,0-1,3.10,3.4,1.85": ["Bo > Al"],
    "date,home team,away team,home goals,away goals,home,away|@,Al,Bo,0,1,3.10,1.85": ["Bo > Al"],
    "date,home,away,score,home 1,away 1|@,Al,Bo,1-2,1,0": ["Bo > Al"],
    "date,winner,loser,winner 1,loser 1|@,Al,Bo,6,4": ["Al > Bo"],
    "date,player,opponent,result,home|@,Al,Bo,W,yes|@,Al,Cy,L,no": ["Al > Bo", "Cy > Al"],
    "date,winner,loser,points|@,Al,Bo,3": ["Al > Bo"],
    "day,match date,winner,loser|Sat,@,Al,Bo": ["Al > Bo"],
    "date,winner,loser|@,Al,Bo|@,Al,Bo|@,Al,Cy": ["Al > Bo", "Al > Bo", "Al > Cy"],
}
# Each sheet has the options that it starts with, some words of its question, the answer, and the result.
ASKED = {
    sample("each-match-twice-plain.csv"): ("", "stands twice", "--mirrored=yes", ["Otters > Herons", "Voles > Otters"]),
    "date,home,away,score|@,Al,Bo,2-1|@,Bo,Al,1-2": ("", "stands twice", "--mirrored=yes", ["Al > Bo"]),
    "date,winner,loser|@,Al,Bo|@,Al,Bo": ("", "stands twice", "--mirrored=no", ["Al > Bo", "Al > Bo"]),
    "game id,date,player,place|1,@,Al,1|1,@,Al,1|1,@,Bo,2|1,@,Bo,2": ("", "twice", "--mirrored=yes", ["Al > Bo"]),
    sample("no-header-first-row-lost.csv"): (
        BY_LETTER,
        "Row 1 could hold the headers, or be a match",
        "--header=no",
        ["Piet > Orla", "Orla > Piet", "Quin > Rhea", "Orla > Rhea"],
    ),
    ",,Red,Blue,1,0|,,Blue,Red,2,0": (BY_LETTER, "or be a match", "--header=no", ["Red > Blue", "Blue > Red"]),
    "Al,Bo|Cy,Di": (
        "--date=2024-03-03 --column=winner=A --column=loser=B",
        "or be a match",
        "--header=no",
        ["Al > Bo", "Cy > Di"],
    ),
    "Sieger,Verlierer|Cy,Di": (
        "--date=2024-03-03 --column=winner=A --column=loser=B",
        "or be a match",
        "--header=yes",
        ["Cy > Di"],
    ),
    sample("singles-as-doubled-name.csv"): (
        "",
        "'Orla' twice on one side",
        "--doubled-is-single=yes",
        ["Orla, Piet > Quin, Rhea", "Orla > Quin", "Rhea > Orla, Piet"],
    ),
    "date,place,player,score|@,Hall,Al,3|@,Hall,Bo,5": (
        "",
        "'place' does not hold what its header suggests: 'Hall'",
        "--column=ignore=place",
        ["Bo > Al"],
    ),
}


@pytest.mark.parametrize("text", READ)
def test_a_sheet_is_read_with_no_question(lobby, text):
    lobby.import_file(sheet(text))
    assert [" = ".join(sorted(told.split(" = "))) for told in results_of(lobby)] == READ[text]


@pytest.mark.parametrize("text", ASKED)
def test_a_sheet_gets_a_question_even_if_bad_rows_are_skipped(lobby, text):
    options, question, answer, matches = ASKED[text]
    with pytest.raises(CommandError, match=question):
        lobby.import_file(sheet(text), *options.split(), "--skip-bad-rows")
    assert "changes nothing" not in lobby.import_file(sheet(text), *options.split(), answer)
    assert results_of(lobby) == matches


def test_a_misspelled_twin_is_pointed_out_and_the_other_twins_count_once(lobby):
    said = lobby.import_file(sample("each-match-twice-plain.csv").replace("Otters", "Otters.", 1), "--mirrored=yes")
    assert results_of(lobby) == ["Otters. > Herons", "Otters > Herons", "Voles > Otters"]
    assert "Rows that stand only once are filed too: 2 in all, from row 2." in said
    assert "'Otters.' and 'Otters' are two names" in said


def test_an_answer_about_twins_that_changed_nothing_is_not_remembered(lobby):
    lobby.import_file("date,winner,loser\n2024-03-01,Al,Bo", "--mirrored=yes")
    lobby.import_file(sheet("date,winner,loser|@,Cy,Di|@,Cy,Di|@,Ed,Fi"))
    assert len(results_of(lobby)) == 4


def test_a_short_first_row_is_not_taken_for_a_title(lobby):
    text = sheet("@,Al,Bo|@,Cy,Di,rain|@,Ed,Fi,sun")
    lobby.import_file(text, "--column=date=A", "--column=winner=B", "--column=loser=C")
    assert results_of(lobby) == ["Al > Bo", "Cy > Di", "Ed > Fi"]


def test_a_surname_and_a_first_name_are_one_player_in_pairs_and_alone(lobby):
    lobby.import_file(sample("surname-first.csv") + '15/11/2026,"Lee, Ann","Patel, Di",21-3\n')
    assert [[len(side) for side in match["sides"]] for match in matches_of(lobby)] == [[2, 2], [2, 2], [1, 1]]
    assert len(lobby.board()) == 4


def test_a_losers_score_without_a_winners_is_said_to_be_unread(lobby):
    columns = ["--column=winner=WO,WD", "--column=loser=LO,LD", "--column=loser_score=Score"]
    assert "a loser's score needs a winner's" in lobby.import_file(sample("losers-score-only.csv"), *columns)
    assert results_of(lobby) == ["Orla, Piet > Quin, Rhea", "Orla, Quin > Piet, Rhea"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (sample("club.pgn"), "a PGN file"),
        (sample("club.pgn").replace("Orla", "Lee, Orla").encode("utf-16"), "a PGN file"),
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "a PDF document"),
        ('<?xml version="1.0"?>\n<games a="1,2"/>', "an XML file"),
        ("\ufeff<!DOCTYPE html>\n<table><tr><td>Lee, Ann", "a web page"),
        (b"\x89PNG\r\n\x1a\n", "a picture"),
        (gzip.compress(b"date,winner,loser", mtime=0), "a compressed archive"),
        (b"\x07\x00\xfe\x01", "not UTF-8"),
        ("Ann beat Bo", "No table was found"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_file_of_another_kind_is_told_which_kinds_are_read(lobby, content, cause):
    with pytest.raises(CommandError, match=cause) as failure:
        lobby.import_file(content)
    assert "reads CSV, .xlsx, .ods and JSON Lines" in str(failure.value)


def test_each_option_that_changes_nothing_says_so(lobby):
    options = [
        "--header=yes",
        "--date-order=dmy",
        "--time-zone=Asia/Tokyo",
        "--joined=yes",
        "--mirrored=yes",
        "--level-are-team=yes",
        "--lowest-wins=yes",
        "--doubled-is-single=yes",
        "--skip-bad-rows",
        "--player=Zed=new",
        "--column=score=D",
    ]
    said = lobby.import_file("date,winner,loser,x\n2024-03-02T10:00Z,Al,Bo,", *options)
    unused = [line.partition(" ")[0] for line in said.splitlines() if " changes nothing, because " in line]
    assert sorted(unused) == sorted(option.partition("=")[0] for option in options)


def test_an_option_that_is_used_or_only_remembered_is_not_pointed_out(lobby):
    options = ["--date-order=dmy", "--time-zone=Asia/Tokyo", "--joined=yes", "--lowest-wins=yes", "--encoding=cp1252"]
    assert "changes nothing" not in lobby.import_file("date,home,away,score\n1/2/2024,Al & Cy,Bo,1-2", *options)
    assert "changes nothing" not in lobby.import_file("date,home,away,score\n2024-03-02,Ed,Fi,1-2")


def test_an_option_for_spreadsheets_changes_nothing_in_json_lines(lobby):
    said = lobby.import_file([result("a", "b", playedAt=0)], "--time-zone=Asia/Tokyo")
    assert "--time-zone changes nothing, because the file is not a spreadsheet." in said
