"""Finds the marks that a debit could be: payments that a person made outside Remitgate, and recorded."""

from remitgate.kernel.banking.records import Line, Mark
from remitgate.kernel.books import Books
from remitgate.kernel.engine.table import listed
from remitgate.kernel.values.accounts import is_account
from remitgate.kernel.values.identifiers import reference_key

# Either way, since a person may give the day of the order or that of the statement.
NEAR_DAYS = 10
AWAITING_DEBIT = ("reference|", "amount|")  # how the keys of such marks begin


def keys_of(mark: Mark) -> list[str]:
    """Only one that names its paying account awaits a debit. A cheque is known only by its number."""
    if mark.undone:
        return []
    keys, account = [f"bill|{mark.bill}"], mark.paying_account
    if account is not None and mark.debit is None:
        keys += [_reference(account, str(each)) for each in (mark.reference, mark.cheque) if each]
        keys += [f"amount|{account}|{mark.amount}|{mark.currency}"] * (mark.cheque is None)
    return keys


def marks_on(books: Books, bill: str) -> list[Mark]:
    return sorted(_under(books, f"bill|{bill}"), key=lambda each: (each.day, each.id))


def could_be(books: Books, line: Line) -> list[list[Mark]]:
    """Each way to read the debit: all the marks under a reference that it quotes, or one of its amount."""
    if not books.mark_index:
        return []
    amount, currency = line.instructed or (-line.amount - line.fee, line.currency)
    readings: list[list[Mark]] = []
    for text in (str(line.cheque),) if line.cheque else line.references:
        marks = [each for each in _under(books, _reference(line.account, text)) if each.currency == currency]
        whole = [marks] if sum([each.amount for each in marks]) == amount else []
        found = whole or [[each] for each in marks if each.amount == amount]
        readings += [each for each in found if each not in readings]
    alike = _under(books, f"amount|{line.account}|{amount}|{currency}")
    readings = readings or [[each] for each in alike if abs(line.day - each.day) <= NEAR_DAYS]
    return [marks for marks in readings if all(_may_have_reached(books, line, each) for each in marks)]


def _may_have_reached(books: Books, line: Line, mark: Mark) -> bool:
    """A clerk's word must not explain a debit that the bank says went to someone else."""
    vendor = books.vendors[books.bills[mark.bill].claim.vendor or ""]
    own = [each.account for each in vendor.accounts if is_account(each.account)]
    named = [each for each in (line.counterparty, *line.mentions) if each and is_account(each)]
    return not own or all(any(_is_same(each, account) for account in own) for each in named)


def _is_same(one: str, other: str) -> bool:
    """A British account may be on file by its sort code, and on the statement as an IBAN, or the reverse."""
    are_british = all(each.startswith(("iban:GB", "domestic:GB:")) for each in (one, other))
    return one == other or (are_british and one[-14:] == other[-14:])


def _under(books: Books, key: str) -> list[Mark]:
    return [books.marks[id] for id in listed(books.mark_index, key)]


def _reference(account: str, text: str) -> str:
    return f"reference|{account}|{reference_key(text)}"
