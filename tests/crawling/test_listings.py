"""Next pages, products and `outputFile` in a crawl."""

import csv
import json
import os
from pathlib import Path

import pytest
from openpyxl import load_workbook

from tests.crawling.sites import page, sitemap
from tests.support.pages import FILLER
from tests.support.processes import advent_command
from tests.support.shop import Shop, pager
from tests.support.web import Reply

FIGURES = {"select": "tr", "fields": ["a=td", "b=td + td"]}


def table(number, last=100):
    cells = "".join(f"<tr><td>{1000 * number + n}<td>{n * number}.5" for n in range(5))
    rows = cells if number <= 100 else ""
    more = pager(number, max(last, number + 1) if last > 100 else last, "?sort=a&page={}")
    above = f"<title>Rates</title><h1>Rates</h1><p>Page {number}. {FILLER * 7}</p>"
    return f"{above}<table>{rows}</table>{more}"


def figures(site, last):
    site["/rates"] = lambda visit: Reply(table(int(visit.query.get("page", 1)), last))
    return "https://docs.test/rates"


def read_csv(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


def test_a_shop_goes_into_a_workbook_in_one_call(web, crawl):
    shop = Shop(web)
    web.route("shop.test/sitemap.xml", Reply(sitemap("https://shop.test/products/mug-99")))
    reply = crawl(shop.url, format="product", outputFile="lamps.xlsx")
    assert (reply["status"], reply["totalRecords"]) == ("completed", 100)
    assert len(reply["records"]) == 3 and "pages" not in reply and len(json.dumps(reply)) < 1200
    head, *rows = load_workbook(reply["path"]).active.values
    assert head[:6] == ("name", "price", "regularPrice", "currency", "availability", "sku")
    assert rows[0][0] == "Lamp 1"
    assert sorted(row[:6] for row in rows) == sorted(
        (f"Lamp {n}", n + 0.5, 200, "GBP", "InStock" if n % 7 else "OutOfStock", f"{n:05}")
        for n in range(1, 101)
    )
    assert not web.visits("shop.test/*mug*")


def test_products_cost_one_hop_from_every_page_and_come_once(web, crawl):
    shop = Shop(web, count=60)
    listing = shop.listing
    shop.listing = lambda n: listing(n).replace(
        'href="/products/lamp-12"><img', 'href="/products/lamp-1?from=2"><img'
    )
    reply = crawl(shop.url, format="product", maxDepth=1, maxPages=200)
    names = [record["name"] for row in reply["pages"] for record in row["records"]]
    assert sorted(names) == sorted(f"Lamp {n}" for n in range(1, 61))


def test_include_decides_where_it_is_given(web, crawl):
    shop = Shop(web, count=30)
    reply = crawl(shop.url, format="product", include=["/products/lamp-2*"], outputFile="a.jsonl")
    assert reply["totalRecords"] == 11


@pytest.mark.parametrize("asked", [{}, FIGURES])
def test_a_table_of_figures_is_no_trap(site, crawl, asked):
    reply = crawl(figures(site, 100), maxDepth=0, outputFile="rates.csv", **asked)
    assert reply["totalPages"] == 100 and "trap" not in reply.get("skipped", {})
    rows = read_csv(reply["path"])
    if asked:
        assert [row["a"] for row in rows] == [
            f"{1000 * p + n}" for p in range(1, 101) for n in range(5)
        ]
    else:
        assert len(rows) == 100 and any("100004" in row["content"] for row in rows)


@pytest.mark.parametrize("asked", [{}, FIGURES])
def test_next_pages_without_end_stop_once_they_bring_nothing(site, crawl, asked):
    reply = crawl(figures(site, 101) + "?sort=a&page=97", maxDepth=0, maxPages=500, **asked)
    assert reply["status"] == "completed" and 4 < len(site.asked) < 12


def test_a_file_is_refused_before_the_crawl(site, crawl, tmp_path):
    site["/"] = page("Home")
    assert (
        crawl(outputFile="a.pdf")["code"] == crawl(outputDir="a.csv")["code"] == "invalid_argument"
    )
    assert crawl(outputFile="../a.csv")["code"] == "refused" and not site.asked
    first = crawl(outputFile="a.json")
    assert json.loads(Path(first["path"]).read_text(encoding="utf-8"))[0]["title"] == "Home"
    assert "exists" in crawl(outputFile="a.json")["error"] and len(site.asked) == 1
    assert crawl(outputFile="a.json", overwrite=True)["path"] == first["path"]


@pytest.mark.parametrize("edited", [False, True])
def test_a_crawl_that_fails_does_not_pass_for_whole_and_goes_on(web, crawl, tmp_path, edited):
    shop = Shop(web, count=30)
    web.route(
        "shop.test/products/lamp-25", Reply("Rest.", status=429, headers={"Retry-After": "9999"})
    )
    cut = crawl(shop.url, format="product", outputFile="lamps.csv")
    assert cut["status"] == "failed" and cut["path"].endswith("lamps.partial.csv")
    assert len(read_csv(cut["path"])) == cut["totalRecords"] < 30
    assert not (tmp_path / "out/lamps.csv").exists()
    if edited:
        os.utime(cut["path"], (0, 0))
    web.route("shop.test/products/lamp-25", Reply(shop.product("lamp-25")))
    whole = crawl(shop.url, format="product", outputFile="lamps.csv")
    assert whole["resumedPages"] and len(read_csv(whole["path"])) == 30
    assert Path(cut["path"]).exists() == edited


def test_products_do_not_take_pages_out_of_the_library(web, crawl, advent):
    shop = Shop(web, count=10)
    assert crawl(shop.url)["totalPages"] == 2
    assert not crawl(shop.url, format="product").get("gonePages")
    assert advent.web("mugs", engines=["library"])["results"]


def test_o_names_a_file_or_a_folder(web, env, tmp_path):
    shop = Shop(web, count=12)
    done = advent_command(env, "crawl", shop.url, "--format", "product", "-o", tmp_path / "b.csv")
    assert "12 rows" in done.stdout and len(read_csv(tmp_path / "b.csv")) == 12
    advent_command(env, "crawl", shop.url, "-o", tmp_path / "shop.test")
    assert (tmp_path / "shop.test/index.md").exists()
    assert advent_command(env, "crawl", shop.url, "-o", tmp_path / "b.pdf").returncode
