"""`pages`, `format: product`, and the formats of `outputFile`."""

import csv
import json
import time

import pytest
from openpyxl import load_workbook

from advent_spiders.calls.call import Call
from tests.support.pages import FILLER, article
from tests.support.processes import advent_command, scrapy_crawl
from tests.support.shop import Shop, pager
from tests.support.web import Reply

CARDS = {"select": ".card", "fields": ["name=h3", "price=.price"]}
LAMP = "https://shop.test/products/lamp-{}"


@pytest.fixture
def shop(web):
    return Shop(web, count=45)


def serve(web, pages):
    """Each page's markup, under a pager."""
    last = len(pages)

    def respond(visit):
        number = int(visit.query.get("page", 1))
        page = pages[number - 1]
        return page if isinstance(page, Reply) else Reply(page + pager(number, last))

    web.route("list.test/*", respond)
    return "https://list.test/all"


def rows(*names):
    return "".join(f"<p class=row>{name}</p>" for name in names) + f"<p>{FILLER * 3}</p>"


def sheet(path):
    return list(load_workbook(path).active.values)


def test_records_are_joined_and_the_reply_says_how_to_go_on(shop, advent):
    some = advent.get_page(shop.url, pages=3, **CARDS)
    assert (some["totalPages"], some["totalRecords"]) == (3, 30)
    assert "nextUrl" in some["ended"] and some["nextUrl"] == f"{shop.url}?page=4"
    rest = advent.get_page(some["nextUrl"], pages=50, **CARDS)
    assert rest["ended"] == "The last page was read." and "nextUrl" not in rest
    names = [record["name"] for record in some["records"] + rest["records"]]
    assert names == [f"Lamp {n}" for n in range(1, 46)]
    assert advent.get_page(some["refid"], offset=29)["records"][0]["name"] == "Lamp 30"


def test_text_is_joined_without_what_every_page_repeats(web, advent):
    parts = [f"Part {name}. {FILLER * 2}" for name in ("one", "two", "three")]
    url = serve(
        web, [article(f"Intro. {FILLER}", part, "Thanks for reading this.") for part in parts]
    )
    whole = advent.get_page(url, pages=9)
    assert [
        whole["content"].count(each) for each in ("# A page", "Intro.", *map(str.strip, parts))
    ] == [1] * 5
    found = advent.get_page(whole["refid"], find="Part three")["matches"][0]["hits"][0]
    assert whole["content"][found["startChar"] : found["endChar"]] == "Part three"
    assert "Part two" not in advent.get_page(url)["content"]
    hits = advent.web("intro committee", engines=["library"])["results"]
    assert whole["refid"] not in [hit["refid"] for hit in hits]


def test_selected_elements_are_counted_across_pages(web, advent):
    url = serve(web, [rows("Ash", "Birch"), rows("Cedar", "Dogwood")])
    reply = advent.get_page(url, pages=2, select=".row", offset=2)
    assert (reply["totalElements"], reply["content"]) == (4, "Cedar\n\nDogwood")


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ([("Pinned", "Ash"), ("Pinned", "Birch"), ("Birch", "Cedar")], "Pinned Ash Birch Cedar"),
        ([("10", "20"), ("20", "30")], "10 20 20 30"),
        ([("Open", "Open", "Shut"), ("Shut", "Open")], "Open Open Shut Shut Open"),
        ([("Ash", "Birch"), ("Ash", "Birch"), ("Cedar",)], "Ash Birch"),
    ],
)
def test_a_repeat_goes_and_an_equal_row_stays(web, advent, pages, expected):
    url = serve(web, [rows(*names) for names in pages])
    reply = advent.get_page(url, pages=9, select=".row", fields=["name=::text"])
    assert " ".join(record["name"] for record in reply["records"]) == expected


def test_a_page_that_fails_costs_none_before_it(web, advent):
    url = serve(web, [rows("Ash"), rows("Birch"), Reply("No.", status=500), rows("Dogwood")])
    reply = advent.get_page(url, pages=9, select=".row", fields=["name=::text"])
    assert (reply["totalRecords"], reply["nextUrl"]) == (2, f"{url}?page=3")
    assert "Page 3 could not be read" in reply["ended"] and "missing" in reply["warnings"][0]


def test_an_agent_has_fifty_pages_and_the_time_of_one_call(web, advent):
    url = serve(web, [rows(f"Row {n}") for n in range(60)])
    asked = {"url": url, "pages": 99, "select": ".row", "fields": ["name=::text"]}
    hurried = Call(deadline=time.monotonic() + 4, waits=False)
    advent.get_page(**asked | {"pages": 1})
    assert "time ran out" in advent.api.call("get_page", asked, hurried).data["ended"]
    unhurried = Call(deadline=time.monotonic() + 150, waits=False)
    reply = advent.api.call("get_page", asked, unhurried).data
    assert reply["totalPages"] == 50 and "lowered to 50" in reply["warnings"][0]
    assert advent.api.get_page(**asked).total_pages == 60


