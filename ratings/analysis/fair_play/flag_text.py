"""Say what a flag shows. Give the evidence, and accuse nobody."""

from collections.abc import Callable, Iterable, Sequence
from math import exp, floor, log10
from statistics import fmean
from typing import NamedTuple

from django.utils.text import get_text_list

from ratings.analysis.fair_play.detectors.trading import alternations
from ratings.models import Flag, Player

Kind = Flag.Kind
RAREST_SAID = 1_000_000
INNOCENT_REASONS = {
    Kind.FARMING: "A coach and a pupil, or two friends who play only each other, would look the same.",
    Kind.TRADING: "Friends who play a long series against each other can look the same.",
    Kind.THROWING: "A bad night, a poor connection or somebody else at the keyboard would look the same.",
    Kind.CARRYING: "Two friends who simply play well together would look the same.",
    Kind.LEAVING: "A poor connection, or a game that crashes, would look the same.",
    Kind.UNDERRATED: "This may be a second account, or just a good player who is new here.",
}


class People(NamedTuple):
    players: list[Player]
    others: list[Player]

    @property
    def everybody(self) -> list[Player]:
        return list(dict.fromkeys([*self.players, *self.others]))


def people_in(flags: Sequence[Flag]) -> list[People]:
    ids = {player for flag in flags for player in (*flag.players, *flag.others)}
    players = Player.objects.select_related("merged_into").in_bulk(ids)

    def people(listed: Iterable[int]) -> list[Player]:
        return list(dict.fromkeys(players[pk].person for pk in listed))

    return [People(people(flag.players), people(flag.others)) for flag in flags]


def summary(flag: Flag, people: People, name_of: Callable[[Player], str] = str) -> str:
    """Say what happened, how unlikely that is, and how many points it moved."""
    who, others = (get_text_list(list(map(name_of, group)), "and") for group in people)
    times = min(RAREST_SAID, exp(min(flag.rarity, 20)))
    # The figure is only a bound, so it is rounded down to one digit.
    power = 10 ** floor(log10(times))
    rarity = f"Chance alone gives such a run less than once in {times // power * power:,.0f} times."
    verb = "gained" if flag.points > 0 else "lost"
    points = f"{name_of(people.players[0])} {verb} {abs(flag.points):,.0f} points in these matches."
    return f"{_what_happened(flag, who, others)} {rarity} {points}"


def _what_happened(flag: Flag, who: str, others: str) -> str:
    outcomes = [step["outcome"] for step in flag.steps]
    matches = len(outcomes)
    foretold = fmean(step["chance"] for step in flag.steps)
    # In a free-for-all, an outcome is the share of the field that finished behind.
    is_field = any(outcome not in (0, 0.5, 1) for outcome in outcomes)
    won = f"won {outcomes.count(1)} of {matches} matches"
    record = f"finished ahead of {fmean(outcomes):.0%} of the field in {matches} matches" if is_field else won
    expected = f"{foretold:.0%}" if is_field else f"{foretold * matches:.0f} wins"
    match flag.kind:
        case Kind.FARMING:
            return f"{who} {won} against {others}, who met hardly anybody else in that time."
        case Kind.TRADING:
            changes = f"the winner changed {alternations(outcomes)} times"
            return f"{who} met {others} {matches} times and hardly anybody else, and {changes}."
        case Kind.THROWING:
            return f"{who} {record}, where their earlier rating foretold {expected}."
        case Kind.CARRYING:
            apart = f"{flag.figures['won_apart']:.0%} of their {flag.figures['apart']} recent matches without them"
            return f"{who} {record} beside {others}, who was rated much higher, and won {apart}."
        case Kind.LEAVING:
            usual = f"the playlist's players leave {flag.figures['usual']:.0%} or fewer"
            return f"{who} left {matches} of {flag.figures['played']} matches, where {usual}."
    return f"As a newcomer, {who} {record}, where a newcomer's rating foretold {expected}."
