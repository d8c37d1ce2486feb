"""A dated table of rates: a row for each rate, or a row for each day with a column for each currency."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from remitgate.accounting.imports.files import Grid, read_grid
from remitgate.accounting.imports.options import ImportOptions
from remitgate.accounting.rates.ecb import has_ecb_columns, unzipped, xml_rows
from remitgate.accounting.rates.quotes import Quote, rates_from
from remitgate.kernel.company.records import ExchangeRate
from remitgate.kernel.errors import InputError
from remitgate.tabular.cells import Cell, Unreadable, keyword, quoted, text_of, tidy
from remitgate.tabular.columns import HEADER_SEARCH_ROWS, Field, Layout, find_header
from remitgate.tabular.dates import is_half_converted, orders_shown, read_date
from remitgate.tabular.numbers import DecimalMark, currencies_meant, marks_shown, read_number

PER_UNIT = "unit"  # each figure is what one unit of its currency is worth in the company's

_LAYOUT = Layout(
    "exchange rates",
    {
        "date": Field("effective date,rate date,start date,valid from,as of,as of date,day,datum", "date"),
        "from": Field("from currency,base,base currency,source currency"),
        "to": Field("to currency,quote currency,target currency,counter currency"),
        "currency_code": Field(
            "code,iso code,currency,ccy,foreign currency,pair,currency pair,währung,devise"
        ),
        "units": Field("unit,quantity,amount,einheit"),
        "rate": Field("exchange rate,fx rate,conversion rate,spot rate,mid rate,value,kurs,taux", "number"),
    },
    (("date",),),
    ("rate", "fx", "currenc", "kurs"),
)
_PAIR = re.compile(r"([A-Z]{3}) ?(?:[/:_-]|TO)? ?([A-Z]{3})")
_NAMED = re.compile(r"(?:(10*) ?)?([A-Z]{3})(?: [-(].*)?|.*\(([A-Z]{3})\)")  # 100 JPY; EUR - Euro; Euro (EUR)
_PER = re.compile(r"\bper[ _]?(?:1 ?)?(\S{1,3}?) ?1?\)?$", re.IGNORECASE)  # Units per USD; per £1
_IN = re.compile(r"^(\S{1,3}) per unit$|\b(?:in|to) (\S{1,3})$", re.IGNORECASE)  # USD per unit; Rate to USD
_NO_RATE = {"", "na"}


class RateTable(NamedTuple):
    rates: list[ExchangeRate]
    newest: date  # of all its rows, however old
    notes: list[str]


def read_rates(
    name: str, data: bytes, home: str, since: date, per: str | None, options: ImportOptions
) -> RateTable:
    """`per` is a person's word for which way round the figures are: a currency, or `PER_UNIT`."""
    data = unzipped(name, data)
    rows = xml_rows(name, data)
    grid = Grid(rows, ",", []) if rows else read_grid(name, data, _LAYOUT, options)
    table = _Table(name, grid, home, per, options)
    rates = rates_from(name, table.quotes(since), home)
    unknown = ", ".join(sorted(table.unknown)[:10])
    notes = [f"Left out, as they name no currency: {unknown}."] * bool(unknown)
    return RateTable(rates, max(day for _, day, _ in table.rows), grid.notes + notes)


