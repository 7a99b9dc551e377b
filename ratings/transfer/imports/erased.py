"""Keep an erased player erased when a file that still names them is imported again.

An erasure keeps a keyed digest of a player's keys, and of an imported player's names. It can recognize them, but not
give them back.
"""

import re
from collections.abc import Iterable

from django.db.models import Q

from integrations.models import Owner
from integrations.player_keys import digest
from ratings.ledger.roster import look_up, names_of
from ratings.models import Change, Correction, Entry, Player, StruckSeat
from ratings.models.names import normalized_name
from ratings.models.players import key_digest
from ratings.transfer.records import AdjustmentLine, FinalLine, FlagLine, Line, MatchLine, MergeLine, StartLine, keys_in

ERASED = "[erased]"
# A name of more words than this is not looked for in free text.
MOST_WORDS = 6
_WORD = re.compile(r"""[^\s,;&/+'"()·:]+(?:'\w+)?""")


def digests_to_keep(owner: Owner, player: Player) -> list[str]:
    """Return the digests of a player who is about to be erased. Names are among them only if a file has named them."""
    playlists = dict(owner.playlists.values_list("id", "import_layout"))
    theirs = Q(playlist__in=playlists, player__in=[player.pk, player.person_id])
    listing = Q(id__in=Change.objects.filter(theirs).values("entry_id"))
    listing |= Q(id__in=StruckSeat.objects.filter(theirs).values("entry_id"))
    from_a_file = Q(kind=Entry.Kind.MATCH, correction__isnull=False) | Q(correction__kind=Correction.Kind.SEED)
    if not Entry.objects.filter(listing, from_a_file).exists():
        return [key_digest(owner, player.handle)]
    keys = {player.handle}
    for layout in playlists.values():
        keys.update(key for key, meant in layout.get("players", {}).items() if meant == player.key)
    names = {_name_digest(owner, name) for name in names_of([player])}
    return sorted([*names, *(key_digest(owner, key) for key in keys)])


class ErasedPlayers:
    def __init__(self, owner: Owner) -> None:
        self._owner = owner
        erased = owner.players.filter(key=None, erased_digests__isnull=False).order_by("id")
        self._by_digest = {text: player for player in erased for text in player.erased_digests or ()}
        # The erased players whom the file names, by the key that it gives them.
        self.by_key: dict[str, Player] = {}

    def recognize(self, key: str, name: str = "") -> bool:
        """Return whether a key that has no player, or the name that it was made from, is an erased player's."""
        if self._by_digest:
            with_key = self._by_digest.get(key_digest(self._owner, key))
            player = with_key or self._by_digest.get(_name_digest(self._owner, name))
            if player:
                self.by_key[key] = player
        return key in self.by_key

    def recognize_keys(self, records: Iterable[Line]) -> None:
        if self._by_digest:
            keys = {key for record in records for key in keys_in(record)}
            for key in keys - look_up(self._owner.pk, keys).ids.keys():
                self.recognize(key)

    def learn(self, player_ids: dict[str, int], names: dict[str, str]) -> None:
        """Take these keys for the erased players whose seats they have. Release 0.2.0 kept no digests."""
        players = Player.objects.filter(erased_digests__isnull=True).in_bulk(player_ids.values())
        for key, player_id in player_ids.items():
            if player_id in players:
                self.by_key[key] = players[player_id]
                if key in names:
                    self._by_digest[_name_digest(self._owner, names[key])] = players[player_id]

    def stand_ins(self) -> dict[str, int]:
        return {player.handle: player.pk for player in self.by_key.values()}

    def blank_out(self, record: Line) -> None:
        """Put a stand-in where a record has an erased player's key, and drop their name."""
        if not self.by_key:
            return
        if isinstance(record, MatchLine):
            for participant in (seat for lineup in record.lineups() for side in lineup.sides for seat in side):
                if participant.player in self.by_key:
                    participant.player = self._stand_in(participant.player)
                    participant.name = None
            for about in record.notes_and_causes():
                about.player = about.player and self._stand_in(about.player)
        elif isinstance(record, FinalLine):
            for row in record.rows:
                row.player = self._stand_in(row.player)
        elif isinstance(record, MergeLine):
            record.source = self._stand_in(record.source)
            record.into = self._stand_in(record.into)
        elif isinstance(record, AdjustmentLine | FlagLine | StartLine):
            record.player = self._stand_in(record.player)

    def is_their_name(self, name: str) -> bool:
        return bool(self._by_digest) and _name_digest(self._owner, name) in self._by_digest

    def scrub(self, text: str) -> str:
        words = list(_WORD.finditer(text)) if self._by_digest else []
        for index, first in enumerate(words):
            for last in reversed(words[index : index + MOST_WORDS]):
                phrase = text[first.start() : last.end()]
                for quoted in (phrase, phrase.rstrip(".")):
                    if self.is_their_name(quoted) or key_digest(self._owner, quoted) in self._by_digest:
                        return text[: first.start()] + ERASED + self.scrub(text[first.start() + len(quoted) :])
        return text

    def _stand_in(self, key: str) -> str:
        return self.by_key[key].handle if key in self.by_key else key


def _name_digest(owner: Owner, name: str) -> str:
    return digest(f"erased name\x1f{owner.key_scope}\x1f{normalized_name(name)}")
