"""A company with any number of bills, built by the kernel's own commands. Half are one vendor's."""

import gc
import math
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

from filelock import FileLock
from msgspec.structs import replace

from benchmarks.support.bank_files import Booking, camt
from remitgate.app.banking.reconciling import ReadingOptions, reconcile
from remitgate.app.company.founding import found_company
from remitgate.app.payments.paying import pay
from remitgate.app.payments.releasing import PayOptions
from remitgate.app.readmodels.catching_up import catch_up
from remitgate.app.service import Service
from remitgate.journal import journal
from remitgate.journal.home import Home
from remitgate.journal.state import tree
from remitgate.kernel import commands as cmd
from remitgate.kernel.bills.claim import Claim
from remitgate.kernel.books import DAY, Books, date_of, day_number
from remitgate.kernel.company.records import MAILROOM, Actor, Company, PayingAccount, Person
from remitgate.kernel.controls.policies import built_in, policy_text
from remitgate.kernel.decide import decide
from remitgate.kernel.payments.records import Payment
from remitgate.kernel.purchasing.records import Order, OrderLine, Receipt
from remitgate.kernel.vendors.records import Contacts, VendorAccount, VendorDetails
from remitgate.sample.company import made_up_iban

TODAY = date(2026, 12, 1)
NOW = day_number(TODAY) * DAY
HUGE_VENDOR = "V0"
OPEN_BILLS = 80
POLICY = built_in("default")
CONTROLLER, CLERK = (Actor("person", name, "asserted") for name in ("controller", "clerk"))

COMPANY = Company(
    "large", "Large B.V.", "EUR", (PayingAccount(f"iban:{made_up_iban(1)}", "EUR"),), "controller"
)
KEPT = Path(__file__).parents[2] / ".companies"
_BILLS_PER_VENDOR = 25
_ALLOCATIONS = 200_000  # between collections of garbage, each of which may walk all that is cached
_BILLS_PER_WEEK = 2000  # entered in a kept company, so a million take nearly ten years
_WEEK, _TEN_YEARS = 7 * DAY, 3650  # in seconds, and in days


def vendors(count: int, now: int = NOW) -> Iterator[cmd.Command]:
    """After the clerk who enters them."""
    yield cmd.SetPerson(CONTROLLER, now, Person("clerk", ("clerk",)))
    for n in range(count):
        account = VendorAccount(f"iban:{made_up_iban(1000 + n)}")
        contacts = Contacts((f"+31 20 5{n:06}",), domains=(f"supplier{n}.example",))
        yield cmd.PutVendor(CLERK, now, f"V{n}", VendorDetails(f"Supplier {n}"), (account,), contacts)


def ordered_bill(n: int, vendor: str, price: Decimal, day: date, now: int) -> Iterator[cmd.Command]:
    line = OrderLine("1", "Goods", Decimal(1), price)
    yield cmd.PutOrder(CLERK, now, Order(f"PO-{n}", vendor, "EUR", (line,)))
    yield cmd.PutReceipt(CLERK, now, Receipt(f"R{n}", f"PO-{n}", "1", line.quantity, day))
    claim = Claim(
        "EUR", vendor=vendor, number=f"INV-{n}", issue_date=day, total=int(100 * price), order=f"PO-{n}"
    )
    yield cmd.SubmitBill(MAILROOM, now, claim)


