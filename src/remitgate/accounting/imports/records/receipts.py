"""Deliveries. Exports overlap, so each row is matched to what is on file before it counts as new.

A row with a receipt number is that receipt, on that order line. A row without one is known only by its
order line and day. It is taken for a delivery on file with the same quantities, or else as a revision of
the largest, and is new only when the file has more rows for that line and day than the books have.
Every doubt between two files therefore ends in too little received, which holds a bill.
"""

from collections import defaultdict
from datetime import date
from itertools import count

from msgspec.structs import replace

from remitgate.accounting.imports.directory import slug
from remitgate.accounting.imports.records.orders import WHOLE_ORDER, line_id
from remitgate.accounting.imports.row import Row, conflict, or_unknown
from remitgate.accounting.imports.source import Source
from remitgate.accounting.imports.vocabulary import RECEIPT_STAGES, RETURNS
from remitgate.kernel.books import Books
from remitgate.kernel.purchasing.records import ZERO, Order, Receipt
from remitgate.kernel.values.identifiers import derive_id, order_key, reference_key
from remitgate.tabular.cells import keyword, text_of

_NUMBERED, _UNNUMBERED = "GR", "GD"

Delivery = tuple[Row, Receipt]
# Returns are kept apart, so that a delivery never overwrites one.
_Day = tuple[str, str, date, bool]


def read_receipts(source: Source, books: Books) -> list[Delivery]:
    _fill_down(source)
    by_day: defaultdict[_Day, list[Delivery]] = defaultdict(list)
    deliveries = source.each(source.rows, lambda row: _delivery(row, books))
    lots: defaultdict[str, list[Delivery]] = defaultdict(list)
    for row, receipt in deliveries:
        (lots[receipt.id] if receipt.id else by_day[_day(receipt)]).append((row, receipt))
    for row, receipt in source.each(lots.values(), _summed):
        by_day[_day(receipt)].append((row, receipt))
    on_file: defaultdict[_Day, list[Receipt]] = defaultdict(list)
    for receipt in books.receipts.values():
        if receipt.id not in lots and _day(receipt) in by_day:
            on_file[_day(receipt)].append(receipt)
    return [each for day, group in by_day.items() for each in _identified(day, group, on_file[day], books)]


def _fill_down(source: Source) -> None:
    """Odoo and ERPNext give a receipt's own columns on its first row only."""
    parents = [
        source.columns.places[field][0]
        for field in ("po_number", "receipt_number", "date", "status", "is_return")
        if source.columns.has(field)
    ]
    for above, row in zip(source.rows, source.rows[1:], strict=False):
        is_same_order = row.cell("po_number") in ("", above.cell("po_number"))
        continues = row.cell("date") == "" and row.cell("receipt_number") == ""
        if continues and (
            above.cell("receipt_number") != "" or (is_same_order and row.cell("po_number") == "")
        ):
            for index in parents:
                row.cells[index] = row.cells[index] or above.cells[index]


def _delivery(row: Row, books: Books) -> Delivery | None:
    """Its id is empty when the row has no receipt number."""
    # Without a number, a row that came later would be taken for a revision of its day's others.
    delivery = reference_key(text_of(row.cell("receipt_number"))) or or_unknown(
        lambda: row.need("date", row.day("date"))
    )
    row.belongs(order_key(text_of(row.cell("po_number"))), delivery)
    stage = row.choice("status", RECEIPT_STAGES, "received, draft or cancelled")
    number, order_number = row.code("receipt_number"), row.code("po_number")
    order = books.order(order_number or "")
    if stage == "draft" or (stage == "void" and not (number and order)):
        row.skip("Skipped as not delivered, or cancelled")
        return None
    row.need("po_number", order_number)
    if order is None:
        raise row.fault(
            "po_number",
            "is not an order on file. Import the orders first, or correct it",
            kind=("order", order_number),
        )
    line = _line_of(row, order)
    id = derive_id(_NUMBERED, order_key(order.number), line, reference_key(number)) if number else ""
    day = row.need("date", row.day("date"))
    if stage == "void":
        if id not in books.receipts:
            row.skip("Skipped as not delivered, or cancelled")
            return None
        row.note("Taken back, as now cancelled")
        return row, Receipt(id, order.number, line, ZERO, day)
    rejected = abs(row.quantity("rejected") or ZERO)
    accepted = row.quantity("accepted")
    if accepted is None:
        field = "quantity" if row.columns.has("quantity") else "accepted"
        delivered = row.need(field, row.quantity(field))
        if rejected > abs(delivered):
            problem = (
                "is more than was delivered. If the quantity is what was accepted, "
                f"have its column read as that (`--map 'accepted={row.columns.header(field)}'`)"
            )
            raise row.fault("rejected", problem)
        accepted = delivered - rejected.copy_sign(delivered)
    if keyword(row.text("is_return") or "") in RETURNS:
        accepted = -abs(accepted)
    return row, Receipt(id, order.number, line, accepted, day, rejected if accepted >= 0 else ZERO)


