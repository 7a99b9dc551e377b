from typing import Any

from integrations.commands import InstalledCommand


class Command(InstalledCommand):
    help = "Bring the database up to this version now. Otherwise serve does so when it starts."

    def run(self, **options: Any) -> None:
        # Every command prepares the database before it runs.
        self.stdout.write("The database is up to date.")
