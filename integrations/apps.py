from django.apps import AppConfig
from django.core.signals import request_started
from django.db.backends.signals import connection_created

from integrations import database


class IntegrationsConfig(AppConfig):
    name = "integrations"
    verbose_name = "Organizations and access"

    def ready(self) -> None:
        connection_created.connect(database.configure)
        request_started.connect(database.drop_dead_connection)
