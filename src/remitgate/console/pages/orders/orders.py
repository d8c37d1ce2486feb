"""Orders: the list, one order with its bills, and adding, amending and closing one."""

from collections.abc import Mapping
from decimal import Decimal
from itertools import count
from urllib.parse import urlencode

from msgspec.structs import replace
from starlette.responses import Response

from remitgate.app.history.scene import who
from remitgate.app.parsing import parse_number
from remitgate.app.readmodels.lists import Selection, count_by_status, list_bills, list_orders, list_records
from remitgate.app.readmodels.record_rows import KINDS
from remitgate.app.readmodels.timelines import timeline
from remitgate.app.views.records import order_view, vendor_name
from remitgate.console.company_fields import departments
from remitgate.console.forms import Check, Confirm, Fields, Form, Number, Parsed, Rows, Text
from remitgate.console.lists import Column, Filter, Found, Listing, Money, Query, Tag
from remitgate.console.pages.bills.bills import bill_columns, rows_of, selection_of
from remitgate.console.pages.bills.fields import vendor_meant
from remitgate.console.pages.vendors.shared import VendorText
from remitgate.console.routes import READERS, page
from remitgate.console.visit import NotFoundError, Visit
from remitgate.kernel import commands as cmd
from remitgate.kernel.books import Books
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.errors import InputError
from remitgate.kernel.purchasing.records import ZERO, Fulfilment, Order, OrderLine, Receipt
from remitgate.kernel.values.identifiers import order_key
from remitgate.kernel.values.money import parse_currency

_STATUSES = {"open": "Awaiting delivery", "received": "Received", "billed": "Billed", "closed": "Closed"}
_MOST_LINES_EDITED = 50
_MOST_MATCHES = 5000  # of the vendor's records whose words hold the order's number


def order_path(number: str) -> str:
    return f"/order?{urlencode({'id': number})}"


def order_of(books: Books, number: str) -> Order:
    if (order := books.order(number)) is None:
        raise NotFoundError("There is no such order.")
    return order


def fulfilment_of(books: Books, order: Order) -> Fulfilment:
    return books.fulfilments[order_key(order.number)]


@page("/orders", READERS, tab="Orders")
def orders(visit: Visit) -> Response:
    books, tab = visit.books, visit.choice("tab", (None, "all", *_STATUSES)) or "all"

    def find(query: Query) -> Found[Order]:
        found = list_orders(visit.service, selection_of(visit, query, () if tab == "all" else (tab,)))
        return Found(*found)

    listing = Listing[Order](
        "Orders",
        Column("number", "Number", lambda it: it.number, link=lambda it: order_path(it.number)),
        Column("name", "Vendor", lambda it: vendor_name(books, it.vendor)),
        Column("status", "Status", lambda it: _state(books, it), sorts=False),
        Column("amount", "Ordered", lambda it: Money(fulfilment_of(books, it).worth.ordered, it.currency)),
        Column(
            "received",
            "Received",
            lambda it: Money(fulfilment_of(books, it).worth.received, it.currency),
            sorts=False,
        ),
        Column(
            "billed", "Billed", lambda it: Money(fulfilment_of(books, it).billed, it.currency), sorts=False
        ),
        filters=[Filter("vendor", Text("Vendor"))],
    )
    counts = count_by_status(visit.service, "order")
    tabs = [
        ("all", "All", sum(counts.values())),
        *[(name, label, counts.get(name, 0)) for name, label in _STATUSES.items()],
    ]
    return visit.show("orders/orders", tabs=tabs, tab=tab, orders=listing.of(visit, find))


@page("/orders/new", cmd.PutOrder.roles)
def new(visit: Visit) -> Response:
    return visit.show("orders/new", title="Add an order", path="/orders/new")


@page("/order", READERS, under="/orders")
def order(visit: Visit) -> Response:
    service, books = visit.service, visit.books
    it = order_of(books, visit.id)
    key, naming = order_key(it.number), Selection(vendor=it.vendor, words=it.number, most=_MOST_MATCHES)
    bills = [
        each for each in list_bills(service, naming).items if key in map(order_key, each.claim.cited_orders)
    ]
    receipts: list[Receipt] = list_records(service, "receipt", naming).items
    return visit.show(
        "orders/order",
        order=order_view(books, it),
        vendor=vendor_name(books, it.vendor),
        state=_state(books, it),
        entered_by=", ".join(map(who, it.entered_by)),
        items={line.id: line.description or f"Line {line.id}" for line in it.lines},
        receipts=[each for each in receipts if order_key(each.order) == key],
        bills=Listing("Bills", *bill_columns(visit, with_vendor=False)).of(visit, map(rows_of(visit), bills)),
        history=timeline(service, "order", key, before=visit.number("before") or None),
    )


def _price(text: str) -> Decimal:
    """A discount is a line with a negative price."""
    return parse_number(text.removeprefix("-"), "This") * (-1 if text.startswith("-") else 1)


def _accounts(form: Form) -> dict[str, str]:
    return {code: each.name for code, each in sorted(form.books.chart.items()) if each.takes_bills}


