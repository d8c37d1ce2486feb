"""Months of payments through real files and a real journal, with every fault that a company may meet.

The bank keeps its own record of who got what. The company's people do only what the docs tell them to.
"""

import re
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random
from unittest.mock import patch

from msgspec.structs import replace

from benchmarks.support.bank_files import Booking, camt
from benchmarks.support.figures import Figure
from benchmarks.support.large_company import CLERK, COMPANY, CONTROLLER, NOW, POLICY, ordered_bill, vendors
from benchmarks.support.simulated_bank import SimulatedBank, invoices_in
from benchmarks.support.simulated_ledger import CrashError, SimulatedLedger
from remitgate.app.accounting.month_end import dated_postings
from remitgate.app.accounting.sync.syncing import SyncOptions, sync
from remitgate.app.accounting.sync.tie_out import tie_out
from remitgate.app.banking.bank_views import gaps_view, never_debited
from remitgate.app.banking.reconciling import ReadingOptions, reconcile
from remitgate.app.company.founding import found_company
from remitgate.app.payments.bank_files import BankFormat
from remitgate.app.payments.clearing import clear
from remitgate.app.payments.paying import pay
from remitgate.app.payments.releasing import PayOptions
from remitgate.app.service import SYSTEM, Service, Transaction
from remitgate.journal.archives.backups import back_up, restore
from remitgate.journal.home import Home
from remitgate.kernel import commands as cmd
from remitgate.kernel.accounting.coding import Coding, Share
from remitgate.kernel.accounting.sync.links import open_problems
from remitgate.kernel.banking.restores import bills_possibly_paid
from remitgate.kernel.books import DAY, date_of
from remitgate.kernel.engine.findings import blocking
from remitgate.kernel.payments.records import Run
from remitgate.kernel.vendors.cheque_payees import cheque_account
from tests.accounting.sync.office import CONNECTION, NoWaiting

_CALM_DAYS = 30
_SLOW_DAYS = 3
_SEEDS = 12
_REFUSED = "account_refused"
_ONE_IN_PAID_BY_CHEQUE = 5
_OUR_ACCOUNT = COMPANY.accounts[0].account
_LEDGER_SETTINGS = f"""
[ledger.accounts]
"{_OUR_ACCOUNT}" = "1000"
vendor_prepayments = "2300"
"""


