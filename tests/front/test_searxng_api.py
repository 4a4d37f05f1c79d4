"""SearXNG's API, asked as its clients ask."""

import json
import re
import shutil
import socket

import httpx2
import pytest

from tests.engines import samples
from tests.engines.samples import SAMPLES, tea
from tests.front.test_docs import blocks
from tests.support import npm
from tests.support.http_server import listening
from tests.support.pages import BING, DUCKDUCKGO, asked, bing, duckduckgo, hits, stall
from tests.support.processes import run, served
from tests.support.shared import ROOT
from tests.support.web import Reply

TOKEN = "open-sesame-0123456789"
PAGE = ROOT / "docs/http.md"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def server(env):
    settings = {"ADVENT_LOG_LEVEL": "debug", "ADVENT_REPLY_FORMAT": "text"}
    with listening(env, ADVENT_HTTP_TOKEN=TOKEN, **settings) as server:
        yield server
    assert TOKEN not in server.log and "Traceback" not in server.log


def get(url, headers=None, **params):
    return httpx2.get(url, params=params, headers=headers, trust_env=False, timeout=60)


def search(server, **params):
    # A busy machine may need longer than the default to start the runtime.
    return get(f"{server.url}/search", BEARER, **{"q": "tea", "timeout_limit": 40} | params)


def documented(client, server):
    row = re.search(rf"^\| {client} \|.*`(http://.*)` \|$", PAGE.read_text("utf-8"), re.M)
    return row[1].replace("localhost:8765", f"127.0.0.1:{server.port}").replace("TOKEN", TOKEN)


def urls(response):
    assert response.status_code == 200, response.text
    return [result["url"] for result in response.json()["results"]]


def test_the_named_clients_get_what_they_read(server, web):
    ranked = urls(search(server))
    assert len(ranked) >= 4 and "https://example.org/0" in ranked

    blanks = {"time_range": "", "categories": "", "theme": "simple", "image_proxy": 0}
    usual = {"q": "tea", "format": "json", "pageno": 1, "safesearch": 1, "language": "all"}
    open_webui = get(documented("Open WebUI", server), {"Accept": "text/html"}, **usual | blanks)
    by_score = sorted(open_webui.json()["results"], key=lambda row: row["score"], reverse=True)
    assert [row["url"] for row in by_score] == ranked

    fixed = {"categories": "general", "engines": "google,bing,duckduckgo"}
    librechat = get(
        documented("LibreChat", server) + "/search", {"X-API-Key": TOKEN}, **usual | fixed
    )
    assert urls(librechat) == ranked and librechat.json()["unresponsive_engines"] == []

    for base in (documented("Perplexica", server), documented("Perplexica", server) + "/"):
        perplexica = get(f"{base}/search", q="tea", format="json")
        assert urls(perplexica) == ranked and perplexica.json()["suggestions"] == []

    langchain = get(documented("LangChain", server), q="tea", format="json", language="en").json()
    first = next(row for row in langchain["results"] if row["url"] == "https://example.org/0")
    assert (first["title"], first["content"]) == ("All about tea 0", "On tea, part 0")
    assert (first["engines"], first["category"], langchain["answers"]) == (["bing"], "general", [])

    posted = httpx2.post(f"{server.url}/search", data=usual, auth=("me", TOKEN), trust_env=False)
    assert urls(posted) == ranked

    for text in ('["tea", "café"]', "茶 & 100% #1 +x", "!images tea"):
        assert search(server, q=text, engines="bing").status_code in (200, 502)
        assert asked(web.visits(BING)[-1]) == text


def test_mcp_searxng_searches_through_it(server, env, web):
    command = [npm.program("mcp-searxng")]
    urls(search(server))  # the runtime has started
    with served(env, command=command, SEARXNG_URL=documented("mcp-searxng", server)) as client:

        def call(**arguments):
            number = client.begin("searxng_web_search", **arguments)
            return json.dumps(client._replies[number].get(timeout=90))

        said = call(query="tea", engines="Bing")
        assert "Title: All about tea 0" in said and "not validated" not in said
        for route in (BING, DUCKDUCKGO):
            web.route(route, Reply("Down", 500))
        said = call(query="coffee", engines="bing,duckduckgo")
        assert "502" in said and "No results" not in said


def test_advents_own_searxng_engine_reads_it(server, direct):
    urls(search(server))
    reply = direct(SEARXNG_BASE_URL=f"{server.url}/{TOKEN}").web("tea", engines="searxng", limit=3)
    assert [result["url"] for result in reply["results"]] == urls(search(server))[:3]


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("sh")), reason="needs curl and sh")
def test_the_pages_example_runs(server, env):
    urls(search(server))
    line = blocks(PAGE, "sh")[0].splitlines()[1].replace("8765", str(server.port))
    done = run(["sh", "-c", line], env, ADVENT_HTTP_TOKEN=TOKEN)
    assert "https://example.org/0" in [row["url"] for row in json.loads(done.stdout)["results"]]


