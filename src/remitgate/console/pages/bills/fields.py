"""A bill's fields, which typing one in and correcting one share."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from remitgate.app.lookup import vendor_id
from remitgate.console.company_fields import departments
from remitgate.console.forms import Amount, Choice, Date, Form, Parsed, Text
from remitgate.console.pages.vendors.shared import VendorText
from remitgate.kernel.bills.claim import Claim, is_period, is_reference
from remitgate.kernel.books import Books
from remitgate.kernel.errors import InputError
from remitgate.kernel.values.accounts import display_account, parse_account
from remitgate.kernel.values.money import parse_currency, to_decimal

_AMOUNTS = ("total", "net", "tax", "amount_due")
_AS_THEY_ARE = (
    "number",
    "kind",
    "issue_date",
    "due_date",
    "currency",
    *_AMOUNTS,
    "contract",
    "period_start",
    "payment_reference",
    "credited_number",
    "replaced_number",
)


def vendor_as_typed(books: Books, id: str | None) -> str | None:
    """Its name, unless another has that too."""
    name = books.vendors[id].details.name if id else None
    return name if name and vendor_id(books, name) == id else id


def vendor_meant(books: Books, typed: str) -> str:
    if (id := vendor_id(books, typed)) not in books.vendors:
        raise InputError(
            "No one vendor on file has this name or number. Choose from the list.", field="vendor"
        )
    return id


def typed_currency(form: Any) -> str:
    return form.currency or ""


def reference(text: str) -> str:
    if not is_reference(text):
        raise InputError("Give a number of up to 40 letters, digits and . / : + - signs, and no sentence.")
    return text


class TypedOver(Form):
    """Its fields are named as a claim's are. Only what a person changes counts as their word."""

    def entered(self, names: set[str]) -> dict[str, str]:
        """As `with_typed` takes them."""
        currency, typed = self.values.get("currency") or self.books.company.currency, {}
        for name in names:
            value = self.values[name]
            if name in _AMOUNTS and value is not None:
                value = f"{to_decimal(value, currency).normalize():f}"
            elif name == "vendor" and value:
                value = vendor_meant(self.books, value)
            typed[name] = "" if value is None else str(value)
        return typed

    def called(self, name: str) -> str:
        return f"“{self.declared[name].label}”" if name in self.declared else name.replace("_", " ")

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            error.field = error.field or next(
                (name for name in self.declared if str(error).startswith(self.called(name))), None
            )
            raise


class BillFields(TypedOver):
    vendor = VendorText("Vendor").optional()
    number = Parsed("Number", reference).optional()
    kind = Choice("Kind", {"invoice": "Invoice", "credit_note": "Credit note"})
    issue_date = Date("Date").optional()
    due_date = Date("Due date").optional()
    currency = Parsed("Currency", parse_currency).optional()
    total = Amount("Total, with tax", currency=typed_currency).optional()
    net = Amount("Net", currency=typed_currency, signed=True).optional()
    tax = Amount("Tax", currency=typed_currency, signed=True).optional()
    amount_due = Amount(
        "Amount due", currency=typed_currency, signed=True, help="If it is not the total."
    ).optional()
    order = Text("Order", help="Several, with commas.", answers_for=("orders",)).optional()
    department = Text(
        "Department", most=64, suggests=departments, answers_for=("department_unknown",)
    ).optional()
    accounts = Text("Account to pay", help="Empty for the one on file.").optional()
    payment_reference = Parsed("Payment reference", reference).optional()
    method = Choice(
        "Paid by", {"direct_debit": "Direct debit", "card": "Card"}, "Our transfer or cheque", rare=True
    ).optional()
    withheld = Text("Tax withheld", help="An amount, or such as 15% of the net.", rare=True).optional()
    contract = Parsed("Contract", reference, help="Write none if it falls under none.", rare=True).optional()
    period_start = Date("Contract period from", rare=True).optional()
    service_from = Date("Service from", rare=True, answers_for=("service_period",)).optional()
    service_until = Date("Service until", rare=True).optional()
    credited_number = Parsed("Credits the invoice", reference, rare=True).optional()
    replaced_number = Parsed("Replaces the invoice", reference, rare=True).optional()

    def shown(self, claim: Claim) -> dict[str, object]:
        first, last = claim.service_period or (None, None)
        return {name: getattr(claim, name) for name in _AS_THEY_ARE} | {
            "vendor": vendor_as_typed(self.books, claim.vendor),
            "order": ", ".join(claim.cited_orders),
            "accounts": display_account(claim.accounts[0]) if claim.accounts else None,
            "method": None if claim.method == "transfer" else claim.method,
            "withheld": f"{to_decimal(claim.withheld, claim.currency):f}" if claim.withheld else None,
            "service_from": first,
            "service_until": last,
        }

    def entered(self, names: set[str]) -> dict[str, str]:
        period = {"service_from", "service_until"}
        typed = super().entered((names & BillFields.declared.keys()) - period - {"department"})
        if typed.get("currency") == "":
            raise InputError("Fill this in.", field="currency")
        if typed.get("accounts"):
            try:
                parse_account(typed["accounts"])
            except InputError as error:
                raise InputError(str(error), field="accounts") from error
        typed |= {"method": self.method or "transfer"} if "method" in typed else {}
        return typed | (
            {"service_period": _period(self.service_from, self.service_until)} if names & period else {}
        )


def _period(first: date | None, last: date | None) -> str:
    if not (first or last):
        return ""
    if not (first and last and is_period((first, last))):
        says = "Give both the first and the last day of the service, in that order and under ten years apart."
        raise InputError(says, field="service_until" if first else "service_from")
    return f"{first}..{last}"
