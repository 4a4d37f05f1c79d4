"""SearXNG's JSON API over the `web` tool, for programs that take a SearXNG as their search."""

from __future__ import annotations

import re
import time
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field, ValidationError
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from advent_spiders.calls.call import CALL_SECONDS, Call
from advent_spiders.calls.replies import to_json
from advent_spiders.calls.search_request import MAX_OFFSET, MAX_QUERY_CHARS
from advent_spiders.environment.config import VERSION
from advent_spiders.errors import AdventError, Code, invalid
from mcp_front.api import Advent

if TYPE_CHECKING:
    from advent_spiders.searching.choice import Engine
    from mcp_front.host import Host

Json = dict[str, Any]

_PAGE = 10
_SECONDS = 9.5
"""Most clients hang up after ten, and would lose what the quicker engines had found."""
_TOPICS = ("general", "news", "images")
# The other categories, by what their engines cover.
_SUBJECTS = {
    "videos": ("videos",),
    "science": ("papers",),
    "it": ("code", "Q&A", "programming"),
    "social media": ("forums",),
}
_CATEGORIES = (*_TOPICS, *_SUBJECTS)
_STATUS = {Code.INVALID_ARGUMENT: 400, Code.TIMEOUT: 504}


class _Form(BaseModel):
    q: str = Field(max_length=MAX_QUERY_CHARS)
    format: Literal["json"] = "json"
    pageno: int = Field(1, ge=1, le=MAX_OFFSET // _PAGE + 1)
    language: str = "auto"
    time_range: Literal["day", "week", "month", "year"] | None = None
    categories: str = ""
    engines: str = ""
    safesearch: int = Field(0, ge=0, le=2)
    timeout_limit: float = Field(0, ge=0, allow_inf_nan=False)


def routes(advent: Advent) -> list[Route]:
    async def search(request: Request) -> Response:
        left_out: dict[str, str] = {}
        try:
            form = await _read(request)
            arguments = await advent.ado(partial(_arguments, form, left_out))
            # Never shorter: an engine that times out rests, for every other client too.
            seconds = min(max(form.timeout_limit, _SECONDS), CALL_SECONDS)
            call = Call(deadline=time.monotonic() + seconds, waits=False)
            reply = (await advent.acall("web", arguments, call)).data
        except AdventError as error:
            reply = error.reply()
        for failure in reply.pop("partialFailures", ()):
            left_out[failure["engine"]] = f"{failure['code']}: {failure['message']}"
        unresponsive = {"unresponsive_engines": list(left_out.items())}
        if "error" in reply:
            return _json(reply | unresponsive, _STATUS.get(reply["code"], 502))
        category = next(iter(_listed(form.categories)), arguments["topic"])
        found = enumerate(reply["results"], arguments["offset"] + 1)
        return _json(
            {"query": form.q, "number_of_results": len(reply["results"])}
            | unresponsive
            | {"warnings": reply.get("warnings", [])}
            | {name: [] for name in ("answers", "corrections", "infoboxes", "suggestions")}
            | {"results": [_result(result, place, category) for place, result in found]}
        )

    async def config(_: Request) -> Response:
        return _json(await advent.ado(_config))

    # LangChain sends its searches to the root, as SearXNG allows.
    searches = [Route(path, search, methods=["GET", "POST"]) for path in ("/", "/search")]
    return [*searches, Route("/config", config)]


async def _read(request: Request) -> _Form:
    async with request.form(max_files=0) as posted:
        given = {**request.query_params, **posted}
    try:
        form = _Form.model_validate(
            {name: value for name, value in given.items() if str(value).strip()}
        )
    except ValidationError as error:
        faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise invalid(f"{faults}.", "Send, for example, /search?q=tea&format=json.") from None
    if form.safesearch == 2:
        raise invalid("Advent has no strict safe search.", "Set safesearch to 0 or 1.")
    return form


async def _arguments(form: _Form, left_out: dict[str, str], host: Host) -> Json:
    """The call of `web`. What it cannot ask is entered in `left_out`, with the reason."""
    from advent_spiders import catalog
    from advent_spiders.query import Query
    from advent_spiders.searching.choice import usable

    await host.crawler()  # the start-up must not spend the time that the fall-over needs
    known = {name: e for e in catalog.engines().values() for name in (*e.aliases, e.name)}
    asked = {name: known.get(name.replace(" ", "_")) for name in _listed(form.engines)}
    left_out |= {name: "no such engine" for name, engine in asked.items() if not engine}
    engines = [engine for engine in asked.values() if engine]
    category, *others = _listed(form.categories) or [""]
    left_out |= dict.fromkeys(others, "only the first category is searched")
    language = "auto" if form.language == "all" else form.language

    if category and category not in _CATEGORIES:
        raise invalid(f"There is no category {category[:40]!r}.", f"Use {', '.join(_CATEGORIES)}.")
    # SearXNG adds a category's engines to those named, so a web engine narrows nothing there.
    if category and all(engine.covers == "web" for engine in engines):
        chinese = language.startswith("zh") or Query(form.q).chinese
        engines = [
            engine
            for engine in usable(host.process)
            if engine.covers in _SUBJECTS.get(category, ())
            and (chinese or not engine.chinese)
            and not engine.spends(host.process)
        ]
    if not engines and (category in _SUBJECTS or (asked and not category)):
        wanted = category or form.engines[:200]
        raise invalid(f"This server has no engine for {wanted!r}.", "/config lists its engines.")
    kinds = {engine.kinds[0] for engine in engines}
    topic = category or (kinds.pop() if len(kinds) == 1 else "")
    return {
        "query": form.q,
        "limit": _PAGE,
        "offset": _PAGE * (form.pageno - 1),
        "engines": [engine.name for engine in engines],
        "topic": topic if topic in _TOPICS else "general",
        "language": language,
        "freshness": form.time_range,
        "includeEngram": False,
    }


def _result(result: Json, place: int, category: str) -> Json:
    """Clients index `content`, `engines` and `category` unchecked, and sort by `score`."""
    shown = {
        "url": result["url"],
        "title": result["title"],
        "content": result.get("description", ""),
        "engine": result["engine"],
        "engines": result.get("engines", [result["engine"]]),
        "score": 1 / place,
        "category": category,
        "publishedDate": result.get("date"),
    }
    if image := result.get("imageUrl"):
        shown |= {"img_src": image, "thumbnail_src": result.get("thumbnailUrl", image)}
    if video := re.fullmatch(r"https://www\.youtube\.com/watch\?v=([\w-]+)", result["url"]):
        shown["iframe_src"] = f"https://www.youtube-nocookie.com/embed/{video[1]}"
        shown["thumbnail"] = f"https://i.ytimg.com/vi/{video[1]}/hqdefault.jpg"
    return shown


async def _config(host: Host) -> Json:
    from advent_spiders.searching.choice import usable

    def categories(engine: Engine) -> list[str]:
        subjects = [name for name, covered in _SUBJECTS.items() if engine.covers in covered]
        return subjects or [kind for kind in engine.kinds if kind in _TOPICS]

    engines = [
        {"name": engine.name, "categories": categories(engine), "enabled": True}
        for engine in usable(host.process)
    ]
    about = {"instance_name": "Advent Search", "version": VERSION, "safe_search": 0}
    return about | {"categories": _CATEGORIES, "engines": engines}


def _listed(names: str) -> list[str]:
    return [name.strip().lower() for name in names.split(",") if name.strip()]


def _json(data: Json, status: int = 200) -> Response:
    # A page can hold half of a surrogate pair.
    return Response(to_json(data).encode(errors="replace"), status, media_type="application/json")
