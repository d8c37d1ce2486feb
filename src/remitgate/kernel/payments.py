"""Payments, and the bank files that carry them."""

from typing import Literal

from remitgate.kernel.record import Record

PaymentState = Literal["reserved", "dispatched", "unknown", "settled", "returned", "cancelled"]

# A settled payment can still come back: banks return transfers days after booking them.
NEXT_STATES: dict[PaymentState, tuple[PaymentState, ...]] = {
    "reserved": ("dispatched", "cancelled"),
    "dispatched": ("unknown", "settled", "returned"),
    "unknown": ("settled", "returned"),
    "settled": ("returned",),
    "returned": (),
    "cancelled": (),
}


class Allocation(Record, frozen=True):
    bill: str
    amount: int  # positive for a credit note too, which lowers the payment


class Payment(Record, frozen=True):
    id: str
    vendor: str
    account: str | None  # never None once reserved
    paying_account: str
    amount: int
    currency: str
    requested_by: str
    bills: tuple[Allocation, ...] = ()
    credits: tuple[Allocation, ...] = ()
    key: str | None = None  # the requester's idempotency key
    state: PaymentState = "reserved"
    run: str | None = None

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
