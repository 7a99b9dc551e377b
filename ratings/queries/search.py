"""Finding players by name, the closest first.

Among a few thousand, every name is read, and any part of one matches. Among more, an index finds those with a word
that starts as the query does.
"""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from integrations.models import Owner
from ratings.models import NameTerm, Player
from ratings.models.names import TERM_LENGTH, is_same_name, search_form
from ratings.queries import boards
from ratings.queries.boards import ORDER, Board

MAX_FOUND = 500
LABEL_DIGITS = 6

_BY_ID = re.compile(rf"(?:player)?([0-9a-f]{{{LABEL_DIGITS},16}})")
_HAS_A_PUBLIC_NAME = Q(player__hidden=False) & ~Q(player__public_name="")


class Found(NamedTuple):
    players: list[int]
    is_cut: bool


def search_board(board: Board, query: str) -> Found:
    """By what the pages show alone, so that a search cannot be used to guess a key letter by letter."""
    owner_id, rows = board.playlist.owner_id, board.rows.filter(_HAS_A_PUBLIC_NAME)
    candidates: list[int] = []
    if board.is_large:
        on_board = Exists(board.rows.filter(player=OuterRef("player")))
        candidates = _by_terms(NameTerm.objects.filter(_HAS_A_PUBLIC_NAME, on_board, owner=owner_id), query)
        rows = rows.filter(player__in=candidates)
    named = _closest(rows.order_by(*ORDER).values_list("player", "player__search_name", "player__name"), query)
    listed = Player.objects.filter(owner=owner_id, hidden=False, key__isnull=False)
    by_id = board.rows.filter(player__in=_by_public_id(listed, query)).values_list("player", flat=True)
    return Found(list(dict.fromkeys([*by_id, *named])), len(candidates) >= MAX_FOUND)


def search_players(owners: QuerySet[Owner], query: str) -> list[int]:
    """For staff: also the hidden, and by key."""
    owner_ids = list(owners.values_list("id", flat=True))
    players = named = Player.objects.filter(owner__in=owner_ids)
    key = query.strip()
    keyed = players.filter(key__icontains=key)
    if players[boards.SCANNED_AFRESH :].exists():
        named = Player.objects.filter(id__in=_by_terms(NameTerm.objects.filter(owner__in=owner_ids), query))
        keyed = players.filter(key__range=(key, key + "~"))
    found = [
        *players.filter(key=key).values_list("id", flat=True),
        *_by_public_id(players, query),
        *_closest(named.order_by("id").values_list("id", "search_name", "name"), query),
        *keyed.values_list("id", flat=True)[:MAX_FOUND],
    ]
    return list(dict.fromkeys(found))[:MAX_FOUND]


def named_alike(owner_ids: list[int], name: str) -> list[Player]:
    """Return the players whose whole name a search cannot tell from this one. They may be other people."""
    terms = NameTerm.objects.filter(owner__in=owner_ids, term=search_form(name)[:TERM_LENGTH], is_whole=True)
    terms = terms.filter(player__search_name=search_form(name)).select_related("player__merged_into")
    return [term.player for term in terms.order_by("player")[:MAX_FOUND]]


def search_whole_name(owner_ids: list[int], name: str) -> list[int]:
    """Return the ids of the players who have this name or, if there are none, of those whose name looks like it."""
    alike = named_alike(owner_ids, name)
    exact = [player for player in alike if is_same_name(player.name, name)]
    return [player.pk for player in exact or alike]


def _by_terms(terms: QuerySet[NameTerm], query: str) -> list[int]:
    """Whole names apart, so that no number of longer ones can crowd them out."""
    start = search_form(query)[:TERM_LENGTH]
    wanted = [Q(term=start, is_whole=True), Q(term__range=(start, start + "\x7f"))] if start else []
    return [player for each in wanted for player in terms.filter(each).values_list("player", flat=True)[:MAX_FOUND]]


def _by_public_id(players: QuerySet[Player], query: str) -> list[int]:
    """A player with no name to show is "Player" and the start of this id."""
    found = _BY_ID.fullmatch(search_form(query))
    if not found:
        return []
    ids = list(Player.objects.filter(public_id__range=(found[1], found[1].ljust(16, "f"))).values_list("id", flat=True))
    return list(players.filter(id__in=ids).values_list("id", flat=True))


def _closest(candidates: Iterable[Any], query: str) -> list[int]:
    """`candidates` are an id, a folded name and a name. Those that are equally close keep their order."""
    whole = search_form(query)
    words = [word for word in map(search_form, query.split()) if word]
    matching = [each for each in candidates if whole and (whole in each[1] or all(word in each[1] for word in words))]

    def distance(candidate: tuple[int, str, str]) -> int:
        _, folded, name = candidate
        if folded == whole:
            return 0 if is_same_name(name, query) else 1
        return 2 if folded.startswith(whole) else 3

    return [player for player, _, _ in sorted(matching, key=distance)]
