"""An OpenAPI or Swagger spec as a manual: a section for each operation."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import unquote

from advent_spiders.reading.document import Document, check_length
from advent_spiders.reading.markdown.fences import closed, code_span
from advent_spiders.reading.markdown.links import resolve_links, strip_links
from advent_spiders.reading.markdown.outline import demoted, heading_anchors

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_LIMITS = (
    *("default", "const", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"),
    *("pattern", "example"),
)
_FLAGS = ("nullable", "readOnly", "writeOnly", "deprecated")
_DEEPEST, _MOST_VALUES = 8, 50
_LINES = 60_000  # of nested fields, shared among the operations

Json = dict[str, Any]


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _line(value: object) -> str:
    """A plain value. YAML's aliases could make any other endless."""
    if isinstance(value, dict | list) or value is None:
        return ""
    return " ".join(value.split()) if isinstance(value, str) else json.dumps(value)


def _is(value: object) -> bool:
    return value in (True, "true", "True")


class _Spec:
    def __init__(self, spec: Json) -> None:
        self._spec = spec
        self.unresolved: set[str] = set()
        self.cut: dict[str, None] = {}  # schemas that some operation only names
        self._open: set[str] = set()  # spelt out in this section already
        self._room = 0

    def _target(self, reference: str) -> Json:
        found: Any = self._spec if reference.startswith("#/") else None
        for key in unquote(reference).split("/")[1:]:
            key = key.replace("~1", "/").replace("~0", "~")
            listed = isinstance(found, list) and key.isdecimal() and int(key[:9]) < len(found)
            found = found[int(key[:9])] if listed else _object(found).get(key)
        if found is None:
            self.unresolved.add(reference)
        return _object(found)

    def resolved(self, value: object) -> Json:
        found = _object(value)
        for _ in range(_DEEPEST):
            own = {key: each for key, each in found.items() if key not in ("$ref", "<<")}
            if isinstance(reference := found.get("$ref"), str):
                found = self._target(reference) | own
            elif merged := found.get("<<"):
                found = {
                    k: v for m in _list(merged) or [merged] for k, v in _object(m).items()
                } | own
            else:
                break
        return found

    def _merged(self, value: object) -> Json:
        """A schema with all that its `allOf` adds."""
        parts, required = [value], []
        whole: Json = {}
        fields: Json = {}
        for part in map(self.resolved, islice(parts, 50)):
            parts += _list(part.get("allOf"))
            whole, fields = part | whole, fields | _object(part.get("properties"))
            required += _list(part.get("required"))
        return whole | {"properties": fields, "required": required}

    def field(
        self, label: str, value: object, notes: list[str], depth: int = 0, said: str = ""
    ) -> Iterator[str]:
        """A list item for a schema, and under it those of its fields."""
        schema = outer = self._merged(value)
        kind = ""
        while "items" in schema and len(kind) < 40:
            kind, value = f"{kind}array of ", schema["items"]
            schema = self._merged(value)
        only = _list(_object(value).get("allOf"))
        reference = _line(_object(only[0] if len(only) == 1 else value).get("$ref"))
        types = map(_line, _list(schema.get("type")) or [schema.get("type")])
        name = unquote(reference.rpartition("/")[2])
        kind += (
            name if name and (schema["properties"] or "type" not in schema) else " or ".join(types)
        )
        facts = [kind, _line(schema.get("format")), *notes]
        facts += (flag for flag in _FLAGS if _is(outer.get(flag)))
        facts += (f"{key} {code_span(v[:200])}" for key in _LIMITS if (v := _line(outer.get(key))))
        if values := _list(schema.get("enum")):
            more = f" and {len(values) - _MOST_VALUES} more" * (len(values) > _MOST_VALUES)
            listed = (code_span(_line(each) or "null") for each in values[:_MOST_VALUES])
            facts.append(f"one of {', '.join(listed)}{more}")
        inner = [
            (code_span(_line(key)), each, ["required"] * (key in schema["required"]))
            for key, each in schema["properties"].items()
        ]
        inner += (
            ("Any key", each, []) for each in [schema.get("additionalProperties")] if _object(each)
        )
        inner += (
            ("Either", each, []) for key in ("oneOf", "anyOf") for each in _list(schema.get(key))
        )
        is_repeat = reference in self._open
        if inner and (is_repeat or depth >= _DEEPEST or (depth and len(inner) > self._room)):
            facts.append(
                "as above" if is_repeat else "see Schemas" if reference else "fields left out"
            )
            self.cut |= {reference: None} if reference and not is_repeat else {}
            inner = []
        said = said or _line(outer.get("description"))
        shown = ", ".join(filter(None, facts))
        label += f" ({shown})" * bool(shown) + f": {said}" * bool(said)
        yield f"{'  ' * depth}- {label}"
        self._open |= {reference} if reference and inner else set()
        self._room -= len(inner)
        for each in inner:
            yield from self.field(*each, depth + 1)

    def begin(self, room: int) -> None:
        self._open, self._room = set(), room

    def _payload(self, label: str, holder: Json, notes: list[str]) -> Iterator[str]:
        """Several media types mostly share one schema."""
        content = _object(holder.get("content"))
        schemas = (_object(each).get("schema") for each in content.values())
        schema = holder.get("schema") or next(filter(None, schemas), None)
        if schema is None and "in" in holder:  # Swagger 2 states a parameter's type in place
            schema = {k: v for k, v in holder.items() if k not in ("required", "deprecated")}
        notes += (flag for flag in ("required", "deprecated") if _is(holder.get(flag)))
        notes += map(_line, content)
        yield from self.field(label, schema, notes, said=_line(holder.get("description")))

    def operation(self, operation: Json, shared: Json) -> Iterator[str]:
        yield _line(operation.get("summary"))
        if _line(operation.get("description")) != _line(operation.get("summary")):
            yield _prose(operation.get("description"))
        needs = _list(operation.get("security", self._spec.get("security")))
        facts = (
            (name := _line(operation.get("operationId"))) and f"Operation {code_span(name)}",
            "deprecated" * _is(operation.get("deprecated")),
            (ways := " or ".join(map(_security, needs))) and f"security: {ways}",
        )
        yield " · ".join(filter(None, facts))
        listed = map(
            self.resolved, _list(shared.get("parameters")) + _list(operation.get("parameters"))
        )
        parameters = {(_line(each.get("name")), _line(each.get("in"))): each for each in listed}
        lines = [
            line
            for (name, place), each in parameters.items()
            if name
            for line in self._payload(code_span(name), each, [f"in {place}"])
        ]
        if body := self.resolved(operation.get("requestBody")):
            lines += self._payload("Body", body, [])
        yield "\n".join(["Request:", *lines]) if lines else ""
        lines = []
        for status, each in _object(operation.get("responses")).items():
            lines += self._payload(_line(status), response := self.resolved(each), [])
            for name, header in _object(response.get("headers")).items():
                told = self.resolved(header) | {"in": "header"}
                lines += (f"  {line}" for line in self._payload(code_span(name), told, ["header"]))
        yield "\n".join(["Responses:", *lines]) if lines else ""


