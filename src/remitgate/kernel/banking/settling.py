"""What follows when a statement line turns out to be a payment, a return or a bill paid elsewhere."""

from msgspec.structs import replace

from remitgate.kernel import events as ev
from remitgate.kernel.accounting.coding import apportion
from remitgate.kernel.banking.records import Line, Mark, Part, Recovery
from remitgate.kernel.banking.returns import account_fault_in
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.bills.judging import book, judge_again, neighbours
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import DAY, day_number
from remitgate.kernel.engine.draft import Draft
from remitgate.kernel.engine.findings import Reason, blocking
from remitgate.kernel.payments.records import Payment
from remitgate.kernel.payments.reserving import bills_of_holders, evaluate_request, take_back
from remitgate.kernel.values.identifiers import derive_id

PAYMENT_RETURNED = Reason(
    "payment_returned",
    "deny",
    "The payment came back, or went astray.",
    "Find out why, then approve the bill again.",
)

# A file uploaded on its last day is debited within this many days, across a long weekend.
LAPSE_DAYS = 6


def reopen(draft: Draft, payment: Payment, result: str | None = None, note: str | None = None) -> None:
    """Its bills are owed again, with a fresh approval. That happens once, however often it is told."""
    if not payment.is_void:
        for allocation in payment.bills:
            for approval in draft.books.bills[allocation.bill].approvals:
                draft.emit(ev.ApprovalVoided(allocation.bill, approval.by, (PAYMENT_RETURNED(payment.id),)))
            if discounted := draft.books.bills[allocation.bill].discounted:
                draft.emit(ev.DiscountTaken(allocation.bill, -discounted))
        # A note that faults the account is for `note_account_fault` to set.
        take_back(draft, payment, "returned", (), result, None if account_fault_in(note) else note)


def note_account_fault(draft: Draft, id: str, reason: str | None) -> None:
    """Of a returned payment. The reason may come later than the return, and counts only once."""
    payment, code = draft.books.payments[id], account_fault_in(reason)
    if code is not None and account_fault_in(payment.note) is None:
        draft.emit(ev.AccountRefused(id, code))
        judge_again(draft, bills_of_holders(draft.books, payment.account))
        # Whoever approved a payment that still waits did not know of this.
        for waiting in draft.books.payments_in("requested"):
            if waiting.account == payment.account and not waiting.bills:
                evaluate_request(draft, replace(waiting, approved_by=None, seconded_by=()))


def link_debit(
    draft: Draft, line: Line, payments: list[Payment], *, payee_confirmed: bool
) -> tuple[Part, ...]:
    """Whatever the line holds beyond the payments is the bank's fee."""
    for payment in payments:
        draft.emit(ev.PaymentDebited(payment.id, line.id, payee_confirmed))
        if payment.state in ("dispatched", "unknown"):
            draft.emit(ev.PaymentMoved(payment.id, "settled"))
        take_earned_discount(draft, [share.bill for share in payment.bills], line.day)
    costs = [each.amount if each.currency == line.currency else 0 for each in payments]
    if (
        foreign := [each.amount * (not cost) for each, cost in zip(payments, costs, strict=True)]
        if 0 in costs
        else None
    ):
        exchanged = apportion(-line.amount - line.fee - sum(costs), foreign)
        costs = [cost + part for cost, part in zip(costs, exchanged, strict=True)]
    parts = [Part("payment", -cost, each.id) for each, cost in zip(payments, costs, strict=True)]
    return _with_fee(line, parts)


def link_marks(draft: Draft, line: Line, marks: list[Mark]) -> tuple[Part, ...]:
    """They are all in one currency, and the line is theirs but for its fee."""
    for mark in marks:
        draft.emit(ev.MarkSet(replace(mark, debit=line.id)))
    costs = apportion(-line.amount - line.fee, [each.amount for each in marks])
    return _with_fee(line, [Part("mark", -cost, each.id) for each, cost in zip(marks, costs, strict=True)])


def note_if_unapproved(draft: Draft, context: BillContext, by: str) -> None:
    """For a bill that money has left for by another way than a release."""
    bill, policy = context.bill, draft.policy
    if not bill.is_credit and (not bill.approvals or blocking(policy.on_quorum.ask(context, policy))):
        draft.emit(ev.PaidUnapproved(bill.id, by))


