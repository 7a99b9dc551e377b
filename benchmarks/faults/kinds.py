import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress

from benchmarks.faults.addon import TRIES
from benchmarks.faults.lobby import PLAYERS, PLAYLIST
from benchmarks.faults.run import MONTHLY, PATIENCE_SECONDS, FaultRun
from benchmarks.harness.clock import Clock
from benchmarks.harness.disk import Disk
from benchmarks.harness.instance import Client, wait_for
from benchmarks.harness.load import player_key, random_match
from benchmarks.harness.postgres import Cluster

YEAR = 365 * 86_400
RECENT_MATCHES = 500


class Faults:
    def __init__(self, run: FaultRun, cluster: Cluster | None, disk: Disk | None, clock: Clock) -> None:
        self.run = run
        self.cluster = cluster
        self.disk = disk
        self.clock = clock
        self.dice = run.dice
        self.servers = run.servers
        self.lobbies = run.lobbies

    def in_order(self) -> list[Callable[[], None]]:
        """Return the faults in order. A kill follows each request for a rebuild, so that some interrupt one."""
        quick = [self.drop_answers, self.close_season, self.kill_job_worker, self.late_results, self.kill_worker]
        quick += [self.void_match, self.seed_and_ban, self.kill_server]
        quick += [self.restart_database, self.finalize_season] if self.cluster else [self.finalize_season]
        slow = [self.lose_secret, self.step_clock_back, *([self.fill_disk] if self.disk else []), self.step_clock_ahead]
        return [*quick, *slow, *quick]

    def drop_answers(self) -> None:
        """Drop responses. Some lobbies lose enough in a row to run out of retries and resend under a new nonce."""
        for number, lobby in enumerate(self.lobbies):
            lobby.answers_to_drop = number % (TRIES + 1) + 1

    def kill_worker(self) -> None:
        _kill(self.dice.choice(wait_for(self.dice.choice(self.servers).worker_pids, "a worker")))

    def kill_job_worker(self) -> None:
        for server in self.servers:
            for pid in set(server.children()) - set(server.worker_pids()):
                _kill(pid)

    def kill_server(self) -> None:
        server = self.dice.choice(self.servers)
        server.kill()
        server.start()

    def restart_database(self) -> None:
        assert self.cluster
        for server in self.servers:
            server.wait_until_ready()
        self.cluster.stop(self.dice.choice(["immediate", "fast"]))
        try:
            with Client(server.port, self.run.token) as client:
                during = [client.send("GET", "/healthz")[0], client.call("me")[0]]
            time.sleep(0.5)
        finally:
            self.cluster.start()
        self.run.expect(during == [503, 503], f"without its database, the server answered {during}")

    def close_season(self) -> None:
        self.run.closes += 1
        self.run.jobs.append(
            self.run.ask("rating/season/close", {"playlist": PLAYLIST, "season": self.run.closes})["job"]
        )

    def finalize_season(self) -> None:
        """Make the latest closed season final. Later voids and late results must leave its results as they are."""
        self.run.wait_for_jobs()
        season = self.run.closes
        self.run.jobs.append(self.run.ask("rating/season/finalize", {"playlist": PLAYLIST, "season": season})["job"])
        self.kill_job_worker()
        self.run.wait_for_jobs()
        self.run.final_results[season] = self.run.results_of(season)
        self.run.expect(self.run.final_results[season]["final"], f"season {season} is not final")

    def seed_and_ban(self) -> None:
        """Seed a player who never plays, and ban one who does, or lift their ban."""
        newcomer = f"seeded-{len(self.run.seeds)}"
        reason = {"reason": "A drill."}
        self.run.seeds[newcomer] = rating = self.dice.randrange(1000, 2000)
        seeding = {"playlist": PLAYLIST, "players": [{"player": newcomer, "rating": rating, "games": 100}]}
        self.run.jobs.append(self.run.ask("rating/seed", seeding | reason)["job"])
        player = player_key(self.dice.randrange(3))
        route = "player/unban" if player in self.run.banned else "player/ban"
        self.run.jobs.append(self.run.ask(route, {"player": player} | reason)["job"])
        self.run.banned ^= {player}

    def void_match(self) -> None:
        match_id, job = self._ask_for_void()
        self.run.voided.add(match_id)
        self.run.jobs.append(job)

    def late_results(self) -> None:
        for _ in range(5):
            match = random_match(self.dice, PLAYLIST, PLAYERS)
            match["playedAt"] = time.time() - self.dice.uniform(0, 10)
            answer = self.run.ask("rating/submit", match)
            self.run.filed_aside[match["matchId"]] = match
            if "job" in answer:
                self.run.jobs.append(answer["job"])

    def lose_secret(self) -> None:
        """Delete the secret's file and kill every worker, so that the new workers start without it."""
        for server in self.servers:
            server.wait_until_ready()
        before = self.run.ask("player/keys", {"accounts": ["1"]})
        file = self.servers[0].instance.folder / "data" / "player_key_secret"
        file.unlink()
        for server in self.servers:
            for pid in server.worker_pids():
                _kill(pid)
        after = [self.run.ask("player/keys", {"accounts": ["1"]}) for _ in range(5)]
        self.run.expect(after == [before] * 5, "keys changed when the secret's file vanished")
        wait_for(file.exists, "the secret to be put back")

    def step_clock_back(self) -> None:
        self.clock.shift(-3600)
        self.void_match()
        self.kill_job_worker()
        time.sleep(2)
        self.clock.shift(0)

    def step_clock_ahead(self) -> None:
        """Set the clock ahead for long enough to date matches next year, and to close a month early."""
        self.run.wait_for_jobs()
        self.run.ask("rating/submit", random_match(self.dice, MONTHLY, PLAYERS))
        self.clock.shift(YEAR)
        adjustment = {"playlist": MONTHLY, "player": "a", "delta": 1, "reason": "A drill."}
        self.run.outcome_of(self.run.ask("rating/adjust", adjustment)["job"])
        self.run.expect(self._latest_date() > time.time() + YEAR / 2, "the clock did not move")
        self.clock.shift(0)
        wait_for(lambda: self._latest_date() < time.time() + 5, "the dates to heal", PATIENCE_SECONDS, pause=0.5)

    def fill_disk(self) -> None:
        assert self.disk
        self.run.wait_for_jobs()
        for server in self.servers:
            server.wait_until_ready()
        match_id, job = self._ask_for_void()
        with self.disk.full(), Client(server.port, self.run.token) as client:
            wait_for(lambda: client.send("GET", "/healthz")[0] == 503, "health to tell of the disk", PATIENCE_SECONDS)
            reads = {client.call(f"rating/players?playlist={PLAYLIST}&players=a")[0] for _ in range(20)}
            self.run.expect(reads == {200}, f"on a full disk, reads were answered {reads}")
        outcome = self.run.outcome_of(job)
        if outcome["state"] == "done":
            self.run.voided.add(match_id)
        else:
            self.run.expect("disk is nearly full" in outcome["error"], f"job {job} failed: {outcome['error']}")
        for server in self.servers:
            server.wait_until_ready()

    def _ask_for_void(self) -> tuple[str, int]:
        recent = [match for lobby in self.lobbies for match in list(lobby.acknowledged)[-RECENT_MATCHES:]]
        match_id = self.dice.choice(recent)
        answer = self.run.ask("rating/void", {"playlist": PLAYLIST, "matchId": match_id, "reason": "A drill."})
        return match_id, answer["job"]

    def _latest_date(self) -> int:
        histories = (f"playlist={PLAYLIST}&player={player_key(0)}", f"playlist={MONTHLY}&player=a")
        return max(
            int(entry["at"])
            for query in histories
            for entry in self.run.ask(f"rating/history?limit=1&{query}")["entries"]
        )


def _kill(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)