def test_parameters_reach_the_engines(server, web):
    web.route(DUCKDUCKGO, duckduckgo([(*row, "2026-03-04") for row in hits(25)]))
    second = search(server, engines="ddg", pageno=2).json()["results"]
    assert [row["url"] for row in second] == [url for url, *_ in hits(10, first=10)]
    assert (second[0]["score"], second[0]["publishedDate"]) == (1 / 11, "2026-03-04")
    search(server, engines="ddg", time_range="week", language="de-DE")
    sent = web.visits(DUCKDUCKGO)[-1]
    assert (sent.query | sent.form).items() >= {"df": "w", "kl": "de-de"}.items()

    for name in ("bing_images", "bing_news", "youtube", "arxiv"):
        web.route(SAMPLES[name].route, getattr(samples, name)(tea(2)))

    def first(**params):
        reply = search(server, q="green tea", **params).json()
        return reply["results"][0], dict(reply["unresponsive_engines"])

    image, missing = first(engines="bing images,google images")
    assert image["thumbnail_src"] == f"{image['img_src']}?small" and image["category"] == "images"
    assert missing == {"google images": "no such engine"}
    librechat = {"engines": "google,bing,duckduckgo"}
    assert first(categories="images", **librechat)[0]["img_src"] == image["img_src"]
    assert "bing_news" in first(categories="news", **librechat)[0]["engines"]
    video, missing = first(categories="videos,music", **librechat)
    assert (
        video["iframe_src"].endswith("/embed/video000000") and "video000000" in video["thumbnail"]
    )
    assert list(missing) == ["music"]
    paper, missing = first(categories="science")
    assert (paper["engine"], paper["category"]) == ("arxiv", "science")
    assert "openalex" in missing and "cnki" not in missing
    assert first(categories="general", engines="arxiv")[0]["engine"] == "arxiv"

    config = get(f"{server.url}/{TOKEN}/config").json()
    listed = {engine["name"]: engine["categories"] for engine in config["engines"]}
    assert (listed["arxiv"], listed["bing_news"]) == (["science"], ["news"])
    assert "serper" not in listed and {c for cs in listed.values() for c in cs} == {
        *config["categories"]
    }


def test_a_failure_is_never_an_empty_list(server, web):
    web.route(BING, bing([]))
    nothing = search(server, engines="bing")
    assert urls(nothing) == [] == nothing.json()["unresponsive_engines"]

    web.route(BING, Reply("Down", 500))
    some = search(server, q="more tea", engines="bing,duckduckgo")
    [(engine, why)] = some.json()["unresponsive_engines"]
    assert urls(some) and engine == "bing" and why.startswith("server_error")

    web.route(DUCKDUCKGO, Reply("Down", 500))
    failed = search(server, q="oolong")
    assert failed.status_code == 502 and "results" not in failed.json() and failed.json()["hint"]
    assert {"bing", "duckduckgo"} <= dict(failed.json()["unresponsive_engines"]).keys()


def test_a_stalled_engine_does_not_outlast_the_clients_patience(env, web):
    web.route(BING, stall())
    with listening(env, ADVENT_HTTP_TOKEN=TOKEN, AGG_TIMEOUT_S="100") as server:
        urls(search(server, engines="ddg"))
        # It would take the engine's 43 s, and this client waits 30.
        params = {"q": "tea", "engines": "bing,ddg"}
        reply = httpx2.get(
            f"{server.url}/{TOKEN}/search", params=params, trust_env=False, timeout=30
        )
    assert urls(reply) and reply.json()["unresponsive_engines"][0][1].startswith("timeout")


def test_bad_parameters_are_named_and_ask_no_engine(server, web):
    for named, params in {
        "q": {"q": ""},
        "q: ": {"q": "x" * 2001},
        "q: Field": {"q": " "},
        "format": {"format": "rss"},
        "pageno": {"pageno": "two"},
        "pageno: ": {"pageno": 11},
        "time_range": {"time_range": "decade"},
        "language": {"language": "Deutsch (Schweiz)"},
        "'music'": {"categories": "music"},
        "wolframalpha": {"engines": "wolframalpha"},
        "safe search": {"safesearch": 2},
        "timeout_limit": {"timeout_limit": "nan"},
    }.items():
        response = search(server, **params)
        assert response.status_code == 400 and named in response.json()["error"], params
    assert not web.visits(BING)


def test_nothing_is_served_without_the_token(server, web):
    wrong = TOKEN[:-1]
    for path in ("/", "/search", "/config", f"/{wrong}/search", f"/{TOKEN}x/search", "/é/search"):
        assert get(server.url + path, q="tea").status_code == 401
    for name, value in (
        ("X-API-Key", wrong),
        ("Authorization", "Basic !"),
        ("Authorization", "Basic QQ"),
        ("Authorization", "Bearer"),
    ):
        assert get(f"{server.url}/search", {name: value}, q="tea").status_code == 401
    for path in ("mcp", "mcp/", "/mcp"):
        assert httpx2.post(f"{server.url}/{TOKEN}/{path}", trust_env=False).status_code == 401
    assert get(f"{server.url}/{TOKEN}/search", {"Host": "rebound.test"}, q="t").status_code == 421
    unknown = get(f"{server.url}/{TOKEN}/autocompleter", q="tea")
    assert unknown.status_code == 404 and not web.visits(BING)

    # Requests that the HTTP server itself would complain of; the fixture reads the log.
    upgrade = "HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket"
    for rest in (upgrade, "not HTTP"):
        with socket.create_connection(("127.0.0.1", server.port), 30) as connection:
            connection.sendall(f"GET /{TOKEN}/search {rest}\r\n\r\n".encode())
            assert connection.recv(12) == b"HTTP/1.1 400"


def test_a_token_with_slashes_fits_the_path_and_a_server_without_web_refuses(env):
    token = "a+b//c0123456789=="
    with listening(env, ADVENT_HTTP_TOKEN=token, ADVENT_TOOLS="get_page") as server:
        response = get(f"{server.url}/{token}/search", q="tea")
    assert response.status_code == 400 and "web" in response.json()["error"]
