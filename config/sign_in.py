from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied


class UnknownNames:
    """Fails a name that no user has without hashing its password, so that guessing names costs us next to nothing.

    Django hashes it to hide which names exist. The gateway does that instead, by holding every failure back alike.
    """

    def authenticate(self, request: Any, username: str | None = None, **credentials: Any) -> None:
        if username is not None and not User.objects.filter(username=username).exists():
            raise PermissionDenied
