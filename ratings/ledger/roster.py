from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from integrations import database
from integrations.database import as_json
from integrations.models import Owner
from integrations.refusal import Refusal, invalid
from ratings.ledger import sql
from ratings.ledger.name_index import index_names
from ratings.models import OtherName, Player
from ratings.models.players import STAND_IN, key_digest, new_public_id


class Roster(NamedTuple):
    ids: dict[str, int]
    aliases: dict[int, int]
    # By key, and after merges.
    public_ids: dict[str, str]

    @classmethod
    def of(cls, rows: list[tuple[str, int, int | None, str]]) -> "Roster":
        return cls(
            {key: pk for key, pk, _, _ in rows},
            {pk: merged_into for _, pk, merged_into, _ in rows if merged_into},
            {key: public_id for key, _, _, public_id in rows},
        )

    def person(self, key: str) -> int:
        """Return the id that a key's ratings are stored under. After a merge, that is another player's id."""
        return self.aliases.get(self.ids[key], self.ids[key])


class DatedName(NamedTuple):
    name: str
    at: int


def look_up(owner_id: int, keys: Collection[str]) -> Roster:
    return Roster.of(sql.FIND_PLAYERS(owner_id, as_json(keys)))


def enrol(owner_id: int, keys: Collection[str], known: Roster | None = None) -> Roster:
    """Look up distinct keys, and create a player for each new one. The caller must hold the owner's lock."""
    roster = known or look_up(owner_id, keys)
    if len(roster.ids) == len(keys):
        return roster
    erased = _erased_players(owner_id, [key for key in keys if key not in roster.ids and STAND_IN.fullmatch(key)])
    newcomers = [key for key in keys if key not in roster.ids and key not in erased.ids]
    sql.ADD_PLAYERS(owner_id, as_json({key: new_public_id() for key in newcomers}))
    # Reading again also finds the rows that a concurrent filing inserted first.
    roster = look_up(owner_id, keys)
    return Roster(roster.ids | erased.ids, roster.aliases | erased.aliases, roster.public_ids | erased.public_ids)


def enrol_for_correction(owner_id: int, keys: Collection[str], *, is_dry_run: bool) -> Roster:
    """Enrol the keys of a correction. A dry run must not store an erased key again, so that gets a blank row."""
    with database.owner_transaction(owner_id, exclusive=True):
        unknown = set(keys) - look_up(owner_id, keys).ids.keys() if is_dry_run else set()
        blank = {}
        if unknown:
            owner = Owner.objects.get(pk=owner_id)
            erased = owner.players.filter(key=None).values_list("erased_digests", flat=True)
            digests = {digest for of_one_player in erased for digest in of_one_player or ()}
            blank = {key: owner.players.create().pk for key in unknown if key_digest(owner, key) in digests}
        roster = enrol(owner_id, [key for key in keys if key not in blank])
    return roster._replace(ids=roster.ids | blank)


def _erased_players(owner_id: int, stand_ins: list[str]) -> Roster:
    """Return the erased players whom these stand-in keys refer to. A stand-in never creates a new player."""
    if not stand_ins:
        return Roster.of([])
    public_ids = [key.partition(":")[2] for key in stand_ins]
    players = Player.objects.filter(owner=owner_id, key=None, public_id__in=public_ids)
    if len(players) < len(stand_ins):
        raise invalid("A player key", "has the form of an erased player's stand-in, and is not one of this owner's")
    return Roster.of([(player.handle, player.pk, player.merged_into_id, player.public_id) for player in players])


def write_names(roster: Roster, names: Mapping[str, str], *, at: int | None = None, is_current: bool = True) -> int:
    """Set names by key, and return how many changed. They date from `at`, which is now by default.

    The caller holds these players' locks, or the owner's lock exclusively.
    """
    if not names:
        return 0
    at = database.clock() if at is None else at
    dated = {roster.person(key): DatedName(name, at) for key, name in names.items()}
    return write_dated_names(dated, is_current=is_current)


def write_dated_names(names: Mapping[int, DatedName], *, is_current: bool = False, keep_existing: bool = False) -> int:
    """Set names by player id, and return how many changed. Only a current name can replace a newer one."""
    accepted = {}
    renamed = []
    other_names = []
    for player, stored_name, named_at in sql.READ_NAMES(as_json(list(names))):
        is_outdated = not is_current and named_at is not None and names[player].at < named_at
        if is_outdated or (keep_existing and stored_name):
            if names[player].name != stored_name:
                other_names.append((player, names[player].name))
            continue
        accepted[player] = names[player]
        if names[player].name != stored_name:
            renamed.append(player)
            other_names.append((player, stored_name))
    sql.WRITE_NAMES(as_json(accepted))
    index_names(renamed)
    remember_names(other_names)
    return len(renamed)


def remember_names(names: Iterable[tuple[int, str]]) -> None:
    """Keep names that these players do not go by now, so that an erasure can look for them too."""
    for batch in database.in_batches([(player, name) for player, name in names if name], 200):
        players = Player.objects.exclude(key=None).in_bulk([player for player, _ in batch])
        rows = [
            OtherName(owner_id=players[player].owner_id, player_id=player, name=name)
            for player, name in batch
            if player in players and name != players[player].name
        ]
        OtherName.objects.bulk_create(rows, ignore_conflicts=True)


def names_of(players: Collection[Player]) -> list[str]:
    """Return every name that these players have or had."""
    others = OtherName.objects.filter(player__in=players).order_by("name").values_list("name", flat=True)
    return list(dict.fromkeys([*(player.name for player in players if player.name), *others]))


def set_names(*, owner_id: int, names: Mapping[str, str]) -> int:
    with database.owner_transaction(owner_id, exclusive=False):
        roster = enrol(owner_id, list(names))
        database.lock_players(map(roster.person, names))
        return write_names(roster, names)


def aliases_of(owner_id: int) -> dict[int, int]:
    return dict(Player.objects.filter(owner=owner_id, merged_into__isnull=False).values_list("id", "merged_into"))


def player_by_key(owner_id: int, key: str) -> Player | None:
    return Player.objects.filter(owner=owner_id, key=key).first()


def find_player(owner_id: int, key: str, field: str = "player") -> Player:
    player = player_by_key(owner_id, key)
    if player is None:
        raise Refusal(404, "no_player", f"No player has the key given as {field}.")
    return player
