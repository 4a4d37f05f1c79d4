"""Anubis's proof of work: a number that gives a SHA-256 with enough leading zeros."""

from __future__ import annotations

import asyncio
import hashlib
import itertools
import struct
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from advent_spiders.workers.pool import Workers

_ENDINGS = [b"%03d" % number for number in range(1000)]
_THOUSANDS_A_JOB = 16


def search(data: str, difficulty: int, first: int, count: int) -> int | None:
    """An answer among `count` thousands of numbers, starting at thousand number `first` (>= 1)."""
    # Hashing the shared start once leaves one block to do for each number.
    start = hashlib.sha256(data.encode())
    highest = ((1 << (256 - 4 * difficulty)) - 1).to_bytes(32, "big")
    for thousand in range(first, first + count):
        stem = start.copy()
        stem.update(b"%d" % thousand)
        copy = stem.copy
        for ending in _ENDINGS:
            attempt = copy()
            attempt.update(ending)
            if attempt.digest() <= highest:
                return thousand * 1000 + int(ending)
    return None


def salted(data: str, nonce: int) -> bytes:
    """What the `sha256` kind hashes: the challenge's bytes, then four in an order that they set."""
    raw = bytes.fromhex(data)
    return raw + nonce.to_bytes(4, "little" if raw[-1] >= 128 else "big")


def search_salted(data: str, bits: int, first: int, count: int) -> int | None:
    """`search` for the `sha256` kind, whose difficulty is in bits."""
    raw = bytes.fromhex(data)
    copy, pack = hashlib.sha256(raw).copy, struct.Struct("<I" if raw[-1] >= 128 else ">I").pack
    highest = ((1 << (256 - bits)) - 1).to_bytes(32, "big")
    for nonce in range(1000 * first, 1000 * (first + count)):
        attempt = copy()
        attempt.update(pack(nonce))
        if attempt.digest() <= highest:
            return nonce
    return None


async def solve(
    workers: Workers, data: str, difficulty: int, cores: int, *, salt: bool = False
) -> int:
    """Short jobs on every core, so that reading pages can take turns with it."""
    job = search_salted if salt else search
    hard = difficulty > (12 if salt else 3)
    starts = itertools.count(1, _THOUSANDS_A_JOB)

    async def keep_searching() -> int:
        while True:
            arguments = (data, difficulty, next(starts), _THOUSANDS_A_JOB)
            found = await workers.run(job, *arguments, seconds=60)
            if found is not None:
                return found

    searchers = [asyncio.create_task(keep_searching()) for _ in range(cores if hard else 1)]
    try:
        done, _ = await asyncio.wait(searchers, return_when=asyncio.FIRST_COMPLETED)
        return done.pop().result()
    finally:
        for searcher in searchers:
            searcher.cancel()
