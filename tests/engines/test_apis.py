"""The engines that answer with JSON or a feed: what they send, read and report."""

import json
import time

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tests.engines import samples
from tests.engines.samples import KEY, SAMPLES, Row, tea
from tests.support.web import RESET, Reply

WEEK, JANUARY = {"freshness": "week"}, {"freshness": "2026-01-01..2026-01-31"}
NEWS = {"topic": "news"}
ONLY = {"includeDomains": ["example.org/docs"], "excludeDomains": ["b.example"]}
WITHOUT = {"excludeDomains": ["b.example", "c.example/shop"]}
BEARER = {"Authorization": f"Bearer {KEY}"}
JANUARY_TBS = "cdr:1,cd_min:01/01/2026,cd_max:01/31/2026"


def sent(visit, names):
    """The named parameters, body fields (dotted if nested) or headers; `path` and `host` too."""
    fields = {"path": visit.path, "host": visit.host, **visit.query}
    fields |= visit.json if visit.body else {}

    def value(name):
        first, *rest = name.split(".")
        found = fields.get(first, visit.headers.get(first))
        for part in rest:
            found = found.get(part)
        return found

    return {name: value(name) for name in names}


REQUESTS = [
    ("arxiv", {"query": 'the "art of" tea'}, {"search_query": 'all:"art of" AND all:tea'}),
    ("arxiv", {"query": "au:Smith AND ti:tea"}, {"search_query": "au:Smith AND ti:tea"}),
    ("arxiv", {"query": "arXiv:1706.03762"}, {"id_list": "1706.03762", "search_query": None}),
    ("arxiv", JANUARY | {"query": "tea", "limit": 30}, {
        "search_query": "(all:tea) AND submittedDate:[202601010000 TO 202601312359]",
        "max_results": "30"}),
    ("bocha", {}, BEARER | {"query": "green tea", "count": 10, "freshness": "noLimit"}),
    ("bocha", WEEK | ONLY, {"freshness": "oneWeek", "include": "example.org", "exclude": None}),
    ("bocha", JANUARY | WITHOUT, {"freshness": "2026-01-01..2026-01-31", "exclude": "b.example"}),
    ("brave+api", {}, {"X-Subscription-Token": KEY, "path": "/res/v1/web/search", "count": "10"}),
    ("brave+api", NEWS | WEEK, {"path": "/res/v1/news/search", "freshness": "pw"}),
    ("brave+api", {"query": "绿茶", "limit": 50}, {"search_lang": "zh-hans", "count": "20"}),
    ("brave+api", {"language": "tlh"}, {"search_lang": None}),
    ("crossref", JANUARY, {"filter": "from-pub-date:2026-01-01,until-pub-date:2026-01-31"}),
    ("csdn", {"freshness": "year"}, {"q": "green tea", "t": "blog", "p": "1", "tm": "5"}),
    ("dblp", {"freshness": "2025-12-01..2026-01-31"}, {
        "q": "green tea year:2025:|year:2026:", "format": "json", "Accept-Encoding": "gzip"}),
    ("exa", {"limit": 7}, {
        "tools": "web_search_exa", "method": "tools/call", "params.name": "web_search_exa",
        "params.arguments": {"query": "green tea", "objective": "green tea", "numResults": 7},
        "Accept": "application/json, text/event-stream"}),
    ("exa", JANUARY | ONLY | NEWS, {
        "tools": "web_search_advanced_exa", "params.name": "web_search_advanced_exa",
        "params.arguments.includeDomains": ["example.org"], "params.arguments.category": "news",
        "params.arguments.startPublishedDate": "2026-01-01",
        "params.arguments.endPublishedDate": "2026-02-01"}),
    ("exa+api", WITHOUT, {"x-api-key": KEY, "numResults": 10, "excludeDomains": ["b.example"]}),
    ("firecrawl+api", ONLY | JANUARY, BEARER | {
        "includeDomains": ["example.org"], "excludeDomains": None, "tbs": JANUARY_TBS,
        "scrapeOptions": None}),
    ("firecrawl", NEWS, {"sources": [{"type": "news"}]}),
    ("github", JANUARY, {"q": "green tea pushed:2026-01-01..2026-01-31", "Authorization": None}),
    ("github", {"query": "is:pr label:a OR label:b"}, {
        "q": "(is:pr label:a OR label:b)", "advanced_search": "true"}),
    ("cnki", {"limit": 50, "offset": 40}, {"pageSize": 50}),
    ("github", {"query": "tea is:pr"}, {"path": "/search/issues", "q": "tea is:pr"}),
    ("hackernews", JANUARY, {
        "tags": "story", "numericFilters": "created_at_i>=1767225600,created_at_i<=1769903999"}),
    ("ieee", JANUARY, {"apikey": KEY, "start_date": "20260101", "end_date": "20260131"}),
    ("juejin", {}, {"query": "green tea", "cursor": "0", "limit": "20", "sort_type": "0"}),
    ("juejin", WEEK, {"sort_type": "0", "search_type": "2", "id_type": "2"}),
    ("octen", JANUARY | ONLY | {"language": "de-AT"}, {
        "x-api-key": KEY, "count": 10, "include_domains": ["example.org"], "language": ["de"],
        "time_basis": "published", "end_time": "2026-01-31T23:59:59Z"}),
    ("openalex", JANUARY | {"query": "is tea green?", "language": "de"}, {
        "search": "is tea green", "api_key": None,
        "filter": "from_publication_date:2026-01-01,to_publication_date:2026-01-31,language:de"}),
    ("parallel+api", JANUARY | ONLY, {
        "x-api-key": KEY, "search_queries": ["green tea"], "advanced_settings.max_results": 10,
        "advanced_settings.source_policy": {
            "include_domains": ["example.org"], "after_date": "2026-01-01"}}),
    ("searxng", WEEK | NEWS | {"query": "!!g tea", "language": "de"}, {
        "q": '"!!g" tea', "format": "json", "time_range": "week", "categories": "news",
        "language": "de"}),
    ("serper", WEEK | {"query": "绿茶"}, {
        "X-API-KEY": KEY, "path": "/search", "tbs": "qdr:w", "hl": "zh-cn"}),
    ("serper", NEWS | JANUARY, {"path": "/news", "tbs": JANUARY_TBS}),
    ("stackexchange", JANUARY, {"site": "stackoverflow", "fromdate": "1767225600"}),
    ("stackexchange", {"includeDomains": ["cooking.stackexchange.com"]}, {
        "site": "cooking.stackexchange.com", "q": "green tea"}),
    ("tavily", {}, {"X-Tavily-Access-Mode": "keyless", "Authorization": None}),
    ("firecrawl", {}, {"Authorization": None, "query": "green tea"}),
    ("parallel", ONLY, {
        "params.name": "web_search", "x-api-key": None,
        "params.arguments.search_queries": ["green tea site:example.org/docs -site:b.example"]}),
    ("europepmc", JANUARY | {"query": "green tea?"}, {
        "query": "(green tea) AND FIRST_PDATE:[2026-01-01 TO 2026-01-31]", "resultType": "core"}),
    ("youtube", WEEK, {"params": "EgQIAxAB", "context.client.clientName": "WEB"}),
    ("bilibili", JANUARY, {"keyword": "green tea", "pubtime_begin_s": "1767196800"}),
    ("tavily+api", WEEK | NEWS | {"limit": 50}, BEARER | {
        "time_range": "week", "start_date": None, "topic": "news", "max_results": 20}),
    ("tavily", JANUARY | WITHOUT, {
        "time_range": None, "start_date": "2026-01-01", "exclude_domains": ["b.example"]}),
    ("wikipedia", {}, {"host": "en.wikipedia.org", "srsearch": "green tea", "srlimit": "10"}),
    ("wikipedia", {"query": "绿茶"}, {"host": "zh.wikipedia.org"}),
    ("zhipu", WEEK | ONLY | {"query": "茶" * 80}, BEARER | {
        "search_query": "茶" * 70, "search_engine": "search_std", "search_intent": False,
        "search_recency_filter": "oneWeek", "search_domain_filter": "example.org"}),
]  # fmt: skip


