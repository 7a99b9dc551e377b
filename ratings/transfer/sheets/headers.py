"""What a header suggests alone. `proposing` weighs that against the other headers and the cells."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

from anyascii import anyascii


class Hint(NamedTuple):
    # A column's meaning, or else "who", "score", "place" or "finisher" for the side in `whose`.
    kind: str
    # A side's number, "winner", "loser", "opponent" or "own".
    whose: str = ""
    # The words that name the side. The columns of team-mates have the same ones.
    family: str = ""
    # Whether the column holds one of a side's several players.
    is_member: bool = False


_WHOLE_HEADERS = {
    "date": "date played playedat playedon datetime dateandtime timestamp when day",
    "time": "time kickoff starttime",
    "match_id": "matchid gameid raceid matchno matchnum matchnumber gameno gamenum gamenumber raceno racenumber",
    "label": "match game race",
    "id": "id no nr number",
    "player_key": "playerkey",
    "placement": "placement place finish finishposition finishingposition finalposition",
    "rank": "rank position pos",
    "result": "result outcome ftr won win wl winloss wld winlossdraw",
    "status": "status note notes comment comments remark remarks",
    "draw": "draw drawn tie tied isdraw",
    "participation": "participation",
    "leaver": "leaver left quit abandoned",
    "kills": "kills",
    "deaths": "deaths",
    "adr": "adr",
    "stat": "assists damage headshots mvps saves healing",
    "stats": "otherstats",
    "party": "party partyid",
    "character": "character hero",
    "role": "siderole",
    "set_scores": "setscores",
    "hidden": "hidden",
    "map": "map mapname surface",
    "neutral": "neutral isneutral neutralground neutralvenue neutralsite",
    "venue": "venue ground location site",
    "tags": "tags",
}
_HINTS = {header: Hint(kind) for kind, headers in _WHOLE_HEADERS.items() for header in headers.split()} | {
    "fthg": Hint("score", "1"),
    "ftag": Hint("score", "2"),
    "runnerup": Hint("finisher", "2"),
    **dict.fromkeys(("last", "lastplace"), Hint("finisher", "last")),
    "wonby": Hint("who", "winner", "winner"),
    **dict.fromkeys(("displayname", "nickname", "username", "driver", "name"), Hint("who", "own", "player")),
    **dict.fromkeys(("teamid", "team", "teamname", "side"), Hint("who", "own", "team")),
}
_SIDES = {
    word: whose
    for whose, words in {
        "1": "home host hosts white red challenger",
        "2": "away visitor visitors visiting guest guests black blue defender challenged",
        "winner": "winner winners winning",
        "loser": "loser losers losing",
        "opponent": "opponent opponents opp opposition versus vs against",
    }.items()
    for word in words.split()
}
_NUMBERS = {"one": "1", "two": "2", "three": "3", "four": "4", "a": "1", "b": "2", "c": "3", "d": "4"}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_SCORE = {"score", "scores", "goals", "points", "pts", "sets", "games", "legs", "frames"}
_PLACE = {"place", "placement", "finish"}
_FILLERS = {"name", "names", "s", "final", "total", "for", "of", "the"}
_PARTNER = {"partner", "teammate", "mate"}
_MEMBER = {"player", "players", "p", "offense", "offence", "defense", "defence", "attack", "front", "back"} | _PARTNER
_ALSO_PLAYED = {"with", "and", "others", "rest", "alsoplayed", "alsoran", "otherplayers", "last", "runnerup"}
_TEAM = {"team", "side", "t", "pair"}
_SUMS = {"total", "totals", "sum", "average", "avg", "mean", "count", "players", "unnamed"}
_TIMES = {"year", "month", "week", "season", "session", "round", "rounds", "turns", "table"}
_LENGTHS = {"duration", "minutes", "mins", "hours", "length"}
_LONG_WORDS = [word for word in {*_SIDES, *_SCORE, *_MEMBER, *_TEAM, "name"} if len(word) > 3]
_COMPOUND_PART = re.compile(f"({'|'.join(sorted(_LONG_WORDS, key=len, reverse=True))})")


def plain(header: str) -> str:
    """Return the header without letter case, spacing and punctuation, which do not change its meaning."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", header).casefold())


def words_of(header: str) -> list[str]:
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", anyascii(header[:200]))]
    return [part for word in words for part in _split_compound(word)]


def could_be_a_name(header: str) -> bool:
    return any(map(str.isalpha, header)) and (_SUMS | _TIMES | _LENGTHS).isdisjoint(words_of(header))


def suggests_players(header: str) -> bool:
    words = set(words_of(header))
    vocabulary = {*_SIDES, *_MEMBER, *_FILLERS, *_NUMBERS, *_TEAM, "w", "l"}
    is_of_a_member = words & _MEMBER or any(map(str.isdecimal, words))
    return bool(
        words & _PARTNER
        or plain(header) in _ALSO_PLAYED
        or (is_of_a_member and all(word in vocabulary or word.isdecimal() for word in words))
    )


@lru_cache(maxsize=4096)
def hint_of(header: str) -> Hint | None:
    if hint := _HINTS.get(plain(header)):
        return hint
    words = [word for word in words_of(header) if word not in _FILLERS]
    text = " ".join(words)
    if "date" in words:
        return Hint("some date")
    if finisher := re.fullmatch(rf"(?:(\d\d?) (?:st|nd|rd|th)|({'|'.join(_ORDINALS)}))(?: place)?", text):
        return Hint("finisher", finisher[1] or str(_ORDINALS.index(finisher[2]) + 1))
    without_set = re.sub(r"\b(?:(?:set|game) \d|\d (?:st|nd|rd|th) (?:set|game))\b", "", text).split()
    kind = "who"
    if without_set != words or _SCORE.intersection(words):
        kind = "score"
    elif _PLACE.intersection(words):
        kind = "place"
    return _side_hint(kind, [_NUMBERS.get(word, word) for word in without_set if word not in _SCORE | _PLACE])


def _side_hint(kind: str, words: list[str]) -> Hint | None:
    named = [word for word in words if word in _SIDES]
    numbers = [word for word in words if word.isdecimal()]
    if len(named) > 1 or len(numbers) > 2 or set(words) - {*named, *numbers} - _MEMBER - _TEAM:
        return None
    is_member = not _MEMBER.isdisjoint(words)
    is_team = not _TEAM.isdisjoint(words)
    if named:
        family = named[0].removesuffix("s")
        if is_team and not is_member and not numbers:
            family += " team"
        return Hint(kind, _SIDES[named[0]], family, is_member or bool(numbers))
    if not numbers:
        return Hint(kind, "own", "player", not _PARTNER.isdisjoint(words)) if words or kind == "score" else None
    if not 1 <= int(numbers[0]) <= 64 or (kind == "who" and not is_member and not is_team):
        return None
    # "Player 2 of team 1" names its side last.
    side = next((after for word, after in pairwise(words) if word in _TEAM and after.isdecimal()), numbers[0])
    if is_team:
        return Hint(kind, str(int(side)), "team's player" if is_member or len(numbers) > 1 else "team", is_member)
    return Hint(kind, str(int(side)), "player", len(numbers) > 1 or not _PARTNER.isdisjoint(words))


def _split_compound(word: str) -> list[str]:
    """Split a word such as “hometeam” into its parts, if all of them are known words."""
    parts = [part for part in _COMPOUND_PART.split(word) if part]
    return parts if all(_COMPOUND_PART.fullmatch(part) or part in _NUMBERS for part in parts) else [word]
