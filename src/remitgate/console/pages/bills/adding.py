"""Typing in a bill, an expense report or a prepayment, alone or over a document that was set aside."""

from collections.abc import Mapping
from typing import ClassVar

from starlette.responses import Response

from remitgate.app.bills.adding import (
    OnFileError,
    Source,
    add_bill,
    as_read,
    source_in_file,
    source_set_aside,
)
from remitgate.app.bills.prepaying import add_prepayment
from remitgate.app.service import Transaction
from remitgate.app.views.standing import standing
from remitgate.console.company_fields import departments
from remitgate.console.forms import Amount, Choice, Date, Files, Form, Number, Parsed, Text
from remitgate.console.pages.bills.bills import may_see
from remitgate.console.pages.bills.fields import (
    BillFields,
    TypedOver,
    reference,
    typed_currency,
)
from remitgate.console.pages.vendors.shared import VendorText
from remitgate.console.routes import page
from remitgate.console.visit import NotFoundError, Visit
from remitgate.kernel import commands as cmd
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.errors import InputError
from remitgate.kernel.values.money import parse_currency

_KINDS = {"bill": "Bill or credit note", "expense": "Expense report", "prepayment": "Prepayment"}


@page("/bills/new", cmd.SubmitBill.roles)
def new(visit: Visit) -> Response:
    tab = visit.choice("tab", (None, *_KINDS)) or "bill"
    return visit.show("bills/new", tabs=_KINDS, tab=tab)


def set_aside(visit: Visit, id: str) -> Source:
    try:
        if visit.may("/inbox", "GET"):
            return source_set_aside(visit.service, id)
    except InputError:
        pass
    raise NotFoundError("There is no such document.")


def _has_no_document(form: Form) -> bool:
    return not form.id


class _Adds(TypedOver):
    """Its id, if it has one, is that of a document which was set aside."""

    done: ClassVar[str]

    def add(self, transaction: Transaction, source: Source | None, typed: dict[str, str]) -> Decision:
        return add_bill(transaction, source, typed, self.called, self.values.get("department")).decision

    def act(self) -> Response:
        visit, files = self.visit, self.values["file"]
        typed = self.entered(self.changed - {"file", "department"})
        source = (
            set_aside(visit, self.id)
            if self.id
            else source_in_file(visit.service, files[0])
            if files
            else None
        )
        known = self.books.bills
        try:
            with self.placing_errors(), visit.service.transaction(visit.actor) as transaction:
                decision = self.add(transaction, source, typed)
        except OnFileError as error:
            says = f"This is on file already. {standing(visit.service.books_now, error.bill)} {error.ADVICE}"
            raise InputError(says, field="number") from error
        if (bill := self.books.bills.get(decision.subject or "")) is None:
            return visit.decided(decision, self.done)
        says = "It was on file already." if bill.id in known else self.done
        # An owner does not see a bill that is another's to approve.
        to = f"/bills/{bill.id}" if may_see(visit, bill) else None
        return visit.decided(decision, f"{says} {standing(visit.service.books_now, bill)}", to)


class AddBill(
    BillFields,
    _Adds,
    path="/bills/new",
    roles=cmd.SubmitBill.roles,
    button="Add the bill",
    tone="go",
    slow=True,
):
    done = "Added."
    file = Files(
        "Its document",
        help="Optional. It is read and kept, and what you type replaces what was read.",
        when=_has_no_document,
    ).optional()

    def initial(self) -> Mapping[str, object]:
        if not self.id:
            return {"kind": "invoice"}
        return self.shown(as_read(self.books, set_aside(self.visit, self.id))[0])


def _employees(form: Form) -> dict[str, str]:
    names = [(each.details.name, each.id) for each in form.books.vendors.values() if each.details.is_employee]
    return {id: name for name, id in sorted(names)}


class AddExpenses(
    _Adds,
    path="/bills/new/expense",
    roles=cmd.SubmitBill.roles,
    button="Add the expense report",
    tone="go",
    slow=True,
):
    done = "Added."
    vendor = Choice(
        "Employee", _employees, help="Paid to the account on file. Add a missing one under Vendors."
    )
    issue_date = Date("Date")
    currency = Parsed("Currency", parse_currency).optional()
    total = Amount("Total, with tax", currency=typed_currency).optional()
    tax = Amount("Tax", currency=typed_currency).optional()
    department = Text("Department", most=64, suggests=departments).optional()
    number = Parsed("Number", reference, help="Empty to number it by its date.").optional()
    file = Files(
        "The report or receipt",
        help="Optional. Attach further receipts on the bill's page.",
        when=_has_no_document,
    ).optional()


class AddPrepayment(
    _Adds,
    path="/bills/new/prepayment",
    roles=cmd.MarkPrepayment.roles,
    button="Add the prepayment",
    tone="go",
    slow=True,
):
    done = "Added as a prepayment."
    order = Text("Order", most=64).optional()
    percent = Number("Percent of the order", help="With tax.").optional()
    vendor = VendorText("Vendor", help="Where there is no order.").optional()
    currency = Parsed("Currency", parse_currency).optional()
    total = Amount("Amount", currency=typed_currency, help="In place of a percentage.").optional()
    number = Parsed(
        "Number", reference, help="The payment quotes it. Empty for “Deposit” and the order."
    ).optional()
    due_date = Date("Due date", help="Empty for today.").optional()
    file = Files("A pro forma or deposit invoice", help="Optional.", when=_has_no_document).optional()

    def add(self, transaction: Transaction, source: Source | None, typed: dict[str, str]) -> Decision:
        return add_prepayment(transaction, source, typed, self.called)
