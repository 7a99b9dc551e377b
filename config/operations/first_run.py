import secrets

from django.contrib.auth.models import User

from integrations import database
from integrations.credentials import issue_credential
from integrations.models import Installation, Scope
from integrations.owners import ensure_organization, ensure_owner

WELCOME = """
Welcome to Ladderkeep. The password and the token are shown only this once.

  Admin:     {url}/admin/
  Username:  admin
  Password:  {password}
  Token:     {token}

Declare a playlist, then file a match:

curl -sS {api}/rating/define {headers} -d '{{"playlists":[{{"id":"duel","name":"Duel"}}]}}'

curl -sS {api}/rating/submit {headers} -d '{match}'
"""
FIRST_MATCH = '{"playlist":"duel","matchId":"first","sides":[[{"player":"p1"}],[{"player":"p2"}]],"placements":[1,2]}'


def welcome(url: str) -> str | None:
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
            name="First lobby",
        )
    return WELCOME.format(
        url=url,
        api=f"{url}/api/integration/v1",
        headers=f"-H 'Authorization: Bearer {token}' -H 'Content-Type: application/json'",
        password=password,
        token=token,
        match=FIRST_MATCH,
    )
