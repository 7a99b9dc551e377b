"""A secretary keeps one growing sheet, and uploads it again."""

import pytest
from django.core.management import CommandError

from ratings.models import Correction
from tests.support.api import erase
from tests.support.lobby import ledger_rows, result
from tests.support.sheets import matches_of, results_of

HEADER = "date,winner,loser,score\n"
ROWS = ["2024-03-01,Ann,Bo,21-15", "2024-03-02,Bo,Cy,21-10", "2024-03-03,Cy,Ann,21-19", "2024-03-04,Ann,Di,21-5"]
VERSIONS = {
    "a new row": [*ROWS, "2024-03-04,Ann,Di,21-5"],
    "a score": [ROWS[0].replace("15", "16"), *ROWS[1:]],
    "a winner": [ROWS[0].replace("Ann,Bo", "Bo,Ann"), *ROWS[1:]],
    "a name": [*ROWS[:3], ROWS[3].replace("Di", "Dee")],
    "a date": [ROWS[0], ROWS[1].replace("03-02", "03-09"), *ROWS[2:]],
    "a removed row": [ROWS[0], *ROWS[2:]],
    "the last row removed": ROWS[:3],
    "all at once": [ROWS[0].replace("15", "16"), *ROWS[2:], "2024-03-05,Ed,Bo,21-0"],
}


def upload(lobby, rows, *options, header=HEADER, **named):
    return lobby.import_file(header + "\n".join(rows), *options, **named)


def state(lobby):
    played = [(match["playedAt"], match["scores"]) for match in matches_of(lobby)]
    return results_of(lobby), played, sorted((row["name"], row["rating"]) for row in lobby.board())


@pytest.fixture
def first(new_lobby):
    upload(lobby := new_lobby(model="margin_league"), ROWS)
    return lobby


@pytest.mark.slow
@pytest.mark.parametrize("change", VERSIONS)
def test_a_new_version_ends_as_if_it_had_been_the_first(first, new_lobby, change):
    upload(fresh := new_lobby(model="margin_league"), VERSIONS[change])
    upload(first, VERSIONS[change], "--replace")
    assert (state(first), first.differences()) == (state(fresh), [])
    assert upload(first, VERSIONS[change]).startswith(
        f"Imported 0 matches among 0 players. Already there: {len(VERSIONS[change])} matches.\n"
    )
    assert Correction.objects.filter(owner=first.owner).count() == 2


@pytest.mark.slow
@pytest.mark.parametrize("change", VERSIONS)
@pytest.mark.parametrize("way_back", ["undo", "the old file"])
def test_a_new_version_can_be_taken_back(first, change, way_back):
    before = state(first)
    upload(first, VERSIONS[change], "--replace")
    first.command("undo_import") if way_back == "undo" else upload(first, ROWS, "--replace")
    assert (state(first), first.differences()) == (before, [])


def test_an_export_keeps_what_new_versions_did(first, new_lobby):
    for rows in (VERSIONS["a name"], VERSIONS["all at once"]):
        upload(first, rows, "--replace")
    first.command("undo_import")
    (elsewhere := new_lobby()).import_file(first.command("export_matches"))
    assert state(elsewhere) == state(first)


def test_an_undone_import_leaves_no_rating_and_can_be_made_again(first):
    before = state(first)
    first.command("undo_import")
    assert first.board() == []
    with pytest.raises(CommandError, match="no import to undo"):
        first.command("undo_import")
    assert "Restored: 4." in upload(first, ROWS)
    assert state(first) == before


def test_another_time_zone_moves_the_matches(first):
    times = [match["playedAt"] for match in matches_of(first)]
    upload(first, ROWS, "--time-zone=Asia/Tokyo", "--replace")
    assert [match["playedAt"] for match in matches_of(first)] == [time - 9 * 3600 for time in times]


