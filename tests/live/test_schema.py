import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.harness.instance import Client
from tests.support.lobby import MODELS, match
from tests.support.routes import ENDPOINTS

pytestmark = [pytest.mark.slow, pytest.mark.tooling]

# Left to chance, nearly every request would name no playlist of ours and never reach the code behind the 404.
CONFIG = f"""
[dictionaries.playlists]
values = {json.dumps(MODELS)}
[dictionaries.players]
values = ["a", "b", "c"]
[dictionaries.matches]
values = ["one"]
[parameters]
"query.playlist" = {{ dictionary = "playlists", probability = 0.9 }}
"body.playlist" = {{ dictionary = "playlists", probability = 0.9 }}
"query.player" = {{ dictionary = "players", probability = 0.5 }}
"body.player" = {{ dictionary = "players", probability = 0.5 }}
"query.matchId" = {{ dictionary = "matches", probability = 0.5 }}
"body.matchId" = {{ dictionary = "matches", probability = 0.3 }}
"""
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.mark.parametrize("seed", [1, 2])
def test_schemathesis_finds_no_5xx_and_no_answer_outside_the_schema(new_instance, seed):
    instance = new_instance()
    token = instance.token()
    (instance.folder / "schemathesis.toml").write_text(CONFIG)
    with instance.serving() as server:
        with Client(server.port, token) as client:
            for model in MODELS:
                client.ok("rating/define", {"playlists": [{"id": model, "model": model}]})
                client.ok("rating/submit", match("a b", "c", playlist=model, matchId="one"))
        command = [Path(sys.executable).parent / "schemathesis", "run", f"{server.url}/api/schema", "--checks", CHECKS]
        options = ["--header", f"Authorization: Bearer {token}", f"--seed={seed}", "--max-examples=20", "--no-color"]
        done = subprocess.run(
            [*command, *options, "--phases=coverage,fuzzing"], cwd=instance.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert re.search(rf"Tested: {len(ENDPOINTS)}\b", done.stdout)
    assert "exception" not in server.log.read_text()
    instance.run("verify")
