"""What a page calls a player. It is never their key."""

import re

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Length

from ratings.models import Player
from ratings.models.players import TELLING_KEY_LENGTH, gives_away

LABEL_DIGITS = 6


def is_listed(player: Player) -> bool:
    return not (player.hidden or player.erased)


def label(player: Player) -> str:
    if player.key is None:
        return "Former player"
    if player.hidden:
        return "Hidden player"
    if player.name and not gives_away(player.name, player.key):
        return player.name
    return f"Player {player.public_id[:LABEL_DIGITS]}"


def players_called(owner_id: int, query: str) -> QuerySet[Player]:
    """By label alone, so that a search cannot be used to guess a key letter by letter."""
    tells_key = Q(name=F("key")) | Q(key_length__gte=TELLING_KEY_LENGTH, name__contains=F("key"))
    # A regular expression, because SQLite's LIKE folds the case of ASCII letters only.
    wanted = Q(name__iregex=re.escape(query)) & ~tells_key
    if neutral := re.fullmatch(rf"(?:player )?([0-9a-f]{{{LABEL_DIGITS}}})", query.lower()):
        wanted |= Q(public_id__startswith=neutral[1])
    listed = Player.objects.filter(owner=owner_id, hidden=False, key__isnull=False)
    return listed.alias(key_length=Length("key")).filter(wanted)
