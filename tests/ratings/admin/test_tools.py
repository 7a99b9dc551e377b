import json

import pytest

from ratings.models import Correction, Rating
from tests.support.admin import apply, match_url, player_url, playlist_url, previewed, upload
from tests.support.pages import form_values, text_of


@pytest.mark.parametrize(
    ("url", "form"),
    [
        (lambda lobby: match_url("one", "void"), {}),
        (lambda lobby: match_url("voided", "restore"), {}),
        (lambda lobby: match_url("one", "amend"), {"side_1_placement": 3, "side_2_players": "b 0.5\r\nnew leaver"}),
        (lambda lobby: player_url("a", "void"), {}),
        (lambda lobby: player_url("d", "restore"), {}),
        (lambda lobby: player_url("a", "merge"), {"into": "c"}),
        (lambda lobby: playlist_url(lobby, "adjust"), {"player": "a", "how": "delta", "amount": 50}),
        (lambda lobby: playlist_url(lobby, "close-season"), {}),
        (lambda lobby: playlist_url(lobby, "rerate") + "?model=margin_league", {"kFactor": 1}),
    ],
)
def test_a_preview_changes_nothing_and_says_exactly_what_applying_does(lobby, staff, url, form):
    def ratings():
        return dict(Rating.objects.filter(generation=lobby.playlist().generation_id).values_list("player", "rating"))

    lobby.define(seasonReset="squish", regularGames=1)
    lobby.play("a", "b", matchId="one")
    lobby.play("b", "c")
    lobby.play("d", "c", matchId="voided")
    lobby.correct("rating/void", matchId="voided")
    before = ratings()

    values = form_values(staff.get(url(lobby))) | {"reason": "Why.", "playlist": lobby.playlist().pk} | form
    preview = previewed(staff, staff.post(url(lobby), values))
    assert ratings() == before
    [summary] = preview.context["summaries"]
    promised = {mover["player"].pk: (mover["before"], mover["after"]) for mover in summary["movers"]}
    assert f"{len(promised)} of {summary['players']} players would move" in text_of(preview)

    apply(staff, preview)
    after = ratings()
    moves = {player: (before.get(player), after.get(player)) for player in before | after}
    assert promised == {player: move for player, move in moves.items() if move[0] != move[1]} != {}
    record = Correction.objects.latest("id")
    assert (record.actor, record.reason) == (f"admin {preview.wsgi_request.user.username}", "Why.")
    assert "Done" in text_of(staff.get(preview.wsgi_request.path))
    assert (
        staff.get(match_url("one", "change")).status_code == staff.get("/admin/ratings/correction/").status_code == 200
    )


def test_a_re_rating_says_how_many_matches_the_model_cannot_rate(lobby, staff):
    lobby.play("a", "b", "c", matchId="three")
    url = playlist_url(lobby, "rerate") + "?model=elo_performance"
    preview = previewed(staff, staff.post(url, form_values(staff.get(url)) | {"reason": "Simpler."}))
    assert "cannot rate 1 of the matches" in text_of(preview)
    apply(staff, preview)
    assert "cannot rate" in lobby.play("a", "b", "c", matchId="three")["unrated"]


def test_a_refusal_shows_on_the_form(lobby, staff):
    lobby.play("a", "b", matchId="one")
    assert "ranked/one" in text_of(staff.post(player_url("a", "merge"), {"into": "b", "reason": "Same."}))
    form = form_values(staff.get(match_url("one", "amend"))) | {"reason": "Why.", "side_2_players": "b lots"}
    assert "sides[1][0].participation must be a number" in text_of(staff.post(match_url("one", "amend"), form))
    assert not Correction.objects.exists()


def test_importing_after_a_dry_run_and_exporting(lobby, staff):
    preview = previewed(staff, upload(staff, lobby, "when;Hosts;away\n01/02/2020;Ann;Bo\n", columns="side_1=Hosts"))
    assert "Row 2, column 'when': '01/02/2020' is ambiguous" in text_of(preview)
    assert preview.context["apply_url"] is None

    preview = previewed(staff, upload(staff, lobby, "date;winner;loser\n01/02/2020;Ann;Bo\n", date_order="dmy"))
    assert "Would import 1 match among 2 players" in text_of(preview)
    assert lobby.board() == []
    apply(staff, preview)
    assert [row["name"] for row in lobby.board()] == ["Ann", "Bo"]

    download = staff.post(playlist_url(lobby, "export"), {"format": "jsonl"})
    assert download["Content-Disposition"] == 'attachment; filename="ranked.jsonl"'
    assert json.loads(download.getvalue().splitlines()[1])["playedAt"] == 1580515200


def test_a_name_can_be_edited_and_a_player_erased_but_ratings_and_matches_only_read(lobby, staff):
    lobby.play("a", "b", matchId="one")
    staff.post(player_url("a", "change"), {"name": "Ann", "key": "stolen"})
    assert lobby.board()[0].items() >= {"player": "a", "name": "Ann"}.items()
    rating = f"/admin/ratings/rating/{Rating.objects.first().pk}/"
    for url in (rating + "change/", rating + "delete/", match_url("one", "change"), match_url("one", "delete")):
        assert staff.post(url, {"post": "yes"}).status_code == 403
    staff.post(player_url("a", "erase"))
    assert lobby.board()[0].items() >= {"player": None, "name": None}.items()
