"""A bill's lines, as our own ledger, the file exports and the sync all book them."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Literal, NamedTuple

from remitgate.kernel.accounting.coding import Coding, Share, TaxCode, apportion
from remitgate.kernel.bills.breakdown import SetOff
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import Books
from remitgate.kernel.company.departments import usual_department

PREPAID = "prepaid_expenses"
PREPAYMENTS = "vendor_prepayments"
WITHHOLDING = "withholding_tax"

Gap = Literal["account", "tax_code", "tax_differs"]


class BillLine(NamedTuple):
    """As the vendor prints them: a credit note's are positive too. What is kept back is negative."""

    account: str  # of the chart, or one of the three above
    net: int  # with any tax that cannot be claimed back
    tax: int  # input tax that the vendor charged
    tax_code: TaxCode | None
    department: str | None
    description: str
    record: str  # the bill, or the prepayment that is set off

    @property
    def self_assessed(self) -> int:
        """Under a reverse charge, what the buyer both owes the tax office and claims back."""
        code = self.tax_code
        return _rounded(self.net * code.rate / 100) if code and code.is_reverse_charge else 0


def ledger_lines(books: Books, bill: Bill) -> list[BillLine]:
    """Their net and tax add up to `bill.owed`. Ask `gap_in` first whether they are fit to send."""
    return lines_as_coded(books, bill, books.codings.get(bill.id))


def gap_in(books: Books, bill: Bill) -> Gap | None:
    """What a bill's coding lacks before it can go to the accounting system."""
    gap = gap_with_tax_codes(bill, books.codings.get(bill.id))
    return None if gap == "tax_code" and not needs_tax_codes(books) else gap


def gap_with_tax_codes(bill: Bill, coding: Coding | None) -> Gap | None:
    """What it lacks in a company that needs tax codes."""
    if coding is None and not is_prepayment(bill):
        return "account"
    if coding is None or coding.shares[0].tax is None:
        return "tax_code"
    return None if tax_agrees(bill, coding) else "tax_differs"


def needs_tax_codes(books: Books) -> bool:
    return any(each.active for each in books.tax_codes.values()) and not adds_sales_tax(books, None)


def lines_as_coded(books: Books, bill: Bill, coding: Coding | None) -> list[BillLine]:
    costs = cost_lines(books, bill, coding)
    if is_prepayment(bill):
        costs = [each._replace(account=PREPAYMENTS, description="Paid in advance") for each in costs]
    elif coding and (spread := coding.prepaid):
        months = f"{spread.months} months from {spread.first:%Y-%m}"
        costs = [
            each._replace(account=PREPAID, description=f"{each.description}, {months}") for each in costs
        ]
    lines = [*costs, *[set_off_line(books, each) for each in bill.breakdown.set_offs]]
    withheld = BillLine(WITHHOLDING, -bill.claim.withheld, 0, None, None, "Tax withheld", bill.id)
    return [*lines, withheld] if withheld.net else lines


def cost_lines(books: Books, bill: Bill, coding: Coding | None) -> list[BillLine]:
    """One for each share. Tax falls on the shares by their rates, and is a cost where no code claims it."""
    shares = coding.shares if coding else (Share("expenses"),)
    weights, tax = [each.weight for each in shares], _input_tax(books, bill, coding)
    rated = [int(each.weight * each.tax.charged * 10_000) if each.tax else each.weight for each in shares]
    nets = apportion(_gross(bill) - tax, weights)
    taxes = apportion(tax, rated if any(rated) else weights)
    usual = bill.booking.department if bill.booking else usual_department(BillContext(books, bill))
    return [
        BillLine(
            each.account, net, tax, each.tax, each.department or usual, _name_of(books, each.account), bill.id
        )
        for each, net, tax in zip(shares, nets, taxes, strict=True)
    ]


def set_off_line(books: Books, taken: SetOff) -> BillLine:
    """Takes back what the prepayment booked, under its tax code."""
    prepayment, coding = books.bills[taken.prepayment], books.codings.get(taken.prepayment)
    tax = taken.tax if _input_tax(books, prepayment, coding) else 0
    code = coding.shares[0].tax if coding else None
    description = f"Paid in advance on {prepayment.claim.number or prepayment.id}"
    return BillLine(PREPAYMENTS, tax - taken.amount, -tax, code, None, description, prepayment.id)


def is_prepayment(bill: Bill) -> bool:
    """Or a credit note that takes one back. It is no expense, however it is coded."""
    return bill.breakdown.is_prepayment if bill.booking else bill.is_prepayment


def adds_sales_tax(books: Books, bill: Bill | None) -> bool:
    """The United States has no input tax: not for its companies, nor on its vendors' bills in dollars."""
    company = books.company
    country = company.address and company.address.country
    if country == "US" or (country is None and company.currency == "USD"):
        return True
    vendor = books.vendors.get(bill.claim.vendor or "") if bill and bill.claim.currency == "USD" else None
    return vendor is not None and vendor.country == "US"


def tax_agrees(bill: Bill, coding: Coding) -> bool:
    """The codes' rates give the tax that the bill states, but for rounding, or they claim none of it."""
    shares, stated = coding.shares, tax_of(bill)
    if bill.claim.tax is None and not is_prepayment(bill):
        return True
    if not _mean_rate(coding):
        return not (stated and any(each.tax and each.tax.is_reverse_charge for each in shares))
    expected = _tax_within(_gross(bill), coding)
    return abs(expected - stated) <= max(len(shares) + len(bill.claim.lines), stated // 100)


def cost_of(bill: Bill) -> int:
    """Before tax, with the prepayments that it deducts. What earlier bills covered was booked with them."""
    return _gross(bill) - tax_of(bill)


def tax_of(bill: Bill) -> int:
    """An invoice that takes a deposit off before its total leaves that deposit's tax out too."""
    claim, breakdown, gross = bill.claim, bill.breakdown, _gross(bill)
    left_out = max(0, gross - (claim.total or 0))
    return claim.tax_on(gross) + sum([each.tax for each in breakdown.set_offs]) * left_out // (
        breakdown.set_off or 1
    )


def _gross(bill: Bill) -> int:
    return bill.claim.payable + bill.breakdown.deducted


def _input_tax(books: Books, bill: Bill, coding: Coding | None) -> int:
    if coding is None or coding.shares[0].tax is None:
        is_cost = bill.booking.tax_is_cost if bill.booking else adds_sales_tax(books, bill)
        return 0 if is_cost else tax_of(bill)
    if bill.claim.tax is None and not is_prepayment(bill):
        return _tax_within(_gross(bill), coding)
    return tax_of(bill) if _mean_rate(coding) else 0


def _mean_rate(coding: Coding) -> Decimal:
    rated = sum([each.weight * each.tax.charged for each in coding.shares if each.tax], Decimal(0))
    return rated / sum([each.weight for each in coding.shares])


def _tax_within(gross: int, coding: Coding) -> int:
    rate = _mean_rate(coding)
    return _rounded(gross * rate / (100 + rate))


def _rounded(amount: Decimal) -> int:
    return int(amount.to_integral_value(ROUND_HALF_UP))


def _name_of(books: Books, account: str) -> str:
    return books.chart[account].name if account in books.chart else account
