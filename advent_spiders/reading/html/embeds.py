"""What a browser shows that is not plain text in the markup: shadow roots, frames, fields."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import islice

from lxml import etree

from advent_spiders.reading.html.parsing import parse
from advent_spiders.reading.html.tree import (
    LOOK,
    Element,
    become,
    body_of,
    flatten_deep,
    raw_text,
    text_of,
)
from advent_spiders.reading.markdown.links import absolute

EMBED = "advent-embed"  # what is not read but named, by its `label` and `src`
_KINDS = {"iframe": "Frame", "object": "File", "embed": "File", "video": "Video", "audio": "Audio"}
_NOT_CONTENT = re.compile(
    r"doubleclick|googlesyndication|googletagmanager|adsystem|adnxs|captcha|/plugins/(?:like|share)"
    r"|/gsi/|\b(?:ads?|widgets?)[./]|^about:|^javascript:"
)
_TINY = re.compile(r"(?<![\w-])(?:width|height)\s*:\s*[01](?:px)?\s*(?:;|$)")
_STREAMED = etree.XPath("descendant::div[starts-with(@id, 'S:')]")
_CIPHERED = etree.XPath("descendant::*[@data-cfemail]")
_LINKS_TO = etree.XPath("descendant::a[contains(@href, $place)]")
_MOST_OPTIONS = 20
_MOST_INLINED = 50
_PROTECTED = "/cdn-cgi/l/email-protection#"
_ICONS = {
    "✓": re.compile(r"\b(?:check|checkmark|tick)\b"),
    "✗": re.compile(r"\b(?:times|xmark|cross|close)\b|-x\b(?!-)"),
}


def _place_streamed_parts(body: Element) -> None:
    """React sends the slow parts of a page last and hidden, for a script to move into place."""
    slots = {slot.get("id", ""): slot for slot in body.iter("template")}
    for part in _STREAMED(body):
        number = part.attrib.pop("id")[2:]
        slot = slots.get(f"B:{number}", slots.get(f"P:{number}"))
        part.attrib.pop(LOOK, "")
        if slot is not None and part not in slot.iterancestors():
            slot.addnext(part)


def _attach_shadow(shadow: Element, host: Element) -> None:
    """Put each of the host's children in its slot. One without a slot is not shown."""
    given: dict[str, list[Element]] = {}
    for text, child in [(host.text, None), *((child.tail, child) for child in host)]:
        if child is not None:
            child.tail = None
            if child is not shadow:
                given.setdefault(child.get("slot", ""), []).append(child)
        if text and (text.strip() or "" in given):
            given.setdefault("", []).append(span := etree.Element("span"))
            span.text = text
    host.text, host[:] = None, [shadow]
    shadow.tag = "span"
    etree.strip_elements(shadow, "style", with_tail=False)  # its rules do not reach the page
    for slot in list(shadow.iter("slot")):
        slot.tag = "span"
        if children := given.pop(slot.get("name", ""), None):
            slot.text, slot[:] = None, children


def _deciphered(code: str) -> str:
    """Cloudflare hides whatever looks like an e-mail address, by XOR with the first byte."""
    with suppress(ValueError):
        key, *rest = bytes.fromhex(code)
        return bytes(byte ^ key for byte in rest).decode()
    return ""


def _unprotect(body: Element) -> None:
    for element in _CIPHERED(body):
        if text := _deciphered(element.get("data-cfemail", "")):
            become(element, "span", text)
    for link in _LINKS_TO(body, place=_PROTECTED):
        text = _deciphered(link.get("href", "").partition(_PROTECTED)[2])
        if text and text.isprintable():
            link.set("href", f"mailto:{text}")


def assemble(body: Element, html: str) -> None:
    """Put in place what a browser does as it loads a page."""
    inline = [frame for frame in body.iter("iframe") if frame.get("srcdoc")]
    for frame in inline[:_MOST_INLINED]:
        inner = body_of(parse(frame.attrib.pop("srcdoc")))
        etree.strip_elements(inner, "script", "style", "meta", with_tail=False)
        frame.tag, frame.text, frame[:] = "div", inner.text, list(inner)
    templates = list(body.iter("template"))
    for shadow in reversed(templates):
        is_root = shadow.get("shadowrootmode") or shadow.get("shadowroot")
        if is_root and (host := shadow.getparent()) is not None:
            _attach_shadow(shadow, host)
    if templates:
        _place_streamed_parts(body)
    if templates or inline:
        flatten_deep(body)
    if "data-cfemail" in html or _PROTECTED in html:
        _unprotect(body)


