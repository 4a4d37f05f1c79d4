"""A WeChat post's page: an article, a picture or text post, or a notice that it is gone."""

from __future__ import annotations

import html
import re

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.dates import iso_day
from advent_spiders.reading.document import Document
from advent_spiders.reading.html.parsing import parse
from advent_spiders.reading.html.posts import as_html, facts
from advent_spiders.reading.html.tree import body_of, text_of
from advent_spiders.reading.markdown.links import absolute
from advent_spiders.services.dates import CHINA, day_at
from advent_spiders.sites._tree import Tree, first, text_at, value_at

_SEARCH_AGAIN = "Search for its title with the weixin engine, which gives a fresh link or a repost."
_NOTICES = (
    ("删除", "deleted", "Its author deleted this WeChat article", ""),
    ("违规|投诉|屏蔽|侵权|不实|封禁", "removed", "WeChat removed this article", ""),
    ("过期", "expired", "This temporary WeChat link has expired", _SEARCH_AGAIN),
    ("迁移", "moved", "This WeChat account has moved", _SEARCH_AGAIN),
    ("", "unavailable", "WeChat does not show this article", ""),
)
_PLAYERS = ".video_iframe, mpvoice, mp-common-mpaudio, mp-common-videosnap"
_LITERAL = r"""(?:'((?:[^'\\\n]++|\\.)*+)'|"((?:[^"\\\n]++|\\.)*+)")"""
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))")
_PICTURE = re.compile(r"[\[,]\s*+\{\s*+cdn_url:\s*+(?:JsDecode\()?" + _LITERAL)


def read(body: bytes, content_type: str, url: str, include_links: bool) -> Document | None:
    tree = Tree(body, content_type, url)
    root, document = tree.root, tree.document
    # Other scripts on the page use the same names for advertisements.
    data = tree.html.partition("window.cgiDataNew")[2]
    content = first(root, "#js_content")
    if content is None or (data and "rich_media_content" not in content.get("class", "")):
        short = _short_post(tree, data)
        content = body_of(parse(short)) if short else content
    if content is None:
        if notice := text_at(root, ".weui-msg__title, .mesg-block, .global_error_msg"):
            raise _failure(notice)
        return None
    account = text_at(root, "#js_name") or _string(data, "nick_name")
    document.site = account or "微信公众号"
    document.author = document.author or account
    document.date = iso_day(_string(data, "create_time")) or day_at(
        _string(tree.html, "var ct"), CHINA
    )
    if re.search(r"is_pay_subscribe: '1'", data):
        document.warnings.append("This is a paid WeChat article; only its free part was served.")
    if first(content, _PLAYERS) is not None:
        document.warnings.append("The post holds video or sound, which is not read.")
    elif not text_of(content) and not include_links:
        document.warnings.append(
            "The post has no text. includeLinks gives its pictures' addresses."
        )
    if (shared := first(root, "#js_share_source")) is not None:
        document.warnings.append("This only shares another article, of which it shows the start.")
        document.next_url = absolute(url, shared.get("data-url") or shared.get("href", ""))
    title = facts(
        text_at(root, "#activity-name")
        or value_at(root, "meta[property='og:title']", "content")
        or html.unescape(_string(tree.html, "msg_title"))
    )
    if "is_user_title: '0'" in data and "item_show_type: '10'" in data:
        # A text post without a title repeats its whole text as one.
        document.title, title = title[:60], ""
    return tree.write(content, title, include_links, ".code-snippet__line-index")


def _short_post(tree: Tree, data: str) -> str:
    """The HTML of a picture or text post, whose page holds it only in a script."""
    text = _string(data, "content_noencode").replace("\n", "<br>")
    text = text or as_html(html.unescape(_string(tree.html, r"window\.desc")))
    listed = data.partition("picture_page_info_list:")[2].partition("text_page_info:")[0]
    sources = (_unescaped(match) for match in _PICTURE.finditer(listed))
    pictures = [
        f'<p><img alt="图{number}" src="{source.replace(chr(34), "")}"></p>'
        for number, source in enumerate(sources, 1)
    ]
    return "".join([f"<div>{text}</div>", *pictures]) if pictures or text != "<p></p>" else ""


def _string(script: str, name: str) -> str:
    """The first string that a script gives `name`."""
    match = re.search(rf"{name}\s*+[:=]\s*+(?:JsDecode\()?{_LITERAL}", script)
    return _unescaped(match) if match else ""


def _unescaped(literal: re.Match[str]) -> str:
    def character(escape: re.Match[str]) -> str:
        if code := escape[1] or escape[2]:
            return chr(int(code, 16))
        return {"n": "\n", "r": "", "t": " "}.get(escape[3], escape[3])

    text = _ESCAPE.sub(character, literal[1] or literal[2] or "")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _failure(notice: str) -> AdventError:
    notice = notice[:200]
    if "环境异常" in notice:
        return AdventError(Code.BLOCKED, f"WeChat asks for a verification: {notice}")
    reason, message, hint = next(row[1:] for row in _NOTICES if re.search(row[0], notice))
    return AdventError(Code.NOT_FOUND, f"{message}: {notice}", hint, details={"reason": reason})
