"""What the benchmarks of the running server share."""

import os
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.processes import descendants, served
from tests.support.web import Web

UNPACED = {"ADVENT_ENGINE_PACING": "0", "PER_SITE_RATE_LIMIT_SECONDS": "0"}


@contextmanager
def running(**settings):
    """A pretend internet, and a server that can reach nothing else."""
    with Web() as web, tempfile.TemporaryDirectory() as home:
        folders = {"ADVENT_HOME": home, "ADVENT_OUTPUT_DIR": f"{home}/out"}
        plain = {"ADVENT_BROWSER": "none", "HF_HUB_OFFLINE": "1"}
        env = web.env() | UNPACED | folders | plain | settings
        with served(env) as wire:
            yield web, wire


def timed(function, /, *args, **kwargs):
    started = time.perf_counter()
    result = function(*args, **kwargs)
    return time.perf_counter() - started, result


def family(pid):
    return [pid, *descendants(pid)]


def memory_mb(pid):
    """Proportional set size of a process and all below it (Linux)."""
    kilobytes = 0
    for member in family(pid):
        with suppress(OSError):
            lines = Path(f"/proc/{member}/smaps_rollup").read_text().splitlines()
            kilobytes += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return kilobytes / 1024


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))  # noqa: PTH208
