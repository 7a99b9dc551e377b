"""Turn a request's token into a `Caller`, which DRF then offers as `request.auth`."""

import time
from datetime import UTC, datetime
from typing import Any

import msgspec
from django.http import HttpRequest
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from integrations.addresses import client_address, is_within, parse_networks
from integrations.api import sql
from integrations.credentials import token_digest
from integrations.refusal import Refusal
from integrations.tenancy import note_tenant


class Caller(msgspec.Struct, frozen=True):
    credential_id: int
    organization_id: int
    kind: str
    target_id: int
    scopes: list[str]
    rate_limit: int
    organization_limit: int

    @property
    def is_organization(self) -> bool:
        return self.kind == "organization"

    @property
    def owner_id(self) -> int:
        """The app or server that the caller acts for. A request cannot name a different one."""
        assert not self.is_organization
        return self.target_id

    @property
    def actor(self) -> str:
        return f"credential {self.credential_id}"


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Caller] | None:
        """Return the caller as DRF's `auth`. The user is None, because a credential is not a Django user."""
        row = _find_credential(request._request)
        if row is None:
            return None
        credential_id, organization_id, owner_id, app_id, scopes, rate_limit = row[:6]
        allowed, revoked, expires, retires, organization_limit, is_suspended = row[6:]
        if revoked:
            raise unauthorized("The credential is revoked.")
        if _has_passed(expires):
            raise unauthorized("The credential has expired.")
        if _has_passed(retires):
            raise unauthorized("The token was rotated, and its overlap is over.")
        if networks := parse_networks(allowed):
            address = client_address(request._request)
            if not is_within(address, networks):
                raise unauthorized(f"The address {address or '(unreadable)'} is not on the allowlist.")

        note_tenant(request._request, organization_id)
        if is_suspended:
            # A lobby keeps its results after a 503, and sends them again.
            raise Refusal(503, "suspended", "The host has suspended this organization.", retry_after=60)
        if owner_id is None:
            kind = "organization"
            target_id = organization_id
        else:
            kind = "server" if app_id else "app"
            target_id = owner_id
        return None, Caller(
            credential_id, organization_id, kind, target_id, scopes.split(), rate_limit, organization_limit
        )

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def token_of(request: HttpRequest) -> str:
    scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return str(token if scheme.lower() == "bearer" else request.META.get("HTTP_X_TMC_INTEGRATION", "")).strip()


def credential_id_of(request: HttpRequest) -> int | None:
    """The credential whose token was sent, even if it is invalid or authentication never ran."""
    if not hasattr(request, "credential_id"):
        _find_credential(request)
    return getattr(request, "credential_id", None)


def _find_credential(request: HttpRequest) -> Any:
    rows = sql.FIND_CALLER(token_digest(token_of(request)))
    request.credential_id = rows[0][0] if rows else None  # type: ignore[attr-defined]
    return rows[0] if rows else None


def caller_of(request: Request) -> Caller | None:
    return request.auth if isinstance(request.auth, Caller) else None


def unauthorized(cause: str = "") -> Refusal:
    """The body is the same for every cause, so that a thief learns nothing about a stolen token."""
    message = "The token is missing, unknown, revoked or expired, or is not allowed from this address."
    return Refusal(401, "unauthorized", message, for_admin=cause)


def _has_passed(moment: datetime | None) -> bool:
    return moment is not None and moment.replace(tzinfo=UTC).timestamp() <= time.time()
