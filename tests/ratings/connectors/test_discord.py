import pytest

from playlists.models import Playlist
from ratings.corrections.kinds import Ban, LiftBan
from ratings.models import Player
from tests.support.jobs import request_for_player, request_rerate, run_waiting_jobs
from tests.support.marks import only_once

pytestmark = only_once


def named(*names):
    return [{"player": f"secretKey{abs(hash(name))}", "name": name} for name in names]


@pytest.fixture
def said(hook, listener, deliver):
    hook(format="discord")

    def latest():
        deliver()
        return listener.accepted[-1].json["content"]

    return latest


def test_a_match_is_one_message_with_its_changes_and_rank_ups(lobby, said, listener, settings):
    settings.PUBLIC_URL = "https://ladder.example"
    lobby.define(placementGames=0, divisions=[{"name": "Gold", "from": 1000}])
    Playlist.objects.update(published=True)
    lobby.play(named("Bo"), named("Ann"), placements=[2, 1], scores=[7, 13])
    *lines, link = said().splitlines()
    assert lines == [
        "**ranked**",
        "**Won** with 13",
        "> Ann: 1662 (+162)",
        "**Lost** with 7",
        "> Bo: 1337 (-163)",
        "Ann moved up to division Gold.",
        "Divisions go by the board score, which is the rating less twice its uncertainty.",
    ]
    assert link.startswith(f"https://ladder.example/ladders/{lobby.playlist().pk}/matches/")
    assert len(listener.accepted) == 1


def test_it_holds_no_key_no_hidden_name_no_match_id_and_no_private_link(lobby, said, settings):
    settings.PUBLIC_URL = "https://ladder.example"
    lobby.play(named("Shy"), "secretKey2", matchId="secretMatch")
    Player.objects.filter(name="Shy").update(hidden=True)
    text = said()
    assert "Hidden player" in text
    assert not [word for word in ("secret", "Shy", "http") if word in text]


def test_a_name_can_neither_mention_nor_format(lobby, said, listener):
    lobby.play(named("@everyone <@1>"), named("**x** [a](http://b)"))
    text = said()
    assert "\\@\u200beveryone \\<\\@\u200b1\\>" in text
    assert r"\*\*x\*\* \[a\]\(http\:\/\/b\)" in text
    assert listener.accepted[0].json["allowed_mentions"] == {"parse": []}


def test_the_largest_match_fits_in_a_message(lobby, said):
    lobby.play(*(named(*(f"{side}{seat}" + "😀*" * 30 for seat in range(64))) for side in "ab"))
    text = said()
    assert 1500 < len(text.encode("utf-16-le")) / 2 <= 2000
    assert text.endswith("…and more.")


def test_a_season_is_told_with_its_podium(lobby, said):
    lobby.define(placementGames=0)
    lobby.play(named("Ann"), named("Bo"))
    lobby.close_season()
    assert "Season 1 has ended.\n1st: Ann (1081)\n2nd: Bo" in said()


def test_a_leaver_and_a_substitute_are_marked(lobby, said):
    [gone, late] = named("Gone", "Late")
    lobby.play([gone | {"leaver": True, "participation": 0.4}, late | {"participation": 0.6}], named("Bo"))
    assert [line.rpartition(", ")[2] for line in said().splitlines()[2:4]] == ["left early", "played 60%"]


def test_a_rating_is_not_rounded_up_into_a_division(lobby, said):
    lobby.define(id="league", model="margin_league", placementGames=0, divisions=[{"name": "Gold", "from": 1800}])
    for key in ("ann", "bo"):
        lobby.correct("rating/adjust", playlist="league", player=key, rating=1799.57)
    lobby.play("ann", "bo", playlist="league", placements=[1, 1])
    assert said().count(": 1799 (+0)") == 2
    lobby.close_season(playlist="league")
    assert said().count("(1799)") == 2


def test_a_ban_is_announced_as_a_ban(lobby, said):
    lobby.play("cheat", "bo")
    lobby.post("player/names", {"names": {"cheat": "Cy"}})
    for kind, words in (
        (Ban(), "A banned player's results were voided"),
        (LiftBan(), "A ban was lifted"),
        (Ban(with_matches=False), "Cy was banned."),
        (LiftBan(with_matches=False), "Cy is no longer banned."),
    ):
        request_for_player(lobby, kind, "cheat")
        run_waiting_jobs()
        assert words in said()


def test_a_match_says_its_map_roles_and_sets_as_plain_text(lobby, said):
    lobby.play(named("Bo"), named("Ann"), map="@everyone", roles=["**x**", "away"], sets=[[21, 19], [22, 20]])
    lines = said().splitlines()
    assert lines[1:3] == ["On \\@\u200beveryone", "**Won** as \\*\\*x\\*\\* with 21, 22"]


def test_with_rank_points_a_match_is_told_in_points(lobby, said):
    request_rerate(lobby, rankPoints=True, placementGames=2)
    run_waiting_jobs()
    lines = []
    for _ in range(3):
        points = lobby.play(named("Ann"), named("Bo"))["standings"][named("Ann")[0]["player"]]
        lines.append(said().splitlines()[2])
    before, after = round(points["scoreBefore"]), round(points["score"])
    assert lines == ["> Ann: a placement game", f"> Ann: begins with {before}", f"> Ann: {after} (+{after - before})"]
