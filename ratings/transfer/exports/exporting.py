"""Export a playlist's history: all of it as JSON Lines, or the matches as corrected for a spreadsheet."""

import csv
from collections.abc import Iterable, Iterator
from datetime import tzinfo
from io import StringIO
from typing import Any

import msgspec
from django.db.models import Q
from msgspec.structs import asdict

from integrations import database
from integrations.database import as_json
from integrations.refusal import UserError
from integrations.times import seconds, to_datetime
from playlists.models import Playlist
from ratings.engines.base import Result, Stats
from ratings.filing.submissions import Lineup
from ratings.ledger.applying import Adjustment, Close
from ratings.ledger.entries import Ledger
from ratings.ledger.results import decode_result, players_in, with_aliases
from ratings.ledger.revisions import latest_revision, revisions_by_entry
from ratings.models import Correction, Entry, FinalResult, FinalSeason, Player, PlayerBan, Revision
from ratings.models.causes import VoidedBy
from ratings.models.versions import added_by
from ratings.queries.season_results import FinalResults
from ratings.transfer.records import (
    FINAL_TIMES,
    AdjustmentLine,
    BannedLine,
    CloseLine,
    ErasedLine,
    FinalLine,
    FinalRow,
    HiddenLine,
    Line,
    MatchLine,
    MergeLine,
    RevisionNote,
    RulesLine,
    SeedFields,
    StartLine,
    VoidCause,
)
from ratings.transfer.sheets.grid import as_text

FORMATS = ("jsonl", "csv")
# Keeps a line well within the size that an import accepts.
FINAL_ROWS_A_LINE = 300
CSV_HEADER = (
    "match_id,date,side,placement,score,player_key,name,participation,leaver,kills,deaths,adr,hidden,"
    "map,side_role,party,set_scores,other_stats,tags,character\r\n"
)


def export(playlist: Playlist, file_format: str) -> Iterator[str]:
    """Yield the history as it stood at the call. No transaction stays open between pieces, so a reader may be slow."""
    exporter = _Exporter(playlist)
    if file_format == "csv":
        return exporter.csv()
    return ("".join(as_json(record) + "\n" for record in records) for records in exporter.records())


