"""What a second request shows to be noise. `{a|b|c}` is the old, the new and the second text."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advent_spiders.reading.changes.condition import Condition
from advent_spiders.reading.changes.diff import diff
from advent_spiders.reading.changes.lens import Lens
from advent_spiders.reading.changes.moving import settled

PAGE = (
    "# Harbour\n\nThe office is open from nine to five.\n\n{}\n\nBoats must show a light at night."
)

MOVING = """Zugriffe: {998|1.204|1.205}
{998|1 204|1 205} visites
Вы посетитель номер {100|101|102}.
アクセス{100|131|132}回
{7|8|9}
Page generated in {0.023|0.1|0.07} seconds
Es ist {Sonntag, 31. Mai|Montag, 1. Juni|Montag, 1. Juni} 2026, {23:59:58|00:10:03|00:10:04} Uhr
Heure : {31/01/2026 à 09:00:00|01/02/2026 à 10:10:03|01/02/2026 à 10:10:05}
{11:59:58 PM|12:10:03 AM|12:10:04 AM} in port
Läuft seit {1 Tag 3 Std 4 Min 5 Sek|2 Tage 1 Std 9 Min 7 Sek|2 Tage 1 Std 9 Min 8 Sek}
Anfrage {a3f9-77c1|a3bb-01c1|9d02-4e55} bearbeitet
[Tides](https://a.example/t.pdf?sig={Qx1a|Zk9b|Mm3c}&n=1)
{Haste makes waste.|A stitch in time saves nine.|Look before you leap.}
Our tip for the day, from the harbour master: {tie up well|mind the gap|wear a vest}
{Red buoys\\n\\nGreen buoys|Old ropes|New sails\\n\\nTall masts\\n\\nDeep keels}
{|Have you seen our shop?|}
{Have you seen our shop?||Have you seen our shop?}"""

NEWS = """Preis {49|39|39} € · Zugriffe {1|2|3}
Zugriffe {1|2|3} · {offen|geschlossen|geschlossen}
Zugriffe: {1|2|3}{ Geschlossen||}
{10:00:00|10:10:03|10:10:04}\\n\\nFerry at {14:00|15:00|15:00}
{|Closed today.\\n\\n|Closed today.\\n\\n}Zugriffe: {1|2|3}
{Closed today.\\n\\n||}Zugriffe: {1|2|3}
{Haste makes waste.|Time saves nine.|Look before you leap.}{|\\n\\nClosed.|\\n\\nClosed.}
{|Closed since 9, seen by 2 people|Closed since 9, seen by 3 people}"""


def three(template):
    template = template.replace("\\n", "\n")
    pick = lambda n: re.sub(r"\{(.*?)\}", lambda m: m[1].split("|")[n], template, flags=re.S)  # noqa: E731
    return [PAGE.format(pick(n)) for n in range(3)]


def shown(old, new, again, **lens):
    return diff(old, settled(old, new, again, Lens(**lens)), Lens(**lens), 4000)[0]


@pytest.mark.parametrize("template", MOVING.split("\n"))
def test_what_differs_again_is_noise(template):
    old, new, again = three(template)
    assert shown(old, new, new) and not shown(old, new, again)


@pytest.mark.parametrize("template", NEWS.split("\n"))
def test_a_change_beside_noise_is_shown(template):
    assert shown(*three(template))


def test_a_change_that_wavered_is_shown_once_it_stays():
    old, new, again = three("It is ${49|39|49}.\n\nIt is {open|shut|shut}.")
    kept = settled(old, new, again, Lens())
    assert "39" not in shown(old, new, again) and shown(kept, new, new).endswith("+ It is $39.")


def test_a_second_answer_with_nothing_in_common_hides_nothing():
    old, new, _ = three("It is ${49|39|}.")
    assert shown(old, new, "Too many requests") and shown("$49", "$39", "$38")


def test_a_value_of_json_or_of_a_record_may_move():
    old, new, again = (
        json.dumps({"name": "Tea", "price": price, "trace": trace})
        for price, trace in (("49", "a1"), ("39", "b2"), ("39", "c3"))
    )
    assert shown(old, new, again) == '- price: "49"\n+ price: "39"'
    assert shown(old, new, again, records=True) == "§ Tea\n- price: 49\n+ price: 39"
    again = again.replace("39", "38")
    assert not shown(old, new, again, records=True)
    assert shown(old, new, again, records=True, when=Condition("price", "<", 40))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(*[st.lists(st.sampled_from(["Tea 1", "Tea 2", "茶。", "$5", "# Up", "| a |"]))] * 3)
def test_a_line_that_came_and_stays_is_never_noise(old, new, again):
    texts = (
        "\n".join(lines) for lines in (old, [*new, "We are closed"], [*again, "We are closed"])
    )
    assert "We are closed" in settled(*texts, Lens())
