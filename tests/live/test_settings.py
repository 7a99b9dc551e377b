import os
import re
import shutil
import subprocess
import tempfile

import pytest
import requests

from benchmarks.harness import postgres
from benchmarks.harness.instance import API, OWNER, PROJECT
from config.folders import default_data_folder
from tests.support.marks import only_once

pytestmark = [pytest.mark.slow, only_once]


@pytest.fixture(scope="module")
def submit_under_https(new_instance):
    with new_instance(LADDERKEEP_PUBLIC_URL="https://ladder.example").serving(workers=1) as server:
        yield server.url + API + "rating/submit"


def test_check_deploy_warns_without_an_https_url(new_empty_instance):
    assert new_empty_instance().run("check", "--deploy", "--fail-level=WARNING", check=False).returncode == 1


def test_check_deploy_is_clean_with_an_https_url_from_a_dot_env_file(new_empty_instance):
    instance = new_empty_instance()
    (instance.folder / ".env").write_text("\ufeffLADDERKEEP_PUBLIC_URL=https://ladder.example\r\n")
    assert "no issues" in instance.run("check", "--deploy", "--fail-level=WARNING").stdout


@pytest.mark.parametrize(
    ("name", "value"), [("LADDERKEEP_THREADS", "0"), ("LADDERKEEP_PUBLIC_URL", "ladder.example"), ("DATABASE_URL", "x")]
)
def test_a_slip_in_a_setting_is_one_line_that_names_it(new_empty_instance, name, value):
    done = new_empty_instance(**{name: value}).run("check", check=False)
    assert (done.returncode, done.stderr.count("\n"), done.stderr.partition(":")[0]) == (1, 1, name)


def test_an_empty_setting_is_the_default(new_empty_instance):
    assert new_empty_instance(LADDERKEEP_THREADS="", LADDERKEEP_LOG_LEVEL="").run("check").returncode == 0


@pytest.mark.parametrize(
    ("body", "status"), [(b"{}", 401), (b" " * 263_000, 413)], ids=["from Django", "from the gateway"]
)
def test_under_https_an_answer_has_the_security_headers(submit_under_https, body, status):
    response = requests.post(submit_under_https, body, headers={"X-Forwarded-Proto": "https"}, timeout=15)
    assert (response.status_code, response.headers["X-Content-Type-Options"]) == (status, "nosniff")
    assert response.headers["Strict-Transport-Security"] == "max-age=2592000; includeSubDomains"


def test_under_https_the_api_never_redirects(submit_under_https):
    assert requests.post(submit_under_https, b"{}", allow_redirects=False, timeout=15).status_code == 401


@pytest.mark.parametrize("command", [["verify"], ["backup", "copy.zip"], ["recover_secret", "--start-afresh"]])
def test_a_command_makes_no_installation_where_there_is_none(new_empty_instance, command):
    instance = new_empty_instance()
    for _ in range(2):
        done = instance.run(*command, check=False)
        assert (done.returncode, "There is no installation in the SQLite database" in done.stderr) == (1, True)
    assert not (instance.folder / "copy.zip").exists()


def test_a_first_credential_says_that_it_makes_an_installation(new_empty_instance):
    done = new_empty_instance().run("issue_credential", *OWNER, "--scope=RATING_READ")
    assert "Making a new installation in the SQLite database" in done.stderr


def test_no_credential_is_issued_in_a_new_database_beside_an_installations_secrets(new_empty_instance):
    instance = new_empty_instance()
    (instance.folder / "data").mkdir()
    (instance.folder / "data" / "player_key_secret").write_text("that of a PostgreSQL database")
    assert "DATABASE_URL" in instance.run("issue_credential", *OWNER, "--scope=RATING_READ", check=False).stderr


def test_the_default_data_folder_is_not_used_beside_a_service(tmp_path):
    assert default_data_folder(service_folder=tmp_path / "absent").name == "ladderkeep"
    with pytest.raises(SystemExit, match=f"there is an installation in {tmp_path}"):
        default_data_folder(service_folder=tmp_path)


def test_compose_passes_on_every_setting():
    read = set(re.findall(r'"(LADDERKEEP_[A-Z_]+|DATABASE_URL)"', (PROJECT / "config" / "settings.py").read_text()))
    passed = set(re.findall(r"^ +([A-Z_]+): ", (PROJECT / "compose.yaml").read_text(), re.MULTILINE))
    # The image fixes the data folder, since a volume is mounted there.
    assert read - passed == {"LADDERKEEP_DATA_DIR"}


@pytest.mark.skipif(
    not postgres.find_binaries() and not os.environ.get("REQUIRE_EVERYTHING"), reason="needs PostgreSQL"
)
def test_postgresql_is_reached_with_tls_though_the_home_folder_cannot_be_read(new_empty_instance, tmp_path):
    # A link to itself fails as a folder that systemd hides does, and also for root.
    (home := tmp_path / "home").symlink_to(home)
    with tempfile.TemporaryDirectory() as folder:
        key, certificate = f"{folder}/key.pem", f"{folder}/certificate.pem"
        request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
        subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
        for path in (folder, key) if os.geteuid() == 0 else ():
            shutil.chown(path, postgres.UNPRIVILEGED_USER)
        with postgres.cluster(ssl="on", ssl_key_file=key, ssl_cert_file=certificate) as cluster:
            instance = new_empty_instance(DATABASE_URL=cluster.url(), HOME=str(home))
            ask = "from django.db import connection as c; c.ensure_connection(); print(c.connection.pgconn.ssl_in_use)"
            assert instance.run("shell", "--no-imports", "--command", ask).stdout.split() == ["True"]
