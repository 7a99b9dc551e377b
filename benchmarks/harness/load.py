"""A load generator that is light enough to share two cores with the server. It talks to loopback only."""

import json
import random
import re
import selectors
import socket
import time
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from benchmarks.harness.instance import API

CONNECTIONS = 8
WARM_UP_SECONDS = 1
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)

Request = Callable[[], bytes]


def player_key(number: int) -> str:
    """Return a key that is as long as a minted one, and as scattered through an index."""
    return f"{number * 0x9E3779B97F4A7C15F39CC1 % 16**22:022x}"


def random_match(
    dice: random.Random, playlist: str, players: int, sides: int = 2, size: int = 5, *, stats: bool = False
) -> dict[str, Any]:
    """Return a match as DotMatchmaker sends one, without its time stamp and nonce."""
    seats: list[dict[str, Any]] = [
        {"player": player_key(number), "participation": 1.0, "leaver": False}
        for number in dice.sample(range(players), sides * size)
    ]
    for seat in seats if stats else ():
        seat["stats"] = {"kills": dice.randrange(30), "deaths": dice.randrange(20)}
    return {
        "playlist": playlist,
        "matchId": uuid.uuid4().hex,
        "sides": [seats[index::sides] for index in range(sides)],
        "placements": list(range(1, sides + 1)),
    }


def stamped(body: dict[str, Any]) -> bytes:
    return json.dumps(body | {"ts": int(time.time()), "nonce": uuid.uuid4().hex}).encode()


def http_request(token: str, route: str, body: bytes = b"") -> bytes:
    head = f"{'POST' if body else 'GET'} {API}{route} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
    return f"{head}Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


@dataclass
class Sample:
    seconds: float = 0
    latencies: list[float] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def milliseconds(self, quantile: float) -> float:
        return sorted(self.latencies)[min(len(self.latencies) - 1, int(len(self.latencies) * quantile))] * 1000

    def __str__(self) -> str:
        return f"{self.rate:,.0f} a second, p50 {self.milliseconds(0.5):.1f} ms, p99 {self.milliseconds(0.99):.1f} ms"


def drive(port: int, requests: Sequence[bytes], sample: Sample) -> None:
    """Send them all, each connection waiting for one answer before its next request. Any failure raises."""
    waiting = iter(requests)
    statuses: Counter[bytes] = Counter()
    with selectors.DefaultSelector() as selector:

        def send_next(connection: socket.socket) -> None:
            if request := next(waiting, None):
                selector.modify(connection, selectors.EVENT_READ, (time.perf_counter(), bytearray()))
                connection.sendall(request)
            else:
                selector.unregister(connection)
                connection.close()

        started = time.perf_counter()
        for _ in range(CONNECTIONS):
            connection = socket.create_connection(("127.0.0.1", port))
            selector.register(connection, selectors.EVENT_READ)
            send_next(connection)
        while selector.get_map():
            ready = selector.select(timeout=30)
            if not ready:
                raise TimeoutError("The server stopped answering.")
            for key, _ in ready:
                assert isinstance(key.fileobj, socket.socket)
                sent_at, answer = key.data
                received = key.fileobj.recv(65536)
                if not received:
                    raise ConnectionError("The server closed a connection.")
                answer += received
                length = _LENGTH.search(answer)
                end_of_head = answer.find(b"\r\n\r\n")
                if length and end_of_head > 0 and len(answer) >= end_of_head + 4 + int(length[1]):
                    sample.latencies.append(time.perf_counter() - sent_at)
                    # A batch is answered with a 200 even if some of its matches are refused.
                    statuses[b"refused" if b'"ok":false' in answer else bytes(answer[9:12])] += 1
                    send_next(key.fileobj)
        sample.seconds += time.perf_counter() - started
    if statuses.keys() != {b"200"}:
        raise RuntimeError(f"Not every answer was a 200: {dict(statuses)}")


def compare(workloads: dict[str, tuple[int, Request]], seconds: float, rounds: int = 5) -> dict[str, Sample]:
    """Alternate between the workloads, so that a slow spell affects all alike. Each is a port and its requests."""
    samples = {name: Sample() for name in workloads}
    counts = {}
    for name, (port, request) in workloads.items():
        warm_up = Sample()
        while warm_up.seconds < WARM_UP_SECONDS:
            drive(port, [request() for _ in range(2 * CONNECTIONS)], warm_up)
        counts[name] = max(2 * CONNECTIONS, int(warm_up.rate * seconds / rounds))
    for _ in range(rounds):
        for name, (port, request) in workloads.items():
            drive(port, [request() for _ in range(counts[name])], samples[name])
    return samples
