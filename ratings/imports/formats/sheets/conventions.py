"""How a sheet writes its results and its teams, told from all of its cells once its columns are known."""

from collections import Counter
from collections.abc import Iterator

from ratings.imports.formats.sheets import cells
from ratings.imports.formats.sheets.grid import Grid
from ratings.imports.formats.sheets.layout import Layout
from ratings.imports.problems import BadFile, Question, quoted
from ratings.models.names import as_account


def result_is_points(grid: Grid, layout: Layout) -> bool:
    """A 1 is a win for the first side either way. A 0 or a 2 shows which it is."""
    for meaning in ("winner", "result") if layout.numbered("side") else ():
        for index in layout.columns.get(meaning, ()):
            digits = {row[index].removesuffix(".0") for _, row in grid.rows()} & {"0", "2"}
            if "0" in digits and (meaning == "winner" or "2" in digits):
                message = "has 0 in it, which could be a side's number, its points or a draw"
                raise BadFile(
                    f"Column {quoted(grid.labels[index])} {message}. Write names there, or win, loss and draw."
                )
            if "0" in digits:
                return True
    return False


def are_joined(grid: Grid, layout: Layout) -> bool:
    """Names are two players if they also turn up apart. "Trinidad and Tobago" never do, and meet single names."""
    seen: Counter[str] = Counter()
    rows_with_any = rows_with_all = rows = 0
    for names in _names_by_row(grid, layout):
        seen.update(names)
        composite = [len(cells.parts(name)) > 1 for name in names]
        rows += 1
        rows_with_any += any(composite)
        rows_with_all += any(composite) and all(composite)
    split = {name: cells.parts(name) for name in seen}
    composites = {name: parts for name, parts in split.items() if parts[1:]}
    if not composites:
        return False
    cells_with = Counter(part for parts in split.values() for part in set(parts))
    recurring = [[cells_with[part] > 1 for part in parts] for parts in composites.values()]
    is_symmetric = rows_with_all >= (rows if layout.is_per_player else rows_with_any) / 2
    # "Lee, Ann" and "Lee, Bo" share a part too, but keep it in its place.
    places = {(part, index if parts[1:] else -1) for parts in split.values() for index, part in enumerate(parts)}
    could_be_surnames = all("," in name for name in composites) and len(places) == len(cells_with)
    if is_symmetric and sum(map(all, recurring)) >= len(recurring) / 2 and not could_be_surnames:
        return True
    are_bare_words = all(" " not in part for parts in split.values() for part in parts) and not any(
        " and " in name for name in composites
    )
    if not is_symmetric and sum(map(any, recurring)) <= len(recurring) / 5 and not are_bare_words:
        return False
    example = next(
        row[index]
        for _, row in grid.rows()
        for meaning in layout.sides
        for index in layout.columns[meaning]
        if as_account(row[index]) in composites
    )
    raise Question(f"{quoted(example)} could be team-mates, or one name.", "joined")


def _names_by_row(grid: Grid, layout: Layout) -> Iterator[list[str]]:
    indexes = [index for meaning in layout.sides for index in layout.columns.get(meaning, ())]
    # With a key beside it, a name is one player's whatever it holds.
    for _, row in grid.rows() if "player_key" not in layout.columns else ():
        yield [as_account(row[index]) for index in indexes if row[index] and not cells.is_not_played(row[index])]
