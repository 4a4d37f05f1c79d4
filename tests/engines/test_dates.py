"""Dates are read as stated, and never invented."""

from datetime import UTC, datetime, timedelta

import pytest

from advent_spiders.services.dates import CHINA, day_at, day_of, split_date


@pytest.mark.parametrize(
    "stated",
    [
        "2025-04-09",
        "2025-4-9",
        "2025/04/09 18:30",
        "2025-04-09T00:00:00.0000000",
        "2025年4月9日",
        "Apr 9, 2025",
        "April\xa09, 2025",
        "9 Apr 2025",
        "Wed, 09 Apr 2025 08:00:00 GMT",
    ],
)
def test_written_dates(stated):
    assert day_of(stated) == "2025-04-09"


@pytest.mark.parametrize(
    ("stated", "days"),
    [
        ("3 days ago", 3),
        ("a day ago", 1),
        ("3d ago", 3),
        ("4天前", 4),
        ("3 天之前", 3),
        ("昨天 12:30", 1),
        ("48小时前", 2),
    ],
)
def test_relative_days(stated, days):
    assert day_of(stated, CHINA) == str((datetime.now(CHINA) - timedelta(days)).date())


def test_vague_ages_are_no_more_exact_than_they_were_stated():
    today = datetime.now(UTC).date()
    assert day_of("1个月前") == f"{today.replace(day=1) - timedelta(1):%Y-%m}"
    assert day_of("2 weeks ago") == f"{today - timedelta(14):%Y-%m}"
    assert day_of("2 years ago") == str(today.year - 2)


def test_a_day_without_a_year_is_never_in_the_future():
    today = datetime.now(UTC).date()
    assert day_of("1月1日") == f"{today.year}-01-01"
    assert str(today.year - 1) < day_of("12月31日") <= str(today)


@pytest.mark.parametrize(
    "stated",
    [None, 7, "", "N/A", "2025-13-40", "0001-01-01T00:00:00", "1970-01-01", "Mark 9, 2025"],
)
def test_what_is_no_date(stated):
    assert day_of(stated) == ""


def test_unix_times():
    assert day_at("1722528000000", CHINA) == day_at(1722528000, CHINA) == "2024-08-02"
    assert day_at(1722528000) == "2024-08-01"
    assert [day_at(value) for value in (None, "", "-62135596800", 0, "1e400")] == [""] * 5


@pytest.mark.parametrize(
    ("snippet", "expected"),
    [
        ("14 Oct 2023 ... Tea", ("2023-10-14", "Tea")),
        ("December 13, 2024 - Tea - hot", ("2024-12-13", "Tea - hot")),
        ("2019年7月2日 · 茶", ("2019-07-02", "茶")),
        ("2021年12月28日-茶", ("2021-12-28", "茶")),
        ("Results 1 - 50 of 354 ... Tea", ("", "Results 1 - 50 of 354 ... Tea")),
        ("On 4 July 1776 ... tea", ("", "On 4 July 1776 ... tea")),
    ],
)
def test_a_leading_date_leaves_the_snippet(snippet, expected):
    assert split_date(snippet) == expected
