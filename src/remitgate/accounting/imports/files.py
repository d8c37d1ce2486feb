"""From a file's bytes to the grid of cells that holds the table."""

import gzip
import zlib
from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

from remitgate.accounting.imports.cause_column import is_cause_header
from remitgate.accounting.imports.options import ImportOptions
from remitgate.kernel.errors import InputError
from remitgate.tabular.cells import Cell, keyword
from remitgate.tabular.columns import HEADER_SEARCH_ROWS, Layout, find_header
from remitgate.tabular.decoding import decoded
from remitgate.tabular.delimited import all_rows, separator_of
from remitgate.tabular.workbook import Workbook

MAX_FILE_BYTES = 100 * 2**20

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old XLS workbook, or one with a password",
    b"%PDF": "a PDF",
    b"<?xml": "an XML file",
    b"<html": "a web page",
}


class Grid(NamedTuple):
    rows: Sequence[Sequence[Cell]]
    separator: str | None  # None in a workbook
    notes: list[str]
    cause_header: str = ""  # of a file of rows set aside


def read_grid(name: str, data: bytes, layout: Layout, options: ImportOptions) -> Grid:
    """Without the column of causes that a file of rows set aside has."""
    grid = _grid(name, _unzipped(name, data) if data.startswith(b"\x1f\x8b") else data, layout, options)
    for header in grid.rows[:HEADER_SEARCH_ROWS]:
        for at, cell in enumerate(header):
            if is_cause_header(cell):
                rows = [[*row[:at], *row[at + 1 :]] for row in grid.rows]
                return grid._replace(rows=rows, cause_header=str(cell))
    return grid


def _unzipped(name: str, data: bytes) -> bytes:
    try:
        return gzip.GzipFile(fileobj=BytesIO(data)).read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}). Export it again.") from error


def _grid(name: str, data: bytes, layout: Layout, options: ImportOptions) -> Grid:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name} is larger than {MAX_FILE_BYTES >> 20} MB. Export it in several parts.")
    if not data.strip():
        raise InputError(f"{name} is empty. Export it again.")
    for signature, description in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise InputError(f"{name} is {description}. Save it as CSV, or as XLSX with no password.")
    if data.startswith(b"PK\x03\x04"):
        return _sheet_grid(name, Workbook(name, data), layout, options)
    if options.sheet is not None:
        raise InputError(f"{name} is not a workbook, so it has no sheets. Name none (`--sheet`).")
    return _text_grid(name, data, layout, options)


def _text_grid(name: str, data: bytes, layout: Layout, options: ImportOptions) -> Grid:
    text, notes = _decoded(name, data, options.encoding)
    separator = separator_of(text, layout, options.columns)
    return Grid(all_rows(name, text, separator, forgives_quotes=options.forgives_quotes), separator, notes)


def _decoded(name: str, data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    if encoding is not None:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), []
        except LookupError as error:
            raise InputError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from error
        except UnicodeError as error:
            raise InputError(
                f"{name} is not {encoding} text ({error}). Try another (`--encoding`)."
            ) from error
    if (match := decoded(data)) is None:
        raise InputError(
            f"{name} is not UTF-8 text. Save it as CSV UTF-8, or name its encoding (`--encoding`)."
        )
    guessed = match.encoding == "cp1252" and not data.isascii()
    note = "Read as Windows-1252. If names look wrong, name the file's encoding (`--encoding`)."
    return str(match), [note] * guessed


def _sheet_grid(name: str, workbook: Workbook, layout: Layout, options: ImportOptions) -> Grid:
    if options.sheet is not None:
        for sheet in workbook.sheets:
            if sheet.strip().casefold() == options.sheet.strip().casefold():
                return Grid(workbook.rows(sheet), None, [])
        raise InputError(
            f"{name} has no sheet {options.sheet!r}. Name one of {_listed(workbook.sheets)} (`--sheet`)."
        )
    sheets = workbook.visible_sheets
    if len(sheets) == 1:
        return Grid(workbook.rows(sheets[0]), None, [])
    headers = {sheet: find_header(workbook.rows(sheet), layout, options.columns) for sheet in sheets}
    fitting = [sheet for sheet, header in headers.items() if not layout.missing(header.columns)]
    named = [sheet for sheet in fitting if any(word in keyword(sheet) for word in layout.sheet_words)]
    match named or fitting:
        case [sheet]:
            note = f"Read the sheet {sheet!r}. You can name another (`--sheet`)."
            return Grid(workbook.rows(sheet), None, [note])
        case []:
            raise InputError(
                f"No sheet of {name} has the columns for {layout.table}. "
                f"Name one of {_listed(workbook.sheets)} (`--sheet`) to see what it lacks."
            )
        case several:
            raise InputError(
                f"Several sheets of {name} could hold {layout.table}. "
                f"Name one of {_listed(several)} (`--sheet`)."
            )


def _listed(sheets: list[str]) -> str:
    return ", ".join(map(repr, sheets))