class _Table:
    def __init__(self, name: str, grid: Grid, home: str, per: str | None, options: ImportOptions) -> None:
        self._name, self._home, self._per, self._options = name, home, per, options
        self.unknown: set[str] = set()
        position = _header_position(name, grid, options)
        header = find_header(grid.rows[position : position + 1], _LAYOUT, options.columns)
        self._names, self._is_comma_separated = header.names, grid.separator == ","
        self._places = {field: indexes[0] for field, indexes in header.columns.items()}
        self._is_long = not self._places.keys().isdisjoint({"currency_code", "from", "to"})
        self._rate_places = self._find_rates()
        if not self._rate_places:
            raise InputError(
                f"{name} needs columns for the currency and the rate, or one headed by each currency's code. "
                f"Its columns are: {', '.join(map(quoted, filter(None, self._names[:40])))}."
            )
        self.rows = list(self._dated_rows(grid, position))
        if not self.rows:
            raise InputError(f"{name} has no rates under its header.")

    def quotes(self, since: date) -> Iterator[Quote]:
        rows = [row for row in self.rows if row[1] >= since]
        figures = [cells[place] for *_, cells in rows for place in self._rate_places]
        marks: set[DecimalMark] = marks_shown(figures)
        if not marks and self._is_comma_separated and not any("," in text_of(each) for each in figures):
            marks = {"."}
        for number, day, cells in rows:
            for place in self._rate_places:
                if keyword(text_of(cells[place])) not in _NO_RATE:
                    price = self._positive(number, cells[place], marks)
                    if quote := self._quote(number, day, cells, place, price):
                        yield quote

    def _find_rates(self) -> list[int]:
        names = list(enumerate(self._names))
        if not self._is_long:
            return [at for at, name in names if at != self._places["date"] and (_pair(name) or _named(name))]
        stating = [at for at, name in names if self._per_stated(name)]
        if "rate" in self._places and ("rate" in self._options.columns or not stating):
            return [self._places["rate"]]
        return stating[:1]

    def _dated_rows(self, grid: Grid, position: int) -> Iterator[tuple[int, date, list[Cell]]]:
        width, at, body = len(self._names), self._places["date"], []
        for number, raw in enumerate(grid.rows[position + 1 :], position + 2):
            cells = [*map(tidy, raw), *[""] * (width - len(raw))]
            if grid.separator and any(cells[width:]):
                raise InputError(
                    f"{self._name}, row {number} has more values than headers. "
                    "Put quotation marks around any value that contains the separator."
                )
            if raw != grid.rows[position] and any(cells[place] != "" for place in self._rate_places):
                body.append((number, cells))
        days = [cells[at] for _, cells in body]
        if self._options.date_order is None and is_half_converted(days):
            raise InputError(
                f"{self._name} has date cells among dates left as text, so Excel may have swapped days and "
                "months. Import the original file; or, if the cells are right, say how the text is read "
                "(`--dates dmy or --dates mdy`)."
            )
        orders = orders_shown(days)
        for number, cells in body:
            try:
                day = cells[at]
                day = day if isinstance(day, date) else read_date(day, self._options.date_order, orders)
            except Unreadable as error:
                raise self._fault(number, cells[at], str(error)) from error
            yield number, day, cells

    def _quote(self, number: int, day: date, cells: list[Cell], place: int, price: Decimal) -> Quote | None:
        text = {field: text_of(cells[at]) for field, at in self._places.items()}
        named = text.get("currency_code", "") if self._is_long else self._names[place]
        is_directed = "from" in text or "to" in text
        sides = (text.get("from", named), text.get("to", named)) if is_directed else _pair(named)
        read = [_named(each) for each in sides or (named,)]
        if len(found := [each for each in read if each]) < len(read):
            self.unknown.add(quoted(next(each for each in sides or (named,) if not _named(each))))
            return None
        units, currency = found[0]
        if self._is_long and text.get("units") and self._places["units"] != place:
            units *= self._positive(number, cells[self._places["units"]], {"."})
        if sides:
            return Quote(day, currency, found[1][1], price / units)
        if (per := self._direction(place, currency, price)) == PER_UNIT:
            return Quote(day, currency, self._home, price / units)
        if units != 1:
            raise self._fault(
                number,
                named,
                f"is quoted for {units} units. Read it per foreign unit (`--per unit`), or quote one {per}",
            )
        return Quote(day, per, currency, price)

    def _direction(self, place: int, currency: str, price: Decimal) -> str:
        is_ecbs = not self._is_long and has_ecb_columns([name.upper() for name in self._names])
        stated = "EUR" if is_ecbs else self._per_stated(self._names[place])
        if stated and self._per not in (None, stated):
            raise InputError(
                f"{self._name} says that its rates are per {stated}. Do not say otherwise (`--per`)."
            )
        if per := stated or self._per:
            return per
        home = self._home
        raise InputError(
            f"{self._name} does not say which way round its rates are. If 1 {currency} is {price:f} {home}, "
            f"say that they are per foreign unit (`--per unit`). If 1 {home} is {price:f} {currency}, "
            f"say that they are per one {home} (`--per {home}`)."
        )

    def _per_stated(self, header: str) -> str | None:
        header = header.replace("_", " ")
        if (match := _IN.search(header)) and self._home in currencies_meant(match[1] or match[2]):
            return PER_UNIT
        meant = currencies_meant(match[1]) if (match := _PER.search(header)) else []
        return self._home if self._home in meant else meant[0] if len(meant) == 1 else None

    def _positive(self, number: int, cell: Cell, marks: set[DecimalMark]) -> Decimal:
        try:
            value, unit = read_number(cell, self._options.decimal, marks)
        except Unreadable as error:
            raise self._fault(number, cell, str(error)) from error
        if value <= 0 or (unit and not currencies_meant(unit)):
            raise self._fault(number, cell, "is no rate. Write a number above zero, or leave it empty")
        return value

    def _fault(self, number: int, cell: Cell, problem: str) -> InputError:
        return InputError(f"{self._name}, row {number}: {quoted(cell)} {problem}. Nothing was imported.")


def _header_position(name: str, grid: Grid, options: ImportOptions) -> int:
    """A title can say "Date" too, so it is the row that also names the most fields and currencies."""

    def recognised(row: Sequence[Cell]) -> int:
        header = find_header([row], _LAYOUT, options.columns)
        currencies = sum(bool(_pair(each) or _named(each)) for each in header.names)
        return len(header.columns) + currencies if "date" in header.columns else 0

    counts = [recognised(row) for row in grid.rows[:HEADER_SEARCH_ROWS]]
    if not any(counts):
        raise InputError(
            f"{name} has no column for the date. If one holds it, say which (`--map date=HEADER`)."
        )
    return counts.index(max(counts))


def _pair(text: str) -> tuple[str, str] | None:
    match = _PAIR.fullmatch(text.upper())
    return (match[1], match[2]) if match and all(map(currencies_meant, match.groups())) else None


def _named(text: str) -> tuple[Decimal, str] | None:
    """A number of units, and their currency."""
    match = _NAMED.fullmatch(text.upper())
    meant = currencies_meant((match[2] or match[3]) if match else text)
    return (Decimal(match[1] or 1 if match else 1), meant[0]) if len(meant) == 1 else None
