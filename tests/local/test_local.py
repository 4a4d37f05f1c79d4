"""`local` on the portable walk."""

import json
import os
import unicodedata

import pytest

from advent_spiders.local import entry
from advent_spiders.local.request import LocalRequest
from advent_spiders.local.scope import Scope
from advent_spiders.local.walk import search
from tests.support.processes import advent_command

FILES = {
    "Report 2025.pdf": b"%PDF\0 green tea",
    "report-draft.md": b"Green tea needs cooler water.",
    "notes.txt": "\ufeffOolong and GREEN TEA\r\n".encode("utf-16-le"),
    "src/main.py": b"def brew(tea):\n    return 'teapot'\n",
    "src/lib/[id].ts": b"export const tea = 1",
    "src/lib/-rf": b"",
    "文档/年度报告.txt": "绿茶的产量很高，今年的收成很好。".encode("gbk"),
    unicodedata.normalize("NFD", "café.txt"): b"coffee",
}


@pytest.fixture
def root(tmp_path):
    root = tmp_path.resolve() / "my files"
    for number, (name, data) in enumerate(FILES.items()):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
        os.utime(root / name, (1_700_000_000 + number,) * 2)
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "secret.txt").write_text("green tea")
    return root


@pytest.fixture
def local(start, root):
    product = start(ADVENT_LOCAL_ROOTS=str(root))
    return lambda query, **arguments: product.call("local", query=query, **arguments)


def names(reply):
    return [unicodedata.normalize("NFC", os.path.split(r["path"])[1]) for r in reply["results"]]


@pytest.mark.parametrize(
    ("query", "options", "expected"),
    [
        ("REPORT", {}, "Report 2025.pdf,report-draft.md"),
        ("Report", {"match_case": True}, "Report 2025.pdf"),
        ("2025 report", {}, "Report 2025.pdf"),
        ('"report 2025"', {}, "Report 2025.pdf"),
        ('"2025 report"', {}, ""),
        ('"report 20', {}, "Report 2025.pdf"),
        ("*.md", {}, "report-draft.md"),
        ("*.m", {}, ""),
        ("ma?n.*", {}, "main.py"),
        ("[id]*", {}, "[id].ts"),
        ("ext:PY;.md", {}, "main.py,report-draft.md"),
        ("report !draft", {}, "Report 2025.pdf"),
        ("report !ext:pdf", {}, "report-draft.md"),
        ("main|notes .py", {}, "main.py"),
        ("main | notes", {}, "main.py,notes.txt"),
        ("<report draft>|notes", {}, "notes.txt,report-draft.md"),
        ("| notes | > !", {}, "notes.txt"),
        ("src/lib/", {}, "-rf,[id].ts"),
        ("folder:", {}, "lib,src,文档"),
        ("l", {"folders_only": True}, "lib"),
        ("path:文档 file:", {}, "年度报告.txt"),
        ("报告", {}, "年度报告.txt"),
        ("café", {}, "café.txt"),
        ("-rf", {}, "-rf"),
        ("$(touch x); `id`", {}, ""),
        (r"^report.\d+", {"match_regex": True}, "Report 2025.pdf"),
        ("green tea", {"content_search": True}, "notes.txt,report-draft.md"),
        ("GREEN", {"content_search": True, "match_case": True}, "notes.txt"),
        ("tea ext:py;ts !export", {"content_search": True}, "main.py"),
        ("brew", {"content_search": True, "match_whole_word": True}, "main.py"),
        ("pot", {"content_search": True, "match_whole_word": True}, ""),
        ("绿茶", {"content_search": True, "match_whole_word": True}, "年度报告.txt"),
        (r"^\s+return", {"content_search": True, "match_regex": True}, "main.py"),
        ('*.md content:"cooler water"', {}, "report-draft.md"),
    ],
)
def test_syntax(root, query, options, expected):
    reply = search(LocalRequest(query, **options), Scope((root,), ()), 30).as_dict()
    assert ",".join(names(reply)) == expected


def test_a_result_has_its_path_size_and_date(local, root):
    assert local("draft") == {
        "query": "draft",
        "totalResults": 1,
        "truncated": False,
        "results": [
            {"path": str(root / "report-draft.md"), "size": 29, "modified": "2023-11-14T22:13:21Z"}
        ],
    }
    assert local("lib")["results"][0]["folder"] is True
    assert "contentSearch" in local("nowhere")["hint"]


def test_sorting_paging_and_folders(local, root):
    assert names(local("ext:md;py;pdf", sort="size")) == [
        *("main.py", "report-draft.md", "Report 2025.pdf")
    ]
    assert names(local("report", sort="date-modified")) == ["report-draft.md", "Report 2025.pdf"]
    first = local("report", sort="Date_Modified-ascending", maxResults=1)
    assert (names(first), first["totalResults"]) == (["Report 2025.pdf"], 2)
    assert first["truncated"] and "offset: 1" in first["hint"]
    assert names(local("report", offset=1)) == ["report-draft.md"]
    assert names(local("*", path="src", filesOnly=True)) == ["-rf", "[id].ts", "main.py"]
    assert names(local("*", parentPath=str(root / "src"))) == ["lib", "main.py"]


