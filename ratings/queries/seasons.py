from dataclasses import dataclass

from integrations.refusal import Refusal
from integrations.times import from_datetime
from playlists.models import Playlist
from ratings.engines.squish import MIN_REGULARS, Reset
from ratings.ledger.calendar import season_opening
from ratings.ledger.open_season import OpenSeason
from ratings.models import FinalSeason, Season

_WHY_NO_SQUISH: dict[str, str] = {
    Reset.FEW_REGULARS: "fewer than {least} players had {games}",
    Reset.EQUAL_REGULARS: "all of the players with {games} were level",
    Reset.MOSTLY_GUESTS: "the players with {games} had under half of the season's games between them",
}


@dataclass(frozen=True)
class SeasonSpan:
    number: int
    opened_at: int
    closed_at: int | None
    matches: int
    reset: str | None = None
    carried_over: str | None = None
    is_final: bool = False


def list_seasons(
    playlist: Playlist, numbers: range | None = None, *, count_up_to: int | None = None
) -> list[SeasonSpan]:
    """Return the seasons, oldest first. The open season's matches are counted now, up to `count_up_to`."""
    numbers = numbers or range(1, playlist.generation.season + 1)
    closed = Season.objects.as_of(playlist.generation).filter(number__range=(min(numbers), max(numbers)))
    finals = FinalSeason.objects.as_of(playlist.generation).filter(number__range=(min(numbers), max(numbers)))
    spans = []
    final = set(finals.values_list("number", flat=True))
    for row in closed.select_related("rule_set").order_by("number"):
        carried_over = why_carried_over(row)
        reset = Reset.NONE.value if carried_over else row.reset
        is_final = row.number in final
        spans.append(SeasonSpan(row.number, row.opened_at, row.closed_at, row.matches, reset, carried_over, is_final))
    if playlist.generation.season not in numbers:
        return spans
    season = OpenSeason(playlist.generation)
    first_match = season.matches.values_list("at", flat=True).first()
    opened_at = season_opening(playlist.rules, season.previous_close, first_match)
    if opened_at is None:
        opened_at = from_datetime(playlist.created_at)
    return [*spans, SeasonSpan(season.number, opened_at, None, season.matches[:count_up_to].count())]


def why_carried_over(season: Season) -> str | None:
    """Return why a season did not get the reset that its rules ask for, or None if that is not the case."""
    carried = "Points" if season.rule_set.rules.rank_points else "Ratings"
    if season.reset == Reset.NONE and season.rule_set.rules.season_reset == "soft":
        return f"{carried} carried over, because no match was played."
    if season.reset not in _WHY_NO_SQUISH:
        return None
    games = season.rule_set.rules.regular_games
    enough = f"{games} or more games" if games > 1 else "a game"
    return f"{carried} carried over, because {_WHY_NO_SQUISH[season.reset].format(least=MIN_REGULARS, games=enough)}."


def find_closed_season(playlist: Playlist, number: int) -> Season:
    closed = Season.objects.as_of(playlist.generation).select_related("rule_set")
    season: Season | None = closed.filter(number=number).first()
    if season is None:
        raise Refusal(404, "no_season", f"No season {number}; the open season is {playlist.generation.season}.")
    return season
