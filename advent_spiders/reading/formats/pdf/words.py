"""A PDF page's words and where they stand, with what was filled into its forms."""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2.raw as pdfium

from advent_spiders.reading.formats.pdf.layout import SOFT_HYPHEN, Box, Word, turned

_WORD = re.compile(rf"(\s*)([^\s{SOFT_HYPHEN}]+{SOFT_HYPHEN}?)")
# Ligatures, and the radicals that Chinese fonts put in place of ordinary characters.
_COMPATIBLE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5\uf900-\ufad9\ufb50-\ufdf1\ufe70-\ufefc]")
_JUNK = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\uffff]")
_UNREADABLE = re.compile("[\x01-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_RAISED = dict(zip("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻", strict=True))
_FIGURE = re.compile(r"[-+−–]?[0-9]+")
_ALEF_LAM = re.compile("[\u0622\u0623\u0625\u0627]\u0644")
_MAY_MISLEAD = re.compile("[0-9\u0644]")
_MARKS = dict(
    zip(
        "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(rf"[{re.escape(''.join(_MARKS))}]")
_PASSWORD_FIELD = 1 << 13


def clean(text: str) -> str:
    return _COMPATIBLE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), _JUNK.sub("", text))


class PageText:
    """A page's lines of words in the order of drawing, turned so that most stand upright."""

    def __init__(self, page: Any, forms: Any) -> None:
        self.lines: list[list[Word]] = []
        self._rect = pdfium.FS_RECTF()
        with closing(page.get_textpage()) as text:
            self._raw = text.raw
            raw: str = text.get_text_range(errors="replace").replace("\x02", SOFT_HYPHEN)
            # PDFium counts UTF-16 units, so a character beyond them is padded to two.
            self._text = re.sub("([\U00010000-\U0010ffff])", "\\1\0", raw)
            self._shifted = len(self._text) != text.count_chars()
            found = list(_WORD.finditer(self._text))
            sample = [match.start(2) for match in found[:: len(found) // 40 + 1]]
            angles = (pdfium.FPDFText_GetCharAngle(self._raw, self._index(at)) for at in sample)
            turns = Counter(round(angle * 2 / math.pi) % 4 for angle in angles)
            self.quarters = max(turns, key=turns.__getitem__, default=0)
            if _ACCENT.search(self._text):
                self._text = self._with_accents()
                found = list(_WORD.finditer(self._text))
            self.garbled = self._garbled(found)
            self._gather(found)
        for word in _filled_in(page, forms, self.quarters):
            self._place(word)

    def _index(self, offset: int) -> int:
        if self._shifted:
            return int(pdfium.FPDFText_GetCharIndexFromTextIndex(self._raw, offset))
        return offset

    def _box(self, offset: int) -> Box:
        rect = self._rect
        pdfium.FPDFText_GetLooseCharBox(self._raw, self._index(offset), rect)
        box = rect.left, rect.bottom, rect.right, rect.top
        return turned(box, self.quarters) if self.quarters else box

    def _with_accents(self) -> str:
        """TeX draws an accent and its letter apart, one over the other. NULs keep the offsets."""
        letters = list(self._text)
        for found in _ACCENT.finditer(self._text):
            left, _, right, _ = self._box(at := found.start())
            for place in (at + 1, at - 1, at + 2, at - 2, at + 3, at - 3):
                first, last = sorted((at, place))
                if not 0 <= place < len(letters) or self._text[first + 1 : last].strip():
                    continue
                if not letters[place].isalpha() or letters[place] in _MARKS:
                    continue
                box, base = self._box(place), letters[place].replace("ı", "i")
                whole = unicodedata.normalize("NFC", base + _MARKS[found[0]])
                if box[0] < (left + right) / 2 < box[2] and len(whole) == 1:
                    letters[first : last + 1] = "\0" * (last - first + 1)
                    letters[place] = whole
                    break
        return "".join(letters)

    def _size(self, offset: int) -> float:
        index, matrix = self._index(offset), pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._raw, index, matrix)
        size = pdfium.FPDFText_GetFontSize(self._raw, index) * math.hypot(matrix.c, matrix.d)
        return float(size) if 1 < size < 1000 else 1.0

    def _garbled(self, found: list[re.Match[str]]) -> bool:
        """Whether a real share of the text is in a font that does not say what its shapes mean."""
        words = [match for match in found if len(match[2]) > 2]  # a lone sign is a bullet
        sample = words[:: len(words) // 60 + 1]
        bad = sum(
            len(match[2])
            for match in sample
            if len(_UNREADABLE.findall(match[2])) > len(match[2]) / 2
            or pdfium.FPDFText_HasUnicodeMapError(self._raw, self._index(match.start(2) + 1)) == 1
        )
        return bad > 0.03 * sum(len(match[2]) for match in sample)

    def _spelt(self, start: int, end: int, beside: Box) -> str:
        """A word's letters, with figures that stand higher and smaller than `beside` raised."""
        letters = list(self._text[start:end])
        height = beside[3] - beside[1]
        for figure in _FIGURE.finditer(self._text, start, end):
            for at in reversed(range(*figure.span())):
                _, bottom, _, top = self._box(at)
                if (
                    not 0 < top - bottom < 0.9 * height
                    or not 0.2 < (bottom - beside[1]) / height < 1
                ):
                    break
                letters[at - start] = _RAISED[self._text[at]]
        # PDFium reverses Arabic letter by letter, even the two of one ligature.
        for pair in _ALEF_LAM.finditer(self._text, start, end):
            if self._box(at := pair.start()) == self._box(at + 1):
                letters[at - start : at - start + 2] = pair[0][::-1]
        return "".join(letters)

    def _gather(self, found: list[re.Match[str]]) -> None:
        sizes: dict[float, float] = {}
        last: Word | None = None
        before: Box = (0, 0, 0, 0)
        for match in found:
            (start, end), text = match.span(2), match[2]
            first = self._box(start)
            final = self._box(end - 1) if end - start > 1 else first
            left, right = min(first[0], final[0]), max(first[2], final[2])
            tall = first if first[3] - first[1] >= final[3] - final[1] else final
            height = tall[3] - tall[1]
            if height not in sizes:
                sizes[height] = self._size(start if tall is first else end - 1)
            size = sizes[height]
            level = first[1] < before[3] and before[1] < first[3]
            touches = last is not None and level and -1 < left - last.right < 0.15 * last.size
            small = touches and height < 0.9 * (before[3] - before[1])
            beside = before if small else tall
            level_figures = not small and first[1] == final[1] and text.isdigit()
            if height and not level_figures and _MAY_MISLEAD.search(text):
                text = self._spelt(start, end, beside)
            if not (text := text if text.isascii() and text.isprintable() else clean(text)):
                continue
            # PDFium breaks the line around some raised and lowered signs.
            if last and touches and "\n" in match[1] and not last.text.endswith(SOFT_HYPHEN):
                last.text, last.right = last.text + text, right
                continue
            near = last is not None and level and 0 < left - last.right < last.size
            if not last or last.text[-1] == SOFT_HYPHEN or ("\n" in match[1] and not near):
                self.lines.append([])
            last, before = Word(text, left, right, tall[1], size), tall
            self.lines[-1].append(last)

    def _place(self, value: Word) -> None:
        """Put a field's value into the line of its label."""
        level = [
            (min(abs(value.left - word.right), abs(word.left - value.right)), number)
            for number, line in enumerate(self.lines)
            for word in line
            if abs(word.y - value.y) < 0.7 * value.size
        ]
        if not level:
            self.lines.append([value])
            return
        line = self.lines[min(level)[1]]
        value.y, value.size = line[0].y, line[0].size
        line.insert(sum(word.left < value.left for word in line), value)


def _string(getter: Any, *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return " ".join(clean(buffer.raw.decode("utf-16-le", "replace").replace("\r", " ")).split())


def _shown(note: Any, forms: Any) -> str:
    kind = pdfium.FPDFAnnot_GetSubtype(note)
    if pdfium.FPDFAnnot_GetFlags(note) & pdfium.FPDF_ANNOT_FLAG_HIDDEN:
        return ""
    if kind in (pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_TEXT, pdfium.FPDF_ANNOT_HIGHLIGHT):
        text = _string(pdfium.FPDFAnnot_GetStringValue, note, b"Contents")
        return f"[Note: {text}]" if text and kind != pdfium.FPDF_ANNOT_FREETEXT else text
    if kind != pdfium.FPDF_ANNOT_WIDGET or not forms:
        return ""
    field = pdfium.FPDFAnnot_GetFormFieldType(forms, note)
    if field in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
        return "[x]" if pdfium.FPDFAnnot_IsChecked(forms, note) else "[ ]"
    if pdfium.FPDFAnnot_GetFormFieldFlags(forms, note) & _PASSWORD_FIELD:
        return ""
    return _string(pdfium.FPDFAnnot_GetFormFieldValue, forms, note)


def _filled_in(page: Any, forms: Any, quarters: int) -> Iterator[Word]:
    """What people typed, ticked or noted on the page, which is no part of its own text."""
    for number in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note, rect = pdfium.FPDFPage_GetAnnot(page, number), pdfium.FS_RECTF()
        text = _shown(note, forms)
        pdfium.FPDFAnnot_GetRect(note, rect)
        pdfium.FPDFPage_CloseAnnot(note)
        if text:
            box = rect.left, rect.bottom, rect.right, rect.top
            left, bottom, right, top = turned(box, quarters)
            y = max((bottom + top) / 2 - 6, top - 18)
            yield Word(text, left + 1, min(right, left + 5 * len(text)), y, 10)
