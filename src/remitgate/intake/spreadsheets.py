"""A workbook or a CSV file as text in columns, so that it is read as a page is."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from remitgate.tabular.cells import Cell, text_of, tidy
from remitgate.tabular.columns import Field, Layout
from remitgate.tabular.dates import from_serial
from remitgate.tabular.decoding import decoded
from remitgate.tabular.delimited import all_rows, separator_of
from remitgate.tabular.workbook import Workbook

_MOST_COLUMNS = 50
_SCIENTIFIC = re.compile(r"-?\d\.\d+[eE][+-]\d\d")
_FIGURE = re.compile(r"\W*\d[\W\d]*")
# "Paid to date" is an amount.
_DATE_LABEL = re.compile(r"(?i)\W*((?!to\b)\w+\W+)?(dated?|\w*datum|fecha)(\W+\w+){0,2}\W*")
# Only to tell which separator a file uses.
_USUAL_COLUMNS = Layout("statement", {name: Field() for name in ("date", "amount", "balance")}, (), ())


def sheets_as_text(name: str, data: bytes) -> list[str]:
    workbook = Workbook(name, data)
    return [_in_columns(workbook.rows(sheet)) for sheet in workbook.visible_sheets]


def csv_as_text(name: str, data: bytes) -> str:
    text = str(decoded(data) or "")
    return _in_columns(all_rows(name, text, separator_of(text, _USUAL_COLUMNS, {}), forgives_quotes=True))


def _in_columns(rows: Sequence[Sequence[Cell]]) -> str:
    filled = [row for row in rows if any(cell != "" for cell in row)]
    width = min(max(map(len, filled), default=0), _MOST_COLUMNS)
    shown = ([*map(_shown, row), *[""] * width][:width] for row in filled)
    return "\n".join(map("\t".join, _with_dates(shown)))


def _with_dates(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    """A serial number under a date's heading, or beside its label, would pass for an invoice's number."""
    headed: set[int] = set()
    for row in rows:
        labels = {place for place, text in enumerate(row) if len(text) < 40 and _DATE_LABEL.fullmatch(text)}
        if sum(map(bool, row)) > 2 and not any(map(_FIGURE.fullmatch, row)):
            headed = labels
        dated = headed | {place + 1 for place in labels}
        yield [str((place in dated and from_serial(text)) or text) for place, text in enumerate(row)]


def _shown(cell: Cell) -> str:
    """A whole number stays whole, as it may be an invoice's."""
    text = unicodedata.normalize("NFKC", text_of(tidy(cell)))
    if isinstance(cell, Decimal) or _SCIENTIFIC.fullmatch(text):
        return f"{Decimal(text):.2f}".removesuffix(".00")
    return text
