from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from remitgate.app.banking import reconciling
from remitgate.app.banking.bank_views import (
    gaps_view,
    line_view,
    marked_in_vain,
    never_debited,
    recovery_view,
)
from remitgate.app.banking.line_words import already_read
from remitgate.app.banking.rules import in_the_chart
from remitgate.app.files import files_under
from remitgate.app.lookup import bill_id, full_id
from remitgate.app.settings import bank_folder
from remitgate.app.views.records import View
from remitgate.cli.bank.bank_rules import add_rule, list_rules, remove_rule
from remitgate.cli.decisions import conclude, print_findings
from remitgate.cli.invocation import REFUSED, Invocation
from remitgate.cli.terminal import counted, heading, money, say, table
from remitgate.cli.values import Reason
from remitgate.kernel import commands as cmd
from remitgate.kernel.books import Books
from remitgate.kernel.company.records import Actor
from remitgate.kernel.errors import InputError
from remitgate.kernel.values.accounts import parse_account

_ROWS_SHOWN = 50
_BANK_FOLDER = Actor("bank", "folder", "internal")


def reconcile(
    call: Invocation,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="By default, the bank folder in settings.toml."),
    ] = None,
    account: Annotated[
        str | None, typer.Option(help="The paying account, where the file does not say.")
    ] = None,
    dates: Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How a CSV writes dates.")] = None,
    decimal: Annotated[Literal[".", ","] | None, typer.Option(help="The decimal mark of a CSV.")] = None,
) -> None:
    """Take in statements, status reports and returns. Exits 1 while an alarm, a question or a gap is open."""
    options = reconciling.ReadingOptions(parse_account(account) if account else None, dates, decimal)
    with call.service() as service:
        actor = service.person(call.person) if paths else _BANK_FOLDER
        done = reconciling.reconcile(
            service, actor, files_under(paths or [bank_folder(service.home)]), options
        )
        books = service.books
    lines = [line_view(books, books.lines[id]) for id in done.lines] if call.as_json else []
    cases = [recovery_view(books, books.recoveries[id]) for id in dict.fromkeys(done.cases)]
    view = {
        "entries": done.entries,
        "lines": lines,
        "settled": done.moved["settled"],
        "returned": done.moved["returned"],
        "cases": cases,
        "notes": done.notes,
        **_open_view(books),
    }

    def in_words() -> None:
        statuses = ", ".join(
            f"{number:,} {status}" for status, number in Counter(done.lines.values()).items()
        )
        say(f"Read {counted(done.entries, 'booking')}. New lines: {statuses or 'none'}.")
        say(f"Payments settled: {done.moved['settled']:,}. Returned or void: {done.moved['returned']:,}.")
        for note in done.notes[:_ROWS_SHOWN]:
            say(note)
        for name in done.repeats:
            say(already_read(name))
        for case in cases:
            paid, excess = case["bill"] or case["payment"], money(case["amount"], case["currency"])
            say(f"{paid} is overpaid by {excess}: remitgate payments recover show {case['id']}")
        _print_open(view)

    call.answer(view, in_words)
    if view["open"] or view["gaps"] or view["cases"]:
        raise typer.Exit(REFUSED)


def _open(call: Invocation) -> None:
    """List alarms, questions, gaps between statements, and payments that no statement has shown."""
    view = _open_view(call.books())
    call.answer(view, lambda: _print_open(view) if any(view.values()) else say("Nothing is open."))


def _lines(
    call: Invocation, last: Annotated[int, typer.Option(min=1, help="How many of the newest.")] = 100
) -> None:
    """List statement lines, with what each was."""
    from remitgate.app.readmodels.lists import Selection, list_bank_lines

    with call.service() as service:
        newest = list_bank_lines(service, Selection(sort="day", most=last)).items
        views = [line_view(service.books, line) for line in sorted(newest, key=lambda it: (it.day, it.id))]
    rows = [
        (
            *(view["id"], view["date"], money(view["amount"], view["currency"]), view["status"]),
            ", ".join(f"{part['kind']} {part['id'] or ''}".strip() for part in view["parts"][:3]),
        )
        for view in views
    ]
    call.answer(views, lambda: table(("Line", "Date", ">Amount", "Status", "Is"), rows))


