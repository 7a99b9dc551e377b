"""Pseudonyms for accounts: stable within an owner's key scope, and unlinkable across scopes."""

import hmac
from base64 import urlsafe_b64encode

from django.conf import settings


def mint_key(key_scope: str, account: str) -> str:
    return urlsafe_b64encode(_sign(f"{key_scope}\x1f{account}")).decode()[:22]


def secret_fingerprint() -> str:
    return _sign("fingerprint").hex()


def _sign(message: str) -> bytes:
    return hmac.digest(settings.PLAYER_KEY_SECRET.encode(), message.encode(), "sha256")
