import re
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from playlists.models import Playlist
from ratings.models import Player
from tests.support.lobby import MODELS, result, succeeded
from tests.support.pages import crawl, home, match_page, named, player_page, text_of

POLICY = {
    *(f"{name} 'none'" for name in ("default-src", "base-uri", "frame-ancestors")),
    *(f"{name} 'self'" for name in ("script-src", "style-src", "img-src", "connect-src", "form-action")),
}


@pytest.fixture
def new_lobby(new_lobby):
    def published(**playlist):
        lobby = new_lobby(**playlist)
        lobby.owner.playlists.update(published=True)
        return lobby

    return published


@pytest.mark.parametrize("model", MODELS)
def test_no_page_shows_a_key_runs_a_name_or_loads_from_elsewhere(new_lobby, client, model):
    script = '</title><script>alert("x")</script>'
    lobby = new_lobby(model=model, name=script, placementGames=1, divisions=[{"name": "<img src=x>", "from": 0}])
    sides = (
        [{"player": "SECRET-1", "name": script}, {"player": "SECRET-2", "name": "SECRET-2"}],
        [{"player": "SECRET-3", "name": "I am SECRET-3"}, "SECRET-4"],
    )
    lobby.play(*sides, matchId="SECRET-1.vs.SECRET-3", scores=[2, 1])
    lobby.correct("rating/adjust", player="SECRET-1", delta=5, reason="SECRET-1 asked.")
    lobby.close_season()
    pages = crawl(client)
    assert len(pages) == 10
    for url, page in pages.items():
        assert "SECRET" not in url + page.text
        assert "<script" not in page.text
        assert "<img src=x" not in page.text
        assert not re.search(r'(?:src|href)="(?!/[^/]|/"|[?#])', page.text)
        assert set(page["Content-Security-Policy"].split("; ")) == POLICY
    assert script in text_of(pages[home(lobby)])
    assert client.get(home(lobby), {"q": "SECRET"}).context["places"] == []


def test_withdrawing_a_playlist_hides_it_from_all_but_its_staff(lobby, staff, client):
    assert home(lobby) in client.get("/").text
    Playlist.objects.update(published=False)
    assert (client.get(home(lobby)).status_code, staff.get(home(lobby)).status_code) == (404, 200)
    assert [home(lobby) in browser.get("/").text for browser in (client, staff)] == [False, True]


def test_a_hidden_or_erased_player_keeps_their_place_but_not_their_name_or_page(new_lobby, client):
    lobby = new_lobby(placementGames=0)
    lobby.play(named("Shy", "Gone"), named("Open"))
    lobby.close_season()
    urls = [player_page(lobby, key) for key in ("shy", "gone")]
    Player.objects.filter(key="shy").update(hidden=True)
    succeeded(lobby.post("player/erase", {"player": "gone"}))
    assert [client.get(url).status_code for url in urls] == [404, 404]
    for page in crawl(client).values():
        assert not re.search("|".join(["Shy", "Gone", *urls]), page.text)
    assert re.search("1 Hidden player.*3 Open", text_of(client.get(home(lobby))))
    assert client.get(home(lobby), {"q": "shy"}).context["places"] == []


def test_a_player_of_another_playlist_has_no_page_here_and_a_merged_ones_moves(lobby, client):
    lobby.define(id="private")
    lobby.play(named("Elsewhere"), "b", playlist="private")
    assert client.get(player_page(lobby, "elsewhere")).status_code == 404
    lobby.play("old", "b")
    lobby.correct("player/merge", **{"from": "old", "into": "new"})
    assert client.get(player_page(lobby, "old")).url == player_page(lobby, "new")


def test_search_and_paging(new_lobby, client):
    lobby = new_lobby(placementGames=1)
    lobby.play(*(named(f"P{number}") for number in range(60)), [{"player": "z", "name": "Émile (50%)"}], "anon")

    def ranks(**query):
        return [place.rank for place in client.get(home(lobby), query).context["places"]]

    assert ranks(page=2) == ranks(page=99) == list(range(51, 63))
    assert ranks(page="x") == list(range(1, 51))
    assert ranks(q=" éMILE (5") == ranks(q="%") == [61]
    assert ranks(q=f"Player {Player.objects.get(key='anon').public_id[:6]}") == [62]
    assert ranks(q="\0.*\\") == []
    chart = client.get(home(lobby)).context["distribution"]
    assert sum(int(bar["label"].rpartition(" ")[2]) for bar in chart["bars"]) == 62


def test_the_movers_are_of_the_latest_day_of_play_among_those_who_played(new_lobby, client):
    lobby = new_lobby(model="elo_performance")
    day = 86_400
    lines = [result(named("Old"), named("Ann"), playedAt=day - 1)]
    lobby.import_file(lines + [result(named("Ann"), named("Bo"), playedAt=day + hour * 3600) for hour in (0, 23)])
    lobby.correct("rating/adjust", player="old", delta=500)
    assert re.search(r"Friday, 2 Jan 1970 Ann \+59 ?Bo −62 Distribution", text_of(client.get(home(lobby))))


def test_the_page_says_why_a_number_stood_still_at_the_floor_after_a_reset(new_lobby, client):
    lobby = new_lobby(model="elo_performance", seasonReset="squish", seasonBand=[100, 200], regularGames=1)
    lobby.play(named("Ann"), named("Bo"))
    lobby.close_season()
    lobby.play("ann", "bo", matchId="floor")
    assert "the rating stood still" in (text := text_of(client.get(match_page(lobby, "floor"))))
    assert "the rating floor stopped the fall" in text
    page = client.get(player_page(lobby, "bo"))
    assert re.search("The rating floor stopped the fall.* 0 100 .*Reset for season 2.* −868 100", text_of(page))
    assert "best ever 1000" in text_of(page)
    assert [mark.label for mark in page.context["chart"]["marks"]] == ["S2"]


