"""A jobs file is checked whole, and read however it was saved."""

import pytest

from advent_spiders.errors import AdventError
from tests.support.pages import article

JOB = '[[job]]\nname = "茶"\nqueries = ["绿茶", "tea, green"]\nlimit = 3\noutput = "out/茶.csv"\n'


def refusal(batch, text):
    batch.path.write_text(text, encoding="utf-8")
    with pytest.raises(AdventError) as caught:
        batch.load()
    assert caught.value.code == "invalid_argument"
    return caught.value


def test_every_problem_is_reported_at_once(web, batch):
    (batch.folder / "urls.txt").write_text("example.org\nnot an address\nnpm:left-pad\nfile:///x\n")
    (batch.folder / "folder.csv").mkdir()
    error = refusal(
        batch,
        """
        timezone = "Mars/Olympus"
        [[job]]
        name = "a"
        queries = ["tea", {query = "x", limitt = 2, engines = ["nope"]}, " "]
        engines = ["bingg"]
        freshness = "yesterday"
        only_neww = true
        limit = 500
        schedule = "0 25 * * *"
        output = "a.pdf"
        [[job]]
        name = "A"
        urls_file = "urls.txt"
        max_pages = 3
        find = "("
        regex = true
        output = "folder.csv"
        [[job]]
        queries_file = "missing.csv"
        output = "{day}.md"
        [[job]]
        name = "c"
        crawl = "nowhere"
        output_dir = "urls.txt/tree"
        [[job]]
        name = "idle"
        """,
    )
    expected = [
        "timezone is 'Mars/Olympus'",
        "Job 'a': The key 'only_neww' is unknown; did you mean only_new?",
        "Job 'a': limit is 500, but must be at most 50",
        "Job 'a': schedule is '0 25 * * *': bad hour",
        "Job 'a': output is 'a.pdf', but must end in",
        "Job 'a': engines names 'bingg'",
        "Job 'a': freshness is 'yesterday'",
        "Job 'a': Item 2: The key 'limitt' is unknown; did you mean limit?",
        "Job 'a': Item 2: engines names 'nope'",
        "Job 'a': Item 3: query is empty",
        "Job 'A': max_pages does not belong here; it is a key of crawl jobs",
        "folder.csv is a folder",
        "Job 'A': find is not a valid regular expression",
        "Job 'A': Line 2 of",
        "Job 'A': Line 4 of",
        "Job 3: name is missing",
        "Job 3: output holds {day}",
        "missing.csv cannot be read",
        "Job 'c': output is missing",
        "urls.txt is not a folder",
        "Job 'c': url 'nowhere' is not a web address",
        "Job 'idle': It has nothing to do",
        "Job 'A': Another job has this name",
    ]
    problems = error.details["problems"]
    assert len(problems) == len(expected), error.message
    for wanted, problem in zip(expected, problems, strict=True):
        assert wanted in problem
    assert web.seen == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "holds no job"),
        ("version = 2\nnew_key = 1\n" + JOB, "version 2 jobs file"),
        (JOB + "version = 1", "top of the file"),
        (JOB + "LIMIT = 4", "limit and LIMIT are the same key"),
        (JOB.replace("limit = 3", "limit = 0"), "at least 1"),
        (JOB.replace("queries", "querys"), "did you mean query?"),
        (JOB.replace('"茶"', "“茶”"), "curly quote"),
        (JOB.replace("out/", "C:\\Users\\"), "single quotes"),
        (JOB.replace("out/", "out\\new"), "single quotes"),
        (JOB + JOB.replace('"茶"', '"b"').replace("out", "OUT"), "also the output of '茶'"),
        (JOB + 'queries_file = "out/茶.csv"', "also the list of '茶'"),
        (f"```toml\n{JOB}```", "code fence"),
        (JOB * 101, "the limit is 100"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_mistake_is_named(batch, text, said):
    error = refusal(batch, text)
    assert said in f"{error.message} {error.hint}"


@pytest.mark.parametrize(
    "data",
    [
        JOB.replace("\n", "\r\n").encode("utf-8-sig"),
        JOB.encode("utf-16"),
        JOB.encode("gbk"),
        JOB.replace("job", "Jobs").replace("limit = 3", 'Limit = "3"').encode(),
        JOB.replace('"out/茶.csv"', "'out\\茶.csv'").encode(),
    ],
    ids=["notepad", "powershell", "gbk", "case", "backslash"],
)
def test_a_file_is_read_however_it_was_saved(batch, data):
    batch.path.write_bytes(data)
    [job] = batch.load().jobs
    assert (job.name, job.items(), job.arguments.limit) == ("茶", ["绿茶", "tea, green"], 3)
    assert job.place(job.output) == batch.folder / "out" / "茶.csv"


def test_a_guess_at_an_encoding_is_told(batch):
    (batch.folder / "q.txt").write_bytes("coração\nniño\n".encode("cp1252"))
    batch.path.write_bytes(f'{JOB}queries_file = "q.txt"'.encode("gbk"))
    done = batch.command("--check", "--json")
    said = " ".join(done.stderr.split())
    assert "jobs.toml was read as GBK" in said and "q.txt was read as Windows-1252" in said
    assert '"coração"' in done.stdout and '"niño"' in done.stdout


def test_a_run_tells_of_its_lists_encoding_once(web, batch):
    web.route("*", article())
    (batch.folder / "q.txt").write_bytes("https://site.test/café\n".encode("cp1252"))
    [report] = batch.run('name = "a"\nurls_file = "q.txt"\noutput = "a.csv"')
    assert "q.txt was read as Windows-1252" in report["warnings"][0]
    assert " ".join(batch.command().stderr.split()).count("was read as") == 1


@pytest.mark.parametrize("saved", ["gbk", "utf-8-sig", "utf-16"])
def test_a_list_is_read_in_the_jobs_encoding_unless_it_has_a_mark(batch, saved):
    (batch.folder / "q.txt").write_bytes("医院\n学校".encode(saved))
    batch.path.write_text(JOB + 'queries_file = "q.txt"\nencoding = "GBK"', encoding="utf-8")
    loaded = batch.load()
    assert (loaded.jobs[0].items()[2:], loaded.warnings) == (["医院", "学校"], [])


@pytest.mark.parametrize(("name", "said"), [("ansi2", "is unknown"), ("utf-8", "is not in the")])
def test_a_wrong_encoding_is_named(batch, name, said):
    (batch.folder / "q.txt").write_bytes("绿茶".encode("gbk"))
    assert said in refusal(batch, f'{JOB}queries_file = "q.txt"\nencoding = "{name}"').message


def test_an_engine_without_its_key_is_a_warning(batch):
    batch.path.write_text(JOB + 'engines = "bing, serper"', encoding="utf-8")
    [warning] = batch.load().warnings
    assert "SERPER_API_KEY" in warning
