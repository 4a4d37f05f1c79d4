"""Measure main content, highlights, PDF tables and `find` on the labelled corpora.

    python benchmarks/reading.py [extraction | highlights | pdf | find] [--shared DIR]

Times are processor time. Trafilatura reads each page right after Advent does, so that both meet
the same load.
"""

from __future__ import annotations

import argparse
import importlib
import sys
import time
from pathlib import Path
from statistics import fmean, median

REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(REPOSITORY))

from advent_spiders.reading.passages import best_passages  # noqa: E402
from advent_spiders.reading.read import read  # noqa: E402
from advent_spiders.reading.retrieval.find import some_windows  # noqa: E402


def extraction() -> None:
    import trafilatura

    scorer = importlib.import_module("score_extraction")
    records = scorer.load_corpus()
    readers = {
        "Advent": lambda html, url: read(html, "text/html; charset=utf-8", url).text,
        "trafilatura": lambda html, url: trafilatura.extract(
            html.decode("utf-8", "replace"),
            output_format="markdown",
            include_tables=True,
            include_formatting=True,
            favor_recall=True,
        ),
    }
    outputs: dict[str, dict[str, str]] = {name: {} for name in readers}
    times: dict[str, list[float]] = {name: [] for name in readers}
    for record in records:
        for name, reader in readers.items():
            start = time.process_time()
            outputs[name][record["id"]] = reader(record["html"], record["url"] or "") or ""
            times[name].append(1000 * (time.process_time() - start))
    for name in readers:
        print(f"\n{name}: median {median(times[name]):.1f} ms, mean {fmean(times[name]):.1f} ms\n")
        print(scorer.format_report(scorer.score(records, outputs[name])))


def highlights() -> None:
    scorer = importlib.import_module("score_highlights")
    records = scorer.read_jsonl(scorer.DEFAULT_INDEX)
    spans, times = {}, []
    for record in records:
        for question in record["questions"]:
            start = time.process_time()
            passages = best_passages(record["text"], question["question"], 20)
            times.append(1000 * (time.process_time() - start))
            spans[question["id"]] = [(passage.start, passage.end) for passage in passages]
    print(f"\nHighlights: median {median(times):.1f} ms a question\n")
    for limit in (20, 5):
        rates = scorer.score(records, {key: found[:limit] for key, found in spans.items()})
        print(f"{limit} passages:", ", ".join(f"{name} {rate:.3f}" for name, rate in rates.items()))


def pdf() -> None:
    scorer = importlib.import_module("score_pdf_tables")
    records = scorer.load_corpus()
    read(records[0]["pdf"], "", "")  # loads the libraries
    start = time.process_time()
    documents = [read(record["pdf"], "", "") for record in records]
    each = (time.process_time() - start) / sum(len(d.page_starts) for d in documents)
    rates = scorer.score(records, [document.text for document in documents])
    print(f"\nPDF: {1000 * each:.1f} ms a page;", *(f"{k} {v:.3f}" for k, v in rates.items()))


def find() -> None:
    records = importlib.import_module("score_extraction").load_corpus()
    pages = (read(r["html"], "text/html", r["url"] or "", "full", True).text for r in records)
    whole = "\n\n".join(pages)
    text = (whole * (19_000_000 // len(whole) + 1))[:19_000_000]
    print()
    for needle in ("zebra crossing", "privacy policy", "for example", "中国"):
        start = time.process_time()
        total = some_windows(text, needle, False, False, 200, 0, 20)[0]
        print(f"find {needle!r} in 19 MB: {total:,} in {time.process_time() - start:.2f} s")


def main() -> None:
    parts = {"extraction": extraction, "highlights": highlights, "pdf": pdf, "find": find}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", nargs="?", choices=parts, help="default: all")
    parser.add_argument("--shared", type=Path, default=REPOSITORY.parent / "shared")
    args = parser.parse_args()
    if not (args.shared / "corpus").is_dir():
        parser.error(f"there is no corpus in {args.shared}; name its folder with --shared")
    sys.path.insert(0, str(args.shared / "tools"))
    for name, measure in parts.items():
        if args.part in (None, name):
            measure()


if __name__ == "__main__":
    main()
