"""What the steps of one sync share: the books, the links, and what there is to tell a person."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from functools import cached_property
from threading import Event
from typing import Literal, NamedTuple, TypeVar

import msgspec

from remitgate.accounting.sync.connector import Connector, TryLaterError
from remitgate.accounting.sync.records import New
from remitgate.app.accounting.coding import catch_up_in, uncoded_bills
from remitgate.app.accounting.connections import Connection
from remitgate.app.service import SYSTEM, CommandType, P, Service, Transaction, trial
from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.accounting.sync.links import Links
from remitgate.kernel.accounting.sync.records import LedgerSync, Link, Problem, link_key
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import Books
from remitgate.kernel.company.records import Actor
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.values.identifiers import derive_id
from remitgate.kernel.values.money import format_money

T = TypeVar("T")

_TRIES = 4
_MAX_PROBLEM_LENGTH = 2000
_LONGEST_WAIT_SECONDS = 65  # a limit by the minute is waited out, and one by the day is not
MOST_UNATTENDED = 200  # new records in one sync that nobody is watching
FLOOD = "flood"


class InterruptedSyncError(TryLaterError):
    """Another sync has written since this one last looked, or the server is stopping."""


class Step(NamedTuple):
    direction: Literal["in", "out"]
    text: str


class Run:
    """A dry run decides on a copy of the books, and journals nothing."""

    def __init__(
        self, service: Service, connector: Connector, connection: Connection, is_dry: bool, stop: Event
    ) -> None:
        self.service, self.connector, self.is_dry, self._stop = service, connector, is_dry, stop
        self.actor, self.ledger = Actor("ledger", connection.name, "internal"), ledger_id(connection)
        self.books = service.journal.refresh()
        self.head = service.journal.head
        self._links_at_first = self.links
        known = self.books.sync
        self.before = known if known and known.ledger == self.ledger else None
        self.earlier = {each.about: each for each in self.before.problems} if self.before else {}
        self.problems: dict[str, Problem] = {}
        self.steps: list[Step] = []
        self.unconfirmed: list[str] = []
        self.room: int | None = None  # for further new records from the ledger

    @property
    def links(self) -> Links:
        return Links(self.books, self.ledger)

    @cached_property
    def _refused(self) -> set[str]:
        return {record_of(link).key for link in self._links_at_first.in_state("refused").values()}

    def call(self, work: Callable[[], T]) -> T:
        """Waits out a short rate limit or outage. `work` must be safe to repeat."""
        tries = 0
        while not self._stop.is_set():
            try:
                return work()
            except TryLaterError as error:
                tries, wait = tries + 1, error.wait_seconds or 2**tries
                if tries == _TRIES or wait > _LONGEST_WAIT_SECONDS:
                    raise
                self._stop.wait(wait)
        raise InterruptedSyncError("The sync was stopped.")

    def ask(self, kind: CommandType[P], *args: P.args, **kwargs: P.kwargs) -> Decision:
        """A refusal becomes a problem, so it is not journalled again at every sync."""
        decision = trial(self.books, kind(self.actor, self.books.clock, *args, **kwargs))
        if not changes_books(decision):
            return decision
        with self._transaction() as transaction:
            return transaction.ask(kind, *args, **kwargs)

    def ask_about(
        self, bill: Bill, kind: CommandType[P], *args: P.args, **kwargs: P.kwargs
    ) -> Decision | None:
        """None if the bill has changed since it was compared. The next sync compares it again."""
        with self._transaction() as transaction:
            if transaction.books.bills[bill.id] != bill:
                return None
            decision = transaction.preview(kind, *args, **kwargs)
            return transaction.ask(kind, *args, **kwargs) if decision.allowed else decision

    def note(self, links: dict[str, Link], sync: LedgerSync | None = None) -> None:
        self.ask(
            cmd.NoteSync, tuple((link_key(self.ledger, name), each) for name, each in links.items()), sync
        )

    def did(self, direction: Literal["in", "out"], text: str) -> None:
        self.steps.append(Step(direction, text))

    def report(self, about: str, text: str) -> bool:
        """True if it is news."""
        id, old = derive_id("S", about, text)[:10], self.earlier.get(about)
        is_news = old is None or old.id != id
        self.problems[about] = old if old and not is_news else Problem(id, about, text[:_MAX_PROBLEM_LENGTH])
        return is_news

    def admits(self, about: str) -> bool:
        """The journal is for good, so a ledger that has been broken into must not be able to fill it."""
        if self.room is None or about in self.earlier:
            return True
        if self.room == 0:
            self.report(
                FLOOD,
                f"The ledger has over {MOST_UNATTENDED} new records at once, so the rest wait. Run the sync "
                "yourself, if a dry run shows that they are genuine: remitgate books sync --dry-run",
            )
            return False
        self.room -= 1
        return True

    def keep_problem(self, about: str) -> None:
        if about in self.earlier:
            self.problems.setdefault(about, self.earlier[about])

    def id_of(self, name: str) -> str | None:
        """Of the record that now stands for it on the other side."""
        link = self.links.get(name)
        return link.id if link and link.state in ("sent", "theirs") else None

    def day_for(self, key: str, day: date) -> date:
        """A record that the ledger has refused moves out of a period that has since been locked here."""
        locked = self.books.locked_through
        return max(day, locked + timedelta(1)) if locked and key in self._refused else day

    def catch_up(self) -> None:
        uncoded = uncoded_bills(self.books)
        with self._transaction() as transaction:
            catch_up_in(transaction.acting_as(SYSTEM), uncoded)

    def append(self, command: cmd.Command, decision: Decision) -> None:
        self.books = decision.books

    @contextmanager
    def _transaction(self) -> Iterator[Transaction]:
        """What this sync has read holds only while no other has written, here or on another machine."""
        if self.is_dry:
            yield Transaction(self, self.actor, self.service.now())
            return
        with self.service.transaction(self.actor) as transaction:
            if transaction.books.sync_notes != self.books.sync_notes:
                raise InterruptedSyncError("Another sync is at work.")
            yield transaction
            self.books = transaction.books


def ledger_id(connection: Connection) -> str:
    return derive_id("L", connection.name, connection.id)


def changes_books(decision: Decision) -> bool:
    return any(not isinstance(event, ev.ClockAdvanced) for event in decision.events)


def record_of(link: Link) -> New:
    record: New = _RECORDS.decode(link.record)
    return record


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def called(books: Books, bill: Bill) -> str:
    claim, vendor = bill.claim, books.vendors.get(bill.claim.vendor or "")
    noun, name = "Credit note" if bill.is_credit else "Bill", vendor.details.name if vendor else "no vendor"
    return f"{noun} {claim.number or ''} of {name} ({bill.id}, {format_money(claim.payable, claim.currency)})"


_RECORDS = msgspec.json.Decoder(New)
