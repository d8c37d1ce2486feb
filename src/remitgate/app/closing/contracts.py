"""Periods of contracts that had begun by a day, and for which no bill has come."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from fractions import Fraction

from msgspec.structs import replace

from remitgate.app.closing.bills import is_for_a_whole_period, service_of
from remitgate.app.closing.costs import Cost, days_of, elapsed, in_words, parts_of, scaled
from remitgate.app.closing.period import Position
from remitgate.kernel.accounting.prepaid import month_end
from remitgate.kernel.bills.claim import Period
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.bills.judging import booking_of
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import Books
from remitgate.kernel.purchasing.records import Contract
from remitgate.kernel.purchasing.recurring import claim_for, periods_between, recurring_id
from remitgate.kernel.values.identifiers import order_key

# A contract that comes on file later than this after the cut-over was paid some other way until then.
_LOOK_BACK = timedelta(92)


def contract_costs(position: Position, books: Books, included: tuple[str, ...]) -> Iterator[Cost]:
    """In `books`, every bill that counts is booked."""
    bills: dict[str, list[BillContext]] = {}
    for bill in map(books.bills.__getitem__, position.contract_bill_ids()):
        if bill.booking and (bill.claim.vendor or "") in books.contracts_by_vendor:
            context = BillContext(books, bill)
            if context.contract and is_for_a_whole_period(context):
                bills.setdefault(order_key(context.contract.number), []).append(context)
    for key, contract in sorted(books.contracts.items()):
        own = sorted(bills.get(key, []), key=lambda each: (each.billed_day, each.bill.id))
        billed, since = set(_periods_billed(contract, own)), _first_day_known(position, key)
        last = min(position.day, contract.end or date.max)
        for period in periods_between(contract, since, last) if since <= last else ():
            if period.start not in billed:
                cost = _estimate(books, contract, period, last, own[-1].bill if own else None)
                why = _why_not(books, contract, period, since, has_bills=bool(own))
                yield (
                    cost._replace(left_out=why[0], reason=why[1])
                    if why and cost.source not in included
                    else cost
                )


def _first_day_known(position: Position, key: str) -> date:
    """From when these books would have had the contract's bills."""
    cutover, on_file = position.books.company.cutover, position.contracts_since[key]
    month = position.day.replace(day=1)
    return max(cutover, min(month, on_file - _LOOK_BACK)) if cutover else min(month, on_file)


def _periods_billed(contract: Contract, bills: Iterable[BillContext]) -> Iterator[int]:
    """A bill covers the period in which its service begins, and others that it runs through the middle of."""
    for context in bills:
        first, last = _months_prepaid(context) or service_of(context) or (context.billed_day,) * 2
        periods = list(periods_between(contract, first, last))
        spans = [days_of(contract, each) for each in periods]
        whole = [
            each.start
            for each, (start, end) in zip(periods, spans, strict=True)
            if first <= start + (end - start) / 2 <= last
        ]
        yield from whole or [contract.period_of(first).start]


def _months_prepaid(context: BillContext) -> Period | None:
    """Their releases bear the cost, though the bill states no days and is dated before them."""
    coding = context.books.codings.get(context.bill.id)
    if context.claim.service_period or not (coding and coding.prepaid):
        return None
    return coding.prepaid.first, month_end(coding.prepaid.first, coding.prepaid.months - 1)


def _estimate(books: Books, contract: Contract, period: range, day: date, latest: Bill | None) -> Cost:
    """Its accounts and its share of tax are those of the latest bill."""
    if latest and latest.claim.payable and not latest.imported:
        size = Fraction(1) if contract.is_ceiling else Fraction(contract.amount, latest.claim.payable)
        parts = scaled(parts_of(books, latest), size)
    else:
        total = latest.claim.payable if latest and contract.is_ceiling else contract.amount
        bill = Bill("", replace(claim_for(contract, period), total=total), (), 0)
        parts = parts_of(books, replace(bill, booking=booking_of(BillContext(books, bill))))
    days = days_of(contract, period)
    share = elapsed(days, day)
    reason = f"No bill has come for {in_words(days, share)}."
    if contract.is_ceiling:
        reason += (
            f" Estimated at {latest.claim.number}, the latest." if latest else " At the contract's ceiling."
        )
    source = f"{contract.number}@{days[0]:%Y-%m}"
    return Cost("contract", source, contract.vendor, None, contract.currency, scaled(parts, share), reason)


def _why_not(
    books: Books, contract: Contract, period: range, since: date, *, has_bills: bool
) -> tuple[str, str] | None:
    if max(contract.first_day(period), contract.start) < since:
        return (
            "before_cutover",
            f"The period began before {since}, and may have been billed in the old books.",
        )
    if (made := books.bills.get(recurring_id(contract, period))) and made.rejected:
        return "rejected", f"The bill that was made for the period, {made.id}, is rejected."
    if contract.is_ceiling and not has_bills:
        return "no_amount", "The contract gives only a ceiling, and there is no bill to estimate from."
    return None
