"""`advent serve --http` as a real process."""

import os
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.processes import ADVENT, environment, eventually


class Listener:
    def __init__(self, process, file):
        self._file = file

        def announced():
            assert process.poll() is None, self.log
            return re.search(r"http://127.0.0.1:(\d+)/mcp", self.log)

        self.port = int(eventually(announced, 90)[1])
        self.url = f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        """Standard output and standard error."""
        return self._file.read_text(encoding="utf-8", errors="replace")


@contextmanager
def listening(env, **more):
    handle, name = tempfile.mkstemp(".log", dir=Path(env["ADVENT_HOME"]).parent)
    command = [*ADVENT, "serve", "--http", "0"]
    with (
        os.fdopen(handle, "wb") as log,
        subprocess.Popen(command, env=environment(env, **more), stdout=log, stderr=log) as server,
    ):
        try:
            yield Listener(server, Path(name))
        finally:
            server.terminate()
        assert server.wait(15) == 0 or sys.platform == "win32"  # where terminate kills
