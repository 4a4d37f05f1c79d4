"""Sites for benchmarks/crawl.py, behind a proxy on loopback that answers for any host.

docs.test     the folder given
pages.test    a tree of 20,000 generated pages
slow.test     the same, with a network delay
rows.test     a table of 100 rows a page, without end
"""

from __future__ import annotations

import asyncio
import mimetypes
import random
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

PAGES, DELAY_SECONDS = 20_000, 0.5
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
_WORDS = ["".join(random.Random(n).choices(_SYLLABLES, k=3)) for n in range(20_000)]


def parts_of(number: int) -> tuple[str, list[str], list[int]]:
    """A generated page's title and paragraphs, and the pages that it links to."""
    rng = random.Random(number)
    targets = [*range(10 * number + 1, 10 * number + 11), *rng.choices(range(number + 1), k=20)]
    paragraphs = [f"{' '.join(rng.choices(_WORDS, k=60))}." for _ in range(10)]
    return f"Part {number}", paragraphs, [n for n in targets if n < PAGES]


def generated(number: int) -> bytes:
    title, paragraphs, targets = parts_of(number)
    menu = "".join(f'<li><a href="/{n}">Part {n}</a>' for n in targets)
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"<title>{title}</title><nav>{menu}</nav><main><h1>{title}</h1>{text}</main>".encode()


def table(number: int) -> bytes:
    rng = random.Random(number)
    cells = (
        f"<td>{' '.join(rng.choices(_WORDS, k=4))}<td>£{rng.randrange(9999)}" for _ in range(100)
    )
    more = f'<a href="/?page={number + 1}">Next</a>'
    return f"<title>Rows</title><table><tr>{'<tr>'.join(cells)}</table>{more}".encode()


async def answer(url: str, docs: Path) -> tuple[bytes | None, str]:
    parts = urlsplit(url)
    name = unquote(parts.path).lstrip("/")
    if parts.hostname == "docs.test":
        file = docs / name / "index.html" if (docs / name).is_dir() else docs / name
        found = ".." not in name and file.is_file()
        return file.read_bytes() if found else None, mimetypes.guess_type(file)[0] or "text/plain"
    if parts.hostname == "rows.test":
        return None if name else table(int(parts.query.partition("=")[2] or 1)), "text/html"
    if parts.hostname == "slow.test":
        await asyncio.sleep(DELAY_SECONDS)
    return generated(int(name or 0)) if (name or "0").isdecimal() else None, "text/html"


async def main(docs: Path) -> None:
    async def connection(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, OSError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                body, kind = await answer(head.split()[1].decode(), docs)
                status, body = ("404 Not Found", b"") if body is None else ("200 OK", body)
                lines = f"HTTP/1.1 {status}\r\nContent-Type: {kind}; charset=utf-8\r\n"
                writer.write(f"{lines}Content-Length: {len(body)}\r\n\r\n".encode() + body)
                await writer.drain()
        writer.close()

    server = await asyncio.start_server(connection, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
