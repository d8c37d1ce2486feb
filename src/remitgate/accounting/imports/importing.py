"""Turns an export into commands, and accounts for each of its rows. It changes nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from remitgate.accounting.imports.cause_column import flags_of, options_under
from remitgate.accounting.imports.files import read_grid
from remitgate.accounting.imports.layouts import LAYOUTS
from remitgate.accounting.imports.options import ImportOptions, TableName
from remitgate.accounting.imports.records.bills import read_bills
from remitgate.accounting.imports.records.chart import read_accounts
from remitgate.accounting.imports.records.contracts import read_contracts
from remitgate.accounting.imports.records.lists import read_departments, read_tax_codes
from remitgate.accounting.imports.records.orders import read_orders
from remitgate.accounting.imports.records.receipts import read_receipts
from remitgate.accounting.imports.records.vendors import read_vendors
from remitgate.accounting.imports.report import Key, Report
from remitgate.accounting.imports.set_aside import set_aside_csv
from remitgate.accounting.imports.source import Source
from remitgate.accounting.imports.tax_ids import may_show_tax_ids
from remitgate.kernel.books import Books
from remitgate.kernel.commands import (
    ChangeCompany,
    ImportBill,
    PutAccount,
    PutContract,
    PutOrder,
    PutReceipt,
    PutTaxCode,
    PutVendor,
)
from remitgate.kernel.company.records import Actor
from remitgate.kernel.errors import InputError

_NO_OPTIONS = ImportOptions()


class ImportRow(Struct, frozen=True):
    row: int  # as a spreadsheet numbers it; the first, where a record takes several
    command: (
        PutAccount | PutVendor | PutOrder | PutReceipt | PutContract | ImportBill | PutTaxCode | ChangeCompany
    )
    personal_tax_id: str | None = None  # of a vendor


class Tally(NamedTuple):
    """Of a file's rows. `read` is counted apart from the others, which add up to it."""

    read: int
    imported: int
    merged: int
    on_file: int
    skipped: int
    set_aside: int


class Import:
    def __init__(self, source: Source, rows: list[ImportRow], may_show_tax_ids: bool) -> None:
        self.may_show_tax_ids = may_show_tax_ids
        self._source, self.report = source, source.report
        self.rows = [each for each in rows if each.row not in self.report.set_aside]
        self.columns = {field: source.columns.header(field) for field in source.columns.places}

    @property
    def notes(self) -> list[str]:
        return self.report.notes

    def batches(self) -> list[list[ImportRow]]:
        """The commands, in lists that must go in whole or not at all."""
        batches: dict[Key, list[ImportRow]] = {}
        for each in self.rows:
            batches.setdefault(self.report.key_of(each.row), []).append(each)
        return list(batches.values())

    def tally(self, changed: Mapping[int, bool]) -> Tally:
        """`changed` says, of each row whose command was submitted, whether the books took anything new."""
        fates = {
            **dict.fromkeys(self.report.merged, "merged"),
            **dict.fromkeys(self.report.skipped, "skipped"),
            **{row: "imported" if is_new else "on_file" for row, is_new in changed.items()},
            **dict.fromkeys(self.report.set_aside, "set_aside"),
        }
        counts = Counter(fates.values())
        return Tally(self._source.rows_read, *[counts[fate] for fate in Tally._fields[1:]])

    def set_aside_csv(self) -> bytes:
        return set_aside_csv(self._source)


def read_import(
    table: TableName,
    name: str,
    data: bytes,
    books: Books,
    actor: Actor,
    at: int,
    options: ImportOptions = _NO_OPTIONS,
) -> Import:
    """Raises `InputError`, listing the faults, unless every row can be used or may be set aside."""
    layout = LAYOUTS[table]
    report = Report(name, table.removesuffix("s"), sets_aside=options.sets_aside)
    grid = read_grid(name, data, layout, options)
    if grid.cause_header and (carried := options_under(grid.cause_header, options)) != options:
        options = carried
        report.remark(f"Read with the options in its header, and any given now: {flags_of(options)}")
    for field in options.columns:
        if field not in layout.fields:
            raise InputError(
                f"{field!r} is not a field of {table} (`--map`). The fields are: {', '.join(layout.fields)}."
            )
    source = Source(grid, layout, options, report)
    rows = sorted(_commands(table, source, books, actor, at), key=lambda each: each.row)
    report.conclude()
    if not source.rows:
        report.remark("The file has a header but no rows.")
    shows_ids = source.columns.has("tax_id", "ssn") or may_show_tax_ids(grid, every_cell=table == "vendors")
    return Import(source, rows, shows_ids)


def _commands(table: TableName, source: Source, books: Books, actor: Actor, at: int) -> Iterator[ImportRow]:
    match table:
        case "accounts":
            for row, account in read_accounts(source):
                yield ImportRow(row.number, PutAccount(actor, at, account))
        case "tax-codes":
            for row, code in read_tax_codes(source):
                yield ImportRow(row.number, PutTaxCode(actor, at, code))
        case "departments" if rows := read_departments(source):
            # In one command, so that no bill is judged against half the list.
            listed = books.company.departments
            known = {each.casefold() for each in listed}
            listed += tuple(name for _, name in rows if name.casefold() not in known)
            for row, _ in rows[1:]:
                row.merge("Read as one list")
            source.report.remark(f"The departments are: {', '.join(listed)}.")
            yield ImportRow(
                rows[0][0].number, ChangeCompany(actor, at, replace(books.company, departments=listed))
            )
        case "vendors":
            for row, vendor, details, accounts, contacts, tax_id in read_vendors(source, books):
                yield ImportRow(row.number, PutVendor(actor, at, vendor, details, accounts, contacts), tax_id)
        case "orders":
            for row, order in read_orders(source, books):
                yield ImportRow(row.number, PutOrder(actor, at, order))
        case "receipts":
            for row, receipt in read_receipts(source, books):
                yield ImportRow(row.number, PutReceipt(actor, at, receipt))
        case "contracts":
            for row, contract in read_contracts(source, books):
                yield ImportRow(row.number, PutContract(actor, at, contract))
        case "bills":
            for row, claim, paid, charges, shares in read_bills(source, books):
                yield ImportRow(row.number, ImportBill(actor, at, claim, paid, charges, shares))
