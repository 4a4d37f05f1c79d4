import asyncio
import math
import os
import time

import pytest

from advent_spiders.errors import AdventError
from advent_spiders.workers.pool import CORES, Workers
from tests.support.processes import alive, eventually


def with_workers(test):
    async def run():
        workers = Workers()
        try:
            return await test(workers)
        finally:
            await workers.close()

    return asyncio.run(run())


def test_a_crash_costs_only_its_own_job():
    async def test(workers):
        crash = workers.run(os._exit, 1, seconds=30)
        return await asyncio.gather(
            crash, workers.run(math.sqrt, 4, seconds=30), return_exceptions=True
        )

    crashed, root = with_workers(test)
    assert (crashed.code, root) == ("unsupported", 2)


def test_hung_jobs_hold_up_no_other_and_are_killed():
    async def test(workers):
        first = await workers.run(os.getpid, seconds=30)
        hung = [
            asyncio.create_task(workers.run(time.sleep, 600, seconds=600)) for _ in range(CORES + 1)
        ]
        await asyncio.sleep(0)
        assert await workers.run(os.getpid, seconds=30) not in (first, os.getpid())
        for job in hung:
            job.cancel()
        with pytest.raises(AdventError, match="too long"):
            await workers.run(time.sleep, 600, seconds=0.7)
        await asyncio.to_thread(eventually, lambda: not alive(first))

    with_workers(test)


def test_a_stray_print_does_not_enter_the_answer():
    async def test(workers):
        await workers.run(print, "noise" * 9000, seconds=30)
        return await workers.map(math.sqrt, [(9,), (16,)], seconds=30)

    assert with_workers(test) == [3, 4]


def test_a_closed_pool_leaves_no_collection_to_block_the_reactor(monkeypatch):
    collections = []
    monkeypatch.setattr("advent_spiders.workers.pool.IDLE_SECONDS", 0.05)
    monkeypatch.setattr("gc.collect", lambda: collections.append(1))

    async def test(workers):
        await workers.run(os.getpid, seconds=30)
        await workers.close()
        await asyncio.sleep(0.2)

    with_workers(test)
    assert not collections


def test_idle_workers_end_and_come_back(monkeypatch):
    monkeypatch.setattr("advent_spiders.workers.pool.IDLE_SECONDS", 0.1)

    async def test(workers):
        first = await workers.run(os.getpid, seconds=30)
        await asyncio.to_thread(eventually, lambda: not alive(first))
        assert await workers.run(math.sqrt, 4, seconds=30) == 2

    with_workers(test)
