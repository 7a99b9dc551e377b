"""Starting up, reading, the adapter for GameSpice, and the example."""

import json
import re

import pytest

from benchmarks.harness.instance import PROJECT
from tests.live.godot.conftest import HANG, run_godot
from tests.support.marks import only_once

pytestmark = [pytest.mark.slow, only_once]

ADAPTER = """
var matchmaker := StandIn.new(playlist(), 2)
var adapter := LadderkeepGameSpice.new(ladder, matchmaker)
"""


def seed(api, ratings, **settings):
    api.ok("rating/define", {"playlists": [{"id": api.playlist, **settings}]})
    players = [{"player": key, "name": "N", "rating": rating, "games": 50} for key, rating in ratings.items()]
    api.finish(
        api.ok("rating/seed", {"playlist": api.playlist, "reason": "A test.", "scale": "as_is", "players": players})[
            "job"
        ]
    )


def settings_of(api):
    return next(playlist for playlist in api.ok("rating/playlists")["playlists"] if playlist["id"] == api.playlist)


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"LADDERKEEP_URL": "ladder.example.com"}, "Set LADDERKEEP_URL"),
        ({"LADDERKEEP_TOKEN": ""}, "Set LADDERKEEP_TOKEN"),
        ({"LADDERKEEP_TOKEN": "tmci_00"}, "token"),
        ({"LADDERKEEP_OUTBOX": "/dev/null/outbox"}, "cannot be written to"),
    ],
)
def test_a_wrong_setting_is_named_at_the_start(lobby, variables, cause):
    [trouble, checked] = lobby.run(
        "await until(func(): return troubles)\nsay(troubles[0])\nsay(await ladder.check())", **variables
    )
    assert cause in trouble
    assert (checked["ok"], checked["error"]) == (False, trouble)


def test_the_address_may_be_pasted_with_the_apis_path(lobby, proxy):
    assert lobby.run("say((await ladder.check()).ok)", LADDERKEEP_URL=f" {proxy.url}/api/integration/v1/\n") == [True]


def test_a_restart_leaves_alone_what_the_admin_chose(lobby, api):
    start = ADAPTER + "say(await ladder.check())"
    lobby.run(start)
    assert [settings_of(api)[name] for name in ("rankPoints", "autoTune", "teamSize")] == [True, True, 2]
    api.ok("rating/define", {"playlists": [{"id": api.playlist, "name": "Chosen", "placementGames": 3, "teamSize": 9}]})
    assert lobby.run(start)[0]["ok"]
    assert [settings_of(api)[name] for name in ("name", "placementGames", "teamSize")] == ["Chosen", 3, 2]


def test_a_mistake_in_one_declaration_is_told_and_stops_no_result(lobby):
    checked, troubles = lobby.run("""
        ladder.declare("bad", {"teams": 1})
        ladder.declare(playlist(), {"teamsize": 5})
        ladder.report(duel("m"))
        say(await ladder.check())
        await sent()
        say(troubles)
    """)
    assert "The playlist bad was not declared" in checked["error"]
    assert "has no setting called teamsize" in troubles[0]


def test_a_burst_of_players_takes_one_read_for_each_hundred(lobby, api, proxy):
    ratings = {f"p{number}": 1000 + number for number in range(140)}
    seed(api, ratings)
    [queued, games] = lobby.run(
        ADAPTER
        + """
for number in 140:
    adapter.join_queue("p%d" % number, playlist(), ["p%d" % number], [{}])
await until(func(): return matchmaker.queue.size() == 140)
say(matchmaker.queue.values().map(func(ticket): return [ticket.id, ticket.queued_at_rating]))
say(matchmaker.store.fetch("p1", playlist()).games)
"""
    )
    assert (dict(queued), games) == (ratings, 50)
    assert len(proxy.bodies("rating/players")) == 2


def test_the_queue_refuses_a_bad_key_and_a_banned_player_but_not_their_neighbours(lobby, api):
    seed(api, {"cheat": 2000, "honest": 1400})
    api.finish(api.ok("player/ban", {"player": "cheat", "reason": "A test."})["job"])
    codes, queue = lobby.run(
        ADAPTER
        + """
var codes := {}
var join := func(key, latencies): codes[key] = (await adapter.join_queue(key, playlist(), [key], latencies)).code
for key in ["ab+c/d==", "backbone:7", "cheat", "honest"]:
    join.call(key, [{}])
join.call("far", [])
await until(func(): return codes.size() == 5)
say(codes)
say(matchmaker.queue.keys())
"""
    )
    assert codes == {
        "ab+c/d==": "bad_key",
        "backbone:7": "bad_key",
        "cheat": "banned",
        "honest": "",
        "far": "not_queued",
    }
    assert queue == ["honest"]


