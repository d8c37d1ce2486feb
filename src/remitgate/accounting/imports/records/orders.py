"""Purchase orders: one row for each line, or one row for a whole order."""

from collections import Counter
from decimal import Decimal
from typing import NamedTuple

from msgspec.structs import replace

from remitgate.accounting.imports.directory import Directory, slug, vendor_field
from remitgate.accounting.imports.records.bill_amounts import line_amount_hint
from remitgate.accounting.imports.records.chart import Chart, department_of
from remitgate.accounting.imports.row import Row, agreed, clash, one_currency
from remitgate.accounting.imports.source import Source
from remitgate.accounting.imports.vocabulary import ORDER_STAGES, SERVICES, Stage
from remitgate.kernel.bills.claim import MAX_LINES, is_reference
from remitgate.kernel.books import Books
from remitgate.kernel.purchasing.records import ZERO, Order, OrderLine
from remitgate.kernel.values.identifiers import order_key
from remitgate.kernel.values.money import round_to_minor, to_decimal
from remitgate.tabular.cells import keyword, text_of

WHOLE_ORDER = "ORDER"  # the id of the one line of an order known only by its total
MAX_TAX_RATE = 30  # above any country's, so a larger gap between net and total is not tax

_ONE = Decimal(1)
_AMOUNTS = ("unit_price", "line_amount", "net", "total")


class _Line(NamedTuple):
    row: Row
    line: OrderLine
    is_numbered: bool


def read_orders(source: Source, books: Books) -> list[tuple[Row, Order]]:
    reader = _Reader(source, books)
    source.each(source.rows, reader.group)
    if not source.columns.has("tax_rate", "tax_amount", "tax", "total"):
        source.report.remark(
            "The file gives no tax, so a bill that adds tax will exceed its order. Add a tax_rate column."
        )
    return source.each(reader.groups.values(), reader.order)


def line_id(text: str) -> str:
    """`01`, `1` and `1.0` are one line."""
    whole = text.removesuffix(".0")
    return whole.lstrip("0") or "0" if whole.isdigit() else text


