"""Every engine and site reader: ours, and those that other packages add through an entry point."""

from __future__ import annotations

import inspect
import logging
from functools import cache
from importlib.metadata import entry_points
from typing import Any, TypeVar

from scrapy import Spider
from scrapy.settings import BaseSettings
from scrapy.spiderloader import SpiderLoader
from scrapy.utils.misc import walk_modules_iter
from scrapy.utils.spider import iter_spider_classes

from advent_spiders.engine_names import ENTRY_POINTS
from advent_spiders.engine_spider import EngineSpider
from advent_spiders.site_spider import SiteSpider

logger = logging.getLogger(__name__)

S = TypeVar("S", bound=Spider)

BROKEN: dict[str, Exception] = {}
"""The plug-ins that could not be loaded, for the doctor."""


@cache
def plugins() -> list[type[Spider]]:
    found: list[type[Spider]] = []
    for point in entry_points(group=ENTRY_POINTS):
        try:
            loaded: Any = point.load()
            found += iter_spider_classes(loaded) if inspect.ismodule(loaded) else [loaded]
        except Exception as error:
            BROKEN[point.value] = error
            logger.warning("The plug-in %s could not be loaded: %r", point.value, error)
    return [each for each in found if inspect.isclass(each) and hasattr(each, "name")]


def _find(package: str, kind: type[S]) -> dict[str, type[S]]:
    own = [cls for module in walk_modules_iter(package) for cls in iter_spider_classes(module)]
    return {cls.name: cls for cls in [*own, *plugins()] if issubclass(cls, kind)}


@cache
def engines() -> dict[str, type[EngineSpider]]:
    return _find("advent_spiders.engines", EngineSpider)


@cache
def readers() -> dict[str, type[SiteSpider]]:
    return _find("advent_spiders.sites", SiteSpider)


def summary(spider: type[Spider]) -> str:
    """The first line of a spider's docstring."""
    return (spider.__doc__ or "").strip().partition("\n")[0]


class Loader(SpiderLoader):
    """Lets `scrapy crawl` and `scrapy list` see the plug-ins too."""

    def __init__(self, settings: BaseSettings) -> None:
        super().__init__(settings)
        self._spiders |= {cls.name: cls for cls in plugins()}
