"""The fields that a spreadsheet can hold, and the headers that people give them."""

import re


def plain(header: str) -> str:
    """Letter case, spacing and punctuation say nothing about a header's meaning."""
    return re.sub(r"[\W_]+", "", header.casefold())


def _of_side(*names: str) -> tuple[list[str], list[str]]:
    """The headers of one side's name and of its score, given ways to say which side."""
    sides = [
        f"{a}{b}" for name in names for noun in ("team", "player", "side", "p") for a, b in ((noun, name), (name, noun))
    ]
    sides += [name for name in names if len(name) > 3]
    scores = [
        f"{a}{b}"
        for name in (*names, *sides)
        for noun in ("score", "goals", "points", "pts")
        for a, b in ((noun, name), (name, noun))
    ]
    return [*sides, *(f"{side}name" for side in sides)], scores


_FIRST, _FIRST_SCORE = _of_side("1", "a", "one", "home", "white")
_SECOND, _SECOND_SCORE = _of_side("2", "b", "two", "away", "black", "visitor")
_WINNER, _WINNER_SCORE = _of_side("winner", "winning")
_LOSER, _LOSER_SCORE = _of_side("loser", "losing")

_SHARED = {
    "date": ["playedat", "playedon", "played", "matchdate", "gamedate", "dateplayed", "datetime", "timestamp", "when"],
    "time": ["kickoff", "starttime"],
    "match_id": ["gameid", "matchno", "matchnumber", "gameno", "gamenumber"],
}
PER_MATCH = {
    **_SHARED,
    "match_id": [*_SHARED["match_id"], "id"],
    "side_1": _FIRST,
    "side_2": _SECOND,
    "score_1": [*_FIRST_SCORE, "fthg"],
    "score_2": [*_SECOND_SCORE, "ftag"],
    "score": ["finalscore"],
    "winner": [*_WINNER, "wonby"],
    "loser": _LOSER,
    "winner_score": _WINNER_SCORE,
    "loser_score": _LOSER_SCORE,
    "result": ["outcome", "ftr"],
}
PER_PLAYER = {
    **_SHARED,
    "match_id": [*_SHARED["match_id"], "match", "game", "race", "raceid"],
    "player_key": [],
    "player": ["name", "playername", "displayname", "nickname", "username", "driver"],
    "side": ["team", "teamname", "teamid"],
    "placement": ["place", "position", "pos", "rank", "finish"],
    "score": ["teamscore", "sidescore", "points", "goals"],
    "result": ["outcome", "won", "win"],
    "participation": [],
    "leaver": ["left", "quit", "abandoned"],
    "kills": [],
    "deaths": [],
    "adr": [],
    "hidden": [],
}
FIELDS = sorted({*PER_MATCH, *PER_PLAYER})
# Read as player 1 against player 2, these files would lose their other players without a word.
THIRD_PLAYER = {"player3", "p3", "playerc", "team3", "teamc", "winner2", "partner", "partner1"}
