from msgspec.structs import replace

from remitgate.kernel import events as ev
from remitgate.kernel.bills.breakdown import PLAIN
from remitgate.kernel.bills.indexes import annotate, store_bill
from remitgate.kernel.bills.lessons import after_learning
from remitgate.kernel.bills.records import Bill, Booking, Charge
from remitgate.kernel.books import DAY, LONGEST_WINDOW_DAYS, Books, approved_sums, tolerance_key
from remitgate.kernel.engine.applier import applies
from remitgate.kernel.engine.findings import blocking
from remitgate.kernel.engine.table import delist, enlist
from remitgate.kernel.purchasing.appliers import with_tally
from remitgate.kernel.purchasing.records import UNFULFILLED
from remitgate.kernel.values.identifiers import order_key
from remitgate.kernel.vendors.opening_import import end_opening_import


@applies(ev.BillEntered)
def bill_entered(books: Books, event: ev.BillEntered) -> Books:
    if not event.bill.imported:
        books = end_opening_import(books)
    return _set_alarm(store_bill(books, None, event.bill), event.bill)


@applies(ev.BillRevised)
def bill_revised(books: Books, event: ev.BillRevised) -> Books:
    bill = books.bills[event.bill]
    revised = replace(
        bill,
        claim=event.claim,
        entered_by=event.entered_by,
        department=event.department,
        waivers=(),
        attested_by=None,
        attested_part=None,
        is_prepayment=bill.is_prepayment and event.claim.kind == "invoice" and not event.claim.orders,
        sign_offs=(),
        approvals=(),
    )
    return store_bill(books, bill, revised)


@applies(ev.LessonLearned)
def lesson_learned(books: Books, event: ev.LessonLearned) -> Books:
    about = event.lesson.about
    lessons = after_learning(books.lessons.get(about) or (), event.lesson)
    return replace(books, lessons=books.lessons.set(about, lessons))


@applies(ev.BillJudged)
def bill_judged(books: Books, event: ev.BillJudged) -> Books:
    bill = books.bills[event.bill]
    judged = replace(bill, findings=event.findings)
    if blocking(bill.findings) != blocking(event.findings):
        judged = _moved(books, judged)
    return _set_alarm(annotate(books, judged), judged)


@applies(ev.FindingWaived)
def finding_waived(books: Books, event: ev.FindingWaived) -> Books:
    bill = books.bills[event.bill]
    return annotate(books, replace(bill, waivers=(*bill.waivers, event.waiver)))


@applies(ev.BillAttested)
def bill_attested(books: Books, event: ev.BillAttested) -> Books:
    return annotate(books, replace(books.bills[event.bill], attested_by=event.by, attested_part=event.part))


@applies(ev.SignedOff)
def signed_off(books: Books, event: ev.SignedOff) -> Books:
    bill = books.bills[event.bill]
    return annotate(books, _moved(books, replace(bill, sign_offs=(*bill.sign_offs, event.sign_off))))


@applies(ev.ApprovalAsked)
def approval_asked(books: Books, event: ev.ApprovalAsked) -> Books:
    return replace(books, asks=books.asks.set(event.bill, event.ask))


@applies(ev.RemarkAdded)
def remark_added(books: Books, event: ev.RemarkAdded) -> Books:
    id, remark = event.bill, event.remark
    questions = delist(books.questions, remark.by, id)
    if remark.colleague is not None:
        questions = enlist(questions, remark.colleague, id)
    remarks = books.remarks.set(id, (*(books.remarks.get(id) or ()), remark))
    return replace(books, remarks=remarks, questions=questions)


@applies(ev.BillApproved)
def bill_approved(books: Books, event: ev.BillApproved) -> Books:
    bill = _moved(books, books.bills[event.bill])
    approval = event.approval
    if event.predates_references:
        approval = replace(approval, reference=bill.claim.payment_reference)
    return annotate(end_opening_import(books), replace(bill, approvals=(*bill.approvals, approval)))


