"""Results reach Ladderkeep once, in order and with their time, whatever goes wrong."""

import json
import time

import pytest

from benchmarks.harness.instance import Client
from tests.live.godot.conftest import LOSE_THE_ANSWER, Lobby
from tests.support.marks import only_once

pytestmark = [pytest.mark.slow, only_once]

SUBMIT = "rating/submit-many"
NOWHERE = {"LADDERKEEP_URL": "http://127.0.0.1:9"}
DECLARE_AND_SEND = "ladder.declare(playlist(), {})\nawait sent()\n"


def matches(api):
    return api.ok(f"rating/matches?playlist={api.playlist}&limit=100")["matches"][::-1]


def ids(api):
    return [match["matchId"] for match in matches(api)]


def failure(status, code):
    return status, json.dumps({"ok": False, "code": code, "error": f"It is {code}."})


def test_a_first_match_carries_everything_and_its_outcome_has_no_key(lobby, api):
    first, second, own = lobby.run("""
        ladder.declare(playlist(), {"preset": "team", "placementGames": 1})
        for id in ["one", "two"]:
            var result := LadderkeepResult.new(playlist(), id)
            result.add_side(["secret-a", "secret-b"], 1, 13, "attack")
            result.add_side(["secret-c", "secret-d"], 2, 7, "defend")
            result.map = "harbour"
            result.tags["patch"] = 14
            result.describe("secret-a", {"name": "Ann\\v\\u0001 \\"é\\"" + "x".repeat(99)})
            result.describe("secret-a", {"party": 77, "character": "Mercy"})
            result.describe("secret-a", {"stats": {"kills": 9, "ratio": INF}}).describe("secret-b", {"party": 77})
            result.describe("secret-d", {"leaver": true, "participation": 0.5})
            ladder.report(result)
        await sent()
        say(outcomes[0].players)
        say(outcomes[1].players)
        say(outcomes[1].player("secret-d"))
    """)
    stored = matches(api)[1]
    assert [stored[field] for field in ("map", "roles", "scores", "tags")] == [
        "harbour",
        ["attack", "defend"],
        [13, 7],
        {"patch": "14"},
    ]
    ann, bo = stored["sides"][0]
    assert (ann["name"], ann["stats"], ann["character"]) == ('Ann "é"'.ljust(64, "x"), {"kills": 9}, "Mercy")
    assert ann["party"] == bo["party"] == 1
    assert "secret" not in json.dumps([first, second])
    row = api.ok("player/profile?player=secret-d")["playlists"][api.playlist]
    change = row["score"] - stored["sides"][1][1]["scoreBefore"]
    assert own == second[3]
    assert [own[field] for field in ("publicId", "points", "change", "division")] == [
        row["publicId"],
        row["score"],
        change,
        row["division"],
    ]
    assert change < 0 == first[3]["change"]
    assert lobby.waiting() == []


def test_a_backlog_of_the_largest_matches_goes_in_batches_that_fit(lobby, api, proxy):
    [players] = lobby.run("""
        ladder.declare(playlist(), {"preset": "royale"})
        for number in 25:
            var result := LadderkeepResult.new(playlist(), "m%d" % number)
            for side in 64:
                var keys := PackedStringArray(["%064d" % (2 * side), "%064d" % (2 * side + 1)])
                result.add_side(keys, side).describe(keys[0], {"name": "é".repeat(20)})
            ladder.report(result)
        await sent()
        say(outcomes.map(func(outcome): return outcome.players.filter(func(row): return row.rated).size()))
    """)
    assert players == [128] * 25
    assert [len(body) < 256 * 1024 for body in proxy.bodies(SUBMIT)] == [True, True]


def test_after_an_outage_and_a_restart_of_both_each_match_is_in_its_own_season(project, new_instance, tmp_path):
    instance = new_instance()
    token = instance.token()
    play = "for number in range({}):\n    ladder.report(duel('m%d' % number, 'ab'[number % 2], 'ab'[1 - number % 2]))\n"
    with instance.serving(workers=1) as server, Client(server.port, token) as api:
        api.playlist = "ranked"
        lobby = Lobby(project, tmp_path, server.url, token, api.playlist)
        lobby.run(play.format("1") + DECLARE_AND_SEND)
        server.kill()
        said = lobby.run(play.format("1, 21") + "await until(func(): return troubles)\nsay(troubles[0])")
        assert (said, len(lobby.waiting())) == ([f"{server.url} cannot be reached."], 20)
        server.start()
        server.wait_until_ready()
        api.finish(api.ok("rating/season/close", {"playlist": "ranked", "season": 1})["job"])
        [rated] = lobby.run(
            "await until(func(): return outcomes.size() == 20)\n"
            "say(outcomes.map(func(each): return each.players[0].rated))"
        )
        assert rated == [True] * 20
        assert [(match["matchId"], match["season"]) for match in matches(api)] == [(f"m{n}", 1) for n in range(21)]
        assert lobby.waiting() == []


