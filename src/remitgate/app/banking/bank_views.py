"""Statement lines, gaps and recovery cases as a person sees them."""

from itertools import pairwise

from remitgate.app.views.records import View, amount_text, vendor_name
from remitgate.app.views.wording import describe, timestamp
from remitgate.journal.state.stored_table import keys_beginning
from remitgate.kernel.banking.marks import AWAITING_DEBIT, NEAR_DAYS
from remitgate.kernel.banking.reconciling import is_alarm
from remitgate.kernel.banking.records import Line, Recovery
from remitgate.kernel.banking.settling import LAPSE_DAYS
from remitgate.kernel.books import Books, date_of
from remitgate.kernel.values.accounts import display_account

_STALE_DAYS = 180  # banks need not pay an older cheque


def line_status(books: Books, line: Line) -> str:
    if line.finding:
        return "alarm" if is_alarm(line.finding) else "question"
    paid = [books.payments[part.record] for part in line.parts if part.kind == "payment"]
    return "matched" if all(each.payee_confirmed or each.cheque for each in paid) else "payee unconfirmed"


def line_view(books: Books, line: Line) -> View:
    marked = {part.record: books.marks[part.record].bill for part in line.parts if part.kind == "mark"}
    return {
        "id": line.id,
        "status": line_status(books, line),
        "account": display_account(line.account),
        "date": date_of(line.day).isoformat(),
        "amount": amount_text(line.amount, line.currency),
        "currency": line.currency,
        "counterparty": _shown(line.counterparty),
        "mentions": [display_account(each) for each in line.mentions],
        "text": line.text,
        "parts": [
            {
                "kind": "bill" if part.record in marked else part.kind,
                "amount": amount_text(part.amount, line.currency),
                "id": marked.get(part.record, part.record) or None,
            }
            for part in line.parts
        ],
        "findings": [describe(line.finding, line.currency)] if line.finding else [],
    }


def gaps_view(books: Books) -> list[View]:
    """Only where the balances prove it: a download with none may simply have had no entries in between."""
    currencies = {each.account: each.currency for each in books.company.accounts}
    return [
        {
            "account": display_account(account),
            "after": date_of(before.last).isoformat(),
            "before": date_of(after.first).isoformat(),
            "missing": amount_text(after.opening - before.closing, currencies[account]),
            "currency": currencies[account],
        }
        for account, spans in sorted(books.coverage.items())
        for before, after in pairwise(spans)
        if account in currencies and before.closing is not None and after.opening is not None
    ]


def never_debited(books: Books) -> list[str]:
    """Transfers whose day the statements have passed without showing them, and cheques that are stale."""
    ends = {account: max(span.last for span in spans) for account, spans in books.coverage.items()}
    # An open line that cites one does show it, if not as it was released.
    cited = {id for line in books.open_bank_lines() if line.finding for id in line.finding.cites}
    payments = [
        books.payments[id] for id, _ in books.undebited.items() if id not in books.lapsing and id not in cited
    ]
    return sorted(
        each.id
        for each in payments
        if (each.due_day or 0) + (_STALE_DAYS if each.cheque else LAPSE_DAYS)
        <= ends.get(each.paying_account, 0)
    )


def marked_in_vain(books: Books) -> list[str]:
    """Bills that were marked as paid from an account whose statements have passed without their debit."""
    keys = [key for prefix in AWAITING_DEBIT for key in keys_beginning(books.mark_index, prefix)]
    return sorted(
        {
            each.bill
            for each in [books.marks[id] for key in keys for id in books.mark_index[key]]
            for span in books.coverage.get(each.paying_account or "") or ()
            if span.first <= each.day <= span.last - (_STALE_DAYS if each.cheque else NEAR_DAYS)
        }
    )


def recovery_view(books: Books, case: Recovery) -> View:
    return {
        "id": case.id,
        "kind": case.kind,
        "state": "closed" if case.closed else "open",
        "vendor_id": case.vendor,
        "vendor_name": vendor_name(books, case.vendor),
        "vendor_frozen": case.freezes,
        "reached": _shown(case.account),
        "amount": amount_text(case.amount, case.currency),
        "recovered": amount_text(case.recovered, case.currency),
        "currency": case.currency,
        "payment": case.payment,
        "bill": case.bill,
        "line": case.line,
        "opened_by": case.by,
        "opened_at": timestamp(case.at),
    }


def _shown(account: str | None) -> str | None:
    return display_account(account) if account and ":" in account else account
