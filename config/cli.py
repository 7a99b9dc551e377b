import os
import sys
import textwrap

from django.core.management import ManagementUtility, get_commands, load_command_class

from integrations.garbage import collect_garbage_less_often
from integrations.version import our_version

OUR_APPS = ("config", "integrations", "playlists", "ratings")


class CommandLine(ManagementUtility):
    """Run any management command, but list only Ladderkeep's own in its help."""

    def execute(self) -> None:
        # Django would print its own version.
        if self.argv[1:] in (["--version"], ["version"]):
            print(f"Ladderkeep {our_version()}")
        else:
            super().execute()

    def main_help_text(self, commands_only: bool = False) -> str:
        commands = {name: app for name, app in sorted(get_commands().items()) if app in OUR_APPS}
        if commands_only:
            return "\n".join(commands)
        lines = ["Usage: ladderkeep COMMAND [OPTIONS]", "", "Commands:"]
        for name, app in commands.items():
            summary = load_command_class(app, name).help
            lines.append(textwrap.fill(f"  {name:18}{summary}", width=120, subsequent_indent=" " * 20))
        return "\n".join([*lines, "", "Run 'ladderkeep COMMAND --help' to see a command's options."])


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    # Exports and reports are written as UTF-8, whatever the locale is.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    collect_garbage_less_often()
    CommandLine(sys.argv).execute()


if __name__ == "__main__":
    main()
