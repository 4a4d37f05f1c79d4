"""Measure crawls on loopback: speed on real documentation, memory, and crawls through Redis.

    python benchmarks/crawl.py [speed] [memory] [rows] [workers] [ceiling] [--docs DIR]

Every figure is of whole `advent` processes, start-up included. Needs Linux, `redis-server`, and
Debian's python3-doc or another site in `--docs`.
"""

from __future__ import annotations

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ADVENT = [sys.executable, "-m", "mcp_front"]
_CEILING_PAGES = 5_000


@dataclass
class Measured:
    output: str
    seconds: float
    processor_seconds: float
    peak_mb: float
    """Of the process and all below it."""


class Bench:
    def __init__(self, folder: Path, port: str) -> None:
        self.folder, self._proxy = folder, f"http://127.0.0.1:{port}"

    def env(self, home: str) -> dict[str, str]:
        return {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(HERE.parent),
            "ADVENT_HOME": str(self.folder / home),
            "http_proxy": self._proxy,
            "PROXY_URL": self._proxy,
            "ADVENT_PROXY_STRICT": "1",
            "PER_SITE_RATE_LIMIT_SECONDS": "0",
        }

    def measure(self, command: list[str], home: str) -> Measured:
        with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
            started, peak, spent = time.monotonic(), 0.0, {}
            process = subprocess.Popen(command, env=self.env(home), cwd=self.folder, stdout=output)
            while process.poll() is None:
                family = dict(usage(process.pid))
                peak = max(peak, sum(mb for mb, _ in family.values()))
                spent |= {pid: seconds for pid, (_, seconds) in family.items()}
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.05)
            seconds = time.monotonic() - started
            output.seek(0)
            if process.returncode:
                sys.exit(f"{command} failed: {output.read()[:500]}")
            return Measured(output.read(), seconds, sum(spent.values()), peak)

    def crawl(self, url: str, pages: int, home: str, *more: str) -> tuple[Any, Measured]:
        limits = ["--max-pages", str(pages), "--max-depth", "100"]
        run = self.measure([*ADVENT, "crawl", url, *limits, "--json", *more], home)
        return json.loads(run.output), run


def usage(pid: int) -> Iterator[tuple[int, tuple[float, float]]]:
    """Resident megabytes and processor seconds of a process and of each one below it."""
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
        seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        yield pid, (int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 2**20, seconds)
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from usage(int(child))


@contextmanager
def running(command: list[str], **options: Any) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def show(name: str, pages: int, run: Measured) -> float:
    print(
        f"  {name:<22}{pages:>6} pages {run.seconds:6.1f} s {pages / run.seconds:6.1f} pages/s "
        f"{run.processor_seconds:6.1f} processor s {run.peak_mb:5.0f} MB"
    )
    return pages / run.seconds


def speed(bench: Bench) -> None:
    reply, ours = bench.crawl("http://docs.test/index.html", 5000, "docs", "-o", "tree")
    rate = show("advent crawl -o", reply["totalPages"], ours)
    spider = [sys.executable, "-m", "scrapy", "runspider", str(HERE / "crawl_plain.py")]
    plain = bench.measure([*spider, "-L", "ERROR", "-o", "-:jsonl"], "plain")
    theirs = {json.loads(line)["url"] for line in plain.output.split("\n") if line}
    ratio = rate / show("Scrapy + trafilatura", len(theirs), plain)
    missing = theirs - {row["url"] for row in reply["pages"]}
    print(f"  ratio {ratio:.2f}; pages that only the plain spider found: {len(missing)}")
    print(f"  skipped: {reply['skipped']}")


def memory(bench: Bench) -> None:
    peaks = []
    for pages in (1_000, 10_000):
        reply, run = bench.crawl("http://pages.test/", pages, f"memory-{pages}")
        show("advent crawl", reply["totalPages"], run)
        peaks.append(run.peak_mb)
    print(f"  ratio of peak memory {peaks[1] / peaks[0]:.2f}")


