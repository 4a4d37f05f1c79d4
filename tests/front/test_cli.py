import json
import subprocess
import sys

import pytest

from tests.front.conftest import WEATHER
from tests.support.pages import article, closed_port, long_article
from tests.support.processes import ADVENT, advent_command, environment, run, scrapy_crawl
from tests.support.web import Reply


def timeless(reply):
    return {name: value for name, value in reply.items() if name not in ("retrieved", "cached")}


def test_search_for_people_in_a_legacy_code_page(env):
    done = advent_command(env, "search", "tea", "time", "-e", "ddg", PYTHONIOENCODING="cp1252")
    assert done.returncode == 0
    assert f"## {WEATHER}\nhttps://example.org/w\n> [b]\n" in done.stdout
    assert done.stderr.startswith("[advent] engines=duckduckgo totalResults=3\n")


def test_every_front_end_gives_the_same_search(env, advent):
    through_tool = timeless(advent.web("tea", limit=4, excludeDomains=["example.org/1"]))
    words = ("search", "tea", "--limit", "4", "--exclude-domains", "example.org/1", "--json")
    assert timeless(json.loads(advent_command(env, *words).stdout)) == through_tool
    [crawled], _ = scrapy_crawl(env, "engine", q="tea", limit=4, excludeDomains="example.org/1")
    assert timeless(crawled) == through_tool
    typed = advent.api.search("tea", limit=4, exclude_domains=["example.org/1"])
    assert timeless(typed.as_dict()) == through_tool


def test_every_front_end_gives_the_same_page(env, advent):
    through_tool = timeless(advent.get_page("example.org/1"))
    [crawled], log = scrapy_crawl(env, "page", url="example.org/1", useCache="false")
    assert timeless(crawled) == through_tool
    assert "Telnet" not in log and "Warning" not in log and "ERROR" not in log
    assert advent_command(env, "get", "example.org/1").stdout == through_tool["content"] + "\n"


def test_scrapy_crawl_reports_failures_as_items(env):
    [bad], log = scrapy_crawl(env, "bing", q="tea", freshness="soon")
    assert bad["code"] == "invalid_argument" and "freshness" in log
    items, _ = scrapy_crawl(env, "page", urls='["example.org/1", "ftp://example.org/1"]')
    assert sorted(item.get("code", "") for item in items) == ["", "refused"]


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["search"], 2, "Give query"),
        (["search", "tea", "--limit", "five"], 2, "limit"),
        (["search", "tea", "--nonsense"], 2, "--nonsense"),
        (["get", "missing.test"], 1, "not_found"),
        (["serve", "--http", "port"], 2, "HOST:PORT"),
    ],
)
def test_exit_status(env, words, status, said):
    done = advent_command(env, *words)
    assert (done.returncode, done.stdout) == (status, "")
    assert said in done.stderr and "Traceback" not in done.stderr


def test_a_failure_as_json_and_with_the_proxy_down(env):
    done = advent_command(
        env, "search", "tea", "--json", PROXY_URL=f"http://127.0.0.1:{closed_port()}"
    )
    assert (done.returncode, json.loads(done.stdout)["code"]) == (1, "network_unreachable")


def test_on_the_command_line_any_path_goes(env, tmp_path):
    saved = advent_command(env, "get", "example.org/1", "-o", "here.md", cwd=tmp_path)
    assert saved.stdout.startswith(f"Saved {tmp_path / 'here.md'} (")
    assert advent_command(env, "download", "example.org/raw", cwd=tmp_path).returncode == 0
    assert WEATHER in (tmp_path / "here.md").read_text(encoding="utf-8")
    assert (tmp_path / "raw.html").read_text(encoding="utf-8").startswith("<html>")


def test_a_page_cannot_drive_the_terminal_and_a_closed_pipe_is_no_error(web, env):
    web.route("example.org/evil", article("Look &#27;[2J \x1b]0;title\x07 here. " * 20))
    assert "\x1b" not in advent_command(env, "get", "example.org/evil", "--find", "here").stdout
    web.route("example.org/long", long_article(2000))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [*ADVENT, "get", "example.org/long"], env=environment(env), **pipes
    ) as reader:
        reader.stdout.read(10)
        reader.stdout.close()
        assert b"Traceback" not in reader.stderr.read()


def test_cookies_from_standard_input(env):
    assert (
        "a, b" in advent_command(env, "cookies", "set", "site.test", stdin="a=s3cret; b=2\n").stdout
    )
    listed = advent_command(env, "cookies", "list").stdout
    assert "site.test" in listed and "s3cret" not in listed
    assert "site.test" in advent_command(env, "cookies", "clear", "*").stdout


def test_shell_completion(env, tmp_path):
    assert "complete " in advent_command(env, "completion", "bash").stdout
    asking = {"_ARGCOMPLETE": "1", "COMP_LINE": "advent search --fre", "COMP_POINT": "19"}
    advent_command(env, _ARGCOMPLETE_STDOUT_FILENAME=str(tmp_path / "answer"), **asking)
    assert (tmp_path / "answer").read_text().strip() == "--freshness"


def test_a_plain_script_needs_no_main_guard_and_no_close(env, tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import asyncio\n"
        "from mcp_front import Advent, AdventError\n"
        "advent = Advent()\n"
        "first = advent.search('tea').results[0]\n"
        "print(asyncio.run(advent.aget_page(first.url)).title)\n"
        "try:\n    advent.get_page('missing.test')\n"
        "except AdventError as error:\n    print(error.code)\n"
    )
    done = run([sys.executable, script], env)
    assert (done.returncode, done.stdout, done.stderr) == (0, "A page\nnot_found\n", "")


def test_a_program_with_another_reactor_is_told_so(env):
    code = (
        "from twisted.internet import reactor; from mcp_front import Advent; Advent().search('a')"
    )
    assert "has installed Twisted's" in run([sys.executable, "-c", code], env).stderr


@pytest.mark.parametrize("flags", [[], ["--json"], ["--format", "html"], ["--find", "red"]])
def test_a_page_sends_no_command_to_a_terminal_through_a_pipe(web, env, flags):
    web.route(
        "site.test/",
        Reply(
            "\x1b[31mred\x9b0m\x07\x7f" + " word" * 200, content_type="text/plain; charset=utf-8"
        ),
    )
    done = advent_command(env, "get", "site.test", *flags)
    assert "red" in done.stdout and not set(done.stdout + done.stderr) & set("\x1b\x9b\x07\x7f")


def test_nor_through_a_files_name(web, env, tmp_path):
    named = {"Content-Disposition": "attachment; filename*=UTF-8''a%1B%5B2J%C2%9Bb.bin"}
    web.route("site.test/file", Reply(b"1", content_type="application/zip", headers=named))
    (folder := tmp_path / "here").mkdir()
    advent_command(env, "download", "site.test/file", cwd=folder)
    assert [file.name for file in folder.iterdir()] == ["a_[2J_b.bin"]
