"""Small answers in each engine's format. They are written, not recorded."""

import base64
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from tests.support import reddit
from tests.support.web import Reply

KEY = "k3y-0123456789abcdefghij"


class Row(NamedTuple):
    url: str
    title: str
    text: str = ""


def tea(count, first=1):
    return [
        Row(f"https://tea{n}.example.org/page", f"Green tea {n}", f"How to brew green tea {n}.")
        for n in range(first, first + count)
    ]


def page(*parts):
    return f"<!doctype html><html><head><title>x</title></head><body>{''.join(parts)}</body></html>"


def each(rows, template):
    """`template` filled in for every row, as HTML."""
    return "".join(
        template.format(url=escape(row.url), title=escape(row.title), text=escape(row.text))
        for row in rows
    )


def bing_link(url):
    packed = base64.urlsafe_b64encode(url.encode()).decode().rstrip("=")
    return f"https://www.bing.com/ck/a?!&&p=00&ptn=3&u=a1{packed}&ntb=1"


def bing(rows, more=""):
    items = each(
        [row._replace(url=bing_link(row.url)) for row in rows],
        '<li class="b_algo"><h2><a href="{url}">{title}</a></h2>'
        '<div class="b_caption"><p>{text}</p></div></li>',
    )
    return page('<ol id="b_results">', items or '<li class="b_no">Nothing</li>', more, "</ol>")


def duckduckgo(rows, more=""):
    items = each(
        [r._replace(url=f"//duckduckgo.com/l/?uddg={quote(r.url, safe='')}&rut=0") for r in rows],
        '<div class="result web-result"><h2><a class="result__a" href="{url}">{title}</a></h2>'
        '<a class="result__snippet">{text}</a></div>',
    )
    none = '<div class="result result--no-result"><div class="no-results">No results.</div></div>'
    return page(items or none, more)


def startpage(rows, more=""):
    items = each(
        rows,
        '<div class="result css-1"><a class="result-title result-link" href="{url}">'
        "<style>.css-2{{color:red}}</style><h2>{title}</h2></a>"
        '<p class="description">{text}</p></div>',
    )
    return page(items or startpage_script([]), more)


def startpage_script(results):
    mainline = [
        {"display_type": "ads-google-top", "results": [{"clickUrl": "https://ad.example/"}]},
        {"display_type": "web-google", "results": results},
    ]
    props = json.dumps({"render": {"presenter": {"regions": {"mainline": mainline}}}})
    return f"<script>React.createElement(UIStartpage.AppSerpWeb, {props}))</script>"


SOGOU_NONE = '<div id="noresult_part1_container">抱歉，没有找到相关的网页。</div>'
SOGOU_NEXT = '<a id="sogou_next" href="?page=2">下一页</a>'


def sogou(rows, more=""):
    items = each(
        rows,
        '<div class="vrwrap"><h3 class="vr-title"><a href="/link?url=opaque">{title}</a></h3>'
        '<div class="space-txt">{text}</div><div class="r-sech" data-url="{url}"></div></div>',
    )
    return page('<div class="results">', items or SOGOU_NONE, more, "</div>")


def weixin(rows, more=""):
    items = each(
        rows,
        '<li><h3><a href="{url}">{title}</a></h3><p class="txt-info">{text}</p>'
        '<span class="all-time-y2">茶馆</span><span class="s2">'
        "<script>document.write(timeConvert('1767198600'))</script></span></li>",
    )
    return page(f'<ul class="news-list">{items}</ul>' if items else SOGOU_NONE, more)


def baidu(rows, more=""):
    items = each(
        rows,
        '<div class="result c-container" mu="{url}"><h3>'
        '<a href="http://www.baidu.com/link?url=opaque">{title}</a></h3>'
        '<div data-module="abstract">{text}</div></div>',
    )
    return page('<div id="content_left">', items or '<div class="nors">抱歉</div>', more, "</div>")


def brave(rows, more=""):
    items = each(
        rows,
        '<div class="snippet" data-type="web"><a href="{url}"><div class="site-name-content">Site'
        '</div><div class="title">{title}</div></a><div class="content">{text}</div></div>',
    )
    words = "<script>const words = {'No results found': 1}</script>"
    return page(items or "<p>Not many great matches came back for your search</p>", more, words)


