"""Imports an accounting system's export: all its rows, or none."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from remitgate.desk.desk import Desk, Transaction
from remitgate.desk.files import read_file
from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.accounts import display_account
from remitgate.kernel.books import Books
from remitgate.kernel.company import Actor
from remitgate.kernel.draft import Decision
from remitgate.kernel.findings import Finding
from remitgate.ledgers.importing import MAX_FILE_BYTES, ImportOptions, ImportRow, TableName, read_import

Result = Literal["added", "revised", "unchanged", "pending"]


class ImportedRow(NamedTuple):
    row: int
    record: str | None
    result: Result
    findings: tuple[Finding, ...]
    vouches_for: str = ""  # a vendor's name and accounts, as they were read


class RefusedRow(NamedTuple):
    row: int
    decision: Decision


class Imported(NamedTuple):
    rows: list[ImportedRow]  # empty if one was refused
    refused: RefusedRow | None
    columns: dict[str, str]
    notes: list[str]


class _RollBackError(Exception):
    def __init__(self, refused: RefusedRow | None = None, command: cmd.Command | None = None) -> None:
        self.refused = refused
        self.command = command


def import_file(
    desk: Desk,
    actor: Actor,
    table: TableName,
    path: Path,
    options: ImportOptions,
    *,
    dry_run: bool = False,
    track: Callable[[list[ImportRow]], Iterable[ImportRow]] = iter,
) -> Imported:
    data = read_file(path, MAX_FILE_BYTES)
    rows: list[ImportedRow] = []
    try:
        with desk.transaction(actor) as transaction:
            # Read under the lock: rows are told apart from those on file, which another import may change.
            parsed = read_import(table, path.name, data, transaction.books, actor, transaction.at, options)
            rows = [_submit(transaction, row) for row in track(parsed.rows)]
            if dry_run:
                raise _RollBackError
            desk.home.documents.put(data)
    except _RollBackError as stop:
        if stop.command is not None:
            if not dry_run:
                _journal_refusal(desk, stop.command)
            return Imported([], stop.refused, parsed.columns, parsed.notes)
    return Imported(rows, None, parsed.columns, parsed.notes)


def _submit(transaction: Transaction, row: ImportRow) -> ImportedRow:
    before = transaction.books
    decision = transaction.submit(row.command)
    pending = [finding.code for finding in decision.findings] == ["change_pending"]
    if not (decision.allowed or pending):
        raise _RollBackError(RefusedRow(row.row, decision), row.command)
    result: Result = "pending" if pending else _result(before, decision)
    return ImportedRow(row.row, decision.subject, result, decision.findings, _vouched_for(row.command))


def _vouched_for(command: cmd.Command) -> str:
    if not isinstance(command, cmd.PutVendor):
        return ""
    return ", ".join(
        [command.details.name, *[display_account(each.account) for each in command.accounts or ()]]
    )


def _result(before: Books, decision: Decision) -> Result:
    after = decision.books
    if all(isinstance(event, ev.ClockAdvanced) for event in decision.events):
        return "unchanged"
    tables = ("chart", "vendors", "orders", "receipts", "contracts", "bills")
    grew = any(len(getattr(after, table)) > len(getattr(before, table)) for table in tables)
    return "added" if grew else "revised"


def _journal_refusal(desk: Desk, command: cmd.Command) -> None:
    """The refusal went with the rollback. Alone, the row may be sound, and then it must stay out too."""
    with desk.transaction(command.actor) as transaction:
        if transaction.preview(lambda _actor, _at: command).outcome == "deny":
            transaction.submit(command)
