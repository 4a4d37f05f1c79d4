"""A job's workbooks, JSON lists and products."""

import json

import pytest
from openpyxl import load_workbook

from tests.support.shop import Shop
from tests.support.web import Reply

LAMPS = 'urls = ["https://shop.test/products/lamp-1", "https://shop.test/products/lamp-2"]'


def job(output, more=LAMPS):
    return f'name = "j"\nformat = "product"\nappend = true\noutput = "{output}"\n{more}'


@pytest.fixture(autouse=True)
def shop(web):
    return Shop(web, count=12)


def test_a_workbook_is_appended_to_until_a_person_saves_it(batch):
    path = batch.folder / "out.xlsx"
    for _ in range(2):
        assert batch.run(job("out.xlsx"))[0]["rows"] == 2
    book = load_workbook(path)
    assert [row[1] for row in book.active.values] == ["price", 1.5, 2.5, 1.5, 2.5]
    assert [row[5] for row in book.active.values][1] == "00001"
    book.create_sheet("Notes")["A1"] = "Mine"
    book.save(path)
    saved = path.read_bytes()
    assert "nothing is appended" in batch.run()[0]["error"] and path.read_bytes() == saved


@pytest.mark.parametrize("earlier", ["", "[]", '[\r\n {"name": "Old"}\r\n]\r\n'])
def test_a_json_list_stays_one(batch, earlier):
    path = batch.folder / "out.json"
    path.write_bytes(earlier.encode())
    batch.run(job("out.json"))
    batch.run()
    names = [row["name"] for row in json.loads(path.read_bytes())]
    assert names == ["Old"] * ("Old" in earlier) + ["Lamp 1", "Lamp 2"] * 2


@pytest.mark.parametrize("name", ["out.json", "out.xlsx"])
def test_another_file_under_the_name_is_left_alone(batch, name):
    (batch.folder / name).write_bytes(b'{"mine": []}')
    assert batch.run(job(name))[0]["status"] == "failed"
    assert (batch.folder / name).read_bytes() == b'{"mine": []}'


def test_a_crawl_counts_the_rows_of_its_file(batch, shop):
    assert batch.run(job("out.csv", f'crawl = "{shop.url}"'))[0]["rows"] == 12
    assert len(batch.folder.joinpath("out.csv").read_bytes().splitlines()) == 13


def test_a_table_may_ask_for_a_product(batch):
    table = '{ url = "https://shop.test/products/lamp-3", format = "product" }'
    batch.run(f'name = "j"\noutput = "out.xlsx"\nurls = [{table}]')
    assert list(load_workbook(batch.folder / "out.xlsx").active.values)[1][:2] == ("Lamp 3", 3.5)


def test_a_watched_listing_loses_no_record_to_a_page_that_fails(web, batch, shop):
    asked = f'url = "{shop.url}"\npages = 5\nselect = ".card"\nfields = "name=h3,price=.price"'
    assert batch.run(f'name = "j"\nchanges = true\noutput = "o.jsonl"\n{asked}')[0]["rows"] == 1
    listing = shop.listing
    shop.listing = lambda n: listing(n) if n == 1 else "<title>Lamps</title><p>Back soon.</p>"
    assert batch.run()[0]["rows"] == 0
    web.route("shop.test/collections/lamps", lambda v: Reply("No.", 500) if v.query else listing(1))
    assert batch.run()[0]["rows"] == 0
    web.route(
        "shop.test/collections/lamps",
        lambda v: listing(int(v.query.get("page", 1))).replace("£12.50", "£9.50"),
    )
    assert batch.run()[0]["rows"] == 1
    last = json.loads((batch.folder / "o.jsonl").read_text(encoding="utf-8").splitlines()[-1])
    assert last["diff"] == "§ Lamp 12\n- price: £12.50\n+ price: £9.50"
