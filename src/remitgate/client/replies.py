"""What the gateway answers: typed values, never a vendor's prose. Later releases may add fields."""

from datetime import date, datetime
from decimal import Decimal
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue

Outcome = Literal["allow", "hold", "escalate", "deny"]

GUIDANCE = (
    "Remitgate decides on each request: allow, hold (it waits for a fact), escalate (it waits for a person) "
    "or deny. After hold or escalate, use wait_for_decision with the id. Asking again changes nothing."
)

T = TypeVar("T")


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Finding(Reply):
    code: str = Field(description="Stable. The words may change.")
    effect: Literal["note", "hold", "escalate", "deny"]
    says: str
    remedy: str
    cites: list[str]
    amount: Decimal | None
    until: datetime | None = Field(description="When time alone will clear it.")


class Decision(Reply):
    outcome: Outcome = Field(
        description="allow: it will be done. hold: it waits for a fact. escalate: it waits for a person. "
        "deny: asking again changes nothing."
    )
    id: str | None = Field(description="What to wait on. Null if nothing was made, as in a dry run.")
    findings: list[Finding]


class Status(Reply):
    """Where a request stands now."""

    id: str
    kind: str = Field(description="payment, call, entry, vendor_change or bill.")
    outcome: Outcome
    state: str = Field(
        description="For a payment: requested, reserved, dispatched, unknown, settled, returned or cancelled."
    )
    pending: bool = Field(description="It waits for a fact, a person or the outbox.")
    findings: list[Finding]
    amount: Decimal | None = None
    currency: str | None = None
    result: dict[str, JsonValue] | None = Field(default=None, description="A guarded tool's own MCP result.")


class ToolReply(Decision):
    state: str | None = None
    result: dict[str, JsonValue] | None = Field(default=None, description="The tool's own MCP result.")


class Tool(Reply):
    name: str
    kind: str = Field(description="read, person or money.")
    description: str
    input_schema: dict[str, JsonValue]


class Vendor(Reply):
    id: str
    name: str | None = Field(description="Null until a person has verified the vendor.")
    verified: bool
    blocked: bool
    accounts: list[str] = Field(description="The verified ones, shortened to their last characters.")


class Bill(Reply):
    id: str
    status: str = Field(description="ready, held, review, rejected, approved, sent or paid.")
    kind: str
    vendor_id: str | None
    invoice_number: str | None
    po_number: str | None
    issue_date: date | None
    due_date: date | None
    total: Decimal | None
    remaining: Decimal
    currency: str
    findings: list[Finding]


class Page(Reply, Generic[T]):
    items: list[T]
    next: str | None = Field(description="The cursor of the next page, or null on the last.")


class Intake(Reply):
    document: str = Field(description="Its SHA-256.")
    seen_before: bool
    bills: list[Bill]
    set_aside: list[str] = Field(description="For each part that made no bill, a code for the cause.")


class Letter(Reply):
    """The letter that asks a vendor to confirm a change."""

    change: str
    state: str = Field(
        description="written, draft (an envelope waits for a person), sent, signed or declined."
    )


class Budget(Reply):
    currency: str
    per_payment: Decimal
    left: Decimal


class Mandate(Reply):
    tools: list[str]
    budgets: list[Budget]
    payees: list[str] | None = Field(description="Null is any verified vendor.")
    payments_per_hour: int | None
    trusted_sources: list[str]
    takes_work_from: list[str]
    standing: bool
    expires: datetime | None


class Identity(Reply):
    agent: str
    halted: bool
    mandate: Mandate | None
    kept_for_people: list[str] = Field(description="Capabilities that no mandate can grant.")


class Problem(Reply):
    """An error, as in RFC 9457. A denial is a decision, not an error."""

    type: str
    title: str
    status: int
    detail: str
    findings: list[Finding] = []
