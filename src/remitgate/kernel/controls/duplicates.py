import re
from collections.abc import Iterator

from msgspec.structs import replace

from remitgate.kernel.bills import Bill
from remitgate.kernel.books import day_key, number_key, repeat_key
from remitgate.kernel.case import Case
from remitgate.kernel.claim import Claim
from remitgate.kernel.findings import Finding, Reason, blocking
from remitgate.kernel.guard import Control, Days
from remitgate.kernel.keys import digits_key, reference_key

DUPLICATE = Reason(
    "duplicate",
    "deny",
    "The bill cited has the same vendor, number, date and amount.",
    "Nothing, if this is a copy or a reminder. If a field was misread, reopen the bill and correct it.",
)
POSSIBLE_DUPLICATE = Reason(
    "possible_duplicate",
    "escalate",
    "The bill cited has the same number, or the same amount with much the same number or date.",
    "Compare the two. Reject this one, or waive the finding if both are owed.",
    waivable=True,
)
PAID_BY_AGENT = Reason(
    "paid_by_agent",
    "escalate",
    "An agent recently paid this vendor the same amount with no bill.",
    "If that was for this bill, mark it as paid. Otherwise waive the finding.",
    waivable=True,
)


class Duplicates(Control, frozen=True):
    """A bill is owed once, however its number is written and however often it is sent."""

    name = "duplicates"
    link = "obligation"

    near_matches: bool = True
    agent_payment_days: Days = 21  # short of a month, so that the next of a monthly fee passes

    def on_bill(self, case: Case) -> Iterator[Finding]:
        books, bill, claim = case.books, case.bill, case.claim
        if claim.vendor is None or claim.number is None:
            return
        if books.spent and claim.kind == "invoice" and not bill.sent:
            unbilled = repeat_key(claim.vendor, case.payable, claim.currency)
            if self.agent_payment_days and books.recent(unbilled, self.agent_payment_days):
                yield PAID_BY_AGENT()
        by_number = books.bill_index.get(number_key(claim.vendor, claim.kind, claim.number)) or ()
        by_day = books.bill_index.get(day_key(claim)) or ()
        if by_number == by_day and by_day in ((), (bill.id,)):
            return
        copies, suspects = [], []
        for id in sorted({*by_number, *by_day} - {bill.id}):
            other = books.bills[id]
            if other.booking is None:
                # A bill that nobody has approved may be a fake, and must not block the real one. It
                # stands in for a newcomer only if paying either would come to the same.
                if bill.id not in books.bills and _stands_in_for(other, claim):
                    copies.append(id)
            elif self._is_copy(claim, other.claim):
                copies.append(id)
            elif self.near_matches and _is_suspect(claim, other.claim) and not other.excuses(bill):
                suspects.append(id)
        if copies:
            yield DUPLICATE(*copies)
        if suspects:
            yield POSSIBLE_DUPLICATE(*suspects)

    def _is_copy(self, one: Claim, other: Claim) -> bool:
        same_number = _same_number(one, other) if self.near_matches else one.number == other.number
        return same_number and _same_amount(one, other) and one.issue_date == other.issue_date


def _stands_in_for(waiting: Bill, claim: Claim) -> bool:
    sound = not blocking(waiting.findings)
    first = waiting.claim
    if sound and first.accounts == claim.accounts:
        first = replace(first, signals=claim.signals, lines=claim.lines, seller_key=claim.seller_key)
    return first == claim


def _same_number(one: Claim, other: Claim) -> bool:
    return reference_key(one.number or "") == reference_key(other.number or "")


def _same_amount(one: Claim, other: Claim) -> bool:
    """An accounting system may have booked the total, or only what was left after a deposit."""
    return one.currency == other.currency and not {one.total, one.payable}.isdisjoint(
        (other.total, other.payable)
    )


def _is_suspect(one: Claim, other: Claim) -> bool:
    if _same_number(one, other):
        return True
    if not _same_amount(one, other):
        return False
    numbers = (one.number or "", other.number or "")
    if one.issue_date == other.issue_date:
        return digits_key(numbers[0]) == digits_key(numbers[1]) or day_key(one) == day_key(other)
    # On another date, JAN-26 and FEB-26 are two monthly bills, but 1719 and INV1719A are one.
    short, long = sorted([re.sub(r"[\W_]", "", number).casefold().lstrip("0") for number in numbers], key=len)
    before, found, after = long.partition(short)
    return bool(found) and not re.search(r"[1-9]", before) and not re.search(r"\d", after)
