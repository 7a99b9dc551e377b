"""Read the events of MatchZy 0.8, a Counter-Strike 2 plugin."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from msgspec import Meta, Struct, field, to_builtins

from integrations.api import decoding, wire
from integrations.refusal import invalid
from ratings.connectors.matchzy.reports import MAX_ROUNDS, MAX_SIDE, Ended, PlayerInRound, Report, Round, Started
from ratings.models.names import tidy

BOTS = ("0", "")
_STEAM_ID = re.compile(r"7656\d{13}|STEAM_\d:\d:\d+|U:1:\d+")

Count = Annotated[int, Meta(ge=-1_000_000, le=1_000_000)]


class _Stats(Struct, omit_defaults=True):
    kills: Count = 0
    deaths: Count = 0
    damage: Count = 0
    # MatchZy sends other stats too, but always as 0.
    assists: Count | None = None
    headshot_kills: Count | None = None
    utility_damage: Count | None = None
    enemies_flashed: Count | None = None
    score: Count | None = None
    mvp: Count | None = None
    two_kills: Count | None = field(default=None, name="2k")
    three_kills: Count | None = field(default=None, name="3k")
    four_kills: Count | None = field(default=None, name="4k")
    five_kills: Count | None = field(default=None, name="5k")
    one_against_one: Count | None = field(default=None, name="1v1")
    one_against_two: Count | None = field(default=None, name="1v2")


class _Player(Struct):
    steamid: Annotated[str, Meta(max_length=64)] | int
    name: str | None = None
    stats: _Stats | None = None


class _Team(Struct):
    score: Annotated[int, Meta(ge=0, le=MAX_ROUNDS)]
    players: Annotated[list[_Player], Meta(max_length=MAX_SIDE)] | None = None


class _MapEvent(Struct):
    matchid: Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | Annotated[str, wire.text(40)]
    map_number: Annotated[int, Meta(ge=0, le=1000)]


class _ScoreEvent(_MapEvent):
    team1: _Team
    team2: _Team


def read_event(event: Any, key_of: Callable[[str], str]) -> Report | None:
    if event["event"] == "going_live":
        return Report(_label(decoding.convert(event, _MapEvent)), Started())
    if event["event"] not in ("round_end", "map_result"):
        return None
    parsed = decoding.convert(event, _ScoreEvent)
    # `winner` says team2 in a draw, so it is never read.
    scores = parsed.team1.score, parsed.team2.score
    if event["event"] == "map_result":
        return Report(_label(parsed), Ended(scores))
    if sum(scores) > MAX_ROUNDS:
        raise invalid("team1.score and team2.score", f"must add up to at most {MAX_ROUNDS}")
    if not any(scores):
        return None
    return Report(_label(parsed), Round(scores, (_people(parsed.team1, key_of), _people(parsed.team2, key_of))))


def _label(event: _MapEvent) -> str:
    return f"Match {event.matchid}, map {event.map_number + 1}"


def _people(team: _Team, key_of: Callable[[str], str]) -> list[PlayerInRound]:
    people = []
    for player in team.players or ():
        account = str(player.steamid)
        stats = player.stats or _Stats()
        if account not in BOTS:
            name = player.name or ""
            # Some players use their SteamID as their name, and an account id must never be stored.
            name = "" if name == account or _STEAM_ID.search(name) else tidy(name.replace("\0", ""))[:64]
            others = to_builtins(stats)
            kills, deaths, damage = (max(0, others.pop(counter, 0)) for counter in ("kills", "deaths", "damage"))
            people.append(PlayerInRound(key_of(account), name, kills, deaths, damage, others))
    return sorted(people, key=lambda person: person.key)
