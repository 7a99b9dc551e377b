"""Time every route of the API with its own example, and some routes with harder requests too."""

import re
import statistics
import time
from typing import Any
from urllib.parse import urlencode

from benchmarks.everything.history import History
from benchmarks.everything.listing import Route
from benchmarks.everything.timings import Timing, Timings
from benchmarks.harness.bench import Bench
from benchmarks.harness.instance import Client
from ratings.api.examples import ANN, BO, CY, PLAYLIST

TIMES_READ = 5
ENOUGH_SECONDS = 5
# These two do a job's work within the request: they go through every match that a player has played.
SCANS_A_CAREER = ("player/export", "player/erase")


def time_routes(bench: Bench, history: History, routes: list[Route]) -> Timings:
    timings: Timings = {}
    for route in routes:
        for label, changed in _requests(bench, history, route).items():
            fields = {name: value for name, value in (route.example | changed).items() if value is not None}
            path = _filled_in(route.path, fields)
            name = f"{route.path} {label}".strip()
            if route.is_post:
                timings |= _time_post(bench, name, path, fields)
            else:
                timings[name] = _time_get(bench, route, f"{path}?{urlencode(fields)}")
    return timings


def _filled_in(path: str, fields: dict[str, Any]) -> str:
    return re.sub(r"<(\w+)>", lambda parameter: str(fields.pop(parameter[1])), path)


def _requests(bench: Bench, history: History, route: Route) -> dict[str, dict[str, Any]]:
    """Return what to change in a route's example, for each of its requests. None leaves a field out."""
    [(season,)] = bench.sql("SELECT max(number) FROM ratings_season")
    [(flag,)] = bench.sql("SELECT min(id) FROM ratings_flag WHERE kind = 'trading' AND state = 'open'")
    deep = {"offset": history.players // 2}
    match route.path:
        case "rating/leaderboard":
            return {
                "": {},
                "in mid-table": deep,
                "around a player": {"around": CY},
                "of friends": {"players": f"{ANN},{BO},{CY}"},
                "by name": {"search": "player 1"},
                "of a division": {"division": "Silver"},
                "of a past season": {"season": 2} | deep,
            }
        case "rating/submit-many":
            return {"": {"matches": [history.match(number, "batch") | PLAYLIST for number in range(100)]}}
        case "rating/matches":
            return {"of a veteran": {}, "of everybody": {"player": None}}
        case "rating/season/results":
            return {"of a final season": deep, "of a closed season": {"season": 2} | deep}
        case "rating/void":
            return {"as a dry run, a year back": {"matchId": "old-0", "dryRun": True}, "": {}}
        case "player/ban":
            return {"": {}, "with a veteran's matches": {"player": CY, "voidMatches": True}}
        case "rating/season/close":
            return {"": {"season": season + 1}}
        case "rating/season/finalize":
            return {"": {"season": season}}
        case "rating/flags/resolve":
            return {"": {"flag": flag}}
    return {"": {}}


def _time_get(bench: Bench, route: Route, path: str) -> Timing:
    times: list[float] = []
    with Client(bench.server.port, bench.token, timeout=300) as client:
        while len(times) < TIMES_READ and sum(times) < ENOUGH_SECONDS:
            started = time.perf_counter()
            client.ok(path)
            times.append(time.perf_counter() - started)
    return Timing(statistics.median(times), scans=route.path in SCANS_A_CAREER)


def _time_post(bench: Bench, name: str, path: str, body: dict[str, Any]) -> Timings:
    with bench.watching_job_memory() as memory, Client(bench.server.port, bench.token, timeout=300) as client:
        started = time.perf_counter()
        answer = client.ok(path, body)
        timings = {name: Timing(time.perf_counter() - started, scans=path in SCANS_A_CAREER)}
        if "job" in answer:
            client.finish(answer["job"], 1800)
            timings[f"the job of {name}"] = Timing(time.perf_counter() - started, scans=True, megabytes=max(memory))
    bench.wait_for_jobs()
    return timings
