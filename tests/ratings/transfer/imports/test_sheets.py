"""Importing spreadsheets."""

import csv
from io import StringIO

import pytest
from django.core.management import CommandError

from integrations.player_keys import key_minter
from ratings.transfer.imports import files
from tests.support.lobby import ledger_rows
from tests.support.marks import only_once

PER_MATCH = """\
date,home_team,away_team,home_score,away_score,city
1969-03-02,Curaçao,New Zealand,2,1,"Paris, TX"
1969-03-14,New Zealand,Chad,0,0,Oslo
2020-11-05,Chad,Curaçao,3,1,Rome
"""
PER_PLAYER = """\
match_id,date,team,player,place,score,participation,leaver,kills,deaths,adr
1,2020-01-13,red,Ann,1,13,1,no,20,9,95.5
1,2020-01-13,red,Bo,1,13,0.5,no,5,8,60
1,2020-01-13,blue,Cy,2,7,1,no,11,12,70
1,2020-01-13,blue,Di,2,7,0.3,yes,2,9,30
2,2020-02-03,red,Cy,1,13,1,no,15,3,99
2,2020-02-03,blue,Ann,2,2,1,no,3,15,40
"""
AMBIGUOUS = "date,winner,loser\n01/02/2020 01:00,Ann,Bo\n"


def outcome(lobby):
    return sorted(
        (row["name"], row["rating"], row["games"], lobby.history(row["player"])[0]["at"]) for row in lobby.board()
    )


def resaved(text, **dialect):
    csv.writer(output := StringIO(), **dialect).writerows(csv.reader(StringIO(text)))
    return output.getvalue()


def with_dates(text, *dates):
    for old, new in zip(("1969-03-02", "1969-03-14", "2020-11-05"), dates, strict=True):
        text = text.replace(old, new)
    return text


ORDINARY = {
    "semicolons": lambda text: resaved(text, delimiter=";").replace(".", ","),
    "tabs": lambda text: resaved(text, delimiter="\t"),
    "all quoted": lambda text: resaved(text, quoting=csv.QUOTE_ALL),
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "headers in title case": lambda text: (
        text.split("\n", 1)[0].title().replace("_", " ") + "\n" + text.split("\n", 1)[1]
    ),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n,,,\n"),
    "a title": lambda text: "Club results, all time\n\n" + text,
    "a separator hint": lambda text: "sep=;\n" + resaved(text, delimiter=";"),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "ids with a point": lambda text: text.replace("\n1,", "\n1.0,"),
    "a stray full stop": lambda text: text.replace("red,Bo", "Red.,Bo"),
    "trailing commas": lambda text: text.replace("\n", ",,\n"),
    "newest first": lambda text: "\n".join([text.split("\n")[0], *text.split("\n")[:0:-1]]),
}


@pytest.mark.slow
@pytest.mark.parametrize("clean", [PER_MATCH, PER_PLAYER], ids=["per match", "per player"])
@pytest.mark.parametrize("variant", ORDINARY)
@only_once
def test_a_file_as_people_save_it_gives_the_clean_result(new_lobby, clean, variant):
    expected, lobby = new_lobby(model="elo_performance"), new_lobby(model="elo_performance")
    expected.import_file(clean)
    lobby.import_file(ORDINARY[variant](clean))
    assert outcome(lobby) == outcome(expected) != []
    assert lobby.import_file(clean).startswith("Imported 0 matches")


@pytest.mark.parametrize(
    "dates",
    [
        ("02/03/1969", "14/03/1969", "05/11/2020"),
        ("3/2/1969", "3/14/1969", "11/5/20"),
        ("2.3.1969", "14.3.1969", "5.11.2020"),
        ("2 March 1969", '"Mar 14, 1969"', "05-Nov-2020"),
        ("1969/03/02", "19690314", "44140"),
        ("1969-03-02T01:00+01:00", "14/03/1969 02:00 GMT+2", "1604534400"),
    ],
)
@only_once
def test_other_spellings_of_dates(lobby, dates):
    lobby.import_file(PER_MATCH)
    assert (
        lobby.import_file(with_dates(PER_MATCH, *dates))
        == "Imported 0 matches among 0 players. Already there: 3 matches.\n"
    )


def test_ambiguous_dates_name_the_option_that_settles_them(lobby):
    with pytest.raises(CommandError, match=r"Row 2, column 'date'.* is ambiguous.*--date-order"):
        lobby.import_file(AMBIGUOUS)


def test_options_say_how_to_read_a_date(lobby):
    lobby.import_file(AMBIGUOUS, "--date-order=mdy", "--time-zone=Europe/Paris")
    assert outcome(lobby)[0][3] == 1577923200


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Date,Player 1,Player 2,Winner\n2020-01-01,Bo,Ann,ann", []),
        ("Date,Winner,Loser\n2020-01-01,Ann,Bo", []),
        ("Date,White,Black,Result\n2020-01-01,Bo,Ann,0-1", []),
        ("Date,Team A,Team B,Winner\n2020-01-01,Ann,Bo,A", []),
        ("Date,Time,HomeTeam,AwayTeam,FTR\n2020-01-01,19:30,Bo,Ann,A", []),
        ("date,home,away,score\n2020-01-01,Bo,Ann,2½-3", []),
        ("date,home,away,result\n2020-01-01,Ann,Bo,1½-½", []),
        ("date,home,away,score\n2020-01-01,Ann,Bo,2:1", []),
        ("date,home,away,home score,away score,winner\n2020-01-01,Bo,Ann,5,1,Ann", []),
        ("Tag,Heim,Gast,Sieger\n2020-01-01,Ann,Bo,Ann", ["date=Tag", "side_1=Heim", "side_2=Gast", "winner=sieger"]),
        ("date,name,result\n2020-01-01,Bo,Loss\n2020-01-01,Ann,Win", []),
        ("date,player,points\n2020-01-01,Bo,3\n2020-01-01,Ann,10", []),
        ("game,date,player,position\nWeek 1,2020-01-01,Bo,2nd\nWeek 1,2020-01-01,Ann,1st", []),
    ],
)
@only_once
def test_the_usual_ways_to_say_that_ann_beat_bo(lobby, text, options):
    lobby.import_file(text, *(f"--column={option}" for option in options))
    assert [(row["name"], row["wins"], row["losses"]) for row in lobby.board()] == [("Ann", 1, 0), ("Bo", 0, 1)]


