"""A player is banned while any ban of any of their keys stands."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from django.db.models import Q

from integrations.database import in_batches
from ratings.corrections.merging import keys_of
from ratings.models import Player, PlayerBan
from ratings.models.finals import note_a_correction


class Bans:
    """An owner's bans, as the corrections so far leave them."""

    def __init__(self, owner_id: int, aliases: Mapping[int, int]) -> None:
        self._owner_id = owner_id
        self._aliases = aliases
        self.added: list[PlayerBan] = []
        self._lifted: set[int] = set()
        self._players: set[int] = set()

    def of(self, player: int, at: int) -> list[PlayerBan]:
        keys = keys_of(player, self._aliases)
        stored = [ban for ban in PlayerBan.objects.filter(player__in=keys) if ban.pk not in self._lifted]
        added = [ban for ban in self.added if ban.player_id in keys]
        return [ban for ban in (*stored, *added) if ban.until is None or ban.until > at]

    def add(self, player: int, source: int, until: int | None) -> PlayerBan:
        self._players.add(player)
        self.added.append(PlayerBan(owner_id=self._owner_id, player_id=player, source=source, until=until))
        return self.added[-1]

    def lift(self, player: int) -> None:
        keys = keys_of(player, self._aliases)
        self._players.add(player)
        self._lifted.update(PlayerBan.objects.filter(player__in=keys).values_list("id", flat=True))
        self.added = [ban for ban in self.added if ban.player_id not in keys]

    def publish(self, merged: Collection[int]) -> None:
        """Call this once the aliases are stored."""
        for ids in in_batches(self._lifted):
            PlayerBan.objects.filter(id__in=ids).delete()
        PlayerBan.objects.bulk_create(self.added, batch_size=200)
        update_banned({self._aliases.get(player, player) for player in (*self._players, *merged)})


def update_banned(people: Collection[int]) -> None:
    for batch in in_batches(people, 200):
        note_a_correction(playlist__owner__in=Player.objects.filter(id__in=batch).values("owner"))
        keys = Player.objects.filter(Q(id__in=batch) | Q(merged_into__in=batch))
        ends = defaultdict(list)
        for ban in PlayerBan.objects.filter(player__in=keys).select_related("player"):
            ends[ban.player.person_id].append(ban.until)
        keys.filter(banned=True).update(banned=False, banned_until=None)
        for person, untils in ends.items():
            until = None if None in untils else max(filter(None, untils))
            Player.objects.filter(pk=person).update(banned=True, banned_until=until)
