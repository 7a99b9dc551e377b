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

pytestmark = [pytest.mark.slow, only_once]


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True, **options).stdout


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_from_a_wheel_the_printed_curl_lines_rate_a_first_win_and_the_admin_is_styled(tmp_path, new_instance):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, PROJECT)
    with ZipFile(*tmp_path.glob("*.whl")) as wheel:
        installed = {name.partition("/")[0] for name in wheel.namelist() if ".dist-info" not in name}
    assert installed == {"config", "integrations", "playlists", "ratings"}
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", "--constraint", PROJECT / "requirements.txt", *tmp_path.glob("*.whl"))
    with new_instance(program=[str(tmp_path / "venv/bin/ladderkeep")]).serving() as server:
        define, submit = re.findall("^curl .*", server.output.read_text(), re.MULTILINE)
        assert json.loads(run("sh", "-c", define))["created"] == 1
        assert round(json.loads(run("sh", "-c", submit))["ratings"]["p1"]["rating"], 4) == 1662.3109
        for page in ("/", "/admin/login/", "/api/docs"):
            assets = re.findall(r'(?:href|src)="(/static/[^"]+)"', requests.get(server.url + page, timeout=15).text)
            assert any(asset.endswith(".css") for asset in assets)
            assert {requests.get(server.url + asset, timeout=15).status_code for asset in assets} == {200}
