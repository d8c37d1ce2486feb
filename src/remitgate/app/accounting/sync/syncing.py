"""One sync: settle old doubts, take in what the ledger has, then send what it lacks."""

from collections.abc import Iterable
from contextlib import ExitStack, suppress
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from threading import Event
from typing import NamedTuple

from filelock import FileLock, Timeout
from msgspec.structs import replace

from remitgate.accounting.sync.connector import Connector, LedgerError, SignInAgainError, TryLaterError
from remitgate.app.accounting.connections import Connection, connected, open_connector
from remitgate.app.accounting.sync.accounts import Accounts
from remitgate.app.accounting.sync.bills import LedgerBills
from remitgate.app.accounting.sync.documents import Documents
from remitgate.app.accounting.sync.lists import take_lists, take_orders, take_vendors
from remitgate.app.accounting.sync.outgoing_bills import OutgoingBills
from remitgate.app.accounting.sync.outgoing_payments import OutgoingPayments
from remitgate.app.accounting.sync.run import (
    FLOOD,
    MOST_UNATTENDED,
    InterruptedSyncError,
    Run,
    Step,
    called,
    ledger_id,
)
from remitgate.app.accounting.sync.sending import Sender, Wanted
from remitgate.app.accounting.sync.settlements import Settlement, in_order, settlements_of
from remitgate.app.service import Service
from remitgate.app.settings import load_settings
from remitgate.kernel.accounting.sync.links import open_problems
from remitgate.kernel.accounting.sync.records import LedgerSync, Problem
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import DAY, date_of, day_number
from remitgate.kernel.errors import InputError, RemitgateError

# The ledger's clock may differ from ours, and a change may be stamped before it can be read.
_OVERLAP_SECONDS = 3600
_LATE_BILLS = timedelta(90)
_HISTORY_DAYS = 365
STOPPED = "connection"


class SyncOptions(NamedTuple):
    is_dry: bool = False
    start: date | None = None
    is_routine: bool = False  # a server's: it tries refused records again only once a day
    sends: bool = True


class Synced(NamedTuple):
    steps: list[Step]
    problems: list[Problem]
    unconfirmed: list[str]  # a later sync learns whether they arrived
    stopped: LedgerError | None  # why it ended early


class _CoveredBills:
    """The bills booked by now, but for those that were closed before the sync's first day."""

    def __init__(self, run: Run, start: date) -> None:
        self._books, self._links, self._actor, self._start = run.books, run.links, run.actor.id, start

    def __contains__(self, id: object) -> bool:
        return (bill := self._books.bills.get(str(id))) is not None and self._covers(bill)

    @cached_property
    def ids(self) -> list[str]:
        """Oldest first. This reads every bill, which the look before a payment run has no need to."""
        covered = filter(self._covers, self._books.bills.values())
        return [id for _, id in sorted((each.at, each.id) for each in covered)]

    def _covers(self, bill: Bill) -> bool:
        return bill.booking is not None and (
            bill.sent < bill.owed
            or (not bill.imported and bill.booking.day >= day_number(self._start))
            or f"bill|{bill.id}" in self._links
            or any(each.day >= self._start for each in settlements_of(self._books, self._actor, bill.id))
        )


def sync(
    service: Service, connector: Connector, connection: Connection, options: SyncOptions, stop: Event
) -> Synced:
    with ExitStack() as stack:
        try:
            if not options.is_dry:
                stack.enter_context(FileLock(service.home.folder / "ledger-sync.lock", timeout=0))
        except Timeout:
            return Synced(
                [], open_problems(service.books), [], InterruptedSyncError("Another sync is at work.")
            )
        run = Run(service, connector, connection, options.is_dry, stop)
        if run.books.gap:
            raise RemitgateError("The journal has lost entries. Close the gap first: remitgate admin audit")
        began, state, stopped = service.now(), _state_for(run, options.start), None
        is_flooded = FLOOD in run.earlier and run.earlier[FLOOD].dismissed_by is None
        is_due = options.sends and not is_flooded and began - (state.read_at or 0) > DAY
        is_thorough = not options.is_routine or is_due
        if options.is_routine:
            run.room = 0 if is_flooded else MOST_UNATTENDED
        try:
            _exchange(run, state, is_thorough, options.sends)
            state = replace(state, read_at=began) if is_thorough and FLOOD not in run.problems else state
        except LedgerError as error:
            stopped = error
            for about in run.earlier:
                run.keep_problem(about)
            if not isinstance(error, TryLaterError) or began - (state.read_at or began) > 2 * DAY:
                run.report(STOPPED, f"The sync has stopped. {error}")
        with suppress(InterruptedSyncError):
            if run.before or run.steps or stopped is None:
                run.note({}, replace(state, problems=tuple(run.problems.values())))
        problems = [each for each in run.problems.values() if each.dismissed_by is None]
        return Synced(run.steps, problems, run.unconfirmed, stopped)


