"""Gets each record into the ledger exactly once.

The intent is journalled before the call, and the ledger is asked for the record's key before each try.
"""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from remitgate.accounting.sync.connector import (
    LedgerRefusedError,
    OutcomeUnknownError,
    SignInAgainError,
    TryLaterError,
)
from remitgate.accounting.sync.records import New, NewAttachment
from remitgate.app.accounting.sync.accounts import NotReadyError
from remitgate.app.accounting.sync.run import Run, as_json, record_of
from remitgate.app.accounting.sync.settlements import amounts_settled
from remitgate.kernel.accounting.sync.records import Link
from remitgate.kernel.values.identifiers import derive_id

# A call that got no answer may still be carried out. After this long, it no longer will be.
PATIENCE_SECONDS = 600
_MOST_UNANSWERED = 3


class Wanted(NamedTuple):
    title: str
    basis: str  # while it stays the same, so does the record in the ledger
    build: Callable[[str], New | None]  # from its key. None if there is nothing to send


class Sender:
    """Unless it `retries`, what the ledger has refused is left alone until it changes."""

    def __init__(self, run: Run, retries: bool) -> None:
        self._run, self._retries, self._unanswered = run, retries, 0

    def settle_doubts(self) -> None:
        """What was begun is finished as it was journalled, even if it must then be voided."""
        run = self._run
        for name, link in run.links.in_state("sending").items():
            record, title = record_of(link), name.replace("|", " ")
            if self._is_found(name, link, record, title):
                continue
            if run.service.now() < link.at + PATIENCE_SECONDS:
                run.unconfirmed.append(title)
            elif isinstance(record, NewAttachment):  # its content is not journalled
                run.note({name: replace(link, state="voided")})
            else:
                self._create(name, link, record, title)

    def send(self, name: str, wanted: Wanted) -> None:
        run = self._run
        link = run.links.get(name) or Link("voided")
        if link.state not in ("voided", "refused") and (link.state != "empty" or link.basis == wanted.basis):
            return
        if link.state == "refused" and link.basis == wanted.basis and self._is_left_alone(name):
            return
        try:
            record = wanted.build(derive_id("RG", run.books.company.id, name, str(link.revision)))
        except NotReadyError as error:
            if str(error):
                run.report(name, f"{wanted.title} cannot be sent yet. {error}")
            return
        if record is None:
            run.note({name: Link("empty", basis=wanted.basis, revision=link.revision)})
        else:
            stored = replace(record, content=b"") if isinstance(record, NewAttachment) else record
            cites = (f"key|{record.key}", *[f"settles|{id}" for id in amounts_settled(record)])
            link = replace(link, record=as_json(stored), basis=wanted.basis, cites=cites)
            self._create(name, link, record, wanted.title)

    def void(self, name: str, title: str) -> None:
        """It is safe to repeat, so a doubt needs no look-up."""
        run, link = self._run, self._run.links[name]
        if link.state == "sent" and self._is_left_alone(name):
            return
        run.note({name: replace(link, state="voiding")})
        try:
            if not run.is_dry:
                run.call(lambda: run.connector.void(record_of(link), link.id))
        except LedgerRefusedError as error:
            run.note({name: replace(link, state="sent")})
            run.report(name, f"{title} has changed here, and the ledger will not void the old one. {error}")
        except OutcomeUnknownError as error:
            self._note_unanswered(title, error)
        else:
            run.note({name: Link("voided", revision=link.revision + 1)})
            run.did("out", f"{title}: voided")

    def _is_left_alone(self, name: str) -> bool:
        problem = self._run.earlier.get(name)
        if problem is None or (self._retries and problem.dismissed_by is None):
            return False
        self._run.keep_problem(name)
        return True

    def _create(self, name: str, link: Link, record: New, title: str) -> None:
        run, connector, request_id = self._run, self._run.connector, f"{record.key}-{link.refusals}"
        run.note({name: (link := replace(link, state="sending", at=run.service.now()))})
        try:
            id = (
                record.key
                if run.is_dry
                else run.call(lambda: connector.find(record) or connector.create(record, request_id))
            )
        except LedgerRefusedError as error:
            run.note({name: replace(link, state="refused", refusals=link.refusals + 1)})
            run.report(name, f"{title} was refused. {error}")
        except OutcomeUnknownError as error:
            if not self._is_found(name, link, record, title):
                self._note_unanswered(title, error)
        except (TryLaterError, SignInAgainError):
            run.note({name: replace(link, at=0)})  # nothing is under way, so the next sync need not wait
            raise
        else:
            self._note_sent(name, link, id, title)

    def _is_found(self, name: str, link: Link, record: New, title: str) -> bool:
        if id := self._run.call(lambda: self._run.connector.find(record)):
            self._note_sent(name, link, id, title)
        return bool(id)

    def _note_sent(self, name: str, link: Link, id: str, title: str) -> None:
        self._unanswered = 0
        self._run.note({name: replace(link, state="sent", id=id)})
        self._run.did("out", title)

    def _note_unanswered(self, title: str, error: OutcomeUnknownError) -> None:
        self._run.unconfirmed.append(title)
        self._unanswered += 1
        if self._unanswered == _MOST_UNANSWERED:
            raise TryLaterError(str(error))