def _vendor_count(bills: int) -> int:
    return max(8, bills // 2 // _BILLS_PER_VENDOR)


def _vendor_of(n: int, bills: int) -> str:
    return HUGE_VENDOR if n % 2 else f"V{n // 2 % _vendor_count(bills)}"


def _nth_bill(n: int, bills: int, days: int, now: int, *, is_ordered: bool = True) -> Iterator[cmd.Command]:
    """Of bills that are spread over `days`. All but the last are imported as paid."""
    day = TODAY - timedelta((bills - n) * days // bills)
    *records, bill = ordered_bill(n, _vendor_of(n, bills), Decimal(4 * (50 + n % 40)), day, now)
    yield from records if is_ordered else ()
    claim = bill.claim if is_ordered else replace(bill.claim, order=None)
    yield bill if n >= bills - OPEN_BILLS else cmd.ImportBill(CLERK, now, claim, claim.payable)


def _week_of_bills(first: int, bills: int, now: int) -> Iterator[cmd.Command]:
    """Of each hundred, four have an order, and two of those are to be paid here.

    Those come last, since an import is slower while its vendor has open bills to judge again.
    """
    numbers = range(first, min(first + _BILLS_PER_WEEK, bills - OPEN_BILLS))
    paid_here = {n for n in numbers if n % 100 in (0, 25)}
    for n in numbers:
        if n not in paid_here:
            yield from _nth_bill(n, bills, _TEN_YEARS, now, is_ordered=n % 25 == 0)
    for n in sorted(paid_here):
        price = 400 + Decimal(n % 49_999) / 100  # so that none looks like a duplicate
        yield from ordered_bill(n, _vendor_of(n, bills), price, date_of(now // DAY), now)


def large_books(bills: int) -> Books:
    """Three years of imported bills, then the open ones. All have their order and receipt."""
    books = decide(Books(), POLICY, cmd.OpenCompany(CONTROLLER, NOW, COMPANY, policy_text(POLICY), "")).books
    for command in chain(
        vendors(_vendor_count(bills)), *[_nth_bill(n, bills, 1095, NOW) for n in range(bills)]
    ):
        books = decide(books, POLICY, command).books
    assert len(books.bills) == bills
    return books


def copy_of_kept_home(bills: int, folder: Path) -> Home:
    """The company is built once and kept, with its read models, so the copy is free to change."""
    kept = KEPT / str(bills)
    KEPT.mkdir(parents=True, exist_ok=True)
    with FileLock(kept.with_suffix(".lock")):
        if not (kept / "whole").exists():
            shutil.rmtree(kept, ignore_errors=True)
            with _own_process() as builder:
                builder.submit(_build, bills, kept).result()
            (kept / "whole").touch()
        # If the code has changed since, this is where the journal is replayed, once.
        with Service.open(_home_in(kept), lambda: NOW) as service:
            catch_up(service)
        shutil.copytree(kept, folder, dirs_exist_ok=True)
    return _home_in(folder)


def _home_in(folder: Path) -> Home:
    return Home(folder.resolve() / "home", folder.resolve() / "state")


def _own_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"), gc.set_threshold, (_ALLOCATIONS,))


def _build(bills: int, folder: Path) -> None:
    """While one part of the history is decided, a second process indexes the part before it."""
    weeks = range(0, bills - OPEN_BILLS, _BILLS_PER_WEEK)
    now, balance = NOW - len(weeks) * _WEEK, 10**12
    found_company(home := _home_in(folder), COMPANY, POLICY, lambda: now)
    with (
        _own_process() as indexer,
        # A gigabyte of memory saves most of the reading and rewriting of the snapshot.
        patch.multiple(tree, CACHE_BYTES=2**28, TRANSACTION_CACHE_BYTES=2**28),
        patch.object(journal, "_SAVE_WHILE_RUNNING", math.inf),
        Service.open(home, lambda: now) as service,
    ):
        _submit(service, vendors(_vendor_count(bills), now))
        indexing = indexer.submit(_index, folder)
        for week, first in enumerate(weeks, start=1):
            _submit(service, _week_of_bills(first, bills, now))
            payments = _pay_all(service, folder / "run.xml")
            now += _WEEK
            balance = _settle(service, payments, balance, folder / "statement.xml")
            if week % max(1, len(weeks) // 25) == 0:
                indexing.result()
                service.journal.save_snapshot(if_behind_by=0)
                indexing = indexer.submit(_index, folder)
        for n in range(bills - OPEN_BILLS, bills):
            _submit(service, _nth_bill(n, bills, _TEN_YEARS, now))
        indexing.result()


def _submit(service: Service, commands: Iterable[cmd.Command]) -> None:
    with service.transaction(CLERK) as transaction:
        for command in commands:
            transaction.submit(command)


def _pay_all(service: Service, path: Path) -> list[Payment]:
    _submit(service, [cmd.Approve(CONTROLLER, service.now(), id) for id in service.books.live_bills()])
    (run,) = pay(service, CONTROLLER, PayOptions(path)).runs
    path.unlink()
    return [service.books.payments[id] for id in run.payments]


def _settle(service: Service, payments: list[Payment], balance: int, path: Path) -> int:
    """By the past week's statement. Gives its closing balance."""
    today = date_of(service.now() // DAY)
    bookings = [Booking(-each.amount, each.account[5:], each.id) for each in payments]
    path.write_bytes(camt(COMPANY.accounts[0].account[5:], today - timedelta(6), balance, bookings, today))
    done = reconcile(service, CONTROLLER, [path], ReadingOptions())
    assert done.moved == {"settled": len(payments)} and not service.books.live_bills(), done.moved
    return balance + sum(each.cents for each in bookings)


def _index(folder: Path) -> None:
    """Closing the whole service might compact the snapshot under the builder, and a clock pass time."""
    service = Service.open(_home_in(folder), lambda: 0)
    with service.journal.store:
        catch_up(service)
