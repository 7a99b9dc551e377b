import json
import re

import pytest
from django.utils.html import strip_tags

from ratings.models import Correction, Job
from tests.support.admin import apply, playlist_url, previewed, upload
from tests.support.api import erase
from tests.support.marks import only_once
from tests.support.pages import links_on, text_of
from tests.support.sheets import SHEETS, results_of

pytestmark = only_once


def answered(staff, preview, tool="read-again", **answers):
    shown = {field.name: field.value() for field in preview.context["reading"] if field.value() is not None}
    url = preview.wsgi_request.path.replace("change", tool)
    return previewed(staff, staff.post(url, {"has_reading_fields": "1"} | shown | answers))


@pytest.fixture
def dry_run(lobby, staff):
    return previewed(staff, upload(staff, lobby, "date;winner;loser\n2020-02-01;Ann;Bo\n"))


def test_a_question_is_answered_on_the_form_with_no_second_upload(lobby, staff):
    preview = previewed(staff, upload(staff, lobby, "Tag;WO;WD;LO\n01/02/2020;Ann;Cy;Bo\n"))
    assert "No column is known to hold the players" in text_of(preview)
    preview = answered(staff, preview, column_1="winner", column_2="winner", column_3="loser")
    assert (
        "'01/02/2020' is ambiguous: the day or the month could be first. Choose the order of dates, below."
        in text_of(preview)
    )
    assert "--" not in text_of(preview)
    assert preview.context["apply_url"] is None
    apply(staff, answered(staff, preview, date_order="dmy"))
    assert results_of(lobby) == ["Ann, Cy > Bo"]


@pytest.mark.parametrize(
    ("name", "answer"), [("utf16.txt", {"encoding": "utf-16"}), ("no-date.csv", {"date": "2024-03-02"})]
)
def test_an_encoding_or_a_date_is_given_there_too(lobby, staff, name, answer):
    apply(staff, answered(staff, previewed(staff, upload(staff, lobby, (SHEETS / name).read_bytes())), **answer))
    assert results_of(lobby)


@pytest.mark.parametrize(
    ("name", "answer", "matches"),
    [
        ("each-match-twice-plain.csv", {"mirrored": True}, 2),
        ("singles-as-doubled-name.csv", {"doubled_is_single": True}, 3),
        ("unplayed-fixture.csv", {"skip_bad_rows": True}, 1),
    ],
)
def test_the_form_starts_with_the_field_that_answers_the_question(lobby, staff, name, answer, matches):
    preview = previewed(staff, upload(staff, lobby, (SHEETS / name).read_bytes()))
    assert ([field.name for field in preview.context["reading"].asked_fields()], preview.context["apply_url"]) == (
        list(answer),
        None,
    )
    apply(staff, answered(staff, preview, **answer))
    assert len(results_of(lobby)) == matches


def test_a_first_row_is_said_to_be_a_match(lobby, staff):
    preview = previewed(staff, upload(staff, lobby, (SHEETS / "no-header-first-row-lost.csv").read_bytes()))
    assert "Row 1 could hold the headers" in text_of(preview)
    columns = {"column_2": "side_1", "column_3": "side_2", "column_4": "score_1", "column_5": "score_2"}
    apply(staff, answered(staff, answered(staff, preview, header=False), date="2024-03-03", **columns))
    assert results_of(lobby) == ["Piet > Orla", "Orla > Piet", "Quin > Rhea", "Orla > Rhea"]


def test_a_choice_that_changes_nothing_says_so(staff, dry_run):
    assert "changes nothing" not in text_of(answered(staff, dry_run))
    assert "“Order of dates” changes nothing, because" in text_of(answered(staff, dry_run, date_order="mdy"))


def test_a_preview_says_why_rows_are_left_out_and_an_erasure_reaches_that(lobby, staff):
    preview = previewed(staff, upload(staff, lobby, (SHEETS / "self-match.csv").read_bytes()))
    preview = answered(staff, preview, skip_bad_rows=True)
    assert "'Orla' is on both sides" in text_of(preview)
    apply(staff, preview)
    erase(lobby, player=lobby.board()[0]["player"])
    page = text_of(staff.get(preview.wsgi_request.path))
    assert "Left out, as bad: row 3." in page
    assert "Orla" not in repr(list(Job.objects.values())) + page


def test_the_page_of_a_commands_import_says_which_rows_were_left_out(lobby, staff):
    lobby.command("import_matches", SHEETS / "self-match.csv", "--skip-bad-rows")
    page = staff.get(f"/admin/ratings/correction/{Correction.objects.get(kind='import').pk}/change/")
    assert "Left out, as bad: row 3." in text_of(page)


def test_a_column_that_is_merely_left_unread_is_still_doubted(lobby, staff):
    preview = previewed(
        staff, upload(staff, lobby, "date,winner,loser,umpire\n2020-02-01,Ann,Bo,Cy\n2020-02-02,Cy,Bo,Ann")
    )
    assert "'umpire' is not read" in text_of(again := answered(staff, preview))
    assert answered(staff, again, column_3="ignore").context["apply_url"]


