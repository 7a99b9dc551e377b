from collections import Counter

import pytest

from tests.support.admin import apply, playlist_url, previewed
from tests.support.histories import simulated
from tests.support.marks import only_once
from tests.support.pages import form_values, inputs_of, text_of

pytestmark = only_once


@pytest.fixture
def lobby(new_lobby):
    """Fifty ranked players, and one who is still being placed."""
    lobby = new_lobby(preset="duel", placementGames=3, seasonLength="manual", inactiveAfterDays=0, demotionMargin=0)
    lobby.import_file(simulated(400, spread=1.5, players=50))
    lobby.play("new", "p1")
    return lobby


def divisions(lobby):
    return Counter(row["division"] for row in lobby.board() if row["rank"])


def test_an_owner_gives_shares_sees_the_thresholds_and_uses_them(lobby, staff):
    url = playlist_url(lobby, "draw-lines")
    before = lobby.playlist().rules
    preview = staff.post(url, {"shares": "Master: 2%\nGold: 28", "rest": "Wood"})
    best = lobby.board()[0]["score"]
    assert f"Master {best:.0f} 1 (2%)" in text_of(preview)
    assert lobby.playlist().rules == before
    shown = inputs_of(preview)
    assert staff.post(url, {name: shown[name] for name in ("thresholds", "_seen")}).status_code == 302
    assert divisions(lobby) == {"Master": 1, "Gold": 14, "Wood": 35}
    assert "Master: 2%\nGold: 28%" in staff.get(url).text


@pytest.mark.parametrize(
    ("shares", "problem"),
    [
        ("Master: 30\nGold: 80", "These add up to 110%."),
        ("Master: -1", "from 0 to 100"),
        ("Master: nan", "from 0 to 100"),
        ("Master", "is not like"),
        (f"{'x' * 40}: 5", "divisions[0].name"),
    ],
)
def test_shares_that_make_no_sense_are_refused(lobby, staff, shares, problem):
    assert problem in text_of(staff.post(playlist_url(lobby, "draw-lines"), {"shares": shares}))


def test_an_empty_board_has_no_lines_to_draw(new_lobby, staff_of):
    lobby = new_lobby()
    url = playlist_url(lobby, "draw-lines")
    staff = staff_of(lobby)
    assert "Nobody has a rank yet" in text_of(staff.post(url, form_values(staff.get(url))))


@pytest.mark.parametrize("changes", [{"rankPoints": "on"}, {"rankPoints": ""}])
def test_a_rerating_to_another_model_keeps_the_shares(lobby, staff, changes):
    before = divisions(lobby)
    url = f"{playlist_url(lobby, 'rerate')}?model=elo_performance"
    preview = previewed(staff, staff.post(url, form_values(staff.get(url)) | changes | {"reason": "Simpler."}))
    apply(staff, preview)
    after = divisions(lobby)
    assert lobby.playlist().rules.model == "elo_performance"
    # Elo's whole numbers can put players level across a line.
    assert all(abs(before[name] - after[name]) <= 1 for name in before | after)
    silver = lobby.playlist().rules.divisions[1]
    assert f"Silver from {silver.start:g}" in text_of(preview)
