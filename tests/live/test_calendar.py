import json
import re
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from benchmarks.harness.clock import Clock
from benchmarks.harness.instance import API, Client, wait_for
from tests.support.lobby import match
from tests.support.pages import named, plain

pytestmark = pytest.mark.slow

PUBLISH = "from playlists.models import Playlist; Playlist.objects.update(published=True)"


def test_a_month_rolls_over_on_a_running_server(new_instance):
    instance = new_instance()
    clock, token = Clock(instance), instance.token()
    year = datetime.now(ZoneInfo("Asia/Tokyo")).year + 2
    midnight = datetime(year, 4, 1, tzinfo=ZoneInfo("Asia/Tokyo")).timestamp()
    clock.shift(int(midnight - time.time()) - 240)
    with instance.serving(workers=1) as server, Client(server.port, token) as client:

        def page(path):
            return plain(client.send("GET", f"/ladders/1/{path}")[1].decode())

        def post(route, body):
            # With no `ts`, which would be by the real clock.
            assert client.send("POST", API + route, json.dumps(body).encode())[0] == 200

        def play(*names):
            post("rating/submit", match(*map(named, names)))

        rules = {"id": "ranked", "seasonLength": "monthly", "timeZone": "Asia/Tokyo", "placementGames": 1}
        post("rating/define", {"playlists": [rules]})
        instance.run("shell", "--command", PUBLISH)
        play("Ann", "Bo")
        assert "Season 1 2 players" in page("")

        clock.shift(int(midnight - time.time()) + 1)
        play("Bo", "Ann")
        wait_for(lambda: "Season 2 2 players" in page(""), "the calendar to close the season", seconds=60, pause=0.5)
        assert re.search(rf"Season 1 1 Mar {year} to 31 Mar {year} Ann 1", page("seasons/"))
        assert re.search(r"1 Bo .*1–0–0 .*1–1–0", page(""))
        assert re.search(rf"Bo beat Ann 1 Apr {year}, 00:0\d Ann beat Bo 31 Mar {year}, 23:5\d", page("matches/"))
