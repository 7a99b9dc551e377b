import pytest
import requests

from benchmarks.harness.instance import API
from tests.support.marks import only_once

pytestmark = [pytest.mark.slow, only_once]


@pytest.fixture(scope="module")
def submit_under_https(new_instance):
    with new_instance(LADDERKEEP_PUBLIC_URL="https://ladder.example").serving(workers=1) as server:
        yield server.url + API + "rating/submit"


def test_check_deploy_warns_without_an_https_url(new_instance):
    assert new_instance().run("check", "--deploy", "--fail-level=WARNING", check=False).returncode == 1


def test_check_deploy_is_clean_with_an_https_url_from_a_dot_env_file(new_instance):
    instance = new_instance()
    (instance.folder / ".env").write_text("\ufeffLADDERKEEP_PUBLIC_URL=https://ladder.example\r\n")
    assert "no issues" in instance.run("check", "--deploy", "--fail-level=WARNING").stdout


@pytest.mark.parametrize(
    ("name", "value"), [("LADDERKEEP_THREADS", "0"), ("LADDERKEEP_PUBLIC_URL", "ladder.example"), ("DATABASE_URL", "x")]
)
def test_a_slip_in_a_setting_is_one_line_that_names_it(new_instance, name, value):
    done = new_instance(**{name: value}).run("check", check=False)
    assert (done.returncode, done.stderr.count("\n"), done.stderr.partition(":")[0]) == (1, 1, name)


def test_an_empty_setting_is_the_default(new_instance):
    assert new_instance(LADDERKEEP_THREADS="", LADDERKEEP_LOG_LEVEL="").run("check").returncode == 0


@pytest.mark.parametrize(
    ("body", "status"), [(b"{}", 401), (b" " * 263_000, 413)], ids=["from Django", "from the gateway"]
)
def test_under_https_an_answer_has_the_security_headers(submit_under_https, body, status):
    response = requests.post(submit_under_https, body, headers={"X-Forwarded-Proto": "https"}, timeout=15)
    assert (response.status_code, response.headers["X-Content-Type-Options"]) == (status, "nosniff")
    assert response.headers["Strict-Transport-Security"] == "max-age=2592000; includeSubDomains"


def test_under_https_the_api_never_redirects(submit_under_https):
    assert requests.post(submit_under_https, b"{}", allow_redirects=False, timeout=15).status_code == 401
