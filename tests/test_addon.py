"""The unmodified GameSpice addon, pointed straight at Ladderkeep. This is an imitation, and runs no Godot."""

import json
import random
from itertools import cycle

import pytest

from benchmarks.faults.addon import NO_ANSWER, TRIES, Addon, Version
from tests.support.lobby import match
from tests.support.marks import only_once

pytestmark = only_once

# As docs/godot.md advises.
GUIDE_SETTINGS = {"backoff_base_sec": 0, "max_pending": 0}


class Network:
    """Carries the addon's requests to Ladderkeep. A test moves its clock, and says what goes wrong."""

    def __init__(self, lobby):
        self.lobby = lobby
        self.now = 0
        self.sent = []
        # While this is set, requests do not arrive, and the addon sees this status.
        self.failure = None
        self.answers_to_lose = 0

    def connect(self, version, **settings):
        return Addon(version, self.send, clock=lambda: self.now, **settings)

    def send(self, submission):
        self.sent.append(submission)
        if self.failure is not None:
            return self.failure
        response = self.lobby.post("rating/submit", submission.body, HTTP_X_TMC_NONCE=submission.header_nonce)
        if self.answers_to_lose:
            self.answers_to_lose -= 1
            return NO_ANSWER
        return response.status_code


@pytest.fixture
def network(lobby):
    return Network(lobby)


def play_through_an_outage(network, addon, failure, games_in_outage):
    """Play a game every 5 seconds before, during and after an outage, and return the ids of all the games.

    Some answers are lost after Ladderkeep has filed the result. A flush runs every 15 seconds.
    """
    dice = random.Random(1)
    played = []
    for state, flushes in zip([None] * 10 + [failure] * games_in_outage + [None] * 10, cycle([False, False, True])):
        network.now += 5
        network.failure = state
        network.answers_to_lose = dice.randrange(TRIES)
        played.append(f"game-{len(played)}")
        addon.submit(match("a", "b", matchId=played[-1]))
        if flushes:
            addon.flush()
    network.now += 300
    addon.flush()
    return played


def filed(lobby):
    records = map(json.loads, lobby.command("export_matches").splitlines())
    return sorted(record["matchId"] for record in records if "matchId" in record)


@pytest.mark.parametrize("version", Version)
@pytest.mark.parametrize(("failure", "games_in_outage"), [(NO_ANSWER, 210), (503, 20), (429, 20), (408, 20)])
@pytest.mark.slow
def test_the_guides_settings_lose_and_double_nothing(lobby, network, version, failure, games_in_outage):
    played = play_through_an_outage(network, network.connect(version, **GUIDE_SETTINGS), failure, games_in_outage)
    assert filed(lobby) == sorted(played)
    assert lobby.ratings("a")["a"]["games"] == len(played)


@pytest.mark.parametrize("failure", [NO_ANSWER, 503, 429])
def test_the_back_off_loses_results_which_is_why_the_guide_turns_it_off(lobby, network, failure):
    addon = network.connect(Version.GAMESPICE)
    played = play_through_an_outage(network, addon, failure, games_in_outage=20)
    lost = set(played) - set(filed(lobby))
    assert lost == {result["matchId"] for result in addon.dropped}
    assert len(lost) > 10
    assert not addon.pending


def test_dotmatchmaker_never_backs_off(lobby, network):
    played = play_through_an_outage(network, network.connect(Version.DOT_MATCHMAKER), 503, games_in_outage=20)
    assert filed(lobby) == sorted(played)


def test_the_back_off_doubles_up_to_five_minutes(network):
    addon = network.connect(Version.GAMESPICE)
    network.failure = 503
    addon.submit(match("a", "b"))
    pauses = []
    for _ in range(7):
        started, network.sent = network.now, []
        while not network.sent:
            network.now += 1
            addon.flush()
        pauses.append(network.now - started)
    assert pauses == [10, 20, 40, 80, 160, 300, 300]


@pytest.mark.parametrize(("version", "nonces"), [(Version.DOT_MATCHMAKER, 2), (Version.GAMESPICE, 4)])
def test_a_result_whose_answers_are_all_lost_is_rated_once(lobby, network, version, nonces):
    """DotMatchmaker repeats the same bytes until the flush, and GameSpice Matchmaking never does."""
    addon = network.connect(version, **GUIDE_SETTINGS)
    network.answers_to_lose = TRIES
    addon.submit(match("a", "b"))
    addon.flush()
    assert len(network.sent) == TRIES + 1
    assert len({submission.body for submission in network.sent}) == nonces
    assert not addon.pending
    assert not addon.dropped
    assert lobby.ratings("a")["a"]["games"] == 1


@pytest.mark.parametrize(("version", "tries"), [(Version.DOT_MATCHMAKER, TRIES), (Version.GAMESPICE, 1)])
def test_only_dotmatchmaker_retries_a_refused_result(network, version, tries):
    addon = network.connect(version)
    addon.submit(match("a", "a"))
    assert (len(network.sent), len(addon.dropped), len(addon.pending)) == (tries, 1, 0)
