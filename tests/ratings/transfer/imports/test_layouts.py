"""The layouts that people keep their results in. Each is read rightly, or gets a question."""

import json
import math
import re

import pytest
from django.core.management import CommandError

from tests.support.lobby import ledger_rows
from tests.support.marks import only_once
from tests.support.sheets import DAY, SHEETS, matches_of, results_of, sheet

EXPECTED = json.loads((SHEETS / "expected.json").read_text())
ASKED = {
    "doubles-codes.csv": (
        "hold the players",
        ["--column=winner=WO,WD", "--column=loser=LO,LD"],
        ["Ada, Bix > Cato, Dara", "Bix, Dara > Ada, Cato"],
    ),
    "no-header.csv": (
        "no header row",
        ["--column=date=A", "--column=side_1=B", "--column=side_2=3", "--column=result=4"],
        EXPECTED["chess-1-0-half.csv"],
    ),
    "no-date.csv": ("--date", ["--date=2024-03-02"], ["ada, bix > cato, dara"]),
    "cp1252.csv": ("--encoding", ["--encoding=cp1252"], ["Zoë > Jürgen", "René > Zoë"]),
    "utf16.txt": ("--encoding", ["--encoding=utf-16"], ["Zoë > Jürgen", "René > Zoë"]),
}


@pytest.mark.parametrize("name", [name for name, matches in EXPECTED.items() if matches != "asks"])
@only_once
@pytest.mark.slow
def test_a_sample_imports_with_no_options(lobby, name):
    lobby.command("import_matches", SHEETS / name)
    assert results_of(lobby) == EXPECTED[name]


@pytest.mark.parametrize("name", [name for name, matches in EXPECTED.items() if matches == "asks"])
@only_once
@pytest.mark.slow
def test_a_sample_that_cannot_be_told_asks_and_then_imports(lobby, name):
    question, options, matches = ASKED[name]
    lobby.command("verify")
    before = ledger_rows()
    with pytest.raises(CommandError, match=question):
        lobby.command("import_matches", SHEETS / name)
    assert ledger_rows() == before
    lobby.command("import_matches", SHEETS / name, *options)
    assert results_of(lobby) == matches


@pytest.mark.parametrize(
    ("name", "scores"), [("winner-first-score.csv", [[2, 11], [11, 2]]), ("set-scores.csv", [[22, 13], [14, 10]])]
)
def test_the_winner_has_the_winning_score(lobby, name, scores):
    lobby.command("import_matches", SHEETS / name)
    assert [match["scores"] for match in matches_of(lobby)] == scores


def test_an_abandoned_game_is_counted(lobby):
    assert "Left out, as not played to a result: 1." in lobby.command("import_matches", SHEETS / "no-result.csv")


