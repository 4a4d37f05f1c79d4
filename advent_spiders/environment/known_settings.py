"""Every setting that Advent reads, with its type, default and meaning: `config.env.NAME`."""

from __future__ import annotations

import re
from typing import Any

from advent_spiders.environment.variables import (
    Choice,
    FilePath,
    Flag,
    LogLevel,
    Names,
    Number,
    Secret,
    Setting,
    Text,
    Variables,
)

# Names from the servers that Advent replaces, and the name that each stands for.
ALIASES = {
    "APIKEY_DEEPSEEK": "DEEPSEEK_API_KEY",
    "ADVANCED_FETCH_ENV_FILE": "ADVENT_ENV_FILE",
    "http_proxy": "HTTP_PROXY",
    "https_proxy": "HTTPS_PROXY",
    "all_proxy": "ALL_PROXY",
    "no_proxy": "NO_PROXY",
}

SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|COOKIES?)$|^APIKEY_", re.IGNORECASE)

SWITCH = "AGG_ENABLE_"
"""With an engine's name after it, switches that engine off."""
ENGINE_SWITCH = Flag(True, "`0` switches that engine off.")
ENGINE_SWITCH.name = f"{SWITCH}<NAME>"

SYSTEM = frozenset(
    {
        *("HOME", "PATH", "XDG_CACHE_HOME", "DISPLAY", "WAYLAND_DISPLAY", "LOCALAPPDATA"),
        *("PROGRAMFILES", "PROGRAMFILES(X86)", "PLAYWRIGHT_BROWSERS_PATH"),
    }
)
"""Variables of the system that are read to find its folders, browser and screen."""


def _key(engine: str, more: str = "") -> Secret:
    return Secret(f"Sets up the `{engine}` engine{more}.")


class General(Variables):
    """General"""

    ADVENT_HOME = FilePath(
        "Folder for cookies, the library and logs. Unset: `advent-mcp` in the platform's data "
        "folder."
    )
    ADVENT_ENV_FILE = FilePath("The settings file. Unset: `.env` in `ADVENT_HOME`.")
    ADVENT_OUTPUT_DIR = FilePath(
        "The only folder that an agent may write to. Unset: `advent` in the downloads folder."
    )
    ADVENT_TOOLS = Names("The tools to list. Unset: all that are set up.")
    ADVENT_REPLY_BYTES = Number(24_000, "Size of a reply, in bytes of UTF-8.", least=2_000)
    ADVENT_REPLY_FORMAT = Choice(
        "`json` for programs, or `text`, which costs a model fewer tokens.", "json", "text"
    )
    ADVENT_CACHE_SECONDS = Number(300, "How long a search or a page is reused.")
    ADVENT_TASK_AFTER_SECONDS = Number(20, "When long work gives a `taskId` instead.")
    ADVENT_LOG_LEVEL = LogLevel("`debug`, `info`, `warning` or `error`.", "warning")
    ADVENT_HTTP_TOKEN = Secret("Bearer token for `serve --http`. Unset: one is made.")
    ADVENT_HTTP_HOSTS = Names("More `Host` and `Origin` names for `serve --http`.")
    ADVENT_REDIS_PASSWORD = Secret("Redis's password, to keep it out of `--redis URL`.")


class Network(Variables):
    """Network"""

    HTTPS_PROXY = Text("An HTTP or SOCKS proxy, with credentials if it needs them.")
    HTTP_PROXY = Text("The proxy for http. Either of the two alone serves both.")
    ALL_PROXY = Text("The proxy for a scheme that has none of its own.")
    PROXY_URL = Text("A proxy for all but mainland sites. It wins over those three.")
    AGG_PROXY = Text("The same, if `PROXY_URL` is unset.")
    NO_PROXY = Names("Hosts and ranges that never use a proxy.")
    USE_PROXY = Text("`0` uses no proxy, whatever is set.", "1")
    ENABLE_STATIC_PROXY = Text("The same as `USE_PROXY`.", "1")
    DIRECT_DOMAINS = Names(
        "Sites that are tried directly first, or `none`. Unset: with `PROXY_URL`, dblp and the "
        "Chinese sites that turn proxies away."
    )
    ADVENT_PROXY_STRICT = Flag(
        None,
        "`0` lets a request that fails through the proxy go directly. `1` drops the list of "
        "mainland sites, and keeps names from the local resolver.",
    )
    ADVENT_PROXY_PORTS = Names(
        "Local ports to try when no proxy is set and a site is unreachable, or `none`.",
        "7897,7890,10809",
    )
    SSL_CERT_FILE = FilePath("More certificate authorities to trust, in PEM or DER.")
    IGNORE_SSL_ERRORS = Flag(False, "Do not check certificates.")
    ADVENT_ALLOW_PRIVATE_HOSTS = Names(
        "Private hosts, `host:port` pairs or ranges that may be read; `*` for all."
    )
    AGG_CONNECT_TIMEOUT_S = Number(5, "Seconds to make a connection.", least=0.1)
    PER_SITE_RATE_LIMIT_SECONDS = Number(1, "Gap between pages of one host, after a burst of 4.")
    ADVENT_ANUBIS_MAX_DIFFICULTY = Number(6, "The hardest Anubis challenge to solve.")


