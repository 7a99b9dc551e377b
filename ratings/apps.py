from importlib import import_module

from django.apps import AppConfig


class RatingsConfig(AppConfig):
    name = "ratings"

    def ready(self) -> None:
        # Defining a kind of correction registers it.
        import_module("ratings.transfer.imports.kinds")
        import_module("ratings.transfer.seeds.kinds")
