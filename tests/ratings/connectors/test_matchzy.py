import hashlib
import os
import random
from datetime import timedelta

import pytest
from django.db.models import F

from integrations.player_keys import key_minter
from ratings.connectors.matchzy import tracking
from ratings.connectors.matchzy.reports import PlayerInRound, Round
from ratings.models import GameMap
from tests.support.api import erase
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import Lobby, refused, stored_rows, succeeded
from tests.support.matchzy import STEAM_IDS, forfeited, play_map, with_stats
from tests.support.pages import text_of

ROUTE = "ingest/matchzy/ranked"
MAP = "1121211121"


def send(lobby, events):
    for event in events:
        succeeded(lobby.post(ROUTE, event))


def after(**time):
    GameMap.objects.update(heard_at=F("heard_at") - timedelta(**time))
    tracking.settle_overdue_maps()
    run_waiting_jobs()


def matches(lobby):
    return lobby.read("rating/matches", limit=100)["matches"][::-1]


def players(lobby):
    [match] = matches(lobby)
    detail = lobby.read("rating/match", matchId=match["matchId"])["match"]
    return {each["name"]: each for side in detail["sides"] for each in side}


def parts(lobby):
    return {name: (each["participation"], each["leaver"]) for name, each in players(lobby).items()}


def test_a_map_is_filed_with_its_scores_names_and_stats(lobby):
    send(
        lobby,
        [{"event": "series_start", "matchid": 7, "team1": {"name": "x"}}, *play_map(MAP), {"event": "series_end"}],
    )
    assert [(each["scores"], each["placements"]) for each in matches(lobby)] == [([7, 3], [1, 2])]
    assert players(lobby)["A"]["stats"] == {"kills": 10, "deaths": 1, "adr": 80}
    assert players(lobby)["A"]["player"] == key_minter(lobby.owner.key_scope)(STEAM_IDS["a"])


def test_a_draw_is_no_win_for_team_2(lobby):
    send(lobby, play_map("1212"))
    assert matches(lobby)[0]["placements"] == [1, 1]


def test_a_leaver_and_their_substitute_get_their_shares(lobby):
    send(lobby, play_map(MAP, lambda number: ("ab" if number <= 4 else "ae", "cd")))
    assert (parts(lobby)["B"], parts(lobby)["E"], parts(lobby)["A"]) == ((0.4, True), (0.6, False), (1, False))
    assert {each["stats"]["adr"] for each in players(lobby).values()} == {80}


def test_one_who_comes_back_is_no_leaver(lobby):
    send(lobby, play_map(MAP, lambda number: ("a" if number in (3, 4) else "ab", "cd")))
    assert parts(lobby)["B"] == (0.8, False)


def test_bots_are_dropped_and_a_side_of_them_rates_nobody(lobby, staff):
    send(lobby, play_map(MAP, lambda number: ("ax", "cy")) + play_map(MAP, lambda number: ("ab", "xy"), matchid=8))
    assert players(lobby).keys() == {"A", "C"}
    assert "A side had no people" in staff.get("/admin/ratings/gamemap/").text


def test_missing_rounds_are_nobodys_absence(lobby):
    events = play_map(MAP)
    send(lobby, events[:2] + events[7:])
    assert (set(parts(lobby).values()), players(lobby)["A"]["stats"]["adr"]) == ({(1, False)}, 80)


def test_a_result_waits_for_its_last_round(lobby):
    *start, last, result = play_map(MAP, lambda number: ("ab" if number < 10 else "a", "cd"))
    send(lobby, [*start, result])
    after(seconds=5)
    assert matches(lobby) == []
    send(lobby, [last])
    assert parts(lobby)["B"] == (0.9, True)


def test_without_its_last_round_it_is_filed_with_no_leaver(lobby):
    *start, last, result = play_map(MAP, lambda number: ("ab" if number < 4 else "a", "cd"))
    send(lobby, [*start, result])
    after(seconds=20)
    send(lobby, [last, result])
    after(seconds=20)
    assert (parts(lobby)["B"], matches(lobby)[0]["scores"]) == ((3 / 9, False), [7, 3])
    assert GameMap.objects.count() == 1


