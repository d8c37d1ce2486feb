"""The events of one journal entry: how the books after it differ from the books before."""

from collections.abc import Iterator

import msgspec

from remitgate.app.agents.request_views import Request, find_request
from remitgate.app.events import cards
from remitgate.app.events.shapes import BillCard, Card, RequestCard
from remitgate.journal.entries import Entry
from remitgate.journal.storage.documents import Documents
from remitgate.kernel import events as ev
from remitgate.kernel.books import Books
from remitgate.kernel.company.records import Actor
from remitgate.kernel.engine.table import listed
from remitgate.kernel.payments.records import Payment
from remitgate.kernel.values.identifiers import order_key

Happened = tuple[str, Card]

_MILESTONES: dict[type, str] = {
    ev.BillEntered: "entered",
    ev.BillRevised: "corrected",
    ev.BillReopened: "reopened",
}
# These change whose turn it is, and name no bill or request.
_CONCERN_ALL = (ev.PersonSet, ev.OwnersSet, ev.PolicyActivated, ev.CompanySet)


def actor_of(entry: Entry) -> Actor:
    return msgspec.convert(msgspec.json.decode(entry.command)["actor"], Actor)


def happenings(entry: Entry, before: Books, after: Books, documents: Documents) -> Iterator[Happened]:
    """In an order that depends on nothing but the journal, since an event's id holds its place."""
    yield from _vendor_changes(entry, before, after)
    requests = _requests_touched(entry, after)
    for id in _bills_touched(entry, after, requests):
        yield from _bill(entry, before, after, id)
    for request in requests:
        yield from _request(before, after, request, documents)
    is_about_a_record = any(request.id == entry.subject for request in requests)
    if entry.outcome == "deny" and not is_about_a_record and (actor := actor_of(entry)).kind == "agent":
        command = msgspec.json.decode(entry.command)
        yield "request.denied", cards.denial_card(after, actor.id, command, entry.findings)


def _vendor_changes(entry: Entry, before: Books, after: Books) -> Iterator[Happened]:
    for event in entry.events:
        match event:
            case ev.ChangeRequested(change=change):
                what = "updated" if change.id in before.changes else "requested"
            case ev.CallRecorded(change=id) if id in after.changes:
                change, what = after.changes[id], "updated"
            case ev.ChangeClosed(change=id, verified=verified) if id in before.changes:
                calls = [each.call for each in entry.events if isinstance(each, ev.CallRecorded)]
                change = before.changes[id]
                change = msgspec.structs.replace(change, calls=(*change.calls, *calls))
                what = "verified" if verified else "dismissed"
            case _:
                continue
        vendor = before.vendors.get(change.vendor) or after.vendors[change.vendor]
        yield f"vendor_change.{what}", cards.change_card(vendor, change)


def _requests_touched(entry: Entry, after: Books) -> list[Request]:
    ids = []
    for event in entry.events:
        if named := getattr(event, "payment", None) or getattr(event, "proposal", None):
            ids.append(named if isinstance(named, str) else named.id)
        elif isinstance(event, _CONCERN_ALL):
            ids += [each.id for each in after.payments_in("requested")]
            ids += [each.id for each in after.proposals_in("requested")]
    return [request for id in dict.fromkeys(ids) if (request := find_request(after, id))]


def _bills_touched(entry: Entry, after: Books, requests: list[Request]) -> list[str]:
    """With those whose terms can change while their findings stay, as when a vendor's account does."""
    ids = []
    for event in entry.events:
        if named := getattr(event, "bill", None):
            ids.append(id := named if isinstance(named, str) else named.id)
            if (bill := after.bills.get(id)) and (bill.is_prepayment or bill.breakdown.set_offs):
                ids += after.live_bills_of(bill.claim.vendor)
        match event:
            case ev.VendorSet(vendor=vendor):
                ids += after.live_bills_of(vendor.id)
            case ev.OrderSet(order=order):
                ids += listed(after.live_by_order, order_key(order.number))
            case ev.ReceiptSet(receipt=receipt):
                ids += listed(after.live_by_order, order_key(receipt.order))
            case ev.ReceiptConfirmed(order=number):
                ids += listed(after.live_by_order, order_key(number))
            case _ if isinstance(event, _CONCERN_ALL):
                ids += after.live_bills()
    for payment in requests:
        if isinstance(payment, Payment):
            ids += [share.bill for share in (*payment.bills, *payment.credits)]
    return [id for id in dict.fromkeys(ids) if id in after.bills]


def _bill(entry: Entry, before: Books, after: Books, id: str) -> Iterator[Happened]:
    card, is_news = cards.bill_card(after, after.bills[id]), id not in before.bills
    for event in entry.events:
        named = getattr(event, "bill", None)
        if getattr(named, "id", named) == id:
            if milestone := _MILESTONES.get(type(event)):
                yield f"bill.{milestone}", card
            is_news |= milestone is not None or isinstance(event, ev.ApprovalAsked | ev.DisputeSet)
    if is_news or _gist(card) != _gist(cards.bill_card(before, before.bills[id])):
        waits = "awaiting_approval" if card.approval else "needs_review"
        yield f"bill.{waits if card.status in ('ready', 'review') else card.status}", card


def _request(before: Books, after: Books, request: Request, documents: Documents) -> Iterator[Happened]:
    old = find_request(before, request.id)
    was = old.state if old else None
    if request.state == "requested":
        card = cards.request_card(after, request, documents)
        if old is None or _gist(card) != _gist(cards.request_card(before, old, documents)):
            yield "request.awaiting_approval" if card.approval else "request.held", card
        return
    # A person's payment of a bill never waits, so it is no request.
    if was == "requested" or (was is None and after.agent_behind(request)):
        what = "cancelled" if request.state == "cancelled" else "allowed"
        yield f"request.{what}", cards.request_card(after, request, documents)
    if isinstance(request, Payment):
        moved = cards.payment_card(after, request)
        had_note = cards.payment_card(before, old).note if isinstance(old, Payment) else None
        was_never_reserved = was == "requested" and request.state == "cancelled"
        if (was, had_note) != (request.state, moved.note) and not was_never_reserved:
            yield f"payment.{request.state}", moved
    elif request.state not in (was, "approved") and (was, request.state) != ("requested", "cancelled"):
        yield f"request.{request.state}", cards.request_card(after, request, documents)


def _gist(card: BillCard | RequestCard) -> object:
    """What a card must be drawn again for. A note stops nothing, but whoever approves should see it."""
    reasons = [each for each in card.reasons if card.approval or each.effect != "note"]
    state = card.status if isinstance(card, BillCard) else card.state
    return state, reasons, card.approval, card.approved_by
