"""The `ladderkeep` command."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    # An export is UTF-8 whatever the locale, and so is a name in a report.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    execute_from_command_line(sys.argv)


if __name__ == "__main__":
    main()
