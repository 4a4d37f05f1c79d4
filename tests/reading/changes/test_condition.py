"""`when`."""

import pytest

from advent_spiders.errors import AdventError
from advent_spiders.reading.changes.condition import Condition

RECORD = {
    "price": "£1,039.50",
    "cost": 39.0,
    "stock": "In stock (2)",
    "low": "-3 °C",
    "tags": ["a", "b"],
}
RECORD |= {"availability": "InStock", "none": "", "价格": "39元"}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("price < 40", False),
        ("Price>=1,039.50", True),
        ("price < £2000", True),
        ("cost = 39", True),
        ("cost ≤ 38,99 €", False),
        ("low < 0", True),
        ("low < -5", False),
        ("none < 40", False),
        ("价格 < 40", True),
        ("availability == in stock", True),
        ("availability != 'InStock'", False),
        ('stock contains "in stock"', True),
        ("tags = b", True),
    ],
)
def test_a_comparison(text, holds):
    assert Condition.parse(text, list(RECORD)).holds(RECORD) is holds


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("cheap", "no comparison"),
        ("price =< 40", "no comparison"),
        ("prize < 40", "the fields are price, cost"),
        ("price < cheap", "needs a figure"),
        ("price < 40k", "needs a figure"),
        ("price < 40 and cost > 3", "one comparison"),
    ],
)
def test_a_wrong_one_names_its_cause(text, said):
    with pytest.raises(AdventError, match=said):
        Condition.parse(text, list(RECORD))
