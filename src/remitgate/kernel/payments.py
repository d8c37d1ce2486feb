"""Payments, and the bank files that carry them."""

from typing import Literal

from remitgate.kernel.agents import ToolCall
from remitgate.kernel.findings import Finding
from remitgate.kernel.keys import derive_id
from remitgate.kernel.provenance import Origin
from remitgate.kernel.record import Record

PaymentState = Literal["requested", "reserved", "dispatched", "unknown", "settled", "returned", "cancelled"]

# A settled payment can still come back: banks return transfers days after booking them.
NEXT_STATES: dict[PaymentState, tuple[PaymentState, ...]] = {
    "requested": ("reserved", "cancelled"),
    "reserved": ("dispatched", "cancelled"),
    "dispatched": ("unknown", "settled", "returned"),
    "unknown": ("settled", "returned"),
    "settled": ("returned",),
    "returned": (),
    "cancelled": (),
}


class Allocation(Record, frozen=True):
    bill: str  # or, in a refund, the deposit
    amount: int  # positive for a credit note too, which lowers the payment


class Payment(Record, frozen=True):
    """Pays a bill, refunds deposits, or rests on its agent's mandate alone.

    While it is `requested` it waits on its findings. It then holds its agent's budget but not its bill.
    """

    id: str
    vendor: str  # empty for a refund, and for a payee who is not on file
    account: str | None  # never None once reserved
    paying_account: str
    amount: int
    currency: str
    requested_by: str
    bills: tuple[Allocation, ...] = ()
    credits: tuple[Allocation, ...] = ()
    state: PaymentState = "reserved"
    run: str | None = None
    at: int = 0
    reference: str | None = None  # what a payment with no bill is for
    payer: str | None = None  # whose deposits it refunds
    deposits: tuple[Allocation, ...] = ()
    findings: tuple[Finding, ...] = ()
    approved_by: str | None = None
    expires: int | None = None
    sent_day: int | None = None  # of an agent's, for its rolling budget
    origin: Origin = Origin()
    call: ToolCall | None = None  # the guarded tool that makes it
    result: str | None = None  # the digest of that tool's answer

    @property
    def is_void(self) -> bool:
        return self.state in ("returned", "cancelled")

    @property
    def asked_by_person(self) -> bool:
        return ":" not in self.requested_by  # as `Actor.id` spells it

    @property
    def rests_on_mandate(self) -> bool:
        return not self.bills and self.payer is None

    @property
    def payee(self) -> str | None:
        return self.vendor or self.account

    @property
    def returns_to_source(self) -> bool:
        return self.call is not None and (self.account or "").startswith("source:")

    @property
    def needs(self) -> str:
        """What its agent's mandate must list."""
        if self.call is not None:
            return self.call.tool
        return "payment.request" if self.bills else "refund.request" if self.payer else "payment.transfer"

    @property
    def rail(self) -> str | None:
        """What the outbox hands it to. With none, it waits for a bank file."""
        if self.call is not None:
            return f"tool:{self.call.server}"
        return "sandbox" if self.paying_account.startswith("sandbox:") else None

    @property
    def terms(self) -> str:
        """A digest of what a click binds."""
        return derive_id("T", self.vendor, str(self.account), str(self.amount), self.currency)

    def share_of(self, bill: str) -> int:
        return sum([allocation.amount for allocation in self.bills if allocation.bill == bill])


class Run(Record, frozen=True):
    """One bank file. Its bytes are stored under `digest`, so it can be written again exactly."""

    id: str
    format: str
    digest: str
    payments: tuple[str, ...]
    path: str
    at: int
    delivered: bool = False
