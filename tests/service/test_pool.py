"""Heavy work is bounded, and stops when nobody waits for it."""

import asyncio
import threading

import pytest
import wugd
from prometheus_client import Gauge
from wugd.errors import Cancelled, Unavailable
from wugd.server.core.pool import Pool


def test_a_full_pool_refuses_and_abandoned_work_is_cancelled():
    started, release, outcomes = threading.Event(), threading.Event(), []

    def work(control):
        started.set()
        release.wait(30)
        try:
            outcomes.append(wugd.tableau("hungarian", "bab", control=control))
        except Cancelled:
            outcomes.append("cancelled")

    async def scenario():
        pool = Pool(workers=1, queue_length=1, gauge=Gauge("requests", "", registry=None))
        running, queued = (asyncio.ensure_future(pool.run(work, 100)) for _ in range(2))
        await asyncio.to_thread(started.wait, 30)
        with pytest.raises(Unavailable, match="busy"):
            await pool.run(work, 100)
        running.cancel()
        queued.cancel()
        await asyncio.wait([running, queued])
        release.set()
        assert await pool.run(lambda _: "room again", 100) == "room again"
        pool.close()

    asyncio.run(scenario())
    assert outcomes == ["cancelled"]
