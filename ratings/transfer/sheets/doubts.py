"""Look for signs that a sheet was misread. Each check asks a question that only its own option answers."""

from collections import Counter
from collections.abc import Sequence

from ratings.engines.scores import places_by_value
from ratings.models.names import normalized_name
from ratings.transfer.problems import Question, quoted
from ratings.transfer.sheets import cells
from ratings.transfer.sheets.headers import hint_of, suggests_players, words_of
from ratings.transfer.sheets.layout import UNREAD
from ratings.transfer.sheets.proposing import Proposal
from ratings.transfer.sheets.rows import Sheet, SheetMatch


def check_unread_columns(sheet: Sheet, matches: Sequence[SheetMatch]) -> None:
    """Ask about an unread column that seems to hold players, because they may be partners who were left out."""
    unread = sheet.layout.indexes(UNREAD)
    grid = sheet.grid
    players = [_names_in(match) for match in matches] if unread else []
    everybody = set().union(*players)
    for index in unread:
        filled = present = 0
        missing = []
        for match, playing in zip(matches, players, strict=True):
            for row in match.rows:
                if (cell := row.texts[index]) and not cells.is_number(cell):
                    named = {normalized_name(cell)}
                    if sheet.layout.joined:
                        named.update(map(normalized_name, cells.parts(cell, surname_first=sheet.layout.surname_first)))
                    filled += 1
                    if named & playing:
                        present += 1
                    elif named & everybody:
                        missing.append((row.number, cell))
        label = quoted(grid.labels[index])
        # A column of venues sometimes names a team, but usually one that plays in that match.
        if missing and len(missing) > max(present, filled / 10 - 1):
            number, cell = missing[0]
            raise Question(
                f"Column {label} is not read, and holds players who would be missing from their match, "
                f"such as {quoted(cell)} in row {number}.",
                "columns",
            )
        if filled > 2 * present and suggests_players(grid.headers[index]):
            raise Question(f"Column {label} is not read, and by its header it holds players.", "columns")


def check_unread_deciders(sheet: Sheet, matches: Sequence[SheetMatch]) -> None:
    """Ask about an unread column that may change who won: a tie-break, a handicap, or a chess player's colour."""
    if sheet.layout.is_per_player:
        return
    is_by_score = not sheet.layout.indexes("winner", "result", "placement")
    for index in sheet.layout.indexes(UNREAD):
        filled = [match for match in matches if match.rows[0].texts[index]]
        if not filled:
            continue
        texts = [match.rows[0].texts[index] for match in filled]
        words = set(words_of(sheet.grid.headers[index]))
        unread = f"Column {quoted(sheet.grid.labels[index])} is not read"
        only_in_draws = all(len(set(match.placements)) == 1 for match in filled)
        could_break_ties = only_in_draws and all(cells.is_score(text) or cells.is_number(text) for text in texts)
        if could_break_ties and (len(filled) < len(matches) or cells.is_score(texts[0])):
            number = filled[0].rows[0].number
            raise Question(f"{unread}, and may decide row {number}, which is a draw without it.", "columns")
        if is_by_score and words & {"hcp", "handicap", "hcap"}:
            raise Question(f"{unread}, so the scores would decide without their handicap.", "columns")
        is_a_colour = words & {"colour", "color", "side", "pieces"}
        for row in (match.rows[0] for match in filled):
            played_black = is_a_colour and normalized_name(row.texts[index]) in ("black", "b")
            if played_black and (row["result"] or row["score"]) in ("1-0", "0-1"):
                raise Question(
                    f"{unread}, and the result in row {row.number} could start with White's score or with the "
                    "player's. Ignore the column if it is the player's, and otherwise write win or loss.",
                    "columns",
                )


def check_ranks(proposal: Proposal, sheet: Sheet, matches: Sequence[SheetMatch]) -> None:
    """Ask about a rank column that may hold ladder positions. Places in a match start at 1 and follow the scores."""
    for index in sheet.layout.indexes("placement"):
        hint = hint_of(sheet.grid.headers[index])
        if index in proposal.given or not hint or hint.kind != "rank":
            continue
        for rows, _, places, scores, _ in matches:
            by_scores = places
            if scores and len(set(scores)) == len(places):
                by_scores = places_by_value(scores, lowest_first=sheet.layout.lowest_wins)
            if min(places) > 1 or max(places) > len(rows) or places != by_scores:
                doubt = f"Column {quoted(sheet.grid.labels[index])} could be places in a match or on a ladder"
                example = f"the match of row {rows[0].number} has {', '.join(map(str, places))}"
                raise Question(f"{doubt}: {example}.", "columns")


def check_ties(sheet: Sheet, matches: Sequence[SheetMatch]) -> None:
    """Ask whether players with the same result are team-mates, if matches often have two winners and two losers."""
    if not sheet.layout.is_per_player or "side" in sheet.layout.columns:
        return
    with_a_loser = [match for match in matches if len(set(match.placements)) > 1]
    paired = [match for match in with_a_loser if min(Counter(match.placements).values()) > 1]
    if paired and len(paired) >= len([match for match in matches if len(match.sides) > 3]) / 2:
        doubt = f"In the match of row {paired[0].rows[0].number}, equal results could mean team-mates or a tie."
        raise Question(doubt, "level_are_team")


def _names_in(match: SheetMatch) -> set[str]:
    return {normalized_name(player["name"]) for side in match.sides for player in side if player["name"]}
