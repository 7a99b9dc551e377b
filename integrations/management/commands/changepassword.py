from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.contrib.auth.models import User

from integrations.audit import COMMAND_LINE, audit_account


class Command(changepassword.Command):
    def handle(self, *args: Any, **options: Any) -> str | None:
        message = super().handle(*args, **options)
        if user := User.objects.filter(username=options["username"]).first():
            audit_account(user, COMMAND_LINE, f"Set a new password for {user}.")
        return message
