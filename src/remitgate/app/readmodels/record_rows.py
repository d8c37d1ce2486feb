"""Each kind of record as a row to sort, filter and search. A new kind needs one entry, last in `KINDS`."""

import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from remitgate.app.banking.line_words import is_unknown_credit
from remitgate.app.payments.due import due_date
from remitgate.app.readmodels.database import FOREVER
from remitgate.app.readmodels.stored_books import changed_keys
from remitgate.app.readmodels.words import fold, name_terms, tag, terms
from remitgate.app.views.coding import needs_coding
from remitgate.app.views.hits import NOUNS, status_in_words
from remitgate.intake.normalize.results import ROUTINE
from remitgate.kernel.accounting.lines import gap_with_tax_codes
from remitgate.kernel.agents.records import Agent
from remitgate.kernel.banking.records import Line, Recovery
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import DAY, Books, date_of, day_number
from remitgate.kernel.company.records import Document, Person
from remitgate.kernel.payments.deposits import Deposit
from remitgate.kernel.payments.records import Payment, Run
from remitgate.kernel.purchasing.records import Contract, Order, Receipt
from remitgate.kernel.values.accounts import display_account
from remitgate.kernel.values.identifiers import order_key
from remitgate.kernel.values.money import format_money, to_decimal
from remitgate.kernel.vendors.contacts import listed
from remitgate.kernel.vendors.records import Vendor

ALL_VENDORS = ""
CHEQUES = "chequeregister"  # the word that finds them all, and no payee
LACKS_W9, MAY_GET_1099 = "lackswnine", "maygettaxform"  # likewise, of vendors
_LARGEST = Decimal(10**15)
_DIGITS = re.compile(r"\d+")


class Summary(NamedTuple):
    """What a record is known by. Its vendor's name and id are added to `also`."""

    status: str  # with none, it has no row
    number: str = ""
    vendor: str | None = None
    name: str = ""  # where it is not the vendor's
    day: int | None = None
    due: int | None = None
    amount: int | None = None
    currency: str = "XXX"
    also: Iterable[str | None] = ()


def _day(day: date | None) -> int | None:
    return day_number(day) if day else None


def _accounts(*accounts: str | None) -> list[str]:
    return [display_account(each) or each for each in accounts if each]


def _bill(books: Books, bill: Bill) -> Summary:
    claim = bill.claim
    amounts = [format_money(each, claim.currency) for each in (claim.amount_due, claim.net) if each]
    return Summary(
        bill.stage,
        claim.number or "",
        claim.vendor,
        day=_day(claim.issue_date) or bill.at // DAY,
        due=_day(due_date(books, bill)),
        amount=claim.total and (-claim.total if bill.is_credit else claim.total),
        currency=claim.currency,
        also=[
            "credit note" if bill.is_credit else "invoice",
            *(claim.contract, claim.payment_reference, claim.credited_number, bill.department),
            *(*claim.cited_orders, *amounts, *bill.payments),
            *_accounts(*claim.accounts, *[each.account for each in bill.approvals]),
        ],
    )


def _coding(books: Books, bill: Bill) -> Summary:
    """By what it lacks. Whether tax codes are needed is left to the reader, so that no row rests on it."""
    gap = gap_with_tax_codes(bill, books.codings.get(bill.id)) if needs_coding(books, bill) else None
    return _bill(books, bill)._replace(status=gap, also=()) if gap else Summary("")


def _payment(books: Books, payment: Payment) -> Summary:
    bills = [books.bills[each.bill] for each in (*payment.bills, *payment.credits)]
    numbers = [each.claim.number or "" for each in bills]
    return Summary(
        payment.state,
        ", ".join(numbers) or payment.reference or "",
        payment.vendor,
        payment.payer or "",
        payment.at // DAY,
        payment.due_day,
        payment.amount,
        payment.currency,
        [
            *(
                payment.reference,
                payment.run,
                payment.requested_by,
                f"{payment.cheque} {CHEQUES}" if payment.cheque else None,
            ),
            *(*_accounts(payment.account), *[each.id for each in bills]),
        ],
    )


def lacks_w9(vendor: Vendor) -> bool:
    return bool(vendor.gets_1099) and not (vendor.tax_form and vendor.tax_form.document)


