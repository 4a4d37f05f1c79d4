"""The JSON that a page carries for its own scripts."""

from __future__ import annotations

import json
import re
from typing import Any

from w3lib.encoding import html_to_unicode


def _embedded(body: bytes, content_type: str, name: str) -> Any:
    import turbohtml  # only workers need it

    page = turbohtml.parse(html_to_unicode(content_type, body)[1], positions=False, scripting=True)
    try:
        holder = page.select_one(f"#{name}")
        return {} if holder is None else json.loads(holder.attr(name) or holder.text)
    except ValueError:
        return {}


def discourse(body: bytes, content_type: str, url: str, include_links: bool) -> dict[str, Any]:
    """The preloaded topic or list. Older versions keep it in an attribute, newer in a script."""
    preloaded = _embedded(body, content_type, "data-preloaded")
    return {
        name: json.loads(value) if isinstance(value, str) else value
        for name, value in preloaded.items()
        if name.startswith("topic_")
    }


def zhihu(body: bytes, content_type: str, url: str, include_links: bool) -> dict[str, Any]:
    """The page's questions, answers and articles by id, with fields named as in the API."""
    state = _embedded(body, content_type, "js-initialData").get("initialState", {})
    return {
        kind: {
            key: {re.sub("(?=[A-Z])", "_", name).lower(): value for name, value in entity.items()}
            for key, entity in state.get("entities", {}).get(kind, {}).items()
        }
        for kind in ("questions", "answers", "articles")
    }