class _Line(Fields):
    line = Text("Line", most=64, when=lambda form: bool(form.id)).optional()
    description = Text("Item", most=500).optional()
    quantity = Number("Quantity")
    unit_price = Parsed("Unit price, net", _price, "{:f}".format)
    tax_rate = Number("Tax, percent").optional()
    account = Text(
        "Ledger account", most=64, suggests=_accounts, when=lambda form: bool(form.books.chart)
    ).optional()
    department = Text(
        "Department", most=64, suggests=departments, when=lambda form: bool(form.books.company.departments)
    ).optional()
    service = Check("A service: needs no receipt")


def _lines(rows: tuple[_Line, ...], old: tuple[OrderLine, ...], books: Books) -> tuple[OrderLine, ...]:
    before, lines = {each.id: each for each in old}, dict[str, OrderLine]()
    taken = {*before, *[each.line for each in rows]}
    unused = (str(number) for number in count(1) if str(number) not in taken)
    for place, row in enumerate(rows):
        if (id := row.line or next(unused)) in lines:
            raise InputError("Another row has this line number.", field=f"lines.{place}.line")
        if (row.tax_rate or 0) > 100:
            raise InputError("Give at most 100.", field=f"lines.{place}.tax_rate")
        kept = before.get(id) or OrderLine(id, "", ZERO, ZERO)
        if row.account not in (None, kept.account) and row.account not in books.chart:
            raise InputError("The chart has no such account.", field=f"lines.{place}.account")
        lines[id] = OrderLine(
            id,
            row.description or "",
            row.quantity,
            row.unit_price,
            row.tax_rate or ZERO,
            row.service,
            # Where the company keeps no list, the form has no field, and what was imported stays.
            row.account if books.chart else kept.account,
            row.department if books.company.departments else kept.department,
        )
    return tuple(lines.values())


class AddOrder(Form, path="/orders/new", roles=cmd.PutOrder.roles, button="Add the order", tone="go"):
    number = Text("Number", most=64, help="As its invoices will cite it.")
    vendor = VendorText("Vendor")
    currency = Parsed("Currency", parse_currency)
    lines = Rows(
        "Lines",
        _Line,
        help="Whoever enters an order cannot approve its bills.",
        answers_for=("department_unknown", "total"),
    )

    def initial(self) -> Mapping[str, object]:
        return {"currency": self.books.company.currency}

    def act(self) -> Response:
        with self.visit.service.transaction(self.visit.actor) as transaction:
            books = transaction.books
            if old := books.order(self.number):
                raise InputError(
                    f"Order {old.number} is on file already. Amend it on its page.", field="number"
                )
            new = Order(
                self.number, vendor_meant(books, self.vendor), self.currency, _lines(self.lines, (), books)
            )
            decision = transaction.ask(cmd.PutOrder, new)
        to = order_path(self.number) if self.visit.may("/order", "GET") else None
        return self.visit.decided(decision, f"Order {self.number} is added.", to)


class ChangesOrder(Form):
    """It shows first which bills it would stop, and which approvals and payments it would undo."""

    @property
    def order(self) -> Order:
        return order_of(self.books, self.id)

    def run(self) -> Decision:
        raise NotImplementedError

    def done(self) -> str:
        raise NotImplementedError

    def confirm(self) -> Confirm | None:
        decision = self.run()
        losses = self.would(decision) if decision.allowed else []
        return Confirm(f"Change order {self.order.number}?", losses) if losses else None

    def act(self) -> Response:
        return self.visit.decided(self.run(), self.done())


class Amend(ChangesOrder, path="/order/amend", roles=cmd.PutOrder.roles, button="Save the order"):
    lines = Rows(
        "Lines",
        _Line,
        help="A quantity of 0 cancels a line. A line that is not listed stays as it is: give its number to "
        "change it. What has been billed stays billed.",
        answers_for=("department_unknown", "total"),
    )

    def initial(self) -> Mapping[str, object]:
        names = [name for name in _Line.declared if name != "line"]
        shown = self.order.lines[:_MOST_LINES_EDITED]
        return {
            "lines": [{"line": each.id} | {name: getattr(each, name) for name in names} for each in shown]
        }

    def depends_on(self) -> object:
        return self.order

    def run(self) -> Decision:
        order = self.order
        return self.visit.ask(cmd.PutOrder, replace(order, lines=_lines(self.lines, order.lines, self.books)))

    def done(self) -> str:
        return "Saved."


class Close(
    ChangesOrder, path="/order/close", roles=cmd.CloseOrder.roles, button="Close the order", tone="stop"
):
    def is_offered(self) -> bool:
        return not self.order.closed

    def run(self) -> Decision:
        return self.visit.ask(cmd.CloseOrder, self.order.number)

    def done(self) -> str:
        return "Closed. No further bill can use it."


class Reopen(ChangesOrder, path="/order/reopen", roles=cmd.CloseOrder.roles, button="Reopen the order"):
    def is_offered(self) -> bool:
        return self.order.closed

    def run(self) -> Decision:
        return self.visit.ask(cmd.CloseOrder, self.order.number, closed=False)

    def done(self) -> str:
        return "Reopened."


def _state(books: Books, order: Order) -> Tag:
    status = KINDS["order"].summary(books, order).status
    return Tag(_STATUSES[status].lower(), "good" if status in ("received", "billed") else "")
