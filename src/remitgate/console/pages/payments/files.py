"""Bank files: where each stands, and taking it, its proof and its remittance advices away."""

import io
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from starlette.responses import Response

from remitgate.app.banking.line_words import payee_of, shown
from remitgate.app.history.scene import counted
from remitgate.app.mailing import mail_server
from remitgate.app.payments.bank_files import Kind, suffix_of
from remitgate.app.payments.delivery import hand_out, paying_lock
from remitgate.app.payments.follow_up.advice import as_draft, can_be_advised, drafts, failure_to_send
from remitgate.app.payments.follow_up.standing import Standing, file_standing, payment_standing
from remitgate.app.payments.proofs import extract_for
from remitgate.app.readmodels.timelines import timeline
from remitgate.app.settings import load_settings
from remitgate.app.views.outlook import in_all
from remitgate.app.views.wording import RefusalError, without_command
from remitgate.console.auth.sessions import Notice
from remitgate.console.forms import Confirm, Form
from remitgate.console.lists import Column, Listing, Money, Tag
from remitgate.console.pages.payments.indexed import filters, indexed
from remitgate.console.routes import READERS, page
from remitgate.console.visit import NotFoundError, Visit, download
from remitgate.journal.home import Home
from remitgate.kernel import commands as cmd
from remitgate.kernel.books import Books, date_of
from remitgate.kernel.errors import InputError
from remitgate.kernel.payments.records import Payment, Run
from remitgate.kernel.values.money import format_money

FORMATS: dict[Kind, str] = {
    "pain.001": "ISO 20022 file (pain.001)",
    "nacha": "ACH file (NACHA)",
    "bacs": "Bacs file",
    "csv": "CSV file",
    "cheque": "Positive-pay file",
}


class Row(NamedTuple):
    """A payment as its file holds it."""

    id: str
    payee: str
    account: str
    pays: str
    less: str  # what has come off
    day: date | None
    money: Money


class File(NamedTuple):
    run: Run
    title: str
    holds: str
    total: str
    at: datetime
    standing: Standing


def own_folder(home: Home) -> Path:
    return (home.folder / "bank-files").absolute()


def row_of(books: Books, payment: Payment) -> Row:
    less = [
        f"credit note {books.bills[each.bill].claim.number}, {format_money(each.amount, payment.currency)}"
        for each in payment.credits
    ]
    less += [f"a discount of {format_money(payment.discount, payment.currency)}"] * bool(payment.discount)
    numbers = ", ".join(books.bills[each.bill].claim.number or "" for each in payment.bills)
    day = payment.instruction.day if payment.instruction else payment.due_day and date_of(payment.due_day)
    return Row(
        payment.id,
        payee_of(books, payment),
        f"Cheque {payment.cheque} to " * bool(payment.cheque) + shown(payment.account),
        numbers or ("A refund" if payment.payer else payment.reference or ""),
        f"Less {'; '.join(less)}" if less else "",
        day or None,
        Money(payment.amount, payment.currency),
    )


def file_of(visit: Visit, run: Run) -> File:
    books, kind = visit.books, run.format.partition(":")[0]
    payments = [books.payments[id] for id in run.payments]
    is_handed_over = Path(run.path).parent != own_folder(visit.service.home) or any(
        each.command == "NoteAccess" for each in timeline(visit.service, "file", run.id).moments
    )
    return File(
        run,
        next((words for each, words in FORMATS.items() if kind.lower().startswith(each)), "Bank file"),
        counted(len(payments), "cheque" if kind == "cheque" else "transfer"),
        " and ".join(in_all((each.amount, each.currency) for each in payments)),
        datetime.fromtimestamp(run.at, UTC),
        file_standing(books, run, was_handed_over=is_handed_over),
    )


@page("/payments/files", READERS, tab="Bank files")
def files(visit: Visit) -> Response:
    @cache
    def of(id: str) -> File:
        return file_of(visit, visit.books.runs[id])

    listing = Listing[Run](
        "Bank files",
        Column("day", "Released", lambda run: of(run.id).at, link=lambda run: f"/payments/files/{run.id}"),
        Column("file", "File", lambda run: of(run.id).title, note=lambda run: of(run.id).holds, sorts=False),
        Column("state", "State", lambda run: Tag(*of(run.id).standing[:2]), sorts=False),
        Column("total", "Total", lambda run: _total(visit.books, of(run.id)), sorts=False),
        Column("digest", "SHA-256", lambda run: run.digest, export_only=True, sorts=False),
        filters=filters({}),
        per_page=10,  # each row reads all of its file's payments
    )
    return visit.show("payments/files", files=listing.of(visit, indexed(visit, "file")), of=of)


