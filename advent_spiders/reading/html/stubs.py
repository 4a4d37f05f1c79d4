"""Pages with nothing to read: redirect stubs, and shells that a script fills."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from urllib.parse import urldefrag

from lxml import etree

from advent_spiders.reading.document import Document
from advent_spiders.reading.html.tree import Element, is_within, raw_text, text_of
from advent_spiders.reading.markdown.links import absolute

_STUB_TEXT = 400  # bytes of visible text; a page with more has something of its own to say
_SHELL_TEXT = 200
_FRAME_TEXT = 30
_MOUNTED_SHELL_TEXT = 1_000
_LONGEST_DELAY = 10
_REFRESH = re.compile(
    r"\s*(\d{0,5})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?[\"']?([^\"']+)", re.IGNORECASE
)
_ASSIGNMENT = re.compile(
    r"(?<![\w.])(?:(?:window|document|top|self)\.)*location"
    r"(?:(?:\.href)?\s*=\s*|\.(?:replace|assign)\(\s*)([\"'])([^\"'\s]+)\1"
    r"(?:\s*\+\s*(?:window\.)?location\.(?:hash|search))*[ \t]*(?:[;)}\r\n]|$)"
)
_CONDITIONAL = re.compile(r"\b(?:if|case|catch|cookie|onclick|addEventListener)\b|&&|function \w")
_LOADING = re.compile(
    r"\bloading\b(?: \w+)?\s*(?:\.\.|…|$)|please wait|加载中|正在加载", re.IGNORECASE
)
_MOUNTS = ("root", "app", "__next", "__nuxt", "___gatsby", "svelte", "react-root", "main-app")
_NAMED_BOXES = etree.XPath("descendant::div[@id]")
_ASKS_FOR_SCRIPT = re.compile(
    r"(?:enable|requires?|turn on|启用|开启)\W{0,3}(?:\w+ ){0,2}javascript"
    r"|javascript (?:is )?(?:required|disabled|enabled)|\{\{ ?\w",
    re.IGNORECASE,
)


def _is_placeholder(element: Element) -> bool:
    text = raw_text(element).strip()
    return not text or (len(text) < 40 and bool(_LOADING.search(text)))


def _only_frame(root: Element) -> str:
    """The address of the frame that holds the page: a frameset's main one, or a lone iframe."""
    if frames := [frame for frame in root.iter("frame") if frame.get("src")]:
        main = (f for f in frames if re.search("(?i)main|content|body", f.get("name", "")))
        return next(main, frames[-1]).get("src", "")
    shown = [
        frame
        for frame in root.iter("iframe")
        if frame.get("width") not in ("0", "1")
        and not re.search("none|hidden", frame.get("style", ""))
        and not is_within(frame, "noscript")
    ]
    return shown[0].get("src", "") if len(shown) == 1 else ""


@dataclass(slots=True)
class Signs:
    """What the scripts and the head tell, noted before they are removed."""

    target: str = ""
    frame: str = ""
    other_frames: list[str] = field(default_factory=list)
    scripted: bool = False
    empty_mount: bool = False

    @classmethod
    def of(cls, root: Element) -> Signs:
        signs = cls()
        for script in root.iter("script"):
            kind, code = script.get("type", "").lower(), script.text or ""
            if kind and kind != "module" and "javascript" not in kind:
                continue
            signs.scripted = signs.scripted or bool(script.get("src")) or len(code) > 30
            if len(code) < 500 and (match := _ASSIGNMENT.search(code)):
                signs.target = "" if _CONDITIONAL.search(code) else match[2].replace("\\/", "/")
        preloads = (
            e.get("rel") == "modulepreload" or e.get("as") == "script" for e in root.iter("link")
        )
        signs.scripted = signs.scripted or any(preloads)
        for meta in root.iter("meta"):
            if meta.get("http-equiv", "").lower() == "refresh":
                match = _REFRESH.match(meta.get("content", ""))
                # Inside <noscript> it leads to a page that asks for scripts.
                unscripted = is_within(meta, "noscript")
                if match and int(match[1] or 0) <= _LONGEST_DELAY and not unscripted:
                    signs.target = match[2]
        mounts = [e for e in _NAMED_BOXES(root) if e.get("id") in _MOUNTS]
        mounts += (e for e in root.iter("app-root") if e.get("id", "app") in _MOUNTS)
        signs.empty_mount = any(len(e) < 3 and _is_placeholder(e) for e in mounts)
        signs.frame = "" if signs.empty_mount else _only_frame(root)
        sources = (frame.get("src") for frame in root.iter("frame"))
        signs.other_frames = [source for source in sources if source and source != signs.frame]
        return signs

    def judge(self, document: Document, body: Element, base_url: str, url: str) -> None:
        """Set `redirect` or `shell`, given the body's visible text."""
        text = " ".join(raw_text(body).split(None, _MOUNTED_SHELL_TEXT)[:_MOUNTED_SHELL_TEXT])
        size = len(text[:_MOUNTED_SHELL_TEXT].encode())
        if (self.target and size < _STUB_TEXT) or (self.frame and size < _FRAME_TEXT):
            target = absolute(base_url, self.target or self.frame)
            if target.startswith("http") and urldefrag(target).url != urldefrag(url).url:
                document.redirect = target
                others = (absolute(base_url, frame)[:300] for frame in self.other_frames[:5])
                if not self.target and (named := ", ".join(filter(None, others))):
                    document.warnings.append(f"This is one frame of the page; see also {named}.")
                return
        if (self.scripted or (self.empty_mount and not size)) and size < _MOUNTED_SHELL_TEXT:
            has_prose = any(len(text_of(p)) > 25 for p in body.iter("p", "pre", "table"))
            says_nothing = all(map(_is_placeholder, body.iter("p", "li", "td", "pre")))
            waiting = (size < 30 and says_nothing) or _LOADING.search(text)
            document.shell = bool(
                (self.empty_mount and not (has_prose and size > _SHELL_TEXT))
                or (size < _STUB_TEXT and _ASKS_FOR_SCRIPT.search(text))
                or (size < _SHELL_TEXT and waiting and not has_prose)
            )
