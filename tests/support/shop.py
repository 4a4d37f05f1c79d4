"""A shop with a paginated listing, a page for each product, and things that lead astray."""

from tests.support.pages import FILLER
from tests.support.web import Reply

MENU = "<nav><a href=/>Home</a> <a href=/about>About</a> <a href=/collections/mugs>Mugs</a></nav>"


def pager(number, last, link="?page={}"):
    """Numbers only, around the current one."""
    shown = sorted({1, last, *range(max(number - 2, 1), min(number + 2, last) + 1)})
    steps = (f"<b>{n}</b>" if n == number else f'<a href="{link.format(n)}">{n}</a>' for n in shown)
    return f"<p>{' '.join(steps)}</p>"


def cards(numbers, kind="lamp"):
    return "".join(
        f'<li class=card><a href="/products/{kind}-{n}"><img src={n}.png></a>'
        f'<h3><a href="/products/{kind}-{n}">{kind.title()} {n}</a></h3><p class=price>£{n}.50</p>'
        for n in numbers
    )


class Shop:
    """`count` lamps at `/collections/lamps`, ten to a page. Every seventh is sold out."""

    def __init__(self, web, count=100, host="shop.test"):
        self.url, self._count = f"https://{host}/collections/lamps", count
        mugs = f"<title>Mugs</title>{MENU}<h1>Mugs</h1><ul>{cards(range(1, 5), 'mug')}</ul>"
        web.route(f"{host}/collections/mugs", Reply(mugs))
        web.route(
            f"{host}/collections/lamps", lambda v: Reply(self.listing(int(v.query.get("page", 1))))
        )
        web.route(f"{host}/products/*", lambda v: Reply(self.product(v.path.rpartition("/")[2])))

    def listing(self, number):
        listed = cards(range(1, self._count + 1)[10 * (number - 1) : 10 * number])
        more = pager(number, -(-self._count // 10))
        above = f"<title>Lamps</title>{MENU}<main><h1>Lamps</h1><p>{FILLER * 7}</p>"
        return f"{above}<ul>{listed}</ul>{more}"

    def product(self, slug):
        kind, number = slug.split("-")
        name = f"{kind.title()} {number}"
        stock = "<button>Add to basket</button>" if int(number) % 7 else "<p>Sold out</p>"
        return (
            f"<title>{name} | Shop</title>{MENU}<main><h1>{name}</h1>"
            f"<p><del>£200.00</del> <span class=price>£{number}.50</span></p>{stock}"
            f"<p>SKU: {int(number):05}</p><p>{FILLER * 7}</p><ul>{cards(range(5, 9), 'mug')}</ul>"
        )
