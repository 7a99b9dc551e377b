"""Hand-written SQL for filing, reading ratings and replaying.

On PostgreSQL, a lateral join with LIMIT 1 probes an index once for each listed value. Left to choose, the planner scans
all of an owner's rows whenever its statistics lag. On SQLite, CROSS JOIN fixes the same order.
"""

from integrations.database import Statement
from ratings.models.standings import Standing
from ratings.models.versions import added_by_sql, unless_replayed_sql, unless_retired_sql

CHUNK_ENTRIES = 2000

_PLAYER = """
    player.key, player.id, player.merged_into_id,
    CASE WHEN player.merged_into_id IS NULL THEN player.public_id
    ELSE (SELECT public_id FROM ratings_player WHERE id = player.merged_into_id) END AS public_id
"""
_LISTED_PLAYERS = f"""
    SELECT {_PLAYER} FROM json_array_elements_text($2::json) listed, LATERAL (
        SELECT * FROM ratings_player WHERE owner_id = $1 AND key = listed.value LIMIT 1
    ) player
"""
_LISTED_PLAYERS_ON_SQLITE = f"""
    SELECT {_PLAYER} FROM json_each($2) listed
    CROSS JOIN ratings_player player ON player.owner_id = $1 AND player.key = listed.value
"""
FIND_PLAYERS = Statement(_LISTED_PLAYERS, sqlite=_LISTED_PLAYERS_ON_SQLITE, by_index=True)

# Read the playlist, its rules, and the rows of FIND_PLAYERS as JSON. If every player exists, also lock them,
# as `database.lock_players` would. Otherwise lock none, since adding newcomers could then deadlock.
# The rest of a filing only looks rows up. A bitmap scan, chosen while a table was small, would read all of a playlist.
_OPEN = """
    WITH known AS ({players})
    SELECT playlist.id, playlist.watermark, generation.id, generation.season, rule_set.id, rule_set.settings_json,
        (SELECT {as_json} FROM known), {lock}
    FROM playlists_playlist playlist
    JOIN playlists_generation generation ON generation.id = playlist.generation_id
    JOIN playlists_ruleset rule_set ON rule_set.id = playlist.rule_set_id
    WHERE playlist.owner_id = $1 AND playlist.slug = $3
"""
OPEN_FILING = Statement(
    _OPEN.format(
        players=_LISTED_PLAYERS,
        as_json="coalesce(json_agg(json_build_array(key, id, merged_into_id, public_id))::text, '[]')",
        lock="""(
            SELECT count(pg_advisory_xact_lock(person))
            FROM (SELECT coalesce(merged_into_id, id) AS person FROM known ORDER BY person) in_order
            WHERE (SELECT count(*) FROM known) = json_array_length($2::json)
        ), set_config('enable_bitmapscan', 'off', true)""",
    ),
    sqlite=_OPEN.format(
        players=_LISTED_PLAYERS_ON_SQLITE,
        as_json="json_group_array(json_array(key, id, merged_into_id, public_id))",
        lock=0,
    ),
    by_index=True,
)

# Players are inserted in key order, so that two filings that bring the same newcomers cannot deadlock.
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

READ_NAMES = Statement(
    """
    SELECT id, name, named_at FROM ratings_player
    WHERE id = ANY(ARRAY(SELECT json_array_elements_text($1::json)::bigint)) AND key IS NOT NULL
    """,
    sqlite="""
    SELECT id, name, named_at FROM ratings_player WHERE id IN (SELECT value FROM json_each($1)) AND key IS NOT NULL
    """,
    by_index=True,
)

WRITE_NAMES = Statement(
    """
    UPDATE ratings_player
    SET name = $1::jsonb -> id::text ->> 0, named_at = ($1::jsonb -> id::text ->> 1)::bigint
    WHERE id = ANY(ARRAY(SELECT jsonb_object_keys($1::jsonb)::bigint))
    """,
    sqlite="""
    UPDATE ratings_player SET name = json_extract(given.value, '$[0]'), named_at = json_extract(given.value, '$[1]')
    FROM json_each($1) given WHERE ratings_player.id = CAST(given.key AS INTEGER)
    """,
    by_index=True,
)

