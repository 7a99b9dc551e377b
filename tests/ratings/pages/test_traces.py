"""What a player sees of a correction."""

import re
from math import floor

import pytest

from ratings.models import Correction, Shift
from tests.support.jobs import raising, run_waiting_jobs
from tests.support.lobby import result
from tests.support.pages import crawl, home, match_page, named, player_page, text_of


@pytest.fixture
def chain(lobby):
    """Ann beats Bo, who then beats Cy."""
    lobby.play(named("Ann"), named("Bo"), matchId="first")
    lobby.play(named("Bo"), named("Cy"), matchId="second")
    return lobby


@pytest.fixture
def log(lobby, client):
    return lambda key: text_of(client.get(player_page(lobby, key))).partition("Every change")[2]


def test_a_voided_match_stays_in_the_log(chain, log):
    chain.correct("rating/void", matchId="first")
    assert re.search("against Cy.*Ann beat Bo Voided", log("bo"))


def test_a_player_whose_only_match_was_voided_still_has_a_page(chain, client):
    chain.correct("rating/void", matchId="first")
    assert player_page(chain, "ann") in crawl(client, match_page(chain, "first"))


def test_a_restored_match_is_no_longer_struck_out(chain, log):
    for route in ("rating/void", "rating/restore"):
        chain.correct(route, matchId="first")
    assert "Voided" not in log("ann")


def test_a_player_who_was_amended_out_is_told(chain, log):
    chain.correct("rating/amend", matchId="first", **result(named("Di"), "bo"))
    assert "Di beat Bo Corrected: this player was not in it." in log("ann")
    assert "The result was corrected." in log("bo")


def test_a_match_that_was_amended_to_their_other_key_is_listed_once(chain, log):
    chain.correct("rating/amend", matchId="first", **result("main", "bo"))
    chain.correct("player/merge", **{"from": "ann", "into": "main"})
    assert log("main").count("Bo") == 2
    assert "not in it" not in log("main")


def test_a_rating_that_moved_through_others_says_why(chain, log):
    before = floor(chain.rating("cy"))
    chain.correct("rating/void", matchId="first")
    assert f"One or more matches were voided That took the rating from {before} to 1337." in log("cy")


def test_a_match_filed_during_the_job_is_not_taken_for_its_effect(chain, log, midway):
    seen = []
    midway(lambda: seen.append(chain.play("cy", "ed")["ratings"]["cy"]["rating"]))
    chain.correct("rating/void", matchId="first")
    assert re.findall(r"from (\d+) to (\d+)\. The lines", log("cy")) == [
        (str(floor(seen[0])), str(floor(chain.rating("cy"))))
    ]


def test_a_job_that_failed_leaves_no_trace(chain, log, midway):
    before = [log(key) for key in ("ann", "cy")]
    midway(raising(ValueError()))
    chain.ask("rating/void", matchId="first")
    run_waiting_jobs()
    chain.correct("rating/adjust", player="other", delta=1)
    assert [log(key) for key in ("ann", "cy")] == before


def test_an_adjustment_needs_no_second_line(chain, log):
    chain.correct("rating/adjust", player="cy", delta=50)
    assert "took the rating" not in log("cy")


def test_struck_matches_keep_their_places_across_pages(lobby, client):
    lobby.import_file([result("a", "b" if n % 3 else "cheat", playedAt=n * 60) for n in range(70)])
    lobby.correct("rating/void", player="cheat")
    lines, cursor = [], ""
    while cursor is not None:
        page = client.get(player_page(lobby, "a"), {"before": cursor})
        lines += [line for season in page.context["log"] for line in season["lines"] if line.match]
        cursor = page.context["older"]
    assert [(line.at, line.is_struck) for line in lines] == [(n * 60 * 10**6, not n % 3) for n in reversed(range(70))]


def test_a_late_result_that_waits_links_to_no_missing_page(chain, client):
    chain.play(named("New"), "bo", matchId="late", playedAt=chain.ratings("bo")["bo"]["last_played"] - 60)
    assert "waits to be rated" in crawl(client, match_page(chain, "late"))[match_page(chain, "late")].text


def test_the_list_of_matches_marks_a_voided_one(chain, client):
    chain.correct("rating/void", matchId="first")
    assert re.search("Bo beat Cy [^V]* Ann beat Bo .* Voided", text_of(client.get(home(chain) + "matches/")))


def test_an_older_note_gives_no_ratings_that_a_later_correction_changed(chain, log):
    chain.correct("rating/void", matchId="first")
    chain.correct("rating/restore", matchId="first")
    newer, _, older = log("cy").partition("One or more matches were voided")
    assert "One or more matches were restored That took the rating from 1337 to 1268." in newer
    assert older.startswith(" That raised the rating at the time. A later correction has changed it again.")
    assert "1337" not in older


def test_a_note_is_outdated_by_a_correction_that_left_no_note_of_its_own(lobby, log):
    lobby.import_file([result("a", "b", matchId="first", playedAt=0), result("b", "cy", playedAt=60)])
    lobby.correct("rating/void", matchId="first")
    lobby.import_file([result("cy", "d", playedAt=120)])
    assert "A later correction has changed it again." in log("cy")
    assert "took the rating" not in log("cy")


def test_a_note_keeps_its_ratings_when_play_goes_on(chain, log):
    chain.correct("rating/void", matchId="first")
    chain.play("cy", "ann")
    chain.correct("rating/adjust", player="cy", delta=50)
    assert "That took the rating from 1268 to 1337." in log("cy")


def test_a_stored_shift_that_rounding_hides_is_not_shown(chain, log):
    chain.correct("rating/void", matchId="first")
    Shift.objects.update(before=1337.4, after=1337.6)
    assert "One or more matches were voided" not in log("cy")


def test_the_admin_says_that_a_corrections_ratings_are_those_of_its_time(chain, staff):
    chain.correct("rating/void", matchId="first")
    void = Correction.objects.get(kind=Correction.Kind.VOID)
    assert "as they stood when it was applied" in text_of(staff.get(f"/admin/ratings/correction/{void.pk}/change/"))


def test_the_log_does_not_call_a_players_latest_match_an_earlier_one(chain, log):
    chain.play("cy", "ed", matchId="latest")
    chain.correct("rating/void", matchId="latest")
    assert "One or more matches were voided That took the rating" in log("cy")
