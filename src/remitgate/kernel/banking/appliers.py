from msgspec.structs import replace

from remitgate.kernel import events as ev
from remitgate.kernel.banking.marks import keys_of
from remitgate.kernel.bills.appliers import add_to_window
from remitgate.kernel.books import (
    Books,
    alias_key,
    cheque_key,
    lines_key,
    quoted_bill_key,
    rule_key,
    sent_key,
)
from remitgate.kernel.engine.applier import applies
from remitgate.kernel.engine.table import Table, delist, enlist

# Of payments that share an amount, enough to show that a line is ambiguous.
_MOST_ALIKE = 50


@applies(ev.PaymentFiled)
def payment_filed(books: Books, event: ev.PaymentFiled) -> Books:
    slip, aliases = event.slip, books.payment_aliases
    payment = replace(books.payments[slip.payment], run=event.run, due_day=slip.day, batch=slip.batch)
    numbers = [books.bills[share.bill].claim.number or "" for share in payment.bills]
    for key in (
        *map(alias_key, slip.aliases),
        *[quoted_bill_key(text, payment.amount) for text in (*numbers, *slip.quotes)],
        *[quoted_bill_key(text, None) for text in slip.quotes if payment.outside],
        sent_key(payment.account, payment.amount),
        sent_key(payment.paying_account, payment.amount),
    ):
        # Newest last, and not sorted, so that the oldest are the ones to go.
        aliases = aliases.set(
            key, (*[id for id in aliases.get(key) or () if id != payment.id], payment.id)[-_MOST_ALIKE:]
        )
    payments, undebited = books.payments.set(payment.id, payment), books.undebited.set(payment.id, True)
    return replace(books, payments=payments, undebited=undebited, payment_aliases=aliases)


@applies(ev.PaymentDebited)
def payment_debited(books: Books, event: ev.PaymentDebited) -> Books:
    debited = replace(books.payments[event.payment], debit=event.line, payee_confirmed=event.payee_confirmed)
    return replace(
        books,
        payments=books.payments.set(debited.id, debited),
        undebited=_without(books.undebited, debited.id),
        lapsing=_without(books.lapsing, debited.id),
    )


@applies(ev.PaymentCredited)
def payment_credited(books: Books, event: ev.PaymentCredited) -> Books:
    return replace(
        books,
        payments=books.payments.set(
            event.payment, replace(books.payments[event.payment], refund_line=event.line)
        ),
    )


@applies(ev.PaymentVoided)
def payment_voided(books: Books, event: ev.PaymentVoided) -> Books:
    voided = replace(books.payments[event.payment], voided=True)
    lapsing = books.lapsing.set(voided.id, True) if voided.id in books.undebited else books.lapsing
    return replace(books, payments=books.payments.set(voided.id, voided), lapsing=lapsing)


@applies(ev.PaymentLapsed)
def payment_lapsed(books: Books, event: ev.PaymentLapsed) -> Books:
    id = event.payment
    return replace(books, undebited=_without(books.undebited, id), lapsing=_without(books.lapsing, id))


@applies(ev.EntrySeen)
def entry_seen(books: Books, event: ev.EntrySeen) -> Books:
    entry, seen = event.entry, books.entries_seen.set(event.entry.id, event.entry)
    if event.copy_of is None:
        return replace(books, entries_seen=seen, tallies=enlist(books.tallies, entry.tally, entry.id))
    known = seen[event.copy_of]
    return replace(
        books, entries_seen=seen.set(known.id, replace(known, formats=known.formats + entry.formats))
    )


