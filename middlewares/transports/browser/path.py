"""Finds the browser that is already installed, so that most users download nothing."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from advent_spiders.environment.config import Config
from advent_spiders.errors import AdventError, Code

# By channel: commands on the PATH, the macOS application, and the place under a Windows root.
_BROWSERS = {
    "chrome": (("google-chrome", "google-chrome-stable"), "Google Chrome", "Google/Chrome"),
    "msedge": (("microsoft-edge", "microsoft-edge-stable"), "Microsoft Edge", "Microsoft/Edge"),
    "chromium": (("chromium", "chromium-browser"), "Chromium", "Chromium"),
    "chrome-beta": (("google-chrome-beta",), "Google Chrome Beta", "Google/Chrome Beta"),
    "chrome-dev": (("google-chrome-unstable",), "Google Chrome Dev", "Google/Chrome Dev"),
    "msedge-beta": (("microsoft-edge-beta",), "Microsoft Edge Beta", "Microsoft/Edge Beta"),
    "msedge-dev": (("microsoft-edge-dev",), "Microsoft Edge Dev", "Microsoft/Edge Dev"),
}
_INSTALL = (
    f'Install Chrome, Edge or Chromium, or run: "{sys.executable}" -m playwright install chromium'
)


def find_browser(config: Config) -> str:
    """The browser's path; "" if there is none."""
    if chosen := config.env.ADVENT_BROWSER:
        return "" if chosen.lower() == "none" else _which(str(Path(chosen).expanduser()), config)
    return next(filter(None, (_which(place, config) for place in _places(config))), "")


def browser_problem(config: Config) -> AdventError | None:
    if find_browser(config):
        return None
    if chosen := config.env.ADVENT_BROWSER:
        state = "switches the browser off" if chosen.lower() == "none" else "is not a program"
        message = f"This needs a browser, but ADVENT_BROWSER={chosen} {state}."
        return AdventError(Code.UNSUPPORTED, message, f"Unset ADVENT_BROWSER. {_INSTALL}.")
    return AdventError(
        Code.UNSUPPORTED, "This needs a browser, and none was found.", f"{_INSTALL}."
    )


def _which(command: str, config: Config) -> str:
    return shutil.which(command, path=config.env.values.get("PATH")) or ""


def _places(config: Config) -> Iterator[str]:
    env = config.env
    preferred = env.BROWSER_CHANNEL.lower()
    for channel in sorted(_BROWSERS, key=lambda channel: channel != preferred):
        commands, application, folder = _BROWSERS[channel]
        yield from commands
        for applications in ("/Applications", Path.home() / "Applications"):
            yield f"{applications}/{application}.app/Contents/MacOS/{application}"
        program = "msedge.exe" if "edge" in channel else "chrome.exe"
        for root in map(env.text, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")):
            if root:
                yield f"{root}/{folder}/Application/{program}"

    caches = (Path.home() / ".cache", Path.home() / "Library/Caches", env.path("LOCALAPPDATA"))
    downloads = [cache / "ms-playwright" for cache in caches if cache]
    for store in filter(None, (env.path("PLAYWRIGHT_BROWSERS_PATH"), *downloads)):
        for pattern in ("chrome", "chrome.exe", "*.app/Contents/MacOS/*"):
            yield from map(str, sorted(store.glob(f"chromium-*/*/{pattern}"), reverse=True))
