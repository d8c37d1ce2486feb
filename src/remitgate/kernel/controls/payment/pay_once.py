from collections.abc import Iterator

from remitgate.kernel.banking.restores import is_possibly_paid
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.bills.notes import IN_DISPUTE
from remitgate.kernel.engine.findings import Finding, Reason
from remitgate.kernel.engine.policy import Control
from remitgate.kernel.engine.table import listed
from remitgate.kernel.payments.records import Payment

ALREADY_PAID = Reason(
    "already_paid",
    "deny",
    "Only {amount} of the bill is left: the payments cited, or one made elsewhere, cover the rest.",
    "If a payment's fate is unknown, ask the bank and record its answer. Never pay again to find out.",
)
POSSIBLY_PAID = Reason(
    "possibly_paid",
    "hold",
    "The journal lost entries in which this bill may have been paid.",
    "A controller checks the lost bank files, or the bank's executed and pending payments, then marks it as "
    "paid or clears it.",
)
PAID_UNREVIEWED = Reason(
    "paid_unreviewed",
    "hold",
    "The accounting system shows a part of this bill as paid, and nobody had approved it.",
    "A controller looks into that payment, and records that it is reviewed.",
)


class PayOnce(Control, frozen=True):
    """Payments of a bill never add up to more than the bill, whatever key a request comes under."""

    name = "pay_once"
    link = "settlement"
    essential = True

    retries_unknown: bool = False

    def on_bill(self, context: BillContext) -> Iterator[Finding]:
        """While the gap is open nothing leaves anyway."""
        books, bill = context.books, context.bill
        if books.restore and not books.gap and is_possibly_paid(books, bill):
            yield POSSIBLY_PAID()
        # A payment books its bill, which spares it some checks. One cent in the ledger must not do that.
        if bill.paid_elsewhere and any(by.startswith("ledger:") for by in listed(books.unreviewed, bill.id)):
            yield PAID_UNREVIEWED()

    def on_payment(self, context: BillContext, payment: Payment) -> Iterator[Finding]:
        bill, payments = context.bill, context.books.payments
        ignored = ("returned", "cancelled", "unknown") if self.retries_unknown else ("returned", "cancelled")
        earlier, left = [], context.owed - bill.paid_elsewhere - bill.discounted
        for id in bill.payments:
            if id != payment.id and payments[id].state not in ignored:
                earlier.append(id)
                left -= payments[id].share_of(bill.id)
        if payment.share_of(bill.id) > left:
            yield ALREADY_PAID(*earlier, amount=max(0, left))
        elif bill.dispute and payment.share_of(bill.id) > left - bill.disputed:
            yield IN_DISPUTE(bill.id, amount=bill.disputed)
