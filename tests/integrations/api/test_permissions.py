from tests.support.factories import ServerFactory
from tests.support.lobby import Lobby, match, refused


def test_writing_does_not_imply_reading(lobby):
    assert "RATING_READ" in refused(Lobby(lobby.owner, ["RATING_WRITE"]).get("rating/playlists"), 403, "missing_scope")


def test_moderating_does_not_imply_writing(lobby):
    moderator = Lobby(lobby.owner, ["RATING_MODERATE", "RATING_READ"])
    assert "RATING_WRITE" in refused(moderator.post("rating/submit", match("a", "b")), 403, "missing_scope")


def test_an_organizations_credential_cannot_rate(lobby):
    refused(Lobby(None, organization=lobby.owner.organization).get("rating/playlists"), 403, "wrong_credential")


def test_a_server_does_not_see_its_apps_playlists(lobby):
    lobby.play("a", "b")
    server = Lobby(ServerFactory(app=lobby.owner))
    refused(server.get("rating/players", playlist="ranked", players="a"), 404, "no_playlist")


def test_a_server_does_not_see_its_apps_players(lobby):
    lobby.play("a", "b")
    server = Lobby(ServerFactory(app=lobby.owner))
    server.define()
    assert server.ratings("a") == {}
