"""Tells a Scrapy user which of their settings have no effect here, and what to use instead."""

from __future__ import annotations

import logging
from fnmatch import fnmatchcase

from scrapy.settings import Settings

logger = logging.getLogger(__name__)

_INSTEAD = {
    "HTTPCACHE_*": "ADVENT_CACHE_SECONDS keeps pages, and a crawl asks conditionally",
    "USER_AGENT DEFAULT_REQUEST_HEADERS": (
        "pages go out as Chrome and crawls as AdventSearch; set headers in a downloader middleware"
    ),
    "ROBOTSTXT_*": "a crawl always obeys robots.txt, and a single page is read without it",
    "DOWNLOAD_TIMEOUT": "set FETCH_TIMEOUT for pages, and AGG_TIMEOUT_S for engines",
    "DOWNLOAD_MAXSIZE DOWNLOAD_WARNSIZE": "set ADVENT_MAX_PAGE_MB or ADVENT_MAX_DOWNLOAD_MB",
    "DOWNLOAD_VERIFY_CERTIFICATES DOWNLOADER_CLIENT*": "set SSL_CERT_FILE or IGNORE_SSL_ERRORS",
    "RETRY_*": "a passing fault is tried again by the ladder, and three times in a crawl",
    "REDIRECT_* METAREFRESH_*": 'redirects are followed unless meta["dont_redirect"] is set',
    "COOKIES_*": "store cookies with `advent cookies set`; a crawl sends them with -a logins=1",
    "HTTPPROXY_*": "set HTTPS_PROXY and DIRECT_DOMAINS",
    "HTTPAUTH_*": "put the user name and password in the page's address",
    "HTTPERROR_*": "a page that fails is reported with its code",
    "COMPRESSION_ENABLED DNSCACHE_* DNS_*": "curl's own handling is used",
    "JOBDIR SCHEDULER_*QUEUE DUPEFILTER_*": "a crawl has its own queue; -a resume=1 keeps it",
    "PLAYWRIGHT_*": "set ADVENT_BROWSER, and ask for a browser with -a render=always",
}


class IgnoredSettings:
    """An add-on, since those see the settings before anything else is built."""

    def update_settings(self, settings: Settings) -> None:
        for name in [name for name in map(str, settings) if settings.getpriority(name)]:
            for patterns, advice in _INSTEAD.items():
                if any(fnmatchcase(name, pattern) for pattern in patterns.split()):
                    logger.warning("%s has no effect in Advent: %s.", name, advice)
