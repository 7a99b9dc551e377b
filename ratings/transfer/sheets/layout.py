import re
from functools import cached_property

from msgspec import Struct

from ratings.transfer.sheets.headers import plain

UNREAD = ""
IGNORE = "ignore"
_DETAILS = {
    "map": "The map, arena or surface",
    "neutral": "Whether the ground was neutral",
    "venue": "The venue, which may be “neutral”",
    "tag": "A tag, named by its header",
    "tags": "Tags, as an export writes them",
}
_SHARED = {
    "date": "The date",
    "time": "The time of day",
    "match_id": "The match's number or id",
    "status": "Whether it was abandoned",
    "score": "The score, or a set's",
    "result": "The result: win, loss or draw, or who won",
    **_DETAILS,
    IGNORE: "Ignore it: it holds no player or result",
}
_PER_MATCH = {
    "winner": "The winner, or one of them",
    "loser": "The loser, or one of them",
    "winner_score": "The winner's score",
    "loser_score": "The loser's score",
    "draw": "Whether it was a draw",
}
_PER_COLUMN = {"player_score": "The score or place of the player in its header"}
_PER_PLAYER = {
    "player": "The row's one player",
    "player_key": "The player's key",
    "label": "Which game of that day",
    "side": "The player's team",
    "placement": "The player's place",
    "participation": "How much the player played",
    "leaver": "Whether the player left",
    "kills": "Kills",
    "deaths": "Deaths",
    "adr": "Average damage per round",
    "stat": "Another stat, named by its header",
    "stats": "Other stats, as an export writes them",
    "party": "The party that the player came in",
    "character": "The character that the player chose",
    "role": "The role of the player's side",
    "set_scores": "The side's points in each set",
    "hidden": "Whether the player is hidden",
}
_NUMBERED = {
    "side": "A player of side {}",
    "score": "Side {}'s score",
    "place": "Side {}'s place",
    "finisher": "Who came in place {}",
}
_REPEATABLE = re.compile(
    r"(side|score|finisher)_\d+|(winner|loser)(_score)?|score|player_score|status|stat|tag|venue|ignore|"
)


def meanings(sides: int) -> dict[str, str]:
    numbered = {
        f"{kind}_{number}": words.format(number) for kind, words in _NUMBERED.items() for number in range(1, sides + 1)
    }
    return _SHARED | _PER_MATCH | numbered | _PER_PLAYER | _PER_COLUMN


def meaning_called(name: str) -> str | None:
    return next((meaning for meaning in meanings(64) if plain(meaning) == plain(name)), None)


def columns_by_meaning(meaning_of: dict[int, str]) -> dict[str, list[int]]:
    columns: dict[str, list[int]] = {}
    for index, meaning in meaning_of.items():
        columns.setdefault(meaning, []).append(index)
    return columns


class Layout(Struct, frozen=True, kw_only=True, dict=True):
    # One for each column, in order.
    meanings: tuple[str, ...]
    time_zone: str = "UTC"
    date_order: str = "dmy"
    # For every row of a sheet that has no date column.
    date: str = ""
    # If true, "Ann & Bo" is two players.
    joined: bool = False
    # If true, "Lee, Ann" is one name, even where "&" joins team-mates.
    surname_first: bool = False
    # If true, a name that fills a side twice is one player. If None, the user has not said.
    doubled_is_single: bool | None = None
    # If true, a result of 1, 0 or 0.5 is the first side's points. Otherwise 1 and 2 name the winner.
    result_is_points: bool = False
    # If true, players with the same place or result are team-mates, unless a column gives their teams.
    level_are_team: bool = False
    lowest_wins: bool = False

    @cached_property
    def columns(self) -> dict[str, list[int]]:
        return columns_by_meaning(dict(enumerate(self.meanings)))

    def indexes(self, *meanings: str) -> list[int]:
        return [index for meaning in meanings for index in self.columns.get(meaning, ())]

    @property
    def is_per_player(self) -> bool:
        return bool(self.columns.keys() & {"player", "player_key"})

    @property
    def is_per_column(self) -> bool:
        return "player_score" in self.columns

    def numbered(self, kind: str) -> list[int]:
        """Return the numbers in meanings such as side_1 and side_2, where `kind` is the word before them."""
        return sorted(int(match[1]) for name in self.columns if (match := re.fullmatch(rf"{kind}_(\d+)", name)))

    @cached_property
    def sides(self) -> list[str]:
        """Return the meanings of the columns that hold a match's players, one for each side."""
        for kind in ("side", "finisher"):
            if numbers := self.numbered(kind):
                return [f"{kind}_{number}" for number in numbers]
        return ["player"] if self.is_per_player else [side for side in ("winner", "loser") if side in self.columns]

    def what_is_missing(self) -> str | None:
        held = self.columns.keys()
        if self.is_per_column:
            return None if len(self.columns["player_score"]) > 1 else "the scores of a second player"
        if self.is_per_player:
            return None if held & {"placement", "result", "score"} else "each player's place, result or score"
        if len(self.sides) < 2:
            if not self.sides:
                return "the players"
            return {"winner": "the loser", "loser": "the winner"}.get(self.sides[0], "the other side")
        numbers = self.numbered("side")
        every_side_has_a_result = numbers in (self.numbered("score"), self.numbered("place"))
        if numbers and not held & {"winner", "result", "score"} and not every_side_has_a_result:
            return "who won: a winner, a result, or a score or a place for each side"
        return None

    def what_clashes(self) -> list[int]:
        """Return the indexes of the columns whose meanings cannot be used together with the others."""
        for meaning, indexes in self.columns.items():
            if len(indexes) > 1 and (not _REPEATABLE.fullmatch(meaning) or (meaning == "score" and self.is_per_player)):
                return indexes
        numbers = self.numbered("side")
        if self.is_per_column:
            allowed = {"date", "time", "match_id", "status", "winner", IGNORE, *_DETAILS, *_PER_COLUMN}
        elif self.is_per_player:
            allowed = {*_SHARED, *_PER_PLAYER}
        elif numbers:
            allowed = {*_SHARED, *_PER_MATCH, *self.sides}
            allowed |= {f"{kind}_{n}" for kind in ("score", "place") if self.numbered(kind) == numbers for n in numbers}
            if len(numbers) > 2:
                allowed -= {"score", "result", "winner_score", "loser_score"}
        elif self.numbered("finisher"):
            allowed = {"date", "time", "match_id", "status", IGNORE, *_DETAILS, *self.sides}
            if self.numbered("score") == self.numbered("finisher"):
                allowed |= {f"score_{number}" for number in self.numbered("finisher")}
        else:
            allowed = {*_SHARED, *_PER_MATCH}
        return [index for index, meaning in enumerate(self.meanings) if meaning not in allowed | {UNREAD}]
