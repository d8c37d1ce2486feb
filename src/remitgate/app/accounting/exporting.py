"""Exports to the accounting system. Each item goes once, and the files can be written again exactly."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Literal, NamedTuple

from remitgate.accounting.exports import (
    ExportOptions,
    Rows,
    Table,
    quickbooks,
    xero,
)
from remitgate.app.accounting.coding import catch_up
from remitgate.app.accounting.export_items import NewItems
from remitgate.app.accounting.export_names import Names
from remitgate.app.accounting.month_end import Dated, dated_postings
from remitgate.app.accounting.spreadsheets import csv_bytes
from remitgate.app.service import Service
from remitgate.app.views.consequences import bill_in_words
from remitgate.app.views.records import vendor_name
from remitgate.app.views.wording import refusal
from remitgate.journal.errors import JournalError
from remitgate.journal.storage.files import write_atomically
from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.accounting.exports import Export
from remitgate.kernel.books import Books
from remitgate.kernel.company.records import Actor
from remitgate.kernel.errors import InputError, RemitgateError
from remitgate.kernel.values.identifiers import derive_id
from remitgate.kernel.values.money import to_decimal

Format = Literal["xero", "quickbooks", "journal"]
_MOST_NAMED = 20
_REMARKS = {
    "uncoded": "Not coded, so not exported: {}. Code them: remitgate books coding uncoded",
    "changed": "Changed since their export, so correct by hand: {}.",
    "unrated": "Their monthly releases wait for an exchange rate: {}. Add it: remitgate books rates import",
    "made_up": "In no list that was imported, so check that the accounting system has them: {}.",
}


class Exported(NamedTuple):
    export: Export | None
    items: int
    uncoded: Sequence[str] = ()  # they go once they are coded
    changed: Sequence[str] = ()  # since they went, so the accounting system needs correcting by hand
    unrated: Sequence[str] = ()  # their releases go once there is an exchange rate
    made_up: Sequence[str] = ()  # names in the files that the accounting system may not have

    def remarks(self, books: Books) -> list[str]:
        """What it left out or made up, with the bills by their numbers."""

        def named(key: str) -> str:
            bill = books.bills.get(key.rpartition("|")[2])
            return bill_in_words(books, bill) if bill else key

        return [
            words.format(
                ", ".join([*map(named, listed[:_MOST_NAMED]), *["and more"] * (len(listed) > _MOST_NAMED)])
            )
            for name, words in _REMARKS.items()
            if (listed := getattr(self, name))
        ]


def usual_dates(books: Books) -> Literal["dmy", "mdy"]:
    return "mdy" if books.company.currency == "USD" else "dmy"


def export(
    service: Service, actor: Actor, format: Format, folder: Path | None, options: ExportOptions
) -> Exported:
    """With no folder the files are only stored, to be downloaded."""
    if folder and not folder.parent.is_dir():
        raise InputError(f"There is no folder {folder.parent}.")
    if format != "journal" and service.books.sync is not None:
        from remitgate.app.accounting.connections import connected  # it loads every connector

        if connected(service):
            raise InputError(
                "These books are synced with a ledger, so a file would book things there twice. Use "
                "the sync. To go back to files, disconnect the ledger: remitgate books connect remove"
            )
    if folder:
        folder.mkdir(exist_ok=True)
    catch_up(service)
    books, seq = service.books, service.journal.head.seq
    if format == "journal":
        start = max([each.through_seq for each in books.exports.values() if each.format == format], default=0)
        fresh = list(dated_postings(service, range(start + 1, seq + 1)))
        tables, items = (
            {"journal.csv": _journal(books, fresh)} if fresh else {},
            {f"journal|after {start}": ""},
        )
        done = Exported(None, len(fresh))
    else:
        names = Names(books, options, needs_tax_names=format == "xero")
        new = NewItems(books, format, names, dated_postings(service, range(seq + 1)))
        tables, items = (xero if format == "xero" else quickbooks)(new.batch, options), new.fingerprints
        done = Exported(None, len(items), new.uncoded, new.changed, new.unrated, sorted(names.made_up))
    if not tables:
        return done
    id = derive_id("X", books.company.id, *sorted(items))
    files = tuple(
        (f"{id}-{name}", service.home.documents.put(csv_bytes(*table))) for name, table in tables.items()
    )
    record = Export(id, format, service.now(), files, seq)
    decision = service.ask(actor, cmd.RecordExport, record, tuple(sorted(items.items())))
    if not decision.allowed:
        is_race = decision.findings[0].code == "malformed"
        raise RemitgateError(
            "Another export took some of these items just now. Try again." if is_race else refusal(decision)
        )
    if folder:
        write_files(service, record, folder)
    return done._replace(export=record)


def write_files(service: Service, export: Export, folder: Path) -> None:
    for name, digest in export.files:
        if (content := service.home.documents.get(digest)) is None:
            raise JournalError(f"The stored copy of {name} has been erased. Restore it from a backup.")
        try:
            write_atomically(folder / name, [content])
        except OSError as error:
            raise RemitgateError(
                f"{name} could not be written: {error.strerror}. "
                f"Run `remitgate books export again {export.id}`."
            ) from error


def _journal(books: Books, ledger: list[Dated]) -> Table:
    header = "Journal,Date,Account,Debit,Credit,Currency,Department,Record,Description,TaxCode,Vendor,Number"
    rows: Rows = [
        (
            f"{dated.seq}.{number}",
            dated.day,
            line.account,
            *[
                to_decimal(amount, line.currency) if amount > 0 else Decimal(0)
                for amount in (line.amount, -line.amount)
            ],
            line.currency,
            line.department,
            line.record,
            " ".join(filter(None, (type(dated.event).__name__, _reference_of(dated.event)))),
            line.tax_code,
            *_vendor_and_number(books, line.record),
        )
        for number, dated in enumerate(ledger, start=1)
        for line in dated.lines
    ]
    return header.split(","), rows


def _reference_of(event: ev.Event) -> str | None:
    if isinstance(event, ev.PrepaidReleased):
        return f"{event.release.month:%Y-%m}"
    return event.reference if isinstance(event, ev.BillPaidElsewhere) else None


def _vendor_and_number(books: Books, record: str) -> tuple[str | None, str | int | None]:
    """Of a bill, or of a payment, whose number is its cheque's."""
    if bill := books.bills.get(record):
        return vendor_name(books, bill.claim.vendor), bill.claim.number
    payment = books.payments.get(record)
    return (vendor_name(books, payment.vendor), payment.cheque) if payment else (None, None)
