"""Checks another system's payment file, and proposes accounts from past ones."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from remitgate.app.accounting.spreadsheets import csv_bytes
from remitgate.app.banking.bank_lines import paying_account_of, references_in
from remitgate.app.banking.reconciling import ReadingOptions, read_whole
from remitgate.app.service import Service
from remitgate.app.views.wording import refusal, timestamp
from remitgate.banking.routing import domestic_route
from remitgate.banking.statements.records import BankFile, Order
from remitgate.journal.storage.documents import digest_of
from remitgate.kernel import commands as cmd
from remitgate.kernel.books import Books
from remitgate.kernel.company.records import Actor
from remitgate.kernel.engine.findings import Finding, blocking
from remitgate.kernel.engine.table import listed
from remitgate.kernel.errors import InputError, RemitgateError
from remitgate.kernel.payments.records import OutsideOrder
from remitgate.kernel.values.accounts import is_account
from remitgate.kernel.values.identifiers import derive_id, name_key


class Screened(NamedTuple):
    orders: list[tuple[Order, list[Finding]]]
    remembered: bool = False
    verdict: str | None = None  # on the file as a whole, where its orders were not judged
    is_sound: bool = True
    run: str | None = None  # under which the books know the file


def screen(
    service: Service,
    actor: Actor,
    path: Path,
    account: str | None,
    *,
    anyway: bool,
    dry_run: bool,
    is_own: bool = False,
) -> Screened:
    data, file = _payment_file(path)
    orders, digest = [each for each in file.orders if each.purpose == "credit"], digest_of(data)
    if not orders:
        return Screened([], verdict="It orders no payment.")
    with service.transaction(actor) as transaction:
        books = transaction.books
        if known := _known(books, file, digest):
            return known
        accounts = {
            paying_account_of(books, each.paying_account, each.currency, account) for each in orders
        } - {None}
        payers = {each.paying_account for each in orders}
        if len(payers) > 1:
            raise InputError(f"{path.name} pays from several accounts. Have one file made for each.")
        # A file may pay in another currency than its account's, or from an account that is not on file.
        paying = (
            next((each.account for each in accounts if each), None)
            or payers.pop()
            or books.company.accounts[0].account
        )
        decision = (transaction.preview if dry_run else transaction.ask)(
            cmd.ScreenFile,
            digest,
            file.format,
            paying,
            _outside(books, orders),
            file.message_id,
            anyway,
            is_own,
        )
        if not dry_run:
            service.home.documents.put(data)
    by_place: list[list[Finding]] = [[] for _ in orders]
    for finding in decision.findings:
        if not (finding.cites and finding.cites[-1].startswith("#")):
            raise RemitgateError(refusal(decision))
        by_place[int(finding.cites[-1][1:]) - 1].append(
            Finding(finding.code, finding.effect, finding.cites[:-1], finding.amount)
        )
    remembered = not dry_run and decision.subject is not None
    return Screened(
        list(zip(orders, by_place, strict=True)),
        remembered,
        None,
        not blocking(decision.findings),
        decision.subject,
    )


def proposed_vendors(books: Books, paths: Sequence[Path]) -> tuple[bytes, int]:
    """A table for `import vendors`, of the accounts that past files paid and that are not on file."""
    paid: dict[tuple[str, str], list[Order]] = {}
    for path in paths:
        for order in _payment_file(path)[1].orders:
            account, name = order.payee.account or "", order.payee.name
            if (
                order.purpose == "credit"
                and name
                and is_account(account)
                and f"account|{account}" not in books.vendor_index
            ):
                paid.setdefault((name_key(name), account), []).append(order)
    rows = []
    for (key, account), orders in sorted(paid.items(), key=lambda item: (item[1][0].payee.name, item[0])):
        known = listed(books.vendor_index, f"name|{key}")
        vendor = books.vendors[known[0]] if len(known) == 1 else None
        scheme, *parts = account.split(":")
        others = sum(other == key for other, _ in paid) > 1 or bool(vendor and vendor.accounts)
        rows.append(
            (
                vendor.id if vendor else derive_id("V", key),
                vendor.details.name if vendor else orders[0].payee.name,
                *(
                    (parts[0], "", "", "")
                    if scheme == "iban"
                    else ("", parts[0], parts[1], "")
                    if scheme == "aba"
                    else ("", "", parts[1], parts[0])
                ),
                len(orders),
                max([str(each.execution_date or "") for each in orders]),
                "This name has another account too. Call the vendor." if others else "",
            )
        )
    header = "vendor_id,name,iban,routing_number,bank_account,bank_country,times_paid,last_paid,warning"
    return csv_bytes(header.split(","), rows), len(rows)


def _payment_file(path: Path) -> tuple[bytes, BankFile]:
    data, file = read_whole(path, ReadingOptions())
    if file.kind != "payments":
        raise InputError(
            f"{path.name} is the bank's answer, not a payment file. "
            "Take it in as a statement: remitgate reconcile"
        )
    return data, file


def _known(books: Books, file: BankFile, digest: str) -> Screened | None:
    for run in books.runs.values():
        if run.digest == digest and run.path:
            return Screened(
                [],
                verdict=f"It is Remitgate's own file {run.id}, unaltered. Upload it only once.",
                run=run.id,
            )
        if run.digest == digest:
            verdict = f"It was screened at {timestamp(run.at)}, and taken as paid. Do not upload it again."
            return Screened([], True, verdict, is_sound=False, run=run.id)
    if (file.message_id or "") in books.runs:
        return Screened(
            [], False, f"It bears the id of Remitgate's file {file.message_id}, but has been altered.", False
        )
    return None


def _outside(books: Books, orders: list[Order]) -> tuple[OutsideOrder, ...]:
    """A file may give the sort code and number of an account that is on file as a British IBAN."""
    on_file = [each.account for vendor in books.vendors.values() for each in vendor.accounts]
    ibans = {domestic_route(each): each for each in on_file if each.startswith("iban:GB")}

    def as_on_file(account: str | None) -> str | None:
        route = None if f"account|{account}" in books.vendor_index else domestic_route(account or "")
        return ibans.get(route, account) if route else account

    return tuple(
        OutsideOrder(
            order.amount,
            order.currency,
            as_on_file(order.payee.account),
            name_key(order.payee.name or ""),
            order.execution_date,
            order.batch_id if order.trace_number is None else None,
            tuple(filter(None, (order.end_to_end_id, order.trace_number))),
            references_in(order.references, order.text),
        )
        for order in orders
    )
