"""Statements, and what people say about their lines."""

from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.accounts import is_account
from remitgate.kernel.bank import MAX_LINE_TEXT, MAX_REFERENCES, BankEntry, Line, Part, joined_spans
from remitgate.kernel.books import Books, day_number, tally_key
from remitgate.kernel.coding import is_account_code
from remitgate.kernel.draft import Decision, Draft, RefusedError, found, handles, require, require_reason
from remitgate.kernel.findings import Reason
from remitgate.kernel.handlers.bills import standing_bill
from remitgate.kernel.handlers.company import is_name
from remitgate.kernel.judging import judge_again
from remitgate.kernel.money import MAX_MINOR, is_currency_code
from remitgate.kernel.reconciling import Reconciler
from remitgate.kernel.settling import lapse, link_debit, link_return, pay_from_line

DOES_NOT_FIT = Reason(
    "does_not_fit",
    "deny",
    "What is cited has a line already, or does not fit this one's direction, currency, account or amount.",
    "Check the ids with `remitgate bank open`.",
)
LINE_NOT_OPEN = Reason("line_not_open", "deny", "The line has been explained already.")


@handles(cmd.RecordStatement)
def record_statement(draft: Draft, command: cmd.RecordStatement) -> Decision:
    books, account = draft.books, command.account
    paying = found(
        next((each for each in books.company.accounts if each.account == account), None), "paying account"
    )
    require(entries=all(_is_sound(entry, account, paying.currency) for entry in command.entries))
    reconciler, holds_before = Reconciler(draft, command.actor.id), books.suspects
    start = day_number(books.company.cutover) if books.company.cutover else 0
    fresh = [each for each in command.entries if each.id not in books.entries_seen and each.day >= start]
    # Debits first, so that a payment and its return on one statement meet in that order.
    for entry in sorted(fresh, key=lambda each: (each.day, each.amount > 0)):
        if entry.id in draft.books.entries_seen:
            continue
        key = tally_key(account, entry.day, entry.amount)
        tally = dict(draft.books.tallies.get(key) or ())
        is_new = tally.get(command.format, 0) == max(tally.values(), default=0)
        draft.emit(ev.EntrySeen(entry.id, key, command.format))
        for line in entry.lines:
            if is_new:
                draft.emit(ev.LineSet(reconciler.place(replace(line, document=command.document))))
            else:
                reconciler.check_again(line)
    if command.span is not None:
        spans = joined_spans((*(books.coverage.get(account) or ()), command.span))
        if spans != books.coverage.get(account):
            draft.emit(ev.CoverageSet(account, spans))
        lapse(draft)
    if draft.books.suspects is not holds_before:
        judge_again(draft, draft.books.live_bills())
    return draft.conclude(command.document)


@handles(cmd.SetBankRules)
def set_bank_rules(draft: Draft, command: cmd.SetBankRules) -> Decision:
    require(name=len({rule.name for rule in command.rules}) == len(command.rules) <= 1000)
    for rule in command.rules:
        require(
            name=is_name(rule.name),
            ceiling=0 < rule.ceiling <= MAX_MINOR and is_currency_code(rule.currency),
            counterparty=is_account(rule.counterparty)
            if rule.counterparty
            else any(map(str.isalnum, rule.words or "")),
            account=is_account_code(rule.account) and not rule.vendor if rule.account else rule.vendor,
        )
        if rule.vendor is not None:
            found(draft.books.vendors.get(rule.vendor), "vendor")
    if command.rules != draft.books.bank_rules:
        draft.emit(ev.BankRulesSet(command.rules))
        try_open_lines_again(draft, command.actor.id)
    return draft.conclude()


@handles(cmd.ReconcileAgain)
def reconcile_again(draft: Draft, command: cmd.ReconcileAgain) -> Decision:
    try_open_lines_again(draft, command.actor.id)
    return draft.conclude()


