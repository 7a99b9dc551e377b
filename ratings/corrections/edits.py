"""What a correction adds to one ledger. A rebuild saves it, and a preview only supposes it."""

from dataclasses import dataclass, field

from integrations.database import as_json
from playlists.rules import Rules, read_rules
from ratings.ledger.applying import Adjustment
from ratings.ledger.reading import Ledger, LedgerEntry, MatchState
from ratings.ledger.results import decode_result, with_aliases
from ratings.ledger.rule_book import RuleBook
from ratings.models import Correction, Entry, Revision

Kind = Correction.Kind


@dataclass
class Edit:
    revisions: list[Revision] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    rules: Rules | None = None

    def suppose_in(self, ledger: Ledger) -> None:
        ledger.revisions.update({each.entry_id: MatchState(each.voided, each.body) for each in self.revisions})
        ledger.supposed_entries = [
            LedgerEntry(each.at, 0, each.kind, each.rule_set_id, each.body) for each in self.entries
        ]
        if self.rules:
            ledger.rule_book = RuleBook.supposing(self.rules)


def work_out(correction: Correction, ledger: Ledger) -> Edit:
    match correction.kind:
        case Kind.VOID | Kind.RESTORE:
            targets = [correction.entry_id] if correction.entry_id else _matches_of_player(correction, ledger)
            return _revised(correction, ledger, targets, voided=correction.kind == Kind.VOID)
        case Kind.AMEND:
            assert correction.entry_id
            return _revised(correction, ledger, [correction.entry_id], body=correction.arguments["body"])
        case Kind.ADJUST:
            assert correction.player_id
            adjustment = Adjustment(correction.player_id, **correction.arguments)
            return _appended(correction, ledger, Entry.Kind.ADJUSTMENT, as_json(adjustment))
        case Kind.CLOSE:
            return _appended(correction, ledger, Entry.Kind.CLOSE, "{}")
        case Kind.RERATE:
            return Edit(rules=read_rules(correction.arguments))
    # A recompute and a close on the calendar need only the replay itself.
    return Edit()


def _revised(correction: Correction, ledger: Ledger, entry_ids: list[int], **changes: bool | str) -> Edit:
    edit = Edit()
    for entry_id in entry_ids:
        before = ledger.revisions.get(entry_id, MatchState())
        after = before._replace(**changes)  # type: ignore[arg-type]
        if after != before:
            edit.revisions.append(
                Revision(
                    playlist_id=ledger.generation.playlist_id,
                    entry_id=entry_id,
                    correction=correction,
                    added=ledger.generation.pk,
                    **after._asdict(),
                )
            )
    return edit


def _appended(correction: Correction, ledger: Ledger, kind: str, body: str) -> Edit:
    entry = Entry(
        playlist_id=ledger.generation.playlist_id,
        at=correction.at,
        kind=kind,
        body=body,
        rule_set_id=ledger.rule_book.in_force(correction.at),
        added=ledger.generation.pk,
        correction=correction,
    )
    return Edit(entries=[entry])


def _matches_of_player(correction: Correction, ledger: Ledger) -> list[int]:
    """Voided ones too, and under any of their keys, up to the moment of the request."""
    assert correction.player_id
    person = ledger.aliases.get(correction.player_id, correction.player_id)
    found = []
    for entry in ledger.entries_as_filed(through=correction.at):
        if entry.kind == Entry.Kind.MATCH:
            result = decode_result(ledger.revisions.get(entry.entry_id, MatchState()).body or entry.body)
            if person in with_aliases(result, ledger.aliases).players():
                found.append(entry.entry_id)
    return found
