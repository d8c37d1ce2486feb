"""Gives each amount on a sheet its meaning, from the words before it, after it or at the head of its column."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from remitgate.intake.pages.labels import Label
from remitgate.intake.pages.layout import Cell, Row
from remitgate.intake.pages.numerals import SIGN, Numeral
from remitgate.intake.pages.sheet import Sheet, sentence_around
from remitgate.intake.pages.vocabulary import Role
from remitgate.intake.reading import Anchor

_LETTERS = re.compile(r"[^\W\d_]")
_MAX_SHARED_CAPTION = 8  # amounts in one row
_TOTALS = {Role.TOTAL, Role.GROSS, Role.DUE, Role.AMOUNT, Role.NET}
# The first of these that a caption holds decides it: "total discount" is a discount.
_DECISIVE = (
    Role.NOT_A_TOTAL,
    Role.EARLY,
    Role.OLD_BALANCE,
    Role.ROUNDING,
    Role.PREPAID,
    Role.DISCOUNT,
    Role.CHARGE,
)
SURE, LIKELY, DOUBTFUL = 1.0, 0.7, 0.35


class Caption(NamedTuple):
    meaning: Role | None = None
    strength: float = 0.0  # how much of the caption is vocabulary: "Total" against "Total Care plan, March"


class Entry(NamedTuple):
    """An amount, with what its caption makes of it."""

    cell: Cell
    numeral: Numeral
    value: Decimal  # unsigned
    meaning: Role | None
    strength: float

    @property
    def anchor(self) -> Anchor:
        return self.cell.anchor(self.numeral.start, self.numeral.end)


def entries_of(sheet: Sheet) -> list[Entry]:
    entries: list[Entry] = []
    headings: Row | None = None
    for row in sheet.rows:
        if _is_heading_row(row, sheet):
            headings = row
            continue
        for cell in row.cells:
            for numeral, caption in _captioned(cell, headings, sheet):
                if numeral.is_money or (
                    caption.strength >= LIKELY and _may_be_whole_amount(cell, numeral, sheet)
                ):
                    entries.append(Entry(cell, numeral, sheet.number(numeral), *caption))
    return entries


def _may_be_whole_amount(cell: Cell, numeral: Numeral, sheet: Sheet) -> bool:
    """Where other amounts have cents, a bare integer is a count, a rate or an identifier."""
    is_last = not cell.text[numeral.end :].strip(" .")
    return is_last and (sheet.decimal_mark is None or numeral.digits == "0") and len(numeral.digits) < 12


def _is_heading_row(row: Row, sheet: Sheet) -> bool:
    if row in sheet.item_headings:
        return True
    has_amounts = any(not numeral.is_percent for cell in row.cells for numeral in cell.numerals)
    return not has_amounts and sum(bool(cell.roles & {*_TOTALS, Role.TAX}) for cell in row.cells) >= 2


def _captioned(cell: Cell, headings: Row | None, sheet: Sheet) -> Iterator[tuple[Numeral, Caption]]:
    start, last = 0, Caption()
    for numeral in cell.numerals:
        if numeral.is_percent:
            continue
        start = max(start, sentence_around(cell, numeral.start)[0])
        caption = caption_in(cell, start, numeral.start)
        end = numeral.end
        if caption.strength < LIKELY and (trailing := _trailing_label(cell, numeral)):
            caption, end = Caption(_meaning(set(trailing.roles)), LIKELY), trailing.end
        elif _is_tax_base(cell, numeral, caption):
            yield numeral, Caption(Role.NET, DOUBTFUL)
            start, last = end, caption
            continue
        elif not _has_words(cell.text[start : numeral.start]):
            caption = last if start else _from_outside(cell, headings, sheet)
        yield numeral, caption
        if numeral.is_money:
            start, last = end, Caption()


def _is_tax_base(cell: Cell, numeral: Numeral, caption: Caption) -> bool:
    """The first amount of "VAT 20% on 100.00    20.00"."""
    if caption.meaning is not Role.TAX or not numeral.is_money:
        return False
    following = cell.after()
    rest = cell.text[numeral.end :]
    if numeral is cell.numerals[-1]:
        return bool(following and _is_amount(following))
    return not _has_words(rest[: cell.numerals[-1].start - numeral.end]) and cell.numerals[-1].is_money


def _trailing_label(cell: Cell, numeral: Numeral) -> Label | None:
    """As in "€88.04 VAT" and "€740.19 in total", unless that word captions the next amount."""
    label = next((label for label in cell.labels if label.start == numeral.end + 1), None)
    if not (
        label and numeral.is_money and label.roles & {Role.TAX, Role.TOTAL, Role.DUE, Role.NET, Role.GROSS}
    ):
        return None
    captions_next = (
        any(0 <= each.start - label.end <= 2 for each in cell.numerals) and cell.text[label.end] != ","
    )
    return None if captions_next else label


def _from_outside(cell: Cell, headings: Row | None, sheet: Sheet) -> Caption:
    left, passed = cell.before(), 0
    while left and passed < _MAX_SHARED_CAPTION and not _has_words(left.text):
        passed += _is_amount(left) or (not left.numerals and bool(left.dates))
        left = left.before()
    beside = _caption_at_end(left) if left else Caption()
    following = cell.after()
    is_last = not (following and _is_amount(following))
    if beside.meaning and not passed and is_last and beside.strength >= LIKELY:
        return beside
    above = cell.above()
    if (
        above
        and not any(numeral.is_money for numeral in above.numerals)
        and above.row not in sheet.item_headings
    ):
        stacked = _heading(above, cell)
        is_taken = (neighbour := above.after()) is not None and _is_amount(neighbour)
        if stacked.strength >= LIKELY and stacked.meaning is not Role.AMOUNT and not is_taken:
            return _in_column(beside, stacked, is_last)
    heading = headings.under(cell.left, cell.right) if headings else None
    column = _heading(heading, cell) if heading else Caption()
    if beside.strength >= LIKELY:
        return _in_column(beside, column, is_last)
    if headings in sheet.item_headings and (passed or not is_last):
        return Caption()
    if beside.meaning or headings in sheet.item_headings:
        return beside if is_last else Caption()
    return Caption(column.meaning, min(column.strength, DOUBTFUL))


def _in_column(row: Caption, column: Caption, is_last: bool) -> Caption:
    """A row of several amounts, such as "Total  200.00  48.00  248.00", takes its meanings from the headings."""
    if row.meaning in _DECISIVE and row.strength >= LIKELY and row.meaning is not Role.NOT_A_TOTAL:
        return row if is_last else Caption()
    if column.meaning in (Role.NET, Role.TAX, Role.GROSS) or (column.meaning and row.strength < LIKELY):
        is_one_rate = row.meaning is Role.TAX and column.meaning is Role.GROSS
        return Caption(column.meaning, DOUBTFUL) if is_one_rate else column
    if row.meaning is Role.TAX and column.meaning is Role.TOTAL:
        return Caption(row.meaning, DOUBTFUL)
    return row if is_last else Caption()


def _heading(heading: Cell, cell: Cell) -> Caption:
    """Takes in the line above too, since narrow columns wrap their headings."""
    caption = caption_in(heading, 0, len(heading.text))
    upper = heading.above(0.4)
    if upper and not upper.numerals and len(upper.words) <= 2 and upper.roles & {*_TOTALS, Role.TAX}:
        return Caption(_meaning({*upper.roles, *heading.roles}), caption.strength or LIKELY)
    return caption


def _caption_at_end(cell: Cell) -> Caption:
    """A caption that already has its amount does not reach the next cell, unless that was the base of a tax."""
    amounts = [numeral for numeral in cell.numerals if numeral.is_money]
    caption = caption_in(cell, 0, len(cell.text))
    if amounts and caption.meaning is not Role.TAX:
        return caption_in(cell, amounts[-1].end, len(cell.text))
    return caption


def caption_in(cell: Cell, start: int, end: int) -> Caption:
    labels = [label for label in cell.labels if start <= label.start < end]
    roles = {role for label in labels for role in label.roles}
    if Role.TAX in roles and Role.INCLUDING in roles and not roles & _TOTALS - {Role.AMOUNT}:
        roles.discard(Role.INCLUDING)  # "incl. 19% VAT" captions the tax itself
    elif labels and Role.INCLUDING in labels[0].roles and Role.TAX in roles:
        roles = {Role.TAX}
    meaning = _meaning(roles)
    if meaning is None:
        return Caption()
    text = cell.text[start:end]
    for date in cell.dates:
        text = text.replace(cell.text[date.start : date.end], "")
    letters = len(_LETTERS.findall(SIGN.sub("", re.sub(r"\([^()]*\)$", "", text.strip(" :")) or text)))
    known = sum(len(label.key) for label in labels)
    telling = [label for label in labels if _meaning(set(label.roles))]
    if known >= 0.7 * letters:
        return Caption(meaning, SURE)
    is_at_edge = telling and (telling[0].start - start < 2 or not _has_words(cell.text[labels[-1].end : end]))
    return Caption(meaning, LIKELY if is_at_edge and known >= 0.25 * letters else DOUBTFUL)


def _meaning(roles: set[Role]) -> Role | None:
    is_qualified = roles & {Role.INCLUDING, Role.EXCLUDING} and roles & _TOTALS
    for role in _DECISIVE:
        is_aside = role in (Role.CHARGE, Role.DISCOUNT, Role.PREPAID, Role.ROUNDING) and (
            is_qualified or Role.DUE in roles
        )
        if role in roles and not is_aside:
            return role
    if Role.TAX in roles and Role.EXCLUDING in roles:
        return Role.NET
    if Role.TAX in roles and Role.INCLUDING not in roles and not roles & {Role.GROSS, Role.NET}:
        return Role.TAX
    if Role.DUE in roles:
        return Role.DUE
    if Role.EXCLUDING in roles and roles & _TOTALS:
        return Role.NET
    if Role.TAX in roles and Role.INCLUDING in roles:
        return Role.GROSS
    if Role.TAX in roles and Role.NET in roles and Role.TOTAL not in roles:
        return Role.TAX if Role.FILLER in roles else Role.NET  # "VAT on goods", "VAT base"
    return next((role for role in (Role.NET, Role.GROSS, Role.TOTAL, Role.AMOUNT) if role in roles), None)


def _has_words(text: str) -> bool:
    return _LETTERS.search(text) is not None and len(_LETTERS.findall(SIGN.sub("", text))) > 1


def _is_amount(cell: Cell) -> bool:
    return any(numeral.is_money for numeral in cell.numerals) and not _has_words(cell.text)
