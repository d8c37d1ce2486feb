from collections.abc import Iterator

from remitgate.kernel.bills.allocation.dividing import STRAY_LINES
from remitgate.kernel.bills.allocation.prepayments import open_amount
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.company.owners import owner_of
from remitgate.kernel.engine.findings import Finding, Reason
from remitgate.kernel.engine.policy import Control
from remitgate.kernel.purchasing.grants import beyond_grants

ORDER_UNKNOWN = Reason(
    "order_unknown",
    "hold",
    "The bill cites an order that is not on file.",
    "Import the order, or correct the bill's order number.",
)
ORDER_OF_ANOTHER_VENDOR = Reason(
    "order_of_another_vendor",
    "escalate",
    "The order that the bill cites was placed with another vendor.",
    "Correct the bill's order or vendor, or reject it.",
)
ORDER_CLOSED = Reason(
    "order_closed", "escalate", "The order is closed.", "Reopen the order, or reject the bill."
)
ATTESTATION_NEEDED = Reason(
    "attestation_needed",
    "escalate",
    "No order or contract stands behind this bill.",
    "Whoever owns this spending approves it. With no owner, a controller approves it as owed.",
    variants={"part": "No order stands behind {amount} of this bill."},
)
LINE_NOT_ON_ORDER = Reason(
    STRAY_LINES,
    "escalate",
    "Lines worth {amount} before tax are not on the order.",
    "If they are extras such as freight, the owner of this spending approves them. If they are the order's "
    "under other names, waive this finding. Otherwise dispute them.",
    waivable=True,
)
ALLOCATION_NEEDED = Reason(
    "allocation_needed",
    "escalate",
    "The bill is for part of several orders, and neither its lines nor its amount say how much of each.",
    "Allocate it to its orders.",
)


class Obligation(Control, frozen=True):
    """Behind every bill stands the vendor's own order, a contract, or the word of the spending's owner."""

    name = "obligation"
    link = "obligation"

    def on_bill(self, context: BillContext) -> Iterator[Finding]:
        bill, claim = context.bill, context.claim
        if context.vendor is None or bill.is_credit:
            return
        for number in claim.cited_orders:
            if (order := context.books.order(number)) is None:
                # An imported bill is attested, and may cite an order that was closed before the import.
                if bill.attested_by is None or claim.orders:
                    yield ORDER_UNKNOWN(number)
            elif order.vendor != context.vendor.id:
                yield ORDER_OF_ANOTHER_VENDOR(order.number, order.vendor)
            elif order.closed and (bill.booking is None or _is_still_ahead(context)):
                yield ORDER_CLOSED(order.number)
        for agreed in (*context.orders, context.contract):
            if agreed is not None and agreed.source:
                yield from beyond_grants(context)
                break
        division = context.allocated.division
        if division.basis == "guess" and bill.booking is None:
            yield ALLOCATION_NEEDED(*[each.number for each in context.orders])
        if (context.orders and not division.unbacked) or not context.needs_attesting:
            return
        cites = (owner.name,) if (owner := owner_of(context)) else ()
        if division.stray:
            yield LINE_NOT_ON_ORDER(*[each.number for each in context.orders], amount=division.stray)
        elif claim.cited_orders:
            yield ATTESTATION_NEEDED(*cites, amount=division.unbacked, variant="part")
        else:
            yield ATTESTATION_NEEDED(*cites)


def _is_still_ahead(context: BillContext) -> bool:
    """A prepayment is not sent for goods that will no longer come."""
    bill = context.bill
    return bill.is_prepayment and open_amount(context.books, bill) > bill.disputed
