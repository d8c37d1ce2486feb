"""The form that PDFs, scans and mail bodies share once their visible text has been placed."""

from typing import NamedTuple


class Word(NamedTuple):
    """Coordinates are points from the top left of the upright page."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    span: tuple[int, int] | None = None  # its place in the source, where that is a text


class Page(NamedTuple):
    words: tuple[Word, ...]  # visible ones only
    width: float
    height: float
    hidden_text: str = ""
    by_ocr: bool = False