def _turn(element: Element, tag: str, text: str) -> None:
    """As `become`, but what hid the element still does."""
    marks = {name: value for name in ("class", LOOK) if (value := element.get(name))}
    become(element, tag, text)
    element.attrib.update(marks)


def _name_embed(element: Element) -> None:
    holders = (element, *element.iter("source"))
    sources = (e.get(name, "") for e in holders for name in ("data-src", "src", "data"))
    source = next(filter(None, sources), "")
    is_tiny = {element.get("width"), element.get("height")} & {"0", "1"}
    is_backdrop = element.tag in ("video", "audio") and element.get("controls") is None
    if (
        is_tiny
        or is_backdrop
        or _NOT_CONTENT.search(source)
        or _TINY.search(element.get("style", ""))
    ):
        return
    label = ": ".join(filter(None, (_KINDS[str(element.tag)], element.get("title", "")[:100])))
    if element.find("track") is not None:
        label += ", with subtitles (format: transcript)"
    if source:
        _turn(element, EMBED, "")
        element.attrib.update({"src": source, "label": label})


def tracks(body: Element, base_url: str) -> list[list[str]]:
    """The language and the address of the first player's subtitles, its default first."""
    spoken = [
        t for t in body.iter("track") if t.get("kind", "subtitles") in ("subtitles", "captions")
    ]
    own = [track for track in spoken if track.getparent() is spoken[0].getparent()]
    own.sort(key=lambda track: track.get("default") is None)
    sourced = (track for track in own[:100] if track.get("src"))
    found = ([t.get("srclang", "")[:35], absolute(base_url, t.get("src", ""))] for t in sourced)
    return [each for each in found if each[1].startswith("http")]


def _name_icon(cell: Element) -> None:
    """A tick in a table is the cell's whole meaning."""
    for icon in islice(cell.iter("svg", "i", "span", "use"), 4):
        names = " ".join(icon.get(name, "") for name in ("class", "data-icon", "href"))
        signs = (sign for sign, pattern in _ICONS.items() if pattern.search(names))
        if label := icon.get("aria-label") or icon.get("title") or next(signs, ""):
            become(cell, "td", label[:40])
            return


def _spell_readings(ruby: Element) -> None:
    """Readings follow the whole word, so that the word can still be found."""
    readings = [text_of(reading) for reading in ruby.iter("rt")]
    etree.strip_elements(ruby, "rt", "rp", with_tail=False)
    following = ruby.getnext()
    if following is not None and following.tag == "ruby" and not ruby.tail and len(readings) < 9:
        following.insert(0, carried := etree.Element("rt"))
        carried.text = " ".join(readings)[-200:]
    elif any(readings):
        ruby.tail = f"({' '.join(readings)}){ruby.tail or ''}"


def spell_out(body: Element) -> None:
    """Turn fields, drawings and frames into the text that they show, or name them."""
    for cell in list(body.iter("td")):
        is_blank = len(cell) and not (cell.text or "").strip() and not raw_text(cell).strip()
        if is_blank and next(cell.iterdescendants("img", "td", *_KINDS), None) is None:
            _name_icon(cell)
    for element in list(body.iter(*_KINDS, "select", "textarea", "input", "ruby", "xmp")):
        tag = element.tag
        if tag in _KINDS:
            _name_embed(element)
        elif tag == "select":
            options = list(filter(None, map(text_of, element.iter("option"))))
            more = len(options) - _MOST_OPTIONS
            options[_MOST_OPTIONS:] = [f"({more} more)"] * (more > 0)
            _turn(element, "label", " / ".join(options))
        elif tag == "input":
            is_text = element.get("type", "text") in ("text", "url")
            if is_text and element.get("readonly") is not None:
                _turn(element, "code", element.get("value", ""))
        elif tag == "ruby":
            _spell_readings(element)
        elif (
            not (text := raw_text(element).strip("\n")).lstrip().startswith(("<", "{"))
            or tag == "xmp"
            or element.get("readonly") is not None
        ):
            _turn(element, "pre", text)  # markup in a field that can be edited is a script's store
    for drawing in dict.fromkeys(
        next(e.iterancestors("svg"), None) for e in body.iter("text", "foreignObject")
    ):
        if drawing is not None:
            labels = (
                " ".join(map(str, e.itertext())) for e in drawing.iter("text", "foreignObject")
            )
            _turn(drawing, "label", " · ".join(filter(None, map(str.strip, labels))))
