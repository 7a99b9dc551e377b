"""Reading a sheet that has a row for each match."""

from collections.abc import Iterator
from contextlib import suppress

from ratings.engines.scores import match_score, ranked
from ratings.imports.formats.sheets import cells
from ratings.imports.formats.sheets.headers import plain
from ratings.imports.formats.sheets.outcomes import SheetMatch, as_placements
from ratings.imports.formats.sheets.rows import Sheet, SheetRow
from ratings.imports.formats.sheets.verdicts import DRAWN, Verdicts, is_a_draw
from ratings.imports.problems import quoted
from ratings.models.names import as_account

# As statisticians write that there is no score.
NO_SCORE = ("NA", "N/A")


def read_per_match(sheet: Sheet) -> Iterator[SheetMatch]:
    reader = _Reader(sheet)
    for row in sheet.rows():
        match = None
        with sheet.problems.gathering():
            match = reader.read(row)
        if match:
            yield match
    # Where some scores follow the sides, one that had to be turned round is not just written winner first.
    sheet.upsets = sorted(sheet.upsets + reader.turned * reader.has_scores_by_side)


class _Reader:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.layout = sheet, sheet.layout
        layout, sides = sheet.layout, sheet.layout.sides
        self.is_in_order = not sides[0].startswith("side_")
        self.score_of = {
            side: f"{side}_score" if side in ("winner", "loser") else f"score_{side.partition('_')[2]}"
            for side in sides
        }
        headers = [[sheet.grid.headers[index] for index in layout.columns[side]] for side in sides]
        self.verdicts = Verdicts(headers, result_is_points=layout.result_is_points)
        self.is_chess = [[*map(plain, some)] for some in headers] == [["white"], ["black"]]
        self.turned: list[int] = []
        self.has_scores_by_side = False
        places = [f"place_{number}" for number in layout.numbered("place")]
        self.deciding = [
            each
            for each in (*self.score_of.values(), "winner", "result", "score", *places)
            if each in layout.columns and each not in sides
        ]

    def read(self, row: SheetRow) -> SheetMatch:
        said = [cell for meaning in (*self.deciding, "status") for cell in row.all(meaning)]
        # A winner who is named beside a walkover did not win a match either.
        is_bye = any(as_account(cell) == "bye" for side in self.layout.sides for cell in row.all(side))
        scores = [cell for meaning in self.score_of.values() for cell in row.all(meaning)]
        if (
            is_bye
            or (self.is_chess and row["result"] == "0-0")
            or any(map(cells.is_not_played, said))
            or (row.is_in_the_future and not said and not self.is_in_order)
        ):
            return SheetMatch([row], [], [])
        if scores and len(said) == len(scores) and not self.is_in_order and all(cell in NO_SCORE for cell in scores):
            return SheetMatch([row], [], [])
        sides = self._sides(row)
        placements, numbers = self._decide(row, sides)
        if numbers and ranked(numbers, lowest_first=self.layout.lowest_wins)[placements.index(min(placements))] > 1:
            self.sheet.upsets.append(row.number)
        return SheetMatch([row], [[{"name": name} for name in names] for names in sides.values()], placements, numbers)

    def _sides(self, row: SheetRow) -> dict[str, list[str]]:
        sides = {side: row.names(side) for side in self.layout.sides}
        for side, names in sides.items():
            has_a_result = row[self.score_of[side]] or row[side.replace("side", "place", 1)]
            if not names and (has_a_result or sum(map(bool, sides.values())) < 2):
                raise row.problem(side, "the cell is empty")
        seen: dict[str, str] = {}
        for side, name in ((side, name) for side, names in sides.items() for name in names):
            if as_account(name) in seen:
                raise row.problem(
                    side, f"{quoted(name)} is {'listed twice' if seen[as_account(name)] == side else 'on both sides'}"
                )
            seen[as_account(name)] = side
        return {side: names for side, names in sides.items() if names}

    def _decide(self, row: SheetRow, sides: dict[str, list[str]]) -> tuple[list[int], list[float] | None]:
        scores = self._scores(row, list(sides))
        joint = match_score([each for some in row.each("score", cells.sets) for each in some])
        if "winner" in sides:
            is_level = (scores or joint) and len(set(scores or joint or ())) == 1
            winner: int | None = DRAWN if is_level or self._is_marked_a_draw(row) or is_a_draw(row["result"]) else 0
            with suppress(ValueError):
                joint = joint or match_score(cells.sets(row["result"]))
        elif self.is_in_order:
            return [int(side.partition("_")[2]) for side in sides], scores
        else:
            winner, stated = self._winner(row, sides)
            joint = joint or stated
        if any(places := [row[side.replace("side", "place", 1)] for side in sides if side.startswith("side_")]):
            placements = as_placements(
                [row.required(side.replace("side", "place", 1), cells.placement) for side in sides]
            )
            if winner not in (None, DRAWN) and placements[winner or 0] != min(placements):
                raise row.problem("winner", f"this is not who has the best of the places {', '.join(places)}")
            return placements, scores
        if winner is None:
            if not (scores := scores or joint):
                raise row.problem(self.deciding[0], "nothing says who won")
            return ranked(scores, lowest_first=self.layout.lowest_wins), scores
        if not scores and winner != DRAWN:
            # A score in one cell is often written with the winner's first, whichever side that was.
            scores = joint or (
                match_score(self._pairs(row, "winner_score", "loser_score")) if "winner" not in sides else None
            )
            scores = scores and sorted(scores, reverse=(winner == 0) != self.layout.lowest_wins)
            if joint and "winner" not in sides:
                self.turned += [row.number] * (scores != joint)
                self.has_scores_by_side |= winner == 1 and scores == joint
        if len(sides) > 2 and scores and winner != DRAWN:
            others = ranked(
                [score for index, score in enumerate(scores) if index != winner], lowest_first=self.layout.lowest_wins
            )
            return [place + 1 for place in (*others[:winner], 0, *others[winner:])], scores
        return [1 if winner in (index, DRAWN) else 2 for index in range(len(sides))], scores or joint

    def _winner(self, row: SheetRow, sides: dict[str, list[str]]) -> tuple[int | None, list[float] | None]:
        """By the columns that say so, which have to agree, and the score if one of them gave that."""
        listed = [[as_account(name) for name in sides.get(side, ())] for side in self.layout.sides]
        found, stated = set(), None
        said = [(each, cell) for each in ("winner", "result") for cell in row.all(each) if cell != "-"]
        for meaning, cell in said:
            try:
                side = self.verdicts.winner(cell, listed, is_a_result=meaning == "result")
                if side != DRAWN and not listed[side]:
                    raise row.problem(meaning, f"{quoted(cell)} is a side that has no player")
                found.add(side if side == DRAWN else sum(map(bool, listed[:side])))
            except ValueError as error:
                with suppress(ValueError):
                    stated = match_score(cells.sets(cell)) if len(sides) == 2 else None
                if stated is None:
                    raise row.problem(meaning, str(error)) from None
        if self._is_marked_a_draw(row) and not (found and row["status"]):
            found.add(DRAWN)
        if len(found) > 1:
            raise row.problem("winner", "the columns of this row do not agree on who won")
        return next(iter(found), None), stated

    def _is_marked_a_draw(self, row: SheetRow) -> bool:
        return bool(row.optional("draw", cells.truth)) or any(
            len(cell) > 1 and is_a_draw(cell) for cell in row.all("status")
        )

    def _scores(self, row: SheetRow, sides: list[str]) -> list[float] | None:
        meanings = [self.score_of[side] for side in sides]
        if all(cell in NO_SCORE for meaning in meanings for cell in row.all(meaning)):
            return None
        if len(sides) == 2:
            return match_score(self._pairs(row, *meanings))
        if any(row.all(meaning)[1:] for meaning in meanings):
            raise row.problem(meanings[0], "among more than two sides, each has one score")
        return [row.required(meaning, self.sheet.number) for meaning in meanings]

    def _pairs(self, row: SheetRow, first: str, second: str) -> list[tuple[float, float]]:
        ones, others = row.each(first, self.sheet.number), row.each(second, self.sheet.number)
        if len(ones) != len(others):
            raise row.problem(first if len(ones) < len(others) else second, "the cell is empty")
        return list(zip(ones, others, strict=True))
