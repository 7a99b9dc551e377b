import random

from benchmarks.harness.load import random_match
from integrations import database
from tests.support.lobby import succeeded
from tests.support.marks import needs_sqlite
from tests.support.work import database_work


@needs_sqlite
def test_a_page_of_matches_costs_the_same_however_long_the_history_is(lobby):
    dice = random.Random(1)

    def work_after(batches):
        for _ in range(batches):
            matches = [random_match(dice, "ranked", 200) for _ in range(100)]
            succeeded(lobby.post("rating/submit-many", {"matches": matches}))
        database.gather_statistics()
        return database_work(lambda: lobby.read("rating/matches", limit=100))

    short = work_after(2)
    assert work_after(18) < 2 * short
