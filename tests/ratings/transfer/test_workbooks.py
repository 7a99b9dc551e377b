"""Files saved by LibreOffice Calc, with typed dates and times, formulas, merged cells and several sheets."""

import zipfile

import pytest
from django.core.management import CommandError

from ratings.transfer.formats.sheets import workbook
from tests.support.sheets import SHEETS, matches_of, results_of

SAVED = SHEETS / "saved"
DOUBLES = ["Bo, Zoë > Cato, Dara", "Dara, Jürgen > Bo, Zoë", "Cato, Zoë > Bo, Jürgen"]


def rewritten(path, change):
    with zipfile.ZipFile(SAVED / "doubles.xlsx") as original, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as copy:
        for name in original.namelist():
            copy.writestr(name, change(original.read(name)) if name.endswith("sheet1.xml") else original.read(name))
    return path


@pytest.mark.parametrize("name", ["doubles.xlsx", "doubles.ods", "doubles.csv"])
def test_each_way_of_saving_gives_the_same_matches(lobby, name):
    lobby.command("import_matches", SAVED / name, "--time-zone=Europe/Paris")
    assert results_of(lobby) == DOUBLES
    assert [(match["playedAt"], match["scores"]) for match in matches_of(lobby)] == [
        (1709400600, [21, 15]),
        (1709403300, [18, 21]),
        (1710610200, [21, 9]),
    ]


def test_a_workbook_and_its_csv_are_one_sheet(lobby):
    for name in ("doubles.xlsx", "doubles.csv", "doubles.ods"):
        lobby.command("import_matches", SAVED / name)
    assert results_of(lobby) == DOUBLES


@pytest.mark.parametrize("name", ["club.xlsx", "club.ods"])
def test_two_sheets_of_results_get_a_question(lobby, name):
    with pytest.raises(CommandError, match=r"Doubles.*Singles.*--sheet"):
        lobby.command("import_matches", SAVED / name)
    lobby.command("import_matches", SAVED / name, "--sheet=Singles")
    assert results_of(lobby) == ["Zoë > 1942", "Bo > Zoë"]


def test_a_score_that_the_spreadsheet_took_for_a_date_is_refused(lobby):
    with pytest.raises(CommandError, match=r"Row 3, column 'Score'.*date"):
        lobby.command("import_matches", SAVED / "score-became-a-date.xlsx")


def test_a_workbook_that_unpacks_too_far_is_refused(lobby, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", workbook.MIB)
    path = rewritten(tmp_path / "padded.xlsx", lambda xml: xml + b" " * workbook.MIB)
    with pytest.raises(CommandError, match="unpacks to over the limit of 1 MiB"):
        lobby.command("import_matches", path)


def test_a_cell_in_the_far_corner_is_refused_and_exhausts_nothing(lobby, tmp_path):
    corner = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    path = rewritten(tmp_path / "vast.xlsx", lambda xml: xml.replace(b"</sheetData>", corner))
    with pytest.raises(CommandError, match="span over 5,000,000 cells"):
        lobby.command("import_matches", path)


def test_half_a_workbook_is_called_damaged(lobby, tmp_path):
    (path := tmp_path / "cut.xlsx").write_bytes((SAVED / "doubles.xlsx").read_bytes()[:3000])
    with pytest.raises(CommandError, match="it is damaged"):
        lobby.command("import_matches", path)
