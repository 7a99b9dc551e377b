"""A club night as it stands: its rounds, with merges and corrections applied, and its table of results."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.engines.base import LOSS, WIN, outcome_of
from ratings.ledger.entries import entries_on_record
from ratings.models import Night, Player, RecordingLink
from ratings.models.nights import Round, Sides
from ratings.queries.matches import MatchRecord, match_records

MOST_MATCHES = 400


class Fixture(NamedTuple):
    """A match that a round proposed. Rounds and tables count from 1."""

    round: int
    table: int
    sides: list[list[Player]]
    result: MatchRecord | None
    # The latest match of the same sides from before the round, of which this one is a rematch.
    follows: MatchRecord | None

    @property
    def address(self) -> str:
        """Names its players too, so that a phone with an old round cannot open another match."""
        players = ".".join(player.public_id[:6] for side in self.sides for player in side)
        return f"{self.round}.{self.table}.{players}"


@dataclass
class Tally:
    player: Player
    games: int = 0
    wins: int = 0
    losses: int = 0
    # The player's sides scored this much more than their opponents.
    lead: float = 0

    @property
    def draws(self) -> int:
        return self.games - self.wins - self.losses

    @property
    def order(self) -> tuple[float, ...]:
        return -self.wins, self.losses, -self.lead


class Tonight:
    """Read it within a snapshot."""

    def __init__(self, night: Night, playlist: Playlist) -> None:
        self.night = night
        rounds = night.rounds
        ids = {*night.present, *(player for each in rounds for player in (*each.playing, *each.resting))}
        self._people = {pk: row.person for pk, row in Player.objects.select_related("merged_into").in_bulk(ids).items()}
        self.rounds = [
            Round(each.after_entry, [(self._ids(a), self._ids(b)) for a, b in each.matches], self._ids(each.resting))
            for each in rounds
        ]
        self._people |= {person.pk: person for person in self._people.values()}
        recorded = entries_on_record(playlist.generation).filter(recording__link=night.pk, pk__gt=night.after_entry)
        records = match_records(playlist, list(recorded.order_by("-id")[:MOST_MATCHES]))
        self.results = [record for record in reversed(records) if not record.voided]

    @cached_property
    def present(self) -> list[Player]:
        people = dict.fromkeys(self._people[player] for player in self.night.present)
        return [person for person in people if not (person.erased or person.banned)]

    @cached_property
    def fixtures(self) -> list[Fixture]:
        """A result belongs to the latest round before it that proposed its sides."""
        by_sides = defaultdict(list)
        for record in self.results:
            by_sides[_as_set(_sides_of(record))].append(record)
        fixtures = []
        for number, drawn in reversed(list(enumerate(self.rounds, 1))):
            for table, sides in enumerate(drawn.matches, 1):
                records = by_sides[_as_set(sides)]
                later = [record for record in records if record.entry.pk > drawn.after_entry]
                del records[len(records) - len(later) :]
                people = [[self._people[player] for player in side] for side in sides]
                fixtures.append(Fixture(number, table, people, next(iter(later), None), next(reversed(records), None)))
        return self._with_substitutes(fixtures)

    def _with_substitutes(self, fixtures: list[Fixture]) -> list[Fixture]:
        """A match also counts as played if somebody who sat out took one player's place."""
        proposed = {fixture.result for fixture in fixtures}
        spare = [record for record in self.results if record not in proposed]
        for index, fixture in enumerate(fixtures):
            drawn = self.rounds[fixture.round - 1]
            expected = {player.pk for side in fixture.sides for player in side}
            for record in spare:
                played = {player for side in _sides_of(record) for player in side}
                has_one_substitute = len(played ^ expected) == 2 and len(played.difference(drawn.playing)) == 1
                if not fixture.result and record.entry.pk > drawn.after_entry and has_one_substitute:
                    fixtures[index] = fixture._replace(result=record)
                    spare.remove(record)
                    break
        return fixtures

    @property
    def everybody(self) -> list[Player]:
        """Those who are here, and those who were in a round."""
        return [person for person in dict.fromkeys(self._people.values()) if not (person.erased or person.banned)]

    @property
    def this_round(self) -> list[Fixture]:
        return [fixture for fixture in self.fixtures if fixture.round == len(self.rounds)]

    @property
    def overdue(self) -> list[Fixture]:
        """The matches of the round before that have no result."""
        return [fixture for fixture in self.fixtures if fixture.round == len(self.rounds) - 1 and not fixture.result]

    @property
    def can_be_drawn_again(self) -> bool:
        return bool(self.rounds) and not any(fixture.result for fixture in self.this_round)

    def meetings(self, rounds: int) -> list[Sides]:
        """Return the matches of the first so many rounds, and those that people arranged by themselves."""
        proposed = {fixture.result for fixture in self.fixtures}
        own = [_sides_of(record) for record in self.results if record not in proposed and len(record.sides) == 2]
        return [*(sides for drawn in self.rounds[:rounds] for sides in drawn.matches), *((a, b) for a, b in own)]

    @cached_property
    def table(self) -> list[Tally]:
        tallies: dict[Player, Tally] = {}
        for record in self.results:
            result = record.result
            for index, side in enumerate(record.sides):
                outcome = outcome_of(index, result.placements)
                for part in side:
                    tally = tallies.setdefault(part.person, Tally(part.person))
                    tally.games += 1
                    tally.wins += outcome == WIN
                    tally.losses += outcome == LOSS
                    if result.scores and len(result.scores) == 2:
                        tally.lead += result.scores[index] - result.scores[1 - index]
        return sorted(tallies.values(), key=lambda tally: tally.order)

    def _ids(self, players: list[int]) -> list[int]:
        return [self._people[player].pk for player in players]


def tonight_of(link: RecordingLink) -> Tonight | None:
    night = Night.objects.under_way().filter(link=link).first()
    return Tonight(night, playlists().get(pk=link.playlist_id)) if night else None


def _sides_of(record: MatchRecord) -> list[list[int]]:
    return [[part.person.pk for part in side] for side in record.sides]


def _as_set(sides: Sides | list[list[int]]) -> frozenset[frozenset[int]]:
    return frozenset(map(frozenset, sides))
