from playlists.models import Generation
from ratings.models import ArchivedRating, Change, Rating, Season


def test_old_generations_are_swept(lobby):
    lobby.play("a", "b")
    lobby.close_season()
    lobby.command("recompute")
    current = lobby.playlist().generation_id
    assert Generation.objects.get().pk == current
    for model in (Rating, Change, ArchivedRating, Season):
        assert set(model.objects.values_list("generation", flat=True)) == {current}
