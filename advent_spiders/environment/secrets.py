"""Keeps keys and cookie values out of replies and logs."""

from __future__ import annotations

import json
import logging
import re
import weakref
from collections import deque
from collections.abc import Iterable
from html import escape
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from advent_spiders.environment.tokens import mask_tokens, tokens_in

# Anything shorter also occurs by chance, and masking it would garble honest text.
_SHORTEST, _SHORTEST_TOKEN, _SHORTEST_IN_PAGES = 6, 12, 16
_MAX_TOKENS = 512
_URL_PASSWORD = re.compile(r'(?:(?<=://)|(?<=")|^)([^/\s:@"]*):[^/\s"]*@')
# Sites also keep an address or a time zone in a cookie.
_ORDINARY = re.compile(r"https?://.*|[A-Za-z_]+(/[A-Za-z_-]+)+")


def _forms(values: Iterable[str]) -> set[str]:
    """A service may echo a secret inside a URL, a page or JSON."""
    forms = set()
    for value in values:
        if len(value) >= _SHORTEST and not _ORDINARY.fullmatch(value):
            in_json = json.dumps(value)[1:-1]
            forms |= {value, value.strip('"'), in_json, in_json.replace("/", "\\/"), escape(value)}
            forms |= {unquote(value), quote(value, safe=""), quote_plus(value)}
    return {form for form in forms if len(form) >= _SHORTEST and not _ORDINARY.fullmatch(form)}


class Secrets:
    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = _forms(keys)
        self._values = sorted(self._keys, key=len, reverse=True)
        self._tokens: deque[str] = deque(maxlen=_MAX_TOKENS)

    def add(self, values: Iterable[str]) -> None:
        """More values to keep out of messages and logs, such as cookies."""
        self._values = sorted(_forms(values) | set(self._values), key=len, reverse=True)

    def mask(self, text: str) -> str:
        """A message, address or log line with every secret replaced."""
        for value in self._values:
            text = text.replace(value, "***")
        return _URL_PASSWORD.sub(r"\1:***@", text)

    def note_tokens(self, url: str) -> None:
        """Have `conceal` know them also where a page or a message repeats them by themselves."""
        forms = _forms(token for token in tokens_in(url) if len(token) >= _SHORTEST_TOKEN)
        self._tokens.extend(forms.difference(self._tokens))

    def conceal(self, text: str) -> str:
        """`mask` for logs and notices. A reply keeps an address's token, which is its caller's."""
        text = mask_tokens(self.mask(text))
        for token in tuple(self._tokens):
            text = text.replace(token, "***")
        return text

    def concealed(self, data: Any) -> Any:
        """JSON-like data, with `conceal` applied to every text in it."""
        if isinstance(data, dict):
            return {name: self.concealed(value) for name, value in data.items()}
        if isinstance(data, list):
            return [self.concealed(value) for value in data]
        return self.conceal(data) if isinstance(data, str) else data

    def mask_page(self, text: str, cookies: Iterable[str] = ()) -> str:
        """A page that echoes a key or one of `cookies`, masked with its offsets unchanged."""
        for value in sorted(self._keys | _forms(cookies), key=len, reverse=True):
            if len(value) >= _SHORTEST_IN_PAGES:
                text = text.replace(value, "*" * len(value))
        return text

    def guard_logs(self) -> None:
        """Mask every log record of every library, whichever handler gets it."""
        factory = logging.getLogRecordFactory()
        if not isinstance(factory, _MaskingFactory):
            factory = _MaskingFactory(factory)
            logging.setLogRecordFactory(factory)
        factory.secrets.add(self)


class _MaskingFactory:
    def __init__(self, inner: Any) -> None:
        self.inner = inner
        self.secrets: weakref.WeakSet[Secrets] = weakref.WeakSet()

    def __call__(self, *args: Any, **kwargs: Any) -> logging.LogRecord:
        record: logging.LogRecord = self.inner(*args, **kwargs)
        try:
            text = record.getMessage()
        except (TypeError, ValueError, KeyError):
            return record  # logging reports a bad format itself
        if record.exc_info:
            text += "\n" + logging.Formatter().formatException(record.exc_info)
        masked = text
        for secrets in list(self.secrets):
            masked = secrets.conceal(masked)
        if masked != text:
            record.msg, record.args, record.exc_info = masked, None, None
        return record
