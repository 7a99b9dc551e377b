"""A number that is shown lies in the division that is shown."""

import re

import pytest

from ratings.models import Correction
from tests.support.marks import only_once
from tests.support.pages import crawl, home, named, plain, player_page, text_of

pytestmark = only_once


@pytest.fixture
def ann_at(new_lobby):
    def make(rating, gold_from):
        divisions = [{"name": "Silver", "from": 0}, {"name": "Gold", "from": gold_from}]
        lobby = new_lobby(model="margin_league", placementGames=1, divisions=divisions)
        lobby.play(named("Ann"), named("Bo"))
        lobby.correct("rating/adjust", player="ann", rating=rating)
        return lobby

    return make


def test_no_page_shows_a_division_start_that_was_not_reached(ann_at, client):
    lobby = ann_at(1799.57, gold_from=1800)
    assert "Ann Silver" in text_of(client.get(home(lobby)))
    pages = crawl(client)
    for url in (home(lobby), home(lobby) + "wall/", player_page(lobby, "ann")):
        assert "1799" in text_of(pages[url])
    del pages[home(lobby) + "how/"]
    for url, page in pages.items():
        # The axes of the charts are labelled with round numbers, which are nobody's rating.
        text = plain(re.sub(r'<text.*?</text>|<title>\d+ to .*?</title>|<p class="ends.*?</p>', "", page.text))
        assert not re.search(r"\b1800\b", text), url


@pytest.mark.parametrize(
    ("rating", "gold_from", "division", "shown"),
    [
        (1800, 1800, "Gold", "1800"),
        (1799.999, 1800, "Silver", "1799"),
        (1799.57, 1799.5, "Gold", "1799.5"),
        (1799.49, 1799.5, "Silver", "1799"),
        (1799.259, 1799.25, "Gold", "1799.25"),
        (-0.4, 1800, "", "-1"),
    ],
)
def test_the_number_agrees_with_the_division(ann_at, client, rating, gold_from, division, shown):
    lobby = ann_at(rating, gold_from)
    assert (lobby.board(players="ann")[0]["division"] or "") == division
    for url in (home(lobby), home(lobby) + "wall/"):
        assert f'<td class="number strong">{shown}</td>' in client.get(url).text
    assert f"<dt>Rating</dt><dd>{shown}</dd>" in client.get(player_page(lobby, "ann")).text
    assert f"Gold: from {gold_from} " in text_of(client.get(home(lobby) + "how/")).replace("Division", " ")


def test_the_admin_does_not_round_up_into_a_division(ann_at, staff_of):
    lobby = ann_at(1799.96, gold_from=1800)
    staff, ann = staff_of(lobby), lobby.owner.players.get(key="ann")
    adjustment = Correction.objects.get(kind=Correction.Kind.ADJUST)
    for url in ("rating/", f"player/{ann.pk}/change/", f"correction/{adjustment.pk}/change/"):
        text = text_of(staff.get(f"/admin/ratings/{url}"))
        assert "1799" in text
        assert "1800" not in text
