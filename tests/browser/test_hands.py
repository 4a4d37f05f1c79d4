"""Pages that need a hand, through one MCP server and one Chromium."""

import json
import shutil
import subprocess
import time
from itertools import product
from pathlib import Path

import pytest

from tests.support.pages import FILLER, article, stall
from tests.support.pdfs import draw, pdf
from tests.support.processes import served
from tests.support.web import Reply, Web

APPS = Path(__file__).with_name("apps")
TEXT = FILLER * 4
ROWS = {"select": ".item", "fields": {"name": "::text"}}


@pytest.fixture(scope="module")
def web():
    with Web() as web:
        web.route("*/api/items", items)
        web.route("*/api/echo", lambda v: f"Sent {v.query['name']} in {v.query['size']}.")
        yield web


@pytest.fixture(scope="module")
def server(web, tmp_path_factory, chromium):
    settings = {
        "ADVENT_HOME": str(tmp_path_factory.mktemp("home")),
        "ADVENT_BROWSER": chromium,
        "AUTO_WAIT_MIN_STABLE_SECONDS": "0.3",
        "AUTO_WAIT_MIN_CONTENT_LENGTH": "10",
        "PER_SITE_RATE_LIMIT_SECONDS": "0",
    }
    with served(web.env() | settings) as wire:
        yield wire
        assert "Traceback" not in wire.log


@pytest.fixture(scope="module", params=["react.jsx", "vue.js"])
def app(request, web):
    """The address of a site built with the real library."""
    if not (esbuild := shutil.which("esbuild", path=APPS / "node_modules/.bin")):
        pytest.skip("React and Vue are not installed: npm install --prefix tests/browser/apps")
    command = [esbuild, request.param, "--bundle", "--minify", "--jsx=automatic"]
    bundle = subprocess.run(command, cwd=APPS, capture_output=True, check=True).stdout
    host = f"{Path(request.param).stem}.test"
    for path in ("more", "scroll", "windowed", "form"):
        web.route(
            f"{host}/{path}",
            '<meta charset=utf-8><div id="root"></div><script src=/app.js></script>',
        )
    web.route(f"{host}/app.js", Reply(bundle, content_type="text/javascript"))
    return f"https://{host}"


def items(visit):
    page = int(visit.query["page"])
    names = [f"Lamp {n}" for n in range(5 * page, 5 * page + 5)]
    return Reply({"items": names, "next": page + 1 if page < 3 else None}, delay=0.2)


def lamps(count):
    return [{"name": f"Lamp {n}"} for n in range(count)]


def act(server, url, *steps, **more):
    steps = [dict(zip(("do", "target", "text"), step, strict=False)) for step in steps]
    return server.call("browser", action="act", url=url, steps=steps, **more)


def listing(control, script=""):
    rows = "".join(f"<li class=item>Lamp {n}</li>" for n in range(5))
    row = "`<li class=item>Lamp ${list.children.length}`"
    add = f"const add = () => list.insertAdjacentHTML('beforeend', {row});"
    return article(TEXT, f"<ul id=list>{rows}</ul>{control}") + f"<script>{add}{script}</script>"


@pytest.mark.parametrize(("path", "count"), [("more", 20), ("scroll", 20), ("windowed", 300)])
def test_an_app_says_that_it_has_more_and_expand_gets_it(server, app, path, count):
    first = server.call("get_page", url=f"{app}/{path}", **ROWS)
    assert 0 < len(first["records"]) < count
    assert "expand: true" in str(first)
    page = server.call("get_page", url=f"{app}/{path}", expand=True, **ROWS)
    assert page["records"] == lamps(count)
    assert page["expanded"].startswith("Nothing new")
    assert "warnings" not in page
    text = server.call("get_page", url=page["refid"], format="full")
    assert f"Lamp {count - 1}" in text["content"]
    assert text["expanded"] == page["expanded"]


def test_an_apps_form_is_filled_by_its_labels(server, app):
    steps = ("type", "your name", "Ada"), ("select", "Size", "Large"), ("click", "Send")
    page = act(server, f"{app}/form", *steps)
    assert "Sent Ada in l." in page["content"]
    assert server.call("get_page", url=page["refid"])["content"] == page["content"]
    assert (
        "without any steps"
        in server.call("get_page", url=page["refid"], expand=True)["warnings"][0]
    )


