"""What a bill comes to, how much of it is paid, and which orders it consumes."""

import re
from collections import Counter
from decimal import Decimal

from remitgate.accounting.imports.row import Row, agreed
from remitgate.accounting.imports.vocabulary import FLAGS, BillState
from remitgate.kernel.bills.claim import is_reference
from remitgate.kernel.books import Books
from remitgate.kernel.purchasing.records import ZERO
from remitgate.kernel.values.identifiers import order_key
from remitgate.kernel.values.money import MAX_MINOR, format_money, round_to_minor, to_decimal
from remitgate.tabular.cells import keyword, text_of, tidy

IDENTITY = ("vendor_id", "vendor_name", "vendor_reference", "invoice_number", "record_id", "invoice_date")
AMOUNTS = ("total", "net", "line_amount", "unit_price", "open_balance")


def stated(rows: list[Row], field: str, currency: str) -> int | None:
    if not rows[0].columns.has(field):
        return None
    if len(rows) == 1:
        return rows[0].money(field, currency)
    hint = line_amount_hint(rows[0], field) if field in ("total", "net") else ""
    return agreed(rows, field, lambda row: row.money(field, currency), hint)


def line_amount_hint(row: Row, field: str) -> str:
    header = row.columns.header(field)
    return f"; if the column holds each line's amount, have it read as that (`--map 'line_amount={header}'`)"


def total_of(rows: list[Row], currency: str) -> int:
    """With its sign. A stated total comes first, then the sum of the parts."""
    first, columns = rows[0], rows[0].columns
    if (total := stated(rows, "total", currency)) is not None:
        _refuse_equal_amounts(rows)
        return total
    net = stated(rows, "net", currency)
    lines = [(row, amount) for row in rows if (amount := line_amount(row)) is not None]
    if net is None and not lines:
        field = next(field for field in AMOUNTS if columns.has(field))
        return first.need(field, stated(rows, field, currency) if field == "open_balance" else None)
    if net is None:
        net = sum(round_to_minor(amount, currency) for _, amount in lines)
    tax = stated(rows, "tax_total", currency)
    if tax is None:
        taxed = lines or [(first, to_decimal(net, currency))]
        tax = round_to_minor(sum((_line_tax(row, amount) for row, amount in taxed), ZERO), currency)
    if not columns.has("tax_total", "tax_amount", "tax_rate"):
        first.note("The file gives no total and no tax, so the total is the sum of the lines")
    if abs(net + tax) > MAX_MINOR:
        raise first.fault(
            next(field for field in AMOUNTS if columns.has(field)),
            "makes a total that is too large. Correct it",
        )
    return net + tax


def content_of(row: Row) -> tuple[object, ...]:
    """All that a row says besides which bill it is, however its numbers are spelled."""
    cells: list[object] = [tidy(cell) for cell in row.cells]
    for field in row.columns.places.keys() & IDENTITY:
        cells[row.columns.places[field][0]] = None
    for field in row.columns.places.keys() & AMOUNTS:
        cells[row.columns.places[field][0]] = row.amount(field)
    return tuple(cells)


def _refuse_equal_amounts(rows: list[Row]) -> None:
    """Under a bare `Amount`, two different rows of 50 could be a bill of 50 or one of 100."""
    columns = rows[0].columns
    filled = [row for row in rows if row.cell("total") != ""]
    if len(filled) < 2 or "total" in columns.options.columns or columns.has("line_amount", "unit_price"):
        return
    header = columns.header("total")
    if keyword(header).startswith("amount") and len(set(map(content_of, filled))) > 1:
        problem = (
            "could be the bill's total repeated, or one line's amount. "
            f"Say which the column holds (`--map 'total={header}' or --map 'line_amount={header}'`)"
        )
        raise filled[1].fault("total", problem, kind="equal amounts")


def line_amount(row: Row) -> Decimal | None:
    if (amount := row.amount("line_amount")) is not None:
        return amount
    if (price := row.amount("unit_price")) is None:
        return None
    quantity = row.quantity("quantity")
    return price if quantity is None else price * quantity


def _line_tax(row: Row, net: Decimal) -> Decimal:
    if (tax := row.amount("tax_amount")) is not None:
        return tax
    return net * (row.percent("tax_rate") or ZERO) / 100


