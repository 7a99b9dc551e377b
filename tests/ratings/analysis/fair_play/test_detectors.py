"""What a review finds, and what it leaves alone."""

import gc
import json
import random
import tracemalloc

import pytest

from ratings.analysis.fair_play import detecting
from ratings.analysis.fair_play.observed import Observed, Part, Side
from ratings.analysis.fair_play.runs import DAY
from tests.support import fair_play
from tests.support.fair_play import HOUR, evening, honest, line
from tests.support.lobby import MODELS
from tests.support.marks import only_once

pytestmark = only_once


@pytest.fixture(autouse=True)
def _one_day(monkeypatch):
    """The league's seasons follow the calendar, so its ratings would otherwise depend on today's date."""
    monkeypatch.setattr(fair_play, "now", lambda: 1_790_000_000)


def found(lobby, lines):
    lobby.import_file(lines)
    return json.loads(lobby.command("review", "--json"))["flags"]


def in_short(flags):
    return sorted((flag["kind"], flag["players"][0]) for flag in flags)


@pytest.mark.parametrize("model", MODELS)
def test_every_kind_is_found_in_teams_under_every_model(new_lobby, model):
    def strangers(number):
        return f"p{10 + number} p{30 + number}"

    def mate(number):
        return f"p{[*range(1, 10), 28, 29, 48, 49][number % 13]}"

    def left(key):
        return {"player": key, "leaver": True, "participation": 0.3}

    cases = {
        ("farming", "p50"): [("p50 p51", "alt1 alt2")] * 12,
        ("trading", "p52"): [("p52 p53", "p54 p55"), ("p54 p55", "p52 p53")] * 6,
        ("throwing", "p57"): [(strangers(n), f"p57 {mate(n)}") for n in range(18)],
        ("carrying", "p0"): [("p0 p59", strangers(n)) for n in range(16)],
        ("leaving", "p56"): [(strangers(n), [left("p56"), mate(n + 5)]) for n in range(8)],
        ("underrated", "new"): [(f"new {mate(n)}", strangers(n)) for n in range(18)],
    }
    planted = [each for index, case in enumerate(cases.values()) for each in evening(*case, hours_ago=60 - 4 * index)]
    flags = found(new_lobby(model=model), honest(700, team_size=2, every=6 * HOUR) + planted)
    assert sorted(flag["kind"] for flag in flags) == sorted(kind for kind, _ in cases)
    for kind, player in cases:
        assert player in next(flag["players"] for flag in flags if flag["kind"] == kind)
    farming = next(flag for flag in flags if flag["kind"] == "farming")
    assert (sorted(farming["players"][:2]), sorted(farming["players"][2:])) == (["p50", "p51"], ["alt1", "alt2"])
    assert farming["matches"] == [each["matchId"] for each in planted[:12]]


def test_abuse_is_found_in_a_free_for_all(lobby):
    fields = [[f"p{10 + (5 * number + seat) % 40}" for seat in range(5)] for number in range(14)]
    thrown = evening(*([*field, "p58"] for field in fields), hours_ago=60)
    farmed = evening(*[("p3", "alt1", "alt2")] * 12)
    flags = found(lobby, honest(400, sides=6, every=6 * HOUR) + thrown + farmed)
    assert in_short(flags) == [("farming", "p3"), ("throwing", "p58")]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("team_size", [1, 2, 4])
def test_a_club_of_eight_gets_no_flag_in_a_year(new_lobby, model, team_size):
    year = honest(52 * 12, players=8, team_size=team_size, seed=team_size)
    for number, each in enumerate(year):
        week, game = divmod(number, 12)
        each["playedAt"] = year[-1]["playedAt"] - (52 - week) * 7 * 24 * HOUR + game * 900
    assert found(new_lobby(model=model), year) == []


def test_parties_that_always_play_together_get_no_flag(lobby):
    assert found(lobby, honest(900, players=90, team_size=3, parties=True)) == []