def test_expand_waits_for_a_timer_and_presses_nothing_that_submits_buys_or_leaves(web, server):
    controls = """<a href="?page=2" id=more onclick="setTimeout(next, 1200)">Load more</a>
        <form action=/left method=post><input name=children>
        <button>Show more results</button></form>
        <a href=/left/2>See more</a> <a href=/left>Read more</a>
        <button onclick="fetch('/left')">Show more for $5</button>
        <button onclick="location = '/left'">View more</button>
        <button onclick="window.open('/left')">查看更多</button>"""
    script = "function next() { add(); if (list.children.length > 6) more.remove() }"
    web.route("plain.test/list", listing(controls, script))
    page = server.call("get_page", url="plain.test/list", expand=True)
    assert "Lamp 6" in page["content"]
    assert page["url"] == "https://plain.test/list"
    assert "action: act" in page["warnings"][0]
    assert not web.visits("plain.test/left*")
    assert len(web.visits("plain.test/list")) == 1


@pytest.mark.parametrize("start", ["tick()", "more.addEventListener('click', tick, {once: true})"])
def test_expand_keeps_rows_that_are_dropped_but_not_rows_that_only_change(web, server, start):
    script = """let n = 5; function next() {
        for (const _ of [1, 2, 3]) {
            add(); list.lastChild.textContent = `Lamp ${n++}`; list.firstChild.remove() }
        if (n > 13) more.remove() }
        const tick = () => setInterval(() => [...clock.children].forEach(
            (row, at) => row.textContent = `${at}: ${Date.now()}`), 50);"""
    controls = (
        "<button id=more onclick=next()>Show 3 more</button><ol id=clock><li>a<li>b<li>c</ol>"
    )
    url = f"plain.test/capped-{len(start)}"
    web.route(url, listing(controls, script + start))
    page = server.call("get_page", url=url, expand=True, **ROWS)
    assert page["records"] == lamps(14)
    assert server.call("get_page", url=page["refid"], select="#clock li")["totalElements"] == 3


def test_expand_goes_on_after_a_long_list_turns_out_to_be_a_clock(web, server):
    script = """let n = 5; function next() {
        for (const _ of [1, 2, 3]) {
            add(); list.lastChild.textContent = `Lamp ${n++}`; list.firstChild.remove() }
        if (n > 22) more.remove() }
        const tick = () => [...clock.children].forEach(
            (row, at) => row.textContent = `${at}: ${Date.now()}`);
        more.addEventListener('click', () => { tick(); setInterval(tick, 10) }, {once: true})"""
    controls = "<button id=more onclick=next()>Show 3 more</button><ol id=clock>"
    controls += "".join(f"<li>{at}: 0" for at in range(12)) + "</ol>"
    web.route("plain.test/clocked", listing(controls, script))
    page = server.call("get_page", url="plain.test/clocked", expand=True, **ROWS)
    assert page["records"] == lamps(23)


def test_expand_keeps_each_page_of_a_list_that_is_rewritten_in_place(web, server):
    script = """let n = 5; function next() {
        for (const row of list.children) row.textContent = `Lamp ${n++}`;
        if (n > 15) more.remove() }"""
    web.route(
        "plain.test/turned", listing("<button id=more onclick=next()>Show more</button>", script)
    )
    assert server.call("get_page", url="plain.test/turned", expand=True, **ROWS)[
        "records"
    ] == lamps(20)


WINDOWS = {
    "nodes": "list.insertAdjacentHTML('beforeend', html(n - 10, n));"
    "while (list.children.length > 15) list.firstChild.remove()",
    "redrawn": "list.innerHTML = html(Math.max(n - 15, 0), n)",
    "turned": "list.innerHTML = html(n - 10, n)",
    "rewritten": "[...list.children].forEach((row, at) => row.textContent = name(n - 10 + at))",
}
NAMES = {"some": "k % 6 == 1 ? 'Lamp' : `Lamp ${k}`", "again": "`Lamp ${k % 42}`", "all": "'Lamp'"}


def windowed(way, name, control="<button id=more onclick=next()>Load more</button>"):
    script = f"""let n = 10; const name = k => {name};
        const html = (a, b) => Array.from({{length: b - a}},
            (_, at) => `<li class=item>${{name(a + at)}}</li>`).join('');
        list.innerHTML = html(0, 10);
        function next() {{ n += 10; {WINDOWS[way]}; if (n == 50) more.remove() }}"""
    return listing(control, script)


@pytest.mark.parametrize(("way", "names"), [*product(WINDOWS, ("some", "again")), ("nodes", "all")])
def test_expand_keeps_equal_rows_of_a_list_that_drops_old_ones(web, server, way, names):
    web.route(url := f"plain.test/{way}-{names}", windowed(way, NAMES[names]))
    page = server.call("get_page", url=url, expand=True, **ROWS)
    numbers = {"some": ["" if k % 6 == 1 else k for k in range(50)], "all": [""] * 50}
    expected = numbers.get(names, [k % 42 for k in range(50)])
    assert page["records"] == [{"name": f"Lamp {k}".strip()} for k in expected]
    assert "warnings" not in page


