from msgspec.structs import replace

from remitgate.kernel import events as ev
from remitgate.kernel.agents.history import with_request
from remitgate.kernel.bills.appliers import add_to_window
from remitgate.kernel.bills.indexes import annotate, store_bill
from remitgate.kernel.books import (
    DAY,
    Books,
    cheque_key,
    pace_key,
    payee_purse,
    repeat_key,
    spent_key,
    unsent_key,
    waiting_key,
)
from remitgate.kernel.engine.applier import applies
from remitgate.kernel.engine.table import Index, delist, enlist
from remitgate.kernel.payments.records import OPEN_STATES, FilesWritten, Payment, PaymentState
from remitgate.kernel.payments.unbilled import with_payment
from remitgate.kernel.vendors.opening_import import end_opening_import

# Whether a payment in each state counts towards a bill's allocated, sent and settled sums.
_COUNTS: dict[PaymentState | None, tuple[int, int, int]] = {
    None: (0, 0, 0),
    "requested": (0, 0, 0),
    "reserved": (1, 0, 0),
    "dispatched": (1, 1, 0),
    "unknown": (1, 1, 0),
    "settled": (1, 1, 1),
    "returned": (0, 0, 0),
    "cancelled": (0, 0, 0),
}


@applies(ev.PaymentRequested)
def payment_requested(books: Books, event: ev.PaymentRequested) -> Books:
    return _store(end_opening_import(books), event.payment)


@applies(ev.PaymentReserved)
def payment_reserved(books: Books, event: ev.PaymentReserved) -> Books:
    return _store(end_opening_import(books), event.payment)


@applies(ev.PaymentApproved)
def payment_approved(books: Books, event: ev.PaymentApproved) -> Books:
    first, *later = (*books.payments[event.payment].approvers, event.by)
    approved = replace(books.payments[event.payment], approved_by=first, seconded_by=tuple(later))
    return replace(books, payments=books.payments.set(approved.id, approved))


@applies(ev.PaymentSignedOff)
def payment_signed_off(books: Books, event: ev.PaymentSignedOff) -> Books:
    payment = books.payments[event.payment]
    signed = replace(payment, signed_off_by=(*payment.signed_off_by, event.by))
    return replace(books, payments=books.payments.set(signed.id, signed))


@applies(ev.PaymentMoved)
def payment_moved(books: Books, event: ev.PaymentMoved) -> Books:
    old = books.payments[event.payment]
    is_leaving = (old.state, event.state) == ("reserved", "dispatched") and not old.asked_by_person
    if event.state == "returned" and old.id in books.undebited:
        books = replace(books, lapsing=books.lapsing.set(old.id, True))
    moved = replace(
        old,
        state=event.state,
        findings=event.because,
        sent_day=books.day if is_leaving else old.sent_day,
        result=event.result or old.result,
        note=event.note,
    )
    return _store(books, moved)


@applies(ev.PaymentResent)
def payment_resent(books: Books, event: ev.PaymentResent) -> Books:
    return books


@applies(ev.PaymentInstructed)
def payment_instructed(books: Books, event: ev.PaymentInstructed) -> Books:
    payment = replace(
        books.payments[event.instruction.id], instruction=event.instruction, released_day=books.day
    )
    if payment.cheque is not None:
        own, last = (
            cheque_key(payment.paying_account, payment.cheque),
            cheque_key(payment.paying_account, "last"),
        )
        books = replace(books, cheques=books.cheques.set(own, payment.id).set(last, payment.id))
    return replace(books, payments=books.payments.set(payment.id, payment))


@applies(ev.PaymentsSent)
def payments_sent(books: Books, event: ev.PaymentsSent) -> Books:
    return books


@applies(ev.RunRecorded)
def run_recorded(books: Books, event: ev.RunRecorded) -> Books:
    run, payments = event.run, books.payments
    for id in run.payments:
        payments = payments.set(id, replace(payments[id], run=run.id))
    if run.path:
        written = (books.files_written.get(run.format) or FilesWritten()).with_run(run)
        books = replace(books, files_written=books.files_written.set(run.format, written))
    undelivered = books.undelivered if run.delivered else books.undelivered.set(run.id, True)
    return replace(books, runs=books.runs.set(run.id, run), undelivered=undelivered, payments=payments)


@applies(ev.RunDelivered)
def run_delivered(books: Books, event: ev.RunDelivered) -> Books:
    if (run := books.runs[event.run]).delivered:
        return books
    runs = books.runs.set(run.id, replace(run, delivered=True))
    return replace(books, runs=runs, undelivered=books.undelivered.delete(run.id))


@applies(ev.DepositSet)
def deposit_set(books: Books, event: ev.DepositSet) -> Books:
    deposit = event.deposit
    return replace(
        books,
        deposits=books.deposits.set(deposit.id, deposit),
        deposits_by_payer=enlist(books.deposits_by_payer, deposit.payer, deposit.id),
    )


