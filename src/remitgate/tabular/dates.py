"""Dates as people write them. `01/02/2026` means nothing until other values, or a person, settle it."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Literal

from remitgate.tabular.cells import Ambiguous, Cell, Unreadable, keyword, text_of

DateOrder = Literal["dmy", "mdy"]

_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "sv", "da")
_TIME = re.compile(
    r"(?:T|,? )\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[AP]M)? ?(?:Z|UTC|GMT)?(?:[+-]\d\d:?\d\d)?$", re.I
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[.日]?|(\d\d)(\d\d))")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?")
_SERIAL = re.compile(r"([3-6]\d{4})(?:[.,]\d+)?")  # Excel's days, from 1982 to 2091
_SERIAL_ZERO = date(1899, 12, 30)
_FILLER = re.compile(r"st|nd|rd|th|er|de|of|(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?")

Readings = dict[DateOrder, date]


def orders_shown(cells: Iterable[Cell]) -> set[DateOrder]:
    """The orders of the dates that can be read in only one way."""
    texts = [cell for cell in set(cells) if isinstance(cell, str)]
    shown = {order for text in texts if len(readings := _readings(text)) == 1 for order in readings}
    if not shown and any(re.match(r"\d\d?\. ?\d\d?\.", text) for text in texts):
        return {"dmy"}  # no country writes the month first with points
    return shown


def is_half_converted(cells: Iterable[Cell]) -> bool:
    """Excel under another locale swaps day and month where it can, and leaves the other dates as text."""
    distinct = set(cells)
    converted = [cell for cell in distinct if isinstance(cell, date)]
    left = [_readings(cell) for cell in distinct if isinstance(cell, str) and _YEAR_LAST.fullmatch(cell)]
    return (
        len(converted) > 1
        and len(left) > 1
        and all(day.day <= 12 for day in converted)
        and all(len(readings) == 1 for readings in left)
    )


def read_date(cell: Cell, stated: DateOrder | None, shown: set[DateOrder]) -> date:
    """`stated` is a person's word, `shown` what the values around it use."""
    text = text_of(cell)
    readings = _readings(text)
    if not readings:
        raise Unreadable("is not a date. Write it like 2026-01-31")
    if stated is not None:
        if stated not in readings:
            raise Unreadable(f"does not fit the order given (`--dates {stated}`). Correct one of the two")
        return readings[stated]
    if re.fullmatch(r"\d\d-\d\d-\d\d", text):
        raise Ambiguous(
            "could start with the day, the month or the year. "
            "Write the year in full, or say which comes first (`--dates dmy or --dates mdy`)"
        )
    if len(readings) == 1 or readings["dmy"] == readings["mdy"]:
        return next(iter(readings.values()))
    if len(shown) == 1:
        return readings[next(iter(shown))]
    raise Ambiguous(
        f"could be {readings['dmy']} or {readings['mdy']}. "
        "Say which (`--dates dmy for the first, or --dates mdy for the second`)"
    )


def from_serial(text: str) -> date | None:
    """What Excel shows and saves of a date whose cell has lost its format."""
    match = _SERIAL.fullmatch(text)
    return _SERIAL_ZERO + timedelta(int(match[1])) if match else None


@lru_cache(maxsize=16_384)
def _readings(text: str) -> Readings:
    if len(text) > 60:
        return {}
    text = _TIME.sub("", unicodedata.normalize("NFKC", text))
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), _year(match[4])
        both: dict[DateOrder, date | None] = {
            "dmy": _date(year, second, first),
            "mdy": _date(year, first, second),
        }
        return {order: day for order, day in both.items() if day}
    if match := _YEAR_FIRST.fullmatch(text):
        day = _date(*(int(part) for part in match.groups() if part))
    else:
        day = from_serial(text) or _with_month_name(text)
    return {"dmy": day, "mdy": day} if day else {}


def _with_month_name(text: str) -> date | None:
    numbers = re.findall(r"\d+", text)
    words = [word for each in re.findall(r"[^\W\d_]+", text) if not _FILLER.fullmatch(word := keyword(each))]
    if len(numbers) != 2 or len(words) != 1 or (month := month_numbers().get(words[0])) is None:
        return None
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return _date(_year(year), month, int(day)) if len(day) <= 2 and len(year) in (2, 4) else None


@cache
def month_numbers() -> dict[str, int]:
    from babel.dates import get_month_names

    tables = [get_month_names(width, locale=each) for each in _LANGUAGES for width in ("wide", "abbreviated")]
    return {keyword(name): number for table in tables for number, name in table.items()} | {"mrz": 3}


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else int(digits) + (2000 if int(digits) < 70 else 1900)


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if 1970 <= year < 2200 or year == 9999 else None
    except ValueError:
        return None
