"""The books of a period, as they are now and as they were when it was closed."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from remitgate.app.readmodels.catching_up import head_of, reading
from remitgate.app.readmodels.ledger import Filed, filed_under, open_balances, unsettled
from remitgate.app.readmodels.ledger_rows import CLOSINGS
from remitgate.app.readmodels.lists import Selection, find_keys
from remitgate.app.readmodels.stored_books import load_books
from remitgate.app.service import Service
from remitgate.kernel import events as ev
from remitgate.kernel.accounting.accruals import first_day_for_costs, standing_accrual
from remitgate.kernel.accounting.ledger import Posting
from remitgate.kernel.accounting.sync.links import was_entered_there
from remitgate.kernel.appliers import apply
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.bills.judging import booking_of
from remitgate.kernel.bills.records import Bill, Charge
from remitgate.kernel.books import DAY, Books, date_of, day_number
from remitgate.kernel.company.exchange_rates import rate_for
from remitgate.kernel.company.records import Document, ExchangeRate
from remitgate.kernel.purchasing.records import Receipt
from remitgate.kernel.values.identifiers import order_key
from remitgate.kernel.values.money import round_to_minor, to_decimal


class Position(NamedTuple):
    """A period's last day, with what was known of it at one moment.

    It leaves out what was settled by that day: bills that were booked, and orders that were billed.
    """

    day: date
    books: Books
    seq: int  # of the moment
    bill_ids: list[str]  # with those that had used its orders
    receipts: list[Receipt]  # of its orders
    ledger: list[Filed]  # up to that day, the bookings of its bills and the counts confirmed on its orders
    contracts_since: dict[str, date]  # when each came on file
    contract_bill_ids: Callable[[], list[str]]  # all from vendors who have a contract, read only if asked for

    @property
    def bills(self) -> list[Bill]:
        return [self.books.bills[id] for id in self.bill_ids]

    def booked(self) -> dict[str, tuple[Charge, ...]]:
        """The bills whose cost is in the ledger by the day, with what they had used of their orders."""
        booked: dict[str, tuple[Charge, ...]] = {}
        for dated in self.ledger:
            match dated.event:
                case ev.BillBooked(bill=id, booking=booking):
                    booked[id] = booking.charges
                case ev.BillCharged(bill=id, charges=charges) if id in booked:
                    booked[id] += charges
                case ev.BillUnbooked(bill=id):
                    booked.pop(id, None)
        for bill in self.booked_there():
            if bill.booking:
                booked.setdefault(bill.id, bill.booking.charges)
        return booked

    def with_bills_entered_there(self) -> "Position":
        """As if they were approved here: the accounting system has their cost already."""
        books = self.books
        for bill in sorted(self.booked_there(), key=lambda each: (each.at, each.id)):
            if bill.booking is None and not bill.rejected:
                books = apply(books, ev.BillBooked(bill.id, booking_of(BillContext(books, bill))))
        return self._replace(books=books)

    def booked_there(self) -> list[Bill]:
        return [bill for bill in self.bills if self.is_booked_there(bill)]

    def is_booked_there(self, bill: Bill) -> bool:
        """The accounting system has it on its own date, whenever it came here."""
        is_of_period = (bill.claim.issue_date or date.max) <= self.day
        return is_of_period and (bill.imported or was_entered_there(self.books, bill.id))


class Period(NamedTuple):
    now: Position
    closed: Position | None  # when its accruals were last posted, or else when it was closed to bills
    locked: Books | None  # when it was locked
    db: sqlite3.Connection

    def balances(self) -> list[Posting]:
        return open_balances(self.db, self.now.day)

    def documents(self, books: Books) -> list[Document]:
        """Those that came in its last month, or since."""
        since = Selection(since=self.now.day.replace(day=1), sort="day", descending=False, most=None)
        keys = find_keys(self.db, "document", since, counts=False).items
        return [books.documents[key] for key in keys if key in books.documents]


@contextmanager
def period_ending(service: Service, day: date) -> Iterator[Period]:
    """Its earlier books are read as they are used, and so only inside the block."""
    with reading(service) as db:
        posted = shut = locked = None
        for seq, _, _, event in filed_under(db, [CLOSINGS]):
            here = seq, (books := load_books(db, seq))
            if isinstance(event, ev.AccrualPosted) and event.accrual.day == day:
                posted = here if standing_accrual(books, day) else None
            shut = (shut or here) if day < first_day_for_costs(books) else None
            locked = (locked or books) if day <= (books.locked_through or date.min) else None
        # Only if another process wrote just now are the service's books of another moment than the rows.
        seq = head_of(db).seq
        books = service.books if seq == service.journal.head.seq else load_books(db)
        now, closed = _position(db, day, seq, replace(books, clock=service.now())), posted or shut
        yield Period(now, closed and _position(db, day, *closed), locked, db)


def _position(db: sqlite3.Connection, day: date, seq: int, books: Books) -> Position:
    def bills(selection: Selection) -> set[str]:
        return {*find_keys(db, "bill", selection._replace(most=None), counts=False).items}

    rejected = bills(Selection(["rejected"], since=day.replace(day=1), until=day, sort="day"))
    ids = {id for id in unsettled(db, "bill", day, seq) | rejected if id in books.bills}
    orders = unsettled(db, "order", day, seq)
    orders |= {order_key(number) for id in ids for number in books.bills[id].claim.cited_orders}
    on_orders = filed_under(db, [f"order|{key}" for key in orders], seq)
    ids |= {each.event.bill for each in on_orders if isinstance(each.event, ev.BillBooked | ev.BillCharged)}
    delivered = {each.event.receipt.id for each in on_orders if isinstance(each.event, ev.ReceiptSet)}
    counts = [each for each in on_orders if isinstance(each.event, ev.ReceiptConfirmed)]
    since: dict[str, date] = {}
    for _, _, filed_on, event in filed_under(db, ["contracts"]):
        assert isinstance(event, ev.ContractSet)
        since.setdefault(order_key(event.contract.number), filed_on)

    @cache
    def of_contracts() -> list[str]:
        found = ids.union(*[bills(Selection(vendor=vendor)) for vendor in books.contracts_by_vendor])
        return sorted([id for id in found if id in books.bills])

    return Position(
        day,
        books,
        seq,
        sorted(ids),
        [each for id in sorted(delivered) if order_key((each := books.receipts[id]).order) in orders],
        [each for each in (*filed_under(db, [f"bill|{id}" for id in ids], seq), *counts) if each.day <= day],
        since,
        of_contracts,
    )


def rate_on(books: Books, currency: str, day: date) -> ExchangeRate | None:
    """The one that was in force on that day."""
    return rate_for(replace(books, clock=day_number(day) * DAY), currency)


def worth_on(books: Books, amount: int, currency: str, day: date) -> int | None:
    """In the company's currency, to the nearest minor unit."""
    if currency == (home := books.company.currency):
        return amount
    rate = rate_on(books, currency, day)
    return None if rate is None else round_to_minor(to_decimal(amount, currency) * rate.worth, home)


def day_of(seconds: int) -> date:
    return date_of(seconds // DAY)
