import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError, connection

from integrations import database
from integrations.models import Organization
from tests.support.marks import needs_sqlite

pytestmark = [needs_sqlite, pytest.mark.django_db(transaction=True)]


def add(slug):
    Organization.objects.create(slug=slug, name=slug)
    if slug == "bad":
        raise ValueError(slug)
    return slug, threading.get_ident()


def in_a_group(slug):
    try:
        return database.commit_in_a_group(1, lambda: add(slug))
    finally:
        connection.close()


def queued_behind_a_write(*slugs, seconds=0.3):
    with ThreadPoolExecutor(len(slugs)) as pool, database.write():
        outcomes = [pool.submit(in_a_group, slug) for slug in slugs]
        time.sleep(seconds)
    return outcomes


def stored():
    return sorted(Organization.objects.values_list("slug", flat=True))


def test_those_who_wait_together_are_served_by_one_thread_and_each_get_their_own_answer():
    slugs, threads = zip(*(each.result() for each in queued_behind_a_write("a", "b", "c")), strict=True)
    assert list(slugs) == stored() == ["a", "b", "c"]
    assert len(set(threads)) == 1


@pytest.mark.parametrize("slugs", [("bad", "a", "b"), ("a", "bad", "b"), ("a", "b", "bad")])
def test_one_that_fails_gets_its_error_alone_and_leaves_nothing(slugs):
    outcomes = dict(zip(slugs, queued_behind_a_write(*slugs), strict=True))
    assert isinstance(outcomes.pop("bad").exception(), ValueError)
    assert [each.result()[0] for each in outcomes.values()] == stored() == ["a", "b"]


def test_one_that_gave_up_waiting_is_not_run_by_a_later_group(settings):
    settings.LOCK_TIMEOUT_SECONDS = 0
    with ThreadPoolExecutor(2) as pool, database.write():
        errors = [each.exception() for each in [pool.submit(in_a_group, slug) for slug in "ab"]]
    assert {type(error) for error in errors} == {OperationalError}
    in_a_group("later")
    assert stored() == ["later"]
