import re
from decimal import Decimal
from typing import Annotated

import typer

from remitgate.app.accounting.coding import (
    Part,
    code_bill,
    parse_months,
    release_ended_months,
    replace_rule,
)
from remitgate.app.accounting.prepaid import prepaid_views
from remitgate.app.lookup import find_bill, vendor_id
from remitgate.app.readmodels.lists import Selection, list_records
from remitgate.app.views.coding import coding_in_words, coding_view, gaps_that_count, lacking
from remitgate.app.views.records import View, bill_view, decision_view
from remitgate.app.views.wording import sentence
from remitgate.cli.decisions import conclude
from remitgate.cli.invocation import Invocation
from remitgate.cli.terminal import Columns, heading, listing, money_in, say, table, warn
from remitgate.cli.values import BillId
from remitgate.kernel.accounting.coding import CodingRule
from remitgate.kernel.errors import InputError

_PARTS = typer.Argument(
    metavar="ACCOUNT[@DEPARTMENT][=SHARE]...",
    help="Such as 4000, or 4000=60% 4100@Shop=40%. `same` keeps the accounts that it has.",
    show_default=False,
)
_TaxCodes = Annotated[
    list[str] | None,
    typer.Option("--tax-code", metavar="CODE", help="One for all the parts, or one for each."),
]
_Vendor = Annotated[str | None, typer.Option(help="Only this vendor's bills, by id or name.")]
_Words = Annotated[str | None, typer.Option(help="Only lines that hold all these words.")]
_BILL: Columns = {"Id": "id", "Vendor": "vendor_name", "Number": "invoice_number"}


def code(
    call: Invocation,
    id: BillId,
    parts: Annotated[list[str], _PARTS],
    tax_codes: _TaxCodes = None,
    prepaid: Annotated[
        str | None, typer.Option(metavar="FIRST..LAST", help="Its months, as in 2026-12..2027-11, or none.")
    ] = None,
) -> None:
    """Code a bill to ledger accounts. Shares are percentages, fractions, or amounts before tax."""
    typed = _parts([] if parts == ["same"] else parts, tax_codes or [])
    months = None if prepaid is None else parse_months(prepaid)
    with call.transaction() as transaction:
        bill = find_bill(transaction.books, id)
        decision = code_bill(transaction, bill, typed, months)
    books = decision.books
    lines = coding_in_words(coding_view(books, bill), lacking(books, bill), bill.claim.currency)
    conclude(
        call, decision, "\n  ".join(["Coded.", *lines, *map(sentence, decision_view(decision)["notes"])])
    )
    if any(department for _, department, *_ in typed) and not books.company.departments:
        warn("No list of departments checks that spelling. Import one: remitgate import departments FILE")


def _accounts(call: Invocation) -> None:
    """List the chart of accounts."""
    chart = sorted(call.books().chart.items())
    views = [{"code": code, "name": each.name, "takes_bills": each.takes_bills} for code, each in chart]
    rows = [(code, each.name, "yes" if each.takes_bills else "no") for code, each in chart]
    empty = "There is no chart yet: remitgate import accounts FILE"
    call.answer(views, lambda: table(("Code", "Name", "Takes bills"), rows) if rows else say(empty))


def _tax_codes(call: Invocation) -> None:
    """List the accounting system's tax codes for purchases."""
    views = [
        {"code": code, "name": each.name, "rate": f"{each.rate:f}", "reverse_charge": each.is_reverse_charge}
        for code, each in sorted(call.books().tax_codes.items())
        if each.active
    ]
    columns: Columns = {
        "Code": "code",
        "Name": "name",
        ">Rate": lambda view: f"{view['rate']}%",
        "Reverse charge": lambda view: "yes" * view["reverse_charge"],
    }
    empty = "There are no tax codes yet: remitgate import tax-codes FILE"
    call.answer(views, lambda: listing(views, columns) if views else say(empty))


def _uncoded(call: Invocation) -> None:
    """List the bills that lack an account or a tax code."""
    with call.service() as service:
        uncoded = list_records(service, "coding", Selection(gaps_that_count(service.books), most=None))
        books = service.books
    views = [bill_view(books, bill) for bill in sorted(uncoded.items, key=lambda each: each.id)]
    columns: Columns = {**_BILL, "Status": "stage", "Lacks": "coding_lacks"}
    call.answer(views, lambda: listing(views, columns) if views else say("Every bill is coded."))


