"""What a document says is owed. It comes from outside, so it is evidence of nothing."""

import re
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Literal, get_args

from msgspec.structs import replace

from remitgate.kernel.engine.record import Record
from remitgate.kernel.values.accounts import is_account
from remitgate.kernel.values.identifiers import order_key
from remitgate.kernel.values.money import MAX_MINOR, is_currency_code

MAX_LINES = 2000
MAX_ACCOUNTS = 8
MAX_ORDERS = 50
MAX_DISCOUNT_PERCENT = 10
_MOST_YEARS = 9
_SHORTEST_SENTENCE = 14  # five words of two letters
_REFERENCE = re.compile(r"[^\W_](?:[\w ./:+-]{0,38}[^\W_])?")
_WORD = re.compile(r"[^\W\d_]{2,}")

Period = tuple[date, date]  # the first day and the last
Kind = Literal["invoice", "credit_note"]
Method = Literal["transfer", "direct_debit", "card"]
Signal = Literal[
    # How it arrived.
    "forwarded",
    "sender_unknown",
    "sender_lookalike",
    "sender_unauthenticated",
    "reply_to_differs",
    "display_name_misleads",
    # What it says.
    "urgent_wording",
    "bank_change_wording",
    "reminder",
    "hidden_text",
    "instruction_to_ai",
    "addressed_to_another",
    "marked_paid",
    # How sure the reading is.
    "read_by_ocr",
    "read_by_model",
    "copies_disagree",
    "totals_disagree",
    "amount_ambiguous",
    "date_ambiguous",
    "currency_unclear",
    "vendor_unclear",
    "account_unreadable",
    "credit_note_unread",
    "code_disagrees",
    "replaces_unnamed",
    "order_unreadable",
    "read_as_corrected",
]
SIGNALS: tuple[Signal, ...] = get_args(Signal)


class ClaimLine(Record, frozen=True):
    quantity: Decimal
    unit_price: Decimal  # net of tax and of the line's discount, in major units
    tax_rate: Decimal | None = None  # percent
    item: tuple[int, ...] = ()  # keys.item_key of the description


class Discount(Record, frozen=True):
    """For paying early."""

    percent: Decimal
    until: date


class Claim(Record, frozen=True):
    """Amounts are minor units. A credit note's are positive too."""

    currency: str
    kind: Kind = "invoice"
    vendor: str | None = None  # the id of the vendor on file
    seller_key: str | None = None  # keys.name_key of the seller, to find a vendor who is added later
    number: str | None = None
    issue_date: date | None = None
    due_date: date | None = None
    total: int | None = None  # this document's own charges, with tax and rounding
    amount_due: int | None = None  # lower than the total after a deposit, higher with an old balance
    net: int | None = None
    tax: int | None = None
    order: str | None = None
    contract: str | None = None
    period_start: date | None = None  # of the service billed
    credited_number: str | None = None  # the bill that a credit note names
    accounts: tuple[str, ...] = ()  # the payee accounts printed, the likeliest first
    method: Method = "transfer"
    payment_reference: str | None = None  # to quote with the payment, such as an RF reference
    lines: tuple[ClaimLine, ...] = ()  # all of them or none
    signals: tuple[Signal, ...] = ()
    discount: Discount | None = None
    replaced_number: str | None = None  # the invoice that this one corrects and stands in for
    orders: tuple[str, ...] = ()  # in place of `order`, when it cites several
    split: tuple[int, ...] = ()  # the total's share of each order cited; no order backs the rest
    withheld: int = 0  # tax that the buyer pays to the tax office, and that `amount_due` leaves out
    service_period: Period | None = None  # for accruals and prepaid expenses; no control reads it

    @property
    def cited_orders(self) -> tuple[str, ...]:
        return self.orders if self.order is None else (self.order,)

    def discount_on(self, amount: int) -> int:
        return (
            int((amount * self.discount.percent / 100).to_integral_value(ROUND_HALF_UP))
            if self.discount
            else 0
        )

    @property
    def payable(self) -> int:
        """Due on this bill alone, with tax withheld: less after a deposit, never more for an old balance."""
        total = self.total or 0
        if self.amount_due is None or self.kind == "credit_note":
            return total
        return min(total, max(0, self.amount_due) + self.withheld)

    @property
    def amounts(self) -> set[int]:
        """Those at which another system may have booked or paid it."""
        return {self.total or 0, self.payable, self.payable - self.withheld}

    def tax_on(self, amount: int) -> int:
        """The tax in that part of the total."""
        total = self.total or 0
        return min(max(self.tax or 0, 0), total) * min(amount, total) // (total or 1)


