"""Engines' answers to judge, and what came of them."""

import pytest

from tests.engines.samples import SAMPLES, Row
from tests.support.web import Reply

either_way = pytest.mark.parametrize(
    ("good", "bad"), [("bing", "duckduckgo"), ("duckduckgo", "bing")]
)


def about(text, host, count=6):
    return [Row(f"https://{host}/{n}", f"{text} {n}", f"{text}.") for n in range(count)]


def searcher(web, advent):
    def search(query, served, **arguments):
        for name, rows in served.items():
            is_page = isinstance(rows, bytes | Reply)
            web.route(SAMPLES[name].route, rows if is_page else SAMPLES[name].answer(rows))
        return advent.web(query, **arguments)

    return search


def sources(reply):
    return [result["source"] for result in reply["results"]]


def strays(reply):
    return [each["engine"] for each in reply["partialFailures"] if each["code"] == "unrelated"]
