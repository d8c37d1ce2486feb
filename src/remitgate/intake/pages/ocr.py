"""Reads pictures of pages. The models ship inside the `rapidocr` package, so nothing is downloaded."""

from __future__ import annotations

import io
import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING, Any

from remitgate.intake.pages.outside_ocr import RECOGNISER, recognised_page
from remitgate.intake.pages.slant import Slant, Strip
from remitgate.intake.pages.words import Page, Word
from remitgate.kernel.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 50_000_000
MAX_FRAMES = 20

_SIDE_PIXELS = 2000
_PREVIEW_PIXELS = 960
_MIN_SIDE_PIXELS = 64
_SAMPLES = 5
_PRINT_SHARE = 0.85  # of a strip's height; the rest is the detector's margin
PAGE_SIDE_POINTS = 842.0  # pictures state no size that can be trusted, so they are taken for A4
_MAX_UNTURNED_DEGREES = 12  # the detector copes with less
_ZERO_FOR_O = re.compile(r"(?<=\bz )[0o]\. ?[0o]\.|(?<=\bs\.r\.)0\.")  # in legal forms


def has_ocr() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def require_ocr() -> None:
    if RECOGNISER.get() is None and not has_ocr():
        raise InputError("This is a scan, and reading it needs OCR. Install it: pip install 'remitgate[ocr]'")


def image_pages(data: bytes) -> list[Page]:
    """A page for a PNG or JPEG, and one for each frame of a TIFF."""
    require_ocr()
    return [picture_page(frame, PAGE_SIDE_POINTS / max(frame.size)) for frame in frames_of(data)]


def frames_of(data: bytes) -> Iterator[Image]:
    from PIL import Image, ImageOps, ImageSequence

    try:
        picture = Image.open(io.BytesIO(data))
        # Only a TIFF's frames are pages. Those of other formats are previews or an animation.
        count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
        if count > MAX_FRAMES:
            raise InputError(f"The picture has {count:,} pages; at most {MAX_FRAMES} are read.")
        for frame in islice(ImageSequence.Iterator(picture), count):
            if frame.width * frame.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            shown = ImageOps.exif_transpose(frame).convert("RGBA")
            yield Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown)
    except Image.DecompressionBombError as error:
        raise InputError(f"The picture has more than {MAX_PIXELS:,} pixels, which is the limit.") from error
    except (OSError, SyntaxError) as error:
        raise InputError("The picture is corrupt or cut short. Ask the sender for a new copy.") from error


def picture_page(picture: Image, points_per_pixel: float) -> Page:
    """Boxes are given on the page as it stands once turned upright and straightened."""
    if (recogniser := RECOGNISER.get()) is not None:
        return recognised_page(recogniser, picture, points_per_pixel)
    picture = picture.convert("RGB")
    points_per_pixel *= max(picture.size) / _SIDE_PIXELS
    picture = upright(_resized(picture, _SIDE_PIXELS))
    width, height = picture.width * points_per_pixel, picture.height * points_per_pixel
    if min(picture.size) < _MIN_SIDE_PIXELS:
        return Page((), width, height, by_ocr=True)
    seen = _engine()(picture, use_det=True, use_cls=False, use_rec=True, return_word_box=True)
    if not getattr(seen, "txts", None):
        return Page((), width, height, by_ocr=True)
    strips = [Strip.of(corners) for corners in seen.boxes]
    slant = Slant.of(strips)
    words: list[Word] = []
    aside: list[str] = []
    for strip, text, pieces in zip(strips, seen.txts, seen.word_results, strict=True):
        if len(text) > 2 and not slant.fits(strip):
            aside.append(text)
        else:
            mended = _ZERO_FOR_O.sub(lambda form: form.group().replace("0", "o"), text)
            words += _words(strip, mended, pieces, slant, points_per_pixel)
    return Page(tuple(words), width, height, by_ocr=True, aside_text=" ".join(aside))


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical", "Det.limit_side_len": _MIN_SIDE_PIXELS})


def _resized(picture: Image, side: int) -> Image:
    from PIL.Image import Resampling

    scale = side / max(picture.size)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    return picture.resize(size, Resampling.LANCZOS)


def upright(picture: Image) -> Image:
    """The shape of the lines tells sideways from level; reading a few both ways tells up from down."""
    preview = _resized(picture, _PREVIEW_PIXELS)
    strips = _find_strips(preview)
    if sum(s.height for s in strips if s.is_tall) > sum(s.length for s in strips if not s.is_tall):
        picture, preview = picture.rotate(90, expand=True), preview.rotate(90, expand=True)
        strips = _find_strips(preview)
    if strips and abs(degrees := math.degrees(Slant.of(strips).angle)) > _MAX_UNTURNED_DEGREES:
        picture, preview = _turned(picture, degrees), _turned(preview, degrees)
        strips = _find_strips(preview)
    short_lines = [strip for strip in strips if 3 < strip.length / strip.height < 15]
    samples = [_cut(picture, strip, _SIDE_PIXELS / _PREVIEW_PIXELS) for strip in short_lines[::3][:_SAMPLES]]
    if sum(_legibility(sample.rotate(180)) - _legibility(sample) for sample in samples) > 0:
        return picture.rotate(180)
    return picture


def _turned(picture: Image, degrees: float) -> Image:
    from PIL.Image import Resampling

    return picture.rotate(degrees, Resampling.BICUBIC, expand=True, fillcolor="white")


def _find_strips(picture: Image) -> list[Strip]:
    if min(picture.size) < _MIN_SIDE_PIXELS:
        return []
    boxes = _engine()(picture, use_det=True, use_cls=False, use_rec=False).boxes
    return [] if boxes is None else [Strip.of(corners) for corners in boxes]


def _cut(picture: Image, strip: Strip, scale: float) -> Image:
    x, y, across, down = strip.x * scale, strip.y * scale, strip.length * scale / 2, strip.height * scale / 2
    level = picture.crop((x - across, y - across, x + across, y + across)).rotate(math.degrees(strip.angle))
    return level.crop((0, across - down, 2 * across, across + down))


def _legibility(line: Image) -> float:
    return float(
        sum(_engine()(line, use_det=False, use_cls=False, use_rec=True, return_word_box=False).scores)
    )


def _words(strip: Strip, text: str, pieces: Any, slant: Slant, scale: float) -> Iterator[Word]:
    """The recogniser's pieces place each character along the strip; its text says where the spaces are."""
    middle, half_height = slant.level(strip.x, strip.y).imag * scale, strip.height * scale * _PRINT_SHARE / 2
    edges: list[tuple[float, float]] = []
    for piece, _, corners in pieces:
        across = [slant.level(x, y).real * scale for x, y in corners]
        left, step = min(across), (max(across) - min(across)) / len(piece)
        edges += [(left + i * step, left + (i + 1) * step) for i, c in enumerate(piece) if not c.isspace()]
    start, right = 0, None
    for word in text.split():
        if characters := edges[start : start + len(word)]:
            # Within a strip words are neighbours, whatever gap the recogniser's coarse steps suggest.
            left = characters[0][0] if right is None else min(characters[0][0], right + half_height)
            right = characters[-1][1]
            yield Word(
                unicodedata.normalize("NFKC", word), left, middle - half_height, right, middle + half_height
            )
        start += len(word)
