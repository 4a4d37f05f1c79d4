"""Images, scaled and re-encoded to fit an MCP client."""

from __future__ import annotations

import io
import warnings

from PIL import Image, ImageOps

from advent_spiders.errors import AdventError, Code
from advent_spiders.reading.document import Document

MAX_PIXELS = 50_000_000
MAX_SIDE = 1_568
MAX_BYTES = 750_000
_READABLE = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "TIFF", "ICO")
_ACCEPTED = ("image/png", "image/jpeg", "image/gif", "image/webp")
_ORIENTATION = 0x0112


def _too_large() -> AdventError:
    return AdventError(Code.TOO_LARGE, f"The image has more than {MAX_PIXELS:,} pixels.")


def _saved(image: Image.Image, kind: str, quality: int = 85) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, quality=quality)
    return buffer.getvalue()


def _fitted(image: Image.Image, photo: bool) -> tuple[bytes, str]:
    if image.mode.startswith("I;16"):
        image = image.point(lambda value: value / 256)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
    image = ImageOps.exif_transpose(image)
    if not photo and len(data := _saved(image, "PNG")) < MAX_BYTES:
        return data, "image/png"
    if mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    quality = 85
    while len(data := _saved(image, "JPEG", quality)) >= MAX_BYTES:
        if quality > 60:
            quality -= 15
        else:
            image.thumbnail((max(image.size) * 3 // 4,) * 2)
    return data, "image/jpeg"


def small_png(image: Image.Image) -> bytes:
    """`image` with as many colours as fit. Fewer keep letters sharp, where scaling would not."""
    for colours in (256, 16, 4):
        if (
            len(data := _saved(image.quantize(colours, Image.Quantize.MAXCOVERAGE), "PNG"))
            < MAX_BYTES
        ):
            break
    return data


def read_image(body: bytes, kind: str) -> Document:
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(body), formats=_READABLE)
            width, height = image.size
            image.draft(None, (MAX_SIDE, MAX_SIDE))  # a JPEG can decode straight to a small size
            if image.width * image.height > MAX_PIXELS:
                raise _too_large()
            image.load()
            fits = kind in _ACCEPTED and max(width, height) <= MAX_SIDE and len(body) < MAX_BYTES
            upright = image.getexif().get(_ORIENTATION, 1) == 1
            if fits and upright and not getattr(image, "is_animated", False):
                data, data_type = body, kind
            else:
                data, data_type = _fitted(image, photo=kind == "image/jpeg")
    except Image.DecompressionBombError:
        raise _too_large() from None
    except AdventError:
        raise
    except Exception as error:  # the decoders fail in many ways on a damaged file
        raise AdventError(
            Code.UNSUPPORTED, f"The image ({kind}) is damaged or cut short."
        ) from error
    text = f"{kind}, {width} × {height} pixels, {len(body):,} bytes"
    return Document(text, kind, image=data, image_type=data_type)
