import secrets

from django.contrib.auth.models import User

from integrations import database
from integrations.credentials import FIRST_CREDENTIAL, issue_credential
from integrations.first_match import first_match_lines
from integrations.models import Installation, Scope
from integrations.owners import ensure_organization, ensure_owner

WELCOME = """
Welcome to Ladderkeep. The password and the token are shown only this once.

  Admin:     {admin}
  Username:  admin
  Password:  {password}
  Token:     {token}

Declare a playlist, then file a match:

{first_match}
"""


def welcome(url: str, admin_url: str) -> str | None:
    """Create the first admin and a credential, unless there is a user already."""
    with database.write():
        # The row lock lets just one of several servers that start together do this.
        installation = Installation.objects.select_for_update().get()
        if User.objects.exists():
            return None
        password = secrets.token_hex(10)
        installation.one_time_password_hash = User.objects.create_superuser("admin", password=password).password
        installation.save()
        organization = ensure_organization("default")
        _, token = issue_credential(
            organization=organization,
            owner=ensure_owner(organization, app="game"),
            scopes=[Scope.RATING_READ, Scope.RATING_WRITE],
            name=FIRST_CREDENTIAL,
        )
    return WELCOME.format(admin=admin_url, password=password, token=token, first_match=first_match_lines(url, token))
