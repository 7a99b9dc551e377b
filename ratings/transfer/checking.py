"""Deciding what a file would add to a playlist. A dry run stops here, and an import stages the outcome."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import msgspec

from integrations import database
from integrations.database import as_json
from playlists.defining import check_fits
from playlists.models import Generation, Playlist
from playlists.rules import Rules, read_rules
from ratings.corrections.merging import add_alias
from ratings.engines import engine_for
from ratings.filing.resends import people_by_id, same_result
from ratings.filing.submissions import check_suits
from ratings.ledger.applying import Adjustment
from ratings.ledger.match_ids import id_on_record
from ratings.ledger.reading import entries_on_record
from ratings.ledger.results import decode_result
from ratings.ledger.roster import aliases_of, look_up, player_by_key
from ratings.ledger.rule_book import RuleBook
from ratings.models import Entry
from ratings.models.players import STAND_IN
from ratings.models.times import microseconds
from ratings.transfer.problems import BadFile, at_place
from ratings.transfer.records import (
    AdjustmentLine,
    CloseLine,
    ErasedLine,
    FlagLine,
    MatchLine,
    MergeLine,
    Placed,
    Record,
    RulesLine,
    keys_in,
    times_in,
)

CHUNK_RECORDS = 1000
CHUNK_KEYS = 10_000


@dataclass
class Report:
    matches: int = 0
    players: int = 0
    duplicates: int = 0
    adjustments: int = 0
    closes: int = 0
    merges: int = 0
    hidden: int = 0
    banned: int = 0
    rule_versions: int = 0

    @property
    def adds_anything(self) -> bool:
        return any(
            (self.matches, self.adjustments, self.closes, self.merges, self.hidden, self.banned, self.rule_versions)
        )

    def summary(self) -> str:
        extras = {
            "adjustment": self.adjustments,
            "season close": self.closes,
            "merge": self.merges,
            "hidden player": self.hidden,
            "banned player": self.banned,
            "rule version": self.rule_versions,
        }
        added = [f"{_counted(self.matches, 'match', 'es')} among {_counted(self.players, 'player')}"]
        added += [_counted(count, what) for what, count in extras.items() if count]
        replaced = " The file's rules replace the playlist's own." if self.rule_versions else ""
        return f"{', '.join(added)}. Already there: {_counted(self.duplicates, 'match', 'es')}.{replaced}"


def _counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{count} {noun}{'' if count == 1 else plural}"


def in_chunks(records: Iterable[Placed]) -> Iterator[list[Placed]]:
    stream = iter(records)
    while True:
        chunk, keys = [], 0
        for placed in islice(stream, CHUNK_RECORDS):
            chunk.append(placed)
            keys += len(keys_in(placed[1]))
            if keys > CHUNK_KEYS:
                break
        if not chunk:
            return
        yield chunk


class Checker:
    def __init__(self, playlist: Playlist, generation: Generation) -> None:
        self.playlist = playlist
        self.entries = entries_on_record(generation)
        self.rule_book = RuleBook.of(generation)
        self.report = Report()
        # Only an empty playlist takes a file's rules for its own; any other must already have them.
        self.adopts_rules = not self.entries.exists()
        self.versions: dict[int, tuple[Rules, int]] = {}
        self.erased: set[str] = set()
        self._now = database.clock()
        self._past_the_heading = False
        self._results: dict[str, str] = {}
        self._rematches: Counter[str] = Counter()
        self._keys: set[str] = set()
        self._aliases = aliases_of(playlist.owner_id)

    def new_records(self, chunk: list[Placed]) -> list[Record]:
        """Refuses what is wrong, and drops what the playlist already has."""
        kept = []
        for place, record in chunk:
            with at_place(place):
                if self._is_new(record):
                    kept.append((place, record))
        filed = self._filed_before([(place, each) for place, each in kept if isinstance(each, MatchLine)])
        self.report.duplicates += len(filed)
        new = []
        for _, record in kept:
            if isinstance(record, MatchLine) and record.match_id in filed:
                continue
            if isinstance(record, MergeLine) and not self._is_new_merge(record):
                continue
            self.report.matches += isinstance(record, MatchLine)
            self._keys.update(() if isinstance(record, MergeLine | FlagLine) else keys_in(record))
            new.append(record)
        self.report.players = len(self._keys)
        return new

    def _is_new(self, record: Record) -> bool:
        for field, when in times_in(record).items():
            if microseconds(when) > self._now:
                raise BadFile(f"{field} is in the future. Times are Unix seconds, not milliseconds.")
        if isinstance(record, ErasedLine):
            if self._past_the_heading and not STAND_IN.fullmatch(record.player.strip()):
                raise BadFile("Lines of kind erased must come before all others.")
            self.erased.add(record.player.strip())
            return False
        if isinstance(record, RulesLine):
            self._read_heading(record)
            return False
        self._past_the_heading = True
        # A spreadsheet has no way to declare them.
        self.erased.update(filter(STAND_IN.fullmatch, keys_in(record)))
        if isinstance(record, MergeLine):
            return True
        if isinstance(record, FlagLine):
            return self._is_new_flag(record)
        if self.versions and record.rules_version not in (None, *self.versions):
            raise BadFile("rulesVersion is not one that the file declares.")
        return self._is_new_in_file(record) if isinstance(record, MatchLine) else self._is_new_entry(record)

    def _read_heading(self, record: RulesLine) -> None:
        if self._past_the_heading:
            raise BadFile("Lines of kind rules must come before all others.")
        rules = read_rules(record.settings, within="settings")
        if any(
            version >= record.version or other.model != rules.model for version, (other, _) in self.versions.items()
        ):
            raise BadFile("Rule versions must rise, and be of one model.")
        self.versions[record.version] = (rules, microseconds(record.since))
        if self.adopts_rules:
            check_fits(rules, self.playlist.teams)
            self.report.rule_versions += 1
        elif all(rule_set.rules != rules for rule_set in self.rule_book.rule_sets):
            raise BadFile(
                "The playlist has a history of its own and has never had these rules. "
                "Import into an empty playlist, or delete the file's rules lines to use the playlist's."
            )

    def _is_new_in_file(self, match: MatchLine) -> bool:
        # A match that an export stamped was accepted once, and may be one that a re-rating left unrated.
        if not (self.versions and match.rules_version):
            adopted = [rules for rules, _ in self.versions.values() if self.adopts_rules]
            engine = engine_for(adopted[-1] if adopted else self.rule_book.rule_sets[-1].rules)
            for lineup in match.lineups():
                check_suits(engine, lineup.result(dict.fromkeys(lineup.player_keys(), 0)))
        fingerprint = _fingerprint(match)
        if match.match_id is None:
            # Counting equal rows keeps a real rematch, and gives each the same id when the file comes again.
            self._rematches[fingerprint] += 1
            match.match_id = f"import-{fingerprint}-{self._rematches[fingerprint]}"
        match.match_id = id_on_record(self.playlist.pk, match.match_id, match.player_keys())
        if match.match_id not in self._results:
            self._results[match.match_id] = fingerprint
            return True
        if self._results[match.match_id] != fingerprint:
            raise BadFile(f"The match id {match.match_id} stands earlier in the file for another match.")
        self.report.duplicates += 1
        return False

    def _is_new_entry(self, record: CloseLine | AdjustmentLine) -> bool:
        at = microseconds(record.at)
        is_close = isinstance(record, CloseLine)
        bodies = self.entries.filter(at=at, kind=Entry.Kind.CLOSE if is_close else Entry.Kind.ADJUSTMENT)
        if isinstance(record, AdjustmentLine) and record.player not in self.erased:
            player_id = look_up(self.playlist.owner_id, [record.player]).ids.get(record.player)
            adjusted = [
                msgspec.json.decode(body, type=Adjustment).player for body in bodies.values_list("body", flat=True)
            ]
            # As with a match, an erased player could be anybody.
            known = player_id in adjusted or len(people_by_id(adjusted)) < len(set(adjusted))
        else:
            known = bodies.exists()
        self.report.closes += is_close and not known
        self.report.adjustments += not is_close and not known
        return not known

    def _is_new_flag(self, line: FlagLine) -> bool:
        player = player_by_key(self.playlist.owner_id, line.player)
        is_new = not (player and getattr(player.merged_into or player, line.flag))
        setattr(self.report, line.flag, getattr(self.report, line.flag) + is_new)
        return is_new

    def _is_new_merge(self, merge: MergeLine) -> bool:
        if merge.source in self.erased:
            # Stand-ins mean nothing outside their file, so this matters only to what the file itself adds.
            is_new = merge.source in self._keys
        else:
            roster = look_up(self.playlist.owner_id, [merge.source, merge.into])
            # Refuses now, before anything is staged, what the merge itself would.
            is_new = len(roster.ids) < 2 or bool(
                add_alias(self.playlist.owner_id, self._aliases, roster.ids[merge.source], roster.ids[merge.into])
            )
        self.report.merges += is_new
        return is_new

    def _filed_before(self, matches: list[tuple[str, MatchLine]]) -> set[str | None]:
        rows = self.entries.filter(match_id__in=[match.match_id for _, match in matches])
        filed = {match_id: decode_result(body) for match_id, body in rows.values_list("match_id", "body")}
        known = [(place, match) for place, match in matches if match.match_id in filed]
        roster = look_up(self.playlist.owner_id, {key for _, match in known for key in match.player_keys()})
        sent_people = {key: roster.person(key) for key in roster.ids}
        filed_people = people_by_id(list({player for result in filed.values() for player in result.players()}))
        for place, match in known:
            if not same_result(filed[match.match_id], filed_people, match, sent_people):
                raise BadFile(f"{place}: The playlist has a different result under the match id {match.match_id}.")
        return set(filed)


def _fingerprint(match: MatchLine) -> str:
    scores = match.scores or [0.0] * len(match.sides)
    sides = sorted(
        (place, score, sorted((each.player, each.participation, each.leaver) for each in side))
        for place, score, side in zip(match.placements, scores, match.sides, strict=True)
    )
    return hashlib.sha256(as_json([microseconds(match.played_at), sides]).encode()).hexdigest()[:20]
