"""The model's files: what they must be, where they are, and how they are fetched."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from advent_spiders.environment.known_settings import Environment
from advent_spiders.errors import AdventError, Code

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"


class File(NamedTuple):
    name: str
    size: int
    sha256: str

    def read(self, path: Path) -> bytes:
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() != self.sha256:
            raise AdventError(
                Code.REFUSED,
                f"{path} is not the known {self.name} of {REPOSITORY}.",
                "`advent library index` fetches it again, unless ADVENT_MODEL_DIR is set.",
            )
        return content


TOKENIZER = File(
    "tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"
)
WEIGHTS = File(
    "onnx/model_quantized.onnx",
    22_972_370,
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
)


class Paths(NamedTuple):
    tokenizer: Path
    weights: Path


def hub_cache(env: Environment) -> Path:
    """As Hugging Face's client has it, which is too slow to import for this."""
    cache = env.path("XDG_CACHE_HOME") or (env.path("HOME") or Path.home()) / ".cache"
    return env.HF_HUB_CACHE or (env.HF_HOME or cache / "huggingface") / "hub"


def locate(env: Environment) -> Paths | None:
    def find(file: File) -> Path | None:
        if folder := env.ADVENT_MODEL_DIR:
            named = (folder / file.name, folder / PurePosixPath(file.name).name)
            return next(filter(os.path.isfile, named), None)
        # Another program may have fetched the same files under another revision.
        snapshots = hub_cache(env) / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots"
        found = filter(
            os.path.isfile, (snapshots / REVISION / file.name, *snapshots.glob(f"*/{file.name}"))
        )
        return next((path for path in found if path.stat().st_size == file.size), None)

    tokenizer, weights = find(TOKENIZER), find(WEIGHTS)
    return Paths(tokenizer, weights) if tokenizer and weights else None


def download(file: File, cache: Path, settings: Mapping[str, str]) -> None:
    """For a worker of its own: the client reads its settings from the environment, on import."""
    for name in list(os.environ):
        if name.startswith(("HF_", "SSL_CERT_")) or name.upper().endswith("_PROXY"):
            del os.environ[name]
    os.environ.update(settings)
    # Xet is a second client, with connections and logs of its own.
    off = ("TELEMETRY", "XET", "PROGRESS_BARS", "SYMLINKS_WARNING")
    os.environ.update({f"HF_HUB_DISABLE_{feature}": "1" for feature in off})
    if os.name == "nt":  # where a link can be reported as made, and not be there
        os.environ["HF_HUB_DISABLE_SYMLINKS"] = "1"
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    def fetch(*, again: bool) -> Path:
        try:
            # This fails at once with no network, where the download would retry for 25 s.
            get_hf_file_metadata(hf_hub_url(REPOSITORY, file.name, revision=REVISION), token=False)
            return Path(
                hf_hub_download(
                    *(REPOSITORY, file.name),
                    revision=REVISION,
                    cache_dir=cache,
                    token=False,
                    force_download=again,
                )
            )
        except Exception as error:
            cause = error.__cause__ or error
            why = f"{type(cause).__name__}: {' '.join(str(cause).split())[:200]}"
            raise AdventError(Code.NETWORK_UNREACHABLE, why) from None

    for again in (False, True):  # the first may be a damaged copy from the cache
        path = fetch(again=again)
        try:
            file.read(path)
            return
        except AdventError:
            path.resolve().unlink()
            path.unlink(missing_ok=True)
    raise AdventError(Code.REFUSED, f"{file.name} is not the known file, and was deleted")
