"""Pages of bills, payments, vendors and the rest. The index finds them, and the books supply them."""

import sqlite3
from collections.abc import Collection, Iterator
from datetime import date
from decimal import Decimal
from typing import Any, Generic, Literal, NamedTuple, TypeVar, get_args

from remitgate.app.readmodels.catching_up import reading
from remitgate.app.readmodels.database import SORTS
from remitgate.app.readmodels.prefixes import Vocabulary
from remitgate.app.readmodels.record_rows import ALL_VENDORS, KINDS, sortable, words_offset
from remitgate.app.readmodels.words import fold
from remitgate.app.service import Service
from remitgate.kernel.banking.records import Line
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import day_number
from remitgate.kernel.payments.records import Payment
from remitgate.kernel.purchasing.records import Order
from remitgate.kernel.vendors.records import Vendor

T = TypeVar("T")
Sort = Literal["arrival", "day", "due", "amount", "name", "number"]

OPEN_BILLS = ("ready", "held", "review", "approved")
MOST_COUNTED = 1000  # of what a search or a range finds. Other counts are kept, and exact


class Selection(NamedTuple):
    """`day` is a bill's own date, and `name` its vendor's. Amounts compare at face value in any currency."""

    statuses: Collection[str] = ()  # with none, all
    vendor: str | None = None
    words: str = ""
    since: date | None = None
    until: date | None = None
    at_least: Decimal | None = None
    at_most: Decimal | None = None
    sort: Sort = "arrival"
    descending: bool = True
    start: int = 0
    most: int | None = 50  # None for an export


class Listing(NamedTuple, Generic[T]):
    items: list[T]
    total: int
    is_total_exact: bool = True  # else there are at least as many


_NEWEST = Selection()


def list_bills(service: Service, selection: Selection = _NEWEST) -> Listing[Bill]:
    """Statuses are those of `Bill.stage`."""
    return list_records(service, "bill", selection)


def list_payments(service: Service, selection: Selection = _NEWEST) -> Listing[Payment]:
    """Statuses are those of `Payment.state`."""
    return list_records(service, "payment", selection)


def list_vendors(service: Service, selection: Selection = _NEWEST) -> Listing[Vendor]:
    """Statuses are pending, verified and blocked."""
    return list_records(service, "vendor", selection)


def list_orders(service: Service, selection: Selection = _NEWEST) -> Listing[Order]:
    """Statuses are open, received, billed and closed."""
    return list_records(service, "order", selection)


def list_bank_lines(service: Service, selection: Selection = _NEWEST) -> Listing[Line]:
    """Statuses are open, explained, and received: money that came in and matched nothing."""
    return list_records(service, "line", selection)


def list_records(service: Service, kind: str, selection: Selection = _NEWEST) -> Listing[Any]:
    """Of any of `KINDS`."""
    with reading(service) as db:
        keys, total, is_exact = find_keys(db, kind, selection)
    table = getattr(service.books, KINDS[kind].table)
    return Listing([table[key] for key in keys if key in table], total, is_exact)


def keys_after(
    service: Service,
    kind: str,
    cursor: str | None,
    most: int,
    *,
    vendor: str | None = None,
    status: str | None = None,
) -> list[str]:
    """In the order of keys, in which the API's lists come."""
    with reading(service) as db:
        counts = _counts(db, kind, vendor)
        statuses = [each for each in counts if status in (None, each)]
        is_few = _are_few(db, kind, sum([counts[each] for each in statuses]), most)
        index = "key" if not is_few else "vendor" if vendor else "id"
        tests = f"kind = ? AND key > ? AND status IN ({', '.join('?' * len(statuses))})"
        tests += " AND vendor = ?" * bool(vendor)
        found = (
            f"SELECT key FROM records INDEXED BY records_{index} WHERE {tests} ORDER BY key LIMIT {most:d}"
        )
        values = (kind, cursor or "", *statuses, *[vendor] * bool(vendor))
        return [key for (key,) in db.execute(found, values)] if statuses else []


def vendors_named(service: Service, part: str) -> list[str]:
    """Those whose name holds `part`, without regard to case or accents."""
    found = "SELECT key FROM records INDEXED BY records_name WHERE kind = 'vendor' AND instr(name, ?)"
    with reading(service) as db:
        return [key for (key,) in db.execute(found, (fold(part),))]


