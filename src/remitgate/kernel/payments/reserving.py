"""Evaluates a request for payment: reserves it, leaves it waiting, or refuses it."""

from msgspec.structs import replace

from remitgate.kernel import events as ev
from remitgate.kernel.agents.proposals import Proposal
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.bills.judging import BILL_REJECTED, book, judge, judge_again
from remitgate.kernel.books import Books
from remitgate.kernel.company.exchange_rates import rate_for
from remitgate.kernel.controls.owed.credit_notes import CreditNotes
from remitgate.kernel.controls.owed.duplicates import AGENT_PAID_VENDOR, PAID_BY_AGENT, Duplicates
from remitgate.kernel.controls.payee.verified_accounts import ACCOUNT_MISSING
from remitgate.kernel.controls.requester.mandates import Mandates
from remitgate.kernel.engine.draft import Draft
from remitgate.kernel.engine.findings import Finding, Reason, blocking, outcome_of
from remitgate.kernel.engine.table import listed
from remitgate.kernel.payments.combining import CANNOT_COMBINE, combined, transfer_key
from remitgate.kernel.payments.records import Payment, PaymentState
from remitgate.kernel.values.accounts import is_rail
from remitgate.kernel.values.cheques import is_cheque

REQUEST_EXPIRED = Reason("request_expired", "deny", "Nobody decided on the request in time.", "Ask again.")

_OF_AGENTS = {PAID_BY_AGENT.code, AGENT_PAID_VENDOR.code}


def evaluate_request(draft: Draft, asked: Payment) -> tuple[Finding, ...]:
    """For a new request, or one that waits. A person's request for a bill never waits: the bill does."""
    known = draft.books.payments.get(asked.id)
    payment, findings = _plan(draft, asked)
    findings += draft.policy.on_transfer.ask(draft.books, payment)
    if payment.account is None and not blocking(findings):
        findings += (ACCOUNT_MISSING(payment.vendor),)
    if asked.expires is not None and draft.books.clock >= asked.expires and blocking(findings):
        findings += (REQUEST_EXPIRED(asked.id),)
    outcome = outcome_of(findings)
    if outcome == "allow":
        for share in payment.bills:
            if (bill := draft.books.bills[share.bill]).booking is None:
                book(draft, BillContext(draft.books, bill))
        draft.emit(ev.PaymentReserved(replace(payment, state="reserved", findings=(), expires=None)))
        if payment.account and payment.account in draft.books.refused_accounts:
            draft.emit(ev.AccountRetried(payment.account))
            judge_again(draft, bills_of_holders(draft.books, payment.account))
    elif outcome == "deny":
        if known is not None:
            cancel(draft, known, findings)
    elif not payment.bills or draft.books.agent_behind(payment) is not None:
        waiting = replace(payment, findings=findings, expires=_expiry(draft, payment, findings))
        if waiting != known:
            draft.emit(ev.PaymentRequested(waiting))
    if known is None and payment.vendor and not payment.bills and payment.id in draft.books.payments:
        _tell_open_bills(draft, payment)
    return findings


def findings_on_paying(draft: Draft, context: BillContext, payment: Payment) -> tuple[Finding, ...]:
    policy, bill = draft.policy, context.bill
    findings = bill.findings if bill.approvals else bill.findings + policy.on_quorum.ask(context, policy)
    return findings + policy.on_payment.ask(context, payment)


def cancel(draft: Draft, payment: Payment, because: tuple[Finding, ...]) -> None:
    take_back(draft, payment, "cancelled", blocking(because))


def withdraw(draft: Draft, proposal: Proposal, because: tuple[Finding, ...]) -> None:
    draft.emit(ev.ProposalSet(replace(proposal, state="cancelled", findings=blocking(because))))


def take_back(
    draft: Draft,
    payment: Payment,
    state: PaymentState,
    because: tuple[Finding, ...] = (),
    result: str | None = None,
    note: str | None = None,
) -> None:
    draft.emit(ev.PaymentMoved(payment.id, state, because, result, note))
    judge_again(draft, [allocation.bill for allocation in (*payment.credits, *payment.bills)])
    if payment.vendor is not None and not payment.bills:
        bills = (draft.books.bills[id] for id in draft.books.live_bills_of(payment.vendor))
        judge_again(draft, [bill.id for bill in bills if {each.code for each in bill.findings} & _OF_AGENTS])


def bills_of_holders(books: Books, account: str | None) -> list[str]:
    holders = listed(books.vendor_index, f"account|{account}")
    return [id for vendor in holders for id in books.live_bills_of(vendor)]


