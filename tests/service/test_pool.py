"""Work in the pool is bounded, waits only for its own kind, and stops when nobody wants it."""

import asyncio
import threading
from contextlib import closing

import pytest
import wugd
from prometheus_client import Gauge
from wugd.errors import Cancelled, Unavailable
from wugd.server.core.pool import Lane, Pool
from wugd.server.core.turns import Turns


def lane(queue_length=1):
    return Lane(Gauge("requests", "", registry=None), queue_length, width=1)


@pytest.fixture
def pool():
    with closing(Pool()) as threads:
        yield threads


def test_a_full_lane_refuses_and_abandoned_work_is_cancelled(pool):
    started, release, outcomes = threading.Event(), threading.Event(), []

    def work(control):
        started.set()
        release.wait(30)
        try:
            outcomes.append(wugd.tableau("hungarian", "bab", control=control))
        except Cancelled:
            outcomes.append("cancelled")

    async def scenario():
        only = lane()
        running, queued = (asyncio.ensure_future(pool.run(work, 100, only, only)) for _ in range(2))
        await asyncio.to_thread(started.wait, 30)
        with pytest.raises(Unavailable, match="busy"):
            await pool.run(work, 100, only, only)
        running.cancel()
        queued.cancel()
        await asyncio.wait([running, queued])
        assert only.is_busy, "its thread is still at work"
        release.set()
        assert await pool.run(lambda _: "room again", 100, only, only) == "room again"

    asyncio.run(scenario())
    assert outcomes == ["cancelled"]


def test_work_that_proves_large_makes_way_for_small_work(pool):
    starts, release = [], threading.Event()

    def large_work(name):
        def work(control):
            starts.append(name)
            while not release.is_set():
                control.report("working", 0, None)
            return name

        return work

    async def scenario():
        small, large = lane(queue_length=3), lane()
        first, second, third = (
            asyncio.ensure_future(pool.run(large_work(name), 100, small, large)) for name in "abc"
        )
        await asyncio.sleep(0)
        assert await pool.run(lambda _: "small", 100, small, large) == "small"
        with pytest.raises(Unavailable, match="busy"):
            await third
        assert not first.done() and not second.done()
        release.set()
        assert [await first, await second] == ["a", "b"]
        assert not small.is_busy and not large.is_busy

    asyncio.run(asyncio.wait_for(scenario(), 120))
    # The first went on where it was, and the second began again.
    assert starts == ["a", "b", "c", "b"]


def test_threads_take_turns_in_order():
    class Turn(threading.Event):
        def wait(self, timeout=None):
            return self.is_set()

    turns, everyone = Turns(cores=2), [Turn() for _ in range(4)]

    def running():
        return [number for number, turn in enumerate(everyone) if turn.is_set()]

    for turn in everyone:
        turns.wait(turn)
    assert running() == [0, 1]
    turns.wait(everyone[0])
    assert running() == [1, 2]
    turns.leave(everyone[1])
    assert everyone[3].is_set() and not everyone[0].is_set()
