"""`advent` commands that a test stops while they run."""

import subprocess
import threading
from contextlib import contextmanager

from tests.crawling.sites import page
from tests.support.processes import ADVENT, environment


@contextmanager
def started(env, *words, cwd=None):
    options = {
        "cwd": cwd,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "encoding": "utf-8",
    }
    with subprocess.Popen([*ADVENT, *map(str, words)], env=environment(env), **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Gate:
    """A responder that holds its requests until it is opened."""

    def __init__(self):
        self.held, self.opened = [], threading.Event()

    def __call__(self, visit):
        self.held.append(visit)
        self.opened.wait(60)
        return page(f"Page {visit.path}")