@applies(ev.RateFixed)
def rate_fixed(books: Books, event: ev.RateFixed) -> Books:
    bill = books.bills[event.bill]
    approvals = tuple([replace(each, rate=event.rate) for each in bill.approvals])
    return annotate(books, replace(bill, approvals=approvals))


@applies(ev.ApprovalVoided)
def approval_voided(books: Books, event: ev.ApprovalVoided) -> Books:
    bill = books.bills[event.bill]
    standing = tuple([approval for approval in bill.approvals if approval.by != event.by])
    return annotate(books, replace(bill, approvals=standing))


@applies(ev.BillBooked)
def bill_booked(books: Books, event: ev.BillBooked) -> Books:
    bill = books.bills[event.bill]
    return _consume(store_bill(books, bill, replace(bill, booking=event.booking)), bill, event.booking, +1)


@applies(ev.BillUnbooked)
def bill_unbooked(books: Books, event: ev.BillUnbooked) -> Books:
    bill = books.bills[event.bill]
    assert bill.booking is not None
    return _consume(
        store_bill(books, bill, replace(bill, booking=None, approvals=())), bill, bill.booking, -1
    )


@applies(ev.BillCharged)
def bill_charged(books: Books, event: ev.BillCharged) -> Books:
    bill = books.bills[event.bill]
    assert bill.booking is not None
    booking = replace(bill.booking, charges=(*bill.booking.charges, *event.charges))
    return _charge(annotate(books, replace(bill, booking=booking)), bill, event.charges, booking.day, +1)


@applies(ev.PrepaymentMarked)
def prepayment_marked(books: Books, event: ev.PrepaymentMarked) -> Books:
    return annotate(books, replace(books.bills[event.bill], is_prepayment=event.is_prepayment))


@applies(ev.PrepaymentReclaimed)
def prepayment_reclaimed(books: Books, event: ev.PrepaymentReclaimed) -> Books:
    return _clear(books, event.taken.prepayment, event.taken.amount)


@applies(ev.DisputeSet)
def dispute_set(books: Books, event: ev.DisputeSet) -> Books:
    return annotate(books, replace(books.bills[event.bill], dispute=event.dispute))


@applies(ev.BillRejected)
def bill_rejected(books: Books, event: ev.BillRejected) -> Books:
    bill = books.bills[event.bill]
    return store_bill(books, bill, replace(bill, rejected=True, approvals=()))


@applies(ev.BillReopened)
def bill_reopened(books: Books, event: ev.BillReopened) -> Books:
    bill = books.bills[event.bill]
    return store_bill(books, bill, replace(bill, rejected=False))


@applies(ev.DiscountTaken)
def discount_taken(books: Books, event: ev.DiscountTaken) -> Books:
    bill = books.bills[event.bill]
    return store_bill(
        books, bill, _closed(replace(bill, discounted=bill.discounted + event.amount), event.amount)
    )


@applies(ev.BillPaidElsewhere)
def bill_paid_elsewhere(books: Books, event: ev.BillPaidElsewhere) -> Books:
    bill = books.bills[event.bill]
    paid = replace(bill, paid_elsewhere=bill.paid_elsewhere + event.amount)
    return store_bill(books, bill, _closed(paid, event.amount))


def _closed(bill: Bill, amount: int) -> Bill:
    """For a part that no payment of ours will carry."""
    return replace(
        bill, allocated=bill.allocated + amount, sent=bill.sent + amount, settled=bill.settled + amount
    )


def _moved(books: Books, bill: Bill) -> Bill:
    return bill if books.day == bill.at // DAY else replace(bill, moved_day=books.day)


def _set_alarm(books: Books, bill: Bill) -> Books:
    times = bill.findings and [finding.until for finding in bill.findings if finding.until is not None]
    if times and bill.is_live:
        return replace(books, alarms=books.alarms.set(bill.id, min(times)))
    return replace(books, alarms=books.alarms.delete(bill.id)) if bill.id in books.alarms else books


