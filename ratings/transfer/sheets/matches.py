"""Turn a sheet into records: propose a layout, read by it, and then check for misreadings."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain, groupby, pairwise
from operator import attrgetter

from msgspec.structs import replace

from integrations.api.decoding import convert
from integrations.player_keys import key_minter
from ratings.models.names import normalized_name
from ratings.transfer.options import ImportOptions
from ratings.transfer.problems import BadFile, Problems, Question, quoted
from ratings.transfer.records import HiddenLine, LocatedRecord, MatchLine
from ratings.transfer.sheets import cells, doubts, limits
from ratings.transfer.sheets.grid import Grid, Opener, find_grid
from ratings.transfer.sheets.per_column import read_per_column
from ratings.transfer.sheets.per_match import read_per_match
from ratings.transfer.sheets.per_player import read_per_player
from ratings.transfer.sheets.proposing import Proposal
from ratings.transfer.sheets.repeats import without_repeated_matches
from ratings.transfer.sheets.rows import Sheet, SheetMatch
from ratings.transfer.sheets.words import Words, word_key

EXAMPLES = 3
MOST_NOTES = 10
SOME_PLAYER = ("player_score", "")


@dataclass
class SheetFindings:
    """How a sheet was read. It is filled in step by step, so that it can be shown with a question."""

    sheets: list[str] = field(default_factory=list)
    sheet: str = ""
    # The playlist's time zone, unless the options give another.
    time_zone: str = "UTC"
    # Each column's label, meaning and first cells.
    columns: list[tuple[str, str, list[str]]] = field(default_factory=list)
    left_out: list[int] = field(default_factory=list)
    dates_filled_down: int = 0
    upsets: list[int] = field(default_factory=list)
    # Sentences about what is filed, but perhaps not as the user expects.
    notes: list[str] = field(default_factory=list)
    # The options that matter for this file, whether or not they were given.
    used_options: set[str] = field(default_factory=set)
    # Each name and its number of matches, by the key that is made from the name.
    names: dict[str, str] = field(default_factory=dict)
    games: Counter[str] = field(default_factory=Counter)
    # Each word that we do not know, with its first row and what the user has said of it.
    words: dict[str, tuple[int, str]] = field(default_factory=dict)
    # For the key of a name that the user has explained, the keys of all names that mean the same player.
    spellings: dict[str, set[str]] = field(default_factory=dict)
    spellings_used: set[str] = field(default_factory=set)
    # With these options, a sheet of the same layout is read again without a question.
    reusable_options: ImportOptions = field(default_factory=ImportOptions)


def choose_grid(
    sheets: dict[str, Opener], options: ImportOptions, remembered: ImportOptions, reading: SheetFindings
) -> Grid:
    """Return the table of the sheet that holds the matches. A text file counts as one sheet with an empty name."""
    named = [header for _, header in (*options.columns, *remembered.columns)]
    reading.sheets = [name for name in sheets if name]
    listed = ", ".join(map(quoted, reading.sheets))
    if options.sheet and options.sheet not in sheets:
        raise Question(f"There is no sheet {quoted(options.sheet)}, only {listed or 'a text file'}.", "sheet")
    candidates = [options.sheet] if options.sheet else list(sheets)
    if len(candidates) > 1:
        candidates = [name for name in sheets if _has_matches(sheets[name], named, options)]
    if not sheets:
        raise BadFile("The file is empty.")
    if len(candidates) != 1:
        raise Question(f"The workbook has the sheets {listed}.", "sheet")
    [reading.sheet] = candidates
    if len(sheets) > 1:
        reading.used_options.add("sheet")
    grid = find_grid(sheets[reading.sheet], named)
    if options.header is not None and (options.header != any(grid.headers) or grid.header_could_be_a_match()):
        reading.used_options.add("header")
        return find_grid(sheets[reading.sheet], named, options.header)
    return grid


def read_sheet(
    grid: Grid,
    options: ImportOptions,
    remembered: ImportOptions,
    key_scope: str,
    reading: SheetFindings,
    problems: Problems,
    *,
    limited: bool,
) -> list[LocatedRecord]:
    if limited:
        limits.check_rows(grid)
    remembered_order = ""
    given_words = options.words
    # Which side is the first depends on the columns, so a word for a side holds only for the same ones.
    words = {word: answer for word, answer in remembered.words.items() if not answer.startswith("side_")}
    if _has_the_same_layout(grid, options, remembered):
        options = options.with_defaults(replace(remembered, date_order=""))
        remembered_order = remembered.date_order
        words = remembered.words
    if options.header is None and grid.header_could_be_a_match():
        first_cells = ", ".join(quoted(cell) for cell in grid.headers[:8] if cell)
        raise Question(f"Row {grid.rows_above} could hold the headers, or be a match: {first_cells}.", "header")
    reading.time_zone = options.time_zone or reading.time_zone
    named_zone = options.time_zone
    options = replace(options, time_zone=reading.time_zone)
    reading.columns = [(label, "", column[:EXAMPLES]) for label, column in zip(grid.labels, grid.sample, strict=True)]
    proposal = Proposal(grid, options)
    reading.columns = [
        (label, meaning, first) for (label, _, first), meaning in zip(reading.columns, proposal.meanings, strict=True)
    ]
    if options.is_whole or all(grid.sample[index] for index in proposal.given):
        reading.used_options.add("columns")
    words = words | given_words
    sheet = Sheet(grid, proposal.layout(remembered_order), problems, reading.used_options, Words(words))
    reading.words = sheet.words.met
    if reading.spellings:
        sheet.respell = partial(_respelled, reading, cache(key_minter(key_scope)))
    stream = _matches_in(sheet, options)
    matches = list(limits.limit_appearances(stream) if limited else stream)
    if not options.skip_bad_rows:
        sheet.words.ask()
    if given_words.keys() <= set(map(word_key, reading.words)):
        reading.used_options.add("words")
    reading.left_out = sheet.left_out
    reading.upsets = sheet.upsets
    reading.dates_filled_down = sheet.dates_filled_down

    doubts.check_unread_columns(sheet, matches)
    doubts.check_unread_deciders(sheet, matches)
    doubts.check_ranks(proposal, sheet, matches)
    if options.level_are_team is None:
        doubts.check_ties(sheet, matches)
    matches = _without_future_matches(sheet, matches)
    if not sheet.layout.is_per_player:
        matches = without_repeated_matches(sheet, matches, options.mirrored)
    records = _as_records(sheet, _in_order_of_play(matches), key_scope, reading)
    reading.notes = [*proposal.notes, *sheet.notes, *_notes_on_scores(sheet), *_notes_on_names(reading.names.values())]
    if not matches and not sheet.left_out and not problems.bad_rows():
        raise BadFile("The sheet has headers, but no match beneath them.")
    reading.reusable_options = ImportOptions(
        columns=_columns_to_remember(reading),
        date_order=sheet.layout.date_order,
        time_zone=named_zone,
        joined=sheet.layout.joined or options.joined,
        mirrored=options.mirrored if "mirrored" in reading.used_options else None,
        level_are_team=options.level_are_team,
        lowest_wins=options.lowest_wins,
        doubled_is_single=options.doubled_is_single,
        # A sheet without headers has nothing by which the next one could be known to be like it.
        header=options.header or None,
        words=words,
    )
    return records


def _columns_to_remember(reading: SheetFindings) -> tuple[tuple[str, str], ...]:
    """A header that is a player's name is left out, because they may later be erased."""
    columns = [(meaning, label) for label, meaning, _ in reading.columns if meaning]
    return tuple(
        dict.fromkeys(SOME_PLAYER if meaning == "player_score" else (meaning, label) for meaning, label in columns)
    )


