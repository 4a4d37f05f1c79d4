"""The one error type, and the codes that replies carry."""

from __future__ import annotations

import logging
from collections.abc import Callable
from enum import StrEnum
from typing import Any

from advent_spiders.invisible import cleaned


class Code(StrEnum):
    """Why something failed, in the words of the public contract."""

    INVALID_ARGUMENT = "invalid_argument"
    NETWORK_UNREACHABLE = "network_unreachable"
    TIMEOUT = "timeout"
    TLS_ERROR = "tls_error"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    RATE_LIMITED = "rate_limited"
    QUOTA_EXHAUSTED = "quota_exhausted"
    AUTH_FAILED = "auth_failed"
    SERVER_ERROR = "server_error"
    NOT_FOUND = "not_found"
    HTTP_ERROR = "http_error"
    BLOCKED = "blocked"
    LOGIN_REQUIRED = "login_required"
    LAYOUT_CHANGED = "layout_changed"
    UNRELATED = "unrelated"
    RESTING = "resting"
    REFUSED = "refused"
    TOO_LARGE = "too_large"
    UNSUPPORTED = "unsupported"


_HINTS = {
    Code.INVALID_ARGUMENT: "Correct the argument and call again.",
    Code.NETWORK_UNREACHABLE: (
        "Check the address and your connection. If this network needs a proxy, set HTTPS_PROXY "
        "(such as http://127.0.0.1:7890); `advent doctor` shows the settings in effect."
    ),
    Code.TIMEOUT: "Try again. If the site is blocked on this network, set HTTPS_PROXY.",
    Code.TLS_ERROR: (
        "If your network inspects TLS, set SSL_CERT_FILE to its certificate authority (PEM). "
        "Otherwise the site's certificate is at fault."
    ),
    Code.TOO_MANY_REDIRECTS: "The site may need a login: store its cookies with set_cookies.",
    Code.RATE_LIMITED: "Wait before asking again, or use another source.",
    Code.QUOTA_EXHAUSTED: "Top up the account, or use another engine.",
    Code.AUTH_FAILED: "Check the key in the server's environment, then restart it.",
    Code.SERVER_ERROR: "The fault is the site's. Try again later.",
    Code.NOT_FOUND: "Check the address, or call get_page with archive: true for a saved copy.",
    Code.HTTP_ERROR: "The service refused this request. Check the address and arguments.",
    Code.BLOCKED: (
        "Ask the user to pass the check: browser with action: login opens a window, or they can "
        "paste their browser's cookies into set_cookies."
    ),
    Code.LOGIN_REQUIRED: (
        "Ask the user to sign in: browser with action: login opens a window, or they can paste "
        "their browser's cookies into set_cookies."
    ),
    Code.LAYOUT_CHANGED: (
        "Use another engine. `advent doctor --live --save DIR` keeps the response for a bug report."
    ),
    Code.UNRELATED: "Use another engine, or reword the query.",
    Code.RESTING: "Use another engine, or wait.",
    Code.REFUSED: "This is Advent's own policy; the message names the setting that changes it.",
    Code.TOO_LARGE: "Use `download` to save the file instead.",
    Code.UNSUPPORTED: "Use `download` to save the file instead.",
}

SOURCE = "the Advent Search clone"


class AdventError(Exception):
    """A failure that a user can act on: what happened, its code, and the next step."""

    url = ""
    """The address that answered with `status`."""

    def __init__(
        self,
        code: Code,
        message: str,
        hint: str = "",
        *,
        status: int | None = None,
        retry_after: float | None = None,
        details: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint or _HINTS[code]
        self.status = status
        self.retry_after = retry_after
        self.details = details or {}

    def __reduce__(self) -> tuple[Any, ...]:
        # Errors cross from worker processes, and keyword arguments do not pickle by default.
        return type(self), (self.code, self.message), self.__dict__

    def masked(self, mask: Callable[[str], str]) -> AdventError:
        """A copy fit to show: a service may quote a key or an address back at us."""
        return AdventError(
            self.code,
            mask(self.message),
            mask(self.hint),
            status=self.status,
            retry_after=self.retry_after,
            details=self.details,
        )

    def reply(self) -> dict[str, Any]:
        """The failure in the shape that every tool gives it."""
        reply: dict[str, Any] = {"error": self.message, "code": self.code.value, "hint": self.hint}
        if self.status is not None:
            reply["statusCode"] = self.status
        if self.retry_after is not None:
            reply["retryAfterSeconds"] = round(self.retry_after)
        return dict(cleaned(reply | self.details))


class Congested(AdventError):
    """Our own pacing left no time for the request; the site is not at fault."""


def invalid(message: str, hint: str = "") -> AdventError:
    """The error for a bad argument, setting or file."""
    return AdventError(Code.INVALID_ARGUMENT, message, hint)


def expected(error: Exception) -> AdventError:
    """`error` as something to show. Anything but an AdventError is a bug of ours, and is logged."""
    if isinstance(error, AdventError):
        return error
    logging.getLogger("advent").error("Unexpected failure", exc_info=error)
    return AdventError(
        Code.SERVER_ERROR,
        f"Advent itself failed ({type(error).__name__}: {str(error)[:200]}).",
        "This is a bug, not the site's fault. The traceback is in the log, on standard error.",
    )


def missing_extra(what: str, extra: str) -> AdventError:
    """The error for an optional part that is not installed."""
    return AdventError(
        Code.UNSUPPORTED,
        f"{what} needs the optional `{extra}` part, which is not installed.",
        f'In {SOURCE}, run: pip install ".[{extra}]" (or: uv tool install ".[{extra}]").',
    )
