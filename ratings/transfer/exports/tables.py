"""Write a board as a CSV table, which `import_ratings` can read again."""

import csv
from collections.abc import Iterable, Iterator
from io import StringIO

from integrations.times import SECOND, to_datetime
from playlists.models import Playlist
from ratings.engines import engine_for
from ratings.models import FinalResult
from ratings.models.standings import StoredStanding
from ratings.queries.boards import Board
from ratings.queries.season_results import CurrentResults, FinalResults, results_of
from ratings.transfer.sheets.grid import as_text

COLUMNS = ["player_key", "name", "rating", "deviation", "games", "wins", "losses", "draws", "rank", "score", "division"]


def export_board(playlist: Playlist, season: int | None = None) -> Iterator[str]:
    """Yield today's board with each player's career, or a closed season's results. Read it within a snapshot."""
    if season in (None, playlist.generation.season):
        return _current_board(playlist)
    return export_results(playlist, results_of(playlist, season or 0))


def export_results(playlist: Playlist, results: FinalResults | CurrentResults) -> Iterator[str]:
    has_deviations = engine_for(playlist.rules).tracks_uncertainty
    yield as_csv([[*COLUMNS, "best_division", "playlist_start"]])
    for rows in results.all():
        yield as_csv(
            [
                *_cells(row, has_deviations),
                row.rank,
                row.score,
                as_text(row.division),
                as_text(row.best_division),
                playlist.rules.start,
            ]
            for row in rows
        )


def _current_board(playlist: Playlist) -> Iterator[str]:
    has_deviations = engine_for(playlist.rules).tracks_uncertainty
    yield as_csv([[*COLUMNS, "last_played", "playlist_start"]])
    for places in Board(playlist).all_places():
        yield as_csv(
            [
                *_cells(place.row, has_deviations),
                place.rank,
                place.row.score,
                as_text(place.division),
                _last_played(place.row),
                playlist.rules.start,
            ]
            for place in places
        )


def _cells(row: StoredStanding | FinalResult, has_deviations: bool) -> list[object]:
    # A table cannot say that a player is hidden, so it leaves out their name.
    who = [as_text(row.player.handle), as_text(row.player.person.name_for_callers)]
    return [*who, row.rating, row.deviation if has_deviations else None, row.games, row.wins, row.losses, row.draws]


def _last_played(row: StoredStanding) -> str:
    return to_datetime(row.last_played * SECOND).isoformat() if row.last_played else ""


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
