"""What a pain.002 report, an ACH return or a notice of change means for each payment."""

from collections.abc import Iterator

from remitgate.desk.desk import Transaction
from remitgate.kernel import commands as cmd
from remitgate.kernel.accounts import is_account
from remitgate.kernel.books import Books, alias_key
from remitgate.kernel.company import Actor
from remitgate.kernel.draft import Decision
from remitgate.kernel.payments import Payment
from remitgate.kernel.table import listed
from remitgate.kernel.vendors import VendorAccount
from remitgate.rails.statements.records import BankFile, Status

BANK = Actor("bank", "report", "internal")

# The bank refused a second copy, so the first may well be on its way.
_DUPLICATE = frozenset({"DU01", "DU02", "DU03", "DU04", "DU05", "AM05", "DUPL"})
_NAME_DIFFERS = ("RVMC", "RVNM")
_DEPTH = {"file": 0, "batch": 1, "payment": 2}


def apply_statuses(
    transaction: Transaction, file: BankFile, digest: str, notes: list[str]
) -> Iterator[Decision]:
    """The lowest level that speaks of a payment wins."""
    said: dict[str, Status] = {}
    for status in sorted(file.statuses, key=lambda each: _DEPTH[each.level]):
        payments = _payments_meant(transaction.books, status)
        if not payments and status.outcome in ("rejected", "returned", "change"):
            name = status.end_to_end_id or status.trace_number or status.batch_id or status.message_id
            notes.append(f"The bank reports {name} as {status.outcome}, but no one payment here fits that.")
        if status.outcome == "change":
            yield from (each for payment in payments for each in _change(transaction, payment, status, notes))
        else:
            said.update({payment.id: status for payment in payments})
    for id, status in said.items():
        payment, why = (
            transaction.books.payments[id],
            " ".join((status.code or status.outcome, *status.reasons))[:200],
        )
        evidence = f"{file.format} {digest}: {why}"
        if status.code in _NAME_DIFFERS and not payment.is_void:
            yield transaction.ask(cmd.DoubtName, id)
            notes.append(
                f"The bank holds the account of {id} under another name. It says: {status.text or why}"
            )
        elif status.outcome == "settled":
            yield transaction.ask(cmd.RecordOutcome, id, "settled", evidence)
        elif (
            status.outcome == "rejected"
            and not payment.is_void
            and (payment.debit or _DUPLICATE & {*status.reasons})
        ):
            notes.append(f"{id} stays as it is: the bank seems to have refused a second copy of it ({why}).")
        elif status.outcome in ("rejected", "returned") and not payment.is_void:
            yield transaction.ask(cmd.RecordOutcome, id, "returned", evidence)
            notes.append(f"{id} came back ({why}). Its bill needs a fresh approval.")


def _payments_meant(books: Books, status: Status) -> list[Payment]:
    if status.level != "payment":
        runs = [
            run
            for run in books.runs.values()
            if status.message_id and status.message_id == (run.message_id or run.id)
        ]
        payments = [books.payments[id] for run in runs for id in run.payments] if len(runs) == 1 else []
        return [each for each in payments if status.level == "file" or each.batch == status.batch_id]
    by_id, by_trace = (
        {name}
        if name in books.payments
        else {*listed(books.payment_aliases, alias_key(name))}
        if name
        else set()
        for name in (status.end_to_end_id or "", status.trace_number or "")
    )
    # Trace numbers come round again, and another system may reuse its ids, so all that is given must agree.
    found = [books.payments[id] for id in (by_id & by_trace if by_id and by_trace else by_id or by_trace)]
    fitting = [each for each in found if each.run is not None and status.amount in (None, each.amount)]
    return fitting if len(fitting) == 1 else []


def _change(
    transaction: Transaction, payment: Payment, status: Status, notes: list[str]
) -> Iterator[Decision]:
    """A request, never a verified account: a notice can be forged as a mail can."""
    account = status.corrected_account
    if payment.vendor and account is not None and is_account(account):
        decision = transaction.acting_as(BANK).ask(cmd.RequestChange, payment.vendor, VendorAccount(account))
        if decision.outcome == "hold":
            notes.append(
                f"The bank gives another account for {payment.vendor}. Verify {decision.subject} by a call."
            )
        yield decision
    else:
        notes.append(
            f"The bank asks for a change to {payment.id}: {' '.join(status.reasons)} {status.correction}."
        )
