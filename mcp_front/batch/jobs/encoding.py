"""Files of queries. A few words are too few to tell an encoding by, so no guess is silent."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from w3lib.encoding import resolve_encoding

from advent_spiders.environment.userfiles import best_reading, read_bytes, with_newlines
from advent_spiders.errors import invalid

SAVE = 'Save it as "UTF-8 with BOM" (in Excel, "CSV UTF-8")'
_NAMES = {"utf_8": "UTF-8", "gb2312": "GBK", "gb18030": "GBK"}
# Too long, or too close to Latin letters or digits, to be Chinese that is UTF-8 by chance.
_WORD = re.compile(r"[^\0-\x7f]{4}|[A-Za-z\d][^\0-\x7f]|[^\0-\x7f][A-Za-z\d]")


def read_words(
    path: Path, what: str, cure: str, warn: Callable[[str], object], encoding: str = ""
) -> str:
    """`cure` tells how to say which encoding the file has. A byte-order mark settles it."""
    reading = best_reading(data := read_bytes(path, what))
    if encoding and not reading.bom:
        try:
            return with_newlines(data.decode(resolve_encoding(encoding) or encoding))
        except LookupError:
            raise invalid(f"encoding {encoding!r} is unknown.", "Give one such as gbk.") from None
        except ValueError:
            raise invalid(f"{what} {path} is not in the encoding {encoding}.", cure) from None
    text = str(reading)
    if not (reading.bom or text.isascii() or "\0" in text):
        name = _NAMES.get(reading.encoding, "Windows-1252")
        said = f"{what} {path} was read as {name}"
        if _is_garbled(data, text, name):
            raise invalid(f"{said}, but seems to be in another encoding.", cure)
        if name != "UTF-8" or (_is_also_gbk(data, text) and not _WORD.search(text)):
            warn(f"{said}, which is a guess. {cure}")
    return with_newlines(text)


def _is_garbled(data: bytes, text: str, name: str) -> bool:
    if name == "GBK":
        # Most of a Chinese text is in GB2312's first level, which ends before 0xD8.
        some = re.sub(r"[\0-\x7f]+", "", text)[:1000]
        common = sum(b"\x80" < each.encode("gb2312", "replace") < b"\xd8" for each in some)
        return 2 * common <= len(some)
    if name == "UTF-8":
        runs = re.findall("[^\0-\x7f]{2,}", text) if _is_also_gbk(data, text) else ()
        return not all(map(_is_of_one_code_page, runs))
    return bool(re.search("[¡-ÿ]{4}", text))


def _is_also_gbk(data: bytes, text: str) -> bool:
    """Some characters in GBK are also a letter in UTF-8: 医院 is ҽԺ."""
    return "\ufffd" not in data.decode("gb2312", "replace") and max(text) < "\u0800"


def _is_of_one_code_page(letters: str) -> bool:
    return any(b"?" not in letters.encode(f"cp{page}", "replace") for page in range(1250, 1259))
