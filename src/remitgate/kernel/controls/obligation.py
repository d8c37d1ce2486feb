from collections.abc import Iterator

from remitgate.kernel.case import Case
from remitgate.kernel.findings import Finding, Reason
from remitgate.kernel.guard import Control
from remitgate.kernel.owners import owner_of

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
    "The owner of this spending (cited; otherwise any controller) attests it, which also approves it.",
)


class Obligation(Control, frozen=True):
    """Behind every bill stands the vendor's own order, a contract, or the word of the spending's owner."""

    name = "obligation"
    link = "obligation"

    def on_bill(self, case: Case) -> Iterator[Finding]:
        bill, order, cited = case.bill, case.order, case.claim.order
        if case.vendor is None or bill.is_credit:
            return
        if order is not None:
            if order.vendor != case.vendor.id:
                yield ORDER_OF_ANOTHER_VENDOR(order.number, order.vendor)
            elif order.closed and bill.booking is None:
                yield ORDER_CLOSED(order.number)
        elif case.contract is None and bill.attested_by is None:
            if cited is not None:
                yield ORDER_UNKNOWN(cited)
            else:
                owner = owner_of(case)
                yield ATTESTATION_NEEDED(owner.name) if owner else ATTESTATION_NEEDED()