def test_bad_input_names_its_cause(local):
    for arguments, code, words in [
        ({"query": " "}, "invalid_argument", "query is required"),
        ({"query": "a", "sort": "colour"}, "invalid_argument", "date-modified"),
        ({"query": "a", "sort": "run-count"}, "unsupported", "Only Everything"),
        ({"query": "size:>1mb"}, "unsupported", "size:"),
        ({"query": "(", "matchRegex": True}, "invalid_argument", "regular expression"),
        ({"query": "<" * 1500}, "invalid_argument", "groups"),
        ({"query": "a" * 2001}, "too_large", "2,000"),
        ({"query": "a", "filesOnly": True, "foldersOnly": True}, "invalid_argument", "exclude"),
        ({"query": "a", "path": "gone"}, "not_found", "not a folder"),
        ({"query": "a", "path": "a\0"}, "invalid_argument", "NUL"),
    ]:
        reply = local(**arguments)
        assert reply["code"] == code and words in reply["error"], reply


@pytest.mark.skipif(os.name == "nt", reason="links and pipes")
def test_nothing_leads_outside_the_roots(local, root):
    outside = root.parent / "outside"
    (root / "door").symlink_to(outside)
    (root / "secret-link.txt").symlink_to(outside / "secret.txt")
    (root / "loop").symlink_to(root)
    (root / "knot").symlink_to(root / "knot")
    os.mkfifo(root / "pipe.txt")
    (root.parent / "my files too").mkdir()
    assert names(local("secret|door|loop")) == ["loop"]
    assert names(local("green", contentSearch=True)) == ["notes.txt", "report-draft.md"]
    for path in ("door", "..", "../outside", "../absent", str(outside), f"{root} too"):
        for argument in ("path", "parentPath"):
            reply = local("*", **{argument: path})
            assert reply["code"] == "refused" and "ADVENT_LOCAL_ROOTS" in reply["hint"]


def test_our_own_cookies_cannot_be_spelt_out(start, root, env):
    product = start(ADVENT_LOCAL_ROOTS=str(root.parent))
    product.call("set_cookies", domain="example.org", cookies="sid=hunter2hunter2")
    assert product.call("local", query="hunter2", contentSearch=True)["results"] == []
    assert product.call("local", query="*", path=env["ADVENT_HOME"])["code"] == "refused"


def test_roots_as_people_write_them(start, root):
    listed = f'"{root / "src"}" {os.pathsep} {root},{root / "gone"}{os.pathsep}'
    reply = start(ADVENT_LOCAL_ROOTS=listed).call("local", query="main")
    assert names(reply) == ["main.py"] and "gone" in reply["warnings"][0]
    assert "no folder" in start(ADVENT_LOCAL_ROOTS="absent").call("local", query="a")["error"]


def test_a_search_that_runs_out_of_time_says_so(start, root):
    (root / ("a" * 60 + "!")).touch()
    product = start(ADVENT_LOCAL_ROOTS=str(root), ADVENT_LOCAL_SECONDS="0.3")
    reply = product.call("local", query=r"^(a|aa)+\1$", matchRegex=True)
    assert reply["truncated"] and "ADVENT_LOCAL_SECONDS" in reply["warnings"][0]


def test_large_files_are_counted_not_searched(root, monkeypatch):
    monkeypatch.setattr(entry, "MAX_TEXT_MB", 0)
    reply = search(LocalRequest("green ext:md", content_search=True), Scope((root,), ()), 30)
    assert not reply.results and reply.warnings == ["Text files over 0 MB, not searched: 1."]


def test_replies_fit_the_budget_and_offsets_reach_everything(start, root):
    wanted = [f"表{number:04}.csv" for number in range(1300)]
    for name in wanted:
        (root / name).touch()
    product = start(ADVENT_LOCAL_ROOTS=str(root))
    found = []
    while len(found) < len(wanted):
        outcome = product.api.call(
            "local", {"query": "表", "maxResults": 1000, "offset": len(found)}
        )
        assert len(outcome.text.encode()) <= 24_000 and outcome.data["totalResults"] == 1300
        found += names(outcome.data)
    assert found == wanted and not outcome.data["truncated"]
    assert [os.path.split(f.path)[1] for f in product.api.local("表", limit=2).results] == wanted[
        :2
    ]


def test_the_tool_is_listed_only_when_set_up(start, root):
    assert "local" not in start().api.tools
    assert "local" in start(ADVENT_LOCAL_ROOTS=str(root)).api.tools


def test_the_command(env, root):
    roots = {"ADVENT_LOCAL_ROOTS": str(root)}
    done = advent_command(env, "local", "ext:py", "--path", ".", cwd=root / "src", **roots)
    assert (done.returncode, done.stdout) == (0, f"{root / 'src' / 'main.py'}\n")
    done = advent_command(env, "local", "tea", "--json")
    assert done.returncode == 1 and "ADVENT_LOCAL_ROOTS" in json.loads(done.stdout)["hint"]
