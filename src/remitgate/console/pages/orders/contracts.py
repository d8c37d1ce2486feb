"""Contracts, and the bills that are made from those with no invoice."""

from collections.abc import Mapping
from datetime import date
from urllib.parse import urlencode

from msgspec.structs import replace
from starlette.responses import Response

from remitgate.app.bills.recurring import due_periods, make_due_bills, next_period, set_recurrence
from remitgate.app.history.scene import counted
from remitgate.app.readmodels.lists import Selection, list_bills, list_records
from remitgate.app.readmodels.timelines import timeline
from remitgate.app.views.records import vendor_name
from remitgate.console.forms import Amount, Check, Confirm, Date, Form, Number, Parsed, Text, Whole
from remitgate.console.lists import Column, Found, Listing, Money, Query
from remitgate.console.pages.bills.bills import bill_columns, rows_of, selection_of
from remitgate.console.pages.bills.fields import typed_currency, vendor_meant
from remitgate.console.pages.vendors.shared import VendorText
from remitgate.console.routes import READERS, page
from remitgate.console.visit import NotFoundError, Visit
from remitgate.kernel import commands as cmd
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.books import Books, date_of
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.errors import InputError
from remitgate.kernel.purchasing.records import Contract
from remitgate.kernel.values.identifiers import order_key
from remitgate.kernel.values.money import parse_currency

# A bill need not name its contract, so each of the vendor's is asked.
_MOST_BILLS = 500
_CEILING = "The amount is a ceiling, and usage varies below it"


def contract_path(number: str) -> str:
    return f"/contract?{urlencode({'id': number})}"


@page("/orders/contracts", READERS, tab="Contracts")
def contracts(visit: Visit) -> Response:
    def find(query: Query) -> Found[Contract]:
        found = list_records(visit.service, "contract", selection_of(visit, query))
        return Found(*found)

    listing = Listing[Contract](
        "Contracts",
        Column("number", "Number", lambda it: it.number, link=lambda it: contract_path(it.number)),
        Column("name", "Vendor", lambda it: vendor_name(visit.books, it.vendor)),
        Column("day", "From", lambda it: it.start, wide=True),
        Column("due", "Until", lambda it: it.end),
        Column("bills", "Its bills", lambda it: _billing(visit, it), sorts=False),
        Column("period", "Period", lambda it: counted(it.months, "month"), sorts=False),
        Column(
            "amount",
            "Amount",
            lambda it: Money(it.amount, it.currency),
            note=lambda it: "at most" * it.is_ceiling,
        ),
    )
    due = len(due_periods(visit.books, visit.service.now()))
    return visit.show("orders/contracts", contracts=listing.of(visit, find), due=due)


@page("/contracts/new", cmd.PutContract.roles, under="/orders/contracts")
def new(visit: Visit) -> Response:
    return visit.show("orders/new", title="Add a contract", path="/contracts/new")


@page("/contract", READERS, under="/orders/contracts")
def contract(visit: Visit) -> Response:
    service, books, it = visit.service, visit.books, _contract(visit.books, visit.id)
    found = list_bills(service, Selection(vendor=it.vendor, most=_MOST_BILLS))
    bills = [each for each in found.items if BillContext(books, each).contract == it]
    return visit.show(
        "orders/contract",
        contract=it,
        vendor=vendor_name(books, it.vendor),
        billing=_billing(visit, it),
        bills=Listing("Bills", *bill_columns(visit, with_vendor=False)).of(visit, map(rows_of(visit), bills)),
        looked_at=_MOST_BILLS if found.total > _MOST_BILLS else None,
        history=timeline(service, "contract", order_key(it.number), before=visit.number("before") or None),
    )


