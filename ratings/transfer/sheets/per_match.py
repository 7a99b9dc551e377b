from collections.abc import Iterator, Sequence, Sized
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from itertools import chain

from ratings.engines.scores import match_score, places_by_value
from ratings.filing.submissions import MAX_SETS
from ratings.models.names import normalized_name
from ratings.transfer.problems import BadFile, Question, quoted
from ratings.transfer.sheets import cells
from ratings.transfer.sheets.details import details_of_match, roles_named
from ratings.transfer.sheets.headers import plain
from ratings.transfer.sheets.rows import Sheet, SheetMatch, SheetRow, as_placements
from ratings.transfer.sheets.verdicts import Draw, Verdict, VerdictReader, is_a_draw
from ratings.transfer.sheets.words import without_the_word, word_in

# Statistics programs write these for a missing score.
NO_SCORE = ("NA", "N/A")
LIKE_A_NAME = 0.7

# Each set has a score for each side. A plain score is one set, and a match without a score has none.
Sets = Sequence[Sequence[float]]


def read_per_match(sheet: Sheet) -> Iterator[SheetMatch]:
    reader = _Reader(sheet)
    for row in sheet.rows():
        if not row.is_readable:
            continue
        with sheet.problems.collect():
            if not reader.is_not_played(row):
                reader.translate_words(row)
            if reader.is_not_played(row):
                sheet.left_out.append(row.number)
            else:
                yield reader.read(row)
    # If this sheet writes scores in the order of the sides, a score that had to be reversed may be a mistake.
    if reader.has_scores_by_side:
        sheet.upsets = sorted(sheet.upsets + reader.reversed_rows)


