from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from integrations.models import Owner
from tests.support.api import me
from tests.support.lobby import stored_rows, succeeded


def issue():
    arguments = ["--org=acme", "--app=arena", "--server=eu", "--scope=RATING_READ", "--rate-limit=7"]
    call_command("issue_credential", *arguments, stdout=(output := StringIO()))
    return output.getvalue()


def test_each_run_prints_only_a_working_token(db, client):
    for _ in range(2):
        answer = succeeded(me(client, issue().removesuffix("\n")))
        assert (answer["target"]["kind"], answer["scopes"], answer["rateLimit"]) == ("server", ["RATING_READ"], 7)


def test_it_creates_only_the_owners_that_are_missing(db):
    for _ in range(2):
        issue()
    assert sorted(map(str, Owner.objects.all())) == ["acme / arena", "acme / arena / eu"]


def test_a_bad_slug_is_refused_and_creates_nothing(db):
    with pytest.raises(CommandError, match="'my app' must be"):
        call_command("issue_credential", "--org=acme", "--app=my app", "--scope=RATING_READ")
    assert not stored_rows()["integrations.Organization"]