def _vendor(books: Books, vendor: Vendor) -> Summary:
    asked = [each for each in books.changes.values() if each.vendor == vendor.id]
    accounts = [each.account for holder in (vendor, *asked) for each in holder.accounts]  # type: ignore[attr-defined]
    address = vendor.details.address
    return Summary(
        "blocked" if vendor.details.blocked else "pending" if asked or not vendor.verified else "verified",
        vendor.id,
        vendor.id,
        also=[
            *_accounts(*accounts, *vendor.retired_accounts),
            *(*listed(vendor.contacts), *[each.replace(" ", "") for each in vendor.contacts.phones]),
            *[each.holder for each in vendor.accounts],
            *((address.street, address.postcode, address.town) if address else ()),
            MAY_GET_1099 if vendor.gets_1099 is None else LACKS_W9 if lacks_w9(vendor) else None,
        ],
    )


def _order(books: Books, order: Order) -> Summary:
    fulfilment = books.fulfilments[order_key(order.number)]
    worth = fulfilment.worth
    status = "billed" if fulfilment.billed >= worth.ordered > 0 else "open"
    return Summary(
        "closed"
        if order.closed
        else "received"
        if status == "open" and worth.received >= worth.ordered
        else status,
        order.number,
        order.vendor,
        amount=worth.ordered,
        currency=order.currency,
        also=[line.description for line in order.lines],
    )


def _receipt(books: Books, it: Receipt) -> Summary:
    return Summary("on_file", it.order, books.orders[order_key(it.order)].vendor, day=_day(it.date))


def _contract(_: Books, it: Contract) -> Summary:
    return Summary("on_file", it.number, it.vendor, "", _day(it.start), _day(it.end), it.amount, it.currency)


def _line(books: Books, line: Line) -> Summary:
    return Summary(
        "open" if line.id in books.open_lines else "received" if is_unknown_credit(line) else "explained",
        name=line.text,
        day=line.day,
        amount=line.amount,
        currency=line.currency,
        also=[*_accounts(line.counterparty), *line.references, *[part.record for part in line.parts]],
    )


