"""The headings of a statement's table, and the column under which a value stands."""

import re
from typing import Literal, NamedTuple

from remitgate.intake.extract.pages.layout import Cell, Row

Use = Literal["date", "number", "text", "amount", "debit", "credit", "open", "balance", "aged", "other"]

MONEY: frozenset[Use] = frozenset({"amount", "debit", "credit", "open", "balance", "aged"})

# The first that fits a heading decides. A bare "balance" may run on or be each item's own.
_HEADINGS: dict[Use, str] = {
    "other": r"due (date|on|by)|date due|fallig|echeance|verval|^(days|age)\b|currency|status"
    r"|\b(po|p\.o|order|your|terms|vat|tax|discount|account|customer|statement|page)\b",
    "aged": r"^current$|\d ?(\+|-|days|months?)|^over \d|^older",
    "date": r"(?<!\bto )date|datum|fecha",
    "balance": r"running|cumul|^(balance|saldo|solde)( \W*\w{0,3}\W*)?$",
    "open": r"open|outstanding|remaining|unpaid|owing|\bdue\b|balance|offen|rest",
    "number": r"\b(no|nr|num|number|ref|reference)\b|#|nummer|numero|beleg",
    "debit": r"debit|charge|invoiced|\bdr\b|\bsoll\b|debet",
    "credit": r"credit|payment|paid|received|\bcr\b|haben|zahlung",
    "amount": r"amount|\bamt\b|total|value|gross|original|betrag|montant|bedrag|import",
    "text": r"type|descr|detail|activity|transaction|particulars|memo|item|text|libelle|omschrijving",
}
_DOCUMENT = re.compile(r"invoice|\binv\b|\bdoc|rechnung|beleg|factu|piece")
_MOST_HEADING_WORDS = 5
_LINE_GAP = 0.6  # heights of the print


class Column(NamedTuple):
    use: Use
    left: float
    right: float
    names_documents: bool


def columns_of(row: Row) -> list[Column]:
    """Empty unless the row heads a table with money in it. A heading may take two lines."""
    if len(row.cells) < 2 or not _may_be_headings(row):
        return []
    columns = []
    for cell in row.cells:
        lines = [cell.above(_LINE_GAP), cell, cell.below(_LINE_GAP)]
        heading = [each.folded for each in lines if each and (each is cell or _continues_a_heading(each))]
        columns.append(_column(cell, " ".join(heading)))
    uses = {column.use for column in columns}
    return columns if uses & MONEY and uses & {"date", "number", "text"} else []


def column_at(columns: list[Column], left: float, right: float) -> Column:
    """Headings and values are aligned left, right or centred, and not always alike."""
    return max(columns, key=lambda column: min(column.right, right) - max(column.left, left))


def _continues_a_heading(cell: Cell) -> bool:
    return len(cell.words) == 1 and len(cell.row.cells) > 1 and _may_be_headings(cell.row)


def _may_be_headings(row: Row) -> bool:
    return not any(
        cell.has_money or cell.dates or len(cell.words) > _MOST_HEADING_WORDS for cell in row.cells
    )


def _column(cell: Cell, heading: str) -> Column:
    names_documents = _DOCUMENT.search(heading) is not None
    otherwise: Use = "number" if names_documents else "other"
    use = next((use for use, pattern in _HEADINGS.items() if re.search(pattern, heading)), otherwise)
    return Column(use, cell.left, cell.right, names_documents and use == "number")