def test_a_regular_who_is_in_most_matches_gets_no_flag_for_meeting_everybody(lobby):
    lines = honest(900, team_size=3)
    for each in lines:
        if all(seat["player"] != "p59" for side in each["sides"] for seat in side):
            each["sides"][each["playedAt"] // HOUR % 7 % 2][0] = {"player": "p59"}
    assert not {"farming", "trading"} & {flag["kind"] for flag in found(lobby, lines)}


def test_a_server_whose_players_stay_all_evening_gets_no_flag(lobby):
    dice, lines = random.Random(1), []
    for night in honest(60, players=80, every=24 * HOUR):
        for game in range(10):
            sides = sorted(night["sides"], key=lambda _: dice.random())
            lines.append(line(night["playedAt"] + 900 * game, *sides))
    assert found(lobby, lines) == []


def test_friends_who_play_all_evening_get_no_flag(lobby):
    dice = random.Random(3)
    evenings = [
        evening(*(dice.sample([f"p{pair}", f"p{pair + 20}"], 2) for _ in range(20)), hours_ago=60 - 3 * pair)
        for pair in range(10)
    ]
    assert found(lobby, honest(400) + [each for lines in evenings for each in lines]) == []


@pytest.mark.parametrize("turn", [1, 2])
def test_traders_who_play_others_in_between_are_flagged_with_all_of_their_meetings(lobby, turn):
    results = []
    for number in range(20):
        traded = ["p30", "p31"] if number // turn % 2 else ["p31", "p30"]
        results += [traded, ["p30", f"p{number}"], [f"p{number + 35}", "p31"][:: 1 if number % 3 else -1]]
    lines = evening(*results)
    [flag] = [flag for flag in found(lobby, honest(400) + lines) if flag["kind"] == "trading"]
    assert flag["matches"] == [each["matchId"] for each in lines[::3]]
    assert "won 10 of 20 matches against" in flag["summary"]
    assert f"the winner changed {20 // turn - 1} times." in flag["summary"]
    assert "played 39 matches in all in that time." in flag["summary"]


def test_traders_who_also_meet_in_a_free_for_all_are_flagged_with_their_duels(lobby):
    duels = [["p30", "p31"][:: 1 if number % 2 else -1] for number in range(12)]
    race = ["p1", "p30", "p2", "p31", "p3"]
    lines = evening(race, *duels[:4], race, *duels[4:8], race, *duels[8:])
    [flag] = [flag for flag in found(lobby, honest(400) + lines) if flag["kind"] == "trading"]
    assert flag["matches"] == [each["matchId"] for each in lines if len(each["sides"]) == 2]


def test_a_pair_that_trades_among_strangers_is_flagged_alone(lobby):
    dice, results = random.Random(1), []
    for number in range(14):
        others = [f"p{key}" for key in dice.sample(range(2, 200), 4)]
        results.append([["p0", *others[:2]], ["p1", *others[2:]]][:: 1 if number % 2 else -1])
    [flag] = found(lobby, honest(300, players=200, team_size=3) + evening(*results))
    assert (flag["kind"], sorted(flag["players"])) == ("trading", ["p0", "p1"])


def test_stats_show_a_second_account_a_padder_and_a_thrower_who_hides_among_honest_matches(new_lobby):
    dice, lines = random.Random(2), honest(700, team_size=3)

    def with_strangers(key, wins):
        others = [f"p{number}" for number in dice.sample(range(35, 60), 5)]
        return [[key, *others[:2]], others[2:]][:: 1 if wins else -1]

    planted = evening(
        *(with_strangers("new", number % 2) for number in range(14)),
        *(with_strangers("p30", number % 2) for number in range(20)),
        *(with_strangers("p31", number % 3 == 2) for number in range(27)),
    )
    for each in lines + planted:
        for place, side in enumerate(each["sides"]):
            for seat in side:
                skill = 0.05 * int(seat["player"][1:]) if seat["player"] != "new" else 8
                abuse = {"p30": 8, "p31": -8 * place}.get(seat["player"], 0) if each in planted else 0
                seat["stats"] = {"kills": round(20 + skill + abuse + dice.gauss(0, 1.5), 1)}
    flags = found(new_lobby(model="adaptive_team", statWeights={"kills": 1}), lines + planted)
    assert in_short(flags) == [("padding", "p30"), ("throwing", "p31"), ("underrated", "new")]
    [newcomer] = [flag["summary"] for flag in flags if flag["kind"] == "underrated"]
    assert "won 7 of 14 matches" in newcomer
    assert "above their side's average in 14 of them." in newcomer


@pytest.mark.parametrize(("skills", "flagged"), [([7] * 20, [("underrated", "new")]), ([2] * 10 + [12] * 10, [])])
def test_of_two_newcomers_with_equal_stats_only_the_one_who_was_strong_at_once_is_flagged(new_lobby, skills, flagged):
    dice, lines = random.Random(2), honest(700, team_size=3)
    others = [[f"p{number}" for number in dice.sample(range(20, 40), 5)] for _ in skills]
    planted = evening(*([["new", *rest[:2]], rest[2:]][:: 1 if n % 2 else -1] for n, rest in enumerate(others)))
    own = iter(skills)
    for seat in (seat for each in lines + planted for side in each["sides"] for seat in side):
        skill = next(own) if seat["player"] == "new" else 0.05 * int(seat["player"][1:])
        seat["stats"] = {"kills": round(20 + skill + dice.gauss(0, 1.5), 1)}
    flags = found(new_lobby(model="adaptive_team", statWeights={"kills": 1}), lines + planted)
    assert [flag for flag in in_short(flags) if flag[0] == "underrated"] == flagged


def kinds_found(*careers):
    """Each career lists one player's matches, as their rating, their form and their outcome. All forecasts are even."""

    def match(number, own=None, outcome=1.0):
        # The others play once. They have a mean of 1500 and a spread of 200.
        parts = [Part(10 * number + seat, 1300 + seat % 2 * 400, 100, 50, 0, 0) for seat in range(10)]
        parts[0] = own or parts[0]
        sides = [
            Side(parts[start : start + 5], round(1 - won), won, 0, 0.001, 0, "", stat_scale=500)
            for start, won in ((0, outcome), (5, 1 - outcome))
        ]
        return Observed(number, number * DAY // 24, sides, [(part, side) for side in sides for part in side.parts])

    matches = [match(number) for number in range(40)]
    for player, career in enumerate(careers, 1):
        for games, (rating, form, outcome) in enumerate(career):
            matches.append(match(len(matches), Part(-player, rating, 60, games, 0, 0, form=form), outcome))
    return [case.kind for case in detecting.find_cases(matches)]


def steady(rating, form, matches):
    return [(rating, form, number % 2) for number in range(matches)]


@pytest.mark.parametrize(("form", "kinds"), [(0.5, []), (0.8, ["underrated"])], ids=["lucky", "far better"])
def test_a_newcomers_streak_needs_stats_far_above_the_established_players(form, kinds):
    assert kinds_found([(1100, form, 1)] * 12) == kinds


@pytest.mark.parametrize(("wins", "kinds"), [(11, []), (13, ["underrated"])])
def test_without_stats_a_newcomer_in_a_large_team_needs_a_longer_streak(wins, kinds):
    assert kinds_found([(1100, None, 1)] * wins) == kinds


def test_ordinary_stats_do_not_excuse_results_that_luck_cannot_explain():
    assert kinds_found([(1100, 0, 1)] * 20) == ["underrated"]
    assert kinds_found(steady(1500, 0, 30) + [(1500, 0, 0)] * 30) == ["throwing"]
    assert kinds_found(steady(1500, 0, 30) + [(1500, 0, 0)] * 20) == []
    assert kinds_found(steady(1500, None, 30) + [(1500, None, 0)] * 20) == ["throwing"]


@pytest.mark.parametrize(("usual", "kinds"), [(1250, ["underrated"]), (1500, [])], ids=["hard to learn", "easy"])
def test_a_newcomer_is_measured_against_the_playlists_other_newcomers(usual, kinds):
    def newcomer(reaches):
        return [(1100, 1, 1), *steady(reaches, (reaches - 1400) / 500, 24)]

    assert kinds_found(*[newcomer(usual)] * 30, newcomer(1870)) == kinds


def test_stats_that_are_unlike_a_habit_but_like_the_team_mates_are_no_evidence():
    caught_up = [(1100, 0.6, number % 2) for number in range(15)] + steady(1500, -0.3, 60)
    learned = steady(1500, -1.2, 20) + steady(1500, 0.5, 40)
    assert kinds_found(caught_up, learned) == []
    assert kinds_found(steady(1500, 0, 20) + steady(1500, 1.4, 15)) == ["padding"]


def test_a_crash_that_drops_everybody_is_nobody_leaving(lobby):
    def gone(keys):
        return [{"player": key, "leaver": True} for key in keys]

    crashes = evening(*[(gone(["p1"]), gone([f"p{number}"])) for number in range(10, 22)])
    assert "leaving" not in {flag["kind"] for flag in found(lobby, honest(100) + crashes)}


def test_memory_follows_the_active_players(monkeypatch):
    def stream(matches):
        dice = random.Random(1)
        for number in range(matches):
            # Each player is about for 500 matches, and then never comes back.
            pair = dice.sample(range(number // 10, number // 10 + 50), 2)
            parts = [Part(player, 1500, 60, 30, 0, 50) for player in pair]
            sides = [Side([part], place, 1 - place, 0, 0.005, 0, "") for place, part in enumerate(parts)]
            yield Observed(number, number * DAY // 10, sides, list(zip(parts, sides, strict=True)), None)

    def peak(matches):
        gc.collect()
        tracemalloc.start()
        detecting.find_cases(stream(matches))
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    monkeypatch.setattr(detecting, "IDLE_SEATS", 400)
    assert peak(8000) < 1.5 * peak(2000)


@pytest.mark.parametrize(("later_games", "flagged"), [(0, [("farming", "ann")]), (6, [])])
def test_a_sweep_between_two_newcomers_is_no_farm_if_the_loser_plays_on(lobby, later_games, flagged):
    later = [["bo", f"p{number}"][:: 1 if number % 2 else -1] for number in range(later_games)]
    flags = found(lobby, honest(400) + evening(*[("ann", "bo")] * 20, *later))
    assert [each for each in in_short(flags) if each[0] == "farming"] == flagged


def test_a_sweep_by_much_stronger_friends_is_not_judged_by_an_even_match_before_it(lobby):
    even = ("p59 p0", "p58 p1")
    assert found(lobby, honest(1500, team_size=2) + evening(even, *[("p59 p58", "p0 p1")] * 22)) == []


@pytest.mark.parametrize(
    ("points_a_match", "form", "kinds"), [(50, 0.3, []), (0, 2.0, ["padding"])], ids=["a learner", "a padder"]
)
def test_stats_that_rise_with_the_rating_are_no_padding(points_a_match, form, kinds):
    def match(number):
        since = max(0, number - 20)
        rating = 1000 + points_a_match * since
        players = [0, *range(10 * number + 1, 10 * number + 10)]
        parts = [Part(player, rating, 100, 50, 0, rating) for player in players]
        # Five good matches open the run.
        parts[0].form = [*[0] * 20, *[2.0] * 5, *[form] * 45][number]
        sides = [
            Side(parts[5 * side : 5 * side + 5], side, float(side == number % 2), 0, 0.001, 0, "", stat_scale=500)
            for side in (0, 1)
        ]
        return Observed(number, number * DAY // 24, sides, [(part, side) for side in sides for part in side.parts])

    assert [case.kind for case in detecting.find_cases(map(match, range(70)))] == kinds
