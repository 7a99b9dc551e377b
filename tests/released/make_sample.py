"""Makes a sample of a format: `python -m tests.released.make_sample COMMIT NAME`, with `.` for this checkout.

It plays some made-up history on that version, and keeps its backup, its answers, a token and an export.
"""

import json
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

from benchmarks.comparison import tree_of
from benchmarks.harness.instance import PROJECT, Client, Instance

OWNER = ("--org", "rig", "--app", "game")
PLAYLISTS = {
    "glicko2_team": "manual",
    "elo_performance": "quarterly",
    "margin_league": "monthly",
    "adaptive_team": "manual",
}
JANUARY_2020, DAY = 1_577_836_800, 86_400


def history():
    keys = ["a", "b", "c", "d", "old", "cheat", "gone"]
    for number in range(24):
        first, second, third = (keys[(number * 3 + step) % len(keys)] for step in (0, 1, 3))
        sides = [
            [{"player": first, "name": first.title()}],
            [{"player": second}, {"player": third, "participation": 0.2}],
        ]
        played = {"matchId": f"m{number}", "playedAt": JANUARY_2020 + number * 6 * DAY}
        yield played | {"sides": sides, "placements": [1, 1 + number % 3], "scores": [9, number % 10]}


def play(instance, client):
    def correct(route, **body):
        client.finish(client.ok(route, {"reason": "A sample.", **body})["job"])

    (instance.folder / "history").write_text("\n".join(map(json.dumps, history())))
    for model, length in PLAYLISTS.items():
        rules = {"id": model, "model": model, "seasonLength": length, "seasonReset": "none", "placementGames": 1}
        client.ok("rating/define", {"playlists": [rules]})
        instance.run("import_matches", "history", *OWNER, "--playlist", model)
        client.ok("rating/define", {"playlists": [rules | {"minParticipation": 0.1}]})
        sides = [[{"player": "b"}], [{"player": "a"}]]
        correct("rating/amend", playlist=model, matchId="m7", sides=sides, placements=[1, 2])
        correct("rating/void", playlist=model, player="cheat")
        correct("rating/adjust", playlist=model, player="c", delta=12)
    correct("rating/season/close", playlist="glicko2_team", season=1)
    client.ok("rating/submit", {"playlist": "glicko2_team", "matchId": "live", "sides": sides, "placements": [2, 1]})
    play_for_points(client, correct)
    correct("player/merge", **{"from": "old", "into": "new"})
    client.ok("player/erase", {"player": "gone"})


def play_for_points(client, correct):
    """A 2v2 with rank points, styles and a newcomer's gap, whose offset changes between its two seasons."""
    rules = {"id": "points", "preset": "team", "seasonLength": "manual", "placementGames": 2}
    tuned = {"statWeights": {"kills": 1}, "marginWeight": 0.2, "marginScale": 3}
    for season, offset in enumerate((0, 120), 1):
        client.ok("rating/define", {"playlists": [rules | tuned | {"pointsOffset": offset}]})
        for number in range(5):
            seats = [{"player": key, "stats": {"kills": seat * number % 7}} for seat, key in enumerate("abcd", 1)]
            played = {"matchId": f"{season}-{number}", "sides": [seats[:2], seats[2:]], "placements": [1, number % 3]}
            client.ok("rating/submit", {"playlist": "points", "scores": [9, 4 + number], **played})
        correct("rating/season/close", playlist="points", season=season)
    correct("rating/season/finalize", playlist="points", season=1)


def routes():
    yield "rating/playlists"
    for route in ("players?players=a,c&", "history?player=a&", "match?matchId=2-3&", "season/results?season=1&"):
        yield f"rating/{route}playlist=points"
    for model in PLAYLISTS:
        for route in ("leaderboard?", "seasons?", "players?players=a,old,cheat&", "match?matchId=m7&"):
            yield f"rating/{route}playlist={model}"
        yield from (f"rating/history?player={key}&playlist={model}" for key in ("a", "c", "new"))


def main(commit, name):
    target = Path(__file__).parent
    with nullcontext(PROJECT) if commit == "." else tree_of(commit) as code, tempfile.TemporaryDirectory() as folder:
        instance = Instance(Path(folder), PYTHONPATH=str(code))
        token = instance.token(owner=OWNER)
        with instance.serving(workers=1) as server, Client(server.port, token) as client:
            play(instance, client)
            lines = [f"{json.dumps(route)}: {json.dumps(client.ok(route))}" for route in routes()]
        instance.run("backup", target / f"{name}.zip")
        (target / f"{name}.zip").chmod(0o644)
        (target / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
        (target / f"{name}.token").write_text(token + "\n")
        (target / f"{name}.jsonl").write_text(instance.run("export_matches", *OWNER, "--playlist=glicko2_team").stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
