"""What a page calls a player. It is never their key."""

import re

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Length

from ratings.models import Player

LABEL_DIGITS = 6
# A name may well contain a short key such as "al" by chance. One that contains a long key gives it away.
TELLING_KEY_LENGTH = 8


def is_listed(player: Player) -> bool:
    return not (player.hidden or player.erased)


def label(player: Player) -> str:
    if player.key is None:
        return "Former player"
    if player.hidden:
        return "Hidden player"
    tells_key = player.name == player.key or (len(player.key) >= TELLING_KEY_LENGTH and player.key in player.name)
    return player.name if player.name and not tells_key else f"Player {player.public_id[:LABEL_DIGITS]}"


def players_called(owner_id: int, query: str) -> QuerySet[Player]:
    """By label alone, so that a search cannot be used to guess a key letter by letter."""
    # A regular expression, because SQLite's LIKE folds the case of ASCII letters only.
    tells_key = Q(name=F("key")) | Q(key_length__gte=TELLING_KEY_LENGTH, name__contains=F("key"))
    wanted = Q(name__iregex=re.escape(query)) & ~tells_key
    if neutral := re.fullmatch(rf"(?:player )?([0-9a-f]{{{LABEL_DIGITS}}})", query.lower()):
        wanted |= Q(public_id__startswith=neutral[1])
    listed = Player.objects.filter(owner=owner_id, hidden=False, key__isnull=False)
    return listed.alias(key_length=Length("key")).filter(wanted)
