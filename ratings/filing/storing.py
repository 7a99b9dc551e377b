"""Store and rate matches in one transaction, with as many statements for 128 players as for two."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import msgspec
from msgspec import Struct

from integrations import database
from integrations.api import nonces
from integrations.database import as_json
from integrations.times import NEVER
from playlists.lookup import no_playlist, playlists
from playlists.models import BEGINNING_OF_TIME, Generation, stored_rules
from ratings.engines import AnyEngine, engine_for
from ratings.engines.base import Result
from ratings.events import announcing
from ratings.events.facts import EventRow, as_row, write_events
from ratings.filing import late_results
from ratings.filing.answers import Filed, answer, current_standings
from ratings.filing.submissions import Submission, check_suits
from ratings.ledger import sql, storage
from ratings.ledger.applying import NO_STARTS, UNRATED, Position, Starts, apply_match
from ratings.ledger.match_ids import masked
from ratings.ledger.results import encode_result, with_aliases
from ratings.ledger.roster import DatedName, Roster, enrol, remember_names, write_dated_names
from ratings.ledger.rule_book import RuleBook
from ratings.ledger.starts import ratings_elsewhere, starts_in, stored_starts
from ratings.models import Start
from ratings.models.ledger import WAITING
from ratings.models.standings import ChangeRow, Standing

AnswerMaker = Callable[[], Filed]

_write_outcome = database.JointWriter(storage.write_standings, storage.write_changes, write_events, nonces.write_spent)


class Filer(NamedTuple):
    owner_id: int
    actor: str
    # Lift the limit on how long ago a match may have been played.
    any_age: bool


class FiledBefore(Exception):
    """Raised to roll the transaction back, so that a resend cannot create an erased player again."""


class MustGoAlone(Exception):
    """A late result reads the stored ratings, so it cannot follow matches whose ratings are not written yet."""


def store_matches(
    filer: Filer,
    submissions: Sequence[Submission],
    spent: Sequence[nonces.RequestNonce] = (),
    *,
    locks_players: bool = True,
) -> list[AnswerMaker]:
    """Store and rate the matches in order, or raise.

    Matches of several playlists could deadlock on their players' locks, so hold the owner's lock exclusively instead.
    """
    by_playlist = defaultdict[str, list[Submission]](list)
    for submission in submissions:
        by_playlist[submission.playlist].append(submission)
    outcome = _Outcome()
    is_alone = len(submissions) == 1
    filings = {
        slug: _Filing(filer, slug, matches, outcome, is_alone=is_alone, locks_players=locks_players)
        for slug, matches in by_playlist.items()
    }
    answers = [filings[submission.playlist].finish(submission) for submission in submissions]
    outcome.write(spent)
    return answers


class _Match(Struct):
    """A match as it goes into the ledger. Its claim sets `entry_id` and `at`."""

    # Merged players are replaced here, but the ledger gets the result as it was filed.
    result: Result
    played_at: int | None
    engine: AnyEngine
    # Only a replay can rate a late result that waits.
    waits: bool
    entry_id: int = 0
    at: int = 0


class _Outcome:
    """The rows that the matches produce, gathered so that each table is written once."""

    def __init__(self) -> None:
        self.standings: dict[tuple[int, int], Standing] = {}
        self.changes: list[ChangeRow] = []
        self.events: list[EventRow] = []
        self.current_names: dict[int, DatedName] = {}
        self.past_names: dict[int, DatedName] = {}
        self.other_names: set[tuple[int, str]] = set()

    def add_name(self, person: int, name: DatedName, *, is_current: bool) -> None:
        earlier = self.current_names.get(person) or self.past_names.get(person)
        if earlier and earlier.name != name.name:
            self.other_names.update([(person, earlier.name), (person, name.name)])
        if is_current:
            self.current_names[person] = name
            self.past_names.pop(person, None)
        elif person not in self.past_names or self.past_names[person].at <= name.at:
            self.past_names[person] = name

    def write(self, spent: Sequence[nonces.RequestNonce]) -> None:
        if self.current_names:
            write_dated_names(self.current_names, is_current=True)
        if self.past_names:
            write_dated_names(self.past_names)
        if self.other_names:
            remember_names(self.other_names)
        _write_outcome(list(self.standings.values()), self.changes, self.events, nonces.rows_for(spent))


class _Filing:
    """Read one playlist's rules and standings, and claim its matches. Then call `finish` for each."""

    def __init__(
        self,
        filer: Filer,
        slug: str,
        submissions: list[Submission],
        outcome: _Outcome,
        *,
        is_alone: bool,
        locks_players: bool,
    ) -> None:
        self.filer = filer
        self.outcome = outcome
        self.is_alone = is_alone
        keys = list(dict.fromkeys(key for submission in submissions for key in submission.player_keys()))
        # A separate statement from the owner's lock, so that it sees rules published during the wait for that lock.
        rows = sql.OPEN_FILING(filer.owner_id, as_json(keys if locks_players else []), slug)
        if not rows:
            raise no_playlist(slug)
        self.playlist_id, self.watermark, self.generation_id, self.season, self.rule_set_id = rows[0][:5]
        settings_json, locked_players = rows[0][5:7]
        self.engine = engine_for(stored_rules(settings_json))
        if locks_players:
            self.roster = Roster.of(msgspec.json.decode(locked_players))
            if len(self.roster.ids) < len(keys):
                self.roster = enrol(filer.owner_id, keys, self.roster)
                database.lock_players(map(self.roster.person, keys))
        else:
            self.roster = enrol(filer.owner_id, keys)
        people = set(map(self.roster.person, keys))
        self.standings, last_entry_at = storage.read_standings(self.playlist_id, self.generation_id, people)
        self.matches = self._claim(submissions, last_entry_at)

    @cached_property
    def now(self) -> int:
        return database.clock()

    def _claim(self, submissions: list[Submission], last_entry_at: dict[int, int]) -> dict[str, _Match]:
        """Add the matches to the ledger, and return them by id. Raise if the playlist already has one of the ids."""
        not_before = max([self.watermark, *last_entry_at.values()]) + 1
        matches = {}
        rows = []
        for submission in submissions:
            as_filed = submission.result(self.roster.ids)
            result = with_aliases(as_filed, self.roster.aliases)
            players = result.players()
            played_at = None
            rule_set_id = self.rule_set_id
            engine = self.engine
            waits = False
            if submission.played_at is not None:
                played_at = late_results.time_in_the_past(submission.played_at, self.now)
            if played_at is not None:
                latest_entry = max(last_entry_at.get(player, BEGINNING_OF_TIME) for player in players)
                rule_set_id, engine, waits = self._rules_at(played_at, latest_entry)
            # A match without a time comes after every time that a later match of this filing can name.
            last_entry_at |= dict.fromkeys(players, NEVER if played_at is None else played_at)
            match_id = submission.match_id
            added = WAITING if waits else self.generation_id
            matches[match_id] = _Match(result, played_at, engine, waits)
            rows.append((match_id, masked(match_id), encode_result(as_filed), rule_set_id, added, played_at))
        claimed = sql.CLAIM_MATCHES(self.playlist_id, as_json(rows), not_before)
        if len(claimed) < len(submissions):
            raise FiledBefore
        for match_id, entry_id, at in claimed:
            matches[match_id].entry_id = entry_id
            matches[match_id].at = at
        return matches

    def finish(self, submission: Submission) -> AnswerMaker:
        match = self.matches[submission.match_id]
        keys = submission.player_keys()
        # These checks follow the claim, so that a resend is a duplicate even if the rules have changed since.
        check_suits(match.engine, match.result)
        if match.played_at is not None and not self.filer.any_age:
            late_results.check_recent(match.played_at, self.now)
        for key, name in submission.names().items():
            self.outcome.add_name(
                self.roster.person(key), DatedName(name, match.at), is_current=match.played_at is None
            )
        starts = self._starts(match, keys) if match.engine.starts_from else NO_STARTS
        if match.waits:
            return self._leave_to_a_job(match.entry_id, keys)
        return partial(self._answer, match, keys, self._rate(match, starts))

    def _starts(self, match: _Match, keys: list[str]) -> Starts:
        """Return the starts of the match's newcomers, and store those that are new."""
        people = {self.roster.ids[key]: self.roster.person(key) for key in keys}
        newcomers = {player: person for player, person in people.items() if person not in self.standings}
        starts = stored_starts(self.playlist_id, self.generation_id, newcomers)
        unstarted = {player: person for player, person in newcomers.items() if player not in starts}
        for player, rating in ratings_elsewhere(self.filer.owner_id, match.engine.starts_from, unstarted).items():
            starts[player] = Start.objects.create(
                playlist_id=self.playlist_id,
                player_id=player,
                added=self.generation_id,
                at=match.at,
                **rating._asdict(),
            )
        return starts_in(starts, newcomers, self.roster.aliases, match.at)

    def _rules_at(self, played_at: int, latest_entry: int) -> tuple[int, AnyEngine, bool]:
        """Return the rules of a match's time, with their engine, and whether only a replay can rate the match."""
        if played_at >= latest_entry and played_at > self.watermark:
            return self.rule_set_id, self.engine, False
        if not self.is_alone:
            raise MustGoAlone
        if played_at > self.watermark:
            return self.rule_set_id, self.engine, True
        generation = Generation.objects.get(pk=self.generation_id)
        rule_book = RuleBook.of(generation)
        rule_set_id, engine = rule_book.applied_to(rule_book.in_force(played_at))
        waits = played_at < latest_entry or not late_results.is_open_at(generation, rule_book, played_at)
        return rule_set_id, engine, waits

    def _rate(self, match: _Match, starts: Starts) -> list[ChangeRow]:
        position = Position(self.playlist_id, self.generation_id, match.at, match.entry_id, self.season)
        changes = apply_match(match.engine, match.result, self.standings, position, starts)
        for row in changes:
            if row.kind != UNRATED:
                self.outcome.standings[self.playlist_id, row.player_id] = self.standings[row.player_id]
        self.outcome.changes += changes
        # An event is dated by its filing, even if the match was played earlier.
        now = match.at if match.played_at is None else self.now
        for fact in announcing.of_a_filing(match.engine, match.result, changes):
            self.outcome.events.append(as_row(fact, self.filer.owner_id, self.playlist_id, now))
        return changes

    def _leave_to_a_job(self, entry_id: int, keys: list[str]) -> AnswerMaker:
        job = late_results.request_rating(
            owner_id=self.filer.owner_id, playlist_id=self.playlist_id, entry_id=entry_id, actor=self.filer.actor
        )
        people = {key: self.roster.person(key) for key in keys}
        standings = current_standings(playlists().get(pk=self.playlist_id), people)
        return partial(answer, self.engine.rules, self.season, standings, {}, self.roster.public_ids, job)

    def _answer(self, match: _Match, keys: list[str], changes: list[ChangeRow]) -> Filed:
        key_of = dict(zip(match.result.players(), keys, strict=True))
        by_key = {key_of[row.player_id]: row for row in changes}
        # A history row holds the standing after this match, which a later match of the batch may have changed.
        rated = {key: row for key, row in by_key.items() if row.kind != UNRATED}
        return answer(self.engine.rules, self.season, rated, by_key, self.roster.public_ids)
