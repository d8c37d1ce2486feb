"""Tells the seller's name from the buyer's, the bank's and every other name on the sheet."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from remitgate.intake.pages.kinds import KINDS
from remitgate.intake.pages.layout import Cell, anchor_of
from remitgate.intake.pages.sheet import Sheet, Spot, roles_between, skip_punctuation
from remitgate.intake.pages.vocabulary import Role
from remitgate.intake.reading import Anchor, Found
from remitgate.intake.visible import squeeze

_PART_END = re.compile(r" [-–—|·•●/I] | ?[|·•●] ?|, |: |; | \(|$")
_DOMAIN = re.compile(r"(?:@|www\.|https?://)(?:www\.)?([a-z0-9-]{3,})")
_POSTCODE = re.compile(
    r"\b(?:\d{4,6}|\d\d-\d{3}|\d{3} \d\d|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d\d [A-Z\d]{4})\b"
)
_CONNECTIVES = {"and", "of", "de", "du", "la", "le", "van", "der", "und", "für", "y", "i", "et", "&", "+"}
_NOT_NAMES = {
    *KINDS,
    Role.NOT_A_NAME,
    Role.OTHER_NUMBER,
    Role.ISSUE_DATE,
    Role.DUE_DATE,
    Role.OTHER_DATE,
    Role.ACCOUNT,
}
_MAX_NAME_WORDS = 8
_HEAD_ROWS = 12
_BLOCK_ROWS = 4
_MIN_SCORE = 1.5


class Name(NamedTuple):
    text: str
    cell: Cell
    anchor: Anchor
    stem: str  # its letters without the legal form, which tell two spellings of one name
    has_legal_form: bool


class Parties(NamedTuple):
    seller: Found[str] | None
    buyer: Found[str] | None


def read_parties(sheet: Sheet, company_name: str) -> Parties:
    buyers = list(_labelled(sheet, Role.BUYER))
    recipients = [*buyers, *_labelled(sheet, Role.SHIP_TO)]
    theirs = {cell for name in recipients for cell in _block(name.cell)}
    evidence: dict[str, dict[str, float]] = defaultdict(dict)
    names: dict[str, list[Name]] = defaultdict(list)
    for name, reason, weight in _evidence(sheet):
        if name.cell not in theirs or reason in ("label", "holder"):
            names[name.stem].append(name)
            evidence[name.stem][reason] = max(weight, evidence[name.stem].get(reason, 0))
    ours = next((each[0] for each in names.values() if _is_named(each[0], company_name)), None)
    domains = {squeeze(domain) for domain in _DOMAIN.findall(sheet.text.lower())[:20]}
    scores = {
        stem: sum(reasons.values())
        + 2 * any(_matches_domain(stem, domain) for domain in domains)
        + 0.7 * (len({name.cell for name in names[stem]}) > 1)
        - 4 * any(stem == name.stem for name in recipients[:20])
        for stem, reasons in evidence.items()
        if not _is_named(names[stem][0], company_name)
    }
    best = max(scores, key=scores.__getitem__, default=None)
    seller = (
        max(names[best], key=lambda name: name.has_legal_form)
        if best and scores[best] >= _MIN_SCORE
        else None
    )
    addressees = (
        each[0]
        for stem, each in names.items()
        if stem != best and {"form", "address"} <= evidence[stem].keys()
    )
    labelled = (name for name in buyers if name.stem != best)
    buyer = (
        next((name for name in buyers if _is_named(name, company_name)), ours)
        or next(labelled, None)
        or next(addressees, None)
    )
    return Parties(*(Found(name.text, name.anchor) if name else None for name in (seller, buyer)))


def _evidence(sheet: Sheet) -> Iterator[tuple[Name, str, float]]:
    """Each reason to take a name for the seller's counts once."""
    yield from ((name, "label", 6) for name in _labelled(sheet, Role.SELLER))
    yield from ((name, "holder", 2.5) for name in _labelled(sheet, Role.HOLDER))
    for spot in sheet.spots(Role.LEGAL_FORM):
        if name := _ending_in(spot):
            yield name, "form", 2
            if spot.cell.row.index >= _HEAD_ROWS and _is_in_footer(spot.cell):
                yield name, "footer", 1
    is_first = True
    for row in sheet.rows[: 2 * _HEAD_ROWS]:
        if row in sheet.item_headings:
            break
        for cell in row.cells:
            if not (name := name_at(cell, 0)) or (cell.text.endswith((":", ",", "!", "?"))):
                continue
            if not name.has_legal_form and (
                (above := cell.above(0.7)) and name_at(above, 0) and above.height >= cell.height * 0.9
            ):
                continue  # a later line of an address
            if is_first and row.index < _HEAD_ROWS:
                yield name, "first", 1.6
                is_first = False
            if cell.height > 1.2 * sheet.print_height:
                yield name, "large", 1
            if _POSTCODE.search(cell.text):
                yield name, "sender line", 2
            elif any(_POSTCODE.search(each.text) for each in _block(cell)):
                yield name, "address", 0.8


