import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError, connection
from django.test import Client

from integrations import database
from integrations.models import Organization
from tests.support.jobs import run_waiting_jobs
from tests.support.lobby import API, match
from tests.support.marks import needs_sqlite

pytestmark = pytest.mark.django_db(transaction=True)


def add(slugs):
    Organization.objects.bulk_create(Organization(slug=slug, name=slug) for slug in slugs)
    if "bad" in slugs:
        raise ValueError(slugs)
    return [(slug, len(slugs)) for slug in slugs]


def in_a_group(slug):
    try:
        return database.commit_in_a_group(1, slug.startswith("other"), slug, add)
    finally:
        connection.close()


def queued_behind_a_write(*slugs, seconds=0.3):
    with ThreadPoolExecutor(len(slugs)) as pool, database.owner_transaction(1, exclusive=True):
        outcomes = [pool.submit(in_a_group, slug) for slug in slugs]
        time.sleep(seconds)
    return outcomes


def stored():
    return sorted(Organization.objects.values_list("slug", flat=True))


def test_those_of_a_kind_who_wait_together_share_one_call_and_each_get_their_own_answer():
    outcomes = queued_behind_a_write("a", "b", "other", "c")
    assert [each.result() for each in outcomes] == [("a", 3), ("b", 3), ("other", 1), ("c", 3)]
    assert stored() == ["a", "b", "c", "other"]


@pytest.mark.parametrize("slugs", [("bad", "a", "b"), ("a", "bad", "b"), ("a", "b", "bad")])
def test_one_that_fails_gets_its_error_alone_and_leaves_nothing(slugs):
    outcomes = dict(zip(slugs, queued_behind_a_write(*slugs), strict=True))
    assert isinstance(outcomes.pop("bad").exception(), ValueError)
    assert [each.result()[0] for each in outcomes.values()] == stored() == ["a", "b"]


@needs_sqlite
def test_one_that_gave_up_waiting_is_not_run_by_a_later_group(settings):
    settings.LOCK_TIMEOUT_SECONDS = 0
    with ThreadPoolExecutor(2) as pool, database.write():
        errors = [each.exception() for each in [pool.submit(in_a_group, slug) for slug in "ab"]]
    assert {type(error) for error in errors} == {OperationalError}
    in_a_group("later")
    assert stored() == ["later"]


def test_matches_that_wait_together_are_answered_as_if_each_had_come_alone(lobby):
    """Among them are one match twice, a late result, and a nonce that was spent."""
    lobby.play("a", "b", nonce="spent")
    once = match("a", "c", nonce="once")
    good = [match("a", "b"), match("b", "new"), once]
    late = match("a", "b", playedAt=time.time() - 60)

    def send(body):
        try:
            return Client(headers={"Authorization": f"Bearer {lobby.token}"}).post(
                f"{API}rating/submit", body, content_type="application/json"
            )
        finally:
            connection.close()

    def together(bodies):
        with ThreadPoolExecutor(len(bodies)) as pool, database.owner_transaction(lobby.owner.pk, exclusive=True):
            answers = [pool.submit(send, body) for body in bodies]
            time.sleep(0.5)
        return [answer.result().json() for answer in answers]

    answers = together(good)
    assert [sorted(answer["changes"]) for answer in answers] == [["a", "b"], ["b", "new"], ["a", "c"]]
    resent, waits, refused, filed = together([once, late, match("c", "b", nonce="spent"), match("c", "new")])
    assert (resent["duplicate"], "job" in waits, refused["code"], filed["ok"]) == (True, True, "nonce_reused", True)
    run_waiting_jobs()
    assert (lobby.playlist().entries.count(), lobby.differences()) == (6, [])
