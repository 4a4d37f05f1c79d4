from pathlib import Path

import pytest

from advent_spiders.reading.markdown.outline import headings
from advent_spiders.reading.passages import best_passages
from advent_spiders.reading.read import read

PYTHON = Path("/usr/share/doc/python3/html/library")
MENU = '<nav><a href="/">Home</a> <a href="/all">All items</a></nav>'


def manual(body, head=""):
    html = f"<html><head>{head}</head><body>{MENU}<main>{body}</main></body></html>"
    return read(html.encode(), "text/html", "https://example.org/api")


def term(name, rest="", id="", before=""):
    return (
        f'<dt class="sig sig-object py" id="{id}">\n<span class="descclassname">{before}'
        f'</span><span class="sig-name descname">{name}</span>{rest}'
        f'<a class="headerlink" href="#{id}">¶</a></dt>'
    )


SPHINX = (
    "<section><h1>Tides</h1><dl class='py class'>"
    + term("Gauge", "(<em><span>*</span>parts</em>, <em>sep='&#160; '</em>)", "tide.Gauge", "tide.")
    + term("Gauge", "(<dl><dd><em>**named</em>,</dd><dd>last,</dd></dl>)", before="tide.")
    + "<dd><p>Measures water.</p><dl>"
    + term("share", "()", "tide.Gauge.share")
    + term("__menu__", "()")
    + "<dd><p>Hands readings to a neighbour.</p></dd></dl><p>Gauges rust in brine.</p></dd></dl>"
    "<p>The module needs a calendar.</p></section>"
)


def test_sphinx_entries_are_sections_that_end():
    document = manual(SPHINX)
    assert document.text == (
        "# Tides\n\n## `tide.Gauge`\n\n```\ntide.Gauge(*parts, sep='  ')\n"
        "tide.Gauge(\n    **named,\n    last,\n)\n```\n\nMeasures water.\n\n"
        "### `tide.Gauge.share`, `tide.Gauge.__menu__`\n\n```\nshare()\n__menu__()\n```\n\n"
        "Hands readings to a neighbour.\n\n* * *\n\nGauges rust in brine.\n\n* * *\n\n"
        "The module needs a calendar."
    )
    assert document.anchors["tide.Gauge.share"] == document.text.index("###")
    for word, section in [
        ("neighbour", "Tides > `tide.Gauge` > `tide.Gauge.share`, `tide.Gauge.__menu__`"),
        ("brine", "Tides > `tide.Gauge`"),
        ("calendar", "Tides"),
    ]:
        assert best_passages(document.text, word, 1)[0].section == section


GENERATORS = {
    "rustdoc": (
        '<div class="rustdoc-breadcrumbs"><a href="i">tide</a></div><h1>Struct <span>Gauge</span>'
        '<button>Copy item path</button></h1><details><summary><section id="method.share-1">'
        '<span class="rightside"><span class="since">1.2.0</span> · <a class="src" href="s">Source'
        '</a></span><h4 class="code-header">fn <a href="#m">share</a>&lt;F&gt;(at: *const u8)'
        '<div class="where">where\n    F: Fn(),</div></h4></section></summary>'
        '<div class="docblock">Hands it on.</div></details>',
        "method.share-1",
        "#### `tide::Gauge::share`\n\n```\nfn share<F>(at: *const u8)\nwhere\n    F: Fn(),\n```\n\n"
        "Since 1.2.0\n\nHands it on.",
    ),
    "javadoc": (
        '<h1>Class Gauge&lt;T&gt;</h1><ul><li><section class="detail" id="share(int[])"><h3>share'
        '</h3><div class="member-signature"><span>@Deprecated\n</span><span>void</span>&nbsp;share'
        '<wbr>(int[]&nbsp;a)</div><div class="deprecation-comment">Use read.</div></section></ul>',
        "share(int[])",
        "### `tide.Gauge.share`\n\n```\n@Deprecated\nvoid share(int[] a)\n```\n\nUse read.",
    ),
    "javadoc 8": (
        '<h2>Class Gauge</h2><a name="share--"></a><ul class='
        '"blockList"><li class="blockList"><h4>share</h4><pre>void&nbsp;share()</pre>Hands it on.',
        "share--",
        "#### `tide.Gauge.share`\n\n```\nvoid share()\n```\n\nHands it on.",
    ),
    "typedoc": (
        '<h1>Class Gauge&lt;T&gt;</h1><section class="tsd-panel tsd-member"><h3 id="share"><code '
        'class="tsd-tag">Static</code><span>share</span></h3><ul class="tsd-signatures"><li><div '
        'class="tsd-signature">share(<br>\xa0\xa0<span class="tsd-symbol">...</span>a: T[]'
        '<br>)</div><div class="tsd-comment"><p>Hands it on.</p></div></li></ul></section>',
        "share",
        "### `Gauge.share`\n\nStatic\n\n```\nshare(\n  ...a: T[]\n)\n```\n\nHands it on.",
    ),
    "mkdocstrings": (
        '<h1>API</h1><div class="doc doc-object"><h2 id="tide.share" class="doc doc-heading"><code>'
        'share(<span>*</span>a)</code><small class="doc doc-label"><code>async</code></small></h2>'
        "<p>Hands it on.</p></div><p>More of the page.</p>",
        "tide.share",
        "## `tide.share`\n\n```\nshare(*a)\n```\n\nasync\n\nHands it on.\n\n",
    ),
    "docusaurus": (
        '<div class="theme-doc-markdown"><h1>Class: Gauge&lt;T&gt;</h1><h3 id="share">share()<a '
        'class="hash-link" href="#share">\u200b</a></h3><blockquote><p><strong>share</strong>(...'
        "<code>a</code>): <code>void</code></p></blockquote><p>Hands it on.</p></div>",
        "share",
        "### `Gauge.share`\n\n```\nshare(...a): void\n```\n\nHands it on.",
    ),
}


@pytest.mark.parametrize(("body", "fragment", "entry"), GENERATORS.values(), ids=GENERATORS)
def test_an_entry_has_its_full_name_and_exact_signature(body, fragment, entry):
    document = manual(body, '<meta name="description" content="declaration: package: tide, class">')
    heading = next(h for h in headings(document.text) if h.start == document.anchors[fragment])
    assert heading.is_entry and document.text[heading.start : heading.end] == entry
    assert "All items" not in document.text and "Copy item" not in document.text


def test_javadocs_summary_grid_is_a_table():
    cells = "".join(f"<div>{cell}</div>" for cell in ("Field", "Description", "MAX", "The most."))
    grid = f'<div class="summary-table two-column-summary">{cells}</div>'
    assert manual(grid).text.endswith("| Field | Description |\n| --- | --- |\n| MAX | The most. |")


@pytest.mark.skipif(not PYTHON.is_dir(), reason="needs Debian's python3-doc")
def test_pythons_own_manual():
    text = read((PYTHON / "functions.html").read_bytes(), "text/html", "https://example.org/").text
    assert "```\nprint(*objects, sep=' ', end='\\n', file=None, flush=False)\n```" in text
    assert {"`abs`", "`property`", "`__import__`"} <= {h.title for h in headings(text)}
