"""Text and questions as the tokens of the passage index.

The index keeps the tokens of each passage, so a change here cannot damage it.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from advent_spiders.reading.retrieval.question import MAX_QUERY, Question
from advent_spiders.reading.retrieval.terms import bigrams, runs, stem

_COMPOUND = re.compile(
    r"(?<![A-Za-z0-9_])(?:\w*+(?:(?:\.|::)\w++)++|[A-Za-z0-9]*+_\w++|[A-Z]*+[a-z0-9]++[A-Z]\w*+"
    r"|[A-Z]{2,}+[a-z]{2}\w*+)",
    re.ASCII,
)
_HYPHENATED = re.compile(r"(?<![\w-])(?:--?[a-z]\w*+(?:-\w++)*+|\w++(?:-\w++)++)", re.I | re.ASCII)
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ESCAPE = re.compile(r"\\(?=[^\w\s])")
_NAME = re.compile(r"-{0,2}[A-Za-z_$][\w$]*+(?:(?:\.|::)[A-Za-z_$][\w$]*+|-\w++)*+", re.ASCII)
_LONGEST, _MAX_TERMS = 80, 32
_JOINED = 0.7


def words(text: str) -> list[str]:
    """Stems, and pairs of characters. A run's last character follows, so that each begins one."""
    found: list[str] = []
    for run, word in runs(text):
        if run:
            found += bigrams(run) + [run[-1]] * (len(run) > 1)
        elif len(word) <= _LONGEST:
            found.append(stem(word))
    return found


def tokens(text: str) -> str:
    """The words in order, and after them each identifier whole and by its humps."""
    read = [_short(p) if len(p) <= _LONGEST else _piece(p) for p in text.split()]
    return "".join([plain for plain, _ in read] + [forms for _, forms in read if forms]).rstrip()


def _piece(piece: str) -> tuple[str, str]:
    if "\\" in piece:
        piece = _ESCAPE.sub("", piece)
    identifiers = () if piece.isalpha() and piece.islower() else _COMPOUND.findall(piece)
    forms = [form for name in identifiers if len(name) <= _LONGEST for form in _forms(name)]
    forms += _hyphenated(piece) if "-" in piece else ()
    return "".join([f"{word} " for word in words(piece)]), "".join([f"{f} " for f in forms])


_short = lru_cache(maxsize=32_768)(_piece)


@lru_cache(maxsize=4096)
def _forms(identifier: str) -> list[str]:
    whole = _endings(identifier)
    inner = [part for part in whole[0].split(".") if "_" in part]
    forms = [form for form in dict.fromkeys(whole + inner) if not form.isalnum()]
    for part in re.split("[._:]", identifier):
        if len(humps := _HUMP.findall(part)) > 1:
            forms += (stem(hump.lower()) for hump in humps if len(hump) > 1)
    return forms


def _hyphenated(text: str) -> list[str]:
    """Options, and names such as `ADR-016`. Plain words mean the same without their hyphen."""
    found = (name for name in _HYPHENATED.findall(text) if len(name) <= _LONGEST)
    named = (name for name in found if not re.fullmatch("[A-Za-z][a-z-]*+|[0-9-]++", name))
    return [_endings(name)[0] for name in named]


def _endings(name: str) -> list[str]:
    """`os.path.join`, `path.join` and `join`."""
    parts = name.lower().replace("::", ".").replace("$", "").replace("-", "_").strip(".").split(".")
    return [".".join(parts[first:]) for first in range(len(parts))]


def names(heading: str) -> str:
    """What an API entry with this heading defines, as tokens that no word can equal."""
    titles = re.sub(r"\([^()]*\)", "", _ESCAPE.sub("", heading)).split(", ")
    found = (name[0] for title in titles if (name := _NAME.search(title)))
    return " ".join(dict.fromkeys(f"={ending}" for name in found for ending in _endings(name)))


def is_character(token: str) -> bool:
    """Whether it is a lone character of a script without spaces."""
    return len(token) == 1 and token >= "\u0e00"


@dataclass
class Sought:
    text: str
    weights: dict[str, float]
    """The tokens to look for. A lone character of Chinese stands for any that it begins."""
    names: dict[str, float]
    """The entries that it may be asking for, and how surely."""
    spaced: dict[str, str]
    """A name's other spelling: `GroundTruth` may be written `Ground Truth`."""
    pairs: list[str]
    phrases: list[str]
    literal: bool
    """It asks for a name or a quotation, which no other words can stand for."""

    @classmethod
    def parse(cls, text: str) -> Sought:
        query = Question(text := text[:MAX_QUERY])
        weights = dict.fromkeys(query.terms[:_MAX_TERMS], 1.0)
        written = [word for _, word in runs(text) if word][: 2 * _MAX_TERMS]
        named: dict[str, float] = {}
        identifiers = [name for name in _COMPOUND.findall(text) if len(name) <= _LONGEST][:8]
        for identifier in identifiers:
            whole, *endings = _endings(identifier)
            weights |= {form: 0.3 for form in _forms(identifier) if form not in weights}
            if not whole.isalnum():
                weights[whole] = 1.0
            named |= {f"={ending}": 0.3 for ending in endings} | {f"={whole}": 1.0}
        exact = _hyphenated(text)[:8]
        weights |= dict.fromkeys(exact, 1.0)
        named |= {f"={name}": 1.0 for name in exact}
        telling = [word for word in written if stem(word) in weights]
        for word in telling[:_MAX_TERMS]:
            named.setdefault(f"={word}", 1 / len(telling))
        for first, second in pairwise(telling[:12]):  # `remove prefix` may be `removeprefix`
            for glue in ("", "_", "."):
                named.setdefault(f"={first}{glue}{second}", min(2 / len(telling), _JOINED))
        ordered = words(text)[: 2 * _MAX_TERMS]
        pairs = [f"{a} {b}" for a, b in pairwise(ordered) if a in weights or b in weights]
        phrases = [" ".join(words(phrase)) for phrase in re.findall(r'"([^"]+)"', text)]
        phrases += [name for name in exact if name == _endings(text.strip())[0]]
        spaced = {
            stem(name.lower()): " ".join(words(" ".join(_HUMP.findall(name))))
            for name in identifiers
            if name.isalpha()
        }
        phrases = list(filter(None, phrases))
        literal = bool(phrases) or text.strip().removesuffix("()") in identifiers
        return cls(text, weights, named, spaced, list(dict.fromkeys(pairs)), phrases, literal)
