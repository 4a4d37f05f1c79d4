import json

import pytest

from advent_spiders.errors import AdventError
from advent_spiders.reading.read import read, read_variant
from advent_spiders.reading.variant import Variant

URL = "https://example.org/docs/page"
MENU = "".join(f'<li><a href="/s{n}">Menu entry {n}</a></li>' for n in range(12))


def prose(word, count=4):
    return "".join(
        f"<p>The {word} paragraph number {n} says enough, at some length, to be taken for the "
        "work of an author who had something to explain to the reader.</p>"
        for n in range(count)
    )


def page(body, head="", url=URL, collect_links=False, **options):
    html = f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"
    variant = Variant(**options)
    return read_variant(html.encode(), "text/html", url, variant, collect_links=collect_links)


@pytest.mark.parametrize(
    "wrapper", ["<article>%s</article>", "<main>%s</main>", "<div>%s</div>", "%s"]
)
def test_boilerplate_goes_and_the_article_stays_whole(wrapper):
    article = f"<h1>Tides</h1>{prose('first')}<h2>Tables</h2><pre>a\n  b</pre><h3>End</h3><p>Done."
    text = page(
        f"<header><ul>{MENU}</ul></header><div class='cookie-bar'>{prose('cookie', 1)}</div>"
        + wrapper % (article + "</p><div class=share-bar><a href=/x>Tweet</a></div>")
        + f"<div id=comments>{prose('comment', 6)}</div><aside>{prose('side', 2)}</aside>"
        + f"<div><h3>You may also like</h3>{prose('lure', 2)}</div><footer>Imprint</footer>"
    ).text
    assert text.startswith("# Tides\n\nThe first paragraph number 0")
    assert text.endswith("## Tables\n\n```\na\n  b\n```\n\n### End\n\nDone.")
    assert "Menu" not in text


def test_full_keeps_the_boilerplate_and_html_the_source():
    body = f"<nav><ul>{MENU}</ul></nav><article>{prose('first')}</article>"
    assert "- Menu entry 3" in page(body, format="full").text
    assert body in page(body, format="html").text


@pytest.mark.parametrize(
    "content",
    [
        f"<div class='layout sidebar-left'>{prose('kept')}</div>",
        f"<div class='markdown-toc'>{prose('kept')}</div><div>{prose('other', 3)}</div>",
        f"<main>{prose('other')}<section id=cookies><h2>Cookies</h2>{prose('kept', 1)}</section>",
        f"<main>{prose('other')}<aside class=note>{prose('kept', 1)}</aside></main>",
        f"<div style='display:none'><h1>T</h1>{prose('kept')}</div>",
        f"<noscript>{prose('kept')}</noscript>",
        f"<main><template id='B:0'></template></main><div hidden id='S:0'>{prose('kept')}</div>",
    ],
    ids=["wrapper", "toc", "section id", "note", "hidden page", "noscript", "streamed"],
)
def test_content_is_not_lost_to_a_misleading_mark(content):
    assert "The kept paragraph number 0" in page(f"<nav>{MENU}</nav>{content}").text


def test_hidden_text_stays_out_however_long_it_is():
    text = page(f"<h1>T</h1>{prose('seen', 1)}<div hidden>{prose('planted', 30)}</div>").text
    assert "seen" in text
    assert "planted" not in text


def test_references_under_a_heading_are_kept():
    links = "".join(f"<li><a href='https://e.org/{n}'>Paper {n}</a>" for n in range(3))
    text = page(f"<article>{prose('first', 9)}<h2>References</h2><ul>{links}</ul></article>").text
    assert text.endswith("## References\n\n- Paper 0\n- Paper 1\n- Paper 2")


def test_a_listing_keeps_its_items():
    cards = "".join(
        f"<li class=card><h3><a href=/p{n}>Copper kettle, model {n}</a></h3><p><b>${n}9.00</b> "
        "<span>each</span></p><div><a href=/cart>Add to cart</a></div></li>"
        for n in range(12)
    )
    text = page(f"<main><div><h1>Kettles</h1>{prose('intro', 1)}</div><ul>{cards}</ul></main>").text
    assert text.count("Copper kettle") == 12
    assert "Add to cart" not in text


def test_an_unmarked_page_is_settled_with_trafilatura():
    noise = "".join(f"<div>Rate {n} up {n}% at close</div>" for n in range(60))
    text = page(f"<div><div>{prose('story', 5)}</div><div>{noise}</div></div>").text
    assert text.count("The story paragraph") == 5


