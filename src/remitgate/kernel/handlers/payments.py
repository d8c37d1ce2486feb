from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.books import Books
from remitgate.kernel.case import Case
from remitgate.kernel.controls.credit_notes import CreditNotes
from remitgate.kernel.controls.verified_accounts import ACCOUNT_MISSING
from remitgate.kernel.draft import Decision, Draft, RefusedError, found, handles, require
from remitgate.kernel.findings import Finding, Reason, blocking
from remitgate.kernel.handlers.bills import standing_bill
from remitgate.kernel.judging import book, judge, judge_again
from remitgate.kernel.keys import derive_id
from remitgate.kernel.money import MAX_MINOR
from remitgate.kernel.payments import NEXT_STATES, Allocation, Payment, PaymentState

JOURNAL_GAP = Reason(
    "journal_gap",
    "hold",
    "The journal has lost entries, so these books may not know of payments already made.",
    "Compare the bank's statements with the open bills, mark what was paid, then close the gap.",
)
KEY_REUSED = Reason(
    "key_reused",
    "deny",
    "That idempotency key was used for another amount.",
    "Use a new key for a new request.",
)
CREDIT_NOT_PAYABLE = Reason(
    "credit_not_payable", "deny", "A credit note is netted, not paid.", "Pay one of the vendor's bills."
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


@handles(cmd.RequestPayment)
def request_payment(draft: Draft, command: cmd.RequestPayment) -> Decision:
    bill = standing_bill(draft, command.bill)
    if bill.is_credit:
        raise RefusedError(CREDIT_NOT_PAYABLE(bill.id))
    # A repeated request is recognised before its contents are judged.
    for id in bill.payments if command.key is not None else ():
        earlier = draft.books.payments[id]
        if (earlier.key, earlier.requested_by) == (command.key, command.actor.id):
            if command.amount not in (None, earlier.share_of(bill.id)):
                raise RefusedError(KEY_REUSED(id), subject=id)
            return draft.conclude(id)
    # When nothing remains this is a retry, which is for a control to refuse.
    amount = command.amount if command.amount is not None else max(0, bill.remaining) or bill.claim.payable
    case = judge(draft, bill.id)
    if case.vendor is None or case.claim.total is None:
        return draft.conclude(None, case.bill.findings)
    require(amount=0 < amount <= MAX_MINOR, key=len(command.key or "") <= 200)
    netting = draft.policy.find(CreditNotes)
    credits = netting.net(case, amount) if netting else ()
    payment = Payment(
        derive_id("P", bill.id, str(len(bill.payments))),
        case.vendor.id,
        case.account,
        _paying_account(draft.books, case.claim.currency),
        amount - sum([credit.amount for credit in credits]),
        case.claim.currency,
        command.actor.id,
        (Allocation(bill.id, amount),),
        credits,
        command.key,
    )
    findings = _findings_on_paying(draft, case, payment)
    if blocking(findings):
        return draft.conclude(None, findings)
    if case.bill.booking is None:
        book(draft, case)
    draft.emit(ev.PaymentReserved(payment))
    return draft.conclude(payment.id, findings)


@handles(cmd.ReleasePayment)
def release_payment(draft: Draft, command: cmd.ReleasePayment) -> Decision:
    """Every control runs again. A payment that fails is cancelled, so no reservation is left stuck."""
    payment = _movable(draft, command.payment, "dispatched")
    if draft.books.gap:
        raise RefusedError(JOURNAL_GAP(), subject=payment.id)
    findings: tuple[Finding, ...] = ()
    stale = all(paying.account != payment.paying_account for paying in draft.books.company.accounts)
    for credit in payment.credits:
        stale |= judge(draft, credit.bill).bill.status != "approved"
    for allocation in payment.bills:
        case = judge(draft, allocation.bill)
        findings += _findings_on_paying(draft, case, payment)
        stale |= case.account != payment.account
    if stale:
        findings += (PAYMENT_STALE(payment.id),)
    if blocking(findings):
        _take_back(draft, payment, "cancelled")
        return draft.conclude(payment.id, findings)
    draft.emit(ev.PaymentMoved(payment.id, "dispatched"))
    if not payment.amount:
        draft.emit(ev.PaymentMoved(payment.id, "settled"))
    return draft.conclude(payment.id, findings)


@handles(cmd.CancelPayment)
def cancel_payment(draft: Draft, command: cmd.CancelPayment) -> Decision:
    _take_back(draft, _movable(draft, command.payment, "cancelled"), "cancelled")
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
        draft.emit(ev.PaymentMoved(payment.id, command.state))
        return draft.conclude(payment.id)
    for allocation in payment.bills:
        for approval in draft.books.bills[allocation.bill].approvals:
            draft.emit(ev.ApprovalVoided(allocation.bill, approval.by, (PAYMENT_RETURNED(payment.id),)))
    _take_back(draft, payment, "returned")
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


def _findings_on_paying(draft: Draft, case: Case, payment: Payment) -> tuple[Finding, ...]:
    policy, bill = draft.policy, case.bill
    findings = bill.findings if bill.approvals else bill.findings + policy.on_quorum.ask(case, policy)
    findings += policy.on_payment.ask(case, payment)
    if payment.account is None and not blocking(findings):
        findings += (ACCOUNT_MISSING(payment.vendor),)
    return findings


def _paying_account(books: Books, currency: str) -> str:
    for paying in books.company.accounts:
        if paying.currency == currency:
            return paying.account
    return books.company.accounts[0].account


def _movable(draft: Draft, id: str, state: PaymentState) -> Payment:
    payment = found(draft.books.payments.get(id), "payment")
    if state not in NEXT_STATES[payment.state]:
        raise RefusedError(WRONG_STATE(id, payment.state), subject=id)
    return payment


def _take_back(draft: Draft, payment: Payment, state: PaymentState) -> None:
    draft.emit(ev.PaymentMoved(payment.id, state))
    judge_again(draft, [allocation.bill for allocation in (*payment.credits, *payment.bills)])
