"""The table in a file: its rows of data, told from titles, headings, totals and footers."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from remitgate.accounting.imports.columns import Columns
from remitgate.accounting.imports.files import Grid
from remitgate.accounting.imports.layouts import RECORD_NUMBERS
from remitgate.accounting.imports.options import ImportOptions
from remitgate.accounting.imports.report import Fault, Report
from remitgate.accounting.imports.row import Row
from remitgate.kernel.errors import InputError
from remitgate.tabular.cells import Cell, quoted, text_of, tidy
from remitgate.tabular.columns import Header, Layout, find_header
from remitgate.tabular.dates import is_half_converted
from remitgate.tabular.numbers import spelling_of

_GROUP_HEADER = "(vendor)"  # still names the column in a file of rows set aside

_TOTAL_WORDS = r"(grand |sub-? ?|report )?totals?|sum|(gesamt|zwischen)?summe|gesamt|totaal|totale"
_TOTAL = re.compile(rf"({_TOTAL_WORDS})( ?\(.*\))? ?:?", re.IGNORECASE)
_GROUP_TOTAL = re.compile(r"total (for|-) .+|.+ total", re.IGNORECASE)

Item = TypeVar("Item")
Result = TypeVar("Result")


class Source:
    def __init__(self, grid: Grid, layout: Layout, options: ImportOptions, report: Report) -> None:
        found = find_header(grid.rows, layout, options.columns)
        header = _with_group_column(found, grid, layout)
        self.separator, self.was_set_aside = grid.separator, bool(grid.cause_header)
        self.columns, self.report = Columns(header, layout, options, self.was_set_aside), report
        self.rows_read = 0  # all below the header but the empty ones
        self._overlong: dict[Row, int] = {}  # with the number of values too many
        for note in grid.notes:
            report.remark(note)
        self._check_columns(grid.rows[header.position + 1 :])
        self.rows = self._data_rows(grid, header.position, is_grouped=header is not found)
        if not self.was_set_aside:
            self._drop_footer()
        self.columns.body = [row.cells for row in self.rows if row not in self._overlong]
        self._report_overlong()
        self._check_dates()
        used = {index for indexes in header.columns.values() for index in indexes}
        if ignored := [quoted(name) for index, name in enumerate(header.names) if name and index not in used]:
            report.remark(f"Columns not used: {', '.join(ignored)}.")

    def each(self, items: Iterable[Item], read: Callable[[Item], Result | None]) -> list[Result]:
        """A fault in one item does not stop the next, so one run shows many."""
        results = []
        for item in items:
            try:
                if (result := read(item)) is not None:
                    results.append(result)
            except Fault as fault:
                self.report.fault(fault.with_traceback(None))
        return results

    def _check_columns(self, body: Sequence[Sequence[Cell]]) -> None:
        columns, file = self.columns, self.report.name
        seen = ", ".join([quoted(name) for name in columns.names if name][:40]) or "none"
        for field, wanted in columns.options.columns.items():
            if wanted.strip() and not columns.has(field):
                raise InputError(f"{file} has no column {wanted!r} for {field}. Its columns are: {seen}.")
        if missing := columns.layout.missing(columns.places):
            raise InputError(
                f"{file} has no column for {' or for '.join(missing)}, which {columns.layout.table} need. "
                f"Its columns are: {seen}. If one of them holds it, say which (`--map {missing[0]}=HEADER`)."
            )
        for field, indexes in columns.places.items():
            twins = () if columns.layout.fields[field].many else indexes[1:]
            if any(row[indexes[0]] != row[twin] for twin in twins for row in body if twin < len(row)):
                raise InputError(
                    f"{file} has several columns named {quoted(columns.names[indexes[0]])}, and they differ. "
                    f"Rename all but the one that holds {field}."
                )

    def _data_rows(self, grid: Grid, position: int, *, is_grouped: bool) -> list[Row]:
        header, width = grid.rows[position], len(self.columns.names)
        used = sorted({index for indexes in self.columns.places.values() for index in indexes})
        usual_width = Counter(map(len, filter(None, grid.rows[position:]))).most_common(1)[0][0]
        if self.was_set_aside:
            # Overlong rows may be the usual ones here, and a spreadsheet pads the header to their width.
            usual_width, width = width, max(at for at, name in enumerate(self.columns.names, 1) if name)
        rows: list[Row] = []
        heading: Cell = ""
        for number, raw in enumerate(grid.rows[position + 1 :], position + 2):
            if all(tidy(cell) == "" for cell in raw):
                continue
            self.rows_read += 1
            cells = [*raw, *[""] * (width - len(raw))]
            for index in used:
                cells[index] = tidy(cells[index])
            row = Row(self.columns, self.report, number, cells)
            if raw == header:
                row.skip("Skipped as the header again")
            elif all(cells[index] == "" for index in used) and not any(raw[width:]):
                row.skip("Skipped, as they hold nothing in a column that is read")
            elif self._is_total(row):
                row.skip("Skipped as totals")
            elif is_grouped and _is_lone(cells):
                heading = cells[0]
                row.skip("Skipped as headings or a footer")
            else:
                if is_grouped:
                    cells[0] = cells[0] or heading
                is_overlong = len(raw) > width and (len(raw) > usual_width or any(raw[width:]))
                if is_overlong and (grid.separator or self.was_set_aside):
                    self._overlong[row] = len(raw) - width
                rows.append(row)
        return rows

    def _report_overlong(self) -> None:
        """Their values have slid to the right, so the record's number may be in any of several cells."""
        if not self._overlong:
            return
        fields = RECORD_NUMBERS.get(self.columns.layout.table, ())
        indexes = [self.columns.places[field][0] for field in fields if self.columns.has(field)][:1]
        numbered: defaultdict[Cell, list[int]] = defaultdict(list)
        for row in self.rows:
            for index in indexes if row not in self._overlong else ():
                numbered[row.cells[index]].append(row.number)
        for above, row in zip([None, *self.rows], self.rows, strict=False):
            if (excess := self._overlong.get(row)) is None:
                continue
            for cell in [tidy(cell) for index in indexes for cell in row.cells[index : index + excess + 1]]:
                if cell != "":
                    self.report.may_belong(row.number, numbered.pop(cell, ()))
                elif above:
                    self.report.may_belong(row.number, [above.number])
            problem = (
                f"has {len(row.cells)} values under {len(row.cells) - excess} headers. "
                "Put quotation marks around any value that contains the separator"
            )
            self.report.fault(Fault(row.number, f"Row {row.number} {problem}."))

    def _is_total(self, row: Row) -> bool:
        """A vendor may be called Total, so the label counts only in a row of nothing but numbers."""
        place, label = next((place, cell) for place, cell in enumerate(row.cells) if cell != "")
        if not isinstance(label, str) or not re.search(r"(?i)tota|sum|gesamt", label):
            return False
        places, fields = self.columns.places, self.columns.layout.fields
        is_prose = any(place in places.get(field, ()) for field in ("description", "item", "name", "company"))
        is_margin = place == 0 and self.columns.names[0] in ("", _GROUP_HEADER)
        if not (is_margin or _TOTAL.fullmatch(label) or (not is_prose and _GROUP_TOTAL.fullmatch(label))):
            return False
        others = [
            (field, cell)
            for field, indexes in places.items()
            if place not in indexes and (cell := row.cell(field)) != ""
        ]
        if is_margin and not others:  # the heading of a vendor such as Summit or Total Energies
            return False
        return all(fields[field].kind != "date" and _is_figure(text_of(cell)) for field, cell in others)

    def _drop_footer(self) -> None:
        """Reports end with a line of text set apart from the table, or with sums that have no label."""
        rows = self.rows
        while len(rows) > 1 and len(self.columns.places) > 1 and rows[-1] not in self._overlong:
            last = rows[-1]
            filled = [field for field in self.columns.places if last.cell(field) != ""]
            stands_apart = last.number > rows[-2].number + 1
            if _is_lone(last.cells) and (stands_apart or not any(map(str.isalnum, text_of(last.cells[0])))):
                rows.pop().skip("Skipped as a footer")
            elif len(rows) > 2 and all(map(self._sums_up, filled)):
                rows.pop().skip("Skipped as totals")
            else:
                return

    def _sums_up(self, field: str) -> bool:
        if field not in self.columns.fields("number"):
            return False
        spellings = [spelling_of(text_of(cell)) for row in self.rows if (cell := row.cell(field)) != ""]
        for mark in (".", ","):
            values = [each.readings[mark] for each in spellings if each and mark in each.readings]
            if len(values) == len(spellings) and sum(values[:-1]) == values[-1]:
                return True
        return False

    def _check_dates(self) -> None:
        """This doubt is about every date in the column, so no row can be set aside for it."""
        for field in self.columns.fields("date"):
            if self.columns.options.date_order is None and is_half_converted(self.columns.values(field)):
                row = next(row for row in self.rows if not isinstance(row.cell(field), str))
                problem = (
                    "is a date cell among dates left as text, so Excel may have swapped its day and month. "
                    "Import the original file; or, if the cells are right, "
                    "say how the text is read (`--dates dmy or --dates mdy`)"
                )
                raise InputError(f"Nothing was imported from {self.report.name}. {row.fault(field, problem)}")


def _with_group_column(header: Header, grid: Grid, layout: Layout) -> Header:
    """QuickBooks reports name each vendor once, above its rows, in a first column with no header."""
    below = (row for row in grid.rows[header.position + 1 :] if any(row))
    if (
        "vendor_id" in layout.missing(header.columns)
        and header.names[:1] == [""]
        and _is_lone(next(below, ()))
    ):
        return Header(
            header.position, [_GROUP_HEADER, *header.names[1:]], {"vendor_name": [0], **header.columns}
        )
    return header


def _is_figure(text: str) -> bool:
    return text.startswith("=") or spelling_of(text) is not None


def _is_lone(cells: Sequence[Cell]) -> bool:
    return bool(cells) and cells[0] != "" and all(cell == "" for cell in cells[1:])
