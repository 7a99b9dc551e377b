import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.analysis.forecasts.calibration import RAW
from ratings.analysis.forecasts.predicting import Entrants
from ratings.analysis.matchmaking import lobbies
from ratings.analysis.matchmaking.lobbies import Ticket, Tolerance, form_lobbies
from ratings.analysis.matchmaking.matchmaking import matchmake
from ratings.models.standings import Standing
from tests.support.engines import engine
from tests.support.lobby import ledger_rows, refused, succeeded

LONG_ENOUGH = 10**6


def queue_of(*tickets):
    """Each ticket is (its players' ratings, seconds waited, regions)."""
    standings, queue = [], []
    for ratings, waited, regions in tickets:
        queue.append(Ticket(list(range(len(standings), len(standings) + len(ratings))), ratings, waited, regions))
        standings += [Standing(rating, 80.0, 0.06, games=50) for rating in ratings]
    return Entrants(engine("adaptive_team"), RAW, 0, standings, None), queue


@st.composite
def queues(draw, most_tickets):
    sides, size = draw(st.sampled_from([(2, 1), (2, 2), (2, 3), (2, 5), (3, 1), (3, 3), (4, 2)]))
    ticket = st.tuples(
        st.lists(st.sampled_from([1500.0]) | st.floats(0, 3000), min_size=1, max_size=size),
        st.floats(0, 100),
        st.lists(st.sampled_from(["eu", "us", "asia"]), unique=True, max_size=2),
    )
    return sides, size, *queue_of(*draw(st.lists(ticket, min_size=2, max_size=most_tickets)))


@given(queues(most_tickets=40))
def test_nobody_is_placed_twice_and_parties_and_regions_are_kept(drawn):
    sides, size, entrants, queue = drawn
    matches = matchmake(entrants, queue, sides, size, Tolerance())
    placed = [player for match in matches for side in match.sides for player in side]
    assert len(placed) == len(set(placed))
    for match in matches:
        assert list(map(len, match.sides)) == [size] * sides
        assert sum(len(ticket.players) for ticket in match.lobby.tickets) == sides * size
        for ticket in match.lobby.tickets:
            assert any(set(ticket.players) <= set(side) for side in match.sides)
            assert not ticket.regions or match.region in ticket.regions


def can_be_placed(ticket, others, sides, size):
    """Try every way to put each of the others on a side, or on none."""
    for region in ticket.regions or ["eu", "us", "asia"]:
        sizes = [len(other.players) for other in others if region in (other.regions or [region])]
        filled = {(len(ticket.players), *[0] * (sides - 1))}
        for extra in sizes:
            for counts, side in list(product(filled, range(sides))):
                if counts[side] + extra <= size:
                    filled.add((*counts[:side], counts[side] + extra, *counts[side + 1 :]))
        if (size,) * sides in filled:
            return True
    return False


@given(queues(most_tickets=12))
def test_a_ticket_that_waits_long_enough_is_placed_whenever_a_lobby_can_be_formed(drawn):
    sides, size, _, (patient, *others) = drawn
    patient.waited = LONG_ENOUGH
    placed = [
        ticket for lobby in form_lobbies([*others, patient], sides, size, Tolerance()) for ticket in lobby.tickets
    ]
    assert (patient in placed) == can_be_placed(patient, others, sides, size)


def solos(*ratings, waited=0):
    return [([float(rating)], waited, []) for rating in ratings]


def ratings_by_lobby(tickets, sides, size):
    formed = form_lobbies(queue_of(*tickets)[1], sides, size, Tolerance())
    return sorted(sorted(rating for ticket in lobby.tickets for rating in ticket.ratings) for lobby in formed)


def test_an_outlier_waits_at_first_and_spoils_no_other_lobby():
    crowd = solos(1500, 1510, 1520, 1530)
    assert ratings_by_lobby(solos(2400, waited=10) + crowd, 2, 2) == [[1500, 1510, 1520, 1530]]
    assert ratings_by_lobby(solos(2400, waited=120) + crowd, 2, 2) == [[1510, 1520, 1530, 2400]]


def test_the_order_of_waiting_leaves_no_holes_between_lobbies():
    dice = random.Random(1)
    tickets = [([float(rating)], dice.uniform(0, 5), []) for rating in range(1000, 2000, 10)]
    assert ratings_by_lobby(tickets, 2, 5) == [list(range(start, start + 100, 10)) for start in range(1000, 2000, 100)]


def test_of_equal_players_those_who_have_waited_longest_are_served():
    _, queue = queue_of(*[([1500.0], waited, []) for waited in (3, 9, 1, 7, 5)])
    [lobby] = form_lobbies(queue, 2, 2, Tolerance())
    assert sorted(ticket.waited for ticket in lobby.tickets) == [3, 5, 7, 9]


def test_a_party_is_set_against_a_party():
    entrants, queue = queue_of(([1500.0] * 2, 9, []), ([1540.0] * 2, 0, []), *solos(*range(1496, 1504)))
    [match] = matchmake(entrants, queue, 2, 5, Tolerance())
    assert sorted((0 in side, 2 in side) for side in match.sides) == [(False, True), (True, False)]


