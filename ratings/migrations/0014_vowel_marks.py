"""Index again the names that have Hebrew or Arabic vowel marks, which a search now ignores."""

import re
import unicodedata
from typing import Any

from django.db import migrations

from ratings.models.names import fold, search_terms

# This is a copy, so that the migration does the same whatever later searches ignore.
VOWEL_MARKS = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u08d3-\u08ff]"
)


def index_without_marks(apps: Any, schema_editor: Any) -> None:
    players, term_model = apps.get_model("ratings", "Player").objects, apps.get_model("ratings", "NameTerm")
    named, last = players.exclude(name="").order_by("id").values_list("id", "owner", "name"), 0
    while batch := list(named.filter(id__gt=last)[:5000]):
        for pk, owner, name in batch:
            bare, marks = VOWEL_MARKS.subn("", unicodedata.normalize("NFKD", name))
            if marks:
                players.filter(pk=pk).update(search_name=fold(bare))
                term_model.objects.filter(player=pk).delete()
                term_model.objects.bulk_create(
                    term_model(owner_id=owner, player_id=pk, term=term, is_whole=is_whole)
                    for term, is_whole in search_terms(bare).items()
                )
        last = batch[-1][0]


class Migration(migrations.Migration):
    dependencies = [("ratings", "0013_game_maps")]

    operations = [migrations.RunPython(index_without_marks, migrations.RunPython.noop)]
