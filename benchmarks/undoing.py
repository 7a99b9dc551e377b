"""A large import that was undone should cost readers nothing, even where the database has no statistics."""

import json
import random
import time
from collections.abc import Iterator

import requests

from benchmarks.harness.bench import Bench, Setting, report, report_ceiling, running_bench
from benchmarks.harness.instance import API, OWNER
from benchmarks.harness.load import player_key, random_match
from benchmarks.harness.staff import add_staff, sign_in

PLAYERS = 200
KEPT = 2000
VOIDED = 60
UNDONE = 100_000
TIMES_READ = 7
REQUEST_UNDO = """
from ratings.corrections.requesting import request_correction
from ratings.transfer.imports.kinds import UndoImport
latest = Correction.objects.latest("id")
request_correction(UndoImport(latest.pk).draft(latest.playlist), actor="a benchmark")
"""


def undo(setting: Setting) -> Iterator[bool]:
    for name, cluster in setting.databases.items():
        with running_bench(cluster) as bench:
            with bench.client() as client:
                client.ok("rating/define", {"playlists": [{"id": "ours"}]})
            add_staff(bench.instance)
            staff = sign_in(bench.server.url, "harness")
            staff.headers["Authorization"] = f"Bearer {bench.token}"
            start = int(time.time()) - KEPT - UNDONE

            _import_duels(bench, range(KEPT), start)
            # The list of voided matches should have a full page to show before the undo too.
            with bench.client() as client:
                for number in range(VOIDED):
                    client.ok("rating/void", {"playlist": "ours", "matchId": str(KEPT - 1 - number), "reason": "None."})
            small = _time_reads(bench, staff)
            _import_duels(bench, range(KEPT, KEPT + UNDONE), start)
            before = _time_reads(bench, staff)
            report(f"{name}: undoing {UNDONE:,} matches", _undo(bench))
            after = _time_reads(bench, staff)

            report("Milliseconds", "before the import, before the undo, and after it")
            for path in after:
                report(f"  {path[:54]}", f"{small[path]:6.1f} {before[path]:6.1f} {after[path]:6.1f}")
            for title, earlier in (("before the import", small), ("before the undo", before)):
                worst = max(after[path] / earlier[path] for path in after)
                yield report_ceiling(f"{name}: the worst read, against {title}", worst, 3)


def _import_duels(bench: Bench, numbers: range, start: int) -> None:
    dice = random.Random(numbers.start)
    with (bench.instance.folder / "history.jsonl").open("w") as file:
        for number in numbers:
            match = random_match(dice, "ours", PLAYERS, size=1) | {"matchId": str(number), "playedAt": start + number}
            print(json.dumps(match), file=file)
    bench.instance.run("import_matches", file.name, *OWNER, "--playlist", "ours", "--add")


def _undo(bench: Bench) -> str:
    """Let a new job worker do it, so that its peak memory is the undo's alone."""
    bench.server.kill()
    bench.server.start()
    bench.server.wait_until_ready()
    with bench.watching_job_memory() as memory:
        bench.instance.run("shell", "--command", REQUEST_UNDO)
        started = time.perf_counter()
        bench.wait_for_jobs()
    seconds = time.perf_counter() - started
    return f"{seconds:.0f} s with the sweep; the jobs' memory grew from {memory[0]:.0f} to {max(memory):.0f} MB"


def _time_reads(bench: Bench, staff: requests.Session) -> dict[str, float]:
    bench.wait_for_jobs()
    _forget_statistics(bench)
    fastest = {}
    for path in _paths(bench):
        times = []
        for _ in range(TIMES_READ):
            started = time.perf_counter()
            staff.get(bench.server.url + path, timeout=60).raise_for_status()
            times.append((time.perf_counter() - started) * 1000)
        fastest[path.removeprefix(API)] = min(times)
    return fastest


def _forget_statistics(bench: Bench) -> None:
    if not bench.instance.database_url:
        bench.sql("DROP TABLE IF EXISTS sqlite_stat1")
        return
    ours = "relnamespace = 'public'::regnamespace"
    for (table,) in bench.sql(f"SELECT relname FROM pg_class WHERE relkind = 'r' AND {ours}"):
        bench.sql(f"ALTER TABLE {table} SET (autovacuum_enabled = false)")
    bench.sql(f"DELETE FROM pg_statistic WHERE starelid IN (SELECT oid FROM pg_class WHERE {ours})")
    bench.sql(f"UPDATE pg_class SET reltuples = -1, relpages = 0, relallvisible = 0 WHERE relkind = 'r' AND {ours}")


def _paths(bench: Bench) -> list[str]:
    [(player_id, public_id)] = bench.sql(f"SELECT id, public_id FROM ratings_player WHERE key = '{player_key(1)}'")
    one, other = player_key(1), player_key(2)
    reads = {
        "leaderboard": "",
        "seasons": "",
        "matches": "",
        "match": "&matchId=0",
        "players": f"&players={one},{other}",
        "history": f"&player={one}",
        "versus": f"&player={one}&other={other}",
    }
    pages = ["", f"players/{public_id}/", "matches/", "matches/1/", "seasons/", "how/", "wall/"]
    admin_pages = [
        *("", "playlists/playlist/", "playlists/playlist/1/change/", "playlists/playlist/1/record/"),
        *(f"ratings/match/{query}" for query in ("", "?state=filed", "?state=voided", "?state=amended", "1/change/")),
        *(f"ratings/match/?player={player_id}", "ratings/player/", f"ratings/player/{player_id}/change/"),
        *("ratings/rating/", "ratings/correction/", "ratings/correction/1/change/", "ratings/job/"),
    ]
    return [
        *(f"{API}rating/{route}?playlist=ours{query}" for route, query in reads.items()),
        f"{API}rating/matches?playlist=ours&player={one}",
        f"{API}player/profile?player={one}",
        f"{API}events",
        "/",
        *(f"/ladders/1/{page}" for page in pages),
        *(f"/admin/{page}" for page in admin_pages),
    ]