@handles(cmd.ExplainLine)
def explain_line(draft: Draft, command: cmd.ExplainLine) -> Decision:
    require_reason(command.reason)
    line = open_line(draft.books, command.line)
    ways = [command.payments, command.bills, command.account, command.case, command.deposit]
    require(explanation=sum(map(bool, ways)) == 1)
    if command.payments:
        parts = _as_payments(draft, line, command.payments)
    elif command.bills:
        parts = _as_bills(draft, line, command.bills, command.actor.id)
    elif command.case:
        case = found(draft.books.recoveries.get(command.case), "recovery case")
        _require_fit(
            case.id,
            not case.closed
            and case.currency == line.currency
            and 0 < line.amount <= case.amount - case.recovered,
        )
        recovered = case.recovered + line.amount
        draft.emit(
            ev.RecoverySet(
                replace(case, recovered=recovered, closed=recovered == case.amount and not case.freezes)
            )
        )
        parts = (Part("case", line.amount, case.id),)
    elif command.deposit:
        deposit = found(draft.books.deposits.get(command.deposit), "deposit")
        _require_fit(
            deposit.id,
            not deposit.bounced and (deposit.amount, deposit.currency) == (-line.amount, line.currency),
        )
        draft.emit(ev.DepositSet(replace(deposit, bounced=True)))
        parts = (Part("deposit", line.amount, deposit.id),)
    else:
        require(account=is_account_code(command.account or ""))
        parts = (Part("account", line.amount, command.account or ""),)
    close_line(draft, line, parts)
    return draft.conclude(line.id)


def open_line(books: Books, id: str) -> Line:
    line = found(books.lines.get(id), "statement line")
    if line.finding is None:
        raise RefusedError(LINE_NOT_OPEN(id), subject=id)
    return line


def close_line(draft: Draft, line: Line, parts: tuple[Part, ...]) -> None:
    draft.emit(ev.LineSet(replace(line, parts=parts, finding=None, holds=())))
    lapse(draft)
    judge_again(draft, draft.books.live_bills())


def try_open_lines_again(draft: Draft, by: str) -> None:
    """A rule, a screened file or an approval may have come after the statement."""
    reconciler, mark = Reconciler(draft, by), len(draft.events)
    for line in draft.books.open_bank_lines():
        if line.amount and not line.parts and (placed := reconciler.place(line)) != line:
            draft.emit(ev.LineSet(placed))
    if len(draft.events) > mark:
        lapse(draft)
        judge_again(draft, draft.books.live_bills())


def _as_payments(draft: Draft, line: Line, ids: tuple[str, ...]) -> tuple[Part, ...]:
    books = draft.books
    payments = [found(books.payments.get(id), "payment") for id in dict.fromkeys(ids)]
    for each in payments:
        is_free = each.refund_line is None if line.amount > 0 else each.debit is None and not each.is_void
        _require_fit(each.id, is_free and each.run is not None and each.paying_account == line.account)
    own = sum([each.amount for each in payments if each.currency == line.currency])
    if line.amount > 0:
        _require_fit(ids[0], len(payments) == 1 and line.amount <= (own or MAX_MINOR))
        return link_return(draft, line, payments[0])
    is_foreign = any(each.currency != line.currency for each in payments)
    _require_fit(ids[0], own + (line.fee + 1) * is_foreign <= -line.amount)
    return link_debit(draft, line, payments, payee_confirmed=False)


def _as_bills(draft: Draft, line: Line, ids: tuple[str, ...], by: str) -> tuple[Part, ...]:
    """In turn, each up to what it has left. The last takes the rest."""
    _require_fit(line.id, line.amount < 0 and len(line.parts) <= 1 + bool(line.fee))
    left, parts = -line.amount - line.fee, [Part("fee", -line.fee)] * bool(line.fee)
    for place, id in enumerate(ids := tuple(dict.fromkeys(ids)), start=1):
        bill = standing_bill(draft, id)
        claim = bill.claim
        _require_fit(
            id,
            left > 0
            and not bill.is_credit
            and claim.currency == line.currency
            and None not in (claim.vendor, claim.total),
        )
        amount = left if place == len(ids) else min(left, max(0, bill.remaining))
        parts += [part for part in pay_from_line(draft, line, bill, by, amount) if part.kind != "fee"]
        left -= amount
    return tuple(parts)


def _require_fit(id: str, fits: bool) -> None:
    if not fits:
        raise RefusedError(DOES_NOT_FIT(id))


def _is_sound(entry: BankEntry, account: str, currency: str) -> bool:
    return sum([line.amount for line in entry.lines]) == entry.amount and all(
        (line.account, line.currency, line.day) == (account, currency, entry.day)
        and 0 <= line.fee <= MAX_MINOR
        and 0 < abs(line.amount) <= MAX_MINOR
        and len(line.text) <= MAX_LINE_TEXT
        and len(line.references) <= MAX_REFERENCES
        and not (line.parts or line.finding or line.holds)
        for line in entry.lines
    )
