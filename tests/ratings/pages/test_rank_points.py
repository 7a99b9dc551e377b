"""What players read on a ladder with rank points."""

import random
import re

import pytest

from playlists.rules.base import Division
from ratings.ui.badges import colours_of
from tests.support.lobby import MODELS
from tests.support.marks import only_once
from tests.support.pages import crawl, home, match_page, named, player_page, text_of

pytestmark = only_once


def ladder(new_lobby, **settings):
    lobby = new_lobby(**{"preset": "duel", "placementGames": 2, "seasonLength": "manual"} | settings)
    lobby.owner.playlists.update(published=True)
    return lobby


def test_a_player_from_placement_to_a_new_season(new_lobby, client):
    lobby = ladder(new_lobby)
    ann, bo = named("Ann"), named("Bo")
    lobby.play(ann, bo)
    assert "1 of 2 placement games" in text_of(client.get(player_page(lobby, "ann")))
    assert "Ann 1 placement game left" in text_of(client.get(home(lobby)))

    points = round(lobby.play(ann, bo)["standings"]["ann"]["score"])
    page = text_of(client.get(player_page(lobby, "ann")))
    assert f"{points} points Bronze {1100 - points} more points to reach Silver." in page
    assert f"That was the last placement game, and the points begin at {points}, in Bronze." in page

    lobby.close_season()
    after = round(800 + 0.75 * (points - 800))
    assert "Reset for season 2" in (page := text_of(client.get(player_page(lobby, "ann"))))
    assert f"−{points - after} {after}" in page
    assert "points then move toward 800" in text_of(client.get(f"{home(lobby)}how/"))


@pytest.mark.parametrize("is_shown", [False, True])
def test_the_rating_is_on_no_page_unless_the_owner_shows_it(new_lobby, client, is_shown):
    lobby = ladder(new_lobby, showSkill=is_shown)
    seeds = [{"player": key, "rating": 7000, "deviation": 300, "games": 20} for key in ("ann", "bo")]
    lobby.correct("rating/seed", scale="as_is", players=seeds)
    lobby.play("ann", "bo", matchId="first")
    lobby.play("ann", "bo")
    lobby.correct("rating/void", matchId="first")
    lobby.close_season()
    lobby.correct("rating/season/finalize", season=1)
    rating = str(int(lobby.rating("ann")))
    showing = {url for url, page in crawl(client).items() if re.search(rf"\b{rating}\b", page.text)}
    assert {home(lobby), player_page(lobby, "ann")} <= showing if is_shown else not showing


def test_a_correction_is_told_in_points(new_lobby, client):
    lobby = ladder(new_lobby, placementGames=0)
    first = lobby.play("ann", "bo")["standings"]["ann"]["score"]
    second = lobby.play("bo", "ann", matchId="wrong")["standings"]["ann"]["score"]
    lobby.correct("rating/void", matchId="wrong")
    assert f"That took the points from {second:.0f} to {first:.0f}." in text_of(client.get(player_page(lobby, "ann")))


@pytest.mark.parametrize("model", MODELS)
def test_the_parts_of_every_sentence_add_up_to_the_change(new_lobby, client, model):
    lobby = ladder(new_lobby, model=model, placementGames=1)
    dice = random.Random(3)
    sums = 0
    for number in range(25):
        seats = [{"player": key, "leaver": dice.random() < 0.1} for key in dice.sample("abcde", 4)]
        filed = lobby.play(seats[:2], seats[2:], matchId=str(number))["standings"]
        sentences = re.findall('<p class="why">(.*?)</p>', client.get(match_page(lobby, str(number))).text)
        for seat, sentence in zip(seats, sentences, strict=True):
            standing = filed[seat["player"]]
            change = round(standing["score"] - standing["scoreBefore"])
            if standing["scoreBefore"]:
                assert f"{'gained' if change > 0 else 'dropped'} {abs(change)} point" in sentence
            if parts := re.search(r": (\S+) (?:for the result|as for a defeat), and (\S+) ", sentence):
                assert sum(int(part.replace("−", "-")) for part in parts.groups()) == change
                sums += 1
    assert sums > 10


def test_a_promotion_is_announced_and_a_past_season_keeps_its_badge(new_lobby, client):
    lobby = ladder(new_lobby)
    lobby.correct("rating/seed", players=[{"player": key, "rating": 1450, "deviation": 60, "games": 9} for key in "ab"])
    lobby.play("a", "b", matchId="up")
    lobby.close_season()
    assert "gained 20 points. Promoted to Platinum." in text_of(client.get(match_page(lobby, "up")))
    page = text_of(client.get(player_page(lobby, "a")))
    assert "Reset for season 2 Moved down to Gold." in page
    assert "Season 1 Platinum" in page


def test_a_player_reads_why_they_lost_less(new_lobby, client):
    lobby = ladder(new_lobby, placementGames=0)
    lobby.play("a b", ["c", {"player": "d", "leaver": True}], matchId="left")
    page = text_of(client.get(match_page(lobby, "left")))
    assert "dropped 10 points: it would have been −20, but a team-mate left." in page
    assert "Left early, and dropped 30 points: −20 as for a defeat, and −10 for leaving." in page


def test_the_calculator_takes_points_and_names_the_promotion_at_stake(new_lobby, client):
    lobby = ladder(new_lobby)
    page = text_of(client.get(f"{home(lobby)}how/", {"ours": "1390", "theirs": "1390", "result": "win"}))
    assert "1390 → 1410 +20" in page
    assert "At stake: +20 for a win, which reaches Platinum, and −20 for a loss." in page


def test_stray_free_for_alls_leave_a_duel_ladders_records_alone(new_lobby, client):
    lobby = ladder(new_lobby)
    for sides in ["ab"] * 3 + ["abc"] * 2:
        lobby.play(*sides)
    assert "First places" not in text_of(client.get(home(lobby)))
    for _ in range(2):
        lobby.play(*"abc")
    assert "First places" in text_of(client.get(home(lobby)))


def test_a_division_has_the_colour_of_its_name_or_else_one_of_its_own():
    names = ["Wood", "Bronze", "Gold II", "Legend"]
    colours = colours_of(tuple(Division(name, start) for start, name in enumerate(names)))
    assert colours == {"Wood": "silver", "Bronze": "bronze", "Gold II": "gold", "Legend": "platinum"}
