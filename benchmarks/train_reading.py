"""Train the model that corrects the main content, and write reading/article/model.json.

    pip install ".[train]"
    python benchmarks/train_reading.py WCXB_DIR [--validate]

WCXB_DIR is a checkout of Murrough-Foley/web-content-extraction-benchmark. Only its dev split is
read, without the sites that its test split shares. --validate also reads each page with a model
that saw nothing of its site, and then with the model that was written.
"""

from __future__ import annotations

import argparse
import json
import sys
import zlib
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import lightgbm
import numpy as np
from scipy import optimize, sparse, special

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from advent_spiders.reading.article import choose, model
from advent_spiders.reading.article.features import Blocks
from benchmarks import wcxb

FOLDS, ROUNDS, LEAST_SITES = 4, 110, 10
PENALTIES = (60, 200, 200, 400)  # on the weights of each bag's words
BOOSTING = {
    "objective": "cross_entropy",
    "learning_rate": 0.11,
    "num_leaves": 18,
    "feature_fraction_bynode": 0.1,
    "min_sum_hessian_in_leaf": 100,
    "lambda_l2": 200,
    "max_bin": 31,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass
class Sample:
    """A page's blocks, and what each would add to its F1 (`gain`) or take from it (`cost`)."""

    site: str
    blocks: Blocks
    gain: Any
    cost: Any


def fold_of(site: str, salt: str = "") -> int:
    return zlib.crc32((site + salt).encode()) // 7 % FOLDS


def shares_in_gold(blocks: list[list[str]], gold: str) -> Any:
    """How much of each block is main content, by runs of three words, whole lines, then words."""
    stream, wanted = [word for block in blocks for word in block], wcxb.words(gold)
    runs, gold_runs = (list(zip(s, s[1:], s[2:], strict=False)) for s in (stream, wanted))
    have, want = Counter(runs), Counter(gold_runs)
    hits = np.array([0, 0, *(min(1, want[run] / have[run]) for run in runs), 0, 0])
    covered = np.maximum.reduce([hits[:-2], hits[1:-1], hits[2:]])
    lines = Counter(tuple(wcxb.words(line)) for line in gold.splitlines())
    copies = Counter(map(tuple, blocks))
    shares, start = [], 0
    for block in map(tuple, blocks):
        by_runs = covered[start : start + len(block)].sum() / max(len(block), 1)
        shares.append(max(by_runs, min(1, lines[block] / copies[block])) if block else 0)
        start += len(block)
    missing: dict[str, float] = defaultdict(float, Counter(wanted))
    spare: dict[str, float] = defaultdict(lambda: 1e-9)
    for words, share in zip(blocks, shares, strict=True):
        for word in words:
            missing[word] -= share
            spare[word] += 1 - share
    loose = [
        sum(min(1, max(missing[word], 0) / spare[word]) for word in words) / max(len(words), 1)
        for words in blocks
    ]
    return np.array(shares) + (1 - np.array(shares)) * loose


def sample_of(page: wcxb.Page) -> Sample | None:
    asked: list[Blocks] = []
    with patch.object(choose, "_corrected", lambda *given: asked.append(Blocks(*given))):
        page.text()
    if not asked or not page.gold:
        return None
    blocks = asked[0]
    words = [wcxb.words(text) for text in blocks.texts]
    shares, sizes = shares_in_gold(words, page.gold), np.array([len(each) for each in words])
    wanted = len(wcxb.words(page.gold))
    choices = (np.array(blocks.kept), shares > 0.45)
    f1 = min(sum((sizes * shares) @ kept / (sizes @ kept + wanted) for kept in choices), 1)
    weight = np.minimum((sizes + 1) / (wanted + max(sizes @ choices[0], 0.7 * wanted) + 50), 0.1)
    return Sample(page.site, blocks, (2 - f1) * shares * weight, f1 * (1 - shares) * weight)


def targets(samples: list[Sample]) -> tuple[Any, Any, Any]:
    """Each block's label, its weight, and the rules' log odds for it."""
    gain = np.concatenate([sample.gain for sample in samples])
    weight = gain + np.concatenate([sample.cost for sample in samples]) + 1e-9
    kept = np.concatenate([sample.blocks.kept for sample in samples])
    return gain / weight, weight / weight.mean(), np.where(kept, 1, -1) * model.PRIOR / model.SCALE


def word_weights(samples: list[Sample], bag: int) -> dict[str, int]:
    """A logistic regression on the words that many sites use."""
    sites = defaultdict(set)
    for sample in samples:
        for word in frozenset().union(*sample.blocks.bags[bag]):
            sites[word].add(sample.site)
    common = sorted(word for word in sites if len(sites[word]) >= LEAST_SITES)
    known = {word: number for number, word in enumerate(common)}
    rows = [
        [known[w] for w in words if w in known] for s in samples for words in s.blocks.bags[bag]
    ]
    starts, places = np.cumsum([0, *map(len, rows)]), [place for row in rows for place in row]
    matrix = sparse.csr_matrix((np.ones(len(places)), places, starts), (len(rows), len(known)))
    label, weight, prior = targets(samples)

    def loss(weights: Any) -> tuple[float, Any]:
        odds, pull = matrix @ weights + prior, PENALTIES[bag] * weights
        value = weight @ (np.logaddexp(0, odds) - label * odds) + pull @ weights / 2
        return value, matrix.T @ (weight * (special.expit(odds) - label)) + pull

    start, options = np.zeros(len(known)), {"maxiter": 25}
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    rounded = zip(common, (round(model.WORD_SCALE * value) for value in best), strict=True)
    return {word: value for word, value in rounded if abs(value) > 1}


def all_word_weights(samples: list[Sample]) -> list[dict[str, int]]:
    return [word_weights(samples, bag) for bag in range(len(PENALTIES))]


def lowest(node: dict[str, Any]) -> int:
    """The value of the leaf that a block reaches by failing every test from here on."""
    return (
        lowest(node["left_child"])
        if "left_child" in node
        else round(model.SCALE * node["leaf_value"])
    )


def splits(tree: dict[str, Any]) -> list[list[int]]:
    numbers, groups = [], [tree]
    for group, node in enumerate(groups):
        if "left_child" in node:
            low, high = node["left_child"], node["right_child"]
            least = int(node["threshold"]) + 1
            numbers.append([group, node["split_feature"], least, lowest(high) - lowest(low)])
            groups += (low, high)
    return numbers


def train(samples: list[Sample]) -> model.Model:
    # The trees must see what words say of a site that those words were not weighed on.
    folds = [fold_of(sample.site, "words") for sample in samples]
    words = [
        all_word_weights([s for s, own in zip(samples, folds, strict=True) if own != fold])
        for fold in range(FOLDS)
    ]
    tables = (
        s.blocks.columns + model.word_columns(s.blocks, words[f])
        for s, f in zip(samples, folds, strict=True)
    )
    rows = np.hstack([np.array([np.frombuffer(c, np.uint8) for c in table]) for table in tables]).T
    label, weight, prior = targets(samples)
    chance = np.minimum(weight, 1)  # most blocks hardly count, so a sample stands for them
    taken = np.random.default_rng(0).random(len(label)) < chance
    data = lightgbm.Dataset(
        rows[taken], label[taken], weight=(weight / chance)[taken], init_score=prior[taken]
    )
    trees = [
        t["tree_structure"]
        for t in lightgbm.train(BOOSTING, data, ROUNDS).dump_model()["tree_info"]
    ]
    return model.Model(
        all_word_weights(samples),
        len(samples[0].blocks.columns),
        sum(map(lowest, trees)),
        list(map(splits, trees)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--validate", action="store_true")
    args = parser.parse_args()
    pages = wcxb.pages(args.folder)
    samples = list(filter(None, (sample_of(page) for page in pages if not page.held_out)))
    text = json.dumps(asdict(train(samples)), separators=(",", ":"), ensure_ascii=False)
    model.FILE.write_text(text.replace("]],[[", "]],\n[[") + "\n", encoding="utf-8")
    if args.validate:
        model.trained.cache_clear()
        texts = {}
        for fold in range(FOLDS):
            blind = train([sample for sample in samples if fold_of(sample.site) != fold])
            with patch.object(model, "trained", return_value=blind):
                texts |= {page: page.text() for page in pages if fold_of(page.site) == fold}
        print("Cross-validated,", wcxb.report(texts))
        print("In sample,", wcxb.report({page: page.text() for page in pages}))


if __name__ == "__main__":
    main()
