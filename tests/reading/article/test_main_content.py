"""What is kept and left out on each kind of page."""

import json

import pytest

from advent_spiders.reading.html.to_markdown import html_to_markdown
from advent_spiders.reading.read import read

DATED = "<meta property=article:published_time content=2024-05-06>"
PRODUCT = "<meta property=og:type content=product>"
THREAD = "https://example.org/threads/7"


def prose(word, count=4):
    return "".join(
        f"<p>The {word} paragraph number {n} says enough, at some length, to be taken for the "
        "work of an author who had something to explain to the reader.</p>"
        for n in range(count)
    )


def text_of(body, head="", url="https://example.org/page", body_class=""):
    html = f"<html><head>{head}</head><body class='{body_class}'>{body}</body></html>"
    return read(html.encode(), "text/html", url).text


def linked_data(**facts):
    return f"<script type=application/ld+json>{json.dumps(facts)}</script>"


def cards(count):
    return "".join(
        f"<div class=x1><a href=/p{n}><img src=p.png>Steel teapot, model {n}</a><p>${n}5.00</div>"
        for n in range(count)
    )


def headings(text):
    return [line[3:] for line in text.splitlines() if line.startswith("## ")]


@pytest.mark.parametrize("head", [PRODUCT, linked_data(**{"@type": "Product", "offers": {}})])
def test_a_product_comes_without_other_products_reviews_or_banners(head):
    text = text_of(
        f"<main><div>Free delivery this week</div><h1>Kettle</h1><div>$49.00</div>{prose('first')}"
        f"<div><h2>Goes well with</h2><div>{cards(4)}</div></div>"
        f"<div class=review>{prose('opinion', 1)}</div>{prose('last', 2)}</main>",
        head,
    )
    assert text.startswith("# Kettle\n\n$49.00\n\nThe first")
    assert text.count("The last paragraph") == 2
    assert not [word for word in ("teapot", "Goes well", "opinion") if word in text]


def test_a_listing_that_calls_itself_a_product_keeps_its_items():
    text = text_of(f"<main><h1>Teapots</h1>{prose('intro', 1)}<div>{cards(6)}</div>", PRODUCT)
    assert text.count("Steel teapot") == 6


def test_terse_facts_outweigh_the_shops_small_print():
    facts = "".join(f"<div>Part {n}: brushed steel</div>" for n in range(20))
    body = f"<div><h1>Kettle</h1><div>$49.00</div>{facts}</div><div>{prose('terms', 2)}</div>"
    assert text_of(body, PRODUCT).count("brushed steel") == 20


def test_product_details_are_read_from_their_drawer():
    drawer = f"<div class=product-details-modal>{prose('detail', 1)}</div>"
    assert "The detail" in text_of(f"<main><h1>Kettle</h1>{prose('first')}{drawer}</main>", PRODUCT)


def test_an_archive_keeps_its_preface_and_its_titles():
    posts = "".join(
        f"<article><h2><a href=/r{n}>A recipe for plum jam, take {n}</a></h2></article>"
        for n in range(6)
    )
    body = f"<div><h1>Jam</h1>{prose('intro', 3)}</div><div class=sidebar-wrap><main>{posts}</main>"
    text = text_of(body, DATED, body_class="archive")
    assert (text.count("The intro"), text.count("plum jam")) == (3, 6)


def test_items_made_from_a_banner_widget_are_kept():
    trails = "".join(
        f"<div class=builder-cta><h2>Trail {n}</h2><div>Length: {n} miles</div></div>"
        for n in range(6)
    )
    assert text_of(f"<main><h1>Trails</h1>{prose('intro', 2)}{trails}").count("Length") == 6


def test_a_box_repeated_for_another_screen_is_given_once():
    box = f"<div><h2>Fast</h2>{prose('claim', 1)}</div>"
    assert text_of(f"<main><h1>T</h1>{prose('first')}{box}{box}</main>").count("The claim") == 1


@pytest.mark.parametrize(
    "intruder",
    [
        "<p>Read more: <a href=/b>Another story that we ran last week</a></p>",
        "<ul>"
        + "<li><h4><a href=/b>Another story that we ran in the paper last week</a></h4>" * 2
        + "</ul>",
        "<div><p>We use cookies for Another purpose, as our policy explains.</p></div>",
        "<div class=z-consent>Another notice</div>",
        "<div>【打印本页】【关闭窗口】</div>",
    ],
    ids=["pointer", "headlines", "cookie notice", "prefixed name", "controls"],
)
def test_a_story_is_read_without_what_interrupts_it(intruder):
    story = f"<article><h1>T</h1>{prose('first')}%s{prose('last')}</article>"
    assert text_of(story % intruder, DATED) == text_of(story % "", DATED)


def test_a_story_keeps_a_row_of_linked_names():
    picks = "".join(f"<li><h3><a href=/k{n}>Kettle {n}</a></h3>" for n in range(4))
    body = f"<article><h1>T</h1>{prose('first')}<ul>{picks}</ul>{prose('last')}</article>"
    assert text_of(body, DATED).count("Kettle") == 4


def test_a_story_ends_where_its_lures_begin():
    story = f"<article><h1>T</h1>{prose('first', 8)}<h2>相关推荐</h2>%s</article>"
    assert text_of(story % "<p>我要跟帖</p>").endswith("to the reader.")
    assert "long" in text_of(story % f"<p>{'A long thought goes on. ' * 8}</p>")


