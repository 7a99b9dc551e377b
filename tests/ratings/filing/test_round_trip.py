"""Every field of a match survives being stored, read, exported, imported and typed in."""

import json

import msgspec
import pytest

from integrations.api.wire import Body
from ratings.engines.base import Result, Seat
from ratings.filing.manual_entry import FormToken, ManualMatch, record_match
from ratings.filing.submissions import Lineup, Participant
from ratings.ledger.results import decode_result
from ratings.models import Entry, Player
from tests.support.admin import apply, match_url, previewed
from tests.support.pages import inputs_of


def participant(key, number):
    stats = {"kills": number, "deaths": number + 1, "adr": number + 2.5, "assists": -number}
    shares = {"participation": 1 / number, "leaver": True}
    return {"player": key, "name": key.title(), **shares, "stats": stats, "party": number // 2, "character": f"+{key}"}


# When a match gains a field, give it a value here that is not its default.
FULL = {
    "sides": [[participant("ann", 2)], [participant("bo", 4)]],
    "placements": [2, 1],
    "scores": [7, 13.5],
    "sets": [[19, 21], [20, 22.5]],
    "map": "=harbour",
    "roles": ["attack", "-defend"],
    "tags": {"region": "eu", "items": "<b>"},
}


def part_like(value, example):
    """Return the part of `value` that has the keys of `example`, at every depth."""
    if isinstance(example, dict):
        return {key: part_like(value[key], example[key]) for key in example}
    if isinstance(example, list):
        return [part_like(item, model) for item, model in zip(value, example, strict=True)]
    return value


def read(lobby, match_id="full"):
    return lobby.read("rating/match", matchId=match_id)["match"]


def fields_at_their_default(struct):
    """List the fields that a match leaves at their default, at every depth."""
    if isinstance(struct, list):
        return [name for item in struct for name in fields_at_their_default(item)]
    if not isinstance(struct, msgspec.Struct):
        return []
    names = []
    for field in msgspec.structs.fields(struct):
        value = getattr(struct, field.name)
        default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        if value == default and field.name not in Body.__struct_fields__:
            names.append(f"{type(struct).__name__}.{field.name}")
        names += fields_at_their_default(value)
    return names


@pytest.fixture
def filed(lobby):
    lobby.play(matchId="full", **FULL)
    return lobby


def test_the_example_uses_every_field_that_can_be_sent():
    assert fields_at_their_default(msgspec.convert(FULL, Lineup)) == []


def test_every_stored_field_is_filled_from_what_was_sent():
    assert fields_at_their_default(msgspec.convert(FULL, Lineup).result({"ann": 1, "bo": 2})) == []


@pytest.mark.parametrize(("sent", "stored"), [(Lineup, Result), (Participant, Seat)])
def test_what_is_sent_and_what_is_stored_have_the_same_fields(sent, stored):
    # A name is stored on the player, and not in the match.
    assert set(sent.__struct_fields__) - {"name", *Body.__struct_fields__} == set(stored.__struct_fields__)


def test_a_lineup_is_the_same_after_both_conversions():
    lineup = msgspec.convert(FULL, Lineup)
    stored = msgspec.json.encode(lineup.result({"ann": 1, "bo": 2}))
    players = {1: Player(key="ann", name="Ann"), 2: Player(key="bo", name="Bo")}
    assert Lineup.of(decode_result(stored), players, with_names=True) == lineup


def test_the_api_reads_back_every_field(filed):
    assert part_like(read(filed), FULL) == FULL


def test_an_event_has_every_field_that_is_not_about_time_played(filed):
    [event] = filed.read("events")["events"]
    shown = ("player", "name", "stats", "party", "character")
    expected = FULL | {"sides": [[{name: seat[name] for name in shown} for seat in side] for side in FULL["sides"]]}
    assert part_like(event["data"], expected) == expected


def test_an_amended_match_keeps_every_field_in_both_versions(filed):
    amended = FULL | {"placements": [1, 2]}
    filed.correct("rating/amend", matchId="full", **amended)
    assert part_like(read(filed), FULL) == amended
    assert part_like(read(filed)["original"], FULL) == FULL
    exported = json.loads(filed.command("export_matches").splitlines()[-1])
    assert (part_like(exported, FULL), exported["corrections"][0]["result"]) == (FULL, amended)


def test_a_match_amended_in_the_form_keeps_every_field(filed, staff):
    url = match_url("full", "amend")
    form = inputs_of(staff.get(url)) | {"total_0": 8, "reason": "The score was wrong."}
    apply(staff, previewed(staff, staff.post(url, form)))
    assert part_like(read(filed), FULL) == FULL | {"scores": [8, 13.5]}


@pytest.mark.parametrize("file_format", ["jsonl", "csv"])
def test_an_export_imports_with_every_field(filed, new_lobby, file_format):
    copy = new_lobby()
    copy.import_file(filed.command("export_matches", f"--format={file_format}"))
    assert part_like(read(copy), FULL) == FULL


def test_a_typed_match_keeps_every_field(filed):
    typed = ManualMatch(decode_result(Entry.objects.get().body), [], None, follows=Entry.objects.get().pk)
    entry = record_match(filed.playlist(), typed, FormToken("form", "content"), actor="staff")
    assert part_like(read(filed, entry.match_id), FULL) == FULL
