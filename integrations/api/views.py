import time
from typing import Annotated

from msgspec import Meta

from integrations.api.authentication import Caller
from integrations.api.decoding import pattern
from integrations.api.endpoint import Endpoint, operation
from integrations.api.permissions import NO_SCOPE, HasScope
from integrations.api.wire import Account, Answer, Body, Query, Shape
from integrations.models import Owner, Scope
from integrations.player_keys import key_minter
from integrations.refusal import Refusal, invalid


class Target(Shape):
    kind: str
    id: int


class Me(Answer):
    integration_id: int
    owner_id: Annotated[int, Meta(description="The organization that holds the credential.")]
    scopes: list[str]
    target: Target
    rate_limit: int
    server_time: int


class MeView(Endpoint):
    """Check a token, and say whose it is."""

    required_scope = NO_SCOPE
    permission_classes = [HasScope]

    @operation(example={})
    def get(self, query: Query) -> Me:
        caller = self.caller
        return Me(
            integration_id=caller.credential_id,
            owner_id=caller.organization_id,
            scopes=caller.scopes,
            target=Target(caller.kind, caller.target_id),
            rate_limit=caller.rate_limit,
            server_time=int(time.time()),
        )


class KeysRequest(Body):
    accounts: Annotated[list[Account], Meta(max_length=100)]
    scope: Annotated[str, pattern(r"^(app|server):[0-9]{1,18}$", "must look like app:7 or server:412")] | None = None


class Keys(Answer):
    keys: dict[str, str]


class PlayerKeysView(Endpoint):
    """Turn account ids into player keys.

    An organization's credential also says for which of its apps or servers, with a `scope` such as `app:7`.
    """

    required_scope = Scope.PLAYER_KEYS
    permission_classes = [HasScope]

    @operation(example={"accounts": ["76561198000000001"]})
    def post(self, body: KeysRequest) -> Keys:
        mint = key_minter(_key_scope(self.caller, body.scope))
        return Keys({account: mint(account) for account in body.accounts})


def _key_scope(caller: Caller, asked: str | None) -> str:
    if not caller.is_organization:
        own = f"{caller.kind}:{caller.owner_id}"
        if asked not in (None, own):
            raise Refusal(403, "wrong_credential", "Only an organization's credential may name another scope.")
        return own
    if asked is None:
        raise invalid("scope", "is required with an organization's credential")
    owner = Owner.objects.filter(organization=caller.organization_id, id=int(asked.partition(":")[2])).first()
    if owner is None or owner.key_scope != asked:
        raise Refusal(404, "no_scope", "This organization has no such scope.")
    return asked
