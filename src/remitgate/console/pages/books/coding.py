"""The chart of accounts, tax codes, coding rules, and the bills that still lack a coding."""

from decimal import Decimal

from starlette.responses import Response

from remitgate.app.accounting.coding import Part, replace_rule
from remitgate.app.views.coding import gaps_that_count, lacking
from remitgate.app.views.records import vendor_name
from remitgate.console.company_fields import tax_codes
from remitgate.console.forms import Check, Choice, Confirm, Fields, Form, Number, Rows, Text
from remitgate.console.lists import Column, Listing, Tag
from remitgate.console.pages.books.shared import account_name, cost_accounts
from remitgate.console.pages.payments.indexed import filters, indexed
from remitgate.console.pages.vendors.shared import VendorName, signed_total
from remitgate.console.routes import READERS, page
from remitgate.console.visit import Visit
from remitgate.kernel import commands as cmd
from remitgate.kernel.accounting.coding import CodingRule, LedgerAccount, TaxCode
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import Books
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.errors import InputError


@page("/books/coding", READERS, tab="Coding")
def coding(visit: Visit) -> Response:
    books, gaps = visit.books, gaps_that_count(visit.books)
    uncoded = Listing[Bill](
        "Bills to code",
        Column("name", "Vendor", lambda it: vendor_name(books, it.claim.vendor) or "Not on file"),
        Column("number", "Number", lambda it: it.claim.number or "None", link=lambda it: f"/bills/{it.id}"),
        Column("day", "Date", lambda it: it.claim.issue_date, wide=True),
        Column("lacks", "Coding", lambda it: Tag(lacking(books, it) or "", "warn"), sorts=False),
        Column("amount", "Total", lambda it: signed_total(it)),
        filters=filters({gap: words.capitalize() for gap, words in gaps.items()}),
        sort="day",
    )
    rules = Listing[CodingRule](
        "Coding rules",
        Column("vendor", "Vendor", lambda it: vendor_name(books, it.vendor) or "Any"),
        Column("words", "Lines with the words", lambda it: it.words or "Any"),
        Column("shares", "Coded to", lambda it: _shares(books, it)),
        prefix="rule_",
    )
    return visit.show(
        "books/coding",
        uncoded=uncoded.of(visit, indexed(visit, "coding", statuses=gaps)),
        rules=rules.of(visit, books.coding_rules),
        key_of=_key,
    )


@page("/books/chart", READERS, tab="Chart")
def chart(visit: Visit) -> Response:
    accounts = Listing[LedgerAccount](
        "Chart of accounts",
        Column("code", "Code", lambda it: it.code),
        Column("name", "Name", lambda it: it.name),
        Column("bills", "Takes bills", lambda it: "Yes" if it.takes_bills else "No"),
        sort="code",
    )
    codes = Listing[TaxCode](
        "Tax codes",
        Column("code", "Code", lambda it: it.code),
        Column("name", "Name", lambda it: it.name, note=lambda it: "Reverse charge" * it.is_reverse_charge),
        Column("used", "In use", lambda it: "Yes" if it.active else "No"),
        Column("rate", "Rate, %", lambda it: it.rate),
        sort="code",
        prefix="tax_",
    )
    books = visit.books
    return visit.show(
        "books/chart",
        accounts=accounts.of(visit, books.chart.values()),
        codes=codes.of(visit, books.tax_codes.values()),
    )


def _key(rule: CodingRule) -> str:
    return f"{rule.vendor or ''}|{rule.words or ''}"


def _shares(books: Books, rule: CodingRule) -> str:
    total = sum(each.weight for each in rule.shares)
    return "; ".join(
        account_name(books, each.account)
        + f", {each.department}" * bool(each.department)
        + (f", as {each.tax.name or each.tax.code}" if each.tax else "")
        + f" ({round(Decimal(100 * each.weight) / total, 2).normalize():f}%)" * (len(rule.shares) > 1)
        for each in rule.shares
    )


