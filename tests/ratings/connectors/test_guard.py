"""The guard as a pure function, and against a listener of our own. Nothing is sent to any other address."""

import ssl
import subprocess
from contextlib import closing

import pytest

from benchmarks.harness.receiver import Listener
from integrations.addresses import parse_networks
from integrations.refusal import UserError
from ratings.connectors import receiver
from ratings.connectors.guard import NOT_PUBLIC, check_url, may_call
from ratings.connectors.receiver import WebhookConnection

CLOSED = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 192.0.0.192 168.63.129.16
    198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1%2 fd00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1
    64:ff9b::7f00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1"""


@pytest.mark.parametrize("address", CLOSED.split())
def test_an_address_that_is_not_public_is_closed(address):
    assert not may_call(address, ())


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
)
def test_a_public_address_is_open(address):
    assert may_call(address, ())


def test_the_operator_opens_just_the_networks_named():
    opened = parse_networks("10.1.0.0/16")
    assert [may_call(each, opened) for each in ("10.1.2.3", "::ffff:10.1.2.3", "10.2.0.1")] == [True, True, False]


@pytest.mark.parametrize(
    "url",
    [
        "file:///x",
        "https://",
        "http://a:b@h/",
        "http://h/a b",
        "http://h/\r\n",
        "http://h:x/",
        "http://[::1]/",
        "http://a..b/",
    ],
)
def test_a_url_that_cannot_be_called_is_refused(url):
    with pytest.raises(UserError):
        check_url(url, ())


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_loopback_is_not_called_under_any_name_until_it_is_opened(listener, settings, host):
    connection, opened = WebhookConnection(listener.url.replace("127.0.0.1", host)), settings.WEBHOOK_NETWORKS
    settings.WEBHOOK_NETWORKS = ()
    assert (connection.post(b"{}", {}).text, listener.requests) == (NOT_PUBLIC, 0)
    settings.WEBHOOK_NETWORKS = opened
    assert connection.post(b"{}", {}).is_accepted
    connection.close()


def test_https_checks_the_certificate_against_the_name(listener, tmp_path, monkeypatch):
    made = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout k -out c"
    subprocess.run(["openssl", *made.split()], cwd=tmp_path, check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(tmp_path / "c", tmp_path / "k")

    def post(host):
        with closing(WebhookConnection(f"https://{host}:{secure.port}/")) as connection:
            return connection.post(b"{}", {})

    with Listener(tls) as secure:
        assert "certificate" in post("localhost").text
        monkeypatch.setattr(receiver, "_tls", lambda: ssl.create_default_context(cafile=tmp_path / "c"))
        assert (post("localhost").is_accepted, "certificate" in post("127.0.0.1").text) == (True, True)
