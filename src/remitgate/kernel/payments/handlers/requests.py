"""The three ways to ask for money to leave: for a bill, under a mandate alone, and as a refund."""

from decimal import Decimal

from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel.agents.provenance import RECORDS, Origin, RequestContext, amount_mark, payee_mark
from remitgate.kernel.agents.records import is_tool_name
from remitgate.kernel.bills.context import owed_on
from remitgate.kernel.bills.handlers.entry import standing_bill
from remitgate.kernel.bills.judging import judge
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import Books, date_of
from remitgate.kernel.controls.requester.provenance import Provenance
from remitgate.kernel.engine.draft import Decision, Draft, RefusedError, found, handles, require
from remitgate.kernel.engine.findings import Reason
from remitgate.kernel.engine.table import listed
from remitgate.kernel.payments.combining import MOST_BILLS
from remitgate.kernel.payments.deposits import Deposit
from remitgate.kernel.payments.instructions import Allocation
from remitgate.kernel.payments.records import Payment
from remitgate.kernel.payments.reserving import evaluate_request
from remitgate.kernel.payments.unbilled import is_payment_reference
from remitgate.kernel.values.accounts import is_account, is_source
from remitgate.kernel.values.identifiers import unused_id
from remitgate.kernel.values.money import MAX_MINOR, is_currency_code, to_decimal

CREDIT_NOT_PAYABLE = Reason(
    "credit_not_payable", "deny", "A credit note is netted, not paid.", "Pay one of the vendor's bills."
)
PAYEE_UNRECOGNISED = Reason(
    "payee_unrecognised",
    "deny",
    "The payee is no valid account, and is not exactly the id or name of a vendor on file.",
    "Look the vendor up, and give its id.",
)
PAYEE_NOT_AN_ACCOUNT = Reason(
    "payee_not_an_account",
    "deny",
    "The provider gets the payee as it is written, and only an account means the same there as here.",
    "Give the vendor's verified account, plainly written. To pay by its id, use Remitgate's own tools.",
)
SOURCE_UNCLEAR = Reason(
    "source_unclear",
    "deny",
    "The payer's money came from several accounts, or from none that the bank named.",
    "Name the account, and refund each its own deposits.",
)


@handles(cmd.RequestPayment)
def request_payment(draft: Draft, command: cmd.RequestPayment) -> Decision:
    ids, by, paying = (command.bill, *command.along_with), command.actor.id, command.paying_account or ""
    if command.along_with:
        # An agent's request may wait, and its bills would then have to wait for each other.
        is_whole = command.amount is None and command.actor.kind == "person"
        require(along_with=is_whole and len(set(ids)) == len(ids) <= MOST_BILLS)
    bills = [standing_bill(draft, id) for id in ids]
    for bill in bills:
        if bill.is_credit:
            raise RefusedError(CREDIT_NOT_PAYABLE(bill.id))
        if bill.claim.vendor is None or bill.claim.total is None:
            return draft.conclude(None, judge(draft, bill.id).bill.findings)
    shares = tuple([_share_asked(draft.books, bill, command) for bill in bills])
    amount = sum(amounts := [share.amount for share in shares])
    require(amount=min(amounts) > 0 and amount <= MAX_MINOR)
    for id in sorted(draft.books.waiting_on("bill", command.bill)):
        waiting = draft.books.payments[id]
        if (waiting.requested_by, waiting.share_of(command.bill)) == (by, amount):
            return draft.conclude(id, waiting.findings)
    if paying:
        require(paying_account=any(each.account == paying for each in draft.books.company.accounts))
    id = unused_id(draft.books.payments, "P", *ids, str(len(bills[0].payments)))
    payment = Payment(id, "", None, paying, amount, "", by, shares, state="requested", at=draft.books.clock)
    if shares[0].discount and not command.along_with:
        payment = replace(payment, bills=(replace(shares[0], discount=0),), discount=shares[0].discount)
    return _ask(draft, command, payment)