@pytest.mark.parametrize(("name", "arguments", "expected"), REQUESTS)
def test_requests(engine, name, arguments, expected):
    assert sent(engine(name).request(**arguments), expected) == expected


@pytest.mark.parametrize(
    ("name", "more", "second"),
    [
        ("brave+api", {"query": {"more_results_available": True}}, {"offset": "1", "count": "20"}),
        ("cnki", {"total": 99}, {"pageNum": 2}),
        ("csdn", {"total_page": 2.0}, {"p": "2"}),
        ("dblp", {"total": 99}, {"f": "25"}),
        ("hackernews", {"nbPages": 9}, {"page": "1"}),
        ("searxng", {}, {"pageno": "2"}),
        ("serper", {}, {"page": 2}),
        ("wikipedia", {"continue": {"sroffset": 25}}, {"sroffset": "25"}),
    ],
)
def test_paging(engine, name, more, second):
    answer = SAMPLES[name].answer
    one = engine(name).answers(answer(tea(15), **more), answer(tea(15, 16), **more))
    assert len(one.results(limit=25)) == 25
    assert len(one.asked) == 2
    assert sent(one.asked[1], second) == second


FAILURES = [
    ("arxiv", samples.arxiv([Row("http://arxiv.org/api/errors#x", "Error")]), "http_error"),
    ("bocha", Reply({"code": "403", "message": "You do not have enough money"}), "quota_exhausted"),
    ("bocha", Reply({"code": "400", "message": "The API KEY is missing"}, 400), "auth_failed"),
    ("bocha", Reply({"code": 429, "msg": "Slow"}), "rate_limited"),
    ("brave+api", Reply({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422), "auth_failed"),
    ("brave+api", Reply({"error": {"meta": {"quota_limit": 9}}}, 429), "rate_limited"),
    ("brave+api", Reply({"error": {"code": "QUOTA_LIMITED"}}, 429), "quota_exhausted"),
    ("cnki", Reply({"code": 500, "message": "系统异常"}), "server_error"),
    ("cnki", Reply("", 401), "auth_failed"),
    ("exa", Reply({"error": {"code": -32000, "message": "Limit"}}, 429), "rate_limited"),
    ("exa", samples.exa_event("You've hit Exa's free MCP rate limit."), "rate_limited"),
    ("exa", samples.exa_event("Later", _meta={"ai.exa/rateLimited": True}), "rate_limited"),
    ("exa", samples.exa_event("error (503): down", isError=True), "server_error"),
    ("exa", Reply({"error": {"code": -32602, "message": "No such tool"}}), "http_error"),
    ("firecrawl", Reply({"success": False, "error": "No"}), "http_error"),
    ("github", Reply({"message": "API rate limit exceeded"}, 403), "rate_limited"),
    ("ieee", Reply("<h1>Developer Over Qps</h1>", 403), "rate_limited"),
    ("ieee", Reply("<h1>Developer Over Rate</h1>", 403), "quota_exhausted"),
    (
        "serper",
        Reply({"message": "Query pattern not allowed for free accounts"}, 400),
        "unsupported",
    ),
    ("juejin", Reply({"err_no": 2, "err_msg": "参数错误", "data": None}), "http_error"),
    ("octen", Reply({"code": 403, "msg": "Insufficient balance"}), "quota_exhausted"),
    ("openalex", Reply({"message": "Insufficient budget"}, 429), "quota_exhausted"),
    ("searxng", Reply({"results": [], "unresponsive_engines": [["a", "timeout"]]}), "server_error"),
    ("serper", Reply({"message": "Not enough credits", "statusCode": 400}), "quota_exhausted"),
    ("stackexchange", Reply({"error_name": "throttle_violation"}, 400), "rate_limited"),
    ("arxiv", Reply("", 406), "rate_limited"),
    ("bilibili", Reply({"code": -412, "message": "request was banned"}), "blocked"),
    ("bilibili", Reply({"code": 0, "data": {"v_voucher": "v"}}), "blocked"),
    ("bilibili", Reply("<p>出错啦</p>", 412), "blocked"),
    ("europepmc", Reply({"errCode": 404, "errMsg": "No search criteria"}), "http_error"),
    ("parallel", samples.exa_event("Rate limit exceeded", isError=True), "rate_limited"),
    ("tavily", Reply({"error": {"code": "cap", "retry_after_seconds": 40}}, 401), "rate_limited"),
    ("tavily", Reply({"detail": {"error": "Over the plan"}}, 432), "quota_exhausted"),
    ("tavily", Reply({"results": [{"link": "https://renamed.example/"}]}), "layout_changed"),
    ("tavily", Reply({"results": "none"}), "layout_changed"),
    ("wikipedia", Reply({"error": {"code": "cirrussearch-too-busy-error"}}), "server_error"),
    ("zhipu", Reply({"error": {"code": "1113", "message": "欠费"}}, 429), "quota_exhausted"),
    ("zhipu", Reply({"error": {"code": "1302", "message": "频率"}}, 429), "rate_limited"),
    ("zhipu", Reply({"error": {"code": "1000", "message": "身份"}}), "auth_failed"),
]


@pytest.mark.parametrize(("name", "reply", "code"), FAILURES)
def test_failures(engine, name, reply, code):
    assert engine(name).answers(reply).failure()["code"] == code


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("brave+api", {"type": "search", "query": {}}),
        ("csdn", {"total": 0}),
        ("exa", samples.exa_event('{"requestId": "1"}')),
        ("firecrawl", {"success": True, "data": {}}),
        ("ieee", {"total_records": 0}),
        ("zhipu", Reply({"error": {"code": "1703", "message": "未返回有效数据"}}, 400)),
    ],
)
def test_zeros_that_have_no_list(engine, name, reply):
    assert engine(name).answers(reply).results() == []


