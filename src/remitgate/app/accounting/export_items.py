"""Finds what has not yet gone to Xero or QuickBooks in a file. Each item has a key, and goes once."""

from collections import Counter, namedtuple
from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from remitgate.accounting.exports import Batch, ExportedBill, ExportedEntry, ExportedLine, ExportedPayment
from remitgate.app.accounting.export_names import Names
from remitgate.app.accounting.month_end import Dated
from remitgate.app.payments.due import due_date
from remitgate.app.views.records import vendor_name
from remitgate.kernel import events as ev
from remitgate.kernel.accounting import accruals
from remitgate.kernel.accounting.coding import Release
from remitgate.kernel.accounting.ledger import DISCOUNTS
from remitgate.kernel.accounting.lines import PREPAID, adds_sales_tax, gap_in, ledger_lines, set_off_line
from remitgate.kernel.accounting.sync.links import release_names, was_entered_there
from remitgate.kernel.accounting.sync.records import link_key
from remitgate.kernel.banking.records import Line, Mark
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import DAY, Books, date_of
from remitgate.kernel.company.exchange_rates import in_company_currency
from remitgate.kernel.payments.records import Payment
from remitgate.kernel.values.identifiers import derive_id
from remitgate.kernel.values.money import to_decimal

# Stored fingerprints are digests of how this prints, so its names must stay.
_Sent = namedtuple("BillLine", "account account_name department net tax")  # type: ignore[name-match]


