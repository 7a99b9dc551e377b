import pytest

from tests.support.lobby import ledger_rows, refused, succeeded

FIVE = {"id": " five ", "name": "Ranked 5v5", "teamSize": 5.0, "tau": 1, "fromTheFuture": [1]}


def declared(lobby, slug="ranked"):
    return next(each for each in lobby.read("rating/playlists")["playlists"] if each["id"] == slug)


def declare(lobby, numbers):
    return lobby.post("rating/define", {"playlists": [{"id": f"p{number}"} for number in numbers]})


@pytest.fixture
def partly_taken(lobby):
    listed = [
        {"id": "ranked", "model": "elo_performance", "name": "Changed"},
        {"id": "ffa", "model": "margin_league", "teams": 3},
        {"id": "new"},
        {"id": "new", "tau": 1},
    ]
    return succeeded(lobby.post("rating/define", {"playlists": listed}))


def test_the_defaults(lobby):
    assert declared(lobby) == {
        "id": "ranked",
        "name": "ranked",
        "game": "",
        "teams": 2,
        "teamSize": 1,
        "model": "glicko2_team",
        "ranked": True,
        "placementGames": 10,
        "inactiveAfterDays": 90,
        "tau": 0.5,
        "ratingPeriodDays": 14,
        "minParticipation": 0.25,
        "leaverTakesLoss": True,
        "rankPoints": False,
        "pointsPerWin": 20,
        "leaverPenalty": 10,
        "leaverRelief": 0.5,
        "showSkill": False,
        "divisions": [],
        "seasonLength": "manual",
        "seasonReset": "none",
        "seasonCarry": 0.5,
        "seasonPlacementGames": 0,
        "demotionMargin": 0,
        "seasonBand": [1250, 1750],
        "regularGames": 5,
        "timeZone": "UTC",
        "rulesVersion": 1,
    }


def test_elo_has_defaults_of_its_own(new_lobby):
    elo = declared(new_lobby(model="elo_performance"))
    assert (elo["kFactor"], elo["startRating"], elo["seasonBand"], len(elo["divisions"])) == (32, 1000, [750, 1250], 5)


def test_the_league_has_defaults_of_its_own(new_lobby):
    league = declared(new_lobby(model="margin_league"))
    assert (league["kFactor"], league["seasonLength"], league["seasonReset"]) == (0.33, "monthly", "squish")
    assert league["seasonBand"] == [1500, 2500]


def test_a_new_playlist_counts_as_created(lobby):
    assert lobby.define(**FIVE) == {"ok": True, "created": 1, "updated": 0, "ignored": ["playlists[0].fromTheFuture"]}


def test_only_a_real_change_counts_as_an_update(lobby):
    lobby.define(**FIVE)
    assert lobby.define(**FIVE)["updated"] == 0
    assert lobby.define(id="five") == {"ok": True, "created": 0, "updated": 0}
    assert lobby.define(id="five", game="arena")["updated"] == 1


def test_an_omitted_field_keeps_its_value(lobby):
    lobby.define(**FIVE)
    lobby.define(id="five", game="arena")
    assert declared(lobby, "five").items() >= {"name": "Ranked 5v5", "teamSize": 5, "tau": 1, "rulesVersion": 1}.items()


def test_a_change_of_rules_holds_from_then_on(new_lobby):
    lobby = new_lobby(model="elo_performance")
    lobby.play("a", "b", matchId="old")
    assert lobby.define(kFactor=10)["updated"] == 1
    lobby.play("c", "d", matchId="new")
    lobby.command("recompute")
    assert (lobby.rating("a"), lobby.rating("c")) == (1032, 1010)
    assert [lobby.read("rating/match", matchId=each)["match"]["rulesVersion"] for each in ("old", "new")] == [1, 2]


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"id": "-a"}, "id must be 1 to 64"),
        ({"name": "n" * 121}, "name must have at most 120 characters"),
        ({"name": "a\0"}, "name must not hold a NUL"),
        ({"teams": 1}, "teams must be at least 2"),
        ({"teamSize": 1.5}, "teamSize must be a whole number"),
        ({"ranked": "yes"}, "ranked must be true or false"),
        ({"placementGames": 1001}, "placementGames must be at most 1000"),
        ({"tau": 0}, "tau must be above 0"),
        ({"model": "chess"}, "model must be one of glicko2_team, elo_performance, margin_league"),
        ({"seasonLength": "monthly\n"}, "seasonLength must be one of manual, monthly, quarterly"),
        *(({"timeZone": name}, "timeZone must be an IANA name") for name in ("paris", "localtime", "../UTC", "")),
        ({"seasonBand": [2, 1]}, "seasonBand must be [low, high]"),
        ({"seasonBand": [1]}, "seasonBand must have at least 2 items"),
        ({"divisions": [{"name": "Gold"}]}, "divisions[0].from is required"),
        ({"model": "margin_league", "kFactor": 32}, "kFactor must be at most 1.5"),
        ({"model": "elo_performance", "ratingFloor": 1001}, "ratingFloor must not be above startRating"),
    ],
)
def test_a_bad_field_is_named_and_nothing_applies(lobby, fields, error):
    before = ledger_rows()
    response = lobby.post("rating/define", {"playlists": [{"id": "fine"}, {"id": "bad", **fields}], "nonce": "n"})
    assert refused(response, 400).startswith(f"playlists[1].{error}")
    assert ledger_rows() == before


def test_a_request_declares_at_most_25(lobby):
    assert "at most 25" in refused(declare(lobby, range(26)), 400)
    assert succeeded(declare(lobby, range(25)))["created"] == 25


def test_an_owner_has_at_most_50(lobby):
    declare(lobby, range(25))
    answer = succeeded(declare(lobby, range(25, 50)))
    assert (answer["created"], [each["id"] for each in answer["refused"]]) == (24, ["p49"])


def test_what_is_not_taken_is_listed_with_its_reason(partly_taken):
    assert [each["id"] for each in partly_taken["refused"]] == ["ranked", "ffa", "new"]
    assert "two sides" in partly_taken["refused"][1]["reason"]


def test_what_is_not_taken_is_logged(partly_taken, lobby):
    assert lobby.credential.refusals.filter(code="playlist_refused").count() == 3


def test_only_what_is_taken_applies(partly_taken, lobby):
    assert (partly_taken["created"], partly_taken["updated"]) == (1, 0)
    assert declared(lobby)["name"] == "ranked"


def test_a_late_retry_gets_the_first_answer_and_changes_nothing(lobby):
    body = {"playlists": [{"id": "new", "tau": 1}], "nonce": "n"}
    first = succeeded(lobby.post("rating/define", body))
    lobby.define(id="new", tau=2)
    assert succeeded(lobby.post("rating/define", body)) == {**first, "duplicate": True}
    assert declared(lobby, "new")["tau"] == 2
