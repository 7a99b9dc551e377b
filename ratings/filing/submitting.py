"""Filing a match: exactly once, in one transaction, with as many statements for 128 players as for two."""

import msgspec
from msgspec import UNSET, UnsetType

from integrations import database
from integrations.api import nonces
from integrations.api.wire import WriteAnswer
from integrations.database import as_json
from playlists.lookup import no_playlist
from playlists.models import stored_rules
from ratings.engines import engine_for
from ratings.filing.resends import read_resend
from ratings.filing.submissions import Submission, check_suits
from ratings.ledger import sql, storage
from ratings.ledger.applying import UNRATED, Position, apply_match
from ratings.ledger.results import with_aliases
from ratings.ledger.roster import enrol, write_names
from ratings.queries.current import PlayerRating


class Filed(WriteAnswer):
    ratings: dict[str, PlayerRating]
    changes: dict[str, float]
    unrated: str | UnsetType = UNSET


class _FiledBefore(Exception):
    """Rolls the transaction back, so that a resend spends no nonce and brings back no erased player."""


def file_match(*, owner_id: int, submission: Submission, nonce: nonces.RequestNonce | None = None) -> Filed:
    try:
        with database.owner_transaction(owner_id, exclusive=False):
            return _file(owner_id, submission, nonce)
    except _FiledBefore:
        ratings, changes, unrated = read_resend(owner_id, submission)
        return Filed(ratings, changes, unrated or UNSET, duplicate=True)


def _file(owner_id: int, submission: Submission, nonce: nonces.RequestNonce | None) -> Filed:
    # A statement of its own, or it could read rules from before a publishing that the lock made us wait for.
    found = sql.FIND_PLAYLIST(owner_id, submission.playlist)
    if not found:
        raise no_playlist(submission.playlist)
    playlist_id, watermark, generation_id, season, rule_set_id, settings_json = found[0]
    engine = engine_for(stored_rules(settings_json))
    if nonces.spend(nonce):
        raise _FiledBefore

    roster = enrol(owner_id, submission.player_keys())
    as_filed = submission.result(roster.ids)
    result = with_aliases(as_filed, roster.aliases)
    players = result.players()
    database.lock_players(players)
    standings = storage.read_standings(generation_id, players)
    claimed = sql.CLAIM_MATCH(
        playlist_id, submission.match_id, as_json(as_filed), rule_set_id, generation_id, watermark, as_json(players)
    )
    if not claimed:
        raise _FiledBefore
    check_suits(engine, result)

    entry_id, at = claimed[0]
    changes = apply_match(engine, result, standings, Position(generation_id, at, entry_id, season, rule_set_id))
    rated = [change for change in changes if change.kind != UNRATED]
    storage.write_standings([standings[change.player_id] for change in rated])
    storage.write_changes(changes)
    write_names(roster, submission.names())

    answer = Filed({}, {}, UNSET if rated else msgspec.json.decode(changes[0].figures)["unrated"])
    keys = dict(zip(players, submission.player_keys(), strict=True))
    for change in rated:
        key, now = keys[change.player_id], standings[change.player_id]
        answer.ratings[key] = PlayerRating(now.rating, now.deviation, now.volatility, now.games, now.last_played)
        answer.changes[key] = change.rating - change.rating_before
    return answer
