"""One row, read field by field. What cannot be read raises a fault that names row, column and value."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import TypeVar

from remitgate.accounting.imports.columns import Columns
from remitgate.accounting.imports.report import UNKNOWN, Fault, Report
from remitgate.accounting.imports.vocabulary import FLAGS, NO_TAX
from remitgate.kernel.errors import InputError
from remitgate.kernel.values.money import round_to_minor, to_decimal, to_minor
from remitgate.tabular.cells import Ambiguous, Cell, Unreadable, keyword, quoted, text_of
from remitgate.tabular.dates import read_date
from remitgate.tabular.number_formats import CurrencyCell
from remitgate.tabular.numbers import currencies_meant, read_number, spelling_of

MAX_TEXT = 500
RETYPE = "#RETYPE"  # marks a damaged value in a file of rows set aside

_PLACEHOLDERS = frozenset({"-", "--", "–", "—", "n/a", "n.a.", "none", "null", "nan", "(blank)"})
_SHEET_ERROR = re.compile(r"#(N/A|NV|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|#+)|=.+")
_ROUNDED_BY_EXCEL = re.compile(r"\d([.,]\d+)?E\+\d\d")
_FLOAT_NOISE = Decimal("1e-7")

Value = TypeVar("Value")


class Row:
    __slots__ = ("cells", "columns", "number", "report")

    def __init__(self, columns: Columns, report: Report, number: int, cells: list[Cell]) -> None:
        self.columns, self.report, self.number, self.cells = columns, report, number, cells

    def note(self, text: str) -> None:
        self.report.note(self.number, text)

    def skip(self, text: str) -> None:
        self.report.skip(self.number, text)

    def merge(self, text: str) -> None:
        self.report.merge(self.number, text)

    def belongs(self, *key: Hashable) -> None:
        self.report.belongs(self.number, key)

    def cell(self, field: str) -> Cell:
        indexes = self.columns.places.get(field)
        return self.cells[indexes[0]] if indexes else ""

    def fault(self, field: str, problem: str, value: Cell | None = None, *, kind: object = None) -> Fault:
        value = self.cell(field) if value is None else value
        subject = "the cell" if value == "" else quoted(value)
        return Fault(self.number, f"{self._place(field)}: {subject} {problem}.", kind)

    def need(self, field: str, value: Value | None) -> Value:
        if value is None:
            raise self.fault(
                field,
                f"{'holds no value' if self.cell(field) else 'is empty'}. Fill it in, or remove the row",
            )
        return value

    def checked(self, field: str, parse: Callable[..., Value], *arguments: object) -> Value:
        """Gives a refusal by one of the kernel's parsers its place in the file."""
        try:
            return parse(*arguments)
        except InputError as error:
            raise Fault(
                self.number, f"{self._place(field)}: {error} Correct it, or empty the cell."
            ) from error

    def text(self, field: str) -> str | None:
        if field not in self.columns.places or (cell := self.cell(field)) == "":
            return None
        return self._text(field, cell)

    def code(self, field: str) -> str | None:
        """Text that identifies something, so every digit matters."""
        if (text := self.text(field)) is None:
            return None
        if damage := damage_to(field, self.cell(field)):
            raise self.fault(field, f"{damage}. Format the column as text and enter it again")
        return text

    def texts(self, field: str, separators: str = r"[;,|\n]") -> list[str]:
        """Every value of a field that may have several, in one cell or in several columns."""
        cells = [self.cells[index] for index in self.columns.places.get(field, ())]
        whole = [
            cell if isinstance(cell, str) else text_of(cell) for cell in cells if self._text(field, cell)
        ]
        return [
            text for cell in whole for part in re.split(separators, cell) if (text := self._text(field, part))
        ]

    def choice(self, field: str, meanings: Mapping[str, Value], expected: str) -> Value | None:
        if (text := self.text(field)) is None:
            return None
        if (key := keyword(text) or text) not in meanings:
            problem = f"is not understood. Write {expected}, or leave the column unread (`--map {field}=`)"
            raise self.fault(field, problem, kind=(field, key))
        return meanings[key]

    def flag(self, field: str) -> bool | None:
        return self.choice(field, FLAGS, "yes or no")

    def day(self, field: str) -> date | None:
        if self.text(field) is None:
            return None
        try:
            return read_date(
                self.cell(field), self.columns.options.date_order, self.columns.orders_near(field)
            )
        except Unreadable as error:
            raise self._unreadable(field, error) from error

    def amount(self, field: str) -> Decimal | None:
        return self._number(field, lambda unit: bool(currencies_meant(unit)))

    def quantity(self, field: str) -> Decimal | None:
        """A unit such as `pcs` may follow, but not `k`, which could mean thousands."""
        return self._number(field, lambda unit: bool(re.fullmatch(r"(?i)(?!k$)[^\W\d]{1,8}\.?", unit)))

    def money(self, field: str, currency: str) -> int | None:
        if (amount := self.amount(field)) is None:
            return None
        # A formula's result has more decimals than the workbook shows.
        rounded = to_decimal(round_to_minor(amount, currency), currency)
        is_computed = isinstance(self.cell(field), Decimal) or abs(rounded - amount) < _FLOAT_NOISE
        return self.checked(field, to_minor, rounded if is_computed else amount, currency)

    def percent(self, field: str) -> Decimal | None:
        text = text_of(self.cell(field))
        if len(named := re.findall(r"(?<![\d.,-])(\d{1,3}(?:[.,]\d{1,6})?) ?%", text)) == 1:
            # Also within a tax's name, such as "VAT 20% (purchases)".
            rate = Decimal(named[0].replace(",", "."))
        elif keyword(text) in NO_TAX:
            return Decimal(0)
        elif (bare := self._number(field, lambda unit: False)) is None:
            return None
        elif bare and field in self.columns.fractional:
            self.report.remark(
                f"The column {quoted(self.columns.header(field))} is read as fractions: 0.2 is 20%."
            )
            rate = bare * 100
        elif 0 < bare < 1:
            raise self.fault(field, f"could be {bare}% or {bare:%}. Write it with a percent sign")
        else:
            rate = bare
        if not 0 <= rate <= 100:
            raise self.fault(field, "is not a percentage from 0 to 100. Correct it")
        return rate

    def currency(self, default: str, amounts: Sequence[str]) -> str:
        """From the currency column and from signs beside amounts or in their headers, which must agree."""
        signs = [("currency", stated)] if (stated := self.text("currency")) else []
        for field in amounts:
            cell = self.cell(field)
            spelling = spelling_of(cell) if isinstance(cell, str) and cell else None
            if isinstance(cell, CurrencyCell):
                signs.append((field, cell.sign))
            elif spelling and currencies_meant(spelling.unit):
                signs.append((field, spelling.unit))
            elif cell != "" and field in self.columns.currency_signs:
                signs.append((field, self.columns.currency_signs[field]))
        possible: list[str] = []
        for field, sign in signs:
            if not (meant := currencies_meant(sign)):
                raise self.fault(
                    field, "is not a currency. Write a code such as EUR or USD", kind=(field, sign)
                )
            if possible and not set(possible) & set(meant):
                raise self.fault(
                    field, f"is in {sign}, but the row's currency is {possible[0]}. Correct one of them"
                )
            possible = [code for code in meant if not possible or code in possible]
        if not possible or default in possible:
            return default
        if len(possible) > 1:
            problem = (
                f"has the sign {signs[0][1]}, so it could be in {', '.join(possible)}. "
                "Give the code in a currency column"
            )
            raise self.fault(signs[0][0], problem, kind=signs[0])
        return possible[0]

    def _place(self, field: str) -> str:
        return f"Row {self.number}, column {quoted(self.columns.header(field))}"

    def _text(self, field: str, cell: Cell) -> str | None:
        text = text_of(cell)
        if not text or text.lower() in _PLACEHOLDERS:
            return None
        if text[0] in "#=" and _SHEET_ERROR.fullmatch(text):
            raise self.fault(field, "is a formula or its error, not a value. Enter the value", cell)
        if text.startswith(RETYPE):
            raise self.fault(field, "was damaged by a spreadsheet. Enter it again from the original", cell)
        return text[:MAX_TEXT]

    def _number(self, field: str, allows: Callable[[str], bool]) -> Decimal | None:
        if (cell := self.cell(field)) == "":
            return None
        try:
            value, unit = read_number(cell, self.columns.options.decimal, self.columns.marks_near(field))
        except Unreadable as error:
            raise self._unreadable(field, error) from error
        if unit and not allows(unit):
            raise self.fault(field, f"has {unit!r} beside the number. Write the number alone")
        return value

    def _unreadable(self, field: str, error: Unreadable) -> Fault:
        return self.fault(field, str(error), kind=field if isinstance(error, Ambiguous) else None)


