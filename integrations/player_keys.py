"""A player key is a pseudonym for an account. It is stable for one owner, and cannot be linked across owners."""

import hmac
import re
from base64 import urlsafe_b64encode
from collections.abc import Callable

from django.conf import settings

from integrations.models import Installation
from integrations.refusal import unavailable


def key_minter(key_scope: str) -> Callable[[str], str]:
    """Return a function that turns an account id into its key. It checks the secret first, so no key can be wrong."""
    check_secret()
    return lambda account: urlsafe_b64encode(_sign(f"{key_scope}\x1f{account}")).decode()[:22]


def looks_minted(key: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9_-]{22}", key)) and key not in (key.lower(), key.upper())


def digest(text: str) -> str:
    """A digest that nobody can compute, or test a guess against, without the secret."""
    return _sign(text).hex()[:32]


def has_right_secret() -> bool:
    others = Installation.objects.exclude(player_key_fingerprint=secret_fingerprint())
    return bool(settings.PLAYER_KEY_SECRET) and not others.exists()


def check_secret() -> None:
    if not has_right_secret():
        raise unavailable(
            "The player key secret is missing, or is not the one this database was made with and would rename every "
            "player. Put player_key_secret back in the data folder, or run `ladderkeep recover_secret`."
        )


def secret_fingerprint(secret: str = "") -> str:
    return _sign("fingerprint", secret).hex()


def _sign(message: str, secret: str = "") -> bytes:
    return hmac.digest((secret or settings.PLAYER_KEY_SECRET).encode(), message.encode(), "sha256")
