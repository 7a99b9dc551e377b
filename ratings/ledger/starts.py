"""A newcomer may start from their rating on another playlist. It is stored, so that a replay never reads that one."""

from collections.abc import Collection, Mapping

from integrations.database import in_batches
from playlists.lookup import playlists
from ratings.engines.base import Elsewhere
from ratings.ledger.storage import read_standings
from ratings.models import Start
from ratings.models.versions import added_by


def stored_starts(playlist_id: int, generation_id: int, players: Collection[int] | None = None) -> dict[int, Start]:
    """Return each player's earliest start. An import can add one beside that of a filing."""
    rows = Start.objects.filter(added_by(generation_id), playlist=playlist_id).order_by("-at", "-added")
    if players is None:
        return {start.player_id: start for start in rows.iterator()}
    return {start.player_id: start for batch in in_batches(players) for start in rows.filter(player__in=batch)}


def ratings_elsewhere(owner_id: int, slug: str, people: Mapping[int, int]) -> dict[int, Elsewhere]:
    """Return the ratings that some players have on this playlist now. `people` maps each to their id after merges."""
    source = playlists().filter(owner=owner_id, slug=slug).first() if people else None
    if source is None:
        return {}
    standings, _ = read_standings(source.pk, source.generation_id, list(people.values()))
    return {
        player: Elsewhere(standings[person].rating - source.rules.start, standings[person].deviation)
        for player, person in people.items()
        if person in standings
    }


def starts_in(
    starts: Mapping[int, Start], listed: Collection[int], aliases: Mapping[int, int], at: int
) -> dict[int, Elsewhere]:
    """Return the starts that apply to a match, by person. `listed` are its players as they were filed."""
    own = (starts[player] for player in listed if player in starts)
    return {aliases.get(start.player_id, start.player_id): start.elsewhere for start in own if start.at <= at}
