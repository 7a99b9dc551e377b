"""However a sheet is edited, replacing it gives what a fresh import gives, and an undo gives what was there before."""

import os
import random

import pytest

from tests.support.lobby import MODELS
from tests.support.sheets import matches_of, results_of

SEEDS = int(os.environ.get("ANY_EDIT_SEEDS", 6))
NAMES = ["Ann", "Bo", "Cy", "Di", "Ed"]
DAYS = ["2023-12-30", "2024-03-01", "2024-03-08", "2024-04-05"]


class Sheet:
    """Its few players, days and scores make many rows alike, and put many on one evening."""

    def __init__(self, dice, numbering):
        self.dice, self.numbering = dice, numbering
        self.last_number = 0
        self.rows = [self.new_row() for _ in range(12)]

    def new_row(self):
        self.last_number += 1
        winner, loser = self.dice.sample(NAMES, 2)
        score = self.dice.choice(["3-0", "3-1"])
        return {"number": self.last_number, "day": self.dice.choice(DAYS), "result": f"{winner},{loser},{score}"}

    def edit(self):
        rows, dice = self.rows, self.dice
        index = dice.randrange(len(rows))
        match dice.choice(["change", "add", "copy", "remove", "move", "redate", "redate an evening"]):
            case "change":
                rows[index]["result"] = self.new_row()["result"]
            case "add":
                rows.insert(index, self.new_row())
            case "copy":
                rows.insert(dice.randrange(len(rows)), rows[index] | {"number": self.new_row()["number"]})
            case "remove" if len(rows) > 4:
                del rows[index]
            case "move":
                rows.insert(dice.randrange(len(rows)), rows.pop(index))
            case "redate":
                rows[index]["day"] = dice.choice(DAYS)
            case "redate an evening":
                old, new = dice.sample(DAYS, 2)
                self.rows = [row | {"day": new} if row["day"] == old else row for row in rows]

    def text(self):
        lines = ["match no,date,winner,loser,score"]
        for position, row in enumerate(self.rows, 1):
            number = position if self.numbering == "by position" else row["number"]
            lines.append(f"{number},{row['day']},{row['result']}")
        return "\n".join(line.partition(",")[2] if self.numbering == "none" else line for line in lines)


def state(lobby):
    seasons = [season["number"] for season in lobby.read("rating/seasons")["seasons"]]
    boards = [sorted(repr(row | {"player": 0}) for row in lobby.board(season=season)) for season in seasons]
    return results_of(lobby), [(match["playedAt"], match["scores"]) for match in matches_of(lobby)], boards


@pytest.mark.parametrize("seed", range(SEEDS))
def test_replacing_equals_a_fresh_import_and_an_undo_brings_back_the_one_before(new_lobby, seed):
    dice = random.Random(seed)
    sheet = Sheet(dice, ["none", "by position", "for good"][seed % 3])
    rules = {"model": dice.choice(MODELS), "placementGames": 0, "seasonLength": dice.choice(["manual", "quarterly"])}
    lobby = new_lobby(**rules)
    lobby.import_file(sheet.text())
    earlier = []
    for _ in range(5):
        before = state(lobby)
        for _ in range(dice.randint(1, 5)):
            sheet.edit()
        imports = lobby.owner.corrections.count()
        lobby.import_file(sheet.text(), "--replace", "--mirrored=no")
        fresh = new_lobby(**rules)
        fresh.import_file(sheet.text(), "--mirrored=no")
        assert (state(lobby), lobby.differences()) == (state(fresh), [])
        if lobby.owner.corrections.count() > imports:
            earlier.append(before)
        if earlier and dice.random() < 0.3:
            lobby.command("undo_import")
            assert state(lobby) == earlier.pop()
    while earlier:
        lobby.command("undo_import")
        assert (state(lobby), lobby.differences()) == (earlier.pop(), [])
