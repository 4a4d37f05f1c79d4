"""What kind of page this is, by what its address, software and metadata say."""

from __future__ import annotations

import re
from enum import Enum, auto

from advent_spiders.reading.html.metadata import Facts
from advent_spiders.reading.html.tree import Element

_FORUM_URL = re.compile(
    r"forum|thread|topic|discuss|communit|\bbbs|\bboards?\b|/questions?/|/comments/|/t/|/item\?"
    r"|/posts/\d{6}|/talk/"
    r"|tieba|/issues/\d|\bask\b|answers?\b|\bclub\.",
    re.IGNORECASE,
)
_FORUM_SOFTWARE = re.compile(
    r"discourse|vbulletin|discuz|mybb|nodebb|phpbb|phpwind|xenforo|\bXF\b|bbpress|wpforo|flarum"
    r"|woltlab|ipsApp|\bvanilla\b|lia-body|forum",
    re.IGNORECASE,
)
_FORUM_TYPE = re.compile(r"DiscussionForumPosting|QAPage")
_FORUM_MICRODATA = re.compile(r"schema\.org/(?:DiscussionForumPosting|QAPage)")
_FORUM_TITLE = re.compile(r"[|_–-][^|_–-]{0,40}(?:\bforums?|论坛|論壇)\W*$", re.IGNORECASE)
_STORY_TYPE = re.compile(r"NewsArticle|BlogPosting|Recipe")
_PRODUCT_URL = re.compile(
    r"/(?:products?|dp|pdp|itm|ip|goods)/[^/?#]*\d|/products/[^/?#]+-[^/?#]+$"
)
_ARCHIVE_CLASSES = frozenset({"archive", "search-results"})


class PageKind(Enum):
    FORUM = auto()
    PRODUCT = auto()
    LISTING = auto()
    OTHER = auto()


def kind_of(
    body: Element,
    html: str,
    url: str,
    meta: dict[str, list[str]],
    facts: list[Facts],
    titles: list[str],
    headline: Element | None,
) -> PageKind:
    # Any firm may call itself a product, to have its stars shown; a shop makes an offer.
    types = [str(f.get("@type")) for f in facts if f.get("@type") != "Product" or "offers" in f]
    around = () if headline is None else headline.iterancestors()
    types += (kind.rpartition("/")[2] for e in around if (kind := e.get("itemtype")))
    shared_as = "".join(meta.get("og:type", ())).lower()
    labels = [e.get(name, "") for e in (body, *body.iterancestors()) for name in ("id", "class")]
    software = " ".join((*labels, *meta.get("generator", ())))
    is_typed = any(map(_FORUM_TYPE.search, types)) or _FORUM_MICRODATA.search(html)
    if is_typed or _FORUM_SOFTWARE.search(software):
        return PageKind.FORUM
    # Forums call their threads articles too, but never news or blog posts.
    if any(map(_STORY_TYPE.search, types)):
        return PageKind.OTHER
    if _FORUM_URL.search(url) or any(map(_FORUM_TITLE.search, titles)):
        return PageKind.FORUM
    if any("Article" in name for name in types):
        return PageKind.OTHER
    if (
        {"CollectionPage", "SearchResultsPage"} & set(types)
        or shared_as == "product.group"
        or not _ARCHIVE_CLASSES.isdisjoint(body.get("class", "").split())
    ):
        return PageKind.LISTING
    # Shops also describe each item of a listing as a product.
    products = types.count("Product")
    if "ProductGroup" in types or 0 < products < 4 or "product" in shared_as:
        return PageKind.PRODUCT
    return PageKind.PRODUCT if _PRODUCT_URL.search(url) and not products else PageKind.OTHER
