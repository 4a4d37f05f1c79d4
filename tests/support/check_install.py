"""Checks that an installed `advent` searches, reads, crawls and ranks by meaning.

python -m tests.support.check_install COMMAND…
"""

import io
import json
import os
import sys
import tempfile

import openpyxl

from advent_spiders.environment.known_settings import Environment
from advent_spiders.meaning.files import locate
from tests.support.pages import DUCKDUCKGO, article, duckduckgo, hits
from tests.support.pdfs import draw, pdf
from tests.support.processes import run, served
from tests.support.web import Web

# The question shares no word with its answer, and two with the decoy.
QUESTION = "make a script wait a moment"
MANUAL = {
    "sleep": "Suspend execution for the given number of seconds.",
    "decoy": "The script of the play has one fine moment.",
    "trees": "Delete an entire directory tree.",
}


def check(command):
    with Web() as web, tempfile.TemporaryDirectory() as home:
        web.route(DUCKDUCKGO, duckduckgo(hits(3)))
        web.route("example.org/*", article())
        web.route("example.org/a.pdf", pdf(draw("Neap tides are small.")))
        (book := openpyxl.Workbook()).active.append(["Oolong", 12])
        book.save(sheet := io.BytesIO())
        web.route("example.org/a.xlsx", sheet.getvalue())
        os.chdir(home)
        env = web.env() | {"ADVENT_HOME": home, "PYTHONPATH": None, "ADVENT_BROWSER": "none"}
        with served(env, command=[*command, "serve"]) as wire:
            assert {"web", "get_page", "crawl"} <= {
                t["name"] for t in wire.ask("tools/list")["tools"]
            }
            found = wire.call("web", query="tea", engines=["duckduckgo"], read=1)
            assert "garden" in wire.call("get_page", url=found["results"][1]["url"])["content"]
            for name, words in (("a.pdf", "Neap tides"), ("a.xlsx", "| Oolong | 12 |")):
                assert words in wire.call("get_page", url=f"example.org/{name}")["content"]
            assert wire.call("crawl", url="https://example.org/")["totalPages"] == 1
        for words in (["search", "tea", "-e", "ddg"], ["engines"], ["setup", "cursor"], ["setup"]):
            done = run([*command, *words], env)
            assert done.returncode == 0 and done.stdout, done.stderr
        meaning = by_meaning(command, env, web)
        os.chdir(tempfile.gettempdir())
    print(f"{' '.join(command)} serves, searches, reads and crawls; {meaning}.")


def by_meaning(command, env, web):
    if not (model := locate(Environment(os.environ))):
        return "meaning was not checked: fetch the model with `advent library index`"
    env = env | {"ADVENT_MODEL_DIR": str(model.tokenizer.parent)}
    web.route("manual.test/", article(*(f'<a href="/{name}">{name}</a> ' for name in MANUAL)))
    for name, text in MANUAL.items():
        web.route(f"manual.test/{name}", article(text, title=name))
    assert run([*command, "crawl", "manual.test"], env).returncode == 0
    done = run([*command, "library", "index"], env)
    assert "by words and meaning" in done.stdout, done.stderr

    def finds(**settings):
        done = run([*command, "search", QUESTION, "-e", "library", "--json"], env, **settings)
        return [result["url"] for result in json.loads(done.stdout)["results"]]

    assert "https://manual.test/sleep" in finds()[:2]
    assert "https://manual.test/sleep" not in finds(ADVENT_MEANING="0")
    return "it answers from the library by meaning"


if __name__ == "__main__":
    check(sys.argv[1:])
