"""The name that the public sees for a player. It is never the player's key."""

from ratings.models import Player
from ratings.queries.search import LABEL_DIGITS


def is_listed(player: Player) -> bool:
    return not (player.hidden or player.erased)


def label(player: Player) -> str:
    if player.erased:
        return "Former player"
    if player.hidden:
        return "Hidden player"
    return label_if_shown(player)


def label_if_shown(player: Player) -> str:
    return player.public_name or f"Player {player.public_id[:LABEL_DIGITS]}"
