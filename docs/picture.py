"""Draws terminal.svg from real commands, with Debian's python3-doc standing in for the site."""

import mimetypes
import os
import shlex
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

sys.path.insert(0, str(Path(__file__).parents[1]))

from advent_spiders.environment.known_settings import Environment
from advent_spiders.meaning.files import locate
from tests.support.processes import advent_command
from tests.support.web import Reply, Web

DOCS = Path("/usr/share/doc/python3/html")
COMMANDS = (
    "crawl docs.python.org/3/library/filesys.html --max-depth 1 --include /3/library/shutil.html "
    "--include /3/library/tempfile.html",
    "library index",
    'search "a scratch folder that cleans up after itself" -e library -n 1',
)


def site(visit):
    path = DOCS / visit.path.removeprefix("/3/").lstrip("/")
    path = path / "index.html" if path.is_dir() else path
    found = path.is_file()
    return (
        Reply(path.read_bytes(), 200, mimetypes.guess_type(path)[0]) if found else Reply(b"", 404)
    )


def main():
    console = Console(record=True, width=100)
    with Web() as web, tempfile.TemporaryDirectory() as home:
        web.route("docs.python.org/*", site)
        env = web.env() | {"ADVENT_HOME": home, "FORCE_COLOR": "1", "COLUMNS": "100"}
        env["ADVENT_MODEL_DIR"] = str(locate(Environment(os.environ)).tokenizer.parent)
        for command in COMMANDS:
            done = advent_command(env, *shlex.split(command))
            console.print(Text.assemble(("$ ", "green"), (f"advent {command}", "bold")))
            console.print(Text.from_ansi(done.stdout.rstrip()))
            console.print()
    svg = console.export_svg(title="advent")
    # The default style would load its font from another site.
    start, end = svg.index("@font-face"), svg.index("-matrix")
    svg = svg[:start] + svg[svg.rindex(".", 0, end) :]
    Path(__file__).with_name("terminal.svg").write_text(svg, encoding="utf-8")


if __name__ == "__main__":
    main()
