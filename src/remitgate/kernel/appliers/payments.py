from msgspec.structs import replace

from remitgate.kernel import events as ev
from remitgate.kernel.appliers.registry import applies
from remitgate.kernel.appliers.shelving import shelve
from remitgate.kernel.books import Books
from remitgate.kernel.payments import Payment, PaymentState

# Whether a payment in each state counts towards a bill's allocated, sent and settled sums.
_COUNTS: dict[PaymentState | None, tuple[int, int, int]] = {
    None: (0, 0, 0),
    "reserved": (1, 0, 0),
    "dispatched": (1, 1, 0),
    "unknown": (1, 1, 0),
    "settled": (1, 1, 1),
    "returned": (0, 0, 0),
    "cancelled": (0, 0, 0),
}


@applies(ev.PaymentReserved)
def payment_reserved(books: Books, event: ev.PaymentReserved) -> Books:
    return _move(books, event.payment, None)


@applies(ev.PaymentMoved)
def payment_moved(books: Books, event: ev.PaymentMoved) -> Books:
    payment = books.payments[event.payment]
    return _move(books, replace(payment, state=event.state), payment.state)


@applies(ev.RunRecorded)
def run_recorded(books: Books, event: ev.RunRecorded) -> Books:
    payments = books.payments
    for id in event.run.payments:
        payments = payments.set(id, replace(payments[id], run=event.run.id))
    return replace(books, runs=books.runs.set(event.run.id, event.run), payments=payments)


@applies(ev.RunDelivered)
def run_delivered(books: Books, event: ev.RunDelivered) -> Books:
    return replace(books, runs=books.runs.set(event.run, replace(books.runs[event.run], delivered=True)))


def _move(books: Books, payment: Payment, before: PaymentState | None) -> Books:
    was, now = _COUNTS[before], _COUNTS[payment.state]
    allocated, sent, settled = now[0] - was[0], now[1] - was[1], now[2] - was[2]
    credit_left = sum([credit.amount for credit in payment.credits])
    for allocation in (*payment.bills, *payment.credits):
        bill, amount = books.bills[allocation.bill], allocation.amount
        netted = min(credit_left, amount)
        credit_left -= netted
        moved = replace(
            bill,
            payments=bill.payments if before else (*bill.payments, payment.id),
            allocated=bill.allocated + allocated * amount,
            netted=bill.netted + allocated * netted,
            sent=bill.sent + sent * amount,
            settled=bill.settled + settled * amount,
        )
        books = shelve(books, bill, moved)
    return replace(books, payments=books.payments.set(payment.id, payment))
