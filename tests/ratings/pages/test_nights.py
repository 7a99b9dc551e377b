"""A club night, on a recording link."""

import html
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from ratings.models import Entry, Night
from tests.support.api import erase
from tests.support.jobs import run_waiting_jobs
from tests.support.pages import home, inputs_of, named, newcomer, text_of

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed"]


@pytest.fixture
def url(lobby):
    for name in NAMES[1:]:
        lobby.play(named("Ann"), named(name), playedAt=timezone.now().timestamp() - 2 * 86400)
    return f"/record/{lobby.playlist().recording_links.create(name='Hall').secret}/"


@pytest.fixture
def ids(lobby, url):
    return dict(lobby.owner.players.values_list("name", "public_id"))


def attendance_form(client, url):
    page = client.get(f"{url}night/here/")
    here = re.findall(r'name="was_here" value="(\w+)"', page.text)
    form = inputs_of(page)
    return form | {"side_size": form["initial-side_size"], "here": here, "was_here": here}


def press(client, url, action="next"):
    return client.post(f"{url}night/", inputs_of(client.get(f"{url}night/")) | {"do": action}, follow=True)


@pytest.fixture
def night(client, url, ids):
    """Five players at two tables, with the first round drawn."""
    assert client.get(f"{url}night/").url == f"{url}night/here/"
    client.post(f"{url}night/here/", attendance_form(client, url) | {"here": list(ids.values()), "tables": 2})
    return press(client, url)


def open_matches(page):
    return list(map(html.unescape, re.findall(r'href="([^"]*fixture=[^"]+)"', page.text)))


def record(client, link, **fields):
    form = inputs_of(client.get(link))
    answer = client.post(link.partition("?")[0], form | {"score_0_0": 11, "score_1_0": 7} | fields)
    assert answer.status_code == 302, text_of(answer)
    return form["player_0_0"], form["player_1_0"]


def test_a_tap_fills_in_the_names_and_the_result_reaches_the_round_the_table_and_the_wall(lobby, client, url, night):
    assert "Round 1" in text_of(night)
    winner, loser = record(client, open_matches(night)[0])
    lobby.owner.playlists.update(published=True)
    for address in (f"{url}night/", f"{home(lobby)}wall/night/"):
        page = text_of(client.get(address))
        assert f"{winner} beat {loser} 11–7" in page
        assert f"1 {winner} 1–0–0 +4 2 {loser} 0–1–0 −4" in page
    assert len(open_matches(client.get(f"{url}night/"))) == 1


def test_two_phones_that_press_next_round_together_draw_one(client, url, night):
    form = inputs_of(night) | {"do": "next"}
    pages = [text_of(client.post(f"{url}night/", form, follow=True)) for _ in range(2)]
    assert [("Round 2" in page, "Another phone has changed" in page) for page in pages] == [(True, False), (True, True)]


def test_a_tap_on_a_round_that_was_drawn_again_opens_no_other_match(client, url, ids, night):
    link = open_matches(night)[0]
    leaver = inputs_of(client.get(link))["player_0_0"]
    client.post(f"{url}night/here/", attendance_form(client, url) | {"here": [ids[n] for n in NAMES if n != leaver]})
    press(client, url, "again")
    assert "Another phone has changed the round." in text_of(client.get(link, follow=True))


def test_a_match_with_a_substitute_counts_as_played(client, url, ids, night):
    [resting] = re.findall(r"Sitting out: (\w+)", text_of(night))
    first, second = open_matches(night)
    record(client, first, player_0_0=resting, player_0_0_id=ids[resting])
    assert open_matches(client.get(f"{url}night/")) == [second]


def test_a_match_of_the_round_before_can_still_be_recorded(client, url, night):
    record(client, open_matches(night)[0])
    assert [link.partition("=")[2][:3] for link in open_matches(press(client, url))] == ["2.1", "2.2", "1.2"]


def test_two_phones_each_change_who_is_here(client, url, ids, night):
    first, second = attendance_form(client, url), attendance_form(client, url)
    client.post(f"{url}night/here/", first | {"here": [ids[name] for name in NAMES[1:]], "tables": 1})
    client.post(f"{url}night/here/", second | newcomer("other", "Flo"))
    page = press(client, url, "again")
    text = text_of(page)
    assert ("Round 1" in text, "Flo" in text, "Ann" in text, len(open_matches(page))) == (True, True, False, 1)


