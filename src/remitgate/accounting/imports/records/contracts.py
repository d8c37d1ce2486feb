"""Contracts: a fixed amount, or a ceiling, for each period."""

import re

from remitgate.accounting.imports.directory import Directory, vendor_field
from remitgate.accounting.imports.row import Row, clash
from remitgate.accounting.imports.source import Source
from remitgate.accounting.imports.vocabulary import CEILINGS, FLAGS, ORDER_STAGES, PERIOD_MONTHS
from remitgate.kernel.bills.claim import is_reference
from remitgate.kernel.books import Books
from remitgate.kernel.purchasing.records import Contract
from remitgate.kernel.values.identifiers import order_key
from remitgate.tabular.cells import keyword, text_of

_LEASE = re.compile(
    r"(?i)(?<![a-z])(?:(?:sub)?lease|rent|tenancy|miete|mietvertrag|huur|loyer|alquiler)(?![a-z])"
)


def read_contracts(source: Source, books: Books) -> list[tuple[Row, Contract]]:
    directory = Directory(books)
    contracts: dict[str, tuple[Row, Contract]] = {}

    def add(row: Row) -> None:
        row.belongs(order_key(text_of(row.cell("contract_number"))))
        if (contract := _contract(row, books, directory)) is not None:
            first, earlier = contracts.setdefault(order_key(contract.number), (row, contract))
            if earlier != contract:
                raise clash(row, first, "contract_number")
            if first is not row:
                row.skip("Skipped as repeats of an earlier row")

    source.each(source.rows, add)
    if not source.columns.has("period"):
        source.report.remark("The file has no period column, so each amount is for one month.")
    return list(contracts.values())


def _contract(row: Row, books: Books, directory: Directory) -> Contract | None:
    number = row.need("contract_number", row.code("contract_number")).lstrip("# ")
    stage = row.choice("status", ORDER_STAGES, "active, closed, draft or cancelled")
    if stage == "draft" or (stage == "void" and order_key(number) not in books.contracts):
        row.skip("Skipped as draft or cancelled")
        return None
    if not is_reference(number):
        raise row.fault(
            "contract_number", "cannot be a contract's number. Use up to 40 letters, digits and . / : + -"
        )
    vendor = row.need(vendor_field(row), directory.vendor_of(row))
    currency = row.currency(books.company.currency, ("amount", "ceiling", "unit_rate"))
    start, end = row.need("start", row.day("start")), row.day("end")
    if end is not None and end < start:
        raise row.fault("end", f"is before the start, {start}. Correct one of them")
    if end is None and (stage in ("void", "closed") or keyword(row.text("status") or "") == "expired"):
        raise row.fault("status", "needs an end date, or the contract would go on covering bills. Add one")
    amount, is_ceiling = _amount(row, currency)
    months = row.choice("period", PERIOD_MONTHS, "monthly, quarterly, yearly or a number of months")
    if "monthly" in keyword(row.columns.header("amount")) and months not in (None, 1):
        raise row.fault(
            "period",
            "does not fit a monthly amount. Give the amount for a whole period, in a column named amount",
        )
    if (unit_rate := row.amount("unit_rate")) is not None and unit_rate <= 0:
        raise row.fault("unit_rate", "is not above zero. Correct it, or empty the cell")
    return Contract(
        number=number,
        vendor=vendor,
        currency=currency,
        start=start,
        amount=amount,
        months=row.need("period", months) if row.columns.has("period") else 1,
        end=None if end and end.year == 9999 else end,
        is_ceiling=is_ceiling,
        unit_rate=unit_rate,
        recurs=_recurs(row, number, books, is_fixed=not is_ceiling and unit_rate is None),
    )


def _recurs(row: Row, number: str, books: Books, *, is_fixed: bool) -> bool | None:
    """None leaves it as it is on file. A lease is the one kind of contract that is usually not invoiced."""
    if (said := row.flag("recurring")) is not None:
        return said
    if (is_invoiced := row.flag("sends_invoices")) is not None:
        return not is_invoiced and is_fixed
    words = " ".join(filter(None, (number, row.text("type"), row.text("description"))))
    is_lease = _LEASE.search(words) or keyword(row.columns.header("amount")) == "rent"
    if order_key(number) in books.contracts or not (is_fixed and is_lease):
        return None
    row.note("Taken for a lease with no invoice, whose bills Remitgate makes (`remitgate bills recurring`)")
    return True


def _amount(row: Row, currency: str) -> tuple[int, bool]:
    """The ceiling column holds either a yes or no, or the ceiling itself."""
    ceiling = text_of(row.cell("ceiling"))
    flag = FLAGS.get(keyword(ceiling) or ceiling)
    if flag is None and row.text("ceiling") is not None:
        if row.text("amount") is not None and row.money("amount", currency) != row.money("ceiling", currency):
            raise row.fault("ceiling", "stands beside a fixed amount. Give a contract one or the other")
        field, flag = "ceiling", True
    else:
        field = "amount" if row.columns.has("amount") else "ceiling"
    amount = row.need(field, row.money(field, currency))
    if amount <= 0:
        raise row.fault(field, "is not above zero. Give the amount for one period, with tax")
    return amount, bool(flag) or keyword(row.text("type") or "") in CEILINGS
