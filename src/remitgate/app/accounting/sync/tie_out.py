"""Our payables against the ledger's own, with each difference named. It changes neither."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from threading import Event
from typing import Literal, NamedTuple

from remitgate.accounting.sync import records
from remitgate.accounting.sync.connector import Connector
from remitgate.app.accounting.connections import Connection
from remitgate.app.accounting.sync.run import Run, called
from remitgate.app.service import Service
from remitgate.kernel.bills.records import Bill

Kind = Literal["not_sent", "not_approved", "only_there", "doubled", "open_differs", "no_bill"]


class Difference(NamedTuple):
    kind: Kind
    what: str
    currency: str
    ours: int  # a credit is negative
    theirs: int
    cause: str
    bill: str | None = None


class TieOut(NamedTuple):
    ours: Counter[str]  # by currency
    theirs: Counter[str]
    differences: list[Difference]


def tie_out(service: Service, connector: Connector, connection: Connection) -> TieOut:
    run = Run(service, connector, connection, is_dry=True, stop=Event())
    listed = run.call(lambda: list(connector.bills(datetime.now(UTC))))
    there = {each.id: each for each in listed if each.open and not each.is_void}
    others = run.call(lambda: list(connector.other_payables()))
    tied = TieOut(Counter(), Counter(), [])
    for each in there.values():
        tied.theirs[each.currency] += _signed(each)
    for other in others:
        tied.theirs[other.currency] += other.amount
    for bill in sorted(run.books.bills.values(), key=lambda each: (each.at, each.id)):
        theirs = there.get(run.id_of(f"bill|{bill.id}") or "")
        theirs = there.pop(theirs.id) if theirs and theirs.currency == bill.claim.currency else None
        ours = (bill.owed - bill.sent) * (-1 if bill.is_credit else 1) if bill.booking else 0
        if ours:
            tied.ours[bill.claim.currency] += ours
        if ours != (amount := _signed(theirs) if theirs else 0):
            kind, cause = _cause(run, bill)
            what = called(run.books, bill)
            tied.differences.append(Difference(kind, what, bill.claim.currency, ours, amount, cause, bill.id))
    tied.differences.extend(_only_there(run, list(there.values())))
    for other in others:
        cause = "It is in the ledger's payables, and belongs to no bill. Set it against one there."
        what = other.description + _of_vendor(run, other.vendor)
        tied.differences.append(Difference("no_bill", what, other.currency, 0, other.amount, cause))
    return tied


def _signed(bill: records.Bill) -> int:
    return -bill.open if bill.is_credit else bill.open


def _cause(run: Run, bill: Bill) -> tuple[Kind, str]:
    problem = run.earlier.get(f"conflict|{bill.id}") or run.earlier.get(f"bill|{bill.id}")
    said = problem and problem.text.removeprefix(called(run.books, bill)).strip()
    said = said and f"It {said}"
    if run.id_of(f"bill|{bill.id}") is None:
        usual = "It was imported, and matches no open bill there." if bill.imported else "It is not sent yet."
        return "not_sent", said or usual
    if bill.booking is None:
        return "not_approved", said or "It is in the ledger, and not approved here."
    waiting = [each.text for id in bill.payments if (each := run.earlier.get(f"payment|{id}"))]
    return "open_differs", said or " ".join(waiting) or "A payment or credit is on one side only."


def _only_there(run: Run, bills: list[records.Bill]) -> Iterator[Difference]:
    own = {link.id for link in run.links.of_kind("discount").values()}
    for each in bills:
        noun = "Credit note" if each.is_credit else "Bill"
        what = f"{noun} {each.number or each.id}{_of_vendor(run, each.vendor)}"
        problem = run.earlier.get(f"their bill|{each.id}")
        kind: Kind = "doubled" if each.key and each.id not in own else "only_there"
        yield Difference(
            kind,
            what,
            each.currency,
            0,
            _signed(each),
            problem.text if problem else "It is only in the ledger.",
        )


def _of_vendor(run: Run, id: str | None) -> str:
    vendor = run.books.vendors.get(run.id_of(f"their vendor|{id}") or "")
    return f" of {vendor.details.name}" if vendor else ""
