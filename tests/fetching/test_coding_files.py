"""Fragments, source code, notebooks, API specs and transcripts."""

import json

import pytest
import yaml

from tests.support.pages import FILLER, article, duckduckgo
from tests.support.web import Reply

SOURCE = """# Not a heading
import os


class Gauge:
    # Nor this
    @property
    def depth(self):
        return 7


def main():
    pass
"""


def text(body):
    return Reply(body, content_type="text/plain")


@pytest.mark.parametrize("term", ["<dt id=B>beta</dt>", "<dt><a name=B></a>beta</dt><dt>b</dt>"])
def test_a_fragment_gives_the_entry_that_it_names(web, advent, term):
    inner = "<dl><dt id=C>on</dt><dd>Inner.</dd></dl>"
    entries = f"<dt>alpha<dd>{FILLER}{term}<dd><p>Second.</p>{inner}<dd>More.<dt>gamma<dd>{FILLER}"
    web.route("example.org/*", article(FILLER, f"<dl>{entries}</dl>"))
    reply = advent.get_page("example.org/settings#B")
    assert reply["content"].startswith("beta") and reply["content"].endswith("Inner.\n\nMore.")
    assert advent.get_page("example.org/settings#C")["content"] == "on\n\nInner."


@pytest.mark.parametrize("url", ["example.org/g.py", "https://github.com/a/b/blob/main/g.py"])
def test_a_fragment_gives_the_lines_that_it_names(web, advent, url):
    web.route("*g.py", text(SOURCE))
    lines = SOURCE.split("\n")
    for fragment, first, last in (("L7-L9", 7, 9), ("L1", 1, 1), ("L12C1-L99C4", 12, 13)):
        assert advent.get_page(f"{url}#{fragment}")["content"] == "\n".join(lines[first - 1 : last])
    assert "no section" in advent.get_page(f"{url}#L14")["warnings"][0]


def test_source_has_its_definitions_for_an_outline(web, advent):
    web.route("example.org/*", text(SOURCE))
    outline = advent.get_page("example.org/g.py", format="outline")["outline"]
    assert [each["title"] for each in outline] == ["class Gauge", "def Gauge.depth", "def main"]
    assert SOURCE[outline[2]["startChar"] : outline[2]["endChar"]] == "def main():\n    pass"
    [match] = advent.get_page("example.org/g.py", find="return")["matches"]
    assert match["section"] == "class Gauge > def Gauge.depth"
    assert advent.get_page("example.org/g.sh", format="outline")["outline"] == []


def test_a_notebook_reads_as_cells(web, advent):
    outputs = [
        {"output_type": "stream", "text": [f"step {n}\n" for n in range(999)]},
        {"output_type": "display_data", "data": {"image/png": "QUJD" * 999}},
        {"output_type": "error", "ename": "KeyError", "evalue": "'x'", "traceback": ["\x1b[0m"]},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Tides\n", "Read them."]},
        {"cell_type": "code", "source": ["# plot\n", "plot()"], "outputs": outputs},
    ]
    book = {"cells": cells, "metadata": {"kernelspec": {"language": "python"}}, "nbformat": 4}
    web.route("*.ipynb", text(json.dumps(book)))
    for url in ("example.org/a.ipynb", "https://github.com/a/b/blob/main/a.ipynb"):
        content = advent.get_page(url)["content"]
        assert content.startswith(
            "# Tides\nRead them.\n\n```python\n# plot\nplot()\n```\n\nOutput:"
        )
        assert content.endswith("step 998\nKeyError: 'x'\n```\n\nOutput: 1 picture, not shown.")
        assert len(content) < 1_300
    assert json.loads(advent.get_page("example.org/a.ipynb", format="full")["content"]) == book


