"""Whether a page plainly has more than it shows. The browser presses by the same labels."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from advent_spiders.reading.html.tree import Element, Look, is_within, looks, text_of

# These three are JavaScript's patterns too. Each matches a whole label, in any letter case.
_EDGE = r"[^a-z0-9\u4e00-\u9fff]{0,6}"
_COUNT = r"(?: ?[(（][^)）]{1,24}[)）])?"
MORE = (
    rf"^{_EDGE}(?:(?:(?:click|tap|scroll)(?: here| down)? (?:to|for) )?"
    r"(?:load|show|see|view|display)(?: the)?(?: [\d,]+)? "
    r"(?:more|older|earlier|previous|additional|remaining|next(?= \d)|(?<=load )next)"
    r"(?: [\w,]+){0,3}|load (?:all|the rest)(?: \w+){0,2}"
    r"|scroll(?: down)? for more(?: \w+)?|(?:\d+ )?(?:more|older) "
    r"(?:results|items|posts|stories|articles|products|comments|replies|reviews|news|jobs)"
    r"|(?:点击|點擊|点此|继续|繼續|[上下]拉|[上下]滑|滚动)?"
    r"(?:加载|加載|载入|載入|查看|显示|顯示|展开|展開|浏览)"
    rf"(?:更多|更早|剩余|余下|其余|(?<=[载載入])下一[页頁])"
    rf"[\u4e00-\u9fff\d ]{{0,8}}){_COUNT}{_EDGE}$"
)
BARE_MORE = (
    rf"^{_EDGE}(?:more|read more|continue reading|(?:show|see|view|expand) all(?: \w+){{0,2}}"
    rf"|更多[\u4e00-\u9fff]{{0,2}}|展[开開]"
    rf"|(?:展[开開]|阅读|閱讀|查看|显示)+全[文部][\u4e00-\u9fff\d ]{{0,8}})"
    rf"{_COUNT}{_EDGE}$"
)
"""A menu may be called this too, so it is pressed but is no sign of more."""
COSTS = (
    r"\b(?:buy|cart|basket|checkout|purchase|pay|subscribe|upgrade|premium|credits?|sign|log ?in"
    r"|app)\b|[$€£¥￥]|购|購|付|会员|會員|登录|登入|订阅|訂閱|下载|金币|积分|\d ?元"
)

_MORE, _COSTS = re.compile(MORE, re.IGNORECASE), re.compile(COSTS, re.IGNORECASE)
# Apart, since a pattern that starts with a fixed text is found many times faster.
_KEY_WORDS = [re.compile(word) for word in ("ore(?<=[\\s\0][mM]ore)", "MORE", "lder ", "更多")]
_TEXTS = etree.XPath("descendant::text()", smart_strings=False)
_LOADS = re.compile(r"load|[载載]", re.IGNORECASE)
# What these open is in the page already, or is no part of its content.
_ASIDE = re.compile(r"filter|option|detail|info|about|categor|tag|详情|信息|介绍", re.IGNORECASE)
_LEAST_ROWS, _REACH = 3, 4

Offer = tuple[str, list[str]]  # a control's label, and words from each of the rows before it


def offers_of_more(body: Element) -> list[Offer]:
    """The controls that load more of the list before them."""
    if not any(map(_MORE.match, _labels(body))):
        return []
    controls = (
        (control, label)
        for control in body.iter("button", "a", "div", "span", "p", "li", "input")
        if not len(control) or control.tag in ("button", "a")
        if len(label := text_of(control) or control.get("value", "")) < 60 and _MORE.match(label)
    )
    return [
        (label, [_letters(max(map(str, row.itertext()), key=len))[:40] for row in rows[-10:]])
        for control, label in islice(controls, 50)
        if _loads_here(control, label) and (rows := _rows_before(control))
    ]


def offered_after(text: str, offers: list[Offer]) -> str:
    """The label of the first whose rows are in `text`."""
    words = _letters(text) if offers else ""
    found = (label for label, rows in offers if 2 * sum(row in words for row in rows) > len(rows))
    return next(found, "")


def _labels(body: Element) -> Iterator[str]:
    """Texts that may be such a control's, found without a look at each element."""
    text = "\0".join(["", *_TEXTS(body), *(field.get("value", "") for field in body.iter("input"))])
    for at in (found.start() for word in _KEY_WORDS for found in word.finditer(text)):
        before = text[max(at - 200, 0) : at].rpartition("\0")[2]
        yield " ".join((before + text[at : at + 200].partition("\0")[0]).split())


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _loads_here(control: Element, label: str) -> bool:
    around = [control, *islice(control.iterancestors(), _REACH)]
    for each in around:
        marks = {*each.keys(), *each.get("class", "").split()}
        if looks(each, Look.HIDDEN) or marks & {"disabled", "aria-expanded"}:
            return False
    if _COSTS.search(label) or _ASIDE.search(label) or any(e.tag == "template" for e in around):
        return False
    href = next((each.get("href", "") for each in around if each.tag == "a"), "")
    stays = not href or href.startswith(("#", "javascript:"))
    return stays or bool(_LOADS.search(label))


def _rows_before(control: Element) -> list[Element]:
    """The repeated blocks that end just before `control`."""
    for node in (control, *islice(control.iterancestors(), _REACH)):
        earlier = [e for e in node.itersiblings(preceding=True) if _has_text(e)][::-1]
        if not earlier:
            continue
        groups = [earlier]
        for last in earlier[-2:]:  # a line such as "10 of 80" may stand between
            for _ in range(_REACH):
                groups.append(children := [e for e in last if _has_text(e)])
                last = max(children, key=lambda e: len(text_of(e)), default=last)
        for group in filter(None, groups):
            kinds = [(e.tag, *e.get("class", "").split()[:1]) for e in group]
            kind, count = Counter(kinds).most_common(1)[0]
            is_prose = kind == ("p",) and not _LOADS.search(text_of(control))
            is_code = is_within(group[0], "pre", "code")
            if count >= _LEAST_ROWS and kind in kinds[-2:] and not (is_prose or is_code):
                return [e for e, its in zip(group, kinds, strict=True) if its == kind]
        break
    return []


def _has_text(element: Element) -> bool:
    return element.tag not in ("script", "style", "template") and bool(text_of(element))
