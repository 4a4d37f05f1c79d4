"""Working through a long list: a few items at a time, in order, and to the end of a write."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Not the loop's own threads, which name lookups fill where DNS is slow.
_DISK = ThreadPoolExecutor(4, "advent-batch")


async def in_order(
    items: Iterable[T],
    work: Callable[[T], Coroutine[Any, Any, R]],
    take: Callable[[R], Awaitable[None]],
    ahead: int,
) -> None:
    """`take` what `work` gives for each item, in the items' order, with `ahead` under way."""
    tasks: deque[asyncio.Task[R]] = deque()
    try:
        for item in items:
            tasks.append(asyncio.create_task(work(item)))
            if len(tasks) >= ahead:
                await take(await tasks.popleft())
        while tasks:
            await take(await tasks.popleft())
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def on_disk(work: Callable[..., T], *arguments: Any) -> T:
    """Run blocking `work` in a thread, to its end."""

    async def run() -> T:
        return await asyncio.get_running_loop().run_in_executor(_DISK, work, *arguments)

    return await uninterrupted(run())


async def uninterrupted(work: Coroutine[Any, Any, T]) -> T:
    """Await `work`. A cancellation takes effect once it has ended."""
    task = asyncio.create_task(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        while not task.done():
            try:
                await asyncio.wait([task])
            except asyncio.CancelledError:
                continue
        raise