DOI = "10.1000/tea"
PAPER = {"title": "Tea", "authors": ["Ann Lee"], "venue": "Leaves", "year": 2021, "doi": DOI}
ROWS = [
    ("arxiv", samples.arxiv([], (
        "<entry><id>http://arxiv.org/abs/2101.00001v2</id><title>Tea</title><author><name>Ann Lee"
        "</name></author><published>2021-03-04T00:00:00Z</published><arxiv:doi>10.1000/tea"
        "</arxiv:doi><arxiv:journal_ref>Leaves</arxiv:journal_ref></entry>")),
     PAPER | {"url": "https://arxiv.org/abs/2101.00001v2", "arxivId": "2101.00001"}),
    ("cnki", {"code": 0, "data": {"data": [{"metadata": [
        {"name": name, "value": value} for name, value in {
            "TI": "<font color='red'>Tea</font>", "AU": "Ann Lee；", "LY": "Leaves", "DOI": DOI,
            "PT": "2021-03-04 10:00", "CF": "7"}.items()]}]}},
     PAPER | {"url": f"https://doi.org/{DOI}", "date": "2021-03-04", "citations": 7}),
    ("crossref", {"message": {"items": [{
        "DOI": DOI, "title": ["Tea"], "author": [{"given": "Ann", "family": "Lee"}],
        "container-title": ["Leaves"], "issued": {"date-parts": [[2021, 3]]},
        "abstract": "<jats:title>Abstract</jats:title><jats:p>Hot.</jats:p>",
        "is-referenced-by-count": 7}]}},
     PAPER | {"date": "2021-03", "citations": 7, "description": "Hot."}),
    ("dblp", {"result": {"hits": {"hit": [{"info": {
        "title": "Tea", "authors": {"author": {"text": "Ann Lee 0001"}}, "venue": "Leaves",
        "year": "2021", "doi": DOI, "url": "https://dblp.org/rec/1"}}]}}},
     PAPER | {"url": "https://dblp.org/rec/1", "date": "2021"}),
    ("ieee", {"articles": [{
        "title": "Tea", "article_number": "12", "authors": {"authors": [{"full_name": "Ann Lee"}]},
        "publication_title": "Leaves", "publication_year": 2021, "doi": DOI,
        "citing_paper_count": 7}]},
     PAPER | {"url": "https://ieeexplore.ieee.org/document/12/", "citations": 7}),
    ("openalex", {"results": [{
        "doi": f"https://doi.org/{DOI}", "display_name": "Tea", "publication_date": "2021-03-04",
        "authorships": [{"author": {"display_name": "Ann Lee"}}], "cited_by_count": 7,
        "primary_location": {"source": {"display_name": "Leaves"}},
        "abstract_inverted_index": {"tea": [0, 2], "is": [1]}}]},
     PAPER | {"citations": 7, "description": "tea is tea"}),
    ("csdn", {"result_vos": [{
        "url": "https://blog.csdn.net/a/1?request_id=9&x=1", "title": "<em>茶</em>", "nickname": "",
        "username": "a", "create_time": "1722528000000"}]},
     {"url": "https://blog.csdn.net/a/1", "title": "茶", "authors": ["a"], "date": "2024-08-02"}),
    ("exa", samples.exa_event(
        "Title: N/A\nURL: https://a.example/\nPublished: 2026-09-17T04:00:55.000Z\nAuthor: Ann\n"
        "Highlights:\nOne\n\n---\n\nrate limit"),
     {"title": "a.example", "date": "2026-09-17", "description": "One --- rate limit"}),
    ("exa", samples.exa_event(json.dumps({"results": [
        {"url": "https://a.example/", "title": "Tea", "highlights": ["One", "Two"]}]})),
     {"title": "Tea", "description": "One … Two"}),
    ("hackernews", {"hits": [{"objectID": "5", "title": "Ask HN", "url": None, "points": 3}]},
     {"url": "https://news.ycombinator.com/item?id=5", "description": "3 points · 0 comments"}),
    ("stackexchange", {"items": [{
        "link": "https://stackoverflow.com/q/1", "title": "&quot;Tea&quot;", "score": 4,
        "answer_count": 2, "body": "<p>Why <code>&lt;b&gt;</code>?</p>", "creation_date": 1e9}]},
     {"title": '"Tea"', "description": "score 4 · 2 answers · Why <b>?", "date": "2001-09-09"}),
    ("wikipedia", {"query": {"search": [{"title": "Tea (meal)?", "snippet": "<b>Hot</b>"}]}},
     {"url": "https://en.wikipedia.org/wiki/Tea_(meal)%3F", "description": "Hot"}),
]  # fmt: skip


