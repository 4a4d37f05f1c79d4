"""What carries a page's meaning stays, whatever its wrapper is called."""

import json

import pytest

from advent_spiders.reading.article import page as reader
from advent_spiders.reading.markdown.outline import headings
from advent_spiders.reading.read import read
from tests.reading.article.test_nothing_dropped import AFTER, BEFORE, amid_an_article, page

PROSE = "".join(BEFORE.replace("first", word) for word in ("first", "second", "third"))
BODY = f"<div class=article-body>{PROSE}</div>"
LEAD = "Unlike most small ports this one has money put by, which makes the delay puzzling"


@pytest.mark.parametrize("box", ["<div><p>{}</p></div>", "<div class=promo>{}</div>"])
def test_the_standfirst_stays(box):
    text = page(
        f"<nav><a href=/>Home</a></nav><div><h1>Piers</h1></div>{box.format(LEAD)}{BODY}"
    ).text
    assert text.startswith(f"# Piers\n\n{LEAD}\n\nThe first")


def test_link_cards_stay_under_their_heading():
    cards = "".join(
        f"<a href=/{n}><h3>Guide {n}</h3><p>How to do part {n}</p></a>" for n in range(4)
    )
    text = page(f"<main><h1>Manual</h1>{BEFORE * 3}<h2>Guides</h2><div>{cards}</div></main>").text
    assert text.endswith("### Guide 3\n\nHow to do part 3") and "## Guides\n\n### Guide 0" in text


@pytest.mark.parametrize("box", ["footer", "aside class=sidebar", "div class=related"])
def test_a_note_stays_wherever_it_stands(box):
    story = (
        f"<article><h1>T</h1>{BEFORE * 3}<p>So it was.<sup><a href=#n1>1</a></sup></p></article>"
    )
    text = page(f"{story}<{box}><p id=n1>1. Minutes of 1986.</p><a href=/>Imprint</a>").text
    assert text.endswith("So it was.[1]\n\n1. Minutes of 1986.")


@pytest.mark.parametrize(
    "html",
    [
        "<p>So it was.<span class=n>1<span hidden>{}</span></span></p>",
        "<p>So it was.<b data-note=n7><a href=#>*</a></b></p><aside id=n7 hidden>{}</aside>",
        "<div><p>So it was, they say.<sup>2</sup></p></div><aside><ol start=2><li>{}</ol></aside>",
    ],
)
def test_a_note_that_a_mark_opens_stays(html):
    assert LEAD in page(f"<article><h1>T</h1>{PROSE}{html.format(LEAD)}</article>").text


@pytest.mark.parametrize("name", ["author-box", "promo", "share-wrap"])
def test_the_opening_post_stays(name):
    replies = "".join(
        f"<div class=post><a href=/u/{who}>{who}</a><div class=post-body>{AFTER}</div></div>"
        for who in ("ann", "bo", "cy")
    )
    html = f"<h1>Help</h1><div class={name}>{BEFORE}</div>{replies}"
    text = read(html.encode(), "text/html", "https://example.org/forum/thread/1").text
    assert text.startswith("# Help\n\nThe first paragraph") and "## ann" in text


def shop(body, price=""):
    facts = {"@type": "Product", "offers": {"price": price}}
    others = "".join(f"<li><img src=a><h3>Pot {n}</h3><p>${n}5.00</p></li>" for n in range(1, 5))
    head = f"<script type=application/ld+json>{json.dumps(facts)}</script>"
    return page(f"{head}<ul>{others}</ul>{body}").text


@pytest.mark.parametrize(
    ("body", "stated"),
    [
        (f"<main><h1>Kettle</h1>{BODY}</main><aside><p><s>$49.00</s> $39.00</p></aside>", ""),
        (f"<div class=sidebar><p>$39.00</p></div><main><h1>Kettle</h1>{BODY}</main>", ""),
        (f"<h1>Kettle</h1><p>Free post over $10</p>{BODY}<div class=cta>$39.00</div>", "39"),
    ],
    ids=["after", "before", "stated"],
)
def test_a_product_s_own_price_is_near_its_name(body, stated):
    text = shop(body, stated)
    assert "$39.00" in text[:80] and "5.00" not in text


def test_the_section_goes_on_after_a_boxed_note():
    note = "<div class=note><h3>Note</h3><p>Mind the step when the tide is out.</p></div>"
    text = page(f"<article><h1>T</h1><h2>Steps</h2>{BEFORE}{note}{AFTER}</article>").text
    assert [h.title for h in headings(text)] == ["T", "Steps"] and "**Note**\n\nMind" in text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p><img src=a.png></p>", "![]()"),
        ("<figure><img src=a.png><figcaption>Fig. 1</figcaption></figure>", "![]()\n\nFig. 1"),
        ("<p><img src=a.png width=16 height=16></p>", ""),
        ("<p><a href=/shop><img src=a.png></a></p>", ""),
    ],
)
def test_a_picture_among_the_prose_is_marked(html, text):
    assert amid_an_article(html) == text


def test_a_fault_in_one_step_costs_that_step(monkeypatch):
    monkeypatch.setattr(reader, "draft_content", lambda *_: 1 / 0)
    document = page(f"<nav>Menu</nav>{BEFORE}")
    assert document.text.startswith("Menu\n\nThe first") and "main content" in document.warnings[0]
