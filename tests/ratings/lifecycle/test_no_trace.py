"""Plant a player's names and keys wherever text can go, erase the player, and search a backup."""

import json
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from config.operations.backups import write_backup
from playlists.models import Playlist
from ratings.admin.importing import OTHER_MATCHES
from ratings.corrections.kinds.base import KINDS
from ratings.corrections.requesting import request_correction
from ratings.lifecycle import erasing
from ratings.models import Correction
from ratings.transfer.imports.history import imports_in_effect
from ratings.transfer.imports.kinds import UndoImport
from tests.support.admin import apply, player_url, playlist_url, previewed, read_again
from tests.support.api import erase
from tests.support.fair_play import add_flag
from tests.support.jobs import request_rerate, run_waiting_jobs, tick
from tests.support.lobby import match, result, succeeded
from tests.support.pages import match_page, text_of

KEY, OLD_KEY = "k7QxErase9", "f0rmerKey4"
NAMES = ["Zadie Quill", "Earlier Wren", "Batched Finch", "Belated Lark", "Filed Heron", "Typed Swift", "Merged Crane"]
EVERYTHING = re.compile("|".join([KEY, OLD_KEY, *(name.split()[1] for name in NAMES)]), re.IGNORECASE)
TEXT = ", ".join([KEY, OLD_KEY, *NAMES, "or just Quill"])
TAGS = {f"tag{number}": word for number, word in enumerate([f"{KEY} {OLD_KEY}", *NAMES])}
SAID = {"reason": TEXT, "actor": f"{NAMES[1]} {KEY}"}


def seat(name, key=KEY):
    return [{"player": key, "name": name}]


def traces_in_a_backup(folder):
    write_backup(path := folder / f"{len(list(folder.iterdir()))}.zip")
    with zipfile.ZipFile(path) as archive:
        texts = {name: archive.read(name).decode() for name in archive.namelist()}
    return {name: found for name, text in texts.items() if (found := set(EVERYTHING.findall(text)))}


def send_file(staff, lobby, tool, content, **fields):
    file = SimpleUploadedFile(f"zadie_quill-{KEY}.csv", content.encode())
    return previewed(
        staff, staff.post(playlist_url(lobby, tool), {"file": file, "reason": TEXT, "replace": OTHER_MATCHES, **fields})
    )


def give_every_name(lobby, staff):
    lobby.play(seat(NAMES[6], OLD_KEY), "c")
    batch = [match(seat(name), "b") for name in (NAMES[2], NAMES[1])]
    succeeded(lobby.post("rating/submit-many", {"matches": batch}))
    lobby.play(seat(NAMES[3]), "b", playedAt=lobby.history(KEY)[0]["at"] - 60)
    lobby.import_file([result(seat(NAMES[4]), "b", matchId="filed", playedAt=1_600_000_000, tags=TAGS)])
    for name in (NAMES[5], NAMES[0]):
        staff.post(player_url(KEY, "change"), {"name": name})


def make_every_correction(lobby, staff, travel):
    lobby.play(KEY, "b", matchId="tagged", tags=TAGS)
    lobby.correct("player/merge", **{"from": OLD_KEY, "into": KEY}, **SAID)
    flag = add_flag(lobby.playlist(), KEY).pk
    for target in ({"matchId": "tagged"}, {"player": KEY}, {"flag": flag}):
        for route in ("rating/void", "rating/restore"):
            lobby.correct(route, **target, **SAID)
    for dry_run in (True, False):
        lobby.correct("rating/amend", matchId="tagged", dryRun=dry_run, **result("b", KEY, tags=TAGS), **SAID)
    lobby.correct("rating/adjust", player=KEY, delta=5, **SAID)
    for overwrite in (False, True):
        seeding = lobby.correct("rating/seed", players=[{"player": KEY, "rating": 1700}], overwrite=overwrite, **SAID)
    lobby.correct("rating/void", adjustment=seeding, **SAID)
    for route in ("player/ban", "player/unban"):
        lobby.correct(route, player=KEY, **SAID)
    table = send_file(staff, lobby, "seed", f"player_key,name,rating\n{KEY},{NAMES[1]},1800\nnew,Di,1600\n")
    apply(staff, read_again(staff, table, overwrite="on"))
    line = json.dumps(result(seat(NAMES[1]), "c", matchId="uploaded", playedAt=1_650_000_000, tags=TAGS))
    apply(staff, send_file(staff, lobby, "import", line))
    undo = UndoImport(max(row.pk for row in imports_in_effect(lobby.playlist().pk)))
    request_correction(undo.draft(lobby.playlist()), actor="a test", reason=TEXT)
    run_waiting_jobs()
    # These concern everybody, so only a key that cannot be mistaken is looked for in their reasons.
    for route in ("rating/season/close", "rating/season/finalize"):
        lobby.correct(route, season=1, reason=KEY, actor=SAID["actor"])
    lobby.command("recompute")
    request_rerate(lobby, model="glicko2_team", seasonLength="monthly")
    run_waiting_jobs()
    lobby.play("b", "c")
    travel(2040, 1, 2)
    tick()


