"""A playlist's health page and its figures."""

import random

import pytest

from ratings.models import Review
from ratings.worker.schedule import schedule_due_jobs
from tests.support.admin import playlist_url
from tests.support.api import erase
from tests.support.fair_play import HOUR, honest, line, now
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import refused
from tests.support.marks import only_once
from tests.support.pages import text_of


def health_after(lobby, lines):
    lobby.import_file(lines)
    lobby.command("review")
    return lobby.read("rating/health")


def test_a_healthy_playlist_has_no_findings(new_lobby, staff_of):
    lobby = new_lobby(preset="team")
    staff, url = staff_of(lobby), playlist_url(lobby, "health")
    assert "has not been reviewed yet" in text_of(staff.get(url))
    lobby.import_file(honest(400, team_size=5, players=24, spread=0))
    schedule_due_jobs()
    run_waiting_jobs()
    staff.post(url)
    assert 'id="waiting"' in staff.get(url).text
    run_waiting_jobs()
    page, health = staff.get(url), lobby.read("rating/health")
    assert health["findings"] == []
    assert ("Nothing stands out." in page.text, page.text.count("<figure")) == (True, 6)
    weeks = health["weeks"]
    assert sum(week["matches"] for week in weeks) == sum(row["matches"] for row in health["evenness"]) == 400
    assert sum(week["newPlayers"] for week in weeks) == 24
    assert sum(weeks[-2]["divisions"].values()) <= weeks[-2]["activePlayers"] == 24
    [newcomers] = health["wins"]
    assert (newcomers["by"], newcomers["sides"]) == ("newcomers", 24 * 10)
    assert [sentence.split(",")[0] for sentence in health["unseen"][:2]] == [
        "No player has stats",
        "No match has a map",
    ]


@only_once
def test_hindsight_sees_what_the_ratings_did_not_know(new_lobby):
    """Each duel is the first of both players, so every forecast was even."""

    def lopsided(opponent_of):
        first = [line(now() - 200 * HOUR + pair, f"p{pair}", f"p{opponent_of(pair)}") for pair in range(40)]
        later = honest(1600, players=80, every=60, until=now() - HOUR, spread=6)
        return health_after(new_lobby(model="adaptive_team"), first + later)["weeks"][0]["lopsided"]

    assert lopsided(lambda pair: pair + 40) > lopsided(lambda pair: pair + 1) + 0.3


@only_once
def test_a_strong_character_is_reported_alone_and_a_tag_splits_the_table(lobby, staff):
    dice, lines = random.Random(1), honest(1600, team_size=2, spread=0, every=600)
    for number, each in enumerate(lines):
        patch = "1.0" if number < 800 else "1.1 by k7Qx92mz"
        each["tags"] = {"replay": str(number), "patch": patch}
        picks = dice.sample(["Titan", "Fox", "Owl", "Elk", "Bat", "Eel"], 4)
        if patch == "1.0" and "Titan" in picks[2:] and dice.random() < 0.6:
            picks.reverse()
        for seat, character in zip([*each["sides"][0], *each["sides"][1]], picks, strict=True):
            seat["character"] = character
    lines[0]["sides"][0][0]["player"] = "k7Qx92mz"
    health = health_after(lobby, lines)
    [finding] = [finding for finding in health["findings"] if finding.startswith("Sides with")]
    assert finding.startswith("Sides with “Titan” won 6")
    assert sum(row["picks"] for row in health["wins"] if row["by"] == "character") == pytest.approx(1)
    assert health["tags"] == ["patch"]
    split = lobby.read("rating/health", splitBy="patch")["wins"]
    assert [(row["name"], row["tagValue"]) for row in split if row["isClear"]] == [("Titan", "1.0")]
    refused(lobby.get("rating/health", playlist="ranked", splitBy="replay"), 400, "invalid_field")

    url = playlist_url(lobby, "health") + "?splitBy=patch"
    assert "k7Qx92mz" in staff.get(url).text
    erase(lobby, player="k7Qx92mz")
    assert "k7Qx92mz" not in staff.get(url).text + str(Review.objects.get().weeks)


@only_once
@pytest.mark.parametrize("allowed", [0, 150])
def test_an_advantage_that_all_maps_share_is_reported_once(new_lobby, allowed):
    dice, lines = random.Random(1), honest(900, spread=0)
    for each in lines:
        each["map"] = dice.choice(["Dock", "Yard", "Mill"])
        each["roles"] = ["attack", "defend"][:: 1 if dice.random() < 0.7 else -1]
    lobby = new_lobby(model="adaptive_team", startDeviation=100, roleAdvantage={"attack": allowed})
    [finding] = [finding for finding in health_after(lobby, lines)["findings"] if "attack" in finding]
    assert finding.startswith("“attack” sides won")
    assert finding.endswith("the rules already allow for it." if allowed else playlist_url(lobby, "evaluate"))


def test_the_mean_rating_is_that_of_the_weeks_players(lobby):
    lobby.correct("rating/adjust", player="a", rating=2000)
    lobby.play("a", "b")
    lobby.command("review")
    [week] = lobby.read("rating/health")["weeks"]
    assert week["meanRating"] == pytest.approx((lobby.rating("a") + lobby.rating("b")) / 2)


@only_once
def test_it_finds_a_lopsided_map_strong_parties_and_many_leavers(lobby, staff):
    dice, lines = random.Random(1), honest(900, team_size=2)
    for each in lines:
        each["map"] = dice.choice(["<b>Dock</b>", "Yard"])
        attack_wins = dice.random() < (0.5 if each["map"] == "Yard" else 0.75)
        each["roles"] = ["attack", "defend"] if attack_wins else ["defend", "attack"]
        if dice.random() < 0.3:
            for seat in each["sides"][dice.random() < 0.2]:
                seat["party"] = 1
        each["sides"][1][0]["leaver"] = dice.random() < 0.2
    findings = health_after(lobby, lines)["findings"]
    assert [finding.split(" won ")[0].split(".")[0].split(":")[0] for finding in findings] == [
        "Many matches are lopsided",
        "Players often leave",
        "Sides with a party of 2",
        "“attack” sides on <b>Dock</b>",
    ]
    assert "on &lt;b&gt;Dock" in staff.get(playlist_url(lobby, "health")).text


@only_once
def test_it_shows_what_an_evaluation_found(lobby, staff):
    health_after(lobby, honest(150, players=10))
    staff.post(playlist_url(lobby, "evaluate"))
    run_waiting_jobs()
    above, folded = staff.get(playlist_url(lobby, "health")).text.split("<details>")
    assert ("Log loss" in above, "Log loss" in folded) == (False, True)
