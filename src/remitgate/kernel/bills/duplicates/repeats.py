"""Finds the bills that a bill may repeat, judged by its own vendor's history.

Every search is a bounded number of look-ups, however many of a vendor's bills share an amount or a day.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from msgspec import Struct

from remitgate.kernel.bills.claim import Claim
from remitgate.kernel.bills.duplicates.likeness import HABIT, Match, likeness
from remitgate.kernel.bills.duplicates.rekeying import before_and_after, one_slip_from
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import (
    Books,
    alike_keys,
    amount_keys,
    day_key,
    digits_index_key,
    habit_key,
    number_key,
)
from remitgate.kernel.engine.table import Ids, among, listed
from remitgate.kernel.values.identifiers import digits_key, reference_key

# Digits that more bills share than this are an account number, and a slip in them says nothing.
_MOST_SHARING_DIGITS = 50


def same_number(one: Claim, other: Claim) -> bool:
    return reference_key(one.number or "") == reference_key(other.number or "")


def same_amount(one: Claim, other: Claim) -> bool:
    """An accounting system may have booked the total, or what was left after a deposit or withholding."""
    return one.currency == other.currency and (
        one.total == other.total or not one.amounts.isdisjoint(other.amounts)
    )


def suspects(books: Books, bill: Bill) -> list[tuple[Match, Bill]]:
    """The booked bills that this one may repeat, each with what matches."""
    ids = set(_sharing_digits(books, bill.claim))
    of_day, *of_amount = map(books.alike.get, alike_keys(bill.claim, True))
    if of_day and not _has_habit(books, bill):
        ids.update(of_day)
    if _others_among(of_amount, bill):
        groups = list(filter(None, of_amount))
        if not run_mates(books, bill):
            # A slip counts only between bills of one amount, so the others need not be read.
            slips = set(_one_slip_away(books, bill.claim))
            for group in groups:
                ids.update(among(group, slips))
        if _is_rare_claim(books, bill):
            ids.update(*groups)
    ids.discard(bill.id)
    found = []
    for id in sorted(ids):
        other = books.bills[id]
        if other.booking is not None and _waits_for(bill, other) and (match := _match(books, bill, other)):
            found.append((match, other))
    return found


def waiting_copy(books: Books, bill: Bill) -> Bill | None:
    """An unapproved bill that would make this one a suspect. No decision asks, as either may be the fake."""
    ids = list(_sharing_digits(books, bill.claim))
    if _others_of_amount(books, bill, booked=False):
        ids += islice(books.bills_alike(day_key(bill.claim), booked=False), _MOST_SHARING_DIGITS)
        ids += [] if run_mates(books, bill) else _one_slip_away(books, bill.claim)
    others = (books.bills[id] for id in ids if id != bill.id)
    return next(
        (
            each
            for each in others
            if each.booking is None and _match(books, bill, each) not in (None, "expenses")
        ),
        None,
    )


def affected_by(books: Books, bill: Bill) -> set[str]:
    """The bills whose suspects can change when this one is booked, paid, corrected or rejected."""
    claim = bill.claim
    ids = {*_sharing_digits(books, claim), *[mate.id for mate in run_mates(books, bill)]}
    booked = _others_of_amount(books, bill, booked=True)
    if not booked and not _others_of_amount(books, bill, booked=False):
        return ids
    for id in _one_slip_away(books, claim):
        if (other := books.bills[id]).is_live and _match(books, other, bill):
            ids.add(id)
    if booked <= HABIT:  # the amount has just become common, or stopped being so
        ids.update([id for key in amount_keys(claim) for id in books.bills_alike(key)])
    if books.repeats.get(habit_key(claim)) in (None, *range(HABIT + 2)):
        is_repeat = any(id != bill.id for id in books.bills_alike(day_key(claim), booked=True))
        ids.update(books.live_bills_of(claim.vendor) if is_repeat else books.bills_alike(day_key(claim)))
    return ids


def run_mates(books: Books, bill: Bill) -> list[Bill]:
    """Bills of the same amount with the number before or after this one."""
    claim, mates = bill.claim, []
    for number in before_and_after(claim.number or ""):
        for other in books.bills_under(number_key(claim.vendor, claim.kind, number)):
            is_neighbour = reference_key(other.claim.number or "") == reference_key(number)
            if is_neighbour and other.id != bill.id and same_amount(claim, other.claim):
                mates.append(other)
    return mates


def _match(books: Books, bill: Bill, other: Bill) -> Match | None:
    one, two = bill.claim, other.claim
    if same_number(one, two):
        return "number"
    if not same_amount(one, two):
        return None
    match = likeness(
        one.number or "",
        two.number or "",
        _History(books, bill),
        same_day=one.issue_date == two.issue_date,
        same_order=day_key(one) == day_key(two),
    )
    return match or ("expenses" if _is_rare_claim(books, bill) else None)


class _History(Struct, gc=False):
    books: Books
    bill: Bill

    def is_in_a_run(self) -> bool:
        return bool(run_mates(self.books, self.bill))

    def is_rare(self) -> bool:
        return _others_of_amount(self.books, self.bill, booked=True) <= 1

    def has_habit(self) -> bool:
        return _has_habit(self.books, self.bill)


def _waits_for(bill: Bill, other: Bill) -> bool:
    """One of two equal bills is owed, so the earlier goes ahead, unless the later is being paid."""
    if bill.booking is None or other.allocated or bill.claim.payable != other.claim.payable:
        return True
    return _arrival(other) < _arrival(bill)


def _arrival(bill: Bill) -> tuple[int, str, str]:
    return bill.at, str(bill.claim.issue_date), bill.id


def _has_habit(books: Books, bill: Bill) -> bool:
    """A bill is no precedent for itself."""
    repeats = books.repeats.get(habit_key(bill.claim)) or 0
    if repeats == HABIT and bill.booking is not None:
        return len(books.bills_alike(day_key(bill.claim), booked=True)) < 2
    return repeats >= HABIT


def _is_rare_claim(books: Books, bill: Bill) -> bool:
    """An employee chooses a report's number and date, so only its amount tells. An allowance is a habit."""
    is_employees = books.vendors[bill.claim.vendor or ""].details.is_employee
    return bool(is_employees) and _others_of_amount(books, bill, booked=True) <= HABIT


def _others_of_amount(books: Books, bill: Bill, *, booked: bool) -> int:
    return _others_among(map(books.alike.get, alike_keys(bill.claim, booked)[1:]), bill)


def _others_among(groups: Iterable[Ids | None], bill: Bill) -> int:
    most = 0
    for group in groups:
        if group:
            most = max(most, len(group) - (bill.id in group))
    return most


def _sharing_digits(books: Books, claim: Claim) -> tuple[str, ...]:
    return listed(books.bill_index, number_key(claim.vendor, claim.kind, claim.number or ""))


def _one_slip_away(books: Books, claim: Claim) -> list[str]:
    keys = _keys_one_slip_from(claim.vendor, claim.kind, claim.number or "")
    found: list[str] = []
    for ids in filter(None, map(books.bill_index.get, keys)):
        if len(ids) <= _MOST_SHARING_DIGITS:
            found += ids
    return found


@lru_cache(maxsize=256)
def _keys_one_slip_from(vendor: str | None, kind: str, number: str) -> tuple[str, ...]:
    """A bill is judged several times on its way through one approval or payment."""
    prefix = digits_index_key(vendor, kind, "")
    return tuple([prefix + digits for digits in one_slip_from(digits_key(number))])
