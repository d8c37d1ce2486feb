"""Bills from the accounting system. They are facts, so they consume their orders whatever the findings."""

from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.accounting.handlers.coding import note_imported_coding
from remitgate.kernel.bills.claim import Claim
from remitgate.kernel.bills.handlers.entry import check_claim
from remitgate.kernel.bills.judging import judge_again, neighbours
from remitgate.kernel.bills.records import Bill, Booking, Charge
from remitgate.kernel.books import Books, number_key
from remitgate.kernel.engine.draft import Decision, Draft, handles, joined, require
from remitgate.kernel.engine.findings import Reason
from remitgate.kernel.engine.table import listed
from remitgate.kernel.payments.reserving import cancel
from remitgate.kernel.values.identifiers import derive_id, order_key, reference_key, spelling_key

IMPORT_DIFFERS = Reason(
    "import_differs",
    "note",
    "The row differs from the bill on file, which was kept: it is rejected, or more has been paid on it.",
)
PAID_IN_LEDGER = Reason(
    "paid_in_ledger",
    "deny",
    "The accounting system shows a payment of this bill that was not made from here.",
    "Ask again for whatever is still open.",
)


@handles(cmd.ImportBill)
def import_bill(draft: Draft, command: cmd.ImportBill) -> Decision:
    claim = replace(command.claim, amount_due=None, split=(), withheld=0)
    check_claim(draft, claim)
    require(
        vendor=claim.vendor,
        number=claim.number,
        total=claim.total is not None,
        paid=0 <= command.paid <= claim.payable,
        charges=all(amount >= 0 for _, amount in command.charges),
    )
    if len(command.charges) > 1:
        claim = replace(claim, order=None)
    id = _imported_id(draft.books, claim)
    old, mark = draft.books.bills.get(id), len(draft.events)
    if old is None and (own := _own_bill(draft.books, claim)):
        id = own.id
    elif old is None:
        by = command.actor.id
        draft.emit(ev.BillEntered(Bill(id, claim, (by,), draft.books.clock, imported=True, attested_by=by)))
        draft.emit(ev.BillBooked(id, _booking(draft.books, claim, command, None)))
    elif old.claim != claim or old.booking is None:
        paid_here = old.allocated > old.paid_elsewhere
        contradicts = old.allocated > claim.payable or (
            old.allocated and old.claim.currency != claim.currency
        )
        if old.rejected or paid_here or contradicts:
            return draft.conclude(id, (IMPORT_DIFFERS(id),))
        _revise(draft, old, claim, command)
    bill = draft.books.bills[id]
    note_imported_coding(draft, id, command.shares, command.actor.id)
    # What these books have sent is in the row's figure too, once the ledger has been told of it.
    if (unrecorded := min(command.paid, bill.owed) - bill.sent) > 0:
        for payment in [draft.books.payments[each] for each in bill.payments]:
            if payment.state == "reserved":
                cancel(draft, payment, (PAID_IN_LEDGER(id),))
        draft.emit(ev.BillPaidElsewhere(id, unrecorded))
    if len(draft.events) > mark:
        charges = bill.booking.charges if bill.booking else ()
        on_orders = [other for charge in charges for other in listed(draft.books.live_by_order, charge.order)]
        # Most of an opening import is of vendors who are owed nothing, so it has no findings to change.
        near = neighbours(draft.books, bill) if (claim.vendor or "") in draft.books.live_by_vendor else ()
        judge_again(draft, dict.fromkeys([id, *near, *on_orders]))
    return draft.conclude(id)


def _imported_id(books: Books, claim: Claim) -> str:
    """A row revises the bill of its number and day, unless both the spelling and the total are another."""
    number = claim.number or ""
    identity = (str(claim.vendor), claim.kind, reference_key(number), str(claim.issue_date))
    id = derive_id("B", *identity)
    if (first := books.bills.get(id)) is None or spelling_key(first.claim.number or "") == spelling_key(
        number
    ):
        return id
    other = derive_id("B", *identity, spelling_key(number))
    return other if other in books.bills or first.claim.total != claim.total else id


def _own_bill(books: Books, claim: Claim) -> Bill | None:
    """A bill that was approved here comes back in the ledger's next export, and must not count twice."""
    for bill in books.bills_under(number_key(claim.vendor, claim.kind, claim.number or "")):
        ours = bill.claim
        if (
            bill.booking is not None
            and reference_key(ours.number or "") == reference_key(claim.number or "")
            and (ours.issue_date, ours.currency) == (claim.issue_date, claim.currency)
            and claim.total in (*ours.amounts, bill.owed)
        ):
            return bill
    return None


def _revise(draft: Draft, old: Bill, claim: Claim, command: cmd.ImportBill) -> None:
    if old.booking is not None:
        draft.emit(ev.BillUnbooked(old.id))
    draft.emit(ev.BillRevised(old.id, claim, joined(old.entered_by, command.actor.id), old.department))
    draft.emit(ev.BillAttested(old.id, command.actor.id))
    draft.emit(ev.BillBooked(old.id, _booking(draft.books, claim, command, old.booking)))


def _booking(books: Books, claim: Claim, command: cmd.ImportBill, before: Booking | None) -> Booking:
    if claim.kind == "credit_note" or not (command.charges or claim.order or before):
        return Booking(books.day)
    stated = command.charges or (((claim.order, claim.payable),) if claim.order else ())
    amounts: dict[str, int] = {}
    for number, amount in stated:
        amounts[order_key(number)] = amounts.get(order_key(number), 0) + amount
    # A revision never hands consumption back: an export without the order column must not free the order.
    for charge in before.charges if before else ():
        amounts[charge.order] = max(charge.amount, amounts.get(charge.order, 0))
    first = order_key(claim.order or "")
    ordered = sorted(amounts.items(), key=lambda item: (item[0] != first, item[0]))
    return Booking(books.day, tuple([Charge(key, amount) for key, amount in ordered]))