class NewItems:
    def __init__(self, books: Books, format: str, names: Names, ledger: Iterable[Dated]) -> None:
        self._books, self._format, self._names = books, format, names
        self._synced = set(_synced_keys(books))
        self.fingerprints: dict[str, str] = {}  # by key
        self.uncoded: list[str] = []
        self.changed: list[str] = []
        self.unrated: list[str] = []  # foreign bills whose releases wait for an exchange rate
        self.batch = Batch(books.company.currency, "", [], [], [])
        booked_on, adjustments = dict[str, date](), list[Dated]()
        for dated in ledger:
            if isinstance(dated.event, ev.BillBooked) and not books.bills[dated.event.bill].imported:
                booked_on[dated.event.bill] = dated.day
            elif isinstance(dated.event, ev.DiscountTaken | ev.PrepaymentReclaimed | ev.PrepaidReleased):
                adjustments.append(dated)
        for id, day in sorted(booked_on.items(), key=lambda item: (item[1], item[0])):
            if not was_entered_there(books, id):
                self._bill(books.bills[id], _unlocked(books, day))
        for dated in adjustments:
            self._event(dated)
        for entry in accruals.entries(books):
            self._accrual(entry)
        for payment in sorted(books.payments.values(), key=lambda each: (each.at, each.id)):
            self._payment(payment)
        for _, mark in sorted(books.marks.items()):
            self._mark(mark)
        for _, line in sorted(books.lines.items()):
            self._collected(line)
        if format == "quickbooks" and any(each.total < 0 for each in self.batch.bills):
            self.batch = self.batch._replace(payables=names.account("payables")[1])

    def _has_gone(self, key: str) -> bool:
        filed = f"{self._format}|{key}"
        return key in self._synced or filed in self._books.exported or filed in self.fingerprints

    def _take(self, key: str, fingerprint: str = "") -> bool:
        if is_new := not self._has_gone(key):
            self.fingerprints[f"{self._format}|{key}"] = fingerprint
        return is_new

    def _bill(self, bill: Bill, posted: date) -> None:
        books, claim = self._books, bill.claim
        if (sent := books.exported.get(f"{self._format}|{bill.id}")) is not None:
            self.changed += [bill.id] * (sent != (_fingerprint(books, bill) if bill.booking else ""))
        elif bill.booking and gap_in(books, bill):
            self.uncoded.append(bill.id)
        elif bill.booking and self._take(bill.id, _fingerprint(books, bill)):
            # The date column holds the posting date, so the bill's own is noted where a lock moved it.
            dated = f"dated {claim.issue_date}" if claim.issue_date not in (None, posted) else None
            document = self._document(bill, claim.number or bill.id, posted, self._names.lines(bill), dated)
            self.batch.bills.append(document._replace(due=max(due_date(books, bill) or posted, posted)))

    def _document(
        self, bill: Bill, number: str, day: date, lines: list[ExportedLine], note: str | None
    ) -> ExportedBill:
        books, claim = self._books, bill.claim
        memo = ", ".join(filter(None, (*claim.cited_orders, note, f"Remitgate {bill.id}")))
        reports_tax = any(each.tax for each in lines) or not adds_sales_tax(books, None)
        vendor = vendor_name(books, claim.vendor) or ""
        return ExportedBill(vendor, number, day, day, claim.currency, memo, lines, reports_tax)

    def _event(self, dated: Dated) -> None:
        books, day = self._books, _unlocked(self._books, dated.day)
        match dated.event:
            case ev.DiscountTaken(bill=id, amount=amount) if f"discount {id}" not in self._synced:
                self._discount(f"{id} {dated.seq}", books.bills[id], amount, day)
            case ev.PrepaymentReclaimed(taken=taken) if self._has_gone(taken.prepayment):
                if self._take(f"reclaimed {taken.prepayment} {dated.seq}"):
                    bill = books.bills[taken.prepayment]
                    lines = [self._names.line(bill, set_off_line(books, taken), +1)]
                    number = f"{bill.claim.number or bill.id}-BACK"
                    self.batch.bills.append(self._document(bill, number, day, lines, "reclaimed"))
            case ev.PrepaidReleased(release=release) if self._has_gone(release.bill):
                self._release(release, day)

    def _discount(self, key: str, bill: Bill, amount: int, day: date) -> None:
        """As a credit note, without which the payment would leave that much of the bill open."""
        if amount and (bill.imported or self._has_gone(bill.id)) and self._take(f"discount {key}"):
            line = self._names.plain_line(
                DISCOUNTS, None, to_decimal(-amount, bill.claim.currency), "Discount for paying early"
            )
            number = f"{bill.claim.number or bill.id}-{'DISC' if amount > 0 else 'UNDISC'}"
            self.batch.bills.append(
                self._document(bill, number, day, [line], None)._replace(reports_tax=False)
            )

    def _release(self, release: Release, day: date) -> None:
        """At the bill's own rate, since that is what the prepaid account holds."""
        books, bill = self._books, self._books.bills[release.bill]
        if self._has_gone(release.id):
            return
        debits: Counter[tuple[str, str | None]] = Counter()
        for account, department, amount in release.parts:
            if (worth := in_company_currency(books, abs(amount), release.currency, bill)) is None:
                self.unrated += [bill.id] * (bill.id not in self.unrated)
                return
            debits[account, department] += worth if amount > 0 else -worth
        debits[PREPAID, None] -= debits.total()
        text = f"{vendor_name(books, bill.claim.vendor)} {bill.claim.number or bill.id}"
        lines = [
            self._names.plain_line(*place, to_decimal(debit, books.company.currency), text)
            for place, debit in debits.items()
            if debit
        ]
        self._take(release.id)
        self.batch.entries.append(
            ExportedEntry(release.id, day, f"Prepaid expense, {release.month:%Y-%m}", lines)
        )

    def _accrual(self, entry: accruals.Entry) -> None:
        """On its own day even under a lock: moved to that of its reversal, it would do nothing."""
        if self._take(entry.id):
            currency = self._books.company.currency
            lines = [
                self._names.plain_line(account, department, to_decimal(debit, currency), entry.memo)
                for account, department, debit in entry.parts
            ]
            self.batch.entries.append(ExportedEntry(entry.id, entry.day, entry.memo, lines))

    def _payment(self, payment: Payment) -> None:
        """Once the bank has confirmed it. One that comes back after it went is a second item."""
        if payment.outside:
            return
        if payment.state == "settled" or payment.debit:
            self._moved(payment, payment.id, payment.debit, +1)
        if payment.refund_line:
            self._moved(payment, f"{payment.id} back", payment.refund_line, -1)

    def _moved(self, payment: Payment, key: str, line: str | None, sign: int) -> None:
        books = self._books
        day = _unlocked(
            books, date_of(books.lines[line].day if line else payment.due_day or payment.at // DAY)
        )
        # An earlier release gave a payment no fingerprint, and left its discount to be entered by hand.
        for share in payment.shares if books.exported.get(f"{self._format}|{key}") != "" else ():
            self._discount(f"{share.bill} {key}", books.bills[share.bill], sign * share.discount, day)
        if payment.amount and self._take(key, payment.id):
            bills, credits = (
                ", ".join(books.bills[each.bill].claim.number or each.bill for each in shares)
                for shares in (payment.bills, payment.credits)
            )
            row = ExportedPayment(
                payment.id,
                vendor_name(books, payment.vendor) or payment.payer or "",
                day,
                to_decimal(-sign * payment.amount, payment.currency),
                payment.currency,
                payment.paying_account[-4:],
                (bills or payment.reference or "") + f" less {credits}" * bool(credits),
                payment.cheque,
            )
            self.batch.payments.append(row)

    def _mark(self, mark: Mark) -> None:
        """One that names no account was paid by the accounting system, which knows of it."""
        line = self._books.lines.get(mark.debit or "")
        if mark.undone:
            self.changed += [mark.bill] * (self._has_gone(mark.id) and mark.bill not in self.changed)
        elif (line or mark.ledger_account) and self._take(mark.id):
            account, day = (line.account[-4:], line.day) if line else (mark.credited, mark.day)
            self._paid(mark.reference or mark.id, mark.bill, mark.amount, day, account, mark.cheque)

    def _collected(self, line: Line) -> None:
        """A debit on the statement that paid a bill, such as the vendor's own direct debit."""
        for part in line.parts:
            if part.kind == "bill" and self._take(f"{line.id} {part.record}"):
                self._paid(line.id, part.record, -part.amount, line.day, line.account[-4:], None)

    def _paid(self, id: str, bill_id: str, amount: int, day: int, account: str, cheque: int | None) -> None:
        books, bill = self._books, self._books.bills[bill_id]
        payee, currency = vendor_name(books, bill.claim.vendor) or "", bill.claim.currency
        paid = to_decimal(amount if bill.is_credit else -amount, currency)
        posted, number = _unlocked(books, date_of(day)), bill.claim.number or ""
        self.batch.payments.append(
            ExportedPayment(id, payee, posted, paid, currency, account, number, cheque)
        )


def _synced_keys(books: Books) -> Iterator[str]:
    """Of the items that a sync sent, or may have, before its ledger was disconnected."""
    if books.sync is None:
        return
    releases = {name: each.id for id, _ in books.releases.items() for name, each in release_names(books, id)}
    for name, link in books.links.items():
        kind, _, key = name.removeprefix(link_key(books.sync.ledger, "")).partition("|")
        if kind == "discount":
            key = " ".join(["discount", *reversed(key.split())])
        if link.state in ("sending", "sent", "theirs"):
            yield releases.get(key, key) if kind == "entry" else key
        elif link.state == "voided" and kind in ("payment", "discount"):
            yield from (key, f"{key} back")


def _unlocked(books: Books, day: date) -> date:
    """The lock may have come after the posting, and the accounting system would refuse that day."""
    return max(day, books.locked_through + timedelta(1)) if books.locked_through else day


def _fingerprint(books: Books, bill: Bill) -> str:
    """Without the date, which a lock moves, and the vendor's name, which may be corrected."""
    claim, sign, lines = bill.claim, -1 if bill.is_credit else 1, ledger_lines(books, bill)
    sent = [
        _Sent(
            each.account,
            each.description,
            each.department,
            *[to_decimal(sign * amount, claim.currency) for amount in (each.net, each.tax)],
        )
        for each in lines
    ]
    codes = [each.tax_code.code for each in lines if each.tax_code]
    return derive_id("F", repr((claim.number or bill.id, claim.currency, sent, claim.vendor, *codes)))