def test_a_close_name_is_offered_as_that_player(lobby, staff):
    lobby.play([{"player": "k7Qx", "name": "Ann Lee"}], "b")
    preview = previewed(staff, upload(staff, lobby, "date,winner,loser\n2020-02-01,Anne Lee,Bo"))
    apply(staff, answered(staff, preview, offer_0="k7Qx"))
    assert lobby.ratings("k7Qx")["k7Qx"]["games"] == 2


def test_pressing_apply_after_changing_the_reading_shows_it_first(lobby, staff, dry_run):
    assert "Bo beat Ann" in text_of(answered(staff, dry_run, "apply", column_1="loser", column_2="winner"))
    assert lobby.board() == []


def test_an_upload_is_a_dry_run_first_with_the_board_that_would_result(lobby, dry_run):
    for expected in ("Would import 1 match among 2 players", "Ann beat Bo1 Feb 2020, 00:00 UTC", "Ann (new)10811662"):
        assert expected in text_of(dry_run)
    assert (lobby.board(), lobby.owner.players.count()) == ([], 0)


def test_applying_a_dry_run_imports(lobby, staff, dry_run):
    apply(staff, dry_run)
    assert [row["name"] for row in lobby.board()] == ["Ann", "Bo"]


def test_once_there_is_an_import_the_form_asks_what_the_next_file_is(lobby, staff, dry_run):
    apply(staff, dry_run)
    later = "date,winner,loser\n2021-01-01,Cy,Di"
    assert "Say whether this file is a new version" in text_of(upload(staff, lobby, later))
    preview = previewed(staff, upload(staff, lobby, later, replace="other"))
    assert "Matches removed" not in text_of(preview)
    [(first_import, label), _] = preview.context["reading"].fields["replace"].choices
    assert label.startswith("Is a new version of history.csv (import ")
    preview = answered(staff, preview, replace=first_import)
    assert preview.context["match_lists"][1] == ("Matches removed", [("Ann beat Bo", "1 Feb 2020, 00:00 UTC")], 0)
    assert "The two files have no row in common" in text_of(preview)
    # A browser sends the fields that say how the file is read along with the button.
    answered(staff, preview, "apply")
    assert results_of(lobby) == ["Cy > Di"]
    imports = staff.get(links_on(staff.get(playlist_url(lobby, "data")))["Earlier imports"])
    assert re.findall(r'"field-state">(\w+)', imports.text) == ["Done", "Replaced"]


def test_the_preview_of_an_undo_lists_what_goes_and_what_comes_back(lobby, staff):
    lobby.import_file("id,date,winner,loser\n1,2020-02-01,Ann,Bo\n2,2020-02-02,Bo,Cy")
    lobby.import_file("id,date,winner,loser\n1,2020-02-01,Bo,Ann\n3,2020-02-03,Cy,Di", "--replace")
    latest = lobby.owner.corrections.latest("id")
    lists = previewed(staff, staff.post(f"/admin/ratings/correction/{latest.pk}/undo/")).context["match_lists"]
    assert [(heading, [strip_tags(line).strip() for line, _ in lines], others) for heading, lines, others in lists] == [
        ("These matches are removed", ["Cy beat Di"], 0),
        ("These matches come back", ["Bo beat Cy"], 0),
        ("These matches go back to their earlier result", ["Bo beat Ann"], 0),
    ]


def test_an_import_is_undone_or_replaced_from_its_page(lobby, staff, dry_run):
    apply(staff, dry_run)
    links = links_on(staff.get(dry_run.wsgi_request.path))
    chosen = staff.get(links["Upload a new version"]).context["form"]["replace"].value()
    apply(staff, previewed(staff, upload(staff, lobby, "date,winner,loser\n2021-01-01,Cy,Di", replace=chosen)))
    assert results_of(lobby) == ["Cy > Di"]
    apply(staff, previewed(staff, staff.post(links["Undo"])))
    assert results_of(lobby) == []
    assert (
        text_of(staff.get("/admin/ratings/correction/")).count("Undone")
        == Correction.objects.filter(kind="import").count()
        == 2
    )


def test_an_erasure_reaches_a_kept_preview(lobby, staff, dry_run):
    apply(staff, dry_run)
    erase(lobby, player=lobby.board()[0]["player"])
    assert "Ann" not in repr(list(Job.objects.values())) + text_of(staff.get(dry_run.wsgi_request.path))


def test_an_export_downloads_the_history(lobby, staff, dry_run):
    apply(staff, dry_run)
    download = staff.post(playlist_url(lobby, "export"), {"format": "jsonl"})
    assert download["Content-Disposition"] == 'attachment; filename="ranked.jsonl"'
    assert json.loads(download.getvalue().splitlines()[1])["playedAt"] == 1580515200
