"""What an import would do, for the command to print and the admin to show. Nothing is written."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import count, pairwise
from typing import Any
from zoneinfo import ZoneInfo

from integrations import database
from integrations.database import as_json
from playlists.models import Playlist
from ratings.corrections.imports import FileEdit
from ratings.corrections.plans import Plan
from ratings.corrections.previews import try_out
from ratings.imports.checking import Checker
from ratings.imports.editions import Changes
from ratings.imports.files import HistoryFile
from ratings.imports.formats.sheets.layout import IGNORE
from ratings.imports.options import NEW_PLAYER
from ratings.imports.problems import BadFile, Question
from ratings.imports.records import AdjustmentLine, CloseLine, MatchLine, MergeLine, Record, keys_in
from ratings.ledger.applying import Adjustment
from ratings.ledger.reading import Ledger, LedgerEntry
from ratings.ledger.replay import MATCH, Progress
from ratings.ledger.roster import look_up
from ratings.ledger.rule_book import RuleBook
from ratings.models import Correction, Entry, Player
from ratings.models.times import NEVER, microseconds, shown_in
from ratings.queries.matches import match_records
from ratings.queries.points import whole_points

Kind = Correction.Kind
NAMES_LISTED = 30


def file_edits(changes: Changes, ids: dict[str, int]) -> list[FileEdit]:
    edits = [
        *(FileEdit(entry_id, Kind.RESTORE) for entry_id in changes.restored),
        *(
            FileEdit(pk, Kind.AMEND, as_json(line.result(ids)), microseconds(line.played_at))
            for pk, line in changes.edited
        ),
        *(FileEdit(entry_id, Kind.VOID) for entry_id in changes.removed),
    ]
    return sorted(edits, key=lambda edit: edit.entry_id)


class DryRun:
    def __init__(self, playlist: Playlist, file: HistoryFile, *, in_full: bool) -> None:
        """`in_full` also works out the board, and looks for misspelled names."""
        self.checker = Checker(playlist, playlist.generation, file, suggest=in_full)
        self._playlist, self._in_full = playlist, in_full
        self._ids: dict[str, int] = {}
        self._newcomers: list[str] = []
        self._merged: set[int] = set()
        self._entry_ids = count(NEVER // 2)
        self._revisions: list[str] = []
        self._summaries: list[dict[str, Any]] = []

    def run(self, progress: Progress) -> None:
        with database.snapshot():
            ledger = Ledger.current(self._playlist)
            self._aliases, plan = dict(ledger.aliases), Plan(ledger.generation, ledger)
            ledger.aliases = self._aliases
            for chunk in self.checker.chunks(lambda fraction: progress(fraction / (1 + self._in_full))):
                self._suppose(plan, self.checker.new_records(chunk))
            changes = self.checker.finish()
            if not self._in_full:
                return
            self._revisions = self._revisions_in_words(changes)
            self._suppose(plan, changes.new)
            self._identify([line for _, line in changes.edited])
            plan.revise_by_file(Correction(kind=Kind.IMPORT), file_edits(changes, self._ids))
            if self.checker.adopts_rules and self.checker.versions:
                ledger.rule_book = RuleBook.with_only(list(self.checker.versions.values())[-1][0])
            self._summaries = [
                try_out(self._playlist, plan, self._merged, lambda done: progress(0.5 + done / 2), with_board=True)
            ]

    def findings(self, problem: BadFile | None = None) -> dict[str, Any]:
        """As far as it got."""
        reading = self.checker.reading
        shown = {row["player"] for each in self._summaries for row in (*each["movers"], *each["leaders"])}
        return {
            "import": None if problem else asdict(self.checker.report),
            "problem": problem and problem.for_admin,
            "topic": problem.topic if isinstance(problem, Question) else None,
            "lines": self.lines() if not problem else [],
            "columns": reading.columns,
            "sheets": reading.sheets,
            "sheet": reading.sheet,
            "offers": [asdict(offer) for offer in self.checker.namesakes.offers],
            "playlists": self._summaries,
            "newcomers": {player: self._newcomers[-player - 1] for player in shown if player < 0},
        }

    def lines(self) -> list[str]:
        """The reading, in words."""
        checker, reading, zone = self.checker, self.checker.reading, ZoneInfo(self.checker.time_zone)
        used = [f"{label} ({meaning})" for label, meaning, _ in reading.columns if meaning not in ("", IGNORE)]
        said = {
            "Sheet": reading.sheet,
            "Columns read": ", ".join(used),
            "Columns ignored": _listed(
                label for label, meaning, first in reading.columns if meaning in ("", IGNORE) and first
            ),
            "Played": checker.span
            and "from {} to {}".format(*(shown_in(microseconds(each), zone) for each in checker.span)),
            "Rows with no date, which take the one above": reading.dates_filled_down
            and f"{reading.dates_filled_down} in all",
            "Left out, as not played to a result": _listed(f"row {number}" for number in reading.left_out),
            "New players": _listed(checker.namesakes.new_names if reading.columns else self._newcomers),
        }
        return [
            *(f"{what}: {text}." for what, text in said.items() if text),
            *self.warnings(),
            *self._revisions,
            *(
                f"{shown_in(microseconds(match.played_at), zone)}: {_in_words(match)}"
                for match in checker.first_matches
            ),
        ]

    def warnings(self) -> list[str]:
        """What is filed as it is written, and may be a slip."""
        upsets = _listed(f"row {number}" for number in self.checker.reading.upsets)
        return [f"Check the winner, who is filed as written but has the worse score: {upsets}."] * bool(upsets) + [
            f"{each.name} is taken to be new, but may be {' or '.join(dict(each.options).values())}."
            if each.chosen == NEW_PLAYER
            else f"{each.name} is taken to be {dict(each.options)[each.chosen]}."
            for each in self.checker.namesakes.offers
        ]

    def board(self) -> list[str]:
        leaders = [row for each in self._summaries for row in each["leaders"]]
        players = Player.objects.in_bulk([row["player"] for row in leaders])
        names = [players.get(row["player"]) or self._newcomers[-row["player"] - 1] for row in leaders]
        return [
            f"{row['rank'] or '–':>3}  {whole_points(row['score']):5}  {name}"
            for row, name in zip(leaders, names, strict=True)
        ]

    def _revisions_in_words(self, changes: Changes) -> list[str]:
        edited = dict(changes.edited[:NAMES_LISTED])
        entries = Entry.objects.filter(id__in=[*edited, *changes.removed[:NAMES_LISTED]], kind=Entry.Kind.MATCH)
        lines = []
        for record in match_records(self._playlist, list(entries.order_by("at", "id"))):
            names = [[str(part.person) for part in side] for side in record.sides]
            was = _told(names, record.result.placements, record.result.scores)
            when, now = shown_in(record.entry.at, self._playlist.rules.zone), edited.get(record.entry.pk)
            lines.append(
                f"To amend, of {when}: {was}. It becomes: {_in_words(now)}." if now else f"To void, of {when}: {was}."
            )
        return lines

    def _suppose(self, plan: Plan, records: Sequence[Record]) -> None:
        if not self._in_full:
            return
        self._identify(records)
        rule_set_id = plan.ledger.rule_book.rule_sets[-1].pk
        for record in records:
            if isinstance(record, MergeLine):
                self._aliases[self._ids[record.source]] = self._ids[record.into]
                self._merged.add(self._ids[record.source])
            elif entry := self._as_an_entry(record):
                at, kind, body = microseconds(entry[0]), entry[1], entry[2]
                pk = next(self._entry_ids)
                plan.ledger.overrides[pk] = LedgerEntry(at, pk, kind, rule_set_id, body)
                plan.reach_back_to(at)

    def _as_an_entry(self, record: Record) -> tuple[float, str, str] | None:
        if isinstance(record, CloseLine):
            return record.at, Entry.Kind.CLOSE.value, "{}"
        if not isinstance(record, MatchLine | AdjustmentLine):
            return None
        if any(
            note.kind == Kind.VOID or note.still_voided
            for note in [each for each in record.corrections if not each.result][-1:]
        ):
            return None
        if isinstance(record, MatchLine):
            return record.played_at, MATCH, as_json(record.lineups()[-1].result(self._ids))
        return (
            record.at,
            Entry.Kind.ADJUSTMENT.value,
            as_json(Adjustment(self._ids[record.player], record.delta, record.rating)),
        )

    def _identify(self, records: Sequence[Record]) -> None:
        """Those who have no row get negative ids."""
        keys = [
            key for key in dict.fromkeys(key for record in records for key in keys_in(record)) if key not in self._ids
        ]
        self._ids |= look_up(self._playlist.owner_id, keys).ids
        names = {
            key: name for record in records if isinstance(record, MatchLine) for key, name in record.names().items()
        }
        for key in keys:
            if key not in self._ids:
                self._newcomers.append(names.get(key, key))
                self._ids[key] = -len(self._newcomers)


def _in_words(match: MatchLine) -> str:
    return _told([[each.name or each.player for each in side] for side in match.sides], match.placements, match.scores)


def _told(sides: list[list[str]], placements: list[int], scores: list[float] | None) -> str:
    order, names = sorted(range(len(sides)), key=placements.__getitem__), [" and ".join(side) for side in sides]
    ahead, level = (" beat ", " drew with ") if len(order) == 2 else (", then ", " level with ")
    words = names[order[0]] + "".join(
        (level if placements[before] == placements[index] else ahead) + names[index]
        for before, index in pairwise(order)
    )
    return f"{words}, {'–'.join(f'{scores[index]:g}' for index in order)}" if scores else words


def _listed(items: Iterable[str]) -> str:
    listed = list(items)
    more = len(listed) - NAMES_LISTED
    return ", ".join(listed[:NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")
