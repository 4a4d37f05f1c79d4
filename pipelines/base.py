"""The base of our item pipelines."""

from __future__ import annotations

from typing import Any, ClassVar, Generic, TypeVar

from advent_spiders.calls.replies import Failure
from advent_spiders.core.component import Component
from advent_spiders.errors import AdventError, expected
from advent_spiders.items import Item, Page, Search

T = TypeVar("T", bound=Item)


class Pipeline(Component, Generic[T]):
    """Changes one kind of item in place. A failure becomes its reply and skips the later steps."""

    takes: ClassVar[type[Item]]

    async def process_item(self, item: Any) -> Any:
        ours = self.behind(item) if self.takes is Page else item
        if isinstance(ours, self.takes) and not isinstance(ours.reply, Failure):
            try:
                await self.run(ours)  # type: ignore[arg-type]
            except Exception as error:
                ours.reply = self.failure(ours, expected(error))  # type: ignore[arg-type]
        return item

    async def run(self, item: T) -> None:
        raise NotImplementedError

    def failure(self, item: T, error: AdventError) -> Failure:
        raise NotImplementedError


class SearchPipeline(Pipeline[Search]):
    takes = Search

    def failure(self, item: Search, error: AdventError) -> Failure:
        return Failure(error=error, query=item.query.text)


class PagePipeline(Pipeline[Page]):
    takes = Page

    def failure(self, item: Page, error: AdventError) -> Failure:
        return Failure(error=error, url=item.request.url)