class _Reader:
    def __init__(self, source: Source, books: Books) -> None:
        self.groups: dict[str, list[Row]] = {}
        self._source, self._books, self._directory = source, books, Directory(books)
        self._columns, self._chart = source.columns, Chart(books)
        self._last: str | None = None
        self._tax_is_rate = _tax_column_holds_rates(source)

    def group(self, row: Row) -> None:
        above, self._last = self._last, None  # the lines below a faulty row are not the earlier order's
        if (number := row.code("po_number")) is not None:
            self._last = order_key(number)
        elif above is None or row.cell("vendor_id") != "" or row.cell("vendor_name") != "":
            raise row.fault("po_number", "holds no order number. Fill it in, or remove the row")
        else:
            self._last = above
        row.belongs(self._last)
        self.groups.setdefault(self._last, []).append(row)

    def order(self, rows: list[Row]) -> tuple[Row, Order] | None:
        if (order := self._order(rows)) is None:
            return None
        for row in rows[1:]:
            row.merge("Merged as further lines of an order")
        return rows[0], order

    def _order(self, rows: list[Row]) -> Order | None:
        first = rows[0]
        number = first.need("po_number", first.code("po_number")).lstrip("# ")
        on_file = self._books.order(number)
        stages = _stages(rows)
        if not {"live", "closed"} & set(stages):
            if on_file and "void" in stages:
                first.note("Closed, as the order is on file and now cancelled")
                return replace(on_file, closed=True, entered_by=())
            for row in rows:
                row.skip("Skipped as draft or cancelled")
            return None
        if not is_reference(number):
            raise first.fault(
                "po_number", "cannot be an order's number. Use up to 40 letters, digits and . / : + -"
            )
        field = vendor_field(first)
        vendor = first.need(field, agreed(rows, field, self._directory.vendor_of))
        currency = one_currency(rows, on_file.currency if on_file else self._books.company.currency, _AMOUNTS)
        if any(
            row.cell("unit_price") != "" or row.cell("line_amount") != "" for row in rows
        ) or not self._columns.has("net", "total"):
            lines = _identified(self._lines(rows, stages, currency), on_file)
        elif on_file and any(line.id != WHOLE_ORDER for line in on_file.lines):
            first.note("Kept the lines on file, as the file gives only the order's total")
            lines = on_file.lines
        else:
            lines = (self._whole(rows, currency),)
        if len(lines) > MAX_LINES:
            raise first.fault("po_number", f"has more than {MAX_LINES:,} lines. Split the order")
        # A person may have closed it here, and an export that knows nothing of that must not reopen it.
        closed = "live" not in stages or bool(on_file and on_file.closed)
        return Order(number, vendor, currency, lines, closed=closed) if lines else None

    def _lines(self, rows: list[Row], stages: list[Stage], currency: str) -> list[_Line]:
        lines = self._source.each(zip(rows, stages, strict=True), lambda each: self._line(*each, currency))
        if self._columns.has("tax_rate", "tax_amount", "tax"):
            return lines
        # With no tax on the lines, the order's total shows it. A total that varies is each line's own.
        totals = {row.amount("total") for row in rows} - {None}
        net = sum((each.line.quantity * each.line.unit_price for each in lines), ZERO)
        if len(totals) != 1 or (total := totals.pop()) is None or not 0 < net < total:
            return lines
        if (rate := _rate_giving(total - net, net, currency)) > MAX_TAX_RATE:
            return lines
        if rate:
            rows[0].note("Tax rate worked out from the order's total")
        return [each._replace(line=replace(each.line, tax_rate=rate)) for each in lines]

    def _line(self, row: Row, stage: Stage, currency: str) -> _Line | None:
        quantity, price, amount = (
            row.quantity("quantity"),
            row.amount("unit_price"),
            row.amount("line_amount"),
        )
        if quantity is None and price is None and amount is None and row.cell("line") == "":
            row.skip("Skipped as headings, with no quantity or price")
            return None
        is_service = keyword(row.text("service") or "") in SERVICES
        if quantity is None and (is_service or price is None or not self._columns.has("quantity")):
            quantity = amount / price if amount and price else _ONE
        quantity = row.need("quantity", quantity)
        if quantity < 0:
            raise row.fault(
                "quantity", "is negative. Write 0 to cancel the line, or a negative price for a discount"
            )
        if price is None and amount is not None:
            price = round(amount / quantity, 10).normalize() + 0 if quantity else ZERO
        else:
            price = row.need("unit_price", price)
            if discount := row.percent("discount"):
                price *= 1 - discount / 100
        rate = self._tax_rate(row, quantity * price, currency)
        if amount is not None and not _adds_up(quantity, price, rate, amount, currency):
            problem = (
                f"is not quantity times price, {quantity * price:f}. "
                "Correct it, or leave the column unread (`--map line_amount=`)"
            )
            raise row.fault("line_amount", problem)
        number, item, description = row.code("line"), row.code("item"), row.text("description")
        id = line_id(number) if number else slug(item or description or "line")
        if stage in ("draft", "void"):
            row.note("Lines that are draft or cancelled count as a quantity of 0")
            quantity = ZERO
        # The item code stays in the description, where a receipt or a bill that quotes it can find it.
        label = (
            f"[{item}] {description}"
            if item and description and keyword(item) not in keyword(description)
            else description or item or ""
        )
        return _Line(
            row,
            OrderLine(id, label, quantity, price, rate, is_service, *self._coding(row)),
            number is not None,
        )

    def _coding(self, row: Row) -> tuple[str | None, str | None]:
        return self._chart.account_of(row), department_of(row, self._books)

    def _tax_rate(self, row: Row, net: Decimal, currency: str) -> Decimal:
        if (rate := row.percent("tax_rate")) is not None:
            return rate
        if (tax := row.amount("tax_amount")) is not None:
            if not 0 <= (rate := _rate_giving(tax, net, currency)) <= 100:
                raise row.fault("tax_amount", f"cannot be the tax on {net:f}. Give each line's own tax")
            return rate
        if (
            self._tax_is_rate
            or "%" in text_of(row.cell("tax"))
            or not any(digit in text_of(row.cell("tax")) for digit in "123456789")
        ):
            return row.percent("tax") or ZERO
        header = self._columns.header("tax")
        problem = (
            "could be a rate or an amount. "
            f"Say which the column holds (`--map 'tax_rate={header}' or --map 'tax_amount={header}'`)"
        )
        raise row.fault("tax", problem, kind="tax")

    def _whole(self, rows: list[Row], currency: str) -> OrderLine:
        first = rows[0]

        def stated(field: str) -> Decimal | None:
            return agreed(rows, field, lambda row: row.amount(field), line_amount_hint(first, field))

        net, total = stated("net"), stated("total")
        field = "net" if net is not None or not self._columns.has("total") else "total"
        price = first.need(field, total if net is None else net)
        if price < 0 or (total is not None and not price <= total <= 2 * price):
            raise first.fault(field, "is negative, or does not fit the order's total. Correct it")
        if total is None:
            rate = self._tax_rate(first, price, currency)
        else:
            rate = _rate_giving(total - price, price, currency)
        quantity = (first.quantity("quantity") if len(rows) == 1 else None) or _ONE
        if quantity < 0:
            raise first.fault("quantity", "is negative. Correct it")
        is_service = keyword(first.text("service") or "") in SERVICES
        unit_price = round(price / quantity, 10).normalize() + 0
        return OrderLine(
            WHOLE_ORDER,
            first.text("description") or "Whole order",
            quantity,
            unit_price,
            rate,
            is_service,
            *self._coding(first),
        )


