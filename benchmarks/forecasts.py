"""Scores our forecasts beside openskill's and trueskill's on one history, all tuned and calibrated alike.

python -m benchmarks.forecasts FILE, where FILE is JSON Lines as `import_matches` takes it, gzipped or not.
"""

import argparse
import gzip
import json
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations
from math import exp, fsum, inf, log, sqrt
from pathlib import Path
from statistics import NormalDist
from typing import Any, Protocol

import trueskill
from openskill.models import PlackettLuce
from scipy.optimize import minimize

from benchmarks.harness.instance import OWNER, Client, Instance
from ratings.analysis.forecasts.calibration import Pair
from ratings.analysis.forecasts.evidence import Evidence
from ratings.analysis.tuning.scoring import score, training_length
from ratings.engines.advantages import party_share, situation_of

# A peer can be so sure that its chance rounds to 0 or 1.
LEAST_CHANCE = 1e-12
# Both libraries' default β and τ, and the multiples of those from which their search sets out.
DEFAULTS = (25 / 6, 25 / 300)
STARTS = [(1, 1), (1, 5), (3, 1), (3, 5)]
SEARCH_PASSES = 30


class Peer(Protocol):
    def rating(self) -> Any: ...
    def rate(self, teams: list[list[Any]], ranks: list[float]) -> list[list[Any]]: ...
    def chance(self, side: list[Any], other: list[Any]) -> float: ...


class OpenSkill:
    def __init__(self, beta: float, tau: float) -> None:
        self.model = PlackettLuce(beta=beta, tau=tau)
        self.rating = self.model.rating
        self.rate = self.model.rate

    def chance(self, side: list[Any], other: list[Any]) -> float:
        return self.model.predict_win([side, other])[0]


class TrueSkill:
    def __init__(self, beta: float, tau: float) -> None:
        environment = trueskill.TrueSkill(beta=beta, tau=tau)
        self.rating = environment.create_rating
        self.rate = environment.rate
        self.beta = environment.beta

    def chance(self, side: list[Any], other: list[Any]) -> float:
        """The usual forecast for this model. The package has none of its own."""
        gap = fsum(rating.mu for rating in side) - fsum(rating.mu for rating in other)
        return NormalDist().cdf(gap / sqrt(fsum(rating.sigma**2 + self.beta**2 for rating in side + other)))


def forecasts_of(peer: Peer, history: list[dict[str, Any]]) -> Iterator[list[Pair]]:
    ratings: dict[str, Any] = defaultdict(peer.rating)
    for match in history:
        keys = [[seat["player"] for seat in side] for side in match["sides"]]
        teams = [[ratings[key] for key in side] for side in keys]
        places = match["placements"]
        sizes = [max(0.01, fsum(seat.get("participation", 1) for seat in side)) for side in match["sides"]]
        situations = [
            situation_of(match.get("map"), role, party_share([seat.get("party") for seat in side]))
            for side, role in zip(match["sides"], match.get("roles") or [""] * len(teams), strict=True)
        ]
        pairs = []
        for ahead, behind in combinations(sorted(range(len(teams)), key=places.__getitem__), 2):
            if places[ahead] != places[behind]:
                chance = min(1 - LEAST_CHANCE, max(LEAST_CHANCE, peer.chance(teams[ahead], teams[behind])))
                log_odds = log(chance / (1 - chance))
                log_sizes = log(sizes[ahead] / sizes[behind])
                pairs.append(Pair(log_odds, log_sizes, 0.0, situations[ahead], situations[behind]))
        yield pairs
        for side, rated in zip(keys, peer.rate(teams, ranks=list(places)), strict=True):
            ratings.update(zip(side, rated, strict=True))


def tuned(peer: Callable[[float, float], Peer], history: list[dict[str, Any]]) -> tuple[float, float]:
    """Tune the peer's β and τ by the measure that chooses our own settings, and on the same matches."""

    def settings(logs: Any) -> tuple[float, float]:
        return DEFAULTS[0] * exp(logs[0]), DEFAULTS[1] * exp(logs[1])

    def loss(logs: Any) -> float:
        evidence = Evidence()
        try:
            for pairs in forecasts_of(peer(*settings(logs)), history[: training_length(len(history))]):
                evidence.add(pairs)
        except FloatingPointError:
            # trueskill raises this at an upset that these settings make too unlikely.
            return inf
        return evidence.loss()

    x, y = min(([log(value) for value in start] for start in STARTS), key=loss)
    simplex = [[x, y], [x + 0.7, y], [x, y + 0.7]]
    options: Any = {"initial_simplex": simplex, "maxfev": SEARCH_PASSES, "xatol": 0.05, "fatol": 1e-5}
    return settings(minimize(loss, [x, y], method="Nelder-Mead", options=options).x)


def our_report(data: bytes) -> dict[str, Any]:
    """Score our forecasts through the product itself, by importing into a default playlist and evaluating it."""
    with tempfile.TemporaryDirectory() as folder:
        instance = Instance(Path(folder))
        token = instance.token()
        with instance.serving(workers=1) as server, Client(server.port, token) as client:
            client.ok("rating/define", {"playlists": [{"id": "history"}]})
        (Path(folder) / "history.jsonl").write_bytes(data)
        instance.run("import_matches", "history.jsonl", *OWNER, "--playlist=history")
        return dict(json.loads(instance.run("evaluate", *OWNER, "--playlist=history", "--json").stdout))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    path = parser.parse_args().file
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    report = our_report(data)
    lines = [json.loads(line) for line in data.splitlines() if line.strip()]
    history = sorted((line for line in lines if "sides" in line), key=lambda line: line["playedAt"])

    print(f"{report['matches']} matches, {report['scored']} scored. Log loss:\n\n   raw  calibrated")
    for title, row in [("defaults", report), *(("tuned", tuned) for tuned in report["alternatives"])]:
        raw, calibrated = row["logLoss"].values()
        print(f"{raw:.4f}  {calibrated:.4f}      {row['model']}, {title}: {row['settings']}")
    peers: dict[str, Any] = {"openskill Plackett-Luce": OpenSkill, "trueskill": TrueSkill}
    for name, peer in peers.items():
        for title, (beta, tau) in {"defaults": DEFAULTS, "tuned": tuned(peer, history)}.items():
            scores = score(forecasts_of(peer(beta, tau), history), len(history))
            figures = f"{scores.raw.log_loss:.4f}  {scores.calibrated.log_loss:.4f}"
            print(f"{figures}      {name}, {title}: β {beta:.3g}, τ {tau:.3g}", flush=True)


if __name__ == "__main__":
    main()
