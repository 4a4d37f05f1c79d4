"""What the `library` engine finds and shows."""

from pathlib import Path

import pytest

from tests.support.pages import FILLER, article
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
    "record": "# Records\n\nADR-016 chose the thread.",
    "apart": "# ADR list\n\n" + "ADR 7 had 016 votes. Run it dry: a dry run, one thread. " * 9,
    "tuning": "# Tuning work_mem\n\n" + "Raise `work_mem` for a thread, after a `--dry-run`. " * 5,
    "settings": f"# Settings\n\n{FILLER * 9}\n\n`work_mem` (`integer`)\n\nSets the room for a sort."
    "\n\n`-n`, `--dry-run`\n\nChanges nothing in any thread.",
    "boil": "# 水\n\n沸水是一百度的水。冲洗杯子以后再泡。",
}


@pytest.fixture
def ask(web, advent):
    web.route("m.test/*", lambda visit: Reply(PAGES[visit.path[1:]], 200, "text/markdown"))
    advent.get_page(urls=[f"m.test/{name}" for name in PAGES][:9])
    advent.get_page(urls=[f"m.test/{name}" for name in PAGES][9:])
    return lambda query, **options: advent.web(query, engines="library", **options)["results"]


def names(results):
    return [result["url"].rpartition("/")[2] for result in results]


def test_the_right_page_comes_first(ask):
    firsts = {"C loops": "c", "C++ loops": "cpp", "C# loops": "cs", "to_thread": "tasks"}
    firsts |= {"readFileSync": "fs", "fs.readFileSync()": "fs", "readfilesync": "fs"}
    firsts |= {"sundials support": "help", "ADR-016": "record", "adr-016": "record"}
    firsts |= {"work_mem": "settings", "--dry-run": "settings", "what is work_mem for": "settings"}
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
    [result] = ask("garden", includeContent=True, limit=1)
    assert result["content"] and result["passages"]


def test_a_defined_term_shows_its_definition(ask):
    for term, words in (("work_mem", "Sets the room"), ("--dry-run", "Changes nothing")):
        passage = ask(term)[0]["passages"][0]
        assert words in passage["context"] and passage["section"].endswith(term)


def test_the_reply_says_when_the_language_differs_or_nothing_matches_well(ask, advent):
    def hint(query, *pages):
        within = [f"m.test/{page}" for page in pages]
        return advent.web(query, engines="library", includeDomains=within).get("hint", "")

    assert "Nothing was found. The library's pages are in English" in hint("如何浇花", "bulbs")
    assert "are in English" in hint("怎么给 tulips 浇水", "bulbs")
    assert "are in English" in hint("wie gießt man die tulips", "bulbs")
    assert "are in Chinese" in hint("how to brew oolong", "tea", "boil")
    assert "matches this well" in hint("who first sold tulips at an auction in Haarlem")
    assert hint("乌龙茶怎么冲泡") == hint("watering tulips") == ""


def test_read_shows_whole_passages_within_the_budget(web, advent):
    web.route("m.test/*", lambda visit: article(*[f"{visit.path} {FILLER * 9}"] * 4))
    advent.get_page(urls=[f"m.test/{n}" for n in range(10)])
    results = advent.web("garden shade", engines="library", read=10)["results"]
    sizes = [len(each["context"]) for result in results for each in result["passages"]]
    assert len(results) == 10 and max(sizes) > 700 and sum(sizes) < 8000


def test_a_row_far_down_a_table_comes_with_its_head(web, advent):
    rows = "".join(f"| Gas {n} | {n}00 |\n" for n in range(200))
    table = f"# Limits\n\n| Gas | To air |\n| --- | --- |\n{rows}| Methane | 7 |"
    web.route("m.test/", Reply(table, 200, "text/markdown"))
    [shown] = advent.get_page("m.test", highlights="methane to air", maxHighlights=1)["snippets"]
    found = advent.web("methane", engines="library")["results"][0]["passages"][0]
    for passage in (shown, found):
        assert "| Methane | 7 |" in passage["context"]
        assert passage["tableHead"] == "| Gas | To air |"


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
