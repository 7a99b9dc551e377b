"""Write each player's rating before and after each match, as CSV for a data warehouse."""

from collections.abc import Iterator

from integrations.times import seconds, to_datetime
from playlists.models import Playlist
from ratings.queries.matches import MatchRecord, latest_matches
from ratings.transfer.exports.tables import as_csv
from ratings.transfer.sheets.grid import as_text

MATCHES_AT_A_TIME = 200
OF_THE_MATCH = ["match_id", "played_at", "date", "season", "map", "side", "role", "placement", "side_score"]
OF_THE_SEAT = ["player_key", "participation", "leaver", "party", "character"]
OF_THE_CHANGE = [
    "outcome",
    *(f"{number}_{when}" for number in ("rating", "deviation", "score") for when in ("before", "after")),
]


def export_changes(playlist: Playlist, since: int) -> Iterator[str]:
    """Yield the matches from this time on, oldest first. Read it within a snapshot."""
    yield as_csv([[*OF_THE_MATCH, *OF_THE_SEAT, *OF_THE_CHANGE]])
    cursor = None
    while True:
        records, cursor = latest_matches(playlist, cursor, MATCHES_AT_A_TIME, since=since)
        yield as_csv(row for record in records for row in _rows(record))
        if cursor is None:
            return


def _rows(record: MatchRecord) -> Iterator[list[object]]:
    entry, result = record.entry, record.result
    match = [as_text(entry.match_id), seconds(entry.at), to_datetime(entry.at).isoformat(), record.season]
    for index, parts in enumerate(record.sides):
        role = as_text(result.roles[index] if result.roles else "")
        score = result.scores[index] if result.scores else None
        side = [as_text(result.map), index + 1, role, result.placements[index], score]
        for part in parts:
            seat, change = part.seat, part.change
            who = [
                as_text(part.person.handle),
                seat.participation,
                int(seat.leaver),
                seat.party,
                as_text(seat.character),
            ]
            numbers: list[object] = [None] * len(OF_THE_CHANGE)
            if change and part.rated:
                numbers = [change.kind, change.rating_before, change.rating, change.deviation_before, change.deviation]
                numbers += [change.score_before, change.score]
            yield [*match, *side, *who, *numbers]
