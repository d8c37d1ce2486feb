"""The double-entry ledger: its balances, and every entry."""

from datetime import date
from typing import NamedTuple

from starlette.responses import Response

from remitgate.app.readmodels.catching_up import reading
from remitgate.app.readmodels.ledger import PostingsWanted, balances, postings_page
from remitgate.app.readmodels.lists import Selection, list_bills
from remitgate.app.views.consequences import bill_in_words
from remitgate.app.views.records import vendor_name
from remitgate.console.addresses import address_of
from remitgate.console.forms import Choice, Date
from remitgate.console.lists import Column, Filter, Found, Listing, Money, Query
from remitgate.console.pages.books.shared import account_name
from remitgate.console.routes import READERS, page
from remitgate.console.visit import Visit
from remitgate.kernel.accounting.ledger import Posting
from remitgate.kernel.books import Books
from remitgate.kernel.errors import InputError

_MOST_BILLS = 500


class _Line(NamedTuple):
    day: date
    seq: int
    posting: Posting


@page("/books/entries", READERS, tab="Entries")
def entries(visit: Visit) -> Response:
    with reading(visit.service) as db:
        sums = balances(db)
    accounts = {code: account_name(visit.books, code) for code in sorted({code for _, code, _ in sums})}

    def find(query: Query) -> Found[_Line]:
        wanted = PostingsWanted(
            **query.filters, records=_records(visit, query.words) if query.words else None
        )
        with reading(visit.service) as db:
            found = postings_page(db, wanted, query.offset, query.limit, descending=query.descending)
        return Found([_Line(*row) for row in found.items], found.total, found.is_total_exact)

    def side(line: _Line, sign: int) -> Money:
        return Money(max(0, sign * line.posting.amount) or None, line.posting.currency)

    def link(line: _Line) -> str | None:
        if line.posting.record in visit.books.bills:
            return address_of(visit, "bill", line.posting.record)
        return f"/audit/{line.seq}"

    listing = Listing[_Line](
        "Ledger entries",
        Column("day", "Date", lambda it: it.day),
        Column("account", "Account", lambda it: account_name(visit.books, it.posting.account), sorts=False),
        Column("for", "For", lambda it: _in_words(visit.books, it.posting.record), link=link, sorts=False),
        Column("department", "Department", lambda it: it.posting.department, sorts=False, wide=True),
        Column("debit", "Debit", lambda it: side(it, +1), sorts=False),
        Column("credit", "Credit", lambda it: side(it, -1), sorts=False),
        filters=[
            Filter("account", Choice("Account", accounts, "Any")),
            Filter("since", Date("From")),
            Filter("until", Date("To")),
        ],
        sort="-day",
    )
    trial = Listing[tuple[str, str, int]](
        "Trial balance",
        Column("account", "Account", lambda it: accounts[it[1]]),
        Column("debit", "Debit", lambda it: Money(max(0, it[2]) or None, it[0])),
        Column("credit", "Credit", lambda it: Money(max(0, -it[2]) or None, it[0])),
        prefix="balance_",
    )
    return visit.show(
        "books/entries", entries=listing.of(visit, find), trial=trial.of(visit, [it for it in sums if it[2]])
    )


def _records(visit: Visit, words: str) -> list[str]:
    """The bills that the words find, and their payments."""
    bills = list_bills(visit.service, Selection(words=words, most=_MOST_BILLS))
    if bills.total > _MOST_BILLS:
        raise InputError(
            f"Those words fit more than {_MOST_BILLS} bills. Add a number, or filter by account."
        )
    return [id for bill in bills.items for id in (bill.id, *bill.payments)]


def _in_words(books: Books, record: str) -> str:
    if bill := books.bills.get(record):
        words = bill_in_words(books, bill)
        return words[0].upper() + words[1:]
    if payment := books.payments.get(record):
        return f"Payment to {vendor_name(books, payment.vendor) or payment.payer or 'an account'}"
    if line := books.lines.get(record):
        return f"Bank line: {line.text}" if line.text else "A bank line"
    if record in books.deposits:
        return "Money that came in"
    if record in books.recoveries:
        return "A recovery"
    return "An agent's entry" if record in books.proposals else "Month-end"
