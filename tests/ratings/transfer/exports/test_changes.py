"""Ratings before and after each match, and the manual's recipe that keeps a copy of them."""

import csv
import random
import re
import time
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError

from tests.support.api import erase
from tests.support.fair_play import honest
from tests.support.jobs import request_rerate, run_waiting_jobs

MANUAL = Path(__file__).parents[4] / "docs" / "warehouse.md"


def changes(lobby, since=None):
    options = [] if since is None else [f"--since={since}"]
    return list(csv.DictReader(StringIO(lobby.command("export_changes", *options))))


def test_a_row_has_the_ratings_before_and_after(lobby):
    lobby.play("a", "b", matchId="first", scores=[3, 1], map="=Dock")
    after_one = lobby.rating("a")
    lobby.play("b", "a")
    rows = changes(lobby)
    assert [(row["player_key"], row["outcome"]) for row in rows] == [("a", "W"), ("b", "L"), ("b", "W"), ("a", "L")]
    assert (rows[0]["match_id"], rows[0]["map"], rows[0]["side_score"]) == ("first", "'=Dock", "3.0")
    ratings = [float(row[f"rating_{when}"]) for row in (rows[0], rows[3]) for when in ("before", "after")]
    assert ratings == pytest.approx([1500, after_one, after_one, lobby.rating("a")])


def test_since_gives_the_later_matches_oldest_first(lobby):
    lines = honest(250, players=6)
    lobby.import_file(lines)
    since, later = lines[20]["playedAt"], [line["matchId"] for line in lines[20:]]
    rows = changes(lobby, since)
    assert [row["match_id"] for row in rows[::2]] == later
    assert changes(lobby, rows[0]["date"]) == rows
    for query in ({}, {"player": "p1"}):
        listed, cursor = [], {}
        while cursor is not None:
            page = lobby.read("rating/matches", since=since, limit=40, **query, **cursor)
            listed += [match["matchId"] for match in page["matches"]]
            cursor = {"cursor": page["next"]} if page["next"] else None
        assert listed == ([row["match_id"] for row in rows if row["player_key"] == "p1"] if query else later)
    with pytest.raises(CommandError, match="--since is Unix seconds"):
        changes(lobby, "yesterday")


def test_a_copy_that_follows_the_recipe_equals_a_fresh_export(lobby):
    recipe = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1], recipe)
    dice, lines = random.Random(1), honest(60, players=10)
    ids = [line["matchId"] for line in lines]
    moved = {name: lines[50][name] for name in ("matchId", "sides", "placements")} | {
        "playedAt": lines[5]["playedAt"] + 9
    }
    steps = [
        lambda: lobby.import_file(lines),
        lambda: lobby.play("p1", "p2"),
        lambda: lobby.correct("rating/void", matchId=ids[30]),
        lambda: lobby.play("p3", "p4", playedAt=time.time() - 4 * 86400),
        lambda: lobby.correct("player/merge", **{"from": "p5", "into": "new-key"}),
        lambda: lobby.correct("rating/amend", **moved),
        lambda: lobby.correct("rating/restore", matchId=ids[30]),
        lambda: lobby.correct("rating/void", player="p1"),
        lambda: lobby.correct("rating/adjust", player="p2", delta=40),
        lambda: request_rerate(lobby, model="elo_performance"),
        lambda: erase(lobby, player="p7"),
        lambda: lobby.command("undo_import"),
    ]
    rows, cursor, asked = [], None, []

    def export(since):
        asked.append(since)
        return changes(lobby, since)

    for step in steps:
        step()
        if dice.random() < 0.5:
            lobby.play("p8", "p9")
        run_waiting_jobs()
        rows, cursor = recipe["refresh"](rows, cursor, lobby.read, export)
        assert rows == changes(lobby)
    assert asked[2] == lines[30]["playedAt"]
