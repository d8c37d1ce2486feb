"""Tells what kind of document a sheet is, from its title or failing that from how it labels its number."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from remitgate.intake.pages.layout import Cell
from remitgate.intake.pages.sheet import Sheet, Spot
from remitgate.intake.pages.vocabulary import Role
from remitgate.intake.reading import DocumentKind

KINDS: dict[Role, DocumentKind] = {
    Role.PRO_FORMA: "pro_forma",
    Role.CREDIT_NOTE: "credit_note",
    Role.CREDIT_NUMBER: "credit_note",
    Role.INVOICE: "invoice",
    Role.INVOICE_NUMBER: "invoice",
    Role.QUOTE: "quote",
    Role.ORDER_CONFIRMATION: "order_confirmation",
    Role.STATEMENT: "statement",
    Role.REMINDER: "reminder",
    Role.DELIVERY_NOTE: "delivery_note",
    Role.REMITTANCE_ADVICE: "remittance_advice",
    Role.OTHER_TITLE: "other",
}
BILLS = ("invoice", "credit_note")

_LARGER = 1.15  # times the height of other print
_MAX_OTHER_WORDS = 3
_HEAD_ROWS = 30
_WORD = re.compile(r"(?<!\S)[^\W\d]{2,}(?!\S*\d)")


class Title(NamedTuple):
    kind: DocumentKind
    cell: Cell
    is_field: bool  # a label in ordinary print, such as "Delivery note: 77", which any document may carry

    @property
    def is_heading(self) -> bool:
        """False for "Invoice attached." and other mentions, which make a bill only together with a total."""
        return not self.is_field and self.cell.text[-1] not in ".!,"


def title_of(sheet: Sheet) -> Title | None:
    best = None
    for title in _titles(sheet):
        if best is None or _outranks(title, best):
            best = title
    return best


def _titles(sheet: Sheet) -> Iterator[Title]:
    for cell in sheet.cells:
        if cell.roles.isdisjoint(KINDS) or cell.row in sheet.item_headings:
            continue
        label = next(label for label in cell.labels if not label.roles.isdisjoint(KINDS))
        role = next(role for role in KINDS if role in label.roles)
        spot = Spot(cell, label)
        is_large = cell.height >= _LARGER * sheet.print_height
        before, after = (
            len(_WORD.findall(part)) for part in (cell.text[: label.start], cell.text[label.end :])
        )
        is_prose = before + after > _MAX_OTHER_WORDS * (1 + is_large) or (before and cell.text[-1] in ".,?")
        is_priced = any(
            numeral.is_money for each in cell.row.cells[cell.position :][:4] for numeral in each.numerals
        )
        is_numbered = Role.NO in cell.roles or role in (Role.INVOICE_NUMBER, Role.CREDIT_NUMBER)
        if (is_prose and not (is_numbered and label.start == 0)) or (
            is_priced and not (is_large or is_numbered)
        ):
            continue
        if role is Role.INVOICE and not is_numbered:  # "Invoice (pro forma)", "Faktura - dobropis"
            role = next(each for each in KINDS if each in cell.roles)
        beside = cell.after()
        has_value = (
            is_numbered or spot.has_colon or bool(beside and any(map(str.isdigit, beside.words[0].text)))
        )
        if role is Role.OTHER_TITLE and (has_value or (Role.ORDER in label.roles and not is_large)):
            continue
        if KINDS[role] in BILLS or cell.row.index < _HEAD_ROWS:
            yield Title(KINDS[role], cell, has_value and not is_large)


def _outranks(later: Title, earlier: Title) -> bool:
    if later.cell.row.page != earlier.cell.row.page:
        return earlier.is_field and earlier.kind not in BILLS and later.kind in BILLS
    if later.is_field:
        order = ("invoice", "pro_forma", "credit_note")
        ranks = [order.index(title.kind) if title.kind in order else -1 for title in (earlier, later)]
        return earlier.is_field and earlier.kind != "reminder" and ranks[1] > ranks[0]
    is_larger = later.cell.height >= _LARGER * earlier.cell.height
    if later.kind in ("other", "remittance_advice"):  # these also head the small print and the stub of a bill
        return is_larger and earlier.kind not in BILLS
    return is_larger or (earlier.is_field and later.kind not in ("delivery_note", "statement", "quote"))
