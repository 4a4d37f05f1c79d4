"""A worker process: runs the functions that `Workers` sends it, one at a time."""

from __future__ import annotations

import gc
import logging
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from advent_spiders.errors import AdventError, Code

MAX_MEMORY_BYTES = 3 << 30


def main() -> None:
    jobs, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's stray print must not enter the answers
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    logging.disable(logging.CRITICAL)  # only the parent can mask secrets
    _limit_memory()
    gc.set_threshold(50_000, 5, 5)  # a page's tree is many objects and few cycles
    threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
    try:
        while True:
            pickle.dump(_run(*pickle.load(jobs)), answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
    except (EOFError, OSError, pickle.UnpicklingError):
        os._exit(0)


def _run(function: Callable[..., Any], calls: Sequence[Sequence[Any]]) -> list[Any] | AdventError:
    try:
        return [function(*arguments) for arguments in calls]
    except AdventError as error:
        return error
    except (MemoryError, RecursionError):
        return AdventError(Code.TOO_LARGE, "The content is too large or too deeply nested to read.")
    except Exception as error:
        message = f"The content could not be read ({type(error).__name__}: {str(error)[:200]})."
        return AdventError(Code.UNSUPPORTED, message)


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if hard == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, hard))


def _end_with_parent(parent: int) -> None:
    """A closed pipe ends an idle worker; this ends one that is stuck in a job."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)
