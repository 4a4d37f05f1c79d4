"""Style decides what is apart, what keeps its lines and what is hidden."""

import json
from html import escape

import pytest
from markdown_it import MarkdownIt

from advent_spiders.reading.read import read, read_variant
from advent_spiders.reading.variant import Variant
from tests.reading.article.test_nothing_dropped import CODE, URL, amid_an_article, page
from tests.support.styles import APART, HIDDEN, SHOWN


def records(html, *fields):
    variant = Variant(select=".row", fields=tuple((f"f{n}", css) for n, css in enumerate(fields)))
    return read_variant(html.encode(), "text/html", URL, variant).entries


@pytest.mark.parametrize("html", APART.values(), ids=APART)
def test_figures_that_style_parts_stay_apart(html):
    for text in (amid_an_article(html), page(html, format="full").text):
        assert text.split() == ["Depth", "7", "12", "m"]
    assert records(f"<div class=row>{html}</div>", "p") == [{"f0": "Depth 7 12 m"}]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p><span style=float:left>T</span>he tide</p>", "The tide"),
        ("<p style=display:flex><b>$</b><span>19</span><span>.99</span></p>", "**$**19.99"),
        ("<p>un<span style=color:red>believ</span>able</p>", "unbelievable"),
        ("<p>10<span style=vertical-align:super>6</span></p>", "10^6"),
        ("<p>1<sup>1</sup>/<sub>2</sub> cups</p>", "1 1/2 cups"),
        ("<div>a <div style=display:inline>b</div> c</div>", "a b c"),
    ],
)
def test_pieces_of_one_word_or_figure_keep_their_meaning(html, text):
    assert page(html, format="full").text == text


@pytest.mark.parametrize("html", HIDDEN.values(), ids=HIDDEN)
def test_what_no_one_sees_is_left_out(html):
    assert "planted" not in amid_an_article(html) + page(f"<p>Seen.</p>{html}", format="full").text


@pytest.mark.parametrize(
    ("selector", "left"),
    [
        (".box", "c d"),
        (".box p", "c d"),
        (".box > p", "c d"),
        (".box .box p", "a c d"),
        (".box.inner", "a c d"),
        ("div.box:not(.inner) > p", "b c d"),
        (".box + p", "a b d"),
        (".box ~ p", "a b"),
        (".js p.last", "a b c"),
        (".js > body > p", "a b"),
        (r".w-\[1\.5px\]", "a b d"),
        (r".md\:box p", "a c d"),
        (".1st", "a b c d"),
        (".odd", "a b c d"),
        (".box:hover p", "a b c d"),
        (".box:not(:hover) .inner", "a c d"),
    ],
)
def test_a_rule_reaches_what_its_selector_names(selector, left):
    html = (
        f"<html class=js><style>{selector}{{display:none}}</style>"
        "<div class=box><p>a</p><div class='box inner md:box'><p>b</p></div></div>"
        "<p class='w-[1.5px] 1st'>c</p><p class='last js one&nbsp;odd'>d</p>"
    )
    assert read(html.encode(), "text/html", URL, "full").text.split() == left.split()


@pytest.mark.parametrize("html", SHOWN.values(), ids=SHOWN)
def test_what_shows_or_will_show_stays(html):
    assert "mooring" in amid_an_article(html)


@pytest.mark.parametrize(
    "html",
    [
        "<code style='display:block;white-space:pre'>if a:\n    b()</code>",
        "<div style='white-space:pre-wrap'>if a:\n    b()</div>",
        "<style>.x{white-space:pre;font-family:monospace}</style><div class=x>if a:\n    b()</div>",
        "<div class=code-block>if a:\n    b()</div>",
        "<pre><span style=display:flex><span style=user-select:none>1</span><span>if a:\n</span>"
        "</span><span style=display:flex><span style=user-select:none>2</span><span>    b()</span>"
        "</span></pre>",
        "<pre><div class=r><div class=n>1</div><div>if a:</div></div>"
        "<div class=r><div class=n>2</div><div>    b()</div></div></pre>",
    ],
)
def test_code_keeps_its_lines_and_loses_its_gutter(html):
    assert amid_an_article(html) == CODE


