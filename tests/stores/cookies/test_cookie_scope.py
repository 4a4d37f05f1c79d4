"""A cookie keeps the host, path, secure flag and expiry that its source gave it."""

import json
import time
from pathlib import Path

import pytest

from tests.support.pages import article
from tests.support.web import Reply

ROWS = [
    ("accounts.example.org", True, "/", True, "sid", "for-accounts"),
    ("wiki.example.org", True, "/", False, "sid", "for-wiki"),
    (".example.org", False, "/admin", False, "admin", "1"),
    (".example.org", False, "/", True, "wide", "2"),
]
FIELDS = ("domain", "hostOnly", "path", "secure", "name", "value")
EXTENSION = [dict(zip(FIELDS, row, strict=True)) for row in ROWS]
EXPORTS = {
    "extension": json.dumps(EXTENSION),
    "playwright": json.dumps([{k: v for k, v in c.items() if k != "hostOnly"} for c in EXTENSION]),
    "cookies.txt": "\n".join(
        f"{d}\t{str(not only).upper()}\t{path}\t{str(secure).upper()}\t0\t{name}\t{value}"
        for d, only, path, secure, name, value in ROWS
    ),
}
SENT = {
    "https://accounts.example.org/": {"sid": "for-accounts", "wide": "2"},
    "http://accounts.example.org/": {},
    "http://example.org/": {},
    "https://a.accounts.example.org/": {"wide": "2"},
    "http://wiki.example.org/admin/users": {"sid": "for-wiki", "admin": "1"},
    "https://someone.blogs.example.org/administrator": {"wide": "2"},
}


@pytest.fixture(autouse=True)
def site(web):
    web.route("*", article())


def store(advent, cookies, domain="example.org"):
    return advent.call("set_cookies", domain=domain, cookies=cookies)


def sent(web, advent, url):
    advent.get_page(url, useCache=False)
    return web.seen[-1].cookies


@pytest.mark.parametrize("form", EXPORTS)
def test_an_export_keeps_its_scopes_across_a_restart_and_a_redirect(web, start, form):
    stored = store(start(), EXPORTS[form], "http://example.org")["stored"]
    assert stored == ["sid", "admin", "wide"]
    advent = start()
    assert {url: sent(web, advent, url) for url in SENT} == SENT
    web.route("accounts.example.org/out", Reply.redirect("https://wiki.example.org/"))
    assert sent(web, advent, "accounts.example.org/out") == {"sid": "for-wiki", "wide": "2"}


@pytest.mark.parametrize("form", [float, lambda at: 1000 * at])
def test_a_cookie_expires(web, advent, env, monkeypatch, form):
    now = time.time()
    store(advent, json.dumps([{"name": "a", "value": "1", "expires": form(now + 500)}]))
    assert sent(web, advent, "example.org") == {"a": "1"}
    monkeypatch.setattr(time, "time", lambda: now + 501)
    assert sent(web, advent, "example.org") == {}


def test_a_wider_cookie_stays_within_the_domain_that_was_named(web, advent):
    reply = store(advent, EXPORTS["extension"], "wiki.example.org")
    assert "1 for another domain" in reply["warnings"][0]
    assert sent(web, advent, "https://example.org/") == {}


def test_the_old_server_can_read_and_renew_an_entry(web, advent, env):
    store(advent, json.dumps(EXTENSION[:1]))
    saved = json.loads((file := Path(env["ADVENT_HOME"], "cookie-cache.json")).read_text())
    entry = saved["entries"]["example.org"]
    assert (saved["version"], entry["cookies"]) == (2, "sid=for-accounts")
    entry["cookies"] = "sid=renewed; more=1"
    file.write_text(json.dumps(saved))
    assert sent(web, advent, "accounts.example.org") == {"sid": "renewed", "more": "1"}
    assert sent(web, advent, "example.org") == {"more": "1"}


@pytest.mark.parametrize(
    "pasted",
    [
        "curl 'https://www.example.org/' -H 'accept: */*' -b 'sid=a%b!; theme=dark' --compressed",
        "curl 'https://example.org/?a=1' \\\n  -H $'Cookie: sid=a%b\\u0021; theme=dark'",
        'curl ^"https://example.org/^" ^\r\n  -b ^"sid=a^%^b^!; theme=dark^" ^\r\n  -H ^"dnt: 1^"',
    ],
)
def test_a_curl_command_is_stored_whole(web, advent, pasted):
    assert "warnings" not in store(advent, pasted)
    assert sent(web, advent, "example.org") == {"sid": "a%b!", "theme": "dark"}


@pytest.mark.parametrize(
    "pasted",
    [
        "curl 'https://other.test/' -b 'sid=1'",
        "curl 'https://example.org/?a=1;b=2'",
        "curl 'https://example.org/' -b 'sid=1; the",
        'fetch("https://example.org/", {"headers": {"cookie": "sid=1; theme=dark"}})',
    ],
)
def test_other_code_is_refused(advent, pasted):
    assert store(advent, pasted)["code"] == "invalid_argument"
