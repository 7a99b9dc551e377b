def signed(change: int) -> str:
    return f"{change:+}".replace("-", "−") if change else "0"


def percent(share: float) -> str:
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{round(share * 100)}%"


def counted(count: float, noun: str) -> str:
    figure = f"{count:.1f}".removesuffix(".0")
    return f"{figure} {noun}" if figure == "1" else f"{figure} {noun}s"


def stronger_by(points: float) -> str:
    return f"{counted(abs(points), 'point')} {'weaker' if points < 0 else 'stronger'}"
