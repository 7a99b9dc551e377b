"""What can be doubted of a layout only once the sheet has been read by it. No answer but its own settles a doubt."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

from ratings.engines.scores import ranked
from ratings.imports.formats.sheets import cells
from ratings.imports.formats.sheets.headers import hint_of, speaks_of_players, words_of
from ratings.imports.formats.sheets.layout import UNREAD
from ratings.imports.formats.sheets.outcomes import SheetMatch
from ratings.imports.formats.sheets.proposing import Proposal
from ratings.imports.formats.sheets.rows import Sheet
from ratings.imports.problems import Question, quoted
from ratings.models.names import as_account


def check_unread_columns(sheet: Sheet, matches: Sequence[SheetMatch]) -> None:
    """One that holds players who are missing from their row's match may hold its partners."""
    unread, grid = sheet.layout.columns.get(UNREAD, ()), sheet.grid
    players = [_accounts(match) for match in matches] if unread else []
    everybody = set().union(*players)
    for index in unread:
        filled = present = 0
        missing = []
        for match, playing in zip(matches, players, strict=True):
            for row in match.rows:
                if (cell := row.texts[index]) and not cells.is_number(cell):
                    named = {as_account(cell), *map(as_account, cells.parts(cell) if sheet.layout.joined else ())}
                    filled, present = filled + 1, present + bool(named & playing)
                    missing += [(row.number, cell)] if not named & playing and named & everybody else []
        label = quoted(grid.labels[index])
        # A column of venues names a team now and then, and mostly one that is playing.
        if missing and len(missing) > max(present, filled / 10 - 1):
            number, cell = missing[0]
            raise Question(
                f"Column {label} is not read, and holds players who would be missing from their match, "
                f"such as {quoted(cell)} in row {number}.",
                "columns",
            )
        if filled > 2 * present and speaks_of_players(grid.headers[index]):
            raise Question(f"Column {label} is not read, and by its header it holds players.", "columns")


def check_unread_deciders(sheet: Sheet, matches: Sequence[SheetMatch]) -> None:
    """An unread column may change who won: a tie-break, a handicap, or the colour that a chess result goes by."""
    is_by_score = not {"winner", "result", "placement"} & sheet.layout.columns.keys()
    for index in sheet.layout.columns.get(UNREAD, ()) if not sheet.layout.is_per_player else ():
        filled = [(match, cell) for match in matches if (cell := match.rows[0].texts[index])]
        drawn = [(match, cell) for match, cell in filled if len(set(match.placements)) == 1]
        words = set(words_of(sheet.grid.headers[index]))
        label = f"Column {quoted(sheet.grid.labels[index])} is not read"
        is_a_score = all(_is_a_score(cell) or cells.is_number(cell) for _, cell in drawn)
        if (
            drawn
            and len(drawn) == len(filled)
            and is_a_score
            and (len(filled) < len(matches) or _is_a_score(drawn[0][1]))
        ):
            raise Question(
                f"{label}, and may decide row {drawn[0][0].rows[0].number}, which is a draw without it.", "columns"
            )
        if filled and is_by_score and words & {"hcp", "handicap", "hcap"}:
            raise Question(f"{label}, so the scores would decide without their handicap.", "columns")
        as_black = [match.rows[0] for match, cell in filled if as_account(cell) in ("black", "b")]
        is_a_colour = words & {"colour", "color", "side", "pieces"}
        for row in as_black if is_a_colour else ():
            if (row["result"] or row["score"]) in ("1-0", "0-1"):
                raise Question(
                    f"{label}, and the result in row {row.number} could start with White's score or with the player's. "
                    "Ignore the column if it is the player's, and otherwise write win or loss.",
                    "columns",
                )


def check_ranks(proposal: Proposal, sheet: Sheet, matches: Sequence[SheetMatch]) -> None:
    """A rank may be a place in the match, or on the ladder. Those of a match start from 1, and follow any score."""
    for index in set(sheet.layout.columns.get("placement", ())) - proposal.given.keys():
        hint = hint_of(sheet.grid.headers[index])
        for match in matches if hint and hint.kind == "rank" else ():
            places = match.placements
            by_scores = [ranked(match.scores, lowest_first=each) for each in (False, True)] if match.scores else None
            is_decided_by_scores = by_scores and len(set(match.scores or ())) == len(places)
            if (
                min(places) > 1
                or max(places) > len(match.rows)
                or (is_decided_by_scores and by_scores and places != by_scores[sheet.layout.lowest_wins])
            ):
                where = f"Column {quoted(sheet.grid.labels[index])} could be places in a match or on a ladder"
                raise Question(
                    f"{where}: the match of row {match.rows[0].number} has {', '.join(map(str, places))}.", "columns"
                )


def check_ties(sheet: Sheet, matches: Sequence[SheetMatch]) -> None:
    """Two winners and two losers, match after match, are more likely doubles."""
    if not sheet.layout.is_per_player or "side" in sheet.layout.columns:
        return
    paired = [match for match in matches if len(shared := Counter(match.placements)) > 1 and min(shared.values()) > 1]
    if paired and len(paired) >= sum(len(match.sides) > 3 for match in matches) / 2:
        doubt = f"In the match of row {paired[0].rows[0].number}, those of one result could be team-mates, or tied."
        raise Question(doubt, "level_are_team")


def without_mirrors(sheet: Sheet, matches: list[SheetMatch], mirrored: bool | None) -> list[SheetMatch]:
    """A sheet of players and their opponents may list each match twice, once from either side."""
    hints = [hint_of(header) for header in sheet.grid.headers]
    if (
        mirrored is False
        or sheet.layout.is_per_player
        or not (mirrored or any(each and each.whose == "opponent" for each in hints))
    ):
        return matches
    waiting: defaultdict[object, list[SheetMatch]] = defaultdict(list)
    kept, pairs = [], []
    for match in matches:
        sides = [
            (frozenset(as_account(each["name"]) for each in side), place, score)
            for side, place, score in zip(match.sides, match.placements, match.scores or match.placements, strict=True)
        ]
        when = match.rows[0].played_at
        if twins := waiting[when, *sides[::-1]]:
            pairs.append((twins.pop(0).rows[0].number, match.rows[0].number))
        else:
            waiting[when, *sides].append(match)
            kept.append(match)
    if pairs and mirrored is None and len(pairs) < len(kept):
        raise Question(
            "Rows {} and {} could be one match from either side, or two matches.".format(*pairs[0]), "mirrored"
        )
    return kept


def _accounts(match: SheetMatch) -> set[str]:
    return {as_account(each["name"]) for side in match.sides for each in side if each["name"]}


def _is_a_score(cell: str) -> bool:
    with suppress(ValueError):
        return bool(cells.sets(cell))
    return False
