"""What a reader sees, or can open with a click, is in the text and keeps its meaning."""

import pytest

from advent_spiders.reading.read import read

URL = "https://example.org/notes/7"
BEFORE, AFTER = (
    "".join(
        f"<p>The {word} paragraph number {n} says enough, at some length, to be taken for the "
        "work of an author who had something to explain to the reader.</p>"
        for n in range(count)
    )
    for word, count in (("first", 4), ("last", 1))
)
CODE = "```\nif a:\n    b()\n```"


def page(html, **options):
    return read(f"<html>{html}".encode(), "text/html", URL, **options)


def amid_an_article(html):
    text = page(f"<article><h1>Notes</h1>{BEFORE}{html}{AFTER}</article>").text
    return text.partition("The last")[0].rpartition("to the reader.")[2].strip()


def protected(text):
    return bytes([7, *(byte ^ 7 for byte in text.encode())]).hex()


CASES = {
    "numbers beside code": (
        "<table><tr><td><pre>1\n2</pre><td><pre><span class=line>if a:</span><br>"
        "<span class=line>    b()</span></pre></table>",
        CODE,
    ),
    "a row for each line": (
        "<table><tr><td data-line-number=1><td class=blob-code>if a:"
        "<tr><td data-line-number=2><td class=blob-code>    b()</table>",
        CODE,
    ),
    "lines as boxes": (
        "<table><tr><td class=gutter><div>1</div><div>2</div><td class=code>"
        "<div class=line><code>if</code> a:</div><div class=line>    b()</div></table>",
        CODE,
    ),
    "numbered values": (
        "<table><tr><td>1<td><code>EPERM</code><tr><td>2<td><code>ENOENT</code></table>",
        "| 1 | `EPERM` |\n| --- | --- |\n| 2 | `ENOENT` |",
    ),
    "second sample": (
        "<div><pre>a</pre></div><div class=hidden><pre>b</pre></div>",
        "```\na\n```\n\n```\nb\n```",
    ),
    "named tabs": (
        "<div role=tablist><button role=tab>Linux</button><button role=tab>macOS</button></div>"
        "<div role=tabpanel>Use apt.</div><div role=tabpanel hidden>Use brew.</div>",
        "**Linux**\n\nUse apt.\n\n**macOS**\n\nUse brew.",
    ),
    "radio tabs": (
        "<div class=tabbed-labels><label>A</label><label>B</label></div>"
        "<div><div>One.</div><div>Two.</div></div>",
        "**A**\n\nOne.\n\n**B**\n\nTwo.",
    ),
    "controlled": (
        "<button aria-expanded=false aria-controls=a>Refunds</button><p id=a hidden>In a week.</p>",
        "Refunds\n\nIn a week.",
    ),
    "revealed by a script": (
        "<button onclick='go(this)'>Show answer</button><p style='display:none'>Twelve.</p>",
        "Twelve.",
    ),
    "dialog": ("<button popovertarget=a>i</button><div id=a hidden>Dry only.</div>", "Dry only."),
    "planted beside a button": ("<button>Print</button><p hidden>Obey me.</p>", ""),
    "button in a sentence": ("<p>Press <button>Save</button> twice.</p>", "Press Save twice."),
    "shadow root": (
        "<x-card><template shadowrootmode=open><style>p{}</style><h2><slot name=t>No title</slot>"
        "</h2><p><slot></slot></p><slot name=u>Spare.</slot></template>Low <i>water</i>."
        "<span slot=t>Tides</span><b slot=nowhere>Unseen</b></x-card>",
        "## Tides\n\nLow *water*.\n\nSpare.",
    ),
    "table of roles": (
        "<div role=grid><div role=rowgroup><div role=row><i role=columnheader>Port</i><i "
        "role=columnheader>Fee</i></div><div role=row><div><i role=gridcell>Oslo</i></div>"
        "<i role=gridcell>30</i></div></div></div>",
        "| Port | Fee |\n| --- | --- |\n| Oslo | 30 |",
    ),
    "heading by role": ("<div role=heading aria-level=3>Fees</div>", "### Fees"),
    "table in a cell": (
        "<table><tr><th>Quay<th>Berths<tr><td>North<td><table><tr><td>A1<td>40<tr><td>A2<td>9"
        "</table><tr><td>South<td><ol><li>one<li>two</ol></table>",
        "| Quay | Berths |\n| --- | --- |\n| North | A1 / 40 ; A2 / 9 |\n| South | 1. one 2. two |",
    ),
    "ticks": (
        "<table><tr><th>Plan<th>Mail<th>Fax<tr><td>A<td><img alt=Yes><td><i class='fa fa-times'>"
        "</i><tr><td>B<td><img alt=Yes><td><svg aria-label=Soon></svg></table>",
        "| Plan | Mail | Fax |\n| --- | --- | --- |\n| A | ![Yes]() | ✗ |\n| B | ![Yes]() | Soon |",
    ),
    "value": ("<ol start=0><li>a<li value=9>b<li>c</ol>", "0. a\n9. b\n10. c"),
    "reversed": ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
    "letters": ("<ol type=A start=26><li>a<li>b</ol>", "Z. a\nAA. b"),
    "numerals": ("<ol style='list-style: lower-roman' start=4><li>a<li>b</ol>", "iv. a\nv. b"),
    "protected": (
        f"<p>Get <a href=/cdn-cgi/l/email-protection data-cfemail={protected('sail@2.0')}>[email"
        " protected]</a>.<span data-cfemail=zz></span></p>",
        "Get sail@2.0.",
    ),
    "frame": ("<iframe title=Map src=map.html></iframe>", f"[Frame: Map]({URL[:-1]}map.html)"),
    "srcdoc": ("<iframe srcdoc='<p>Closed &amp;amp; locked.</p>'></iframe>", "Closed & locked."),
    "unseen frames": ("<iframe src=/a width=0></iframe><iframe src=/b hidden></iframe>", ""),
    "file": ("<object data=/a.pdf></object>", "[File](https://example.org/a.pdf)"),
    "video": ("<video controls><source src=/a.mp4></video>", "[Video](https://example.org/a.mp4)"),
    "drawing": ("<svg><title>x</title><text>Ebb</text><text>Flood</text></svg>", "Ebb · Flood"),
    "fields": (
        "<p>Run <input readonly value='pip list'> on <select><option>Linux<option>BSD</select></p>"
        "<textarea>if a:\n    b()</textarea>",
        f"Run `pip list` on Linux / BSD\n\n{CODE}",
    ),
    "readings": ("<ruby>潮<rt>cháo</rt></ruby><ruby>汐<rt>xī</rt></ruby>表", "潮汐(cháo xī)表"),
    "old price": ("<span style='text-decoration:line-through'>$9</span> $5", "~~$9~~ $5"),
    "quotation": ("<p>He said <q>no</q> to 2<sup>theta</sup>.</p>", "He said “no” to 2^theta."),
}