class Engines(Variables):
    """Engines"""

    DEFAULT_SEARCH_ENGINE = Names("The engines to ask. Unset: an automatic choice.")
    ALLOWED_SEARCH_ENGINES = Names("The only engines that may be asked. Unset: all.")
    _SWITCHES = ENGINE_SWITCH
    AGG_TIMEOUT_S = Number(20, "Seconds that an engine gets.", least=0.1)
    AGG_UNHEALTHY_TTL_S = Number(300, "Seconds that a failed engine usually rests.")
    ADVENT_ENGINE_PACING = Flag(True, "Keep to each engine's pace. `0` is for tests.")
    ADVENT_CONTACT = Text("Your e-mail or web address, to lift `wikipedia`'s limit.")
    BOCHA_API_KEY = _key("bocha")
    BRAVE_API_KEY = Secret("Switches `brave` from its web page to its API.")
    CONTEXT7_API_KEY = Secret("Lifts `context7`'s limit.")
    DEEPSEEK_API_KEY = _key(
        "deepseek", ", `prompt`'s fallback model and `includeContent`'s condensing"
    )
    DEEPSEEK_API_MODE = Text("`official` or `go`. Unset: told by the key's form.")
    DEEPSEEK_MODEL = Text("Its model; at OpenCode, `deepseek-v4-flash`.", "deepseek-flash")
    EXA_API_KEY = Secret("Lifts `exa`'s daily limit.")
    FIRECRAWL_API_KEY = Secret(
        "Lifts `firecrawl`'s limit, and makes Firecrawl the last way to read a blocked page."
    )
    GITHUB_TOKEN = Secret("Raises GitHub's limits, for its engine and its reader.")
    IEEE_API_KEY = _key("ieee")
    OCTEN_API_KEY = _key("octen")
    OPENALEX_API_KEY = Secret("Lifts `openalex`'s daily limit.")
    PARALLEL_API_KEY = Secret("Lifts `parallel`'s limit, and lets it take filters.")
    SEARXNG_BASE_URL = Text("Your SearXNG instance; sets up the `searxng` engine.")
    SEMANTIC_SCHOLAR_API_KEY = Secret("Gives `semanticscholar` an allowance of your own.")
    SERPER_API_KEY = _key("serper", ", and is `google`'s route")
    TAVILY_API_KEY = Secret("Lifts `tavily`'s limit, and makes it a first choice.")
    ZHIPU_API_KEY = _key("zhipu")
    ZHIPU_SEARCH_ENGINE = Text(
        "Or `search_pro`, `search_pro_sogou`, `search_pro_quark`. Unset, an answer without links "
        "is followed by `search_pro_sogou`.",
        "search_std",
    )


