from django.apps import AppConfig


class ProjectConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        from config.operations.upgrading import replay_what_migrations_dropped
        from integrations.installation.preparing import migrated

        migrated.connect(replay_what_migrations_dropped)
