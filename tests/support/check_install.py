"""Checks that an installed `advent` serves, searches and reads: `python -m … COMMAND…`."""

import io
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
        if model := locate(Environment(os.environ)):
            folder = str(model.tokenizer.parent)
            done = run([*command, "library", "index"], env, ADVENT_MODEL_DIR=folder)
            assert "by words and meaning" in done.stdout, done.stderr
        os.chdir(tempfile.gettempdir())
    print(f"{' '.join(command)} serves, searches, reads and crawls.")


if __name__ == "__main__":
    check(sys.argv[1:])
