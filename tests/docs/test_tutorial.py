"""The tutorial's and the README's replies are what the product gives."""

import json
import re
import runpy
import shlex
from pathlib import Path

import pytest

from tests.conftest import blocking
from tests.support.pages import BING, DUCKDUCKGO, article, bing, duckduckgo
from tests.support.processes import advent_command
from tests.support.shared import ROOT
from tests.support.shop import Shop

GUIDE = (
    "<h2>Brightness</h2>",
    "A reading lamp should be bright enough to put about 450 lumens on the page. Older eyes need "
    "twice that.",
    "<h2>Colour</h2>",
    "In the evening choose a warm colour of light, near 2,700 kelvin. It disturbs sleep least.",
    "<h2>Placing</h2>",
    "Put the shade level with your eyes, a little behind the shoulder, so that nothing glares.",
)
HELP = {
    "delivery": "Parcels leave our warehouse within two working days, and a courier brings them.",
    "returns": "Unwanted items are refunded in full within thirty days of purchase.",
    "repairs": "Our workshop rewires old fittings and replaces broken switches for a small fee.",
}
HOME = "We sell thirty-five lamps, each bright enough for reading. See our help pages for terms."
REFID = re.compile(r"\b[0-9a-f]{12}\b")


def steady(reply):
    """Without what differs between runs and machines."""
    reply = re.sub(r"\b(taskId|size|since|retrieved)=\S+", r"\1=", reply)
    reply = re.sub(r'path=.*lamps.xlsx"?', "path=", REFID.sub("", reply))
    return sorted(reply.splitlines(), key=lambda line: line * line.startswith("- url="))


def errand(web, api, calls):
    """Each call's reply. The price falls before the last."""
    found = [
        ("https://light.test/reading", "Light for reading", "Choosing a lamp for books."),
        ("https://shop.test/", "The lamp shop", "Reading lamps, desk lamps and more."),
    ]
    web.route("*bing.com/", "<title>Bing</title>")
    web.route(BING, bing(found))
    web.route(DUCKDUCKGO, duckduckgo(found))
    web.route("light.test/reading", article(*GUIDE, title="Light for reading"))
    shop = Shop(web, count=35)
    web.route("shop.test/", article(HOME, title="The lamp shop"))
    links = " ".join(f'<a href="{name}">{name}</a>' for name in HELP)
    web.route("shop.test/help/", article(f"Choose a subject: {links}", title="Help"))
    for name, text in HELP.items():
        web.route(f"shop.test/help/{name}", article(text, title=name.title()))
    for call in calls:
        if "since" in call:
            web.route("shop.test/products/lamp-30", shop.product("lamp-30").replace("30.50", "24"))
        tool, arguments = call.split(" ", 1)
        # A busy machine may need longer for the vectors than one search waits.
        while "no vectors yet" in (reply := blocking(api.call, tool, json.loads(arguments)).text):
            pass
        yield reply


def test_the_errand(web, start, meaning):
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    steps = re.findall(r"```text\n(.*?)\n```\n\n```console\n(.*?)\n```", page, re.DOTALL)
    assert len(steps) == page.count("```console") == 7
    api = start(ADVENT_REPLY_FORMAT="text", ADVENT_TASK_AFTER_SECONDS="40", **meaning).api
    refids = {}
    calls = (REFID.sub(lambda found: refids[found[0]], call) for call, _ in steps)
    for (_, shown), reply in zip(steps, errand(web, api, calls), strict=True):
        assert steady(reply) == steady(shown)
        refids |= zip(REFID.findall(shown), REFID.findall(reply), strict=True)


@pytest.mark.skipif(not Path("/usr/share/doc/python3.11/html").exists(), reason="needs python3-doc")
@pytest.mark.parametrize("name", ["README.md", "docs/README.zh.md"])
def test_the_readmes_question(web, env, name):
    page = (ROOT / name).read_text(encoding="utf-8")
    [(command, shown)] = re.findall(r"^````console\n\$ advent (.*?)\n(.*?)^````", page, re.S | re.M)
    web.route("docs.python.org/*", runpy.run_path(str(ROOT / "docs/picture.py"))["site"])
    done = advent_command(env, *shlex.split(command))
    assert steady(done.stderr + done.stdout) == steady(shown)
