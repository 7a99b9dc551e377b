"""A season's final results never change."""

import csv
from io import StringIO

import pytest

from ratings.corrections import finalizing
from ratings.models import FinalResult, FinalSeason, Player
from ratings.queries import boards, final_differences
from tests.support.admin import match_url, playlist_url, previewed
from tests.support.api import erase
from tests.support.jobs import Crash, lapse_leases, raising, run_waiting_jobs, tick
from tests.support.lobby import refused, succeeded
from tests.support.pages import home, named, player_page, text_of

DIVISIONS = [{"name": "Gold", "from": 1020}, {"name": "Silver", "from": 0}]


@pytest.fixture
def lobby(new_lobby):
    """Ann was in Gold and fell out of it, and Cheat finished first."""
    lobby = new_lobby(model="elo_performance", placementGames=1, divisions=DIVISIONS)
    lobby.play(named("Ann"), named("Bo"))
    lobby.play(named("Cheat"), named("Ann"), matchId="fixed")
    lobby.close_season()
    return lobby


def results(lobby, **query):
    return lobby.read("rating/season/results", season=1, **query)


def in_short(answer):
    return [(row["name"], row["rank"], row["division"], row["bestDivision"], row["games"]) for row in answer["rows"]]


FINAL = [("Cheat", 1, "Gold", "Gold", 1), ("Ann", 2, "Silver", "Gold", 2), ("Bo", 3, "Silver", "Silver", 1)]


def test_a_later_correction_mends_the_ratings_and_leaves_the_results(lobby, staff):
    assert (results(lobby)["final"], in_short(results(lobby))) == (False, FINAL)
    lobby.correct("rating/season/finalize", season=1)
    frozen, admin_page = results(lobby), f"/admin/ratings/finalseason/{FinalSeason.objects.get().pk}/change/"
    assert (frozen["final"], in_short(frozen)) == (True, FINAL)
    assert "Every rank and division would be the same" in text_of(staff.get(admin_page))

    lobby.correct("rating/void", matchId="fixed")
    assert results(lobby) == frozen
    assert [row["name"] for row in lobby.board(season=1)] == ["Ann", "Bo"]
    differences = staff.get(admin_page).context["differences"]
    assert [(str(player), final.rank, now and now.rank) for player, final, now in differences] == [
        ("Cheat", 1, None),
        ("Ann", 2, 1),
        ("Bo", 3, 2),
    ]
    assert [row.rank for row in staff.get(f"{home(lobby)}seasons/1/").context["rows"]] == [1, 2, 3]
    assert [row.rank for row in staff.get(f"{home(lobby)}seasons/1/", {"q": "bo"}).context["rows"]] == [3]
    assert str(staff.get(f"{home(lobby)}seasons/").context["seasons"][1][1]) == "Cheat"
    assert staff.get(player_page(lobby, "ann")).context["past_seasons"][0].rank == 2


def test_it_comes_after_the_corrections_asked_for_before_it_and_before_later_ones(lobby):
    lobby.play("ann", "bo", matchId="early")
    lobby.play("bo", "ann", matchId="late")
    for route, body in [
        ("void", {"matchId": "early"}),
        ("season/close", {"season": 2}),
        ("season/finalize", {"season": 2}),
        ("void", {"matchId": "late"}),
    ]:
        succeeded(lobby.ask(f"rating/{route}", **body), 202)
    run_waiting_jobs()
    assert [row["games"] for row in lobby.read("rating/season/results", season=2)["rows"]] == [1, 1]


def test_only_a_closed_season_can_be_final_and_only_once(lobby):
    refused(lobby.ask("rating/season/finalize", season=2), 409, "season_not_closed")
    job = lobby.correct("rating/season/finalize", season=1)
    assert succeeded(lobby.ask("rating/season/finalize", season=1), 202) == {"ok": True, "job": job, "duplicate": True}
    refused(lobby.get("rating/season/results", playlist="ranked", season=3), 404, "no_season")