class _Exporter:
    def __init__(self, playlist: Playlist) -> None:
        self.owner_id = playlist.owner_id
        self.zone = playlist.rules.zone
        self.ledger = Ledger.frozen(playlist)
        self.versions = {rule_set.pk: rule_set.version for rule_set in self.ledger.rule_book.rule_sets}
        self.bans = set(PlayerBan.objects.filter(owner=self.owner_id).values_list("source", flat=True))
        # Each player is read once, so that an erasure during the export cannot give one player two keys.
        self.players: dict[int, Player] = {}
        self.revisions: dict[int, list[Revision]] = {}

    def records(self) -> Iterator[list[Line]]:
        yield [
            RulesLine(rule_set.version, seconds(rule_set.since), rule_set.rules.settings())
            for rule_set in self.ledger.rule_book.rule_sets
        ]
        for chunk, new_players in self._chunks():
            yield [
                *(ErasedLine(player.handle) for player in new_players if player.erased),
                *(self._record(entry) for entry in chunk if not _is_withdrawn(entry)),
            ]
        yield from self._final_results()
        self.ledger.load_starts()
        for starts in database.in_batches(
            start for start in self.ledger.starts.values() if start.player_id in self.players
        ):
            yield [StartLine(self.players[row.player_id].handle, seconds(row.at), *row.elsewhere) for row in starts]
        people = [player for player in self.players.values() if not player.merged_into_id]
        yield [HiddenLine(player.handle) for player in people if player.hidden and not player.erased]
        yield [BannedLine(player.handle, player.ban_ends_in_seconds) for player in people if player.banned]
        merges = Correction.objects.filter(owner=self.owner_id, kind=Correction.Kind.MERGE, job__state="done")
        notes = {correction.player_id: correction for correction in merges}
        yield [
            MergeLine(
                source=self.players[alias].handle,
                into=self.players[into].handle,
                **_note(notes.get(alias, Correction(actor="a merge"))),
            )
            for alias, into in self.ledger.aliases.items()
            if alias in self.players
        ]

    def _final_results(self) -> Iterator[list[Line]]:
        for season in FinalSeason.objects.as_of(self.ledger.generation).order_by("number"):
            results = FinalResults(season)
            times: dict[str, Any] = {
                name: seconds(at) for name in FINAL_TIMES if (at := getattr(season, name)) is not None
            }
            # A season that nobody played in still needs a line.
            for offset in range(0, season.players or 1, FINAL_ROWS_A_LINE):
                page = results.page(offset, FINAL_ROWS_A_LINE)
                new_players = self._add_players({result.player_id for result in page})
                rows = [
                    FinalRow(**_final_fields(result), player=self.players[result.player_id].handle) for result in page
                ]
                yield [
                    *(ErasedLine(player.handle) for player in new_players if player.erased),
                    FinalLine(season=season.number, by=season.actor, rows=rows, **times),
                ]

    def csv(self) -> Iterator[str]:
        yield CSV_HEADER
        for chunk, _ in self._chunks():
            text = StringIO()
            for entry in chunk:
                if entry.kind == Entry.Kind.MATCH and not entry.voided:
                    result = decode_result(entry.amended_body or entry.body)
                    merged = with_aliases(result, self.ledger.aliases)
                    # If a merge made two of its players one person, the match keeps its original keys.
                    distinct = len(set(merged.players())) == len(result.players())
                    rows = _csv_rows(entry, merged if distinct else result, self.players, self.zone)
                    csv.writer(text).writerows(rows)
            yield text.getvalue()

    def _chunks(self) -> Iterator[tuple[list[Any], list[Player]]]:
        """Yield the entries in order, a chunk at a time, with the players who first appear in that chunk."""
        corrected = Entry.objects.select_related("correction").annotate(
            voided=latest_revision("voided", self.ledger.generation.pk),
            amended_body=latest_revision("body", self.ledger.generation.pk),
        )
        on_record = Entry.objects.filter(playlist=self.ledger.generation.playlist_id, id__lte=self.ledger.latest_id)
        # A late result that was waiting may have been rated since. Any other newer entry came from a correction.
        on_record = on_record.filter(added_by(self.ledger.generation.pk) | Q(correction=None))
        with database.snapshot(), database.no_query_time_limit():
            ids = database.ids_of(on_record.order_by("at", "id"))
        for batch in database.in_batches(ids, 200):
            with database.snapshot():
                entries = corrected.in_bulk(batch)
                if len(entries) < len(batch):
                    raise UserError("The playlist was deleted while it was being exported.")
                later_moves = self.ledger.later_moves(batch).order_by("-id")
                for entry_id, moved_from in later_moves.values_list("entry", "moved_from"):
                    entries[entry_id].at = moved_from or 0
                self.revisions = revisions_by_entry(self.ledger.generation, batch)
                new_players = self._load_players(entries.values())
            yield [entries[pk] for pk in batch], new_players

    def _load_players(self, entries: Iterable[Entry]) -> list[Player]:
        ids: set[int] = set()
        for entry in entries:
            ids.update(players_in(entry.kind, entry.body))
            for revision in self.revisions.get(entry.pk, ()):
                ids.update(players_in(entry.kind, revision.body or entry.body))
                ids.update(cause.player for cause in revision.causes if cause.player)
                if revision.correction.player_id:
                    ids.add(revision.correction.player_id)
        return self._add_players(ids)

    def _add_players(self, ids: set[int]) -> list[Player]:
        ids |= {self.ledger.aliases.get(player, player) for player in ids}
        new = Player.objects.select_related("merged_into").in_bulk([pk for pk in ids if pk not in self.players])
        self.players |= new
        return [new[pk] for pk in sorted(new)]

    def _record(self, entry: Entry) -> Line:
        players = self.players
        version = self.versions[self.ledger.rule_book.applied_to(entry.rule_set_id)[0]]
        revisions = [revision for revision in self.revisions[entry.pk] if revision.action != Revision.REORDER]
        notes = [_revision_note(entry, revision, players, self.bans) for revision in revisions]
        if entry.kind == Entry.Kind.MATCH:
            fields = {"match_id": entry.match_id, "played_at": seconds(entry.at), "rules_version": version}
            return MatchLine.of(decode_result(entry.body), players, with_names=True, corrections=notes, **fields)
        assert entry.correction
        if entry.kind == Entry.Kind.CLOSE:
            close = asdict(msgspec.json.decode(entry.body, type=Close))
            return CloseLine(rules_version=version, **close, **_note(entry.correction))
        adjustment = msgspec.json.decode(entry.body, type=Adjustment)
        player = players[adjustment.player]
        return AdjustmentLine(
            player=player.handle,
            name=player.name or None,
            delta=adjustment.delta,
            rating=adjustment.rating,
            seed=SeedFields.of(adjustment.seed) if adjustment.seed else None,
            corrections=[] if adjustment.seed else notes,
            rules_version=version,
            **_note(entry.correction),
        )