@pytest.mark.parametrize(("name", "reply", "expected"), ROWS)
def test_fields(engine, name, reply, expected):
    (result,) = engine(name).answers(reply).results()
    assert {field: result.get(field) for field in expected} == expected


def test_cnki_signs_the_time_and_searches_titles(engine):
    visit = engine("cnki").request("绿茶")
    cipher = Cipher(algorithms.AES(b"cf4e8f25360248f89248af06a55d21ea"), modes.ECB()).decryptor()
    padded = cipher.update(bytes.fromhex(visit.query["vv"]))
    assert json.loads(padded[: -padded[-1]])["timestamp"] == pytest.approx(
        time.time() * 1e3, abs=6e4
    )
    (item,) = visit.json["QNode"]["QGroup"][0]["ChildItems"][0]["Items"]
    assert (item["Field"], item["Value"]) == ("TI", "绿茶")
    assert visit.headers["Origin"] == "https://scholar.cnki.net"


def test_juejin_pages_by_cursor_and_keeps_only_articles(engine):
    first = samples.juejin(tea(2), cursor="20_abc", has_more=True)
    first["data"].append({"result_type": 1, "result_model": {"user_id": "9"}})
    one = engine("juejin").answers(first, samples.juejin(tea(1, 3), first=3))
    assert [r["url"] for r in one.results()] == [f"https://juejin.cn/post/{n}" for n in (1, 2, 3)]
    assert one.asked[1].query["cursor"] == "20_abc"


