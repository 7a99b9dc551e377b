"""Random histories, written in every layout, come back as the same matches or as a question, and never as others."""

import csv
import random
from collections import Counter
from io import BytesIO, StringIO
from itertools import chain

import pytest

from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.options import ImportOptions
from ratings.transfer.problems import Problems, Question
from ratings.transfer.sheets.matches import SheetFindings
from tests.support.marks import only_once
from tests.support.sheets import in_short

pytestmark = [pytest.mark.slow, only_once]

NAMES = ["Ada", "Bix", "Cato", "Dara Lee", "Éno", "Fen O'Hara", "Gus", "Hal"]


def random_match(dice, number, sides, size):
    names = dice.sample(NAMES, sides * size)
    scores = dice.sample(range(22), sides)
    return {
        "no": number,
        "date": f"2024-03-{13 + number // 3}",
        "sides": [names[n::sides] for n in range(sides)],
        "scores": scores,
    }


def won_first(match):
    return sorted(match["sides"], key=lambda side: -match["scores"][match["sides"].index(side)])


def in_columns(prefixes, sides):
    return {
        prefix.format(n + 1): name for prefix, side in zip(prefixes, sides, strict=True) for n, name in enumerate(side)
    }


def per_player(match, **columns):
    places = [sorted(match["scores"], reverse=True).index(score) + 1 for score in match["scores"]]
    return [
        {
            "Game ID": match["no"],
            "Player": name,
            **{header: value(index, places[index], match["scores"][index]) for header, value in columns.items()},
        }
        for index, side in enumerate(match["sides"])
        for name in side
    ]


def verdict(match, first, second):
    return first if match["scores"][0] > match["scores"][1] else second


# Each with the sides and sizes that it can hold, and its rows for one match.
LAYOUTS = {
    "team columns": (
        [2],
        [1, 2, 3],
        lambda m, d: [
            in_columns(["Team 1 Player {}", "Team 2 Player {}"], m["sides"])
            | {"Team 1 Score": m["scores"][0], "Team 2 Score": m["scores"][1]}
        ],
    ),
    "colours": (
        [2],
        [1, 2],
        lambda m, d: [in_columns(["red_{}", "blue_{}"], m["sides"]) | {"Winner": verdict(m, "Red", "Blue")}],
    ),
    "winners": ([2], [1, 2], lambda m, d: [in_columns(["Winner {}", "Loser {}"], won_first(m))]),
    "joined": (
        [2],
        [1, 2, 3],
        lambda m, d: [
            {
                "Home": d.choice([" & ", "/", " and ", ", ", " + "]).join(m["sides"][0]),
                "Away": " & ".join(m["sides"][1]),
                "Score": "{}-{}".format(*m["scores"]),
            }
        ],
    ),
    "winner's score first": (
        [2],
        [1],
        lambda m, d: [
            {
                "P1": m["sides"][0][0],
                "P2": m["sides"][1][0],
                "Winner": won_first(m)[0][0],
                "Score": "{}:{}".format(*sorted(m["scores"], reverse=True)),
            }
        ],
    ),
    "sets": (
        [2],
        [1],
        lambda m, d: [
            {"Home": m["sides"][0][0], "Away": m["sides"][1][0], "Sets": verdict(m, "11-3 2-11 11-9", "11-3 2-11 9-11")}
        ],
    ),
    "chess": (
        [2],
        [1],
        lambda m, d: [{"White": m["sides"][0][0], "Black": m["sides"][1][0], "Result": verdict(m, "1", "0")}],
    ),
    "opponents": (
        [2],
        [1, 2],
        lambda m, d: [in_columns(["Player {}", "Opponent {}"], m["sides"]) | {"Result": verdict(m, "Won", "Lost")}],
    ),
    "unknown partners": (
        [2],
        [2],
        lambda m, d: [dict(zip(["Winner", "With", "Loser", "And"], chain(*won_first(m)), strict=True))],
    ),
    "many players": (
        [3, 4, 5],
        [1],
        lambda m, d: [in_columns(["Player {}", "Points {}"], [[*chain(*m["sides"])], m["scores"]])],
    ),
    "finishers": (
        [3, 4],
        [1],
        lambda m, d: [dict(zip(["1st", "2nd", "3rd", "4th"], chain(*won_first(m)), strict=False))],
    ),
    "teams by player": (
        [2, 3],
        [1, 2],
        lambda m, d: per_player(m, Team=lambda side, place, score: "ABC"[side], Place=lambda side, place, score: place),
    ),
    "scores by player": ([2, 4], [1], lambda m, d: per_player(m, Score=lambda side, place, score: score)),
    "results by player": (
        [2],
        [1, 2],
        lambda m, d: per_player(m, Result=lambda side, place, score: "WL"[place - 1], Rank=lambda *_: d.randint(1, 9)),
    ),
}
EXTRAS = {
    "Court": lambda dice: dice.randint(1, 4),
    "Notes": lambda dice: dice.choice(["", "close, and long", "rain"]),
    "Umpire": lambda dice: dice.choice(NAMES),
    "Season": lambda dice: "2024",
    "Round": lambda dice: dice.choice(["SF", "F", "1"]),
    "Venue": lambda dice: dice.choice(["Home", "Hall"]),
    "Minutes": lambda dice: dice.randint(20, 60),
}


def written(dice, layout):
    sides, sizes, rows_of = LAYOUTS[layout]
    shape = dice.choice(sides), dice.choice([size for size in sizes if size * max(sides) <= len(NAMES)])
    matches = [random_match(dice, number, *shape) for number in range(dice.choice([3, 6, 20]))]
    extras = dice.sample(sorted(EXTRAS), dice.randrange(4))
    rows = [
        {"Date": match["date"], **row, **{each: EXTRAS[each](dice) for each in extras}}
        for match in matches
        for row in rows_of(match, dice)
    ]
    writer = csv.DictWriter(text := StringIO(), dice.sample(list(rows[0]), len(rows[0])), delimiter=dice.choice(",;\t"))
    text.write(dice.choice(["", "", "Club results\n\n"]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue(), [in_short(match["sides"], [-score for score in match["scores"]]) for match in matches]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_history_comes_back_the_same_or_gets_a_question(db, layout):
    outcomes = Counter()
    for seed in range(60):
        text, expected = written(random.Random(seed), layout)
        file = HistoryFile.read(BytesIO(text.encode()), ImportOptions())
        try:
            read = [
                match
                for _, match in file.records("app:1", ImportOptions(), SheetFindings(), Problems(), lambda _: None)
            ]
        except Question:
            outcomes["asked"] += 1
            continue
        assert [
            in_short([[each.name for each in side] for side in match.sides], match.placements) for match in read
        ] == expected, text
        outcomes["read"] += 1
    assert outcomes["asked"] == 60 if layout == "unknown partners" else outcomes["read"] >= 20, outcomes
