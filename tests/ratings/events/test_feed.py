import json

import pytest

from ratings.events.numbering import prune_events
from ratings.models import Event, Player
from ratings.worker.schedule import schedule_due_jobs
from tests.support.api import erase
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import match, refused, result

ANN, BO = [{"player": "annsKey1", "name": "Ann"}], [{"player": "b", "name": "Bo"}]


def events(lobby, **query):
    return lobby.read("events", **query)["events"]


def types(lobby):
    return [each["type"] for each in events(lobby)]


def test_a_match_is_one_event_however_often_it_is_sent(lobby):
    answer = lobby.play(ANN, BO, matchId="m", scores=[2, 1])
    lobby.play(ANN, BO, matchId="m", scores=[2, 1])
    refused(lobby.post("rating/submit", match(BO, ANN, matchId="m")), 409)
    [event] = events(lobby)
    assert (event["type"], event["playlist"], event["data"]["matchId"]) == ("match.rated", "ranked", "m")
    assert event["data"]["sides"][0] == [
        {**ANN[0], "hidden": False, "before": 1500, "after": answer["ratings"]["annsKey1"]["rating"]}
    ]


def test_a_match_that_rates_nobody_has_no_ratings(new_lobby):
    lobby = new_lobby(ranked=False)
    lobby.play(ANN, BO)
    assert events(lobby)[0]["data"]["sides"][0][0]["after"] is None


def test_following_next_gives_each_event_once(lobby):
    cursor, seen = lobby.read("events")["next"], []
    for number in range(7):
        lobby.play(f"a{number}", f"b{number}", matchId=str(number))
        for _ in range(number % 2 * 2 + (number == 6)):
            page = lobby.read("events", after=cursor, limit=1)
            cursor, seen = page["next"], seen + [each["data"]["matchId"] for each in page["events"]]
    assert seen == list("0123456")
    assert lobby.read("events", after=cursor) == {"ok": True, "events": [], "next": cursor}


def test_an_event_that_commits_after_a_later_one_is_not_skipped(lobby):
    lobby.play("a", "b", matchId="slow")
    lobby.play("c", "d", matchId="quick")
    slow = Event.objects.order_by("id").values()[0]
    Event.objects.filter(pk=slow["id"]).delete()
    cursor = lobby.read("events")["next"]
    Event.objects.create(**slow)
    assert [each["data"]["matchId"] for each in events(lobby, after=cursor)] == ["slow"]


def test_placements_and_divisions_come_from_live_play_alone(new_lobby):
    lobby = new_lobby(model="elo_performance", placementGames=1, divisions=[{"name": "Gold", "from": 1050}])
    lobby.play(ANN, BO, matchId="first")
    lobby.play(ANN, BO)
    lobby.correct("rating/void", matchId="first")
    lobby.import_file([result("x", "y", playedAt=day) for day in range(5)])
    said = [(each["type"], *map(each["data"].get, ("name", "from", "to", "kind"))) for each in events(lobby)]
    assert [each for each in said if each[0] != "match.rated"] == [
        ("player.placed", "Ann", None, None, None),
        ("player.placed", "Bo", None, None, None),
        ("division.changed", "Ann", None, "Gold", None),
        ("correction.applied", None, None, None, "void"),
        ("correction.applied", None, None, None, "import"),
    ]
    assert events(lobby)[-2]["data"]["matchId"] == "first"


def test_a_late_result_is_announced_once_it_is_rated(lobby):
    lobby.play(ANN, BO)
    assert "job" in lobby.play(BO, ANN, matchId="late", playedAt=1_700_000_000)
    assert len(events(lobby)) == 1
    run_waiting_jobs()
    [_, late] = (each["data"] for each in events(lobby))
    assert (late["matchId"], late["late"], late["sides"][0][0]["before"]) == ("late", True, 1500)


def test_a_closed_season_has_its_podium_and_a_replay_does_not_close_it_again(new_lobby):
    lobby = new_lobby(placementGames=0)
    lobby.play(ANN, BO)
    lobby.close_season()
    lobby.command("recompute")
    assert types(lobby) == ["match.rated", "season.closed", "correction.applied"]
    closed = events(lobby)[1]["data"]
    assert (closed["number"], [(each["rank"], each["name"]) for each in closed["podium"]]) == (
        1,
        [(1, "Ann"), (2, "Bo")],
    )


def test_the_calendar_announces_a_season_and_an_import_of_old_ones_does_not(new_lobby, travel):
    lobby = new_lobby(seasonLength="monthly")
    lobby.import_file([result("x", "y", playedAt=month * 3_000_000) for month in range(3)])
    lobby.play(ANN, BO)
    travel(2100, 1, 1)
    schedule_due_jobs()
    run_waiting_jobs()
    assert [each["data"]["number"] for each in events(lobby) if each["type"] == "season.closed"] == [4]


def test_an_erasure_and_a_hiding_reach_events_that_are_kept(lobby):
    lobby.play(ANN, BO, matchId="annsKey1-b")
    events(lobby)
    erase(lobby, player="annsKey1")
    Player.objects.filter(key="b").update(hidden=True)
    assert types(lobby) == ["match.rated", "correction.applied"]
    assert not [word for word in ("annsKey1", "Ann", "Bo") if word in json.dumps(events(lobby))]


def test_a_deleted_playlist_takes_its_events_with_it(lobby):
    lobby.play(ANN, BO)
    cursor = lobby.read("events")["next"]
    lobby.command("delete_playlist", "--yes")
    assert (events(lobby), events(lobby, after=cursor), Event.objects.count()) == ([], [], 0)


def test_a_cursor_that_has_missed_events_gets_a_410(lobby, travel):
    start = lobby.read("events")["next"]
    lobby.play(ANN, BO)
    caught_up = lobby.read("events")["next"]
    for hour in (0, 2):
        travel(2100, 1, 1, hour)
        prune_events()
    lobby.play(ANN, BO, matchId="kept")
    assert "over 30 days old" in refused(lobby.get("events", after=start), 410, "cursor_gone")
    assert [each["data"]["matchId"] for each in events(lobby, after=caught_up)] == ["kept"]
    assert events(lobby) == events(lobby, after=caught_up)


def test_a_clock_that_jumps_ahead_and_back_deletes_nothing(lobby, travel):
    lobby.play(ANN, BO)
    for year in (2100, 2020, 2101):
        travel(year, 1, 1)
        prune_events()
    assert len(events(lobby)) == 1


def test_an_event_dated_in_the_future_does_not_hold_up_pruning(lobby, travel):
    for match_id in ("ahead", "old", "ahead-again"):
        lobby.play(ANN, BO, matchId=match_id)
    first, _, last = Event.objects.order_by("id")
    Event.objects.filter(pk__in=[first.pk, last.pk]).update(at=2 * first.at)
    for hour in (0, 2):
        travel(2040, 1, 1, hour)
        prune_events()
    assert [event["data"]["matchId"] for event in events(lobby)] == ["ahead-again"]


@pytest.mark.parametrize("cursor", ["5-1", "1-1"])
def test_a_cursor_from_another_history_gets_a_410(lobby, cursor):
    lobby.play(ANN, BO)
    assert "not from this feed" in refused(lobby.get("events", after=cursor), 410)
