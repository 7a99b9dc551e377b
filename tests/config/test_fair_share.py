import asyncio
import time

import pytest

from config.serving import fair_share
from config.serving.fair_share import Account, FairShare
from integrations import database, right_of_way
from integrations.models import Organization


@pytest.mark.parametrize(("spent_before", "order"), [(0, ["other", "light"]), (1, ["light", "other"])])
def test_only_a_heavy_sender_waits_for_a_light_one(monkeypatch, spent_before, order):
    now, served = time.monotonic(), []
    monkeypatch.setattr(time, "monotonic", lambda: now)
    monkeypatch.setattr(fair_share, "POLL_SECONDS", 0)
    share = FairShare()

    async def request(sender, steps=0, seconds=0):
        async def work():
            nonlocal now
            now += seconds
            for _ in range(steps):
                await asyncio.sleep(0)
            served.append(sender)

        await share.give_way(Account("api", sender))
        await share.serve(Account("api", sender), asyncio.ensure_future(work()))

    async def story():
        await request("other", seconds=spent_before)
        await asyncio.gather(request("light", steps=9), request("other"))

    asyncio.run(story())
    assert served[1:] == order


@pytest.mark.parametrize(("transaction", "pauses"), [(database.snapshot, True), (database.write, False)])
def test_a_slow_senders_request_pauses_for_a_light_one_unless_it_holds_a_lock(
    transactional_db, monkeypatch, transaction, pauses
):
    share, account, sleeps = FairShare(), Account("pages", 1), []

    async def be_slow():
        await share.serve(account, asyncio.ensure_future(asyncio.sleep(0.06)))

    def work():
        with transaction():
            return Organization.objects.count()

    asyncio.run(be_slow())
    monkeypatch.setattr(time, "sleep", sleeps.append)
    monkeypatch.setattr(right_of_way, "lightest_asking", lambda other_than: 0)
    assert share.made_to_pause(account, work, unless=bool)() == 0
    assert len(sleeps) == fair_share.MAX_PAUSES * pauses
