import os
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import OperationalError

from integrations import database
from integrations.installation.preparing import prepare_database
from integrations.refusal import UserError


class InstalledCommand(BaseCommand):
    """Run on a migrated database, and report a `UserError` as one line and exit status 1."""

    requires_system_checks: list[str] = []
    # Whether the command may be the first to use a database.
    may_install = False

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            self.prepare(options)
            self.run(**options)
        except UserError as error:
            raise CommandError(error.message) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        except BrokenPipeError:
            # The program that was reading our output, such as `head`, has stopped.
            os._exit(1)
        except OperationalError as error:
            cause = "is out of disk space" if database.is_out_of_space(error) else "does not answer"
            raise CommandError(f"The database {cause}: {error}") from error

    def prepare(self, options: dict[str, Any]) -> None:
        prepare_database(may_install=self.may_install)

    def run(self, *args: Any, **options: Any) -> None:
        raise NotImplementedError


def add_owner_arguments(parser: ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument("--org", metavar="SLUG", required=required, help="the organization")
    parser.add_argument("--app", metavar="SLUG", required=required, help="one of its apps")
    parser.add_argument("--server", metavar="SLUG", help="one of that app's servers")