def link_return(draft: Draft, line: Line, payment: Payment) -> tuple[Part, ...]:
    draft.emit(ev.PaymentCredited(payment.id, line.id))
    reopen(draft, payment)
    note_account_fault(draft, payment.id, line.return_reason or line.text)
    # The money is back, so the debit of a payment that was taken for rejected is no alarm any more.
    if (
        (debit := draft.books.lines.get(payment.debit or ""))
        and debit.finding
        and payment.id in debit.finding.cites
    ):
        rest = [draft.books.payments[id] for id in debit.finding.cites if id != payment.id]
        holds = tuple([f"bill|{share.bill}" for each in rest for share in each.bills])
        finding = replace(debit.finding, cites=tuple([each.id for each in rest])) if rest else None
        draft.emit(ev.LineSet(replace(debit, finding=finding, holds=holds)))
    worth = payment.amount if payment.currency == line.currency else line.amount + line.fee
    return _with_fee(line, [Part("return", worth, payment.id)])


def pay_from_line(
    draft: Draft, line: Line, bill: Bill, by: str, amount: int | None = None
) -> tuple[Part, ...]:
    """What is beyond the bill is owed back by its vendor."""
    amount = -line.amount - line.fee if amount is None else amount
    context = BillContext(draft.books, bill)
    paid = min(amount, max(0, context.remaining))
    parts = []
    if paid:
        note_if_unapproved(draft, context, by)
        if bill.booking is None:
            book(draft, context)
        draft.emit(ev.BillPaidElsewhere(bill.id, paid, line.day))
        take_earned_discount(draft, [bill.id], line.day)
        judge_again(draft, [bill.id, *neighbours(draft.books, bill)])
        parts.append(Part("bill", -paid, bill.id))
    if amount > paid:
        parts.append(Part("case", paid - amount, open_overpayment(draft, line, amount - paid, by, bill=bill)))
    return _with_fee(line, parts) if amount == -line.amount - line.fee else tuple(parts)


def take_earned_discount(draft: Draft, bills: list[str], day: int) -> None:
    """By the day that the money left, not the day that the books hear of it."""
    for bill in [draft.books.bills[id] for id in bills]:
        claim = bill.claim
        if (
            claim.discount
            and day <= day_number(claim.discount.until)
            and 0 < bill.remaining == claim.discount_on(bill.owed - bill.netted)
        ):
            draft.emit(ev.DiscountTaken(bill.id, bill.remaining, day))


def open_overpayment(
    draft: Draft, line: Line, amount: int, by: str, payment: Payment | None = None, bill: Bill | None = None
) -> str:
    if payment is not None and len(payment.bills) == 1:
        bill = draft.books.bills[payment.bills[0].bill]
    case = Recovery(
        derive_id("K", line.id),
        "overpaid",
        amount,
        line.currency,
        draft.books.clock,
        by,
        vendor=payment.vendor or None if payment else bill.claim.vendor if bill else None,
        account=line.counterparty or (payment.account if payment else None),
        payment=payment.id if payment else None,
        bill=bill.id if bill else None,
        line=line.id,
    )
    draft.emit(ev.RecoverySet(case))
    return case.id


def lapse(draft: Draft) -> None:
    """A voided payment was not made if unbroken statements past its date show no debit that could be it."""
    books = draft.books
    if not books.lapsing:
        return
    doubted = [(line.account, line.day) for line in books.open_bank_lines() if line.amount < 0]
    for id in sorted([id for id, _ in books.lapsing.items()]):
        payment = books.payments[id]
        if payment.cheque is not None and not payment.is_void:
            continue  # whoever holds a cheque can present it months later
        # A slow clock dates a file before it was written, when no statement could show its debit yet.
        due = max(payment.due_day or 0, 0 if payment.outside else payment.at // DAY)
        first, last = books.runs[payment.run or ""].at // DAY, due + LAPSE_DAYS
        if payment.outside:  # the bank may have had its file for days before these books did
            first = min(first, due)
        is_covered = all(
            any(span.first <= first and last <= span.last for span in spans.get(payment.paying_account) or ())
            for spans in (books.coverage, books.days_shown)
        )
        if is_covered and not any(
            account == payment.paying_account and day >= first for account, day in doubted
        ):
            reopen(draft, payment)
            draft.emit(ev.PaymentLapsed(id))


def _with_fee(line: Line, parts: list[Part]) -> tuple[Part, ...]:
    fee = line.amount - sum([part.amount for part in parts])
    return (*parts, Part("fee", fee)) if fee else tuple(parts)