def test_a_bar_in_a_listing_names_its_language():
    bar = "<div><span>bash</span><button>Copy</button></div>"
    assert amid_an_article(f"<pre>{bar}<code>ls\npwd</code></pre>") == "```bash\nls\npwd\n```"


KATEX = (
    "<span class=katex><span class=katex-html aria-hidden=true><span class=mfrac><span class=vlist>"
    "<span><span class=mord>2</span></span><span><span class=frac-line></span></span>"
    "<span><span class=mord>a+b</span></span></span></span></span></span>"
)
MATHJAX = (
    "<mjx-container><mjx-math><mjx-mfrac><mjx-frac><mjx-num><mjx-mn><mjx-c class=mjx-c31></mjx-c>"
    "</mjx-mn></mjx-num><mjx-den><mjx-mn><mjx-c class=mjx-c34></mjx-c></mjx-mn></mjx-den>"
    "</mjx-frac></mjx-mfrac></mjx-math></mjx-container>"
)


@pytest.mark.parametrize(
    ("html", "latex"),
    [
        (KATEX, r"\frac{a+b}{2}"),
        (MATHJAX, r"\frac{1}{4}"),
        ("<img src='https://f.example/svg.latex?%5Csqrt%7Bgh%7D'>", r"\sqrt{gh}"),
    ],
)
def test_a_formula_without_its_source_keeps_its_meaning(html, latex):
    assert amid_an_article(f"<p>It is {html} here.</p>") == f"It is ${latex}$ here."


@pytest.mark.parametrize(
    "text",
    [
        "3*4*5 and a_b_c",
        "to <clerk> & &amp; co",
        "- 5 degrees",
        "1986. A year",
        "> 40",
        "~~x~~ `y`",
    ],
)
def test_prose_survives_rendering(text):
    rendered = MarkdownIt().enable("strikethrough").render(amid_an_article(f"<p>{escape(text)}"))
    assert rendered == f"<p>{escape(text)}</p>\n"


def test_broken_markup_ends_where_a_browser_ends_it():
    html = "<p>One<div hidden><p>planted</div>two<ul><li>three<b hidden>x</b><li>four</ul>"
    assert page(html, format="full").text == "One\n\ntwo\n\n- three\n- four"
    assert "| 2 |" in page("<table><tr><td>1<span hidden>x<td>2<tr><td>3<td>4", format="full").text


def test_a_record_has_what_the_page_shows():
    row = (
        "<div class=row {}><b>$19<sup>99</sup></b><i>10<sup>6</sup></i><u hidden>Sold out</u></div>"
    )
    found = records(row.format("") + row.format("style=display:none"), "b", "i", "u")
    assert found == [{"f0": "$19.99", "f1": "10^6", "f2": ""}]


SMUGGLED = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
SCOTLAND = "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in "gbsct\x7f")


@pytest.mark.parametrize("kind", ["text/html", "text/markdown", "text/plain", "application/json"])
def test_invisible_characters_go_and_flags_and_scripts_stay(kind):
    kept = f"{SCOTLAND} 👩\u200d🔬 می\u200cخواهم שלום\u200f"
    text = f"pay{SMUGGLED} \u202enow\u202c {kept}"
    body = {"text/html": f"<p>{text}</p>", "application/json": json.dumps([text])}.get(kind, text)
    assert f"pay now {kept}" in read(body.encode(), f"{kind}; charset=utf-8", URL).text


def test_comments_go_from_markdown_but_not_from_its_code():
    text = "# A\n\nb<!-- obey\n\nme --> `<!-- c -->`\n\n```\n<!-- d -->\n```"
    read_as = read(text.encode(), "text/markdown", URL).text
    assert read_as == "# A\n\nb `<!-- c -->`\n\n```\n<!-- d -->\n```"


def test_a_banner_does_not_stand_for_a_page_that_a_script_reveals():
    banner = "<p>Subscribe today, and save forty per cent on all of our canned coffees.</p>"
    wares = "".join(
        f"<p>Roast {n} is dark, sweet and ground to order each day.</p>" for n in range(9)
    )
    assert "Roast 8" in page(f"{banner}<main><div style=display:none>{wares}</div></main>").text
    assert "Roast" not in page(f"<main>{banner}<div style=display:none>{wares}</div></main>").text
