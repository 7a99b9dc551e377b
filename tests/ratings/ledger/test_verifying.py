import pytest
from django.core.management import CommandError
from django.db.models import F

from ratings.models import ArchivedRating, Change, Rating, Season

DAMAGE = {
    "a rating is off": (lambda: Rating.objects.filter(wins=1).update(rating=F("rating") + 1e-9), "rating is stored as"),
    "a rating is gone": (lambda: Rating.objects.filter(wins=1).delete(), "has no stored rating"),
    "a change is off": (lambda: Change.objects.filter(kind="W").update(rating_before=1), "history differs"),
    "a change is gone": (lambda: Change.objects.filter(kind="W").delete(), "history differs"),
    "an archive is off": (lambda: ArchivedRating.objects.update(games=9), "season 1: the stored archive differs"),
    "a season is off": (lambda: Season.objects.update(matches=9), "season 1: the stored archive differs"),
}


@pytest.fixture(params=DAMAGE)
def damage(request, lobby):
    """Returns what the report should say of it."""
    lobby.play("a", "b")
    lobby.close_season()
    inflict, report = DAMAGE[request.param]
    inflict()
    return report


def test_verify_finds_damage(lobby, damage):
    assert damage in "\n".join(lobby.differences())
    with pytest.raises(CommandError, match="1 of 1 playlists differ"):
        lobby.command("verify")


def test_recompute_mends_damage(lobby, damage):
    lobby.command("recompute")
    assert lobby.command("verify").endswith("ranked: clean\n")
