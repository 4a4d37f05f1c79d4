"""X without a login."""

import pytest

from tests.sites.recorded import warned
from tests.support.web import Reply

URL, OWN, FX = "https://x.com/tea/status/5", "cdn.syndication.twimg.com/*", "api.fxtwitter.com/2"
DELETED = {"__typename": "TweetTombstone", "tombstone": {"text": {"text": "Deleted."}}}


def embedded(**more):
    stated = {"__typename": "Tweet", "id_str": "5", "created_at": "2026-01-02T10:00:00.000Z"}
    return stated | {"text": "Tea is", "user": {"screen_name": "tea"}, "favorite_count": 2} | more


def status(key, text, by="tea", parent=None, **more):
    stated = {"type": "status", "id": str(key), "text": text, "author": {"screen_name": by}}
    replying = parent and {"status": str(parent)}
    return stated | {"created_timestamp": 1767348000, "replying_to": replying} | more


def test_a_whole_post_comes_from_x_alone(web, advent):
    link = {"url": "https://t.co/a", "expanded_url": "https://tea.example/"}
    poll = {"choice1_label": {"string_value": "Yes"}, "choice1_count": {"string_value": "3"}}
    post = embedded(
        text="Tea &amp; milk? https://t.co/a https://t.co/p", card={"binding_values": poll}
    )
    post["entities"] = {"urls": [link], "media": [{"url": "https://t.co/p"}]}
    post["quoted_tweet"] = embedded(id_str="4", text="Milk first.")
    web.route(OWN, post | {"mediaDetails": [{"type": "video"}]})
    page = advent.get_page(URL)
    assert page["content"].endswith(
        "## @tea · 2026-01-02\n\nTea & milk? https://tea.example/\n\n> @tea:\n>\n> Milk first.\n>\n"
        "> 2 likes · https://x.com/tea/status/4\n\nYes: 3 votes\n\n"
        f"1 video, not shown · 2 likes · {URL}"
    )
    assert (page["via"], warned(page), len(web.seen)) == ("x-syndication", "", 1)
    assert web.seen[0].query["id"] == "5"


def test_a_long_post_is_completed_or_called_cut(web, advent):
    web.route(OWN, embedded(note_tweet={"id": "x"}))
    page = advent.get_page(URL)
    assert "Tea is\n\n(Only the start" in page["content"] and "only the start" in warned(page)
    web.route(
        f"{FX}/status/5", {"status": status(5, "Tea is a leaf.", community_note={"text": "So."})}
    )
    page = advent.get_page(URL, useCache=False)
    assert "Tea is a leaf.\n\nCommunity note: So." in page["content"]
    assert page["warnings"] == ["FxTwitter, a third party, was asked for this page."]
    assert web.seen[-1].headers["User-Agent"].startswith("AdventSearch/")


def test_a_thread_in_parts_with_its_replies(web, advent):
    web.route(OWN, embedded(conversation_count=4, in_reply_to_status_id_str="4"))
    parts = [status(n, f"Part {n}.", parent=n - 1, replies=4 * (n < 7)) for n in (4, 5, 6, 7)]
    pages = {
        None: {"replies": [parts[2], status(8, "Why?", "bo", 5), status(9, "So.", parent=8)]},
        "next": {"replies": [status(10, "Yes.", "cy", 5)], "cursor": None},
    }
    start = {"status": parts[1], "thread": parts[:2], "cursor": {"bottom": "next"}}
    web.route(f"{FX}/conversation/5", lambda visit: start | pages[visit.query.get("cursor")])
    web.route(f"{FX}/thread/5", {"status": parts[1], "thread": parts[:3]})
    web.route(f"{FX}/thread/6", {"status": parts[2], "thread": parts})
    page = advent.get_page(URL)
    assert [line[3:] for line in page["content"].splitlines() if line.startswith("## ")] == [
        "@tea · 2026-01-02 · earlier in the thread",
        *["@tea · 2026-01-02"] * 3,
        "@bo · 2026-01-02 · reply to @tea",
        "@tea · 2026-01-02 · reply to @bo",
        "@cy · 2026-01-02 · reply to @tea",
    ]
    assert "1 of 4 replies are missing" in warned(page) and "status/3" in warned(page)


def test_an_article(web, advent):
    def block(kind, text, key=None, offset=0):
        spans = (
            [] if key is None else [{"key": key, "offset": offset, "length": len(text) - offset}]
        )
        return {"type": kind, "text": text, "entityRanges": spans}

    entities = [
        {"type": "LINK", "data": {"url": "https://tea.example/"}},
        {"type": "MARKDOWN", "data": {"markdown": "```py\nif hot:\n  pour()\n```"}},
        {"type": "MEDIA", "data": {"caption": "A pot", "mediaItems": [{"mediaId": "9"}]}},
    ]
    blocks = [block("header-two", "How"), block("unstyled", "🍵 <b> this", 0, 6)]
    blocks += [block("ordered-list-item", step) for step in ("Boil", "Pour")]
    blocks += [block("atomic", " ", 1), block("atomic", " ", 2)]
    listed = [{"key": str(n), "value": one} for n, one in enumerate(entities)]
    picture = {"media_id": "9", "media_info": {"original_img_url": "https://pbs.example/9.png"}}
    article = {"title": "On tea", "content": {"blocks": blocks, "entityMap": listed}}
    web.route(OWN, embedded(article={"title": "On tea", "preview_text": "How"}))
    post = status(5, "", article=article | {"media_entities": [picture]})
    web.route(f"{FX}/conversation/5", {"status": post})
    page = advent.get_page("https://x.com/tea/article/5", includeLinks=True)
    assert page["title"] == "On tea"
    assert (
        "#### How\n\n🍵 \\<b> [this](https://tea.example/)\n\n1. Boil\n2. Pour\n\n"
        "```\nif hot:\n  pour()\n```\n\n![photo](https://pbs.example/9.png)"
    ) in page["content"]


@pytest.mark.parametrize(
    "withheld", [Reply("", 403), {"__typename": "TweetTombstone"}, "<p>New</p>"]
)
def test_fxtwitter_stands_in(web, advent, withheld):
    web.route(OWN, withheld)
    web.route(f"{FX}/conversation/5", {"status": status(5, "Tea.")})
    page = advent.get_page(URL)
    assert (page["title"], page["via"]) == ("Tea.", "fxtwitter")


@pytest.mark.parametrize(
    ("own", "code", "asks"),
    [
        (Reply("", 404), "not_found", False),
        (DELETED, "not_found", False),
        ({}, "not_found", True),
        (Reply("", 403), "blocked", True),
        (Reply("", 429), "rate_limited", True),
        ({"other": 1}, "layout_changed", True),
    ],
)
def test_failures(web, advent, own, code, asks):
    web.route(OWN, own)
    page = advent.get_page(URL)
    assert (page["code"], bool(web.visits(f"{FX}/*"))) == (code, asks)
    assert ("FxTwitter" in warned(page)) == asks


def test_a_personal_address_goes_to_no_third_party(web, advent):
    web.route(OWN, embedded(note_tweet={"id": "x"}))
    page = advent.get_page(f"{URL}?access_token=9f8e7d6c5b4a39281706")
    assert "FxTwitter was not asked" in warned(page) and not web.visits(f"{FX}/*")