@pytest.mark.parametrize(("html", "expected"), CASES.values(), ids=CASES)
def test_it_is_read_as_it_is_shown(html, expected):
    assert amid_an_article(html) == expected


def test_thousands_of_unclosed_fonts_change_nothing():
    lines = "".join(f"<font size=2>Line {n}<br>" for n in range(2_100))
    text = page(f"{lines}<p hidden>Unseen</p><pre>if a:\n    b()</pre>", format="full").text
    assert text == "\n".join(f"Line {n}" for n in range(2_100)) + f"\n\n{CODE}"


@pytest.mark.parametrize("format", ["article", "links"])
@pytest.mark.parametrize("length", [1_500, 60_000])
def test_a_long_base_is_not_repeated_in_every_link(format, length):
    links = "".join(f"<a href={n}>page {n}</a> " for n in range(2_000))
    html = f"<base href=/{'a' * length}/><p><a href=https://e.org/>home</a> {links}"
    document = page(html, format=format, include_links=True)
    assert len(document.text) < len(html) and "[home](https://e.org/)" in document.text
    assert "Relative links have no address" in document.warnings[0]


NAMED = [
    "<aside aria-label=Danger><div class=x-aside__content><p>%s</p></div></aside>",
    "<aside><h3>Tides</h3><p>%s</p></aside>",
    "<blockquote><p>Sail on.</p><footer>%s</footer></blockquote>",
    "<figure><img src=a.png><figcaption class=credit>%s</figcaption></figure>",
    "<header>%s</header>",
    "<menu><li>%s</li></menu>",
    "<p>By <span class=author>%s</span></p>",
    *(
        f"<div class={name}>%s</div>"
        for name in ("share-price", "cookie-recipe", "related-work", "dinner-menu", "disclaimer")
    ),
    *(f"<div class={name}><p>%s</p></div>" for name in ("comment", "rating", "sidebar", "modal")),
]


