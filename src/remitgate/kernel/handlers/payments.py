from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.controls.approval_binding import TERMS_CHANGED
from remitgate.kernel.draft import Decision, Draft, RefusedError, found, handles, require
from remitgate.kernel.findings import Finding, Reason, blocking
from remitgate.kernel.judging import judge
from remitgate.kernel.payments import NEXT_STATES, Payment, PaymentState
from remitgate.kernel.reserving import cancel, findings_on_paying, take_back, weigh

JOURNAL_GAP = Reason(
    "journal_gap",
    "hold",
    "The journal has lost entries, so these books may not know of payments already made.",
    "Compare the bank's statements with the open bills, mark what was paid, then close the gap.",
)
CANCELLED_BY_PERSON = Reason("cancelled_by_person", "deny", "A person cancelled it.")
CALL_STALE = Reason(
    "call_stale",
    "deny",
    "The provider now reports another payee or amount than were decided on, or none at all.",
    "Call the tool again.",
)
PAYMENT_STALE = Reason(
    "payment_stale",
    "deny",
    "The payee's account, the paying account or a credit note has changed since the payment was reserved.",
    "Request the payment again.",
)
WRONG_STATE = Reason(
    "wrong_state",
    "deny",
    "The payment is {1}, so this cannot be done.",
    "Only a reserved payment can be released or cancelled, and only a released one can settle or come back.",
)
PAYMENT_RETURNED = Reason(
    "payment_returned", "deny", "The bank returned the payment.", "Find out why, then approve the bill again."
)


@handles(cmd.ApprovePayment)
def approve_payment(draft: Draft, command: cmd.ApprovePayment) -> Decision:
    payment = _movable(draft, command.payment, "cancelled")
    if command.seen not in (None, payment.terms):
        raise RefusedError(TERMS_CHANGED(payment.id), subject=payment.id)
    return draft.conclude(payment.id, _click(draft, payment, command.actor.id))


@handles(cmd.ReleasePayment)
def release_payment(draft: Draft, command: cmd.ReleasePayment) -> Decision:
    """Every control runs again. A payment that fails is cancelled, so no reservation is left stuck."""
    payment = found(draft.books.payments.get(command.payment), "payment")
    if draft.books.gap:
        raise RefusedError(JOURNAL_GAP(), subject=payment.id)
    is_click = command.actor.kind == "person" and draft.books.agent_behind(payment) is not None
    if is_click and payment.state in ("requested", "reserved"):
        _click(draft, payment, command.actor.id)
        payment = draft.books.payments[payment.id]
        if payment.state == "cancelled":
            return draft.conclude(payment.id, payment.findings)
    if payment.state == "requested":
        return draft.conclude(payment.id, payment.findings)
    _movable(draft, payment.id, "dispatched")
    findings = draft.policy.on_transfer.ask(draft.books, payment)
    own_accounts = [paying.account for paying in draft.books.company.accounts]
    stale = payment.call is None and payment.paying_account not in own_accounts
    for credit in payment.credits:
        stale |= judge(draft, credit.bill).bill.status != "approved"
    for allocation in payment.bills:
        case = judge(draft, allocation.bill)
        findings += findings_on_paying(draft, case, payment)
        stale |= case.account != payment.account
    if stale:
        findings += (PAYMENT_STALE(payment.id),)
    if blocking(findings):
        cancel(draft, payment, findings)
        return draft.conclude(payment.id, findings)
    draft.emit(ev.PaymentMoved(payment.id, "dispatched"))
    if not payment.amount:
        draft.emit(ev.PaymentMoved(payment.id, "settled"))
    return draft.conclude(payment.id, findings)


@handles(cmd.CancelPayment)
def cancel_payment(draft: Draft, command: cmd.CancelPayment) -> Decision:
    because = CANCELLED_BY_PERSON(command.actor.id) if command.actor.kind == "person" else CALL_STALE()
    cancel(draft, _movable(draft, command.payment, "cancelled"), (because,))
    return draft.conclude(command.payment)


@handles(cmd.RecordOutcome)
def record_outcome(draft: Draft, command: cmd.RecordOutcome) -> Decision:
    """Banks repeat themselves and report out of order, so stale news changes nothing."""
    require(evidence=len(command.evidence) <= 1000)
    payment = found(draft.books.payments.get(command.payment), "payment")
    known = {"unknown": ("unknown", "settled", "returned"), "settled": ("settled", "returned")}
    if payment.state in known.get(command.state, ("returned",)):
        return draft.conclude(payment.id)
    _movable(draft, payment.id, command.state)
    if command.state != "returned":
        draft.emit(ev.PaymentMoved(payment.id, command.state, result=command.result))
        return draft.conclude(payment.id)
    for allocation in payment.bills:
        for approval in draft.books.bills[allocation.bill].approvals:
            draft.emit(ev.ApprovalVoided(allocation.bill, approval.by, (PAYMENT_RETURNED(payment.id),)))
    take_back(draft, payment, "returned")
    return draft.conclude(payment.id)


@handles(cmd.RecordRun)
def record_run(draft: Draft, command: cmd.RecordRun) -> Decision:
    run = command.run
    payments = [found(draft.books.payments.get(id), "payment") for id in run.payments]
    require(
        id=run.id not in draft.books.runs,
        payments=len(set(run.payments)) == len(payments) > 0
        and all(payment.state == "dispatched" and payment.run is None for payment in payments),
    )
    draft.emit(ev.RunRecorded(run))
    return draft.conclude(run.id)


@handles(cmd.DeliverRun)
def deliver_run(draft: Draft, command: cmd.DeliverRun) -> Decision:
    run = found(draft.books.runs.get(command.run), "payment run")
    if draft.books.gap:
        raise RefusedError(JOURNAL_GAP(), subject=run.id)
    # Writing a file again would repeat a payment that the bank returned and that may have been made anew.
    for id in run.payments:
        if (state := draft.books.payments[id].state) == "returned":
            raise RefusedError(WRONG_STATE(id, state), subject=run.id)
    draft.emit(ev.RunDelivered(run.id))
    return draft.conclude(run.id)


def _click(draft: Draft, payment: Payment, by: str) -> tuple[Finding, ...]:
    if payment.approved_by is None:
        draft.emit(ev.PaymentApproved(payment.id, by))
    return weigh(draft, draft.books.payments[payment.id]) if payment.state == "requested" else ()


def _movable(draft: Draft, id: str, state: PaymentState) -> Payment:
    payment = found(draft.books.payments.get(id), "payment")
    if state not in NEXT_STATES[payment.state]:
        raise RefusedError(WRONG_STATE(id, payment.state), subject=id)
    return payment
