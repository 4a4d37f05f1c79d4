"""Small pages in Reddit's layout. They are written, not recorded."""

import json
from html import escape

WHEN = "2026-01-02T10:00:00.000000+0000"


def results(rows, more=""):
    """`rows` have a `title` and a `text`."""
    html = ""
    for n, row in enumerate(rows, 1):
        stated = {"post": {"title": row.title}, "search": {"snippet": row.text}}
        context = escape(json.dumps(stated | {"subreddit": {"name": "tea"}}))
        html += f"""<search-telemetry-tracker data-faceplate-tracking-context="{context}"
        view-events="search/view/post">
        <a data-testid="post-title" href="/r/tea/comments/p{n}/x/"></a>
        <faceplate-timeago ts="{WHEN}"></faceplate-timeago><div data-testid="search-counter-row">
        <faceplate-number number="9"></faceplate-number><faceplate-number number="1">
        </faceplate-number></div></search-telemetry-tracker>"""
    none = (
        '<search-telemetry-tracker view-events="search/view/no_results"></search-telemetry-tracker>'
    )
    return (html or none) + (more and f'<faceplate-partial src="{more}"></faceplate-partial>')


def post(total, inside=""):
    return f"""<shreddit-post id="t3_p1" post-title="Green tea" author="ann" score="9"
    comment-count="{total}" created-timestamp="{WHEN}" subreddit-name="tea"
    permalink="/r/tea/comments/p1/x/" content-href="https://www.reddit.com/r/tea/comments/p1/x/">
    <div id="t3_p1-post-rtjson-content"><p>How hot?</p></div></shreddit-post>{inside}"""


def comment(key, by, text, inside="", parent=""):
    body = text and f'<div id="t1_{key}-comment-rtjson-content" slot="comment"><p>{text}</p></div>'
    return f"""<shreddit-comment thingId="t1_{key}" author="{by}" score="2" created="{WHEN}"
    {parent and f'parentId="t1_{parent}"'}><details>{body}{inside}</details></shreddit-comment>"""


def more(cursor):
    return f"""<faceplate-partial src="/svc/shreddit/more-comments/tea/t3_p1?a=1" method="post">
    <input type="hidden" name="cursor" value="{cursor}"></faceplate-partial>"""
