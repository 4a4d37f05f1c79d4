"""HTML to Markdown, written from the page's own nodes so that structure survives."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from itertools import islice

from advent_spiders.invisible import without_invisible
from advent_spiders.reading.html import embeds, formulas, manuals, numbering, pictures, tables
from advent_spiders.reading.html.code_blocks import (
    code_of,
    is_gutter,
    language_of,
    listing_of,
    numbered_code,
)
from advent_spiders.reading.html.parsing import parse
from advent_spiders.reading.html.scripts import is_script, script_of
from advent_spiders.reading.html.tree import BLOCKS, HEADINGS, LOOK, Element, Look, body_of, text_of
from advent_spiders.reading.html.visibility import remove_unseen
from advent_spiders.reading.markdown import escapes
from advent_spiders.reading.markdown.fences import code_span, fenced
from advent_spiders.reading.markdown.links import absolute, affordable_base, link, plain
from advent_spiders.reading.markdown.outline import ENTRY_END

_BREAK = "\0"  # a <br>; the parser lets no NUL through
_EDGE = "\1"  # where an element that style makes a block starts or ends
_EDGES = re.compile("(?:\0 ?)?\1[ \1]*+\0?")
_MAX_INDENT = 40
_LEVELS = frozenset("123456")
_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*", "del": "~~", "s": "~~", "strike": "~~"}
_FILE_NAME = re.compile(
    r"(?i).+\.(?:png|jpe?g|gif|webp|svg)|\w+_\w+|image|img|图片|在这里插入图片描述"
)
_SOURCES = ("data-src", "data-original", "data-actualsrc", "data-lazy-src", "src")
_ENTRIES = frozenset({"details", "figure", "table", "pre"})
_LABELS = frozenset({"span", "a"})
_LABEL_OPENING = re.compile(r"[A-Z][a-z]|[$€£¥]\d")
_CODE_CLASS = re.compile(r"code|line|highlight|sig")


def _spaced(text: str, element: Element) -> str:
    """`text` with the spaces that `element` has at its edges."""
    raw = "".join(map(str, element.itertext()))
    return " " * raw[:1].isspace() + text + " " * raw[-1:].isspace()


class Writer:
    """Writes elements one after another, noting where each id lands."""

    def __init__(self, base_url: str, include_links: bool) -> None:
        self.anchors: dict[str, int] = {}
        self.anchor_ends: dict[str, int] = {}
        self._terms: list[str] = []  # the ids of those that wait for their definition
        self._base_url = base_url
        self._include_links = include_links
        self._out: list[str] = []
        self._length = 0
        self._inline: list[str] = []  # the paragraph being gathered
        self._ids: list[str] = []  # ids that wait for the next block
        self._indent = ""  # what every line starts with
        self._opening = ""  # what the next line starts with instead: a list's marker
        self._last_indent = ""
        self._tight = False  # no blank line before the next block
        self._lists = 0
        self._marks: set[str] = set()
        self._href = ""  # a link around blocks, which goes to the first of them
        self._one_line = False  # in a heading or a cell
        self._keep_lines = False
        self._flushes = 0
        self._openings = escapes.Openings()
        self._described: set[str] = set()
        self._before_cell: dict[Element, str] = {}
        self._ended: list[int] = []  # the levels of API entries that ended since the last block

    def write(self, elements: Iterable[Element]) -> str:
        for element in elements:
            self._element(element)
            self._flush()
        return "".join(self._out)

    # Output

    def _emit(self, block: str, level: int = 7) -> None:
        indent = self._indent
        if self._ended:
            marks = f"\n\n{ENTRY_END}" * sum(ended < level for ended in self._ended)
            self._out.append(marks)
            self._length += len(marks)
            self._ended.clear()
        if self._out:
            shared = indent if self._last_indent.startswith(indent) else self._last_indent
            gap = "\n" if self._tight else f"\n{shared.rstrip() if indent else ''}\n"
            self._out.append(gap)
            self._length += len(gap)
        for name in self._ids:
            self.anchors.setdefault(name, self._length)
        self._ids.clear()
        if indent:
            first, *rest = block.split("\n")
            lines = (indent + line if line else indent.rstrip() for line in rest)
            block = "\n".join([(self._opening or indent) + first, *lines])
        self._out.append(block)
        self._length += len(block)
        self._opening, self._last_indent, self._tight = "", indent, False

    def _flush(self) -> None:
        if self._one_line:
            self._inline.append(" ")
            return
        self._flushes += 1
        if not self._inline:
            return
        text = "".join(self._inline)
        self._inline.clear()
        if text.isspace():
            return
        text = escapes.settle(text)
        if _EDGE in text:
            text = _EDGES.sub(_BREAK, " ".join(text.split())).strip(_BREAK)
        lines = self._openings.escape([" ".join(line.split()) for line in text.split(_BREAK)])
        text = lines[0] if len(lines) == 1 else re.sub(r"\n{3,}", "\n\n", "\n".join(lines).strip())
        if text:
            self._emit(self._linked(text) if "\n" not in text else text)

    def _linked(self, text: str) -> str:
        href, self._href = self._href, ""
        return link(text, href) if href else text

    def _line(self, element: Element) -> str:
        """The content of `element` on a single line."""
        saved = self._inline, self._one_line
        self._inline, self._one_line = [], True
        self._children(element)
        text = "".join(self._inline).replace(_BREAK, " ")
        self._inline, self._one_line = saved
        return " ".join(text.split())

    def _whole_line(self, element: Element) -> str:
        return escapes.settle(self._line(element))

    # Walking

    def _text(self, text: str) -> None:
        if self._keep_lines:
            text = text.replace("\n", _BREAK)
        self._inline.append(text if text.isspace() else escapes.mark(without_invisible(text)))

    def _children(self, element: Element) -> None:
        if text := element.text:
            self._text(text)
        abuts = False
        for child in element:
            if abuts and child.tag in _LABELS and self._starts_a_label(child):
                self._inline.append(" ")
            self._element(child)
            if tail := child.tail:
                self._text(tail)
            abuts = not tail and child.tag in _LABELS

    def _starts_a_label(self, element: Element) -> bool:
        """Style sheets set `<span>Brand</span><span>Model</span>` apart; the text does not."""
        before = self._inline[-1][-2:] if self._inline else ""
        if len(before) < 2 or not (before[1].islower() or before[1].isdigit()):
            return False
        opening = str(next(element.itertext(), ""))[:2]
        is_styled = "class" in element.attrib or element.tag == "a"
        are_figures = before.isdecimal() and opening[:1].isdecimal()
        is_label = are_figures or _LABEL_OPENING.match(opening)
        return is_styled and bool(is_label) and not self._in_code(element)

    @staticmethod
    def _in_code(element: Element) -> bool:
        near = islice(element.iterancestors(), 3)
        return any(e.tag == "dt" or _CODE_CLASS.search(e.get("class", "")) for e in near)

    def _element(self, element: Element) -> None:
        tag = str(element.tag)
        is_block = tag in BLOCKS
        if is_block:
            self._flush()
        if name := element.get("id"):
            self._ids.append(name)
        handler = _HANDLERS.get(tag, Writer._children)
        if look := element.get(LOOK):
            self._styled(element, look, handler)
        else:
            handler(self, element)
        if is_block:
            self._flush()
            if name and tag in _ENTRIES:
                self._end([name])

    def _end(self, names: Iterable[str]) -> None:
        """The thing that these ids name ends here."""
        for name in names:
            if not self._one_line and self.anchors.get(name, self._length) < self._length:
                self.anchor_ends.setdefault(name, self._length)

    def _styled(
        self, element: Element, look: str, handler: Callable[[Writer, Element], None]
    ) -> None:
        kept = self._keep_lines
        self._keep_lines = Look.LINES in look or (kept and Look.FLOWS not in look)
        is_line = Look.BLOCK in look and Look.APART not in look and not self._one_line
        edge = [_EDGE] if is_line and (len(element) or element.text) else []
        self._inline += edge
        if Look.STRUCK in look and handler is Writer._children:
            self._emphasis(element, "~~")
        elif handler is Writer._children and is_script(element):
            self._script(element)
        else:
            handler(self, element)
        self._inline += edge
        self._keep_lines = kept

    def _wrap(self, element: Element, dress: Callable[[str], str]) -> None:
        """Write `element`, and dress its text if that stays within one line."""
        start, flushes = len(self._inline), self._flushes
        self._children(element)
        if flushes != self._flushes:
            return
        text = "".join(self._inline[start:])
        if core := text.strip(" \t\r\n\xa0\u3000\u200b" + _BREAK + _EDGE):
            before = text.index(core)
            if _BREAK not in core and _EDGE not in core:
                self._inline[start:] = text[:before], dress(core), text[before + len(core) :]

    # Inline elements

    def _emphasis(self, element: Element, mark: str = "") -> None:
        mark = mark or _EMPHASIS[str(element.tag)]
        if mark in self._marks:
            self._children(element)
            return
        start = len(self._inline)
        self._marks.add(mark)
        self._wrap(element, lambda text: f"{mark}{text}{mark}")
        self._marks.discard(mark)
        # Editors split one bold phrase over several tags.
        parts = self._inline
        if 1 < start == len(parts) - 3 and not parts[start - 1] and not parts[start]:
            before, after = parts[start - 2], parts[start + 1]
            if mark == "**" and before.endswith(mark) and after.startswith(mark):
                parts[start - 2], parts[start + 1] = before[:-2], after[2:]

    def _anchor(self, element: Element) -> None:
        if name := element.get("name"):
            self._ids.append(name)
        href = element.get("href", "")
        if "#" in href and text_of(element) in ("#", "¶", "§", "🔗", "↩", "↩︎"):
            return
        url = absolute(self._base_url, href) if href and self._include_links else ""
        if not url or "[" in self._marks:
            self._children(element)
            return
        self._marks.add("[")
        if not self._one_line and any(True for _ in element.iterdescendants(*BLOCKS)):
            self._flush()
            self._href = url
            self._children(element)
            self._flush()
            self._href = ""
        else:
            if self._inline and self._inline[-1].endswith("!"):
                self._inline[-1] = self._inline[-1][:-1] + "\\!"
            text = self._line(element)
            self._inline.append(_spaced(link(text, url) if text else "", element))
        self._marks.discard("[")

    def _image(self, element: Element) -> None:
        alt = " ".join(without_invisible(element.get("alt", "")).split())
        if "emoji" in element.get("class", "") or "smilie" in element.get("class", ""):
            self._text(alt)
            return
        if element.get("width") in ("0", "1") or element.get("height") in ("0", "1"):
            return
        alt = "" if _FILE_NAME.fullmatch(alt) else plain(alt)
        url = ""
        if self._include_links:
            sources = (source for name in _SOURCES if (source := element.get(name)))
            url = next(filter(None, (absolute(self._base_url, s) for s in sources)), "")
        elif (key := re.sub(r"\W*\d+$", "", alt)) in self._described and not self._is_word(element):
            alt = ""  # galleries and icons repeat one description many times
        else:
            self._described.add(key)
        if alt or url or pictures.PICTURE in element.attrib:
            self._inline.append(f"!{link(alt, url)}")

    def _is_word(self, image: Element) -> bool:
        """Whether a picture stands for a value in a cell, or for a word in a sentence."""
        before = self._inline[-1] if self._inline else ""
        return self._one_line or bool((image.tail or "").strip() and before.strip())

    def _code(self, element: Element) -> None:
        if element.find(".//pre") is not None:
            self._children(element)
            return
        code = code_of(element)
        by_lines = len(element) or "lang" in element.get("class", "") or code.count("\n") > 2
        # In the midst of a sentence, a line break is only how the source was wrapped.
        in_sentence = (element.tail or "").strip() and element.find(".//br") is None
        if "\n" in code and by_lines and not (self._one_line or in_sentence):
            self._flush()
            self._emit(fenced(*listing_of(element)))
        elif code := " ".join(code.split()):
            self._inline.append(_spaced(code_span(code), element))

    def _script(self, element: Element) -> None:
        if element.find(".//a") is not None:
            self._wrap(element, lambda text: text if text.startswith("[") else f"[{text}]")
        elif (text := script_of(element, "".join(self._inline[-4:]))) is None:
            self._children(element)
        else:
            self._inline.append(text)

    def _formula(self, element: Element) -> None:
        if not element.text:
            return
        if element.tag == formulas.DISPLAY and not self._one_line:
            self._flush()
            self._emit(f"$${element.text}$$")
        else:
            self._inline.append(f"${element.text}$")

    def _quotation(self, element: Element) -> None:
        self._wrap(element, lambda text: f"“{text}”")

    def _apart(self, element: Element) -> None:
        self._inline.append(" ")
        self._children(element)
        self._inline.append(" ")

    def _embed(self, element: Element) -> None:
        """Its address is all that there is of it, so that is given even without other links."""
        if url := absolute(self._base_url, element.get("src", "")):
            self._inline.append(f" {link(plain(element.get('label', '')), url)} ")

    def _break(self, element: Element) -> None:
        self._inline.append(_BREAK)

    def _input(self, element: Element) -> None:
        is_task = self._opening and ("disabled" in element.attrib or "checked" in element.attrib)
        if element.get("type") == "checkbox" and (is_task or self._one_line):
            self._inline.append("[ ] " if element.get("checked") is None else "[x] ")

    # Blocks

    def _heading(self, element: Element) -> None:
        # A long one is an unclosed tag, or a lead in big type.
        if self._one_line or (len(text_of(element)) > 400 and manuals.ENTRY not in element.attrib):
            self._children(element)
            return
        marks, self._marks = self._marks, self._marks | {"**"}
        if text := self._whole_line(element):
            level = int(str(element.tag)[1])
            self._emit(f"{'#' * level} {self._linked(text)}", level)
        self._marks = marks

    def _term(self, element: Element) -> None:
        self._terms += (name for e in element.iter() if (name := e.get("id") or e.get("name")))
        self._children(element)

    def _definition(self, element: Element) -> None:
        terms, self._terms = self._terms, []
        self._children(element)
        self._flush()
        if (following := element.getnext()) is not None and following.tag == "dd":
            self._terms = terms
        else:
            self._terms = []
            self._end(terms)

    def _entry_end(self, element: Element) -> None:
        self._flush()
        if self._out and not self._one_line and (level := element.get("level", "")) in _LEVELS:
            self._ended.append(int(level))

    def _listing(self, element: Element) -> None:
        code, language = listing_of(element)
        if code and self._one_line:
            self._inline.append(code_span(" ".join(code.split())))
        elif code:
            self._ids += (name for inner in element.iterdescendants() if (name := inner.get("id")))
            self._emit(fenced(code, language))

    def _indented(self, element: Element, marker: str, indent: str) -> None:
        if self._one_line or len(self._indent) > _MAX_INDENT:
            self._children(element)
            return
        outer, opening, written = self._indent, self._opening, len(self._out)
        self._indent, self._opening = outer + indent, (opening or outer) + marker
        self._children(element)
        self._flush()
        self._indent, self._opening = outer, opening if len(self._out) == written else ""
        self._last_indent = self._last_indent[: len(outer)]

    def _quote(self, element: Element) -> None:
        self._indented(element, "> ", "> ")

    def _list(self, element: Element) -> None:
        markers = numbering.markers(element)
        tight = self._tight if self._opening else self._lists > 0
        marker = "- "
        self._lists += 1
        self._text(element.text or "")
        for child in element:
            if child.tag == "li":
                self._flush()
                if name := child.get("id"):
                    self._ids.append(name)
                marker = next(markers)
                written, self._tight = len(self._out), tight
                if self._one_line and marker != "- ":
                    self._inline.append(marker)
                self._indented(child, marker, " " * len(marker))
                self._end([name] if name else [])
                if self._one_line and marker == "- " and child.getnext() is not None:
                    self._inline.append(" •")
                tight = tight or len(self._out) > written
                self._tight = False
            elif child.tag in ("ul", "ol") and tight:  # a sublist beside its item, not inside
                self._flush()
                outer = self._indent
                self._indent = (outer + " " * len(marker))[: 2 * _MAX_INDENT]
                self._element(child)
                self._indent = outer
            else:
                self._element(child)
            self._text(child.tail or "")
        self._lists -= 1

    def _table(self, element: Element) -> None:
        rows = tables.rows_of(element)
        if not self._one_line and element.find("caption") is None and (code := numbered_code(rows)):
            language = language_of(next(element.iter("pre"), element)) or language_of(element)
            self._emit(fenced(code, language))
            return
        if self._one_line or not tables.holds_data(element, rows):
            self._note_cells(rows)
            self._children(element)
            return
        caption = element.find("caption")
        if caption is not None:
            self._element(caption)
        self._ids += (name for cell in element.iter("tr", "td", "th") if (name := cell.get("id")))
        lines = tables.grid(rows, self._whole_line)
        if "ltx_eqn_table" in element.get("class", ""):  # LaTeXML sets equations in tables
            self._emit("\n".join(" ".join(filter(None, line)) for line in lines))
        elif text := tables.pipe_table(lines):
            self._emit(text)

    def _note_cells(self, rows: list[list[Element]]) -> None:
        """Where no grid can be drawn, a mark or its column's name sets each cell apart."""
        if self._one_line:
            for number, row in enumerate(rows):
                self._before_cell |= dict.fromkeys(row[1:], "/ ") | {row[0]: "; " if number else ""}
        elif tables.has_header(rows):
            names = [plain(text_of(cell)[:60]) for cell in rows[0]]
            for row in (row for row in rows[1:] if len(row) == len(names)):
                pairs = zip(row, names, strict=True)
                self._before_cell |= {
                    cell: f"{name}: "
                    for cell, name in pairs
                    if name and cell.find(".//pre") is not None
                }

    def _cell(self, element: Element) -> None:
        self._inline.append(self._before_cell.pop(element, ""))
        if not is_gutter(element):
            self._children(element)


