"""The product as real processes: the command line, `scrapy crawl`, and the server on stdio."""

import itertools
import json
import os
import queue
import stat
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from mcp import Client, StdioServerParameters

from tests.support.shared import ROOT

_BASICS = ("PATH", "SYSTEMROOT", "USERPROFILE", "LOCALAPPDATA", "TEMP", "PATHEXT")
ADVENT = [sys.executable, "-m", "mcp_front"]
sends_signals = pytest.mark.skipif(os.name == "nt", reason="Windows can only kill another process")


def environment(env, **more):
    """`env` with the little that a process needs, and none of this machine's proxies or keys."""
    basics = {name: os.environ[name] for name in _BASICS if name in os.environ}
    whole = basics | {"PYTHONPATH": str(ROOT), "HOME": env["ADVENT_HOME"]} | env | more
    return {name: value for name, value in whole.items() if value is not None}


def run(command, env, cwd=None, stdin="", **more):
    return subprocess.run(
        command,
        env=environment(env, **more),
        cwd=cwd or tempfile.gettempdir(),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )


def advent_command(env, *words, **options):
    return run([*ADVENT, *map(str, words)], env, **options)


def scrapy_crawl(env, spider, *flags, **arguments):
    """The items that `scrapy crawl SPIDER -a … -O out.json` writes, and its log."""
    pairs = [part for name, value in arguments.items() for part in ("-a", f"{name}={value}")]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.json")
        command = [sys.executable, "-m", "scrapy", "crawl", spider, *pairs, "-O", out, *flags]
        done = run(command, env, cwd=ROOT)
        assert done.returncode == 0, done.stderr
        return json.loads(out.read_text(encoding="utf-8")), done.stderr


def sdk_client(env, **options):
    """The MCP SDK's own client, on a server of its own. Use it with `async with`."""
    program, *words = [*ADVENT, "serve"]
    server = StdioServerParameters(command=program, args=words, env=environment(env))
    return Client(server, **options)


class Wire:
    """A server spoken to in raw JSON-RPC, for what an SDK would hide."""

    def __init__(self, process, log):
        self.process, self._log = process, log
        self.lines, self.notices = [], []
        self._replies, self._numbers = {}, itertools.count(1)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        for line in self.process.stdout:
            self.lines.append(line)
            with suppress(ValueError):
                message = json.loads(line)
                if "method" in message:
                    self.notices.append(message)
                else:
                    self._replies[message["id"]].put(message)

    def write(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.process.stdin.flush()

    def send(self, method, **params):
        number = next(self._numbers)
        self._replies[number] = queue.Queue()
        self.write(id=number, method=method, params=params)
        return number

    def answered(self, number):
        return not self._replies[number].empty()

    def reply(self, number):
        return self._replies[number].get(timeout=90)["result"]

    def ask(self, method, **params):
        return self.reply(self.send(method, **params))

    def begin(self, tool, /, **arguments):
        return self.send("tools/call", name=tool, arguments=arguments)

    def data(self, number):
        return json.loads(self.reply(number)["content"][0]["text"])

    def call(self, tool, /, **arguments):
        return self.data(self.begin(tool, **arguments))

    def text(self, tool, /, **arguments):
        return self.reply(self.begin(tool, **arguments))["content"][0]["text"]

    @property
    def log(self):
        return Path(self._log.name).read_text(encoding="utf-8", errors="replace")


@contextmanager
def served(env, protocol="2025-06-18", command=(*ADVENT, "serve"), **more):
    folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    with folder, Path(folder.name, "log").open("wb") as log:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
        process = subprocess.Popen(command, env=environment(env, **more), **pipes)
        try:
            wire = Wire(process, log)
            client = {"name": "test", "version": "1"}
            wire.hello = wire.ask(
                "initialize", protocolVersion=protocol, capabilities={}, clientInfo=client
            )
            wire.write(method="notifications/initialized")
            yield wire
        finally:
            with suppress(OSError):
                process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()
            process.wait()


def eventually(condition, seconds=30):
    """Wait for `condition()` to give something true, and give that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def descendants(pid):
    """The command line of every live process below `pid`, by process id."""
    found = {}
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                if alive(child.pid):
                    found[child.pid] = " ".join(child.cmdline())
    return found


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def is_private(file):
    """On Windows, the folder's own permissions decide."""
    return os.name == "nt" or stat.S_IMODE(file.stat().st_mode) == 0o600


def link(path, target):
    with suppress(OSError):
        path.symlink_to(target)
    if not path.is_symlink():
        pytest.skip("symbolic links cannot be made here")
