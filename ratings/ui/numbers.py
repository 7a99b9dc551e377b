"""Numbers as the pages show them. Each is worked out from the others as shown, so that a reader's arithmetic agrees."""

from ratings.queries.points import shown_change


def shown_uncertainty(rating: float, score: float) -> str:
    """Twice this is exactly the gap between the two, which can take a half."""
    return f"{shown_change(score, rating) / 2:g}"


def signed(change: int) -> str:
    return f"+{change}" if change > 0 else f"−{-change}" if change else "0"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{round(share * 100)}%"


def counted(count: float, noun: str) -> str:
    figure = f"{count:.1f}".removesuffix(".0")
    return f"{figure} {noun}" if figure == "1" else f"{figure} {noun}s"
