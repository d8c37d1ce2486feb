"""The double-entry ledger, derived from events. A correction is a new entry, never an edit."""

from typing import NamedTuple

from remitgate.kernel import events as ev
from remitgate.kernel.bills import Bill
from remitgate.kernel.books import Books
from remitgate.kernel.coding import Coding, Share, apportion
from remitgate.kernel.payments import Payment, PaymentState
from remitgate.kernel.proposals import LedgerEntry, Proposal

# Where a payment's money stands once it has left. Before dispatch, and after a return, it is still owed.
_PLACES: dict[PaymentState, str] = {"dispatched": "in_transit", "unknown": "in_transit", "settled": "bank"}


class Posting(NamedTuple):
    account: str
    amount: int  # a debit is positive
    currency: str
    record: str
    department: str | None = None


def postings(books: Books, event: ev.Event) -> list[Posting]:
    """For an event about to be applied to `books`. They sum to zero."""
    match event:
        case ev.BillBooked(bill=id):
            lines = _booking(books.bills[id], books.codings.get(id), +1)
        case ev.BillUnbooked(bill=id):
            lines = _booking(books.bills[id], books.codings.get(id), -1)
        case ev.BillCoded(bill=id, coding=coding) if books.bills[id].booking and not books.bills[id].imported:
            lines = [
                *_costs(books.bills[id], books.codings.get(id), -1),
                *_costs(books.bills[id], coding, +1),
            ]
        case ev.BillPaidElsewhere(bill=id, amount=amount):
            bill = books.bills[id]
            paid = -amount if bill.is_credit else amount
            lines = _transfer("payables", "paid_elsewhere", paid, bill.claim.currency, id)
        case ev.PaymentMoved(payment=id, state=state):
            payment = books.payments[id]
            owed = _owed_as(payment)
            places = _PLACES | {"settled": f"provider:{payment.call.server}"} if payment.call else _PLACES
            before, after = places.get(payment.state, owed), places.get(state, owed)
            lines = _transfer(before, after, payment.amount, payment.currency, id)
        case ev.DepositSet(deposit=deposit):
            amount = -deposit.amount if deposit.bounced else deposit.amount
            lines = _transfer("bank", "customer_deposits", amount, deposit.currency, deposit.id)
        case ev.ProposalSet(proposal=Proposal(state="done", entry=LedgerEntry() as entry, id=id)):
            lines = [Posting(line.account, line.amount, entry.currency, id) for line in entry.lines]
        case _:
            lines = []
    return [line for line in lines if line.amount]


def _owed_as(payment: Payment) -> str:
    return "payables" if payment.bills else "agent_spending" if payment.payer is None else "customer_deposits"


def _transfer(debit: str, credit: str, amount: int, currency: str, record: str) -> list[Posting]:
    if debit == credit:
        return []
    return [Posting(debit, amount, currency, record), Posting(credit, -amount, currency, record)]


def cost_of(bill: Bill) -> int:
    """What is due before tax. A deposit's share of the tax was booked with the deposit."""
    claim = bill.claim
    return claim.payable - min(max(claim.tax or 0, 0), claim.total or 0) * claim.payable // (claim.total or 1)


def _booking(bill: Bill, coding: Coding | None, sign: int) -> list[Posting]:
    claim, signed = bill.claim, -sign if bill.is_credit else sign
    if bill.imported:
        return _transfer("opening_balance", "payables", signed * claim.payable, claim.currency, bill.id)
    amounts = {"input_tax": claim.payable - cost_of(bill), "payables": -claim.payable}
    others = [
        Posting(account, signed * amount, claim.currency, bill.id) for account, amount in amounts.items()
    ]
    return [*_costs(bill, coding, sign), *others]


def _costs(bill: Bill, coding: Coding | None, sign: int) -> list[Posting]:
    shares, signed = coding.shares if coding else (Share("expenses"),), -sign if bill.is_credit else sign
    parts = apportion(cost_of(bill), [share.weight for share in shares])
    return [
        Posting(share.account, signed * part, bill.claim.currency, bill.id, share.department)
        for share, part in zip(shares, parts, strict=True)
    ]
