"""Two people who add the same player, or record the same match, are asked about it."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from ratings.models import Entry, Player
from ratings.models.ledger import WAITING
from ratings.ui.result_form import ResultForm
from tests.support.admin import apply, match_url, playlist_url, previewed
from tests.support.jobs import run_waiting_jobs
from tests.support.pages import choices_of, inputs_of, named, newcomer, plain, text_of

ANN_WON = {"player_0_0": "Ann", "player_1_0": "Bo", "winner": "1"}
BO_LOST = {"player_0_0": "Bo", "player_1_0": "Ann", "score_0_0": 15, "score_1_0": 21}
SAME_PERSON = "Is this the same person?"
SAME_MATCH = "This match may be recorded already"


@pytest.fixture
def lobby(lobby):
    lobby.post("player/names", {"names": {name.lower(): name for name in ("Ann", "Bo", "Cy", "Di")}})
    return lobby


@pytest.fixture
def link_url(lobby):
    return f"/record/{lobby.playlist().recording_links.create(name='Hall').secret}/"


@pytest.fixture(params=["link", "admin"])
def send(request, lobby, link_url, staff):
    """Send a result from a fresh form, or from the page that is given."""
    client, url = (Client(), link_url) if request.param == "link" else (staff, playlist_url(lobby, "record"))
    return lambda form, page=None: client.post(url, inputs_of(page or client.get(url)) | form)


def newcomer_beat(opponent, name="Priya Shah"):
    return {**newcomer("player_0_0", name), "player_1_0": opponent, "winner": "1"}


def rematch_button(page):
    return {"follows": re.search(r'<button[^>]* name="follows" value="(\d+)"', page.text)[1]}


def hours_ago(hours):
    return {"when": f"{timezone.now() - timedelta(hours=hours):%Y-%m-%dT%H:%M}"}


def priyas():
    return Player.objects.filter(name__istartswith="Priya").count()


@pytest.mark.parametrize("name", ["Priya Shah", "priya shah", "Priya Sháh"])
@pytest.mark.parametrize(("answer", "players"), [(0, 1), (-1, 2)])
@pytest.mark.slow
def test_the_second_to_add_a_name_says_whether_it_is_the_same_person(send, name, answer, players):
    send(newcomer_beat("Ann"))
    asked = send(newcomer_beat("Bo", name))
    assert SAME_PERSON in text_of(asked)
    assert (priyas(), Entry.objects.count()) == (1, 1)
    send({"player_0_0_choice": choices_of(asked, "player_0_0")[answer]}, asked)
    assert (priyas(), Entry.objects.count()) == (players, 2)


def test_a_namesake_who_is_chosen_from_the_suggestions_is_added_at_once_and_only_once(send, client, link_url):
    send(newcomer_beat("Ann"))
    offer = client.get(link_url + "players/", {"q": "Priya Shah"}).json()
    assert offer["newLabel"] == "Add another “{name}”, a different person"
    chosen = {"player_0_0_choice": f"{offer['newChoice']}:Priya Shah"}
    assert send(newcomer_beat("Bo") | chosen).status_code == 302
    assert SAME_PERSON in text_of(send(newcomer_beat("Cy") | chosen))
    assert priyas() == 2


@pytest.mark.parametrize("tool", ["adjust", "amend"])
def test_a_preview_does_not_add_a_player_whom_a_phone_has_added_since(lobby, staff, client, link_url, tool):
    lobby.play("cy", "di", matchId="m")
    url = playlist_url(lobby, "adjust") if tool == "adjust" else match_url("m", "amend")
    form = {**newcomer("player", "Priya Shah"), **newcomer_beat("Di"), "how": "delta", "amount": 5, "reason": "Why."}
    preview = previewed(staff, staff.post(url, form))
    client.post(link_url, newcomer_beat("Ann"))
    assert "has been added since this was typed in" in text_of(staff.post(preview.context["apply_url"], follow=True))
    assert priyas() == 1

    asked, field = staff.post(url, form), "player" if tool == "adjust" else "player_0_0"
    apply(staff, previewed(staff, staff.post(url, form | {f"{field}_choice": choices_of(asked, field)[-1]})))
    assert priyas() == 2


@pytest.mark.parametrize("first", [ANN_WON, ANN_WON | hours_ago(12)], ids=["now", "last night"])
def test_the_second_opponent_is_asked_and_can_record_a_rematch(send, first):
    send(first)
    asked = send(BO_LOST)
    assert f"{SAME_MATCH}: Ann beat Bo" in text_of(asked)
    assert SAME_MATCH in text_of(send({}, asked))
    assert Entry.objects.count() == 1
    assert send(rematch_button(asked), asked).status_code == 302
    assert SAME_MATCH in text_of(send(ANN_WON | rematch_button(asked)))
    assert Entry.objects.count() == 2


def test_the_question_does_not_give_away_the_address_that_undoes_the_match(send):
    send(ANN_WON)
    assert Entry.objects.get().match_id not in send(BO_LOST).text


def test_doubles_are_the_same_in_any_order(lobby, send):
    lobby.play(named("Ann", "Cy"), named("Bo", "Di"))
    form = {"shape": "2,2", "player_0_0": "Di", "player_0_1": "Bo", "player_1_0": "Cy", "player_1_1": "Ann"}
    assert SAME_MATCH in text_of(send(form | {"winner": "2"}))


def test_a_match_that_waits_to_be_rated_is_noticed_too(lobby, send):
    lobby.play("ann", "cy")
    send(ANN_WON | hours_ago(2))
    assert Entry.objects.filter(added=WAITING).exists()
    assert SAME_MATCH in text_of(send(BO_LOST))


@pytest.mark.parametrize("winner", ["2", "draw"])
def test_the_second_phone_is_asked_if_it_names_another_winner(send, winner):
    send(ANN_WON)
    assert "may be recorded already, with another winner: Ann beat Bo" in text_of(send(ANN_WON | {"winner": winner}))
    assert Entry.objects.count() == 1


@pytest.mark.parametrize("first", [{"player_1_0": "Cy"}, hours_ago(23)])
def test_another_opponent_or_day_gets_no_question(send, first):
    assert [send(ANN_WON | first).status_code, send(ANN_WON).status_code] == [302, 302]


def test_an_undone_match_gets_no_question(send, client, link_url):
    client.post(client.post(link_url, ANN_WON).url)
    run_waiting_jobs()
    assert send(ANN_WON).status_code == 302


def test_same_players_again_is_a_rematch_unless_the_opponent_has_recorded_that(client, link_url):
    def play_again():
        return client.post(link_url, inputs_of(client.get(link_url, {"again": first})) | {"winner": "1"})

    client.post(link_url, ANN_WON)
    first = Entry.objects.get().match_id
    assert play_again().status_code == 302
    assert SAME_MATCH in text_of(play_again())


def test_mending_an_undone_match_is_no_rematch(client, link_url):
    client.post(link_url, ANN_WON)
    client.post(client.post(link_url, ANN_WON | {"winner": "2", "follows": Entry.objects.get().pk}).url)
    again = client.get(link_url, {"again": Entry.objects.latest("id").match_id})
    assert SAME_MATCH in text_of(client.post(link_url, inputs_of(again) | {"winner": "1"}))


def test_a_confirmed_score_stays_confirmed_through_the_question(send):
    send(ANN_WON)
    asked = send(ANN_WON | {"score_0_0": 5, "score_1_0": 13, "is_sure": "on"})
    assert send(rematch_button(asked), asked).status_code == 302


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("forms", "question"),
    [([newcomer_beat("Ann"), newcomer_beat("Bo")], SAME_PERSON), ([ANN_WON, BO_LOST], SAME_MATCH)],
    ids=["one newcomer", "one match"],
)
def test_of_two_phones_at_the_same_moment_one_is_asked(link_url, monkeypatch, forms, question):
    both_are_valid, is_valid = threading.Barrier(2, timeout=30), ResultForm.is_valid

    def wait_for_the_other(form):
        valid = is_valid(form)
        both_are_valid.wait()
        return valid

    def post(form):
        try:
            return Client().post(link_url, form)
        finally:
            connection.close()

    monkeypatch.setattr(ResultForm, "is_valid", wait_for_the_other)
    with ThreadPoolExecutor(2) as pool:
        asked, recorded = sorted(pool.map(post, forms), key=lambda response: response.status_code)
    assert (asked.status_code, recorded.status_code) == (200, 302)
    assert question in plain(asked.text)
    assert Entry.objects.count() == 1
    assert priyas() <= 1


@pytest.mark.parametrize(("lookalike", "name"), [("Dana", "Dan A"), ("王芳", "汪芳"), ("Zed", "Priya Shah")])
@pytest.mark.parametrize("is_ticked", [True, False], ids=["ticked", "unanswered"])
def test_a_name_that_was_nobodys_is_not_taken_for_a_player_added_since(send, lookalike, name, is_ticked):
    send(newcomer_beat("Ann", lookalike))
    nobody = send({"player_0_0": name, "player_1_0": "Bo", "winner": "1"})
    assert f"Nobody is called “{name}”" in text_of(nobody)
    add = {"player_0_0_choice": choices_of(nobody, "player_0_0")[-1]}
    assert send(newcomer_beat("Cy", name) | add).status_code == 302

    asked = send(add if is_ticked else {}, nobody)
    assert SAME_PERSON in text_of(asked)
    assert SAME_PERSON in text_of(send({}, asked))
    assert Entry.objects.count() == 2
    assert send({"player_0_0_choice": choices_of(asked, "player_0_0")[0]}, asked).status_code == 302
    assert Player.objects.filter(name=name).count() == 1


@pytest.mark.parametrize(
    ("name", "said"), [("priya shah", "called “priya shah”"), ("Priya Sháh", "with a name like “Priya Sháh”")]
)
def test_the_question_tells_the_same_name_from_a_similar_one(send, name, said):
    send(newcomer_beat("Ann"))
    assert f"There is already a player {said}." in text_of(send(newcomer_beat("Bo", name)))


def test_the_page_says_that_an_undo_is_running(client, link_url):
    recorded = client.post(link_url, ANN_WON).url
    assert "Undoing this match… Ann beat Bo" in text_of(client.post(recorded, follow=True))
    run_waiting_jobs()
    assert "Undone Ann beat Bo" in text_of(client.get(recorded))