def test_expand_keeps_equal_rows_by_their_place_in_a_list_that_scrolls(web, server):
    script = """const draw = () => list.innerHTML = Array.from({length: 8}, (_, at) =>
            at + Math.floor(box.scrollTop / 40)).filter(k => k < 50).map(k =>
            `<li class=item style="position:absolute;top:${40 * k}px">Lamp ${k % 2}`).join('');
        box.onscroll = draw; draw()"""
    box = '<div id=box style="height:200px;overflow:auto"><ul id=list style="height:2000px;'
    box += f'position:relative;margin:0"></ul></div><script>{script}</script>'
    web.route("plain.test/placed", article(TEXT) + box)
    page = server.call("get_page", url="plain.test/placed", expand=True, **ROWS)
    assert page["records"] == lamps(2) * 25


def test_expand_says_when_rows_cannot_be_told_apart(web, server):
    web.route("plain.test/alike", windowed("redrawn", "`Lamp ${k % 3}`"))
    page = server.call("get_page", url="plain.test/alike", expand=True, **ROWS)
    assert "some may be missing" in page["warnings"][0]


def test_expand_presses_a_control_by_its_name_and_warns_of_one_that_it_does_not_know(web, server):
    for name, count in (("js-load-more", 50), ("btn", 10)):
        control = (
            f"<p>10 von 50</p><div><button id=more class={name} onclick=next()>Mehr laden</div>"
        )
        web.route(url := f"plain.test/{name}", windowed("nodes", "`Lamp ${k}`", control))
        page = server.call("get_page", url=url, expand=True, **ROWS)
        assert page["records"] == lamps(count)
        assert ('"Mehr laden" follows a list' in str(page.get("warnings"))) == (count < 50)


def test_expand_says_when_the_site_refuses_more(web, server):
    web.route("plain.test/busy", listing("<button onclick=\"fetch('/no')\">Load more</button>"))
    web.route("plain.test/no", Reply(status=429))
    assert "status 429" in server.call("get_page", url="plain.test/busy", expand=True)["expanded"]


@pytest.mark.parametrize(
    ("body", "arguments", "warning"),
    [
        (listing("<button onclick=add()>Load more</button>"), {"expand": True}, "time limit"),
        (listing("", "setTimeout(() => { for (;;); }, 100)"), {"render": "always"}, "never ended"),
    ],
    ids=["list", "script"],
)
def test_an_endless_page_ends_in_time_with_what_it_has(web, server, body, arguments, warning):
    web.route("endless.test/", body)
    began = time.monotonic()
    page = server.call("get_page", url="endless.test", timeout=9, useCache=False, **arguments)
    assert time.monotonic() - began < 12
    assert "Lamp 4" in page["content"]
    assert warning in str(page["warnings"])


def test_a_step_to_a_page_that_never_answers_ends_in_time_and_says_so(web, server):
    web.route("endless.test/from", article(TEXT, "<a href=/to>Next</a>"))
    web.route("endless.test/to", stall())
    page = act(server, "endless.test/from", ("click", "Next"), waitSeconds=12)
    assert page["url"] == "https://endless.test/from"
    assert "endless.test/to did not answer" in str(page["warnings"])


FORM = """<title>Find</title><form action=/found method=post target=_blank>
    <label for=q>Search:</label><input id=q name=q required>
    <table><tr><td>城市</td>
    <td><select name=city><option>北京<option value=sh>上海</select></td></tr></table>
    <label><input type=checkbox name=new style="display:none">Only new</label>
    <button>Search</button></form><a href=/report>Annual report</a><a href=/x>Annual letter</a>
    <button disabled>Pay</button><div style="position:fixed;inset:0" id=veil hidden></div>"""


def test_steps_go_through_a_form_a_new_tab_and_a_link(web, server):
    web.route("form.test/", FORM)
    web.route("form.test/found", Reply("<a href=/one>The first result</a>", delay=1))
    web.route("form.test/one", article(f"Quinces. {TEXT}", title="One"))
    page = act(
        server,
        "form.test",
        *(("type", "Search", "green tea"), ("select", "城市", "上海"), ("click", "Only new")),
        *(("click", "Search"), ("wait", "first result"), ("click", "first result")),
    )
    assert (page["url"], page["title"], page["via"]) == ("https://form.test/one", "One", "browser")
    assert "warnings" not in page
    [sent] = web.visits("form.test/found")
    assert sent.form == {"q": "green tea", "city": "sh", "new": "on"}
    assert "Quinces" not in server.call("get_page", url="form.test")["content"]
    assert server.call("web", query="Quinces", engines=["library"])["results"] == []


