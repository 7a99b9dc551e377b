"""Filing a match: exactly once, in one transaction, with as many statements for 128 players as for two."""

from collections.abc import Callable
from functools import partial

import msgspec
from django.db import IntegrityError

from integrations import database
from integrations.api import nonces
from integrations.database import as_json
from integrations.refusal import Refusal
from playlists.lookup import no_playlist, playlists
from playlists.models import Generation, stored_rules
from ratings.engines import AnyEngine, engine_for
from ratings.events import announcing
from ratings.events.facts import as_row, write_events
from ratings.filing import late_results
from ratings.filing.answers import Filed, answer, current_standings
from ratings.filing.resends import answer_resend
from ratings.filing.submissions import Submission, check_suits
from ratings.ledger import sql, storage
from ratings.ledger.applying import UNRATED, ChangeRow, Position, Standing, apply_match
from ratings.ledger.match_ids import masked
from ratings.ledger.results import encode_result, with_aliases
from ratings.ledger.roster import Roster, enrol, write_names
from ratings.ledger.rule_book import RuleBook
from ratings.models.ledger import WAITING

_write_outcome = database.JointWriter(storage.write_standings, storage.write_changes, write_events, nonces.write_spent)


class _FiledBefore(Exception):
    """This rolls the transaction back, so that a resend cannot create an erased player again."""


def file_match(
    *, owner_id: int, submission: Submission, actor: str, any_age: bool, nonce: nonces.RequestNonce | None = None
) -> Filed:
    """Store and rate a match. `any_age` lifts the limit on how long ago it may have been played."""
    try:
        make_answer = database.commit_in_a_group(owner_id, partial(_file, owner_id, submission, actor, any_age, nonce))
    except (_FiledBefore, IntegrityError, Refusal) as error:
        # The nonce is written last, but a spent one comes before whatever else is wrong.
        if not nonces.earlier_use(nonce) and not isinstance(error, _FiledBefore):
            raise
        return answer_resend(owner_id, submission)
    # Only now that the locks are free.
    return make_answer()


def _file(
    owner_id: int, submission: Submission, actor: str, any_age: bool, nonce: nonces.RequestNonce | None
) -> Callable[[], Filed]:
    keys = submission.player_keys()
    # This is a separate statement from the owner's lock, so that it sees rules published while we waited for the lock.
    rows = sql.OPEN_FILING(owner_id, as_json(keys), submission.playlist)
    if not rows:
        raise no_playlist(submission.playlist)
    playlist_id, watermark, generation_id, season, rule_set_id, settings_json, known, _ = rows[0]
    engine = todays_engine = engine_for(stored_rules(settings_json))
    roster = Roster.of(msgspec.json.decode(known))
    if len(roster.ids) < len(keys):
        roster = enrol(owner_id, keys, roster)
        database.lock_players(map(roster.person, keys))

    as_filed = submission.result(roster.ids)
    result = with_aliases(as_filed, roster.aliases)
    players = result.players()
    standings, latest_entry = storage.read_standings(playlist_id, generation_id, players)

    played_at = None if submission.played_at is None else late_results.time_in_the_past(submission.played_at)
    waits = played_at is not None and played_at < latest_entry
    if played_at is not None and played_at <= watermark:
        generation = Generation.objects.get(pk=generation_id)
        rule_book = RuleBook.of(generation)
        rule_set_id, engine = rule_book.applied_to(rule_book.in_force(played_at))
        waits = waits or not late_results.is_open_at(generation, rule_book, played_at)

    entry = (
        playlist_id,
        submission.match_id,
        encode_result(as_filed),
        rule_set_id,
        WAITING if waits else generation_id,
    )
    claimed = sql.CLAIM_MATCH(*entry, played_at, max(watermark, latest_entry) + 1, masked(submission.match_id))
    if not claimed:
        raise _FiledBefore
    # These checks follow the claim, so that a resend is a duplicate even if the rules have changed since.
    check_suits(engine, result)
    if played_at is not None and not any_age:
        late_results.check_recent(played_at)
    entry_id, at = claimed[0]
    write_names(roster, submission.names(), at=at, is_current=played_at is None)

    if waits:
        nonces.write_spent(nonces.rows_for(nonce))
        job = late_results.request_rating(owner_id=owner_id, playlist_id=playlist_id, entry_id=entry_id, actor=actor)
        people = {key: roster.person(key) for key in keys}
        return partial(
            answer, todays_engine, season, current_standings(playlists().get(pk=playlist_id), people), {}, job
        )
    changes = apply_match(engine, result, standings, Position(playlist_id, generation_id, at, entry_id, season))
    rated = [standings[change.player_id] for change in changes if change.kind != UNRATED]
    # An event is dated by its filing, even if the match was played earlier.
    now = at if played_at is None else database.clock()
    events = [as_row(fact, owner_id, playlist_id, now) for fact in announcing.of_a_filing(engine, result, changes)]
    _write_outcome(rated, changes, events, nonces.rows_for(nonce))
    return partial(_answer, todays_engine, season, dict(zip(players, keys, strict=True)), rated, changes)


def _answer(
    engine: AnyEngine, season: int, key_of: dict[int, str], rated: list[Standing], changes: list[ChangeRow]
) -> Filed:
    standings = {key_of[standing.player_id]: standing for standing in rated}
    return answer(engine, season, standings, {key_of[change.player_id]: change for change in changes})
