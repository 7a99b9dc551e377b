from typing import Any

from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError


class UnknownNames:
    """Reject an unknown user name without hashing the password, so that guessing names costs us almost nothing.

    Django hashes it to hide which names exist. The gateway does that instead, by delaying every failure equally.
    """

    def authenticate(self, request: Any, username: str | None = None, **credentials: Any) -> None:
        if username is not None and not User.objects.filter(username=username).exists():
            raise PermissionDenied


class NewPassword:
    """Refuse an unchanged password. Django also reports each change here, from the admin or `changepassword`."""

    def validate(self, password: str, user: User | None = None) -> None:
        if user and user.pk and user.check_password(password):
            raise ValidationError("The new password must differ from the current one.", code="password_unchanged")

    def password_changed(self, password: str, user: User) -> None:
        """Lift the user's lockouts, because those failed attempts were against the old password."""
        AccessAttempt.objects.filter(username=user.get_username()).delete()

    def get_help_text(self) -> str:
        return "If you have had a password here, the new one must differ from it."
