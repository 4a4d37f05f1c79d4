"""The worked example of docs/records.md, as it is written there."""

import csv
import json
import re
import shlex

from openpyxl import load_workbook

from tests.support.processes import advent_command
from tests.support.shared import ROOT
from tests.support.shop import Shop

PAGE = (ROOT / "docs/records.md").read_text(encoding="utf-8")


def test_a_paginated_shop_goes_into_a_workbook(web, env, advent, tmp_path):
    Shop(web, count=35)
    for command in re.findall(r"^advent (.*)", PAGE, re.MULTILINE):
        assert advent_command(env, *shlex.split(command), cwd=tmp_path).returncode == 0
    rows = list(load_workbook(tmp_path / "lamps.xlsx").active.values)
    assert len(rows) == 36
    for row in rows[:3]:
        assert f"| {' | '.join(map(str, row[:6]))} |" in PAGE
    with (tmp_path / "lamps.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["price"] for row in csv.DictReader(file)] == [f"£{n}.50" for n in range(1, 36)]

    reply = advent.call("crawl", **json.loads(re.search(r"`crawl (\{.*\})`", PAGE)[1]))
    while reply["status"] == "running":
        reply = advent.call("task", taskId=reply["taskId"], waitSeconds=30)
    assert (reply["totalRecords"], len(reply["records"])) == (35, 3)
