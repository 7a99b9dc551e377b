"""Fixtures for installations and their databases. Migrating takes seconds, so each run does it once, and copies."""

import fcntl
import json
import shutil
from functools import partial
from pathlib import Path

import pytest
from django.conf import settings

from benchmarks.harness.instance import Instance
from benchmarks.harness.postgres import new_database
from tests.settings import POSTGRESQL_URL


@pytest.fixture(scope="session")
def new_empty_instance(tmp_path_factory):
    """Make an instance whose database has no tables, for a test of a first start, a restore or an upgrade."""

    def make(*, on_postgresql=bool(POSTGRESQL_URL), **options):
        url = new_database(POSTGRESQL_URL) if on_postgresql else ""
        return Instance(tmp_path_factory.mktemp("instance"), url, **options)

    return make


@pytest.fixture(scope="session")
def copy_instance(tmp_path_factory):
    """Make an instance with a copy of the database and the secrets of another, which must not be running."""

    def copy(source, **options):
        folder = tmp_path_factory.mktemp("instance")
        shutil.copytree(source.folder / "data", folder / "data")
        url = ""
        if source.database_url:
            url = new_database(POSTGRESQL_URL, template=source.database_url.rpartition("/")[2])
        return Instance(folder, url, **options)

    return copy


@pytest.fixture(scope="session")
def template(tmp_path_factory, worker_id):
    """`template(name, prepare)` returns an instance to copy. One worker prepares it for all, as that takes seconds."""
    folder = tmp_path_factory.getbasetemp()
    shared = folder if worker_id == "master" else folder.parent

    def find_or_make(name, prepare):
        with (shared / f"template-{name}").open("a+") as note:
            fcntl.flock(note, fcntl.LOCK_EX)
            note.seek(0)
            if made := note.read():
                path, database_url = json.loads(made)
                return Instance(Path(path), database_url)
            instance = prepare()
            json.dump([str(instance.folder), instance.database_url], note)
            return instance

    return find_or_make


@pytest.fixture(scope="session")
def new_instance(new_empty_instance, template, copy_instance):
    """Make an instance that has its tables and nothing else."""

    def migrate():
        instance = new_empty_instance()
        instance.run("migrate")
        (instance.folder / "data" / "secret_key").unlink()
        return instance

    return partial(copy_instance, template("empty", migrate))


@pytest.fixture(scope="session")
def django_db_modify_db_settings(new_instance):
    """Give pytest-django a copy too. On SQLite it is a file, so that threads really contend for its write lock."""
    instance = new_instance()
    name = instance.database_url.rpartition("/")[2] or str(instance.folder / "data" / "ladderkeep.sqlite3")
    settings.DATABASES["default"]["TEST"]["NAME"] = name


@pytest.fixture(scope="session")
def django_db_keepdb():
    return True
