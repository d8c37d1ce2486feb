"""Commands: what someone asks for. Each carries its actor and time, and declares who may send it."""

from decimal import Decimal
from typing import ClassVar, Literal

from remitgate.kernel.agents import Mandate, ToolCall
from remitgate.kernel.claim import Claim
from remitgate.kernel.coding import Coding, CodingRule, LedgerAccount, Share
from remitgate.kernel.company import Actor, Company, Document, OwnerRule, Person, Role
from remitgate.kernel.deposits import Deposit
from remitgate.kernel.idempotency import Once
from remitgate.kernel.obligations import Contract, Order, Receipt
from remitgate.kernel.payments import Run
from remitgate.kernel.proposals import LedgerEntry
from remitgate.kernel.provenance import Caveats
from remitgate.kernel.record import Record
from remitgate.kernel.vendors import Channel, Contacts, VendorAccount, VendorDetails

_BOOKKEEPERS: tuple[Role, ...] = ("clerk", "controller")
_DECIDERS: tuple[Role, ...] = ("approver", "controller")
_STAFF: tuple[Role, ...] = ("clerk", "owner", "approver", "controller")


class _Repeatable(Record, frozen=True, kw_only=True):
    once: Once | None = None


class Command(_Repeatable, frozen=True, tag=True):
    actor: Actor
    at: int  # seconds since 1970

    capability: ClassVar[str]
    roles: ClassVar[tuple[Role, ...]] = ("controller",)
    # Kinds of actor, other than people, that may send it.
    open_to: ClassVar[tuple[str, ...]] = ()

    @property
    def needs(self) -> str | None:
        """What an agent's mandate must list."""
        return self.capability


class OpenCompany(Command, frozen=True):
    capability = "company.open"
    company: Company
    policy: str
    public_key: str


class ChangeCompany(Command, frozen=True):
    capability = "company.change"
    company: Company


class SetPerson(Command, frozen=True):
    capability = "people.manage"
    person: Person


class SetOwners(Command, frozen=True):
    capability = "people.manage"
    rules: tuple[OwnerRule, ...]


class ActivatePolicy(Command, frozen=True):
    capability = "policy.approve"
    tables: str  # JSON; a control left out starts at its default
    struck: str | None = None  # the digest of what Strike found, as the approver saw it
    reason: str | None = None  # for accepting what it opens


class ConfirmClock(Command, frozen=True):
    capability = "clock.confirm"


class PassTime(Command, frozen=True):
    capability = "clock.pass"
    open_to = ("system",)


class RotateKey(Command, frozen=True):
    capability = "journal.rotate_key"
    public_key: str


class ReportGap(Command, frozen=True):
    capability = "journal.report_gap"
    open_to = ("system",)
    cause: str


class ReconcileGap(Command, frozen=True):
    capability = "journal.reconcile_gap"
    reason: str


class PutVendor(Command, frozen=True):
    """A person's import or entry. Empty accounts or contacts leave those on file as they are."""

    capability = "vendor.import"
    roles = _BOOKKEEPERS
    vendor: str
    details: VendorDetails
    accounts: tuple[VendorAccount, ...] = ()
    contacts: Contacts = Contacts()


class RequestChange(Command, frozen=True):
    """With `name`, and an id that is not on file, it proposes a new vendor."""

    capability = "vendor.request_change"
    roles = _STAFF
    open_to = ("agent", "mailroom")
    vendor: str
    account: VendorAccount | None = None
    keeps_accounts: bool = False
    contacts: Contacts | None = None
    name: str | None = None


class VerifyChange(Command, frozen=True):
    capability = "account.verify"
    roles = _STAFF
    change: str
    channel: Channel
    number: str
    independent_source: str | None = None
    holder: str | None = None  # the account's name at the bank
    keeps_accounts: bool = False  # the vendor said that the accounts on file stay in use


class RejectChange(Command, frozen=True):
    capability = "account.verify"
    roles = _STAFF
    change: str
    reason: str


class PutOrder(Command, frozen=True):
    """Adds an order or revises it. Lines left out stay as they are; a quantity of 0 cancels one."""

    capability = "order.put"
    roles = ("clerk", "owner", "controller")
    order: Order


