import pytest

from advent_spiders.reading.html.to_markdown import html_to_markdown

BASE = "https://example.org/docs/v2/"

STRUCTURE = {
    "headings": ("<h1>A</h1><h2><b>B</b></h2><h3>C<a href='#c'>¶</a></h3>", "# A\n\n## B\n\n### C"),
    "emphasis": ("<p>a<b> b </b><i>c</i> <del>d</del><b> </b></p>", "a **b** *c* ~~d~~"),
    "split bold": ("<p><b>注</b><b>意</b></p>", "**注意**"),
    "breaks": ("<p>a<br>b<br><br><br>c</p>", "a\nb\n\nc"),
    "nested lists": (
        "<ol start=9><li>a<ul><li>b</li><li>c</li></ul></li><li></li><li>d</li></ol><p>e",
        "9. a\n   - b\n   - c\n11. d\n\ne",
    ),
    "list opening a list": ("<h2>T</h2><ul><li><ul><li>a<li>b</ul></ul>", "## T\n\n- - a\n  - b"),
    "tasks": ("<ul><li><input type=checkbox disabled checked> a</ul>", "- [x] a"),
    "quote": ("<p>x<blockquote><p>a</p><p>b</p></blockquote>c", "x\n\n> a\n>\n> b\n\nc"),
    "two quotes": ("<blockquote>a</blockquote><blockquote>b</blockquote>", "> a\n\n> b"),
    "code": (
        '<pre><code class="language-py"><span>def</span> f():\n    <b>pass</b>\nf()</code></pre>',
        "```py\ndef f():\n    pass\nf()\n```",
    ),
    "code in a list": ("<ul><li>a<pre>x\n  y</pre></li></ul>", "- a\n\n  ```\n  x\n    y\n  ```"),
    "code by elements": (
        "<pre><div><i class=lineno>1</i>a</div><div><i class=lineno>2</i> b</div></pre>",
        "```\na\n b\n```",
    ),
    "code by spans": (
        "<pre><span class=line>a</span><span class=line></span><span class=line> b</span></pre>",
        "```\na\n\n b\n```",
    ),
    "code beside a gutter": (
        "<table><tr><td class=linenos><pre>1\n2</pre><td><pre>a\nb</pre></table>",
        "```\na\nb\n```",
    ),
    "fence in code": ("<pre>```\na\n```</pre>", "````\n```\na\n```\n````"),
    "inline code": ("<p><code>a`b</code> <kbd>c</kbd></p>", "`` a`b `` `c`"),
    "table": (
        "<table><caption>T</caption><tr><th>a<th>b|c<tr><td rowspan=2>1<td>2<br>3<tr><td>4</table>",
        "T\n\n| a | b\\|c |\n| --- | --- |\n| 1 | 2 3 |\n| 1 | 4 |",
    ),
    "layout table": ("<table><tr><td><h2>A</h2><p>b</p></td></tr></table>", "## A\n\nb"),
    "powers": (
        "<p>10<sup>3</sup> H<sub>2</sub>O 2<sup>n-1</sup> 1<sup>st</sup>",
        "10^3 H_2O 2^(n-1) 1st",
    ),
    "image": (
        '<img alt="A red kite" src="k.png"><img alt="x.png" src="x.png">',
        "![A red kite]()![]()",
    ),
    "text stays text": (
        "<p># a</p><p>```</p><p>[a](http://e.org)</p>",
        "\\# a\n\n\\`\\`\\`\n\n[a]\\(http://e.org)",
    ),
    "control characters": ("<p>a&#1;\x02<script>x</script>b&#xFFFE;</p>", "ab"),
    "after the end": ("<html><body><p>a</p></body></html><p>b</p>", "a\n\nb"),
    "empty": ("", ""),
}
FORMULAS = {
    "MediaWiki": (
        '<p>a <span class="mwe-math-element"><span style="display:none">'
        '<math alttext="{\\displaystyle x^2}"><mi>x</mi></math></span><img alt="x2"></span> b',
        "a $x^2$ b",
    ),
    "KaTeX": (
        '<span class="katex-display"><span class="katex"><math><semantics><mi>y</mi><annotation '
        'encoding="application/x-tex">\\alpha</annotation></semantics></math><i>α</i></span></span>',
        "$$\\alpha$$",
    ),
    "MathJax": ('<span class="MathJax">x</span><script type="math/tex">x_1</script>', "$x_1$"),
    "Zhihu": ('<img src="//z.example/equation?tex=a%2Bb" alt="[公式]">', "$a+b$"),
    "attribute": ('<span class="ztext-math" data-tex="e^x">e^x</span>', "$e^x$"),
    "MathML": (
        "<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>",
        "$\\frac{1}{x^{2}}$",
    ),
}
CASES = STRUCTURE | FORMULAS


@pytest.mark.parametrize(("html", "expected"), CASES.values(), ids=CASES)
def test_structure_survives(html, expected):
    assert html_to_markdown(html, BASE) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('a<a href="intro.html"> b </a>c', f"a [b]({BASE}intro.html) c"),
        ('<a href="/a b)">x]</a>', "[x\\]](https://example.org/a%20b%29)"),
        ('<a href="javascript:go()">x</a> <a href="http://[">y</a>', "x y"),
        ('Hi!<a href="/a">x</a>', "Hi\\![x](https://example.org/a)"),
        ('<a href="/a"><h2>T</h2><p>b</p></a>', "## [T](https://example.org/a)\n\nb"),
        ('<img src="data:," data-src="/p.png" alt="P">', "![P](https://example.org/p.png)"),
    ],
)
def test_links_are_absolute_and_cannot_be_broken_out_of(html, expected):
    assert html_to_markdown(html, BASE, include_links=True) == expected


@pytest.mark.parametrize(
    "hidden",
    [
        "<p hidden>x</p>",
        '<p style="DISPLAY : none">x</p>',
        '<p style="position:absolute;left:-9999px">x</p>',
        '<span style="font-size:0">x</span>',
        '<span class="sr-only">x</span>',
        "<style>.k, #z {display:none}</style><p class=k>x</p><p id=z>x</p>",
        "<template><p>x</p></template><!-- x --><noscript>x</noscript><button>x</button>",
    ],
)
def test_hidden_text_is_left_out(hidden):
    assert html_to_markdown(f"<p>a</p>{hidden}<p>b</p>", BASE) == "a\n\nb"


@pytest.mark.parametrize(
    "shown",
    [
        '<div role="tabpanel" hidden>x</div>',
        '<div class="hidden md:block">x</div>',
        '<div style="font-size:0"><p style="font-size:14px">x</p></div>',
        "<style>@media print {.k {display:none}}</style><p class=k>x</p>",
    ],
)
def test_text_that_a_reader_can_reach_is_kept(shown):
    assert html_to_markdown(f"<p>a</p>{shown}", BASE) == "a\n\nx"


def test_text_that_a_rule_shows_in_another_state_is_kept():
    rules = "<style>.k {display:none} .on .k {display:block}</style>"
    answer = "The ferry leaves at high water, twice a day."
    assert html_to_markdown(f"<p>a</p>{rules}<p class=k>{answer}</p>", BASE) == f"a\n\n{answer}"


def test_a_fragment_that_waits_for_a_script_is_read():
    assert html_to_markdown('<div style="visibility:hidden"><p>正文</p></div>', BASE) == "正文"


def test_inline_code_that_wraps_in_the_source_stays_inline():
    html = "<p>Run <code><span>import</span>\n<span>sys</span></code> first.</p>"
    assert html_to_markdown(html, "https://example.org/") == "Run `import sys` first."
