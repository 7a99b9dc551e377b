"""A sheet may list a match that somebody has also recorded by hand."""

from datetime import UTC, datetime

import pytest
from django.core.management import CommandError

from ratings.engines.base import Result, Seat
from ratings.filing.manual_entry import FormToken, ManualMatch, record_match
from ratings.models import Entry
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import result
from tests.support.sheets import results_of

HEADER = "date,winner,loser,score\n"
SAME = "2024-07-14,Ann,Bo,3-1\n"


@pytest.fixture
def club(new_lobby):
    """Ann beat Bo 3-1 half an hour after midnight in London, when it was still the day before in UTC."""
    club = new_lobby(timeZone="Europe/London")
    club.play([{"player": "ann", "name": "Ann"}], [{"player": "bo", "name": "Bo"}], matchId="first")
    club.correct("rating/void", matchId="first")
    sides = [[Seat(club.owner.players.get(key=key).pk)] for key in ("ann", "bo")]
    played_at = datetime(2024, 7, 13, 23, 30, tzinfo=UTC).timestamp()
    match = ManualMatch(Result(sides, [1, 2], [3, 1]), [], played_at)
    record_match(club.playlist(), match, FormToken("a", "b"), actor="a test")
    run_waiting_jobs()
    return club


@pytest.mark.parametrize(("answer", "matches"), [("yes", 2), ("no", 3)])
def test_a_row_that_agrees_with_a_recorded_match_is_asked_about_once(club, answer, matches):
    sheet = HEADER + "2024-07-01,Cy,Bo,3-0\n" + SAME
    with pytest.raises(CommandError, match=r"Row 3: Ann beat Bo, 3–1, on 2024-07-14\.\n.* Give --already-recorded yes"):
        club.import_file(sheet)
    assert len(results_of(club)) == 1
    club.import_file(sheet, f"--already-recorded={answer}")
    assert len(results_of(club)) == matches
    club.import_file(sheet + "2024-07-15,Cy,Ann,3-0")
    assert len(results_of(club)) == matches + 1


def test_one_recorded_match_stands_for_only_one_row(club):
    club.import_file(HEADER + "2024-07-01,Cy,Bo,3-0\n" + SAME + SAME, "--already-recorded=yes")
    assert results_of(club) == ["Cy > Bo", "Ann > Bo", "Ann > Bo"]


def test_a_sheet_without_scores_is_asked_about_too(club):
    with pytest.raises(CommandError, match="recorded by hand"):
        club.import_file("date,winner,loser\n2024-07-14,Ann,Bo")


@pytest.mark.parametrize("row", ["2024-07-13,Ann,Bo,3-1", "2024-07-14,Ann,Bo,3-2", "2024-07-14,Bo,Ann,3-1"])
def test_another_day_score_or_winner_is_another_match(club, row):
    club.import_file(HEADER + row)
    assert len(results_of(club)) == 2


def test_a_recorded_match_that_was_voided_is_not_asked_about(club):
    club.correct("rating/void", matchId=Entry.objects.get(recording__isnull=False).match_id)
    club.import_file(HEADER + SAME)
    assert results_of(club) == ["Ann > Bo"]


def test_a_row_stays_left_out_after_its_recorded_match_is_amended(club):
    sheet = HEADER + "2024-07-01,Cy,Bo,3-0\n" + SAME
    club.import_file(sheet, "--already-recorded=yes")
    match_id = Entry.objects.get(recording__isnull=False).match_id
    club.correct("rating/amend", matchId=match_id, **result("bo", "ann"))
    club.import_file(sheet)
    assert results_of(club) == ["Cy > Bo", "Bo > Ann"]