@page("/payments/files/{id}", READERS)
def file(visit: Visit) -> Response:
    run, books = visit.record(visit.books.runs, "bank file"), visit.books

    def state(row: Row) -> Tag:
        return Tag(*payment_standing(books, books.payments[row.id])[:2])

    listing = Listing[Row](
        "Payments",
        Column(
            "payee",
            "Payee",
            lambda row: row.payee,
            link=lambda row: f"/payments/{row.id}",
            note=lambda row: row.account,
        ),
        Column("account", "Account", lambda row: row.account, export_only=True),
        Column("pays", "Pays", lambda row: row.pays, note=lambda row: row.less),
        Column("day", "Day", lambda row: row.day),
        Column("state", "State", state),
        Column("amount", "Amount", lambda row: row.money),
    )
    payments = [books.payments[id] for id in run.payments]
    return visit.show(
        "payments/file",
        file=file_of(visit, run),
        payments=listing.of(visit, [row_of(books, each) for each in payments]),
        has_proof=bool(run.path) and all(each.instruction for each in payments),
        has_advice=any(map(can_be_advised, payments)),
        history=timeline(visit.service, "file", run.id),
    )


class Download(Form, path="/payments/files/{id}", roles=cmd.DeliverRun.roles, button="Download", tone="go"):
    """Posted, because each download goes on the record."""

    def act(self) -> Response:
        visit = self.visit
        run = visit.record(self.books.runs, "bank file")
        if not run.path or visit.service.home.documents.get(run.digest) is None:
            raise NotFoundError("Remitgate has no copy of that file.")
        with paying_lock(visit.service):
            decision, content = hand_out(visit.service, visit.actor, run, run.path)
        if not decision.allowed:
            raise RefusalError(decision)
        visit.ask(cmd.NoteAccess, "downloaded", run.id)
        return download(content, run.id + suffix_of(run.format))


@page("/payments/files/{id}/proof", READERS)
def proof(visit: Visit) -> Response:
    run = visit.record(visit.books.runs, "bank file")
    return download(extract_for(visit.service, run.id), f"{run.id}{suffix_of(run.format)}.proof")


@page("/payments/advice/{id}", READERS)
def advice(visit: Visit) -> Response:
    """Of a bank file or of one payment: a mail to open and send, or an archive of several."""
    mails = drafts(visit.books, visit.id, _advised(visit.books, visit.id))
    if len(mails) == 1:
        return download(as_draft(mails[0][2]), mails[0][1])
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        for _, name, mail in mails:
            archive.writestr(name, as_draft(mail))
    return download(packed.getvalue(), f"{visit.id}-advices.zip")


class SendAdvice(
    Form, path="/payments/advice/{id}", roles=cmd.RequestPayment.roles, button="Mail the advice", slow=True
):
    def is_offered(self) -> bool:
        return load_settings(self.visit.service.home).digest is not None

    def confirm(self) -> Confirm:
        lines = [
            f"{self.books.vendors[vendor].details.name}: {mail['To'] or 'no verified address'}"
            for vendor, _, mail in drafts(self.books, self.id, _advised(self.books, self.id))
        ]
        return Confirm("Mail the remittance advice to these vendors?", lines)

    def act(self) -> Response:
        server = mail_server(load_settings(self.visit.service.home))
        mails = drafts(self.books, self.id, _advised(self.books, self.id))
        failures = [
            Notice(
                "warn", f"Not sent to {self.books.vendors[vendor].details.name}. {without_command(failure)}"
            )
            for vendor, _, mail in mails
            if (failure := failure_to_send(server, mail))
        ]
        sent = len(mails) - len(failures)
        return self.visit.redirect(
            None, *[Notice("good", f"Sent {counted(sent, 'advice')}.")] * bool(sent), *failures
        )


def _advised(books: Books, id: str) -> list[Payment]:
    ids = books.runs[id].payments if id in books.runs else [id]
    if ids[0] not in books.payments:
        raise NotFoundError("There is no such payment or bank file.")
    if not (payments := [each for id in ids if can_be_advised(each := books.payments[id])]):
        raise InputError("Only a payment to a vendor that is released or paid has a remittance advice.")
    return payments


def _total(books: Books, file: File) -> Money | str:
    payments = [books.payments[id] for id in file.run.payments]
    if len({each.currency for each in payments}) != 1:
        return file.total
    return Money(sum(each.amount for each in payments), payments[0].currency)
