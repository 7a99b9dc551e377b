"""A row without an id gets one made from its content. If that id changed, a file sent again would be imported twice."""

import pytest

from ratings.models import Entry
from tests.support.lobby import result

LEAVER = {"player": "c", "participation": 0.5, "leaver": True, "stats": {"kills": 3}}
DETAILED = result([LEAVER, {"player": "a", "name": "Ann"}], "b", placements=[1, 1], scores=[13, 7.5])


@pytest.mark.parametrize(
    ("line", "stored_id"),
    [
        (result("b", "a", placements=[2, 1], playedAt=1_600_000_000), "import-edf931f4859cdb35f287-1"),
        (DETAILED | {"playedAt": 1_600_000_000.25}, "import-9f575841d20bc003f910-1"),
    ],
)
def test_a_row_gets_the_id_that_earlier_versions_stored(lobby, line, stored_id):
    lobby.import_file([line])
    assert Entry.objects.get().match_id == stored_id
