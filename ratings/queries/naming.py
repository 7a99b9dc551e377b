"""The name that the public sees for a player. It is never the player's key."""

from ratings.models import Player


def is_listed(player: Player) -> bool:
    return not (player.hidden or player.erased)


def label(player: Player) -> str:
    if player.erased:
        return "Former player"
    if player.hidden:
        return "Hidden player"
    return player.label_if_shown
