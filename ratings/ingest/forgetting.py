from collections.abc import Collection

from integrations.database import as_json
from ratings.ingest.progress import Progress
from ratings.models import GameMap


def forget_in_maps(owner_id: int, keys: Collection[str]) -> None:
    """Take erased players out of the rounds of unfinished maps. The caller holds the owner's lock exclusively."""
    for row in GameMap.objects.filter(playlist__owner=owner_id, state__in=GameMap.OPEN):
        progress = Progress.of(row)
        for played in progress.rounds.values():
            for side in played.sides:
                side[:] = [player for player in side if player.key not in keys]
        GameMap.objects.filter(pk=row.pk).update(progress=as_json(progress))
