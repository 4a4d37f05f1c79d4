"""`download` and `outputFile`."""

import hashlib
import json
import time
from pathlib import Path

import pytest

from advent_spiders.core.output import safe_name
from tests.support.pages import WALL, in_turn, long_article
from tests.support.processes import eventually, link, served
from tests.support.web import Reply

DATA = bytes(range(256)) * 8000


@pytest.fixture
def out(env, web):
    web.route("site.test/file.bin", Reply(DATA, content_type="application/octet-stream"))
    web.route("site.test/page", long_article(400))
    return Path(env["ADVENT_OUTPUT_DIR"])


def download(advent, path=None, url="site.test/file.bin", **options):
    return advent.call("download", url=url, path=path, **options)


def files(folder):
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()
    )


def slowly(chunks=600):
    for _ in range(chunks):
        time.sleep(0.05)
        yield b"x" * 1000


def test_download_saves_the_bytes_and_never_overwrites_unasked(web, start, out):
    advent = start(ADVENT_MAX_PAGE_MB="1")
    saved = download(advent, "sub/a.bin")
    assert (saved["path"], saved["size"]) == (str(out / "sub/a.bin"), len(DATA))
    assert saved["sha256"] == hashlib.sha256(DATA).hexdigest()
    assert "overwrite" in download(advent, "sub/a.bin", "site.test/page")["hint"]
    assert (out / "sub/a.bin").read_bytes() == DATA
    assert (
        "not a .bin"
        in download(advent, "sub/a.bin", "site.test/page", overwrite=True)["warnings"][0]
    )
    assert files(out) == ["sub/a.bin"]


def test_a_retry_starts_the_file_again(web, advent, out):
    broken = Reply(iter([b"junk", None]))  # the server fails after its first chunk
    web.route("site.test/flaky", in_turn(broken, Reply(DATA, content_type="application/zip")))
    assert download(advent, "a.zip", "site.test/flaky")["size"] == len(DATA)
    assert (out / "a.zip").read_bytes() == DATA


@pytest.mark.parametrize(
    ("reply", "code"),
    [(Reply(status=404), "not_found"), (Reply(WALL), "blocked"), (Reply(DATA), "too_large")],
)
def test_a_failure_leaves_no_file_and_keeps_the_old_one(web, start, out, reply, code):
    web.route("site.test/file.bin", reply)
    out.mkdir()
    (out / "a.bin").write_text("old")
    assert download(start(ADVENT_MAX_DOWNLOAD_MB="1"), "a.bin", overwrite=True)["code"] == code
    assert (files(out), (out / "a.bin").read_text()) == (["a.bin"], "old")


@pytest.mark.parametrize(
    "path", ["../a", "sub/../../a", "{outside}/a", "link/a", "link", "..\\a", "C:\\a", "~/a"]
)
def test_no_path_leads_out_of_the_output_folder(web, advent, out, tmp_path, path):
    (outside := tmp_path / "outside").mkdir()
    out.mkdir()
    if "link" in path:
        link(out / "link", outside)
    path = path.format(outside=outside)
    for failure in (download(advent, path), advent.get_page("site.test/page", outputFile=path)):
        assert failure["code"] == "refused"
        assert "ADVENT_OUTPUT_DIR" in failure["error"]
    assert web.seen == files(outside) == []


@pytest.mark.parametrize(
    ("disposition", "name"),
    [
        ('attachment; filename="../../.bashrc"', "bashrc.pdf"),
        ("attachment; filename*=UTF-8''%E6%8A%A5%E5%91%8A.pdf", "报告.pdf"),
        ('attachment; filename="..\\\\CON.txt"', "_CON.txt"),
        (None, "report.pdf"),
    ],
)
def test_the_servers_name_for_a_file_is_made_harmless(web, advent, out, disposition, name):
    web.route(
        "site.test/report",
        Reply(b"%PDF", 200, "application/pdf", {"Content-Disposition": disposition}),
    )
    assert download(advent, url="site.test/report")["path"] == str(out / name)


def test_long_names_keep_their_ending():
    name = safe_name("长" * 300 + ".pdf")
    assert name.endswith("长.pdf") and len(name.encode()) <= 120


def test_output_file_takes_the_whole_result(advent, out):
    saved = advent.get_page("site.test/page", outputFile="page.md", maxLength=10)
    text = (out / "page.md").read_text()
    assert (saved["size"], saved["totalLength"], "content" in saved) == (
        len(text),
        len(text),
        False,
    )
    assert len(text) > 90_000
    assert advent.get_page("site.test/page", outputFile="page.md")["code"] == "refused"
    both = advent.get_page(urls=["site.test/page", "site.test/gone"], outputFile="both.json")
    stored = json.loads(Path(both["path"]).read_text())["results"]
    assert (stored[0]["content"], stored[1]["code"]) == (text, "not_found")


def test_a_slow_download_becomes_a_task_that_can_be_cancelled(web, start, out):
    web.route("site.test/slow", lambda _: Reply(slowly(), content_type="video/mp4"))
    advent = start(ADVENT_TASK_AFTER_SECONDS="0.2")
    task = download(advent, "a.mp4", "site.test/slow")
    assert task["status"] == "running"
    eventually(lambda: advent.call("task", taskId=task["taskId"])["progress"]["done"])
    assert advent.call("task", action="list")["tasks"][0]["tool"] == "download"
    assert advent.call("task", taskId=task["taskId"], action="cancel")["status"] == "cancelled"
    assert files(out) == []
    assert advent.call("task", taskId="nothing")["status"] == "not_found"


def test_task_results_outlive_the_server_and_a_killed_task_says_so(web, env, out):
    web.route("site.test/slow", lambda _: Reply(slowly(), content_type="video/mp4"))
    web.route("site.test/brief", lambda _: Reply(slowly(10), content_type="video/mp4"))
    with served(env, ADVENT_TASK_AFTER_SECONDS="0.1") as wire:
        slow, brief = (
            wire.call("download", url=f"site.test/{n}", path=n) for n in ("slow", "brief")
        )
        done = wire.call("task", taskId=brief["taskId"], waitSeconds=30)
        assert (done["status"], done["size"]) == ("completed", 10_000)
        wire.process.kill()
    *drafts, whole = files(out)
    assert ([draft.endswith(".part") for draft in drafts], whole) == ([True], "brief")
    with served(env) as wire:
        assert wire.call("task", taskId=brief["taskId"]) == done
        killed = wire.call("task", taskId=slow["taskId"])
        assert (killed["status"], "stopped" in killed["error"]) == ("failed", True)


def test_another_server_can_follow_and_cancel_a_task(web, start, out):
    web.route("site.test/slow", lambda _: Reply(slowly(), content_type="video/mp4"))
    task = download(start(ADVENT_TASK_AFTER_SECONDS="0.1"), "a.mp4", "site.test/slow")
    reply = start().call("task", taskId=task["taskId"], action="cancel", waitSeconds=20)
    assert reply["status"] == "cancelled"
