"""What of a page a watch sees."""

import re

import pytest

from advent_spiders.reading.changes.diff import diff
from advent_spiders.reading.changes.lens import Lens
from advent_spiders.reading.read import read_variant
from advent_spiders.reading.variant import Variant
from tests.support.pages import FILLER

ARTICLE = f"<main><h1>Kettle</h1><p>{FILLER * 8}</p></main>"
LINKS = "<a href=/a>Teapots</a> <a href=/b>Cups</a> <a href=/c>{Trays|Spoons}</a>"

SEEN = """<title>Kettle{| (recalled)}</title>
<aside><div class=buy>{£49.00|£39.00}</div></aside>
{|<div role=alert>Closed until May</div>}
<div role=alert {hidden|}>Closed until May</div>
<header><div class=banner>Open {daily|on Mondays}</div></header>
<form><button>{Sold out|Add to cart}</button></form>
<input type=submit value="{Ausverkauft|In den Warenkorb}">
<button {disabled|}>Add to cart</button>
<p><a href="/files/prices-{2026|2027}.pdf">Price list</a></p>
<footer><a href="tool-{1.2|1.3}.tar.gz?from=foot">Download</a></footer>
<a download href="/get/{1|2}">Form</a>
<footer><a href=/about>About</a> Call {555 0100|555 0199}</footer>
<span class="price promo">{49|39}</span>
<div class=promo>Now only {$49|$39}</div>
<div class=promo><h2>Audits</h2><p class=promo-text>From {May|June}</p></div>
<div class="plan popular"><a href=/pro>Pro</a> {$49|$39}</div>
<ul class=menu><li>Soup {4|5}<li>Pie 6<li>Tea 2</ul>
<ul><li class=job>Cook<li class=job>Clerk<li class=job>Pilot<li class=job hidden>{Mate|Diver}</ul>
<ul><li class=job>Cook<li class=job>Clerk<li class=job>Pilot<li class=job {|hidden}>Mate</ul>
<p class="md:hidden" hidden>Call {555|556}</p>
<section style="opacity: 0"><h2>Hours</h2><p>From {9|10}</p></section>"""

UNSEEN = f"""<nav>{LINKS}</nav>
<footer>{LINKS}</footer>
<div class=related-posts><h3>More</h3>{LINKS}</div>
<div class=ad>Boots at {{20|30}}% off</div>
<div><a rel=sponsored href=//ads.example/c>Try {{Acme|Apex}}</a></div>
<p><a href="/story?session={{1|2}}">The story</a> <a href="//{{a|b}}.example">Partner</a></p>
<p><img src="/hero-{{1|2}}.jpg" alt="A kettle"></p>
<input type=hidden name=csrf value={{a1|b2}}><script>nonce = {{1|2}}</script>
<p style="display: none">Build {{1|2}}</p>"""


def shown(template, page=ARTICLE, **variant):
    def view(n):
        html = re.sub(r"\{(.*?)\}", lambda m: m[1].split("|")[n], template) + page
        asked = Variant(watched=True, **variant)
        return read_variant(
            html.encode(), "text/html; charset=utf-8", "https://a.example/", asked
        ).view

    return diff(view(0), view(1), Lens(), 4000)[0]


@pytest.mark.parametrize("template", SEEN.split("\n"))
def test_a_visitor_sees(template):
    assert shown(template)


@pytest.mark.parametrize("template", UNSEEN.split("\n"))
def test_navigation_adverts_and_markup_are_no_change(template):
    assert shown(template) == ""


def test_small_ads_and_teasers_are_the_content_of_their_own_page():
    assert shown(f"<div class=trending>{LINKS}</div>", "<h1>News</h1>")
    ads = "<div class=ad>A bicycle, hardly used, for {50|40}</div>" * 5
    assert shown(ads, "<h1>For sale</h1>")


def test_full_keeps_navigation_and_a_part_keeps_its_button():
    assert "Spoons" in shown(f"<nav>{LINKS}</nav>", format="full")
    assert shown("<div id=buy>£49 <button>{Sold out|Buy}</button></div>", select="#buy")
    assert not shown("<div id=buy>£49 <button>Buy</button></div><p>{a|b}", select="#buy")
