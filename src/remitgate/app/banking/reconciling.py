"""Takes in what the bank sends: statements, status reports and returns. All the files, or none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from remitgate.app.banking.bank_lines import entries_of, paying_account_of, span_of
from remitgate.app.banking.bank_views import line_status
from remitgate.app.banking.csv_layouts import Columns, known_layouts
from remitgate.app.banking.status_reports import apply_statuses
from remitgate.app.files import read_file
from remitgate.app.service import Service, Transaction
from remitgate.app.views.wording import refusal
from remitgate.banking.statements import MAX_FILE_BYTES, BankFile, read_bank_file
from remitgate.journal.storage.documents import digest_of
from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.books import day_number
from remitgate.kernel.company.records import Actor
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.errors import InputError, RemitgateError
from remitgate.tabular.dates import DateOrder
from remitgate.tabular.numbers import DecimalMark

# One decision's entries. Its index of open payments is made once for each.
_ENTRIES_PER_DECISION = 20_000


class ReadingOptions(NamedTuple):
    account: str | None = None
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    layouts: tuple[Columns, ...] = ()  # tried in turn, on a CSV file that is not recognised


@dataclass
class Reconciled:
    entries: int = 0
    lines: dict[str, str] = field(default_factory=dict)  # the status of those that are new, in order
    moved: Counter[str] = field(default_factory=Counter)  # payments, by the state that they reached
    cases: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    repeats: dict[str, tuple[int, int]] = field(
        default_factory=dict
    )  # files with nothing new, and their days

    def note(self, decision: Decision) -> Decision:
        if decision.outcome == "deny":
            raise RemitgateError(f"{refusal(decision)} Nothing was recorded.")
        books = decision.books  # which still hold in memory what has just changed
        for event in decision.events:
            if type(event) is ev.LineSet:
                self.lines[event.line.id] = line_status(books, event.line)
            elif type(event) is ev.PaymentDebited and event.line in self.lines:
                self.lines[event.line] = line_status(books, books.lines[event.line])
            elif type(event) is ev.PaymentMoved:
                self.moved[event.state] += 1
            elif type(event) is ev.RecoverySet:
                self.cases.append(event.case.id)
        return decision


def read_whole(path: Path, options: ReadingOptions) -> tuple[bytes, BankFile]:
    data = read_file(path, MAX_FILE_BYTES)
    try:
        readings = (
            read_bank_file(data, date_order=options.dates, decimal=options.decimal, columns=each)
            for each in (None, *options.layouts)
        )
        file = next((each for each in readings if each is not None), None)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    if file is None:
        raise InputError(f"{path.name} is no bank file that Remitgate knows (`remitgate inbox read FILE`).")
    if not file.adds_up:
        causes = " ".join(each.text for each in file.defects[:3])
        raise InputError(f"{path.name} does not add up, so it changes nothing. {causes}")
    return data, file


def reconcile(service: Service, actor: Actor, paths: Sequence[Path], options: ReadingOptions) -> Reconciled:
    options = options._replace(layouts=(*options.layouts, *known_layouts(service.home)))
    files = [(path.name, *read_whole(path, options)) for path in paths]
    if orders := next((name for name, data, file in files if _orders_payments(service, data, file)), None):
        raise InputError(
            f"{orders} is a payment file, not the bank's answer. Screen it (`remitgate payments screen`)."
        )
    done = Reconciled()
    with service.transaction(actor) as transaction:
        may = transaction.ask(cmd.ReconcileAgain)
        if may.allowed:
            done.note(may)
            # Statements in the order of their days, whatever their names; then reports on payments.
            for name, data, file in sorted(files, key=lambda each: _first_day(each[2])):
                digest = service.home.documents.put(data)
                for decision in _record(transaction, name, digest, file, options, done):
                    done.note(decision)
            # A rejection can explain why a batch was booked short.
            if any(file.kind == "status" for _, _, file in files):
                done.note(transaction.ask(cmd.ReconcileAgain))
    if not may.allowed:
        raise RemitgateError(refusal(may))
    return done


def _orders_payments(service: Service, data: bytes, file: BankFile) -> bool:
    """A CSV file that was written here has dates and amounts too. Each such file has been stored."""
    digest = digest_of(data)
    return file.kind == "payments" or (
        service.home.documents.path(digest).exists()
        and any(run.digest == digest for run in service.books.runs.values())
    )


def _first_day(file: BankFile) -> tuple[bool, int]:
    spans = [span for each in file.statements if (span := span_of(each, ""))]
    return file.kind != "statement", min([span.first for span in spans], default=0)


def _record(
    transaction: Transaction,
    name: str,
    digest: str,
    file: BankFile,
    options: ReadingOptions,
    done: Reconciled,
) -> Iterator[Decision]:
    if file.kind == "status":
        yield from apply_statuses(transaction, file, digest, done.notes)
        return
    done.notes += [f"{name}: {each.text}" for each in file.defects if each.code in ("count", "details")]
    accounts = [
        paying_account_of(transaction.books, each.account, each.currency, options.account)
        for each in file.statements
    ]
    others = sorted(
        {
            f"{each.account.partition(':')[2] or each.account or 'an account'} in {each.currency}"
            for each, own in zip(file.statements, accounts, strict=True)
            if not own
        }
    )
    if others and not any(accounts):
        raise InputError(
            f"{name} is about {others[0]}, which is not a paying account of this company. If the bank only "
            "writes it differently, name the paying account (`--account`). Nothing was recorded.",
            field="account",
        )
    done.notes += [f"{name}: {other} is not a paying account, and was passed over." for other in others]
    days, has_news = list[int](), False
    for statement, paying in zip(file.statements, accounts, strict=True):
        if paying is None:
            continue
        entries = sorted(entries_of(statement, paying), key=lambda each: (each.day, each.amount > 0))
        done.entries += len(entries)
        days += [each.day for each in entries]
        # What is known is left out, so that a statement taken in daily is not journalled daily.
        entries = [each for each in entries if each.id not in transaction.books.entries_seen]
        has_news |= bool(entries)
        for start in range(0, len(entries) or 1, _ENTRIES_PER_DECISION):
            part, is_last = (
                entries[start : start + _ENTRIES_PER_DECISION],
                start + _ENTRIES_PER_DECISION >= len(entries),
            )
            span = span_of(statement, file.format) if is_last else None
            yield transaction.ask(cmd.RecordStatement, paying.account, file.format, digest, tuple(part), span)
    cutover = transaction.books.company.cutover
    if cutover and (early := sum(day < day_number(cutover) for day in days)):
        done.notes.append(
            f"{name}: bookings before the cut-over date, {cutover}, are passed over: {early:,}."
        )
    if days and not has_news:
        done.repeats[name] = min(days), max(days)
