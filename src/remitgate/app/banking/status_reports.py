"""What a pain.002 report, an ACH return or a notice of change means for each payment."""

from collections.abc import Iterator

from msgspec.structs import replace

from remitgate.app.banking.line_words import payment_in_words
from remitgate.app.service import Transaction
from remitgate.banking.statements.records import BankFile, Status
from remitgate.kernel import commands as cmd
from remitgate.kernel.banking.returns import account_fault_in
from remitgate.kernel.books import Books, alias_key
from remitgate.kernel.company.records import Actor
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.engine.table import listed
from remitgate.kernel.payments.records import Payment
from remitgate.kernel.values.accounts import is_account
from remitgate.kernel.vendors.records import Vendor, VendorAccount

BANK = Actor("bank", "report", "internal")

# The bank refused a second copy, so the first may well be on its way.
_DUPLICATE = frozenset({"DU01", "DU02", "DU03", "DU04", "DU05", "AM05", "DUPL"})
_NAME_DIFFERS = ("RVMC", "RVNM")
_CHECKING, _SAVINGS = "2", "3"  # how ACH transaction codes begin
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
        named = f"{payment_in_words(transaction.books, payment)} ({id})"
        evidence = f"{file.format} {digest}: {why}"
        # Of a whole file or batch, such a code is about the paying account.
        fault = account_fault_in(why) if status.level == "payment" else None
        if status.code in _NAME_DIFFERS and not payment.is_void:
            yield transaction.ask(cmd.DoubtName, id)
            notes.append(
                f"The bank holds the account of the {named} under another name. It says: {status.text or why}"
            )
        elif status.outcome == "settled":
            yield transaction.ask(cmd.RecordOutcome, id, "settled", evidence)
        elif (
            status.outcome == "rejected"
            and not payment.is_void
            and (payment.debit or _DUPLICATE & {*status.reasons})
        ):
            notes.append(
                f"The {named} stays as it is: the bank seems to have refused a second copy of it ({why})."
            )
        elif status.outcome in ("rejected", "returned") and not payment.is_void:
            yield transaction.ask(cmd.RecordOutcome, id, "returned", evidence, note=fault)
            then = "Ask the vendor for another account." if fault else "Its bill needs a fresh approval."
            notes.append(f"The {named} came back ({why}). {then}")
        elif fault and payment.state == "returned":
            yield transaction.ask(cmd.RecordOutcome, id, "returned", evidence, note=fault)


def _payments_meant(books: Books, status: Status) -> list[Payment]:
    if status.level != "payment":
        own = books.runs.get(status.message_id or "")
        runs = [
            run
            for run in ([own] if own else books.runs.values())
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
    named = f"{payment_in_words(transaction.books, payment)} ({payment.id})"
    said = f"The bank asks for a change to the {named}: {' '.join(status.reasons)} {status.correction}."
    vendor = transaction.books.vendors.get(payment.vendor)
    paid_to = vendor.account(payment.account) if vendor else None
    if vendor is None or paid_to is None:
        notes.append(f"{said} The account that it went to is not on file now, so nothing was requested.")
    elif (asked := _corrected(vendor, paid_to, status)) is None:
        notes.append(f"{said} That is no checking or savings account to switch to. Ask the vendor.")
    else:
        decision = transaction.acting_as(BANK).ask(
            cmd.RequestChange, vendor.id, asked, replaces=paid_to.account
        )
        if decision.outcome == "hold":
            notes.append(
                f"The bank corrects the account of {vendor.id}. Verify {decision.subject} by a call."
            )
        yield decision


def _corrected(vendor: Vendor, paid_to: VendorAccount, status: Status) -> VendorAccount | None:
    """What the notice does not mention stays as it is."""
    account, code = status.corrected_account or paid_to.account, status.corrected_code
    if not (status.corrected_account or code) or not is_account(account):
        return None
    if code is not None and code[0] not in (_CHECKING, _SAVINGS):
        return None
    is_same_bank = account.rpartition(":")[0] == paid_to.account.rpartition(":")[0]
    known = vendor.account(account) or VendorAccount(
        account, paid_to.bic if is_same_bank else None, is_savings=paid_to.is_savings
    )
    return known if code is None else replace(known, is_savings=code[0] == _SAVINGS)
