from collections.abc import Iterable

from msgspec import Struct, json

from integrations.database import RowWriter, Statement, as_json, in_batches
from ratings.models import NameTerm
from ratings.models.names import index_terms, public_name, search_form

# Raw SQL for speed, because a filing that brings a new name runs them while it holds its locks.
_READ_NAMES = Statement(
    """
    SELECT id, owner_id, name, key, (SELECT json_agg(key)::text FROM ratings_player WHERE merged_into_id = player.id)
    FROM ratings_player player WHERE id = ANY(ARRAY(SELECT json_array_elements_text($1::json)::bigint))
    """,
    sqlite="""
    SELECT id, owner_id, name, key, (SELECT json_group_array(key) FROM ratings_player WHERE merged_into_id = player.id)
    FROM ratings_player player WHERE id IN (SELECT value FROM json_each($1))
    """,
    by_index=True,
)
_WRITE_FORMS = Statement(
    """
    UPDATE ratings_player player
    SET public_name = $1::jsonb -> player.id::text ->> 0, search_name = $1::jsonb -> player.id::text ->> 1
    WHERE id = ANY(ARRAY(SELECT jsonb_object_keys($1::jsonb)::bigint))
    """,
    sqlite="""
    UPDATE ratings_player
    SET public_name = json_extract(given.value, '$[0]'), search_name = json_extract(given.value, '$[1]')
    FROM json_each($1) given WHERE ratings_player.id = CAST(given.key AS INTEGER)
    """,
    by_index=True,
)
_FORGET_TERMS = Statement(
    "DELETE FROM ratings_nameterm WHERE player_id = ANY(ARRAY(SELECT json_array_elements_text($1::json)::bigint))",
    sqlite="DELETE FROM ratings_nameterm WHERE player_id IN (SELECT value FROM json_each($1))",
    by_index=True,
)


class _TermRow(Struct):
    owner_id: int
    player_id: int
    term: str
    is_whole: bool


_write_terms = RowWriter(NameTerm, _TermRow)


def index_names(players: Iterable[int]) -> None:
    """Index these players' names again. Call it in the transaction that renamed them or merged keys into them."""
    for batch in map(as_json, in_batches(players)):
        forms = {}
        terms = []
        for pk, owner_id, name, key, merged_keys in _READ_NAMES(batch):
            forms[pk] = public_name(name, filter(None, [key, *json.decode(merged_keys or "[]")])), search_form(name)
            terms += [_TermRow(owner_id, pk, *term) for term in index_terms(name).items()]
        _WRITE_FORMS(as_json(forms))
        _FORGET_TERMS(batch)
        _write_terms(terms)
