"""An HTML page to a Document."""

from __future__ import annotations

from lxml import etree

from advent_spiders.reading.article.alt_text import choose_pictures
from advent_spiders.reading.article.boilerplate import empty_large_menus
from advent_spiders.reading.article.choose import choose
from advent_spiders.reading.article.draft import Clues, draft_content, manual_content
from advent_spiders.reading.article.measure import measure
from advent_spiders.reading.article.page_kinds import PageKind, kind_of
from advent_spiders.reading.article.products import stated_price
from advent_spiders.reading.article.threads import thread_content
from advent_spiders.reading.document import Document, step
from advent_spiders.reading.html import metadata
from advent_spiders.reading.html.boxes import label_boxes
from advent_spiders.reading.html.embeds import tracks
from advent_spiders.reading.html.formulas import mark_formulas
from advent_spiders.reading.html.load_more import offered_after, offers_of_more
from advent_spiders.reading.html.manuals import mark_entries
from advent_spiders.reading.html.pager import next_url
from advent_spiders.reading.html.parsing import without_looks
from advent_spiders.reading.html.source import Source
from advent_spiders.reading.html.stand_ins import stand_in
from advent_spiders.reading.html.stubs import Signs
from advent_spiders.reading.html.to_markdown import Writer
from advent_spiders.reading.html.tree import Element, text_of
from advent_spiders.reading.html.visibility import remove_unseen
from advent_spiders.reading.markdown.links import absolute, as_sent, link_list
from advent_spiders.urls import is_route


def _links(root: Element, base_url: str, followable: bool) -> list[tuple[str, str]]:
    found: dict[str, str] = {}
    for element in root.iter("a", "area", "frame", "iframe"):
        href = element.get("href" if element.tag in ("a", "area") else "src", "").strip()
        if not href or (href.startswith("#") and not is_route(href[1:])):
            continue
        if followable and "nofollow" in element.get("rel", "").lower():
            continue
        url = absolute(base_url, href)
        if url[:4].lower() == "http" and not found.get(url):
            pictures = (image.get("alt") for image in element.iter("img"))
            named = element.get("aria-label") or element.get("title") or next(pictures, None)
            text = " ".join(map(str, element.itertext())) if len(element) > 1 else text_of(element)
            found[url] = " ".join((text.strip() or named or "").split())[:200]
    return list(found.items())


def _article(body: Element, clues: Clues) -> list[Element]:
    nodes, is_forum = measure(body), clues.kind is PageKind.FORUM
    if clues.entries:
        return [manual_content(nodes, clues)]
    if is_forum and (posts := thread_content(nodes, clues.headline, clues.opening)):
        return posts
    draft = draft_content(nodes, clues)
    may_be_thread = draft.mostly_comments and not is_forum
    if may_be_thread and (posts := thread_content(nodes, clues.headline, clues.opening)):
        return posts
    return [choose(draft)]


def read_page(source: Source, format: str, include_links: bool, collect_links: bool) -> Document:
    html, url, root, body = source.html, source.url, source.root, source.body
    stated_base, base_url = source.stated_base, source.base_url
    document = Document("", "text/html")
    if base_url != stated_base and (include_links or collect_links or format == "links"):
        document.warnings.append(
            f"Relative links have no address here: the page's base has {len(stated_base):,} "
            "characters, too many to repeat in each."
        )
    meta, facts = metadata.metas(root), metadata.linked_data(root)
    titles = metadata.stated_titles(root, meta)
    signs = Signs.of(root)

    with step("Its formulas", document.warnings):
        mark_formulas(body, html)
    document.tracks = tracks(body, base_url)
    etree.strip_elements(body, "script", with_tail=False)
    offers = [] if collect_links or format == "html" else offers_of_more(body)
    document.next_url = next_url(root, base_url, url)
    if collect_links:
        links = _links(root, base_url, followable=True)
        document.links = [(as_sent(to, source.encoding), label) for to, label in links]
    if format == "links":
        document.text = link_list(_links(root, base_url, followable=False))
    if format == "article":
        empty_large_menus(body)
    classes = remove_unseen(body, whole_page=True)
    headline = metadata.find_headline(body, titles)
    metadata.describe(document, meta, facts, titles, headline)
    signs.judge(document, body, stated_base, url)
    document.stand_in = stand_in(document, body, meta, facts, html, url)

    if format == "html":
        document.text = without_looks(html)
    elif format != "links":
        entries = mark_entries(body, classes)
        elements = [body]
        if format != "full":
            summary = (meta.get("og:description") or meta.get("description") or [""])[0]
            kind = kind_of(body, html, url, meta, facts, titles, headline)
            # WordPress dates its standing pages too.
            dated = bool(document.date) and "page" not in body.get("class", "").split()
            kind = PageKind.OTHER if entries else kind
            is_paper, price = "citation_title" in meta, stated_price(meta, facts)
            clues = Clues(headline, summary, kind, dated, url, is_paper, entries, price)
            with step("Which part is the main content", document.warnings):
                elements = _article(body, clues)
            if not include_links:
                choose_pictures(elements)
        for element in () if entries else elements:
            label_boxes(element)
        writer = Writer(base_url, include_links)
        document.text, document.anchors = writer.write(elements), writer.anchors
        document.anchor_ends = writer.anchor_ends
    document.more_behind = offered_after(document.text, offers)
    return document