def mojeek(rows, more=""):
    items = each(rows, '<li><h2><a href="{url}">{title}</a></h2><p class="s">{text}</p></li>')
    none = "<p>No pages found matching: <b>x</b></p>"
    return page(f'<ul class="results-standard">{items}</ul>' if items else none, more)


def exa_event(text, **result):
    message = {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"text": text}], **result}}
    return Reply(f"event: message\ndata: {json.dumps(message)}\n\n", 200, "text/event-stream")


def exa(rows):
    blocks = (
        f"Title: {row.title}\nURL: {row.url}\nPublished: N/A\nAuthor: N/A\nHighlights:\n{row.text}"
        for row in rows
    )
    return exa_event("\n\n---\n\n".join(blocks) or "No search results found. Please try again.")


def arxiv(rows, more=""):
    entries = each(
        rows, "<entry><id>{url}</id><title>{title}</title><summary>{text}</summary></entry>"
    )
    spaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"'
    return Reply(f"<feed {spaces}>{entries}{more}</feed>", 200, "application/atom+xml")


def cnki(rows, total=0):
    found = [
        {
            "metadata": [{"name": "TI", "value": row.title}, {"name": "AB", "value": row.text}],
            "relations": [{"scope": "ABSTRACT", "url": row.url}],
        }
        for row in rows
    ]
    return {"code": 0, "data": {"total": total, "data": found or None}}


def dblp(rows, total=0):
    found = {"hit": [{"info": {"title": row.title, "ee": row.url}} for row in rows]} if rows else {}
    return {"result": {"hits": {"@total": str(total), **found}}}


def juejin(rows, first=1, **rest):
    found = [
        {
            "result_type": 2,
            "result_model": {
                "article_id": str(number),
                "article_info": {"title": row.title, "brief_content": row.text},
            },
        }
        for number, row in enumerate(rows, first)
    ]
    return {"err_no": 0, "data": found or None, **rest}


def deepseek(rows, *blocks):
    found = [{"type": "web_search_result", "url": row.url, "title": row.title} for row in rows]
    return {"content": [{"type": "web_search_tool_result", "content": found}, *blocks]}


def crossref(rows):
    found = [{"DOI": f"10.1000/{n}", "title": [row.title]} for n, row in enumerate(rows)]
    return {"status": "ok", "message": {"items": found}}


def parallel(rows):
    found = [{"url": row.url, "title": row.title, "excerpts": [row.text]} for row in rows]
    content = [{"type": "text", "text": json.dumps({"results": found})}]
    return {"jsonrpc": "2.0", "id": 1, "result": {"content": content}}


def europepmc(rows, **more):
    found = [
        {"source": "MED", "id": str(n), "title": row.title, "abstractText": row.text, **more}
        for n, row in enumerate(rows)
    ]
    return {"hitCount": len(rows), "resultList": {"result": found}}


def youtube(rows, *after, first=0, **more):
    videos = [
        {"videoId": f"video{n:06}", "title": {"runs": [{"text": row.title}]}, **more}
        for n, row in enumerate(rows, first)
    ]
    items = [{"videoRenderer": video} for video in videos]
    advert = {"adSlotRenderer": {"videoRenderer": {"videoId": "advert", "title": {}}}}
    section = {"contents": [advert, *items] if items else [{"backgroundPromoRenderer": {"a": 1}}]}
    listed = {"sectionListRenderer": {"contents": [{"itemSectionRenderer": section}, *after]}}
    return {"contents": {"twoColumnSearchResultsRenderer": {"primaryContents": listed}}}


def feed(rows, more=""):
    item = "<item><title>{title}</title><link>{url}</link><description>{text}</description>"
    items = each(rows, f"{item}<pubDate>Mon, 16 Nov 2026 03:13:00 GMT</pubDate>{more}</item>")
    whole = (
        f'<rss version="2.0" xmlns:News="https://b.test/?q=绿 茶"><channel>{items}</channel></rss>'
    )
    return Reply(whole, 200, "application/xml")