class CloseOrder(Command, frozen=True):
    capability = "order.put"
    roles = ("clerk", "owner", "controller")
    order: str
    closed: bool = True


class PutReceipt(Command, frozen=True):
    capability = "receipt.import"
    roles = _BOOKKEEPERS
    receipt: Receipt


class ConfirmReceipt(Command, frozen=True):
    capability = "receipt.confirm"
    roles = _STAFF
    order: str
    quantities: tuple[tuple[str, Decimal], ...] = ()  # all received so far, by line; none means in full


class PutContract(Command, frozen=True):
    capability = "contract.put"
    roles = _BOOKKEEPERS
    contract: Contract


class ImportBill(Command, frozen=True):
    """A bill from the accounting system. Vendor, kind, number and date are its identity."""

    capability = "bill.import"
    roles = _BOOKKEEPERS
    claim: Claim
    paid: int = 0
    charges: tuple[tuple[str, int], ...] = ()  # by order number, where the bill spans several orders
    shares: tuple[Share, ...] = ()


class SubmitBill(Command, frozen=True):
    capability = "bill.submit"
    roles = _STAFF
    open_to = ("agent", "mailroom")
    claim: Claim
    document: str | None = None


class FileDocument(Command, frozen=True):
    capability = "bill.submit"
    roles = _STAFF
    open_to = ("agent", "mailroom")
    document: Document


class CorrectBill(Command, frozen=True):
    capability = "bill.correct"
    roles = _BOOKKEEPERS
    bill: str
    claim: Claim
    department: str | None = None


class PutAccount(Command, frozen=True):
    capability = "chart.import"
    roles = _BOOKKEEPERS
    account: LedgerAccount


class SetCodingRules(Command, frozen=True):
    capability = "coding.set_rules"
    roles = _BOOKKEEPERS
    rules: tuple[CodingRule, ...]


class CodeBill(Command, frozen=True):
    capability = "bill.code"
    roles = _STAFF
    open_to = ("agent",)
    bill: str
    coding: Coding


class AskApproval(Command, frozen=True):
    """The books say who is asked, never the agent."""

    capability = "approval.request"
    roles = _STAFF
    open_to = ("agent",)
    bill: str


class Approve(Command, frozen=True):
    capability = "bill.approve"
    roles = _DECIDERS
    bill: str
    seen: str | None = None  # `Case.terms` as shown to the approver; refused if they have changed


class Attest(Command, frozen=True):
    capability = "bill.attest"
    roles = ("owner", "approver", "controller")
    bill: str
    seen: str | None = None


class Resolve(Command, frozen=True):
    capability = "bill.waive"
    bill: str
    code: str
    reason: str


class RejectBill(Command, frozen=True):
    capability = "bill.reject"
    roles = _STAFF
    bill: str
    reason: str


class ReopenBill(Command, frozen=True):
    capability = "bill.reopen"
    bill: str
    reason: str


class MarkPaid(Command, frozen=True):
    capability = "bill.mark_paid"
    roles = _BOOKKEEPERS
    bill: str
    reason: str
    amount: int | None = None  # by default, all that remains


class UnmarkPaid(Command, frozen=True):
    capability = "bill.reopen"
    bill: str
    reason: str


class RequestPayment(Command, frozen=True):
    capability = "payment.request"
    roles = ("clerk", "approver", "controller")
    open_to = ("agent",)
    bill: str
    amount: int | None = None  # of the bill, before credits; by default, all that remains
    caveats: Caveats = Caveats()


class RequestTransfer(Command, frozen=True):
    """A payment with no bill. Only a mandate can back one, so no person may ask for it."""

    capability = "payment.transfer"
    roles = ()
    open_to = ("agent",)
    amount: int
    currency: str
    reference: str
    vendor: str | None = None
    account: str | None = None
    caveats: Caveats = Caveats()
    call: ToolCall | None = None
    # The tool whose answer the server itself read each from, for this call alone.
    amount_read_from: str | None = None
    payee_read_from: str | None = None

    @property
    def needs(self) -> str:
        return self.call.tool if self.call else self.capability


