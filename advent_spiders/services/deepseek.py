"""DeepSeek's models, at DeepSeek itself or through an OpenCode Go subscription."""

from __future__ import annotations

import re
import uuid
from dataclasses import dataclass, field
from typing import Any

from scrapy import Request

from advent_spiders.core.spider import AdventSpider
from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.services.refusals import Account, decoded
from advent_spiders.services.requests import post_json

KEY = "DEEPSEEK_API_KEY"
_GO_MODEL = "deepseek-v4-flash"
_REFUSALS = {
    "Insufficient Balance|CreditsError|UsageLimitError": Code.QUOTA_EXHAUSTED,
    # A firewall's page says nothing about the key.
    r"(?s)^403 \s*<": Code.BLOCKED,
}
_OFFICIAL = Account(KEY, "https://platform.deepseek.com", _REFUSALS)
_GO = Account(KEY, "https://opencode.ai", _REFUSALS)


@dataclass(frozen=True)
class BackEnd:
    """Where the key belongs, and the requests that it can make there."""

    go: bool
    model: str
    key: str = field(repr=False)

    @classmethod
    def of(cls, config: Config) -> BackEnd:
        if not (key := _OFFICIAL.key(config)):
            raise AdventError(
                Code.UNSUPPORTED,
                f"DeepSeek is not set up: it needs {KEY}.",
                f"Set {KEY} in the server's environment and restart it.",
            )
        mode = config.env.DEEPSEEK_API_MODE.lower()
        if mode not in {"", "official", "go"}:
            raise invalid(
                f"DEEPSEEK_API_MODE is {mode!r}, but must be official or go.",
                "Correct it, or unset it to go by the form of the key, then restart the server.",
            )
        # A key of unknown form goes to DeepSeek, never to a third party.
        go = mode == "go" if mode else bool(re.fullmatch(r"sk-\S{64}", key))
        model = config.env.text("DEEPSEEK_MODEL", _GO_MODEL) if go else config.env.DEEPSEEK_MODEL
        return cls(go, model, key)

    @property
    def account(self) -> Account:
        return _GO if self.go else _OFFICIAL

    def messages(self, body: dict[str, Any]) -> Request:
        """A request in Anthropic's format, the one that has the search tool."""
        headers = {"x-api-key": self.key, "anthropic-version": "2023-06-01"}
        return self._post("messages" if self.go else "anthropic/v1/messages", body, headers)

    def chat(self, body: dict[str, Any]) -> Request:
        """A request in OpenAI's format."""
        return self._post("chat/completions", body, {"Authorization": f"Bearer {self.key}"})

    def _post(self, path: str, body: dict[str, Any], headers: dict[str, str]) -> Request:
        base = "https://opencode.ai/zen/go/v1" if self.go else "https://api.deepseek.com"
        if self.go:
            # It wants an id for each conversation, and the name of the client.
            headers |= {"x-opencode-session": str(uuid.uuid4()), "User-Agent": "advent-search"}
        # OpenCode's Cloudflare refuses curl's own TLS fingerprint.
        meta = {"keyed": True, "plain": not self.go, "render": "never", "pace": None, "judge": None}
        body = {"model": self.model, "thinking": {"type": "disabled"}} | body
        return post_json(f"{base}/{path}", body, headers, meta=meta)


async def complete(spider: AdventSpider, instruction: str, text: str, max_tokens: int) -> str:
    """What the model makes of `text` under `instruction`. A failure is an `AdventError`."""
    back_end = BackEnd.of(spider.config)
    messages = [{"role": "system", "content": instruction}, {"role": "user", "content": text}]
    response = await spider.download(
        back_end.chat({"messages": messages, "max_tokens": max_tokens})
    )
    data = decoded(response)
    if response.status >= 400 or (isinstance(data, dict) and data.get("error")):
        raise back_end.account.refusal(response, spider.config)
    try:
        choice = data["choices"][0]
        answer: str = choice["message"]["content"].strip()
    except (LookupError, TypeError, AttributeError):
        answer = ""
    if not answer:
        raise AdventError(
            Code.LAYOUT_CHANGED,
            "DeepSeek's reply held no answer.",
            "Try again, and check DEEPSEEK_MODEL if it is set.",
        )
    if choice.get("finish_reason") == "length":
        spider.call.warn(f"DeepSeek's answer was cut at {max_tokens} tokens.")
    return answer