@pytest.mark.parametrize(
    "more", [{"url": "0123456789ab"}, {"format": "product"}, {"archive": True}]
)
def test_what_cannot_be_joined_is_refused(shop, advent, more):
    assert advent.get_page(**{"url": shop.url, "pages": 2} | more)["code"] == "invalid_argument"


def test_a_product_and_a_page_that_is_none(shop, advent):
    assert advent.get_page(LAMP.format(7), format="product")["product"] == {
        "name": "Lamp 7",
        "price": 7.5,
        "regularPrice": 200,
        "currency": "GBP",
        "availability": "OutOfStock",
        "sku": "00007",
    }
    listing = advent.get_page(shop.url, format="product")
    assert "product" not in listing and "crawl" in listing["hint"]


def test_pages_go_to_a_workbook_and_the_reply_is_short(shop, advent):
    reply = advent.get_page(shop.url, pages=9, outputFile="lamps.xlsx", **CARDS)
    assert (reply["totalRecords"], len(reply["records"]), reply["totalPages"]) == (45, 3, 5)
    assert len(json.dumps(reply)) < 700
    head, *cells = sheet(reply["path"])
    assert head[:3] == ("name", "price", "pageUrl") and len(cells) == 45
    assert cells[44][:3] == ("Lamp 45", 45.5, f"{shop.url}?page=5")


def test_in_a_workbook_text_stays_text(web, advent):
    texts = ["=1+1", "+44 20 7946", "007", "1e5", "#N/A", "2024-01-02", "12", "$1.299", "a\x0bb"]
    url = serve(web, [rows(*texts, "1.299,00 €", "字" * 40_000)])
    reply = advent.get_page(url, select=".row", fields=["v=::text"], outputFile="t.XLSX")
    *cells, price, long = [row[0] for row in load_workbook(reply["path"]).active][1:]
    assert [(c.value, c.data_type) for c in cells] == [(t.replace("\x0b", ""), "s") for t in texts]
    assert (price.value, "€" in price.number_format) == (1299, True)
    assert len(long.value) == 32_767 and len(json.dumps(reply)) < 1000


def test_several_pages_make_the_file_that_is_named(shop, advent):
    urls = [LAMP.format(1), "https://shop.test/gone", LAMP.format(2)]

    def written(name):
        return advent.call("get_page", urls=urls, format="product", outputFile=name)["path"]

    with open(written("p.csv"), encoding="utf-8-sig", newline="") as file:  # noqa: PTH123
        table = list(csv.DictReader(file))
    assert [(row["name"], bool(row["error"])) for row in table] == [
        ("Lamp 1", False),
        ("", True),
        ("Lamp 2", False),
    ]
    assert [row[1] for row in sheet(written("p.xlsx"))] == ["price", 1.5, None, 2.5]
    with open(written("p.jsonl"), encoding="utf-8") as file:  # noqa: PTH123
        assert [json.loads(line).get("sku") for line in file] == ["00001", None, "00002"]
    with open(written("p.md"), encoding="utf-8") as file:  # noqa: PTH123
        assert "| Lamp 2 | 2.5 |" in file.read()


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.html", "a.png", "a.xls"])
def test_a_name_that_would_lie_is_refused(shop, advent, tmp_path, name):
    for where in ({"url": LAMP.format(1)}, {"urls": [LAMP.format(1), LAMP.format(2)]}):
        assert advent.call("get_page", outputFile=name, **where)["code"] == "invalid_argument"
    assert not list(tmp_path.glob("out/*"))


def test_a_page_of_prose_is_one_row_and_markup_keeps_its_ending(shop, advent):
    head, row = sheet(advent.get_page(LAMP.format(1), outputFile="a.xlsx")["path"])
    assert FILLER in row[head.index("content")]
    assert advent.get_page(LAMP.format(1), format="html", outputFile="a.html")["size"]


def test_the_command_line_and_scrapy_write_workbooks(shop, env, tmp_path):
    asked = ["--pages", "9", "--select", ".card", "--fields", "name=h3", "-o", tmp_path / "a.xlsx"]
    assert advent_command(env, "get", shop.url, *asked).returncode == 0
    assert len(sheet(tmp_path / "a.xlsx")) == 46
    scrapy_crawl(env, "page", "-O", tmp_path / "b.xlsx", url=LAMP.format(3), format="product")
    assert sheet(tmp_path / "b.xlsx")[1][:2] == ("Lamp 3", 3.5)