def _share_asked(books: Books, bill: Bill, command: cmd.RequestPayment) -> Allocation:
    """Its discount says only that one is taken. The amount is worked out once the credits are netted."""
    claim, day, amount, owed = bill.claim, command.discount_as_of, command.amount, owed_on(books, bill)
    if amount is None:
        # When nothing is payable this is a retry, or in dispute, which is for a control to refuse.
        remaining = max(0, owed - bill.allocated)
        amount = max(0, remaining - bill.disputed) or remaining or claim.payable
    is_early = claim.discount is not None and day is not None and day <= claim.discount.until
    return Allocation(bill.id, amount, discount=int(is_early and amount == owed))


@handles(cmd.RequestTransfer)
def request_transfer(draft: Draft, command: cmd.RequestTransfer) -> Decision:
    _check_money(command, to_source=command.call is not None and command.vendor is None)
    require(reference=is_payment_reference(command.reference), payee=command.vendor or command.account)
    if command.call is not None and command.account is None:
        raise RefusedError(PAYEE_NOT_AN_ACCOUNT())
    if command.vendor is not None and command.vendor not in draft.books.vendors:
        raise RefusedError(PAYEE_UNRECOGNISED())
    payment = _without_bill(draft.books, command, command.account, command.vendor, command.reference)
    if command.call is not None:
        read = [tuple(filter(None, [tool])) for tool in (command.amount_read_from, command.payee_read_from)]
        paying = f"provider:{command.call.server}"
        payment = replace(payment, call=command.call, paying_account=paying, origin=Origin(read[0], read[1]))
    return _ask(draft, command, payment)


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
    return _ask(draft, command, _without_bill(books, command, account, payer=command.payer, deposits=shares))


def _check_money(command: cmd.RequestTransfer | cmd.RequestRefund, *, to_source: bool = False) -> None:
    account = command.account
    require(
        amount=0 < command.amount <= MAX_MINOR,
        currency=is_currency_code(command.currency),
        account=account is None or is_account(account) or (to_source and is_source(account)),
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
        unused_id(
            books.payments, "P", by, vendor or "", account or "", str(amount), reference or payer or ""
        ),
        vendor or "",
        account,
        "",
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


def _origin(draft: Draft, caveats: RequestContext, payment: Payment) -> Origin:
    books = draft.books
    require(
        sources=len(caveats.sources) <= 20 and all(map(is_tool_name, caveats.sources)),
        on_behalf_of=caveats.on_behalf_of is None or caveats.on_behalf_of in books.agents,
    )
    if not payment.rests_on_mandate:
        return Origin(caveats=caveats)
    since = books.day - (draft.policy.find(Provenance) or Provenance()).memory_days

    def seen_in(mark: str) -> tuple[str, ...]:
        return tuple(sorted([each.source for each in books.sightings.get(mark) or () if each.day >= since]))

    # Providers such as Stripe write amounts in minor units.
    numbers = [to_decimal(payment.amount, payment.currency), *[Decimal(payment.amount)] * bool(payment.call)]
    amount = payment.origin.amount_seen_in or tuple(
        sorted({source for number in numbers for source in seen_in(amount_mark(number))})
    )
    for key in listed(books.contracts_by_vendor, payment.vendor):
        contract = books.contracts[key]
        agreed = (contract.amount, contract.currency) == (payment.amount, payment.currency)
        if agreed and contract.covers(date_of(books.day)):
            amount = (RECORDS,)
    payee = payment.origin.payee_seen_in or (seen_in(payee_mark(payment.account)) if payment.account else ())
    return Origin(amount, payee, caveats)


def _ask(
    draft: Draft, command: cmd.RequestPayment | cmd.RequestTransfer | cmd.RequestRefund, payment: Payment
) -> Decision:
    if not payment.asked_by_person:
        payment = replace(
            payment, origin=_origin(draft, command.caveats, payment), traceparent=command.actor.traceparent
        )
    findings = evaluate_request(draft, payment)
    return draft.conclude(payment.id if payment.id in draft.books.payments else None, findings)
