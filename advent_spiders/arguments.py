"""An argument is a field made by `arg`. Its schema, flag, batch key, keyword and docs follow.

Models send lists as JSON strings, numbers as text, and unused options as null or empty; all of
those are accepted.
"""

from __future__ import annotations

import difflib
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import PurePath
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_type_hints

from advent_spiders.errors import AdventError, Code, invalid

T = TypeVar("T")
PathText = str | PurePath
"""A program may give a path; it is read as text."""
Kind = Literal["string", "integer", "number", "boolean", "array"]

_KINDS: dict[object, Kind] = {str: "string", int: "integer", float: "number", bool: "boolean"}
_NOTHING = {"null", "none", "undefined"}
TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


@dataclass(frozen=True)
class Param:
    name: str
    type: Kind
    description: str = ""
    default: Any = None
    choices: tuple[str, ...] = ()
    least: float | None = None
    most: float | None = None
    """The largest number, the most items, or the longest text."""
    required: bool = False
    verbatim: bool = False
    """It is the user's own text: "null" is a word, and commas and spaces are part of it."""
    listed: bool = True
    """False for an argument that is accepted but left out of the schema."""
    aliases: tuple[str, ...] = ()
    plural: str = ""
    """The argument that takes a list of these, and gets one that was sent here."""
    reader: Callable[[Any], Any] | None = None
    """Reads a value that has a shape of its own."""
    items: Mapping[str, Any] | None = field(default=None, hash=False)
    """The schema of a list's items, where they are not text."""
    after: str | None = None
    """The field that this one and the next follow in the schema; "" puts them first."""

    @property
    def field_name(self) -> str:
        return snake(self.name)

    @property
    def flag(self) -> str:
        return "--" + self.field_name.replace("_", "-")

    def schema(self) -> dict[str, Any]:
        """Only keywords that every client accepts."""
        schema: dict[str, Any] = {"type": self.type}
        if self.type == "array":
            schema["items"] = self.items or {"type": "string"}
        elif self.type in ("integer", "number"):
            limits = {"minimum": self.least, "maximum": self.most}
            schema |= {key: limit for key, limit in limits.items() if limit is not None}
        if self.choices:
            schema["enum"] = list(self.choices)
        return schema | {"description": self.description}

    def read(self, value: Any, warn: Callable[[str], None]) -> Any:
        """`value` in this argument's type; None if it stands for "not given"."""
        if isinstance(value, str):
            bare = value.strip()
            is_word = self.verbatim and self.type == "string"
            if not bare or (bare.lower() in _NOTHING and not is_word):
                return None
        if value is None:
            return None
        if self.reader:
            return self.reader(value)
        if self.type == "array":
            return self._list(value)
        if value in ([], {}):
            return None
        if self.type == "string":
            return self._text(value)
        if self.type == "boolean":
            if (truth := TRUTH.get(str(value).strip().lower())) is None:
                raise self._bad(value, "true or false")
            return truth
        return self._number(value, warn)

    def _text(self, value: Any) -> str:
        value = str(value) if isinstance(value, PurePath) else value
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise self._bad(value, "text")
        # JSON can carry half of a surrogate pair, which nothing downstream can encode.
        text = str(value).encode(errors="replace").decode()
        if len(text) > (limit := int(self.most or 4096)):
            raise AdventError(
                Code.TOO_LARGE,
                f"{self.name} is {len(text):,} characters long; the limit is {limit:,}.",
                "Shorten it.",
            )
        if self.choices:
            chosen = [choice for choice in self.choices if choice.lower() == text.strip().lower()]
            if not chosen:
                raise self._bad(value, f"one of: {', '.join(self.choices)}")
            return chosen[0]
        return text if self.verbatim else text.strip()

    def _number(self, value: Any, warn: Callable[[str], None]) -> float | None:
        kind = "a whole number" if self.type == "integer" else "a number"
        span = (
            f"of {self.least} or more" if self.most is None else f"from {self.least} to {self.most}"
        )
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if number == 0 and self.least:
            return None
        too_low = self.least is not None and number < self.least
        if not math.isfinite(number) or too_low or (self.type == "integer" and number % 1):
            raise self._bad(value, f"{kind} {span}")
        if self.most is not None and number > self.most:
            warn(f"{self.name} was lowered to {self.most}, its maximum.")
            number = self.most
        return int(number) if self.type == "integer" else number

    def _list(self, value: Any) -> tuple[Any, ...] | None:
        if isinstance(value, str):
            value = self._split(value.strip())
        if not isinstance(value, list | tuple):
            raise self._bad(value, "a list of strings")
        if self.most is not None and len(value) > self.most:
            raise invalid(
                f"{self.name} has {len(value)} items, but takes 1 to {self.most}.",
                "Split them over several calls.",
            )
        items = [each for each in value if each not in (None, "")]
        if self.verbatim:
            # An empty item fails in its own place, so that the others keep theirs.
            return tuple(value) if items else None
        if not all(isinstance(each, str) for each in items):
            raise self._bad(value, "a list of strings")
        # Spaces part names, but belong to a path.
        parts = (re.split(r"[,，]" if each[0] in "/*" else r"[,，\s]", each) for each in items)
        return tuple(part.strip() for some in parts for part in some if part.strip()) or None

    def _split(self, text: str) -> Any:
        if text.startswith("["):
            try:
                return json.loads(text)
            except (ValueError, RecursionError):
                if not self.verbatim:
                    return re.findall(r"[^\[\]'\",\s]+", text)
        return [text]

    def _bad(self, value: Any, wanted: str) -> AdventError:
        shown = "" if self.verbatim else f" is {str(value)[:60]!r}, but"
        return invalid(f"{self.name}{shown} must be {wanted}.")


