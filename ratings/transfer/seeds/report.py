from dataclasses import dataclass, field

from django.template.defaultfilters import pluralize

from ratings.models import Player
from ratings.transfer.problems import quoted

PLAYERS_LISTED = 50


@dataclass
class SeedReport:
    columns: dict[str, str] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)
    players: int = 0
    new_players: int = 0
    new_by_name: int = 0
    without_games: int = 0
    erased: int = 0
    # Players with an earned rating, who are left alone or else overwritten, and the ids of the first of them.
    earned: int = 0
    first_earned: list[int] = field(default_factory=list)
    overwrites: bool = False
    # A rating and the number of its row, shown so that a typing mistake is easy to see.
    lowest: tuple[float, int] | None = None
    highest: tuple[float, int] | None = None
    conversion: str = ""
    newcomers_rating: float | None = None
    below_a_newcomer: int = 0

    def headline(self, *, is_done: bool) -> str:
        return f"{'Seeded' if is_done else 'Would seed'} {self.players:,} player{pluralize(self.players)}."

    def lines(self) -> list[str]:
        read = ", ".join(f"{quoted(header)} as {meaning}" for meaning, header in self.columns.items())
        lines = [*self._about_earned_ratings(), f"These columns are read: {read}."]
        if self.unread:
            lines.append(f"These columns are not read: {', '.join(map(quoted, self.unread))}.")
        if self.conversion:
            lines.append(self.conversion)
        if self.lowest and self.highest:
            lowest, highest = (f"{rating:,.0f} in row {row:,}" for rating, row in (self.lowest, self.highest))
            lines.append(f"The lowest rating is {lowest}, and the highest is {highest}.")
        if self.players and self.newcomers_rating is not None:
            above = f"above {self.below_a_newcomer:,} of these {self.players:,} players"
            lines.append(f"A newcomer starts at {self.newcomers_rating:,.0f}, which is {above}.")
        notes = {
            "Players who are new here": self.new_players,
            "New players who have only a name, whom a game server's keys will not find": self.new_by_name,
            "Rows without games, whose players keep the record that they have here": self.without_games,
            "Rows left out, because their players have been erased": self.erased,
        }
        return [*lines, *(f"{what}: {count:,}." for what, count in notes.items() if count)]

    def _about_earned_ratings(self) -> list[str]:
        if not self.earned:
            return []
        names = ", ".join(sorted(map(str, Player.objects.filter(pk__in=self.first_earned))))
        if others := self.earned - len(self.first_earned):
            names += f" and {others:,} more"
        if self.overwrites:
            return [
                f"The seed replaces the rating, and any record that it has, which these players earned here: {names}."
            ]
        return [f"Left alone, because they have earned a rating here and you did not ask to overwrite it: {names}."]