@pytest.mark.parametrize(
    "fault",
    [
        *map(
            failure,
            [401, 403, 404, 408, 429, 503],
            ["unauthorized", "missing_scope", "no_route", "clock_skew", "rate_limited", "unavailable"],
        ),
        (500, "Oops"),
        (502, "<h1>Bad Gateway</h1>"),
        (301, ""),
        (308, ""),
        (200, "<h1>Sign in to the Wi-Fi</h1>"),
        (200, '{"ok": false}'),
        (200, '{"ok": true}'),
        (200, '{"ok": true, "results": [{"ok": true}]}'),
        (200, '{"ok": true, "results": [{"ok": false, "code": "rate_limited", "error": "Slow down."}]}'),
        (200, '{"ok": true, "results": [{"ok": false, "code": "import_pending", "error": "Wait."}]}'),
        LOSE_THE_ANSWER,
    ],
    ids=str,
)
def test_a_result_is_kept_until_ladderkeep_itself_confirms_it(lobby, api, proxy, fault):
    proxy.fail(SUBMIT, fault)
    files, trouble = lobby.run("""
        ladder.declare(playlist(), {})
        ladder.report(duel("m").describe("bo", {"participation": 1.0 / 1800}))
        await until(func(): return troubles)
        say(DirAccess.get_files_at(ladder.outbox_folder).size())
        say(troubles[0])
    """)
    assert files == 1
    assert ("redirects to https://elsewhere.example/" in trouble) == (fault[0] in (301, 308))
    lobby.run("await sent()")
    first, second = proxy.bodies(SUBMIT)
    assert first == second
    [match] = matches(api)
    assert match["sides"][1][0]["participation"] == 1 / 1800
    assert lobby.waiting() == lobby.set_aside() == []


def test_a_result_that_can_never_be_filed_is_set_aside_and_holds_up_no_other(lobby, api):
    api.ok("rating/define", {"playlists": [{"id": api.playlist}]})
    lobby.run(
        """
        for id in ["cut", "bytes", "old", "taken"]:
            ladder.report(duel(id))
        ladder.report(duel("taken", "bo", "ann"))
        ladder.report(duel("bounds").describe("ann", {"stats": {"kills": -1}}))
        ladder.report(LadderkeepResult.new("not-yet", "later").add_side(["a"], 1).add_side(["b"], 2))
        ladder.report(duel("good"))
    """,
        **NOWHERE,
    )
    cut, unreadable, old, *_ = lobby.waiting()
    cut.write_text(cut.read_text()[:40])
    # Godot reads this, and Ladderkeep does not.
    unreadable.write_text(unreadable.read_text().replace("[1,2]", "[1,2,]"))
    old.write_text(json.dumps(json.loads(old.read_text()) | {"playedAt": time.time() - 8 * 86400}))
    [reasons] = lobby.run("await until(func(): return refusals.size() == 5 and ladder.waiting() == 1)\nsay(refusals)")
    assert ids(api) == ["taken", "good"]
    for (_, reason), cause in zip(
        reasons, ["not a result", "JSON", "RATING_MODERATE", "different result", "kills"], strict=True
    ):
        assert cause in reason
    assert (len(lobby.set_aside()), len(lobby.waiting())) == (5, 1)


def test_a_batch_that_a_proxy_finds_too_large_is_halved(lobby, api, proxy):
    proxy.fail(SUBMIT, (413, "<h1>Too large</h1>"))
    lobby.run("for id in 'abcd':\n    ladder.report(duel(id))\n" + DECLARE_AND_SEND)
    assert ids(api) == list("abcd")
    assert [len(json.loads(body)["matches"]) for body in proxy.bodies(SUBMIT)] == [4, 2, 2]


def test_a_lobby_with_a_wrong_clock_files_by_the_servers(lobby, api, proxy):
    me = api.ok("me")
    proxy.fail("me", (200, json.dumps(me | {"serverTime": me["serverTime"] - 3600})))
    lobby.run("ladder.report(duel('m'))\n" + DECLARE_AND_SEND)
    assert matches(api)[0]["playedAt"] == pytest.approx(me["serverTime"] - 3600, abs=30)


def test_a_result_that_is_not_valid_is_refused_at_once(lobby):
    codes = lobby.run("""
        var bad_ids := [duel("m", "ab+c/d=="), duel("m", "bo"), duel("a b")]
        for result in bad_ids + [duel("m").describe("cy", {}), duel("m").add_side(["cy"], 3, 5)]:
            say(ladder.report(result).code)
    """)
    assert (codes, lobby.waiting()) == (["invalid_result"] * 5, [])
