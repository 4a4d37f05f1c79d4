"""`advent doctor`."""

import json
import time
from pathlib import Path

import pytest

from advent_spiders import catalog
from mcp_front.doctor.report import examine
from tests.support import pages
from tests.support.processes import advent_command
from tests.support.web import Reply

KEY, COOKIE, HANDED_OUT = "tvly-0123/456789abcdef", "login-0123456789", "pass-9876543210"


def doctor(product, live=False, paid=False, save=None):
    return product.api.do(lambda host: examine(host, live=live, paid=paid, save=save))


def findings(report):
    return [(c.status, f"{c.message} {c.fix}") for c in report.checks if c.status != "ok"]


def test_a_sound_installation_has_no_findings_and_sends_nothing(advent, web):
    report = doctor(advent)
    assert findings(report) == [] and report.problems == 0 and web.seen == []
    assert {"home", "engines", "proxy", "browser", "cookies", "library"} <= {
        check.subject for check in report.checks
    }


def test_settings_in_effect_hide_secrets_and_name_their_source(start, env, web):
    (home := Path(env["ADVENT_HOME"])).mkdir()
    text = "\ufeffapikey_deepseek=sk-1\r\n\r\nFETCH_TIMEOUT=9\r\nMAX_FIND_MATCHES=3\r\n"
    (home / ".env").write_bytes(text.encode())
    proxy = web.url.replace("http://", "me:pw@")
    report = doctor(start(PROXY_URL=proxy, FETCH_COOKIES="z_c0=a; d_c0=b", MAX_FIND_MATCHES="4"))
    shown = {setting.name: (setting.value, setting.source) for setting in report.settings}
    assert shown["DEEPSEEK_API_KEY"] == ("***", "settings file")
    assert shown["FETCH_TIMEOUT"] == ("9", "settings file")
    assert shown["FETCH_COOKIES"] == ("***", "environment")
    assert "XDG_CACHE_HOME" not in shown and "pw@" not in json.dumps(report.as_dict())
    ((_, finding),) = findings(report)
    assert "MAX_FIND_MATCHES" in finding and "overridden" in finding


def test_misspelt_variables_are_found_and_strangers_left_alone(start):
    meant = {
        "TAVILY_APIKEY": "TAVILY_API_KEY",
        "SERPER_KEY": "SERPER_API_KEY",
        "bocha_api_key": "BOCHA_API_KEY",
        "TAVLIY_API_KEY": "TAVILY_API_KEY",
        "PROXY_ULR": "PROXY_URL",
        "ALLOWED_SEARCH_ENGINE": "ALLOWED_SEARCH_ENGINES",
        "ADVENT_REPLY_SIZE_BYTES": "ADVENT_REPLY_BYTES",
        "AGG_ENABLE_BINGG": "AGG_ENABLE_BING",
    }
    strangers = ("OPENAI_API_KEY", "GITLAB_TOKEN", "GOPROXY", "FTP_PROXY", "SSL_CERT_DIR", "PATH")
    report = doctor(start(**dict.fromkeys((*meant, *strangers, "ADVENT_ZZZ"), "value-123")))
    assert {text for status, text in findings(report) if status == "problem"} == {
        f"{name} is not a setting. Did you mean {right}?" for name, right in meant.items()
    }
    assert len(findings(report)) == len(meant) + 1
    assert "value-123" not in json.dumps(report.as_dict())


