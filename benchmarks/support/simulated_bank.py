"""A bank that executes pain.001 files and pays cheques, with every habit that makes reconciling hard."""

import csv
import re
from collections import Counter, defaultdict
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from xml.etree import ElementTree

from benchmarks.support.bank_files import Booking, camt, pain002

_MOST_DAYS_AHEAD = 30


class SimulatedBank:
    """It reads files with the standard library, and keeps its own account of what each invoice was paid."""

    def __init__(self, iban: str, random: Random, faults: Counter[str], fault_rate: float) -> None:
        self.balance = 0
        self.paid: Counter[str] = Counter()  # cents, by account or a cheque's payee
        self.most_payments_of_one_invoice = 0
        self._iban, self._random, self._faults, self._rate = iban, random, faults, fault_rate
        self._standing: Counter[str] = Counter()
        self._payees: dict[str, str] = {}  # by cheque number
        self._messages: set[str] = set()
        self._bookings: defaultdict[date, list[Booking]] = defaultdict(list)
        self._post: defaultdict[date, list[bytes]] = defaultdict(list)

    def happens(self, fault: str, times_the_rate: float = 1) -> bool:
        happens = self._random.random() < self._rate * times_the_rate
        self._faults[fault] += happens
        return happens

    def upload(self, content: bytes, today: date) -> None:
        file = ElementTree.fromstring(content)
        message = file.findtext(".//{*}MsgId")
        if message in self._messages:
            self._send(pain002(message, reason="DU01"), today)
            return
        self._messages.add(message)
        days = [date.fromisoformat(each.text) for each in file.iterfind(".//{*}ReqdExctnDt/{*}Dt")]
        if (max(days) - today).days > _MOST_DAYS_AHEAD:
            self._send(pain002(message, reason="DT01"), today)
            return
        for block in file.iterfind(".//{*}PmtInf"):
            day = max(today, date.fromisoformat(block.findtext("{*}ReqdExctnDt/{*}Dt")))
            made = []
            for transfer in map(_transfer, block.iterfind("{*}CdtTrfTxInf")):
                if self.happens("rejected payments", 0.1):
                    self._send(pain002(message, [transfer.end_to_end_id]), today)
                    continue
                made.append(transfer)
                self._faults["combined transfers"] += len(invoices_in(transfer)) > 1
                if self.happens("returned payments", 0.1):
                    back = transfer._replace(cents=-transfer.cents, is_return=True)
                    self._bookings[day + timedelta(self._random.randint(1, 5))].append(back)
            self._bookings[day] += self._booked(made, block.findtext("{*}PmtInfId"))

    def issue(self, positive_pay: bytes, today: date) -> list[Booking]:
        """The cheques are posted. Each is presented days later."""
        cheques = []
        for row in csv.DictReader(positive_pay.decode("utf-8-sig").splitlines()):
            number = row["Check number"]
            self._faults["cheques"] += 1
            assert number not in self._payees, f"cheque {number} was written twice"
            self._payees[number] = row["Payee"]
            cheques.append(Booking(-int(Decimal(row["Amount"]) * 100), text=row["Memo"], cheque=number))
            self.book(cheques[-1], today + timedelta(self._random.randint(2, 12)))
        return cheques

    def book(self, booking: Booking, day: date) -> None:
        self._bookings[day].append(booking)

    def close_day(self, today: date) -> list[bytes]:
        """The files that reach the company today."""
        bookings = self._bookings.pop(today, [])
        for transfer in (each for booking in bookings for each in booking.details or [booking]):
            self.paid[transfer.iban or self._payees[transfer.cheque]] -= transfer.cents
            for invoice in invoices_in(transfer):
                self._standing[invoice] += -1 if transfer.is_return else 1
                most = max(self.most_payments_of_one_invoice, self._standing[invoice])
                self.most_payments_of_one_invoice = most
        self._send(camt(self._iban, today, self.balance, [self._shown(each) for each in bookings]), today)
        self.balance += sum(each.cents for each in bookings)
        return self._post.pop(today, [])

    def pays(self, invoice: str) -> bool:
        """It has paid it, or is about to. As at a real bank, a return that is still to come does not show."""
        pending = [it for day in self._bookings.values() for each in day for it in each.details or [each]]
        is_pending = any(invoice in invoices_in(each) and not each.is_return for each in pending)
        return is_pending or self._standing[invoice] > 0

    def calm_down(self) -> None:
        self._rate = 0

    def _booked(self, transfers: list[Booking], batch: str) -> list[Booking]:
        if len(transfers) > 1 and self.happens("batch bookings", 2):
            return [Booking(sum(each.cents for each in transfers), batch=batch, details=transfers)]
        return transfers

    def _shown(self, booking: Booking) -> Booking:
        if booking.details:
            return booking._replace(details=()) if self.happens("batches shown as a total", 2) else booking
        if booking.end_to_end_id and not booking.is_return and self.happens("debits with no reference", 0.5):
            return booking._replace(end_to_end_id=None, text="")
        return booking

    def _send(self, file: bytes, today: date) -> None:
        delay = self._random.randint(1, 9) if self.happens("late files") else 0
        self._post[today + timedelta(delay)].append(file)
        if self.happens("repeated files"):
            self._post[today + timedelta(self._random.randint(0, 9))].append(file)


def invoices_in(booking: Booking) -> list[str]:
    return re.findall(r"[A-Z]{3}-\d+", booking.text)


def _transfer(order: ElementTree.Element) -> Booking:
    return Booking(
        -int(Decimal(order.findtext("{*}Amt/{*}InstdAmt")) * 100),
        order.findtext("{*}CdtrAcct/{*}Id/{*}IBAN"),
        order.findtext("{*}PmtId/{*}EndToEndId"),
        order.findtext("{*}RmtInf/{*}Ustrd"),
    )
