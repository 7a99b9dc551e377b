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

    async def request(share, sender, steps):
        async with share.turn(Account("api", sender)):
            for _ in range(steps):
                await asyncio.sleep(0)
            served.append(sender)

    async def story():
        nonlocal now
        share = FairShare()
        async with share.turn(Account("api", "other")):
            now += spent_before
        await asyncio.gather(request(share, "light", steps=9), request(share, "other", steps=0))

    asyncio.run(story())
    assert served == order