@pytest.mark.parametrize("fault", [RESET, Reply("", 500), Reply("<p>Maintenance</p>")])
def test_dblp_turns_to_its_mirror_and_stays_there(engine, web, fault):
    one = engine("dblp")
    web.route("dblp.org/*", fault)
    assert len(one.results()) == 10
    assert one.request().host == "dblp.uni-trier.de"


def test_dblp_does_not_take_a_rate_limit_to_its_mirror(engine):
    one = engine("dblp").answers(Reply("", 429, headers={"Retry-After": "120"}))
    assert one.failure()["code"] == "rate_limited"
    assert {visit.host for visit in one.asked} == {"dblp.org"}


def test_github_fills_up_with_issues(engine):
    issue = {
        "html_url": "https://github.com/a/b/issues/1",
        "repository_url": "https://api.github.com/repos/a/b",
        "title": "Cold tea",
        "state": "open",
    }
    one = engine("github", GITHUB_TOKEN=KEY)
    results = one.answers(one.sample.answer(tea(1)), {"items": [issue]}).results()
    assert results[1]["description"] == "a/b · open · 0 comments"
    expected = BEARER | {"q": "green tea is:issue", "per_page": "9"}
    assert sent(one.asked[1], expected) == expected


def test_stackexchange_keeps_the_pause_that_it_is_asked_for(engine):
    one = engine("stackexchange")
    assert one.answers(one.sample.answer(tea(1), backoff=60)).results()
    assert one.failure()["code"] == "rate_limited"
    assert len(one.asked) == 1