@lru_cache(maxsize=4096)
def is_reference(text: str) -> bool:
    """True for what can be a document's number and is too short of words to be a sentence."""
    if not _REFERENCE.fullmatch(text) or text.count(" ") > 4:
        return False
    if len(text) < _SHORTEST_SENTENCE:
        return True
    words = [word for word in _WORD.findall(text) if word.lower().strip("abcdef")]
    return len(words) <= 4 and sum(map(len, words)) <= 18


def is_period(period: Period) -> bool:
    start, end = period
    return start.year >= 1970 and start <= end and end.year - start.year <= _MOST_YEARS and end.year < 2200


def malformed_fields(claim: Claim) -> tuple[str, ...]:
    """Intake should let none through; the kernel checks because it trusts no reader."""
    if len(claim.lines) > MAX_LINES or not all(map(_is_sound, claim.lines)):
        return (*_malformed_header(replace(claim, lines=())), "lines")
    return _malformed_header(claim)


@lru_cache(maxsize=256)
def _malformed_header(claim: Claim) -> tuple[str, ...]:
    references = ("number", "order", "contract", "credited_number", "replaced_number", "payment_reference")
    bad = [
        name for name in references if (text := getattr(claim, name)) is not None and not is_reference(text)
    ]
    amounts = ("total", "amount_due", "net", "tax")
    bad += [name for name in amounts if abs(getattr(claim, name) or 0) > MAX_MINOR]
    if (claim.total or 0) < 0:
        bad.append("total")
    if not is_currency_code(claim.currency):
        bad.append("currency")
    if claim.seller_key is not None and not re.fullmatch(r"N-[0-9a-f]{16}", claim.seller_key):
        bad.append("seller_key")
    if len(claim.accounts) > MAX_ACCOUNTS or not all(map(is_account, claim.accounts)):
        bad.append("accounts")
    if claim.orders and not _are_several_orders(claim):
        bad.append("orders")
    if claim.split and not _is_a_split(claim):
        bad.append("split")
    if not 0 <= claim.withheld <= max(0, claim.total or 0):
        bad.append("withheld")
    if claim.service_period and not is_period(claim.service_period):
        bad.append("service_period")
    if not all(signal in SIGNALS for signal in claim.signals):
        bad.append("signals")
    if claim.discount and not (
        claim.discount.percent.is_finite() and 0 < claim.discount.percent <= MAX_DISCOUNT_PERCENT
    ):
        bad.append("discount")
    return tuple(bad)


def _are_several_orders(claim: Claim) -> bool:
    orders = claim.orders
    are_distinct = 1 < len(orders) <= MAX_ORDERS and len(set(map(order_key, orders))) == len(orders)
    return claim.order is None and are_distinct and all(map(is_reference, orders))


def _is_a_split(claim: Claim) -> bool:
    split = claim.split
    return len(split) == len(claim.cited_orders) and min(split) >= 0 and sum(split) <= (claim.total or 0)


def _is_sound(line: ClaimLine) -> bool:
    numbers = (line.quantity, line.unit_price, line.tax_rate or Decimal(0))
    return all(number.is_finite() and number.copy_abs() <= MAX_MINOR for number in numbers)
