"""Scrapy's settings. The user's own are environment variables: see `environment/config.py`."""

BOT_NAME = "advent"
SPIDER_LOADER_CLASS = "advent_spiders.catalog.Loader"
SPIDER_MODULES = [
    "advent_spiders.engines",
    "advent_spiders.sites",
    "advent_spiders.searching.spider",
    "advent_spiders.fetching.page",
    "advent_spiders.crawling.spider",
    "advent_spiders.fetching.download",
]
TWISTED_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
LOG_LEVEL = "INFO"

# Each opens a local port that runs code.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# http and https only: no file:, data:, ftp: or s3:.
DOWNLOAD_HANDLERS_BASE: dict[str, str] = {}
DOWNLOAD_HANDLERS = dict.fromkeys(("http", "https"), "middlewares.transports.handler.Handler")

# Requests pass these in order, and responses in reverse.
DOWNLOADER_MIDDLEWARES = {
    "middlewares.ladder.Ladder": 100,
    "middlewares.files.Files": 110,
    "middlewares.crawling.bounds.Offsite": 120,
    "middlewares.crawling.dispatch.Dispatch": 140,
    "middlewares.crawling.bounds.RobotsTxt": 160,
    "middlewares.crawling.pace.CrawlPace": 180,
    "middlewares.anubis.Anubis": 200,
    "middlewares.redirects.Redirects": 300,
    "middlewares.routing.Routing": 400,
    "middlewares.guard.Guard": 500,
    "middlewares.pacing.Pacing": 600,
    "middlewares.cookies.Cookies": 700,
    "scrapy.downloadermiddlewares.stats.DownloaderStats": 850,
}

ITEM_PIPELINES = {
    # Searches
    "pipelines.clean.Clean": 100,
    "pipelines.filters.Filter": 200,
    "pipelines.dedupe.Dedupe": 300,
    "pipelines.rank.Rank": 400,
    "pipelines.relevance.Relevance": 420,
    "pipelines.only_new.DropSeen": 450,
    "pipelines.rank.Cut": 500,
    "pipelines.report.Report": 550,
    "pipelines.read_results.ReadResults": 600,
    "pipelines.budget.Budget": 650,
    "pipelines.only_new.MarkSeen": 690,
    # Pages
    "pipelines.keep.Keep": 700,
    "pipelines.select.Select": 750,
    "pipelines.since.Since": 770,
    "pipelines.prompt.Prompt": 800,
    "pipelines.output_file.OutputFile": 850,
    "pipelines.keep.Log": 870,
    # Crawled pages
    "pipelines.crawled.Deliver": 880,
    # All
    "pipelines.export.Export": 900,
}

# As Scrapy's bases, ours stay when `-s` names the user's own. None in that switches one off.
DOWNLOADER_MIDDLEWARES_BASE, ITEM_PIPELINES_BASE = DOWNLOADER_MIDDLEWARES, ITEM_PIPELINES
ADDONS = {"advent_spiders.core.ignored_settings.IgnoredSettings": 0}

# Scrapy's own limits would let one stalled site hold up every call; `Pacing` sets ours.
CONCURRENT_REQUESTS = 0
CONCURRENT_REQUESTS_PER_DOMAIN = 1000
DOWNLOAD_DELAY = 0

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {
    **dict.fromkeys(("jsonl", "jsonlines", "jl"), "pipelines.exporters.JsonLinesExporter"),
    "csv": "pipelines.exporters.CsvExporter",
    **dict.fromkeys(("md", "markdown"), "pipelines.exporters.MarkdownExporter"),
    "xlsx": "pipelines.workbook.WorkbookExporter",
}
# In a feed, `json` stays Scrapy's own.
FILE_EXPORTERS = FEED_EXPORTERS | {"json": "pipelines.exporters.JsonExporter"}
