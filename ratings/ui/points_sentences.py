"""Say why a player's rank points moved. The parts that a sentence names add up to the change."""

from playlists.rules import Rules
from ratings.engines import AnyEngine
from ratings.ledger import rank_points
from ratings.ledger.rank_points import DEFEAT, FEWEST_POINTS, Finish
from ratings.models.standings import ChangeRow, Standing
from ratings.queries.matches import figures_of
from ratings.ui.numbers import counted, percent, signed
from ratings.ui.sentences import Side, result_in_words, why_unrated


def why_points_moved(engine: AnyEngine, change: ChangeRow, side: Side) -> str:
    figures = figures_of(change)
    if "unrated" in figures:
        return why_unrated(engine, change)
    result = "Left early" if figures["leaverRule"] else result_in_words(change, side, figures.get("pointsExpectation"))
    if not change.score_before:
        return f"{result}. {_placement(engine.rules, change)}"
    moved = round(change.score - change.score_before)
    movement = (
        f"{'gained' if moved > 0 else 'dropped'} {counted(abs(moved), 'point')}" if moved else "kept their points"
    )
    reasons = _reasons(engine, change, Finish.of(side.place, [side.place, *side.other_places]))
    sentence = f"{result}, and {movement}: {reasons}." if reasons else f"{result}, and {movement}."
    return f"{sentence} {new_division(engine.rules, change)}".strip()


def remark_on_points(engine: AnyEngine, change: ChangeRow, finish: Finish) -> str:
    """Return a note for a line of a player's log, or "" if the result alone explains the change."""
    if "unrated" in figures_of(change):
        return why_unrated(engine, change)
    if not change.score_before:
        return _placement(engine.rules, change)
    reasons = _reasons(engine, change, finish, notable=rank_points.limits(engine.rules).least)
    sentence = f"{reasons[0].upper()}{reasons[1:]}." if reasons else ""
    return f"{new_division(engine.rules, change)} {sentence}".strip()


def new_division(rules: Rules, change: ChangeRow) -> str:
    before, after = rules.division(change.score_before, change.held_before), rules.division(change.score, change.held)
    if before == after or not (change.score_before and change.score):
        return ""
    if after is None:
        return f"Dropped out of {before}."
    return f"Promoted to {after}." if change.score > change.score_before else f"Moved down to {after}."


def _placement(rules: Rules, change: ChangeRow) -> str:
    if change.score:
        division = rules.division(change.score)
        where = f", in {division}" if division else ""
        return f"That was the last placement game, and the points begin at {change.score:.0f}{where}."
    return f"That was placement game {change.games} of {rules.placement_games}."


def _reasons(engine: AnyEngine, change: ChangeRow, finish: Finish, notable: int = 1) -> str:
    """A pull toward the target that is smaller than `notable` is not worth a word."""
    rules = engine.rules
    figures = figures_of(change)
    if change.score == FEWEST_POINTS and change.score <= change.score_before:
        return f"points never fall below {FEWEST_POINTS}"
    expected = figures["pointsExpectation"]
    before = Standing(change.rating_before, change.deviation_before, 0.0, score=change.score_before)
    if figures["leaverRule"]:
        defeat = rank_points.change_for(engine, before, DEFEAT, expected)
        return f"{signed(defeat)} as for a defeat, and {signed(-rules.leaver_penalty)} for leaving"
    in_full = rank_points.change_for(engine, before, finish, expected)
    shares = []
    if figures["participation"] < 1:
        shares.append(f"they played {percent(figures['participation'])} of the match")
    if figures.get("leaverRelief") and rules.leaver_relief < 1:
        shares.append("a team-mate left")
    if shares and in_full != change.score - change.score_before:
        return f"it would have been {signed(in_full)}, but {' and '.join(shares)}"
    return _parts(engine, before, finish, expected, in_full, notable)


def _parts(engine: AnyEngine, before: Standing, finish: Finish, expected: float, change: int, notable: int) -> str:
    unlimited = rank_points.before_the_limits(engine, before, finish, expected)
    if change != unlimited:
        if abs(change) == rank_points.limits(engine.rules).most:
            return "no match moves the points further"
        if change < 0:
            return "that is the least that a defeat costs"
        if change == 1:
            return "a win pays little once the points are far ahead of the player's skill"
        return "that is the least that a win pays"
    for_the_result = round(rank_points.for_the_result(engine.rules, finish.share, expected))
    if abs(change - for_the_result) < notable:
        return ""
    where = "behind" if change > for_the_result else "ahead of"
    rest = signed(change - for_the_result)
    return f"{signed(for_the_result)} for the result, and {rest} as the points were {where} the player's skill"
