"""The words of invoices, kept as data: a TOML file for each language in `languages/`, named by its locale.

A file gives each role its phrases, separated by commas. `(a|b|)` is an optional choice, and `<no>`
stands for that role's phrases in the same language. Case, accents, spaces and punctuation are ignored, so
`rechnungs nr` also matches "Rechnungs-Nr." and "RECHNUNGSNR". All languages apply to every page at once,
because invoices mix them. The longest phrase wins, which lets a decoy such as "order date" absorb "date".
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from remitgate.intake.visible import fold


class Role(StrEnum):
    # Titles, named after the kind of document that they head.
    INVOICE = auto()
    CREDIT_NOTE = auto()
    PRO_FORMA = auto()
    QUOTE = auto()
    ORDER_CONFIRMATION = auto()
    ORDER_TITLE = auto()
    CONTRACT_TITLE = auto()
    EXPENSE_TITLE = auto()
    STATEMENT = auto()
    REMINDER = auto()
    DELIVERY_NOTE = auto()
    REMITTANCE_ADVICE = auto()
    NOT_A_BILL = auto()  # says so outright
    OTHER_TITLE = auto()
    CORRECTIVE = auto()  # a title that fits both a credit note and an invoice issued anew
    # Numbers and references.
    NO = auto()  # "number", which may follow any label
    INVOICE_NUMBER = auto()
    CREDIT_NUMBER = auto()
    DOCUMENT_NUMBER = auto()
    CREDITED = auto()  # the bill that a credit note names
    REPLACES = auto()  # the invoice that this one stands in for
    ORDER = auto()  # surely the buyer's
    LOOSE_ORDER = auto()  # perhaps the buyer's
    REFERENCE = auto()
    CONTRACT = auto()
    PAYMENT_REFERENCE = auto()
    OTHER_NUMBER = auto()  # decoys
    # Dates and terms.
    ISSUE_DATE = auto()
    DATE = auto()
    DATED = auto()  # joins a number to its date
    DUE_DATE = auto()
    OTHER_DATE = auto()  # decoys
    UNTIL = auto()  # gives the due date in a sentence about paying
    PERIOD = auto()
    FILLER = auto()  # may stand between a label and its value
    PAY = auto()
    DAYS = auto()
    TERMS = auto()
    EARLY = auto()  # a discount for paying early
    # Amounts. These combine: TOTAL, EXCLUDING and TAX together caption a net amount.
    TOTAL = auto()
    GROSS = auto()
    NET = auto()
    EXCLUDING = auto()
    INCLUDING = auto()
    TAX = auto()
    EXEMPT = auto()  # says that no tax is charged
    DUE = auto()
    PREPAID = auto()
    OLD_BALANCE = auto()
    NEW_CHARGES = auto()  # what a running account bills now
    CHARGE = auto()
    DISCOUNT = auto()  # or anything else that lowers the price, such as a commission
    WITHHELD = auto()  # part of the price, but kept back or paid to the tax office
    ROUNDING = auto()
    NOT_A_TOTAL = auto()  # decoys
    CURRENCY = auto()
    # Parties.
    SELLER = auto()
    BUYER = auto()
    SENDER = auto()  # heads the seller's address, but is also part of names: "Van"
    ADDRESSEE = auto()  # the same for the buyer
    ATTENTION = auto()  # stands in or above the address of whoever receives a letter
    PAYABLES = auto()  # the department that pays bills
    SHIP_TO = auto()
    THIRD_PARTY = auto()  # labels a name that is not the seller's
    HOLDER = auto()  # of the account to be paid
    NAME = auto()
    LEGAL_FORM = auto()
    BANK = auto()
    NOT_A_NAME = auto()
    CAPTION = auto()  # decoys: fields that are not read
    # Paying.
    ACCOUNT = auto()
    ROUTING = auto()
    SORT_CODE = auto()
    METHOD = auto()  # a label, whose values are the next three
    DIRECT_DEBIT = auto()
    CARD = auto()
    TRANSFER = auto()
    DEBITED = auto()  # says that the seller collects the money
    CHARGED = auto()  # says that a card pays
    PAID = auto()
    STATUS = auto()
    CONDITION = auto()  # makes its sentence an offer, a warning or a denial
    # Headings of the table of items.
    DESCRIPTION = auto()
    QUANTITY = auto()
    UNIT_PRICE = auto()
    AMOUNT = auto()


class Vocabulary(NamedTuple):
    """Phrases are keyed by their folded letters alone."""

    roles: dict[str, frozenset[Role]]
    ordered: list[str]  # for finding phrases by their beginning
    words: frozenset[str]
    compound_heads: tuple[str, ...]  # "Schlussrechnung" is read as "Rechnung"
    currencies: dict[str, str]
    locales: tuple[str, ...]


class _Letters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = fold(chr(code))[:1] or " "
        return self[code]


_LETTERS = _Letters({ord("°"): "o", ord("№"): "#", ord("…"): ".", **dict.fromkeys(map(ord, "‐‑‒–—−"), "-")})
_CHOICE_SIGNS = re.compile(r"([(|)])")


def fold_in_place(text: str) -> str:
    """Lower case without accents, one character for one, so that offsets still hold."""
    return text.lower() if text.isascii() else text.translate(_LETTERS)


@cache
def vocabulary() -> Vocabulary:
    roles: dict[str, set[Role]] = defaultdict(set)
    words: set[str] = set()
    heads: list[str] = []
    currencies: dict[str, str] = {}
    sources = sorted(files(__package__).joinpath("languages").iterdir(), key=lambda source: source.name)
    for source in sources:
        table = tomllib.loads(source.read_text("utf-8"))
        heads += table.pop("compound_heads", "").replace(",", " ").split()
        for code, names in table.pop("currencies", {}).items():
            currencies |= dict.fromkeys(("".join(name.split()) for name in _phrases(names, table)), code)
        for name, phrases in table.items():
            for phrase in _phrases(phrases, table):
                words.update(phrase.split())
                roles["".join(phrase.split())].add(Role(name))
    frozen = {key: frozenset(roles.get(key, ())) for key in (*roles, *currencies)}
    locales = tuple(source.name.removesuffix(".toml") for source in sources)
    return Vocabulary(frozen, sorted(frozen), frozenset(words), tuple(heads), currencies, locales)


def _phrases(listed: str, table: dict[str, str]) -> Iterator[str]:
    for phrase in listed.split(","):
        spelled = re.sub(r"<(\w+)>", lambda use: f"({'|'.join(_phrases(table[use[1]], table))})", phrase)
        yield from _choices(fold_in_place(spelled))


def _choices(phrase: str) -> set[str]:
    options, spellings = set[str](), {""}
    enclosing: list[tuple[set[str], set[str]]] = []
    for part in _CHOICE_SIGNS.split(phrase):
        if part == "(":
            enclosing.append((options, spellings))
            options, spellings = set(), {""}
        elif part == "|":
            options, spellings = options | spellings, {""}
        elif part == ")":
            endings, (options, beginnings) = options | spellings, enclosing.pop()
            spellings = {beginning + ending for beginning in beginnings for ending in endings}
        else:
            spellings = {each + part for each in spellings}
    return spellings
