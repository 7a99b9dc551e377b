"""A playlist's health page and its figures."""

import random

import pytest

from tests.support.admin import playlist_url
from tests.support.fair_play import honest
from tests.support.jobs import run_waiting_jobs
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
    lobby.import_file(honest(400, team_size=3))
    staff.post(url)
    assert 'http-equiv="refresh"' in staff.get(url).text
    run_waiting_jobs()
    page, health = staff.get(url), lobby.read("rating/health")
    assert ("Nothing stands out." in page.text, page.text.count("<figure")) == (True, 5)
    weeks = health["weeks"]
    assert sum(week["matches"] for week in weeks) == sum(row["matches"] for row in health["evenness"]) == 400
    assert sum(week["newPlayers"] for week in weeks) == 60
    assert all(sum(week["divisions"].values()) == week["activePlayers"] for week in weeks)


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
    assert [finding.split(" won ")[0].split(".")[0] for finding in findings] == [
        "Sides with a party of 2",
        "“attack” sides on <b>Dock</b>",
        "“attack” sides",
        "Many matches are one-sided",
        "Players often leave",
    ]
    assert "on &lt;b&gt;Dock" in staff.get(playlist_url(lobby, "health")).text


@only_once
def test_it_shows_what_an_evaluation_found(lobby, staff):
    health_after(lobby, honest(150, players=10))
    staff.post(playlist_url(lobby, "evaluate"))
    run_waiting_jobs()
    above, folded = staff.get(playlist_url(lobby, "health")).text.split("<details>")
    assert ("Log loss" in above, "Log loss" in folded) == (False, True)
