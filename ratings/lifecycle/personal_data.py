"""All that an owner holds on one player, for an access request. It names nobody else."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import F, Q, Value
from django.db.models.functions import Lower
from django.db.models.lookups import Contains

from integrations import database
from integrations.audit import Topic, audit
from integrations.times import SECOND
from playlists.lookup import playlists
from playlists.models import Playlist
from ratings.ledger.roster import names_of
from ratings.models import ArchivedRating, Change, Correction, Entry, FinalResult, Flag, Player, Rating, Season, Shift
from ratings.models.names import is_unmistakable
from ratings.queries.corrections import corrections_about
from ratings.queries.history import changes_of, struck_seats
from ratings.queries.matches import MatchRecord, records_without_players
from ratings.queries.mentions import mention_of

SOMEBODY_ELSE = "[another player]"
STANDING = ("rating", "deviation", "score", "games", "wins", "losses")


def personal_data(player: Player, actor: str) -> dict[str, Any]:
    audit(player, actor, Topic.EXPORTS, "Exported a player's data.", player_id=player.pk)
    with database.snapshot(), database.no_query_time_limit():
        person = Player.objects.get(pk=player.pk).person
        keys = {row.pk: row for row in (person, *person.aliases.all())}
        ladders = [_playlist(playlist, person, set(keys)) for playlist in playlists().filter(owner=person.owner_id)]
        return {
            "player": {
                "keys": [row.handle for row in keys.values()],
                "names": names_of(keys.values()),
                "hidden": person.hidden,
                "banned": person.banned,
                "bannedUntil": person.ban_ends_in_seconds,
            },
            "playlists": [ladder for ladder in ladders if ladder["history"] or ladder["matches"]],
            "corrections": _corrections(person, set(keys)),
            "flags": [
                {"playlist": flag.playlist.slug, "kind": flag.kind, "state": flag.state, "at": flag.last_at // SECOND}
                for flag in Flag.objects.about(person.owner_id, set(keys))
            ],
        }


def _playlist(playlist: Playlist, person: Player, keys: set[int]) -> dict[str, Any]:
    generation = playlist.generation
    changes = list(changes_of(playlist, person.pk).order_by("at", "entry_id"))
    entry_ids = {change.entry_id for change in changes}
    entry_ids.update(struck_seats(playlist, person).values_list("entry_id", flat=True))
    matches = sorted(_matches(playlist, entry_ids, keys), key=lambda match: match["playedAt"])
    archived = ArchivedRating.objects.filter(playlist=playlist, player=person).order_by("season")
    shown = set(Season.objects.as_of(generation).values_list("number", "added"))
    finals = FinalResult.objects.filter(season__in=playlist.final_seasons.as_of(generation), player__in=keys)
    shifts = Shift.objects.as_of(generation).filter(player=person).order_by("at")
    return {
        "playlist": playlist.slug,
        "rating": Rating.objects.as_of(generation).filter(player=person).values(*STANDING, "best").first(),
        "matches": matches,
        "history": [
            {
                "at": change.at // SECOND,
                "kind": Change.Kind(change.kind).label.lower(),
                "before": change.rating_before,
                "after": change.rating,
                "deviation": change.deviation,
                "score": change.score,
            }
            for change in changes
        ],
        "seasons": [
            {"season": row.season} | {name: getattr(row, name) for name in STANDING}
            for row in archived
            if (row.season, row.added) in shown
        ],
        "finalResults": list(finals.values("rank", "division", *STANDING, number=F("season__number"))),
        "movedByCorrections": [{"at": row.at // SECOND, "before": row.before, "after": row.after} for row in shifts],
    }


def _matches(playlist: Playlist, entry_ids: set[int], keys: set[int]) -> Iterator[dict[str, Any]]:
    players: dict[int, Player] = {}
    for batch in database.in_batches(sorted(entry_ids), 200):
        records = records_without_players(playlist, list(Entry.objects.filter(id__in=batch, kind=Entry.Kind.MATCH)))
        players |= Player.objects.in_bulk([pk for row in records for pk in row.listed_players if pk not in players])
        for record in records:
            yield _match(record, keys, [players[pk] for pk in record.listed_players - keys])


def _match(record: MatchRecord, keys: set[int], others: list[Player]) -> dict[str, Any]:
    result = record.result
    match = {
        "matchId": _without(record.entry.match_id or "", others),
        "playedAt": record.entry.at // SECOND,
        "voided": record.voided,
        "placements": result.placements,
        "scores": result.scores,
        "map": result.map,
        "tags": {_without(name, others): _without(value, others) for name, value in (result.tags or {}).items()},
    }
    for index, side in enumerate(result.sides):
        for seat in side:
            if seat.player in keys:
                match |= {
                    "side": index,
                    "role": result.roles[index] if result.roles else None,
                    "participation": seat.participation,
                    "leaver": seat.leaver,
                    "party": seat.party,
                    "character": seat.character,
                    "stats": seat.stats.named() if seat.stats else {},
                }
    return match


def _corrections(person: Player, keys: set[int]) -> list[dict[str, Any]]:
    made = corrections_about(person.owner_id, keys).filter(job__isnull=False)
    found = list(made.exclude(kind=Correction.Kind.LATE).order_by("id"))
    # A moderator's reason can name anybody, so every player is looked for in it.
    reasons = Lower(Value(" ".join(row.reason for row in found)))
    is_named = Q(Contains(reasons, Lower("key"))) | (Q(Contains(reasons, Lower("name"))) & ~Q(name=""))
    others = list(person.owner.players.filter(is_named).exclude(id__in=keys)) if found else []
    return [
        {
            # Somebody else's ban was only a void to this player.
            "kind": row.kind if row.player_id in keys else row.kind_for_a_match,
            "at": row.at // SECOND,
            "reason": _without(row.reason, others),
        }
        for row in found
    ]


def _without(text: str, others: Iterable[Player]) -> str:
    words = [word for player in others for word in (player.key, player.name) if word and word.lower() in text.lower()]
    if not words:
        return text
    text = mention_of(words).sub(SOMEBODY_ELSE, text)
    # A long key is recognizable even in the middle of a word.
    for word in filter(is_unmistakable, words):
        text = text.replace(word, SOMEBODY_ELSE)
    return text
