import gc
import os
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count

import pytest
from django.core.cache import cache
from django.db import connection, transaction
from django.db.models.signals import pre_save
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from integrations import database
from integrations.api import rate_limit
from integrations.garbage import collect_garbage_less_often
from integrations.models import Credential
from integrations.times import from_datetime
from playlists.models import Playlist
from ratings.corrections.rebuild.building import Build
from ratings.jobs import leases
from tests.support.admin import signed_in_staff
from tests.support.factories import AppFactory
from tests.support.lobby import Lobby
from tests.support.marks import half_of, only_once, uses_database

pytest_plugins = ["tests.support.instances"]

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _credential_ids_never_repeat():
    """As in production. A process counts requests and refusals by credential, and outlives each test's rollback."""
    ids = count(1)

    def number(instance, **_):
        instance.pk = instance.pk or next(ids)

    pre_save.connect(number, sender=Credential)
    yield
    pre_save.disconnect(number, sender=Credential)


@pytest.fixture(autouse=True)
def _empty_cache():
    rate_limit._budgets.clear()
    cache.clear()


@pytest.fixture(autouse=True)
def _no_heartbeat_beside_a_tests_transaction(request, monkeypatch):
    """Its thread could not see the job, and on SQLite would wait 5 s for the lock that the test holds."""
    marker = request.node.get_closest_marker("django_db")
    if "transactional_db" not in request.fixturenames and not (marker and marker.kwargs.get("transaction")):
        monkeypatch.setattr(leases, "HEARTBEAT_SECONDS", 3600)


@pytest.fixture(scope="session")
def shared_rows(django_db_setup, django_db_blocker):
    """Let a module's fixture write rows once for all of its tests, as Django's `setUpTestData` does.

    `with shared_rows(build) as built` calls `build` in a transaction that is rolled back when the block ends. Each test
    still asks for `db`, which rolls its own changes back. The module must have no test with `transaction=True`.
    """

    @contextmanager
    def share(build):
        with django_db_blocker.unblock(), transaction.atomic():
            yield build()
            transaction.set_rollback(True)

    return share


@pytest.fixture
def new_tables(db):
    """Make the query planner see the tables of `ratings` as in a new database. Ask for it before writing any row.

    Earlier tests leave sizes behind. Autovacuum sees none of a test's rows, and would report the tables as empty.
    TRUNCATE also locks it out until the test ends.
    """
    if connection.vendor == "postgresql":
        tables = [name for name in connection.introspection.table_names() if name.startswith("ratings_")]
        with connection.cursor() as cursor:
            cursor.execute(f"TRUNCATE {', '.join(tables)} CASCADE")
            cursor.execute("DELETE FROM pg_statistic WHERE starelid = ANY(%s::regclass[])", [tables])


@pytest.fixture
def new_lobby(db):
    def make(**playlist):
        lobby = Lobby(AppFactory())
        lobby.define(**playlist)
        return lobby

    return make


@pytest.fixture
def lobby(new_lobby):
    """With every scope, and a default playlist called "ranked"."""
    return new_lobby()


@pytest.fixture
def organization(lobby):
    """A caller with the credential of the lobby's organization."""
    return Lobby(None, organization=lobby.owner.organization)


@pytest.fixture
def tenant(lobby):
    return lobby.owner.organization


@pytest.fixture
def staff_of(db):
    return signed_in_staff


@pytest.fixture
def staff(lobby, staff_of):
    return staff_of(lobby)


@pytest.fixture
def travel(monkeypatch):
    """Move the ledger's clock into the future. A filing is dated after its playlist's watermark, so it follows."""

    def to(*date, playlists=Playlist.objects):
        at = from_datetime(datetime(*date, tzinfo=UTC))
        monkeypatch.setattr(database, "clock", lambda: at)
        playlists.update(watermark=at)

    return to


@pytest.fixture
def midway(monkeypatch):
    """Run something once, when the next generation has been written and before it is published."""

    def plan(action):
        original = Build.catch_up

        def then_act(build, *arguments):
            monkeypatch.setattr(Build, "catch_up", original)
            replayed = original(build, *arguments)
            action()
            return replayed

        monkeypatch.setattr(Build, "catch_up", then_act)

    return plan


def pytest_addoption(parser):
    parser.addoption(
        "--half",
        choices=["first", "second", "both"],
        default="both",
        help="For a run on each database. The first half runs every test once, and the second on its other database.",
    )


def pytest_collection_modifyitems(config, items):
    for test in items:
        if not uses_database(test):
            test.add_marker(only_once)
    half = config.getoption("half")
    if half != "both":
        config.hook.pytest_deselected(items=[test for test in items if half_of(test) != half])
        items[:] = [test for test in items if half_of(test) == half]


def pytest_xdist_auto_num_workers():
    """One more than the cores, because many tests wait for a server or a browser."""
    return os.cpu_count() + 1


def pytest_collection_finish():
    """Keep the garbage collector from scanning every module and test again at each full collection."""
    gc.freeze()
    collect_garbage_less_often()
