"""A CSDN article's page."""

from __future__ import annotations

from advent_spiders.reading.dates import iso_day
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.tree import text_of
from advent_spiders.sites._tree import Tree, first, text_at, value_at


def read(body: bytes, content_type: str, url: str, include_links: bool) -> Document | None:
    tree = Tree(body, content_type, url)
    root, document = tree.root, tree.document
    content = first(root, "#content_views")
    if content is None and (content := first(root, "#article_content")) is None:
        return None
    if not text_of(content) and first(content, "img") is None:
        return None
    document.site = "CSDN"
    document.author = text_at(root, "a.follow-nickName, a.profile-name, #uid") or document.author
    # The date on show is that of the latest recommendation.
    document.date = iso_day(value_at(root, ".blog-postTime", "data-time")) or document.date
    # The same box only asks readers of a free article to follow its author.
    if "解锁" in text_at(root, ".hide-article-box, .bt-subscribe-article"):
        document.warnings.append(
            "This is a paid CSDN article, and only its preview was served. A subscriber's "
            "csdn.net cookies (set_cookies) give the rest."
        )
    title = text_at(root, "h1.title-article, #articleContentId")
    return tree.write(
        content, title, include_links, ".pre-numbering, .hljs-button, .hide-preCode-box"
    )