class AddContract(
    Form, path="/contracts/new", roles=cmd.PutContract.roles, button="Add the contract", tone="go"
):
    number = Text("Number", most=64)
    vendor = VendorText("Vendor")
    currency = Parsed("Currency", parse_currency)
    amount = Amount("Amount for a period, with tax", currency=typed_currency)
    months = Whole("Months in a period", 1, 120)
    start = Date("From")
    end = Date("Until", help="Empty if it runs on.").optional()
    unit_rate = Number("Highest net price of a unit", rare=True).optional()
    is_ceiling = Check(_CEILING)

    def initial(self) -> Mapping[str, object]:
        return {"currency": self.books.company.currency, "months": 1}

    def act(self) -> Response:
        _require_order_of_days(self.start, self.end)
        with self.visit.service.transaction(self.visit.actor) as transaction:
            if order_key(self.number) in transaction.books.contracts:
                raise InputError(
                    "A contract with this number is on file already. Change it on its page.", field="number"
                )
            self.values["vendor"] = vendor_meant(transaction.books, self.vendor)
            decision = transaction.ask(cmd.PutContract, Contract(**self.values))
        return self.visit.decided(decision, f"Contract {self.number} is added.", contract_path(self.number))


class _OfContract(Form):
    @property
    def contract(self) -> Contract:
        return _contract(self.books, self.id)

    def depends_on(self) -> object:
        return self.contract

    def recur(self, recurs: bool, first: date | None = None) -> Decision:
        number = self.contract.number
        with self.visit.service.transaction(self.visit.actor) as transaction:
            return set_recurrence(transaction, number, recurs, first)


class ChangeContract(_OfContract, path="/contract", roles=cmd.PutContract.roles, button="Save the contract"):
    amount = Amount("Amount for a period, with tax", currency=lambda form: form.contract.currency)
    end = Date("Until", help="Give its last day to close it.").optional()
    unit_rate = Number("Highest net price of a unit").optional()
    is_ceiling = Check(_CEILING, answers_for=("amount_not_fixed",))

    def initial(self) -> Mapping[str, object]:
        return {name: getattr(self.contract, name) for name in self.declared}

    def confirm(self) -> Confirm | None:
        losses = self.would(self._save())
        return Confirm(f"Change contract {self.contract.number}?", losses) if losses else None

    def act(self) -> Response:
        return self.visit.decided(self._save(), "Saved." if self.changed else "Nothing was changed.")

    def _save(self) -> Decision:
        _require_order_of_days(self.contract.start, self.end)
        return self.visit.ask(cmd.PutContract, replace(self.contract, **self.values))


class StartRecurring(
    _OfContract, path="/contract/recur", roles=cmd.PutContract.roles, button="Make its bills here"
):
    first = Date("For periods from", help="Empty for those from now on.").optional()

    def is_offered(self) -> bool:
        return not (self.contract.recurs or self.contract.is_ceiling)

    def act(self) -> Response:
        decision = self.recur(True, self.first)
        made = make_due_bills(self.visit.service) if decision.allowed else []
        return self.visit.decided(decision, f"Its bills are made here from now on. {_made(made)}")


class StopRecurring(
    _OfContract, path="/contract/stop", roles=cmd.PutContract.roles, button="Stop: the vendor sends invoices"
):
    def is_offered(self) -> bool:
        return bool(self.contract.recurs)

    def act(self) -> Response:
        return self.visit.decided(self.recur(False), "No further bill is made for it. Those on file stay.")


class MakeDueBills(
    Form, path="/contracts/bill", roles=cmd.BillPeriod.roles, button="Make the bills that are due", tone="go"
):
    def act(self) -> Response:
        return self.visit.done(_made(make_due_bills(self.visit.service)))


def _made(bills: list[str]) -> str:
    return f"Made {counted(len(bills), 'bill')}." if bills else "No bill is due."


def _contract(books: Books, number: str) -> Contract:
    if (found := books.contracts.get(order_key(number))) is None:
        raise NotFoundError("There is no such contract.")
    return found


def _require_order_of_days(start: date, end: date | None) -> None:
    if end and end < start:
        raise InputError(f"It cannot end before it begins, on {start}.", field="end")


def _billing(visit: Visit, contract: Contract) -> str:
    books = visit.service.books_now
    if contract.end and contract.end < date_of(books.day):
        return "It has ended"
    if not contract.recurs:
        return "The vendor sends invoices"
    day, standing = next_period(books, contract, books.clock)
    waits = ", if it ends with no invoice" * (standing == "invoice_expected")
    return f"Made here, next for the period from {day}{waits}" if day else "Made here"
