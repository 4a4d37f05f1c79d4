"""The arguments that make another text of one address."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from advent_spiders.arguments import arg, taken_from
from advent_spiders.errors import invalid

Fields = tuple[tuple[str, str], ...]
GivenFields = Mapping[str, str] | Sequence[str] | Fields

PRODUCT_FIELDS = ("name", "price", "regularPrice", "currency", "availability", "sku", "brand")
_MOST_FIELDS = 50
LONGEST_SELECTOR = 1000
_SPELT_OUT = {
    *("format", "select", "fields", "language"),
    *("include_links", "render", "expand", "archive", "watched"),
}
"""What stored keys name or leave out by hand. Others come in by `Variant.further`."""
_PAIR = re.compile(r"\s*([^=:\[\]]+(?:\[\])?)\s*(?:=|: )(.*)", re.DOTALL)
# A comma parts fields only where a name follows: selectors have commas of their own.
_NEXT_FIELD = re.compile(r"[,;，\n]\s*(?=[\w -]+(?:\[\])?=)(?![^\[]*\])")
_HINT = 'Give names and selectors, such as ["title=h3", "link=a::attr(href)"].'


def read_fields(value: Any) -> Fields | None:
    """An object, its JSON, or `name=selector` texts.

    The schema offers only the last, since some clients refuse an object with free names.
    """
    pairs: list[tuple[Any, Any]] = []
    for each in value if isinstance(value, list | tuple) else [value]:
        if isinstance(each, str) and each.lstrip().startswith(("{", "[")):
            try:
                each = dict(read_fields(json.loads(each)) or ())
            except (ValueError, RecursionError):
                raise invalid("fields is not valid JSON.", _HINT) from None
        if isinstance(each, Mapping):
            pairs += each.items()
        elif each not in (None, ""):
            for text in _NEXT_FIELD.split(str(each)[: _MOST_FIELDS * LONGEST_SELECTOR]):
                if not (pair := _PAIR.fullmatch(text)):
                    raise invalid(f"fields holds {text[:60]!r}, which is no name=selector.", _HINT)
                pairs.append((pair[1], pair[2]))
    if len(pairs) > _MOST_FIELDS:
        raise invalid(f"fields has {len(pairs)} names, but takes {_MOST_FIELDS}.")
    fields: dict[str, str] = {}
    for given, selector in pairs:
        name = str(given).strip().encode(errors="replace").decode()
        if (
            not 0 < len(name) <= 60
            or not isinstance(selector, str)
            or len(selector) > LONGEST_SELECTOR
        ):
            raise invalid(f"The field {name[:60]!r} needs a short name and a selector.", _HINT)
        if name.removesuffix("[]") in column_names(tuple(fields.items())):
            raise invalid(f"fields names {name} twice.", "Rename one.")
        fields[name] = selector.strip()
    return tuple(fields.items()) or None


def column_names(fields: Fields) -> list[str]:
    return [name.removesuffix("[]") for name, _ in fields]


@dataclass(frozen=True, kw_only=True)
class Variant:
    """A worker sees no other argument. The cache, refids and stored keys tell variants apart."""

    format: str = arg(
        "article",
        "article (main content; default), full, html, outline (headings with offsets), links, "
        "transcript (subtitles as paragraphs), data (JSON-LD, microdata, OpenGraph), "
        "product (price, stock, SKU), bibtex (of a paper).",
        choices=(
            *("article", "full", "html", "outline", "links", "transcript", "data", "product"),
            "bibtex",
        ),
    )
    select: str = arg("", "CSS selector: read only these elements.", most=LONGEST_SELECTOR)
    fields: GivenFields = arg(
        (),
        'Make each selected element a record: ["title=h3","link=a::attr(href)"].',
        reader=read_fields,
    )
    language: str = arg("", "Subtitle track to prefer, such as de.", most=35)
    include_links: bool = arg(False, "Keep links in the text. Default false.")
    render: str = arg(
        "auto",
        "Use a browser: auto (when needed; default), never, always.",
        choices=("auto", "never", "always"),
    )
    expand: bool = arg(False, "Scroll and press 'load more' until the page is whole.")
    archive: bool = arg(False, "Read the Wayback Machine's latest copy instead.")
    watched: bool = False
    """It will be compared, so its `view` is read too."""

    @property
    def variant(self) -> Variant:
        """It alone, without what a subclass adds."""
        return taken_from(self, Variant)

    @property
    def cached_as(self) -> Variant:
        """An outline is of the article's text, and a page that needs no browser is the same."""
        format = "article" if self.format == "outline" else self.format
        return replace(self.variant, format=format, render=self.render.replace("never", "auto"))

    @property
    def further(self) -> list[tuple[str, Any]]:
        """The other fields that are set. A stored key ends in these, so old keys stay the same."""
        names = sorted(Variant.__dataclass_fields__.keys() - _SPELT_OUT)
        return [(n, getattr(self, n)) for n in names if getattr(self, n) != getattr(Variant, n)]

    @property
    def named_selectors(self) -> Fields:
        """`fields`, in the one form that `read_fields` leaves."""
        return cast("Fields", self.fields)

    @property
    def columns(self) -> list[str]:
        """The names in each of its records; none where it gives text."""
        is_product = self.format == "product"
        return list(PRODUCT_FIELDS) if is_product else column_names(self.named_selectors)

    @property
    def text_format(self) -> str:
        """The format of the text itself; an outline or a transcript is made from the article."""
        return "article" if self.format in ("outline", "transcript") else self.format

    @property
    def is_part(self) -> bool:
        return bool(self.select) or self.format in ("data", "product")

    @property
    def kept_format(self) -> str:
        """A snapshot's `text_format`. The library searches only `article` and `full`."""
        if self.fields:
            return "records"
        return "part" if self.select and self.format != "data" else self.text_format