def _has_the_same_layout(grid: Grid, options: ImportOptions, remembered: ImportOptions) -> bool:
    if not remembered.columns or not {header for _, header in remembered.columns if header} <= set(grid.labels):
        return False
    return SOME_PLAYER not in remembered.columns or "player_score" in Proposal(grid, options).meanings


def _matches_in(sheet: Sheet, options: ImportOptions) -> Iterator[SheetMatch]:
    if sheet.layout.is_per_player:
        return read_per_player(sheet, options.mirrored)
    return read_per_column(sheet) if sheet.layout.is_per_column else read_per_match(sheet)


def _respelled(reading: SheetFindings, key_of: Callable[[str], str], cell: str, names: Iterable[str]) -> str:
    key = key_of(normalized_name(cell))
    for name in names:
        if key_of(name) in reading.spellings.get(key, ()):
            reading.spellings_used.add(key)
            return name
    return cell


def _notes_on_scores(sheet: Sheet) -> Iterator[str]:
    numbers = sorted(sheet.unscored.keys() - sheet.problems.bad_rows())
    for number in numbers[:MOST_NOTES]:
        yield f"{sheet.unscored[number]} The winner is filed without a score."
    if len(numbers) > MOST_NOTES:
        yield f"The scores of {len(numbers):,} rows in all cannot be read, and their winners are filed without them."