def test_a_newcomer_can_be_in_a_match_before_they_have_a_rating(client, url, ids):
    client.post(f"{url}night/here/", attendance_form(client, url) | {"here": ids["Ann"]} | newcomer("other", "Flo"))
    assert "Flo" in record(client, open_matches(press(client, url))[0])


def test_a_rematch_that_a_round_proposed_is_not_taken_for_a_repeat(client, url, ids):
    client.post(f"{url}night/here/", attendance_form(client, url) | {"here": [ids["Ann"], ids["Bo"]]})
    for _ in range(2):
        [link] = open_matches(press(client, url))
        record(client, link)
    assert "recorded already" in text_of(client.post(url, inputs_of(client.get(link)) | {"winner": "1"}))
    assert "2–0–0" in text_of(client.get(f"{url}night/"))


def test_a_round_needs_enough_players_and_is_not_redrawn_after_a_result(client, url, ids, night):
    record(client, open_matches(night)[0])
    assert "already has a result" in text_of(press(client, url, "again"))
    client.post(f"{url}night/here/", attendance_form(client, url) | {"here": [ids["Ann"]], "side_size": 2})
    assert "A match needs 4 players." in text_of(press(client, url))


def test_the_night_follows_voids_merges_erasures_bans_and_hiding(lobby, client, url, night):
    record(client, open_matches(night)[0])
    lobby.correct("rating/void", matchId=Entry.objects.latest("id").match_id)
    assert len(open_matches(client.get(f"{url}night/"))) == 2
    lobby.correct("player/merge", **{"from": "bo", "into": "cy"})
    erase(lobby, player="di")
    lobby.correct("player/ban", player="ed")
    lobby.owner.players.filter(key="ann").update(hidden=True)
    lobby.owner.playlists.update(published=True)
    run_waiting_jobs()
    assert "Di" not in text_of(client.get(f"{url}night/")).split()
    [link] = open_matches(press(client, url, "again"))
    assert set(record(client, link)) == {"Ann", "Cy"}
    wall = text_of(client.get(f"{home(lobby)}wall/night/"))
    assert ("Ann" in wall, "Hidden player" in wall) == (False, True)


def test_a_night_ends_by_hand_or_by_itself_and_its_results_stay(lobby, client, url, night):
    record(client, open_matches(night)[0])
    Night.objects.update(changed_at=timezone.now() - timedelta(hours=9))
    assert "Run a club night" in text_of(client.get(url))
    client.post(f"{url}night/here/", attendance_form(client, url))
    page = text_of(client.get(f"{url}night/"))
    assert ("0 here" in page, "Tonight's results" in page) == (True, False)
    press(client, url, "end")
    assert (Night.objects.count(), Entry.objects.count()) == (0, 5)


def test_a_player_of_another_ladder_cannot_be_ticked(lobby, new_lobby, client, url):
    other = new_lobby()
    other.play(named("Stranger"), "x")
    stranger = other.owner.players.get(name="Stranger").public_id
    client.post(f"{url}night/here/", attendance_form(client, url) | {"here": stranger, "was_here": "x"})
    assert Night.objects.get().present == []


@pytest.mark.parametrize(
    ("scores", "winner", "question"),
    [
        ((11, -7), "", "One of the scores is negative: −7."),
        ((10, 10), "2", "Side 2 won, although the score is level at 10–10."),
        ((0, 2), "", "Was 2–0 the score in points?"),
    ],
)
def test_the_form_asks_about_a_score_that_may_be_a_slip(client, url, night, scores, winner, question):
    form = inputs_of(client.get(open_matches(night)[0])) | {
        "score_0_0": scores[0],
        "score_1_0": scores[1],
        "winner": winner,
    }
    assert question in text_of(client.post(url, form))
    assert Entry.objects.count() == 4
    assert client.post(url, form | {"is_sure": "on"}).status_code == 302


def test_the_form_asks_about_a_score_far_above_the_usual(client, url, night):
    first, second = open_matches(night)
    record(client, first)
    slip = inputs_of(client.get(second)) | {"score_0_0": 111, "score_1_0": 9}
    assert "The winner usually has about 11 here. Is 111–9 right?" in text_of(client.post(url, slip))


def test_where_scores_are_low_two_nil_needs_no_question(lobby, client, url, night):
    lobby.play("x", "y", scores=[4, 1])
    record(client, open_matches(night)[0], score_0_0=2, score_1_0=0)
