"""The guard as a pure function, and against a listener of our own. Nothing is sent to any other address."""

import socket
import ssl
import subprocess
import threading
import time
from contextlib import closing, suppress

import pytest

from benchmarks.harness.receiver import Answer, Listener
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
    connection, url, opened = WebhookConnection(), listener.url.replace("127.0.0.1", host), settings.WEBHOOK_NETWORKS
    settings.WEBHOOK_NETWORKS = ()
    assert (connection.post(url, b"{}", {}).text, listener.requests) == (NOT_PUBLIC, 0)
    settings.WEBHOOK_NETWORKS = opened
    assert connection.post(url, b"{}", {}).is_accepted
    connection.close()


def test_a_proxy_in_the_environment_is_not_used(listener, monkeypatch):
    with Listener() as proxy, closing(WebhookConnection()) as connection:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.delenv("NO_PROXY", raising=False)
        connection.post(listener.url, b"{}", {})
    assert (proxy.requests, listener.requests) == (0, 1)


def test_only_the_start_of_a_long_answer_is_read(listener):
    listener.answers.append(Answer(200, body=b"x" * 10_000_000))
    with closing(WebhookConnection()) as connection:
        assert connection.post(listener.url, b"{}", {})[:2] == (200, "x" * receiver.ANSWER_BYTES)


def test_an_answer_that_trickles_in_is_cut_off(listener, monkeypatch):
    monkeypatch.setattr(receiver, "TIMEOUT_SECONDS", 1)

    def trickle(server):
        with server.accept()[0] as caller, suppress(OSError):
            caller.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n")
            for _ in range(100):
                caller.sendall(b"x")
                time.sleep(0.1)

    with socket.create_server(("127.0.0.1", 0)) as server, closing(WebhookConnection()) as connection:
        threading.Thread(target=trickle, args=[server], daemon=True).start()
        reply = connection.post(f"http://127.0.0.1:{server.getsockname()[1]}/", b"{}", {})
    assert (reply.status, reply.text.startswith("No answer within")) == (None, True)


def test_a_connection_that_the_receiver_closed_is_opened_again(listener):
    with closing(WebhookConnection()) as connection:
        assert connection.post(listener.url, b"{}", {}).is_accepted
        listener.stop()
        assert connection.post(listener.url, b"{}", {}).text == "The connection was refused."
        listener.start()
        assert connection.post(listener.url, b"{}", {}).is_accepted


def test_https_checks_the_certificate_against_the_name(listener, tmp_path, monkeypatch):
    made = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout k -out c"
    subprocess.run(["openssl", *made.split()], cwd=tmp_path, check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(tmp_path / "c", tmp_path / "k")

    def post(host):
        with closing(WebhookConnection()) as connection:
            return connection.post(f"https://{host}:{secure.port}/", b"{}", {})

    with Listener(tls) as secure:
        assert "certificate" in post("localhost").text
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "c"))
        assert (post("localhost").is_accepted, "certificate" in post("127.0.0.1").text) == (True, True)
