import time
from importlib.util import module_from_spec

import pytest

from integrations.api import rate_limit
from tests.support.lobby import Lobby, refused, succeeded


def another_workers_throttle():
    """A second copy of the module has a memory of its own, as another process would."""
    module = module_from_spec(rate_limit.__spec__)
    rate_limit.__spec__.loader.exec_module(module)
    return module.CredentialThrottle


@pytest.fixture(autouse=True)
def _fifteen_seconds_into_a_minute(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_800_000_015)


@pytest.fixture
def exhausted(lobby):
    limited = Lobby(lobby.owner, rate_limit=3)
    for _ in range(3):
        succeeded(limited.get("me"))
    return limited


def test_workers_share_one_budget(lobby, monkeypatch):
    limited = Lobby(lobby.owner, rate_limit=300)
    workers = [another_workers_throttle() for _ in range(3)]
    statuses = []
    for number in range(330):
        monkeypatch.setattr(rate_limit.CredentialThrottle, "allow_request", workers[number % 3].allow_request)
        statuses.append(limited.get("me").status_code)
    assert statuses.count(200) == 300


def test_a_429_says_when_the_minute_turns(exhausted):
    response = exhausted.get("me")
    refused(response, 429, "rate_limited")
    assert response["Retry-After"] == "45"


def test_a_flood_of_429s_is_logged_once(exhausted):
    for _ in range(30):
        exhausted.get("me")
    assert exhausted.credential.refusals.count() == 1


def test_the_budget_starts_again_each_minute(exhausted, monkeypatch):
    refused(exhausted.get("me"), 429, "rate_limited")
    monkeypatch.setattr(time, "time", lambda: 1_800_000_060)
    succeeded(exhausted.get("me"))
