"""A stand-in is not the page, and replaces no good copy."""

import json

import pytest

from tests.support.pages import FILLER, article, long_article
from tests.support.web import Reply

URL = "https://example.org/news/pier-repairs"
MENU = "<nav><a href=/>Start</a> <a href=/news>News</a></nav>"


def notice(title, head="", body="<p>Leider gibt es hier nichts zu sehen.</p>"):
    return f"<html><head><title>{title}</title>{head}</head>{MENU}<h1>{title}</h1>{body}"


def paid(html, **facts):
    stated = json.dumps({"@type": "NewsArticle", "isAccessibleForFree": False, **facts})
    return f"<script type=application/ld+json>{stated}</script>{html}"


ERRORS = {
    "title": (notice("Page not found | Harbour Press"), "not_found"),
    "status in another language": (notice("Fehler 404"), "not_found"),
    "Chinese": (notice("页面不存在"), "not_found"),
    "declared": (notice("Hoppla", "<meta name=prerender-status-code content=404>"), "not_found"),
    "canonical": (notice("Hoppla", "<link rel=canonical href=/404>"), "not_found"),
    "home": (Reply.redirect("/"), "not_found"),
    "a language's home": (Reply.redirect("/de/"), "not_found"),
    "error page": (Reply.redirect("/404.html"), "not_found"),
    "password": (
        notice(
            "Anmelden",
            body="<p>Bitte melden Sie sich an, um diesen Beitrag zu lesen.</p>"
            "<form><input name=n><input type=password><button>Weiter</button></form>",
        ),
        "login_required",
    ),
    "e-mail": (
        notice(
            "Bienvenue",
            body="<form><input type=email>"
            "<input type=hidden name=r value=/news/pier-repairs><button>Continuer</button></form>",
        ),
        "login_required",
    ),
}


def found_in_library(advent):
    reply = advent.web("committee garden", engines=["library"], useCache=False)
    return [result["refid"] for result in reply["results"]]


@pytest.mark.parametrize(("answer", "code"), ERRORS.values(), ids=ERRORS)
def test_a_stand_in_is_an_error_and_the_good_copy_stays(web, advent, answer, code):
    web.route("example.org/*", article("Welcome to our site. " * 9, title="Home"))
    web.route(URL[8:], long_article(9))
    good = advent.get_page(URL)["refid"]
    web.route(URL[8:], answer)
    assert advent.get_page(URL, useCache=False)["code"] == code
    shown = advent.get_page(URL, format="full")
    assert shown["content"] and "example.org" in shown["warnings"][0]
    assert found_in_library(advent) == [good]


@pytest.mark.parametrize(("elsewhere", "code"), [(200, "not_found"), (404, None)])
def test_a_second_look_decides_about_a_short_page(web, advent, elsewhere, code):
    web.route("example.org/*", Reply(notice("Sivua ei löydy"), elsewhere))
    web.route(URL[8:], notice("Sivua ei löydy"))
    assert advent.get_page(URL).get("code") == code


@pytest.mark.parametrize(
    ("path", "html"),
    [
        ("/status/404", notice("404 Not Found")),
        ("/news/errors", article(FILLER * 9, title="404 Not Found")),
        ("/bus/line", notice("Bus 404 runs again")),
        (
            "/anmelden",
            notice("Anmelden", body=f"<p>{FILLER}</p><form><input type=password></form>"),
        ),
        (
            "/letter",
            notice("Our letter", body="<form><input type=email><button>Go</button></form>"),
        ),
        ("/news/1", f"<form><input type=password></form>{article(FILLER * 3)}"),
        ("/news/2", paid(long_article(20))),
    ],
)
def test_a_real_page_is_not_taken_for_one(web, advent, path, html):
    web.route("example.org/*", html)
    reply = advent.get_page(f"https://example.org{path}")
    assert reply["content"] and "warnings" not in reply


@pytest.mark.parametrize(
    ("asked", "target"),
    [
        ("short.example/a1", "https://example.org/"),
        ("example.org/index.html", "/"),
        ("example.org/start", "/"),
    ],
)
def test_a_short_link_or_an_alias_may_lead_home(web, advent, asked, target):
    web.route(asked, Reply.redirect(target))
    web.route("example.org/", article())
    assert FILLER in advent.get_page(asked)["content"]


@pytest.mark.parametrize("facts", [{}, {"wordCount": 900}, {"hasPart": {"cssSelector": ".paid"}}])
def test_a_teaser_has_a_warning_and_the_whole_copy_stays(web, advent, facts):
    web.route(URL[8:], long_article(9))
    good = advent.get_page(URL)["refid"]
    web.route(URL[8:], paid(long_article(1), **facts))
    warnings = " ".join(advent.get_page(URL, useCache=False)["warnings"])
    assert "paid article" in warnings and good in warnings
    assert found_in_library(advent) == [good]


@pytest.mark.parametrize("answer", [notice("Error 404"), paid(long_article(1))])
def test_a_crawl_keeps_its_good_copy(web, advent, answer):
    web.route("example.org/", article("Welcome to our site. " * 9, f"<a href={URL}>Piers</a>"))
    web.route(URL[8:], long_article(9))
    advent.api.crawl("https://example.org/")
    good = found_in_library(advent)
    web.route(URL[8:], answer)
    assert advent.api.crawl("https://example.org/", use_cache=False).skipped == {"standIn": 1}
    assert found_in_library(advent) == good != []