def _consume(books: Books, bill: Bill, booking: Booking, sign: int) -> Books:
    books = _charge(books, bill, booking.charges, booking.day, sign)
    for key in booking.granted:
        used = (books.granted.get(key) or 0) + sign * bill.claim.payable
        books = replace(books, granted=books.granted.set(key, used))
    for each in (booking.breakdown or PLAIN).set_offs:
        books = _clear(books, each.prepayment, sign * each.amount)
    if bill.is_prepayment:
        books = _prepay(books, bill, sign)
    if booking.period is not None:
        change = enlist if sign > 0 else delist
        return replace(books, periods=change(books.periods, booking.period, bill.id))
    if bill.is_credit:
        return _answer_disputes(books, bill, sign)
    for key, amount in () if bill.imported else approved_sums(bill.claim, booking.breakdown):
        books = add_to_window(books, key, booking.day, sign * amount)
    return books


def _prepay(books: Books, bill: Bill, sign: int) -> Books:
    claim, change = bill.claim, enlist if sign > 0 else delist
    books = replace(books, prepayments=change(books.prepayments, claim.vendor or "", bill.id))
    if claim.order is None:
        return books
    fulfilment = books.fulfilments.get(key := order_key(claim.order)) or UNFULFILLED
    prepaid = replace(fulfilment, prepaid=fulfilment.prepaid + sign * claim.payable)
    return replace(books, fulfilments=books.fulfilments.set(key, prepaid))


def _clear(books: Books, id: str, amount: int) -> Books:
    prepayment = replace(books.bills[id], cleared=books.bills[id].cleared + amount)
    change = enlist if prepayment.cleared < prepayment.claim.payable else delist
    index = change(books.prepayments, prepayment.claim.vendor or "", id)
    return replace(annotate(books, prepayment), prepayments=index)


def _answer_disputes(books: Books, credit: Bill, sign: int) -> Books:
    """A credit note ends as much of a dispute as it is for. If it is withdrawn, that much is held again."""
    left = credit.owed
    for named in books.bills_named_by(credit.claim):
        if (dispute := named.dispute) is None or named.claim.currency != credit.claim.currency:
            continue
        credits = dict(dispute.credits)
        if sign > 0:
            answered = credits[credit.id] = min(left, dispute.held)
            left -= answered
        else:
            answered = -credits.pop(credit.id, 0)
        dispute = replace(dispute, held=dispute.held - answered, credits=tuple(credits.items()))
        books = annotate(books, replace(named, dispute=dispute))
    return books


def _charge(books: Books, bill: Bill, charges: tuple[Charge, ...], day: int, sign: int) -> Books:
    for charge in charges:
        fulfilment = books.fulfilments.get(charge.order) or UNFULFILLED
        for line, quantity in charge.quantities:
            tally = fulfilment.tally(line)
            fulfilment = with_tally(fulfilment, replace(tally, billed=tally.billed + sign * quantity))
        fulfilment = replace(
            fulfilment,
            billed=fulfilment.billed + sign * charge.amount,
            billed_by_import=fulfilment.billed_by_import + sign * charge.amount * bill.imported,
            waived=fulfilment.waived + sign * charge.waived,
        )
        books = replace(books, fulfilments=books.fulfilments.set(charge.order, fulfilment))
        if charge.tolerance_used:
            books = add_to_window(books, tolerance_key(bill.claim), day, sign * charge.tolerance_used)
    return books


def add_to_window(books: Books, key: str, moment: int, amount: int, span: int = LONGEST_WINDOW_DAYS) -> Books:
    """Drops what no window of `span` can reach any more, so the entry stays small."""
    old = books.windows.get(key)
    sums = dict(old or ())
    sums[moment] = sums.get(moment, 0) + amount
    # Not from the latest in it: that may be a wrong clock's, and would push out all that is added today.
    oldest = moment - span if amount > 0 else min(sums)
    kept = tuple(sorted([item for item in sums.items() if item[1] > 0 and item[0] >= oldest]))
    if kept:
        return replace(books, windows=books.windows.set(key, kept))
    return books if old is None else replace(books, windows=books.windows.delete(key))
