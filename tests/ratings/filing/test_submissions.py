"""What a submitted match may look like."""

import pytest

from tests.support.lobby import ledger_rows, match, refused, stored_rows, succeeded


def test_it_takes_what_godot_sends(lobby):
    body = match([" 007 "], ["-x"], playlist=" ranked ", matchId=" m ", placements=[2.0, 1.0], newField={"a": 1})
    assert succeeded(lobby.post("rating/submit", body))["changes"]["007"] < 0
    assert lobby.read("rating/match", matchId="m")["match"]["placements"] == [2, 1]


def test_keys_are_case_sensitive(lobby):
    assert lobby.play("a", "A")["ratings"].keys() == {"a", "A"}


def test_an_undeclared_playlist_is_worded_as_the_client_expects(lobby):
    response = lobby.post("rating/submit", match("a", "b", playlist="x" * 64))
    assert refused(response, 404).startswith("No playlist")
    assert len(response.content) < 512


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ([], "The body must be an object"),
        ({"playlist": "ranked"}, "sides is required"),
        (match("a", "b", matchId="a/b"), "matchId must be 1 to 128"),
        (match("a", "b", matchId="a\nb"), "matchId must be 1 to 128"),
        (match("a"), "sides must have at least 2 items"),
        (match("a", ""), "sides[1] must have at least 1 item"),
        (match(*(f"p{n}" for n in range(65))), "sides must have at most 64 items"),
        (match(*(f"a{n} b{n} c{n}" for n in range(43))), "sides must have at most 128 players in all"),
        (match("a", [" a"]), "sides[1][0].player is listed twice"),
        (match("a", ["k" * 65]), "sides[1][0].player must be 1 to 64"),
        (match("a", [{"player": 7}]), "sides[1][0].player must be text"),
        (match("a", [{"player": "b", "participation": 1.5}]), "sides[1][0].participation must be at most 1"),
        (match("a", [{"player": "b", "participation": "nan"}]), "sides[1][0].participation must be a number"),
        (match("a", [{"player": "b", "leaver": 1}]), "sides[1][0].leaver must be true or false"),
        (match("a", [{"player": "b", "name": "\0"}]), "sides[1][0].name must not hold a NUL"),
        (match("a", [{"player": "b", "stats": {"kills": -1}}]), "sides[1][0].stats.kills must be at least 0"),
        (match("a", "b", placements=[1]), "placements must have one entry for each side"),
        (match("a", "b", placements=[1, 1.5]), "placements[1] must be a whole number"),
        (match("a", "b", placements=[1, True]), "placements[1] must be a whole number"),
        (match("a", "b", placements=[1, 10**30]), "placements[1] must be at most 10000"),
        (match("a", "b", scores=[1, 1e300]), "scores[1] must be at most 1000000"),
        (match("a", "b", scores=[1, 10**400]), "scores[1] "),
        (match("a", "b", nonce="n" * 129), "nonce must have at most 128 characters"),
    ],
)
def test_bad_input_names_the_field_and_writes_nothing(lobby, body, error):
    before = ledger_rows()
    assert refused(lobby.post("rating/submit", body), 400).startswith(error)
    assert ledger_rows() == before


@pytest.mark.parametrize(
    ("body", "error"), [(match("a", "b", "c"), "sides must be two"), (match("a", "b", scores=[1, -1]), "scores[1]")]
)
def test_what_elo_cannot_rate_is_refused_and_writes_nothing(new_lobby, body, error):
    lobby = new_lobby(model="elo_performance")
    before = ledger_rows()
    assert refused(lobby.post("rating/submit", body), 400).startswith(error)
    assert ledger_rows() == before


def test_an_account_id_is_refused_without_a_trace(lobby, caplog, capfd):
    for response in (
        lobby.post("rating/submit", match("a", [" backbone:clx123"])),
        lobby.get("rating/players", playlist="ranked", players="a,backbone:clx123"),
        lobby.post("player/names", {"names": {"backbone:clx123": "Name"}}),
        lobby.get("rating/history", playlist="ranked", player="backbone:clx123"),
        lobby.ask("rating/adjust", player="backbone:clx123", delta=1),
    ):
        assert "account id" in refused(response, 400)
        assert "clx123" not in response.text
    assert "clx123" not in repr(stored_rows()) + caplog.text + capfd.readouterr().err
