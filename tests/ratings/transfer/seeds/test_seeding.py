"""Seeds through the API."""

import pytest
from pytest import approx

from tests.support.clock import DAY
from tests.support.lobby import MODELS, ledger_rows, refused
from tests.support.pages import player_page, text_of

VETERAN = {"player": "vet", "rating": 2200, "games": 340}


def seed(lobby, *players, **fields):
    return lobby.correct("rating/seed", players=list(players), **fields)


def row_of(lobby, key):
    return lobby.read("rating/leaderboard", player=key)["self"]


@pytest.mark.parametrize("model", MODELS)
def test_a_veteran_is_ranked_at_once_and_moves_like_one_who_played_here(new_lobby, model):
    lobby = new_lobby(model=model)
    seed(lobby, VETERAN, VETERAN | {"player": "rival"})
    assert (row_of(lobby, "vet")["rank"], row_of(lobby, "vet")["rating"]) == (1, 2200)
    gain = lobby.play("vet", "rival")["changes"]["vet"]
    assert 5 < gain < {"margin_league": 60}.get(model, 17)
    assert [entry["kind"] for entry in lobby.history("vet")] == ["match", "seed"]
    assert lobby.differences() == []


@pytest.mark.parametrize(
    ("given", "record"),
    [
        ({"games": 20}, (20, 0, 0, 0)),
        ({"games": 20, "wins": 12}, (20, 12, 0, 0)),
        ({"games": 20, "wins": 12, "losses": 5}, (20, 12, 5, 3)),
        ({"games": 20, "wins": 12, "losses": 5, "draws": 1}, (20, 12, 5, 1)),
        ({"wins": 12, "losses": 5}, (17, 12, 5, 0)),
        ({}, (1, 1, 0, 0)),
    ],
)
def test_games_whose_outcome_is_not_given_are_not_draws(lobby, given, record):
    lobby.play("a", "b")
    seed(lobby, {"player": "a", "rating": 1800, **given}, overwrite=True)
    assert tuple(row_of(lobby, "a")[name] for name in ("games", "wins", "losses", "draws")) == record


def test_a_deviation_is_kept_within_the_models_limits_or_follows_from_games(lobby):
    given = {
        "a": {"deviation": 80},
        "b": {"deviation": 1},
        "c": {"deviation": 900},
        "d": {"games": 5},
        "e": {"games": 50},
    }
    seed(lobby, *({"player": key, "rating": 1500, **fields} for key, fields in given.items()))
    deviations = [rating["deviation"] for _, rating in sorted(lobby.ratings("a b c d e").items())]
    assert deviations == approx([80, 30, 350, 156, 60], abs=1)


def test_a_player_who_last_played_long_ago_is_inactive(lobby):
    lobby.play("a", "b")
    long_ago = lobby.ratings("a")["a"]["last_played"] - 200 * DAY
    seed(lobby, VETERAN | {"lastPlayed": long_ago}, {"player": "idle", "rating": 1700, "lastPlayed": long_ago})
    assert [(row["player"], row["inactive"]) for row in lobby.board()[2:]] == [("vet", True), ("idle", True)]


def test_one_void_undoes_a_whole_seeding_and_a_restore_brings_it_back(lobby, new_lobby, staff):
    job, plain = seed(lobby, VETERAN | {"name": "Vera"}, VETERAN | {"player": "absent"}), new_lobby()
    for each_lobby in (lobby, plain):
        each_lobby.play("vet", "b")
    seeded = lobby.board()
    assert "Rating brought in by the organizers" in text_of(staff.get(player_page(lobby, "vet")))
    lobby.correct("rating/void", adjustment=job)
    assert [row | {"name": None} for row in lobby.board()] == plain.board()
    assert lobby.ratings("absent")["absent"]["rating"] == 1500
    lobby.correct("rating/restore", adjustment=job)
    assert lobby.board() == seeded


@pytest.mark.parametrize(
    ("row", "fields", "error"),
    [
        ({}, {}, "players[1].rating is required"),
        ({"rating": 1e6}, {}, "players[1].rating must be at most"),
        ({"rating": 1, "games": 2, "wins": 3}, {}, "players[1].games must be at least the wins"),
        ({"rating": 1, "lastPlayed": 1.7e12}, {}, "players[1].lastPlayed is in the future"),
        ({"rating": 1, "player": "vet"}, {}, "players[1].player is the same player as players[0]"),
        ({"mu": 25}, {}, "players[1].mu needs a scale"),
        ({"mu": 25}, {"scale": "trueskill"}, "players[0].rating cannot be given with this scale"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written(lobby, row, fields, error):
    before = ledger_rows()
    assert refused(lobby.ask("rating/seed", players=[VETERAN, {"player": "b", **row}], **fields), 400).startswith(error)
    assert ledger_rows() == before


def test_an_export_keeps_seeds_and_importing_it_again_adds_nothing(lobby, new_lobby):
    seed(lobby, VETERAN | {"name": "Vera"}, VETERAN | {"player": "b", "wins": 100})
    lobby.correct("rating/void", adjustment=seed(lobby, VETERAN | {"player": "withdrawn"}))
    lobby.play("vet", "b")
    copy, exported = new_lobby(), lobby.command("export_matches")
    assert "2 seeds" in copy.import_file(exported)
    assert "seed" not in copy.import_file(exported)
    assert (copy.board(), copy.history("b")) == (lobby.board(), lobby.history("b"))