READ = {
    "date,game,winner,2nd,last|@,Azul,Cy,Al,Bo": ["Cy > Al > Bo"],
    "date,game,player,points|@,Azul,Al,9|,,Bo,7|@,Go,Al,1|,,Cy,2": ["Al > Bo", "Cy > Al"],
    "date,challenger,defender,1st set,2nd set,winner|@,Al Lee,Bo Ng,1-6,2-6,Bo": ["Bo Ng > Al Lee"],
    "date,white,black,result|@,Al,Bo,0-0|@,Al,Cy,+/-|@,Al,Di,1-0": ["Al > Di"],
    "date,1st,2nd,3rd|@,Cy,Al,Bo|@,Bo,Al,": ["Cy > Al > Bo", "Bo > Al"],
    "date,player 1,player 2,player 3,winner|@,Al,Bo,Cy,Bo": ["Bo > Al = Cy"],
    "date,p1,place 1,p2,place 2,p3,place 3|@,Al,2,Bo,3,Cy,1": ["Cy > Al > Bo"],
    "Date,Player,Score,Player,Score|@,Al,3,Bo,11": ["Bo > Al"],
    "date,Home Team,Home,Away,Away Team|@,Owls,0,2,Foxes": ["Foxes > Owls"],
    "date,hometeam,awayteam,homescore,awayscore|@,Owls,Foxes,2,0|@,Owls,Hares,NA,NA": ["Owls > Foxes"],
    "date,home,away,set 1,set 2,set 3|@,Al,Bo,21-5,19-21,20-22": ["Bo > Al"],
    "date,home,away,home set 1,away set 1,home set 2,away set 2|@,Al,Bo,11,9,12,10": ["Al > Bo"],
    "date,winner,loser,score|@,Al,Bo,7-6(5) 2-6 [10-8]|@,Bo,Cy,2-6 1-0 RET|@,Cy,Al,W/O": [
        "Al > Bo",
        "Bo > Cy",
    ],
    "date,winner,loser,draw|@,Al,Bo,yes|@,Al,Cy,": ["Al = Bo", "Al > Cy"],
    "date,winner,loser,notes|@,Al,Bo,abandoned|@,Al,Cy,a good one": ["Al > Cy"],
    "date,white,black,result|@,Al,Bo,1/2-1/2|@,Al,Cy,0-1|@,Al,Di,*|@,Bo,Di,B": ["Al = Bo", "Cy > Al", "Di > Bo"],
    "date,home,away,result|@,Al,Bo,2|@,Al,Cy,X|@,Al,Di,1": ["Bo > Al", "Al = Cy", "Al > Di"],
    "date,player,partner,opponent 1,opponent 2,result|@,Al,Bo,Cy,Di,L": ["Cy, Di > Al, Bo"],
    "date,player,opponent,result|@,Al,Bo,W|@,Cy,Di,L|@,Bo,Al,L|@,Di,Cy,W": ["Al > Bo", "Di > Cy"],
    "date,team 1,team 2,winner|@,Al/Bo,Cy/Di,Di & Cy|@,Al/Cy,Bo/Di,Al": ["Cy, Di > Al, Bo", "Al, Cy > Bo, Di"],
    "date,winner,loser|@,Al,Bo|,Bo,Cy|2024-03-01,Cy,Al": ["Cy > Al", "Bo > Cy", "Al > Bo"],
    "date,match no,winner,loser|@,1,Al,Bo|2024-03-03,1,Al,Bo": ["Al > Bo", "Al > Bo"],
    "date,game,name,points|@,1,Al,3|@,1,Bo,9|2024-03-03,1,Al,9|2024-03-03,1,Bo,3": ["Bo > Al", "Al > Bo"],
    "game id,date,player,team,opponent,result|1,@,Al,Reds,Blues,W|1,@,Bo,Blues,Reds,L|1,@,Cy,Reds,Blues,W": [
        "Al, Cy > Bo"
    ],
    "date,home,away,score,venue|@,Chad,Peru,1-0,Chad|@,Peru,Mali,1-0,Peru|@,Mali,Peru,0-0,Chad": [
        "Chad > Peru",
        "Peru > Mali",
        "Mali = Peru",
    ],
    "date,home,away,score|@,Trinidad and Tobago,Peru,1-0": ["Trinidad and Tobago > Peru"],
}
# Each with a word of its question, the answer, and the result.
QUESTIONED = {
    "date,home,away,set 1,set 2,decider|@,Al,Bo,6-4,3-6,7-10|@,Al,Cy,6-2,6-1,": (
        "may decide row 2",
        "--column=score=D,E,F",
        ["Bo > Al", "Al > Cy"],
    ),
    "date,player,colour,opponent,result|@,Al,Black,Bo,0-1": ("White's score", "--column=ignore=colour", ["Bo > Al"]),
    "date,home,away,score,hcp|@,Al,Bo,21-19,5": ("handicap", "--column=ignore=hcp", ["Al > Bo"]),
    "date,winner,loser,also played|@,Al,Bo,Cy": ("holds players", "--column=ignore=D", ["Al > Bo"]),
    "date,winner,loser,with|@,Al,Bo,Cy|@,Cy,Bo,": (
        "'with' is not read",
        "--column=winner=winner,with",
        ["Al, Cy > Bo", "Cy > Bo"],
    ),
    "date,winner,loser,umpire|@,Al,Bo,Cy|@,Cy,Bo,Al": (
        "'umpire' is not read",
        "--column=ignore=umpire",
        ["Al > Bo", "Cy > Bo"],
    ),
    "date,winner,loser,w2|@,Al,Bo,Cy": ("by its header it holds players", "--column=winner=winner,w2", ["Al, Cy > Bo"]),
    "date,team 1,team 2,winner|@,Al & Bo,Cy & Di,1": ("team-mates, or one name", "--joined=yes", ["Al, Bo > Cy, Di"]),
    'date,winner,loser|@,"Lee, Al","Lee, Bo"|@,"Wu, Al","Wu, Bo"': (
        "team-mates, or one name",
        "--joined=no",
        ["Lee, Al > Lee, Bo", "Wu, Al > Wu, Bo"],
    ),
    "date,player,opponent,result|@,Al,Bo,W|@,Bo,Al,L|@,Al,Cy,W": (
        "one match from either side",
        "--mirrored=no",
        ["Al > Bo", "Al > Bo", "Al > Cy"],
    ),
    "match id,date,player,result|1,@,Al,W|1,@,Bo,W|1,@,Cy,L|1,@,Di,L": (
        "team-mates or a tie",
        "--level-are-team=yes",
        ["Al, Bo > Cy, Di"],
    ),
    "match id,date,player,rank,score|1,@,Al,3,5|1,@,Bo,8,11": ("on a ladder", "--column=ignore=rank", ["Bo > Al"]),
    "match id,date,player,rank,score|1,@,Al,1,5|1,@,Bo,2,11": ("on a ladder", "--column=placement=rank", ["Al > Bo"]),
    "date,player1,player2,player3,player4,score1,score2|@,Al,Bo,Cy,Di,3,9": (
        "in teams, or each against all",
        "--column=side_1=player1,player2 --column=side_2=player3,player4",
        ["Cy, Di > Al, Bo"],
    ),
}


