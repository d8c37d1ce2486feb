"""Bills that are made from a contract, such as rent, because no invoice comes."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal

from remitgate.kernel.bills.claim import Claim
from remitgate.kernel.bills.context import NO_CONTRACT, BillContext
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import Books, amount_keys, date_of, month_key
from remitgate.kernel.engine.table import listed
from remitgate.kernel.purchasing.records import Contract, month_of
from remitgate.kernel.values.identifiers import derive_id, order_key

LEAD = timedelta(10)  # time to approve and pay before the period begins
# An invoice that does not name its period may be dated this long before or after it.
_DRIFT = timedelta(31)
_DAY = timedelta(1)

Standing = Literal["due", "made", "invoiced", "invoice_expected", "not_yet", "not_covered"]


def recurring_id(contract: Contract, period: range) -> str:
    """One for each period, so a bill that was rejected or corrected is never made again."""
    return _id_for(contract.number, period.start)


def _id_for(contract: str, month: int) -> str:
    return derive_id("B", "recurring", order_key(contract), str(month))


def is_made_from_contract(bill: Bill) -> bool:
    claim = bill.claim
    if claim.contract is None or claim.period_start is None:
        return False
    return bill.id == _id_for(claim.contract, month_of(claim.period_start))


def claim_for(contract: Contract, period: range) -> Claim:
    day = max(contract.first_day(period), contract.start)
    return Claim(
        contract.currency,
        vendor=contract.vendor,
        number=f"{contract.number[:32]}-{day:%Y-%m}",
        issue_date=day,
        due_date=day,
        total=contract.amount,
        contract=contract.number,
        period_start=day,
    )


def periods_between(contract: Contract, first: date, last: date) -> Iterator[range]:
    if last >= contract.start:
        starts = range(contract.period_of(first).start, contract.period_of(last).stop, contract.months)
        yield from (range(start, start + contract.months) for start in starts)


def standing_of(books: Books, contract: Contract, period: range) -> Standing:
    """Only a period that is `due` gets a bill."""
    if recurring_id(contract, period) in books.bills:
        return "made"
    first, last, today = (
        max(contract.first_day(period), contract.start),
        _last_day(contract, period),
        date_of(books.day),
    )
    if not contract.recurs or contract.recurs_from is None:
        return "not_covered"
    # What a part of a period costs, only the contract's own words say.
    if first < max(contract.recurs_from, books.company.cutover or date.min) or not contract.covers(last):
        return "not_covered"
    if _is_invoiced(books, contract, period):
        return "invoiced"
    if today + LEAD < first:
        return "not_yet"
    before = range(period.start - contract.months, period.start)
    return "invoice_expected" if today <= last and _is_invoiced(books, contract, before) else "due"


def made_for_the_same(context: BillContext) -> list[Bill]:
    """For an invoice, the recurring bills that it may repeat, whichever contract it seems to fall under."""
    books, day, bills = context.books, context.billed_day, []
    for key in listed(books.contracts_by_vendor, context.claim.vendor or ""):
        contract = books.contracts[key]
        for period, id in _recurring_near(contract, day):
            made = books.bills.get(id)
            if (
                made
                and not made.rejected
                and made.id != context.bill.id
                and _may_be_for(context, contract, period)
            ):
                bills.append(made)
    return bills


def invoiced_for_the_same(context: BillContext) -> list[Bill]:
    """For a recurring bill, the booked invoices that it may repeat."""
    contract = context.contract
    if contract is None or contract.recurs_from is None:
        return []
    period = contract.period_of(context.billed_day)
    if context.bill.id != recurring_id(contract, period):
        return []
    near = _invoices_near(context.books, contract, period)
    return [each.bill for each in near if each.bill.booking and _may_be_for(each, contract, period)]


@lru_cache(maxsize=256)
def _recurring_near(contract: Contract, day: date) -> tuple[tuple[range, str], ...]:
    """The periods that an invoice of this day may be for, each with the id that its bill would have."""
    if contract.recurs_from is None:
        return ()
    periods = periods_between(contract, _shifted(day, -_DRIFT), _shifted(day, _DRIFT))
    return tuple([(period, recurring_id(contract, period)) for period in periods])


def _may_be_for(invoice: BillContext, contract: Contract, period: range) -> bool:
    claim, day = invoice.claim, invoice.billed_day
    if claim.kind != "invoice" or claim.cited_orders or 0 < invoice.payable <= invoice.credited:
        return False
    if claim.contract == NO_CONTRACT or invoice.bill.is_prepayment or _is_for_another(invoice, contract):
        return False
    drift = timedelta() if claim.period_start else _DRIFT
    return contract.first_day(period) - drift <= day <= _last_day(contract, period) + drift


def _is_for_another(invoice: BillContext, contract: Contract) -> bool:
    """It cites another of the vendor's contracts, or has that one's very amount."""
    other = invoice.contract
    if other is None or other.number == contract.number:
        return False
    is_cited = order_key(invoice.claim.contract or "") == order_key(other.number)
    return is_cited or invoice.payable == other.amount != contract.amount


def _is_invoiced(books: Books, contract: Contract, period: range) -> bool:
    """A small invoice that nobody has approved is for something else, and must not hold up the rent."""
    return any(
        contract.first_day(period) <= each.billed_day <= _last_day(contract, period)
        and _may_be_for(each, contract, period)
        and (
            2 * each.payable >= contract.amount
            or (each.bill.booking is not None and each.contract is not None)
        )
        for each in _invoices_near(books, contract, period)
    )


def _invoices_near(books: Books, contract: Contract, period: range) -> list[BillContext]:
    first, last = contract.first_day(period) - _DRIFT, _last_day(contract, period) + _DRIFT
    periods = list(periods_between(contract, first, last))
    ids = {
        *books.live_bills_of(contract.vendor),
        # One with no date of its own is in no month.
        *[id for key in amount_keys(claim_for(contract, period)) for id in books.bills_alike(key)],
        *[id for each in periods for id in listed(books.periods, contract.period_key(each))],
    }
    for month in range(period.start - 2, period.stop + 3):
        ids.update(listed(books.bill_index, month_key(contract.vendor, month)))
    ids -= {recurring_id(contract, each) for each in periods}
    return [BillContext(books, books.bills[id]) for id in sorted(ids)]


def _last_day(contract: Contract, period: range) -> date:
    return contract.first_day(range(period.stop, period.stop)) - _DAY


def _shifted(day: date, by: timedelta) -> date:
    """A stranger's date can lie at the calendar's very edge."""
    return min(max(day, date(2, 1, 1)), date(9900, 1, 1)) + by