def count_by_status(service: Service, kind: str, vendor: str | None = None) -> dict[str, int]:
    with reading(service) as db:
        return _counts(db, kind, vendor)


def find_keys(
    db: sqlite3.Connection,
    kind: str,
    selection: Selection,
    *,
    counts: bool = True,
    vocabulary: Vocabulary | None = None,
) -> Listing[str]:
    kept = _counts(db, kind, selection.vendor)
    statuses = [each for each in kept if not selection.statuses or each in selection.statuses]
    total, ranges = sum([kept[each] for each in statuses]), dict(_ranges(selection))
    vocabulary = vocabulary or Vocabulary(db, "record_words")
    words = vocabulary.narrowest_query(selection.words, kind) if total and selection.words.strip() else ""
    if not total or words is None:
        return Listing([], 0)
    column = _column(selection)
    tests = ["kind = :kind", *[_RANGES[each] for each in ranges]]
    tests += ["vendor = :vendor"] * bool(selection.vendor)
    values = {"kind": kind, "vendor": selection.vendor, "words": words, **ranges}
    values |= {f"s{place}": each for place, each in enumerate(statuses)}
    select, names = f"SELECT key, id, {column} AS place FROM", [f":s{n}" for n in range(len(statuses))]
    if words:
        tests += ["record_words MATCH :words", f"status IN ({', '.join(names)})"]
        source = f"record_words CROSS JOIN records ON id = record_words.rowid - {words_offset(kind):d}"
        found = f"{select.replace('id AS', 'record_words.rowid AS')} {source} WHERE {' AND '.join(tests)}"
    else:
        # Each status is in order already, so merging them reads no more than a page of each.
        source = f"records INDEXED BY records_{_index(db, kind, selection, total)}"
        found = " UNION ALL ".join(
            f"{select} {source} WHERE {' AND '.join(tests)} AND status = {name}" for name in names
        )
    order = ", ".join(
        f"{each} {'DESC' * selection.descending}" for each in ("place", "id")[: 1 + (column != "id")]
    )
    page = f"LIMIT {-1 if selection.most is None else selection.most:d} OFFSET {selection.start:d}"
    keys = [row[0] for row in db.execute(f"{found} ORDER BY {order} {page}", values)]
    if not (words or ranges):
        return Listing(keys, total)
    if not counts:
        return Listing(keys, len(keys), is_total_exact=False)
    return counted(db, keys, selection.start, found, values)


def counted(db: sqlite3.Connection, page: list[T], start: int, query: str, values: Any) -> Listing[T]:
    """A page of what the query finds, with how many it finds, as far as they are counted."""
    limit = start + len(page) + MOST_COUNTED
    total = db.execute(f"SELECT count(*) FROM ({query} LIMIT {limit:d})", values).fetchone()[0]
    return Listing(page, total, total < limit)


_RANGES = {
    "since": "day >= :since",
    "until": "day <= :until",
    "at_least": "amount >= :at_least",
    "at_most": "amount <= :at_most",
}


def _ranges(selection: Selection) -> Iterator[tuple[str, int]]:
    for name in _RANGES:
        if (value := getattr(selection, name)) is not None:
            yield name, day_number(value) if isinstance(value, date) else sortable(value)


def _column(selection: Selection) -> str:
    is_alike = selection.sort == "name" and selection.vendor
    return "id" if is_alike else dict(zip(get_args(Sort), SORTS, strict=True))[selection.sort]


def _index(db: sqlite3.Connection, kind: str, selection: Selection, total: int) -> str:
    column, reach = _column(selection), selection.start + (selection.most or total)
    if selection.vendor and (column == "id" or _are_few(db, kind, total, reach)):
        return "vendor"
    if column == "id" and (selection.since and selection.until):
        return "day"
    return column


def _are_few(db: sqlite3.Connection, kind: str, total: int, wanted: int) -> bool:
    """Few are quicker sorted. Many are met soon enough in the order of all."""
    return total**2 < wanted * sum(_counts(db, kind, None).values())


def _counts(db: sqlite3.Connection, kind: str, vendor: str | None) -> dict[str, int]:
    counts = "SELECT status, count FROM counts WHERE kind = ? AND vendor = ? AND count > 0"
    return dict(db.execute(counts, (kind, vendor or ALL_VENDORS)))