def test_a_sheet_that_is_numbered_from_1_again_loses_nothing(lobby):
    for rows in (
        ["1,2024-03-01,Ann,Bo,21-9", "2,2024-03-01,Bo,Cy,21-9"],
        ["1,2024-04-01,Di,Bo,21-9", "2,2024-04-01,Bo,Cy,21-3"],
    ) * 2:
        upload(lobby, rows, header="match no," + HEADER)
    assert results_of(lobby) == ["Ann > Bo", "Bo > Cy", "Di > Bo", "Bo > Cy"]


def test_rows_that_were_only_renumbered_stay_as_they_are(lobby):
    for rows in (ROWS[1:], ROWS):
        upload(lobby, [f"{number},{row}" for number, row in enumerate(rows, 1)], header="id," + HEADER)
    assert results_of(lobby) == ["Ann > Bo", "Bo > Cy", "Cy > Ann", "Ann > Di"]


DOUBTFUL = {
    "another division": ["2024-03-01,Ed,Flo,21-15", "2024-03-02,Flo,Gus,21-10"],
    "the first row deleted": ROWS[1:],
    "a mended year": [ROWS[0].replace("2024", "2023"), *ROWS[1:]],
    "a mended name": VERSIONS["a name"],
    "a rematch on the last day": ["2024-03-04,Di,Ann,21-18"],
    "an earlier year": ["2023-03-04,Di,Ann,21-18"],
}


@pytest.mark.parametrize("kind", DOUBTFUL)
def test_the_user_says_whether_a_doubtful_file_is_a_new_version(first, kind):
    before, rows = ledger_rows(), DOUBTFUL[kind]
    with pytest.raises(CommandError, match="Give --replace if it is a new version, or --add"):
        upload(first, rows)
    assert ledger_rows() == before
    upload(first, rows, "--add")
    assert len(results_of(first)) == len({*ROWS, *rows})
    if set(rows) - set(ROWS):
        first.command("undo_import")
    upload(first, rows, "--replace")
    assert len(results_of(first)) == len(rows)


def test_there_is_no_doubt_about_a_file_that_has_grown_or_begins_later(first):
    april = ["2024-04-01,Ed,Bo,21-0"]
    upload(first, [*ROWS, "2024-02-01,Ed,Bo,21-1"])
    upload(first, april)
    upload(first, [*april, "2024-04-01,Cy,Bo,21-0"])
    assert len(results_of(first)) == 7


def test_a_file_that_joins_two_earlier_ones_replaces_both(first):
    april = ["2024-04-01,Ed,Bo,21-0"]
    upload(first, april)
    upload(first, [*ROWS, *april, "2024-05-01,Cy,Bo,21-0"])
    upload(first, ROWS[1:], "--replace")
    assert results_of(first) == ["Bo > Cy", "Cy > Ann", "Ann > Di"]


def test_the_user_says_which_of_several_files_is_replaced(first):
    upload(first, DOUBTFUL["another division"], "--add")
    upload(first, ROWS[:1], "--replace")
    assert results_of(first) == ["Ann > Bo", "Ed > Flo", "Flo > Gus"]
    second_division = Correction.objects.filter(owner=first.owner).order_by("id")[1].pk
    with pytest.raises(CommandError, match=rf"could replace history \(import {second_division}, .* --replaces"):
        upload(first, ["2024-03-01,Gus,Ed,21-3"], "--replace")
    with pytest.raises(CommandError, match="is not of this playlist"):
        upload(first, ["2024-03-01,Gus,Ed,21-3"], "--replaces=0")
    upload(first, ["2024-03-01,Gus,Ed,21-3"], f"--replaces={second_division}")
    assert results_of(first) == ["Ann > Bo", "Gus > Ed"]