class RequestRefund(Command, frozen=True):
    capability = "refund.request"
    roles = ("clerk", "approver", "controller")
    open_to = ("agent",)
    payer: str
    amount: int
    currency: str
    account: str | None = None  # by default, where the payer's money came from
    caveats: Caveats = Caveats()


class ApprovePayment(Command, frozen=True):
    """A person's click. The outbox, or the next bank file, then takes the payment."""

    capability = "payment.release"
    roles = _DECIDERS
    payment: str
    seen: str | None = None  # `Payment.terms` as shown


class ReleasePayment(Command, frozen=True):
    """From a person it is the click too."""

    capability = "payment.release"
    roles = _DECIDERS
    open_to = ("system",)
    payment: str


class CancelPayment(Command, frozen=True):
    """The outbox cancels one whose tool no longer reports the terms that were decided on."""

    capability = "payment.cancel"
    roles = ("clerk", "approver", "controller")
    open_to = ("system",)
    payment: str


class RecordOutcome(Command, frozen=True):
    """What the bank says became of a payment."""

    capability = "bank.report"
    open_to = ("bank",)
    payment: str
    state: Literal["unknown", "settled", "returned"]
    evidence: str = ""
    result: str | None = None  # the digest of a guarded tool's answer


class RecordRun(Command, frozen=True):
    capability = "payment.release"
    roles = _DECIDERS
    run: Run


class DeliverRun(Command, frozen=True):
    """The file was written, for the first time or again."""

    capability = "payment.release"
    roles = _DECIDERS
    run: str
    path: str


class RecordDeposit(Command, frozen=True):
    capability = "bank.report"
    open_to = ("bank",)
    deposit: Deposit


class BounceDeposit(Command, frozen=True):
    capability = "bank.report"
    open_to = ("bank",)
    deposit: str


class IssueMandate(Command, frozen=True):
    """Enrols the agent if it is new. With no mandate, it revokes the one in force."""

    capability = "mandate.issue"
    agent: str
    mandate: Mandate | None


class Halt(Command, frozen=True):
    """The kill switch, for one agent or all. Anyone on the staff may press it."""

    capability = "agent.halt"
    roles = _STAFF
    agent: str | None
    reason: str


class Resume(Command, frozen=True):
    capability = "agent.resume"
    agent: str | None
    reason: str


class IssueKey(Command, frozen=True):
    """Gives the agent a key. Those that it had stop working when the grace is over."""

    capability = "agent.key"
    agent: str
    digest: str
    grace_seconds: int = 0


class RevokeKeys(Command, frozen=True):
    capability = "agent.key"
    agent: str


class UseTool(Command, frozen=True):
    """Asks whether an agent may read, or call a guarded tool."""

    capability = "tool.use"
    open_to = ("agent",)
    tool: str
    unreadable: str | None = None  # the part of a payment's terms that the call leaves open

    @property
    def needs(self) -> str:
        return self.tool


class Attempt(Command, frozen=True):
    """An agent called for something that is no tool of its own. It is always denied, on the record."""

    capability = "tool.use"
    open_to = ("agent",)
    tool: str

    @property
    def needs(self) -> None:
        return None


class NoteSighting(Command, frozen=True):
    """The server saw these values in some content. No agent or person can say so."""

    capability = "provenance.note"
    roles = ()
    open_to = ("system",)
    source: str
    marks: tuple[str, ...]


class PostEntry(Command, frozen=True):
    capability = "ledger.post"
    roles = ()
    open_to = ("agent",)
    entry: LedgerEntry


class ProposeCall(Command, frozen=True):
    capability = "tool.use"
    roles = ()
    open_to = ("agent",)
    call: ToolCall

    @property
    def needs(self) -> str:
        return self.call.tool


class ApproveProposal(Command, frozen=True):
    capability = "request.approve"
    roles = _DECIDERS
    proposal: str


class CancelProposal(Command, frozen=True):
    capability = "request.cancel"
    roles = ("clerk", "approver", "controller")
    proposal: str


class DispatchCall(Command, frozen=True):
    capability = "tool.dispatch"
    roles = ()
    open_to = ("system",)
    proposal: str


class RecordCall(Command, frozen=True):
    capability = "tool.report"
    open_to = ("system",)
    proposal: str
    done: bool  # false if nobody can tell whether it took effect
    result: str | None = None
