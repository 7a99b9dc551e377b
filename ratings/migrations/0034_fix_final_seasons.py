"""Final seasons get their dates. A playlist is replayed if a correction had given one of them another number."""

from typing import Any

from django.db import migrations
from django.db.models import Q

from integrations import database

NOTICE = "A correction had renumbered this playlist's final seasons. They now have their own numbers and dates again."


def fix_final_seasons(apps: Any, schema_editor: Any) -> None:
    finals = apps.get_model("ratings", "FinalSeason").objects
    for playlist in apps.get_model("playlists", "Playlist").objects.filter(id__in=finals.values("playlist")):
        generation = playlist.generation
        published = Q(added=generation.pk) | Q(added__lt=generation.pk, closed_at__lt=generation.replayed_from)
        rows = apps.get_model("ratings", "Season").objects.filter(published, playlist=playlist).order_by("number")
        seasons = {season.number: season for season in rows}
        is_renumbered = False
        for final in finals.filter(playlist=playlist, added__lte=generation.pk):
            same_close = [season for season in seasons.values() if season.closed_at == final.closed_at]
            same_number = [season for season in same_close if season.number == final.number]
            is_renumbered |= not same_number
            for season in (same_number or same_close)[:1]:
                final.opened_at = season.opened_at
                if final.number > 1 and season.number > 1:
                    final.previous_close = seasons[season.number - 1].closed_at
                final.save()
        if is_renumbered and not playlist.being_deleted:
            _replay(apps, playlist)


def _replay(apps: Any, playlist: Any) -> None:
    playlist.needs_replay = True
    playlist.save(update_fields=["needs_replay"])
    job = apps.get_model("ratings", "Job").objects.create(
        kind="upgrade", owner_id=playlist.owner_id, arguments={"playlist": playlist.pk}
    )
    apps.get_model("ratings", "Correction").objects.create(
        kind="recompute",
        owner_id=playlist.owner_id,
        playlist=playlist,
        actor="the upgrade",
        reason=NOTICE,
        at=database.clock(),
        job=job,
    )


class Migration(migrations.Migration):
    dependencies = [("ratings", "0033_dates_of_final_seasons")]

    operations = [migrations.RunPython(fix_final_seasons)]
