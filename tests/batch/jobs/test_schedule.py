"""Cron lines mean what they mean to cron."""

from datetime import datetime

import pytest

from advent_spiders.errors import AdventError
from mcp_front.batch.jobs.schedule import Schedule, time_zone


def due(line, after, count=1, zone="UTC"):
    schedule, moment = Schedule.parse(line, time_zone(zone)), datetime.fromisoformat(after)
    return [(moment := schedule.after(moment)).isoformat("T", "minutes") for _ in range(count)]


@pytest.mark.parametrize("line", ["0 0 * * 0", "0 0 * * 7", "0 0 * * Sun", "@WEEKLY"])
def test_sunday(line):
    assert due(line, "2026-01-01T00:00Z") == ["2026-01-04T00:00+00:00"]


def test_day_of_month_and_day_of_week_are_alternatives():
    days = [each[8:10] for each in due("0 0 13 * fri", "2026-01-01T00:00Z", 4)]
    assert days == ["02", "09", "13", "16"]


def test_times_are_in_the_files_zone():
    assert due("0 8 * * *", "2026-01-01T01:00Z", zone="Asia/Shanghai") == ["2026-01-02T08:00+08:00"]


def test_a_daily_job_runs_once_on_the_days_that_clocks_change():
    def nightly(after):
        return due("30 2 * * *", after, zone="Europe/Berlin")

    assert nightly("2026-03-29T00:00Z") == ["2026-03-29T03:00+02:00"]
    assert nightly("2026-10-25T02:10+01:00") == ["2026-10-26T02:30+01:00"]


@pytest.mark.parametrize(
    ("line", "cause"), [("61 * * * *", "minute"), ("daily", "fields"), ("0 0 30 2 *", "day-of")]
)
def test_a_bad_line_is_explained(line, cause):
    with pytest.raises(AdventError, match=cause):
        due(line, "2026-01-01T00:00Z")
