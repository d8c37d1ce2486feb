"""Deliveries: the list, counting what has arrived, and undoing a mistake."""

from collections.abc import Mapping

from msgspec.structs import replace
from starlette.responses import Response

from remitgate.app.purchasing.receiving import confirm_receipt, quantity, received_in_words
from remitgate.app.readmodels.lists import list_records
from remitgate.app.views.records import vendor_name
from remitgate.console.forms import Confirm, Date, Fields, Hidden, Many, Number, Rows
from remitgate.console.forms.kinds import MOST_ROWS
from remitgate.console.lists import Column, Filter, Found, Listing, Query
from remitgate.console.pages.bills.bills import selection_of, visible_bill
from remitgate.console.pages.orders.orders import ChangesOrder, fulfilment_of, order_of, order_path
from remitgate.console.routes import READERS, page
from remitgate.console.visit import NotFoundError, Visit
from remitgate.kernel import commands as cmd
from remitgate.kernel.books import Books
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.errors import InputError
from remitgate.kernel.purchasing.records import ZERO, Order, OrderLine, Receipt


@page("/orders/receipts", READERS, tab="Deliveries")
def receipts(visit: Visit) -> Response:
    books = visit.books

    def find(query: Query) -> Found[Receipt]:
        found = list_records(visit.service, "receipt", selection_of(visit, query))
        return Found(*found)

    listing = Listing[Receipt](
        "Deliveries",
        Column("number", "Order", lambda it: it.order, link=lambda it: order_path(it.order)),
        Column("name", "Vendor", lambda it: vendor_name(books, order_of(books, it.order).vendor)),
        Column("item", "Item", lambda it: _item(books, it), sorts=False),
        Column("day", "Date", lambda it: it.date),
        Column("accepted", "Accepted", lambda it: it.accepted, sorts=False),
        Column("rejected", "Rejected", lambda it: it.rejected or None, sorts=False),
        filters=[Filter("since", Date("From")), Filter("until", Date("Until"))],
        sort="-day",
    )
    return visit.show("orders/receipts", receipts=listing.of(visit, find))


class _Counts(ChangesOrder):
    def depends_on(self) -> object:
        fulfilment = fulfilment_of(self.books, self.order)
        return self.order.number, [
            (line, (tally := fulfilment.tally(line.id)).accepted, tally.confirmed)
            for line in self.order.lines
        ]

    def done(self) -> str:
        return received_in_words(self.books, self.order)


class _Count(Fields):
    line = Hidden("Line")
    quantity = Number("Arrived so far, in all").optional()


class Receive(_Counts, path="/order/receive", roles=cmd.ConfirmReceipt.roles, button="Confirm the count"):
    lines = Rows("Lines", _Count, spare=0)

    def is_offered(self) -> bool:
        return bool(self._goods())

    def initial(self) -> Mapping[str, object]:
        return {"lines": [{"line": each.id} for each in self._goods()]}

    def run(self) -> Decision:
        ordered = {line.id: line.quantity for line in self._goods()}
        counts = {
            place: (row.line[0], row.quantity)
            for place, row in enumerate(self.lines)
            if row.quantity is not None
        }
        if not counts:
            raise InputError("Enter how much has arrived of at least one line.")
        places = {line: f"lines.{place}.quantity" for place, (line, _) in counts.items()}
        for line, count in counts.values():
            if count > (most := ordered.get(line, ZERO)):
                raise InputError(
                    f"Only {quantity(most)} were ordered. Amend the order if more was bought.",
                    field=places[line],
                )
        try:
            with self.visit.service.transaction(self.visit.actor) as transaction:
                return confirm_receipt(transaction, self.order.number, list(counts.values()))
        except InputError as error:
            error.field = places.get(error.field or "")
            raise

    def _goods(self) -> list[OrderLine]:
        """Of a very long order, those that are still awaited."""
        fulfilment = fulfilment_of(self.books, self.order)
        goods = [line for line in self.order.lines if line.quantity and not line.service]
        awaited = [line for line in goods if fulfilment.tally(line.id).received(line) < line.quantity]
        return goods if len(goods) <= MOST_ROWS else awaited[:MOST_ROWS]


class ReceiveForBill(
    Receive, path="/bills/{id}/receive", roles=cmd.ConfirmReceipt.roles, button="Confirm the count"
):
    @property
    def order(self) -> Order:
        return order_of(self.books, visible_bill(self.visit, self.id).claim.order or "")


class ReceiveAll(
    _Counts, path="/order/receive-all", roles=cmd.ConfirmReceipt.roles, button="All of it has arrived"
):
    def is_offered(self) -> bool:
        worth = fulfilment_of(self.books, self.order).worth
        return worth.received != worth.ordered or worth.early > 0

    def run(self) -> Decision:
        return self.visit.ask(cmd.ConfirmReceipt, self.order.number)


def _counted(form: ChangesOrder) -> dict[str, str]:
    tally = fulfilment_of(form.books, form.order).tally
    return {
        line.id: f"{line.description or line.id}: {quantity(count)}"
        for line in form.order.lines
        if (count := tally(line.id).confirmed) and not line.service
    }


class UndoCount(
    _Counts, path="/order/undo-count", roles=cmd.ConfirmReceipt.roles, button="Undo the count", tone="stop"
):
    lines = Many("Counted by mistake", _counted)

    def is_offered(self) -> bool:
        return bool(_counted(self))

    def run(self) -> Decision:
        return self.visit.ask(
            cmd.ConfirmReceipt, self.order.number, tuple((line, ZERO) for line in self.lines)
        )


class UndoDelivery(_Counts, path="/order/undo-delivery", roles=cmd.PutReceipt.roles, button="Undo"):
    """Its id is the receipt's, which stays on file with nothing received."""

    @property
    def receipt(self) -> Receipt:
        if (receipt := self.books.receipts.get(self.id)) is None:
            raise NotFoundError("There is no such delivery.")
        return receipt

    @property
    def order(self) -> Order:
        return order_of(self.books, self.receipt.order)

    def is_offered(self) -> bool:
        return bool(self.receipt.accepted or self.receipt.rejected)

    def depends_on(self) -> object:
        return self.receipt

    def confirm(self) -> Confirm | None:
        it = self.receipt
        lines = [
            f"{quantity(it.accepted)} of {_item(self.books, it)}, delivered on {it.date}, no longer count.",
            "It counts again if it is imported again, so correct it where it came from too.",
        ]
        return Confirm("Undo this delivery?", [*lines, *self.would(self.run())], "Undo the delivery")

    def run(self) -> Decision:
        return self.visit.ask(cmd.PutReceipt, replace(self.receipt, accepted=ZERO, rejected=ZERO))


def _item(books: Books, receipt: Receipt) -> str:
    lines = order_of(books, receipt.order).lines
    return next((each.description for each in lines if each.id == receipt.line), "") or f"Line {receipt.line}"
