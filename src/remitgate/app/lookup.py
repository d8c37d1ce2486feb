"""Finds the record that a person means."""

import heapq
from collections.abc import Callable, Iterable

from remitgate.journal.state.stored_table import keys_beginning
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import Books
from remitgate.kernel.engine.table import Table, V, listed
from remitgate.kernel.errors import InputError
from remitgate.kernel.values.identifiers import name_key
from remitgate.kernel.vendors.records import Vendor

_SHORTEST_PREFIX = len("B-1234")


def full_id(table: Table[V], typed: str, likely: Iterable[str] = ()) -> str:
    """The id that `typed` is or begins. If there is none it stays as typed, for the kernel to refuse."""
    if typed in table or len(typed) < _SHORTEST_PREFIX:
        return typed
    prefix = typed.capitalize()
    matches = [id for id in likely if id.startswith(prefix)] or [*keys_beginning(table, prefix)]
    if len(matches) > 1:
        raise InputError(f"{typed} could be any of {', '.join(sorted(matches)[:5])}. Give more of the id.")
    return matches[0] if matches else typed


def bill_id(books: Books, typed: str) -> str:
    return typed if typed in books.bills else full_id(books.bills, typed, books.live_bills())


def vendor_id(books: Books, typed: str) -> str:
    """By id, or by a name that only one vendor has."""
    named = listed(books.vendor_index, f"name|{name_key(typed)}")
    return named[0] if typed not in books.vendors and len(named) == 1 else typed


def record(table: Table[V], id: str, noun: str) -> V:
    if (found := table.get(id)) is None:
        raise InputError(f"There is no {noun} {id!r}.")
    return found


def find(table: Table[V], typed: str, noun: str, likely: Iterable[str] = ()) -> V:
    return record(table, full_id(table, typed, likely), noun)


def find_bill(books: Books, typed: str) -> Bill:
    return record(books.bills, bill_id(books, typed), "bill")


def find_vendor(books: Books, typed: str) -> Vendor:
    return record(books.vendors, vendor_id(books, typed), "vendor")


def vendor_in_any_case(books: Books, id: str) -> Vendor | None:
    """People and accounting systems take `v001` for `V001`. Only beginnings that some id has are followed."""
    spellings = [""]
    for letter in id:
        longer = [each + form for each in spellings for form in {letter, letter.lower(), letter.upper()}]
        spellings = [each for each in longer if any(keys_beginning(books.vendors, each))]
    return next(filter(None, map(books.vendors.get, sorted(spellings))), None)


def require_new_vendor(books: Books, id: str) -> None:
    if other := vendor_in_any_case(books, id):
        raise InputError(f"{other.details.name} has the number {other.id} already.", field="vendor")


def page_of(
    ids: Iterable[str], cursor: str | None, limit: int, view: Callable[[str], V]
) -> tuple[list[V], str | None]:
    """In the order of ids, so a record that arrives between two pages shifts nothing."""
    first = heapq.nsmallest(limit + 1, [id for id in ids if id > (cursor or "")])
    return [view(id) for id in first[:limit]], first[-2] if len(first) > limit else None