def _prepaid(call: Invocation, id: Annotated[str | None, typer.Argument(help="A bill's id.")] = None) -> None:
    """List prepaid expenses, or one's months. Months that have ended are released first."""
    with call.service() as service:
        release_ended_months(service)
        books = service.books
    views = prepaid_views(books, find_bill(books, id) if id else None)

    def in_words() -> None:
        amounts: Columns = {f">{name.title()}": money_in(name) for name in ("cost", "released", "left")}
        listing(views, {**_BILL, "From": "first", "To": "last", **amounts, "Note": "note"})
        if id:
            heading("Months")
            months = [each | {"currency": views[0]["currency"]} for each in views[0]["months"]]
            listing(months, {"Month": "month", ">Amount": money_in("amount"), "Posted": "posted"})

    call.answer(views, in_words if views else lambda: say("Nothing is coded as prepaid."))


def _rules(call: Invocation) -> None:
    """List the rules for bills that neither an order nor the vendor's history codes."""
    views = [_rule_view(rule) for rule in call.books().coding_rules]
    rows = [
        (
            each["vendor_id"] or "any",
            each["words"] or "any",
            " ".join(each["shares"]),
            ", ".join(each["tax_codes"]),
        )
        for each in views
    ]
    call.answer(
        views,
        lambda: (
            table(("Vendor", "Words", "Coded to", "Tax code"), rows) if rows else say("There are no rules.")
        ),
    )


def _add_rule(
    call: Invocation,
    parts: Annotated[list[str], _PARTS],
    vendor: _Vendor = None,
    words: _Words = None,
    tax_codes: _TaxCodes = None,
) -> None:
    """Add a rule, in place of any with the same vendor and words. It codes the bills that wait."""
    _replace_rule(call, vendor, words, _parts(parts, tax_codes or []))


def _remove_rule(call: Invocation, vendor: _Vendor = None, words: _Words = None) -> None:
    """Remove the rule with this vendor and these words."""
    _replace_rule(call, vendor, words, [])


def _overview(call: Invocation) -> None:
    if not call.as_json:
        _accounts(call)
        heading("Rules")
    _rules(call)


coding = {
    "": _overview,
    "accounts": _accounts,
    "tax-codes": _tax_codes,
    "uncoded": _uncoded,
    "prepaid": _prepaid,
    "rules": _rules,
    "add-rule": _add_rule,
    "remove-rule": _remove_rule,
}


def _replace_rule(call: Invocation, vendor: str | None, words: str | None, parts: list[Part]) -> None:
    if not (vendor or words):
        raise InputError("Give --vendor, --words or both.")
    with call.transaction() as transaction:
        id = vendor_id(transaction.books, vendor) if vendor else None
        decision = replace_rule(transaction, id, words, parts)
    conclude(call, decision, "Recorded.")


def _parts(parts: list[str], tax_codes: list[str]) -> list[Part]:
    if not parts:
        return [("", None, None, each) for each in tax_codes]
    fields = [re.fullmatch(r"([^@=]+)(?:@([^=]+))?(?:=(.+))?", part.strip()) for part in parts]
    matched = [each for each in fields if each]
    if len(matched) < len(parts):
        raise InputError("Write each part as ACCOUNT, with @DEPARTMENT and =SHARE if it needs them.")
    if len(tax_codes) not in (0, 1, len(parts)):
        raise InputError(f"Give --tax-code once, or once for each of the {len(parts)} parts.")
    codes = tax_codes if len(tax_codes) > 1 else (tax_codes or [""]) * len(parts)
    return [(each[1], each[2], each[3], code) for each, code in zip(matched, codes, strict=True)]


def _rule_view(rule: CodingRule) -> View:
    total = sum(share.weight for share in rule.shares)
    shares = [
        "@".join(filter(None, (share.account, share.department)))
        + f"={round(Decimal(100 * share.weight) / total, 4).normalize():f}%"
        for share in rule.shares
    ]
    codes = list(dict.fromkeys(share.tax.code for share in rule.shares if share.tax))
    return {"vendor_id": rule.vendor, "words": rule.words, "shares": shares, "tax_codes": codes}
