"""A match's tags are its sender's own text, so they can hold what no public page may show."""

import re
from collections.abc import Iterator
from itertools import combinations

from integrations.database import in_batches
from ratings.ledger.roster import names_of
from ratings.models import Player
from ratings.models.names import is_unmistakable, reveals_key
from ratings.queries.matches import MatchRecord
from ratings.queries.mentions import mention_of

MASK = "…"
_EDGE_OF_A_WORD = re.compile(r"(?<![0-9A-Za-z])|(?![0-9A-Za-z])")


def public_tags(record: MatchRecord, owner_id: int) -> list[tuple[str, str]]:
    """Return the tags without any player's key, and without any name of a hidden player."""
    tags = record.result.tags
    if not tags:
        return []
    players = Player.objects.filter(owner=owner_id)
    people = {player.person_id for player in record.players.values()}
    own_keys = [*players.filter(id__in=people).values_list("key", flat=True)]
    own_keys += players.filter(merged_into__in=people).values_list("key", flat=True)
    candidates = {part for text in (*tags, *tags.values()) for part in _possible_keys(text)}
    any_keys = [
        key for batch in in_batches(candidates) for key in players.filter(key__in=batch).values_list("key", flat=True)
    ]
    hidden = list(players.filter(hidden=True))
    hidden += players.filter(merged_into__hidden=True, merged_into__isnull=False)
    names = mention_of(name for batch in in_batches(hidden) for name in names_of(batch))

    def masked(text: str) -> str:
        for key in sorted(filter(None, [*own_keys, *any_keys]), key=len, reverse=True):
            if reveals_key(text, key):
                text = re.sub(re.escape(key), MASK, text, flags=re.IGNORECASE)
        return names.sub(MASK, text)

    return [(masked(name), masked(value)) for name, value in tags.items()]


def _possible_keys(text: str) -> Iterator[str]:
    for word in text.split():
        edges = [edge.start() for edge in _EDGE_OF_A_WORD.finditer(word)]
        yield from filter(is_unmistakable, (word[start:end] for start, end in combinations(edges, 2)))