def _is_in_footer(cell: Cell) -> bool:
    row = cell.row
    for _ in range(6):
        if not row.next:
            return True
        row = row.next
    return False


def _labelled(sheet: Sheet, role: Role) -> Iterator[Name]:
    for spot in sheet.spots(role):
        cell, label = spot
        is_heading = label.start == 0 and spot.value_start() == len(cell.text)
        is_phrase = len(cell.words_in(label.start, label.end)) > 1 or (
            role is Role.HOLDER and len(label.key) > 2
        )
        if (
            not (is_heading or (spot.has_colon and spot.leads) or is_phrase)
            or cell.row in sheet.item_headings
        ):
            continue
        if (
            name := _under_heading(cell)
            if is_heading
            else name_at(cell, skip_punctuation(cell, label.end)) or spot.value(name_at)
        ):
            yield name


def _under_heading(heading: Cell) -> Name | None:
    """The name is beside the heading, or in the block under it: after "Name:" if there is one, else first."""
    block = list(_block(heading, rows=6, reach=2.2))[1:]
    for cell in block:
        if cell.labels and cell.labels[0].start == 0 and Role.NAME in cell.labels[0].roles:
            spot = Spot(cell, cell.labels[0])
            if spot.has_colon and (name := spot.value(name_at)):
                return name
    beside = heading.after()
    right = name_at(beside, 0) if beside and not beside.text.endswith(":") else None
    under = next(filter(None, (name_at(cell, 0) for cell in block[:2] if not cell.text.endswith(":"))), None)
    is_close = beside is not None and beside.left - heading.right < 6 * heading.height
    return right if right and (is_close or not under) else under


def _block(first: Cell, rows: int = _BLOCK_ROWS, reach: float = 0.9) -> Iterator[Cell]:
    cell: Cell | None = first
    for _ in range(rows + 1):
        if not cell or (
            cell is not first
            and cell.labels
            and cell.labels[0].roles & {Role.SELLER, Role.BUYER}
            and len(cell.words) <= 2
        ):
            return
        yield cell
        cell = cell.below(reach, (first.left, first.right))


def name_at(cell: Cell, start: int) -> Name | None:
    stop = _PART_END.search(cell.text, start)
    end = stop.start() if stop else len(cell.text)
    form = next(
        (
            each
            for each in cell.labels
            if Role.LEGAL_FORM in each.roles
            and start < each.start <= end + 2
            and _is_legal_form(Spot(cell, each))
        ),
        None,
    )
    if form:
        return _name(cell, start, form.start, _form_end(Spot(cell, form)))
    known = sum(label.end - label.start for label in cell.labels if start <= label.start < end)
    text = cell.text[start:end]
    is_label = known > 0.75 * len(text) or cell.text[end : end + 1] == ":"
    if (
        is_label
        or roles_between(cell, start, end) & _NOT_NAMES
        or re.search(r"\d\d|\d$|^\d+ |@|www\.|://", text)
    ):
        return None
    return _name(cell, start, end, end)


