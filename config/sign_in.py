from typing import Any

from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError


class UnknownNames:
    """Fails a name that no user has without hashing its password, so that guessing names costs us next to nothing.

    Django hashes it to hide which names exist. The gateway does that instead, by holding every failure back alike.
    """

    def authenticate(self, request: Any, username: str | None = None, **credentials: Any) -> None:
        if username is not None and not User.objects.filter(username=username).exists():
            raise PermissionDenied


class NewPassword:
    """A password validator, which Django also tells of each change, from the admin or from `changepassword`."""

    def validate(self, password: str, user: User | None = None) -> None:
        if user and user.pk and user.check_password(password):
            raise ValidationError("This is the password that it has now.", code="password_unchanged")

    def password_changed(self, password: str, user: User) -> None:
        """Those who were locked out were guessing another password."""
        AccessAttempt.objects.filter(username=user.get_username()).delete()

    def get_help_text(self) -> str:
        return "A changed password can’t be the same as the old one."