_STANDING = ", ".join(Standing.__struct_fields__)
# One row for each listed player: their id, the time of their latest change, and their standing or nulls.
READ_STANDINGS = Statement(
    f"""
    SELECT listed.value::bigint,
        (SELECT max(at) FROM ratings_change WHERE playlist_id = $1 AND player_id = listed.value::bigint), {_STANDING}
    FROM json_array_elements_text($3::json) listed LEFT JOIN LATERAL (
        SELECT * FROM ratings_rating WHERE playlist_id = $1 AND player_id = listed.value::bigint
            AND {unless_retired_sql("$2")} LIMIT 1
    ) rating ON true
    """,
    sqlite=f"""
    SELECT listed.value,
        (SELECT max(at) FROM ratings_change WHERE playlist_id = $1 AND player_id = listed.value), {_STANDING}
    FROM json_each($3) listed LEFT JOIN ratings_rating ON playlist_id = $1 AND player_id = listed.value
        AND {unless_retired_sql("$2")}
    """,
    by_index=True,
)

# Insert matches, and return a row for each that is no duplicate. A match comes as a list: its id, that id as an
# erasure would have masked it, its body, its rules, its generation and its time. Matches without a time follow one
# another from the database's clock, or from $3 if that is later, which keeps their order if the clock steps back.
_CLAIM = """
    INSERT INTO ratings_entry (playlist_id, kind, match_id, body, rule_set_id, added, at)
    SELECT $1, 'M', {0}, {2}, CAST({3} AS bigint), CAST({4} AS bigint), coalesce(CAST({5} AS bigint), {now} + {number})
    FROM {listed} WHERE NOT EXISTS (SELECT 1 FROM {entries} WHERE playlist_id = $1 AND match_id = {1})
    ORDER BY {number} ON CONFLICT (playlist_id, match_id) DO NOTHING
    RETURNING match_id, id, at
"""
CLAIM_MATCHES = Statement(
    _CLAIM.format(
        *(f"listed.value ->> {index}" for index in range(6)),
        listed="jsonb_array_elements($2::jsonb) WITH ORDINALITY listed",
        number="listed.ordinality - 1",
        now="(SELECT greatest((extract(epoch FROM clock_timestamp()) * 1000000)::bigint, $3))",
        # Only the index of ids gives this order. For a plain look-up in a new database, the planner may take the
        # index of times, and read the whole playlist for each match until statistics are gathered.
        entries="""(
            SELECT playlist_id, match_id FROM ratings_entry WHERE (playlist_id, match_id) >= ($1, listed.value ->> 1)
            ORDER BY playlist_id, match_id LIMIT 1
        ) nearest""",
    ),
    sqlite=_CLAIM.format(
        *(f"json_extract(listed.value, '$[{index}]')" for index in range(6)),
        listed="json_each($2) listed",
        number="listed.key",
        now="(SELECT max(clock_microseconds(), $3))",
        entries="ratings_entry",
    ),
    by_index=True,
)