def sync_again(service: Service, options: SyncOptions, stop: Event | None = None) -> Synced | None:
    """None unless a person has run the first sync with the ledger that is connected."""
    connection, known = connected(service), service.books.sync
    if connection is None or known is None or known.ledger != ledger_id(connection):
        return None
    with open_connector(service) as connector:
        return sync(service, connector, connection, options, stop or Event())


def _state_for(run: Run, start: date | None) -> LedgerSync:
    if run.before is None:
        return LedgerSync(run.ledger, start or date_of(run.service.now() // DAY))
    if start is not None and start > run.before.start:
        raise InputError(
            f"The sync began with {run.before.start}. It can only go further back.", field="since"
        )
    is_earlier = start is not None and start < run.before.start
    return replace(run.before, start=start, read_at=None) if is_earlier else run.before


def _exchange(run: Run, state: LedgerSync, is_thorough: bool, sends: bool) -> None:
    lists, company = run.call(run.connector.lists), run.books.company
    if lists.currency != company.currency:
        raise SignInAgainError(
            f"The ledger is kept in {lists.currency}, and these books in {company.currency}."
        )
    accounts = Accounts(company, lists, load_settings(run.service.home).ledger.accounts)
    sender = Sender(run, retries=is_thorough)
    if sends:
        sender.settle_doubts()
    take_lists(run, lists)
    # A bill that is approved from here on has not been looked for in the ledger, so it waits a turn.
    covered = _CoveredBills(run, state.start)
    _take_in(run, state, is_thorough, sends, accounts, covered)
    if sends:
        with Documents(run.service) as documents:
            _send(run, sender, state, accounts, covered.ids, documents)
    else:
        for about in run.earlier:
            if not about.startswith(("their ", "order|", "conflict|", "classes", STOPPED)):
                run.keep_problem(about)


def _send(
    run: Run, sender: Sender, state: LedgerSync, accounts: Accounts, ids: list[str], documents: Documents
) -> None:
    run.catch_up()
    bills = OutgoingBills(run, accounts, ids, state.start)
    payments = OutgoingPayments(run, accounts, _settlements_covered(run, state.start, ids))
    _void_stale(run, sender, payments.payments(), "payment")
    _void_stale(run, sender, payments.credits(), "credit")
    _void_stale(run, sender, payments.discounts(), "discount")
    _void_stale(run, sender, bills.bills(), "bill")
    _void_stale(run, sender, bills.entries(), "entry")
    for wanted in (
        bills.vendors(),
        bills.bills(),
        payments.discounts(),
        payments.credits(),
        payments.payments(),
        bills.entries(),
        bills.documents(documents.of),
    ):
        for name, each in wanted:
            sender.send(name, each)


def _take_in(
    run: Run, state: LedgerSync, is_thorough: bool, sends: bool, accounts: Accounts, covered: _CoveredBills
) -> None:
    connector, read_at = run.connector, state.read_at

    def since(kind: str) -> datetime | None:
        """A record that was not taken in is not listed as changed again, so all are then read."""
        troubled = [about for about in run.earlier if about.startswith(f"{kind}|")]
        if read_at is None or (troubled and is_thorough):
            return None
        for about in troubled:
            run.keep_problem(about)
        return _moment(read_at)

    take_vendors(run, run.call(lambda: list(connector.vendors(since("their vendor")))))
    take_orders(run, run.call(lambda: list(connector.orders(since("order")))))
    # At first, back to when anyone could have typed in one of our bills, or one that is still to come.
    earliest = (day_number(state.start) - _HISTORY_DAYS) * DAY
    first = min([earliest, *[run.books.bills[id].at for id in covered.ids]]) if read_at is None else read_at
    listed = run.call(lambda: list(connector.bills(_moment(first))))
    # Someone who touches old bills there must not fill the list of what was paid with no approval.
    history_until = date.max if read_at is None else state.start - _LATE_BILLS
    LedgerBills(run, accounts, covered).take(listed, history_until, only_open=not sends)


def _moment(seconds: int) -> datetime:
    return datetime.fromtimestamp(max(0, seconds - _OVERLAP_SECONDS), UTC)


def _settlements_covered(run: Run, start: date, ids: list[str]) -> list[Settlement]:
    """An opening item's earlier payments are in the ledger's own figure for it."""
    return in_order(
        each
        for id in ids
        for each in settlements_of(run.books, run.actor.id, id)
        if each.bill == id
        and (each.day >= start or f"bill|{id}" in run.links or not run.books.bills[id].imported)
    )


def _void_stale(run: Run, sender: Sender, wanted: Iterable[tuple[str, Wanted]], kind: str) -> None:
    """Nothing is edited in the ledger. What no longer holds is voided, and sent anew if need be."""
    bases = {name: each.basis for name, each in wanted}
    for id, link in run.links.of_kind(kind).items():
        name, bill = f"{kind}|{id}", run.books.bills.get(id) if kind == "bill" else None
        if link.state == "voiding" or (link.state == "sent" and bases.get(name) != link.basis):
            sender.void(name, called(run.books, bill) if bill else f"{kind.capitalize()} {id}")
