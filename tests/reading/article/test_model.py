import gc
import random

from advent_spiders.reading.article import choose, model
from advent_spiders.reading.article.measure import Node
from advent_spiders.reading.read import read
from tests.reading.article.test_main_content import cards, prose


def walked(tree, values):
    """A tree's score for one block, the slow way."""
    group, total = 0, 0
    for number, (divided, feature, least, gain) in enumerate(tree):
        if divided == group:
            is_high = values[feature] >= least
            group, total = 2 * number + 1 + is_high, total + gain * is_high
    return total


def blocks_of(html, monkeypatch):
    asked = []
    monkeypatch.setattr(choose, "Blocks", lambda *a: asked.append(model.Blocks(*a)) or asked[0])
    read(html.encode(), "text/html", "https://example.org/")
    return asked


def test_all_blocks_at_once_score_as_each_does_alone(monkeypatch):
    (blocks,) = blocks_of(f"<html><h1>T</h1>{prose('a', 9)}<div>{cards(9)}</div>", monkeypatch)
    rng, trained = random.Random(0), model.trained()
    blocks.columns = [rng.randbytes(len(column)) for column in blocks.columns]
    rows = list(zip(*blocks.columns, *model.word_columns(blocks, trained.words), strict=True))
    assert trained.scores(blocks) == [
        trained.base
        + sum(walked(tree, row) for tree in trained.trees)
        + model.PRIOR * (2 * kept - 1)
        for row, kept in zip(rows, blocks.kept, strict=True)
    ]


def test_the_model_was_trained_on_these_columns(monkeypatch):
    (blocks,) = blocks_of(f"<html>{prose('a', 9)}", monkeypatch)
    assert len(blocks.columns) == model.trained().columns


def test_other_scripts_are_left_to_the_rules(monkeypatch):
    assert not blocks_of("<html>" + "<p>潮水每天涨落两次，港口的船都要等它。</p>" * 40, monkeypatch)


def test_a_page_is_freed_without_the_collector():
    def nodes():
        return sum(type(each) is Node for each in gc.get_objects())

    page = f"<html><h1>T</h1>{prose('a', 9)}<div>{cards(9)}</div>".encode()
    gc.disable()
    try:
        before = nodes()
        read(page, "text/html", "https://example.org/")
        assert nodes() <= before
    finally:
        gc.enable()
