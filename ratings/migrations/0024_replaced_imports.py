from collections import defaultdict
from typing import Any

from django.db import migrations


def list_replaced_imports(apps: Any, schema_editor: Any) -> None:
    """An import used to name the first import of its file, as its series. It now lists those that it replaced."""
    by_series: dict[int, list[int]] = defaultdict(list)
    for an_import in apps.get_model("ratings", "Correction").objects.filter(kind="import").order_by("job", "id"):
        earlier = by_series[an_import.arguments.get("series") or an_import.pk]
        an_import.arguments = {"file": an_import.arguments.get("file", ""), "replaces": list(earlier)}
        an_import.save(update_fields=["arguments"])
        earlier.append(an_import.pk)


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0023_plain_help"),
    ]

    operations = [
        migrations.RunPython(list_replaced_imports),
    ]