@pytest.mark.parametrize(
    ("settings", "status", "words"),
    [
        ({"ADVENT_LIBRARY_MB": "lots"}, "problem", "must be a number"),
        ({"AGG_ENABLE_BING": "perhaps"}, "problem", "AGG_ENABLE_BING"),
        ({"PROXY_URL": "ftp://127.0.0.1:1"}, "problem", "not an http"),
        ({"SSL_CERT_FILE": __file__ + ".absent"}, "problem", "SSL_CERT_FILE"),
        ({"IGNORE_SSL_ERRORS": "1"}, "warning", "SSL_CERT_FILE"),
        ({"ADVENT_BROWSER": "no-such-browser"}, "problem", "not a program"),
        ({"GOOGLE_API_KEY": KEY}, "warning", "GOOGLE_API_KEY is no longer used"),
        ({"APIKEY_GOOGLE_SEARCH_ID": "mine"}, "warning", "no longer used"),
        ({"DEEPSEEK_API_KEY": KEY, "DEEPSEEK_API_MODE": "og"}, "problem", "official or go"),
        ({"ALLOWED_SEARCH_ENGINES": "bing,bnig"}, "problem", "bnig"),
        ({"ALLOWED_SEARCH_ENGINES": "bing", "TAVILY_API_KEY": KEY}, "warning", "Add tavily"),
        ({"DEFAULT_SEARCH_ENGINE": "serper"}, "problem", "cannot be asked"),
        ({"DEFAULT_SEARCH_ENGINE": "altavista"}, "problem", "altavista"),
        ({"FETCH_COOKIES": "d_c0=abc"}, "warning", "without z_c0"),
        ({"ADVENT_LOCAL_ROOTS": "absent"}, "problem", "no folder"),
        ({"EVERYTHING_ES_PATH": "absent"}, "problem", "es.exe"),
        ({"ADVENT_ENGRAM_ENABLED": "1", "ENGRAM_MCP_COMMAND": "absent"}, "problem", "not found"),
    ],
)
def test_each_fault_is_found_once_with_its_fix(start, settings, status, words):
    report = doctor(start(**settings))
    ((found, text),) = findings(report)
    assert found == status and words in text
    assert report.problems == (status == "problem")
    assert all(check.fix for check in report.checks if check.status != "ok")


def test_a_proxy_that_is_down_and_a_home_that_cannot_be_written(start):
    report = doctor(start(PROXY_URL=f"127.0.0.1:{pages.closed_port()}", ADVENT_HOME=__file__))
    assert {c.subject for c in report.checks if c.status == "problem"} == {
        "home",
        "proxy",
        "library",
    }


def test_cookie_ages(start, env):
    (home := Path(env["ADVENT_HOME"])).mkdir()
    entry = {"cookies": f"SNUID={COOKIE}", "saved_at": int(time.time()) - 3 * 86_400 - 60}
    entries = {"sogou.com": entry, "example.org": entry}
    (home / "cookie-cache.json").write_text(json.dumps({"version": 2, "entries": entries}))
    assert [(c.status, c.message) for c in doctor(start()).checks if c.subject == "cookies"] == [
        ("ok", "example.org: 1, saved 3 days ago."),
        ("warning", "sogou.com: 1, saved 3 days ago; they may be stale."),
    ]
    (home / "cookie-cache.json").write_text("{")
    assert "damaged" in findings(doctor(start()))[0][1]


def test_live_gives_every_reader_a_verdict_and_spends_nothing(start, web):
    web.route(pages.DUCKDUCKGO, pages.duckduckgo(pages.hits(3, "python programming")))
    info = {"name": "Scrapy", "version": "2.0", "summary": "Crawls", "description": pages.FILLER}
    web.route("pypi.org/pypi/*", {"info": info, "urls": []})
    web.route("api.github.com/*", "not its JSON")
    web.route("github.com/*", pages.article())
    web.route("blog.csdn.net/*", Reply(pages.CAPTCHA, 403))
    report = doctor(start(FIRECRAWL_API_KEY=KEY), live=True)
    verdicts = {(probe.kind, probe.name): probe.verdict for probe in report.live}
    assert sum(kind == "reader" for kind, _ in verdicts) == len(catalog.readers())
    assert verdicts["engine", "duckduckgo"] == verdicts["reader", "pypi"] == "ok"
    assert verdicts["engine", "firecrawl"] == verdicts["reader", "bilibili"] == "skipped"
    assert (verdicts["reader", "github"], verdicts["reader", "csdn"]) == ("fell_back", "blocked")
    assert ("engine", "serper") not in verdicts and not web.visits("*firecrawl*")
    assert report.problems == sum(v not in ("ok", "skipped") for v in verdicts.values())
    assert all("--save" in probe.hint for probe in report.live if probe.verdict == "not_found")
    assert all(probe.hint and probe.ms is not None for probe in report.live if probe.failed)


