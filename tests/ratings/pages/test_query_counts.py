import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.lobby import result
from tests.support.pages import home, match_page, named, player_page


@pytest.mark.slow
def test_a_pages_queries_do_not_grow_with_what_it_shows(new_lobby, client):
    def counts(sides, matches, seasons):
        lobby = new_lobby(placementGames=0)
        keys = [named(f"P{number}") for number in range(sides)]
        for season in range(seasons):
            lobby.import_file([result(*keys, matchId=f"{season}.{n}", playedAt=n) for n in range(matches)], "--add")
            lobby.close_season()
        found = []
        pages = [home(lobby) + rest for rest in ("", "?q=p", "seasons/", "seasons/1/", "how/", "matches/", "wall/")]
        for url in ("/", *pages, player_page(lobby, "p0"), match_page(lobby, "0.0")):
            with CaptureQueriesContext(connection) as queries:
                assert client.get(url).status_code == 200
            found.append(len(queries))
        return found

    few, many = counts(sides=2, matches=1, seasons=1), counts(sides=40, matches=12, seasons=4)
    assert list(map(min, few, many)) == many
