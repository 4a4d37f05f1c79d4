"""`notify`."""

import json
import logging
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError
from advent_spiders.network.routes import Routes
from mcp_front.batch.jobs import apprise_sender
from tests.support import pages
from tests.support.mail import mail_server
from tests.support.processes import ADVENT, environment, run
from tests.support.shared import ROOT
from tests.support.socks import socks_proxy
from tests.support.web import Reply

SECRET = "T0123/s3cr3tT0k3nOfTheHook"
HOOK = f"https://hooks.example/{SECRET}"
JOB = 'name = "p"\nurl = "site.example/a"\nchanges = true\noutput = "p.jsonl"\n'
TOLD = f'{JOB}notify = ["{HOOK}"]\n'


@pytest.fixture
def price(web):
    web.route("hooks.example/*", "ok")
    return lambda text: web.route(
        "site.example/a", pages.article(pages.FILLER * 4, f"It is {text}.")
    )


def posts(web, where="hooks.example/*"):
    return [visit.json for visit in web.visits(where)]


def test_news_failure_and_recovery_are_each_told_once(web, batch, price):
    for text in ("$49", "$49", "$59", None, None, "$59", "$59"):
        price(text) if text else web.route("site.example/a", Reply("", 403))
        batch.run(TOLD)
    assert [notice["event"] for notice in posts(web)] == ["rows", "rows", "failed", "recovered"]
    notice = posts(web)[1]
    assert notice["rows"][0]["diff"] == batch.rows("p.jsonl")[1]["diff"]
    assert notice["text"].startswith("p: 1 row\n") and "+ It is $59." in notice["text"]


@pytest.mark.parametrize(
    "refusal", [Reply(SECRET, 500), Reply.redirect("/elsewhere"), Reply({"errcode": 93000})]
)
def test_an_undelivered_notice_goes_with_the_next_run(web, batch, price, refusal, caplog):
    caplog.set_level(logging.DEBUG)
    job = f'{JOB}notify = ["{HOOK}", "https://other.example/"]'
    web.route("other.example/", "ok")
    web.route("hooks.example/T*", refusal)
    for text, waiting in (("$49", 1), ("$59", 2)):
        price(text)
        [report] = batch.run(job)
        assert report["undelivered"] == waiting and "address 1 (https)" in report["warnings"][0]
    web.route("hooks.example/T*", "ok")
    assert [batch.run()[0].get("notified") for _ in range(2)] == [2, None]
    assert posts(web)[2:] == posts(web, "other.example/") and len(posts(web)) == 4
    files = [*Path(batch.product.env["ADVENT_HOME"]).glob("*.db*"), batch.folder / "p.jsonl"]
    assert not any(b"s3cr3t" in file.read_bytes() for file in files)
    assert "s3cr3t" not in caplog.text + json.dumps(report)


def test_a_corrected_address_gets_what_waited(web, batch, price, caplog):
    caplog.set_level(logging.DEBUG)
    price("$49")
    batch.run(f'{JOB}notify = "https://wrong.example/s3cr3t"')
    assert "POST" in caplog.text and "s3cr3t" not in caplog.text
    assert batch.run(TOLD)[0]["notified"] == 1


def test_page_text_stays_text_through_apprise_too(web, batch, price):
    web.route("127.0.0.1/chat", "ok")
    job = f'{JOB}notify = ["{HOOK}", "json://127.0.0.1:{web.port}/chat"]'
    for text in (
        "$49",
        "&lt;!channel&gt; @everyone &lt;at id=all&gt; [bank](https://x.example) 茶",
    ):
        price(text)
        assert batch.run(job)[0]["notified"] == 2
    for text in (posts(web)[1]["text"], posts(web, "127.0.0.1/chat")[1]["message"]):
        assert "channel" in text and "茶" in text
        assert not any(mark in text for mark in ("<", "@", "]("))


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ('"${NO_SUCH_HOOK}"', "NO_SUCH_HOOK, which is not set"),
        ('"hooks.example/s3cr3t"', "is not an address"),
        ('"http://hooks.example/s3cr3t"', "unencrypted"),
        ('"https://s3cr3t .example"', "not a web address"),
        ('"nosuch://s3cr3t"', "not one that Apprise can use"),
        ('{url = "s3cr3t"}', "texts in quotes"),
    ],
)
def test_a_wrong_address_is_named_but_not_shown(batch, address, said):
    with pytest.raises(AdventError, match=said) as raised:
        batch.run(f"{JOB}notify = [{address}]")
    assert "s3cr3t" not in json.dumps(raised.value.reply())