def test_each_player_gets_a_sentence_and_each_side_the_chance_it_had(new_lobby, client):
    lobby = new_lobby(model="margin_league")
    lobby.correct("rating/adjust", player="ann", rating=2500)
    chances = succeeded(lobby.post("rating/predict", {"playlist": "ranked", "sides": [["b", "c", "d"], ["ann", "e"]]}))[
        "win"
    ]
    ours = ["b", {"player": "c", "participation": 0.5}, {"player": "d", "participation": 0.1}]
    changes = lobby.play(ours, ["ann", {"player": "e", "leaver": True}], matchId="m", scores=[21, 0])["changes"]
    page = client.get(match_page(lobby, "m"))
    assert [side["chance"] for side in page.context["sides"]] == pytest.approx(chances)
    margin, late = "the margin made it count 35% more", "playing 50% of the match made it count for less"
    won, lost = (f"points: by time played it was {sizes}; {margin}" for sizes in ("1.6 against 2", "2 against 1.6"))
    assert [sentence for side in page.context["sides"] for _, sentence in side["players"]] == [
        f"Won against much stronger opposition, and gained {changes['b']:.0f} {won}.",
        f"Won against much stronger opposition, and gained {changes['c']:.0f} {won}; {late}.",
        "Not rated: participation was below the playlist's minimum.",
        f"Lost against much weaker opposition, and dropped {-changes['ann']:.0f} {lost}.",
        f"Left early, which counts as a full loss, and dropped {-changes['e']:.0f} {lost}.",
    ]
    lobby.correct("rating/void", matchId="m", reason="A private reason.")
    assert "The match is voided." in (text := text_of(client.get(match_page(lobby, "m"))))
    assert "private reason" not in text


@pytest.mark.parametrize(
    ("model", "answer"), list(zip(MODELS, ["1500 → 1662", "1500 → 1516", "1500 → 1578"], strict=True))
)
def test_the_calculator_uses_the_real_engine_and_the_page_this_playlists_settings(new_lobby, client, model, answer):
    url = home(new_lobby(model=model, placementGames=7, minParticipation=0.4)) + "how/"
    query = {"ours": "1500", "theirs": "1500", "deviation": 350, "result": "win", "our_score": 35, "their_score": 0}
    text = text_of(client.get(url, query))
    assert answer in text
    assert "7 rated games" in text
    assert ("add or take up to 8 points" in text) == (model == "elo_performance")
    assert "Below 40%" in text
    for bad in ("nan", "1e99", "a", "1 " * 17, ""):
        assert client.get(url, query | {"ours": bad}).context["calculator"].errors.keys() == {"ours"}


def test_a_pages_queries_do_not_grow_with_what_it_shows(new_lobby, client):
    def counts(sides, matches, seasons):
        lobby = new_lobby(placementGames=0)
        keys = [named(f"P{number}") for number in range(sides)]
        for season in range(seasons):
            lobby.import_file([result(*keys, matchId=f"{season}.{n}", playedAt=n) for n in range(matches)])
            lobby.close_season()
        found = []
        pages = [home(lobby) + rest for rest in ("", "?q=p", "seasons/", "seasons/1/", "how/")]
        for url in ("/", *pages, player_page(lobby, "p0"), match_page(lobby, "0.0")):
            with CaptureQueriesContext(connection) as queries:
                assert client.get(url).status_code == 200
            found.append(len(queries))
        return found

    assert counts(sides=2, matches=1, seasons=1) == counts(sides=40, matches=12, seasons=4)


def test_a_long_career_is_charted_from_few_points_that_keep_its_extremes(new_lobby, client):
    lobby = new_lobby(model="elo_performance")
    lobby.import_file([result(*("ab" if n % 7 > 2 else "ba"), playedAt=n * 3600) for n in range(3000)])
    page = client.get(player_page(lobby, "a"))
    chart = page.context["chart"]
    assert len(chart["line"].split()) < 400
    assert f"{chart['peak']['x']},{chart['peak']['y']}" in chart["line"].split()
    assert chart["peak"]["rating"] == page.context["place"].row.best
    older = client.get(player_page(lobby, "a"), {"before": page.context["older"]}).context["log"]
    assert older[0]["change"].at == page.context["log"][-1]["change"].at - 3600 * 10**6


def test_the_demo_is_labelled_has_seasons_on_every_model_and_runs_twice(db, client):
    for _ in range(2):
        call_command("demo", stdout=StringIO())
    playlists = Playlist.objects.all()
    assert sorted(playlist.rules.model for playlist in playlists) == sorted(MODELS)
    assert all("simulated" in playlist.name and playlist.generation.season >= 4 for playlist in playlists)
    assert text_of(client.get("/")).count("(simulated)") == 4


def test_a_name_that_is_a_merged_key_is_not_shown_either(lobby, client):
    old = [{"player": "SECRET-old", "name": "SECRET-old"}]
    lobby.play(old, "b")
    lobby.correct("player/merge", **{"from": "SECRET-old", "into": "new"})
    assert "SECRET" not in client.get(home(lobby)).text
    lobby.play(old, "b")
    assert "SECRET" not in client.get(home(lobby)).text
