import asyncio
import time

import pytest

from config.serving import fair_share
from config.serving.fair_share import Account, FairShare


@pytest.mark.parametrize(("spent_before", "order"), [(0, ["other", "light"]), (1, ["light", "other"])])
def test_only_a_heavy_sender_waits_for_a_light_one(monkeypatch, spent_before, order):
    now, served = time.monotonic(), []
    monkeypatch.setattr(time, "monotonic", lambda: now)
    monkeypatch.setattr(fair_share, "POLL_SECONDS", 0)
    share = FairShare()

    def request(sender, steps=0, seconds=0):
        async def work():
            nonlocal now
            now += seconds
            for _ in range(steps):
                await asyncio.sleep(0)
            served.append(sender)

        return share.take_turn(Account("api", sender), work)

    async def story():
        await request("other", seconds=spent_before)
        await asyncio.gather(request("light", steps=9), request("other"))

    asyncio.run(story())
    assert served[1:] == order