def test_a_test_goes_to_an_address_from_the_environment(web, batch, price):
    batch.write(JOB + 'notify = ["${HOOK}", "https://wrong.example/s3cr3t"]')
    env = batch.product.env | {"HOOK": HOOK}
    done = run([*ADVENT, "batch", batch.path, "--test-notify"], env)
    assert done.returncode == 1 and "address 1 (https) took the test" in done.stdout
    assert "address 2 (https) was not told" in done.stdout and "s3cr3t" not in done.stdout
    assert [notice["event"] for notice in posts(web)] == ["test"]
    assert not web.visits("site.example/*")


# The process ends as abruptly as `kill -9` ends it, on entering the named function.
DYING = """
import os, sys, pkgutil
owner, _, name = sys.argv.pop(1).rpartition(".")
setattr(pkgutil.resolve_name(owner), name, lambda *_, **__: os._exit(9))
from mcp_front.cli import main
main()
"""


def test_a_kill_at_any_step_loses_no_change_and_no_notice(web, batch, price):
    price("$0")
    batch.run(TOLD)
    steps = ("mcp_front.batch.jobs.output.Output.commit", "advent_spiders.stores.notices.add")
    for number, step in enumerate((*steps, "advent_spiders.stores.notices.told", None), 1):
        price(f"${number}")
        if step:
            done = run([ADVENT[0], "-c", DYING, step, "batch", batch.path], batch.product.env)
            assert done.returncode == 9
        else:  # while the hook is being called, and has taken nothing
            called = threading.Event()
            web.route("hooks.example/*", lambda _, e=called: e.set() or Reply("", 500, delay=20))
            process = batch.spawn()
            assert called.wait(60)
            process.kill()
            process.wait()
            web.route("hooks.example/*", "ok")
            web.seen.clear()
        batch.run()
        change = f"- It is ${number - 1}.\n+ It is ${number}."
        assert batch.rows("p.jsonl")[-1]["diff"].endswith(change)
        assert len({notice["id"] for notice in posts(web) if change in notice["text"]}) == 1


def test_the_worked_example(web, batch, start):
    shutil.copy(ROOT / "docs" / "examples" / "watch.toml", batch.path)
    batch.product = start(WATCH_HOOK=HOOK)
    web.route("hooks.example/*", "ok")
    book = (
        '<article class="product_pod"><h3><a title="{}">…</a></h3><p class="price_color">£{}.00</p>'
        '<p class="availability">In stock</p></article>'
    )

    def run_with(cost, python, revision):
        books = book.format("A Light in the Attic", cost) + book.format("Tea", 5)
        web.route("books.toscrape.com/", f"<html><body>{books}</body></html>")
        home = (
            pages.FILLER * 4,
            '<p><a href="install.html">Install</a></p>',
            f"Revision {revision}",
        )
        web.route("docs.scrapy.org/en/latest/intro/", pages.article(*home))
        install = (pages.FILLER * 4, "<h2>Python</h2>", f"It needs Python {python} or later.")
        web.route("docs.scrapy.org/*/install.html", pages.article(*install, title="Install"))
        return [report["rows"] for report in batch.run()]

    assert run_with(49, "3.10", "a1") == [1, 2]
    assert run_with(49, "3.10", "b2") == [0, 0]
    assert run_with(59, "3.11", "c3") == [1, 1]
    diff = batch.rows("out/prices.csv")[-1]["diff"]
    assert f"```diff\n{diff}\n```" in (ROOT / "docs" / "watching.md").read_text("utf-8")
    manual = (batch.folder / "out" / "manual-changes.md").read_text("utf-8")
    assert "> Python\n- It needs Python 3.10 or later.\n+ It needs Python 3.11 or later." in manual
    assert [notice["job"] for notice in posts(web)] == ["prices", "manual"] * 2


