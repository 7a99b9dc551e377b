"""The hand-written SQL of filing, reading ratings and replaying. Everything else uses the ORM.

On PostgreSQL, a lateral join with LIMIT 1 probes an index once for each listed value. Left to choose, the planner scans
all of an owner's rows whenever its statistics lag. On SQLite, CROSS JOIN fixes the same order.
"""

from integrations.database import Statement
from ratings.ledger.applying import Standing

FIND_PLAYLIST = Statement("""
    SELECT playlist.id, playlist.watermark, generation.id, generation.season, rule_set.id, rule_set.settings_json
    FROM playlists_playlist playlist
    JOIN playlists_generation generation ON generation.id = playlist.generation_id
    JOIN playlists_ruleset rule_set ON rule_set.id = playlist.rule_set_id
    WHERE playlist.owner_id = $1 AND playlist.slug = $2
""")

FIND_PLAYERS = Statement(
    """
    SELECT player.* FROM json_array_elements_text($2::json) listed, LATERAL (
        SELECT key, id, merged_into_id FROM ratings_player WHERE owner_id = $1 AND key = listed.value LIMIT 1
    ) player
    """,
    sqlite="""
    SELECT player.key, player.id, player.merged_into_id FROM json_each($2) listed
    CROSS JOIN ratings_player player ON player.owner_id = $1 AND player.key = listed.value
    """,
    by_index=True,
)

# In key order, so that two filings that bring the same newcomers cannot deadlock.
ADD_PLAYERS = Statement(
    """
    INSERT INTO ratings_player (owner_id, key, public_id, name, hidden)
    SELECT $1, key, value, '', false FROM json_each_text($2::json) ORDER BY key
    ON CONFLICT (owner_id, key) DO NOTHING
    """,
    sqlite="""
    INSERT INTO ratings_player (owner_id, key, public_id, name, hidden)
    SELECT $1, key, value, '', false FROM json_each($2) WHERE true
    ON CONFLICT (owner_id, key) DO NOTHING
    """,
)

RENAME_PLAYERS = Statement(
    """
    UPDATE ratings_player player SET name = $1::jsonb ->> player.id::text
    WHERE id = ANY(ARRAY(SELECT jsonb_object_keys($1::jsonb)::bigint))
        AND name <> $1::jsonb ->> player.id::text AND (name = '' OR $2) AND key IS NOT NULL
    RETURNING 1
    """,
    sqlite="""
    UPDATE ratings_player SET name = given.value FROM json_each($1) given
    WHERE ratings_player.id = CAST(given.key AS INTEGER)
        AND name <> given.value AND (name = '' OR $2) AND ratings_player.key IS NOT NULL
    RETURNING 1
    """,
    by_index=True,
)

_STANDING = ", ".join(Standing.__struct_fields__)
READ_STANDINGS = Statement(
    f"""
    SELECT {_STANDING} FROM json_array_elements_text($2::json) listed, LATERAL (
        SELECT * FROM ratings_rating WHERE generation_id = $1 AND player_id = listed.value::bigint LIMIT 1
    ) rating
    """,
    sqlite=f"""
    SELECT {_STANDING} FROM json_each($2) listed
    CROSS JOIN ratings_rating ON generation_id = $1 AND player_id = listed.value
    """,
    by_index=True,
)

# The insert is the check for a duplicate. It also dates the match: by the database's clock, but after the watermark
# and after these players' last entries, so that a replay keeps this order even if that clock steps back.
CLAIM_MATCH = Statement(
    """
    INSERT INTO ratings_entry (playlist_id, match_id, kind, body, rule_set_id, added, at)
    VALUES ($1, $2, 'M', $3, $4, $5, greatest(
        (extract(epoch FROM clock_timestamp()) * 1000000)::bigint,
        1 + $6::bigint,
        1 + (SELECT max((SELECT max(at) FROM ratings_change WHERE generation_id = $5 AND player_id = listed::bigint))
             FROM json_array_elements_text($7::json) listed)
    ))
    ON CONFLICT (playlist_id, match_id) DO NOTHING
    RETURNING id, at
    """,
    sqlite="""
    INSERT INTO ratings_entry (playlist_id, match_id, kind, body, rule_set_id, added, at)
    VALUES ($1, $2, 'M', $3, $4, $5, max(
        clock_microseconds(),
        1 + $6,
        1 + (SELECT coalesce(max(
            (SELECT max(at) FROM ratings_change WHERE generation_id = $5 AND player_id = listed.value)
        ), 0) FROM json_each($7) listed)
    ))
    ON CONFLICT (playlist_id, match_id) DO NOTHING
    RETURNING id, at
    """,
    by_index=True,
)

# One statement, and so one generation: first the rules, then a row for each player whom we know.
_RULES_THEN_RATINGS = """
    SELECT rule_set.settings_json, NULL, NULL, NULL, NULL, NULL, NULL, NULL
    FROM playlists_playlist playlist JOIN playlists_ruleset rule_set ON rule_set.id = playlist.rule_set_id
    WHERE playlist.owner_id = $1 AND playlist.slug = $2
    UNION ALL
    SELECT NULL, player.key, rating.rating, rating.deviation, rating.volatility, rating.games, rating.last_played,
        CASE WHEN rating.rating IS NULL THEN (
            SELECT 1 FROM ratings_clearedrating
            WHERE playlist_id = playlist.id AND player_id = coalesce(player.merged_into_id, player.id)
        ) END
"""
READ_RATINGS = Statement(
    f"""{_RULES_THEN_RATINGS}
    FROM playlists_playlist playlist CROSS JOIN json_array_elements_text($3::json) listed
    CROSS JOIN LATERAL (SELECT * FROM ratings_player WHERE owner_id = $1 AND key = listed.value LIMIT 1) player
    LEFT JOIN LATERAL (
        SELECT * FROM ratings_rating
        WHERE generation_id = playlist.generation_id AND player_id = coalesce(player.merged_into_id, player.id) LIMIT 1
    ) rating ON true
    WHERE playlist.owner_id = $1 AND playlist.slug = $2
    """,
    sqlite=f"""{_RULES_THEN_RATINGS}
    FROM playlists_playlist playlist CROSS JOIN json_each($3) listed
    CROSS JOIN ratings_player player ON player.owner_id = $1 AND player.key = listed.value
    LEFT JOIN ratings_rating rating ON rating.generation_id = playlist.generation_id
        AND rating.player_id = coalesce(player.merged_into_id, player.id)
    WHERE playlist.owner_id = $1 AND playlist.slug = $2
    """,
    by_index=True,
)

NEXT_ENTRIES = Statement(
    """
    SELECT at, id, kind, rule_set_id, body FROM ratings_entry
    WHERE playlist_id = $1 AND (at, id) > ($2, $3) AND at <= $4 AND added <= $5
    ORDER BY at, id LIMIT $6
    """,
    by_index=True,
)
