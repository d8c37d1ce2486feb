"""A record as one moment's books have it, with all that a person needs to decide on it."""

import json
from datetime import UTC, datetime
from typing import Any

from remitgate.app.agents.request_views import Request, needs_a_click
from remitgate.app.events import shapes
from remitgate.app.payments.due import due_date
from remitgate.app.service import policy_of
from remitgate.app.views.records import vendor_name
from remitgate.app.views.wording import describe
from remitgate.journal.storage.documents import Documents
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.bills.next_steps import ask_for, next_to_approve
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import Books
from remitgate.kernel.engine.command import DECIDERS
from remitgate.kernel.engine.findings import Finding
from remitgate.kernel.payments.records import Payment
from remitgate.kernel.values.accounts import display_account
from remitgate.kernel.values.money import MAX_MINOR, is_currency_code, to_decimal
from remitgate.kernel.vendors.contacts import asked_for, listed
from remitgate.kernel.vendors.records import Change, Vendor


def bill_card(books: Books, bill: Bill) -> shapes.BillCard:
    context, claim = BillContext(books, bill), bill.claim
    ask, approval = ask_for(context, policy_of(books)), None
    if ask is not None and ask.need != "review":
        approval = shapes.CardApproval(need=ask.need, asked_of=list(ask.of), terms=ask.terms)
    return shapes.BillCard(
        id=bill.id,
        status=bill.status,
        kind=claim.kind,
        number=claim.number,
        issue_date=claim.issue_date,
        due_date=due_date(books, bill),
        orders=list(claim.cited_orders),
        amount=None if claim.total is None else to_decimal(context.payable, claim.currency),
        remaining=to_decimal(0 if bill.rejected else context.remaining - bill.disputed, claim.currency),
        currency=claim.currency,
        payee=_payee(books, claim.vendor, context.account),
        reference=claim.payment_reference,
        entered_by=list(bill.entered_by),
        approved_by=[each.by for each in bill.approvals],
        reasons=_reasons(bill.findings if bill.is_live or bill.rejected else (), claim.currency),
        approval=approval,
    )


def payment_card(books: Books, payment: Payment) -> shapes.PaymentCard:
    return shapes.PaymentCard(
        id=payment.id,
        state=payment.state,
        requested_by=payment.requested_by,
        rail=payment.rail,
        note="voided" if payment.voided else payment.note,
        **_of_payment(books, payment),
    )


def request_card(books: Books, request: Request, documents: Documents) -> shapes.RequestCard:
    own: dict[str, Any]
    if isinstance(request, Payment):
        is_refund = request.payer is not None or request.returns_to_source
        own = {"kind": "refund" if is_refund else "payment", **_of_payment(books, request)}
    else:
        currency = (request.entry or books.company).currency
        own = {
            "kind": "entry" if request.entry else "call",
            "approved_by": [request.approved_by] if request.approved_by else [],
            "reasons": _reasons(request.findings, currency),
        }
        if entry := request.entry:
            own |= {
                "amount": to_decimal(entry.total, currency),
                "currency": currency,
                "reference": entry.cites,
            }
            own["lines"] = [
                shapes.CardEntryLine(account=line.account, amount=to_decimal(line.amount, currency))
                for line in entry.lines
            ]
    waits = request.state == "requested"
    arguments = documents.get(request.call.arguments) if request.call else None
    return shapes.RequestCard(
        id=request.id,
        state=request.state,
        requested_by=request.requested_by,
        requested_at=datetime.fromtimestamp(request.at, UTC),
        expires=datetime.fromtimestamp(request.expires, UTC) if waits and request.expires else None,
        tool=request.call.tool if request.call else None,
        arguments=json.loads(arguments) if arguments else None,
        approval=_approval_of(books, request) if waits and needs_a_click(request) else None,
        **own,
    )


def denial_card(
    books: Books, agent: str, command: dict[str, Any], findings: tuple[Finding, ...]
) -> shapes.DenialCard:
    """The command may have been refused for being malformed, so only what is sound is repeated."""
    bill = books.bills.get(command.get("bill") or "")
    currency = bill.claim.currency if bill else command.get("currency") or ""
    amount = command.get("amount") or (bill.claim.payable if bill else 0)
    vendor = bill.claim.vendor if bill else command.get("vendor")
    is_money = is_currency_code(currency) and 0 < amount <= MAX_MINOR
    return shapes.DenialCard(
        requested_by=agent,
        command=command["type"],
        amount=to_decimal(amount, currency) if is_money else None,
        currency=currency if is_money else None,
        vendor_id=vendor if (vendor or "") in books.vendors else None,
        reasons=_reasons(findings, currency if is_money else books.company.currency),
    )


def change_card(vendor: Vendor, change: Change) -> shapes.VendorChangeCard:
    return shapes.VendorChangeCard(
        id=change.id,
        vendor_id=vendor.id,
        vendor_name=vendor.details.name,
        new_vendor=not vendor.verified,
        accounts=[display_account(each.account) for each in change.accounts],
        accounts_on_file=[display_account(each.account) for each in vendor.accounts],
        contacts=list(listed(asked_for(change, vendor))),
        requested_by=change.requested_by,
        calls=len(change.calls),
    )


def _of_payment(books: Books, payment: Payment) -> dict[str, Any]:
    return {
        "amount": to_decimal(payment.amount, payment.currency),
        "currency": payment.currency,
        "payee": _payee(books, payment.vendor, payment.account, payment.payer),
        "reference": payment.reference,
        "bills": [share.bill for share in payment.bills],
        "approved_by": list(payment.approvers),
        "reasons": _reasons(payment.findings, payment.currency),
    }


def _approval_of(books: Books, request: Request) -> shapes.CardApproval:
    """A proposal's id derives from its content, so it is its own digest."""
    deciders = sorted(
        [each.name for each in books.people.values() if each.active and {*DECIDERS} & {*each.roles}]
    )
    if not isinstance(request, Payment):
        return shapes.CardApproval(need="approve", asked_of=deciders, terms=request.id)
    others = [name for name in deciders if name not in (request.requested_by, *request.approvers)]
    asked_of = next_to_approve(books, policy_of(books), request) or others
    return shapes.CardApproval(need="approve", asked_of=asked_of, terms=request.terms)


def _payee(books: Books, id: str | None, account: str | None, payer: str | None = None) -> shapes.CardPayee:
    vendor = books.vendors.get(id or "")
    return shapes.CardPayee(
        vendor_id=id or None,
        name=vendor_name(books, id) or payer,
        account=display_account(account) if account else None,
        account_verified=bool(vendor and vendor.account(account)),
    )


def _reasons(findings: tuple[Finding, ...], currency: str) -> list[shapes.CardReason]:
    return [shapes.CardReason.model_validate(describe(each, currency)) for each in findings]
