"""A secretary keeps one growing sheet, and uploads it again."""

import pytest
from django.core.management import CommandError

from ratings.models import Correction
from tests.support.api import erase
from tests.support.lobby import result
from tests.support.sheets import matches_of, results_of

HEADER = "date,winner,loser,score\n"
ROWS = ["2024-03-01,Ann,Bo,21-15", "2024-03-02,Bo,Cy,21-10", "2024-03-03,Cy,Ann,21-19", "2024-03-04,Ann,Di,21-5"]
EDITIONS = {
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
@pytest.mark.parametrize("change", EDITIONS)
def test_an_edition_ends_as_if_it_had_been_the_first(first, new_lobby, change):
    upload(fresh := new_lobby(model="margin_league"), EDITIONS[change])
    upload(first, EDITIONS[change])
    assert (state(first), first.differences()) == (state(fresh), [])
    assert upload(first, EDITIONS[change]).startswith(
        f"Imported 0 matches among 0 players. Already there: {len(EDITIONS[change])} matches.\n"
    )
    assert Correction.objects.filter(owner=first.owner).count() == 2


@pytest.mark.slow
@pytest.mark.parametrize("change", EDITIONS)
@pytest.mark.parametrize("way_back", ["undo", "the old file"])
def test_an_edition_can_be_taken_back(first, change, way_back):
    before = state(first)
    upload(first, EDITIONS[change])
    first.command("undo_import") if way_back == "undo" else upload(first, ROWS)
    assert (state(first), first.differences()) == (before, [])


def test_an_export_keeps_what_editions_did(first, new_lobby):
    for rows in (EDITIONS["a name"], EDITIONS["all at once"]):
        upload(first, rows)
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
    assert "Amended: 4." in upload(first, ROWS, "--time-zone=Asia/Tokyo")
    assert [match["playedAt"] for match in matches_of(first)] == [each - 9 * 3600 for each in times]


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


def test_a_file_of_the_latest_matches_removes_no_older_ones_unless_told_to(first):
    assert "kept from the last: 2." in upload(first, [*ROWS[2:], "2024-03-05,Ed,Bo,21-0"])
    assert len(results_of(first)) == 5
    upload(first, [*ROWS[2:], "2024-03-05,Ed,Bo,21-0"], "--replace")
    assert len(results_of(first)) == 3


@pytest.mark.parametrize(("answer", "matches"), [("--add", 5), ("--replace", 1)])
def test_what_could_be_an_edit_or_a_rematch_is_asked_about(first, answer, matches):
    rematch = ["2024-03-04,Di,Ann,21-18"]
    with pytest.raises(CommandError, match=r"seems to change 1, and lacks 3\. Give --replace"):
        upload(first, rematch)
    upload(first, rematch, answer)
    assert len(results_of(first)) == matches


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
        lobby.import_file(lines)
    assert (matches_of(lobby)[0]["scores"], lobby.rating("c")) == ([9, 7], 1520)


def test_another_score_for_a_lobbys_match_is_refused(lobby):
    lobby.play("a", "b", matchId="m", scores=[9, 5])
    with pytest.raises(CommandError, match="It came from no file, so amend it there"):
        lobby.import_file([result("a", "b", matchId="m", playedAt=0, scores=[9, 7])])


def test_a_playlists_own_sheet_is_taken_after_an_amendment(lobby):
    lobby.play("a", "b", matchId="m")
    lobby.correct("rating/amend", matchId="m", **result("c", "a", scores=[2, 1]))
    assert "Already there: 1 match." in lobby.import_file(lobby.command("export_matches", "--format=csv"))
