"""Find players by name, the closest match first.

Up to `LARGE_BOARD` players, every name is read, and any part of a name can match. With more players, an index finds
the names that have a word starting with the query.
"""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from integrations.models import Owner
from ratings.models import FinalSeason, NameTerm, Player
from ratings.models.hidden_keys import hides_keys
from ratings.models.names import TERM_LENGTH, is_same_name, search_form
from ratings.models.players import LABEL_DIGITS
from ratings.queries import boards
from ratings.queries.boards import ORDER, Board

MAX_FOUND = 500

_BY_ID = re.compile(rf"(?:player)?([0-9a-f]{{{LABEL_DIGITS},16}})")
_HAS_A_PUBLIC_NAME = Q(player__hidden=False) & ~Q(player__public_name="")


class SearchResult(NamedTuple):
    players: list[int]
    is_cut: bool


def search_board(board: Board, query: str) -> SearchResult:
    """Search a board by what its pages show. Keys are not searched, so nobody can guess one letter by letter."""
    owner_id = board.playlist.owner_id
    rows = board.rows.filter(_HAS_A_PUBLIC_NAME)
    candidates: list[int] = []
    if board.is_large:
        on_board = Exists(board.rows.filter(player=OuterRef("player")))
        candidates = _by_terms(NameTerm.objects.filter(_HAS_A_PUBLIC_NAME, on_board, owner=owner_id), query)
        rows = rows.filter(player__in=candidates)
    rows = rows.filter(_may_match("player__search_name", query))
    named = _closest(rows.order_by(*ORDER).values_list("player", "player__search_name", "player__name"), query)
    listed = Player.objects.filter(owner=owner_id, hidden=False, key__isnull=False)
    by_id = board.rows.filter(player__in=_by_public_id(listed, query)).values_list("player", flat=True)
    return SearchResult(list(dict.fromkeys([*by_id, *named])), len(candidates) >= MAX_FOUND)


def search_final_results(final: FinalSeason, query: str) -> list[int]:
    """Return the people on a final board who match. Some of them may have no rating any more."""
    owner_id = final.playlist.owner_id

    def is_listed(person: str) -> Q:
        rows = final.results.all()
        return Q(Exists(rows.filter(player=OuterRef(person)))) | Q(
            Exists(rows.filter(player__merged_into=OuterRef(person)))
        )

    people = Player.objects.filter(owner=owner_id, hidden=False, key__isnull=False, merged_into=None)
    if final.players > boards.LARGE_BOARD:
        terms = NameTerm.objects.filter(_HAS_A_PUBLIC_NAME, is_listed("player"), owner=owner_id)
        named = people.filter(id__in=_by_terms(terms, query))
    else:
        rows = final.results.annotate(person=Coalesce("player__merged_into", "player"))
        named = people.filter(id__in=rows.values("person"))
    named = named.exclude(public_name="").filter(_may_match("search_name", query))
    return [*_by_public_id(people, query), *_closest(named.values_list("id", "search_name", "name"), query)]


def search_players(owners: QuerySet[Owner], query: str) -> list[int]:
    """Return the ids of matching players, for staff. This includes hidden players, and searches keys too."""
    owner_ids = list(owners.values_list("id", flat=True))
    players = named = Player.objects.filter(owner__in=owner_ids)
    key = query.strip()
    # Somebody who may not see keys could guess one letter by letter, so they must type all of it.
    with_keys = Player.objects.filter(owner__in=[pk for pk in owner_ids if not hides_keys(pk)])
    keyed = with_keys.filter(key__icontains=key)
    if players[boards.LARGE_BOARD :].exists():
        named = Player.objects.filter(id__in=_by_terms(NameTerm.objects.filter(owner__in=owner_ids), query))
        keyed = with_keys.filter(key__range=(key, key + "~"))
    ids = [
        *players.filter(key=key).values_list("id", flat=True),
        *_by_public_id(players, query),
        *_closest(
            named.filter(_may_match("search_name", query)).order_by("id").values_list("id", "search_name", "name"),
            query,
        ),
        *keyed.values_list("id", flat=True)[:MAX_FOUND],
    ]
    return list(dict.fromkeys(ids))[:MAX_FOUND]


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
    """Return player ids from the name index. Whole names get their own query, so longer ones cannot fill the limit."""
    start = search_form(query)[:TERM_LENGTH]
    wanted = [Q(term=start, is_whole=True), Q(term__range=(start, start + "\x7f"))] if start else []
    return [pk for lookup in wanted for pk in terms.filter(lookup).values_list("player", flat=True)[:MAX_FOUND]]


def _by_public_id(players: QuerySet[Player], query: str) -> list[int]:
    """Find players by the start of their public id, which the pages show for a nameless one: "Player 1a2b3c"."""
    match = _BY_ID.fullmatch(search_form(query))
    if not match:
        return []
    ids = list(Player.objects.filter(public_id__range=(match[1], match[1].ljust(16, "f"))).values_list("id", flat=True))
    return list(players.filter(id__in=ids).values_list("id", flat=True))


def _may_match(field: str, query: str) -> Q:
    """Let the database leave out most of the names that `_closest` would. Either of its tests implies this one."""
    longest_word = max(map(search_form, query.split()), key=len, default="")
    return Q(**{f"{field}__contains": search_form(query)}) | Q(**{f"{field}__contains": longest_word})


def _closest(candidates: Iterable[Any], query: str) -> list[int]:
    """Return the matching ids from rows of (id, search name, name), the closest first. Ties keep their order."""
    whole = search_form(query)
    words = [word for word in map(search_form, query.split()) if word]
    matching = [
        (player, folded, name)
        for player, folded, name in candidates
        if whole and (whole in folded or all(word in folded for word in words))
    ]

    def distance(candidate: tuple[int, str, str]) -> int:
        _, folded, name = candidate
        if folded == whole:
            return 0 if is_same_name(name, query) else 1
        return 2 if folded.startswith(whole) else 3

    return [player for player, _, _ in sorted(matching, key=distance)]
