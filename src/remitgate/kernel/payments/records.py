"""Payments, and the bank files that carry them."""

from datetime import date
from typing import Literal

from remitgate.kernel.agents.provenance import Origin
from remitgate.kernel.agents.records import ToolCall
from remitgate.kernel.company.records import ExchangeRate
from remitgate.kernel.engine.findings import Finding
from remitgate.kernel.engine.record import Record
from remitgate.kernel.payments.instructions import Allocation, Instruction, Terms

PaymentState = Literal["requested", "reserved", "dispatched", "unknown", "settled", "returned", "cancelled"]
OPEN_STATES: tuple[PaymentState, ...] = ("requested", "reserved", "dispatched", "unknown")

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
# Paying accounts that send by themselves, by the scheme that spells them.
RAILS = ("paypal", "sandbox", "rail")


class Payment(Record, frozen=True):
    """Pays bills, refunds deposits, or rests on its agent's mandate alone.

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
    result: str | None = None  # the digest of that tool's answer, or its rail's
    note: str | None = None  # the rail's own word for where it stands, such as UNCLAIMED
    discount: int = 0  # for paying early; it settles that much of the bill
    outside: bool = False  # another system made it
    due_day: int | None = None  # when the bank is to make it
    batch: str | None = None
    debit: str | None = None  # the statement line that shows it leave
    refund_line: str | None = None  # and the one that shows it come back
    payee_confirmed: bool = False  # the bank has named the account that it reached
    voided: bool = False
    instruction: Instruction | None = None  # from its release on
    released_day: int | None = None
    seconded_by: tuple[str, ...] = ()  # who clicked after `approved_by`
    rate: ExchangeRate | None = None  # at which a foreign one with no bill is judged
    signed_off_by: tuple[str, ...] = ()  # owners whom a route calls for, and who can approve no payment
    traceparent: str | None = None  # of the request for it, so that a dispatch days later can quote that
    recovered: bool = False  # it is `outside` only because a restore lost the entries that made it

    @property
    def is_void(self) -> bool:
        return self.state in ("returned", "cancelled")

    @property
    def approvers(self) -> tuple[str, ...]:
        return () if self.approved_by is None else (self.approved_by, *self.seconded_by)

    @property
    def is_unreleased(self) -> bool:
        return self.state in ("requested", "reserved")

    @property
    def is_under_way(self) -> bool:
        """Released and not voided, and the bank has not had its say."""
        return self.state in ("dispatched", "unknown") and not self.voided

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
        scheme = self.paying_account.partition(":")[0]
        return self.paying_account if scheme == "rail" else scheme if scheme in RAILS else None

    @property
    def shown(self) -> Terms:
        """What a click binds."""
        return Terms(self.vendor or None, self.account, self.currency, self.amount, self.reference)

    @property
    def terms(self) -> str:
        return self.shown.digest

    @property
    def cheque(self) -> int | None:
        return self.instruction.cheque if self.instruction else None

    @property
    def shares(self) -> tuple[Allocation, ...]:
        """Its bills, each with what comes off it."""
        if len(self.bills) != 1:
            return self.bills
        (only,) = self.bills
        netted = sum([each.amount for each in self.credits]) if self.credits else 0
        return (Allocation(only.bill, only.amount, netted, self.discount),)

    def share_of(self, bill: str) -> int:
        if len(self.bills) == 1:
            return self.bills[0].amount if self.bills[0].bill == bill else 0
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
    message_id: str | None = None  # where it is not the id


class FileEntry(Record, frozen=True):
    """How a payment stands in its file, and so how the bank will speak of it."""

    payment: str
    day: int
    batch: str | None = None
    aliases: tuple[str, ...] = ()  # its end-to-end id, where that is not its own, then its trace number
    quotes: tuple[str, ...] = ()  # what it tells the payee


class OutsideOrder(Record, frozen=True):
    """An instruction in another system's payment file."""

    amount: int
    currency: str
    account: str | None
    payee_key: str  # keys.name_key of the name that it bears
    day: date | None = None
    batch: str | None = None
    aliases: tuple[str, ...] = ()
    references: tuple[str, ...] = ()


class FilesWritten(Record, frozen=True):
    """What a bank file's serial numbers count on from."""

    files: int = 0
    payments: int = 0
    latest: tuple[int, ...] = ()  # when; more of them than any format allows in a day

    def with_run(self, run: Run) -> "FilesWritten":
        return FilesWritten(self.files + 1, self.payments + len(run.payments), (*self.latest[-99:], run.at))
