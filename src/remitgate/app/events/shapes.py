"""What an event holds. Later releases may add fields and types, and take none away."""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Literal, get_args

from pydantic import Field, JsonValue

from remitgate.client.replies import Reply

BillEventType = Literal[
    "bill.entered",
    "bill.corrected",
    "bill.reopened",
    "bill.awaiting_approval",
    "bill.needs_review",
    "bill.held",
    "bill.approved",
    "bill.rejected",
    "bill.sent",
    "bill.paid",
]
PaymentEventType = Literal[
    "payment.reserved",
    "payment.dispatched",
    "payment.unknown",
    "payment.settled",
    "payment.returned",
    "payment.cancelled",
]
RequestEventType = Literal[
    "request.awaiting_approval",
    "request.held",
    "request.allowed",
    "request.cancelled",
    "request.dispatched",
    "request.unknown",
    "request.done",
]
ChangeEventType = Literal[
    "vendor_change.requested", "vendor_change.updated", "vendor_change.verified", "vendor_change.dismissed"
]
TYPES: tuple[str, ...] = (
    *get_args(BillEventType),
    *get_args(PaymentEventType),
    *get_args(RequestEventType),
    "request.denied",
    *get_args(ChangeEventType),
)


class CardReason(Reply):
    code: str = Field(description="Stable. The words may change.")
    effect: Literal["note", "hold", "escalate", "deny"]
    says: str
    remedy: str
    cites: list[str]


class CardPayee(Reply):
    vendor_id: str | None
    name: str | None
    account: str | None
    account_verified: bool


class CardApproval(Reply):
    need: Literal["approve", "attest"] = Field(description="To attest is to say that a bill is owed.")
    asked_of: list[str] = Field(description="Any one of these people will do.")
    terms: str = Field(description="A digest of what the card shows. The approval must quote it.")


class BillCard(Reply):
    id: str
    status: str
    kind: str = Field(description="invoice or credit_note.")
    number: str | None
    issue_date: date | None
    due_date: date | None
    orders: list[str]
    amount: Decimal | None = Field(description="The most that an approval lets be paid.")
    remaining: Decimal = Field(description="What no payment or credit covers yet, less what is disputed.")
    currency: str
    payee: CardPayee
    reference: str | None
    entered_by: list[str]
    approved_by: list[str]
    reasons: list[CardReason]
    approval: CardApproval | None = Field(description="Null unless it is somebody's turn to approve.")


class PaymentCard(Reply):
    id: str
    state: str
    amount: Decimal
    currency: str
    payee: CardPayee
    reference: str | None
    bills: list[str]
    requested_by: str
    approved_by: list[str]
    rail: str | None = Field(description="Null for a bank file.")
    note: str | None = Field(description="The rail's own word for where it stands.")
    reasons: list[CardReason]


class CardEntryLine(Reply):
    account: str
    amount: Decimal = Field(description="A debit is positive.")


class RequestCard(Reply):
    id: str
    kind: Literal["payment", "refund", "call", "entry"]
    state: str
    requested_by: str
    requested_at: datetime
    expires: datetime | None
    amount: Decimal | None = None
    currency: str | None = None
    payee: CardPayee | None = None
    reference: str | None = Field(None, description="What a payment is for, or what an entry cites.")
    bills: list[str] = Field([])
    lines: list[CardEntryLine] = Field([])
    tool: str | None
    arguments: JsonValue = Field(description="Of a guarded tool. An agent wrote them: show them as text.")
    approved_by: list[str]
    reasons: list[CardReason]
    approval: CardApproval | None = Field(description="Null unless it is somebody's turn to approve.")


class DenialCard(Reply):
    """What an agent was refused outright. No request was made, so it has no id."""

    requested_by: str
    command: str
    amount: Decimal | None
    currency: str | None
    vendor_id: str | None = Field(description="Null unless it named a vendor on file.")
    reasons: list[CardReason]


class VendorChangeCard(Reply):
    id: str
    vendor_id: str
    vendor_name: str
    new_vendor: bool
    accounts: list[str] = Field(description="Those asked for.")
    accounts_on_file: list[str] = Field(description="Before the change.")
    contacts: list[str]
    requested_by: str
    calls: int


class _Event(Reply):
    id: str = Field(description="The same on every replay. It is also a cursor.")
    seq: int = Field(description="The journal entry.")
    at: datetime
    actor: str = Field(description="Whose act caused it.")
    request_id: str | None = Field(description="Of that act, if it came over the API.")


class BillEvent(_Event):
    type: BillEventType
    data: BillCard


class PaymentEvent(_Event):
    type: PaymentEventType
    data: PaymentCard


class RequestEvent(_Event):
    type: RequestEventType
    data: RequestCard


class DenialEvent(_Event):
    type: Literal["request.denied"]
    data: DenialCard


class VendorChangeEvent(_Event):
    type: ChangeEventType
    data: VendorChangeCard


Card = BillCard | PaymentCard | RequestCard | DenialCard | VendorChangeCard
Event = Annotated[
    BillEvent | PaymentEvent | RequestEvent | DenialEvent | VendorChangeEvent, Field(discriminator="type")
]


class EventPage(Reply):
    items: list[Event]
    next_cursor: str = Field(description="Keep it, and ask for what comes after it. It is never null.")
    has_more: bool = Field(description="Ask again at once, even if this page is empty.")
