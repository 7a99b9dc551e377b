"""Clients that are generated from the schema, and the guide's program, talk to a real server."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.harness.instance import PROJECT
from tests.support.marks import only_once

pytestmark = [pytest.mark.slow, only_once]

PLAYED = ["1662.3", "162.3", "no_playlist", "1337.7", "0.5"]
ENVIRONMENT = os.environ | {"no_proxy": "127.0.0.1", "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


@pytest.fixture
def run(new_instance, tmp_path):
    """Run a command among the clients' files. It may name the server's `{url}` and a `{token}`."""
    shutil.copytree(PROJECT / "tests" / "clients", tmp_path, dirs_exist_ok=True)
    instance = new_instance()
    token = instance.token()
    with instance.serving(workers=1) as server:

        def run(command, **variables):
            arguments = command.format(url=server.url, token=token).split()
            done = subprocess.run(arguments, cwd=tmp_path, env=ENVIRONMENT | variables, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout + done.stderr

        yield run


@pytest.mark.tooling
def test_a_python_client_is_generated_without_a_warning_and_works(run):
    assert "Warning" not in run("openapi-python-client generate --url {url}/api/schema")
    assert run("python play.py {url} {token}", PYTHONPATH="ladderkeep-client").split() == PLAYED


@pytest.mark.tooling
def test_a_typescript_client_compiles_strictly_and_works(run):
    if not shutil.which("npm"):
        (pytest.fail if os.environ.get("REQUIRE_EVERYTHING") else pytest.skip)("npm is not installed.")
    run("npm install --no-audit --no-fund --ignore-scripts")
    run("npx openapi-typescript {url}/api/schema --output schema.d.ts")
    run("npx tsc --strict --target es2022 --module nodenext play.ts")
    assert run("node play.js {url} {token}").split() == PLAYED


def test_the_guide_prints_what_it_says_although_the_server_starts_late(new_instance):
    guide = (PROJECT / "docs" / "backend.md").read_text()
    program, output = ("".join(re.findall(f"```{kind}\n(.*?)```", guide, re.DOTALL)) for kind in ("python", "text"))
    instance = new_instance()
    command = re.search(r"ladderkeep (issue_credential.*?)\)", guide, re.DOTALL)[1]
    token = instance.run(*command.replace("\\", "").split()).stdout.strip()
    with instance.serving(workers=1) as server:
        server.kill()
        environment = ENVIRONMENT | {"LADDERKEEP_URL": server.url, "LADDERKEEP_TOKEN": token}
        arguments = [sys.executable, "-c", program]
        with subprocess.Popen(arguments, cwd=instance.folder, env=environment, stdout=subprocess.PIPE) as running:
            server.start()
            try:
                assert running.communicate(timeout=180)[0].decode() == output
            finally:
                running.kill()
