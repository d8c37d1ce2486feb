"""Questions to the ledger's rows. Each takes the connection that `reading` gives."""

import sqlite3
from collections.abc import Iterable, Iterator
from datetime import date
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

import msgspec

from remitgate.app.readmodels.lists import Listing, counted
from remitgate.app.readmodels.stored_books import NOW
from remitgate.kernel import events as ev
from remitgate.kernel.accounting.ledger import Posting
from remitgate.kernel.books import date_of, day_number

_events: msgspec.msgpack.Decoder[Any] = msgspec.msgpack.Decoder(reduce(or_, ev.Event.__subclasses__()))


class Filed(NamedTuple):
    seq: int
    place: int  # within its entry
    day: date
    event: ev.Event


class PostingsWanted(NamedTuple):
    account: str | None = None
    since: date | None = None
    until: date | None = None
    records: list[str] | None = None


def balances(db: sqlite3.Connection) -> list[tuple[str, str, int]]:
    """Each currency, account and debit balance."""
    rows = db.execute("SELECT currency, account, balance FROM balances ORDER BY currency, account")
    return [(currency, account, int(balance)) for currency, account, balance in rows]


def all_postings(db: sqlite3.Connection) -> Iterator[tuple[int, int, Posting]]:
    """Each with its entry's number and time."""
    columns = "seq, at, account, amount, currency, record, department"
    for seq, at, *posting in db.execute(f"SELECT {columns} FROM postings ORDER BY rowid"):
        yield seq, at, Posting(*posting)


def postings_page(
    db: sqlite3.Connection, wanted: PostingsWanted, start: int, most: int, *, descending: bool
) -> Listing[tuple[date, int, Posting]]:
    """By posting date, each with that and its entry's number."""
    tests = {
        "account = ?": wanted.account,
        "day >= ?": wanted.since and day_number(wanted.since),
        "day <= ?": wanted.until and day_number(wanted.until),
    }
    given: dict[str, object] = {test: value for test, value in tests.items() if value is not None}
    if wanted.records is not None:
        # Only a record's postings to payables are indexed, and the others are of the same days.
        among = "record IN (SELECT value FROM json_each(?))"
        records = msgspec.json.encode(wanted.records).decode()
        given |= {among: records, f"day IN (SELECT day FROM postings WHERE is_aged AND {among})": records}
    where, values = " AND ".join(given) or "1", [*given.values()]
    rows = db.execute(
        f"SELECT day, seq, account, amount, currency, record, department FROM postings WHERE {where} "
        f"ORDER BY day {'DESC' * descending}, rowid {'DESC' * descending} LIMIT {most:d} OFFSET {start:d}",
        values,
    )
    found = [(date_of(day), seq, Posting(*posting)) for day, seq, *posting in rows]
    if not given:
        return Listing(found, db.execute("SELECT max(rowid) FROM postings").fetchone()[0] or 0)
    return counted(db, found, start, f"SELECT 1 FROM postings WHERE {where}", values)


def open_balances(db: sqlite3.Connection, day: date) -> list[Posting]:
    """What each record had on the accounts in `AGED` at the day's end, where that is not nil."""
    found = """
        SELECT account, sum(amount), currency, record
        FROM unsettled INDEXED BY unsettled_until CROSS JOIN postings ON record = key AND is_aged
        WHERE kind = 'balance' AND until > ?1 AND day <= ?1
        GROUP BY record, account, currency HAVING sum(amount)
    """
    return [Posting(*row) for row in db.execute(found, (day_number(day),))]


def unsettled(db: sqlite3.Connection, kind: str, day: date, seq: int) -> set[str]:
    """The bills that may not have been booked, or orders not billed, by the day as it was known at `seq`."""
    found = """
        SELECT key FROM unsettled INDEXED BY unsettled_until WHERE kind = ?1 AND until > ?2
        UNION ALL SELECT key FROM unsettled INDEXED BY unsettled_seq WHERE kind = ?1 AND last_seq > ?3
    """
    return {key for (key,) in db.execute(found, (kind, day_number(day), seq))}


def filed_under(db: sqlite3.Connection, topics: Iterable[str], through_seq: int = NOW) -> list[Filed]:
    """In the journal's order. The topics are those of `ledger_rows`."""
    found = "SELECT seq, place, day, event FROM events WHERE topic = ? AND seq <= ?"
    rows = sorted({row for topic in topics for row in db.execute(found, (topic, through_seq))})
    return [Filed(seq, place, date_of(day), _events.decode(event)) for seq, place, day, event in rows]


def receipts_on(db: sqlite3.Connection, order: str) -> set[str]:
    """The ids of all that have ever been on the order with that key."""
    events = [each.event for each in filed_under(db, [f"order|{order}"])]
    return {each.receipt.id for each in events if isinstance(each, ev.ReceiptSet)}


def booked_on(db: sqlite3.Connection, bill: str) -> date | None:
    """The posting date of its latest booking."""
    days = [each.day for each in filed_under(db, [f"bill|{bill}"]) if isinstance(each.event, ev.BillBooked)]
    return days[-1] if days else None
