import json

import pytest

from advent_spiders.sites._zhihu_sign import signature
from tests.sites.recorded import assert_expected, recorded_json, row, serve, warned, whole
from tests.support.shared import capture
from tests.support.web import Reply

API = "www.zhihu.com/api/v4"
QUESTION = "https://www.zhihu.com/question/7"
NEED_LOGIN = Reply({"error": {"need_login": True, "code": 40353, "message": "请登录"}}, 403)


def answer(number):
    return {
        "content": f"<h2>小节</h2><p>第{number}个回答</p>",
        "author": {"name": f"作者{number}"},
        "voteup_count": 100 - number,
        "created_time": 1704040000,  # 1 January in China, 31 December in UTC
        "question": {"title": "怎样泡茶？"},
    }


def sign_in(advent):
    advent.call("set_cookies", domain="zhihu.com", cookies="d_c0=device-id|17; z_c0=login-token")


def test_the_signature_is_that_of_another_client():
    assert (
        signature("/api/v4/me", "device", 12)
        == "2.0_PfA8fo9YgQYO0U691mzDC7aRx7MfC2jVdLBeBTg+XfDQW1cI=v+o3lr6qaX6A/2s"
    )


def test_a_question_comes_with_its_top_five_answers(web, advent):
    sign_in(advent)
    web.route(
        f"{API}/questions/7", {"title": "怎样泡茶？", "detail": "<p>绿茶</p>", "answer_count": 9}
    )
    web.route(f"{API}/questions/7/answers", {"data": [answer(n) for n in range(1, 7)]})
    page = advent.get_page(QUESTION)
    assert page["content"].startswith(
        "# 怎样泡茶？\n\n绿茶\n\n## 作者1 · 2024-01-01 · 99 赞同\n\n### 小节\n\n第1个回答"
    )
    assert "第5个回答" in page["content"]
    assert "第6个回答" not in page["content"]
    assert page["via"] == "zhihu-api"
    assert "4 of 9 answers are missing" in warned(page)
    assert web.seen[1].query["limit"] == "5"
    for visit in web.seen:
        path = visit.url.removeprefix("https://www.zhihu.com")
        assert visit.headers["x-zse-96"] in {signature(path, "device-id|17", n) for n in range(127)}
        assert visit.headers["x-zse-93"] == "101_3_3.0"
        assert visit.cookies["z_c0"] == "login-token"


def test_an_answer_and_a_column(web, advent):
    sign_in(advent)
    web.route(f"{API}/answers/8", answer(8) | {"content_need_truncated": True})
    web.route(f"{API}/articles/9", answer(9) | {"title": "茶史"})
    one = advent.get_page(f"{QUESTION}/answer/8")
    assert (one["title"], one["author"], one["date"]) == ("怎样泡茶？", "作者8", "2024-01-01")
    assert "cut short" in warned(one)
    column = advent.get_page("https://zhuanlan.zhihu.com/p/9")
    assert column["content"] == "# 茶史\n\n## 小节\n\n第9个回答"


@pytest.mark.parametrize("cookies", ["", "d_c0=device-id", "d_c0=device-id; z_c0=stale-token"])
def test_a_refusal_names_the_login_cookie(web, advent, cookies):
    if cookies:
        advent.call("set_cookies", domain="zhihu.com", cookies=cookies)
    web.route("www.zhihu.com/*", Reply('<meta id="zh-zse-ck">', 403))
    web.route(f"{API}/*", NEED_LOGIN)
    page = advent.get_page(QUESTION)
    assert page["code"] == "login_required"
    assert "z_c0" in page["error"]
    assert "stale-token" not in str(page)


def test_the_page_stands_in_for_the_api(web, advent):
    entity = {"content": "<p>正文</p>", "voteupCount": 3, "question": {"title": "问"}}
    state = json.dumps({"initialState": {"entities": {"answers": {"8": entity}}}})
    web.route(f"{API}/*", NEED_LOGIN)
    web.route("www.zhihu.com/answer/8", f'<p>知乎</p><script id="js-initialData">{state}</script>')
    page = advent.get_page("https://www.zhihu.com/answer/8")
    assert page["content"] == "# 问\n\n## 匿名用户 · 3 赞同\n\n正文"


def test_lost_answers_and_deleted_questions_are_told(web, advent):
    sign_in(advent)
    web.route(f"{API}/questions/7", {"title": "怎样泡茶？"})
    web.route(f"{API}/questions/7/answers", Reply({"error": {"message": "请求存在异常"}}, 403))
    web.route(f"{API}/questions/6", Reply({"error": {"message": "资源不存在"}}, 404))
    assert "请求存在异常" in warned(advent.get_page(QUESTION))
    assert advent.get_page("https://www.zhihu.com/question/6")["code"] == "not_found"


def test_recorded_answers(web, advent):
    sign_in(advent)
    serve(web, "zhihu/api-answer.json")
    page = whole(advent, "https://www.zhihu.com/answer/1936787046304842491")
    assert_expected(page, "zhihu/api-answer.json")
    content = capture("sites/zhihu/answer-content-formulas.html").decode()
    web.route(f"{API}/answers/2", recorded_json("zhihu/api-answer.json") | {"content": content})
    page = whole(advent, "https://www.zhihu.com/answer/2")
    assert_expected(page, "zhihu/answer-content-formulas.html")


@pytest.mark.parametrize("name", ["zhihu/article-page.html", "zhihu/answer-page.html"])
def test_recorded_pages(web, advent, name):
    web.route(f"{API}/*", NEED_LOGIN)
    serve(web, name)
    page = whole(advent, row(name)["url"])
    assert_expected(page, name)
    assert page["author"]


@pytest.mark.parametrize(("more", "told"), [("", "No __zse_ck"), ("__zse_ck=005_a-b", "another")])
def test_the_script_s_cookie_is_named_when_a_login_is_not_enough(web, advent, more, told):
    advent.call("set_cookies", domain="zhihu.com", cookies=f"d_c0=device; z_c0=token; {more}")
    web.route("www.zhihu.com/*", Reply('<meta id="zh-zse-ck" content="x">', 403))
    page = advent.get_page(QUESTION)
    assert (page["code"], told in page["error"]) == ("blocked", True)
    assert "__zse_ck" in page["hint"]