def _notes_on_names(names: Iterable[str]) -> list[str]:
    """Point out names such as “Ann” and “Ann.”, which are probably one player."""
    first_spellings: dict[str, str] = {}
    notes = []
    for name in names:
        first = first_spellings.setdefault(re.sub(r"[ .,'’*_-]", "", normalized_name(name)), name)
        if first != name:
            notes.append(f"{quoted(first)} and {quoted(name)} are two names, though only punctuation or spaces differ.")
    return notes[:MOST_NOTES]


def _has_matches(open_text: Opener, named: list[str], options: ImportOptions) -> bool:
    try:
        grid = find_grid(open_text, named)
        return len(grid.recognized) > 1 and "date" in Proposal(grid, options).meanings
    except BadFile:
        return False


def _without_future_matches(sheet: Sheet, matches: list[SheetMatch]) -> list[SheetMatch]:
    played = []
    for match in matches:
        row = match.rows[0]
        with sheet.problems.collect():
            if row.is_in_the_future:
                raise row.problem("date", f"{quoted(row.date)} is in the future")
            played.append(match)
    return played


def _in_order_of_play(matches: list[SheetMatch]) -> list[SheetMatch]:
    when = attrgetter("played_at")
    # If a sheet lists the newest match first, the matches of one day are in reverse order too.
    if matches and when(matches[0]) > when(matches[-1]) and all(when(a) >= when(b) for a, b in pairwise(matches)):
        matches = list(reversed(matches))
    ordered: list[SheetMatch] = []
    for _, group in groupby(sorted(matches, key=when), key=when):
        simultaneous = list(group)
        numbers = [cells.match_id(match.rows[0]["match_id"]) for match in simultaneous if match.rows[0]["match_id"]]
        if len(numbers) == len(simultaneous) and all(number.isdecimal() for number in numbers):
            simultaneous.sort(key=lambda match: int(cells.match_id(match.rows[0]["match_id"])))
        ordered += simultaneous
    return ordered


def _as_records(sheet: Sheet, matches: list[SheetMatch], key_scope: str, reading: SheetFindings) -> list[LocatedRecord]:
    # Only making a key from a name needs the secret, so a file of keys can be imported without it.
    minter = cache(lambda: key_minter(key_scope))
    key_of = cache(lambda name: minter()(normalized_name(name)))
    hidden: dict[str, LocatedRecord] = {}
    records: list[LocatedRecord] = []
    for (row, *_), sides, placements, scores, details in matches:
        for participant in chain.from_iterable(sides):
            if "player" not in participant:
                participant["player"] = key_of(participant["name"])
                # A name in another letter case is the same player, who keeps the first spelling.
                participant["name"] = reading.names.setdefault(participant["player"], participant["name"])
                reading.games[participant["player"]] += 1
            if participant.get("hidden"):
                hidden[participant["player"]] = row.place, HiddenLine(participant["player"])
        fields = {"playedAt": row.played_at, "sides": sides, "placements": placements, "scores": scores}
        with sheet.problems.collect(row.place):
            match_id = row.optional("match_id", cells.match_id)
            records.append((row.place, convert(fields | details | {"matchId": match_id}, MatchLine)))
    # These come last, so that it is known by then whether all of a hidden player's matches were left out.
    return [*records, *hidden.values()]
