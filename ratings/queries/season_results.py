from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import Max, QuerySet

from integrations.times import NEVER
from playlists.models import BEGINNING_OF_TIME, Playlist
from ratings.engines.base import DRAW, LOSS, WIN
from ratings.ledger.placement import games_to_place
from ratings.models import Change, FinalResult, FinalSeason, Player, Season
from ratings.queries.boards import Board, Place

AT_A_TIME = 2000


def final_season(playlist: Playlist, number: int) -> FinalSeason | None:
    final: FinalSeason | None = FinalSeason.objects.as_of(playlist.generation).filter(number=number).first()
    return final


class FinalResults:
    def __init__(self, season: FinalSeason) -> None:
        self.season = season
        self.total = season.players
        self._rows = season.results.select_related("player__merged_into").order_by("position")

    def page(self, offset: int, limit: int) -> list[FinalResult]:
        return list(self._rows.filter(position__gte=offset, position__lt=offset + limit))

    def all(self) -> Iterator[list[FinalResult]]:
        return (self.page(offset, AT_A_TIME) for offset in range(0, self.total, AT_A_TIME))

    def divisions(self) -> list[str]:
        used = self.season.results.exclude(division="").values("division").annotate(top=Max("score"))
        return list(used.order_by("-top").values_list("division", flat=True))

    def in_division(self, name: str) -> QuerySet[FinalResult]:
        return self._rows.filter(division=name)

    def of_people(self, people: Sequence[int]) -> list[FinalResult]:
        """Return the rows of up to a batch of people, under any of their keys, in order of rank."""
        people = people[:AT_A_TIME]
        keys = [*people, *Player.objects.filter(merged_into__in=people).values_list("id", flat=True)]
        return sorted(self._rows.filter(player__in=keys).order_by(), key=lambda row: row.position)

    def of(self, player: Player) -> FinalResult | None:
        """Return the row of this key, or else the best row of a key that has been merged with it."""
        keys = player.ids_of_all_keys()
        rows = self._rows.filter(player__in=keys).order_by()
        return min(rows, key=lambda row: (row.player_id != player.pk, row.position), default=None)


class CurrentResults:
    """A board in the form of final results. Its rows are not saved."""

    def __init__(self, board: Board) -> None:
        self.board = board

    @property
    def total(self) -> int:
        return self.board.total

    def page(self, offset: int, limit: int) -> list[FinalResult]:
        return self._results(self.board.page(offset, limit), offset)

    def all(self) -> Iterator[list[FinalResult]]:
        offset = 0
        for places in self.board.all_places():
            yield self._results(places, offset)
            offset += len(places)

    def of_people(self, people: Sequence[int]) -> list[FinalResult]:
        return self._results(self.board.places_of(people), 0)

    def of(self, player: Player) -> FinalResult | None:
        return next(iter(self.of_people([player.person_id])), None)

    def _results(self, places: Sequence[Place], offset: int) -> list[FinalResult]:
        best_scores = self._best_scores([place.row.player_id for place in places])
        results = []
        for position, place in enumerate(places, offset):
            row = place.row
            held = self.board.rules.division_at(row.score, row.held)
            best = max(best_scores[row.player_id], row.score, held.start if held else row.score)
            results.append(
                FinalResult(
                    player=row.player,
                    position=position,
                    rank=place.rank,
                    score=row.score,
                    rating=row.rating,
                    deviation=row.deviation,
                    games=place.season.games,
                    wins=place.season.wins,
                    losses=place.season.losses,
                    division=place.division or "",
                    best_division=self.board.rules.division(best) or "",
                )
            )
        return results

    def _best_scores(self, players: list[int]) -> defaultdict[int, float]:
        """Return the best score that each player had before or after a match of the season, while they were placed."""
        board = self.board
        best = defaultdict[int, float](lambda: float("-inf"))
        if not board.rules.divisions:
            return best
        generation = board.playlist.generation
        previous = Season.objects.as_of(generation).filter(number=board.number - 1).first()
        span = (
            previous.closed_at if previous else BEGINNING_OF_TIME,
            board.closed.closed_at if board.closed else NEVER,
        )
        games = Change.objects.as_of(generation).filter(player__in=players, at__range=span, season=board.number)
        placement = ("games", "season", "season_games", "seeded_in")
        numbers = ("score", "score_before", "held_before")
        rows = games.filter(kind__in=[WIN, LOSS, DRAW]).values_list("player", *placement, *numbers, named=True)
        for row in rows.iterator():
            needed = games_to_place(board.rules, row, board.number, before_the_last=True)
            if needed <= 1:
                best[row.player] = max(best[row.player], row.score)
            if not needed:
                before = row.score_before if row.held_before is None else row.held_before
                best[row.player] = max(best[row.player], before)
        return best


def results_of(playlist: Playlist, number: int) -> FinalResults | CurrentResults:
    final = final_season(playlist, number)
    return FinalResults(final) if final else CurrentResults(Board(playlist, number))
