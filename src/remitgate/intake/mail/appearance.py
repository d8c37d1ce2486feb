"""Whether a person could read an element's text, given its styles and those that it inherits."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from tinycss2.color4 import Color, parse_color

from remitgate.intake.mail.css import WINDOW_PIXELS

Colour = tuple[float, float, float, float]  # red, green, blue and alpha, from 0 to 1

_MIN_FONT_PIXELS = 5.0
_MIN_CONTRAST = 0.1  # in the channel that differs most; #eee on white is below it, #ccc above
_MIN_BOX_PIXELS = 4.0
_OFF_PAGE_BEFORE, _OFF_PAGE_AFTER = -300.0, 2 * WINDOW_PIXELS
_UNIT_PIXELS = {"": 1.0, "px": 1.0, "pt": 4 / 3, "pc": 16.0, "in": 96.0, "cm": 37.8, "mm": 3.78, "rem": 16.0}
_UNIT_PIXELS |= dict.fromkeys(("vw", "vh", "vmin", "vmax"), WINDOW_PIXELS / 100)
_LENGTH = re.compile(r"(?<![\w.#])([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?)([a-z]*|%)(?![\w%])")
_COLOUR = re.compile(r"(?:rgb|hsl|hwb)a?\([^()]*\)|#?\w+")
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,([^()]*))?\)")
_CLIPPED = re.compile(r"rect\((?:\s*[01](?:px)?[\s,]*){4}\)|inset\(\s*(?:[5-9]\d|100)%|circle\(\s*0(?![.\d])")
_OFFSETS = ("left", "top", "right", "bottom", "inset")
_SHIFTS = ("text-indent", "margin", "margin-left", "margin-top", "translate")


class Appearance(NamedTuple):
    colour: Colour = (0, 0, 0, 1)
    background: Colour = (1, 1, 1, 1)
    font_pixels: float = 16.0
    scale: float = 1.0
    opacity: float = 1.0
    invisible: bool = False  # `visibility`, which a descendant may undo
    removed: bool = False  # for good, with all its descendants
    preformatted: bool = False
    variables: Mapping[str, str] = {}

    def is_legible(self) -> bool:
        if self.removed or self.invisible or self.font_pixels * self.scale < _MIN_FONT_PIXELS:
            return False
        difference = max(
            abs(ink - paper) for ink, paper in zip(self.colour[:3], self.background, strict=False)
        )
        return difference * self.colour[3] * self.opacity >= _MIN_CONTRAST

    def of_child(self, declared: Mapping[str, str]) -> "Appearance":
        if not declared:
            return self
        variables = {**self.variables, **{k: v for k, v in declared.items() if k.startswith("--")}}
        style = {
            name: _VARIABLE.sub(lambda use: variables.get(use[1], use[2] or "").strip(), value)
            for name, value in declared.items()
        }
        size = style.get("font-size") or re.sub(r"\b[1-9]00\b(?![a-z%])", "", style.get("font", ""))
        font_pixels = next(iter(_lengths(size, self.font_pixels, self.font_pixels)), self.font_pixels)
        visibility, spacing = style.get("visibility", "inherit"), style.get("white-space")
        colour = _colour(style.get("color", "")) or self.colour
        paint = style.get("background-color", "")
        return Appearance(
            colour=colour,
            background=_over(colour if paint == "currentcolor" else _colour(paint), self.background),
            font_pixels=font_pixels,
            scale=self.scale
            * _factor(style.get("zoom", ""))
            * _factor(_argument(style, "transform", "scale")),
            opacity=self.opacity
            * min(_factor(style.get("opacity", "")), _factor(_argument(style, "filter", "opacity")), 1),
            invisible=self.invisible if visibility == "inherit" else visibility in ("hidden", "collapse"),
            removed=self.removed or _is_removed(style, font_pixels),
            preformatted=self.preformatted if spacing is None else spacing.startswith("pre"),
            variables=variables,
        )


def _is_removed(style: Mapping[str, str], font_pixels: float) -> bool:
    def lengths(*names: str) -> list[float]:
        return [length for name in names for length in _lengths(style.get(name, ""), font_pixels)]

    if style.get("display") == "none" or style.get("mso-hide") == "all":
        return True
    if style.get("content-visibility") == "hidden":
        return True
    if _CLIPPED.search(style.get("clip", "") + style.get("clip-path", "")):
        return True
    cropped = any(
        style.get(name, "visible") != "visible" for name in ("overflow", "overflow-x", "overflow-y")
    )
    sizes = lengths(
        "height", "max-height", "width", "max-width", "line-height" * (style.get("line-height") == "0")
    )
    if cropped and any(size < _MIN_BOX_PIXELS for size in sizes):
        return True
    shifts = lengths(*_SHIFTS) + _lengths(_argument(style, "transform", "translate"), font_pixels)
    if style.get("position", "static") != "static":
        shifts += lengths(*_OFFSETS)
    return any(not _OFF_PAGE_BEFORE < shift < _OFF_PAGE_AFTER for shift in shifts)


def _argument(style: Mapping[str, str], name: str, function: str) -> str:
    call = re.search(rf"{function}[xy]?\(([^()]*)\)", style[name]) if name in style else None
    return call[1] if call else ""


def _lengths(value: str, font_pixels: float, whole_pixels: float = WINDOW_PIXELS) -> list[float]:
    if not value:
        return []
    units = _UNIT_PIXELS | {
        "em": font_pixels,
        "ex": font_pixels / 2,
        "ch": font_pixels / 2,
        "%": whole_pixels / 100,
    }
    return [float(number) * units[unit] for number, unit in _LENGTH.findall(value) if unit in units]


def _factor(value: str) -> float:
    return min(_lengths(value, 1, whole_pixels=1), default=1.0)


@lru_cache(maxsize=1024)
def _colour(value: str) -> Colour | None:
    """The first colour named. Background pictures do not count: clients block them."""
    for token in _COLOUR.findall(re.sub(r"url\([^)]*\)", "", value)):
        colour = parse_color(f"#{token}" if re.fullmatch(r"[0-9a-f]{6}", token) else token)
        if isinstance(colour, Color):
            red, green, blue = (
                min(max(channel or 0.0, 0.0), 1.0) for channel in colour.to("srgb").coordinates
            )
            return red, green, blue, colour.alpha
    return None


def _over(paint: Colour | None, ground: Colour) -> Colour:
    if paint is None:
        return ground
    red, green, blue = (paint[index] * paint[3] + ground[index] * (1 - paint[3]) for index in range(3))
    return red, green, blue, 1
