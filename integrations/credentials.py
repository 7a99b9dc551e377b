import hashlib
import secrets
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from integrations import database
from integrations.models import DEFAULT_RATE_LIMIT, Credential, Organization, Owner, Token
from integrations.refusal import UserError
from integrations.times import to_datetime

# The name of the credential that the first run makes.
FIRST_CREDENTIAL = "First lobby"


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
    """Store a token's digest and return the token. It cannot be read back later."""
    token = f"tmci_{secrets.token_hex(32)}"
    Token.objects.create(digest=token_digest(token), credential=credential)
    return token


def rotate_credential(credential: Credential, *, overlap: timedelta, valid_for: timedelta | None = None) -> str:
    """Return a new token. Earlier ones work for `overlap` at most, and never past the expiry that they had.

    The credential keeps its expiry, unless `valid_for` gives it a new one.
    """
    with database.write():
        credential.refresh_from_db(from_queryset=Credential.objects.select_for_update())
        if credential.status == "revoked" or (credential.status == "expired" and valid_for is None):
            raise UserError(f"This credential is {credential.status}, so no token of it would work.")
        now = timezone.now()
        end = credential.limit_to_expiry(now + overlap)
        credential.tokens.filter(Q(retires_at=None) | Q(retires_at__gt=end)).update(retires_at=end)
        if valid_for is not None:
            credential.expires_at = now + valid_for
            credential.save(update_fields=["expires_at"])
        return mint_token(credential)


def end_old_tokens(credential: Credential) -> None:
    with database.write():
        credential.tokens.filter(retires_at__gt=timezone.now()).update(retires_at=timezone.now())


def revoke_credential(credential: Credential) -> None:
    with database.write():
        Credential.objects.filter(pk=credential.pk, revoked_at=None).update(revoked_at=timezone.now())


def last_contact(admitted_at: int | None, refused_at: datetime | None) -> datetime | None:
    """A refused request counts as contact too."""
    admitted = to_datetime(admitted_at) if admitted_at else None
    return max((moment for moment in (admitted, refused_at) if moment), default=None)
