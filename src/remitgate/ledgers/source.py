"""The table in a file: its columns, its rows of data, and the faults and notes gathered on the way."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from remitgate.kernel.errors import InputError
from remitgate.ledgers.files import Grid
from remitgate.ledgers.options import DateOrder, DecimalMark, ImportOptions
from remitgate.ledgers.row import Fault, Row
from remitgate.rails.tables.cells import Cell, quoted, text_of, tidy
from remitgate.rails.tables.columns import Header, Layout, currency_in, find_header
from remitgate.rails.tables.dates import is_half_converted, orders_shown
from remitgate.rails.tables.numbers import marks_shown, spelling_of

MAX_FAULTS = 20
_ROWS_NAMED = 5
_GROUP_HEADER = "(group headings)"

_TOTAL_WORDS = r"(grand |sub-? ?|report )?totals?|sum|(gesamt|zwischen)?summe|gesamt|totaal|totale"
_TOTAL = re.compile(rf"({_TOTAL_WORDS})( ?\(.*\))? ?:?", re.IGNORECASE)
_GROUP_TOTAL = re.compile(r"total (for|-) .+|.+ total", re.IGNORECASE)

Item = TypeVar("Item")
Result = TypeVar("Result")


class Source:
    def __init__(self, name: str, grid: Grid, layout: Layout, options: ImportOptions) -> None:
        self.name, self.layout, self.options = name, layout, options
        header = _with_group_column(find_header(grid.rows, layout, options.columns), grid, layout)
        self.headers, self.columns = header.names, header.columns
        self._faults: dict[object, Fault] = {}
        self._remarks = list(grid.notes)
        self._noted: dict[str, list[int]] = {}
        self._distinct: dict[str, set[str]] = {}
        self._marks: dict[str, set[DecimalMark]] = {}
        self._orders: dict[str, set[DateOrder]] = {}
        self._check_columns(grid.rows[header.position + 1 :])
        self.currency_signs = {
            field: priced[1]
            for field in self._fields("number")
            if (priced := currency_in(self.header(field)))
        }
        self.rows = self._data_rows(grid, header)
        self._check_dates()
        used = {index for indexes in self.columns.values() for index in indexes}
        if ignored := [quoted(name) for index, name in enumerate(self.headers) if name and index not in used]:
            self.remark(f"Columns not used: {', '.join(ignored)}.")

    def header(self, field: str) -> str:
        return ", ".join(dict.fromkeys(self.headers[index] for index in self.columns.get(field, ()))) or field

    def has(self, *fields: str) -> bool:
        return any(field in self.columns for field in fields)

    def column(self, field: str) -> list[Cell]:
        return [row.cell(field) for row in self.rows]

    def distinct(self, field: str) -> set[str]:
        if field not in self._distinct:
            self._distinct[field] = set(map(text_of, set(self.column(field))))
        return self._distinct[field]

    def each(self, items: Iterable[Item], read: Callable[[Item], Result | None]) -> list[Result]:
        """A fault in one item does not stop the next, so one run shows many."""
        results = []
        for item in items:
            try:
                if (result := read(item)) is not None:
                    results.append(result)
            except Fault as fault:
                self.report(fault)
        return results

    def report(self, fault: Fault) -> None:
        self._faults.setdefault(fault.kind, fault)
        if len(self._faults) > MAX_FAULTS:
            self.stop_on_faults()

    def stop_on_faults(self) -> None:
        if faults := sorted(self._faults.values(), key=lambda fault: fault.row):
            lines = [f"  {fault}" for fault in faults[:MAX_FAULTS]]
            more = [f"Only the first {MAX_FAULTS} faults are shown."] * (len(faults) > MAX_FAULTS)
            raise InputError("\n".join([f"Nothing was imported from {self.name}:", *lines, *more]))

    def remark(self, text: str) -> None:
        if text not in self._remarks:
            self._remarks.append(text)

    def note(self, row: Row, text: str) -> None:
        self._noted.setdefault(text, []).append(row.number)

    @property
    def notes(self) -> list[str]:
        return self._remarks + [f"{text}: {_rows_named(rows)}." for text, rows in self._noted.items()]

    def marks_near(self, field: str) -> set[DecimalMark]:
        """The decimal marks that the column shows, or else those of the file's other numbers."""
        if not self._marks:
            self._marks = {each: marks_shown(self.column(each)) for each in self._fields("number")}
        return self._marks.get(field) or set().union(*self._marks.values())

    def orders_near(self, field: str) -> set[DateOrder]:
        if not self._orders:
            self._orders = {each: orders_shown(self.column(each)) for each in self._fields("date")}
        return self._orders.get(field) or set().union(*self._orders.values())

    @cached_property
    def fractional(self) -> set[str]:
        """Columns whose values all lie below one: percentages as a workbook stores them."""
        return {
            field
            for field in ("tax_rate", "tax", "discount")
            if all(map(_is_fraction, set(self.column(field))))
        }

    def _fields(self, kind: str) -> list[str]:
        return [field for field in self.columns if self.layout.fields[field].kind == kind]

    def _check_columns(self, body: Sequence[Sequence[Cell]]) -> None:
        seen = ", ".join([quoted(name) for name in self.headers if name][:40]) or "none"
        for field, wanted in self.options.columns.items():
            if wanted.strip() and field not in self.columns:
                raise InputError(
                    f"--map {field}={wanted}: {self.name} has no such column. Its columns are: {seen}."
                )
        if missing := self.layout.missing(self.columns):
            raise InputError(
                f"{self.name} has no column for {' or for '.join(missing)}, which {self.layout.table} need. "
                f"Its columns are: {seen}. If one of them holds it, pass --map {missing[0]}=HEADER."
            )
        for field, indexes in self.columns.items():
            twins = () if self.layout.fields[field].many else indexes[1:]
            if any(row[indexes[0]] != row[twin] for twin in twins for row in body if twin < len(row)):
                raise InputError(
                    f"{self.name} has several columns named {quoted(self.headers[indexes[0]])}, "
                    "and they differ. "
                    f"Rename all but the one that holds {field}."
                )

    def _data_rows(self, grid: Grid, header: Header) -> list[Row]:
        width, first = len(header.names), header.position + 1
        used = sorted({index for indexes in self.columns.values() for index in indexes})
        usual_width = Counter(map(len, filter(None, grid.rows[header.position :]))).most_common(1)[0][0]
        is_grouped = self.headers[0] == _GROUP_HEADER
        rows: list[Row] = []
        heading: Cell = ""
        for number, raw in enumerate(grid.rows[first:], first + 1):
            cells = [*raw, *[""] * (width - len(raw))]
            for index in used:
                cells[index] = tidy(cells[index])
            if all(cells[index] == "" for index in used) or raw == grid.rows[header.position]:
                continue
            row = Row(self, number, cells)
            if self._is_total(row):
                self.note(row, "Skipped as totals")
            elif grid.is_text and len(raw) > width and (len(raw) > usual_width or any(raw[width:])):
                advice = "Put quotation marks around any value that contains the separator"
                self.report(
                    Fault(number, f"Row {number} has {len(raw)} values under {width} headers. {advice}.")
                )
            elif is_grouped and _is_lone(cells):
                heading = cells[0]
            else:
                if is_grouped:
                    cells[0] = cells[0] or heading
                rows.append(row)
        self._drop_footer(rows)
        return rows

    def _is_total(self, row: Row) -> bool:
        """A vendor may be called Total, so the label counts only in a row of nothing but numbers."""
        place, label = next((place, cell) for place, cell in enumerate(row.cells) if cell != "")
        if not isinstance(label, str):
            return False
        is_prose = any(
            place in self.columns.get(field, ()) for field in ("description", "item", "name", "company")
        )
        if not (_TOTAL.fullmatch(label) or (not is_prose and _GROUP_TOTAL.fullmatch(label))):
            return False
        others = [
            (field, cell)
            for field, indexes in self.columns.items()
            if place not in indexes and (cell := row.cell(field)) != ""
        ]
        return all(
            self.layout.fields[field].kind != "date" and spelling_of(text_of(cell)) for field, cell in others
        )

    def _drop_footer(self, rows: list[Row]) -> None:
        """Reports end with a line of text set apart from the table, or with sums that have no label."""
        while len(rows) > 1 and len(self.columns) > 1:
            last = rows[-1]
            filled = [field for field in self.columns if last.cell(field) != ""]
            stands_apart = last.number > rows[-2].number + 1
            if _is_lone(last.cells) and (stands_apart or not any(map(str.isalnum, text_of(last.cells[0])))):
                self.note(rows.pop(), "Skipped as a footer")
            elif len(rows) > 2 and all(self._sums_up(rows, field) for field in filled):
                self.note(rows.pop(), "Skipped as totals")
            else:
                return

    def _sums_up(self, rows: list[Row], field: str) -> bool:
        if self.layout.fields[field].kind != "number":
            return False
        spellings = [spelling_of(text_of(cell)) for row in rows if (cell := row.cell(field)) != ""]
        for mark in (".", ","):
            values = [each.readings[mark] for each in spellings if each and mark in each.readings]
            if len(values) == len(spellings) and sum(values[:-1]) == values[-1]:
                return True
        return False

    def _check_dates(self) -> None:
        for field in self._fields("date"):
            if self.options.date_order is None and is_half_converted(self.column(field)):
                row = next(row for row in self.rows if not isinstance(row.cell(field), str))
                problem = (
                    "is a date cell among dates left as text, so Excel may have swapped its day and month. "
                    "Import the original file; or, if the cells are right, "
                    "pass --dates dmy or mdy for the text"
                )
                self.report(row.fault(field, problem))


def _with_group_column(header: Header, grid: Grid, layout: Layout) -> Header:
    """QuickBooks reports name each vendor once, above its rows, in a first column with no header."""
    below = grid.rows[header.position + 1 : header.position + 2]
    if (
        "vendor_id" in layout.missing(header.columns)
        and header.names[:1] == [""]
        and below
        and _is_lone(below[0])
    ):
        return Header(
            header.position, [_GROUP_HEADER, *header.names[1:]], {"vendor_name": [0], **header.columns}
        )
    return header


def _is_lone(cells: Sequence[Cell]) -> bool:
    return bool(cells) and cells[0] != "" and all(cell == "" for cell in cells[1:])


def _is_fraction(cell: Cell) -> bool:
    spelling = spelling_of(text_of(cell))
    return spelling is None or spelling.unit == "%" or all(value < 1 for value in spelling.readings.values())


def _rows_named(rows: list[int]) -> str:
    numbers = sorted(set(rows))
    more = f" and {len(numbers) - _ROWS_NAMED:,} more" if len(numbers) > _ROWS_NAMED else ""
    return f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_ROWS_NAMED]))}{more}"
