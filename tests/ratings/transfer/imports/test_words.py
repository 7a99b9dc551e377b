"""Words that we do not know, and a column for each player."""

import pytest
from django.core.management import CommandError

from tests.support.admin import apply, playlist_url, previewed, read_again, upload
from tests.support.marks import only_once
from tests.support.pages import text_of
from tests.support.sheets import SHEETS, matches_of, results_of, sheet

pytestmark = only_once
SPANISH = ["--column=player=jugador", "--column=side=equipo", "--column=result=resultado_jugador"]


@pytest.fixture
def read(lobby, tmp_path):
    def from_text(short, *options):
        (tmp_path / "results.csv").write_text(sheet(short))
        return lobby.command("import_matches", tmp_path / "results.csv", *options)

    return from_text


@pytest.mark.parametrize(
    ("name", "given", "question", "answers", "results"),
    [
        (
            "not-played",
            [],
            "'rained off' in row 3, 'not played rain' in row 4",
            ["--word=rained off=not_played", "--word=not played (rain)=not played"],
            ["Orla > Pim", "Quin > Orla"],
        ),
        (
            "result-letters",
            SPANISH,
            "'g' in row 2, 'p' in row 4, 'e' in row 6",
            ["--word=G=win", "--word=P=loss", "--word=E=draw"],
            ["Orla, Pim > Quin, Rafe", "Orla = Quin"],
        ),
        (
            "winner-colour-letters",
            [],
            "'b' in row 2, 'w' in row 3",
            ["--word=B=side_1", "--word=W=side_2"],
            ["Orla > Pim", "Quin > Pim"],
        ),
        (
            "winner-misspelt",
            [],
            "Row 3, column 'Winner'",
            ["--player=Christof B=Kristof B"],
            ["Orla > Pim", "Kristof B > Pim", "Orla > Kristof B"],
        ),
        (
            "column-per-player",
            [],
            "Does the highest number win",
            ["--lowest-wins=no"],
            ["Quin > Orla = Rafe", "Orla > Pim = Quin", "Pim > Rafe"],
        ),
    ],
)
def test_a_sample_asks_and_is_then_read_rightly(lobby, name, given, question, answers, results):
    with pytest.raises(CommandError, match=question):
        lobby.command("import_matches", SHEETS / f"{name}.csv", *given)
    assert "changes nothing" not in lobby.command("import_matches", SHEETS / f"{name}.csv", *given, *answers)
    assert results_of(lobby) == results
    assert lobby.command("import_matches", SHEETS / f"{name}.csv").startswith("Imported 0 matches")


@pytest.mark.parametrize(
    ("short", "answer", "result", "scores"),
    [
        ("Date,Winner,Loser,Score|@,Ann,Bo,6-4 2-1 (cramp)", "cramp=forfeit", "Ann > Bo", None),
        ("Date,Winner,Loser,Result|@,Ann,Bo,Remis", "remis=draw", "Ann = Bo", None),
        ("Date,Home,Away,Score|@,Ann,Bo,1-2 a.e.t.", "a.e.t.=ignore", "Bo > Ann", [1, 2]),
        ("Date,Home,Away,Home score,Away score|@,Ann,Bo,,FF|2024-03-03,Cy,Di,1,2", "ff=loss", "Ann > Bo", None),
        (
            "Date,Winner,Loser,Notes|@,Cy,Di,void - replayed|@,Ann,Bo,close",
            "void - replayed=not_played",
            "Ann > Bo",
            None,
        ),
        ("Date,Player,Opponent,Result|@,Ann,Bo,Perdu", "perdu=loss", "Bo > Ann", None),
    ],
)
def test_a_word_is_never_rated_on_a_guess(lobby, read, short, answer, result, scores):
    with pytest.raises(CommandError, match="are not known"):
        read(short)
    read(short, f"--word={answer}")
    assert (results_of(lobby)[0], matches_of(lobby)[0]["scores"]) == (result, scores)


def test_an_answer_holds_for_other_layouts_unless_it_names_a_side(lobby, read):
    read("Date,Home,Away,Result|@,Ann,Bo,Heim|@,Cy,Di,Regen", "--word=heim=side_1", "--word=regen=not_played")
    assert "regen" not in str(lobby.playlist().import_layout)
    with pytest.raises(CommandError, match="not known: 'heim' in row 2\\."):
        read("Date,Away,Home,Outcome|2024-04-01,Ann,Bo,Heim|2024-04-01,Cy,Di,Regen")


def test_the_admin_asks_and_the_imports_page_keeps_why_rows_were_left_out(lobby, staff):
    typed = sheet("Date,Winner,Loser,Score|@,Ann,Bo,6-4|@,Bo,Cy,rained off|@,Zelda,Zelda,6-1|@,Cy,Ann,6-0")
    preview = previewed(staff, upload(staff, lobby, typed, playlist_url(lobby, "import")))
    assert "“rained off”, as in row 3" in text_of(preview)
    preview = read_again(staff, read_again(staff, preview, word_0="not_played"), skip_bad_rows="on")
    apply(staff, preview)
    page = text_of(staff.get(preview.request["PATH_INFO"]))
    assert "Row 4, column 'Loser': the cell's text is on both sides." in page
    assert ("Row 3: the match was not played to a result." in page, "Zelda" in page) == (True, False)


def test_a_new_version_opens_with_what_it_changes(read):
    read("Date,Winner,Loser|@,Ann,Bo|@,Bo,Cy")
    assert read("Date,Winner,Loser|@,Ann,Bo", "--replace", "--dry-run").startswith(
        "Would change 1 match of the earlier"
    )


def test_a_groups_sheet_with_totals_winners_and_a_new_member(lobby, read):
    played = "Date,Game,Ann,Bo,Cy,Total,Winner|@,Hearts,12,12,40,64,Bo|2024-03-03,Hearts,-,9,3,12,"
    read(played, "--lowest-wins=yes")
    read(f"{played.replace('Winner', 'Winner,Di')}|2024-03-04,Hearts,5,,,6,,1e0", "--replace")
    assert results_of(lobby) == ["Bo > Ann > Cy", "Cy > Bo", "Di > Ann"]
    with pytest.raises(CommandError, match="Row 2: under 'Bo', 'DNF' is not a number"):
        read("Date,Game,Ann,Bo,Cy,Total,Winner,Di|2024-04-01,Hearts,1,DNF,3,4,,")


def test_no_players_header_is_remembered_and_another_layout_does_not_inherit_who_wins(lobby, read):
    read("Date,Zelda,Bo|@,72,80", "--lowest-wins=yes")
    assert "Zelda" not in str(lobby.playlist().import_layout)
    read("Date,Home,Away,Home score,Away score|2024-04-01,Cy,Di,3,1")
    assert results_of(lobby) == ["Zelda > Bo", "Cy > Di"]