def test_two_files_of_one_evening_keep_their_order_when_the_first_is_replaced(lobby):
    evening = ["2024-03-01,Ann,Bo,21-1", "2024-03-01,Bo,Cy,21-2"]
    upload(lobby, evening)
    upload(lobby, ["2024-03-01,Cy,Ann,21-3"], "--add")
    upload(lobby, ["2024-03-01,Di,Bo,21-4", *evening, "2024-03-01,Di,Cy,21-5"], "--replace")
    assert results_of(lobby) == ["Di > Bo", "Ann > Bo", "Bo > Cy", "Di > Cy", "Cy > Ann"]


def test_a_match_that_only_makes_room_for_another_is_not_shown_as_corrected(lobby):
    upload(lobby, ROWS[:1])
    [before] = matches_of(lobby)
    shown = lobby.read("rating/match", matchId=before["matchId"])["match"]
    upload(lobby, ["2024-03-01,Di,Cy,21-4", ROWS[0]])
    assert results_of(lobby) == ["Di > Cy", "Ann > Bo"]
    assert lobby.read("rating/match", matchId=before["matchId"])["match"] == shown
    assert '"corrections":[{' not in lobby.command("export_matches")


def test_a_changed_row_keeps_its_number_but_not_the_void_of_another_match(lobby):
    header = "match no," + HEADER
    upload(lobby, [f"1,{ROWS[0]}", f"2,{ROWS[1]}"], header=header)
    lobby.correct("rating/void", matchId="2")
    upload(lobby, ["1,2024-03-01,Ann,Bo,21-16", f"2,{ROWS[2]}"], "--replace", header=header)
    assert [(match["matchId"], match["scores"]) for match in matches_of(lobby)] == [
        ("1", [21, 16]),
        ("2-20240303", [21, 19]),
    ]


def test_a_dry_run_lists_what_is_added_and_removed(first):
    said = upload(first, VERSIONS["all at once"], "--replace", "--dry-run").splitlines()
    assert said[said.index("Matches added:") : said.index("The top of the board that results:")] == [
        "Matches added:",
        "  1 Mar 2024, 00:00 UTC: Ann beat Bo, 21–16",
        "  5 Mar 2024, 00:00 UTC: Ed beat Bo, 21–0",
        "Matches removed:",
        "  1 Mar 2024, 00:00 UTC: Ann beat Bo, 21–15",
        "  2 Mar 2024, 00:00 UTC: Bo beat Cy, 21–10",
    ]


def test_an_unchanged_row_undoes_neither_staffs_corrections_nor_an_erasure(first):
    one, two, *_ = matches_of(first)
    first.correct("rating/void", matchId=one["matchId"])
    first.correct(
        "rating/amend",
        matchId=two["matchId"],
        sides=two["sides"],
        scores=two["scores"],
        placements=[2, 1],
        playedAt=two["playedAt"] - 9 * 86_400,
    )
    erase(first, player=matches_of(first)[-1]["sides"][1][0]["player"])
    before = matches_of(first)
    assert "Already there: 4 matches." in upload(first, ROWS)
    assert matches_of(first) == before


def test_a_changed_score_or_adjustment_in_json_lines_is_applied(lobby):
    for score, delta in ((5, 10), (7, 20)):
        lines = [
            result("a", "b", matchId="m", playedAt=0, scores=[9, score]),
            {"kind": "adjustment", "at": 1, "player": "c", "delta": delta},
        ]
        lobby.import_file(lines, "--replace")
    assert (matches_of(lobby)[0]["scores"], lobby.rating("c")) == ([9, 7], 1520)


def test_another_score_for_a_lobbys_match_is_refused(lobby):
    lobby.play("a", "b", matchId="m", scores=[9, 5])
    with pytest.raises(CommandError, match="so amend that match in the admin"):
        lobby.import_file([result("a", "b", matchId="m", playedAt=0, scores=[9, 7])])


def test_a_playlists_own_sheet_is_taken_after_an_amendment(lobby):
    lobby.play("a", "b", matchId="m")
    lobby.correct("rating/amend", matchId="m", **result("c", "a", scores=[2, 1]))
    assert "Already there: 1 match." in lobby.import_file(lobby.command("export_matches", "--format=csv"))
