"""If an import is never published, the players that it made are deleted, unless something else now uses them."""

from django.db.models import Q

from integrations import database
from playlists.models import Generation, Playlist
from ratings.corrections.kinds import kind_of
from ratings.models import Change, ClearedRating, Correction, NameTerm, Player, StagedPlayer, StruckSeat

BATCH_SIZE = 1000


def settle_staged_players(owner_id: int) -> None:
    staged = StagedPlayer.objects.filter(owner_id=owner_id)
    if not staged.exists():
        return
    playlists = Playlist.objects.filter(owner=owner_id)
    database.delete_in_chunks(staged.filter(generation_id__in=playlists.values("generation")))
    orphans = staged.exclude(generation_id__in=Generation.objects.filter(playlist__owner=owner_id).values("id"))
    while players := list(orphans.values_list("player_id", flat=True)[:BATCH_SIZE]):
        with database.owner_transaction(owner_id, exclusive=True):
            unused = set(players) - _in_use(owner_id, players)
            NameTerm.objects.filter(player__in=unused).delete()
            database.delete_in_chunks(Player.objects.filter(id__in=unused))
            database.delete_in_chunks(orphans.filter(player_id__in=players))
        database.let_others_write()


def _in_use(owner_id: int, players: list[int]) -> set[int | None]:
    playlists = list(Playlist.objects.filter(owner=owner_id).values_list("id", flat=True))
    used: set[int | None] = set()
    for model in (Change, StruckSeat, ClearedRating):
        used.update(model.objects.filter(playlist__in=playlists, player__in=players).values_list("player", flat=True))
    merged = Player.objects.filter(Q(id__in=players) | Q(merged_into__in=players), merged_into__isnull=False)
    used.update(player for pair in merged.values_list("id", "merged_into") for player in pair)
    corrections = Correction.objects.filter(owner=owner_id)
    used.update(corrections.filter(player__in=players).values_list("player", flat=True))
    for waiting in corrections.filter(job__finished_at=None).select_related("entry"):
        used.update(kind_of(waiting).players(waiting))
    return used