def _explain(
    call: Invocation,
    id: Annotated[str, typer.Argument(metavar="LINE", help="The line's id, from `bank open`.")],
    reason: Reason,
    payments: Annotated[
        list[str] | None, typer.Option("--payment", help="It is this one, or its return.")
    ] = None,
    bills: Annotated[
        list[str] | None, typer.Option("--bill", help="It paid this bill, outside Remitgate.")
    ] = None,
    account: Annotated[str | None, typer.Option(help="Book it to this ledger account.")] = None,
    case: Annotated[str | None, typer.Option(help="It is money recovered in this case.")] = None,
    deposit: Annotated[str | None, typer.Option(help="It is this deposit, bounced.")] = None,
    copy: Annotated[
        bool, typer.Option("--copy", help="Another format has shown this money already.")
    ] = False,
) -> None:
    """Say what an open line was. The bills that it held move on."""
    if sum(map(bool, (payments, bills, account, case, deposit, copy))) != 1:
        raise InputError("Give one of --payment, --bill, --account, --case, --deposit and --copy.")
    with call.transaction() as transaction:
        books = transaction.books
        decision = transaction.ask(
            cmd.ExplainLine,
            full_id(books.lines, id, [line.id for line in books.open_bank_lines()]),
            reason,
            tuple(full_id(books.payments, each) for each in payments or ()),
            tuple(bill_id(books, each) for each in bills or ()),
            account and in_the_chart(books, account),
            case and full_id(books.recoveries, case),
            deposit and full_id(books.deposits, deposit),
            copy,
        )
    conclude(call, decision, "Explained.")


bank = {
    "open": _open,
    "lines": _lines,
    "explain": _explain,
    "rules": list_rules,
    "add-rule": add_rule,
    "remove-rule": remove_rule,
}


def _open_view(books: Books) -> View:
    return {
        "open": [line_view(books, line) for line in books.open_bank_lines()],
        "gaps": gaps_view(books),
        "never_debited": never_debited(books),
        "marked_in_vain": marked_in_vain(books),
    }


def _print_open(view: View) -> None:
    for status in ("alarm", "question"):
        lines = [line for line in view["open"] if line["status"] == status]
        if lines:
            heading(counted(len(lines), status))
        for line in lines[:_ROWS_SHOWN]:
            parts = (
                line["id"],
                line["date"],
                money(line["amount"], line["currency"]),
                line["counterparty"],
                line["text"][:60],
            )
            say("  ".join(filter(None, parts)))
            print_findings({**line, "notes": []}, line["id"])
        if len(lines) > _ROWS_SHOWN:
            say(f"And {len(lines) - _ROWS_SHOWN:,} more; --json lists them all.")
    if view["open"]:
        say("\nSay what a line was with `bank explain`, or open a case with `payments recover open`.")
    for gap in view["gaps"]:
        moved = money(gap["missing"], gap["currency"])
        days = f"between {gap['after']} and {gap['before']}"
        say(f"\nA statement of {gap['account']} is missing {days}: {moved} moved.")
    if late := view["never_debited"]:
        say(f"\nPast their day, and on no statement: {', '.join(late[:5])}{' and more' * (len(late) > 5)}.")
        say("If their file was never uploaded: remitgate payments void ID --reason TEXT")
    if late := view["marked_in_vain"]:
        say(f"\nMarked as paid, and on no statement: {', '.join(late[:5])}{' and more' * (len(late) > 5)}.")
        say("If one was never paid: remitgate bills mark-paid ID --undo --reason TEXT")