def leave_some_waiting(lobby, staff):
    send_file(staff, lobby, "import", f"date,winner,loser\n2020-01-01,{NAMES[1]},Bo\n")
    send_file(staff, lobby, "seed", "name,rating\nDi,1500\nEd,1400\n", reason="")
    for dry_run in (True, False):
        lobby.ask("rating/amend", matchId="tagged", dryRun=dry_run, **result(KEY, "c", tags=TAGS), **SAID)


@pytest.mark.slow
def test_a_backup_after_an_erasure_holds_no_name_and_no_key(transactional_db, lobby, staff, travel, tmp_path):
    give_every_name(lobby, staff)
    make_every_correction(lobby, staff, travel)
    staff.force_login(lobby.owner.organization.staff.get())
    leave_some_waiting(lobby, staff)
    assert set().union(*traces_in_a_backup(tmp_path).values()) >= {KEY, *(name.split()[1] for name in NAMES)}

    erase(lobby, player=KEY, **SAID)
    assert set(Correction.objects.values_list("kind", flat=True)) == set(KINDS), "Plant names by the new kind too."
    assert traces_in_a_backup(tmp_path) == {}
    for route, body in (
        ("rating/adjust", {"player": KEY, "delta": 5}),
        ("rating/seed", {"players": [{"player": OLD_KEY, "name": NAMES[0], "rating": 1700}]}),
        ("rating/amend", {"matchId": "tagged", **result(seat(NAMES[0]), "b")}),
    ):
        lobby.correct(route, dryRun=True, **body)
    assert (traces_in_a_backup(tmp_path), lobby.differences()) == ({}, [])


@pytest.mark.parametrize("name", [NAMES[0], NAMES[1]])
def test_a_match_that_is_filed_during_an_erasure_loses_its_tags_too(lobby, name):
    lobby.play(seat(NAMES[0]), "b", tags={"best": NAMES[1]})
    erasure = erasing.prepare_erasure(lobby.owner, KEY)
    lobby.play(seat(name), "b", matchId=f"{KEY}-2", tags={"best": name, "host": KEY})
    erasing.erase([erasure], actor="a test")
    left = EVERYTHING.findall(repr([lobby.read("rating/matches"), lobby.read("events")]))
    assert set(left) == ({"Wren"} if name == NAMES[0] else set())


def test_a_rebuild_that_is_under_way_does_not_write_the_tags_back(lobby, midway):
    lobby.play(seat(NAMES[0]), "b", matchId="tagged")
    lobby.ask("rating/amend", matchId="tagged", **result("b", KEY, tags={"best": NAMES[0]}))
    midway(lambda: erase(lobby, player=KEY))
    run_waiting_jobs()
    assert lobby.read("rating/match", matchId="tagged")["match"]["tags"] == {"best": "[erased]"}


def test_a_public_page_shows_no_key_and_no_hidden_name_in_tags(lobby):
    Playlist.objects.update(published=True)
    lobby.play(seat(NAMES[1]), OLD_KEY)
    tags = {"best": NAMES[0], "was": NAMES[1], "host": f"eu-{OLD_KEY}", "ann": "b1", "region": "europe"}
    lobby.play(seat(NAMES[0]), "b1", matchId="tagged", tags=tags)
    succeeded(lobby.post("player/hide", {"player": KEY, "hidden": True}))
    text = text_of(lobby.client.get(match_page(lobby, "tagged")))
    assert re.search(r"best ?: … was ?: … host ?: eu-… ann ?: … region ?: europe", text)
    assert not EVERYTHING.search(text)


def test_a_players_export_has_their_earlier_names_and_a_flags_void(lobby):
    for name in NAMES[:2]:
        lobby.play(seat(name), "b")
    lobby.correct("rating/void", flag=add_flag(lobby.playlist(), "b").pk, reason="Thrown.")
    data = lobby.read("player/export", player=KEY)
    assert data["player"]["names"] == NAMES[1::-1]
    assert [(row["kind"], row["reason"]) for row in data["corrections"]] == [("void", "Thrown.")]
