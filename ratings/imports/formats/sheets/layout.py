"""What each column of a sheet means, and the few choices that go with that."""

import re
from functools import cached_property

from msgspec import Struct

from ratings.imports.formats.sheets.headers import plain

UNREAD, IGNORE = "", "ignore"
_SHARED = {
    "date": "The date",
    "time": "The time of day",
    "match_id": "The match's number or id",
    "status": "Whether it was abandoned",
    "score": "The score, or a set's",
    "result": "The result: win, loss or draw, or who won",
    IGNORE: "Nothing that matters, and no player",
}
_PER_MATCH = {
    "winner": "The winner, or one of them",
    "loser": "The loser, or one of them",
    "winner_score": "The winner's score",
    "loser_score": "The loser's score",
    "draw": "Whether it was a draw",
}
_PER_PLAYER = {
    "player": "The row's one player",
    "player_key": "The row's player's key",
    "label": "Which game of that day",
    "side": "The player's team",
    "placement": "The player's place",
    "participation": "How much the player played",
    "leaver": "Whether the player left",
    "kills": "Kills",
    "deaths": "Deaths",
    "adr": "Damage a round",
    "hidden": "Whether the player is hidden",
}
_NUMBERED = {
    "side": "A player of side {}",
    "score": "Side {}'s score",
    "place": "Side {}'s place",
    "finisher": "Who came in place {}",
}
_REPEATABLE = re.compile(r"(side|score|finisher)_\d+|(winner|loser)(_score)?|score|status|ignore|")


def meanings(sides: int) -> dict[str, str]:
    """Each with its words, for a sheet of up to so many sides."""
    numbered = {
        f"{kind}_{number}": words.format(number) for kind, words in _NUMBERED.items() for number in range(1, sides + 1)
    }
    return _SHARED | _PER_MATCH | numbered | _PER_PLAYER


def meaning_called(name: str) -> str | None:
    return next((meaning for meaning in meanings(64) if plain(meaning) == plain(name)), None)


class Layout(Struct, frozen=True, kw_only=True, dict=True):
    # Column by column.
    meanings: tuple[str, ...]
    time_zone: str = "UTC"
    date_order: str = "dmy"
    # For a sheet that has none.
    date: str = ""
    # Whether "Ann & Bo" is two players.
    joined: bool = False
    # Whether a result of 1, 0 or 0.5 is the first side's points. Otherwise 1 and 2 name the winner.
    result_is_points: bool = False
    # Whether players of one place or result are team-mates, where no column gives their teams.
    level_are_team: bool = False
    lowest_wins: bool = False

    @cached_property
    def columns(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for index, meaning in enumerate(self.meanings):
            found.setdefault(meaning, []).append(index)
        return found

    @property
    def is_per_player(self) -> bool:
        return bool(self.columns.keys() & {"player", "player_key"})

    def numbered(self, kind: str) -> list[int]:
        return sorted(int(found[1]) for each in self.columns if (found := re.fullmatch(rf"{kind}_(\d+)", each)))

    @cached_property
    def sides(self) -> list[str]:
        """The meanings that hold a match's players, side by side."""
        for kind in ("side", "finisher"):
            if numbers := self.numbered(kind):
                return [f"{kind}_{number}" for number in numbers]
        return ["player"] if self.is_per_player else [each for each in ("winner", "loser") if each in self.columns]

    def what_is_missing(self) -> str | None:
        held = self.columns.keys()
        if self.is_per_player:
            return None if held & {"placement", "result", "score"} else "each player's place, result or score"
        if len(self.sides) < 2:
            return {"winner": "the loser", "loser": "the winner"}.get(
                "".join(self.sides), "the other side" if self.sides else "the players"
            )
        numbers = self.numbered("side")
        if (
            numbers
            and not held & {"winner", "result", "score"}
            and numbers not in (self.numbered("score"), self.numbered("place"))
        ):
            return "who won: a winner, a result, or a score or a place for each side"
        return None

    def what_clashes(self) -> list[int]:
        """Columns that cannot all be read as they are said to be."""
        for meaning, indexes in self.columns.items():
            if indexes[1:] and (not _REPEATABLE.fullmatch(meaning) or (meaning == "score" and self.is_per_player)):
                return indexes
        numbers = self.numbered("side")
        if self.is_per_player:
            allowed = {*_SHARED, *_PER_PLAYER}
        elif numbers:
            allowed = {*_SHARED, *_PER_MATCH, *self.sides}
            allowed |= {f"{kind}_{n}" for kind in ("score", "place") if self.numbered(kind) == numbers for n in numbers}
            allowed -= {"score", "result", "winner_score", "loser_score"} if numbers[2:] else set()
        elif self.numbered("finisher"):
            allowed = {"date", "time", "match_id", "status", IGNORE, *self.sides}
            allowed |= {
                f"score_{n}" for n in self.numbered("finisher") if self.numbered("score") == self.numbered("finisher")
            }
        else:
            allowed = {*_SHARED, *_PER_MATCH}
        return [index for index, meaning in enumerate(self.meanings) if meaning not in allowed | {UNREAD}]
