"""The list of bills, and who may see one."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple, cast

from starlette.responses import Response

from remitgate.app.bills.alarms import alarms_by_bill
from remitgate.app.bills.prepaying import prepayments_view
from remitgate.app.lookup import vendor_id
from remitgate.app.payments.due import due_date
from remitgate.app.readmodels.lists import OPEN_BILLS, Selection, Sort, count_by_status, list_bills
from remitgate.app.service import policy_of
from remitgate.app.views.bill_lists import bill_row
from remitgate.app.views.records import View
from remitgate.app.views.standing import STAGE_WORDS, any_of, what_stops
from remitgate.console.forms import Date, Number, Text
from remitgate.console.lists import Column, Filter, Found, Listing, Money, Query, Tag
from remitgate.console.routes import READERS, page
from remitgate.console.visit import NotFoundError, Visit
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.bills.next_steps import ask_for
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.company.owners import may_attest
from remitgate.kernel.values.money import to_minor

_TABS: dict[str, tuple[str, tuple[str, ...]]] = {
    "open": ("Open", OPEN_BILLS),
    "ready": ("Awaiting approval", ("ready",)),
    "held": ("Held", ("held",)),
    "review": ("In review", ("review",)),
    "approved": ("Approved", ("approved",)),
    "sent": ("Sent", ("sent",)),
    "paid": ("Paid", ("paid",)),
    "rejected": ("Rejected", ("rejected",)),
    "all": ("All", ()),
}
_TONES = {"held": "warn", "review": "warn", "approved": "good", "paid": "good", "rejected": "bad"}


class Row(NamedTuple):
    bill: Bill
    view: View
    state: Tag
    why: str


def may_see(visit: Visit, bill: Bill) -> bool:
    """An owner sees what is theirs, what they have spoken on, and what they are asked about."""
    if visit.may("/bills", "GET"):
        return True
    name, context = visit.person.name, BillContext(books := visit.service.books_now, bill)
    return (
        name
        in (bill.attested_by, *[each.by for each in bill.sign_offs], *[each.by for each in bill.approvals])
        or any(each.colleague == name for each in books.remarks.get(bill.id) or ())
        or may_attest(context, name)
        or ((ask := ask_for(context, policy_of(books))) is not None and name in ask.of)
    )


def visible_bill(visit: Visit, id: str) -> Bill:
    if (bill := visit.books.bills.get(id)) is None:
        raise NotFoundError("There is no such bill.")
    if not may_see(visit, bill):
        raise NotFoundError("This bill is not your spending.")
    return bill


def state_of(bill: Bill, has_alarm: bool) -> Tag:
    if has_alarm:
        return Tag("alarm", "bad")
    return Tag(STAGE_WORDS[bill.stage], cast(Any, _TONES.get(bill.stage, "")))


def rows_of(visit: Visit) -> Callable[[Bill], Row]:
    books = visit.service.books_now
    alarms = alarms_by_bill(books)

    def row(bill: Bill) -> Row:
        why = [each.says for each in alarms.get(bill.id, ())] or what_stops(books, bill)
        more = f" And {len(why) - 1} more." if why[1:] else ""
        return Row(bill, bill_row(books, bill), state_of(bill, bill.id in alarms), "".join(why[:1]) + more)

    return row


def bill_columns(visit: Visit, *, with_vendor: bool = True) -> list[Column[Row]]:
    """Named as the read model's orders are."""
    return [
        Column(
            "number",
            "Number",
            lambda it: it.bill.claim.number or "No number",
            link=lambda it: f"/bills/{it.bill.id}",
            note=lambda it: kind_of(it.bill).replace("Bill", ""),
        ),
        Column(
            "name", "Vendor", lambda it: it.view["vendor_name"] or "Not on file", export_only=not with_vendor
        ),
        Column("day", "Date", lambda it: it.bill.claim.issue_date, wide=True),
        Column("due", "Due", lambda it: due_date(visit.books, it.bill)),
        Column("status", "Status", lambda it: it.state, note=lambda it: it.why, sorts=False),
        Column("why", "Why", lambda it: it.why, export_only=True, sorts=False),
        Column("next", "Next", lambda it: any_of(it.view["next"]), sorts=False),
        Column("amount", "Total", lambda it: _money(it.view, "total")),
        Column("open", "Still open", lambda it: _money(it.view, "open"), sorts=False),
        Column("orders", "Orders", lambda it: it.view["po_number"], export_only=True, sorts=False),
        Column("department", "Department", lambda it: it.bill.department, export_only=True, sorts=False),
    ]


def kind_of(bill: Bill) -> str:
    return "Credit note" if bill.is_credit else "Prepayment" if bill.is_prepayment else "Bill"


def selection_of(visit: Visit, query: Query, statuses: tuple[str, ...] = ()) -> Selection:
    """Its filters and columns are named as the selection's fields and orders are."""
    filters, words = dict(query.filters), query.words
    if typed := filters.pop("vendor", None):
        if (id := vendor_id(visit.books, typed)) in visit.books.vendors:
            filters["vendor"] = id
        else:
            words += f" {typed}"  # part of a name
    sort, descending = cast(Sort, query.sort or "arrival"), query.descending or not query.sort
    return Selection(
        statuses,
        words=words,
        sort=sort,
        descending=descending,
        start=query.offset,
        most=query.limit,
        **filters,
    )


@page("/bills", READERS, tab="Bills")
def bills(visit: Visit) -> Response:
    # Someone who looks for a bill does not know its status.
    tab = visit.choice("tab", (None, *_TABS)) or (
        "all" if visit.text("q") or visit.text("vendor") else "open"
    )
    row, counts = rows_of(visit), count_by_status(visit.service, "bill")

    def find(query: Query) -> Found[Row]:
        found = list_bills(visit.service, selection_of(visit, query, _TABS[tab][1]))
        return Found([*map(row, found.items)], found.total, found.is_total_exact)

    filters: list[Filter[Row]] = [
        Filter("vendor", Text("Vendor")),
        Filter("since", Date("Dated from")),
        Filter("until", Date("Dated until")),
        Filter("at_least", Number("Total from")),
        Filter("at_most", Number("Total up to")),
    ]
    listing = Listing("Bills", *bill_columns(visit), filters=filters)
    tabs = [
        (name, label, sum(count for status, count in counts.items() if status in statuses or not statuses))
        for name, (label, statuses) in _TABS.items()
    ]
    return visit.show("bills/bills", tabs=tabs, tab=tab, bills=listing.of(visit, find))


@page("/bills/prepayments", READERS, tab="Prepayments")
def prepayments(visit: Visit) -> Response:
    listing = Listing[View](
        "Prepayments",
        Column("number", "Number", lambda it: it["invoice_number"], link=lambda it: f"/bills/{it['id']}"),
        Column("vendor", "Vendor", lambda it: it["vendor_name"]),
        Column("order", "Order", lambda it: it["po_number"]),
        Column("status", "Status", lambda it: state_of(visit.books.bills[it["id"]], has_alarm=False)),
        Column("amount", "Amount", lambda it: _money(it, "amount_due")),
        Column("left", "Not set off", lambda it: _money(it, "not_set_off")),
    )
    return visit.show("bills/prepayments", prepayments=listing.of(visit, prepayments_view(visit.books)))


def _money(view: View, name: str) -> Money:
    sign, currency = -1 if view["kind"] == "credit_note" else 1, view["currency"]
    return Money(None if view[name] is None else sign * to_minor(Decimal(view[name]), currency), currency)