def _stages(rows: list[Row]) -> list[Stage]:
    stages: list[Stage] = []
    for row in rows:
        stages.append(
            row.choice("status", ORDER_STAGES, "open, closed, draft or cancelled")
            or (stages[0] if stages else "live")
        )
    return stages


def _tax_column_holds_rates(source: Source) -> bool:
    """A column named only `VAT` holds rates if one value recurs on lines that are worth different sums."""
    if not source.columns.has("tax"):
        return False
    lines = {
        (row.cell("tax"), row.cell("quantity"), row.cell("unit_price"), row.cell("line_amount"))
        for row in source.rows
    }
    taxed = Counter(tax for tax, *_ in lines if any(digit in text_of(tax) for digit in "123456789"))
    return 0 < 2 * len(taxed) <= taxed.total()


def _adds_up(quantity: Decimal, price: Decimal, rate: Decimal, amount: Decimal, currency: str) -> bool:
    """A price that is shown rounded can be out by half a cent on each unit."""
    slack = to_decimal(1, currency) * (1 + quantity / 2)
    return any(abs(quantity * price * factor - amount) <= slack for factor in (1, 1 + rate / 100))


def _rate_giving(tax: Decimal, net: Decimal, currency: str) -> Decimal:
    """The roundest percentage of `net` that comes to `tax`."""
    if not net:
        return ZERO
    exact = tax * 100 / net
    if abs(exact) > 1000:
        return exact
    rates = (round(exact, places) for places in range(12))
    return next((rate for rate in rates if round_to_minor(net * rate / 100 - tax, currency) == 0), exact)


def _identified(lines: list[_Line], on_file: Order | None) -> tuple[OrderLine, ...]:
    """Lines merge by id, so a line that changed its id between two exports would be ordered twice."""
    chosen: dict[str, _Line] = {}
    for each in lines:
        if each.is_numbered and (earlier := chosen.setdefault(each.line.id, each)) is not each:
            if earlier.line != each.line:
                raise clash(each.row, earlier.row, "line")
            each.row.skip("Skipped as repeats of an earlier row")
    seen: set[OrderLine] = set()
    repeats: Counter[str] = Counter()
    for each in sorted(
        (each for each in lines if not each.is_numbered), key=lambda each: _content(each.line)
    ):
        repeats[each.line.id] += 1
        if each.line in seen:
            each.row.note("Counted as further lines, though equal to an earlier row of the order")
        seen.add(each.line)
        id = (
            each.line.id
            if repeats[each.line.id] == 1 and each.line.id not in chosen
            else f"{each.line.id}.{repeats[each.line.id]}"
        )
        chosen[id] = each
    others = {line.id: line for line in on_file.lines if line.id not in chosen} if on_file else {}
    known = {line.id for line in on_file.lines} if on_file else set()
    result = []
    for id, each in sorted(chosen.items(), key=lambda item: item[1].row.number):
        if id not in known:
            twins = (
                other.id
                for other in others.values()
                if keyword(other.description) == keyword(each.line.description)
                and not (each.is_numbered and other.id.isdigit())
            )
            id = next(twins, id)
            others.pop(id, None)
        result.append(replace(each.line, id=id))
    if whole := others.pop(WHOLE_ORDER, None):
        result.append(replace(whole, quantity=ZERO))
    if lines and any(line.quantity for line in others.values()):
        lines[0].row.note("Lines on file that the file leaves out stay ordered; a quantity of 0 cancels one")
    return tuple(result)


def _content(line: OrderLine) -> tuple[str, Decimal, Decimal]:
    return line.description, line.unit_price, line.quantity
