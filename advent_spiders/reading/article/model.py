"""Boosted trees that correct the rules' choice of blocks. benchmarks/train_reading.py makes them.

A tree is run on all of a page's blocks at once: a column is one long integer with 16 bits for
each block, so a split costs five operations however many blocks there are.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from pathlib import Path
from struct import unpack

from advent_spiders.reading.article.features import Bag, Blocks, neighbours

FILE = Path(__file__).with_name("model.json")
SCALE = 1_000  # a score is the log of the odds that a block is content, times this
WORD_SCALE = 32
PRIOR = 1_500  # what the rules' verdict counts for
_ZERO = 1 << 15


@dataclass(frozen=True, slots=True)
class Model:
    words: list[dict[str, int]]  # for each of a block's bags
    columns: int  # how many it was given, besides those of the words
    base: int
    # A split is four numbers: the group of blocks that it divides, by which column, from what value
    # up, and what those gain. Group 0 is all; a tree's nth split makes groups 2n + 1 and 2n + 2.
    trees: list[list[list[int]]]

    def scores(self, blocks: Blocks) -> list[int]:
        columns = blocks.columns + word_columns(blocks, self.words)
        count = len(blocks.kept)
        lanes, wide = bytearray(2 * count), []
        for column in columns:
            lanes[::2] = column
            wide.append(int.from_bytes(lanes, "little"))
        everyone = int.from_bytes(b"\1\0" * count, "little")
        # Adding this carries into a lane's upper byte just where the value is high enough.
        carries = [everyone * (256 - least) for least in range(256)]
        total = everyone * (_ZERO + self.base)
        for tree in self.trees:
            groups = [everyone]
            for group, feature, least, gain in tree:
                whole = groups[group]
                if whole and (high := (wide[feature] + carries[least]) >> 8 & whole):
                    total += high * gain
                    groups += (whole ^ high, high)
                else:
                    groups += (whole, 0)
        sums = unpack(f"<{count}H", total.to_bytes(2 * count, "little"))
        return [
            value - _ZERO + (PRIOR if kept else -PRIOR)
            for value, kept in zip(sums, blocks.kept, strict=True)
        ]


def word_columns(blocks: Blocks, words: list[dict[str, int]]) -> list[bytes]:
    """What the words in and around each block say for it."""
    columns = []
    for bags, weights in zip(blocks.bags, words, strict=True):
        worth: dict[Bag, int] = dict.fromkeys(bags, 0)
        for bag in worth:
            total = 128 + sum(map(weights.get, bag, repeat(0)))
            worth[bag] = total if 0 <= total <= 255 else 255 * (total > 0)
        columns.append(bytes(map(worth.__getitem__, bags)))
    return [*columns, *neighbours(columns[0])]


@cache
def trained() -> Model:
    return Model(**json.loads(FILE.read_bytes()))
