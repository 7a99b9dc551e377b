"""What an import would do, for the command to print and the admin to show. Nothing is written."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import count
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from integrations import database
from playlists.models import Playlist
from ratings.corrections.plans import FIRST_UNSAVED_ID
from ratings.corrections.previews import try_out
from ratings.corrections.workspace import Workspace
from ratings.ledger.entries import LedgerEntry
from ratings.ledger.replay import Progress
from ratings.ledger.roster import look_up
from ratings.models import Entry, Player
from ratings.models.players import STAND_IN
from ratings.models.times import microseconds, shown_in
from ratings.queries.matches import match_records
from ratings.queries.points import whole_points
from ratings.transfer.imports.checking import ImportChecker
from ratings.transfer.imports.comparing import FileChanges
from ratings.transfer.imports.entries import EntryMaker
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.history import ImportRecord
from ratings.transfer.imports.namesakes import NameQuestion
from ratings.transfer.imports.result_text import in_words, result_in_words
from ratings.transfer.options import NEW_PLAYER
from ratings.transfer.problems import BadFile, Question
from ratings.transfer.records import Line, MatchLine, keys_in
from ratings.transfer.sheets.layout import IGNORE

NAMES_LISTED = 30
MATCHES_LISTED = 20
ERASED_NOTE = (
    "This file names a player who has been erased, and whose matches stay without a name. "
    "If it means somebody else of that name, write the name another way."
)
REASONS_LISTED = 200


class MatchList(NamedTuple):
    heading: str
    # The result and the time of each of the first matches.
    matches: list[tuple[str, str]]
    others: int


class DryRun:
    def __init__(self, playlist: Playlist, file: HistoryFile, *, in_full: bool) -> None:
        """With `in_full`, also work out the board and look for misspelled names."""
        self.checker = ImportChecker(playlist, playlist.generation, file, suggest=in_full)
        self._playlist = playlist
        self._in_full = in_full
        self._ids: dict[str, int] = {}
        # The names of the players who have no row, by the ids that stand in for them.
        self._newcomers: dict[int, str] = {}
        self._unsaved_ids = count(FIRST_UNSAVED_ID)
        self._first_new: list[MatchLine] = []
        self.match_lists: list[MatchList] = []
        self._summaries: list[dict[str, Any]] = []

    def run(self, progress: Progress) -> None:
        reading_share = 0.5 if self._in_full else 1
        with database.snapshot():
            workspace = Workspace(self._playlist.owner_id)
            entry_maker = EntryMaker(workspace, self.checker, ImportRecord().draft(self._playlist))
            for chunk in self.checker.chunks(lambda fraction: progress(fraction * reading_share)):
                records = self.checker.new_records(chunk)
                if self._in_full:
                    self._add(entry_maker, records)
            changes = self.checker.finish()
            if not self._in_full:
                return
            self._add(entry_maker, changes.new)
            self.match_lists = self._list_changes(changes)
            self._identify([line for _, line in changes.edited])
            entry_maker.finish(changes, self._ids)
            self._summaries = try_out(workspace, lambda fraction: progress(0.5 + fraction / 2), with_board=True)

    def findings(self, problem: BadFile | None = None) -> dict[str, Any]:
        """Return all that the run found out, as far as it got before any problem."""
        reading = self.checker.reading
        scrub = self.checker.erased_players.scrub
        shown = {row["player"] for summary in self._summaries for row in (*summary["movers"], *summary["leaders"])}
        return {
            "import": None if problem else asdict(self.checker.report),
            "problem": scrub(problem.for_admin) if problem else None,
            "topic": problem.topic if isinstance(problem, Question) else None,
            "lines": [] if problem else self.lines(),
            "match_lists": self.match_lists,
            "skipped": [] if problem else list(map(scrub, self.checker.reasons_for_skipping()[:REASONS_LISTED])),
            "unused": [] if problem else list(self.checker.unused_options().items()),
            "columns": [(label, meaning, list(map(scrub, cells))) for label, meaning, cells in reading.columns],
            "sheets": reading.sheets,
            "sheet": reading.sheet,
            "offers": [asdict(offer) for offer in self._offers()],
            "playlists": self._summaries,
            "newcomers": {player: self._newcomers[player] for player in shown & self._newcomers.keys()},
        }

    def lines(self) -> list[str]:
        """Say in words how the file was read."""
        checker = self.checker
        reading = self.checker.reading
        used = [f"{label} ({meaning})" for label, meaning, _ in reading.columns if meaning not in ("", IGNORE)]
        ignored = [label for label, meaning, first in reading.columns if meaning in ("", IGNORE) and first]
        facts = {"Sheet": reading.sheet, "Columns read": ", ".join(used), "Columns ignored": _listed(ignored)}
        if checker.span:
            facts["Played"] = "from {} to {}".format(*(self._shown(microseconds(time)) for time in checker.span))
        if reading.dates_filled_down:
            facts["Rows with no date, which take the one above"] = f"{reading.dates_filled_down} in all"
        facts["Left out, as not played to a result"] = _listed(f"row {number}" for number in reading.left_out)
        new_names = checker.namesakes.new_names if reading.columns else self._newcomers.values()
        facts["New players"] = _listed(name for name in new_names if not checker.erased_players.is_their_name(name))
        return [f"{title}: {text}." for title, text in facts.items() if text] + self.warnings()

    def warnings(self) -> list[str]:
        """Point out what is filed as it is written, but may be a mistake."""
        warnings = list(map(self.checker.erased_players.scrub, self.checker.reading.notes))
        if upsets := _listed(f"row {number}" for number in self.checker.reading.upsets):
            warnings.append(f"Check the winner, who is filed as written but has a level or worse score: {upsets}.")
        if self.checker.report.adds_anything:
            warnings += self.checker.notes_on_replacing
        if not all(map(STAND_IN.fullmatch, self.checker.erased_players.by_key)):
            warnings.append(ERASED_NOTE)
        for offer in self._offers():
            players = dict(offer.options)
            if offer.chosen == NEW_PLAYER:
                warnings.append(f"{offer.name} is taken to be new, but may be {' or '.join(players.values())}.")
            else:
                warnings.append(f"{offer.name} is taken to be {players[offer.chosen]}.")
        return warnings

    def board(self) -> list[str]:
        leaders = [row for summary in self._summaries for row in summary["leaders"]]
        names = Player.objects.in_bulk([row["player"] for row in leaders]) | self._newcomers
        return [f"{row['rank'] or '–':>3}  {whole_points(row['score']):5}  {names[row['player']]}" for row in leaders]

    def _offers(self) -> list[NameQuestion]:
        """Return the questions about names, without any that would show an erased player's."""
        erased = self.checker.erased_players.by_key
        offers = [offer for offer in self.checker.namesakes.offers if offer.key not in erased]
        for offer in offers:
            offer.options = [(key, description) for key, description in offer.options if key not in erased]
        return [offer for offer in offers if offer.options]

    def _list_changes(self, changes: FileChanges) -> list[MatchList]:
        """List the matches that are added and removed. An amendment removes one result and adds another."""
        amended = dict(changes.edited)
        lines = [*self._first_new, *amended.values()][:MATCHES_LISTED]
        added = [(in_words(line), self._shown(microseconds(line.played_at))) for line in lines]
        added += self._stored_in_words([entry_id for entry_id in changes.restored if entry_id not in amended])
        added_count = self.checker.report.matches + len(amended.keys() | changes.restored)
        removed_ids = [*changes.removed, *(amended.keys() - changes.restored)]
        removed = self._stored_in_words(removed_ids)
        lists = [
            MatchList("Matches added", added, added_count - len(added)),
            MatchList("Matches removed", removed, len(removed_ids) - len(removed)),
        ]
        return [listed for listed in lists if listed.matches]

    def _stored_in_words(self, entry_ids: list[int]) -> list[tuple[str, str]]:
        entries = Entry.objects.filter(id__in=entry_ids[:MATCHES_LISTED], kind=Entry.Kind.MATCH).order_by("at", "id")
        matches = []
        for record in match_records(self._playlist, list(entries)):
            names = [[str(part.person) for part in side] for side in record.sides]
            matches.append((result_in_words(names, record.result), self._shown(record.entry.at)))
        return matches

    def _shown(self, at: int) -> str:
        return shown_in(at, ZoneInfo(self.checker.reading.time_zone))

    def _add(self, entry_maker: EntryMaker, records: Sequence[Line]) -> None:
        self._identify(records)
        self._first_new += [line for line in records if isinstance(line, MatchLine)]
        del self._first_new[MATCHES_LISTED:]
        for entry in entry_maker.take(records, self._ids):
            body = entry.body
            if entry.revisions:
                if entry.revisions[-1].voided:
                    continue
                body = entry.revisions[-1].body or body
            pk = next(self._unsaved_ids)
            entry_maker.plan.ledger.overrides[pk] = LedgerEntry(entry.at, pk, entry.kind, entry.rule_set_id, body)

    def _identify(self, records: Sequence[Line]) -> None:
        keys = dict.fromkeys(key for record in records for key in keys_in(record) if key not in self._ids)
        self._ids |= self.checker.erased_players.stand_ins()
        self._ids |= look_up(self._playlist.owner_id, list(keys.keys() - self.checker.erased)).ids
        names = {key: name for line in records if isinstance(line, MatchLine) for key, name in line.names().items()}
        for key in keys:
            if key not in self._ids:
                self._ids[key] = next(self._unsaved_ids)
                self._newcomers[self._ids[key]] = names.get(key, key)


def _listed(items: Iterable[str]) -> str:
    listed = list(items)
    more = len(listed) - NAMES_LISTED
    return ", ".join(listed[:NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")