def damage_to(field: str, cell: Cell) -> str | None:
    """What a spreadsheet did to a code that it took for a number or a date."""
    if isinstance(cell, date):
        return "was turned into a date by a spreadsheet"
    if _ROUNDED_BY_EXCEL.fullmatch(cell) if isinstance(cell, str) else cell >= 10**15:
        return "has lost digits in a spreadsheet"
    if field == "bank_account" and isinstance(cell, Decimal):
        return "is stored as a number, so it may have lost zeros in front"
    return None


def or_unknown(read: Callable[[], Hashable]) -> Hashable:
    """For a record's key, which a row needs most when it has a fault."""
    try:
        return read()
    except Fault:
        return UNKNOWN


def one_currency(rows: Sequence[Row], default: str, amounts: Sequence[str]) -> str:
    currency = rows[0].currency(default, amounts)
    for row in rows[1:]:
        if row.currency(currency, amounts) != currency:
            record = "An order" if row.report.record == "order" else "A bill"
            problem = f"is not {currency}, as in row {rows[0].number}"
            raise row.fault("currency", f"{problem}. {record} has one currency")
    return currency


def agreed(
    rows: Sequence[Row], field: str, read: Callable[[Row], Value | None], hint: str = ""
) -> Value | None:
    """A document's own value, which its rows may repeat or leave blank, but not contradict."""
    if field not in rows[0].columns.places:
        return None
    found: tuple[Row, Value] | None = None
    for row in rows:
        if (value := read(row)) is None:
            continue
        if found is None:
            found = row, value
        elif value != found[1]:
            raise conflict(row, found[0], field, hint)
    return found[1] if found else None


def conflict(row: Row, first: Row, field: str, hint: str = "") -> Fault:
    earlier = f"{quoted(first.cell(field))} in row {first.number}"
    return row.fault(
        field,
        f"contradicts {earlier}, which is the same {row.report.record}. Correct or remove one of them{hint}",
    )


def clash(row: Row, first: Row, field: str) -> Fault:
    return row.fault(
        field, f"is also in row {first.number}, with other values. Correct or remove one of them"
    )
