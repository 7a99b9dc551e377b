"""What is stored beneath the answers."""

from playlists.models import Generation
from ratings.models import ArchivedRating, Change, Rating, RewrittenPlayer, Season


def unseen_rows():
    """How many derived rows of each kind no playlist's published generation sees. A sweep leaves none."""
    counts = {
        model.__name__: model.objects.count() - model.objects.published().count() for model in (Rating, Change, Season)
    }
    counts["archives"] = ArchivedRating.objects.count() - sum(
        season.board.count() for season in Season.objects.published()
    )
    counts["retired"] = Rating.objects.exclude(retired=None).count()
    counts["rewritten"] = RewrittenPlayer.objects.count()
    counts["generations"] = Generation.objects.count() - Generation.objects.values("playlist").distinct().count()
    return {kind: count for kind, count in counts.items() if count}


def written_by_last_rebuild(lobby):
    generation = lobby.playlist().generation_id
    return {
        model.__name__: model.objects.filter(added=generation).count() for model in (Change, Rating, ArchivedRating)
    }
