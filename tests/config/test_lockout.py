import pytest
from django.test import Client

from tests.support.factories import StaffFactory
from tests.support.lobby import stored_rows


def sign_in(user, password="correct horse", address="127.0.0.1"):
    form = {"username": user.username, "password": password}
    return Client().post("/admin/login/", form, REMOTE_ADDR=address).status_code


@pytest.fixture
def guessed(db):
    user = StaffFactory()
    for _ in range(5):
        sign_in(user, "guess")
    return user


def test_the_fifth_failure_locks_out(db):
    user = StaffFactory()
    assert [sign_in(user, "guess") for _ in range(5)] == [200, 200, 200, 200, 429]


def test_a_lockout_holds_against_the_right_password(guessed):
    assert sign_in(guessed) == 429


def test_a_lockout_spares_other_names(guessed):
    assert sign_in(StaffFactory()) == 302


def test_a_lockout_spares_other_addresses(guessed):
    assert sign_in(guessed, address="127.0.0.2") == 302


def test_guesses_during_a_lockout_store_nothing_more(guessed):
    before = len(repr(stored_rows()))
    for _ in range(30):
        sign_in(guessed, "guess")
    assert len(repr(stored_rows())) < before + 20


def test_a_new_password_lifts_a_lockout(guessed):
    guessed.set_password("a ladder of my own")
    guessed.save()
    assert sign_in(guessed, "a ladder of my own") == 302
