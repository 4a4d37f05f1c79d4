"""Tells a page from what stands in front of it.

Ordinary pages load captcha scripts and articles quote challenge pages, so markup and wording
count only on a page that shows little else.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from w3lib.encoding import html_to_unicode

from advent_spiders.network.statuses import header
from advent_spiders.network.visible_text import MAX_BYTES, VisibleText, visible_text
from advent_spiders.reading.signs import SIGN_IN_ADDRESS, SIGN_IN_TITLE, SPEC_VIEWER
from advent_spiders.verdict import CONTENT, Kind, Verdict

if TYPE_CHECKING:
    from scrapy.http import Response

# Bytes of visible text.
_NOTICE = 1200
_FEW_WORDS = 200


def _wall(reason: str) -> Verdict:
    return Verdict(Kind.BOT_WALL, reason)


def _captcha(reason: str) -> Verdict:
    return Verdict(Kind.CAPTCHA, reason)


_CLOUDFLARE = _wall("a Cloudflare challenge")
_VERCEL = _wall("a Vercel security checkpoint")
_AWS = _wall("an AWS WAF challenge")
_DATADOME = _wall("a DataDome check")
_CONSENT = _wall("a cookie consent page")
_ALIYUN = _captcha("an Aliyun slider captcha")
_BAIDU = _captcha("Baidu's captcha")
_SOGOU = _captcha("Sogou's captcha")
_CAPTCHA = _captcha("a captcha")
_SIGN_IN = Verdict(Kind.LOGIN_WALL, "a sign-in page")

_HEADERS = (
    ("cf-mitigated", "challenge", _CLOUDFLARE),
    ("x-vercel-mitigated", "challenge", _VERCEL),
    ("x-amzn-waf-action", "challenge", _AWS),
    ("x-amzn-waf-action", "captcha", _captcha("an AWS WAF captcha")),
)

_ADDRESSES = tuple(
    (re.compile(pattern), verdict)
    for pattern, verdict in (
        (r"([\w-]+\.)*sogou\.com/antispider", _SOGOU),
        (r"wappass\.baidu\.com/static/captcha", _BAIDU),
        (r"mp\.weixin\.qq\.com/mp/wappoc_appmsgcaptcha", _captcha("WeChat's verification page")),
        (r"www\.zhihu\.com/account/unhuman", _captcha("Zhihu's captcha")),
        (r"(www|ipv[46])\.google(\.\w{2,3}){1,2}/sorry/", _captcha("Google's captcha")),
        (r"consent\.(google|youtube|yahoo)(\.\w{2,3}){1,2}/", _CONSENT),
        (r"(sec\.douban\.com|validate\.perfdrive\.com)/", _wall("a bot check")),
        (r"[^?]*/_____tmd_____/punish", _ALIYUN),
    )
)

# Markup that only the vendor's own page has. One row's marks must all be there.
_VENDORS: tuple[tuple[tuple[bytes, ...], Verdict], ...] = (
    ((b"cf-captcha-container",), _captcha("a Cloudflare captcha")),
    ((b"_cf_chl_opt",), _CLOUDFLARE),
    ((b"cf-browser-verification",), _CLOUDFLARE),
    ((b"cf-error-details", b"block_headline"), _wall("a Cloudflare block")),
    ((b"anubis_challenge",), _wall("an Anubis challenge")),
    ((b"/.within.website/x/cmd/anubis/static/",), _wall("an Anubis challenge")),
    ((b"captcha-delivery.com",), _DATADOME),
    ((b"px-captcha",), _captcha("a PerimeterX press-and-hold check")),
    ((b"captcha.px-cdn.net",), _captcha("a PerimeterX press-and-hold check")),
    ((b"_incapsula_resource", b"main-iframe"), _wall("an Imperva block")),
    ((b"sec-if-cpt-container",), _wall("an Akamai challenge")),
    ((b"/_sec/cp_challenge/",), _wall("an Akamai challenge")),
    ((b"bm-verify",), _wall("an Akamai challenge")),
    ((b"gokuprops", b"awswaf"), _AWS),
    ((b"/.well-known/ddos-guard/js-challenge",), _wall("a DDoS-Guard check")),
    ((b"/.well-known/vercel/security/",), _VERCEL),
    ((b"pow_challenge",), _wall("PubMed Central's proof of work")),
    ((b"cloudpmc-viewer-pow",), _wall("PubMed Central's proof of work")),
    ((b"recaptchachallengepageui",), _captcha("a reCAPTCHA")),
    ((b"sucuri_cloudproxy_js",), _wall("a Sucuri challenge")),
    ((b"kpsdk", b"/ips.js"), _wall("a Kasada challenge")),
    ((b"/_fs-ch-", b"client challenge"), _wall("a Fastly challenge")),
    ((b"/.well-known/sgcaptcha",), _wall("a SiteGround challenge")),
    ((b"/errors/validatecaptcha",), _captcha("Amazon's captcha")),
    ((b'action="https://consent.youtube.com/s',), _CONSENT),
    ((b"acw_sc__v2",), _wall("an Aliyun WAF challenge")),
    ((b"aliyun_waf_aa",), _wall("an Aliyun WAF challenge")),
    ((b"errors.aliyun.com",), _wall("an Aliyun WAF block")),
    ((b"x5secdata",), _ALIYUN),
    ((b"waf.tencent.com/",), _wall("a Tencent WAF block")),
    ((b"eo_bot_ssid",), _wall("a Tencent EdgeOne challenge")),
    ((b"/.safeline/",), _wall("a SafeLine challenge")),
    ((b"seccodeform", b"antispider"), _SOGOU),
    ((b"zh-zse-ck",), _wall("Zhihu's browser check")),
)
# Sites also put these on every page, so they mark a wall only where nothing else shows.
_SENSORS = (
    (b"_incapsula_resource", _wall("an Imperva challenge")),
    (b"check.ddos-guard.net", _wall("a DDoS-Guard check")),
    (b"$_ts", _wall("a River Security challenge")),
    (b"bobcmn", _wall("an F5 challenge")),
)
_WIDGETS = (
    (b"cf-turnstile", _wall("a Cloudflare Turnstile check")),
    (b"g-recaptcha", _captcha("a reCAPTCHA")),
    (b"h-captcha", _captcha("an hCaptcha")),
    (b"geetest", _captcha("a Geetest captcha")),
    (b"tcaptcha", _captcha("a Tencent captcha")),
    (b"aliyuncaptcha", _ALIYUN),
    (b"funcaptcha", _captcha("an Arkose captcha")),
)

# A whole title, or a whole part of one between separators.
_TITLES = tuple(
    (re.compile(rf"(?:^|\s[|·–—-]\s)(?:{pattern})[.…!?！？ ]*(?:$|\s[|·–—-]\s)"), verdict)
    for pattern, verdict in (
        ("vercel security checkpoint", _VERCEL),
        ("sucuri website firewall", _wall("a Sucuri block")),
        ("ddos-guard", _wall("a DDoS-Guard check")),
        ("pardon our interruption", _wall("an Imperva challenge")),
        ("sina visitor system", _wall("Sina's visitor check")),
        ("百度安全验证", _BAIDU),
        (
            r"(human|bot) verification|robot check|robot or human|are you a? ?(robot|human)"
            r"|captcha (check|challenge|required|verification)|(人机|滑动|滑块|访问|安全)验证"
            "|验证码(拦截|中间页)",
            _CAPTCHA,
        ),
        (
            r"just a moment(?=\.\.\.|…)|one moment, please|checking your browser( before .*)?"
            r"|(security|browser) (check|verification)( required)?|making sure you're not a bot"
            r"|verifying (you are human|your (browser|connection))|please wait for verification"
            r"|access (to this page has been )?denied|request (rejected|blocked)|请稍候(?=…)",
            _wall("a browser check"),
        ),
    )
)
# How a notice addresses its visitor, from the start of a line. Prose about walls differs.
_SENTENCES = tuple(
    (re.compile(pattern), verdict)
    for pattern, verdict in (
        (
            r"(please |to continue, (please )?)?((verify|confirm|prove) (that )?you( a|')re "
            r"(a human|human|not a (ro)?bot)|(complete|solve) the (captcha|security check)"
            r"|press (&|and) hold to confirm)|our systems have detected unusual traffic"
            r"|(当前环境异常，|请)(先)?完成(下方|以下|安全|人机)?验证|请(按住|拖动|向右滑动)(下方)?滑块",
            _CAPTCHA,
        ),
        (
            r"checking (your browser( before|\W*$)|if the site connection is secure)"
            r"|(please wait while )?(we (are )?(verify|check)(ing)? (your browser|that you)"
            r"|your request is being verified)|verifying (that )?you are (a )?human"
            r"|enable javascript and cookies to continue|request unsuccessful\. incapsula"
            r"|(sorry, )?you('ve| have) been blocked"
            r"|正在(进行安全检测|验证您是否是真人|检查您的浏览器)",
            _wall("a browser check"),
        ),
        (
            r"(您的?)?(访问|请求|操作)(过于|太)频繁|too many requests\W*$",
            Verdict(Kind.RATE_LIMIT, "a notice of too many requests"),
        ),
    )
)

_GATE_ADDRESS = re.compile(r"consent|cookie|privacy|gdpr|\bage[-_]?(gate|check|verif)")
_GATE_TITLE = re.compile(
    r"(before you (continue|go on)( to .*)?|we (value|care about|respect) your privacy"
    r"|(your )?(cookie|privacy) (consent|choices|settings|preferences|gate|wall)"
    r"|consent( required)?|age (verification|check|gate)"
    r"|(cookie|隐私)设置|年龄(验证|确认))\W*($|[|·–—-])"
)
_CHOICE = re.compile(rb"<(?:button|form)\b|type=[\"']?submit|>\s*(?:i )?(?:accept|agree)")
_GATES = (
    (re.compile(r"\bcookies\b|\bconsent\b|personal data|同意"), _CONSENT),
    (re.compile(r"\b(18|21)\b|date of birth|legal (drinking )?age"), _wall("an age check")),
)

_MARKUP = re.compile(r"<(?:!doctype html|html|head|body|script)", re.I)
_API_MESSAGE = re.compile(rb'\A\s*\{.*?"(?:message|error|detail)"\s*:\s*"([^"]{1,200})', re.DOTALL)
_PASSWORD = re.compile(rb"type=[\"']?password")
_FORM_FIELD = re.compile(rb"type=[\"']?(?:password|email)|<textarea(?![^>]{0,200}captcha)")
_PLACEHOLDER = re.compile(
    r"\W*((loading|please wait|initiali[sz]ing)\b.{0,30}|skip to (main )?content"
    r"|.{0,6}(加载中|正在加载|请稍[候后等]).{0,10}|\{\{.*\}\})?\W*"
)
_NEEDS_SCRIPTS = re.compile(
    r"(please|you (need to|must)) (enable|turn on) javascript|without javascript enabled"
    r"|javascript (is (required|disabled|not available)|must be enabled)\b"
    r"|(app|application|page|site) (requires|needs) javascript|(启用|开启) ?javascript"
)
_EMPTY_MOUNT = re.compile(
    rb"\sid=[\"']?(?:root|app|__next|__nuxt|___gatsby|react-root|q-app|svelte)(?![\w-])"
    rb"[^<>]{0,200}>\s{0,200}</|<app-root[^<>]{0,200}>\s{0,200}</"
)
_MEDIA = re.compile(rb"<(?:img|video|audio|frame|embed|object)\b")
_REDIRECT = re.compile(rb"http-equiv=[\"']?refresh[^>]{0,200}url=")


def classify(response: Response) -> Verdict:
    """What `response` is. Also takes the page as a browser rendered it."""
    for name, value, verdict in _HEADERS:
        if header(response, name).lower() == value:
            return verdict
    status = response.status
    if status in (404, 410):
        return Verdict(Kind.GONE)
    place = _place(response.url)
    for address, verdict in _ADDRESSES:
        if address.match(place):
            return verdict
    if not (html := _html(response)):
        return _by_status(response)
    page = visible_text(html) if len(response.body) <= MAX_BYTES else None
    if page is None:
        # A challenge may hide filler text; an article comes with no error status.
        vendor = _vendor(response.body[:MAX_BYTES].lower(), "") if status >= 400 else None
        return vendor or _by_status(response)
    markup = response.body.lower()
    if vendor := _vendor(markup, " ".join(page.lines)) or _blank_challenge(page, markup):
        return vendor
    if _is_sign_in(response, page, markup):
        return _SIGN_IN
    if gate := _gate(response, page, markup):
        return gate
    if status not in (401, 429) and (notice := _notice(page, markup, refused=status >= 400)):
        return notice
    if status < 300 and _is_shell(page, markup):
        return Verdict(Kind.SHELL, "an empty page that scripts fill in")
    return _by_status(response)


def _place(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.hostname}{parts.path[:500] or '/'}".lower()


def _html(response: Response) -> str:
    """As much of the page as a glance takes in, or "" if it is not HTML."""
    label = header(response, "Content-Type").lower()
    if label and "html" not in label:
        return ""
    text = html_to_unicode(label, response.body[:MAX_BYTES], url=response.url)[1].lstrip()
    # Servers label JSON, text and files as HTML too.
    return text if (text.startswith("<") if label else _MARKUP.match(text)) else ""


def _by_status(response: Response) -> Verdict:
    status = response.status
    if status >= 400 and header(response, "x-kpsdk-ct"):
        return _wall("a Kasada challenge")
    if status >= 400 and header(response, "x-dd-b"):
        return _DATADOME
    if status == 401:
        return Verdict(Kind.LOGIN_WALL, "a demand to sign in")
    if status == 429:
        return Verdict(Kind.RATE_LIMIT, "too many requests")
    if status == 403 and (said := _API_MESSAGE.search(response.body[:2000])):
        message = said[1].decode(errors="replace")
        if "rate limit" in message.lower() or header(response, "x-ratelimit-remaining") == "0":
            return Verdict(Kind.RATE_LIMIT, message)
        return _wall(f'a refusal (403: "{message}")')
    # Bilibili refuses bots with 412, Douban with 418 and LinkedIn with 999.
    if status in (403, 412, 418, 999):
        return _wall(f"a refusal ({status})")
    return Verdict(Kind.FAULT) if status >= 500 or status == 408 else CONTENT


def _vendor(markup: bytes, text: str) -> Verdict | None:
    for marks, verdict in _VENDORS:
        # A mark in the visible text is being talked about.
        if all(mark in markup for mark in marks) and marks[0].decode() not in text:
            return verdict
    return None


def _blank_challenge(page: VisibleText, markup: bytes) -> Verdict | None:
    if page.lines or _EMPTY_MOUNT.search(markup):
        return None
    if b"document.cookie" in markup and b"location" in markup and len(markup) < 8192:
        return _wall("a script that sets a cookie and reloads")
    return next((verdict for mark, verdict in _SENSORS if mark in markup), None)


def _notice(page: VisibleText, markup: bytes, *, refused: bool) -> Verdict | None:
    """A check from no vendor that we know, by its wording."""
    if page.size > _NOTICE or _FORM_FIELD.search(markup):
        return None
    said = None
    # An honest page may have such a title, but it neither refuses nor is this bare.
    if refused or page.size <= _FEW_WORDS or (b"<script" in markup and page.size <= _NOTICE / 2):
        said = next((verdict for title, verdict in _TITLES if title.search(page.title)), None)
    for sentence, verdict in _SENTENCES:
        if not said and any(map(sentence.match, page.lines)):
            said = verdict
    if said in (None, _CAPTCHA) and (said or refused or not page.lines):
        widget = next((verdict for mark, verdict in _WIDGETS if mark in markup), None)
        return said if _EMPTY_MOUNT.search(markup) else widget or said
    return said


def _is_sign_in(response: Response, page: VisibleText, markup: bytes) -> bool:
    form = bool(_PASSWORD.search(markup))
    titled = bool(SIGN_IN_TITLE.search(page.title))
    if response.status == 403 and form and titled:
        return True
    hops = response.request.meta.get("redirect_urls") if response.request else None
    if not hops:
        # Served in place of the page that was asked for.
        elsewhere = not SIGN_IN_ADDRESS.search(_place(response.url))
        prompt = (titled and page.size <= _FEW_WORDS * 2) or page.size <= _FEW_WORDS / 4
        return form and elsewhere and prompt and not _reads_without_scripts(page)
    if page.size > _NOTICE * 2:
        return False
    asked, place = (_place(url).removeprefix("www.").rstrip("/") for url in (hops[0], response.url))
    if asked == place or SIGN_IN_ADDRESS.search(asked):
        return False
    bare = page.size <= _FEW_WORDS and not _reads_without_scripts(page)
    if SIGN_IN_ADDRESS.search(place):
        # Some ask for the name first, and some draw the form with a script.
        return form or not page.lines or (titled and b"<form" in markup)
    return form and (titled or bare)


def _gate(response: Response, page: VisibleText, markup: bytes) -> Verdict | None:
    """A question that stands in place of the page. A banner over a short page is none."""
    hops = response.request.meta.get("redirect_urls") if response.request else None
    asked, place = _place(hops[0] if hops else response.url), _place(response.url)
    if not _CHOICE.search(markup) or _GATE_ADDRESS.search(asked):
        return None
    if not (_GATE_ADDRESS.search(place) or _GATE_TITLE.match(page.title)):
        return None
    text = " ".join(page.lines)
    return next((verdict for wording, verdict in _GATES if wording.search(text)), None)


def _is_shell(page: VisibleText, markup: bytes) -> bool:
    scripted = b"<script" in markup or b'.js"' in markup
    if not scripted or page.size > _NOTICE / 2 or _REDIRECT.search(markup):
        return False
    # These have readers, which get the content without a browser.
    if (
        _reads_without_scripts(page)
        or b'content="discourse ' in markup
        or SPEC_VIEWER.search(markup)
    ):
        return False
    words = [
        line
        for line in page.lines
        if not _PLACEHOLDER.fullmatch(line) and not _NEEDS_SCRIPTS.search(line)
    ]
    if _EMPTY_MOUNT.search(markup):
        return sum(len(line.encode()) for line in words) <= _FEW_WORDS
    if words:
        return False
    asks = any(map(_NEEDS_SCRIPTS.search, page.noscript))
    return asks or bool(page.lines) or not _MEDIA.search(markup)


def _reads_without_scripts(page: VisibleText) -> bool:
    """Forums put their posts in `noscript`, where other sites only ask for JavaScript."""
    return any(len(text) > 100 and "javascript" not in text[:100] for text in page.noscript)
