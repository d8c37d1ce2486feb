from typing import Annotated, Any

import typer
from msgspec.structs import replace

from remitgate.cli.decisions import conclude
from remitgate.cli.invocation import Invocation
from remitgate.cli.values import BillId, Reason, parse_amount, parse_date
from remitgate.desk.lookup import bill_id, record, vendor_id
from remitgate.kernel import commands as cmd
from remitgate.kernel.accounts import parse_account
from remitgate.kernel.claim import Kind, Method
from remitgate.kernel.errors import InputError
from remitgate.kernel.money import parse_currency, to_decimal

_Text = Annotated[str | None, typer.Option(show_default=False)]
_Date = Annotated[str | None, typer.Option(metavar="DATE", show_default=False)]
_Amount = Annotated[str | None, typer.Option(metavar="AMOUNT", show_default=False)]

# A doubt about a reading is settled once a person has entered that field.
_SETTLES = {
    "total": ("amount_ambiguous", "totals_disagree"),
    "issue_date": ("date_ambiguous",),
    "currency": ("currency_unclear",),
    "vendor": ("vendor_unclear",),
    "accounts": ("account_unreadable",),
}


def correct(
    call: Invocation,
    id: BillId,
    vendor: _Text = None,
    number: _Text = None,
    kind: Kind | None = None,
    date: _Date = None,
    due_date: _Date = None,
    period_start: _Date = None,
    currency: _Text = None,
    total: _Amount = None,
    amount_due: _Amount = None,
    net: _Amount = None,
    tax: _Amount = None,
    order: _Text = None,
    contract: Annotated[str | None, typer.Option(help="`none` says that it falls under no contract.")] = None,
    credits: Annotated[str | None, typer.Option(help="The number of the bill that it credits.")] = None,
    account: Annotated[str | None, typer.Option(help="Empty, to pay the account on file.")] = None,
    method: Method | None = None,
    reference: Annotated[str | None, typer.Option(help="To quote with the payment.")] = None,
    department: _Text = None,
    drop_lines: Annotated[bool, typer.Option("--drop-lines", help="Its lines were misread.")] = False,
) -> None:
    """Correct fields of a bill; an empty value clears one. It is judged afresh, and approvals lapse."""
    with call.desk() as desk, desk.transaction(desk.person(call.person)) as transaction:
        bill = record(transaction.books.bills, bill_id(transaction.books, id), "bill")
        old = bill.claim
        code = parse_currency(currency) if currency is not None else old.currency
        texts = {
            "vendor": vendor and vendor_id(transaction.books, vendor),
            "number": number,
            "kind": kind,
            "order": order,
            "contract": contract,
            "method": method,
            "credited_number": credits,
            "payment_reference": reference,
            "currency": currency and code,
        }
        fields: dict[str, Any] = {
            name: text.strip() or None for name, text in texts.items() if text is not None
        }
        for name, text in {"issue_date": date, "due_date": due_date, "period_start": period_start}.items():
            if text is not None:
                fields[name] = parse_date(text, _flag(name)) if text else None
        for name, text in {"total": total, "amount_due": amount_due, "net": net, "tax": tax}.items():
            if text is not None:
                fields[name] = parse_amount(text, code, _flag(name)) if text else None
            elif total is not None:
                # They were read with the wrong total, and would contradict the right one.
                fields[name] = None if name != "amount_due" or old.amount_due == old.total else old.amount_due
            elif code != old.currency and (minor := getattr(old, name)) is not None:
                fields[name] = parse_amount(
                    f"{to_decimal(minor, old.currency).normalize():f}", code, _flag(name)
                )
        if account is not None:
            fields["accounts"] = (parse_account(account),) if account else ()
        if drop_lines or total is not None:
            fields["lines"] = ()
        if not fields and department is None:
            raise InputError("Give at least one field to correct. `remitgate correct --help` lists them.")
        entered = {name for name in fields if name != "total" or total is not None}
        settled = {signal for name in entered for signal in _SETTLES.get(name, ())}
        claim = replace(old, **fields, signals=tuple(each for each in old.signals if each not in settled))
        department = bill.department if department is None else department or None
        decision = transaction.ask(cmd.CorrectBill, bill.id, claim, department)
    conclude(call, decision, "Corrected.")


def reject(call: Invocation, id: BillId, reason: Reason = "Rejected on the command line.") -> None:
    """Reject a bill. It gives back whatever it had consumed of its order or contract."""
    with call.desk() as desk:
        decision = desk.ask(desk.person(call.person), cmd.RejectBill, bill_id(desk.books, id), reason)
    conclude(call, decision, "Done.")


def reopen(call: Invocation, id: BillId, reason: Reason) -> None:
    """Reopen a rejected bill, so that it can be corrected or approved."""
    with call.desk() as desk:
        decision = desk.ask(desk.person(call.person), cmd.ReopenBill, bill_id(desk.books, id), reason)
    conclude(call, decision, "Reopened.")


def mark_paid(
    call: Invocation,
    id: BillId,
    reason: Reason,
    amount: Annotated[str | None, typer.Option(help="A part of it; by default all that remains.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take a mistaken mark back.")] = False,
) -> None:
    """Record that a bill was paid outside Remitgate, so that it never enters a bank file."""
    with call.desk() as desk:
        actor, bill = desk.person(call.person), record(desk.books.bills, bill_id(desk.books, id), "bill")
        if undo:
            decision = desk.ask(actor, cmd.UnmarkPaid, bill.id, reason)
        else:
            minor = parse_amount(amount, bill.claim.currency, "--amount") if amount else None
            decision = desk.ask(actor, cmd.MarkPaid, bill.id, reason, minor)
    conclude(call, decision, "Recorded.")


def _flag(field: str) -> str:
    return "--" + field.removeprefix("issue_").replace("_", "-")
