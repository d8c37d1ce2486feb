"""Whether a file shows what is owed as positive or as negative. A wrong guess turns bills into credits."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from remitgate.accounting.imports.records.bill_amounts import AMOUNTS
from remitgate.accounting.imports.row import Row
from remitgate.accounting.imports.source import Source
from remitgate.accounting.imports.vocabulary import BillType
from remitgate.kernel.errors import InputError
from remitgate.tabular.cells import keyword, words_of

_CREDIT_NUMBER = re.compile(r"(?i)(c|cn|cm|cr|cred\w*?|rbill|gs|av)(?![a-z])")
_BILL_NUMBER = re.compile(r"(?i)inv|bill")
# Odoo converts these to the company's currency, whatever the bill's own.
_CONVERTED = frozenset({"totalsigned", "amountduesigned"})


class Signed(NamedTuple):
    type: BillType | None
    number: str
    total: int


def is_reversed(source: Source, documents: Sequence[Signed]) -> bool:
    columns = source.columns
    if columns.options.signs is not None:
        return columns.options.signs == "reversed"
    field = next(each for each in AMOUNTS if columns.has(each))
    if "signed" in words_of(header := columns.header(field)):
        source.report.remark(
            f"In {header!r}, as Odoo writes it, bills are negative and credit notes positive."
        )
        return True
    bills = [each for each in documents if each.type == "invoice"]
    if len(bills) > 1 and all(each.total < 0 for each in bills) and not source.was_set_aside:
        source.report.remark("Every bill in the file is negative, so the signs are read as reversed.")
        return True
    unexplained = [each for each in documents if each.type != "credit_note"]
    negative = [each for each in unexplained if each.total < 0 and not _CREDIT_NUMBER.match(each.number)]
    if len(negative) > sum(each.total > 0 for each in unexplained) and (
        len(negative) > 1 or negative[0].type or _BILL_NUMBER.match(negative[0].number)
    ):
        raise InputError(
            f"Nothing was imported from {source.report.name}. Most amounts under {header!r} are negative, "
            "so they could be credit notes, or bills as some ledgers show them. "
            "Say what negative amounts are (`--signs usual for credit notes, or --signs reversed for bills`)."
        )
    return False


def type_shown_by_odoo(row: Row) -> BillType | None:
    """Its plain `Total` is positive for a refund too, which only the number or a signed total gives away."""
    if signed := row.amount("signed_total"):
        return "credit_note" if signed > 0 and row.columns.options.signs != "usual" else None
    return "credit_note" if (row.text("invoice_number") or "").startswith("RBILL/") else None


def check_not_converted(row: Row, currency: str, home_currency: str) -> None:
    """A foreign bill's worth in the company's currency is not what the vendor is owed."""
    if currency != home_currency:
        for field in ("total", "open_balance"):
            if keyword(row.columns.header(field)) in _CONVERTED and row.amount(field):
                problem = (
                    f"is in {home_currency}, but the bill is in {currency}. "
                    "Export the amounts in the bill's own currency"
                )
                raise row.fault(field, problem)
    elif (signed := row.amount("signed_total")) and abs(signed) != abs(row.amount("total") or 0):
        problem = "differs from the total, so the bill is in another currency. Add a currency column"
        raise row.fault("signed_total", problem)
