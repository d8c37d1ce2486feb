"""An agent's payments, calls and entries: exactly what each would do, and a person's answer."""

from typing import NamedTuple

from starlette.responses import Response

from remitgate.app.agents.decisions import purpose_of
from remitgate.app.agents.request_views import NOT_SENT, Request, find_request, requests_in
from remitgate.app.events.cards import request_card
from remitgate.app.events.shapes import RequestCard
from remitgate.app.views.wording import refusal
from remitgate.console.auth.sessions import Notice
from remitgate.console.forms import Confirm, Form
from remitgate.console.lists import Column, Listing, Money, Tag
from remitgate.console.routes import READERS, page
from remitgate.console.visit import NotFoundError, Visit
from remitgate.kernel import commands as cmd
from remitgate.kernel.books import Books
from remitgate.kernel.company.records import ROLES
from remitgate.kernel.events import PaymentApproved
from remitgate.kernel.payments.records import Payment
from remitgate.kernel.values.money import to_minor

_STATES = {
    "requested": Tag("waiting", "warn"),
    "approved": Tag("about to be made", "good"),
    "reserved": Tag("allowed, not yet sent", "good"),
    "dispatched": Tag("sent"),
    "unknown": Tag("in doubt", "bad"),
    "settled": Tag("paid", "good"),
    "done": Tag("done", "good"),
    "returned": Tag("returned", "bad"),
}


class Shown(NamedTuple):
    card: RequestCard
    asker: str
    whom: str
    purpose: str
    state: Tag


def shown(visit: Visit, request: Request) -> Shown:
    card = request_card(visit.books, request, visit.service.home.documents)
    payee = card.payee and (card.payee.name or card.payee.account)
    whom = payee or {"entry": "A ledger entry", "call": "A call"}.get(card.kind, "Whoever paid")
    state = _STATES.get(card.state, Tag(card.state))
    return Shown(card, card.requested_by.removeprefix("agent:"), whom, purpose_of(visit.books, card), state)


@page("/agents/requests", READERS, tab="Open requests")
def open_requests(visit: Visit) -> Response:
    listing = Listing[Shown](
        "Open requests",
        Column("whom", "To", lambda each: each.whom, link=lambda each: f"/requests/{each.card.id}"),
        Column("for", "For", lambda each: each.purpose),
        Column("agent", "Asked by", lambda each: each.asker),
        Column("at", "Asked", lambda each: each.card.requested_at, wide=True),
        Column("state", "State", lambda each: each.state),
        Column("amount", "Amount", _money),
        sort="at",
    )
    rows = [shown(visit, each) for each in requests_in(visit.books, *NOT_SENT, "unknown")]
    return visit.show("agents/requests", requests=listing.of(visit, rows))


@page("/requests/{id}", ROLES)
def request(visit: Visit) -> Response:
    found = _find(visit.books, visit.id)
    if isinstance(found, Payment) and found.bills and not visit.may("/bills", "GET"):
        raise NotFoundError("There is no such request.")
    return visit.show("agents/request", request=shown(visit, found))


class _OfRequest(Form):
    @property
    def request(self) -> Request:
        return _find(self.books, self.id)


class Approve(
    _OfRequest, path="/requests/{id}/approve", roles=cmd.ApproveProposal.roles, button="Approve", tone="go"
):
    def depends_on(self) -> object:
        """The id of an entry or a call binds its content."""
        return self.request.terms if isinstance(self.request, Payment) else None

    def is_offered(self) -> bool:
        approval = shown(self.visit, self.request).card.approval
        return approval is not None and self.visit.person.name in approval.asked_of

    def act(self) -> Response:
        if not isinstance(request := self.request, Payment):
            return self.visit.decided(self.visit.ask(cmd.ApproveProposal, self.id), "Approved.")
        decision = self.visit.ask(cmd.ApprovePayment, self.id, request.terms)
        if not decision.allowed and any(isinstance(each, PaymentApproved) for each in decision.events):
            return self.visit.done("Your approval is recorded.", None, Notice("warn", refusal(decision)))
        then = "The server sends it." if request.rail else "It goes into the next bank file."
        return self.visit.decided(decision, f"Approved. {then}")


class Cancel(_OfRequest, path="/requests/{id}/cancel", roles=cmd.CancelPayment.roles, button="Cancel it"):
    def is_offered(self) -> bool:
        return self.request.state in NOT_SENT or _is_unknown_call(self.request)

    def confirm(self) -> Confirm | None:
        says = "Nobody knows whether this call took effect. Go on only if its provider shows that it did not."
        return Confirm("Did it have no effect?", [says]) if _is_unknown_call(self.request) else None

    def act(self) -> Response:
        command = cmd.CancelPayment if isinstance(self.request, Payment) else cmd.CancelProposal
        return self.visit.decided(self.visit.ask(command, self.id), "Cancelled.")


class TookEffect(_OfRequest, path="/requests/{id}/done", roles=cmd.RecordCall.roles, button="It took effect"):
    def is_offered(self) -> bool:
        return _is_unknown_call(self.request)

    def act(self) -> Response:
        return self.visit.decided(self.visit.ask(cmd.RecordCall, self.id, True), "Recorded.")


def _find(books: Books, id: str) -> Request:
    if (found := find_request(books, id)) is None:
        raise NotFoundError("There is no such request.")
    return found


def _is_unknown_call(request: Request) -> bool:
    return request.state == "unknown" and not isinstance(request, Payment)


def _money(row: Shown) -> Money:
    amount, currency = row.card.amount, row.card.currency or ""
    return Money(None if amount is None else to_minor(amount, currency), currency)