def test_a_keyless_limit_names_the_key_that_lifts_it(engine):
    assert "EXA_API_KEY" in engine("exa").answers(Reply("", 429)).failure()["hint"]


def test_searxng_may_be_private_and_behind_a_login(engine, web):
    web.route("127.0.0.1/searx/search", SAMPLES["searxng"].answer(tea(10)))
    address = f"http://me:p%40ssword@127.0.0.1:{web.port}/searx/search"
    assert len(engine("searxng", SEARXNG_BASE_URL=address, PROXY_URL=None).results()) == 10
    assert web.seen[0].headers["Authorization"] == "Basic bWU6cEBzc3dvcmQ="


def test_searxng_says_how_to_switch_json_on(engine):
    assert "search.formats" in engine("searxng").answers(Reply("No", 403)).failure()["hint"]


@pytest.mark.parametrize(
    ("name", "variable"),
    [
        ("searxng", "SEARXNG_BASE_URL"),
        ("zhipu", "ZHIPU_SEARCH_ENGINE"),
        ("deepseek", "DEEPSEEK_API_MODE"),
    ],
)
def test_a_bad_setting_is_named(engine, name, variable):
    failure = engine(name, **{variable: "nonsense"}).failure()
    assert failure["code"] == "invalid_argument"
    assert variable in failure["message"]


def test_zhipus_sogou_back_end_counts_in_tens(engine):
    visit = engine("zhipu", ZHIPU_SEARCH_ENGINE="Search_Pro_Sogou").request(limit=12)
    assert (visit.json["search_engine"], visit.json["count"]) == ("search_pro_sogou", 20)
