"""In a terminal, hints name commands and flags."""

import ast
import re
import shlex

import pytest

from mcp_front.cli import make_parser
from mcp_front.cli.hints import for_terminal
from mcp_front.tools import TOOLS
from tests.support.pages import long_article
from tests.support.processes import advent_command
from tests.support.shared import ROOT
from tests.support.web import Reply

NAMES = {*TOOLS, *(param.name for tool in TOOLS.values() for param in tool.params)}
# No terminal shows these.
ELSEWHERE = re.compile(r"server\.py|task|known_settings|hints\.py|tools.__init__|batch")


def sentences():
    """Every text in the source that is a sentence, but no docstring or description."""
    for package in ("advent_spiders", "mcp_front", "middlewares", "pipelines"):
        for path in (ROOT / package).rglob("*.py"):
            if ELSEWHERE.search(str(path.relative_to(ROOT))):
                continue
            waiting = [ast.parse(path.read_text(encoding="utf-8"))]
            while waiting:
                match node := waiting.pop():
                    case ast.Expr(value=ast.Constant()):
                        pass
                    case ast.Call(func=ast.Name(id="arg" | "Tool" | "command" | "_max_pages")):
                        pass
                    case ast.JoinedStr(values=parts):
                        yield "".join(
                            p.value if isinstance(p, ast.Constant) else "{}" for p in parts
                        )
                    case ast.Constant(value=str(text)):
                        yield text
                    case _:
                        waiting += ast.iter_child_nodes(node)


def test_no_sentence_keeps_a_tools_or_an_arguments_name():
    odd = "|".join(name for name in NAMES if not re.fullmatch("[a-z]+", name))
    named = re.compile(
        rf"(?<![\w-])({odd})\b(?! \{{)|`({'|'.join(NAMES)})`|action: (act|login)|the user to"
        r"|\b([Uu]se|[Tt]ry|with) (download|web|crawl|highlights|find|select|fields)\b(?! \{)"
    )
    said = [text for text in sentences() if " " in text and text.rstrip().endswith(".")]
    said.remove("Binary file: {}, {} bytes. Use download to save it.")  # a page's stored text
    assert len(said) > 500
    assert [text for text in map(for_terminal, said) if named.search(text)] == []


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Or call get_page with archive: true.", "Or run `advent get` with --archive."),
        ("Try useCache: false, or format: full.", "Try --no-use-cache, or --format full."),
        ('They lead out: include: ["/*"] follows.', "They lead out: --include '/*' follows."),
        ("Repeat the call with offset: 20.", "Repeat the command with --offset 20."),
        ("limit is 'maxPages', but must be 5.", "--limit is 'maxPages', but must be 5."),
        ("Use `download`. The download failed.", "Use `advent download`. The download failed."),
        (
            """Search with web {"query":"it's $(x)","engines":["library"]}.""",
            """Search with `advent search 'it'"'"'s $(x)' --engines library`.""",
        ),
    ],
)
def test_names_become_commands_and_flags(written, shown):
    assert for_terminal(written) == shown


@pytest.mark.parametrize(
    "text",
    [
        "https://a.test/get_page?maxPages=3 answered 404.",
        "get_page.example.org cannot be read: timeout.",
        "The file C:\\maxPages\\outputFile exists.",
        'The control "use get_page" has no format: known.',
        "pages: It failed.",
    ],
)
def test_other_peoples_text_stays(text):
    assert for_terminal(text) == text


def test_a_job_has_keys_not_flags():
    said = for_terminal("Raise maxPages. Or call get_page with archive: true.", flags=False)
    assert said == "Raise maxPages. Or run `advent get` with --archive."


def test_the_command_in_a_hint_runs(web, env):
    web.route("example.org/long", long_article(50))
    for words in ("get example.org/long --max-length 300", "crawl example.org/long --query shade"):
        [command] = re.findall(
            "hint: .*?`advent (.*?)`", advent_command(env, *words.split()).stderr
        )
        assert make_parser().parse_args(shlex.split(command))
        done = advent_command(env, *shlex.split(command))
        assert done.returncode == 0 and "shade" in done.stdout


def test_a_failure_names_commands_unless_it_is_json(web, env):
    web.route("site.test/", Reply(status=401))
    assert (
        "`advent cookies import DOMAIN` opens a window"
        in advent_command(env, "get", "site.test").stderr
    )
    assert "set_cookies" in advent_command(env, "get", "site.test", "--json").stdout