def _prose(value: object) -> str:
    return demoted(closed(value.strip()), 3) if isinstance(value, str) else ""


def _security(need: object) -> str:
    scopes = {_line(name): " ".join(map(_line, _list(its))) for name, its in _object(need).items()}
    return (
        " and ".join(f"{name} ({its})" if its else name for name, its in scopes.items()) or "none"
    )


def _preface(spec: Json) -> Iterator[str]:
    info = _object(spec.get("info"))
    yield f"# {_line(info.get('title')) or 'API'} {_line(info.get('version'))}".rstrip()
    yield _prose(info.get("description"))
    servers = [_line(_object(each).get("url")) for each in _list(spec.get("servers"))]
    servers.append(_line(spec.get("host")) + _line(spec.get("basePath")))
    lines = [f"- Server: {code_span(url)}" for url in servers if url]
    ways = spec.get("securityDefinitions") or _object(spec.get("components")).get("securitySchemes")
    for name, way in _object(ways).items():
        flows = [_object(way), *map(_object, _object(_object(way).get("flows")).values())]
        told = (f"{key} {_line(v)}" for flow in flows for key, v in flow.items() if _line(v))
        lines.append(f"- Security {code_span(name)}: {', '.join(told)}")
    yield "\n".join(lines)


def read_openapi(data: Json, kind: str, url: str, include_links: bool) -> Document:
    spec, document = _Spec(data), Document("", kind, _line(_object(data.get("info")).get("title")))
    parts: list[str] = []
    length = 0

    def write(blocks: Iterator[str] | list[str], *names: str) -> None:
        nonlocal length
        text = "\n\n".join(filter(None, blocks))
        parts.append(resolve_links(text, url) if include_links else strip_links(text))
        document.anchors |= dict.fromkeys(names, length)
        document.anchor_ends |= dict.fromkeys(names, length + len(parts[-1]))
        check_length(length := length + len(parts[-1]) + 2)

    tags: dict[str, list[tuple[str, Json, Json]]] = {}
    for group in ("paths", "webhooks"):
        for path, item in _object(data.get(group)).items():
            for method, operation in (shared := spec.resolved(item)).items():
                if method in _METHODS:
                    operation = spec.resolved(operation)
                    tag = _line(next(iter(_list(operation.get("tags"))), group.title()))
                    tags.setdefault(tag, []).append(
                        (f"{method.upper()} {_line(path)}", operation, shared)
                    )
    room = min(_LINES // (sum(map(len, tags.values())) + 1), 150)
    about = {_line(_object(tag).get("name")): _object(tag) for tag in _list(data.get("tags"))}
    write(_preface(data))
    for tag, operations in tags.items():
        write([f"## {tag}", _prose(about.get(tag, {}).get("description"))])
        for title, operation, shared in operations:
            spec.begin(room)
            name = _line(operation.get("operationId"))
            # As Swagger UI and Redoc link to it.
            links = (name, f"/{tag}/{name}", f"operation/{name}", f"tag/{tag}/operation/{name}")
            write(
                [f"### {code_span(title)}", *spec.operation(operation, shared)], *links * bool(name)
            )
    written: set[str] = set()
    while waiting := [reference for reference in spec.cut if reference not in written]:
        for reference in waiting:
            spec.begin(0)
            name = code_span(unquote(reference.rpartition("/")[2]))
            fields = "\n".join(spec.field(name, {"$ref": reference}, []))
            write(["## Schemas" * (not written), f"### {name}", fields])
            written.add(reference)
    document.text = "\n\n".join(parts)
    document.anchors = heading_anchors(document.text) | document.anchors
    if spec.unresolved:
        listed = ", ".join(each[:100] for each in sorted(spec.unresolved)[:5])
        document.warnings.append(f"References to other files, or to nothing, stay names: {listed}.")
    return document
