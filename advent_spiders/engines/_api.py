"""The base of engines that answer with JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple, TypeAlias

from scrapy import Request
from scrapy.http import Response

from advent_spiders.core.process import Process
from advent_spiders.engine_spider import EngineSpider
from advent_spiders.errors import AdventError
from advent_spiders.items import Hit
from advent_spiders.query import Query
from advent_spiders.services.dates import day_of
from advent_spiders.services.refusals import Account, decoded
from advent_spiders.services.text import brief, line
from advent_spiders.urls import is_web_url
from advent_spiders.verdict import Verdict

Json: TypeAlias = dict[str, Any]


def dig(value: Any, *path: str) -> Any:
    """The value at `path`; None if any step is missing."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def listed(value: Any) -> list[Any]:
    """A field that holds a list, one thing or nothing."""
    return value if isinstance(value, list) else [value] if value else []


def google_tbs(query: Query) -> str | None:
    """The window as Google's `tbs` parameter, which its resellers pass on."""
    if window := query.date_range:
        return f"cdr:1,cd_min:{window.start:%m/%d/%Y},cd_max:{window.end:%m/%d/%Y}"
    return query.period("qdr:d", "qdr:w", "qdr:m", "qdr:y")


class Fields(NamedTuple):
    """What a service calls the parts of a result, where each is plain text."""

    url: str = "url"
    title: str = "title"
    text: str = "content"
    date: str = ""


class ApiEngine(EngineSpider):
    """Write `page`, and `more` if the service has later pages; say where its answer has what."""

    account: ClassVar[Account] = Account()
    as_browser: ClassVar[bool] = False
    """The API is the site's own, and expects its web page to be the caller."""
    rows_at: ClassVar[tuple[str, ...]] = ("results",)
    fields: ClassVar[Fields] = Fields()
    errors_at: ClassVar[tuple[str, ...]] = ("error",)
    """Fields that are set only in a failure, which may come with status 200."""

    def rows(self, data: Json) -> list[Any]:
        """The results in an answer."""
        return self.list_at(data, *self.rows_at)

    def hit(self, row: Json) -> Hit | None:
        """None leaves out a row that is not a result."""
        url, title, text, date = map(row.get, self.fields)
        return Hit(line(url), line(title), brief(text), day_of(date))

    def more(self, data: Json, number: int) -> bool:
        """Whether another page follows page `number`."""
        return False

    def failed(self, data: Json) -> bool:
        """Whether an answer that came with status 200 reports a failure."""
        return any(map(data.get, self.errors_at))

    def refusal(self, response: Response) -> AdventError:
        """The failure that `response` reports."""
        return self.account.refusal(response, self.config)

    @property
    def key(self) -> str:
        return self.account.key(self.config)

    @property
    def bearer(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def list_at(self, data: Json, *path: str) -> list[Any]:
        """The list at `path`. A null on the way means no results; a missing name, a new layout."""
        value: Any = data
        for name in path:
            if not isinstance(value, dict) or name not in value:
                raise self.unreadable(f"no `{name}` where its results should be")
            if (value := value[name]) is None:
                return []
        if not isinstance(value, list):
            raise self.unreadable(f"a `{path[-1]}` that is not a list")
        return value

    def policy(self) -> dict[str, Any]:
        own = {"plain": not self.as_browser, "keyed": bool(self.key), "render": "never"}
        return super().policy() | own

    def judge(self, response: Response) -> Verdict | None:
        # A service that the user has set up refuses in its own words, which `refusal` reads.
        is_page = response.body[:200].lstrip().startswith(b"<")
        return self.common_wall(response) if is_page and not (self.needs or self.key) else None

    def check(self, response: Response) -> None:
        if response.status >= 400:
            raise self.refusal(response)

    def data(self, response: Response) -> Json:
        data = decoded(response)
        if not isinstance(data, dict):
            raise self.unreadable("something other than its JSON")
        if self.failed(data):
            raise self.refusal(response)
        return data

    def read(self, data: Json) -> list[Hit]:
        rows = self.rows(data)
        hits = [hit for row in rows if isinstance(row, dict) and (hit := self.hit(row))]
        usable = [hit for hit in hits if is_web_url(hit.url)]
        if not usable and (hits or not all(isinstance(row, dict) for row in rows)):
            raise self.unreadable("results that have no addresses")
        return usable

    def parse(self, response: Response, **_: Any) -> Iterator[Hit | Request]:
        data = self.data(response)
        yield from self.read(data)
        if self.searching and self.more(data, self.pages):
            yield self.next_page(self.page(self.query, self.pages + 1))


class KeylessApi(ApiEngine):
    """A paid service that also answers without a key, within limits."""

    @classmethod
    def spends(cls, process: Process) -> bool:
        return bool(process.config.env.text(cls.account.variable))

    @classmethod
    def asked_first(cls, process: Process) -> bool:
        # The keyless allowance is small, so it is kept for the fall-over.
        return cls.automatic and cls.spends(process)
