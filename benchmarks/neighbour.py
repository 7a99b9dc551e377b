"""Time one tenant's work while another tenant overloads the API, the jobs, the pages and the admin at once."""

import http.client
import itertools
import multiprocessing
import os
import random
import re
import socket
import statistics
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import requests

from benchmarks.harness.bench import Bench, Setting, report, report_limit, running_bench
from benchmarks.harness.instance import API, Client
from benchmarks.harness.load import player_key, random_match, stamped
from benchmarks.harness.staff import add_staff, post_form, sign_in

SECONDS = 40
IDLE_SECONDS = 4
LONG_CAREER = 50_000
# These must take under a second even at their slowest. Other work must at its median, and may take 5 s at worst.
LOBBY_WORK = ("filing", "a ratings read")
QUIET_OWNER = ("--org", "quiet", "--app", "game")


def neighbour(setting: Setting) -> Iterator[bool]:
    for name, place in setting.databases.items():
        with running_bench(place) as bench:
            bench.seed("ours", 10, LONG_CAREER)
            bench.settle()
            workloads = _quiet_tenants_work(bench)
            idle = _time(workloads, IDLE_SECONDS)
            noise = multiprocessing.get_context("spawn").Process(
                target=_make_noise,
                args=[
                    bench.server.port,
                    bench.token,
                    *bench.sql("SELECT min(public_id) FROM ratings_player WHERE owner_id = 1")[0],
                ],
            )
            noise.start()
            try:
                time.sleep(5)
                loaded = _time(workloads, SECONDS)
                noise.join(60)
            finally:
                noise.kill()
            if noise.exitcode:
                raise RuntimeError("The neighbour did not complete every kind of request.")
            for work, times in loaded.items():
                median, slowest = statistics.median(times), max(times)
                report(f"{name}: {work}", f"median {statistics.median(idle[work]):,.0f} ms idle, {median:,.0f} ms busy")
                if work in LOBBY_WORK:
                    yield report_limit(f"  the slowest of {len(times)}", slowest, 1000, "ms")
                else:
                    yield report_limit("  the median", median, 1000, "ms")
                    yield report_limit(f"  the slowest of {len(times)}", slowest, 5000, "ms")


def _quiet_tenants_work(bench: Bench) -> dict[str, Callable[[], object]]:
    url = bench.server.url
    dice = random.Random(1)
    client = Client(bench.server.port, bench.instance.token(owner=QUIET_OWNER))
    client.ok("rating/define", {"playlists": [{"id": "quiet"}]})
    add_staff(bench.instance)
    bench.sql("UPDATE playlists_playlist SET published = true")
    staff = sign_in(url, "quiet")
    visitor = requests.Session()
    latest: dict[str, Any] = {}
    keys = ",".join(map(player_key, range(100)))

    def file() -> None:
        latest.update(random_match(dice, "quiet", 100))
        client.ok("rating/submit", latest)

    def correct() -> None:
        client.finish(
            client.ok("rating/void", {"playlist": "quiet", "matchId": latest["matchId"], "reason": "Timing."})["job"]
        )

    return {
        "filing": file,
        "a ratings read": lambda: client.ok(f"rating/players?playlist=quiet&players={keys}"),
        "a small correction": correct,
        "a ladder page": lambda: visitor.get(f"{url}/ladders/2/", timeout=60).raise_for_status(),
        "an admin page": lambda: staff.get(f"{url}/admin/playlists/playlist/2/change/", timeout=60).raise_for_status(),
    }


def _time(workloads: dict[str, Callable[[], object]], seconds: float) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {name: [] for name in workloads}
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        for name, work in workloads.items():
            started = time.perf_counter()
            work()
            times[name].append((time.perf_counter() - started) * 1000)
    return times


