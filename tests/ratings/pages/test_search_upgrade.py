"""Names that an earlier release indexed are found after an upgrade."""

from importlib import import_module

from django.db import connection
from django.db.migrations.loader import MigrationLoader

from ratings.models import NameTerm, Player

NAMES = ["مُحَمَّد عَلِيّ", "דָּוִד", "José Lee", "山田 太郎"]


def index():
    return sorted(Player.objects.values_list("name", "search_name")), sorted(NameTerm.objects.values_list("pk"))


def test_the_migrations_index_a_name_as_a_filing_does(lobby):
    lobby.post("player/names", {"names": {f"key-{number}": name for number, name in enumerate(NAMES)}})
    as_filed = index()
    loader = MigrationLoader(connection)
    [latest] = [name for app, name in loader.disk_migrations if app == "ratings" and name.endswith("_vowel_marks")]
    apps = loader.project_state(("ratings", latest)).apps

    NameTerm.objects.all().delete()
    import_module("ratings.migrations.0006_name_search").index_names(apps, connection.schema_editor())
    assert Player.objects.get(name="דָּוִד").search_name == "david"
    import_module(f"ratings.migrations.{latest}").index_without_marks(apps, connection.schema_editor())
    assert index() == as_filed
