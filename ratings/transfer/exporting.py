"""Writing a playlist's history out: all of it as JSON Lines, or the matches as corrected for a spreadsheet."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from io import StringIO
from typing import Any

import msgspec

from integrations import database
from integrations.database import as_json
from playlists.models import Playlist
from ratings.engines.base import Result
from ratings.filing.submissions import Lineup, Participant, PlayerStats
from ratings.ledger.applying import Adjustment
from ratings.ledger.reading import Ledger, entries_on_record
from ratings.ledger.replay import players_in
from ratings.ledger.results import decode_result, with_aliases
from ratings.models import Correction, Entry, Player, Revision
from ratings.models.times import seconds, to_datetime
from ratings.transfer.formats.csv.table import FORMULA_STARTS
from ratings.transfer.records import (
    AdjustmentLine,
    CloseLine,
    ErasedLine,
    MatchLine,
    MergeLine,
    Record,
    RevisionNote,
    RulesLine,
)

FORMATS = ("jsonl", "csv")
CSV_HEADER = "match_id,date,side,placement,score,player_key,name,participation,leaver,kills,deaths,adr\r\n"


def export(playlist: Playlist, file_format: str) -> Iterator[str]:
    with database.snapshot():
        exporter = _Exporter(playlist)
        if file_format == "csv":
            yield from exporter.csv()
        else:
            yield from (as_json(record) + "\n" for record in exporter.records())


def spell_out(result: Result, players: dict[int, Player]) -> Lineup:
    sides = [
        [
            Participant(
                players[seat.player].handle,
                seat.participation,
                seat.leaver,
                (players[seat.player].merged_into or players[seat.player]).name or None,
                PlayerStats.of(seat),
            )
            for seat in side
        ]
        for side in result.sides
    ]
    return Lineup(sides=sides, placements=result.placements, scores=result.scores)


class _Exporter:
    def __init__(self, playlist: Playlist) -> None:
        self.owner_id = playlist.owner_id
        self.ledger = Ledger.current(playlist)
        self.versions = {rule_set.pk: rule_set.version for rule_set in self.ledger.rule_book.rule_sets}
        self.revisions: dict[int, list[Revision]] = defaultdict(list)
        for revision in Revision.objects.as_of(self.ledger.generation).select_related("correction").order_by("id"):
            self.revisions[revision.entry_id].append(revision)

    def records(self) -> Iterator[Record]:
        for rule_set in self.ledger.rule_book.rule_sets:
            yield RulesLine(rule_set.version, seconds(rule_set.since), rule_set.rules.settings())
        # Stand-ins are declared before they are used, so this takes a pass of its own.
        listed = {player for chunk in self._chunks() for entry in chunk for player in self._players_in(entry)}
        merged = {alias: into for alias, into in self.ledger.aliases.items() if alias in listed}
        listed.update(merged.values())
        for player in Player.objects.filter(owner=self.owner_id, key=None).order_by("id"):
            if player.pk in listed:
                yield ErasedLine(player.handle)
        for chunk in self._chunks():
            players = self._players(chunk)
            yield from (self._record(entry, players) for entry in chunk)
        merges = Correction.objects.filter(owner=self.owner_id, kind=Correction.Kind.MERGE, job__state="done")
        notes = {correction.player_id: correction for correction in merges}
        players = Player.objects.in_bulk([*merged, *merged.values()])
        for alias, into in merged.items():
            note = notes.get(alias, Correction(actor="a merge"))
            yield MergeLine(source=players[alias].handle, into=players[into].handle, **_note(note))

    def csv(self) -> Iterator[str]:
        yield CSV_HEADER
        for chunk in self._chunks():
            players = self._players(chunk)
            text = StringIO()
            for entry in chunk:
                *_, latest = self.revisions.get(entry.pk) or [Revision(voided=False)]
                if entry.kind == Entry.Kind.MATCH and not latest.voided:
                    result = decode_result(latest.body or entry.body)
                    merged = with_aliases(result, self.ledger.aliases)
                    distinct = len(set(merged.players())) == len(result.players())
                    csv.writer(text).writerows(_csv_rows(entry, spell_out(merged if distinct else result, players)))
            yield text.getvalue()

    def _chunks(self) -> Iterator[list[Entry]]:
        return database.in_batches(entries_on_record(self.ledger.generation).order_by("at", "id").iterator(), 500)

    def _players_in(self, entry: Entry) -> list[int]:
        bodies = [entry.body, *(revision.body for revision in self.revisions.get(entry.pk, ()) if revision.body)]
        return [player for body in bodies for player in players_in(entry.kind, body)]

    def _players(self, chunk: list[Entry]) -> dict[int, Player]:
        ids = {player for entry in chunk for player in self._players_in(entry)}
        ids |= {self.ledger.aliases.get(player, player) for player in ids}
        return Player.objects.select_related("merged_into").in_bulk(ids)

    def _record(self, entry: Entry, players: dict[int, Player]) -> Record:
        version = self.versions[self.ledger.rule_book.applied_to(entry.rule_set_id)[0]]
        if entry.kind == Entry.Kind.MATCH:
            lineup = spell_out(decode_result(entry.body), players)
            return MatchLine(
                match_id=entry.match_id,
                played_at=seconds(entry.at),
                sides=lineup.sides,
                placements=lineup.placements,
                scores=lineup.scores,
                rules_version=version,
                corrections=[_revision_note(revision, players) for revision in self.revisions.get(entry.pk, ())],
            )
        assert entry.correction
        if entry.kind == Entry.Kind.CLOSE:
            return CloseLine(rules_version=version, **_note(entry.correction))
        adjustment = msgspec.json.decode(entry.body, type=Adjustment)
        player = players[adjustment.player]
        return AdjustmentLine(
            player=player.handle,
            name=player.name or None,
            delta=adjustment.delta,
            rating=adjustment.rating,
            rules_version=version,
            **_note(entry.correction),
        )


def _note(correction: Correction) -> dict[str, Any]:
    return {"at": seconds(correction.at), "by": correction.actor, "reason": correction.reason}


def _revision_note(revision: Revision, players: dict[int, Player]) -> RevisionNote:
    kind = revision.correction.kind
    result = spell_out(decode_result(revision.body), players) if kind == Correction.Kind.AMEND else None
    moved_from = None if revision.moved_from is None else seconds(revision.moved_from)
    return RevisionNote(kind=kind, result=result, moved_from=moved_from, **_note(revision.correction))


def _csv_rows(entry: Entry, lineup: Lineup) -> Iterator[list[object]]:
    for index, side in enumerate(lineup.sides):
        for each in side:
            stats = (each.stats.kills, each.stats.deaths, each.stats.adr) if each.stats else ("", "", "")
            score = lineup.scores[index] if lineup.scores else ""
            when = to_datetime(entry.at).isoformat()
            head = [_as_text(entry.match_id), when, index + 1, lineup.placements[index], score]
            yield [*head, _as_text(each.player), _as_text(each.name), each.participation, int(each.leaver), *stats]


def _as_text(cell: str | None) -> str:
    """An apostrophe stops a spreadsheet from running a name such as =1+1."""
    return f"'{cell}" if cell and cell.startswith(FORMULA_STARTS) else cell or ""
