import asyncio
import threading

from config.serving.admission import Pool, QueuedRequest


def test_requests_leave_their_addresss_queue_once_their_tenant_is_known():
    pool, tenants, served = Pool("pages", threads=2, threads_per_sender=1, max_queue_length=9), {}, []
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
        await asyncio.gather(
            *(pool.run(QueuedRequest(pool, "a proxy", hint, tenants, True), work) for hint, work in works)
        )

    asyncio.run(story())
    assert served == ["other", "crowd"]