class _Reader:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.layout = layout = sheet.layout
        sides = layout.sides
        # Columns such as "Winner" and "2nd" give the result by their order alone.
        self.is_in_order = not sides[0].startswith("side_")
        self.score_of = {
            side: f"{side}_score" if side in ("winner", "loser") else f"score_{side.partition('_')[2]}"
            for side in sides
        }
        headers = [[sheet.grid.headers[index] for index in layout.columns[side]] for side in sides]
        self.verdicts = VerdictReader(headers, result_is_points=layout.result_is_points)
        self.roles = roles_named([side[0] for side in headers])
        self.is_chess = [list(map(plain, side)) for side in headers] == [["white"], ["black"]]
        # Who won the row that is being read, by the words that the user has explained.
        self._said: list[Verdict] = []
        self.reversed_rows: list[int] = []
        self.has_scores_by_side = False
        places = [f"place_{number}" for number in layout.numbered("place")]
        results = (*self.score_of.values(), "winner", "result", "score", *places)
        self.deciding = [meaning for meaning in results if meaning in layout.columns and meaning not in sides]

    def is_not_played(self, row: SheetRow) -> bool:
        results = row.all(*self.deciding, "status")
        is_bye = "bye" in map(normalized_name, row.all(*self.layout.sides))
        if is_bye or (self.is_chess and row["result"] == "0-0") or any(map(cells.is_not_played, results)):
            return True
        if self.is_in_order:
            return False
        if not results:
            return row.is_in_the_future
        scores = row.all(*self.score_of.values())
        return len(results) == len(scores) and all(cell in NO_SCORE for cell in scores)

    def translate_words(self, row: SheetRow) -> None:
        """Put what the user has said in place of each word that we do not know, or note it to be asked about."""
        self._said = []
        problems = []
        for index in self.layout.indexes(*self.deciding, "status"):
            if word_in(row.texts[index]) and not self._is_known(row, index):
                try:
                    self._translate(row, index, row.meaning_of_word(index))
                except Question:
                    raise
                except BadFile as problem:
                    problems.append(problem)
        if problems:
            raise problems[0]

    def _is_known(self, row: SheetRow, index: int) -> bool:
        cell, meaning = row.texts[index], self.layout.meanings[index]
        if meaning == "status":
            return not cells.may_be_not_played(cell)
        with suppress(ValueError):
            cells.sets(cell)
            return True
        with suppress(ValueError):
            self.sheet.number(cell)
            return True
        if meaning not in ("winner", "result"):
            return cell in cells.BLANKS or meaning.startswith("place_")
        names = [[normalized_name(name) for name in row.names(side)] for side in self.layout.sides]
        with suppress(ValueError):
            self._winner_in(cell, names, meaning)
            return True
        # A misspelt name is a mistake in this row. As a word, it would stand for the same side in every row.
        return bool(get_close_matches(normalized_name(cell), list(chain(*names)), cutoff=LIKE_A_NAME))

    def _translate(self, row: SheetRow, index: int, answer: str) -> None:
        meaning = self.layout.meanings[index]
        row.texts[index] = "not played" if answer == "not_played" else without_the_word(row.texts[index])
        # In a side's own column of scores, a win is that side's.
        own = 1 if meaning in ("score_2", "loser_score") else 0
        verdicts: dict[str, Verdict] = {"win": own, "loss": 1 - own, "side_1": 0, "side_2": 1, "draw": Draw()}
        verdict = verdicts.get(answer)
        if answer == "forfeit":
            for score in self.layout.indexes("score", "winner_score", "loser_score", *self.score_of.values()):
                row.texts[score] = ""
        elif verdict is not None:
            if len(self.layout.sides) > 2 and not answer.startswith("side_") and answer != "draw":
                raise row.problem(meaning, f"with more than two sides, a {answer} does not say who won", index)
            if self.is_in_order and verdict == 1:
                raise row.problem(meaning, "this says that the winner lost", index)
            self._said.append(verdict)

    def _winner_in(self, cell: str, names: list[list[str]], meaning: str) -> Verdict:
        return self.verdicts.winner(self.sheet.respell(cell, chain(*names)), names, is_a_result=meaning == "result")

    def read(self, row: SheetRow) -> SheetMatch:
        sides = self._sides(row)
        sets: Sets = []
        joint: Sets = []
        with self._unless_the_winner_decides(row, sides):
            sets = self._sets(row, list(sides))
            # A joint score has both sides' points in one cell, such as 2-1.
            joint = [pair for pairs in row.read_all("score", cells.sets) for pair in pairs]
        if "winner" in sides:
            placements, sets = self._result_of_winner_and_loser(row, sets, joint)
        elif self.is_in_order:
            placements = [int(side.removeprefix("finisher_")) for side in sides]
        else:
            placements, sets = self._result_of_sides(row, sides, sets, joint)
        scores = match_score(sets)
        if scores:
            by_score = places_by_value(scores, lowest_first=self.layout.lowest_wins)
            is_level_win = "winner" in sides and len(set(scores)) < len(set(placements))
            if is_level_win or by_score[placements.index(min(placements))] > 1:
                self.sheet.upsets.append(row.number)
        details = details_of_match([row], self.roles if len(sides) == 2 else None)
        if 1 < len(sets) <= MAX_SETS:
            details |= {"sets": sets, "scores": None}
        participants = [[{"name": name} for name in names] for names in sides.values()]
        return SheetMatch([row], participants, placements, scores, details)

    def _names_a_winner(self, row: SheetRow) -> bool:
        return (
            self.is_in_order
            or bool(self._said)
            or any(
                cell != "-" and not (cells.is_not_played(cell) or cells.is_score(cell) or is_a_draw(cell))
                for cell in row.all("winner", "result")
            )
        )

    @contextmanager
    def _unless_the_winner_decides(self, row: SheetRow, sides: Sized) -> Iterator[None]:
        """Let a score that cannot be read stop the row only if the result depends on it."""
        try:
            yield
        except BadFile as problem:
            if len(sides) > 2 or not self._names_a_winner(row):
                raise
            self.sheet.unscored.setdefault(row.number, problem.message)

    def _sides(self, row: SheetRow) -> dict[str, list[str]]:
        names_by_side = {side: self._names(row, side) for side in self.layout.sides}
        sides = {side: names for side, names in names_by_side.items() if names}
        for side in self.layout.sides:
            if side not in sides and (len(sides) < 2 or row.all(self.score_of[side], _place_of(side))):
                raise row.problem(side, "the cell is empty")
        seen: dict[str, str] = {}
        for side, names in sides.items():
            for name in names:
                if earlier := seen.get(normalized_name(name)):
                    problem = "listed twice" if earlier == side else "on both sides"
                    raise row.problem(side, f"{quoted(name)} is {problem}")
                seen[normalized_name(name)] = side
        return sides

    def _names(self, row: SheetRow, side: str) -> list[str]:
        """Return a side's names. A sheet for doubles may write a name twice for somebody who played alone."""
        names = row.names(side)
        if len(names) < 2 or len(set(map(normalized_name, names))) > 1:
            return names
        self.sheet.used_options.add("doubled_is_single")
        if self.layout.doubled_is_single is None:
            doubt = f"{row.place} has {quoted(names[0])} twice on one side, which could mean singles, or be a mistake."
            raise Question(doubt, "doubled_is_single")
        return names[:1] if self.layout.doubled_is_single else names

    def _result_of_winner_and_loser(self, row: SheetRow, sets: Sets, joint: Sets) -> tuple[list[int], Sets]:
        with suppress(ValueError):
            joint = joint or cells.sets(row["result"])
        if self._is_marked_a_draw(row) or is_a_draw(row["result"]):
            return [1, 1], sets or joint
        return [1, 2], sets or self._in_order_of_sides(joint, winner=0)

    def _result_of_sides(
        self, row: SheetRow, sides: dict[str, list[str]], sets: Sets, joint: Sets
    ) -> tuple[list[int], Sets]:
        winner, stated_sets = self._verdict(row, sides)
        joint = joint or stated_sets
        places = [row[_place_of(side)] for side in sides]
        if any(places):
            placements = as_placements([row.required(_place_of(side), cells.placement) for side in sides])
            if isinstance(winner, int) and placements[winner] != min(placements):
                raise row.problem("winner", f"this side does not have the best of the places {', '.join(places)}")
            return placements, sets
        if winner is None:
            if not (scores := match_score(sets or joint)):
                raise row.problem(self.deciding[0], "nothing says who won")
            return self.sheet.places_by_score(scores), sets or joint
        if isinstance(winner, Draw):
            return [1] * len(sides), sets or joint
        if joint and not sets:
            sets = self._in_order_of_sides(joint, winner)
            if sets != joint:
                self.reversed_rows.append(row.number)
            elif winner == 1:
                self.has_scores_by_side = True
        elif not sets:
            with self._unless_the_winner_decides(row, sides):
                sets = self._in_order_of_sides(self._pairs(row, "winner_score", "loser_score"), winner)
        if len(sides) > 2 and (scores := match_score(sets)):
            others = self.sheet.places_by_score(scores[:winner] + scores[winner + 1 :])
            return [place + 1 for place in (*others[:winner], 0, *others[winner:])], sets
        return [1 if index == winner else 2 for index in range(len(sides))], sets

    def _in_order_of_sides(self, sets: Sets, winner: int) -> Sets:
        """Give the better score to the winner, since people often write it first whichever side won."""
        if not (scores := match_score(sets)):
            return []
        self.sheet.used_options.add("lowest_wins")
        first_side_won = winner == 0
        is_highest_first = not first_side_won if self.layout.lowest_wins else first_side_won
        if scores == sorted(scores, reverse=is_highest_first):
            return sets
        return [points[::-1] for points in sets]

    def _verdict(self, row: SheetRow, sides: dict[str, list[str]]) -> tuple[Verdict | None, Sets]:
        """Return who won by the winner and result columns, which must agree, and the score if one of them holds it."""
        names = [[normalized_name(name) for name in sides.get(side, ())] for side in self.layout.sides]
        verdicts = set(self._said)
        score: Sets = []
        stated = [(meaning, cell) for meaning in ("winner", "result") for cell in row.all(meaning) if cell != "-"]
        for meaning, cell in stated:
            try:
                verdict = self._winner_in(cell, names, meaning)
                if isinstance(verdict, int):
                    if not names[verdict]:
                        raise row.problem(meaning, f"{quoted(cell)} is a side that has no player")
                    verdict = list(sides).index(self.layout.sides[verdict])
                verdicts.add(verdict)
            except ValueError as error:
                with suppress(ValueError):
                    score = cells.sets(cell) if len(sides) == 2 else []
                if not score:
                    raise row.problem(meaning, str(error)) from None
        if self._is_marked_a_draw(row) and not (verdicts and row["status"]):
            verdicts.add(Draw())
        if len(verdicts) > 1:
            raise row.problem("winner", "the columns of this row do not agree on who won")
        return next(iter(verdicts), None), score

    def _is_marked_a_draw(self, row: SheetRow) -> bool:
        status_says_so = any(len(cell) > 1 and is_a_draw(cell) for cell in row.all("status"))
        return row.optional("draw", cells.boolean) or status_says_so or Draw() in self._said

    def _sets(self, row: SheetRow, sides: list[str]) -> Sets:
        meanings = [self.score_of[side] for side in sides]
        if all(cell in NO_SCORE for cell in row.all(*meanings)):
            return []
        if len(sides) == 2:
            return self._pairs(row, *meanings)
        if any(len(row.all(meaning)) > 1 for meaning in meanings):
            raise row.problem(meanings[0], "with more than two sides, each side must have only one score")
        return [[row.required(meaning, self.sheet.number) for meaning in meanings]]

    def _pairs(self, row: SheetRow, first: str, second: str) -> list[tuple[float, float]]:
        firsts, seconds = row.read_all(first, self.sheet.number), row.read_all(second, self.sheet.number)
        if len(firsts) != len(seconds):
            raise row.problem(first if len(firsts) < len(seconds) else second, "the cell is empty")
        return list(zip(firsts, seconds, strict=True))


def _place_of(side: str) -> str:
    return side.replace("side", "place", 1)
