"""`engine(name)` is one engine of the running product, with its own corner of the test web."""

import pytest

from tests.engines.samples import SAMPLES, tea


class Engine:
    def __init__(self, name, web, start, settings):
        self.name, self.sample, self.web = name.partition("+")[0], SAMPLES[name], web
        self.product = start(**{"AGG_UNHEALTHY_TTL_S": "0"} | self.sample.settings | settings)
        self.answers(self.sample.answer(tea(10)))

    def answers(self, *replies):
        """Give these replies in turn, and the last one from then on."""
        waiting = list(replies)
        self.web.route(
            self.sample.route, lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]
        )
        return self

    def search(self, query="green tea", **arguments):
        return self.product.web(query, engines=[self.name], useCache=False, **arguments)

    def results(self, query="green tea", **arguments):
        reply = self.search(query, **arguments)
        assert reply["partialFailures"] == [], reply
        return reply["results"]

    def failure(self, query="green tea", **arguments):
        reply = self.search(query, **arguments)
        assert not reply.get("results"), reply
        (failure,) = reply["partialFailures"]
        return failure

    def request(self, query="green tea", **arguments):
        """The first request that a search sends."""
        before = len(self.asked)
        self.search(query, **arguments)
        return self.asked[before]

    @property
    def asked(self):
        return self.web.visits(self.sample.route)


@pytest.fixture
def engine(web, start):
    return lambda name, **settings: Engine(name, web, start, settings)