def _is_legal_form(spot: Spot) -> bool:
    """Short forms are words too: "SA" and "S.A." are one, and "sa" or "12 kg" is not."""
    cell, label = spot
    printed, rest = cell.text[label.start : label.end], cell.text[label.end :]
    is_written_so = not printed.islower() or "." in printed or label.key in ("ltd", "srl", "spa", "bv")
    is_last = (
        not rest.strip(" .")
        or not rest.lstrip(".")[1:2].isalnum()
        or rest[0] in ",;"
        or len(label.key) > 2
        or "." in printed
    )
    return (
        is_written_so
        and is_last
        and not cell.text[: label.start].rstrip()[-1:].isdigit()
        and Role.TAX not in roles_between(cell, label.end, label.end + 3)
    )


def _form_end(spot: Spot) -> int:
    """Takes in a second form ("Corp Ltd") and the dot of an abbreviation, but not a sentence's full stop."""
    cell, end = spot.cell, spot.label.end
    for label in cell.labels:
        if Role.LEGAL_FORM in label.roles and 0 < label.start - end <= 2:
            end = label.end
    is_in_prose = (
        len(cell.words) > _MAX_NAME_WORDS
        and "." not in cell.text[spot.label.start : end]
        and spot.label.key not in ("inc", "corp")
    )
    return (
        end
        + (cell.text[end : end + 1] == ")" and "(" in cell.text[spot.label.start : end])
        + (cell.text[end : end + 1] == "." and not is_in_prose)
    )


def _ending_in(spot: Spot) -> Name | None:
    """Works back from a legal form to where the name begins, on the line above if need be."""
    cell, label = spot
    if not _is_legal_form(spot):
        return None
    if label.start == 0:
        return _joined(cell.above(0.6), cell, spot) if len(cell.words) == 1 else None
    start = max(
        (stop.end() for stop in _PART_END.finditer(cell.text, 0, max(label.start - 2, 0)) if stop.group()),
        default=0,
    )
    words = [
        (offset, word.text)
        for offset, word in zip(cell.starts, cell.words, strict=True)
        if start <= offset < label.start
    ]
    if (
        start
        or len(words) > 4
        or roles_between(cell, start, label.start) & {Role.HOLDER, Role.SELLER, Role.BUYER, Role.NOT_A_NAME}
    ):
        for offset, word in words[:-1]:
            is_label = roles_between(cell, offset, offset + 1) & {Role.BUYER, Role.NOT_A_NAME}
            if is_label or word == "©" or word.isdigit() or (word.islower() and word not in _CONNECTIVES):
                start = offset + len(word) + 1
    name = _name(cell, start, label.start, _form_end(spot))
    above = cell.above(0.5)
    is_wrapped = (
        name
        and not start
        and above
        and abs(above.height - cell.height) < 0.3
        and above.row.index < 2
        and above.right - above.left < 1.3 * (cell.right - cell.left)
    )
    return (_joined(above, cell, spot) if is_wrapped else None) or name


def _joined(above: Cell | None, cell: Cell, form: Spot) -> Name | None:
    first = name_at(above, 0) if above else None
    if not first or first.has_legal_form or first.text != first.cell.text or first.stem in squeeze(cell.text):
        return None
    words = [*first.cell.words, *cell.words_in(0, form.label.end)]
    stem = first.stem + squeeze(cell.text[: form.label.start])
    return Name(
        f"{first.text} {cell.text[: _form_end(form)]}",
        first.cell,
        anchor_of(words, cell.row.page),
        stem,
        True,
    )


def _name(cell: Cell, start: int, stem_end: int, end: int) -> Name | None:
    text, stem = cell.text[start:end].strip(" *,"), squeeze(cell.text[start:stem_end])
    is_bank = Role.BANK in roles_between(cell, 0 if start < 20 else start, end)
    if (
        len(stem) < 2
        or stem.isdigit()
        or len(text.split()) > _MAX_NAME_WORDS
        or not text[0].isalnum()
        or is_bank
    ):
        return None
    return Name(text, cell, cell.anchor(start, end), stem, stem_end < end)


def _is_named(name: Name, company_name: str) -> bool:
    from rapidfuzz.fuzz import ratio

    company = squeeze(company_name)
    return bool(company) and max(ratio(squeeze(name.text), company), ratio(name.stem, company)) >= 80


def _matches_domain(stem: str, domain: str) -> bool:
    return min(len(stem), len(domain)) >= 4 and (
        stem.startswith(domain) or domain.startswith(stem) or stem[:7] == domain[:7]
    )
