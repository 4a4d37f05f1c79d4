"""What an address, a title or a tag says of its page."""

from __future__ import annotations

import re
from urllib.parse import unquote

ERROR_PAGE = re.compile(r"(?i)/(?:error[-_/]?)?(?:404|(?:page[-_]?)?not[-_]?found)(?:\.\w+|/)?$")
SIGN_IN_ADDRESS = re.compile(
    r"^(accounts?|auth|login|passport|signin|sso)\.[^/]*\.|/(log[_-]?[io]n|sign[_-]?in|authwall"
    r"|servicelogin|wp-login|sso|authorize|sessions?/new)(\.\w+)?(/|$)|:userlogin"
)
SIGN_IN_TITLE = re.compile(r"\b(log|sign)[ -]?[io]n\b|登录|登入|身份认证")
SPEC_VIEWER = re.compile(
    rb"<(?:div [^<>]{0,100}id=.?(?:swagger-ui|redoc(?:-container)?)\b"
    rb"|redoc\b|rapi-doc\b|elements-api\b)"
)


def words_of(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[^\W\d_]{3,}", unquote(text).lower())}
