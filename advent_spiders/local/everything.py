"""Everything, through its command `es.exe` (1.1.0.29 or later)."""

from __future__ import annotations

import asyncio
import csv
import io
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from advent_spiders.environment.config import Config
from advent_spiders.environment.userfiles import decode_text
from advent_spiders.errors import AdventError, Code, invalid
from advent_spiders.local.request import LocalFile, LocalRequest, LocalResult
from advent_spiders.local.scope import Scope
from advent_spiders.local.syntax import OPERATORS, TOKEN, is_function

# Without -cp it writes in the console's code page, which loses most scripts.
_LAYOUT = (
    *("-cp", "65001", "-csv", "-size", "-date-modified"),
    *("-size-format", "1", "-date-format", "3", "-no-digit-grouping"),
)
_UPGRADE = "Install ES 1.1.0.29 or later from https://www.voidtools.com/downloads/."
_RESTART = "Restart Everything, then try again."
_NO_RESULTS = 9
_EXITS = {
    1: (Code.SERVER_ERROR, "could not register its window class", _RESTART),
    2: (Code.SERVER_ERROR, "could not create its window", _RESTART),
    3: (Code.TOO_LARGE, "ran out of memory", "Narrow the query."),
    4: (Code.UNSUPPORTED, "did not accept the value of an option", f"Try another sort. {_UPGRADE}"),
    6: (Code.UNSUPPORTED, "does not know one of the options", _UPGRADE),
    7: (Code.SERVER_ERROR, "could not send the query to Everything", _RESTART),
    8: (
        Code.NETWORK_UNREACHABLE,
        "found that Everything is not running",
        "Start Everything. For its 1.5 alpha, run once: es -instance 1.5a -save-settings",
    ),
}


def find_program(config: Config) -> str:
    named = os.path.expanduser(config.env.EVERYTHING_ES_PATH.strip('"'))  # noqa: PTH111
    program = shutil.which(named) or shutil.which(str(Path(named, "es.exe")))
    # Windows would hand a batch file, and so the query, to its shell.
    if not program or program.lower().endswith((".bat", ".cmd")):
        raise AdventError(
            Code.UNSUPPORTED,
            f"EVERYTHING_ES_PATH is {named!r}, which is not a program.",
            f"Set it to the whole path of es.exe, then restart the server. {_UPGRADE}",
        )
    return program


async def search(
    request: LocalRequest, scope: Scope, config: Config, seconds: float
) -> LocalResult:
    program, deadline = await asyncio.to_thread(find_program, config), time.monotonic() + seconds
    filters, text = _filters(request), _search_text(request, scope)

    async def ask(*options: str) -> str:
        command = command_line(program, [*options, *filters], text)
        return await _run(command, config, deadline - time.monotonic())

    order = f"{request.order}-{'descending' if request.descending else 'ascending'}"
    # Not -n, which since 1.1.0.35 cuts the list before the offset is applied.
    page = ("-offset", str(request.offset), "-max-results", str(request.max_results))
    files = _files(await ask(*_LAYOUT, "-sort", order, *page))
    allowed = [file for file in files if scope.allows(Path(file.path))]
    total = request.offset + len(allowed)
    reply = LocalResult(query=request.query, total_results=total, results=allowed)
    if len(files) >= request.max_results or (request.offset and not files):
        try:
            reply.total_results = int(re.sub(r"\D", "", await ask("-get-result-count")))
        except (AdventError, ValueError):
            reply.truncated = True
            reply.warnings.append("Everything gave no count, so there may be more.")
    return reply


def command_line(program: str, options: list[str], text: str) -> str | list[str]:
    """After `-search*` es reads no option, so nothing in `text` can become one."""
    if sys.platform != "win32":
        return [program, *options, "-search*", *text.split(" ")]
    # es splits its own command line, and takes no backslash as an escape.
    quoted = (f'"{option}"' if re.search(r"\s", option) else option for option in options)
    return " ".join([f'"{program}"', *quoted, "-search*", text])


def _filters(request: LocalRequest) -> list[str]:
    switches = {
        "-case": request.match_case,
        "-whole-word": request.match_whole_word,
        "-match-path": request.match_path,
        "/a-d": request.files_only,
        "/ad": request.folders_only,
    }
    options = [switch for switch, wanted in switches.items() if wanted]
    for switch, folder in (("-path", str(request.path)), ("-parent", str(request.parent_path))):
        if '"' in folder:
            raise invalid("A folder's path cannot hold a quotation mark.", "Leave the quotes out.")
        options += [switch, folder] if folder else []
    return options


def _search_text(request: LocalRequest, scope: Scope) -> str:
    def in_content(token: re.Match[str]) -> str:
        plain = token[0] not in OPERATORS and not is_function(token[0])
        return f"content:{token[0]}" if plain else token[0]

    if request.match_regex:
        pattern = re.sub(r'\\?"|(\\.)', lambda found: found[1] or r"\x22", request.query)
        text = f'regex:{"content:" * request.content_search}"{pattern}"'
    else:
        text = TOKEN.sub(in_content, request.query) if request.content_search else request.query
    limits = []
    if scope.roots:
        roots = (str(root).rstrip(os.sep) + os.sep for root in scope.roots)
        limits.append("<" + "|".join(f'"{root}"' for root in roots) + ">")
    # Not only afterwards: even the count of matches would tell what our own files hold.
    limits += (f'!"{path}"' for path in scope.hidden)
    return " ".join([*limits, text.lstrip("| ")])


async def _run(command: str | list[str], config: Config, seconds: float) -> str:
    """In threads, because the reactor's loop cannot start or watch a process on Windows."""
    try:
        child = await asyncio.to_thread(_start, command, config)
    except OSError as error:
        raise AdventError(
            Code.UNSUPPORTED,
            f"es.exe could not be started: {error.strerror}.",
            "Check EVERYTHING_ES_PATH, then restart the server.",
        ) from None
    try:
        output, complaint = await asyncio.wait_for(asyncio.to_thread(child.communicate), seconds)
    except TimeoutError:
        raise AdventError(
            Code.TIMEOUT,
            "Everything did not answer in time.",
            "Narrow a content search with `path` or ext:, or raise ADVENT_LOCAL_SECONDS.",
        ) from None
    finally:
        with suppress(OSError):
            child.kill()
    if child.returncode in (0, _NO_RESULTS):
        return decode_text(output)
    said = decode_text(complaint).strip().partition("\n")[0][:200]
    unknown = (Code.SERVER_ERROR, f"failed: {said or 'it gave no reason'}", _RESTART)
    code, what, hint = _EXITS.get(child.returncode, unknown)
    raise AdventError(code, f"es.exe {what} (exit status {child.returncode}).", hint)


def _start(command: str | list[str], config: Config) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=config.child_environment(),
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _files(output: str) -> list[LocalFile]:
    """Columns go by their heads, since the user's es.ini may add or move some."""
    files = []
    for row in csv.DictReader(io.StringIO(output.strip())):
        if not (path := row.get("Filename") or row.get("Full Path")):
            raise AdventError(
                Code.LAYOUT_CHANGED,
                "es.exe answered without its Filename column.",
                "Check EVERYTHING_ES_PATH, or forget its saved layout with: es -clear-settings",
            )
        size, modified = re.sub(r"\D", "", row.get("Size") or ""), row.get("Date Modified") or ""
        files.append(
            LocalFile(
                path=path,
                folder=path.endswith(("\\", "/")),
                size=int(size) if size else None,
                modified=modified and modified.removesuffix("Z") + "Z",
            )
        )
    return files
