"""Files saved by LibreOffice Calc, with typed dates and times, formulas, merged cells and several sheets."""

import tracemalloc
import zipfile
from io import BytesIO

import pytest
from django.core.management import CommandError

from ratings.transfer.sheets import limits, workbook
from tests.support.admin import previewed, upload
from tests.support.jobs import run_waiting_jobs
from tests.support.marks import only_once
from tests.support.sheets import SHEETS, matches_of, results_of

pytestmark = only_once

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


def repeating(cells, times):
    """Return an .ods file of a few hundred bytes, in which one row stands many times."""

    def row(texts, repeats):
        filled = "".join(
            f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>' for text in texts
        )
        return f'<table:table-row table:number-rows-repeated="{repeats}">{filled}</table:table-row>'

    table = row(["Date", "Winner", "Loser"], 1) + row(cells, times)
    content = BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as ods:
        ods.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        ods.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        ods.writestr(
            "content.xml", f'<office:document><table:table table:name="S">{table}</table:table></office:document>'
        )
    return content.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cells", "times", "cause"),
    [
        (["x" * 1000] * 3, 50_000, "64 MiB of text"),
        (["x" * 1000] * 3, 20_000, "Row 2"),
        (["2020-01-01", "Ann", "Bo"], 101_000, "over 100,000 rows"),
    ],
)
def test_a_tiny_workbook_that_repeats_a_row_takes_little_memory(lobby, staff, cells, times, cause):
    uploaded = upload(staff, lobby, repeating(cells, times))
    tracemalloc.start()
    try:
        run_waiting_jobs()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert cause in staff.get(uploaded.url).text
    assert peak < 30 * workbook.MIB


def test_the_admin_limits_how_many_players_a_sheet_lists_and_the_command_does_not(lobby, staff, monkeypatch):
    monkeypatch.setattr(limits, "MAX_APPEARANCES", 5)
    sheet = repeating(["2020-01-01", "Ann", "Bo"], 3)
    assert "list over 5 players in all" in previewed(staff, upload(staff, lobby, sheet)).text
    lobby.import_file(sheet)
    assert len(results_of(lobby)) == 3