def _is_withdrawn(entry: Any) -> bool:
    """An export leaves out a voided close or seed."""
    is_a_seed = entry.correction is not None and entry.correction.kind == Correction.Kind.SEED
    return bool(entry.voided) and (entry.kind == Entry.Kind.CLOSE or is_a_seed)


def _final_fields(result: FinalResult) -> dict[str, Any]:
    return {name: getattr(result, name) for name in FinalRow.__struct_fields__ if name != "player"}


def _note(correction: Correction) -> dict[str, Any]:
    return {"at": seconds(correction.at), "by": correction.actor, "reason": correction.reason}


def _revision_note(entry: Entry, revision: Revision, players: dict[int, Player], bans: set[int]) -> RevisionNote:
    kind = revision.action or revision.correction.kind_for_a_match
    result = None
    if kind == Correction.Kind.AMEND:
        result = Lineup.of(decode_result(revision.body or entry.body), players, with_names=True)
    moved_from = None if revision.moved_from is None else seconds(revision.moved_from)
    player_id = revision.correction.player_id
    # Flags and files stay behind, so what they voided can be restored by its id.
    causes = [
        VoidCause(players[cause.player].handle, cause.by == VoidedBy.A_BAN and cause.source in bans)
        if cause.player
        else VoidCause()
        for cause in sorted(revision.causes)
    ]
    return RevisionNote(
        kind=kind,
        result=result,
        moved_from=moved_from,
        player=players[player_id].handle if player_id else None,
        still_voided=revision.voided and kind == Correction.Kind.RESTORE,
        voided_for=causes,
        **_note(revision.correction),
    )


def _csv_rows(entry: Entry, result: Result, players: dict[int, Player], zone: tzinfo) -> Iterator[list[object]]:
    # The offset tells apart the two hours that have the same times when the clocks go back.
    when = to_datetime(entry.at).astimezone(zone).isoformat()
    for index, side in enumerate(result.sides):
        score = result.scores[index] if result.scores else ""
        head = [as_text(entry.match_id), when, index + 1, result.placements[index], score]
        setting = [as_text(result.map), as_text(result.roles[index] if result.roles else "")]
        sets = _as_json([points[index] for points in result.sets or ()])
        for seat in side:
            player = players[seat.player]
            person = player.person
            # Empty cells would read back as no stats, which Elo rates differently from zeros.
            stats = Stats(0, 0, 0) if seat.stats == Stats() else (seat.stats or Stats())
            who = [as_text(player.handle), as_text(person.name), seat.participation, int(seat.leaver)]
            is_hidden = int(person.hidden and not person.erased)
            details = [
                *setting,
                seat.party,
                sets,
                _as_json(stats.others),
                _as_json(result.tags),
                as_text(seat.character),
            ]
            yield [*head, *who, stats.kills, stats.deaths, stats.adr, is_hidden, *details]


def _as_json(value: object) -> str:
    return as_json(value) if value else ""
