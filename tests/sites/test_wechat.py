import pytest

from tests.sites.recorded import assert_expected, serve, whole
from tests.support.shared import capture
from tests.support.web import Reply

URL = "https://mp.weixin.qq.com/s/abc"
LINK = "https://weixin.sogou.com/link?url=abc&type=2"
ARTICLE = """<h1 id="activity-name"> 茶事 </h1><a id="js_name">茶号</a>
<div id="js_content" class="rich_media_content" style="visibility: hidden">
<p>遇到环境异常怎么办？该内容已被发布者删除吗？</p></div><p>微信扫一扫</p>
<script>var ct = "1704040000";</script>"""
PICTURES = r"""<meta property="og:title" content="两张图"><p>微信扫一扫</p>
<script>var ad = {nick_name: '微信广告'}; window.cgiDataNew = {nick_name: JsDecode('茶号'),
content_noencode: JsDecode('第一行\x0a\x3ca\x3eit\'s\x3c/a\x3e \x26lt;b\x26gt; \ud83c\udf75'),
create_time: JsDecode('2025-12-18 17:13'), picture_page_info_list: [
{cdn_url: JsDecode('https://pic.example/1?a=1\x26amp;b=2'), watermark_info: {cdn_url: 'x'}},
{cdn_url: JsDecode('https://pic.example/2')}]}</script>"""


def test_an_article(web, advent):
    web.route("mp.weixin.qq.com/s/abc", ARTICLE)
    page = advent.get_page(URL)
    assert page["content"] == "# 茶事\n\n遇到环境异常怎么办？该内容已被发布者删除吗？"
    assert (page["author"], page["date"]) == ("茶号", "2024-01-01")
    assert "MicroMessenger" in web.seen[0].headers["User-Agent"]


def test_a_picture_post(web, advent):
    web.route("mp.weixin.qq.com/s/abc", PICTURES)
    page = advent.get_page(URL, includeLinks=True)
    assert page["content"] == (
        "# 两张图\n\n第一行\nit's \\<b> 🍵\n\n"
        "![图1](https://pic.example/1?a=1&b=2)\n\n![图2](https://pic.example/2)"
    )
    assert (page["site"], page["date"]) == ("茶号", "2025-12-18")


@pytest.mark.parametrize(
    ("name", "notice", "reason"),
    [
        ("deleted", "该内容已被发布者删除", "deleted"),
        ("removed-violation", "此内容因违规无法查看", "removed"),
        ("unavailable", "该内容暂时无法查看", "unavailable"),
        ("link-expired", "链接已过期", "expired"),
    ],
)
@pytest.mark.parametrize("recorded", [False, True])
def test_the_ways_of_being_gone(web, advent, name, notice, reason, recorded):
    web.route("mp.weixin.qq.com/s/abc", f'<h2 class="weui-msg__title">{notice}</h2>')
    page = advent.get_page(serve(web, f"wechat/{name}.html") if recorded else URL)
    assert (page["code"], page["reason"]) == ("not_found", reason)
    assert notice in page["error"]


def test_a_verification_page_is_a_block(web, advent):
    web.route("mp.weixin.qq.com/s/abc", Reply.redirect("/mp/wappoc_appmsgcaptcha?poc_token=1"))
    web.route("mp.weixin.qq.com/mp/*", "<h2>环境异常</h2>")
    assert advent.get_page(URL)["code"] == "blocked"


def test_a_sogou_link_is_opened_with_a_visitor_s_cookies(web, advent):
    script = "<script>url += 'https://mp.weixin.q@q.com/s?src=11'; url += '&timestamp=5';</script>"
    web.route("weixin.sogou.com/", Reply("<p>搜狗</p>", headers={"Set-Cookie": "SNUID=visitor"}))
    web.route("weixin.sogou.com/link", script)
    web.route("mp.weixin.qq.com/s", ARTICLE)
    page = advent.get_page(LINK)
    assert (page["title"], page["url"]) == ("茶事", "https://mp.weixin.qq.com/s?src=11&timestamp=5")
    (link,) = web.visits("weixin.sogou.com/link")
    assert (link.cookies, link.headers["Referer"]) == (
        {"SNUID": "visitor"},
        "https://weixin.sogou.com/",
    )


@pytest.mark.parametrize(
    ("reply", "code"),
    [(Reply.redirect("/antispider/?from=x"), "blocked"), ("<p></p>", "not_found")],
)
def test_a_sogou_link_that_does_not_open(web, advent, reply, code):
    web.route("weixin.sogou.com/link", reply)
    assert advent.get_page(LINK)["code"] == code
    assert len(web.visits("weixin.sogou.com/link")) == 1


def test_a_recorded_sogou_link(web, advent):
    web.route("weixin.sogou.com/link", capture("engines/weixin/link-2020-09.html"))
    web.route("mp.weixin.qq.com/s", ARTICLE)
    assert "&timestamp=" in advent.get_page(LINK)["url"]


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("wechat/article-full-size.html", "2025-11-10"),
        ("wechat/article-newsletter.html", "2025-11-11"),
        ("wechat/picture-post.html", "2025-12-18"),
        ("wechat/text-post.html", "2021-09-30"),
    ],
)
def test_recorded_posts(web, advent, name, date):
    page = whole(advent, serve(web, name))
    assert_expected(page, name)
    assert page["date"] == date