def test_sides_are_even():
    dice = random.Random(2)
    entrants, queue = queue_of(*solos(*(dice.gauss(1500, 300) for _ in range(200)), waited=LONG_ENOUGH))
    assert min(match.odds.quality for match in matchmake(entrants, queue, 2, 5, Tolerance())) > 0.97


@pytest.mark.parametrize(
    ("sides", "size", "party_sizes", "regions"),
    [
        (2, 64, [3, 9, 27], 1),
        (2, 63, [2, 4, 6, 8], 1),
        (32, 4, [3, 3, 3, 3, 1], 1),
        (64, 2, [1], 32),
        (4, 32, range(9, 24), 32),
    ],
)
def test_an_awkward_queue_takes_a_bounded_amount_of_work(monkeypatch, sides, size, party_sizes, regions):
    dice, tickets = random.Random(3), []
    while sum(len(ratings) for ratings, _, _ in tickets) < 970:
        ratings = [dice.gauss(1500, 900)] * dice.choice(party_sizes)
        tickets.append((ratings, 0, [str(region) for region in range(regions)]))
    searches, start = [], lobbies._Search.__init__
    monkeypatch.setattr(
        lobbies._Search, "__init__", lambda search, *shape: (searches.append(search), start(search, *shape))[1]
    )
    form_lobbies(queue_of(*tickets)[1], sides, size, Tolerance(0, 1))
    assert searches[0].work < 1.2 * lobbies.MAX_WORK


def ask(lobby, *tickets, **fields):
    listed = [{"id": each, "players": each.split()} if isinstance(each, str) else each for each in tickets]
    return lobby.post("rating/matchmake", {"playlist": "ranked", "tickets": listed, **fields})


def test_the_route_answers_as_predict_does_and_writes_nothing(new_lobby):
    lobby = new_lobby(teamSize=2)
    lobby.play("a c", "b d")
    before = ledger_rows()
    tickets = [
        {"id": "t", "players": ["a", "b"], "waited": 300, "regions": ["eu", "us"]},
        {"id": "u", "players": ["c"], "regions": ["us"]},
        "d",
        {"id": "far", "players": ["e"], "regions": ["asia"]},
    ]
    answer = succeeded(ask(lobby, *tickets))
    assert succeeded(ask(lobby, *reversed(tickets)))["matches"][0]["sides"] == answer["matches"][0]["sides"]
    assert succeeded(ask(lobby, *tickets)) == answer
    assert ledger_rows() == before
    [match] = answer["matches"]
    assert (match["tickets"], match["region"], answer["waiting"]) == (["t", "u", "d"], "us", ["far"])
    forecast = succeeded(lobby.post("rating/predict", {"playlist": "ranked", "sides": match["sides"]}))
    assert (match["win"], match["spread"]) == (pytest.approx(forecast["win"], abs=1e-4), forecast["spread"])
    assert (
        match["spread"]
        == succeeded(lobby.post("rating/balance", {"playlist": "ranked", "players": list("abcd")}))["spread"]
        > 100
    )


def test_a_banned_player_and_a_second_account_are_not_matched(lobby):
    lobby.play("cheat", "x")
    lobby.play("a", "y", placements=[1, 1])
    lobby.play("second", "z", placements=[1, 1])
    lobby.correct("player/ban", player="cheat")
    lobby.correct("player/merge", **{"from": "second", "into": "a"})
    answer = succeeded(ask(lobby, "a", "second", "cheat", "b", maxSpread=1000))
    assert ([match["tickets"] for match in answer["matches"]], answer["waiting"], answer["banned"]) == (
        [["a", "b"]],
        ["second"],
        ["cheat"],
    )


def test_the_request_can_give_the_shape_and_a_limit(lobby):
    answer = succeeded(ask(lobby, *"abcdefg", {"id": "old", "players": ["h"], "waited": 9}, teams=3, limit=1))
    [match] = answer["matches"]
    assert (len(match["sides"]), "old" in match["tickets"], len(answer["waiting"]), match["region"]) == (
        3,
        True,
        5,
        None,
    )


@pytest.mark.parametrize(
    ("tickets", "fields", "cause"),
    [
        (["a", {"id": "a", "players": ["b"]}], {}, "tickets[1].id is that of an earlier ticket"),
        (["a", {"id": "b", "players": ["a"]}], {}, "tickets[1].players[0] is in the queue twice"),
        (["a b"], {}, "tickets[0].players are more than a side of 1 can hold"),
        (["a"], {"teams": 64, "teamSize": 3}, "at most 128"),
        ([f"a{n} b{n}" for n in range(501)], {"teamSize": 2}, "at most 1,000 players"),
        ([{"id": str(n), "players": [str(n)], "regions": [str(n)]} for n in range(33)], {}, "at most 32 regions"),
    ],
)
def test_a_queue_that_makes_no_sense_is_refused(lobby, tickets, fields, cause):
    assert cause in refused(ask(lobby, *tickets, **fields), 400)
