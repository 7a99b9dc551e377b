"""A playlist that only ever receives matches tunes itself on a real server, while filing goes on."""

import time

import pytest

from benchmarks.harness.instance import OWNER, Client
from tests.ratings.analysis.tuning.test_self_tuning import history
from tests.support.marks import only_once

pytestmark = [pytest.mark.slow, only_once]


def test_it_tunes_itself_while_filing_goes_on(new_instance):
    instance = new_instance()
    token = instance.token()
    matches = iter({"playlist": "ranked", **line, "playedAt": None} for line in history(3000))
    with instance.serving(workers=1) as server, Client(server.port, token) as client:
        client.ok("rating/define", {"playlists": [{"id": "ranked", "preset": "team"}]})
        for _ in range(7):
            client.ok("rating/submit-many", {"matches": [next(matches) for _ in range(100)]})
        for match in matches:
            client.ok("rating/submit", match)
            [playlist] = client.ok("rating/playlists")["playlists"]
            if playlist["statWeights"]:
                break
            time.sleep(0.06)
        client.ok("rating/submit", next(matches))
    assert (playlist["rulesVersion"], list(playlist["statWeights"])) == (2, ["impact"])
    instance.run("verify", *OWNER, "--playlist=ranked")