def bing_news(rows):
    click = "http://www.bing.com/news/apiclick.aspx?ref=FexRss&url={}&c=1"
    rows = [row._replace(url=click.format(quote(row.url, safe=""))) for row in rows]
    return feed(rows, "<News:Source>Tea Times on MSN</News:Source>")


def baidu_news(rows):
    items = each(
        rows,
        '<div class="result-op c-container new-pmd"><h3 class="news-title_1Y"><a href="{url}">'
        '{title}</a></h3><span class="c-color-gray2">2026年11月16日</span>'
        '<span class="c-color-text">{text}</span><span class="c-color-gray">茶报</span></div>',
    )
    return page('<div id="content_left">', items or '<div class="nors">抱歉</div>', "</div>")


def bing_images(rows, following=""):
    def facts(row):
        image = f"https://pictures.example/{quote(row.title)}.png"
        return {"purl": row.url, "murl": image, "turl": f"{image}?small", "t": row.title}

    items = (
        f'<li><div><a class="iusc" m="{escape(json.dumps(facts(row)))}"><img></a>'
        '<div class="img_info"><span class="nowrap">640&#215;480</span></div></div></li>'
        for row in rows
    )
    return f'<div class="dgControl" data-nextUrl="{following}"><ul>{"".join(items)}</ul></div>'


def baidu_images(rows):
    found = [
        {
            "replaceUrl": [{"FromURL": row.url, "ObjURL": f"https://pictures.example/{n}.png"}],
            "fromPageTitle": row.title,
        }
        for n, row in enumerate(rows)
    ]
    return {"data": [*found, {}]}


def context7(rows):
    """Both of its answers in one: the libraries, and a library's passages."""
    found = [{"pageId": row.url, "breadcrumb": row.title, "content": row.text} for row in rows]
    return {"results": [{"id": "/leaf/tea"}], "codeSnippets": [], "infoSnippets": found}


def v2ex(rows):
    stated = {"created": "2026-01-02T10:00:00"}
    topics = ({"id": n, "title": row.title, "content": row.text} for n, row in enumerate(rows, 1))
    return {"hits": [{"_source": topic | stated} for topic in topics]}


def listing(path, url="url", title="title", text="content", **envelope):
    """A JSON answer with the rows at a dotted `path`; null when there are none."""

    def answer(rows, **rest):
        value = [{url: r.url, title: r.title, text: r.text, "objectID": "1"} for r in rows] or None
        for name in reversed(path.split(".")):
            value = {name: value}
        return value | envelope | rest

    return answer


@dataclass
class Sample:
    """Where an engine is asked, an answer made of rows, and the settings that it needs."""

    route: str
    answer: Callable
    settings: dict = field(default_factory=dict)
    own_urls: bool = False
    """The engine builds addresses from ids."""


def keyed(variable, route, answer, **settings):
    return Sample(route, answer, {variable: KEY, **settings})


