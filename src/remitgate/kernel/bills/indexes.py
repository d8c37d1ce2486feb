"""Stores a bill and keeps its indexes true."""

from collections.abc import Iterable

from msgspec.structs import replace

from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import (
    Books,
    alike_keys,
    correction_key,
    habit_key,
    month_key,
    naming_key,
    number_key,
    rejected_key,
)
from remitgate.kernel.engine.table import delist, enlist
from remitgate.kernel.purchasing.records import month_of
from remitgate.kernel.values.identifiers import order_key


def store_bill(books: Books, old: Bill | None, new: Bill) -> Books:
    books = replace(books, bills=books.bills.set(new.id, new))
    if old is None:
        books = _group(_reindex(books, (), new), new, True)
        return _mark_live(books, new, True) if new.is_live else books
    same_claim = old.claim is new.claim
    if is_listed_anew := not same_claim or old.rejected != new.rejected:
        books = _reindex(books, _keys(old), new)
    if is_listed_anew or (old.booking is None) != (new.booking is None):
        books = _group(_group(books, old, False), new, True)
    was_live, is_live = old.is_live, new.is_live
    if was_live != is_live or not same_claim:
        if was_live:
            books = _mark_live(books, old, False)
        if is_live:
            books = _mark_live(books, new, True)
    return books


def annotate(books: Books, bill: Bill) -> Books:
    """For changes that no index depends on."""
    return replace(books, bills=books.bills.set(bill.id, bill))


def _keys(bill: Bill) -> list[str]:
    if (claim := bill.claim).vendor is None:
        return []
    keys = []
    if claim.replaced_number is not None and not bill.is_credit:
        keys += [correction_key(claim.vendor, each) for each in (claim.number, claim.replaced_number) if each]
    if bill.rejected:
        return keys if claim.number is None else [*keys, rejected_key(claim.vendor, claim.kind, claim.number)]
    if claim.number is not None:
        keys.append(number_key(claim.vendor, claim.kind, claim.number))
    if bill.is_credit:
        if claim.credited_number is not None:
            keys.append(naming_key(claim.vendor, claim.credited_number))
    elif claim.order is None and (day := claim.period_start or claim.issue_date):
        keys.append(month_key(claim.vendor, month_of(day)))
    return keys


def _reindex(books: Books, old_keys: Iterable[str], new: Bill) -> Books:
    index = books.bill_index
    for key in old_keys:
        index = delist(index, key, new.id)
    for key in _keys(new):
        index = enlist(index, key, new.id)
    return replace(books, bill_index=index)


def _group(books: Books, bill: Bill, joins: bool) -> Books:
    """With the vendor's other bills of its amount, and of its day and amount."""
    if bill.rejected or (claim := bill.claim).vendor is None:
        return books
    alike, repeats, booked = books.alike, books.repeats, bill.booking is not None
    keys, change = alike_keys(claim, booked), enlist if joins else delist
    if booked and len(alike.get(keys[0]) or ()) > (not joins):
        habit = habit_key(claim)
        count = (repeats.get(habit) or 0) + (1 if joins else -1)
        repeats = repeats.set(habit, count) if count else repeats.delete(habit)
    for key in keys:
        alike = change(alike, key, bill.id)
    return replace(books, alike=alike, repeats=repeats)


def _mark_live(books: Books, bill: Bill, live: bool) -> Books:
    vendor, change = bill.claim.vendor or "", enlist if live else delist
    by_vendor = change(books.live_by_vendor, vendor, bill.id)
    by_order, credits = books.live_by_order, books.live_credits
    if bill.is_credit:
        credits = change(credits, vendor, bill.id)
    else:
        for number in bill.claim.cited_orders:
            by_order = change(by_order, order_key(number), bill.id)
    alarms = books.alarms.delete(bill.id) if not live and bill.id in books.alarms else books.alarms
    return replace(
        books, live_by_vendor=by_vendor, live_by_order=by_order, live_credits=credits, alarms=alarms
    )