BOAT = {"$ref": "#/components/schemas/Boat"}
SPEC = {
    "openapi": "3.0.2",
    "info": {"title": "Harbour", "version": "1.10"},
    "paths": {
        "/boats/{id}": {
            "parameters": [{"$ref": "#/components/parameters/Id"}],
            "get": {
                "operationId": "getBoat",
                "summary": "One boat",
                "responses": {
                    "200": {
                        "description": "Found",
                        "content": {"application/json": {"schema": BOAT}},
                    }
                },
            },
        },
        "/user/login": {"post": {"responses": {"204": {"description": "Done"}}}},
    },
    "components": {
        "parameters": {
            "Id": {"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}
        },
        "schemas": {
            "Named": {"required": ["name"], "properties": {"name": {"type": "string"}}},
            "Boat": {
                "allOf": [{"$ref": "#/components/schemas/Named"}],
                "properties": {"tows": {"type": "array", "items": BOAT}, "rig": {"enum": ["on"]}},
            },
        },
    },
}
OPERATION = """### `GET /boats/{id}`

One boat

Operation `getBoat`

Request:
- `id` (integer, in path, required)

Responses:
- 200 (Boat, application/json): Found
  - `tows` (array of Boat, as above)
  - `rig` (one of `on`)
  - `name` (string, required)"""


@pytest.mark.parametrize(
    "body", [json.dumps(SPEC), yaml.dump(SPEC, sort_keys=False)], ids=["json", "yaml"]
)
def test_a_spec_has_a_section_for_each_operation(web, advent, body):
    web.route("example.org/*", text(body))
    assert advent.get_page("example.org/spec#getBoat")["content"] == OPERATION
    titles = [s["title"] for s in advent.get_page("example.org/spec", format="outline")["outline"]]
    assert titles == ["Harbour 1.10", "Paths", "`GET /boats/{id}`", "`POST /user/login`"]


def test_references_that_multiply_are_bounded(web, advent):
    def level(n):
        return {"properties": {k: {"$ref": f"#/definitions/S{(n + 1) % 40}"} for k in "abcdefgh"}}

    answer = {"200": {"schema": {"$ref": "#/definitions/S0"}}, "400": {"$ref": "other.json#/x"}}
    spec = {"swagger": "2.0", "paths": {"/a": {"get": {"responses": answer}}}}
    web.route("example.org/*", spec | {"definitions": {f"S{n}": level(n) for n in range(40)}})
    reply = advent.get_page("example.org/spec")
    assert reply["totalLength"] < 20_000 and "### `S39`" in reply["content"]
    assert "other.json" in reply["warnings"][0]


MOUNT = (
    "<!doctype html><title>API</title><div id='swagger-ui'></div><script src=bundle.js></script>"
)


@pytest.mark.parametrize(
    "html",
    [
        f"{MOUNT}<script>SwaggerUIBundle({{url: '/spec', oauth2RedirectUrl: '/x'}})</script>",
        f'{MOUNT}<script>SwaggerUIBundle({{urls: [{{"url": "../spec"}}]}})</script>',
        f"{MOUNT}<script src='./swagger-initializer.js'></script>",
        "<!doctype html><redoc spec-url='/spec'></redoc><script src=redoc.js></script>",
    ],
)
def test_a_viewer_leads_to_its_spec(web, advent, html):
    setup = 'SwaggerUIBundle({url: "https://petstore.swagger.io/v2", "configUrl" : "/config"})'
    web.route("example.org/docs/", html)
    web.route("example.org/docs/swagger-initializer.js", text(setup))
    web.route("example.org/config", {"configUrl": "/config", "url": "/spec"})
    web.route("example.org/spec", SPEC)
    reply = advent.get_page("example.org/docs/#/Paths/getBoat")
    assert reply["content"] == OPERATION and "example.org/spec" in reply["warnings"][0]


def test_a_player_s_subtitles_are_read(web, advent):
    tracks = (
        "<track kind=chapters src=c.vtt><track src=de.vtt srclang=de>"
        "<track kind=captions src=en.vtt srclang=en default>"
    )
    web.route("example.org/talk", article(FILLER, f"<video controls src=a.mp4>{tracks}</video>"))
    for code, said in (("en", "High water."), ("de", "Hochwasser.")):
        web.route(f"example.org/{code}.vtt", text(f"WEBVTT\n\n00:01.000 --> 00:02.000\n{said}\n"))
    page = advent.get_page("example.org/talk")
    assert "format: transcript" in page["content"]
    reply = advent.get_page(page["refid"], format="transcript")
    assert (reply["content"], reply["languages"]) == ("[0:01] High water.", ["en", "de"])
    german = advent.get_page("example.org/talk", format="transcript", language="de")
    assert (german["content"], german["title"]) == ("[0:01] Hochwasser.", "A page")
    assert "warnings" not in reply | german


def test_a_podcast_s_transcripts_are_named_and_read(web, advent):
    items = "".join(
        f"<item><title>{n}</title><podcast:transcript url='/{n}.json'/></item>" for n in (1, 2)
    )
    space = "xmlns:podcast='https://podcastindex.org/namespace/1.0'"
    web.route("example.org/feed", f"<rss {space}><channel>{items}</channel></rss>")
    words = [{"speaker": "Ann", "startTime": 61.5, "body": word} for word in ("Low", "water.")]
    web.route("example.org/2.json", {"version": "1.0.0", "segments": words})
    assert advent.get_page("example.org/feed")["content"].endswith(
        "Transcript: https://example.org/2.json"
    )
    assert "one episode" in advent.get_page("example.org/feed", format="transcript")["warnings"][0]
    assert (
        advent.get_page("example.org/2.json", format="transcript")["content"]
        == "[1:01] Ann: Low water."
    )


def test_a_reply_says_how_to_see_a_picture(web, advent):
    web.route("example.org/", article(FILLER, "<p><img src=a.png></p>", FILLER))
    assert "includeLinks" in advent.get_page("example.org")["hint"]
    assert "hint" not in advent.get_page("example.org", includeLinks=True)


def test_no_reply_carries_invisible_characters(web, advent):
    hidden = "\U000e0041\u202e"
    web.route(
        "html.duckduckgo.com/*",
        duckduckgo([("https://example.org/", f"Tea{hidden}", f"On{hidden} tea")]),
    )
    web.route("example.org/", article(f"Hot{hidden} tea.", title=f"404{hidden}"))
    web.route("example.org/a", article("Gone.", title=f"404{hidden}"))
    replies = [
        advent.web("tea", engines=["duckduckgo"]),
        *map(advent.get_page, ("example.org", "example.org/a")),
    ]
    assert (replies[0]["results"][0]["title"], replies[2]["code"]) == ("Tea", "not_found")
    assert not set(hidden) & set(json.dumps(replies, ensure_ascii=False))