# A name after `+` is another way of asking the same engine.
SAMPLES = {
    "arxiv": Sample("export.arxiv.org/api/query", arxiv),
    "baidu": Sample("www.baidu.com/s", baidu),
    "bing": Sample("*.bing.com/search", bing),
    "baidu_images": Sample("image.baidu.com/search/acjson", baidu_images),
    "baidu_news": Sample("www.baidu.com/s", baidu_news),
    "bing_images": Sample("*.bing.com/images/async", bing_images),
    "bing_news": Sample("www.bing.com/news/search", bing_news),
    "context7": Sample("context7.com/api/v2/*", context7),
    "context7+api": keyed("CONTEXT7_API_KEY", "context7.com/api/v2/*", context7),
    "semanticscholar": Sample("api.semanticscholar.org/graph/v1/paper/*", listing("data")),
    "bocha": keyed(
        "BOCHA_API_KEY",
        "api.bochaai.com/v1/web-search",
        listing("data.webPages.value", title="name", text="snippet", code=200),
    ),
    "brave": Sample("search.brave.com/search", brave),
    "brave+api": keyed(
        "BRAVE_API_KEY",
        "api.search.brave.com/res/v1/*/search",
        listing("web.results", text="description", type="search"),
    ),
    "cnki": Sample("scholar.cnki.net/restapi/kns8s-api/v2/criteria/query", cnki),
    "crossref": Sample("api.crossref.org/works", crossref, own_urls=True),
    "csdn": Sample("so.csdn.net/api/v3/search", listing("result_vos", text="digest")),
    "dblp": Sample("dblp.*/search/publ/api", dblp),
    "deepseek": keyed("DEEPSEEK_API_KEY", "api.deepseek.com/anthropic/v1/messages", deepseek),
    "duckduckgo": Sample("html.duckduckgo.com/html/", duckduckgo),
    "exa": Sample("mcp.exa.ai/mcp", exa),
    "exa+api": keyed("EXA_API_KEY", "api.exa.ai/search", listing("results", text="text")),
    "firecrawl+api": keyed(
        "FIRECRAWL_API_KEY",
        "api.firecrawl.dev/v2/search",
        listing("data.web", text="description", success=True),
    ),
    "firecrawl": Sample(
        "api.firecrawl.dev/v2/search", listing("data.web", text="description", success=True)
    ),
    "parallel": Sample("search.parallel.ai/mcp", parallel),
    "tavily": Sample("api.tavily.com/search", listing("results")),
    "bilibili": Sample(
        "api.bilibili.com/x/web-interface/*search/type",
        listing("data.result", "bvid", text="description", code=0),
        own_urls=True,
    ),
    "europepmc": Sample(
        "www.ebi.ac.uk/europepmc/webservices/rest/search", europepmc, own_urls=True
    ),
    "youtube": Sample("www.youtube.com/youtubei/v1/search", youtube, own_urls=True),
    "github": Sample("api.github.com/search/*", listing("items", "html_url", "full_name")),
    "google": Sample("www.startpage.com/sp/search", startpage),
    "google+serper": keyed(
        "SERPER_API_KEY", "google.serper.dev/*", listing("organic", "link", text="snippet")
    ),
    "google_news": Sample("news.google.com/rss/search", feed),
    "hackernews": Sample("hn.algolia.com/api/v1/search", listing("hits")),
    "ieee": keyed(
        "IEEE_API_KEY",
        "ieeexploreapi.ieee.org/api/v1/search/articles",
        listing("articles", "html_url", text="abstract"),
    ),
    "juejin": Sample("api.juejin.cn/search_api/v1/search", juejin, own_urls=True),
    "mojeek": Sample("www.mojeek.com/search", mojeek),
    "octen": keyed(
        "OCTEN_API_KEY", "api.octen.ai/search", listing("data.results", text="highlight", code=0)
    ),
    "openalex": Sample("api.openalex.org/works", listing("results", "id", "display_name")),
    "parallel+api": keyed(
        "PARALLEL_API_KEY", "api.parallel.ai/v1/search", listing("results", text="excerpts")
    ),
    "reddit": Sample("www.reddit.com/svc/shreddit/search/", reddit.results, own_urls=True),
    "v2ex": Sample("www.sov2ex.com/api/search", v2ex, own_urls=True),
    "searxng": Sample(
        "searx.example.net/search",
        listing("results"),
        {"SEARXNG_BASE_URL": "https://searx.example.net/"},
    ),
    "serper": keyed(
        "SERPER_API_KEY", "google.serper.dev/*", listing("organic", "link", text="snippet")
    ),
    "sogou": Sample("www.sogou.com/web", sogou),
    "stackexchange": Sample(
        "api.stackexchange.com/2.3/search/advanced", listing("items", "link", text="body")
    ),
    "startpage": Sample("www.startpage.com/sp/search", startpage),
    "tavily+api": keyed("TAVILY_API_KEY", "api.tavily.com/search", listing("results")),
    "weixin": Sample("weixin.sogou.com/weixin", weixin),
    "wikipedia": Sample(
        "*.wikipedia.org/w/api.php", listing("query.search", text="snippet"), own_urls=True
    ),
    "zhihu": Sample("www.sogou.com/sogou", sogou),
    "zhipu": keyed(
        "ZHIPU_API_KEY", "open.bigmodel.cn/api/paas/v4/web_search", listing("search_result", "link")
    ),
}
