"""Finding a name as people type it, on the board and in the admin, among few players and among many."""

import unicodedata

import pytest

from ratings.queries import boards, search
from tests.support.admin import player_url
from tests.support.api import erase
from tests.support.pages import home

TYPED = {
    "jose": "José",
    "lukasz": "Łukasz",
    "ΟΔΥΣΣΕΑΣ": "Οδυσσέας",
    "O’Brien": "O'Brien",
    "obrien": "O'Brien",
    "山田　太郎": "山田　太郎",
    "太郎": "山田　太郎",
    "Ann  Lee": "Ann  Lee",
    "ann lee": "Ann  Lee",
    "lee": "Ann  Lee",
    "Renée": unicodedata.normalize("NFD", "Renée"),
    "strasse": "Straße",
    "ирина": "Ирина",
    "محمد": "مُحَمَّد",
    "عَلِيّ": "علي",
    "امنة": "آمنة",
    "דוד": "דָּוִד",
    "כהן": "שָׂרָה כֹּהֵן",
    "יוֹסֵף": "יוסף",
    "sniper": "xXSniperXx",
    "...": "...",
    "🦊": "🦊",
}


def enter(lobby, names):
    players = [{"player": f"key-{number}", "name": name} for number, name in enumerate(names)]
    lobby.play(players[::2], players[1::2])


@pytest.fixture(params=["few", "many"], autouse=True)
def size(request, monkeypatch):
    monkeypatch.setattr(boards, "LARGE_BOARD", 1000 if request.param == "few" else 0)
    return request.param


@pytest.fixture
def on_the_board(lobby, client):
    return lambda q, **query: [
        each.row.player.name for each in client.get(home(lobby), {"q": q, **query}).context["places"]
    ]


@pytest.fixture(params=["board", "players", "ratings"])
def find(request, on_the_board, staff):
    def in_the_admin(query):
        rows = staff.get(f"/admin/ratings/{request.param[:-1]}/", {"q": query}).context["cl"].result_list
        return [getattr(row, "player", row).name for row in rows]

    return on_the_board if request.param == "board" else in_the_admin


@pytest.mark.slow
def test_a_name_is_found_however_it_is_typed(lobby, find):
    enter(lobby, dict.fromkeys(TYPED.values()))
    assert {typed: find(typed) for typed in TYPED} == {typed: [name] for typed, name in TYPED.items()}


def test_an_exact_name_comes_before_any_number_of_longer_ones(lobby, find, monkeypatch):
    monkeypatch.setattr(search, "MAX_FOUND", 10)
    enter(lobby, [*(f"Alex {n}" for n in range(12)), *(f"{n} Al" for n in range(12)), "Ál", "Al"])
    assert find("al")[:2] == ["Al", "Ál"]


def test_results_come_in_pages(lobby, client, on_the_board):
    names = [f"Alex {n}" for n in range(60)]
    enter(lobby, [*names, "Bo"])
    assert 'href="?q=alex&amp;page=2"' in client.get(home(lobby), {"q": "alex"}).text
    assert sorted(on_the_board("alex") + on_the_board("alex", page=2)) == sorted(names)


def test_among_few_any_part_of_a_name_will_do(lobby, find, size):
    enter(lobby, ["Ann Marie Lee", "Bo"])
    assert find("lee arie") == ["Ann Marie Lee"] * (size == "few")


def test_a_search_follows_a_new_name_from_a_lobby_or_the_admin(lobby, staff, find):
    enter(lobby, ["Ann", "Bo"])
    lobby.post("player/names", {"names": {"key-0": "Cy"}})
    staff.post(player_url("key-1", "change"), {"name": "Di"})
    assert [find(name) for name in ("ann", "bo", "cy", "di")] == [[], [], ["Cy"], ["Di"]]


def test_an_erased_player_is_not_found(lobby, find):
    enter(lobby, ["Ann", "Bo"])
    erase(lobby, player="key-0")
    assert find("ann") == []


def test_only_staff_find_a_hidden_player_or_a_key(lobby, staff, on_the_board):
    enter(lobby, ["Ann", "I am key-1"])
    lobby.owner.players.filter(name="Ann").update(hidden=True)
    for query in ("ann", "key-1"):
        assert on_the_board(query) == []
        assert staff.get("/admin/ratings/player/", {"q": query}).context["cl"].result_count == 1