def _store(books: Books, payment: Payment) -> Books:
    old = books.payments.get(payment.id)
    before = old.state if old else None
    if payment.bills and _COUNTS[before] != _COUNTS[payment.state]:
        books = _allocate(books, payment, before)
    if (payment.deposits or not payment.asked_by_person) and (
        before in (None, "requested", "reserved") or payment.is_void
    ):
        books = _spend(_spend(books, old, -1), payment, +1)
        if old is None and not payment.asked_by_person:
            books = add_to_window(books, pace_key(payment.requested_by), payment.at // 60, 1, span=60)
            books = with_request(books, payment.requested_by, payment.at, payment.id)
    if not (payment.bills or payment.outside):
        books = _index_unbilled(books, old, payment)
    if "requested" in (before, payment.state):
        books = _index_waiting(books, old, payment)
    outbox = books.outbox
    if payment.rail or (outbox and old and old.rail):
        outbox = _refile(outbox, old if old and old.rail else None, payment if payment.rail else None)
    if "settled" in (before, payment.state) and payment.rail:
        change = enlist if payment.state == "settled" else delist
        settled = change(books.settled_by_rails, str(payment.at // DAY), payment.id)
        books = replace(books, settled_by_rails=settled)
    return replace(
        books,
        payments=books.payments.set(payment.id, payment),
        open_payments=_refile(books.open_payments, old, payment),
        outbox=outbox,
    )


def _refile(by_state: Index, old: Payment | None, new: Payment | None) -> Index:
    if old is not None and old.state in OPEN_STATES:
        by_state = delist(by_state, old.state, old.id)
    return enlist(by_state, new.state, new.id) if new is not None and new.state in OPEN_STATES else by_state


def _allocate(books: Books, payment: Payment, before: PaymentState | None) -> Books:
    was, now = _COUNTS[before], _COUNTS[payment.state]
    allocated, sent, settled = now[0] - was[0], now[1] - was[1], now[2] - was[2]
    for allocation in (*payment.shares, *payment.credits):
        bill, amount = books.bills[allocation.bill], allocation.amount
        moved = replace(
            bill,
            payments=(*bill.payments, payment.id) if payment.state == "reserved" else bill.payments,
            allocated=bill.allocated + allocated * amount,
            netted=bill.netted + allocated * allocation.netted,
            sent=bill.sent + sent * amount,
            settled=bill.settled + settled * amount,
        )
        # Of these sums, only what has been sent can end a bill's life.
        books = store_bill(books, bill, moved) if sent else annotate(books, moved)
    return books


def _spend(books: Books, payment: Payment | None, sign: int) -> Books:
    """Deposits and budgets are taken from the moment of asking, and given back if nothing leaves."""
    if payment is None or payment.is_void:
        return books
    for share in payment.deposits:
        deposit = books.deposits[share.bill]
        refunded = replace(deposit, refunded=deposit.refunded + sign * share.amount)
        books = replace(books, deposits=books.deposits.set(deposit.id, refunded))
    if books.agent_behind(payment) is None:
        return books
    by, currency, amount = payment.requested_by, payment.currency, sign * payment.amount
    for purse in (by, payee_purse(by, payment.payee)):
        books = add_to_sum(books, spent_key(purse, currency), amount)
        if payment.sent_day is None:
            books = add_to_sum(books, unsent_key(purse, currency), amount)
        else:
            books = add_to_window(books, spent_key(purse, currency), payment.sent_day, amount)
    key = repeat_key(payment.payee, payment.amount, currency, for_bill=bool(payment.bills))
    return add_to_window(books, key, payment.at // DAY, sign)


def add_to_sum(books: Books, key: str, amount: int) -> Books:
    return replace(books, spent=books.spent.set(key, (books.spent.get(key) or 0) + amount))


def _index_unbilled(books: Books, old: Payment | None, new: Payment) -> Books:
    was, now = [None if each is None or each.is_void else each.payee for each in (old, new)]
    if was == now:
        return books
    unbilled = books.unbilled
    if was is not None:
        unbilled = unbilled.set(was, tuple([each for each in unbilled[was] if each.payment != new.id]))
    if now is not None:
        unbilled = unbilled.set(now, with_payment(unbilled.get(now) or (), new))
    return replace(books, unbilled=unbilled)


def _index_waiting(books: Books, old: Payment | None, new: Payment) -> Books:
    waiting, deadlines = books.waiting, books.deadlines
    if old is not None and old.state == "requested":
        deadlines = deadlines.delete(old.id)
        for key in _waits_on(old):
            waiting = delist(waiting, key, old.id)
    if new.state == "requested":
        untils = [finding.until for finding in new.findings if finding.until is not None]
        deadlines = deadlines.set(new.id, min([*untils, new.expires or 0]))
        for key in _waits_on(new):
            waiting = enlist(waiting, key, new.id)
    return replace(books, waiting=waiting, deadlines=deadlines)


def _waits_on(payment: Payment) -> list[str]:
    payee = waiting_key("payer", payment.payer) if payment.payer else waiting_key("vendor", payment.vendor)
    bills = [waiting_key("bill", share.bill) for share in payment.bills]
    return [waiting_key("by", payment.requested_by), payee, *bills]