@applies(ev.LineSet)
def line_set(books: Books, event: ev.LineSet) -> Books:
    line, old = event.line, books.lines.get(event.line.id)
    by_day = books.lines_by_day if old else enlist(books.lines_by_day, lines_key(line), line.id)
    by_bill = books.lines_by_bill
    for change, parts in ((delist, old.parts if old else ()), (enlist, line.parts)):
        for bill in [each.record for each in parts if each.kind == "bill"]:
            by_bill = change(by_bill, bill, line.id)
    books = replace(books, lines=books.lines.set(line.id, line), lines_by_day=by_day, lines_by_bill=by_bill)
    if line.cheque is not None and (key := cheque_key(line.account, line.cheque)) not in books.cheques:
        books = replace(books, cheques=books.cheques.set(key, line.id))
    if line.finding is None and (old is None or old.finding is None):
        return books
    suspects = books.suspects
    for key in {*old.holds} if old else ():
        suspects = delist(suspects, key, line.id)
    for key in line.holds:
        suspects = enlist(suspects, key, line.id)
    open_lines = books.open_lines.set(line.id, True) if line.finding else books.open_lines.delete(line.id)
    return replace(books, suspects=suspects, open_lines=open_lines)


@applies(ev.CoverageSet)
def coverage_set(books: Books, event: ev.CoverageSet) -> Books:
    return replace(
        books,
        coverage=books.coverage.set(event.account, event.spans),
        days_shown=books.days_shown.set(event.account, event.days),
    )


@applies(ev.BankRulesSet)
def bank_rules_set(books: Books, event: ev.BankRulesSet) -> Books:
    return replace(books, bank_rules=event.rules)


@applies(ev.RuleApplied)
def rule_applied(books: Books, event: ev.RuleApplied) -> Books:
    return add_to_window(books, rule_key(event.rule), event.day, event.amount)


@applies(ev.RecoverySet)
def recovery_set(books: Books, event: ev.RecoverySet) -> Books:
    case = event.case
    return replace(
        books,
        recoveries=books.recoveries.set(case.id, case),
        open_recoveries=_without(books.open_recoveries, case.id)
        if case.closed
        else books.open_recoveries.set(case.id, True),
        frozen=(enlist if case.freezes else delist)(books.frozen, case.vendor or "", case.id),
    )


@applies(ev.NameDoubted)
def name_doubted(books: Books, event: ev.NameDoubted) -> Books:
    doubts = books.doubted_names
    return replace(
        books,
        doubted_names=doubts.set(event.account, True) if event.doubted else _without(doubts, event.account),
    )


@applies(ev.AccountRefused)
def account_refused(books: Books, event: ev.AccountRefused) -> Books:
    payment = replace(books.payments[event.payment], note=event.code)
    refused = books.refused_accounts.set(payment.account or "", payment.id)
    return replace(books, payments=books.payments.set(payment.id, payment), refused_accounts=refused)


@applies(ev.AccountRetried)
def account_retried(books: Books, event: ev.AccountRetried) -> Books:
    return replace(books, refused_accounts=books.refused_accounts.delete(event.account))


@applies(ev.MarkSet)
def mark_set(books: Books, event: ev.MarkSet) -> Books:
    mark, old, index = event.mark, books.marks.get(event.mark.id), books.mark_index
    for key in keys_of(old) if old else ():
        index = delist(index, key, mark.id)
    for key in keys_of(mark):
        index = enlist(index, key, mark.id)
    if (
        mark.cheque is not None
        and (key := cheque_key(mark.paying_account or "", mark.cheque)) not in books.cheques
    ):
        books = replace(books, cheques=books.cheques.set(key, mark.id))
    return replace(books, marks=books.marks.set(mark.id, mark), mark_index=index)


@applies(ev.PaidUnapproved)
def paid_unapproved(books: Books, event: ev.PaidUnapproved) -> Books:
    return replace(books, unreviewed=enlist(books.unreviewed, event.bill, event.by))


@applies(ev.ReviewClosed)
def review_closed(books: Books, event: ev.ReviewClosed) -> Books:
    return replace(books, unreviewed=books.unreviewed.delete(event.bill))


@applies(ev.RestoreSet)
def restore_set(books: Books, event: ev.RestoreSet) -> Books:
    return replace(books, restore=event.restore)


@applies(ev.PossiblyPaidCleared)
def possibly_paid_cleared(books: Books, event: ev.PossiblyPaidCleared) -> Books:
    cleared = books.cleared
    for id in event.ids:
        cleared = cleared.set(id, True)
    return replace(books, cleared=cleared)


def _without(ids: Table[bool], id: str) -> Table[bool]:
    return ids.delete(id) if id in ids else ids
