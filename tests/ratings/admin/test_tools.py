"""The admin's corrections, each of which is previewed before it is applied."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from ratings.lifecycle.pruning import prune
from ratings.models import Correction, Job, Player, Rating
from tests.support.admin import apply, match_url, player_url, playlist_url, previewed
from tests.support.lobby import result
from tests.support.pages import form_values, inputs_of, named, newcomer, text_of

TOOLS = {
    "void a match": (lambda lobby: match_url("one", "void"), {}),
    "restore a match": (lambda lobby: match_url("voided", "restore"), {"every_void": "on"}),
    "amend": (
        lambda lobby: match_url("one", "amend"),
        {"winner": "2", "shape": "1,2", "share_1_0": 50, **newcomer("player_1_1", "New"), "left_1_1": "on"},
    ),
    "void a player": (lambda lobby: player_url("a", "void"), {}),
    "restore a player": (lambda lobby: player_url("d", "restore"), {}),
    "merge": (lambda lobby: player_url("a", "merge"), {"into": "c"}),
    "adjust": (lambda lobby: playlist_url(lobby, "adjust"), {"player": "a", "how": "delta", "amount": 50}),
    "seed": (lambda lobby: playlist_url(lobby, "adjust"), {**newcomer("player", "New"), "how": "rating", "amount": 9}),
    "ban": (lambda lobby: player_url("a", "ban"), {}),
    "close a season": (lambda lobby: playlist_url(lobby, "close-season"), {}),
    "re-rate": (lambda lobby: playlist_url(lobby, "rerate") + "?model=margin_league", {"kFactor": 1}),
}


def ratings(lobby, number="rating"):
    return {str(each.player): getattr(each, number) for each in Rating.objects.as_of(lobby.playlist().generation)}


def moves_in(summary):
    return {str(each["player"]).removesuffix(" (new)"): (each["before"], each["after"]) for each in summary["movers"]}


@pytest.fixture(params=TOOLS)
def ask_for_preview(request, lobby, staff):
    lobby.define(seasonReset="squish", regularGames=1)
    lobby.play("a", "b", matchId="one")
    lobby.play("b", "c")
    lobby.play("d", "c", matchId="voided")
    lobby.correct("rating/void", player="d")
    url, form = TOOLS[request.param]

    def ask():
        page = staff.get(url(lobby))
        values = form_values(page) | inputs_of(page) | {"reason": "Why.", "playlist": lobby.playlist().pk} | form
        return previewed(staff, staff.post(url(lobby), values))

    return ask


@pytest.fixture
def two_sided_rerating(lobby, staff):
    lobby.play("a", "b", "c", matchId="three")
    url = playlist_url(lobby, "rerate") + "?model=elo_performance"
    return previewed(staff, staff.post(url, form_values(staff.get(url)) | {"reason": "Simpler."}))


@pytest.mark.slow
def test_a_preview_says_exactly_what_applying_does_and_changes_nothing(lobby, staff, ask_for_preview, request):
    # A season's end is shown in the number that sets the divisions.
    number = "score" if request.node.callspec.id == "close a season" else "rating"
    before, players = ratings(lobby, number), list(Player.objects.values())
    preview = ask_for_preview()
    assert (ratings(lobby, number), list(Player.objects.values())) == (before, players)
    [summary] = preview.context["summaries"]
    promised = moves_in(summary)
    assert f"{len(promised)} of {summary['players']} players would move" in text_of(preview)

    apply(staff, preview)
    after = ratings(lobby, number)
    moves = {player: (before.get(player), after.get(player)) for player in before | after}
    assert promised == {player: move for player, move in moves.items() if move[0] != move[1]} != {}
    record = staff.get(preview.wsgi_request.path).context
    assert moves_in(record["changes"][0]) == moves_in(record["summaries"][0]) == promised


@pytest.mark.slow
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
    assert "have played in the same match (ranked, " in text_of(
        staff.post(player_url("a", "merge"), {"into": "b", "reason": "Same."})
    )
    assert not Correction.objects.exists()


@pytest.fixture
def draft(lobby, staff):
    lobby.play("a", "b", matchId="one")
    return previewed(staff, staff.post(match_url("one", "void"), {"reason": "Why."}))


@pytest.mark.parametrize(
    "meanwhile",
    [lambda lobby: lobby.correct("rating/amend", matchId="one", **result("b", "a")), lambda lobby: lobby.define(tau=1)],
    ids=["an amendment", "new rules"],
)
def test_an_old_preview_applies_only_once_it_has_been_seen_again(lobby, staff, draft, meanwhile):
    meanwhile(lobby)
    assert "Nothing was applied" in staff.post(draft.context["apply_url"], follow=True).text
    assert Correction.objects.get(kind="void").job is None
    apply(staff, previewed(staff, staff.post(draft.context["apply_url"].replace("apply", "preview-again"))))
    assert lobby.board() == []


def test_a_draft_can_be_discarded(staff, draft):
    staff.post(draft.context["apply_url"].replace("apply", "discard"))
    assert not Correction.objects.exists()
    assert not Job.objects.exists()


def test_an_applied_correction_keeps_its_preview_past_pruning(staff, draft):
    apply(staff, draft)
    Job.objects.update(finished_at=timezone.now() - timedelta(days=30))
    prune(None)
    assert "2 of 2 players would move" in text_of(staff.get(draft.wsgi_request.path))


def test_a_correction_by_the_api_lists_what_it_changed(lobby, staff):
    lobby.play(named("Ann"), named("Bo"), matchId="one")
    lobby.ask("rating/void", matchId="one")
    lobby.correct("rating/adjust", player="cy", delta=1)
    text = text_of(staff.get(f"/admin/ratings/correction/{Correction.objects.get(kind='void').pk}/change/"))
    for expected in ("the credential “Lobby”", "Ann beat Bo", "Ann 1662.3 no rating", "the 1 other correction"):
        assert expected in text


def test_an_adjustment_is_voided_from_its_own_page(lobby, staff):
    lobby.correct("rating/adjust", player="ivy", delta=25)
    url = f"/admin/ratings/correction/{Correction.objects.get().pk}/void/"
    apply(staff, previewed(staff, staff.post(url, {"reason": "The wrong Ivy."})))
    assert lobby.board() == []


def test_voiding_a_players_matches_offers_only_where_they_played(lobby, staff):
    lobby.define(id="duels")
    lobby.play("a", "b", playlist="duels")
    assert [
        label.partition(" ")[0]
        for _, label in staff.get(player_url("a", "void")).context["form"].fields["playlist"].choices
    ] == ["duels"]


def test_a_tool_that_no_longer_applies_says_so(lobby, staff):
    lobby.play("a", "b", matchId="one")
    assert "nothing was done" in staff.post(match_url("one", "restore"), {"reason": "Why."}, follow=True).text


def test_another_model_keeps_the_placement_and_season_settings(lobby, staff):
    lobby.define(placementGames=1, seasonLength="quarterly", timeZone="Asia/Tokyo")
    lobby.play(named("Ann"), named("Bo"))
    url = playlist_url(lobby, "rerate") + "?model=elo_performance"
    preview = previewed(staff, staff.post(url, form_values(staff.get(url)) | {"reason": "Simpler."}))
    [summary] = preview.context["summaries"]
    assert summary["settings"][0] == "Model: Glicko-2 → Elo"
    assert "Compare the ranks, not the ratings." in text_of(preview)
    assert not re.search("Placement|Season length|Time zone", " ".join(summary["settings"]))
    assert re.search("1 ?Ann V ?1032 ?1032 ?1 ?1 2 ?Bo", text_of(preview))