class _Neighbour:
    """Each method sends one kind of costly request, which is repeated on many connections."""

    def __init__(self, port: int, token: str, player: str) -> None:
        self.port = port
        self.token = token
        self.url = f"http://127.0.0.1:{port}"
        self.page = f"/ladders/1/players/{player}/"
        self.staff = sign_in(self.url, "harness")
        self.playlist = f"{self.url}/admin/playlists/playlist/1/"
        self.corrections = itertools.cycle(["rating/void", "rating/restore"])

    def connections(self) -> dict[Callable[[Client], None], int]:
        api = {self.file_64_sides: 16, self.predict_64_sides: 16, self.list_seasons: 8, self.send_too_much: 2}
        jobs = {self.correct_the_first: 1, self.evaluate: 1, self.preview_a_re_rating: 1, self.erase: 1}
        pages = {self.view_a_long_career: 30, self.view_and_hang_up: 4, self.guess_tokens: 4, self.guess_passwords: 8}
        return {**api, **jobs, **pages, self.export: 2, self.open_the_admin: 4}

    def file_64_sides(self, client: Client) -> None:
        client.send(
            "POST", f"{API}rating/submit", stamped(random_match(random.Random(), "ours", 500, sides=64, size=2))
        )

    def predict_64_sides(self, client: Client) -> None:
        client.call("rating/predict", {"playlist": "ours", "sides": [[player_key(n)] for n in range(64)]})

    def list_seasons(self, client: Client) -> None:
        client.call("rating/seasons?playlist=ours")

    def send_too_much(self, client: Client) -> None:
        with suppress(OSError):
            client.send("POST", f"{API}rating/submit", b" " * 300_000)

    def correct_the_first(self, client: Client) -> None:
        client.call(next(self.corrections), {"playlist": "ours", "matchId": "seed-0", "reason": "Noise."})
        time.sleep(0.2)

    def evaluate(self, client: Client) -> None:
        post_form(self.staff, self.playlist + "evaluate/")
        time.sleep(2)

    def preview_a_re_rating(self, client: Client) -> None:
        page = self.staff.get(self.playlist + "rerate/", timeout=120).text
        form = dict(re.findall(r'<input type="number" name="(\w+)" value="([^"]*)"', page))
        choices = {"seasonLength": "manual", "seasonReset": "none", "timeZone": "UTC", "ranked": "on"}
        answer = post_form(self.staff, self.playlist + "rerate/", **form, **choices, reason="Noise.")
        if "/correction/" not in answer.url:
            raise RuntimeError("No preview was started.")
        time.sleep(2)

    def erase(self, client: Client) -> None:
        client.call("player/erase", {"player": player_key(random.randrange(10, 500))})

    def view_a_long_career(self, client: Client) -> None:
        with Client(self.port) as visitor:
            visitor.send("GET", self.page)

    def view_and_hang_up(self, client: Client) -> None:
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            connection.sendall(f"GET {self.page} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            time.sleep(0.05)

    def guess_tokens(self, client: Client) -> None:
        with Client(self.port, f"tmci_{uuid.uuid4().hex}") as guesser:
            guesser.call("me")

    def guess_passwords(self, client: Client) -> None:
        sign_in(self.url, random.choice(["admin", uuid.uuid4().hex]), "a guess")

    def export(self, client: Client) -> None:
        form = {"format": "jsonl", "csrfmiddlewaretoken": self.staff.cookies["csrftoken"]}
        with self.staff.post(self.playlist + "export/", form, stream=True, timeout=120) as download:
            download.raise_for_status()
            for _ in itertools.islice(download.iter_content(2**16), 20):
                pass

    def open_the_admin(self, client: Client) -> None:
        self.staff.get(f"{self.url}/admin/", timeout=120)


def _make_noise(port: int, token: str, player: str) -> None:
    """Send the neighbour's requests. This runs in its own process, so that it does not slow the measurements."""
    # A real neighbour would use its own machine. Even at a low priority, this one keeps its queues full.
    os.nice(5)
    senders = _Neighbour(port, token, player).connections()
    end = time.monotonic() + SECONDS + 8
    done: Counter[str] = Counter()

    def repeat(send: Callable[[Client], object]) -> None:
        with Client(port, token, timeout=120) as client:
            while time.monotonic() < end:
                with suppress(OSError, http.client.HTTPException):
                    send(client)
                    done[send.__name__] += 1

    for send, count in senders.items():
        for _ in range(count):
            threading.Thread(target=repeat, args=[send], daemon=True).start()
    time.sleep(end - time.monotonic())
    report("The neighbour's requests", ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in done.items()))
    raise SystemExit(len(done) < len(senders))
