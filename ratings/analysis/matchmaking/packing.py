"""Fill every side exactly with whole parties. Only their sizes matter here."""

from collections.abc import Iterator, Mapping

# The sizes of the tickets on each side.
Packing = list[list[int]]
# How many tickets there are of each size, with the size as the index.
Stock = tuple[int, ...]

# Packing has no quick answer in general. After this many tries, the parties are taken not to fit.
MAX_TRIES = 1000


class Packer:
    def __init__(self, sides: int, side_size: int) -> None:
        self.sides = sides
        self.side_size = side_size
        self.work = 0
        self._known: dict[tuple[int, Stock], Packing | None] = {}

    def pack(self, first: int, others: Mapping[int, int]) -> Packing | None:
        """Return a packing that has a ticket of the size `first`, and as many large ones of the others as it can."""
        sizes = range(1, self.side_size + 1)
        stock = (0, *(min(others.get(size, 0), self.sides * (self.side_size // size)) for size in sizes))
        if (first, stock) not in self._known:
            self._last_try = self.work + MAX_TRIES
            self._dead_ends: set[tuple[int, Stock]] = set()
            self._known[first, stock] = self._fill(stock, self.sides, [first])
        return self._known[first, stock]

    def _fill(self, stock: Stock, sides: int, begun: list[int]) -> Packing | None:
        if not sides:
            return []
        players = sum(begun) + sum(size * count for size, count in enumerate(stock))
        if players < sides * self.side_size or (sides, stock) in self._dead_ends:
            return None
        for taken in _ways_to_make(self.side_size - sum(begun), stock):
            self.work += 1
            if self.work > self._last_try:
                return None
            left = tuple(count - taken.count(size) for size, count in enumerate(stock))
            if (rest := self._fill(left, sides - 1, [])) is not None:
                return [begun + taken, *rest]
        self._dead_ends.add((sides, stock))
        return None


def _ways_to_make(total: int, stock: Stock) -> Iterator[list[int]]:
    """Yield the lists of sizes that add up to the total, those with the largest sizes first."""
    # Bit n of reach[size] says whether the sizes up to this one can make n. So the search meets no dead end.
    reach = [1]
    for size in range(1, total + 1):
        sums = reach[-1]
        for _ in range(min(stock[size], total // size)):
            sums |= sums << size
        reach.append(sums)

    def ways(rest: int, size: int) -> Iterator[list[int]]:
        if not rest:
            yield []
        elif reach[size] >> rest & 1:
            for count in range(min(stock[size], rest // size), -1, -1):
                yield from ([size] * count + way for way in ways(rest - count * size, size - 1))

    return ways(total, total)
