"""What the bank reports, and what people make of it."""

from typing import Literal

from remitgate.kernel.banking.records import BankEntry, BankRule, Span
from remitgate.kernel.engine.command import BOOKKEEPERS, DECIDERS, Command
from remitgate.kernel.payments.records import OutsideOrder


class RecordStatement(Command, frozen=True):
    capability = "bank.report"
    open_to = ("bank",)
    account: str
    format: str
    document: str
    entries: tuple[BankEntry, ...]
    span: Span | None = None  # the days of which it is, or completes, the whole record


class ReconcileAgain(Command, frozen=True):
    capability = "bank.report"
    open_to = ("bank",)


class DoubtName(Command, frozen=True):
    """The bank's check of the payee's name found no match, or only a close one."""

    capability = "bank.report"
    open_to = ("bank",)
    payment: str


class ExplainLine(Command, frozen=True):
    """In one of the six ways."""

    capability = "bank.explain"
    line: str
    reason: str
    payments: tuple[str, ...] = ()
    bills: tuple[str, ...] = ()
    account: str | None = None
    case: str | None = None
    deposit: str | None = None
    is_copy: bool = False  # of bookings that another format grouped otherwise


class SetBankRules(Command, frozen=True):
    capability = "bank.explain"
    rules: tuple[BankRule, ...]


class ScreenFile(Command, frozen=True):
    capability = "bank.screen"
    roles = BOOKKEEPERS
    digest: str
    format: str
    paying_account: str
    orders: tuple[OutsideOrder, ...]
    message_id: str | None = None
    remember_anyway: bool = False
    is_own: bool = False  # it was written in entries that a restore has lost


class OpenRecovery(Command, frozen=True):
    capability = "recovery.open"
    roles = DECIDERS
    about: str  # a payment or a statement line
    reason: str


class ChangeRecovery(Command, frozen=True):
    """Lifts its freeze. Closing it also writes off what has not come back."""

    capability = "recovery.close"
    case: str
    reason: str
    close: bool


class ClearPossiblyPaid(Command, frozen=True):
    """After a restore: the lost files, or the bank's executed and pending payments, show none of these."""

    capability = "journal.reconcile_gap"
    ids: tuple[str, ...]  # of bills and deposits, and agent:NAME
    against: Literal["files", "bank"]
    reason: str
    files: tuple[str, ...] = ()  # the ids that they got when they were screened