def test_rounds_that_come_long_after_their_result_still_count(lobby):
    *others, result = play_map(MAP)
    send(lobby, [result])
    after(hours=2)
    send(lobby, others)
    assert (len(matches(lobby)), GameMap.objects.get().state) == (1, "filed")


def test_a_restored_round_replaces_those_from_it_on(lobby):
    first_try = play_map("11222", lambda number: ("ab" if number < 4 else "ae", "cd"), luck=5)
    send(lobby, first_try[:-1] + play_map(MAP)[4:7] + first_try[4:5] + play_map(MAP)[7:])
    assert parts(lobby) == dict.fromkeys("ABCD", (1, False))


@pytest.mark.parametrize("lost", [0, 1], ids=["whole", "its first round lost"])
def test_a_restart_forgets_the_first_try(lobby, lost):
    again = play_map(MAP)
    send(lobby, play_map("222", lambda number: ("ae", "cd"))[:-1] + again[:1] + again[1 + lost :])
    assert sorted(GameMap.objects.values_list("state", flat=True)) == ["filed", "replaced"]
    assert parts(lobby) == dict.fromkeys("ABCD", (1, False))


def test_a_map_that_never_ends_expires_and_keeps_no_name(lobby, staff):
    send(lobby, play_map(MAP)[:5])
    page = f"/admin/ratings/gamemap/{GameMap.objects.get().pk}/change/"
    assert all(words in text_of(staff.get(page)) for words in ("In progress", "3–1", " against "))
    after(hours=25)
    assert "No result came" in staff.get(page).text
    assert (matches(lobby), '"A"' in GameMap.objects.get().progress) == ([], False)


def test_two_servers_and_one_a_month_later_can_use_one_id(lobby):
    other, events = Lobby(lobby.owner), play_map(MAP)
    for event in events:
        send(lobby, [event])
        send(other, [event])
    after(days=30)
    send(lobby, events)
    assert len(matches(lobby)) == 3


def test_a_repeat_of_the_last_result_does_not_end_the_next_map(lobby):
    first, second = play_map(MAP, matchid=-1), play_map("1122222", matchid=-1, luck=1)
    send(lobby, first + second[:3] + first[-2:])
    after(seconds=60)
    send(lobby, second[3:])
    assert [each["scores"] for each in matches(lobby)] == [[7, 3], [2, 5]]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(25))
def test_maps_of_one_id_are_each_filed_once_through_drops_doubles_and_overtaking(lobby, seed):
    dice, expected = random.Random(seed), []
    for luck in range(3):
        winners = MAP if seed % 2 else "".join(dice.choices("12", k=dice.randint(8, 14)))
        *others, result = play_map(winners, matchid=-1, luck=luck)
        events = [each for each in others if dice.random() > 0.12] + [result]
        timed = [
            (index + dice.uniform(0, 2.5), each)
            for index, each in enumerate(events)
            for _ in range(dice.choice([1, 1, 2]))
        ]
        send(lobby, [each for _, each in sorted(timed, key=lambda pair: pair[0])])
        after(minutes=5)
        expected.append([winners.count("1"), winners.count("2")])
    assert [each["scores"] for each in matches(lobby)] == expected
    assert {
        (seat["participation"], seat["leaver"]) for each in matches(lobby) for side in each["sides"] for seat in side
    } == {(1, False)}


def test_a_map_that_lost_a_round_is_not_rated_again_when_all_of_it_is_sent_again(lobby):
    events = play_map(MAP)
    send(lobby, events[:9] + events[10:])
    send(lobby, events)
    after(minutes=5)
    assert (len(matches(lobby)), GameMap.objects.count()) == (1, 1)