@pytest.mark.parametrize("short", READ)
@only_once
@pytest.mark.slow
def test_another_layout_is_read(lobby, short):
    lobby.import_file(sheet(short))
    assert results_of(lobby) == READ[short]


@pytest.mark.parametrize("short", QUESTIONED)
@only_once
@pytest.mark.slow
def test_a_doubt_gets_a_question_whatever_else_was_answered(lobby, short):
    question, answer, matches = QUESTIONED[short]
    with pytest.raises(CommandError, match=question):
        lobby.import_file(sheet(short), "--column=date=date")
    lobby.import_file(sheet(short), *answer.split())
    assert results_of(lobby) == matches


def test_the_lowest_score_can_win(lobby):
    lobby.import_file(sheet("date,player,score|@,Al,80|@,Bo,72"), "--lowest-wins=yes")
    assert results_of(lobby) == ["Bo > Al"]


def test_a_playlist_remembers_its_layout_for_a_sheet_with_those_columns(lobby):
    lobby.import_file(
        "Tag,Sieger,Verlierer\n01/02/2024,Al,Bo",
        "--column=winner=Sieger",
        "--column=loser=Verlierer",
        "--date-order=dmy",
    )
    lobby.import_file("Verlierer,Tag,Sieger\nAl,02/01/2024,Cy", "--add")
    lobby.import_file(sheet("date,winner,loser|@,Di,Al"))
    assert results_of(lobby) == ["Cy > Al", "Al > Bo", "Di > Al"]


def test_a_dry_run_shows_the_reading(lobby):
    lobby.play([{"player": "k7Qx", "name": "Ann Lee"}], "b")
    printed = lobby.import_file(sheet("date,winner,loser,score,court|@,ann lee,Anne Lee,21-15,3"), "--dry-run")
    assert re.sub(r" \(1 game.*\)", "", printed).splitlines()[1:9] == [
        "Columns read: date (date), winner (winner), loser (loser), score (score).",
        "Columns ignored: court.",
        "Played: from 2 Mar 2024, 00:00 UTC to 2 Mar 2024, 00:00 UTC.",
        "New players: Anne Lee.",
        "ann lee is taken to be Ann Lee.",
        "Anne Lee is taken to be new, but may be Ann Lee.",
        "Matches added:",
        "  2 Mar 2024, 00:00 UTC: ann lee beat Anne Lee, 21–15",
    ]
    lobby.import_file(sheet("date,winner,loser,score,court|@,ann lee,Anne Lee,21-15,3"))
    assert [line.split(maxsplit=2)[1:] for line in printed.splitlines()[10:]] == [
        [str(math.floor(row["score"])), row["name"] or row["player"]] for row in lobby.board()
    ]


@only_once
def test_the_manuals_table_of_layouts_holds(lobby):
    manual = (SHEETS.parents[1] / "docs" / "import-export.md").read_text()
    for day, (headers, row) in enumerate(re.findall(r"\| `(Date,.+)` \| `(.+)` \|", manual), 10):
        lobby.import_file(
            f"{headers}\n{row.replace('03-02', f'03-{day}')}", "--add", "--joined=yes", "--lowest-wins=no"
        )
    assert results_of(lobby) == [
        *("Ann > Bo", "Ann > Bo", "Ann = Bo", "Ann, Bo > Cy, Di", "Ann, Bo > Cy, Di"),
        *("Bo > Ann", "Bo > Ann > Cy", "Bo > Ann > Cy", "Cy > Ann"),
    ]


@pytest.mark.parametrize("cell", ["ditto", "?", "Total"])
def test_what_is_no_name_makes_no_player(lobby, cell):
    with pytest.raises(CommandError, match=r"Row 3, column 'player'.* is not a player"):
        lobby.import_file(f"date,player,score\n{DAY},Al,3\n{DAY},{cell},9\n{DAY},Bo,6")


@pytest.mark.parametrize(
    ("rows", "doubted"),
    [("3-2,Bo|@,Al,Bo,3-1,Bo", False), ("3-2,Bo|@,Al,Bo,1-3,Bo", True)],
    ids=["winner first", "by side"],
)
def test_a_winner_with_the_worse_score_is_pointed_out(lobby, rows, doubted):
    said = lobby.import_file(f"date,home,away,score,winner|@,Al,Bo,{rows}".replace("|", "\n").replace("@", DAY))
    assert ("has a level or worse score: row 2." in said) == doubted
