"""Google, which answers no program itself."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from scrapy.http import Response

from advent_spiders.core.process import Process
from advent_spiders.engine_names import turned_off
from advent_spiders.engine_spider import EngineSpider
from advent_spiders.engines.serper import SerperSpider
from advent_spiders.engines.startpage import StartpageSpider
from advent_spiders.errors import AdventError, Code
from advent_spiders.items import Answer, Support
from advent_spiders.query import Query

_ROUTES = {
    "serper": "google was asked through Serper.",
    "startpage": "google was asked through Startpage, which has Google's syndicated results.",
}


class GoogleSpider(EngineSpider):
    """Google's results: through Serper if SERPER_API_KEY is set, and else through Startpage."""

    name = "google"
    options = ("SERPER_API_KEY",)
    domain = StartpageSpider.domain
    seconds = StartpageSpider.seconds
    freshness = language = domains = Support.BEST_EFFORT
    operators = StartpageSpider.operators
    checked_against = "what `serper` and `startpage` were"

    @classmethod
    def route(cls, process: Process) -> type[EngineSpider]:
        unset = SerperSpider.missing(process) or turned_off("serper", process.config)
        return StartpageSpider if unset else SerperSpider

    @classmethod
    def spends(cls, process: Process) -> bool:
        return cls.route(process).spends(process)

    @classmethod
    def serves(cls, kind: str, process: Process) -> bool:
        return cls.route(process).serves(kind, process)

    @classmethod
    def missing(cls, process: Process) -> AdventError | None:
        if not (switch := turned_off(cls.route(process).name, process.config)):
            return None
        message = f"The google engine needs Serper or Startpage, and {switch} is off."
        return AdventError(Code.REFUSED, message, "Set SERPER_API_KEY, or use another engine.")

    def parse(self, response: Response, **_: Any) -> Any:
        return self.route(self.process).for_call(self.crawler, self.call).parse(response)

    async def ask(self, query: Query) -> Answer:
        route = self.route(self.process).for_call(self.crawler, self.call)
        self.call.warn(_ROUTES[route.name])
        return replace(await route.ask(query), engine=self.name)
