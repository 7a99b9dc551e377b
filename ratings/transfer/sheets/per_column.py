"""Read a sheet that has a column for each player, as board-game groups keep. An empty cell did not play."""

from collections.abc import Iterator

from ratings.models.names import normalized_name
from ratings.transfer.problems import BadFile, quoted
from ratings.transfer.sheets import cells
from ratings.transfer.sheets.details import details_of_match
from ratings.transfer.sheets.rows import Sheet, SheetMatch, SheetRow


def read_per_column(sheet: Sheet) -> Iterator[SheetMatch]:
    names = _names(sheet)
    for row in sheet.rows():
        if not row.is_readable:
            continue
        played = {index: name for index, name in names.items() if row.texts[index] not in ("", *cells.BLANKS)}
        if not played or any(map(cells.is_not_played, row.all("status", "winner"))):
            sheet.left_out.append(row.number)
            continue
        with sheet.problems.collect():
            yield _match(sheet, row, played)


def _names(sheet: Sheet) -> dict[int, str]:
    names: dict[int, str] = {}
    for index in sheet.layout.indexes("player_score"):
        try:
            name = cells.player(sheet.grid.headers[index])
        except ValueError as error:
            raise BadFile(f"In the header, {error}.") from None
        if not name or normalized_name(name) in map(normalized_name, names.values()):
            raise BadFile(f"Column {quoted(sheet.grid.labels[index])} needs a name of its own as its header.")
        names[index] = name
    return names


def _match(sheet: Sheet, row: SheetRow, played: dict[int, str]) -> SheetMatch:
    if any(map(cells.may_be_not_played, row.all("status"))):
        raise row.problem("status", "this may say that the game does not count; write only “void”, or reword it")
    if len(played) < 2:
        raise BadFile(f"{row.place}: only one player has a score.")
    scores = []
    for index, name in played.items():
        try:
            scores.append(sheet.number(row.texts[index]))
        except ValueError as error:
            raise BadFile(f"{row.place}: under {quoted(name)}, {error}.") from None
    placements = sheet.places_by_score(scores)
    if row["winner"]:
        placements = _with_the_winners_first(row, list(played.values()), placements)
    sides = [[{"name": name}] for name in played.values()]
    return SheetMatch([row], sides, placements, scores, details_of_match([row], None))


def _with_the_winners_first(row: SheetRow, names: list[str], by_score: list[int]) -> list[int]:
    """A column of winners can break a tie, but must not go against the scores."""
    winners = set(map(normalized_name, cells.parts(row["winner"])))
    leaders = {normalized_name(name) for name, place in zip(names, by_score, strict=True) if place == 1}
    if not winners <= leaders:
        raise row.problem("winner", f"{quoted(row['winner'])} does not have the best score")
    second = len(winners) + 1
    return [
        1 if normalized_name(name) in winners else max(place, second)
        for name, place in zip(names, by_score, strict=True)
    ]
