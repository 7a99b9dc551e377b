import asyncio
import threading

from config.serving.admission import Door, Visit
from config.serving.fair_share import FairShare


def test_requests_leave_their_addresss_queue_once_their_tenant_is_known():
    door, tenants, served = Door("pages", FairShare(), threads=2, each=1, longest_queue=9), {}, []
    other_was_served = threading.Event()

    def serve_the_crowd():
        if tenants:
            served.append("crowd" if other_was_served.wait(10) else "crowd, in the way")
        tenants["crowd"] = 1

    def serve_the_other():
        served.append("other")
        other_was_served.set()

    async def story():
        works = [("crowd", serve_the_crowd)] * 2 + [("other", serve_the_other)]
        await asyncio.gather(*(door.run(Visit(door, "a proxy", clue, tenants, True), work) for clue, work in works))

    asyncio.run(story())
    assert served == ["other", "crowd"]
