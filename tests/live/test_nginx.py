"""Behind a real nginx with TLS, set up with the deployment guide's own text."""

import os
import re
import shutil
import subprocess
from contextlib import suppress

import pytest
import requests
from requests.adapters import HTTPAdapter

from benchmarks.harness.instance import API, PROJECT, wait_for
from benchmarks.harness.postgres import free_port
from tests.support.lobby import match
from tests.support.marks import only_once

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
LOBBY, STRANGER = "127.0.0.7", "127.0.0.8"

pytestmark = [
    pytest.mark.slow,
    only_once,
    pytest.mark.skipif(not NGINX and not os.environ.get("REQUIRE_EVERYTHING"), reason="nginx is not installed"),
]


def from_the_guide(part, replacements):
    blocks = r"```sh\n(?P<settings>[^`]*)```\s*```nginx\n(?P<nginx>[^`]*)```"
    text = re.search(blocks, (PROJECT / "docs" / "deployment.md").read_text())[part]
    return re.sub("|".join(map(re.escape, replacements)), lambda found: str(replacements[found[0]]), text)


class Site:
    def __init__(self, server, port):
        self.server, self.folder, self.url = server, server.instance.folder, f"https://localhost:{port}"

    def visitor(self, address):
        session, adapter = requests.Session(), HTTPAdapter()
        adapter.init_poolmanager(1, 1, source_address=(address, 0))
        session.mount("https://", adapter)
        session.verify, session.trust_env = str(self.folder / "fullchain.pem"), False
        return session

    def answers(self):
        with suppress(requests.ConnectionError):
            return self.visitor(LOBBY).get(self.url + "/healthz").ok
        return False


@pytest.fixture(scope="module")
def site(new_instance):
    instance, port = new_instance(), free_port()
    folder = instance.folder
    (folder / ".env").write_text(from_the_guide("settings", {"ladder.example.com": f"localhost:{port}"}))
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    files = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
    subprocess.run(["openssl", *certificate.split(), *files], cwd=folder, check=True, capture_output=True)
    with instance.serving(workers=1) as server:
        ours = {"443": f"127.0.0.1:{port}", ":8000": f":{server.port}", "ladder.example.com": "localhost"}
        snippet = from_the_guide("nginx", ours | {"/etc/ssl/ladder": folder, "/var/log/nginx": folder})
        spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        frame = f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {spools}\n"
        (folder / "nginx.conf").write_text(frame + snippet + "}")
        with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                site = Site(server, port)
                wait_for(site.answers, "nginx", seconds=20)
                yield site
            finally:
                nginx.terminate()


@pytest.fixture(scope="module")
def token(site):
    """Allowed from the lobby's address alone."""
    token = site.server.instance.token()
    site.server.instance.run("shell", "--command", f"Credential.objects.update(allowed_addresses='{LOBBY}')")
    return {"Authorization": f"Bearer {token}"}


def test_an_admin_signs_in(site):
    password = re.search(r"Password: +(\S+)", site.server.output.read_text())[1]
    browser, page = site.visitor(STRANGER), site.url + "/admin/login/?next=/admin/"
    browser.get(page)
    form = {"username": "admin", "password": password, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    answer = browser.post(page, form, headers={"Origin": site.url})
    assert (answer.status_code, answer.url) == (200, site.url + "/admin/password_change/")
    assert all(cookie.secure for cookie in browser.cookies)


def test_a_lobby_on_the_allowlist_files_and_no_key_is_logged(site, token):
    lobby = site.visitor(LOBBY)
    lobby.post(site.url + API + "rating/define", json={"playlists": [{"id": "ranked"}]}, headers=token)
    lobby.post(site.url + API + "rating/submit", json=match("aPlayersKey", "b"), headers=token)
    answer = lobby.get(site.url + API + "rating/players?playlist=ranked&players=aPlayersKey", headers=token)
    assert answer.json()["ratings"]["aPlayersKey"]["games"] == 1
    lobby.get(site.url + "/join/?code=aLinksSecret")
    log = site.folder / "ladderkeep.log"
    wait_for(lambda: "rating/players" in log.read_text() and "/join/" in log.read_text(), "nginx's log")
    assert not re.search("aPlayersKey|aLinksSecret", log.read_text())


@pytest.mark.parametrize("claimed", [{}, {"X-Forwarded-For": LOBBY}])
def test_another_address_is_refused_whatever_it_claims(site, token, claimed):
    assert site.visitor(STRANGER).get(site.url + API + "me", headers=token | claimed).status_code == 401