def rows(bench: Bench) -> None:
    fields = ["--select", "tr", "--fields", "name=td,price=td + td", "--json", "--overwrite"]
    for command, limit in (("crawl", "--max-pages"), ("get", "--pages")):
        for pages in (10, 1_000):
            words = [command, "http://rows.test/", limit, str(pages), *fields, "-o", "rows.xlsx"]
            run = bench.measure([*ADVENT, *words], f"rows-{command}-{pages}")
            show(f"{command}, {json.loads(run.output)['totalRecords']:,} rows", pages, run)


@contextmanager
def redis_server(bench: Bench) -> Iterator[tuple[str, int]]:
    """Its address and process id."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    command = ["redis-server", "--port", port, "--bind", "127.0.0.1", "--save", ""]
    with running(command, stdout=subprocess.PIPE, cwd=bench.folder) as server:
        next(line for line in server.stdout or () if "Ready to accept" in line)
        yield f"redis://127.0.0.1:{port}", server.pid


def workers(bench: Bench) -> None:
    with ExitStack() as stack:
        redis, rates = ["--redis", stack.enter_context(redis_server(bench))[0]], []
        for count in (1, 2):
            options = {"env": bench.env(f"worker-{count}"), "stderr": subprocess.PIPE}
            # Few enough at once that the delay, not this machine, is the limit.
            command = [*ADVENT, "worker", *redis, "--concurrency", "4"]
            worker = stack.enter_context(running(command, **options))
            next(line for line in worker.stderr or () if "Working" in line)
            reply, run = bench.crawl("http://slow.test/", 600, f"cluster-{count}", *redis)
            rates.append(show(f"{count} worker(s)", reply["totalPages"], run))
    print(f"  ratio {rates[1] / rates[0]:.2f}")


def ceiling(bench: Bench) -> None:
    """What a coordinator can take from workers that answer at once; then two side by side."""

    def crawl(name: str) -> Measured:
        reply, run = bench.crawl(f"http://{name}.test/", _CEILING_PAGES, name, "--redis", url)
        if (sent := sum("stand-in" in row["title"] for row in reply["pages"])) < _CEILING_PAGES - 1:
            sys.exit(f"Only {sent} pages came from the stand-in, so this is no ceiling.")
        return run

    with ExitStack() as stack:
        url, redis = stack.enter_context(redis_server(bench))
        command = [sys.executable, str(HERE / "crawl_stand_in.py"), url]
        worker = stack.enter_context(running(command, env=bench.env("-"), stdout=subprocess.PIPE))
        next(line for line in worker.stdout or () if "Working" in line)
        one = show("one coordinator", _CEILING_PAGES, run := crawl("alone"))
        others = {"Redis": redis, "the stand-in": worker.pid}
        spent = {name: next(usage(pid))[1][1] for name, pid in others.items()}
        for name, seconds in ({"the coordinator": run.processor_seconds} | spent).items():
            print(f"    {name:<18}{1000 * seconds / _CEILING_PAGES:6.2f} processor ms a page")
        with ThreadPoolExecutor() as pool:
            runs = list(pool.map(crawl, ("left", "right")))
        two = sum(show("one of two", _CEILING_PAGES, each) for each in runs)
    print(f"  ratio {two / one:.2f}")


def main() -> None:
    parts = {part.__name__: part for part in (speed, memory, rows, workers, ceiling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--docs", type=Path, default=Path("/usr/share/doc/python3/html"))
    options = parser.parse_args()
    if set(options.parts) - set(parts):
        parser.error(f"the parts are: {', '.join(parts)}")
    chosen = options.parts or list(parts)
    if "speed" in chosen and not (options.docs / "index.html").is_file():
        parser.error(f"{options.docs} has no index.html: install python3-doc, or give --docs")
    sites = [sys.executable, str(HERE / "crawl_sites.py"), str(options.docs)]
    with tempfile.TemporaryDirectory() as folder, running(sites, stdout=subprocess.PIPE) as server:
        assert server.stdout
        bench = Bench(Path(folder), server.stdout.readline().strip())
        for name in chosen:
            print(f"{name} ({os.cpu_count()} cores, load {os.getloadavg()[0]:.1f})", flush=True)
            parts[name](bench)


if __name__ == "__main__":
    main()
