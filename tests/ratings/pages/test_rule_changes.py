"""Players can tell why two matches were rated differently."""

import pytest

from playlists.rules import read_rules
from ratings.corrections.kinds import Rerate
from ratings.corrections.requesting import request_correction
from tests.support.jobs import run_waiting_jobs
from tests.support.marks import only_once
from tests.support.pages import home, match_page, text_of

pytestmark = only_once


@pytest.fixture
def changed(new_lobby):
    lobby = new_lobby(model="elo_performance")
    lobby.play("a", "b", matchId="before")
    lobby.define(kFactor=20)
    lobby.play("a", "b", matchId="between")
    lobby.define(kFactor=16)
    lobby.play("a", "b", matchId="after")
    return lobby


def test_the_how_page_lists_the_changes_latest_first(changed, client):
    text = text_of(client.get(home(changed) + "how/"))
    assert 0 < text.index("K factor: 20 → 16") < text.index("K factor: 32 → 20")


def test_only_a_match_from_before_a_change_says_so(changed, client):
    pages = [text_of(client.get(match_page(changed, each))) for each in ("before", "between", "after")]
    assert ["Under earlier rules" in page for page in pages] == [True, True, False]


def test_a_change_says_what_its_setting_does(changed, client):
    page = text_of(client.get(home(changed) + "how/"))
    assert "20 → 16The higher this is, the further one match moves a rating." in page


@pytest.mark.parametrize(
    ("rules", "said"),
    [({"model": "elo_performance", "kFactor": 40}, "K factor: 16 → 40"), ({}, "Model: Elo → Glicko-2")],
)
def test_a_re_rating_takes_the_place_of_the_changes_before_it(changed, client, rules, said):
    request_correction(Rerate(read_rules(rules)).draft(changed.playlist()), actor="a test")
    run_waiting_jobs()
    text = text_of(client.get(home(changed) + "how/"))
    assert "Every match was rated again" in text
    assert said in text
    assert "20 → 16" not in text
    assert "earlier rules" not in text_of(client.get(match_page(changed, "before")))


def test_rules_that_came_with_an_imported_history_are_no_re_rating(changed, new_lobby, client):
    copy = new_lobby()
    copy.import_file(changed.command("export_matches"))
    text = text_of(client.get(home(copy) + "how/"))
    assert "K factor: 32 → 20" in text
    assert "Every match was rated again" not in text