def test_a_hung_server_holds_a_ticket_only_briefly_and_a_cancelled_one_is_never_queued(lobby, proxy):
    proxy.fail("rating/players", HANG)
    assert lobby.run(
        ADAPTER
        + """
ladder.read_seconds = 0.3
adapter.join_queue("gone", playlist(), ["a"], [{}])
say(adapter.cancel("gone"))
say((await adapter.join_queue("stays", playlist(), ["b"], [{}])).ok)
say(matchmaker.queue.keys())
say(adapter.cancel("stays"))
"""
    ) == [True, True, ["stays"], True]


def test_a_match_is_reported_with_its_parties_and_region(lobby, api):
    lobby.run(
        ADAPTER
        + """
await ladder.check()
for ticket in ["ab", "c", "d"]:
    await adapter.join_queue(ticket, playlist(), ticket.split(""), Array(ticket.split("")))
var found := matchmaker.match_of(["ab"], ["c", "d"])
ladder.report(adapter.result_of(found, [1, 2], [13, 4]))
ladder.report(adapter.result_of(found, [2, 1], [], 2))
await sent()
"""
    )
    second, first = api.ok(f"rating/matches?playlist={api.playlist}")["matches"]
    assert [[seat["party"] for seat in side] for side in first["sides"]] == [[1, 1], [None, None]]
    assert (first["tags"], first["scores"], second["placements"]) == ({"region": "eu"}, [13, 4], [2, 1])


def test_what_is_read_for_players_has_no_key_and_no_rating(lobby, api):
    seed(api, {"secret-a": 1700, "secret-b": 1600, "secret-c": 1400, "secret-d": 1300}, preset="team")
    board, profile, stakes, teams = said = lobby.run("""
        say(await ladder.leaderboard(playlist(), {"limit": 2, "player": "secret-d"}))
        say(await ladder.profile("secret-b"))
        say(await ladder.stakes(playlist(), [["secret-a"], PackedStringArray(["secret-d"])]))
        say(await ladder.fair_teams(playlist(), ["secret-a", "secret-b", "secret-c", "secret-d"]))
    """)
    assert all(answer["ok"] for answer in said)
    for word in ("secret", '"rating"'):
        assert word not in json.dumps([board, profile, stakes])
    assert board["data"]["self"]["rank"] == 4
    assert board["data"]["rows"][1]["publicId"] == profile["data"]["publicId"]
    [[favourite], [underdog]] = stakes["data"]["sides"]
    assert 0 < favourite["win"] < underdog["win"]
    assert teams["data"]["sides"] == [["secret-a", "secret-d"], ["secret-b", "secret-c"]]


def test_a_script_without_types_would_not_load(project, lobby):
    (lobby.project / "project.godot").write_text((project / "project.godot").read_text())
    script = lobby.project / "addons/ladderkeep/answer.gd"
    script.write_text(script.read_text().replace("var status := 0", "var status = 0"))
    with pytest.raises(AssertionError, match="no static type"):
        run_godot(lobby.project, "--check-only", "--script", script)


def test_the_example_plays_and_every_script_is_typed(project, lobby):
    done = run_godot(project, **lobby.variables, LADDERKEEP_OUTBOX=str(lobby.outbox))
    assert done.returncode == 0
    assert "The latest match" in done.stdout
    assert "\n1. " in done.stdout.partition("The board")[2]
    # The example does not load the adapter.
    assert run_godot(project, "--check-only", "--script", "addons/ladderkeep/gamespice.gd").returncode == 0


def test_the_guides_three_calls_work(lobby):
    code = re.search(r"```gdscript\n(.*?)```", (PROJECT / "docs/godot.md").read_text(), re.DOTALL)[1]
    (lobby.project / "guide.gd").write_text(f"extends Node\n{code}")
    [rows] = lobby.run("""
        var node = load("res://guide.gd").new()
        root.add_child(node)
        node.on_match_ended()
        say((await node.ladder.rated).players)
    """)
    assert (rows[0]["name"], rows[0]["gamesToPlace"]) == ("Ann", 9)


def test_a_queue_becomes_matches(lobby, api):
    seed(api, {"a": 1700, "b": 1690, "c": 1000})
    [answer] = lobby.run("""
        var tickets := ["a", "b", "c"].map(func(key): return {"id": key, "players": [key], "waited": 1})
        say(await ladder.matchmake(playlist(), tickets))
    """)
    assert ([match["sides"] for match in answer["data"]["matches"]], answer["data"]["waiting"]) == (
        [[["a"], ["b"]]],
        ["c"],
    )