def test_live_probes_each_spare_source_by_itself(start, web):
    story = {"id": 8863, "parent_id": None, "title": "Tea", "created_at": "2026-01-02"}
    web.route("hn.algolia.com/api/v1/items/*", story | {"children": []})
    post = {"id_str": "20", "created_at": "2006-03-21", "user": {"screen_name": "jack"}}
    web.route("cdn.syndication.twimg.com/*", post | {"__typename": "Tweet", "text": "Tea"})
    web.route("api.fxtwitter.com/*", Reply("", 429))
    verdicts = {(p.kind, p.name): p.verdict for p in doctor(start(), live=True).live}
    assert (verdicts["reader", "hackernews"], verdicts["spare", "hn-algolia"]) == (
        "fell_back",
        "ok",
    )
    assert (verdicts["reader", "x"], verdicts["spare", "fxtwitter"]) == ("ok", "rate_limited")
    spares = {name for kind, name in verdicts if kind == "spare"}
    assert spares >= {"arctic-shift", "v2ex-api", "youtube-ios-api"}
    assert verdicts.keys() >= {("engine", "reddit"), ("engine", "v2ex")}


def test_saved_responses_hold_no_credential(start, env, web, tmp_path):
    settings = dict.fromkeys(("TAVILY_API_KEY", "IEEE_API_KEY"), KEY)
    settings["ALLOWED_SEARCH_ENGINES"] = "bing,duckduckgo,tavily,ieee"
    start().call("set_cookies", domain="duckduckgo.com", cookies=f"sid={COOKIE}")
    page = f"<p>新的设计 {COOKIE} {HANDED_OUT}</p>".encode("gbk")
    headers = {"Set-Cookie": f"pass={HANDED_OUT}; Path=/", "X-Echo": COOKIE}
    web.route(pages.DUCKDUCKGO, Reply(page, headers=headers))
    web.route(pages.BING, pages.bing(pages.hits(3, "python programming")))
    escaped = KEY.replace("/", "\\/")
    web.route("api.tavily.com/*", Reply(f'{{"error": "Bad {escaped}"}}', 401, "application/json"))
    web.route("*.ieee.org/*", lambda visit: Reply(f"No access to {visit.url}", 403))

    out = tmp_path / "bug report"
    done = advent_command(
        env, "doctor", "--paid", "--save", out, ADVENT_LOG_LEVEL="debug", **settings
    )
    assert done.returncode == 1 and "Verdict" in done.stdout and f"in {out}" in done.stdout
    lines = (out / "index.jsonl").read_text(encoding="utf-8").splitlines()
    index = {row["name"]: row for row in map(json.loads, lines)}
    assert {"duckduckgo", "tavily", "ieee", "read_pypi"} <= set(index) and "bing" not in index
    assert (index["tavily"]["status"], index["tavily"]["verdict"]) == (401, "auth_failed")
    assert (out / index["duckduckgo"]["file"]).read_bytes() == "<p>新的设计 *** ***</p>".encode(
        "gbk"
    )
    everything = b"".join(map(Path.read_bytes, out.iterdir())).decode("latin-1")
    assert "set-cookie" not in everything.lower()
    for secret in ("456789abcdef", COOKIE, HANDED_OUT):
        assert secret not in everything + done.stdout + done.stderr


def test_the_command(env, web):
    done = advent_command(env, "doctor", "--json")
    assert (done.returncode, json.loads(done.stdout)["problems"]) == (0, 0)
    done = advent_command(env, "doctor", "--save", __file__)
    assert done.returncode == 2 and "Nothing can be saved" in done.stderr and web.seen == []


def test_every_bad_setting_is_named_and_a_quoted_path_is_not(env, tmp_path):
    (file := tmp_path / "mine.env").write_text('oops\nEVERYTHING_ES_PATH="C:\\temp\\new"\nagain\n')
    bad = ("FETCH_TIMEOUT", "ADVENT_LIBRARY", "ADVENT_LIBRARY_MB", "ADVENT_LOG_LEVEL")
    env |= dict.fromkeys(bad, "many") | {"ADVENT_ENV_FILE": str(file)}
    done = advent_command(env, "doctor", "--json")
    said = [check["message"] for check in json.loads(done.stdout)["checks"]]
    for words in (*(f"{name} is 'many'" for name in bad), "Line 1 of", "Line 3 of"):
        assert sum(words in message for message in said) == 1, words
    assert done.returncode == 1 and "overridden" not in done.stdout