def arg(default: Any, description: str = "", **how: Any) -> Any:
    """A field that callers may set. `how` takes the attributes of `Param`."""
    return field(default=default, metadata={"how": {"description": description, **how}})


def params_of(arguments: type) -> tuple[Param, ...]:
    """A class's arguments, in the order of its schema."""
    return _params_of(arguments)


@cache
def _params_of(arguments: Any) -> tuple[Param, ...]:
    hints, place = get_type_hints(arguments), 0
    params: list[Param] = []
    for each in fields(arguments):
        if how := each.metadata.get("how"):
            hint = hints[each.name]
            kind = _KINDS.get(get_args(hint)[0] if isinstance(hint, UnionType) else hint, "array")
            param = Param(camel(each.name), kind, default=each.default, **how)
            if param.after is not None:
                place = ["", *(each.field_name for each in params)].index(param.after)
            params.insert(place, param)
            place += 1
    return tuple(params)


def param_of(arguments: Any, name: str) -> Param:
    return next(param for param in params_of(arguments) if param.field_name == name)


def taken_from(source: object, kind: type[T], **changes: Any) -> T:
    """A `kind` with the fields that it shares with `source`."""
    shared = vars(source).keys() & getattr(kind, "__dataclass_fields__", ())
    return kind(**{name: getattr(source, name) for name in shared} | changes)


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))


@cache
def snake(name: str) -> str:
    return re.sub("([A-Z])", r"_\1", name).lower()


def folded(name: str) -> str:
    """Names may be written in any case style."""
    return "".join(name.replace("-", "").replace("_", "").lower().split())


def by_name(params: Sequence[Param]) -> dict[str, Param]:
    return {folded(name): param for param in params for name in (param.name, *param.aliases)}


def nearest(name: str, known: Mapping[str, Param]) -> Param | None:
    return next(map(known.get, difflib.get_close_matches(folded(name), known, 1)), None)


def read_values(
    params: Sequence[Param], given: Mapping[str, Any], warn: Callable[[str], None]
) -> dict[str, Any]:
    """The arguments that were given, by the names of their fields."""
    known = by_name(params)
    values: dict[str, Any] = {}
    # A client that writes "null" for one unused option writes it for all of them.
    filler = sum(value == "null" for value in given.values()) > 1
    for name, value in given.items():
        if param := known.get(folded(name)):
            if isinstance(value, list) and folded(param.plural) in known:
                param = known[folded(param.plural)]
            elif filler and value == "null" and not (param.plural or param.required):
                continue
            if (value := param.read(value, warn)) is None:
                continue
            if values.setdefault(param.field_name, value) != value:
                # Its own name counts before another for it.
                values[param.field_name] = value if name == param.name else values[param.field_name]
                warn(f"{param.name} was given under two names, and only one value was used.")
        elif value not in (None, "", [], {}):
            advice = f"; did you mean {close.name}?" if (close := nearest(name, known)) else "."
            warn(f"The unknown argument {name[:40]!r} was ignored{advice}")
    for param in params:
        if param.required and param.field_name not in values:
            raise invalid(f"{param.name} is required.", param.description)
    return values


def read_arguments(kind: type[T], given: Mapping[str, Any], warn: Callable[[str], None]) -> T:
    return kind(**read_values(params_of(kind), given, warn))


def one_or_many(arguments: object, one: str, many: str) -> list[Any]:
    """The items of a call that takes either `query` or `queries`, `url` or `urls`."""
    single, several = getattr(arguments, one), getattr(arguments, many)
    if not (single or several):
        raise invalid(f"Give {one}, or {many} with 1 to 10 items.")
    if several and single not in ("", "null", *several):
        raise invalid(f"Give either {one} or {many}, not both.", f"Put them all in {many}.")
    return list(several) or [single]


def input_schema(params: Sequence[Param]) -> dict[str, Any]:
    schema: dict[str, Any] = {
        "type": "object",
        "properties": {param.name: param.schema() for param in params if param.listed},
    }
    if required := [param.name for param in params if param.required]:
        schema["required"] = required
    return schema
