"""A folder with a jobs file, run by the product in this process or as a command."""

import csv
import json
import subprocess
from pathlib import Path

import pytest

from mcp_front.batch.jobs import loading
from mcp_front.batch.run import runner
from tests.support.processes import ADVENT, advent_command, environment


class Batch:
    def __init__(self, folder, product):
        self.folder, self.product = folder, product
        self.path = folder / "jobs.toml"
        self.started = []

    def write(self, *jobs):
        """Each job is the text of a `[[job]]` table."""
        self.path.write_text("".join(f"[[job]]\n{job}\n" for job in jobs), encoding="utf-8")

    def load(self):
        async def work(host):
            return loading.load(self.path, host.process)

        return self.product.api.do(work)

    def run(self, *jobs):
        """The report of each job, as `--json` gives it."""
        if jobs:
            self.write(*jobs)
        loaded = self.load().jobs
        reports = self.product.api.do(lambda host: runner.run_once(host, loaded, lambda _: None))
        return [report.as_dict() for report in reports]

    def command(self, *words):
        return advent_command(self.product.env, "batch", self.path, *words)

    def spawn(self, *words):
        process = subprocess.Popen(
            [*ADVENT, "batch", self.path, *words],
            env=environment(self.product.env),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.started.append(process)
        return process

    def rows(self, name):
        with Path(self.folder, name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file) if name.endswith(".csv") else map(json.loads, file))

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())


@pytest.fixture
def batch(tmp_path, advent):
    folder = tmp_path / "100% 任务 %(name)s"
    folder.mkdir()
    batch = Batch(folder, advent)
    yield batch
    for process in batch.started:
        process.kill()
        process.communicate()
