"""A bill's coding, and what it still lacks."""

from decimal import Decimal
from typing import Any

from remitgate.kernel.accounting.coding import Spread
from remitgate.kernel.accounting.lines import Gap, cost_lines, gap_in, needs_tax_codes
from remitgate.kernel.accounting.prepaid import month_end
from remitgate.kernel.accounting.sync.links import was_entered_there
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import Books
from remitgate.kernel.values.money import to_decimal

PREPAID_OVER = "prepaid: {months} months, {first} to {last}"
GAPS: dict[Gap, str] = {
    "account": "not coded",
    "tax_code": "no tax code",
    "tax_differs": "tax code does not fit",
}


def lacking(books: Books, bill: Bill) -> str | None:
    gap = gap_in(books, bill) if needs_coding(books, bill) else None
    return gap and GAPS[gap]


def needs_coding(books: Books, bill: Bill) -> bool:
    """Only what is yet to go to the accounting system, or could be."""
    return not (bill.rejected or bill.imported or was_entered_there(books, bill.id))


def gaps_that_count(books: Books) -> dict[str, str]:
    return {gap: words for gap, words in GAPS.items() if gap != "tax_code" or needs_tax_codes(books)}


def coding_view(books: Books, bill: Bill) -> dict[str, Any] | None:
    if (coding := books.codings.get(bill.id)) is None:
        return None
    currency = bill.claim.currency
    splits = [
        {
            "account": line.account,
            "department": line.department,
            "amount": f"{to_decimal(line.net, currency):f}",
            "tax_code": line.tax_code and line.tax_code.name,
            "tax": f"{to_decimal(line.tax, currency):f}" if line.tax else None,
            "self_assessed": f"{to_decimal(line.self_assessed, currency):f}" if line.self_assessed else None,
        }
        for line in cost_lines(books, bill, coding)
    ]
    return {"basis": coding.basis, "by": coding.by, "splits": splits, "prepaid": spread_view(coding.prepaid)}


def spread_view(spread: Spread | None) -> dict[str, Any] | None:
    if spread is None:
        return None
    last = month_end(spread.first, spread.months - 1)
    return {"first": f"{spread.first:%Y-%m}", "last": f"{last:%Y-%m}", "months": spread.months}


def coding_in_words(coding: dict[str, Any] | None, gap: str | None, currency: str) -> list[str]:
    """A line for each part, then one for the months, and one for where it all comes from."""
    if coding is None:
        return [gap] if gap else []
    lines = []
    for each in coding["splits"]:
        amounts = {"with {:,} tax": each["tax"], "with {:,} reverse charge": each["self_assessed"]}
        taxes = [words.format(Decimal(amount)) for words, amount in amounts.items() if amount]
        place = "@".join(filter(None, (each["account"], each["department"])))
        code = f", as {each['tax_code']}" if each["tax_code"] else ""
        lines.append(" ".join([place, f"{Decimal(each['amount']):,} {currency}", *taxes]) + code)
    if coding["prepaid"]:
        lines.append(PREPAID_OVER.format(**coding["prepaid"]))
    source = {"person": f"by {coding['by']}", "import": "as imported"}.get(coding["basis"])
    return [*lines, "; ".join(filter(None, (source or f"suggested by {coding['basis']}", gap)))]