def _file(_: Books, run: Run) -> Summary:
    status = "written" if run.delivered else "not_written"
    return Summary(status, "", day=run.at // DAY, also=[run.id, run.message_id, run.digest, *run.payments])


def _deposit(_: Books, it: Deposit) -> Summary:
    status = "bounced" if it.bounced else "received" if it.left else "refunded"
    return Summary(
        status, "", None, it.payer, it.at // DAY, None, it.amount, it.currency, _accounts(it.account)
    )


def _case(_: Books, it: Recovery) -> Summary:
    status, also = "closed" if it.closed else "open", [it.kind, it.payment, it.bill, *_accounts(it.account)]
    return Summary(status, "", it.vendor, "", it.at // DAY, None, it.amount, it.currency, also)


def _person(_: Books, it: Person) -> Summary:
    return Summary("active" if it.active else "inactive", name=it.name, also=[it.email, *it.roles])


def _agent(_: Books, it: Agent) -> Summary:
    return Summary("halted" if it.halted else "active" if it.mandate else "revoked", name=it.name)


def _document(_: Books, it: Document) -> Summary:
    is_set_aside = any(cause not in ROUTINE for _, cause in it.set_aside)
    return Summary("set_aside" if is_set_aside else "read", day=it.at // DAY)


class Kind(NamedTuple):
    table: str  # of the books
    summary: Callable[[Books, Any], Summary]


KINDS = {
    "vendor": Kind("vendors", _vendor),
    "bill": Kind("bills", _bill),
    "payment": Kind("payments", _payment),
    "order": Kind("orders", _order),
    "receipt": Kind("receipts", _receipt),
    "contract": Kind("contracts", _contract),
    "line": Kind("lines", _line),
    "file": Kind("runs", _file),
    "deposit": Kind("deposits", _deposit),
    "case": Kind("recoveries", _case),
    "person": Kind("people", _person),
    "agent": Kind("agents", _agent),
    "document": Kind("documents", _document),
    "coding": Kind("bills", _coding),
}


def words_offset(kind: str) -> int:
    """Added to a row's id in the index of words. Each kind lies together, so a search skips it at once."""
    return list(KINDS).index(kind) << 40


def name_of(books: Books, summary: Summary) -> str:
    vendor = books.vendors.get(summary.vendor) if summary.vendor else None
    return vendor.details.name if vendor else summary.name


def update_rows(db: sqlite3.Connection, before: Books, after: Books) -> None:
    counts, last = (
        Counter[tuple[str, str, str]](),
        db.execute("SELECT max(id) FROM records").fetchone()[0] or 0,
    )
    rows, stale, fresh = [], [], []
    for kind, keys in _changed(db, before, after).items():
        table, was_there = (getattr(books, KINDS[kind].table) for books in (after, before))
        for key in filter(table.__contains__, keys):
            summary = KINDS[kind].summary(after, table[key])
            old = key in was_there and db.execute(_FIND, (kind, key)).fetchone()
            if not summary.status:
                if old:
                    db.execute("DELETE FROM records WHERE id = ?", old[:1])
                    stale.append((words_offset(kind) + old[0], old[-1]))
                    _count(counts, old[1:], -1)
                continue
            row = _row(after, kind, key, summary)
            id = old[0] if old else (last := last + 1)
            if not old or old[1:] != row:
                rows.append((id, *row))
                _count(counts, row, +1)
                _count(counts, old[1:], -1) if old else None
            if not old or old[-1] != row[-1]:
                stale += [(words_offset(kind) + id, old[-1])] if old else []
                fresh.append((words_offset(kind) + id, row[-1]))
    db.executemany("INSERT OR REPLACE INTO records VALUES (?,?,?,?,?,?,?,?,?,?,?)", rows)
    # The index writes a segment whenever ids go backwards.
    db.executemany(
        "INSERT INTO record_words (record_words, rowid, words) VALUES ('delete', ?, ?)", sorted(stale)
    )
    db.executemany("INSERT INTO record_words (rowid, words) VALUES (?, ?)", sorted(fresh))
    db.executemany(
        "INSERT INTO counts VALUES (?,?,?,?) ON CONFLICT DO UPDATE SET count = count + excluded.count",
        [(*key, count) for key, count in counts.items()],
    )


_FIND = "SELECT * FROM records WHERE kind = ? AND key = ?"


def _changed(db: sqlite3.Connection, before: Books, after: Books) -> dict[str, dict[str, None]]:
    """With those whose row shows something of another record that changed."""
    found = {kind: changed_keys(getattr(after, each.table)) for kind, each in KINDS.items()}
    found["order"] += changed_keys(after.fulfilments)
    found["payment"] += [id for key in found["bill"] for id in after.bills[key].payments]
    is_same_ledger = (before.sync and before.sync.ledger) == (after.sync and after.sync.ledger)
    links = changed_keys(after.links) if is_same_ledger else [key for key, _ in after.links.items()]
    found["coding"] += [*changed_keys(after.codings), *[key.partition("|bill|")[2] for key in links]]
    for id in found["vendor"]:
        old, new = before.vendors.get(id), after.vendors[id].details
        if old and (old.details.name, old.details.terms_days) != (new.name, new.terms_days):
            for kind in KINDS.keys() - {"vendor"}:
                rows = db.execute("SELECT key FROM records WHERE kind = ? AND vendor = ?", (kind, id))
                found[kind] += [key for (key,) in rows]
    changes = [each.changes.get(id) for id in changed_keys(after.changes) for each in (before, after)]
    found["vendor"] += [each.vendor for each in changes if each]
    return {kind: dict.fromkeys(keys) for kind, keys in found.items()}


def _row(books: Books, kind: str, key: str, it: Summary) -> tuple[Any, ...]:
    name = name_of(books, it)
    days = [date_of(each).isoformat() for each in (it.day, it.due) if each is not None]
    money = None if it.amount is None else format_money(it.amount, it.currency)
    words = terms(kind, NOUNS.get(kind), key, it.status, status_in_words(kind, it.status), it.vendor)
    words |= terms(it.number, it.number.replace(" ", "-"), money, *days, *it.also)
    return (
        *(kind, key, it.status, it.vendor or "", it.day or 0, it.due or FOREVER),
        sortable(to_decimal(it.amount or 0, it.currency)),
        fold(name),
        _DIGITS.sub(lambda digits: digits[0].zfill(12), fold(it.number)),  # so that 9 comes before 10
        " ".join(sorted({*words, *name_terms(name), tag(kind)})),
    )


def sortable(amount: Decimal) -> int:
    """In thousandths, so that currencies with other decimals compare by their face value."""
    return int(max(-_LARGEST, min(amount, _LARGEST)) * 1000)


def _count(counts: Counter[tuple[str, str, str]], row: tuple[Any, ...], by: int) -> None:
    kind, _, status, vendor = row[:4]
    for each in {ALL_VENDORS, vendor}:
        counts[kind, each, status] += by