def test_a_token_is_masked_wherever_a_notice_would_show_it(web, batch, price):
    token = "Zq81xKp04LmnB7tYc3Vw9Rs2"
    web.route("127.0.0.1/chat", "ok")
    job = JOB.replace("site.example/a", f"site.example/a?private_token={token}")
    for text in ("$49", f"$59 for {token}", None):
        price(text) if text else web.route("site.example/a", Reply("", 403))
        batch.run(f'{job}notify = ["{HOOK}", "json://127.0.0.1:{web.port}/chat"]')
    sent = [json.dumps(each) for each in posts(web) + posts(web, "127.0.0.1/chat")]
    assert len(sent) == 6 and all("token=***" in each and token not in each for each in sent)


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_notices_go_through_the_proxy_and_its_redirects_stay_there(
    web, batch, direct, price, scheme
):
    price("$49")
    web.route("chat.example/", Reply.redirect("http://dblp.org/chat", 307))
    web.route("dblp.org/chat", "ok")
    with socks_proxy(web.port) as socks:
        proxy = web.url if scheme == "http" else f"socks5://127.0.0.1:{socks.port}"
        # The relay's TLS ends at a certificate for its address, so that one is not checked.
        batch.product = direct(PROXY_URL=proxy, IGNORE_SSL_ERRORS="1")
        assert batch.run(f'{JOB}notify = ["{HOOK}", "json://chat.example/"]')[0]["notified"] == 2
    proxied = {visit.host for visit in web.seen if visit.proxied}
    assert {*socks.asked, *proxied} >= {"hooks.example", "chat.example", "dblp.org"}


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_mail_goes_through_the_proxy(web, batch, direct, dns, price, scheme):
    price("$49")
    dns["site.example"] = "127.0.0.1"
    with mail_server() as mail, socks_proxy(mail.port, greets=True) as relay:
        batch.product = direct(
            ALL_PROXY=f"{scheme}://127.0.0.1:{relay.port}", NO_PROXY="site.example"
        )
        job = JOB.replace("site.example/a", f"http://site.example:{web.port}/a")
        [report] = batch.run(f'{job}notify = "mailto://mail.example?from=me@mail.example"')
    assert (report["notified"], relay.asked, len(mail.letters)) == (1, ["mail.example"], 1)


@pytest.mark.parametrize("scheme", ["http", "socks5", "ftp"])
def test_no_notice_goes_around_a_proxy(web, direct, dns, price, scheme):
    dns |= dict.fromkeys(("chat.example", "mail.example", "log.example"), "127.0.0.1")
    proxy = f"{scheme}://127.0.0.1:{pages.closed_port()}"
    routes = Routes(Config.load(direct(ALL_PROXY=proxy).env))
    with mail_server() as mail:
        for address in (
            f"json://chat.example:{web.port}/",
            f"mailto://mail.example:{mail.port}?from=me@mail.example",
            f"rsyslog://log.example:{pages.closed_port()}",
        ):
            assert not apprise_sender.send(address, "Title", "Text", routes)
    assert (web.seen, mail.letters, dns.asked) == ([], [], set())


@pytest.mark.filterwarnings("ignore:Unverified HTTPS")
@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_notice_over_tls_goes_through_the_proxy(web, direct, dns, scheme):
    web.route("chat.example/", "ok")
    with socks_proxy(web.port) as relay:
        routes = Routes(Config.load(direct(ALL_PROXY=f"{scheme}://127.0.0.1:{relay.port}").env))
        assert apprise_sender.send("jsons://chat.example/?verify=no", "Title", "Text", routes)
    assert (relay.asked, dns.asked) == (["chat.example"], set())


@pytest.mark.skipif(not shutil.which("strace"), reason="strace shows the system calls")
def test_a_datagram_services_name_is_not_looked_up(env, tmp_path):
    # The C library resolves this one, out of sight of the `dns` fixture.
    code = (
        "import os\n"
        "from advent_spiders.environment.config import Config\n"
        "from advent_spiders.network.routes import Routes\n"
        "from mcp_front.batch.jobs.apprise_sender import send\n"
        "assert not send('rsyslog://log.example', 'a', 'b', Routes(Config.load(os.environ)))"
    )
    trace = ["strace", "-f", "-qq", "-e", "trace=socket", "-o", tmp_path / "calls"]
    subprocess.run([*trace, sys.executable, "-c", code], cwd=ROOT, env=environment(env), check=True)
    assert "SOCK_DGRAM" not in (tmp_path / "calls").read_text(encoding="utf-8")