# The rules and the ratings are read in one statement, so that they come from the same generation. The first column
# says what a row holds: 'rules', a 'rated' player, or a player whose rating a correction has 'cleared'.
_RULES_THEN_RATINGS = """
    SELECT 'rules', rule_set.settings_json, NULL, NULL, NULL, NULL, NULL, false
    FROM playlists_playlist playlist JOIN playlists_ruleset rule_set ON rule_set.id = playlist.rule_set_id
    WHERE playlist.owner_id = $1 AND playlist.slug = $2
    UNION ALL
    SELECT CASE WHEN rating.rating IS NOT NULL THEN 'rated' ELSE (
        SELECT 'cleared' FROM ratings_clearedrating
        WHERE playlist_id = playlist.id AND player_id = coalesce(player.merged_into_id, player.id)
    ) END, player.key, rating.rating, rating.deviation, rating.volatility, rating.games, rating.last_played,
    coalesce((SELECT person.banned FROM ratings_player person WHERE person.id = player.merged_into_id), player.banned)
"""
READ_RATINGS = Statement(
    f"""{_RULES_THEN_RATINGS}
    FROM playlists_playlist playlist CROSS JOIN json_array_elements_text($3::json) listed
    CROSS JOIN LATERAL (SELECT * FROM ratings_player WHERE owner_id = $1 AND key = listed.value LIMIT 1) player
    LEFT JOIN LATERAL (
        SELECT * FROM ratings_rating
        WHERE playlist_id = playlist.id AND player_id = coalesce(player.merged_into_id, player.id)
            AND {unless_retired_sql("playlist.generation_id")} LIMIT 1
    ) rating ON true
    WHERE playlist.owner_id = $1 AND playlist.slug = $2
    """,
    sqlite=f"""{_RULES_THEN_RATINGS}
    FROM playlists_playlist playlist CROSS JOIN json_each($3) listed
    CROSS JOIN ratings_player player ON player.owner_id = $1 AND player.key = listed.value
    LEFT JOIN ratings_rating rating
        ON playlist_id = playlist.id AND player_id = coalesce(player.merged_into_id, player.id)
        AND {unless_retired_sql("playlist.generation_id")}
    WHERE playlist.owner_id = $1 AND playlist.slug = $2
    """,
    by_index=True,
)


# The next chunk of entries, each with its latest body and whether it is voided. The LIMIT is a subquery to
# hide its value. If PostgreSQL sees it, it expects fewer rows, and sorts the rest of the ledger for every chunk.
NEXT_ENTRIES = Statement(
    f"""
    SELECT at, entry.id, kind, rule_set_id, coalesce(nullif(revision.body, ''), entry.body), revision.voided
    FROM ratings_entry entry LEFT JOIN ratings_revision revision ON revision.id = (
        SELECT id FROM ratings_revision WHERE entry_id = entry.id AND {added_by_sql("$5", "ratings_revision")}
        ORDER BY added DESC, id DESC LIMIT 1
    )
    WHERE entry.playlist_id = $1 AND (at, entry.id) > ($2, $3) AND at <= $4 AND {added_by_sql("$5", "entry")}
    ORDER BY at, entry.id LIMIT (SELECT {CHUNK_ENTRIES})
    """,
    by_index=True,
)


def _last_rated_change(columns: str, condition: str) -> Statement:
    """Find the last history row that meets the condition, for each `listed.value` in the list $5."""
    wanted = f"{unless_replayed_sql()} AND kind <> 'U' AND {condition} ORDER BY at DESC, entry_id DESC LIMIT 1"
    return Statement(
        f"""
        SELECT {columns} FROM (SELECT value::bigint FROM json_array_elements_text($5::json)) listed,
            LATERAL (SELECT * FROM ratings_change WHERE {wanted}) change
        """,
        sqlite=f"""
        SELECT {columns} FROM json_each($5) listed
        CROSS JOIN ratings_change change ON change.rowid = (SELECT rowid FROM ratings_change WHERE {wanted})
        """,
        by_index=True,
    )


# The standing of each listed player before an instant.
READ_CHECKPOINTS = _last_rated_change(_STANDING, "player_id = listed.value AND at < $4")
# A player's rating, or their score, at each listed instant.
SAMPLE_HISTORY = {
    headline: _last_rated_change(f"at, {headline}, deviation, best", "player_id = $4 AND at <= listed.value")
    for headline in ("rating", "score")
}

# Filing waits while a rebuild publishes, and one file can move thousands of entries.
PLACE_ENTRIES = Statement(
    """
    UPDATE ratings_entry entry SET at = given.at, rule_set_id = given.rule_set_id, added = given.added
    FROM json_populate_recordset(NULL::ratings_entry, $1::json) given WHERE entry.id = given.id
    """,
    sqlite="""
    UPDATE ratings_entry SET at = json_extract(given.value, '$.at'),
        rule_set_id = json_extract(given.value, '$.rule_set_id'), added = json_extract(given.value, '$.added')
    FROM json_each($1) given WHERE ratings_entry.id = json_extract(given.value, '$.id')
    """,
    by_index=True,
)
