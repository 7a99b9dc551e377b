"""The admin's corrections, each of which is previewed before it is applied."""

import pytest

from ratings.models import Correction, Rating
from tests.support.admin import apply, match_url, player_url, playlist_url, previewed
from tests.support.pages import form_values, text_of

TOOLS = {
    "void a match": (lambda lobby: match_url("one", "void"), {}),
    "restore a match": (lambda lobby: match_url("voided", "restore"), {}),
    "amend": (
        lambda lobby: match_url("one", "amend"),
        {"side_1_placement": 3, "side_2_players": "b 0.5\r\nnew leaver"},
    ),
    "void a player": (lambda lobby: player_url("a", "void"), {}),
    "restore a player": (lambda lobby: player_url("d", "restore"), {}),
    "merge": (lambda lobby: player_url("a", "merge"), {"into": "c"}),
    "adjust": (lambda lobby: playlist_url(lobby, "adjust"), {"player": "a", "how": "delta", "amount": 50}),
    "close a season": (lambda lobby: playlist_url(lobby, "close-season"), {}),
    "re-rate": (lambda lobby: playlist_url(lobby, "rerate") + "?model=margin_league", {"kFactor": 1}),
}


def ratings(lobby):
    return dict(Rating.objects.as_of(lobby.playlist().generation).values_list("player", "rating"))


@pytest.fixture(params=TOOLS)
def ask_for_preview(request, lobby, staff):
    lobby.define(seasonReset="squish", regularGames=1)
    lobby.play("a", "b", matchId="one")
    lobby.play("b", "c")
    lobby.play("d", "c", matchId="voided")
    lobby.correct("rating/void", player="d")
    url, form = TOOLS[request.param]

    def ask():
        values = form_values(staff.get(url(lobby))) | {"reason": "Why.", "playlist": lobby.playlist().pk} | form
        return previewed(staff, staff.post(url(lobby), values))

    return ask


@pytest.fixture
def two_sided_rerating(lobby, staff):
    lobby.play("a", "b", "c", matchId="three")
    url = playlist_url(lobby, "rerate") + "?model=elo_performance"
    return previewed(staff, staff.post(url, form_values(staff.get(url)) | {"reason": "Simpler."}))


def test_a_preview_says_exactly_what_applying_does_and_changes_nothing(lobby, staff, ask_for_preview):
    before = ratings(lobby)
    preview = ask_for_preview()
    assert ratings(lobby) == before
    [summary] = preview.context["summaries"]
    promised = {mover["player"].pk: (mover["before"], mover["after"]) for mover in summary["movers"]}
    assert f"{len(promised)} of {summary['players']} players would move" in text_of(preview)

    apply(staff, preview)
    after = ratings(lobby)
    moves = {player: (before.get(player), after.get(player)) for player in before | after}
    assert promised == {player: move for player, move in moves.items() if move[0] != move[1]} != {}


def test_an_applied_correction_is_on_record(staff, ask_for_preview):
    apply(staff, preview := ask_for_preview())
    record = Correction.objects.latest("id")
    assert (record.actor, record.reason) == (f"admin {preview.wsgi_request.user.username}", "Why.")
    assert "Done" in text_of(staff.get(preview.wsgi_request.path))
    for url in (match_url("one", "change"), "/admin/ratings/correction/"):
        assert staff.get(url).status_code == 200


def test_a_re_rating_says_how_many_matches_the_model_cannot_rate(two_sided_rerating):
    assert "cannot rate 1 of the matches" in text_of(two_sided_rerating)


def test_a_resend_says_that_the_new_model_cannot_rate_it(lobby, staff, two_sided_rerating):
    apply(staff, two_sided_rerating)
    assert "cannot rate" in lobby.play("a", "b", "c", matchId="three")["unrated"]


def test_a_refused_merge_shows_on_the_form(lobby, staff):
    lobby.play("a", "b", matchId="one")
    assert "ranked/one" in text_of(staff.post(player_url("a", "merge"), {"into": "b", "reason": "Same."}))
    assert not Correction.objects.exists()


def test_a_bad_amendment_shows_on_the_form(lobby, staff):
    lobby.play("a", "b", matchId="one")
    form = form_values(staff.get(match_url("one", "amend"))) | {"reason": "Why.", "side_2_players": "b lots"}
    assert "sides[1][0].participation must be a number" in text_of(staff.post(match_url("one", "amend"), form))
    assert not Correction.objects.exists()
