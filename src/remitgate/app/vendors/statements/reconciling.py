"""Explains, item by item, why a vendor's balance differs from ours.

Their balance is the statement's. Ours is what is open today on the bills dated up to the statement, so a
payment made since then shows as paid by us and still open with them. Amounts are minor units, and a
difference is positive where they ask for more than we show.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Literal, NamedTuple

from remitgate.intake.reading import Statement, StatementItem
from remitgate.journal.state.stored_table import keys_beginning
from remitgate.kernel.bills.claim import Claim, Kind
from remitgate.kernel.bills.duplicates.rekeying import slip_between
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import Books, amount_keys, number_key, rejected_key
from remitgate.kernel.values.identifiers import reference_key
from remitgate.kernel.values.money import round_to_minor

Cause = Literal[
    "invoice_missing",
    "credit_missing",
    "amount_differs",
    "rejected",
    "paid",
    "credit_used",
    "settled_by_them",
    "payment_unknown",
    "not_listed",
    "settled_unknown",
]


class Difference(NamedTuple):
    cause: Cause
    amount: int
    item: StatementItem | None = None
    bill: Bill | None = None


class Reconciliation(NamedTuple):
    theirs: int
    ours: int
    differences: list[Difference]
    agreed: int  # invoices and credit notes on which both sides agree
    unused_credits: list[Bill]  # on both sides, and still to be taken
    misread: int  # by which the statement's items miss its own balance

    @property
    def unexplained(self) -> int:
        return self.theirs - self.ours - sum(each.amount for each in self.differences)


@dataclass
class _Entry:
    """An item of the statement, with our bill for it."""

    item: StatementItem
    amount: int | None
    open: int  # with them
    bill: Bill | None = None

    @property
    def price_difference(self) -> int:
        if self.bill is None or self.bill.rejected:
            return 0
        claim, sign = self.bill.claim, _sign(self.bill)
        if self.amount is None:  # only what is open is stated, which can be less than the total, and not more
            return sign * max(0, sign * self.open - (claim.total or 0))
        return 0 if sign * self.amount in claim.amounts else self.amount - sign * (claim.total or 0)

    @property
    def excess(self) -> int:
        """What they show as open beyond what we do, prices apart."""
        return self.open - _open_with_us(self.bill) - self.price_difference


def reconcile(books: Books, vendor: str, currency: str, statement: Statement) -> Reconciliation:
    entries = [
        _Entry(
            item,
            round_to_minor(item.amount, currency) if item.amount else None,
            round_to_minor(item.open, currency),
        )
        for item in statement.items
    ]
    opening = round_to_minor(statement.opening, currency)
    listed_sum = opening + sum(each.open for each in entries)
    theirs = listed_sum if statement.closing is None else round_to_minor(statement.closing, currency)
    documents, payments = _matched(books, vendor, currency, entries)
    listed = {each.bill.id for each in documents if each.bill}
    days = [each.day for each in statement.items if each.day]
    last_day = statement.day or max(days, default=date.max)
    unlisted = [
        bill
        for bill in map(books.bills.__getitem__, books.live_bills_of(vendor))
        if bill.id not in listed
        and bill.claim.currency == currency
        and _day(bill) <= last_day
        and _open_with_us(bill)
    ]
    ours = sum(map(_open_with_us, [*unlisted, *(each.bill for each in documents)]))

    # What they brought forward stands for our older bills, and their payments are for whatever we paid.
    first_day = min(days, default=date.max)
    older = [bill for bill in unlisted if opening and _day(bill) <= first_day]
    rest = opening - sum(map(_open_with_us, older)) + sum(each.open for each in payments)
    rest = _apply_payments(documents, payments, rest)
    differences = [found for each in documents for found in _differences(each)]
    differences += [
        Difference("not_listed", -_open_with_us(bill), bill=bill) for bill in unlisted if bill not in older
    ]
    if rest > 0:
        differences += _paid_since(books, vendor, currency, listed, first_day, rest)
    elif rest < 0:
        differences += _not_ours(payments, older, rest)
    agreed = sum(not any(_differences(each)) for each in documents)
    credits = [
        each.bill for each in documents if each.bill and each.open < 0 and _open_with_us(each.bill) < 0
    ]
    return Reconciliation(theirs, ours, differences, agreed, credits, theirs - listed_sum)


def _matched(
    books: Books, vendor: str, currency: str, entries: list[_Entry]
) -> tuple[list[_Entry], list[_Entry]]:
    """Their invoices and credit notes, each with our bill if there is one, and their other payments."""
    taken: set[str] = set()
    # All exact numbers first, so that a near one cannot take another item's bill.
    for find in (_by_number, _by_likeness, partial(_by_number, key_of=rejected_key)):
        for entry in entries:
            if entry.bill is None and entry.item.kind != "payment":
                kind: Kind = "invoice" if entry.item.kind == "invoice" else "credit_note"
                claim = Claim(currency, kind, vendor, total=abs(entry.amount or entry.open))
                found = [bill for bill in find(books, claim, entry.item) if bill.id not in taken]
                if found:
                    entry.bill = min(found, key=lambda bill: bill.booking is None)
                    taken.add(entry.bill.id)
    documents = [each for each in entries if each.bill or each.item.kind in ("invoice", "credit_note")]
    invoices = {
        reference_key(each.item.references[0]): each
        for each in documents
        if each.item.kind == "invoice" and each.item.references
    }
    payments = []
    for entry in entries:
        if entry.bill is None and entry.item.kind in ("payment", "unnamed_credit"):
            named = [invoices[key] for key in map(reference_key, entry.item.references) if key in invoices]
            if len(named) == 1 and -entry.open <= named[0].open:
                named[0].open += entry.open
            else:
                payments.append(entry)
    return documents, payments


def _by_number(
    books: Books,
    claim: Claim,
    item: StatementItem,
    key_of: Callable[[str | None, str, str], str] = number_key,
) -> list[Bill]:
    keys = [key_of(claim.vendor, claim.kind, number) for number in item.references]
    return [bill for key in keys for bill in books.bills_under(key) if _is_numbered(bill, claim, item)]


def _is_numbered(bill: Bill, claim: Claim, item: StatementItem) -> bool:
    """A further number in the row may be an order's or a quantity, so it counts only with the amount."""
    return bill.claim.currency == claim.currency and any(
        reference_key(bill.claim.number or "") == reference_key(number)
        and (number in item.references[0] or claim.total in bill.claim.amounts)
        for number in item.references
    )


