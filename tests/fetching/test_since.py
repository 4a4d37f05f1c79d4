"""`since`."""

import json
import os
from itertools import count

from tests.support import pages
from tests.support.processes import advent_command
from tests.support.web import Reply

URL = "site.example/a"


def serve(web, *paragraphs):
    web.route(URL, pages.article(pages.FILLER * 4, *paragraphs))


def test_only_what_changed_is_given(web, advent):
    serve(web, "Pro is $49.", "5 views")
    first = advent.get_page(URL)
    serve(web, "Pro is $49.", "6 views")
    same = advent.get_page(URL, since=first["refid"])
    assert same["changed"] is False and not same.keys() & {"diff", "content"}
    serve(web, "Pro is $59.", "7 views")
    reply = advent.get_page(URL, since=first["refid"])
    assert reply["changed"] and reply["diff"].endswith("- Pro is $49.\n+ Pro is $59.")
    assert reply["since"] == first["retrieved"] and "content" not in reply
    assert advent.get_page(reply["refid"], since=first["refid"])["diff"] == reply["diff"]
    assert not advent.get_page(URL, since=first["refid"], find="A page")["changed"]

    env = advent.env | {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}
    shown = advent_command(env, "get", URL, "--since", first["refid"]).stdout
    # On Windows, rich colours through the console and not in the stream.
    red, green = ("", "") if os.name == "nt" else ("\x1b[31m", "\x1b[32m")
    assert f"{red}- Pro is $49." in shown and f"{green}+ Pro is $59." in shown


def test_a_long_diff_fits_the_reply(web, advent):
    serve(web, *(f"第{n}项的价格是四十九元。" for n in range(900)))
    refid = advent.get_page(URL)["refid"]
    serve(web, *(f"第{n}项的价格是五十九元。" for n in range(900)))
    reply = advent.get_page(URL, since=refid)
    assert (
        reply["truncated"] and 15_000 < len(json.dumps(reply, ensure_ascii=False).encode()) < 24_000
    )


def test_what_cannot_be_compared_is_an_error(web, advent):
    serve(web, "One.")
    refid = advent.get_page(URL)["refid"]
    for arguments, said in (
        ({"since": "yesterday"}, "must be the refid"),
        ({"since": "0" * 12}, "unknown or has expired"),
        ({"url": refid}, "the same refid"),
        ({"format": "full"}, "read with format: article"),
        ({"highlights": "one"}, "does not go with"),
    ):
        assert said in advent.get_page(**{"url": URL, "since": refid} | arguments)["error"]
    web.route(URL, Reply(" ", content_type="text/plain"))
    assert "no text" in advent.get_page(URL, since=refid)["error"]


def test_since_sees_beside_the_main_content_and_leaves_out_what_moves(web, advent):
    visits = count()

    def show(banner):
        beside = f"<aside>{banner}</aside><footer>Zugriffe: {{}}</footer>"
        web.route(URL, lambda _: pages.article(pages.FILLER * 8) + beside.format(next(visits)))

    show("Open")
    first = advent.get_page(URL)["refid"]
    same = advent.get_page(URL, since=first)
    assert same["changed"] is False and "each request" in same["warnings"][0]
    show("Shut")
    for refid in (first, same["refid"], first):
        reply = advent.get_page(URL, since=refid)
        assert reply["diff"].endswith("- Open\n+ Shut")
    assert advent.get_page(URL, since=reply["refid"])["changed"] is False