def real_map(dice, number, matchid):
    """Play to seven, with counters as uneven as real ones. Thousands of kills say which map it is."""
    winners = ""
    while max(map(winners.count, "12")) < 7:
        winners += dice.choice("12")
    is_given_up = dice.random() < 0.2
    events = play_map(winners[: dice.randint(3, 6)] if is_given_up else winners, matchid=matchid)
    for name in "ABCD":
        steps = [(dice.randint(0, 2), dice.randint(0, 1), dice.randint(1, 200)) for _ in winners]
        with_stats(events, name, lambda played, steps=steps: map(sum, zip(*steps[:played], strict=True)))
    for event in events[1:-1]:
        for player in event["team1"]["players"] + event["team2"]["players"]:
            player["stats"]["kills"] += 1000 * (number + 1)
    return forfeited(events, by=dice.choice([1, 2])) if is_given_up else events


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("MATCHZY_SEEDS", 30))))
def test_no_map_is_rated_twice_however_its_events_are_lost_repeated_and_reordered(lobby, seed):
    dice = random.Random(seed)
    maps = [real_map(dice, number, matchid=-1 if seed % 2 else number) for number in range(3)]
    loss, disorder = dice.choice([0, 0.1, 0.4]), dice.choice([2, 10, 100])
    in_order = [event for events in maps for _ in range(dice.choice([1, 1, 2])) for event in events]
    copies = [(index, event) for index, event in enumerate(in_order) for _ in range(dice.choice([1, 1, 2]))]
    for _, event in sorted(copies, key=lambda copy: copy[0] + dice.uniform(0, disorder)):
        if dice.random() >= loss:
            send(lobby, [event])
        if dice.random() < 0.15:
            after(minutes=5)
    after(minutes=5)
    details = [lobby.read("rating/match", matchId=match["matchId"])["match"] for match in matches(lobby)]
    rated = [match["sides"][0][0]["stats"]["kills"] // 1000 for match in details]
    assert len(rated) == len(set(rated))
    if not loss and not seed % 2 and disorder == 2:
        assert len(rated) == 3


def test_a_coach_is_not_rated(lobby):
    send(lobby, with_stats(play_map(MAP, lambda number: ("abe", "cd")), "E", lambda number: (0, number % 2, 0)))
    assert players(lobby).keys() == set("ABCD")


def test_a_player_who_only_dies_is_no_coach(lobby):
    send(lobby, with_stats(play_map(MAP), "B", lambda number: (0, number // 2, 0)))
    assert players(lobby)["B"]["stats"] == {"kills": 0, "deaths": 5, "adr": 0}


def test_counters_that_start_again_after_a_reconnect_keep_what_came_before(lobby):
    def counters(number):
        return (10 + number, 3, 1400) if number < 8 else (2 * (number - 9), 0, 220 * (number - 9))

    send(lobby, with_stats(play_map(MAP, lambda number: ("a" if number == 8 else "ab", "cd")), "B", counters))
    assert players(lobby)["B"]["stats"] == {"kills": 19, "deaths": 3, "adr": 180}


def test_a_restore_whose_first_round_was_lost_adds_nothing_up_twice(lobby):
    first_try = with_stats(play_map("11212"), "A", lambda number: (number, number, 80 * number + 900 * (number > 3)))
    again = with_stats(play_map(MAP), "A", lambda number: (number, number, 80 * number))
    send(lobby, first_try[:-1] + again[5:])
    assert players(lobby)["A"]["stats"] == {"kills": 10, "deaths": 10, "adr": 80}


@pytest.mark.parametrize("overtakes", [False, True], ids=["in order", "ahead of the last round"])
@pytest.mark.parametrize(("by", "placements"), [(1, [2, 1]), (2, [1, 2])])
def test_the_side_that_gives_up_loses_even_if_it_was_ahead(lobby, by, placements, overtakes):
    *start, last, result = forfeited(play_map("11211"), by)
    send(lobby, [*start, result, last] if overtakes else [*start, last, result])
    after(seconds=20)
    assert [match["placements"] for match in matches(lobby)] == [placements]
    assert parts(lobby) == dict.fromkeys("ABCD", (1, False))


def test_a_repeated_forfeit_does_not_end_the_next_map_and_a_second_one_does(lobby):
    first, second = (forfeited(play_map("12121", matchid=-1, luck=luck), by=1) for luck in (0, 1))
    send(lobby, first)
    after(seconds=20)
    send(lobby, second[:4] + first[-1:])
    after(minutes=2)
    send(lobby, second[4:-1])
    after(minutes=5)
    assert len(matches(lobby)) == 1
    send(lobby, second[-1:])
    after(minutes=5)
    assert len(matches(lobby)) == 2


def test_only_the_map_that_is_being_played_is_in_progress(lobby):
    def in_progress():
        return list(GameMap.objects.filter(state="live").values_list("label", flat=True))

    finished, abandoned, current = (play_map(MAP, matchid=matchid) for matchid in (1, 2, 3))
    send(lobby, finished + finished[:1])
    assert in_progress() == []
    send(lobby, abandoned[:4] + current[:1] + abandoned[:1])
    assert in_progress() == ["Match 3, map 1"]
    after(hours=2)
    assert in_progress() == []


def test_a_result_that_is_hours_late_takes_its_maps_place_in_time(lobby):
    first, second = play_map(MAP, matchid=1), play_map("2222222", matchid=2)
    send(lobby, first[:-1])
    after(hours=2)
    send(lobby, second + first[-1:])
    run_waiting_jobs()
    assert [match["scores"] for match in matches(lobby)] == [[7, 3], [0, 7]]


def test_what_is_kept_is_bounded(lobby, monkeypatch):
    monkeypatch.setattr(tracking, "MOST_KEPT", 5)
    for matchid in range(20):
        send(lobby, play_map("1", matchid=matchid)[:2])
    assert (GameMap.objects.filter(state__in=GameMap.OPEN).count(), GameMap.objects.count()) == (8, 13)


def test_no_steam_id_is_stored_even_as_a_name_or_from_a_refusal(lobby):
    events = play_map(MAP)
    for event in events[1:-1]:
        event["team1"]["players"][0]["name"] = f"id {STEAM_IDS['b']}"
    send(lobby, events + play_map(MAP, matchid=8)[:3])
    assert "team2.score" in refused(lobby.post(ROUTE, events[1] | {"team2": {"score": STEAM_IDS["c"]}}), 400)
    assert "7656119" not in repr(stored_rows())


def test_an_erasure_reaches_a_map_in_progress(lobby):
    send(lobby, play_map(MAP)[:4])
    key = key_minter(lobby.owner.key_scope)(STEAM_IDS["a"])
    assert key in GameMap.objects.get().progress
    erase(lobby, player=key)
    assert key not in repr(stored_rows())


def test_a_new_token_comes_with_its_three_console_lines(lobby, staff):
    page = staff.post(f"/admin/integrations/credential/{lobby.credential.pk}/rotate/", {"overlap_hours": 0})
    lines = [
        f'matchzy_remote_log_url "http://testserver/api/integration/v1/{ROUTE}"',
        'matchzy_remote_log_header_key "X-TMC-Integration"',
        f'matchzy_remote_log_header_value "{page.context["token"]}"',
    ]
    assert "\n".join(lines) in page.text


def test_the_other_counters_are_kept_and_added_up_over_a_reconnect(lobby):
    events = with_stats(play_map(MAP), "A", lambda number: (number % 6, number % 6, 80 * (number % 6)))
    for event in events[1:-1]:
        stats = event["team1"]["players"][0]["stats"]
        stats |= {"assists": stats["kills"], "2k": 1, "score": 2 * stats["kills"], "knife_kills": 0}
    send(lobby, events)
    stats = players(lobby)["A"]["stats"]
    assert stats == {"kills": 9, "deaths": 9, "adr": 72, "assists": 9, "score": 18, "2k": 2}


def test_a_rounds_digest_is_the_one_that_earlier_releases_stored():
    played = Round((1, 0), ([PlayerInRound("a", "Ann", 1, 0, 80, {"assists": 2})], []))
    assert played.digest == hashlib.sha256(b'[[1,0],[[["a","Ann",1,0,80]],[]]]').hexdigest()[:12]