class Simulation:
    def __init__(
        self, folder: Path, seed: int, fault_rate: float, vendor_count: int, *, syncs: bool, restores: bool
    ) -> None:
        self._restores = restores
        self.faults: Counter[str] = Counter()
        self._folder, self._random, self._now, self._clock_error = folder, Random(seed), NOW + DAY // 2, 0
        self._home = Home(folder / "home", folder / "state")
        self._bank = SimulatedBank(_OUR_ACCOUNT[5:], self._random, self.faults, fault_rate)
        self._ledger = SimulatedLedger(self._bank.happens) if syncs else None
        self._owed: Counter[str] = Counter()  # cents, by the bank's name for the payee
        self._payees: list[str] = []
        self._orders, self._next_cheque = 0, 1001
        self._post: defaultdict[date, list[cmd.Command]] = defaultdict(list)
        self._seen: set[str] = set()  # the files that someone has picked up
        # What people can find again after a restore: the mail, the bank's files and the cheque book.
        self._mail: list[cmd.Command] = []
        self._uploads: list[Path] = []
        self._bank_files: list[Path] = []
        self._cheques: list[tuple[date, Booking]] = []
        with patch("secrets.token_hex", lambda size: self._random.randbytes(size).hex()):
            found_company(self._home, COMPANY, POLICY, self._clock)
        (self._home.folder / "settings.toml").write_text(_LEDGER_SETTINGS)
        self._service = Service.open(self._home, self._clock)
        with self._service.transaction(CLERK) as transaction:
            for command in vendors(vendor_count, self._now):
                transaction.submit(self._paid_somehow(command) if type(command) is cmd.PutVendor else command)
        for day in (self._today - timedelta(each) for each in range(_SLOW_DAYS)):
            # A payment that a slow clock dates before the first statement could never lapse.
            (path := folder / f"{day}.bank").write_bytes(camt(_OUR_ACCOUNT[5:], day, 0, []))
            reconcile(self._service, CONTROLLER, [path], ReadingOptions())
        self._sync()
        self._back_up()

    def run(self, days: int, bills_a_day: int) -> None:
        for day in range(days + _CALM_DAYS):
            if day == days:
                self._bank.calm_down()
            if day == days + _CALM_DAYS - 10:
                self._look_into_doubts()
            self._now += DAY
            self._take_in(bills_a_day if day < days else 0)
            self._sync()
            self._mend_conflicts()
            with self._perhaps_on_a_wrong_clock():
                self._pay()
            self._reconcile(self._fetch_bank_files())
            self._void(never_debited(self._service.books), "Its file was never uploaded.")
            if self._restores and self._bank.happens("restores", 0.4):
                self._restore()
            if day % 4 == 3 and day < days:
                self._back_up()

    def verdict(self) -> Iterator[Figure]:
        """From the bank's own record, and from the journal read afresh."""
        ledger: Counter[str] = Counter()
        with self._service as service:
            for dated in dated_postings(service):
                for line in dated.lines:
                    ledger[line.account] += line.amount
            books = service.books
            differences = self._ledger and tie_out(service, self._ledger, CONNECTION).differences
        paid, owed = self._bank.paid, self._owed
        yield Figure("bills", len(books.bills), at_least=self._orders)
        yield Figure("most payments of one invoice at any time", self._bank.most_payments_of_one_invoice, 1)
        yield Figure("vendors not paid exactly", sum(paid[each] != owed[each] for each in {*paid, *owed}), 0)
        yield Figure("cents between the ledger and the bank", abs(ledger["bank"] - self._bank.balance), 0)
        unsettled = ("payables", "vendor_prepayments", "in_transit", "unreconciled", "recoveries")
        yield Figure("cents still owed, in transit or unexplained", sum(abs(ledger[n]) for n in unsettled), 0)
        yield Figure("open lines and gaps", len(books.open_lines) + len(gaps_view(books)), 0)
        if self._ledger:
            yield Figure("records twice in the accounting system", self._ledger.doubled(), 0)
            yield Figure("conflicts left with the accounting system", len(open_problems(books)), 0)
            yield Figure("differences from the accounting system", len(differences or ()), 0)

    def _clock(self) -> int:
        return self._now + self._clock_error

    @property
    def _today(self) -> date:
        return date_of(self._now // DAY)

    def _paid_somehow(self, vendor: cmd.PutVendor) -> cmd.PutVendor:
        by_cheque = len(self._payees) % _ONE_IN_PAID_BY_CHEQUE == 1
        vendor = replace(vendor, accounts=(cheque_account(vendor.details),)) if by_cheque else vendor
        self._payees.append(vendor.accounts[0].account.partition(":")[2])
        return vendor

    def _take_in(self, orders: int) -> None:
        for number in range(self._orders, self._orders + orders):
            vendor, cents = self._random.randrange(len(self._payees)), 5000 + number
            self._owed[self._payees[vendor]] += cents
            is_prepaid = self._random.random() < 0.1
            delivered = self._today + timedelta(10 * is_prepaid)
            order, receipt, bill = ordered_bill(number, f"V{vendor}", Decimal(cents).scaleb(-2), delivered, 0)
            self._post[self._today].append(order)
            if is_prepaid:
                self.faults["prepayments"] += 1
                deposit = replace(
                    bill.claim, number=f"DEP-{number}", total=cents // 3, issue_date=self._today
                )
                self._post[self._today].append(replace(bill, claim=deposit))
            self._post[delivered] += [receipt, bill, *[bill] * self._bank.happens("duplicate invoices", 0.2)]
        self._orders += orders
        self._mail += (mail := self._post.pop(self._today, []))
        with self._service.transaction(CONTROLLER) as transaction:
            self._enter(transaction, mail)
            # After a restore, a deposit that is typed in or a bill that comes back is in doubt too.
            if doubted := tuple(each.id for each in bills_possibly_paid(transaction.books)):
                transaction.ask(cmd.ClearPossiblyPaid, doubted, "bank", "The bank shows no such payment.")
            self._approve(transaction)

    def _enter(self, transaction: Transaction, mail: Iterable[cmd.Command]) -> None:
        clerk = transaction.acting_as(CLERK)
        for command in mail:
            id = transaction.submit(replace(command, at=transaction.at)).subject
            if type(command) is cmd.SubmitBill and id and transaction.books.bills[id].is_live:
                if command.claim.number.startswith("DEP"):
                    clerk.ask(cmd.MarkPrepayment, id)
                if self._ledger:
                    clerk.ask(cmd.CodeBill, id, Coding((Share("6100", 1),), "person"))

    def _approve(self, transaction: Transaction) -> None:
        for id in transaction.books.live_bills():
            if any(each.code == _REFUSED for each in blocking(transaction.books.bills[id].findings)):
                transaction.ask(cmd.Resolve, id, _REFUSED, "The vendor says that the account is open.")
            if not transaction.books.bills[id].approvals:
                transaction.ask(cmd.Approve, id)

    def _look_into_doubts(self) -> None:
        """By now the bank has said its last word on each transfer of a lost file."""
        with self._service.transaction(CONTROLLER) as transaction:
            for id in transaction.books.live_bills():
                if any(each.code == "paid_by_other_system" for each in transaction.books.bills[id].findings):
                    transaction.ask(cmd.MarkPaid, id, "The payment cited was for this bill.")

    def _mend_conflicts(self) -> None:
        """Only those about a payment from the lost days, and only as their own words say."""
        for problem in open_problems(self._service.books):
            bill = self._service.books.bills.get(problem.about.removeprefix("conflict|"))
            if not (self._ledger and bill and re.search("void it there|Remove RG-", problem.text)):
                continue
            if "come back" in problem.text or not self._bank.pays(bill.claim.number):
                self.faults["lost payments voided in the ledger"] += 1
                self._ledger.void_payment(re.search(r"RG-\w+", problem.text)[0])
                if bill.dispute:
                    self._service.ask(CONTROLLER, cmd.ReleaseDispute, bill.id, "The bank never paid it.")

    def _sync(self) -> None:
        if self._ledger:
            with self._crashing():
                sync(self._service, self._ledger, CONNECTION, SyncOptions(), NoWaiting())

    def _pay(self) -> None:
        options = PayOptions(self._folder / f"{self._today}.xml", combine=self._random.random() < 0.5)
        # Whoever prints cheques would notice a wrong date on them.
        if not self._clock_error:
            options = options._replace(also=(BankFormat("cheque"),), first_cheque=self._next_cheque)
        crashes = self._bank.happens("crashes while paying")
        with self._crashing("remitgate.app.payments.paying.deliver" if crashes else None):
            assert not pay(self._service, CONTROLLER, options).in_doubt
        for run in sorted(self._service.books.runs.values(), key=lambda each: each.path):
            if run.path and run.path not in self._seen and Path(run.path).exists():
                self._seen.add(run.path)
                self._upload(run)
        used = [each.cheque or 0 for each in self._service.books.payments_in("dispatched")]
        self._next_cheque = max([self._next_cheque - 1, *used]) + 1

    def _upload(self, run: Run) -> None:
        """After a timeout nobody knows whether the bank has the file. People try again, or void it."""
        content = Path(run.path).read_bytes()
        if run.format.startswith("cheque"):
            self._cheques += [(self._today, each) for each in self._bank.issue(content, self._today)]
            return
        tries = 1
        if self._bank.happens("uploads that timed out", 1.5):
            tries = int(self._random.random() < 0.5)
            if self._random.random() < 0.5:
                self.faults["voided files"] += 1
                self._void(run.payments, "The upload timed out.")
            else:
                tries += 1
        self._uploads += [Path(run.path)] * bool(tries)
        for _ in range(tries):
            self._bank.upload(content, self._today)

    def _void(self, payments: Iterable[str], reason: str) -> None:
        with self._service.transaction(CONTROLLER) as transaction:
            for id in payments:
                transaction.ask(cmd.VoidPayment, id, reason)

    def _fetch_bank_files(self) -> list[Path]:
        paths = []
        for number, file in enumerate(self._bank.close_day(self._today)):
            paths.append(self._folder / f"{self._today}-{number}.bank")
            paths[-1].write_bytes(file)
        self._bank_files += paths
        return paths

    def _reconcile(self, paths: list[Path]) -> None:
        if self._bank.happens("crashes while reconciling"):
            with self._crashing("remitgate.journal.journal.Writer.append"):
                reconcile(self._service, CONTROLLER, paths, ReadingOptions())
        reconcile(self._service, CONTROLLER, paths, ReadingOptions())

    def _back_up(self) -> None:
        (self._folder / "backup.zip").unlink(missing_ok=True)
        back_up(self._home, self._folder / "backup.zip")
        self._mail, self._uploads, self._bank_files, self._cheques = [], [], [], []

    def _restore(self) -> None:
        """The disk is lost, and with it up to four days."""
        self._service.journal.close()
        shutil.rmtree(self._home.folder)
        self._home = Home(self._home.folder, self._home.state_folder)
        restore(self._folder / "backup.zip", self._home, None, take_over=False)
        self._service = service = Service.open(self._home, self._clock)
        service.ask(SYSTEM, cmd.ReportGap, "it was restored from a backup")
        with service.transaction(CONTROLLER) as transaction:
            transaction.ask(cmd.ReconcileGap, "The disk was lost.")
            self._enter(transaction, self._mail)
            self._approve(transaction)
        if self._ledger and self._today.day % 2:  # a server does not wait for the files
            self._sync()
        self._pay_too_soon()
        if self._uploads:
            clear(service, CONTROLLER, (), self._uploads, "These are all that were uploaded.")
        self._reconcile(self._bank_files)
        with service.transaction(CONTROLLER) as transaction:
            bills = {bill.claim.number: bill.id for bill in bills_possibly_paid(transaction.books)}
            for day, cheque in self._cheques:
                for id in filter(None, map(bills.get, invoices_in(cheque))):
                    paid = {"day": day, "paying_account": _OUR_ACCOUNT, "cheque": int(cheque.cheque or 0)}
                    transaction.ask(cmd.MarkPaid, id, "It is in the cheque book.", **paid)
        clear(service, CONTROLLER, (), (), "The bank and the cheque book show no others.")

    def _pay_too_soon(self) -> None:
        """Before anything is checked. Whatever comes out is uploaded."""
        for run in pay(self._service, CONTROLLER, PayOptions(self._folder / f"{self._today}-early.xml")).runs:
            self._bank.upload(Path(run.path).read_bytes(), self._today)

    @contextmanager
    def _perhaps_on_a_wrong_clock(self) -> Iterator[None]:
        is_fast, is_slow = self._bank.happens("fast clocks", 0.3), self._bank.happens("slow clocks", 0.3)
        self._clock_error = 400 * DAY if is_fast else -_SLOW_DAYS * DAY * is_slow
        yield
        self._clock_error = 0
        if is_fast:
            assert self._service.ask(CONTROLLER, cmd.ConfirmClock, self._now).allowed
            for each in self._service.books.payments_in("dispatched", "unknown"):
                if (each.due_day or 0) * DAY > self._now + 300 * DAY:
                    self._service.ask(CONTROLLER, cmd.RecordOutcome, each.id, "returned")

    @contextmanager
    def _crashing(self, at: str | None = None) -> Iterator[None]:
        """All that was in memory is lost, and the books are read again from the disk."""
        try:
            with patch(at, side_effect=CrashError) if at else nullcontext():
                yield
        except CrashError:
            self._service.journal.store.close()
            self._service = Service.open(self._home, self._clock)


def figures() -> Iterator[Figure]:
    """One large company, then many small ones, in which faults meet each other more often."""
    faults: Counter[str] = Counter()

    def simulated(
        seed: int, rate: float, vendors: int, days: int, orders: int, **parts: bool
    ) -> list[Figure]:
        with tempfile.TemporaryDirectory() as folder:
            simulation = Simulation(Path(folder), seed, rate, vendors, **parts)
            simulation.run(days, orders)
            faults.update(simulation.faults)
            return list(simulation.verdict())

    yield from simulated(1, 0.15, 200, 100, 100, syncs=False, restores=True)
    for name, syncs, restores in (("restores", False, True), ("a sync", True, False), ("both", True, True)):
        runs = [simulated(seed, 0.3, 5, 12, 5, syncs=syncs, restores=restores) for seed in range(_SEEDS)]
        failed = sum(not all(each.met for each in run) for run in runs)
        yield Figure(f"of {_SEEDS} small companies with {name}, those that failed a check", failed, 0)
    for fault, times in sorted(faults.items()):
        yield Figure(fault, times, at_least=1)