def test_erasure_and_hiding_reach_them_and_a_merged_key_finds_its_row(lobby, staff):
    lobby.correct("rating/season/finalize", season=1)
    erase(lobby, player="cheat")
    Player.objects.filter(key="ann").update(hidden=True)
    lobby.correct("player/merge", **{"from": "bo", "into": "bos-new-key"})
    assert [(row["player"], row["name"], row["rank"]) for row in results(lobby)["rows"]] == [
        (None, None, 1),
        ("ann", None, 2),
        ("bo", "Bo", 3),
    ]
    assert [(row["player"], row["rank"]) for row in results(lobby, player="bos-new-key")["rows"]] == [
        ("bos-new-key", 3)
    ]
    assert not {"Cheat", "Ann"} & set(text_of(staff.get(f"{home(lobby)}seasons/1/")).split())


def test_a_job_that_is_killed_shows_nothing_and_is_done_whole_later(lobby, monkeypatch):
    succeeded(lobby.ask("rating/season/finalize", season=1), 202)
    with monkeypatch.context() as patch:
        patch.setattr(finalizing, "announce_corrections", lambda _: raising(Crash())())
        with pytest.raises(Crash):
            run_waiting_jobs()
    assert not results(lobby)["final"]
    lapse_leases()
    run_waiting_jobs()
    assert (results(lobby)["final"], FinalResult.objects.count()) == (True, 3)


def test_ties_keep_their_rank_from_one_batch_to_the_next(new_lobby, monkeypatch):
    monkeypatch.setattr(boards, "in_batches", lambda ids: ([player] for player in ids))
    lobby = new_lobby(placementGames=0)
    lobby.play("a b", "c d")
    lobby.close_season()
    lobby.correct("rating/season/finalize", season=1)
    assert [row["rank"] for row in results(lobby)["rows"]] == [1, 1, 3, 3]


def test_they_export_as_csv_and_travel_with_the_history(lobby, new_lobby, staff):
    staff.post(playlist_url(lobby, "finalize-season"), {"season": 1})
    run_waiting_jobs()
    lobby.correct("rating/void", matchId="fixed")
    table = lobby.command("export_ratings", "--season=1")
    assert [(row["name"], row["rank"], row["best_division"]) for row in csv.DictReader(StringIO(table))] == [
        ("Cheat", "1", "Gold"),
        ("Ann", "2", "Gold"),
        ("Bo", "3", "Silver"),
    ]
    assert staff.post(f"/admin/ratings/finalseason/{FinalSeason.objects.get().pk}/export/").text == f"\ufeff{table}"
    copy = new_lobby()
    for _ in range(2):
        copy.import_file(lobby.command("export_matches"))
        assert results(copy) == results(lobby)


def test_a_preview_says_that_final_results_will_not_follow(lobby, staff):
    lobby.correct("rating/season/finalize", season=1)
    lobby.play("ann", "bo", matchId="later")
    for match_id, is_warned in (("later", False), ("fixed", True)):
        preview = previewed(staff, staff.post(match_url(match_id, "void"), {"reason": "A test."}))
        assert ("The final results of season 1 stay as they are" in text_of(preview)) == is_warned


def test_the_page_of_final_results_filters_by_division(lobby, staff):
    lobby.correct("rating/season/finalize", season=1)
    for query, ranks in (("division=Silver", [2, 3]), ("division=Silver&q=bo", [3]), ("division=Gold&q=bo", [])):
        page = staff.get(f"{home(lobby)}seasons/1/?{query}")
        assert [row.rank for row in page.context["rows"]] == ranks
    assert page.context["divisions"] == ["Gold", "Silver"]


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("rating/void", {"matchId": "fixed"}),
        ("player/ban", {"player": "cheat"}),
        ("player/merge", {"from": "cheat", "into": "bo"}),
    ],
)
@pytest.mark.parametrize("most_compared", [2, 5000])
def test_a_stored_comparison_shows_what_a_fresh_one_does(lobby, staff, monkeypatch, route, body, most_compared):
    def shown():
        context = staff.get(f"/admin/ratings/finalseason/{FinalSeason.objects.get().pk}/change/").context
        rows = [(player.pk, final and final.rank, now and now.rank) for player, final, now in context["differences"]]
        return context["difference_count"], context["other_division"], rows

    monkeypatch.setattr(final_differences, "MOST_COMPARED", most_compared)
    lobby.correct("rating/season/finalize", season=1)
    lobby.correct(route, **body)
    FinalSeason.objects.update(corrections_compared=None)
    fresh = shown()
    tick()
    monkeypatch.delattr(final_differences, "compare")
    assert fresh[0] > 0
    assert shown() == fresh
