from collections.abc import Iterator

from msgspec.structs import replace

from remitgate.kernel.banking.unmatched_debits import suspect_keys
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.books import Books, day_number, quoted_bill_key, sent_key
from remitgate.kernel.engine.findings import Finding, Reason
from remitgate.kernel.engine.policy import Control
from remitgate.kernel.engine.table import listed
from remitgate.kernel.payments.records import Payment

DEBIT_UNEXPLAINED = Reason(
    "debit_unexplained",
    "hold",
    "The debit cited may have paid this bill already.",
    "Explain the debit, or waive the finding if it plainly is something else.",
    waivable=True,
)
VENDOR_FROZEN = Reason(
    "vendor_frozen",
    "hold",
    "Money meant for this vendor went astray, and its payments are frozen.",
    "Once its account is beyond doubt, a controller lifts the freeze of the case cited.",
)
PAYEE_NAME_DIFFERS = Reason(
    "payee_name_differs",
    "escalate",
    "The bank holds the account cited under another name than the one sent.",
    "Call the vendor on the number on file, and record the holder's name.",
    waivable=True,
)

PAID_BY_OTHER_SYSTEM = Reason(
    "paid_by_other_system",
    "escalate",
    "The payment cited, from a screened file, has this bill's number or amount, and was not set against it.",
    "If that was for this bill, mark it as paid. Otherwise waive the finding.",
    waivable=True,
)

ACCOUNT_REFUSED = Reason(
    "account_refused",
    "escalate",
    "The bank returned the payment cited, because this account is closed, blocked or wrong.",
    "Call the vendor on the number on file, and verify its new account. If it says that this one works, "
    "waive the finding on a bill, or approve a payment that has no bill.",
    waivable=True,
)
RETURNED_BEFORE = Reason(
    "returned_before",
    "note",
    "An earlier payment of this bill to the same account came back, or went astray.",
)

_MOST_CITED = 10


class Reconciliation(Control, frozen=True):
    """What the bank has reported holds the bills that it puts in doubt."""

    name = "reconciliation"
    link = "settlement"

    def on_bill(self, context: BillContext) -> Iterator[Finding]:
        books = context.books
        is_quiet = not (books.suspects or books.frozen or books.doubted_names or books.payment_aliases)
        if not (is_quiet or context.bill.is_credit):
            yield from self._check(books, context)
        if (context.bill.payments or books.refused_accounts) and context.bill.is_live and context.is_transfer:
            yield from _after_returns(books, context)

    def on_transfer(self, books: Books, payment: Payment) -> Iterator[Finding]:
        if payment.bills:
            return
        if payment.vendor in books.frozen:
            yield VENDOR_FROZEN(*books.frozen[payment.vendor])
        # Reserving a payment lifts the refusal, so one that is reserved was approved before the return.
        is_unwarned = payment.state == "reserved" or (payment.state == "requested" and not payment.approvers)
        if is_unwarned and (returned := books.refused_accounts.get(payment.account or "")):
            yield replace(ACCOUNT_REFUSED(returned), waivable=False)

    def _check(self, books: Books, context: BillContext) -> Iterator[Finding]:
        if cases := listed(books.frozen, context.claim.vendor or ""):
            yield VENDOR_FROZEN(*cases)
        if context.account is not None and context.account in books.doubted_names:
            yield PAYEE_NAME_DIFFERS(context.account)
        if lines := {id for key in suspect_keys(context.bill) for id in books.suspects.get(key) or ()}:
            yield DEBIT_UNEXPLAINED(*sorted(lines)[:_MOST_CITED])
        if not context.bill.sent and (payments := paid_outside(books, context)):
            yield PAID_BY_OTHER_SYSTEM(*payments[:_MOST_CITED])


def _after_returns(books: Books, context: BillContext) -> Iterator[Finding]:
    if refused := books.refused_accounts.get(context.account or ""):
        yield ACCOUNT_REFUSED(refused)
    earlier = [books.payments[id] for id in context.bill.payments]
    if returned := [
        each.id
        for each in earlier
        if (each.state, each.account, each.voided) == ("returned", context.account, False)
    ]:
        yield RETURNED_BEFORE(*returned[-_MOST_CITED:])


def paid_outside(books: Books, context: BillContext) -> list[str]:
    """One with money that went to no bill: it quotes the number, or has the amount and a date that fits."""
    claim, aliases = context.claim, books.payment_aliases
    issued = day_number(claim.issue_date) if claim.issue_date else 0
    amounts = {claim.payable, claim.payable - claim.withheld}
    amounts |= {context.owed, context.owed - claim.discount_on(context.owed)}
    quoting = {id for each in amounts for id in listed(aliases, quoted_bill_key(claim.number or "", each))}
    alike = {id for each in amounts for id in listed(aliases, sent_key(context.account, each))}
    # A transfer for several bills has the amount of none.
    quoting.update(listed(aliases, quoted_bill_key(claim.number or "", None)))
    return [
        each.id
        for each in [books.payments[id] for id in sorted(quoting | alike)]
        if each.outside
        and not each.is_void
        and each.amount > sum([share.amount for share in each.bills])
        and (each.vendor, each.currency) == (claim.vendor, claim.currency)
        and (each.id in quoting or (not each.bills and (each.due_day or 0) >= issued))
    ]