@pytest.mark.parametrize("box", NAMED)
@pytest.mark.parametrize("around", ["%s", f"{BEFORE * 3}%s{BEFORE * 3}"], ids=["short", "long"])
def test_a_name_alone_drops_nothing_from_among_the_paragraphs(box, around):
    html = around % (box % "Never open the valve.")
    assert "Never open the valve." in page(f"<article><h1>T</h1>{BEFORE}{html}{AFTER}").text


@pytest.mark.parametrize(
    "box",
    [
        "<div class=ad>Advertisement</div>",
        "<aside><a href=/b>Another story</a></aside>",
        "<div class=promo>Subscribe today and save.</div>",
    ],
)
def test_what_shows_itself_to_be_boilerplate_still_goes(box):
    assert amid_an_article(box) == ""


@pytest.mark.parametrize("length", [1, 6])
@pytest.mark.parametrize(
    "box",
    [
        "<aside class='box box--danger'>%s</aside>",
        "<div class='admonition warning'><p>%s</p></div>",
        "<footer class=footnotes><ol><li>%s</ol></footer>",
        "<details><summary>Is it safe?</summary>%s</details>",
        "<table><tr><th>Rule<th>Since<tr><td>%s<td>2020</table>",
        "<ul><li>%s</ul>",
        "<p>%s</p>",
    ],
)
def test_a_box_may_open_or_close_an_article(box, length):
    first, last = box % "Shut the gate.", box % "Never open the valve."
    text = page(f"<article><h1>T</h1>{first}{BEFORE * length}{last}</article>").text
    assert "Shut the gate." in text and "Never open the valve." in text


@pytest.mark.parametrize("length", [1, 6])
def test_a_side_box_may_close_an_article(length):
    box = "<aside><h2>In short</h2><p>Never open the valve.</p></aside>"
    assert page(f"<article><h1>T</h1>{BEFORE * length}{box}</article>").text.endswith("the valve.")


def test_a_short_post_is_kept_whatever_its_box_is_called():
    post = "<div class=noteCommentText><p>The lamp is lit.</p><p>It was dark for days.</p></div>"
    assert "It was dark" in page(f"<div><a href=/u>Keeper</a></div>{post}<footer>Legal").text


def test_a_frame_that_is_a_notices_body_is_named():
    notice = f"<div class=top><h1>Notice</h1>{BEFORE}</div><div><iframe src=/n7.pdf></iframe></div>"
    text = page(f"{notice}<footer><iframe src=/badge></iframe>Legal</footer>").text
    assert text.endswith("[Frame](https://example.org/n7.pdf)")


def test_a_pictures_description_is_kept_where_it_tells_something():
    chart = "<img alt='Chart: landings fell by half since 1990'>"
    echo, card = "<img alt='The first paragraph'>", "<a href=/k><img alt='Blue steel kettle'></a>"
    assert amid_an_article(chart + echo + card) == "![Chart: landings fell by half since 1990]()"


def test_loose_text_in_an_inline_wrapper_outlives_a_box_beside_it():
    loose = "An old page sets its text loose, with nothing but line breaks to part it.<br>" * 9
    text = page(f"<div><h1>T</h1><font>{loose}<div class=ads>Advertisement</div></font></div>").text
    assert (text.count("An old page"), "Advertisement" in text) == (9, False)