class _Share(Fields):
    account = Choice("Account", cost_accounts)
    department = Text(
        "Department", suggests=lambda form: dict.fromkeys(form.books.company.departments, "")
    ).optional()
    share = Text("Share, such as 60%", most=20).optional()
    tax_code = Choice("Tax code", tax_codes, when=lambda form: bool(tax_codes(form))).optional()


class AddRule(Form, path="/books/rules", roles=cmd.SetCodingRules.roles, button="Add the rule"):
    vendor = VendorName("For this vendor's bills", help="Empty for any.").optional()
    words = Text("For lines with all these words", most=200, help="Empty for any.").optional()
    parts = Rows("Code them to", _Share)

    def confirm(self) -> Confirm | None:
        key, lines = f"{self.vendor or ''}|{(self.words or '').lower()}", self.would(self._save())
        old = [
            f"It replaces the rule that codes to {_shares(self.books, it)}."
            for it in self.books.coding_rules
            if _key(it) == key
        ]
        return Confirm("Add this rule?", old + lines) if old or lines else None

    def act(self) -> Response:
        before, decision = self.books, self._save()
        coded = sum(self.books.codings.get(id) != before.codings.get(id) for id in before.live_bills())
        return self.visit.decided(decision, f"The rule is added. Open bills that it has coded: {coded:,}.")

    def _save(self) -> Decision:
        if not (self.vendor or self.words):
            raise InputError("Give a vendor, words or both.", field="vendor")
        parts: list[Part] = [(it.account, it.department, it.share, it.tax_code) for it in self.parts]
        with self.visit.service.transaction(self.visit.actor) as transaction:
            return replace_rule(transaction, self.vendor, self.words, parts)


class RemoveRule(
    Form, path="/books/rules/remove", roles=cmd.SetCodingRules.roles, button="Remove", tone="stop"
):
    def confirm(self) -> Confirm:
        return Confirm("Remove this rule?", ["It codes no more bills.", *self.would(self._remove())])

    def act(self) -> Response:
        return self.visit.decided(self._remove(), "The rule is removed.")

    def _remove(self) -> Decision:
        vendor, _, words = self.id.partition("|")
        with self.visit.service.transaction(self.visit.actor) as transaction:
            return replace_rule(transaction, vendor or None, words, ())


class PutAccount(Form, path="/books/chart/account", roles=cmd.PutAccount.roles, button="Save the account"):
    code = Text("Code", most=64, help="As in your accounting system.")
    name = Text("Name", most=140)
    takes_none = Check("Takes no bills: it is for cash, payables, equity or income, or is archived")

    def confirm(self) -> Confirm | None:
        if (old := self.books.chart.get(self.code)) is None:
            return None
        was = f"It is now {old.name}, and takes {'' if old.takes_bills else 'no '}bills."
        return Confirm(f"Replace account {self.code}?", [was], "Replace it")

    def act(self) -> Response:
        decision = self.visit.ask(cmd.PutAccount, LedgerAccount(self.code, self.name, not self.takes_none))
        return self.visit.decided(decision, f"Account {self.code} is saved.")


class PutTaxCode(Form, path="/books/chart/tax-code", roles=cmd.PutTaxCode.roles, button="Save the tax code"):
    code = Text("Code", most=64, help="As in your accounting system.")
    name = Text("Name", most=140)
    rate = Number("Rate, %")
    reverse_charge = Check("A reverse charge")
    unused = Check("No longer in use")

    def confirm(self) -> Confirm | None:
        if (old := self.books.tax_codes.get(self.code)) is None:
            return None
        was = f"It is now {old.name}, at {old.rate:f}%. Bills that are coded with it keep that rate."
        return Confirm(f"Replace tax code {self.code}?", [was], "Replace it")

    def act(self) -> Response:
        code = TaxCode(self.code, self.name, self.rate, self.reverse_charge, not self.unused)
        return self.visit.decided(self.visit.ask(cmd.PutTaxCode, code), f"Tax code {self.code} is saved.")
