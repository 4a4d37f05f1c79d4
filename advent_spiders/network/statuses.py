"""HTTP statuses as failures."""

from __future__ import annotations

import time
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import TYPE_CHECKING

from advent_spiders.errors import AdventError, Code
from advent_spiders.urls import host_of

if TYPE_CHECKING:
    from scrapy.http import Response

_CODES = {
    401: Code.AUTH_FAILED,
    402: Code.QUOTA_EXHAUSTED,
    404: Code.NOT_FOUND,
    408: Code.TIMEOUT,
    410: Code.NOT_FOUND,
    429: Code.RATE_LIMITED,
}


def header(response: Response, name: str) -> str:
    """A response header as text; "" if it is absent."""
    return (response.headers.get(name) or b"").decode("utf-8", "replace")


def retry_after(response: Response) -> float | None:
    """The seconds that `Retry-After` asks for, whether it gives a count or a date."""
    value = header(response, "Retry-After").strip()
    try:
        if value.replace(".", "", 1).isdigit():
            return min(float(value), 86_400)
        return min(max(parsedate_to_datetime(value).timestamp() - time.time(), 0), 86_400)
    except ValueError:
        return None


def status_error(
    response: Response, code: Code | None = None, detail: str = "", hint: str = ""
) -> AdventError:
    """The failure that `response` reports. `detail` is the service's own explanation."""
    status = response.status
    code = code or _CODES.get(status, Code.SERVER_ERROR if status >= 500 else Code.HTTP_ERROR)
    phrase = next((known.phrase for known in HTTPStatus if known == status), "")
    message = f"{host_of(response.url)} answered {status} {phrase}".rstrip()
    detail = " ".join(detail.split())[:300]
    message += f": {detail}" if detail else "."
    error = AdventError(code, message, hint, status=status, retry_after=retry_after(response))
    error.url = response.url
    return error