def _by_likeness(books: Books, claim: Claim, item: StatementItem) -> Iterator[Bill]:
    """Of the same amount, with the number spelled otherwise, or of the same day where a side has none."""
    for id in sorted(books.bills_alike(amount_keys(claim)[0])):
        bill = books.bills[id]
        slips = {slip_between(bill.claim.number or "", number) for number in item.references}
        is_unnumbered = not item.references or bill.claim.contract is not None
        if slips & {"number", "spelling", "affix"} or (
            _day(bill) == item.day and (is_unnumbered or any(slips))
        ):
            yield bill


def _apply_payments(documents: list[_Entry], payments: list[_Entry], rest: int) -> int:
    """Spreads payments that name no invoice over what we have paid: equal amounts first, then the oldest."""
    if not payments:
        return rest
    ours = [each for each in documents if each.bill and not each.bill.rejected]
    for credit in ours:
        if credit.item.kind != "invoice" and credit.excess < 0:  # we took it off one of those payments
            rest += credit.excess
            credit.open -= credit.excess
    amounts = {-each.open for each in payments}
    for entry in sorted(ours, key=lambda each: (each.excess not in amounts, each.item.day or date.min)):
        if (applied := min(entry.excess, -rest)) > 0:
            entry.open -= applied
            rest += applied
    # An invoice from before our books began comes with the payment that settled it.
    spare = Counter(-each.open for each in payments if each.item.kind == "payment")
    for entry in documents:
        if entry.bill is None and spare[entry.open] and 0 < entry.open <= -rest:
            spare[entry.open] -= 1
            rest, entry.open = rest + entry.open, 0
    return rest


def _differences(entry: _Entry) -> Iterator[Difference]:
    item, bill = entry.item, entry.bill
    if bill is None and not entry.open:
        yield Difference("settled_unknown", 0, item)
    elif bill is None:
        yield Difference("invoice_missing" if item.kind == "invoice" else "credit_missing", entry.open, item)
    elif bill.rejected:
        if entry.open:
            yield Difference("rejected", entry.open, item, bill)
    else:
        if entry.price_difference:
            yield Difference("amount_differs", entry.price_difference, item, bill)
        if entry.excess * _sign(bill) > 0:
            yield Difference("credit_used" if bill.is_credit else "paid", entry.excess, item, bill)
        elif entry.excess:
            yield Difference("settled_by_them", entry.excess, item, bill)


def _paid_since(
    books: Books, vendor: str, currency: str, listed: set[str], before: date, rest: int
) -> list[Difference]:
    """The latest of our older paid bills, if they are exactly what is left of the balance brought forward."""
    older = (bill for bill in _all_bills(books, vendor, currency) if _day(bill) <= before)
    paid = [bill for bill in older if bill.sent and bill.id not in listed]
    found = []
    for bill in sorted(paid, key=lambda bill: (_day(bill), bill.id), reverse=True):
        found.append(
            Difference("credit_used" if bill.is_credit else "paid", _sign(bill) * bill.sent, bill=bill)
        )
        if not (rest := rest - found[-1].amount):
            return found
    return []


def _not_ours(payments: list[_Entry], older: list[Bill], rest: int) -> list[Difference]:
    """Credits or payments of theirs, or an older bill of ours, that are exactly what is left."""
    unnamed = [each for each in payments if each.item.kind == "unnamed_credit"]
    for group in (*([each] for each in reversed(payments)), unnamed, payments):
        if sum(each.open for each in group) == rest:
            return [Difference("payment_unknown", each.open, each.item) for each in group]
    return [Difference("not_listed", rest, bill=bill) for bill in older if _open_with_us(bill) == -rest][:1]


def _all_bills(books: Books, vendor: str, currency: str) -> list[Bill]:
    """Those with a number that are not rejected. It reads the vendor's whole history."""
    keys = keys_beginning(books.bill_index, f"number|{vendor}|")
    bills = [bill for key in keys for bill in books.bills_under(key)]
    return [bill for bill in bills if (bill.claim.vendor, bill.claim.currency) == (vendor, currency)]


def _sign(bill: Bill) -> int:
    return -1 if bill.is_credit else 1


def _open_with_us(bill: Bill | None) -> int:
    return 0 if bill is None or bill.rejected else _sign(bill) * (bill.owed - bill.sent)


def _day(bill: Bill) -> date:
    return bill.claim.issue_date or date.min