def test_no_steps_give_the_page_and_its_controls(web, server):
    web.route("form.test/", FORM + "".join(f"<a href=/{n}>第 {n} 章</a> " for n in range(3000)))
    page = act(server, "form.test", format="full")
    assert page["controls"][:3] == ["field: Search:", "select: 城市", "checkbox: Only new"]
    assert "Annual report" in page["content"] and "more controls" in page["warnings"][-1]
    assert len(json.dumps(page, ensure_ascii=False, separators=(",", ":")).encode()) <= 24_000


def test_a_step_that_fails_lists_the_controls_and_the_next_try_works(web, server):
    web.route("form.test/", FORM)
    web.route("form.test/report", Reply(pdf(draw("High water")), 200, "application/pdf"))
    failure = act(server, "form.test", ("type", "q", "hunter2"), ("click", "Yearly report"))
    assert (failure["code"], failure["step"]) == ("not_found", 2)
    assert failure["controls"][:3] == ["link: Annual report", "field: Search:", "select: 城市"]
    assert "disabled button: Pay" in failure["controls"]
    assert "High water" in act(server, "form.test", ("click", "Annual report"))["content"]
    assert "北京, 上海" in act(server, "form.test", ("select", "city", "Rome"))["error"]
    assert "The form refuses Search" in act(server, "form.test", ("click", "Search"))["warnings"][0]


@pytest.mark.parametrize(
    "steps",
    [
        "click",
        [{"do": "hover", "target": "a"}],
        [{"do": "click"}],
        [{"do": "click", "target": "input[name="}],
        [{"do": "click", "selector": "a"}],
        [{"do": "type", "target": "q"}],
        [{"do": "press", "text": "Entre"}],
        [{"do": "wait", "text": "99"}],
        [{"do": "scroll"}] * 21,
    ],
)
def test_a_bad_step_is_refused_before_any_request(web, server, steps):
    reply = server.call("browser", action="act", url="unasked.test", steps=steps)
    assert reply["code"] == "invalid_argument"
    assert not web.visits("unasked.test*")


def test_steps_get_no_login_and_leave_none(web, server):
    web.route("mine.test/*", article(TEXT) + "<input onkeydown=\"document.cookie='id=1'\" name=q>")
    server.call("set_cookies", domain="mine.test", cookies="session=abc")
    act(server, "mine.test/a", ("press", "q", "enter"), ("scroll",))
    server.call("get_page", url="mine.test/b")
    assert [visit.cookies for visit in web.visits("mine.test/[ab]")] == [{}, {"session": "abc"}]


def test_an_eval_that_navigates_names_act(web, server):
    web.route("eval.test/*", "<form action=/sent><p>A form with nothing in it.</p></form>")
    for script in ("document.forms[0].submit()", "new Promise(() => location = '/sent')"):
        reply = server.call("browser", action="eval", url="eval.test", script=script)
        assert "eval.test/sent" in reply["warnings"][0]
        assert "action: act" in reply["warnings"][0]


def test_frames_and_shadow_roots_are_read_and_acted_in(web, server):
    frames = """<iframe src="https://inner.test/a/table" width=600 height=400></iframe>
        <iframe src="https://inner.test/gone" title=Map></iframe>
        <iframe src="https://inner.test/a/chat" style="position:fixed;bottom:0"></iframe>"""
    web.route("outer.test/", article(TEXT, frames, TEXT))
    web.route("inner.test/a/chat", "<p>How can we help?</p>")
    web.route(
        "inner.test/a/table",
        """<p>Ferries leave at <a href=times>nine</a>.</p><iframe src=deep></iframe>
        <x-y id=host></x-y>
        <script>host.attachShadow({mode: 'open'}).innerHTML =
        `<p>In the shade.</p>
        <button onclick="this.outerHTML='<p>Pressed.</p>'">Sunday</button>`</script>""",
    )
    web.route("inner.test/a/deep", "<p>Two levels down.</p>")
    server.call("set_cookies", domain="outer.test", cookies="session=abc")
    text = server.call("get_page", url="outer.test", render="always", includeLinks=True)["content"]
    for words in ("[nine](https://inner.test/a/times)", "In the shade", "Two levels", "test/gone"):
        assert words in text
    assert "help" not in text and "nothing is routed" not in text
    assert not any(visit.cookies for visit in web.visits("inner.test/*"))
    assert "Pressed." in act(server, "outer.test", ("click", "Sunday"))["content"]
