"""What an import would do, for the command to print and the admin to show. Nothing is written."""

from collections.abc import Iterable
from zoneinfo import ZoneInfo

from integrations.times import microseconds, shown_in
from ratings.corrections.outcomes import Outcome
from ratings.corrections.previews import Preview
from ratings.models import Correction, Entry, Player
from ratings.models.players import STAND_IN
from ratings.queries.matches import match_records
from ratings.queries.points import whole_points
from ratings.transfer.imports.comparing import FileChanges
from ratings.transfer.imports.files import HistoryFile
from ratings.transfer.imports.namesakes import NameQuestion
from ratings.transfer.imports.outcomes import ImportOutcome, MatchList
from ratings.transfer.imports.planning import MATCHES_LISTED, ImportPlanner
from ratings.transfer.imports.result_text import in_words, result_in_words
from ratings.transfer.options import NEW_PLAYER
from ratings.transfer.problems import BadFile, Question
from ratings.transfer.sheets.layout import IGNORE

NAMES_LISTED = 30
ERASED_NOTE = (
    "This file names a player who has been erased, and whose matches stay without a name. "
    "If it means somebody else of that name, write the name another way."
)
REASONS_LISTED = 200


class DryRun:
    """Use it within a snapshot."""

    def __init__(self, preview: Preview, draft: Correction, file: HistoryFile) -> None:
        self._preview = preview
        self._planner = ImportPlanner(preview, draft, file)
        self.checker = self._planner.checker
        self.match_lists: list[MatchList] = []
        self._outcome = Outcome()

    def check(self) -> None:
        """Only check the file. This is quicker than `run`."""
        for chunk in self.checker.chunks(self._preview.progress):
            self.checker.new_records(chunk)
        self.checker.finish()

    def run(self) -> None:
        """Check the file, look for misspelled names, and work out the board."""
        self.checker.suggests_names = True
        self.match_lists = self._list_changes(self._planner.run())
        self._outcome = self._preview.outcome(with_board=True)

    def findings(self, problem: BadFile | None = None) -> ImportOutcome:
        """Return all that the run found out, as far as it got before any problem."""
        reading = self.checker.reading
        scrub = self.checker.erased_players.scrub
        found = ImportOutcome(
            self._outcome.playlists,
            newcomers=self._outcome.newcomers,
            is_draft=True,
            match_lists=self.match_lists,
            columns=[(label, meaning, list(map(scrub, cells))) for label, meaning, cells in reading.columns],
            sheets=reading.sheets,
            sheet=reading.sheet,
            offers=self._offers(),
            words=[(scrub(word), row, answer) for word, (row, answer) in reading.words.items()],
        )
        if problem:
            found.problem = scrub(problem.for_admin)
            found.topic = problem.topic if isinstance(problem, Question) else None
        else:
            found.report = self.checker.report
            found.lines = self.lines()
            found.skipped = list(map(scrub, self.checker.reasons_for_skipping()[:REASONS_LISTED]))
            found.unused = list(self.checker.unused_options().items())
        return found

    def lines(self) -> list[str]:
        checker = self.checker
        reading = self.checker.reading
        used = [f"{label} ({meaning})" for label, meaning, _ in reading.columns if meaning not in ("", IGNORE)]
        ignored = [label for label, meaning, first in reading.columns if meaning in ("", IGNORE) and first]
        read = checker.erased_players.scrub(", ".join(used))
        facts = {"Sheet": reading.sheet, "Columns read": read, "Columns ignored": _listed(ignored)}
        if checker.span:
            facts["Played"] = "from {} to {}".format(*(self._shown(microseconds(time)) for time in checker.span))
        if reading.dates_filled_down:
            facts["Rows with no date, which take the one above"] = f"{reading.dates_filled_down} in all"
        facts["Left out, as not played to a result"] = _listed(f"row {number}" for number in reading.left_out)
        new_names = checker.namesakes.new_names if reading.columns else self._preview.newcomers.values()
        facts["New players"] = _listed(name for name in new_names if not checker.erased_players.is_their_name(name))
        return [f"{title}: {text}." for title, text in facts.items() if text] + self.warnings()

    def warnings(self) -> list[str]:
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
        leaders = [row for summary in self._outcome.playlists for row in summary.leaders]
        names = Player.objects.in_bulk([row.player for row in leaders]) | self._preview.newcomers
        return [f"{row.rank or '–':>3}  {whole_points(row.score or 0):5}  {names[row.player]}" for row in leaders]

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
        lines = [*self._planner.first_new_matches, *amended.values()][:MATCHES_LISTED]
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
        for record in match_records(self.checker.playlist, list(entries)):
            names = [[str(part.person) for part in side] for side in record.sides]
            matches.append((result_in_words(names, record.result), self._shown(record.entry.at)))
        return matches

    def _shown(self, at: int) -> str:
        return shown_in(at, ZoneInfo(self.checker.reading.time_zone))


def _listed(items: Iterable[str]) -> str:
    listed = list(items)
    more = len(listed) - NAMES_LISTED
    return ", ".join(listed[:NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")
