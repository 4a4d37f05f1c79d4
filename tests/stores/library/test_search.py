"""What the `library` engine finds and shows."""

from pathlib import Path

import pytest

from tests.support.pages import FILLER
from tests.support.web import Reply

MANUAL = Path("/usr/share/doc/python3/html")
ERRAND = {
    "remove prefix from a string": ("stdtypes", "str.removeprefix"),
    "how to delete a directory and all its contents": ("shutil", "shutil.rmtree"),
    "str.split": ("stdtypes", "str.split"),
}
LINKS = "".join(f"- [Watering tulips, part {n}](part{n}.md)\n" for n in range(20))
PAGES = {
    "c": "# Loops\n\nLoops in C repeat a block.",
    "cpp": "# Loops\n\nLoops in C++ repeat a block.",
    "cs": "# Loops\n\nLoops in C# repeat a block.",
    "fs": "# Files\n\n## `fs.readFileSync`\n\nGives the contents at once.\n\n## Other\n\nMore.",
    "blog": "# readFileSync tips\n\n" + "I like readFileSync, and call fs.readFileSync daily. " * 9,
    "tasks": "# Tasks\n\n## `asyncio.to_thread`\n\nRuns a function elsewhere.",
    "threads": "# Threads\n\n" + "Hand work to a thread, from thread to thread. " * 9,
    "contents": f"# Watering tulips\n\n{LINKS}",
    "bulbs": f"# Bulbs\n\n{FILLER * 9}\n\n## Care\n\n### Spring\n\nTulips need watering weekly.",
    "dials": "# Shop sundials\n\nAny kind may be ordered, as may a thread to hang it by.",
    "help": "# Support\n\nThe shop's support knows each thread. Support for sundials ends at dusk.",
    "tea": "# 茶\n\n## 冲泡\n\n乌龙茶要用沸水冲泡。\n\n## 保存\n\n茶叶应当避光保存，远离猫。",
    "boil": "# 水\n\n沸水是一百度的水。冲洗杯子以后再泡。",
}


@pytest.fixture
def ask(web, advent):
    web.route("m.test/*", lambda visit: Reply(PAGES[visit.path[1:]], 200, "text/markdown"))
    advent.get_page(urls=[f"m.test/{name}" for name in PAGES][:7])
    advent.get_page(urls=[f"m.test/{name}" for name in PAGES][7:])
    return lambda query, **options: advent.web(query, engines="library", **options)["results"]


def names(results):
    return [result["url"].rpartition("/")[2] for result in results]


def test_the_right_page_comes_first(ask):
    firsts = {"C loops": "c", "C++ loops": "cpp", "C# loops": "cs", "to_thread": "tasks"}
    firsts |= {"readFileSync": "fs", "fs.readFileSync()": "fs", "readfilesync": "fs"}
    firsts |= {"Does the shop support sundials?": "dials", "sundials support": "help"}
    firsts |= {"乌龙茶怎么冲泡": "tea", "猫": "tea", '"thread to thread"': "threads"}
    assert {query: names(ask(query))[0] for query in firsts} == firsts
    assert set(names(ask("read file sync"))) == {"fs", "blog"}
    assert names(ask("watering tulips")) == ["bulbs", "contents"]


def test_passages_name_their_section_and_read_back(ask, advent):
    assert ask("watering tulips")[0]["passages"][0]["section"] == "Bulbs > Care > Spring"
    assert ask("茶叶如何保存")[0]["passages"][0]["section"] == "茶 > 保存"
    results = ask("loops thread tulips 沸水 readFileSync", limit=20)
    assert len(results) == len(PAGES)
    for result in results:
        text = advent.get_page(result["refid"])["content"]
        for passage in result["passages"]:
            assert text[passage["startChar"] : passage["endChar"]] == passage["context"]
    [result] = ask("garden", includeContent=True)
    assert result["content"] and result["passages"]


def test_the_end_of_a_long_page_is_searched(web, advent):
    text = f"{FILLER * 8}\n\n" * (2_100_000 // (8 * len(FILLER))) + "The quokka sleeps."
    web.route("m.test/", Reply(text, 200, "text/plain"))
    advent.get_page("m.test", maxLength=10)
    while not (reply := advent.web("quokka", engines="library"))["results"]:
        assert "not yet indexed" in reply["warnings"][0]
    assert reply["results"][0]["passages"][0]["endChar"] == len(text)


@pytest.mark.skipif(not MANUAL.exists(), reason="needs python3-doc")
def test_a_coding_agents_errand(web, advent):
    modules = ("stdtypes", "shutil", "tempfile", "email.header", "email.examples", "string", "os")
    paths = ["faq/library.html", "genindex-S.html", *(f"library/{m}.html" for m in modules)]
    web.route("py.test/*", Reply(status=404))
    for path in paths:
        web.route(f"py.test/{path}", Reply((MANUAL / path).read_bytes(), 200, "text/html"))
    web.route(
        "py.test/sitemap.txt",
        Reply("\n".join(f"https://py.test/{p}" for p in paths), 200, "text/plain"),
    )
    assert advent.api.crawl("https://py.test/sitemap.txt").total_pages == len(paths)
    for question, (module, entry) in ERRAND.items():
        first = advent.web(question, engines="library")["results"][0]
        assert first["url"].endswith(f"/{module}.html")
        assert first["passages"][0]["context"].lstrip("# ").startswith(f"`{entry}`")
