"""A playlist that only receives matches tunes itself. The matches are simulated."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db.models import F

from benchmarks.closed_loop.worlds import FIVES, Population
from playlists.models import Playlist
from ratings.analysis.tuning import self_tuning, trial
from ratings.analysis.tuning.jobs import is_due_at
from ratings.models import Calibration, Job, Tuning
from tests.support.admin import apply, playlist_url, previewed
from tests.support.jobs import run_waiting_jobs, tick
from tests.support.lobby import succeeded
from tests.support.marks import only_once
from tests.support.pages import form_values, home, text_of

pytestmark = pytest.mark.slow

TWOS = replace(FIVES, side_size=2, players=300, queue=4, has_scores=False, stats={"impact": (1, 0.1, 0.4)})


def history(matches, world=TWOS, first=0):
    population, lines = Population(world, seed=1), []
    for number in range(first, first + matches):
        queue = population.next_queue()
        played = population.play([queue[:2], queue[2:]])
        sides = [
            [{"player": f"p{seat.player}", "stats": seat.stats and seat.stats.named()} for seat in side]
            for side in played.sides
        ]
        lines.append(
            {
                "matchId": f"m{number}",
                "playedAt": 1_700_000_000 + number,
                "sides": sides,
                "placements": played.placements,
            }
        )
    return lines


@pytest.fixture
def ranked(new_lobby):
    lobby = new_lobby(preset="team", seasonLength="manual")
    lobby.import_file(history(700))
    return lobby


@pytest.fixture
def staff(ranked, staff_of):
    return staff_of(ranked)


def let_it_look():
    # The first look counts the matches.
    tick()
    tick()


def test_it_adopts_better_settings_moves_nobody_and_says_why(ranked, staff, new_lobby):
    board = ranked.board()
    let_it_look()
    rules = ranked.playlist().rules
    assert (rules.stat_weights["impact"] > 0, rules.kept_settings, ranked.board()) == (True, (), board)

    [event] = [event["data"] for event in ranked.read("events")["events"] if event["type"] == "rules.tuned"]
    assert "statWeights" in [change["setting"] for change in event["changes"]]
    assert "clearly better chances" in event["reason"]
    job_page = f"/admin/ratings/job/{Job.objects.get(kind='tune').pk}/change/"
    for url in (playlist_url(ranked, "change"), f"{home(ranked)}how/", job_page):
        assert event["reason"] in text_of(staff.get(url))

    assert f"You start at {1500 - rules.newcomer_gap:.0f}" in text_of(staff.get(f"{home(ranked)}how/"))

    [line] = history(1)
    ranked.play(sides=line["sides"], placements=line["placements"], matchId="live")
    copy = new_lobby()
    copy.import_file(ranked.command("export_matches"))
    assert (copy.board(), copy.playlist().rules, ranked.differences()) == (ranked.board(), rules, [])
    let_it_look()
    assert Job.objects.filter(kind="tune", owner=ranked.owner).count() == 1


@only_once
def test_it_leaves_alone_what_a_lobby_or_a_person_has_set(ranked, staff):
    ranked.define(startDeviation=300)
    url = playlist_url(ranked, "change")
    assert staff.post(url, form_values(staff.get(url)) | {"statScale": 250, "divisions": ""}).status_code == 302
    assert "Stat weights: none → impact" in ranked.command("tune")
    rules = ranked.playlist().rules
    assert (rules.start_deviation, rules.stat_scale, rules.kept_settings) == (300, 250, ("startDeviation", "statScale"))

    ranked.define(ignoredStats=["impact"])
    assert ranked.playlist().rules.stat_weights == {}
    ranked.command("tune")
    assert ranked.playlist().rules.stat_weights == {}


@only_once
def test_it_fits_the_latest_matches_and_not_the_launch(new_lobby, monkeypatch):
    monkeypatch.setattr(self_tuning, "MAX_WORK", 2 * 490 * 19)
    lobby = new_lobby(preset="team", seasonLength="manual")
    lobby.import_file(history(1200, replace(TWOS, stats={})) + history(700, first=1200))
    lobby.command("tune")
    assert lobby.playlist().rules.stat_weights["impact"] > 0


@only_once
def test_stats_that_mean_nothing_get_no_weight(new_lobby):
    lobby = new_lobby(preset="team")
    lobby.import_file(history(700, replace(TWOS, stats={"impact": (0, 1, 1)})))
    lobby.command("tune")
    assert lobby.playlist().rules.stat_weights == {}


def test_a_change_of_the_rules_meanwhile_is_not_overwritten(ranked, monkeypatch):
    tune = trial.Trial.tune

    def tune_while_a_lobby_boots(*arguments):
        ranked.define(statWeights={"impact": 0.123})
        return tune(*arguments)

    monkeypatch.setattr(trial.Trial, "tune", tune_while_a_lobby_boots)
    ranked.command("tune")
    assert ranked.playlist().rules.stat_weights == {"impact": 0.123}


def test_a_young_playlist_is_tuned_more_often():
    tuned_at = [0]
    for matches in range(6000):
        if is_due_at(matches, tuned_at[-1]):
            tuned_at.append(matches)
    assert tuned_at[1:] == [300, 400, 534, 712, 950, 1267, 2534, 5068]


def test_playlists_take_turns_and_rest_in_between(lobby, travel):
    def turns():
        tick()
        return Job.objects.filter(kind="tune").count()

    for slug in ("first", "second"):
        lobby.define(id=slug, preset="duel", seasonLength="manual")
        lobby.play("a", "b", playlist=slug)
        fit = {"base_rule_set_id": 0, "through": 0, "confidence": 1, "size_advantage": 0}
        Calibration.objects.create(playlist=lobby.playlist(slug), matches=300, **fit)
    assert turns() == 1
    Job.objects.update(created_at=F("finished_at") - timedelta(minutes=1))
    assert turns() == 1
    Job.objects.update(
        created_at=F("created_at") - timedelta(minutes=10), finished_at=F("finished_at") - timedelta(minutes=10)
    )
    assert turns() == 2

    Job.objects.all().delete()
    travel(2040, 1, 1)
    assert turns() == 0
    lobby.play("a", "b", playlist="second")
    assert turns() == 1
    assert Tuning.objects.latest("at").playlist.slug == "second"


@only_once
def test_another_model_is_told_on_its_health_page_and_is_one_click_from_the_preview(new_lobby, staff_of):
    lobby = new_lobby()
    lobby.import_file(history(1000))
    staff = staff_of(lobby)
    with pytest.raises(CommandError, match="Only the Adaptive model"):
        lobby.command("tune")
    Tuning.objects.all().delete()
    let_it_look()
    page = staff.get(playlist_url(lobby, "health"))
    assert "Tuned rules would clearly make fairer matches. Switch to Adaptive." in text_of(page)
    assert lobby.read("rating/health")["findings"][0].startswith("Tuned rules")

    apply(staff, previewed(staff, staff.post(page.context["form"].report()["better"]["winner"]["rerate_url"])))
    assert Playlist.objects.get().rules.auto_tune
    assert "Tuned rules would" not in text_of(staff.get(playlist_url(lobby, "health")))


@only_once
def test_a_program_asks_for_an_evaluation_and_adopts_it(ranked):
    assert ranked.read("rating/evaluation")["evaluation"] is None
    job = succeeded(ranked.post("rating/evaluate", {"playlist": "ranked"}), 202)["job"]
    run_waiting_jobs()
    evaluation = ranked.read("rating/evaluation")["evaluation"]
    [winner] = [tried["rules"] for tried in evaluation["alternatives"] if tried["isWinner"]]
    assert (evaluation["job"], evaluation["matches"]) == (job, 700)
    assert succeeded(ranked.post("rating/define", {"playlists": [winner]}))["updated"] == 1


@only_once
def test_settings_that_pass_the_test_are_adjusted_to_the_newest_matches_too(new_lobby):
    """The two histories differ only in the matches that the test holds back."""
    weights = []
    for noise in (0.4, 1.5):
        lobby = new_lobby(preset="team", seasonLength="manual")
        newest = history(700, replace(TWOS, stats={"impact": (1, 0.1, noise)}))[490:]
        lobby.import_file(history(490) + newest)
        lobby.command("tune")
        weights.append(lobby.playlist().rules.stat_weights["impact"])
    assert weights[0] > weights[1] > 0
