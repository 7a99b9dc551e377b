"""Issuing, rotating and revoking credentials."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from integrations import database
from integrations.models import DEFAULT_RATE_LIMIT, Credential, Organization, Owner, Token
from integrations.refusal import UserError


def token_digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def issue_credential(
    *,
    organization: Organization,
    owner: Owner | None,
    scopes: Iterable[str],
    name: str,
    rate_limit: int = DEFAULT_RATE_LIMIT,
) -> tuple[Credential, str]:
    with database.write():
        credential = Credential.objects.create(
            organization=organization,
            owner=owner,
            scopes=" ".join(sorted(set(scopes))),
            name=name,
            rate_limit=rate_limit,
        )
        return credential, mint_token(credential)


def mint_token(credential: Credential) -> str:
    """The only time that a token exists outside its holder's hands."""
    token = f"tmci_{secrets.token_hex(32)}"
    Token.objects.create(digest=token_digest(token), credential=credential)
    return token


def rotate_credential(credential: Credential, *, overlap: timedelta) -> str:
    """Return a new token. Earlier ones work for `overlap` at most."""
    with database.write():
        if Credential.objects.select_for_update().get(pk=credential.pk).revoked_at:
            raise UserError("A revoked credential cannot be rotated. Issue a new one.")
        end = timezone.now() + overlap
        credential.tokens.filter(Q(retires_at=None) | Q(retires_at__gt=end)).update(retires_at=end)
        return mint_token(credential)


def revoke_credential(credential: Credential) -> None:
    with database.write():
        Credential.objects.filter(pk=credential.pk, revoked_at=None).update(revoked_at=timezone.now())
