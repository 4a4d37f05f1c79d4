"""A tool as a method of `Advent` and its `async` twin, typed by the tool's class of arguments."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, Concatenate, ParamSpec, TypeVar

from advent_spiders.arguments import param_of, params_of
from mcp_front.tool import Tool

P = ParamSpec("P")
R = TypeVar("R")


def methods(
    tool: Tool[Any], arguments: Callable[P, object], result: type[R]
) -> tuple[Callable[Concatenate[Any, P], R], Callable[Concatenate[Any, P], Coroutine[Any, Any, R]]]:
    return _pair(tool, [*inspect.signature(arguments).parameters.values()], result)


def batch_methods(
    tool: Tool[Any], arguments: Callable[P, object], result: type[R]
) -> tuple[
    Callable[Concatenate[Any, Sequence[Any], P], R],
    Callable[Concatenate[Any, Sequence[Any], P], Coroutine[Any, Any, R]],
]:
    """These take a list in place of the first argument."""
    one, *rest = inspect.signature(arguments).parameters.values()
    items = next(each for each in rest if each.name == param_of(tool.arguments, one.name).plural)
    rest.remove(items)
    return _pair(tool, [items.replace(kind=one.kind), *rest], result)


def _pair(tool: Tool[Any], parameters: list[inspect.Parameter], result: type) -> tuple[Any, Any]:
    offered = {param.field_name for param in params_of(tool.arguments)}
    parameters = [each for each in parameters if each.name in offered]
    positional = [each for each in parameters if each.kind is not each.KEYWORD_ONLY]

    def given(values: tuple[Any, ...], options: dict[str, Any]) -> dict[str, Any]:
        # Not bound to the whole signature: options may also be spelt as the tools spell them.
        return options | inspect.Signature(positional).bind(*values).arguments

    def plain(self: Any, *values: Any, **options: Any) -> Any:
        return self.run(tool, given(values, options))

    async def twin(self: Any, *values: Any, **options: Any) -> Any:
        return await self.arun(tool, given(values, options))

    this = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    for method in (plain, twin):
        signature = inspect.Signature([this, *parameters], return_annotation=result)
        method.__doc__, vars(method)["__signature__"] = tool.description, signature
    return plain, twin
