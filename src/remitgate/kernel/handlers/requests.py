"""The three ways to ask for money to leave: for a bill, under a mandate alone, and as a refund."""

from itertools import count

from remitgate.kernel import commands as cmd
from remitgate.kernel.accounts import is_account
from remitgate.kernel.books import Books
from remitgate.kernel.claim import is_reference
from remitgate.kernel.deposits import Deposit
from remitgate.kernel.draft import Decision, Draft, RefusedError, found, handles, require
from remitgate.kernel.findings import Reason
from remitgate.kernel.handlers.bills import standing_bill
from remitgate.kernel.judging import judge
from remitgate.kernel.keys import derive_id
from remitgate.kernel.money import MAX_MINOR, is_currency_code
from remitgate.kernel.payments import Allocation, Payment
from remitgate.kernel.reserving import paying_account, weigh
from remitgate.kernel.table import listed

KEY_REUSED = Reason(
    "key_reused", "deny", "That idempotency key was used for another request.", "Use a new key for a new one."
)
CREDIT_NOT_PAYABLE = Reason(
    "credit_not_payable", "deny", "A credit note is netted, not paid.", "Pay one of the vendor's bills."
)
SOURCE_UNCLEAR = Reason(
    "source_unclear",
    "deny",
    "The payer's money came from several accounts, or from none that the bank named.",
    "Name the account, and refund each its own deposits.",
)


@handles(cmd.RequestPayment)
def request_payment(draft: Draft, command: cmd.RequestPayment) -> Decision:
    bill, by = standing_bill(draft, command.bill), command.actor.id
    if bill.is_credit:
        raise RefusedError(CREDIT_NOT_PAYABLE(bill.id))
    # A repeated request is recognised before its contents are judged.
    for id in bill.payments if command.key is not None else ():
        earlier = draft.books.payments[id]
        if (earlier.key, earlier.requested_by) == (command.key, by):
            if command.amount not in (None, earlier.share_of(bill.id)):
                raise RefusedError(KEY_REUSED(id), subject=id)
            return draft.conclude(id)
    if bill.claim.vendor is None or bill.claim.total is None:
        return draft.conclude(None, judge(draft, bill.id).bill.findings)
    # When nothing remains this is a retry, which is for a control to refuse.
    amount = command.amount if command.amount is not None else max(0, bill.remaining) or bill.claim.payable
    require(amount=0 < amount <= MAX_MINOR, key=len(command.key or "") <= 200)
    for id in sorted(draft.books.waiting.get(f"bill|{bill.id}") or ()):
        waiting = draft.books.payments[id]
        if (waiting.requested_by, waiting.share_of(bill.id)) == (by, amount):
            return draft.conclude(id, waiting.findings)
    id = _unused_id(draft.books, bill.id, str(len(bill.payments)))
    shares = (Allocation(bill.id, amount),)
    at = draft.books.clock
    return _ask(
        draft, Payment(id, "", None, "", amount, "", by, shares, key=command.key, state="requested", at=at)
    )


@handles(cmd.RequestTransfer)
def request_transfer(draft: Draft, command: cmd.RequestTransfer) -> Decision:
    _check_money(command)
    require(reference=is_reference(command.reference), payee=command.vendor or command.account)
    if command.vendor is not None:
        found(draft.books.vendors.get(command.vendor), "vendor")
    return _ask(
        draft, _without_bill(draft.books, command, command.account, command.vendor, command.reference)
    )


@handles(cmd.RequestRefund)
def request_refund(draft: Draft, command: cmd.RequestRefund) -> Decision:
    _check_money(command)
    books = draft.books
    ids = found(listed(books.deposits_by_payer, command.payer) or None, "payer")
    deposits = [each for id in ids if (each := books.deposits[id]).currency == command.currency]
    sources = {each.account for each in deposits if each.left} or {each.account for each in deposits}
    account = command.account or (sources.pop() if len(sources) == 1 else None)
    if account is None:
        raise RefusedError(SOURCE_UNCLEAR())
    shares = _shares(deposits, account, command.amount)
    return _ask(draft, _without_bill(books, command, account, payer=command.payer, deposits=shares))


def _check_money(command: cmd.RequestTransfer | cmd.RequestRefund) -> None:
    require(
        amount=0 < command.amount <= MAX_MINOR,
        currency=is_currency_code(command.currency),
        account=command.account is None or is_account(command.account),
    )


def _without_bill(
    books: Books,
    command: cmd.RequestTransfer | cmd.RequestRefund,
    account: str | None,
    vendor: str | None = None,
    reference: str | None = None,
    payer: str | None = None,
    deposits: tuple[Allocation, ...] = (),
) -> Payment:
    by, amount, currency = command.actor.id, command.amount, command.currency
    return Payment(
        _unused_id(books, by, vendor or "", account or "", str(amount), reference or payer or ""),
        vendor or "",
        account,
        paying_account(books, currency),
        amount,
        currency,
        by,
        state="requested",
        at=books.clock,
        reference=reference,
        payer=payer,
        deposits=deposits,
    )


def _shares(deposits: list[Deposit], account: str, amount: int) -> tuple[Allocation, ...]:
    """That account's own money first, oldest first. Whether the rest may be used is for a control."""
    shares = []
    for deposit in sorted(deposits, key=lambda each: (each.account != account, each.at, each.id)):
        if (share := min(amount, deposit.left)) > 0:
            shares.append(Allocation(deposit.id, share))
            amount -= share
    return tuple(shares)


def _unused_id(books: Books, *parts: str) -> str:
    ids = (derive_id("P", *parts, str(attempt)) for attempt in count())
    return next(id for id in ids if id not in books.payments)


def _ask(draft: Draft, payment: Payment) -> Decision:
    findings = weigh(draft, payment)
    return draft.conclude(payment.id if payment.id in draft.books.payments else None, findings)
