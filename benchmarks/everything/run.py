"""Simulate a year on a small ledger and on a large one, and time every step."""

import time
from collections.abc import Iterator

import msgspec

from benchmarks.everything.commands import time_command
from benchmarks.everything.history import PLAYLIST, History, write_lines
from benchmarks.everything.listing import Listing, Page
from benchmarks.everything.pages import time_pages
from benchmarks.everything.routes import time_routes
from benchmarks.everything.timings import Timing, Timings, compare
from benchmarks.harness.bench import Bench, Setting, report, running_bench
from benchmarks.harness.instance import OWNER, PROJECT, Instance
from benchmarks.harness.postgres import Cluster, new_database
from benchmarks.harness.staff import add_staff, post_form, sign_in
from ratings.api.examples import ANN, BO

EXAMPLE = (*OWNER, "--playlist", "example")
LATE_RESULTS = 10


def everything(setting: Setting) -> Iterator[bool]:
    for name, cluster in setting.databases.items():
        timings = []
        for matches in (setting.matches // 10, setting.matches):
            report(f"{name}: {matches:,} matches", "")
            with running_bench(cluster, code=PROJECT) as bench:
                timings.append(Run(bench, cluster, History(matches)).time_everything())
        yield from compare(*timings)


class Run:
    def __init__(self, bench: Bench, cluster: Cluster | None, history: History) -> None:
        self.bench = bench
        self.cluster = cluster
        self.history = history
        self.instance = bench.instance
        self.timings: Timings = {}

    def time_everything(self) -> Timings:
        self.import_history()
        self.play_and_correct()
        self.time_requests()
        self.time_the_other_commands()
        # Changing a password waits for somebody to type it.
        commands = set(self.instance.run("help", "--commands").stdout.split()) - {"changepassword"}
        if missed := commands - {name.split()[0] for name in self.timings}:
            raise RuntimeError(f"Add these commands to {__name__}: {', '.join(sorted(missed))}")
        return self.timings

    def command(self, *arguments: object, label: str = "", instance: Instance | None = None) -> None:
        self.timings[f"{arguments[0]} {label}".strip()] = time_command(instance or self.instance, *arguments)

    def import_history(self) -> None:
        """The server is stopped meanwhile, so that each command does its own work."""
        with self.bench.client() as client:
            client.ok("rating/define", {"playlists": [PLAYLIST, {"id": "seeded"}]})
        self.bench.server.kill()
        write_lines(self.instance.folder / "year.jsonl", self.history.year())
        write_lines(self.instance.folder / "wrong.jsonl", self.history.wrong_file())
        self.history.write_ratings(self.instance.folder / "ratings.csv")
        self.command("import_matches", "year.jsonl", *EXAMPLE)
        self.command("import_matches", "wrong.jsonl", *EXAMPLE, "--add", label="of a quarter more")
        self.command("undo_import", *EXAMPLE)
        self.command("import_ratings", "ratings.csv", *OWNER, "--playlist", "seeded")
        self.command("review", *EXAMPLE)
        self.command("add_webhook", *OWNER, "--url", "http://127.0.0.1:9/")
        # Nothing listens there, so the webhook only gathers a backlog.
        self.bench.sql("UPDATE ratings_webhook SET why_paused = 'It is paused for the benchmark.'")
        add_staff(self.instance)
        self._in_the_shell("add_admin_rows")
        started = time.perf_counter()
        self.bench.server.start()
        self.bench.server.wait_until_ready()
        self.timings["serve until it is ready"] = Timing(time.perf_counter() - started, scans=True)

    def play_and_correct(self) -> None:
        """File a tenth as many matches again, which fills the feed of events, and make some corrections."""
        count = self.history.matches // 10
        example = {"playlist": "example"}
        matches = [self.history.match(number, "new") | example for number in range(count)]
        with self.bench.client() as client:
            for start in range(0, count, 100):
                client.ok("rating/submit-many", {"matches": matches[start : start + 100]})
            for number in range(LATE_RESULTS):
                client.ok("rating/submit", self.history.match(number, "late") | example | {"playedAt": time.time() - 1})
            mistake = example | {"reason": "It was a mistake."}
            [(flag,)] = self.bench.sql("SELECT min(id) FROM ratings_flag WHERE kind = 'trading'")
            client.ok("rating/void", mistake | {"flag": flag})
            mistakes: dict[str, dict[str, object]] = {
                "rating/adjust": {"player": BO, "delta": 5},
                "rating/seed": {"players": [{"player": BO, "rating": 2000}]},
            }
            for route, fields in mistakes.items():
                job = client.ok(route, mistake | fields)["job"]
                client.finish(job, 600)
                client.ok("rating/void", mistake | {"adjustment": job})
            client.ok("rating/season/finalize", example | {"season": 1})
        self.bench.wait_for_jobs()
        self._use_the_admin()
        self.bench.wait_for_jobs()
        self.bench.vacuum()

    def _use_the_admin(self) -> None:
        """Leave a draft with its preview, and an evaluation's report."""
        staff = sign_in(self.bench.server.url, "harness")
        url = self.bench.server.url
        [(ann,)] = self.bench.sql(f"SELECT id FROM ratings_player WHERE key = '{ANN}'")
        [(playlist,)] = self.bench.sql("SELECT id FROM playlists_playlist WHERE slug = 'seeded'")
        with self.bench.watching_job_memory() as memory:
            started = time.perf_counter()
            post_form(staff, f"{url}/admin/ratings/player/{ann}/void/", reason="Timing.").raise_for_status()
            self.bench.wait_for_jobs()
        name = "the job of previewing a void of a veteran's matches"
        self.timings[name] = Timing(time.perf_counter() - started, scans=True, megabytes=max(memory))
        # The `evaluate` command times the long history. A report's page is the same for a playlist without one.
        post_form(staff, f"{url}/admin/playlists/playlist/{playlist}/evaluate/").raise_for_status()

    def time_downloads(self, pages: list[Page]) -> None:
        staff = sign_in(self.bench.server.url, "harness")
        for page in pages:
            if "/export" in page.pattern:
                started = time.perf_counter()
                answer = post_form(staff, self.bench.server.url + page.path, format="jsonl", season=2)
                if "Content-Disposition" not in answer.headers:
                    raise RuntimeError(f"{page.path} gave no download.")
                self.timings[f"the download of {page.name}"] = Timing(time.perf_counter() - started, scans=True)

    def time_requests(self) -> None:
        listing = msgspec.json.decode(self._in_the_shell("print_listing"), type=Listing)
        self.timings |= time_routes(self.bench, self.history, listing.routes)
        # Now the list also has the corrections and the jobs that the routes made.
        listing = msgspec.json.decode(self._in_the_shell("print_listing"), type=Listing)
        self.timings |= time_pages(self.bench, listing.pages)
        self.time_downloads(listing.pages)

    def time_the_other_commands(self) -> None:
        self.bench.server.kill()
        self.command("export_matches", *EXAMPLE)
        self.command("export_matches", *EXAMPLE, "--format", "csv", label="as CSV")
        for name in ("export_ratings", "export_changes", "evaluate", "tune", "recompute", "verify"):
            self.command(name, *EXAMPLE)
        self.command("issue_credential", *OWNER, "--scope", "RATING_READ")
        self.command("unlock", "harness")
        self.command("upgrade")
        backup = self.instance.folder / "backup"
        self.command("backup", backup)
        (self.instance.folder / "data" / "player_key_secret").unlink()
        self.command("recover_secret", "--from-backup", backup)
        elsewhere = Instance(self.instance.folder / "new", new_database(self.cluster.url()) if self.cluster else "")
        self.command("restore", backup, instance=elsewhere)
        self.command("delete_playlist", *EXAMPLE, "--yes")
        self.command("demo")

    def _in_the_shell(self, function: str) -> str:
        code = f"from benchmarks.everything import inventory; inventory.{function}()"
        return self.instance.run("shell", "--verbosity", 0, "--command", code).stdout
