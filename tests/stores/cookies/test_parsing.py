"""Cookie files that were damaged or copied from a chat."""

from advent_spiders.stores.cookies.parsing import parse_pasted

ROW = ".example.org\tTRUE\t/\tTRUE\t{}\t{}\tabc\n"
MALFORMED = ["Cookies left out: 1 malformed."]


def test_a_row_that_cannot_be_read_is_not_dropped_in_silence():
    text = "# Netscape\n\n" + ROW.format(0, "sid") + ROW.format("2,000,000,000", "token")
    [cookie], notes = parse_pasted(text, "example.org")
    assert (cookie.name, cookie.value, notes) == ("sid", "abc", MALFORMED)


def test_json_in_a_code_fence_and_a_cookie_without_a_name():
    text = '```json\n[{"name": "sid", "value": "abc"}, {"name": null, "value": "x"}]\n```'
    [cookie], notes = parse_pasted(text, "example.org")
    assert (cookie.name, cookie.value, notes) == ("sid", "abc", MALFORMED)
