"""Clears what a restore left possibly paid, against the lost bank files or the bank's own list."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from remitgate.app.lookup import bill_id, full_id
from remitgate.app.payments.screening import screen
from remitgate.app.service import Service
from remitgate.app.views.records import View, amount_text
from remitgate.kernel import commands as cmd
from remitgate.kernel.banking.handlers.restores import left_in_doubt
from remitgate.kernel.banking.restores import possibly_paid
from remitgate.kernel.books import Books
from remitgate.kernel.company.records import Actor
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.engine.findings import Finding
from remitgate.kernel.errors import InputError
from remitgate.kernel.values.accounts import display_account


class Cleared(NamedTuple):
    cleared: list[str]
    paid: list[str]  # bills that the files have paid
    doubts: list[Finding]  # about what the files cannot clear
    decision: Decision | None = None


def clear(
    service: Service, actor: Actor, typed: Sequence[str], files: Sequence[Path], reason: str
) -> Cleared:
    """With no ids, every bill and deposit. An agent is cleared only by name, as no file speaks for it."""
    with service.transaction(actor) as transaction:
        books = transaction.books
        bills, deposits, _ = possibly_paid(books)
        ids = [full_id(books.deposits, bill_id(books, each)) for each in typed]
        ids = ids or [*[bill.id for bill in bills], *[deposit.id for deposit in deposits]]
        if not ids:
            return Cleared([], [], [])
        # No file is recorded for someone who could not clear.
        if not (files and transaction.preview(cmd.ClearPossiblyPaid, tuple(ids), "bank", reason).allowed):
            decision = transaction.ask(cmd.ClearPossiblyPaid, tuple(ids), "bank", reason)
            return Cleared(ids if decision.allowed else [], [], [], decision)
    runs = tuple(dict.fromkeys([_record_as_paid(service, actor, path) for path in files]))
    with service.transaction(actor) as transaction:
        books = transaction.books
        paid = [bill.id for bill in bills if not books.bills[bill.id].is_live]
        ids = sorted({*ids} - {*paid})
        doubts = left_in_doubt(books, ids, runs)
        if not (ids := sorted({*ids} - {doubt.cites[0] for doubt in doubts})):
            return Cleared([], paid, doubts)
        decision = transaction.ask(cmd.ClearPossiblyPaid, tuple(ids), "files", reason, runs)
    return Cleared(ids if decision.allowed else [], paid, doubts, decision)


def possibly_paid_view(books: Books) -> list[View]:
    bills, deposits, agents = possibly_paid(books)
    rows: list[tuple[str, str, str | None, str | None, int | None, str]] = []
    for bill in bills:
        claim, vendor = bill.claim, books.vendors.get(bill.claim.vendor or "")
        payee = vendor.details.name if vendor else None
        rows.append((bill.id, "bill", payee, claim.number, bill.remaining, claim.currency))
    for each in deposits:
        rows.append((each.id, "deposit", display_account(each.account or ""), None, each.left, each.currency))
    rows += [(id, "agent", None, None, None, books.company.currency) for id in agents]
    return [
        {
            "id": id,
            "kind": kind,
            "payee": payee,
            "number": number,
            "amount": amount_text(amount, currency),
            "currency": currency,
        }
        for id, kind, payee, number, amount, currency in rows
    ]


def _record_as_paid(service: Service, actor: Actor, path: Path) -> str:
    screened = screen(service, actor, path, None, anyway=True, dry_run=False, is_own=True)
    if screened.run is None:
        raise InputError(f"{path.name} cannot be used. {screened.verdict}")
    return screened.run