def paid_of(rows: list[Row], states: set[BillState], total: int, currency: str) -> int:
    """Amounts say more than words. Where both are given they must agree."""
    first, columns = rows[0], rows[0].columns
    status = "payment_status" if first.cell("payment_status") != "" else "status"
    word = text_of(first.cell("amount_paid"))
    flag = (
        None if any(map(str.isdigit, word)) and not _holds_flags(first) else FLAGS.get(keyword(word) or word)
    )
    paid = stated(rows, "amount_paid", currency) if flag is None else None
    balance = stated(rows, "open_balance", currency)
    if flag is not None:
        states, status = states | {"paid" if flag else "open"}, "amount_paid"
    if "paid" in states and states & {"open", "part"}:
        raise rows[-1].fault(status, "says both paid and unpaid of one bill. Correct or remove a row")
    if balance is not None or paid is not None:
        field = "amount_paid" if balance is None else "open_balance"
        # The balance comes first, because it also counts the credit notes applied.
        settled = abs(paid or 0) if balance is None else total - abs(balance)
        if (
            balance is not None
            and balance * (stated(rows, "total", currency) or balance) < 0
            and "paid" in states
        ):
            settled = total  # overpaid
        if settled < 0 or (balance is not None and settled < min(abs(paid or 0), total)):
            raise first.fault(
                field,
                f"does not fit a total of {format_money(total, currency)} and what was paid. Correct it",
            )
        if "paid" in states and settled < total:
            raise first.fault(
                field, "leaves something to pay on a bill that is marked as paid. Correct one of them"
            )
        return min(settled, total)
    if "part" in states:
        raise first.fault(status, "does not say how much is left. Add an open_balance or amount_paid column")
    paid_on = agreed(rows, "paid_date", lambda row: row.day("paid_date")) if states <= {"booked"} else None
    if "paid" in states or paid_on:
        return total
    if "open" in states:
        return 0
    if columns.bills_status is None:
        problem = (
            "does not say whether the bill is paid. "
            "Say what bills with no status are (`--status paid or --status open`), or add a status column"
        )
        raise first.fault(status, problem, kind="no status")
    return total if columns.bills_status == "paid" else 0


def _holds_flags(row: Row) -> bool:
    """A column named `Paid` that holds only 0 and 1 says no and yes, not amounts."""
    return keyword(row.columns.header("amount_paid")) in ("paid", "ispaid") and all(
        text_of(cell) in ("0", "1") for cell in row.columns.values("amount_paid")
    )


def charges_of(rows: list[Row], vendor: str, total: int, books: Books) -> list[tuple[str, int]]:
    """Each order that the bill names, with its share of the total."""
    names: dict[str, str] = {}
    weights: Counter[str] = Counter()
    named = [(row, numbers) for row in rows if (numbers := _orders_named(row, vendor, books))]
    for _, numbers in named:
        for number in numbers:
            names.setdefault(order_key(number), number)
    if len(names) <= 1:
        return [(number, total) for number in names.values()]
    if all(len(numbers) == 1 and line_amount(row) is not None for row, numbers in named):
        for row, (number,) in named:
            amount = line_amount(row) or ZERO
            weights[order_key(number)] += round_to_minor(amount + _line_tax(row, amount), "CLF")
    else:
        for key in names:
            if order := books.orders.get(key):
                gross = sum(
                    (line.quantity * line.unit_price * (1 + line.tax_rate / 100) for line in order.lines),
                    ZERO,
                )
                weights[key] = round_to_minor(gross, order.currency)
        if len(weights) < len(names) or abs(weights.total() - total) > len(names):
            weights.clear()
    if not weights.total() or any(weight * weights.total() < 0 for weight in weights.values()):
        problem = (
            "is one of several orders on this bill, whose shares are not known. "
            "Give each order a row with a line_amount"
        )
        raise named[-1][0].fault("po_number" if rows[0].columns.has("po_number") else "memo", problem)
    shares = [total * weights[key] // weights.total() for key in names]
    shares[0] += total - sum(shares)
    return list(zip(names.values(), shares, strict=True))


def _orders_named(row: Row, vendor: str, books: Books) -> list[str]:
    if row.code("po_number") is not None:
        numbers = [text.lstrip("# ") for text in row.texts("po_number")]
        if not all(map(is_reference, numbers)):
            raise row.fault("po_number", "is not an order's number. Correct it, or empty the cell")
        return numbers
    if not row.columns.has("memo"):
        return []
    # Xero and QuickBooks have no order column, so people put the number in a remark.
    phrases = row.texts("memo")
    words = [word for phrase in phrases for word in re.split(r"[\s()]+", phrase)]
    orders = (books.order(text) for text in (*phrases, *words))
    return list(dict.fromkeys(order.number for order in orders if order and order.vendor == vendor))
