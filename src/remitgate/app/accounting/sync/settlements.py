"""What has settled each bill in these books, in the parts that a ledger records."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal, NamedTuple

from remitgate.accounting.sync.records import New, NewCreditUse, NewPayment
from remitgate.kernel.banking.marks import marks_on
from remitgate.kernel.banking.records import Mark
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.books import DAY, Books, date_of
from remitgate.kernel.controls.payment.reconciliation import paid_outside
from remitgate.kernel.engine.table import listed
from remitgate.kernel.payments.records import Payment


class Settlement(NamedTuple):
    """The cash of one transfer has one name, however many bills it pays."""

    kind: Literal["payment", "credit", "discount"]
    name: str
    bill: str
    amount: int
    day: date
    source: str = ""  # the paying account or the ledger's own, or the credit note
    reference: str = ""
    cheque: int | None = None
    is_confirmed: bool = True  # the bank, or a person, has said that the money left


def matched_name(settlement: Settlement, bill: str) -> str:
    """Of the link which says that the ledger's own people have entered it."""
    return f"matched|{settlement.kind} {settlement.name} on {bill}"


def settlements_of(books: Books, ledger: str, id: str) -> list[Settlement]:
    """A credit note's are its uses too. Without those that `ledger` reported, or that name no account."""
    bill = books.bills[id]
    parts = [part for each in set(bill.payments) for part in _of_payment(books.payments[each])]
    found = [each for each in parts if each.bill == id]
    for mark in marks_on(books, id):
        if mark.by != ledger and (source := _source_of(books, mark)):
            paid = (id, mark.amount, date_of(mark.day), source, mark.reference or "", mark.cheque)
            found.append(Settlement("payment", mark.id, *paid))
    for line in map(books.lines.__getitem__, listed(books.lines_by_bill, id) if bill.paid_elsewhere else ()):
        for part in line.parts:
            if (part.kind, part.record) == ("bill", id):
                paid = (id, abs(part.amount), date_of(line.day), line.account, "", line.cheque)
                found.append(Settlement("payment", f"{line.id} {id}", *paid))
    if found and bill.discounted:
        found.append(Settlement("discount", id, id, bill.discounted, max(each.day for each in found)))
    return in_order([*found, *[each for each in parts if (each.kind, each.source) == ("credit", id)]])


def amounts_settled(record: New) -> dict[str, int]:
    """By the ledger's ids of its bills and credit notes."""
    if isinstance(record, NewCreditUse):
        return dict.fromkeys((record.bill, record.credit), record.amount)
    return dict(record.shares) if isinstance(record, NewPayment) else {}


def in_order(settlements: Iterable[Settlement]) -> list[Settlement]:
    return sorted(settlements, key=lambda each: (each.day, each.name, each.bill))


def _source_of(books: Books, mark: Mark) -> str | None:
    """A transfer in a lost file may have found no open bill, and a person has since said whose it was."""
    if (source := mark.paying_account or mark.ledger_account) or books.restore is None:
        return source
    cited = [books.payments[id] for id in paid_outside(books, BillContext(books, books.bills[mark.bill]))]
    return next((each.paying_account for each in cited if each.recovered), None)


def _of_payment(payment: Payment) -> Iterator[Settlement]:
    """From its release on, so that nobody sees the bill open in the ledger and pays it there too."""
    is_ours = payment.recovered or not payment.outside
    if not is_ours or payment.state not in ("dispatched", "unknown", "settled"):
        return
    day = date_of(payment.due_day or payment.released_day or payment.at // DAY)
    credits = {each.bill: each.amount for each in payment.credits}
    for share in payment.shares:
        if share.cash:
            paid = (payment.paying_account, payment.id, payment.cheque, payment.state == "settled")
            yield Settlement("payment", payment.id, share.bill, share.cash, day, *paid)
        if share.discount:
            yield Settlement("discount", f"{payment.id} {share.bill}", share.bill, share.discount, day)
        left = share.netted
        for credit, unused in credits.items():
            if used := min(left, unused):
                left, credits[credit] = left - used, unused - used
                yield Settlement(
                    "credit", f"{payment.id} {share.bill} {credit}", share.bill, used, day, credit
                )