def test_a_name_is_minted_as_an_account_whatever_its_case_or_spacing(lobby):
    lobby.import_file("date,winner,loser\n2020-01-01,Zoë Li,Bo\n2020-01-02, ZOE\u0308\u00a0 li ,Bo\n")
    expected = {"player": key_minter(lobby.owner.key_scope)("zoë li"), "name": "Zoë Li", "games": 2}
    assert lobby.board()[0].items() >= expected.items()


def test_a_key_is_kept_as_it_is(lobby):
    lobby.import_file("date,player_key,name,place\n2020-01-03,k7Qx,Kay,1\n2020-01-03,K7QX,,2\n")
    assert lobby.ratings("k7Qx K7QX").keys() == {"k7Qx", "K7QX"}


@pytest.mark.parametrize(
    ("header", "rows"),
    [("date,winner,loser\n", "2020-01-01,Ann,Bo\n"), ("date,player,place\n", "2020-01-01,Ann,1\n2020-01-01,Bo,2\n")],
)
def test_a_result_counts_as_often_as_one_file_lists_it(lobby, header, rows):
    for copies, games in ((2, 2), (2, 2), (3, 3)):
        lobby.import_file(header + rows * copies, "--mirrored=no")
        assert lobby.board()[0]["games"] == games


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (PER_MATCH + "2021-01-01,Chad,Peru,2..,1,Rome", "Row 5, column 'home_score': '2..' is not a number"),
        (PER_MATCH + "2021-01-01,Chad,Peru,,,Rome", "Row 5, column 'home_score': nothing says who won"),
        (PER_MATCH + "2021-01-01,Chad,chad,1,0,Rome", "Row 5, column 'away_team': 'chad' is on both sides"),
        (PER_MATCH + "2021-01-01,Chad,,1,0,Rome", "Row 5, column 'away_team': the cell is empty"),
        (PER_MATCH + "2021-01-01,Korea, South,Peru,1,0,Rome", "Row 5 has more cells than the header"),
        (PER_MATCH + '2021-01-01,"Chad,Peru,1,0,Rome', "Row 5 is not well-formed CSV"),
        (PER_MATCH + '2021-01-01,Chad,Peru,"1,234",0,Rome', "could be thousands or a fraction"),
        (PER_MATCH + "2021-01-01,backbone:x,Peru,1,0,Rome", "Row 5, column 'home_team': it holds an account id"),
        (PER_MATCH + "2999-01-01,Chad,Peru,1,0,Rome", "Row 5, column 'date': '2999-01-01' is in the future"),
        (
            PER_MATCH + "March 2021,Chad,Peru,1,0,Rome",
            "Row 5, column 'date': 'March 2021' is not a complete, valid date",
        ),
        (PER_MATCH + "1 May 2021 10:00 CST,Chad,Peru,1,0,Rome", "is not a complete, valid date"),
        (with_dates(PER_MATCH, "13/01/2020", "01/13/2020", "2020-01-01"), "has the month first, and row 2 the day"),
        (PER_PLAYER + "2,2020-02-03,blue,Bo,1,2,1,no,0,0,0", "Row 8, column 'place': this differs from row 7"),
        (PER_PLAYER + "2,2020-02-03,red,ann,1,13,1,no,0,0,0", "Row 8, column 'player': this player is already in"),
        (PER_PLAYER + "3,2020-02-04,red,Ann,1,13,1,no,0,0,0", "Row 8, column 'team': this match has only one side"),
        (PER_PLAYER.replace("red,Bo", ",Bo"), "Row 3, column 'team': the cell is empty, and this player has the same"),
        (
            "date,player,place\n" + "".join(f"2020-01-01,{p},{n % 2}\n" for n, p in enumerate("abcd")),
            "one match or several",
        ),
        (
            "date,home,team 1,away,winner\n2020-01-01,a,b,c,a",
            "'home' and 'team 1' could be team-mates, or one could be a team's name",
        ),
        (
            "Tag,Heim,Gast\n2020-01-01,a,b",
            "No column is known to hold the players. These are not understood: 'Heim', 'Gast'.",
        ),
        (PER_MATCH.encode("cp1252"), 'not UTF-8 text. Save it as "CSV UTF-8"'),
        ("\n", "The file is empty"),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_an_error_names_the_row_and_column_and_nothing_is_written(lobby, text, error):
    lobby.command("verify")
    before = ledger_rows()
    with pytest.raises(CommandError) as failure:
        lobby.import_file(text)
    assert error in str(failure.value)
    assert ledger_rows() == before


def test_a_file_past_the_limit_is_refused(lobby, monkeypatch):
    monkeypatch.setattr(files, "MAX_CSV_BYTES", files.MIB)
    with pytest.raises(CommandError, match="over the limit of 1 MiB"):
        lobby.import_file(PER_MATCH + "\n" * files.MIB)
