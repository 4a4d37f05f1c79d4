"""Sends a job's notices. One stays stored until every address has taken it."""

from __future__ import annotations

import asyncio
import json
from contextlib import suppress
from functools import partial

from scrapy import Request
from scrapy.http import Response

from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import to_json
from advent_spiders.core.spider import AdventSpider
from advent_spiders.errors import AdventError, Code, expected
from advent_spiders.network.statuses import status_error
from advent_spiders.stores import notices
from advent_spiders.stores.notices import Notice
from advent_spiders.urls import host_of
from mcp_front.batch.jobs.job import Job, JobReport, digest
from mcp_front.batch.jobs.notify_addresses import Address
from mcp_front.host import Host

_SECONDS = 30
# These refuse one notice, which must not hold up the later ones.
_THIS_ONE = (400, 413, 422)


class NoticeSpider(AdventSpider):
    """Posts a notice to a webhook."""

    name = "notice"

    def policy(self) -> dict[str, object]:
        # A redirect would turn the POST into a GET, and lose the notice with a 200.
        return {"keyed": True, "plain": True, "trusted": True, "dont_redirect": True}

    def check(self, response: Response) -> None:
        if response.status >= 300:
            raise status_error(response)
        # Chat services refuse a message with a 200.
        with suppress(ValueError, AttributeError, TypeError):
            said = json.loads(response.body)
            if said.get("ok") is False or said.get("errcode") or said.get("code", 0) >= 1000:
                raise AdventError(
                    Code.HTTP_ERROR, "It refused the notice; a chat service needs Apprise's scheme."
                )

    async def post(self, url: str, notice: Notice) -> None:
        body = to_json(notice).encode(errors="replace")
        headers = {"Content-Type": "application/json", "Idempotency-Key": notice["id"]}
        await self.fetch(Request(url, method="POST", body=body, headers=headers))


async def send(host: Host, address: Address, notice: Notice) -> AdventError | None:
    """Why it was not delivered, in words that give nothing of the address away."""
    notice = host.process.secrets.concealed(notice)
    try:
        if address.is_webhook:
            spider = await host.spider(NoticeSpider, Call().part(_SECONDS))
            await spider.post(address.url, notice)
        else:
            await _by_apprise(host, address, notice)
    except Exception as raised:
        error = expected(raised).masked(host.process.secrets.mask)
        if address.is_webhook:
            error.message = error.message.replace(host_of(address.url), "its host")
        error.message = f"{address.name} was not told: {error.message}"
        return error
    return None


async def _by_apprise(host: Host, address: Address, notice: Notice) -> None:
    from mcp_front.batch.jobs.apprise_sender import send

    title, _, body = notice["text"].partition("\n\n")
    if not await host.process.workers.run(
        send, address.url, title, body, host.process.routes, seconds=2 * _SECONDS
    ):
        raise AdventError(
            Code.HTTP_ERROR, "Apprise failed; `apprise -vv -b test ADDRESS` says why."
        )


async def deliver(host: Host, job: Job, report: JobReport) -> None:
    """Send what is waiting, oldest first, and have `report` say what still is."""
    database = host.process.seen.database
    addresses = {digest(address.url): address for address in job.addresses}

    async def to(name: str, address: Address) -> None:
        number, find = 0, partial(notices.next_for, job=job.identity, address=name)
        while waiting := await database.run(partial(find, after=number)):
            number, notice = waiting
            if not (error := await send(host, address, notice)):
                await database.write(partial(notices.told, number=number, address=name))
                report.notified = (report.notified or 0) + 1
                continue
            if (warning := f"{error.message} The next run tries again.") not in report.warnings:
                report.warnings.append(warning)
            if error.status not in _THIS_ONE:
                break

    await asyncio.gather(*(to(*each) for each in addresses.items()))
    left = await database.write(lambda db: notices.clear(db, job.identity, addresses))
    report.undelivered = left or None