@pytest.mark.parametrize("body_class", ["post-body", "x7"])
def test_a_thread_gives_each_post_under_its_author(body_class):
    def post(name, text):
        return (
            f"<div class=row><div><a href=/u/{name}>{name}</a><p>Joined: Jan 1, 2001</p></div>"
            f"<time datetime=2024-03-05T10:00>2 days ago</time><div class={body_class}>{text}"
            "<div class=signature>My rig</div></div><a href=#r>Reply</a></div>"
        )

    quoting = f"<blockquote>{prose('question', 2)}</blockquote>{prose('answer', 2)}"
    posts = post("ann", prose("question", 2)) + post("bo", quoting) + post("cy", "Thanks!")
    text = page(f"<h1>Help</h1>{posts}", url="https://example.org/threads/7").text
    assert [line for line in text.splitlines() if line.startswith("#")] == [
        "# Help",
        *(f"## {name} (2024-03-05)" for name in ("ann", "bo", "cy")),
    ]
    assert text.count("question paragraph number 1") == 1
    assert "> The question paragraph number 0" in text
    assert text.endswith("Thanks!")
    assert "My rig" not in text


def test_metadata_is_what_the_page_states():
    facts = {
        "@graph": [
            {"@type": "NewsArticle", "author": {"@id": "#a"}, "datePublished": "2024-05-06T23:00"},
            {"@id": "#a", "name": "A. Writer"},
        ]
    }
    document = page(
        f"<h1>Spring tides</h1>{prose('first')}",
        "<title>Spring tides | Coast</title><meta property=og:site_name content=Coast>"
        "<meta name=ROBOTS content='noindex, max-image-preview:none'>"
        f"<script type=application/ld+json>{json.dumps(facts)}</script>",
    )
    assert (document.title, document.author) == ("Spring tides", "A. Writer")
    assert (document.date, document.site) == ("2024-05-06", "Coast")
    assert (document.noindex, document.nofollow) == (True, False)


@pytest.mark.parametrize(
    ("line", "date"),
    [
        ("<span class=date>2024年5月6日 10:00</span>", "2024-05-06"),
        ("<time>6th May 2024</time>", "2024-05-06"),
        ("<span class=date>05/06/2024</span>", ""),
        ("<span class=date>Updated May 6, 2024</span>", ""),
        ("<time datetime=2024-02-30></time>", ""),
        ("<p>It began on May 6, 2024.</p>", ""),
    ],
)
def test_a_date_is_never_guessed(line, date):
    assert page(f"<h1>T</h1>{line}{prose('first')}", url=f"{URL}/2020/01/02/").date == date


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("<a rel=next href=?page=2>›</a>", URL + "?page=2"),
        ("<a href=page_2>下一页</a>", URL + "_2"),
        ("<a rel=next href=/docs/another-article>Next</a>", ""),
        ("<a rel=next href=https://other.example/?page=2>Next</a>", ""),
    ],
)
def test_next_url_is_a_later_page_of_the_same_thing(link, expected):
    assert page(prose("first") + link).next_url == expected


def test_anchors_point_at_their_text():
    document = page(
        f"<main><h1>T</h1>{prose('first')}<section id=安装><h2>安装</h2>{prose('second')}</section>"
        "<a name=old></a><h2>Old</h2><ol><li>One</li><li id=note>Two</li></ol></main>"
    )
    starts = {name: document.text[at : at + 6] for name, at in document.anchors.items()}
    assert starts == {"安装": "## 安装\n", "old": "## Old", "note": "2. Two"}


def test_links_resolve_against_the_base_and_skip_what_cannot_be_followed():
    body = (
        "<nav><a href=a>A</a></nav><a href=a>again</a><a href=#top>top</a>"
        "<a href=mailto:x@e.org>m</a>"
        "<a href=/ad rel=nofollow>Ad</a><a href=/i><img alt=Logo></a>"
    )
    head = "<base href=/v2/>"
    assert page(body, head).links == []
    assert page(body, head, collect_links=True).links == [
        ("https://example.org/v2/a", "A"),
        ("https://example.org/i", "Logo"),
    ]
    assert page(body, head, format="links").text.splitlines()[:2] == [
        "- [A](https://example.org/v2/a)",
        "- [Ad](https://example.org/ad)",
    ]


