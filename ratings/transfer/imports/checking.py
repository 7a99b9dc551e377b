from collections import Counter
from collections.abc import Iterable, Iterator
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from integrations import database
from integrations.api.decoding import FieldProblem
from integrations.player_keys import looks_minted
from integrations.times import NEVER, microseconds
from playlists.models import Generation, Playlist
from ratings.filing import sameness
from ratings.filing.submissions import check_roster
from ratings.ledger.match_ids import masked, masked_ids_of
from ratings.ledger.replay import Progress
from ratings.ledger.roster import aliases_of, look_up
from ratings.models import Correction
from ratings.models.players import STAND_IN
from ratings.transfer.imports.comparing import Comparison, FileChanges
from ratings.transfer.imports.erased import ErasedPlayers
from ratings.transfer.imports.file_matches import MADE_UP, FileMatch
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.heading import Heading
from ratings.transfer.imports.namesakes import Namesakes, spellings
from ratings.transfer.imports.novelty import is_new_final, is_new_flag, is_new_merge, is_new_start
from ratings.transfer.imports.report import ImportReport
from ratings.transfer.options import ImportOptions
from ratings.transfer.problems import BadFile, Problems, without_cells
from ratings.transfer.records import (
    AdjustmentLine,
    CloseLine,
    ErasedLine,
    FinalLine,
    FlagLine,
    Line,
    LocatedRecord,
    MatchLine,
    MergeLine,
    RulesLine,
    StartLine,
    keys_in,
    times_in,
)
from ratings.transfer.sheets.matches import SheetFindings

CHUNK_RECORDS = 1000
CHUNK_KEYS = 10_000
REASONS_KEPT = 1000


