"""The package, installed away from the checkout, does what the README's first screen says."""

import json
import re
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest
import requests

from benchmarks.harness.instance import PROJECT
from tests.support.marks import only_once

pytestmark = [pytest.mark.slow, pytest.mark.tooling, only_once]


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, PROJECT)
    [built] = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def installed(wheel, new_empty_instance):
    venv = wheel.parent / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    run(*pip, "install", "--no-compile", "--constraint", PROJECT / "requirements.txt", wheel)
    # The bytecode of this throwaway environment stays inside it, and out of the tests' cache.
    with new_empty_instance(program=[str(venv / "bin/ladderkeep")], PYTHONPYCACHEPREFIX="").serving() as server:
        yield server


def test_the_wheel_holds_only_our_packages(wheel):
    with ZipFile(wheel) as archive:
        packages = {name.partition("/")[0] for name in archive.namelist() if ".dist-info" not in name}
    assert packages == {"config", "integrations", "playlists", "ratings"}


def test_the_wheel_holds_the_godot_addon(wheel):
    scripts = {path.relative_to(PROJECT).as_posix() for path in PROJECT.glob("integrations/godot/addons/*/*.gd")}
    with ZipFile(wheel) as archive:
        assert set(archive.namelist()) > scripts > set()


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_printed_curl_lines_rate_a_first_win(installed):
    define, submit = re.findall("^curl .*", installed.output.read_text(), re.MULTILINE)
    assert json.loads(run("sh", "-c", define))["created"] == 1
    winner, loser = json.loads(run("sh", "-c", submit))["standings"].values()
    assert winner["score"] > loser["score"] > 0


def test_the_pages_are_styled(installed):
    for page in ("/", "/admin/login/", "/api/docs"):
        assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', requests.get(installed.url + page, timeout=15).text)
        assert any(asset.endswith(".css") for asset in assets)
        assert {requests.get(installed.url + asset, timeout=15).status_code for asset in assets} == {200}