class Reading(Variables):
    """Reading"""

    FETCH_TIMEOUT = Number(40, "Seconds that a page gets.", least=0.1)
    ADVENT_MAX_PAGE_MB = Number(32, "The largest page, after decompression.", least=0.001)
    ADVENT_MAX_DOWNLOAD_MB = Number(2048, "The largest download.", least=0.001)
    DEFAULT_MAX_LENGTH = Number(0, "Default `maxLength`; `0` is what fits a reply.")
    FIND_SNIPPET_MAX_CHARS = Number(400, "Twice the default `contextChars`.")
    MAX_FIND_MATCHES = Number(20, "Default `maxMatches`.", least=1)
    ENABLE_PROMPT_EXTRACTION = Flag(True, "`prompt` may ask the client's model.")
    PROMPT_INPUT_MAX_CHARS = Number(64_000, "How much of a page a model is shown.", least=500)
    ADVENT_LIBRARY = Flag(True, "Keep the pages that were read on disk, to search them.")
    ADVENT_LIBRARY_MB = Number(1024, "The library's size.", least=1)
    ADVENT_LIBRARY_DAYS = Number(30, "How long the library keeps a page.", least=1)
    ADVENT_MEANING = Flag(True, "Rank by meaning too. `0` ranks by words, and fetches no model.")
    ADVENT_MODEL_DIR = FilePath("A folder with [the model](library.md#the-model), never fetched.")
    HF_HOME = FilePath("Hugging Face's folder, for the model. Unset: `~/.cache/huggingface`.")
    HF_HUB_CACHE = FilePath("Unset: `hub` in `HF_HOME`.")
    HF_ENDPOINT = Text("The hub that has the model, or a mirror.", "https://huggingface.co")
    HF_HUB_OFFLINE = Flag(False, "Do not fetch the model.")
    ADVENT_FETCH_LOG = Flag(False, "Log one JSON line for each page.")
    ADVENT_FETCH_LOG_PATH = FilePath("Unset: `fetch-log.jsonl` in `ADVENT_HOME`.")
    ADVENT_FETCH_LOG_MB = Number(5, "The size at which that log starts afresh.", least=0.001)


class Logins(Variables):
    """Cookies and logins"""

    FETCH_COOKIES = Secret("A Cookie header for Zhihu, Bilibili or Sogou, sorted by name.")
    COOKIE_CACHE_TTL = Number(1200, "Age in seconds at which Sogou's cookies get a warning.")
    ADVENT_ALLOW_COOKIE_IMPORT = Flag(False, "List the `import_cookies` tool.")
    ADVENT_ALLOW_EVAL_WITH_LOGINS = Flag(False, "`act` and `eval` use stored logins.")
    INTERVENTION_TIMEOUT_SECONDS = Number(600, "How long a login window waits.")


class Browser(Variables):
    """Browser"""

    ADVENT_BROWSER = Text(
        "A browser's path, or `none`. Unset: Chrome, Edge or Chromium, else Playwright's."
    )
    BROWSER_CHANNEL = Text("The installed browser to prefer, such as `msedge`.")
    ADVENT_BROWSER_IDLE_SECONDS = Number(120, "When an idle browser is closed.")
    BROWSER_LOCALE = Text("Such as `zh-CN`.")
    BROWSER_TIMEZONE_ID = Text("Such as `Asia/Shanghai`.")
    BROWSER_COLOR_SCHEME = Text("Or `dark`.", "light")
    BROWSER_VIEWPORT_WIDTH = Number(1440, "In pixels.", least=100)
    BROWSER_VIEWPORT_HEIGHT = Number(900, "In pixels.", least=100)
    ENABLE_AUTH_STEALTH = Flag(True, "Hide the marks of automation from pages.")
    AUTO_WAIT_POLL_INTERVAL = Number(0.15, "Seconds between looks at a loading page.", least=0.01)
    AUTO_WAIT_MIN_STABLE_SECONDS = Number(1, "How long a page must stay the same.")
    AUTO_WAIT_MIN_CONTENT_LENGTH = Number(150, "Characters that count as content.")
    AUTO_WAIT_SAMPLE_EDGE_CHARS = Number(200, "Characters compared at each end.", least=1)


class Local(Variables):
    """Local files and Engram"""

    EVERYTHING_ES_PATH = Text("Everything's `es.exe`; lists the `local` tool.")
    ADVENT_LOCAL_ROOTS = Text(
        "The folders that an agent may search and read, separated as in `PATH`; lists `local`."
    )
    ADVENT_LOCAL_SECONDS = Number(15, "Seconds that a local search gets.", least=0.001)
    ADVENT_ENGRAM_ENABLED = Flag(False, "Attach Engram's memories to searches.")
    ENGRAM_MCP_COMMAND = Text("The program that starts Engram.", "engram")
    ENGRAM_MCP_ARGS_JSON = Text("Its arguments, as JSON.", '["mcp","--tools=agent"]')


class Environment(General, Network, Engines, Reading, Logins, Browser, Local):
    pass


GROUPS: dict[type, list[Setting[Any]]] = {
    group: [each for each in vars(group).values() if isinstance(each, Setting)]
    for group in Environment.__bases__
}
SETTINGS = {setting.name: setting for group in GROUPS.values() for setting in group}


def setting_named(name: str) -> Setting[Any] | None:
    """The setting that a variable sets, under any of its names."""
    return ENGINE_SWITCH if name.startswith(SWITCH) else SETTINGS.get(ALIASES.get(name, name))
