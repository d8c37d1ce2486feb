"""All payments, each one's page, and what a person can record about it."""

from typing import ClassVar, Literal, get_args

from starlette.responses import Response

from remitgate.app.banking.line_words import alarms_on, payee_of, payment_in_words, shown
from remitgate.app.history.scene import who
from remitgate.app.payments.follow_up.advice import can_be_advised
from remitgate.app.payments.follow_up.outcomes import after_voiding, record_outcome, void
from remitgate.app.payments.follow_up.standing import payment_standing
from remitgate.app.readmodels.timelines import timeline
from remitgate.app.views.hits import status_in_words
from remitgate.app.views.standing import finding_in_words
from remitgate.app.views.wording import without_command
from remitgate.console.auth.sessions import Notice
from remitgate.console.forms import Check, Confirm, Form, Text
from remitgate.console.lists import Column, Listing, Money, Tag
from remitgate.console.pages.payments.files import row_of
from remitgate.console.pages.payments.indexed import filters, indexed
from remitgate.console.routes import READERS, page
from remitgate.console.visit import NotFoundError, Visit, vendor_path
from remitgate.kernel import commands as cmd
from remitgate.kernel.books import DAY, date_of
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.engine.findings import blocking
from remitgate.kernel.payments.records import Payment, PaymentState

_STATES = {each: status_in_words("payment", each).capitalize() for each in get_args(PaymentState)}


@page("/payments/all", READERS, tab="All payments")
def payments(visit: Visit) -> Response:
    books = visit.books
    listing = Listing[Payment](
        "Payments",
        Column("name", "Payee", lambda each: payee_of(books, each), link=lambda each: f"/payments/{each.id}"),
        Column("number", "Pays", lambda each: row_of(books, each).pays),
        Column("day", "Made", lambda each: date_of(each.at // DAY), wide=True),
        Column("due", "To be paid", lambda each: row_of(books, each).day),
        Column("state", "State", lambda each: Tag(*payment_standing(books, each)[:2]), sorts=False),
        Column("amount", "Amount", lambda each: Money(each.amount, each.currency)),
        Column("account", "Account", lambda each: shown(each.account), export_only=True, sorts=False),
        Column("id", "End-to-end reference", lambda each: each.id, export_only=True, sorts=False),
        filters=filters(_STATES),
    )
    return visit.show("payments/payments", payments=listing.of(visit, indexed(visit, "payment")))


@page("/payments/{id}", READERS, under="/payments/all")
def payment(visit: Visit) -> Response:
    found, books = visit.record(visit.books.payments, "payment"), visit.books
    return visit.show(
        "payments/payment",
        payment=found,
        row=row_of(books, found),
        state=payment_standing(books, found),
        alarms=alarms_on(books, [found.id]),
        vendor=found.vendor and vendor_path(found.vendor),
        paid_from=shown(found.paying_account),
        asked_by=who(found.requested_by),
        findings=[finding_in_words(books, each, found.currency) for each in blocking(found.findings)],
        has_proof=found.instruction is not None and bool(found.amount) and not found.outside,
        has_advice=can_be_advised(found),
        history=timeline(visit.service, "payment", found.id, before=visit.number("before") or None),
    )


class _OfPayment(Form):
    @property
    def payment(self) -> Payment:
        if (found := self.books.payments.get(self.id)) is None:
            raise NotFoundError("There is no such payment.")
        return found

    @property
    def named(self) -> str:
        return f"the {payment_in_words(self.books, self.payment)}"


class Void(
    _OfPayment,
    path="/payments/{id}/void",
    roles=cmd.VoidPayment.roles,
    button="Void the payment",
    tone="stop",
):
    reason = Text("Why it should not be paid")
    stopped = Check(
        "The bank has confirmed the stop, or the cheque is destroyed",
        when=lambda form: form.visit.may("/payments/{id}/returned"),
    )

    def is_offered(self) -> bool:
        return self.payment.state in ("dispatched", "unknown")

    def confirm(self) -> Confirm:
        lines = self.would(decision := self._void())
        if decision.books.payments[self.id].is_void:
            says = "Its bills can be paid anew. If the bank pays it all the same, they are paid twice."
        else:
            says = "This stops nothing at the bank. Its bills wait until the bank has had its say."
        lines += ["Its bank file can no longer be downloaded."] * bool(self.payment.run)
        return Confirm(f"Void {self.named}?", [says, *lines])

    def act(self) -> Response:
        decision = self._void()
        says = without_command(after_voiding(decision.books.payments[self.id], is_stopped=self.stopped))
        if decision.allowed and not self.payment.is_void:
            return self.visit.redirect(None, Notice("warn", f"Voided. {says}"))
        return self.visit.decided(decision, says)

    def _void(self) -> Decision:
        with self.visit.service.transaction(self.visit.actor) as transaction:
            return void(transaction, self.id, self.reason, is_stopped=self.stopped)


class _Outcome(_OfPayment):
    state: ClassVar[Literal["settled", "returned"]]
    evidence = Text("Where the bank says so", help="It goes on the record.")

    def act(self) -> Response:
        return self.visit.decided(self._record(), "Recorded.")

    def _record(self) -> Decision:
        with self.visit.service.transaction(self.visit.actor) as transaction:
            return record_outcome(transaction, self.id, self.state, self.evidence)


class Settled(
    _Outcome, path="/payments/{id}/settled", roles=cmd.RecordOutcome.roles, button="Record as paid"
):
    state = "settled"

    def is_offered(self) -> bool:
        return self.payment.state in ("dispatched", "unknown")


class Returned(
    _Outcome,
    path="/payments/{id}/returned",
    roles=cmd.RecordOutcome.roles,
    button="Record as not paid",
    tone="stop",
):
    state = "returned"

    def is_offered(self) -> bool:
        return self.payment.state in ("dispatched", "unknown", "settled")

    def confirm(self) -> Confirm:
        title = f"Did the bank refuse or return {self.named}?"
        says = "Its bills are open again. Once they are approved afresh, the next release pays them anew."
        return Confirm(title, [says, *self.would(self._record())])
