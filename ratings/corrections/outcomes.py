"""The result of a correction's job, or of its preview. It refers to players by id, so an erasure has nothing to do."""

from typing import Self

import msgspec
from msgspec import Struct

from ratings.corrections.plans import FIRST_UNSAVED_ID
from ratings.models import Job


class Mover(Struct):
    player: int
    # None if the player has no rating.
    before: float | None
    after: float | None


class Leader(Struct):
    player: int
    rank: int | None
    rating: float
    games: int
    score: float | None = None
    rank_before: int | None = None
    division: str | None = None


class DivisionCount(Struct):
    name: str
    before: int
    after: int


class Summary(Struct):
    playlist: str
    moved: int
    movers: list[Mover]
    revised: int = 0
    # The final seasons in which something changes. Their results stay as they are.
    final_seasons: list[int] = []
    # Whether the movers' numbers are rank points, and not ratings.
    is_in_points: bool = False
    # Whether they are scores, as they are for rank points and for the close of a season.
    is_by_score: bool = False
    # Only a preview has the rest.
    players: int = 0
    leaders: list[Leader] = []
    unratable: int = 0
    divisions: list[DivisionCount] = []
    # What a re-rating changes in the rules, in words.
    settings: list[str] | None = None
    is_of_another_model: bool = False

    def player_ids(self) -> set[int]:
        return {row.player for row in self.movers} | {row.player for row in self.leaders}


class Outcome(Struct, omit_defaults=True):
    playlists: list[Summary] = []
    # How many jobs were applied together.
    jobs: int = 1
    # Why a draft cannot be applied.
    problem: str | None = None
    # The names that a draft's file gives to players who have no row yet, by the ids that stand in for them.
    newcomers: dict[int, str] = {}

    @classmethod
    def of(cls, job: Job | None) -> Self:
        return msgspec.convert(job.result if job else {}, cls, str_keys=True)

    def store_in(self, job: Job) -> None:
        job.result = msgspec.to_builtins(self)
        job.save(update_fields=["result"])

    def in_words(self, *, is_done: bool) -> list[str]:
        """Say how the correction's file was read, if it has one."""
        return []

    def without_the_file(self) -> "Outcome":
        """Drop all that quotes a file. It is needed only until the draft is applied."""
        self.newcomers = {}
        for summary in self.playlists:
            summary.movers = [row for row in summary.movers if row.player < FIRST_UNSAVED_ID]
            summary.leaders = [row for row in summary.leaders if row.player < FIRST_UNSAVED_ID]
        return self