def paying_account(books: Books, currency: str, payee: str | None) -> str:
    """PayPal pays only PayPal addresses, and is the first choice for them. No rail writes cheques.

    Then the currency decides.
    """
    to_paypal = (payee or "").startswith("paypal:")
    accounts = books.company.accounts
    if len(accounts) == 1:
        return accounts[0].account
    return min(
        accounts,
        key=lambda each: (
            each.account.startswith("paypal:") != to_paypal,
            is_cheque(payee) and is_rail(each.account),
            each.currency != currency,
        ),
    ).account


def _tell_open_bills(draft: Draft, payment: Payment) -> None:
    """After the first of a series they carry a note, and approval and release judge them afresh anyway."""
    duplicates = draft.policy.find(Duplicates)
    if duplicates and not draft.books.unbilled_before(payment, duplicates.agent_payment_days):
        judge_again(draft, draft.books.live_bills_of(payment.vendor))


def _plan(draft: Draft, asked: Payment) -> tuple[Payment, tuple[Finding, ...]]:
    """Fills in what the books decide: the payee, and the credits that are netted."""
    if not asked.bills:
        payment = _with_payee(draft.books, asked) if asked.payer is None else asked
        if payment.call is None:
            payment = replace(
                payment, paying_account=paying_account(draft.books, payment.currency, payment.account)
            )
        if payment.currency != draft.books.company.currency:
            payment = replace(payment, rate=rate_for(draft.books, payment.currency, payment))
        return payment, ()
    contexts = []
    for share in asked.bills:
        if not draft.books.bills[share.bill].rejected:
            contexts.append(judge(draft, share.bill))
        if draft.books.bills[share.bill].rejected:
            return asked, (BILL_REJECTED(share.bill),)
    first, *others = contexts
    if others and (odd := [each.bill.id for each in others if transfer_key(each) != transfer_key(first)]):
        return asked, (CANNOT_COMBINE(*odd),)
    payment = _priced_together(draft, asked, contexts) if others else _priced(draft, asked, first)
    if asked.approved_by is not None and payment.terms != asked.terms:
        payment = replace(payment, approved_by=None, seconded_by=())
    findings: tuple[Finding, ...] = ()
    for context in contexts:
        findings += findings_on_paying(draft, context, payment)
    return payment, findings


def _priced(draft: Draft, asked: Payment, context: BillContext) -> Payment:
    """`asked.discount` says only whether one is to be taken."""
    (share,) = asked.bills
    netting = draft.policy.find(CreditNotes)
    credits = netting.net(context, share.amount) if netting else ()
    owed = share.amount - sum([credit.amount for credit in credits]) if credits else share.amount
    discount = context.claim.discount_on(owed) if asked.discount else 0
    return replace(
        asked,
        vendor=context.claim.vendor or "",
        account=context.account,
        paying_account=asked.paying_account
        if asked.asked_by_person and asked.paying_account
        else paying_account(draft.books, context.claim.currency, context.account),
        amount=owed - discount,
        discount=discount,
        currency=context.claim.currency,
        credits=credits,
    )


def _priced_together(draft: Draft, asked: Payment, contexts: list[BillContext]) -> Payment:
    """Each as if those before it were paid, so that a credit note is netted only once.

    A bill that its own credit notes cover goes first, which frees the rest of them for the others.
    """
    scratch, parts = Draft(draft.books, draft.policy), []
    pairs = zip(asked.bills, contexts, strict=True)
    for share, _ in sorted(pairs, key=lambda pair: pair[1].credited - pair[1].bill.netted <= pair[0].amount):
        alone = replace(asked, id=share.bill, bills=(replace(share, discount=0),), discount=share.discount)
        parts.append(_priced(scratch, alone, BillContext(scratch.books, scratch.books.bills[share.bill])))
        scratch.emit(ev.PaymentReserved(replace(parts[-1], state="reserved")))
    return combined(asked, parts)


def _with_payee(books: Books, asked: Payment) -> Payment:
    if asked.account is None:
        accounts = books.vendors[asked.vendor].accounts
        unseen = replace(asked, approved_by=None, seconded_by=())
        return replace(unseen, account=accounts[0].account) if accounts else asked
    holders = () if asked.vendor else listed(books.vendor_index, f"account|{asked.account}")
    return replace(asked, vendor=holders[0]) if holders else asked


def _expiry(draft: Draft, payment: Payment, findings: tuple[Finding, ...]) -> int:
    """Time spent waiting for a deadline does not count against the person who must decide."""
    hours = (draft.policy.find(Mandates) or Mandates()).expiry_hours
    start = max([payment.at, *[finding.until or 0 for finding in findings]])
    return max(payment.expires or 0, start + hours * 3600)
