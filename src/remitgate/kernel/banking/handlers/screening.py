"""Remembers what another system paid, so that nothing here pays it again and its debits raise no alarm."""

from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.banking.handlers.statements import try_open_lines_again
from remitgate.kernel.banking.screening import screen
from remitgate.kernel.banking.settling import note_if_unapproved
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.bills.judging import book, judge_again, neighbours
from remitgate.kernel.books import day_number
from remitgate.kernel.engine.draft import Decision, Draft, RefusedError, handles, require
from remitgate.kernel.engine.findings import Finding, blocking
from remitgate.kernel.payments.records import FileEntry, Payment, Run
from remitgate.kernel.values.identifiers import derive_id
from remitgate.kernel.values.money import MAX_MINOR, is_currency_code


@handles(cmd.ScreenFile)
def screen_file(draft: Draft, command: cmd.ScreenFile) -> Decision:
    """Each order is judged with those before it on the books, so a file cannot repeat itself either.

    A finding cites its order's place last. Whether a file with findings is remembered is the caller's choice.
    """
    run_id, at = derive_id("R", command.digest), draft.books.clock
    require(
        file=run_id not in draft.books.runs and command.orders,
        amounts=all(
            0 < each.amount <= MAX_MINOR and is_currency_code(each.currency) for each in command.orders
        ),
    )
    findings: list[Finding] = []
    slips = []
    for place, order in enumerate(command.orders, start=1):
        vendor, shares, own = screen(draft.books, order)
        findings += [Finding(each.code, each.effect, (*each.cites, f"#{place}"), each.amount) for each in own]
        bills = [draft.books.bills[share.bill] for share in shares]
        for bill in bills:
            note_if_unapproved(draft, BillContext(draft.books, bill), command.actor.id)
            if draft.books.bills[bill.id].booking is None:
                book(draft, BillContext(draft.books, draft.books.bills[bill.id]))
        id, by = derive_id("P", run_id, str(place)), command.actor.id
        payment = Payment(
            id,
            vendor or "",
            order.account,
            command.paying_account,
            order.amount,
            order.currency,
            by,
            shares,
            at=at,
            outside=True,
            recovered=command.is_own,
        )
        slips.append(
            FileEntry(
                id,
                day_number(order.day) if order.day else draft.books.day,
                order.batch,
                order.aliases,
                order.references,
            )
        )
        draft.emit(ev.PaymentReserved(payment))
        draft.emit(ev.PaymentMoved(id, "dispatched"))
        draft.emit(ev.PaymentFiled(run_id, slips[-1]))
        judge_again(draft, [other for bill in bills for other in (bill.id, *neighbours(draft.books, bill))])
    payments = tuple([slip.payment for slip in slips])
    draft.emit(
        ev.RunRecorded(
            Run(run_id, command.format, command.digest, payments, "", at, True, command.message_id)
        )
    )
    if blocking(findings) and not command.remember_anyway:
        raise RefusedError(*findings)
    try_open_lines_again(draft, command.actor.id)
    return draft.conclude(run_id, tuple(findings))
