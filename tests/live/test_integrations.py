"""A real server with the manual's bot, a webhook's receiver and a simulated game server."""

import os
import re
import subprocess
import sys

import pytest
import standardwebhooks

from benchmarks.harness.instance import OWNER, PROJECT, Client, wait_for
from benchmarks.harness.receiver import LOOPBACK, Listener
from tests.support.matchzy import play_map

pytestmark = pytest.mark.slow


def test_a_map_reaches_a_webhook_and_the_manuals_bot_and_leaves_no_secret_in_the_log(new_instance):
    instance = new_instance(**LOOPBACK)
    token, bot = (
        instance.token(),
        re.search("```python\n(.*?)```", (PROJECT / "docs/events.md").read_text(), re.DOTALL)[1],
    )
    with Listener() as listener, instance.serving(workers=1) as server, Client(server.port, token) as client:
        secret = instance.run("add_webhook", *OWNER, "--url", listener.url).stdout.strip()
        client.ok("rating/define", {"playlists": [{"id": "pug"}]})
        for event in play_map("1121"):
            client.ok("ingest/matchzy/pug", event)
        [sent] = wait_for(lambda: listener.accepted, "a delivery")
        assert standardwebhooks.Webhook(secret).verify(sent.body, sent.headers)["data"]["scores"] == [3, 1]

        environment = os.environ | {"LADDERKEEP_URL": server.url, "LADDERKEEP_TOKEN": token, "no_proxy": "*"}
        command = [sys.executable, "-c", bot]
        with subprocess.Popen(
            command, cwd=instance.folder, env=environment, stdout=subprocess.PIPE, text=True
        ) as running:
            said = sorted(running.stdout.readline() for _ in range(4))
            running.terminate()
        assert said == ["A: 1662 (+162)\n", "B: 1662 (+162)\n", "C: 1337 (-163)\n", "D: 1337 (-163)\n"]
    assert not [word for word in ("7656119", "a-secret-path", secret) if word in server.log.read_text()]