class ImportChecker:
    """Check one file. Pass each of its `chunks` to `new_records`, and then call `finish`."""

    def __init__(
        self,
        playlist: Playlist,
        generation: Generation,
        file: HistoryFile,
        *,
        being_staged: Correction | None = None,
    ) -> None:
        self.playlist = playlist
        self.heading = Heading(playlist, generation)
        self.report = ImportReport()
        self.reading = SheetFindings()
        self.namesakes = Namesakes()
        self.notes_on_replacing: list[str] = []
        self.span: tuple[float, float] | None = None
        self.erased: set[str] = set()
        self.erased_players = ErasedPlayers(playlist.owner)
        self._file = file
        self.suggests_names = False
        self._remembered = ImportOptions.from_json(playlist.import_layout)
        self._problems = Problems(skip_bad_rows=file.options.skip_bad_rows)
        self._comparison = Comparison(playlist, generation, self._problems, being_staged)
        self._now = database.clock()
        self._first_at = NEVER
        # The fingerprints under each match id. A tuple takes a quarter of the memory of a set.
        self._results: dict[str, tuple[str, ...]] = {}
        self._rematches: Counter[str] = Counter()
        self._keys: set[str] = set()
        self._good_matches = 0
        # Only from good rows.
        self._keys_in_sheet: set[str] = set()
        self._masked_ids: set[str | None] = set()
        self._aliases = aliases_of(playlist.owner_id)

    def layout_to_remember(self) -> ImportOptions | None:
        if not self.reading.columns:
            return None
        return replace(
            self.reading.reusable_options,
            players=self._remembered.players | self._file.options.players | self.namesakes.player_keys,
        )

    def reasons_for_skipping(self) -> list[str]:
        return self._problems.reasons()

    def unused_options(self) -> dict[str, str]:
        options = self._file.options
        used = set(self.reading.used_options)
        if self.report.skipped_rows:
            used.add("skip_bad_rows")
        if options.players.keys() <= {*self.reading.names, *self.reading.spellings_used}:
            used.add("players")
        return options.unused(used, is_a_sheet=bool(self.reading.columns))

    def chunks(self, progress: Progress) -> Iterator[list[LocatedRecord]]:
        self.reading.time_zone = self.playlist.rules.time_zone
        self.reading.spellings = spellings(self.playlist.owner, self._remembered.players | self._file.options.players)
        records = self._file.records(
            self.playlist.owner.key_scope, self._remembered, self.reading, self._problems, progress
        )
        for number, chunk in enumerate(_in_chunks(records)):
            if self.reading.columns and not number:
                self.namesakes.resolve(
                    self.playlist.owner,
                    self.reading,
                    self._remembered.players,
                    self._file.options.players,
                    self.erased_players,
                    suggest=self.suggests_names,
                )
            yield chunk

    def new_records(self, chunk: list[LocatedRecord]) -> list[Line]:
        """Return the records that are clearly new, and collect problems. Some matches are left for `finish`."""
        # Read again for each chunk, since a player may be erased between two chunks.
        self._masked_ids = masked_ids_of(self.playlist.pk)
        self._recognize_erased(chunk)
        self._notice_minted_keys(chunk)
        checked: list[LocatedRecord] = []
        rows = []
        for place, record in chunk:
            with self._problems.collect(place, can_skip=isinstance(record, MatchLine)):
                if isinstance(record, FlagLine):
                    record.player = self.namesakes.player_keys.get(record.player, record.player)
                if not self._check_record(record):
                    continue
                if isinstance(record, MatchLine) and (row := self._as_row(place, record)):
                    rows.append(row)
                self.erased_players.blank_out(record)
                checked.append((place, record))
        new_matches = set(map(id, self._comparison.new_matches(rows)))
        new = []
        for place, record in checked:
            if isinstance(record, MatchLine) and not self._problems.is_bad(place):
                self._note_good_match(record)
            with self._problems.collect(place, can_skip=False):
                is_new = id(record) in new_matches if isinstance(record, MatchLine) else self._is_new(record)
                if is_new:
                    self._count(record)
                    new.append(record)
        return new

    def finish(self) -> FileChanges:
        self._problems.raise_any(self._good_matches)
        report = self.report
        zone = ZoneInfo(self.reading.time_zone)
        has_added = bool(report.matches or report.adjustments or report.seeds or report.closes)
        changes = self._comparison.finish(self._file.options, self._first_at, zone, has_added=has_added)
        self._problems.raise_any(self._good_matches)
        self.erased_players.learn(changes.erased_ids, self.reading.names)
        self.erased.update(self.erased_players.stand_ins())
        for line in (*changes.new, *(line for _, line in changes.edited)):
            self.erased_players.blank_out(line)
        self.notes_on_replacing = changes.notes
        report.skipped_rows = self._problems.bad_rows()
        unplayed = (f"Row {number}: the match was not played to a result." for number in self.reading.left_out)
        report.reasons = [*map(without_cells, self._problems.reasons()), *unplayed][:REASONS_KEPT]
        if report.skipped_rows:
            player_keys = self.namesakes.player_keys
            names = self.reading.names
            listed = {names[key] for key in names if player_keys.get(key, key) in self._keys_in_sheet}
            self.namesakes.new_names = [name for name in self.namesakes.new_names if name in listed]
        for record in changes.new:
            self._count(record)
        report.duplicates += changes.duplicates
        report.edited = len(changes.edited)
        report.removed = len(changes.removed)
        report.restored = len(changes.restored)
        report.reordered = len(changes.reordered)
        report.left_out = len(self.reading.left_out)
        report.recorded = len(changes.recorded)
        return changes

    def _recognize_erased(self, chunk: list[LocatedRecord]) -> None:
        # The names of a sheet have been looked at together with its namesakes.
        if not self.reading.names:
            self.erased_players.recognize_keys(record for _, record in chunk)
        self.erased.update(self.erased_players.stand_ins())

    def _note_good_match(self, match: MatchLine) -> None:
        self._good_matches += 1
        if self.reading.columns:
            self._keys_in_sheet.update(match.player_keys())
        first, last = self.span or (match.played_at, match.played_at)
        self.span = min(first, match.played_at), max(last, match.played_at)

    def _count(self, record: Line) -> None:
        self.report.count(record)
        if isinstance(record, MatchLine | AdjustmentLine):
            self._keys.update(keys_in(record))
            self.report.players = len(self._keys)

    def _notice_minted_keys(self, chunk: list[LocatedRecord]) -> None:
        if self.reading.columns or self.report.has_keys_from_elsewhere:
            return
        listed = {key for _, record in chunk if isinstance(record, MatchLine) for key in keys_in(record)}
        minted = set(filter(looks_minted, listed - self._keys))
        self.report.has_keys_from_elsewhere = len(look_up(self.playlist.owner_id, minted).ids) < len(minted)

    def _check_record(self, record: Line) -> bool:
        """Check a record. A line of the file's heading is handled here, and gives False."""
        for field, when in times_in(record).items():
            if microseconds(when) > self._now:
                raise BadFile(f"{field} is in the future. Times are Unix seconds, not milliseconds.")
        if isinstance(record, ErasedLine):
            if self.heading.has_ended and not STAND_IN.fullmatch(record.player.strip()):
                raise BadFile("Lines of kind erased must come before all others.")
            self.erased.add(record.player.strip())
            return False
        if isinstance(record, RulesLine):
            self.heading.read(record)
            if self.heading.is_adopted:
                self.report.rule_versions += 1
            return False
        self.heading.has_ended = True
        if isinstance(record, MatchLine | AdjustmentLine | CloseLine):
            at = record.played_at if isinstance(record, MatchLine) else record.at
            self._first_at = min(self._first_at, microseconds(at))
        # A spreadsheet cannot declare erased players, so they are recognized by the form of their keys.
        self.erased.update(filter(STAND_IN.fullmatch, keys_in(record)))
        self.heading.check_version_of(record)
        return True

    def _as_row(self, place: str, match: MatchLine) -> FileMatch | None:
        """Check a match and give it an id. Return None if it repeats an earlier line of the file."""
        self.heading.check_can_rate(match)
        fingerprint = sameness.fingerprint(match, microseconds(match.played_at))
        is_given = match.match_id is not None
        if match.match_id is None:
            # Counting equal rows keeps a real rematch, and gives each the same id when the file comes again.
            self._rematches[fingerprint] += 1
            match.match_id = f"{MADE_UP}{fingerprint}-{self._rematches[fingerprint]}"
        if masked(match.match_id) in self._masked_ids:
            match.match_id = masked(match.match_id)
        self._give_names_their_players(match)
        if is_given:
            under_its_id = self._results.get(match.match_id, ())
            if fingerprint in under_its_id:
                self.report.duplicates += 1
                return None
            if under_its_id and not self.reading.columns:
                raise BadFile(f"The match id {match.match_id} is used for another match earlier in the file.")
            self._results[match.match_id] = (*under_its_id, fingerprint)
        return FileMatch(place, match, match.match_id if is_given else None, bool(self.reading.columns))

    def _give_names_their_players(self, match: MatchLine) -> None:
        player_keys = self.namesakes.player_keys
        renamed = [participant for side in match.sides for participant in side if participant.player in player_keys]
        if not renamed:
            return
        for participant in renamed:
            participant.player = player_keys[participant.player]
            participant.name = self.reading.names.get(participant.player, participant.name)
        try:
            check_roster([match.player_keys()])
        except FieldProblem:
            raise BadFile("Two names in this match were said to be the same player.") from None

    def _is_new(self, record: Line) -> bool:
        if isinstance(record, AdjustmentLine | CloseLine):
            return self._comparison.takes_as_new(record)
        if isinstance(record, FinalLine):
            return is_new_final(self.playlist, record)
        assert isinstance(record, MergeLine | StartLine | FlagLine)
        key = record.source if isinstance(record, MergeLine) else record.player
        if key in self.erased:
            # Stand-ins mean nothing outside their file, so this matters only to what the file itself adds.
            return key in self._keys
        if isinstance(record, MergeLine):
            return is_new_merge(self.playlist, record, self._aliases)
        if isinstance(record, StartLine):
            return is_new_start(self.playlist, record)
        # If all the rows of this player were left out, a flag would create the player.
        is_left_out = self.reading.columns and key not in self._keys_in_sheet
        return not is_left_out and is_new_flag(self.playlist, record)


def _in_chunks(records: Iterable[LocatedRecord]) -> Iterator[list[LocatedRecord]]:
    chunk = []
    keys = 0
    for place, record in records:
        chunk.append((place, record))
        keys += len(keys_in(record))
        if len(chunk) == CHUNK_RECORDS or keys > CHUNK_KEYS:
            yield chunk
            chunk = []
            keys = 0
    if chunk:
        yield chunk
