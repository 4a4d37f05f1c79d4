"""An API's own account of a failure, as one of our codes with the next step."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from scrapy.http import Response

from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError, Code
from advent_spiders.network.statuses import status_error
from advent_spiders.services.text import line

_MESSAGES = ("error", "detail", "message", "msg", "err_msg", "error_message", "errMsg", "info")


def decoded(response: Response) -> Any:
    """The body as JSON, whatever its label says; None if it is not JSON."""
    try:
        return json.loads(response.body)
    except ValueError:
        return None


def explanation(value: object) -> str:
    """The first sentence for people in an error's body, however deep it lies."""
    if isinstance(value, dict):
        value = [value.get(name) for name in _MESSAGES]
    return (
        next(filter(None, map(explanation, value)), "") if isinstance(value, list) else line(value)
    )


@dataclass(frozen=True)
class Account:
    """A service's key, where its owner manages it, and how the service words its refusals."""

    variable: str = ""
    console: str = ""
    refusals: Mapping[str, Code] = field(default_factory=dict)
    """Patterns for the status, a space and the body, where the status alone misleads."""

    def key(self, config: Config) -> str:
        key = config.env.text(self.variable)
        if not re.fullmatch("[!-~]*", key):
            raise AdventError(
                Code.AUTH_FAILED,
                f"{self.variable} holds spaces or characters that no key has.",
                self.hint(Code.AUTH_FAILED),
            )
        return key

    def hint(self, code: Code, *, keyed: bool = True) -> str:
        if not keyed:
            key = f"set {self.variable} to a key from {self.console}"
            if code in {Code.BLOCKED, Code.AUTH_FAILED} and self.variable:
                return f"It refuses this network without a key: {key}, or use another engine."
            limited = self.variable and code in {Code.RATE_LIMITED, Code.QUOTA_EXHAUSTED}
            return f"Wait, or {key} for a higher limit." if limited else ""
        return {
            Code.AUTH_FAILED: f"Check {self.variable} at {self.console}, then restart the server.",
            Code.QUOTA_EXHAUSTED: (
                f"The allowance of {self.variable} is spent. Wait for it to renew, top it up at "
                f"{self.console}, or use another engine."
            ),
            Code.RATE_LIMITED: f"Wait before asking again, or raise the limit at {self.console}.",
        }.get(code, "")

    def refusal(self, response: Response, config: Config) -> AdventError:
        """The failure that `response` reports, by its status or in a body sent with 200."""
        key, data = config.env.text(self.variable), decoded(response)
        body = response.body[:4000].decode("utf-8", "replace")
        if data is not None:
            detail = explanation(data)
        else:
            # A gateway's one line is worth showing; a whole page is not.
            detail = re.sub("<[^>]*>", " ", body) if len(body) < 200 else ""
        if response.status < 400:
            response = response.replace(status=_status_in(data) or response.status)
        said = f"{response.status} {body}"
        known = (code for mark, code in self.refusals.items() if re.search(mark, said, re.I))
        code = next(known, None) or status_error(response).code
        if response.status == 403 and code is Code.HTTP_ERROR:
            code = Code.AUTH_FAILED if key else Code.BLOCKED
        hint = self.hint(code, keyed=bool(key))
        if code is Code.NOT_FOUND:
            hint = "The service no longer answers at this address. Use another engine."
        error = status_error(response, code, detail.replace(key, "***") if key else detail, hint)
        if wait := re.search(r'"retry_after_seconds": ?(\d+)', body):
            error.retry_after = min(int(wait[1]), 86_400)
        return error


def _status_in(data: object) -> int | None:
    if not isinstance(data, dict):
        return None
    stated = (str(data.get(name)) for name in ("code", "statusCode", "status"))
    found = next((int(text) for text in stated if re.fullmatch("[45][0-9][0-9]", text)), None)
    return found or _status_in(data.get("error"))