_HANDLERS: dict[str, Callable[[Writer, Element], None]] = {
    **dict.fromkeys(_EMPHASIS, Writer._emphasis),
    **dict.fromkeys(HEADINGS, Writer._heading),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), Writer._code),
    **dict.fromkeys(("ul", "ol", "menu"), Writer._list),
    **dict.fromkeys(("sup", "sub"), Writer._script),
    **dict.fromkeys((formulas.INLINE, formulas.DISPLAY), Writer._formula),
    manuals.END: Writer._entry_end,
    "a": Writer._anchor,
    "blockquote": Writer._quote,
    "br": Writer._break,
    "dt": Writer._term,
    "dd": Writer._definition,
    "img": Writer._image,
    "input": Writer._input,
    "pre": Writer._listing,
    "table": Writer._table,
    "q": Writer._quotation,
    "td": Writer._cell,
    "th": Writer._cell,
    "label": Writer._apart,
    "button": Writer._apart,
    embeds.EMBED: Writer._embed,
}


def html_to_markdown(html: str, base_url: str, include_links: bool = False) -> str:
    """All of an HTML fragment that a reader can see, as Markdown."""
    body = body_of(parse(html))
    embeds.assemble(body, html)
    formulas.mark_formulas(body, html)
    manuals.mark_entries(body, remove_unseen(body, whole_page=False))
    pictures.mark_pictures(body)
    return Writer(affordable_base(base_url, html), include_links).write([body])
