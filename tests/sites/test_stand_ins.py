"""What is not the thing asked for does not pass as it, and nothing goes in silence."""

import json

import pytest

from tests.sites.recorded import warned
from tests.support.web import Reply

NOTICE = "<title>Notice</title><p>" + "This page is being looked after for a while. " * 20
WIKI = '<meta name="generator" content="MediaWiki 1.43"><body>{}<div id="mw-content-text">{}</div>'
CSDN = "blog.csdn.net/tea/article/details/1"


def test_an_article_that_leads_to_the_front_page_is_gone(web, advent):
    web.route(CSDN, Reply("", 302, headers={"Location": "https://www.csdn.net/"}))
    web.route("www.csdn.net/", NOTICE)
    page = advent.get_page(CSDN)
    assert page["code"] == "not_found" and "https://www.csdn.net/" in page["error"]


@pytest.mark.parametrize("url", [CSDN, "mp.weixin.qq.com/s/abc", "superuser.com/q/5"])
def test_a_page_of_another_layout_is_flagged(web, advent, url):
    web.route(url, NOTICE)
    assert "may be a notice" in warned(advent.get_page(url))


def test_a_notice_is_not_a_paper_s_pdf(web, advent):
    web.route("arxiv.org/pdf/2401.12345", NOTICE)
    web.route("arxiv.org/abs/2401.12345", "<p>We withdraw this paper.</p>")
    page = advent.get_page("2401.12345")
    assert page["via"] == "arxiv-abstract" and "only the abstract" in warned(page)


@pytest.mark.parametrize("path", ["a/9", "questions/5/tea/9"])
def test_a_deleted_answer_is_named(web, advent, path):
    notice = '<aside class="js-post-notice">Closed as a duplicate.</aside>'
    asked = f'<div id="question">{notice}<div class="js-post-body">{NOTICE[21:]}</div></div>'
    web.route("superuser.com/*", asked)
    page = advent.get_page(f"superuser.com/{path}")
    assert "answer 9 is not among" in warned(page) and "as a duplicate" in page["content"]


def test_a_pointer_is_not_the_file(web, advent):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n"
    web.route("raw.githubusercontent.com/*", Reply(pointer, 200, "text/plain"))
    assert "LFS pointer" in warned(advent.get_page("github.com/tea/pot/blob/main/data.csv"))


def test_a_wiki_s_missing_withheld_and_redirected_pages(web, advent):
    for name, code in (("noarticletext", "not_found"), ("permissions-errors", "login_required")):
        web.route(f"wiki.test/{name}", WIKI.format("", f'<div class="{name}">No text.</div>'))
        assert advent.get_page(f"wiki.test/{name}")["code"] == code
    moved = '<span class="mw-redirectedfrom">(From <a>Oolong</a>)</span>'
    web.route("wiki.test/Oolong", WIKI.format(moved, '<div class="ambox">Outdated.</div>Tea.'))
    page = advent.get_page("wiki.test/Oolong")
    assert "Oolong" in warned(page) and "Outdated." in page["content"]


def test_another_video_is_flagged(web, advent):
    web.route(
        "api.bilibili.com/x/web-interface/wbi/view", {"code": 0, "data": {"title": "茶", "cid": 1}}
    )
    web.route("api.bilibili.com/x/player/wbi/v2", {"code": 0, "data": {"cid": 2}})
    assert "another video" in warned(advent.get_page("www.bilibili.com/video/av1"))


@pytest.mark.parametrize(
    ("content", "words"),
    [('<img data-src="a.png">', "no text"), ("<p>听</p><mpvoice></mpvoice>", "video or sound")],
)
def test_what_a_wechat_post_holds_besides_text(web, advent, content, words):
    web.route("mp.weixin.qq.com/s/abc", f'{NOTICE}<div id="js_content">{content}</div>')
    assert words in warned(advent.get_page("mp.weixin.qq.com/s/abc"))


def test_a_poll_s_votes(web, advent):
    poll = {"options": [{"html": "Green", "votes": 4}, {"html": "Black", "votes": 0}]}
    posts = [{"id": 1, "post_number": 1, "cooked": "<p>Which?</p>", "polls": [poll]}]
    web.route("linux.do/t/5.json", {"title": "Tea", "post_stream": {"posts": posts}})
    assert advent.get_page("linux.do/t/tea/5")["content"].endswith("Votes: Green: 4; Black: 0")


def test_zhihu_s_notes_are_listed(web, advent):
    mark = '<sup data-text="茶经 &lt;卷一&gt;" data-url="https://a.test/?a=1&amp;b">[1]</sup>'
    content = f"<p>南方之嘉木{mark}，再说{mark}，m<sup>2</sup></p>"
    web.route("www.zhihu.com/api/v4/articles/7", {"title": "茶", "content": content})
    text = advent.get_page("zhuanlan.zhihu.com/p/7")["content"].replace("\\", "")
    assert text.endswith("## 参考\n\n[1] 茶经 <卷一> https://a.test/?a=1&b")


def test_answers_to_other_questions_are_left_out(web, advent):
    answers = {str(n): {"content": f"回答{n}", "question": {"id": n}} for n in (7, 8)}
    state = {
        "initialState": {"entities": {"questions": {"7": {"title": "茶"}}, "answers": answers}}
    }
    script = f'<script id="js-initialData">{json.dumps(state)}</script>'
    web.route("www.zhihu.com/api/v4/*", Reply({}, 500))
    web.route("www.zhihu.com/question/7", NOTICE + script)
    text = advent.get_page("www.zhihu.com/question/7")["content"]
    assert "回答7" in text and "回答8" not in text
