"""Keeping all that is made of a name in step with it."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from integrations.database import RowWriter, as_json, in_batches
from ratings.ledger import sql
from ratings.models import NameTerm, Player
from ratings.models.names import fold, public_name, search_terms


class _TermRow(Struct):
    owner_id: int
    player_id: int
    term: str
    is_whole: bool


_write_terms = RowWriter(NameTerm, _TermRow)


def index_names(players: Iterable[int]) -> None:
    """Call in the transaction that changed these players' names, or merged keys into them."""
    for some in in_batches(players):
        merged_keys = defaultdict(list)
        aliases = Player.objects.filter(merged_into__isnull=False, merged_into__in=some)
        for person, key in aliases.values_list("merged_into", "key"):
            merged_keys[person].append(key)
        forms, terms = {}, []
        for pk, owner_id, key, name in Player.objects.filter(id__in=some).values_list("id", "owner", "key", "name"):
            forms[pk] = public_name(name, filter(None, [key, *merged_keys[pk]])), fold(name)
            terms += [_TermRow(owner_id, pk, *term) for term in search_terms(name).items()]
        sql.WRITE_NAME_FORMS(as_json(forms))
        NameTerm.objects.filter(player__in=some).delete()
        _write_terms(terms)