@pytest.mark.parametrize(
    ("head", "body", "target"),
    [
        ('<meta http-equiv="Refresh" content="0; URL=\'/v3/\'">', "Moved.", "/v3/"),
        ("<script>window.location.replace('/v3/' + location.hash)</script>", "", "/v3/"),
        ('<meta http-equiv="refresh" content="0;url=/v3/">', prose("first"), ""),
        ('<meta http-equiv="refresh" content="30">', "Scores", ""),
        ('<meta http-equiv="refresh" content="0;url=file:///etc/x">', "", ""),
        ("<script>if (mobile) location.href = '/m';</script>", "Hello", ""),
    ],
)
def test_only_a_stub_redirects(head, body, target):
    assert page(body, head).redirect == (target and "https://example.org" + target)


@pytest.mark.parametrize(
    ("body", "shell"),
    [
        ("<div id=root></div><script src=a.js></script>", True),
        (f"<nav>{MENU}</nav><div id=app></div><script src=a.js></script>", True),
        ("<p>Loading…</p><script>document.body.innerHTML = fetchEverything()</script>", True),
        (f"<div id=root>{prose('first')}</div><script src=a.js></script>", False),
        (f"<div id=app></div>{prose('first', 2)}<script src=a.js></script>", False),
        ("<p>Closed on Sunday, open on Monday.</p><script src=a.js></script>", False),
        ("<p>Hi</p>", False),
    ],
)
def test_a_shell_is_told_from_a_short_page(body, shell):
    assert page(body).shell is shell


def test_an_article_with_a_captcha_script_is_read():
    body = (
        f"<article>{prose('first')}</article><form><script src=/recaptcha/api.js></script></form>"
    )
    assert page(body).text.count("The first paragraph") == 4


def test_deep_nesting_keeps_its_text():
    assert page("<div><b>" * 900 + "<p>one</p><p>two</p>").text.replace("*", "") == "one\n\ntwo"
    assert page("<div>" * 50_000 + "<p>one</p><p hidden>two</p>").text == "one"


def test_too_many_elements_are_refused():
    with pytest.raises(AdventError, match="1,000,000 elements"):
        page("<br>" * 1_000_001)


def test_an_unknown_format_names_the_valid_ones():
    with pytest.raises(AdventError, match="article, full, html, links"):
        read(b"", "text/html", URL, "pdf")


def test_a_list_of_threads_keeps_its_titles():
    rows = "".join(
        f"<div class=row><h3><a href=/t/{n}>How do I mend the sail on boat number {n}?</a></h3>"
        f"<a href=/u/{n}>user{n}</a><div class=last>Last reply: today, {n} views.</div></div>"
        for n in range(10)
    )
    text = page(f"<h1>Boats</h1><div>{rows}</div>", url="https://forum.example.org/").text
    assert text.count("How do I mend") == 10


def test_an_article_at_a_forum_like_address_keeps_its_sections():
    blocks = "".join(f"<h2>Step {n}</h2><div class=text>{prose('step', 2)}</div>" for n in range(3))
    body = f"<article><h1>T</h1><a href=/users/ann>ann</a>{blocks}</article>"
    assert page(body, url="https://example.org/community/tutorials/a").text.count("## Step") == 3


def test_a_product_keeps_its_price_and_its_table_of_facts():
    facts = (
        "<table><tr><th>Fact<th class=rating>Rating<tr><td class=author>Lid"
        "<td><svg></svg><span class=sr-only>Yes</span></table>"
    )
    text = page(f"<h1>Kettle</h1><div>$49.00</div><div>{prose('first', 12)}{facts}</div>").text
    assert text.startswith("# Kettle\n\n$49.00\n\nThe first")
    assert text.endswith("| Fact | Rating |\n| --- | --- |\n| Lid | Yes |")


def test_an_index_is_its_links():
    text = page(f"<main><h1>FAQ</h1><ul>{MENU}</ul></main><div>{prose('legal', 1)}</div>").text
    assert text.count("Menu entry") == 12
    assert "legal" not in text


def test_an_unanswered_question_is_read_without_the_notices_around_it():
    post = f"<div><a href=/u/ann>ann</a><div class=bbWrapper>{prose('question', 2)}</div></div>"
    text = page(f"{prose('notice', 2)}<h1>Help</h1>{post}", url="https://forum.example.org/7").text
    assert text.startswith("# Help\n\n## ann\n\nThe question")
    assert "notice" not in text
