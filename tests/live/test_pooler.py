"""Through a real PgBouncer on loopback, as hosted databases often hand it out."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest

from benchmarks.harness.instance import OWNER, Client, wait_for
from benchmarks.harness.postgres import UNPRIVILEGED_USER, free_port
from tests.support.lobby import match
from tests.support.marks import needs_postgresql

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
# What a server with one worker can need.
ENOUGH = 35

pytestmark = [
    pytest.mark.slow,
    needs_postgresql,
    pytest.mark.skipif(not PGBOUNCER and not os.environ.get("REQUIRE_EVERYTHING"), reason="PgBouncer is not installed"),
]


def answers(url):
    with suppress(psycopg.OperationalError), psycopg.connect(url):
        return True
    return False


@contextmanager
def through_a_pooler(instance, **settings):
    """Point the instance at a PgBouncer in front of its database, and yield the pooler's URL."""
    direct, port = urlsplit(instance.database_url), free_port()
    pooled = direct._replace(netloc=f"{direct.username}:{direct.password}@127.0.0.1:{port}").geturl()
    with tempfile.TemporaryDirectory(prefix="ladderkeep-pooler-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "users").write_text(f'"{direct.username}" "{direct.password}"\n')
        settings |= {
            "listen_addr": "127.0.0.1",
            "listen_port": port,
            "unix_socket_dir": "",
            "auth_file": folder / "users",
        }
        lines = ["[databases]", f"* = host={direct.hostname} port={direct.port}", "[pgbouncer]"]
        (folder / "pgbouncer.ini").write_text(
            "\n".join([*lines, *(f"{key} = {value}" for key, value in settings.items())])
        )
        account = {"user": UNPRIVILEGED_USER, "extra_groups": []} if os.geteuid() == 0 else {}
        with subprocess.Popen([PGBOUNCER, "-q", folder / "pgbouncer.ini"], **account) as pooler:
            try:
                wait_for(lambda: answers(pooled), "PgBouncer")
                instance.environment["DATABASE_URL"] = pooled
                yield pooled
            finally:
                pooler.kill()


def refusal_to_serve(instance):
    done = instance.run("serve", "--port", free_port(), "--workers", 1, check=False)
    [sentence] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (1, "")
    return sentence


@pytest.mark.parametrize(
    "settings",
    [{"default_pool_size": 1}, {"default_pool_size": 50}, {"min_pool_size": 2, "server_round_robin": 1}],
    ids=["a pool of one", "a large pool", "round robin"],
)
def test_transaction_mode_is_refused_in_one_sentence_and_leaves_nothing_behind(new_empty_instance, settings):
    instance = new_empty_instance()
    with through_a_pooler(instance, pool_mode="transaction", **settings) as pooled:
        for _ in range(2):
            assert "direct address or a pooler in session mode" in refusal_to_serve(instance)
        assert "transaction mode" in instance.run("restore", "any.zip", check=False).stderr
        with psycopg.connect(pooled) as connection:
            left = connection.execute("""
                SELECT (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()),
                    (SELECT count(*) FROM pg_prepared_statements),
                    current_setting('jit'), to_regclass('django_migrations')
            """).fetchone()
    assert left == (0, 0, "on", None)


def test_a_small_pool_in_session_mode_is_refused_with_the_size_that_is_needed(new_empty_instance):
    instance = new_empty_instance()
    with through_a_pooler(instance, pool_mode="session", default_pool_size=20):
        assert f"only 20 of the {ENOUGH} connections" in refusal_to_serve(instance)


def test_session_mode_works_and_a_pool_that_others_fill_gives_a_503_and_a_log_line(new_empty_instance):
    instance = new_empty_instance()
    with through_a_pooler(instance, pool_mode="session", default_pool_size=ENOUGH) as pooled:
        token = instance.token()
        with instance.serving(workers=1) as server, Client(server.port, token) as client, ExitStack() as others:
            client.ok("rating/define", {"playlists": [{"id": "ranked"}]})
            client.ok("rating/submit", match("a", "b", matchId="one"))
            client.finish(
                client.ok("rating/void", {"playlist": "ranked", "matchId": "one", "reason": "A test."})["job"]
            )
            assert "clean" in instance.run("verify", *OWNER).stdout

            for _ in range(ENOUGH):
                # Each takes a connection of the pool or, once there is none, waits for one.
                others.enter_context(closing(psycopg.connect(pooled))).pgconn.send_query(b"SELECT 1")
            # No thread of the pages has a connection yet.
            assert client.send("GET", "/")[0] == 503
            assert "its pool is too small" in server.new_log_lines()
            others.close()
            assert client.send("GET", "/")[0] == 200