def test_a_date_line_tells_a_short_story_from_a_listing():
    rows = "".join(
        f"<li><div><h4><a href=/n{n}>Other news of the day, item number {n}</a></h4></div>"
        "<div><span>today</span></div></li>"
        for n in range(20)
    )
    body = f"<div><div>2024-05-06 10:00</div><div>{prose('first', 3)}</div><ul>{rows}</ul></div>"
    text = text_of(body)
    assert (text.count("The first"), text.count("Other news")) == (3, 0)


def test_a_random_class_name_is_not_read_as_words():
    assert "The kept" in text_of(f"<main>{prose('first')}<div class=adXQwZ>{prose('kept', 1)}")


def test_a_huge_menu_is_still_a_menu():
    menu = "".join(f"<li><a href=/c{n}>Department number {n}</a>" for n in range(900))
    text = text_of(f"<ul class=menu>{menu}</ul><div>{prose('first', 2)}</div>")
    assert (text.count("The first"), text.count("Department")) == (2, 0)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<span class=a>Acme</span><span class=b>Kettle</span><a>$5</a>", "Acme Kettle $5"),
        ("<span class=a>i</span><span class=b>Phone</span>", "iPhone"),
        ("<span class=a>ket</span><span class=b>tle</span>", "kettle"),
        ("<p class=code><span class=a>get</span><span class=b>Name</span>", "getName"),
    ],
)
def test_labels_side_by_side_do_not_run_together(html, expected):
    assert html_to_markdown(html, "") == expected


def thread(byline="<a href=/u/{0}>{0}</a>", body_class="post-body"):
    return "".join(
        f"<div class=row><div>{byline.format(name)}</div>"
        f"<div class={body_class}>{prose(name, 2)}</div></div>"
        for name in ("ann", "bo", "cy")
    )


def test_the_day_of_joining_is_not_a_posts_date():
    byline = "<a href=/u/{0}>{0}</a><dl><dt>Joined:<dd>Mar 8, 2010</dl><p>Feb 23, 2019</p>"
    assert headings(text_of(thread(byline), url=THREAD))[0] == "ann (Feb 23, 2019)"


def test_a_name_in_bold_signs_a_post():
    text = text_of(thread("<b>{0}</b><p>Today 10:46</p>", "postmsg"), url=THREAD)
    assert headings(text) == ["ann", "bo", "cy"]


def test_a_notice_is_not_taken_for_the_question():
    text = text_of(f"<h1>Help</h1><div id=banner>{prose('survey', 2)}</div>{thread()}", url=THREAD)
    assert text.startswith("# Help\n\n## ann")


@pytest.mark.parametrize(
    "head", ["<title>Help | Sailing Forum</title>", "<meta name=generator content='PHPWind 9'>"]
)
def test_a_forum_is_known_by_its_title_or_software(head):
    assert headings(text_of(thread(), head)) == ["ann", "bo", "cy"]


def test_news_at_a_forum_like_address_is_not_a_thread():
    comments = thread(body_class="comment-body")
    body = f"<article><h1>T</h1>{prose('story', 8)}</article><div id=comments>{comments}</div>"
    text = text_of(body, linked_data(**{"@type": "NewsArticle"}), "https://example.org/community/a")
    assert (text.count("The story"), headings(text)) == (8, [])


def test_a_question_without_a_headline_is_kept():
    text = text_of(f"<div class=ask>{prose('question')}</div>{thread()}", url=THREAD)
    assert (text.count("The question"), headings(text)) == (4, ["ann", "bo", "cy"])


def test_a_button_is_not_an_author():
    text = text_of(thread("<a href=/user/reply>回复</a><i class=author>{0}</i>"), url=THREAD)
    assert headings(text) == ["ann", "bo", "cy"]


def test_threads_listed_with_their_openings_keep_their_titles():
    rows = "".join(
        f"<li><div><a href=/p/{n}>How do I mend the torn mainsail on boat {n}?</a> "
        f"<a href=/u/{n}>user{n}</a></div><div class=thread-text>{prose('opening', 1)}</div></li>"
        for n in range(6)
    )
    assert text_of(f"<ul>{rows}</ul>", url=THREAD).count("How do I mend") == 6


def test_an_unmarked_index_is_its_titles_without_the_menus():
    menu = "".join(f"<a href=/m{n}>Dept {n}</a> " for n in range(3))
    rows = "".join(f"<li><a href=/n{n}>Notice {n} on the fund's annual fees</a>" for n in range(40))
    text = text_of(f"<div>{prose('Welcome', 1)}</div><div>{menu}</div><div><ul>{rows}</ul></div>")
    assert (text.count("Notice"), "Dept" in text, "Welcome" in text) == (40, False, False)


@pytest.mark.parametrize("line", ["（责任编辑：小何）", "Tags: sea", "Follow us on Twitter."])
def test_an_article_ends_before_its_sign_off(line):
    assert text_of(f"<article>{prose('first')}<p>{line}</p></article>").endswith("to the reader.")


def test_a_product_without_a_price_keeps_its_feature_cards():
    features = "".join(
        f"<div class=x1><a href=/f{n}><img src=f.png>Sync on device {n}</a><p>Works offline</div>"
        for n in range(4)
    )
    body = f"<main><h1>Notes</h1>{prose('first')}<div>{features}</div>{prose('last')}</main>"
    assert text_of(body, url="https://example.org/products/team-notes").count("Sync on") == 4


def test_a_products_description_is_kept_wherever_it_stands():
    description = "<div id=productDescription><p>Holds two litres.<p>Boils in a minute or two, "
    description += "and then turns itself off.</div>"
    shop = f"<div><h1>Kettle</h1><div>$49.00</div>{prose('delivery', 6)}</div>"
    assert "Holds two litres" in text_of(f"<div>{description}</div>{shop}", PRODUCT)
