"""What a tool is. Tool modules import Scrapy only inside `run`, to keep the tool list fast."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from advent_spiders.arguments import Param, params_of
from advent_spiders.calls.call import Call
from advent_spiders.calls.replies import Reply
from advent_spiders.environment.config import Config

if TYPE_CHECKING:
    from mcp_front.host import Host


A = TypeVar("A")


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    title: str
    description: str
    arguments: type[A]
    run: Callable[[Host, A, Call], Awaitable[Reply]]
    """Runs on the reactor."""
    read_only: bool = True
    destructive: bool = False
    open_world: bool = True
    set_up: Callable[[Config], bool] = lambda config: True
    """False hides the tool from agents."""
    details: Callable[[Config], dict[str, str]] = lambda config: {}
    """Sentences to add to arguments' descriptions, which depend on the settings."""
    only: Sequence[Param] = ()
    """The arguments that it takes, where those are not all of the class's."""

    @property
    def params(self) -> Sequence[Param]:
        return self.only or params_of(self.arguments)
