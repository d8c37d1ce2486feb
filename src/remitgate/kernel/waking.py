"""Weighs a waiting payment again when something that it waits on has changed, so no handler has to."""

from collections.abc import Iterable

from remitgate.kernel import events as ev
from remitgate.kernel.draft import Draft
from remitgate.kernel.reserving import weigh

_CONCERN_ALL = (ev.PolicyActivated, ev.HaltSet, ev.ClockConfirmed, ev.CompanySet)


def wake_overdue(draft: Draft) -> None:
    books = draft.books
    _wake(draft, [id for id, due in books.deadlines.items() if due <= books.clock])


def wake_concerned(draft: Draft, first_event: int) -> bool:
    """True if that changed anything."""
    books, mark = draft.books, len(draft.events)
    ids: set[str] = set()
    for event in draft.events[first_event:]:
        if isinstance(event, _CONCERN_ALL):
            ids.update(books.open_payments.get("requested") or ())
        for key in _keys(event):
            ids.update(books.waiting.get(key) or ())
    _wake(draft, ids)
    return len(draft.events) > mark


def _keys(event: ev.Event) -> list[str]:
    match event:
        case ev.VendorSet(vendor=vendor):
            return [f"vendor|{vendor.id}", "vendor|"]
        case ev.AgentSet(agent=agent):
            return [f"by|agent:{agent.name}"]
        case ev.DepositSet(deposit=deposit):
            return [f"payer|{deposit.payer}"]
        case ev.PaymentReserved(payment=payment):
            return [f"bill|{share.bill}" for share in payment.bills]
    bill = getattr(event, "bill", None)
    return [f"bill|{bill}"] if isinstance(bill, str) else []


def _wake(draft: Draft, ids: Iterable[str]) -> None:
    """Oldest first, so that the first to ask is the first to be paid."""
    for _, id in sorted([(draft.books.payments[id].at, id) for id in ids]):
        if (payment := draft.books.payments[id]).state == "requested":
            weigh(draft, payment)
