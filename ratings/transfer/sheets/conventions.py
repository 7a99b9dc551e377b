from collections import Counter

from ratings.models.names import normalized_name
from ratings.transfer.problems import BadFile, Question, quoted
from ratings.transfer.sheets import cells
from ratings.transfer.sheets.grid import Grid
from ratings.transfer.sheets.layout import Layout


def result_is_points(grid: Grid, layout: Layout) -> bool:
    """Return whether a result is the first side's points (1 or 0), and not the winner's number (1 or 2)."""
    if not layout.numbered("side"):
        return False
    for index in layout.indexes("winner", "result"):
        values = {row[index].removesuffix(".0") for _, row in grid.rows()}
        if "0" in values:
            if layout.meanings[index] == "winner" or "2" in values:
                problem = "has 0 in it, which could be a side's number, its points or a draw"
                raise BadFile(
                    f"Column {quoted(grid.labels[index])} {problem}. Write names there, or win, loss and draw."
                )
            return True
    return False


def has_surnames_first(grid: Grid, layout: Layout) -> bool:
    """Return whether the sheet writes teams like “Lee, Ann & Marsh, Bob”, so that its commas are parts of names."""
    indexes = layout.indexes(*layout.sides)
    with_commas = {row[index] for _, row in grid.rows() for index in indexes if "," in row[index]}
    commas = [[name.count(",") for name in cells.parts(cell, surname_first=True)] for cell in with_commas]
    return any(len(counts) > 1 and set(counts) == {1} for counts in commas)


def are_joined(grid: Grid, layout: Layout) -> bool:
    """Return whether a cell such as “Ann & Bo” holds team-mates, or raise a Question if that is unclear.

    Team-mates also appear with other partners. The parts of “Trinidad and Tobago” never do, and it plays single names.
    """
    # A name that has a key beside it belongs to one player, whatever it contains.
    if "player_key" in layout.columns:
        return False
    indexes = layout.indexes(*layout.sides)
    parts_of: dict[str, list[str]] = {}
    rows = rows_with_any = rows_with_all = 0
    for _, row in grid.rows():
        names = [normalized_name(row[index]) for index in indexes if row[index] and not cells.is_not_played(row[index])]
        parts_of |= {name: cells.parts(name, surname_first=layout.surname_first) for name in names}
        is_composite = [len(parts_of[name]) > 1 for name in names]
        rows += 1
        if any(is_composite):
            rows_with_any += 1
            if all(is_composite):
                rows_with_all += 1
    composites = {name: parts for name, parts in parts_of.items() if len(parts) > 1}
    if not composites:
        return False
    uses = Counter(part for parts in parts_of.values() for part in set(parts))
    all_parts_recur = [name for name, parts in composites.items() if all(uses[part] > 1 for part in parts)]
    a_part_recurs = [name for name, parts in composites.items() if any(uses[part] > 1 for part in parts)]
    teams_meet_teams = rows_with_all >= (rows if layout.is_per_player else rows_with_any) / 2
    # "Lee, Ann" and "Lee, Bo" share a part too, but it is always in the same position.
    positions = {(part, i, len(parts) > 1) for parts in parts_of.values() for i, part in enumerate(parts)}
    have_commas = not layout.surname_first and all("," in name for name in composites)
    could_be_surnames = have_commas and len(positions) == len(uses)
    if teams_meet_teams and len(all_parts_recur) >= len(composites) / 2 and not could_be_surnames:
        return True
    are_single_words = not any(" " in part for part in uses) and not any(" and " in name for name in composites)
    if not teams_meet_teams and len(a_part_recurs) <= len(composites) / 5 and not are_single_words:
        return False
    example = next(
        row[index] for _, row in grid.rows() for index in indexes if normalized_name(row[index]) in composites
    )
    raise Question(f"{quoted(example)} could be team-mates, or one name.", "joined")