def _line_of(row: Row, order: Order) -> str:
    ids = [line.id for line in order.lines]
    number = row.code("line")
    if number is not None and line_id(number) in ids:
        return line_id(number)
    item, description = row.code("item"), row.text("description")
    live = [line for line in order.lines if line.quantity] or order.lines
    choices = ", ".join(ids[:10]) + ", ..." * (len(ids) > 10)
    if number is not None and all(id.isdigit() for id in ids):
        raise row.fault("line", f"is not a line of {order.number}. Write one of {choices}")
    for field, text in (("item", item), ("description", description), ("line", number)):
        if text is None:
            continue
        fitting = [
            line
            for line in live
            if line.id.partition(".")[0] == slug(text) or keyword(text) in _labels(line.description)
        ]
        if len(fitting) > 1 and description:
            fitting = [
                line for line in fitting if keyword(description) in _labels(line.description)
            ] or fitting
        if len(fitting) == 1:
            return fitting[0].id
        if fitting:
            lines = ", ".join(line.id for line in fitting)
            raise row.fault(
                field, f"fits several lines of {order.number}. Give one of {lines} in a line column"
            )
    if len(live) == 1 and (not (item or description) or live[0].id == WHOLE_ORDER):
        return live[0].id
    field = "item" if item else "description" if description else "line"
    raise row.fault(
        field, f"does not say which line of {order.number} arrived. Give one of {choices} in a line column"
    )


def _labels(description: str) -> set[str]:
    """`[BOLT-8] Bolt M8` is known by its code, by its words, and by both."""
    code, _, words = description.partition("] ") if description.startswith("[") else ("", "", "")
    return {keyword(description), keyword(code), keyword(words)} - {""}


def _summed(lots: list[Delivery]) -> Delivery:
    """One receipt can bring a line in several lots. A row repeated exactly is an export's overlap."""
    first, total = lots[0]
    seen = {tuple(first.cells)}
    for row, receipt in lots[1:]:
        if receipt.date != total.date:
            raise conflict(row, first, "date")
        if tuple(row.cells) in seen:
            row.skip("Counted once, as exact repeats of a row with the same receipt number")
            continue
        seen.add(tuple(row.cells))
        row.merge("Added to an earlier row of the same receipt and order line")
        total = replace(
            total, accepted=total.accepted + receipt.accepted, rejected=total.rejected + receipt.rejected
        )
    return first, total


def _day(receipt: Receipt) -> _Day:
    return order_key(receipt.order), receipt.line, receipt.date, receipt.accepted < 0


def _identified(
    day: _Day, deliveries: list[Delivery], on_file: list[Receipt], books: Books
) -> list[Delivery]:
    free = sorted(
        (each for each in on_file if each.accepted or each.rejected),
        key=lambda each: (-each.accepted, each.id),
    )
    result = [(row, receipt) for row, receipt in deliveries if receipt.id]
    for row, receipt in [(row, receipt) for row, receipt in result if receipt.id not in books.receipts]:
        # An earlier export without numbers may have brought this delivery. The numbered one replaces it.
        unnumbered = [each for each in free if each.id.startswith(_UNNUMBERED)]
        if earlier := _equal(receipt, unnumbered) or next(iter(unnumbered), None):
            free.remove(earlier)
            result.insert(0, (row, replace(earlier, accepted=ZERO, rejected=ZERO)))
            row.note("Replaced a delivery of the same day that was imported without a number")
    changed, seen = [], set()
    for row, receipt in deliveries:
        if receipt.id:
            continue
        if receipt in seen:
            row.note("Counted as further deliveries, though equal to an earlier row in the file")
        seen.add(receipt)
        if same := _equal(receipt, free):
            free.remove(same)
            result.append((row, replace(receipt, id=same.id)))
        else:
            changed.append((row, receipt))
    ids = (derive_id(_UNNUMBERED, *map(str, day), str(occurrence)) for occurrence in count(1))
    unused = (id for id in ids if id not in books.receipts)
    for row, receipt in changed:
        if not (receipt.accepted or receipt.rejected or free):
            row.skip("Skipped, as nothing was delivered")
        elif free and (receipt.accepted >= 0 or receipt.accepted < free[0].accepted):
            result.append((row, replace(receipt, id=free.pop(0).id)))
            row.note(
                "Revised a delivery of the same line and day; a receipt_number column tells deliveries apart",
            )
        else:
            result.append((row, replace(receipt, id=next(unused))))
    return result


def _equal(receipt: Receipt, others: list[Receipt]) -> Receipt | None:
    return next(
        (each for each in others if (each.accepted, each.rejected) == (receipt.accepted, receipt.rejected)),
        None,
    )
