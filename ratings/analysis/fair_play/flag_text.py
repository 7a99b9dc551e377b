"""Say what a flag shows. Give the evidence, and accuse nobody."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from django.utils.text import get_text_list

from ratings.models import Flag, Player

Kind = Flag.Kind
INNOCENT_REASONS = {
    Kind.FARMING: "Friends of very different skill, or a coach and a pupil, would look the same.",
    Kind.TRADING: "Friends who swap the better half of the map after each match would look the same.",
    Kind.THROWING: "A bad night, a poor connection or somebody else at the keyboard would look the same.",
    Kind.CARRYING: "Two friends who simply play well together would look the same.",
    Kind.LEAVING: "A poor connection, or a game that crashes, would look the same.",
    Kind.PADDING: "A new role, or a new way to play that earns more of these stats, would look the same.",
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
    """Say what happened, and how many points it moved. Every number is a fact about the flag's matches."""
    players, others = ([name_of(player) for player in group] for group in people)
    verb = "gained" if flag.points > 0 else "lost"
    points = f"{players[0]} {verb} {abs(flag.points):,.0f} rating points in these matches."
    return " ".join([_results(flag, players, others), *_circumstances(flag, others), points])


def _results(flag: Flag, players: list[str], other_players: list[str]) -> str:
    who, others = get_text_list(players, "and"), get_text_list(other_players, "and")
    outcomes = [step["outcome"] for step in flag.steps]
    matches = len(outcomes)
    foretold = fmean(step["chance"] for step in flag.steps)
    record = f"won {outcomes.count(1)} of {matches} matches"
    expected = f"{foretold * matches:.0f}"
    # In a free-for-all, an outcome is the share of the field that finished behind.
    if any(outcome not in (0, 0.5, 1) for outcome in outcomes):
        record = f"finished ahead of {fmean(outcomes):.0%} of the field in {matches} matches"
        expected = f"{foretold:.0%}"
    match flag.kind:
        case Kind.FARMING:
            return f"{who} {record} against {others}."
        case Kind.TRADING:
            changes = sum(abs(after - before) == 1 for before, after in pairwise(outcomes))
            return f"{who} {record} against {others}, and the winner changed {changes} times."
        case Kind.THROWING:
            return f"{who} {record}, where their earlier rating foretold {expected}."
        case Kind.CARRYING:
            apart = f"{flag.figures['won_apart']:.0%} of their {flag.figures['apart']} recent matches without them"
            return f"{who} {record} beside {others}, who was rated much higher, and won {apart}."
        case Kind.LEAVING:
            return f"{who} left {matches} of {flag.figures['played']} matches."
        case Kind.PADDING:
            return f"{who} {record}, where the ratings foretold {expected}."
    return f"As a newcomer, {who} {record}, where a newcomer's rating foretold {expected}."


def _circumstances(flag: Flag, others: list[str]) -> Iterator[str]:
    forms = [step["form"] for step in flag.steps if step.get("form") is not None]
    if flag.kind in (Kind.FARMING, Kind.TRADING) and "played" in flag.figures:
        yield f"{others[0]} played {flag.figures['played']} matches in all in that time."
    elif forms and flag.kind == Kind.THROWING:
        yield f"Their stats were below their side's average in {sum(form < 0 for form in forms)} of them."
    elif forms and flag.kind in (Kind.PADDING, Kind.UNDERRATED):
        yield f"Their stats were above their side's average in {sum(form > 0 for form in forms)} of them."
    if flag.kind == Kind.UNDERRATED:
        yield f"They ended with a rating of {flag.steps[-1]['rating']:.0f}."
