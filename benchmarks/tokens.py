"""What replies cost a model as JSON and as text, by OpenAI's o200k_base tokeniser.

    pip install tiktoken && python benchmarks/tokens.py

It needs the `shared` folder of recordings, Debian's python3-doc and the model (`advent library
index`).
"""

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

import tiktoken
from library import QUESTIONS, crawl, index
from recorded_searches import rows_of, subjects
from rig import running

from advent_spiders.environment.known_settings import Environment
from advent_spiders.meaning.files import locate
from mcp_front.text import as_text
from tests.support.pages import BING, DUCKDUCKGO, bing, duckduckgo
from tests.support.shared import SHARED

sys.path.insert(0, str(SHARED / "tools"))
import score_extraction

ENCODING = tiktoken.get_encoding("o200k_base")


def report(label, wire, calls):
    """Both forms are of one reply: the server's JSON, and what it would make of that as text."""
    pairs = []
    for tool, arguments in calls:
        written = wire.ask("tools/call", name=tool, arguments=arguments)["content"][0]["text"]
        if "error" not in (data := json.loads(written)):
            forms = (written, as_text(data))
            pairs.append([len(ENCODING.encode_ordinary(form)) for form in forms])
    as_json, text = (statistics.mean(each) for each in zip(*pairs, strict=True))
    print(f"| {label} | {len(pairs)} | {as_json:,.0f} | {text:,.0f} | {1 - text / as_json:.0%} |")


def searches(web, engines):
    """Each recorded page of results, dealt out between the engines so that some are shared."""
    for subject in subjects("tuning"):
        if subject.queries and (rows := rows_of(subject)):
            web.route(BING, bing(rows[:7] if len(engines) > 1 else rows))
            web.route(DUCKDUCKGO, duckduckgo(rows[3:]))
            yield "web", {"query": subject.queries[0], "engines": engines}


def pages(web):
    for number, page in enumerate(score_extraction.load_corpus()[::7]):
        web.route(f"example.org/{number}", page["html"])
        yield "get_page", {"url": f"example.org/{number}"}


def main():
    model = locate(Environment(os.environ)) or sys.exit("Run `advent library index` first.")
    print("| | Replies | JSON | Text | Fewer |")
    with running() as (web, wire):
        report("A search of two engines", wire, searches(web, ["bing", "duckduckgo"]))
        report("A search of one", wire, searches(web, ["bing"]))
        report("A page", wire, pages(web))
    with tempfile.TemporaryDirectory() as home:
        env = {"ADVENT_HOME": home, "ADVENT_MODEL_DIR": str(model.tokenizer.parent)}
        with running(**env, ADVENT_MEANING="0") as (web, wire):
            crawl(web, wire, Path("/usr/share/doc/python3/html"), "index.html")
        index(env)
        asked = [*QUESTIONS["python"], *QUESTIONS["python_own_words"]]
        with running(**env) as (_, wire):
            calls = (("web", {"query": query, "engines": ["library"]}) for query, *_ in asked)
            report("A search of the library", wire, calls)


if __name__ == "__main__":
    main()
