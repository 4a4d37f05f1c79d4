"""`when`: one field of a record, one comparison, and a figure or a text."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from advent_spiders.arguments import folded
from advent_spiders.errors import invalid

_FORM = re.compile(r"\s*([^<>=!≤≥≠]+?)\s*(<=|>=|!=|==|[<>=≤≥≠]|\scontains\s)\s*([^<>=\s].*?)\s*")
_SPELT = {"==": "=", "≤": "<=", "≥": ">=", "≠": "!="}
_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "=": operator.eq, "!=": operator.ne, "contains": operator.contains,
}  # fmt: skip
_FIGURE = re.compile(r"[-−]?[^\w\s]? ?\d[\d.,' ]*[^\w\s]?")
_HINT = 'Write it as "price < 40" or "stock contains in stock"; <=, >, >=, = and != work too.'


@dataclass(frozen=True)
class Condition:
    field: str
    test: str
    value: float | str

    @classmethod
    def parse(cls, text: str, fields: Sequence[str]) -> Condition:
        said = f"when is {text[:80]!r}"
        if not (found := _FORM.fullmatch(text)):
            raise invalid(f"{said}, which is no comparison.", _HINT)
        test, value = _SPELT.get(found[2], found[2].strip()), found[3]
        if not (field := next((n for n in fields if folded(n) == folded(found[1])), "")):
            raise invalid(f"{said}, but the fields are {', '.join(fields)}.", "Name one of them.")
        if quoted := re.fullmatch(r"""(["'“‘])([^"]*)["'”’]""", value):
            value = quoted[2]
        elif re.search(r"[<>=]| contains ", value):
            raise invalid(f"{said}, but takes one comparison.", "Put such a text in quotes.")
        figure = _figure(value) if _FIGURE.fullmatch(value) and test != "contains" else None
        if figure is None and test[0] in "<>":
            raise invalid(f"{said}, but {test} needs a figure, with no unit.", _HINT)
        return cls(field, test, _plain(value) if figure is None else figure)

    def values(self, record: Mapping[str, Any]) -> list[Any]:
        """What it compares of `record`: none where a figure is wanted and there is none."""
        held = record.get(self.field, "")
        each = held if isinstance(held, list) else [held]
        if isinstance(self.value, str):
            return [_plain(str(value)) for value in each]
        return [figure for figure in map(_figure, each) if figure is not None]

    def holds(self, record: Mapping[str, Any]) -> bool:
        return any(_TESTS[self.test](value, self.value) for value in self.values(record))


def _plain(text: str) -> str:
    """So that "in stock" is `InStock`."""
    return "".join(text.casefold().split())


def _figure(value: str | float) -> float | None:
    from advent_spiders.reading.records.prices import amount

    return amount(value) if isinstance(value, str) else value
