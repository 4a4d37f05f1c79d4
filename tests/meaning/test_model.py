"""Getting the model, and doing without it."""

import json
import shutil
from pathlib import Path

import pytest

from advent_spiders.meaning.files import REPOSITORY, REVISION, TOKENIZER, WEIGHTS
from tests.support.pages import DUCKDUCKGO, article, closed_port, duckduckgo, hits, stall
from tests.support.processes import ADVENT, advent_command, eventually, run
from tests.support.socks import socks_proxy
from tests.support.web import Reply

HUB = "huggingface.co/*"
FOLDERS = "Deletes an entire directory tree, with the files and subdirectories that it holds."
QUESTION = "get rid of a folder and everything inside it"


@pytest.fixture
def env(env, web, tmp_path):
    web.route("docs.test/", article(FOLDERS, FOLDERS.lower()))
    return env | {
        "ADVENT_MEANING": "1",
        "HF_HOME": str(tmp_path / "hf"),
        "HF_TOKEN": "hf_secret123",
    }


def serve(web, tokenizer, weights, host="huggingface.co"):
    for file, content in ((TOKENIZER, tokenizer), (WEIGHTS, weights)):
        headers = {"X-Repo-Commit": REVISION, "ETag": f'"{file.sha256}"'}
        reply = Reply(content, 200, "application/octet-stream", headers)
        web.route(f"{host}/{REPOSITORY}/resolve/{REVISION}/{file.name}", reply)


@pytest.fixture
def hub(web, model):
    serve(web, *(path.read_bytes() for path in model))


def state(env):
    checks = json.loads(advent_command(env, "doctor", "--json").stdout)["checks"]
    return next(check for check in checks if check["subject"] == "meaning")["message"]


def test_the_first_crawl_fetches_it_through_the_proxy_and_tells_nothing(web, hub, advent):
    assert advent.call("crawl", url="docs.test")["totalPages"] == 1
    eventually(lambda: advent.web(QUESTION, engines="library")["results"])
    assert {visit.path.rpartition("/")[2] for visit in web.visits(HUB)} == {
        "tokenizer.json",
        "model_quantized.onnx",
    }
    for visit in web.visits(HUB):
        assert visit.proxied and "Authorization" not in visit.headers
        assert visit.headers["User-Agent"].count(";") == 2


def test_index_on_an_empty_library_only_fetches_once_and_from_a_mirror(web, env, model):
    serve(web, *(path.read_bytes() for path in model), host="mirror.test")
    env |= {"HF_ENDPOINT": "https://mirror.test"}
    assert "advent library index" in state(env)
    assert "0 pages" in advent_command(env, "library", "index").stdout
    assert "works" in state(env) and not web.visits(HUB)
    web.seen.clear()
    assert json.loads(advent_command(env, "library", "index", "--json").stdout)["meaning"]
    assert not web.seen


def test_it_comes_through_socks_too(web, env, hub):
    with socks_proxy(web.port) as proxy:
        env |= {"PROXY_URL": f"socks5://127.0.0.1:{proxy.port}"}
        done = advent_command(env, "library", "index", HF_ENDPOINT="http://huggingface.co")
    assert done.returncode == 0 and "huggingface.co" in str(proxy.asked)


def test_a_proxy_that_is_down_is_not_gone_around(web, env):
    proxy = f"http://user:hunter2secret@127.0.0.1:{closed_port()}"
    done = advent_command(env | {"PROXY_URL": proxy, "HF_ENDPOINT": web.url}, "library", "index")
    assert "refused" in done.stderr and "HF_ENDPOINT" in done.stderr
    assert done.returncode == 1 and "hunter2" not in done.stderr and not web.seen


def test_a_damaged_copy_is_refused_and_fetched_again(env, hub, start):
    advent_command(env, "library", "index")
    [weights] = Path(env["HF_HOME"]).glob("**/model_quantized.onnx")
    weights.write_bytes(bytes(WEIGHTS.size))
    assert "is not the known" in state(env)
    (advent := start()).get_page("docs.test")
    reply = advent.web("directory tree", engines="library")
    assert reply["results"] and "is not the known" in reply["warnings"][0]
    assert advent_command(env, "library", "index").returncode == 0 and "works" in state(env)


def test_other_files_than_the_known_ones_are_not_kept(web, env):
    serve(web, bytes(TOKENIZER.size), b"")
    done = advent_command(env, "library", "index")
    assert done.returncode == 1 and "is not the known file" in " ".join(done.stderr.split())
    assert not [file for file in Path(env["HF_HOME"]).rglob("*") if file.stat().st_size > 100_000]


def test_a_search_or_a_page_never_fetches_it(web, advent):
    web.route(DUCKDUCKGO, duckduckgo(hits(3, host="docs.test")))
    advent.get_page("docs.test")
    advent.web("something else altogether", engines="ddg", read=1)
    reply = advent.web("directory tree", engines="library")
    [line] = reply["warnings"]
    assert reply["results"] and "advent library index" in line and not web.visits(HUB)


@pytest.mark.parametrize("answer", [stall(600), Reply(status=403)])
def test_no_crawl_waits_or_fails_for_it(web, env, answer):
    web.route(HUB, answer)
    done = advent_command(env | {"HF_HUB_ETAG_TIMEOUT": "600"}, "crawl", "docs.test")
    assert done.returncode == 0 and "advent library index" in done.stderr


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"ADVENT_MEANING": "0"}, "by words alone"),
        ({"ADVENT_LIBRARY": "0"}, "is off"),
        ({"HF_HUB_OFFLINE": "1"}, "HF_HUB_OFFLINE forbids"),
        ({"ADVENT_MODEL_DIR": "nowhere"}, "does not hold the model"),
    ],
)
def test_settings_that_fetch_nothing(web, env, settings, said):
    assert advent_command(env | settings, "crawl", "docs.test").returncode == 0
    done = advent_command(env | settings, "library", "index")
    assert said in " ".join((done.stdout + done.stderr).split()) and not web.visits(HUB)


def test_a_folder_of_the_two_files_will_do(model, start, tmp_path):
    (folder := tmp_path / "模型 files").mkdir()
    for path in model:
        shutil.copy(path, folder)
    (advent := start(ADVENT_MODEL_DIR=str(folder))).get_page("docs.test")
    eventually(lambda: advent.web(QUESTION, engines="library")["results"])


def test_where_there_is_no_runtime_words_rank(web, env, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['onnxruntime'] = None")
    env |= {"PYTHONPATH": str(tmp_path)}
    assert advent_command(env, "crawl", "docs.test").returncode == 0
    done = advent_command(env, "search", "-e", "library", "directory tree", "--json")
    assert json.loads(done.stdout)["results"] and "warnings" not in done.stdout
    assert "needs onnxruntime" in state(env) and not web.visits(HUB)


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_running_it_connects_to_nothing_and_leaves_no_file(env, meaning, tmp_path):
    advent_command(env := env | meaning | {"HOME": str(tmp_path / "user")}, "crawl", "docs.test")
    trace = ["strace", "-f", "-e", "trace=connect", "-o", str(tmp_path / "trace")]
    assert "words and meaning" in run([*trace, *ADVENT, "library", "index"], env).stdout
    assert "AF_INET" not in (tmp_path / "trace").read_text()
    assert not (tmp_path / "user").exists() and not (tmp_path / "cache").exists()
