"""Turns an export into commands. It changes nothing: the caller submits them, all or none."""

from collections.abc import Iterator

from msgspec import Struct

from remitgate.kernel.books import Books
from remitgate.kernel.commands import ImportBill, PutAccount, PutContract, PutOrder, PutReceipt, PutVendor
from remitgate.kernel.company import Actor
from remitgate.kernel.errors import InputError
from remitgate.ledgers.bills import read_bills
from remitgate.ledgers.chart import read_accounts
from remitgate.ledgers.contracts import read_contracts
from remitgate.ledgers.files import MAX_FILE_BYTES, read_grid
from remitgate.ledgers.layouts import LAYOUTS
from remitgate.ledgers.options import ImportOptions, TableName
from remitgate.ledgers.orders import read_orders
from remitgate.ledgers.receipts import read_receipts
from remitgate.ledgers.source import Source
from remitgate.ledgers.vendors import read_vendors

__all__ = ["MAX_FILE_BYTES", "Import", "ImportOptions", "ImportRow", "TableName", "read_import"]

_NO_OPTIONS = ImportOptions()


class ImportRow(Struct, frozen=True):
    row: int  # as a spreadsheet numbers it; the first, where a record takes several
    command: PutAccount | PutVendor | PutOrder | PutReceipt | PutContract | ImportBill


class Import(Struct, frozen=True):
    rows: list[ImportRow]
    columns: dict[str, str]  # field to header
    notes: list[str]


def read_import(
    table: TableName,
    name: str,
    data: bytes,
    books: Books,
    actor: Actor,
    at: int,
    options: ImportOptions = _NO_OPTIONS,
) -> Import:
    """Raises `InputError`, listing the faults, unless every row can be used."""
    layout = LAYOUTS[table]
    for field in options.columns:
        if field not in layout.fields:
            raise InputError(
                f"--map names {field!r}, which is not a field of {table}. "
                f"The fields are: {', '.join(layout.fields)}."
            )
    source = Source(name, read_grid(name, data, layout, options), layout, options)
    rows = sorted(_commands(table, source, books, actor, at), key=lambda each: each.row)
    source.stop_on_faults()
    if not source.rows:
        source.remark("The file has a header but no rows.")
    return Import(rows, {field: source.header(field) for field in source.columns}, source.notes)


def _commands(table: TableName, source: Source, books: Books, actor: Actor, at: int) -> Iterator[ImportRow]:
    match table:
        case "accounts":
            for row, account in read_accounts(source):
                yield ImportRow(row.number, PutAccount(actor, at, account))
        case "vendors":
            for row, vendor, details, accounts, contacts in read_vendors(source, books):
                yield ImportRow(row.number, PutVendor(actor, at, vendor, details, accounts, contacts))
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
