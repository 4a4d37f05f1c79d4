"""The real type of a body, decided by its bytes first and then by its label and name."""

from __future__ import annotations

import re
from urllib.parse import unquote

from w3lib.encoding import read_bom

BINARY = "application/octet-stream"
ZIP = "application/zip"
OLD_OFFICE = "application/x-ole-storage"
RTF = "application/rtf"
HTML = "text/html"

_SIGNATURES = [
    (re.compile(pattern, re.DOTALL), kind)
    for pattern, kind in (
        (rb"[^!-~]{0,1000}%PDF-\d", "application/pdf"),
        (rb"\x89PNG\r\n", "image/png"),
        (rb"\xff\xd8\xff", "image/jpeg"),
        (rb"GIF8[79]a", "image/gif"),
        (rb"RIFF....WEBP", "image/webp"),
        (rb"\0...ftypavi[fs]", "image/avif"),
        (rb"\0...ftyphei[cx]", "image/heic"),
        (rb"BM....\0\0\0\0", "image/bmp"),
        (rb"II\*\0|MM\0\*", "image/tiff"),
        (rb"\0\0\x01\0[\x01-\x20]\0", "image/x-icon"),
        (rb"PK\x03\x04|PK\x05\x06", ZIP),
        (rb"\xd0\xcf\x11\xe0\xa1\xb1", OLD_OFFICE),
        (rb"\{\\rtf1", RTF),
        (rb"\x1f\x8b\x08", "application/gzip"),
        (rb"7z\xbc\xaf", "application/x-7z-compressed"),
        (rb"Rar!\x1a", "application/vnd.rar"),
        (rb"\0...ftyp", "video/mp4"),
        (rb"ID3[\x02-\x04]", "audio/mpeg"),
    )
]
_CONTROLS = bytes([*range(8), *range(14, 27), *range(28, 32)])
_TEXT_LABEL = re.compile(r"text/|.*(?:json|xml|script|yaml|toml|/x-sh|/sql|/x-tex|openapi)")
_VAGUE = ("", "text/plain", BINARY, "binary/octet-stream", "application/unknown", "*/*")
_EXTENSIONS = {
    **dict.fromkeys(("md", "markdown", "mdx"), "text/markdown"),
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
}
_ALIASES = {
    "application/xhtml+xml": HTML,
    "text/x-markdown": "text/markdown",
    "application/csv": "text/csv",
    "text/json": "application/json",
}
_ROOT = re.compile(
    r"(?:\s++|<\?[^>]*+>|<!--.*?-->|<!doctype (?!html)[^>]*+>)*+<(!doctype html|[\w:]+)",
    re.IGNORECASE | re.DOTALL,
)
_ROOTS = {
    **dict.fromkeys(("!doctype html", "html", "head", "body"), HTML),
    **dict.fromkeys(("rss", "rdf:rdf"), "application/rss+xml"),
    "feed": "application/atom+xml",
}
_HTML_TAG = re.compile(
    r"<(?:p|div|h[1-6]|a|br|table|script|meta|title|article)[\s>]", re.IGNORECASE
)
_JSON = re.compile(
    r"\s*+(?:\{\s*+(?:\"[^\"\n]*+\"\s*+:|\})|\[\s*+(?:[\[{\"]|\]|[\d-][\d.]*+\s*[,\]]))"
)


def label_of(content_type: str) -> str:
    label = re.split(r"[;,]", content_type)[0].strip().lower()
    return (
        _ALIASES.get(label, label) if re.fullmatch(r"[\w.+-]{1,40}/[\w.+-]{1,100}", label) else ""
    )


def binary_type(body: bytes, content_type: str) -> str:
    """The type of `body` if it is not text, else ""."""
    head = body[:2048]
    for signature, kind in _SIGNATURES:
        if signature.match(head):
            return kind
    label = label_of(content_type)
    if label == "application/pdf" and b"%PDF-" in head:
        return label
    if read_bom(body)[0] or "utf-16" in content_type.lower():
        return ""
    controls = len(head) - len(head.translate(None, _CONTROLS))
    says_text = bool(_TEXT_LABEL.match(label)) and "openxml" not in label
    if says_text and re.match(rb"\s*<[!a-zA-Z]{1,9}[\s>]", head):
        return ""
    if controls > (0.03 * len(head) + 1 if says_text else 0.002 * len(head)):
        # A label that names a kind with a signature is wrong here.
        known = says_text or label.startswith("image/") or label in ("application/pdf", *_VAGUE)
        return BINARY if known else label
    return ""


def text_type(text: str, content_type: str, url: str) -> str:
    """The type of a body that is text."""
    label, head = label_of(content_type), text[:4096]
    if not _TEXT_LABEL.match(label) or "openxml" in label:
        label = ""
    if label in _VAGUE:
        extension = unquote(re.split(r"[?#]", url)[0]).rpartition(".")[2].lower()
        if extension in _EXTENSIONS:
            return _EXTENSIONS[extension]
    elif label != HTML and "xml" not in label:
        return label
    if root := _ROOT.match(head):
        if kind := _ROOTS.get(root[1].lower()):
            return kind
        if label != HTML and head.lstrip().startswith("<?xml"):
            return label if "xml" in label else "application/xml"
        if not label and _HTML_TAG.search(head):
            return HTML
    elif _JSON.match(head) and text.rstrip()[-1] in "]}":
        return "application/json"
    if label == HTML and not re.search(r"<[a-zA-Z!]|&#?\w+;", text):
        return "text/plain"
    return label or "text/plain"
