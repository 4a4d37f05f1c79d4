"""Seed edits in the labelled pages, and count those that `changes` reports.

    python benchmarks/changes.py [--seed N] [--shared DIR] [--show]

The corpus's labels say what is main content, so text that Advent fails to read counts as a miss.
"""

from __future__ import annotations

import argparse
import importlib
import random
import re
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median

from lxml import html

REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(REPOSITORY))

from advent_spiders.reading.changes.diff import diff  # noqa: E402
from advent_spiders.reading.changes.lens import Lens  # noqa: E402
from advent_spiders.reading.read import read_variant  # noqa: E402
from advent_spiders.reading.variant import Variant  # noqa: E402

SHOWN = (
    "//body//text()[not(ancestor::script|ancestor::style|ancestor::noscript|ancestor::template)]"
)
MENUS = "[ancestor::a][ancestor::nav|ancestor::footer|ancestor::*[@role='navigation']]"
ADVERT = re.compile(r"(?:^|[\s_-])(?:ads?|advert\w*|sponsor\w*|promo)(?:$|[\s_-])", re.IGNORECASE)
BANNERS = ("Try Acme Cloud free for {} days", "Winter sale: {}% off all boots")
COUNTERS = {
    "en": ("{} views", "Viewed {} times", "Updated {} minutes ago", "Generated at 10:{}:07 UTC"),
    "zh": ("阅读 {}", "{}次浏览", "发布于 {}分钟前", "页面生成时间：2026-01-31 10:{}:07"),
}


def squeezed(text: str) -> str:
    return "".join(text.split())


class Page:
    def __init__(self, record: dict, chance: random.Random) -> None:
        self.url, self.chance, self.gold = record["url"] or "", chance, squeezed(record["gold"])
        self.counters = COUNTERS.get(record["lang"], COUNTERS["en"])
        parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
        self.tree = html.document_fromstring(record["html"], parser)
        self.nodes = [node for node in self.tree.xpath(SHOWN) if node.strip()]
        self.main = [n for n in self.nodes if len(squeezed(n)) >= 20 and squeezed(n) in self.gold]
        self.before = self.text()

    def text(self) -> str:
        body = html.tostring(self.tree, encoding="utf-8")
        page = read_variant(body, "text/html; charset=utf-8", self.url, Variant(watched=True))
        return page.view or page.text

    def edit(
        self, nodes: list, among: list, change: Callable[[str], str]
    ) -> tuple[str, str] | None:
        """Change one text wherever it stands `among` others, as a template would."""
        if not nodes:
            return None
        old = self.chance.choice(nodes)
        same = [node for node in among if node.strip() == old.strip()]
        texts = []
        for new in (change(str(old)), None):
            for node in same:
                setattr(node.getparent(), "tail" if node.is_tail else "text", new or str(node))
            texts.append(self.text() if new else self.before)
        return texts[1], texts[0]

    def insert(self, markup: str) -> tuple[str, str] | None:
        """Put a block in the midst of the main content, with one number and then another."""
        blocks = (node.getparent().xpath("ancestor-or-self::p[1]") for node in self.main)
        if not (paragraphs := [found[0] for found in blocks if found]):
            return None
        beside, texts = self.chance.choice(paragraphs), []
        for number in self.chance.sample(range(10, 60), 2):
            beside.addprevious(block := html.fragment_fromstring(markup.format(number)))
            texts.append(self.text())
            block.drop_tree()
        return texts[0], texts[1]

    def _one(self, pattern: str, change: Callable[[str], str]) -> tuple[str, str] | None:
        def once(text: str) -> str:
            found = self.chance.choice(list(re.finditer(pattern, text)))
            return text[: found.start()] + change(found[0]) + text[found.end() :]

        return self.edit([n for n in self.main if re.search(pattern, n)], self.nodes, once)

    def _outside(self, nodes: list) -> tuple[str, str] | None:
        nodes = [node for node in nodes if node.strip() and squeezed(node) not in self.gold]
        return self.edit(nodes, nodes, lambda text: f"{text} Winter")

    def sentence(self) -> tuple[str, str] | None:
        return self._one(r"[A-Za-z]{4,}|[一-鿿]{2}", lambda w: "never" if w.isascii() else "并非")

    def figure(self) -> tuple[str, str] | None:
        return self._one(r"[0-9]", lambda digit: str(int(digit) % 9 + 1))

    def menu(self) -> tuple[str, str] | None:
        return self._outside(self.tree.xpath(SHOWN + MENUS))

    def own_advert(self) -> tuple[str, str] | None:
        names = "ancestor-or-self::*[position() < 5][not(self::body|self::html)]/@class"
        return self._outside(
            [n for n in self.nodes if any(map(ADVERT.search, n.getparent().xpath(names)))]
        )

    def added_advert(self) -> tuple[str, str] | None:
        link = f'<a href="https://ads.example/c" rel="sponsored">{self.chance.choice(BANNERS)}</a>'
        return self.insert(f'<div class="ad">{link}</div>')

    def counter(self) -> tuple[str, str] | None:
        return self.insert(f"<p>{self.chance.choice(self.counters)}</p>")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--shared", type=Path, default=REPOSITORY.parent / "shared")
    parser.add_argument("--show", action="store_true", help="print each wrong outcome")
    args = parser.parse_args()
    if not (args.shared / "corpus").is_dir():
        parser.error(f"there is no corpus in {args.shared}; name its folder with --shared")
    sys.path.insert(0, str(args.shared / "tools"))
    real, idle = ("sentence", "figure"), ("menu", "own_advert", "added_advert", "counter")
    made, reported, unread, sizes = Counter(), Counter(), Counter(), []
    for record in importlib.import_module("score_extraction").load_corpus():
        if "gold" not in record:  # only a few of its passages are labelled
            continue
        page = Page(record, random.Random(f"{args.seed} {record['id']}"))
        for kind in (*real, *idle):
            if not (texts := getattr(page, kind)()):
                continue
            found, _ = diff(*texts, Lens(), 4000)
            made[kind] += 1
            reported[kind] += bool(found)
            unread[kind] += texts[0] == texts[1]
            sizes += [len(found)] * bool(found and kind in real)
            if args.show and bool(found) != (kind in real):
                lines = set(texts[1].split("\n")) - set(texts[0].split("\n"))
                print(record["id"], kind, repr(found[:300] or "".join(lines)[:300]))
    print("| Edit | Pages | Reported | Outside the text read |\n|---|---|---|---|")
    for kind in (*real, *idle):
        rate = f"{reported[kind]} ({reported[kind] / made[kind]:.1%})"
        print(f"| {kind} | {made[kind]} | {rate} | {unread[kind]} |")
    print(f"\nA diff's median length: {median(sizes):.0f} characters")


if __name__ == "__main__":
    main()
