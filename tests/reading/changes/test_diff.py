"""What counts as a change, and how it is shown."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advent_spiders.errors import AdventError
from advent_spiders.reading.changes import noise
from advent_spiders.reading.changes.diff import diff
from advent_spiders.reading.changes.lens import Lens
from tests.support.shared import SHARED, needs_shared


def shown(old, new, most=4000, **lens):
    return diff(old, new, Lens(**lens), most)[0]


def both(template):
    """`a{1|2}` as `a1` and `a2`."""
    head, _, rest = template.partition("{")
    choice, _, tail = rest.partition("}")
    return [f"# Tea\n\nIt is hot.\n\n{head}{each}{tail}\n\nDrink it." for each in choice.split("|")]


NOISE = """{1,234|1,301} views
By Ann · {999|1.2k} views · 5 min read
Price: $49. {12|13} views
Views: {12|13}
**Views:** {12|13}
Views {12|13}
Viewed {12k|13k} times
This page has been viewed {1,234|1,235} times.
{1 view|2 views}
{14|9} people are viewing this
阅读 {1234|1.2万}
浏览量：{12|13}
来源：新华社 点击：{12|13}次
{12|13}次播放
已有 {12|13} 人浏览
阅读({12|13}) 评论(0)
Posted {3 minutes ago|an hour ago} by Ann
{just now|5m ago}
Updated {23 hours ago|yesterday}
asked {11 months ago|1 year ago}
发布于 {刚刚|3分钟前}
{3小时前|昨天 10:22}更新
Generated at {2026-01-31 23:59:58|2026-02-01 00:00:03}
Page generated on {Sat, 31 Jan 2026 23:59:58 GMT|Sun, 01 Feb 2026 00:00:03 GMT}.
This report was generated {2026-01-31T10:00:00Z|2026-01-31T10:05:00Z}.
Last updated: {January 31, 2026 at 9:58 PM|February 1, 2026 at 10:03 AM}
Server time: {10:00:01|10:00:09}
Prices as of {10:00|10:05} EST
页面生成时间：{2026年1月31日 10:00:01|2026年2月1日 10:00:09}
[a](https://a.example/?{utm_source=x&id=1&b=2|b=2&id=1&utm_medium=y&fbclid=3})
https://a.example/p{|?utm_source=x}
It is{ |\\n}wrapped anew"""

NEWS = """Pro costs ${49|59} a month.
1,234 views · {49|59} €
Views: 12 {49|59} €
Version {2.3.1|2.3.2}
Updated {3.11|3.12}
Last updated 3 minutes ago: {5|4} in stock
Generated at 10:00:01, {5|4} in stock
Last updated 2026-01-31 {1999|2000} units left
Only {5|4} left in stock
Apply by {2026-03-01 17:00|2026-03-01 12:00}
{2026-03-01 17:00:00|2026-03-02 17:00:00}
Deadline updated: {5|6} May
The offer ends in {3|2} hours
New prices apply as of {1|15} May 2026
Up to {10,000|5,000} views
{10,000|5,000} page views per month
{10,000|5,000} views/month
Monthly visits: {10,000|5,000}
Patients may receive {2|4} visitors
Each patient may receive {2|4} visitors.
{2|4} visitors are allowed
每位患者可有{2|4}次访问
The clip got {3|4} million views.
It was built {300|400} years ago.
The plant generated {2000|2010} MWh.
Invoices are generated on {1|5} May 2026.
Orders are processed in {30|90} seconds.
下次更新时间：{1|2}月5日
售价 {49|59} 元
库存 {12|11} 件
请在开赛{30|45}分钟前到场
报名截止：{3|5}天前
每月 {1000|500} 次访问
免费阅读 {3|5} 篇
[a](https://a.example/?id={1|2}&utm_source=x)
It is {safe|not safe}."""


@pytest.mark.parametrize("template", NOISE.split("\n"))
def test_noise_is_no_change(template):
    assert shown(*both(template.replace("\\n", "\n"))) == ""


@pytest.mark.parametrize("template", NEWS.split("\n"))
def test_a_figure_is_a_change(template):
    old, new = template.partition("{")[2].partition("}")[0].split("|")
    *_, gone, come = shown(*both(template)).split("\n")
    assert (gone[0], come[0]) == ("-", "+") and old in gone and new in come


def test_a_row_comes_with_its_section_and_its_tables_head():
    page = "# Shop\n\n## Plans\n\n| Plan | Price |\n|---|---|\n| Free | $0 |\n| Pro | ${} |\n\nEnd."
    assert shown(page.format(49), page.format(59)).split("\n") == [
        "§ Shop > Plans", "  | Plan | Price |", "- | Pro | $49 |", "+ | Pro | $59 |",
    ]  # fmt: skip


def test_a_column_of_views_is_noise_unless_they_are_for_sale():
    table = "| Topic | Views | Note |\n|---|---|---|\n| Tea | {} | {} |"
    assert not shown(table.format(5, "new"), table.format(6, "new"))
    assert shown(table.format(5, "new"), table.format(6, "old"))
    assert shown(table.format(5, "$9"), table.format(6, "$9"))


@pytest.mark.parametrize("filler", ["some more words, ", "这里还有很多字，"])
def test_a_long_sentence_is_cut_to_what_differs(filler):
    text = shown(*(f"{filler * 90}{price}, {filler * 90}" for price in (49, 59)))
    assert len(text) < 240 and "49" in text and "59" in text and text.count("…") == 4


def test_an_edit_beside_an_addition_is_still_cut_to_what_differs():
    long = "and more words " * 90
    text = shown(f"It is {long}49.", f"Hello there.\nIt is {long}59.")
    assert [line[0] + line[-3:] for line in text.split("\n")] == ["+re.", "-49.", "+59."]


def test_a_long_diff_says_what_it_leaves_out():
    old, new = ("\n".join(f"Item {n} is {state}" for n in range(5000)) for state in ("in", "out"))
    text, cut = diff(old, new, Lens(), 200)
    assert cut and len(text) < 240 and text.endswith("more lines")


def test_find_and_ignore_narrow_what_is_compared():
    page = "Free is ${}.\n\nPro is ${}.\n\nTeam price\n\n${}"
    old = page.format(0, 49, 99)
    assert shown(old, page.format(1, 49, 98), find="pro") == ""
    assert shown(old, page.format(1, 59, 98), find="pro").endswith("- Pro is $49.\n+ Pro is $59.")
    assert "+ $98" in shown(old, page.format(1, 59, 98), find="team")
    assert shown(old, "Free is $0.", find="pro").endswith("- Pro is $49.")
    assert shown(old, page.format(1, 49, 99), ignore=[r"free is \S+"]) == ""


def test_a_runaway_pattern_is_an_error(monkeypatch):
    monkeypatch.setattr(noise, "_IGNORE_SECONDS", 0.01)
    with pytest.raises(AdventError, match="took over"):
        shown("a" * 60 + "!", "b", ignore=["(a|aa)+$"])


def test_records_are_matched_by_name_in_any_order():
    def records(*rows):
        return "\n".join(json.dumps({"price": p, "name": n, "views": v}) for n, p, v in rows)

    old = records(("Free", "$0", "1"), ("Pro", "$49", "1"), ("Old", "$5", "1"))
    same = records(("Old", "$5", "2"), ("Pro", "$49", "3"), ("Free", "$0", "4"))
    new = records(("团队", "$99", "1"), ("Pro", "$59", "7"), ("Free", "$0", "1"))
    assert shown(old, same, records=True) == ""
    assert shown(old, new, records=True).split("\n") == [
        "§ 团队 (new)", "+ price: $99", "+ name: 团队",
        "§ Pro", "- price: $49", "+ price: $59",
        "§ Old (removed)", "- price: $5", "- name: Old",
    ]  # fmt: skip


@settings(derandomize=True, max_examples=150, deadline=None)
@given(*[st.lists(st.sampled_from(["Tea. ", "茶。", "$5 ", "\n", "# Up\n", "| a |\n", "b "]))] * 2)
def test_other_words_always_give_a_diff(old, new):
    old, new = "".join(old), "".join(new)
    if "".join(old.split()) != "".join(new.split()):
        assert shown(old, new)
    assert not shown(old, f"{old}\n\n12 views")


PORT = '{"port":"Northhaven","open":true,"berths":{"free":12,"total":42},"fee":1.50}'


def test_json_is_compared_by_value():
    same = (
        '{\n "fee": 1.5, "berths": {"total": 42.0, "free": 12}, "open": true, "port": "Northhaven"}'
    )
    assert shown(PORT, same) == ""
    assert shown(PORT, same.replace("12", "11")) == "- berths.free: 12\n+ berths.free: 11"
    assert shown(PORT, same.replace("12", '"12"')) and shown(PORT, same.replace("true", "1"))
    assert not shown(PORT, same.replace("12", "11"), find="total")
    assert shown(PORT, PORT.replace("12", "11"), find='"free"')


def test_an_item_of_json_is_known_by_its_name():
    ships = [{"id": 7, "tons": 5}, {"id": 9, "tons": 6}]
    more = [{"id": 3, "tons": 1}, *ships]
    assert shown(json.dumps(ships), json.dumps(more)) == "+ [3].id: 3\n+ [3].tons: 1"
    assert shown("[1, 2]", "[2, 1]") and shown('[{"a":1},{"b":2}]', '[{"a":1,"b":2}]')


@needs_shared
def test_the_reported_json():
    before, same, other = (
        (SHARED / f"faults/B130/{name}.json").read_text()
        for name in ("before", "reordered", "changed")
    )
    assert (shown(before, same), shown(before, other)) == (
        "",
        "- berths.free: 12\n+ berths.free: 11",
    )
