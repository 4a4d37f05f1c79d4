"""Fixtures: a pretend internet, and the product running against it on pytest-twisted's reactor."""

import asyncio
import inspect
import os
import socket
import subprocess
import tempfile
import threading
from functools import partial

import crochet
import pytest
import pytest_twisted
from twisted.internet import asyncioreactor
from twisted.internet.threads import deferToThread

from advent_spiders.environment.known_settings import Environment
from advent_spiders.meaning.files import locate
from mcp_front import Advent
from tests.support.processes import ADVENT
from tests.support.shared import ROOT
from tests.support.web import Web


@pytest.hookimpl(tryfirst=True)
def pytest_configure():
    # Windows' default loop cannot carry Twisted. Other threads keep it, as in the product.
    asyncioreactor.install = partial(asyncioreactor.install, asyncio.SelectorEventLoop())


def pytest_sessionstart():
    # pytest-twisted owns the reactor here; the tests that start real processes cover crochet's own.
    crochet.no_setup()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run plain tests in a thread, where they may block on the product as a program would."""
    if hasattr(pyfuncitem.obj, "_pytest_twisted_mark"):
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    given = {name: value for name, value in pyfuncitem.funcargs.items() if name in names}
    blocking(pyfuncitem.obj, **given)
    return True


def blocking(function, /, *args, **kwargs):
    """Make a blocking call, from a fixture too, while the reactor turns."""
    if threading.current_thread() is not threading.main_thread():
        return function(*args, **kwargs)
    return pytest_twisted.blockon(deferToThread(function, *args, **kwargs))


class Product:
    """Calls tools as an agent does, and gives their replies as dicts."""

    def __init__(self, env):
        self.env = env
        self.api = Advent(env=env)

    def call(self, tool, /, **arguments):
        return blocking(self.api.call, tool, arguments).data

    def web(self, query=None, **arguments):
        return self.call("web", query=query, **arguments)

    def get_page(self, url=None, **arguments):
        return self.call("get_page", url=url, **arguments)


@pytest.fixture
def web():
    with Web() as web:
        yield web


@pytest.fixture
def env(web, tmp_path):
    """Settings for a product that reaches `web` and nothing else."""
    return web.env() | {
        "ADVENT_HOME": str(tmp_path / "home"),
        "ADVENT_OUTPUT_DIR": str(tmp_path / "out"),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "ADVENT_BROWSER": "none",
        "ADVENT_ENGINE_PACING": "0",
        "ADVENT_MEANING": "0",
        "ADVENT_PROXY_PORTS": "none",
        "PER_SITE_RATE_LIMIT_SECONDS": "0",
    }


@pytest.fixture
def start(env):
    """`start(NAME="value")` gives a product with more settings; None unsets one."""
    started = []

    def start(**settings):
        started.append(Product({k: v for k, v in (env | settings).items() if v is not None}))
        return started[-1]

    yield start
    for product in started:
        blocking(product.api.close)


@pytest.fixture
def direct(web, start):
    """`direct(NAME="value")` gives a product with no proxy that may reach `web` itself."""
    unproxied = dict.fromkeys(("PROXY_URL", "ADVENT_PROXY_STRICT", "DIRECT_DOMAINS"))
    allowed = {"ADVENT_ALLOW_PRIVATE_HOSTS": f"127.0.0.1:{web.port}"}
    return lambda **settings: start(**unproxied | allowed | settings)


@pytest.fixture
def advent(start):
    return start()


@pytest.fixture(scope="session")
def model():
    """The real model's files, fetched as a user would fetch them, and kept where theirs are."""
    settings = {"ADVENT_MEANING": "1", "ADVENT_LIBRARY": "1"}
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | settings | {"ADVENT_HOME": home}
        command = [*ADVENT, "library", "index"]
        done = subprocess.run(command, env=env, capture_output=True, text=True, cwd=ROOT)
    if done.returncode or "words and meaning" not in done.stdout:
        said = " ".join((done.stdout + done.stderr).split())
        assert "model failed" not in said and "Traceback" not in said
        pytest.skip(f"the model cannot be had: {said}")
    return locate(Environment(env))


@pytest.fixture
def meaning(model):
    """Settings that turn the model on."""
    return {"ADVENT_MEANING": "1", "ADVENT_MODEL_DIR": str(model.tokenizer.parent)}


class Names(dict):
    def __init__(self):
        super().__init__(localhost="127.0.0.1")
        self.asked = set()


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    """The only names that resolve, so that no test asks a real name server."""
    names, real = Names(), socket.getaddrinfo

    def resolve(host, port, family=0, type=0, proto=0, flags=0):
        names.asked |= {host} - {"127.0.0.1"}
        return real(names.get(host, host), port, family, type, proto, flags | socket.AI_NUMERICHOST)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return names
