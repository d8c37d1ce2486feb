"""Each kind of event, as a sentence. A new kind needs one line, in `NEWS` or in `ROUTINE`.

News is shown on the timeline of each record that it names. Routine repeats its command, or is bookkeeping,
and is shown only when the entry is opened. An empty sentence is left out.
"""

from collections.abc import Iterator
from typing import Any

import msgspec

from remitgate.app.agents.mandates.changes import change_in_words
from remitgate.app.history.differences import Difference, changed, described, differences, shown
from remitgate.app.history.scene import Scene, Wording, about, counted, listed
from remitgate.app.views.permissions import QUOTED_WORDS
from remitgate.kernel.books import DAY
from remitgate.kernel.engine.findings import blocking
from remitgate.kernel.values.identifiers import order_key
from remitgate.kernel.values.money import format_money
from remitgate.strike.repair.edit_wording import setting_in_words, value_in_words

_PAYMENT_STATES = {
    "requested": "waits",
    "reserved": "is ready to be released",
    "dispatched": "was released",
    "unknown": "has no known outcome",
    "settled": "went through",
    "returned": "did not go through",
    "cancelled": "was cancelled",
}
_REQUEST_STATES = {
    "requested": "waits",
    "approved": "is approved",
    "dispatched": "was sent",
    "unknown": "has no known outcome",
    "done": "is done",
    "cancelled": "was cancelled",
}
_NEEDS = {"approve": "approve", "attest": "confirm", "review": "review"}
_BASES = {"person": "by hand", "import": "as imported"}


def _set(scene: Scene, name: str, old: Any, new: Any, *but: str) -> str:
    if old is None:
        return f"{name} is on file: {described(scene, new, but=but)}.".replace(": .", ".")
    return f"Changed for {name}: {said}." if (said := changed(scene, old, new, but=but)) else ""


def _rules(noun: str, field: str) -> Wording:
    def wording(scene: Scene, event: Any) -> str:
        old, new = getattr(scene.before, field), event.rules
        added, removed = [x for x in new if x not in old], [x for x in old if x not in new]
        parts = [
            f"{noun} {verb}: {shown(scene, event, 'rules', tuple(rules))}."
            for verb, rules in (("added", added), ("removed", removed))
            if rules
        ]
        return " ".join(parts) or f"{noun} are in a new order."

    return wording


def _revised(scene: Scene, event: Any) -> str:
    old, name = scene.before.bills[event.bill], scene.bill(event.bill)
    found = [*differences(scene, old.claim, event.claim)]
    if old.department != event.department:
        found.append(Difference("department", old.department or "none", event.department or "none"))
    lapses = " Earlier approvals and waivers lapse." * bool(old.approvals or old.waivers or old.attested_by)
    said = f"Changed on {name}: {'; '.join(map(str, found))}" if found else f"{name} is judged afresh"
    return f"{said}.{lapses}"


def _judged(scene: Scene, event: Any) -> str:
    old, new = blocking(scene.before.bills[event.bill].findings), blocking(event.findings)
    if old == new:
        return ""
    name = scene.bill(event.bill)
    return f"{name} waits. {scene.findings(new)}" if new else f"Nothing holds {name} back any more."


def _approved(scene: Scene, event: Any) -> str:
    approval, name = event.approval, scene.bill(event.bill)
    account = f" to account {scene.account(approval.account)}" if approval.account else ""
    place = f", in place of {listed(map(scene.person, approval.acting_for))}" * bool(approval.acting_for)
    alone = " Nobody else in the company could approve." * approval.sole
    amount = format_money(approval.amount, approval.currency)
    return f"The approval by {approval.by}{place} covers {amount}{account}, for {name}.{alone}"


def _paid_elsewhere(scene: Scene, event: Any) -> str:
    name = scene.bill(event.bill)
    return (
        f"{scene.money(abs(event.amount))} of {name} {'counts' if event.amount > 0 else 'no longer counts'}"
    )


def _coded(scene: Scene, event: Any) -> str:
    def accounts(coding: Any) -> str:
        total = sum([each.weight for each in coding.shares]) or 1
        shares = [
            " ".join(filter(None, (each.account, each.department, each.tax and f"tax {each.tax.code}")))
            + f" ({each.weight / total:.0%})" * (len(coding.shares) > 1)
            for each in coding.shares
        ]
        return listed(shares) + (
            f", over {counted(coding.prepaid.months, 'month')}" if coding.prepaid else ""
        )

    old = scene.before.codings.get(event.bill)
    basis = _BASES.get(event.coding.basis) or f"as suggested ({scene.words(event.coding.basis)})"
    was = f" It was coded to {accounts(old)}." if old else ""
    return f"{scene.bill(event.bill)} is coded to {accounts(event.coding)}, {basis}.{was}"


def _vendor(scene: Scene, event: Any) -> str:
    new, name = event.vendor, scene.vendor(event.vendor.id)
    if (old := scene.before.vendors.get(new.id)) is None:
        parts = [described(scene, new.details, but=("name",)), described(scene, new.contacts)]
        parts += [f"account {scene.account(each.account)}" for each in new.accounts]
        state = "on file" if new.verified else "on file, and not yet verified"
        return f"{name} is {state}: {', '.join(filter(None, parts))}."
    found = [*differences(scene, old.details, new.details), *differences(scene, old.contacts, new.contacts)]
    found += differences(scene, old, new, but=("details", "contacts", "retired_accounts"))
    return f"Changed for {name}: {'; '.join(map(str, found)) or 'only what is not shown, such as a tax id'}."


def _agent(scene: Scene, event: Any) -> str:
    new, name = event.agent, scene.agent(event.agent.name)
    old = scene.before.agents.get(new.name) or type(new)(new.name)
    parts = []
    if new.mandate is None and old.mandate is not None:
        parts.append(f"The mandate of {name} is revoked.")
    elif new.mandate != old.mandate:
        parts.append(f"The mandate of {name} is set.")
        parts += change_in_words(scene.after, old.mandate, new.mandate, QUOTED_WORDS)
    if new.keys != old.keys:
        parts.append(f"Keys of {name}: {listed(each.id for each in new.keys)}.")
    if new.halted != old.halted:
        still = ", but all agents still are" * scene.after.halted
        parts.append(f"{name} is halted." if new.halted else f"{name} is no longer halted by name{still}.")
    return " ".join(filter(None, parts))


def _settings(tables: str) -> Iterator[tuple[str, str]]:
    """From the stored text, which may name controls that this release lacks."""
    for name, table in msgspec.json.decode(tables).items():
        if isinstance(table, dict):
            for setting, value in table.items():
                yield setting_in_words(name, setting), value_in_words(setting, value)
        else:
            yield name, listed(map(_route_or_rule, table))


def _route_or_rule(entry: dict[str, Any]) -> str:
    return f"(when {entry.get('when')}: {entry.get('then') or ', then '.join(entry.get('approvers', ()))})"


def _policy(scene: Scene, event: Any) -> str:
    old, new = (dict(_settings(each.tables)) for each in (scene.before.policy, event.policy))
    found = [
        str(Difference(key, *[scene.text(each.get(key, "none")) for each in (old, new)]))
        for key in sorted({*old, *new})
        # A control's settings come and go with it, which its own line says.
        if old and old.get(key) != new.get(key) and (":" not in key or (key in old and key in new))
    ]
    return f"Policy {event.policy.number} is in force." + f" Changed: {'; '.join(found)}." * bool(found)


def _moved(scene: Scene, event: Any) -> str:
    said = f"{scene.payment(event.payment)} {_PAYMENT_STATES[event.state]}"
    said += f" ({scene.text(event.note)})" if event.note else ""
    said += f", with a fee of {scene.money(event.fee)}" if event.fee else ""
    return f"{said}. {scene.findings(event.because)}"


def _requested(scene: Scene, event: Any) -> str:
    payment = event.payment
    name, account = scene.payment(payment.id), scene.account(payment.account)
    name += f" ({account})"
    if payment.outside:
        return f"{name} is from a lost file." if payment.recovered else f"{name} is another system's."
    return f"{name} {_PAYMENT_STATES[payment.state]}. {scene.findings(payment.findings)}"


def _line(scene: Scene, event: Any) -> str:
    line, name = event.line, scene.line(event.line.id)
    namers = {"payment": scene.payment, "return": scene.payment, "bill": scene.bill, "case": scene.case}
    parts = [
        "the return of " * (part.kind == "return") + namers[part.kind](part.record)
        if part.kind in namers
        else f"a payment by hand of {scene.bill(scene.after.marks[part.record].bill)}"
        if part.kind == "mark" and part.record in scene.after.marks
        else f"a posting to {scene.words(part.record)}"
        if part.kind == "account"
        else f"a {part.kind}"
        for part in line.parts
    ]
    if line.finding:
        for id in line.finding.cites:
            scene.payment(id)
            scene.bill(id)
    scene.currency = line.currency
    state = f"is {listed(parts)}" if parts else "is on the statement"
    return f"{name} {state}. {scene.findings([line.finding] if line.finding else [])}"


def _recovery(scene: Scene, event: Any) -> str:
    case, name = event.case, scene.case(event.case.id)
    state = "closed" if case.closed else "open, and freezes the vendor" if case.freezes else "open"
    return f"{name} is {state}. {scene.money(case.recovered)} has come back."


def _order(scene: Scene, event: Any) -> str:
    new, name = event.order, scene.order(event.order.number)
    if (old := scene.before.order(new.number)) is None:
        worth = format_money(scene.after.fulfilments[order_key(new.number)].worth.ordered, new.currency)
        return f"{name} has {counted(len(new.lines), 'line')}, worth {worth}."
    lines = {line.id: line for line in old.lines}
    found = [changed(scene, old, new, but=("lines",))] + [
        f"line {line.id}, {changed(scene, lines[line.id], line)}"
        if line.id in lines
        else f"a new line ({described(scene, line)})"
        for line in new.lines
        if line != lines.get(line.id)
    ]
    return f"Changed for {name}: {said}." if (said := "; ".join(filter(None, found))) else ""


def _receipt(scene: Scene, event: Any) -> str:
    new = event.receipt
    name = f"line {new.line} of {scene.order(new.order)}"
    if old := scene.before.receipts.get(new.id):
        return _set(scene, f"a delivery on {name}", old, new)
    return f"On {new.date}, {new.accepted:f} accepted and {new.rejected:f} rejected on {name}."


def _confirmed(scene: Scene, event: Any) -> str:
    old = scene.before.fulfilments.get(order_key(event.order))
    counts = [
        f"{quantity:f} of line {line} (it was {old.tally(line).confirmed if old else 0})"
        for line, quantity in event.quantities
    ]
    return f"Counted as received on {scene.order(event.order)}: {listed(counts, 'nothing')}."


def _closed(scene: Scene, event: Any) -> str:
    return f"{scene.change(event.change)} is {'verified' if event.verified else 'closed unverified'}."


def _unapproved(scene: Scene, event: Any) -> str:
    return f"{scene.bill(event.bill)} was paid with no approval, and awaits a controller's review."


def _filed(scene: Scene, event: Any) -> str:
    scene.about.add(about("document", event.document.digest))
    return f"The document is stored as {event.document.digest}."


NEWS: dict[str, Wording] = {
    # Bills
    "BillRevised": _revised,
    "BillJudged": _judged,
    "BillApproved": _approved,
    "SignedOff": "The spending on {bill:bill} is signed off by {sign_off.by}.",
    "RateFixed": "The approvals of {bill:bill} use the exchange rate {rate.worth}.",
    "ApprovalVoided": "The approval by {by:person} of {bill:bill} no longer stands. {because:findings}",
    "BillUnbooked": "{bill:bill} is taken out of the ledger.",
    "BillPaidElsewhere": lambda s, e: f"{_paid_elsewhere(s, e)} as paid elsewhere.",
    "ApprovalAsked": lambda s, e: (
        f"Asked to {_NEEDS[e.ask.need]} {s.bill(e.bill)}: {' or '.join(e.ask.of) or 'nobody'}."
    ),
    "DiscountTaken": lambda s, e: (
        f"On {s.bill(e.bill)}, a discount of {s.money(abs(e.amount))} is "
        f"{'taken' if e.amount > 0 else 'lost'}."
    ),
    "PrepaymentReclaimed": "Of {taken.prepayment:bill}, {taken.amount:money} is owed back.",
    "DisputeSet": "Of {bill:bill}, {dispute.held:money} is now held in dispute.",
    "BillCoded": _coded,
    "PaidUnapproved": _unapproved,
    "PrepaidReleased": "The month to {release.month} of {release.bill:bill} is posted as an expense.",
    # Vendors
    "VendorSet": _vendor,
    "ChangeRequested": "{change.id:change} waits for a call.",
    "ChangeClosed": _closed,
    "Assessed": "The risk of {subject:checked} is “{assessment.verdict}”.",
    "NameDoubted": lambda s, e: (
        f"The name on account {s.account(e.account)} is {'' if e.doubted else 'no longer '}in doubt."
    ),
    "AccountRefused": "The bank called the account closed or wrong ({code}) for {payment:payment}.",
    "AccountRetried": "Payments may go to account {account:account} again.",
    # Agents
    "AgentSet": _agent,
    "ProposalSet": lambda s, e: (
        f"{s.request(e.proposal.id)} {_REQUEST_STATES[e.proposal.state]}. {s.findings(e.proposal.findings)}"
    ),
    # Accounting
    "AccountSet": lambda s, e: _set(
        s, f"account {e.account.code}", s.before.chart.get(e.account.code), e.account, "code"
    ),
    "TaxCodeSet": lambda s, e: _set(
        s, f"tax code {e.tax_code.code}", s.before.tax_codes.get(e.tax_code.code), e.tax_code, "code"
    ),
    "CodingRulesSet": _rules("Coding rules", "coding_rules"),
    "AccrualPosted": lambda s, e: (
        f"On {e.accrual.day}, {s.money(sum([x.worth or 0 for x in e.accrual.lines]))} stands accrued, "
        f"in {counted(len(e.accrual.lines), 'line')}."
    ),
    "PeriodLocked": lambda s, e: f"The lock moved from {s.before.locked_through or 'none'} to {e.through}.",
    # The company
    "CompanySet": lambda s, e: _set(
        s, "the company", s.before.company if s.before.is_open else None, e.company, "id"
    ),
    "PersonSet": lambda s, e: _set(
        s, s.person(e.person.name), s.before.people.get(e.person.name), e.person, "name"
    ),
    "ApiKeySet": lambda s, e: (
        f"{s.api_key(e.key.id)} "
        + (
            "is revoked."
            if e.key.revoked
            else f"allows {listed(e.key.scopes)} until {s.day(e.key.expires // DAY)}."
        )
    ),
    "OwnersSet": _rules("Owners of spending", "owner_rules"),
    "RatesSet": lambda s, e: f"Rates: {listed(f'{x.currency} {x.worth:f} from {x.day}' for x in e.rates)}.",
    "PolicyActivated": _policy,
    "ClockSetBack": lambda s, e: (
        f"The books' date went back from {s.day(s.before.day)} to {s.day(e.at // DAY)}."
    ),
    "GapSet": lambda s, e: "No payment is released for now." if e.open else "Payments can be released again.",
    # Payments and the bank
    "PaymentRequested": _requested,
    "PaymentReserved": _requested,
    "PaymentApproved": "The approval by {by} is on file for {payment:payment}.",
    "PaymentMoved": _moved,
    "PaymentVoided": "{payment:payment} is void, though the bank may still make it.",
    "PaymentLapsed": "No debit is expected any more for {payment:payment}.",
    "DepositSet": lambda s, e: f"{s.deposit(e.deposit.id)} {'bounced' if e.deposit.bounced else 'came in'}.",
    "LineSet": _line,
    "BankRulesSet": _rules("Rules for expected debits", "bank_rules"),
    "RecoverySet": _recovery,
    # Purchasing
    "OrderSet": _order,
    "ReceiptSet": _receipt,
    "ReceiptConfirmed": _confirmed,
    "ContractSet": lambda s, e: _set(
        s,
        s.contract(e.contract.number),
        s.before.contracts.get(order_key(e.contract.number)),
        e.contract,
        "number",
    ),
    "GrantSet": lambda s, e: _set(
        s, "the grant", s.before.grants.get(f"{e.grant.source}|{e.grant.currency}"), e.grant
    ),
}

ROUTINE: dict[str, Wording] = {
    "BillEntered": "{bill.id:bill} is on file.",
    "BillAttested": "It is confirmed by {by} that {bill:bill} is owed.",
    "LessonLearned": "The reader learned from the correction.",
    "FindingWaived": "“{waiver.code:words}” is waived on {bill:bill}.",
    "BillBooked": "{bill:bill} is in the ledger.",
    "BillRejected": "{bill:bill} is rejected.",
    "BillReopened": "{bill:bill} is open again.",
    "RemarkAdded": "{bill:bill} has a new remark.",
    "PrepaymentMarked": lambda s, e: f"{s.bill(e.bill)} is {'a' if e.is_prepayment else 'no'} prepayment.",
    "BillCharged": "{bill:bill} uses up more of its orders.",
    "ReviewClosed": "{bill:bill} no longer awaits a review.",
    "MarkSet": lambda s, e: (
        f"The record that {s.bill(e.mark.bill)} was paid by hand on {s.day(e.mark.day)} is "
        f"{'withdrawn' if e.mark.undone else 'matched to a debit' if e.mark.debit else 'on file'}."
    ),
    "CallRecorded": "The call is on file with {change:change}.",
    "ChangeAnnotated": "The check or letter is on file with {change.id:change}.",
    "DomainAnswered": "The answer about {domain} is on file.",
    "HaltSet": lambda s, e: "All agents are halted." if e.halted else "The halt on all agents is lifted.",
    "Answered": "The answer is kept, in case the same request comes again.",
    "MetadataAttached": "The agent's notes are kept with its request.",
    "ValuesSighted": "Where the values were seen is on file.",
    "SyncNoted": lambda s, e: f"{counted(len(e.links), 'link')} to the accounting system changed.",
    "AccrualReversed": "The accruals of {day} are reversed on the day after.",
    "ExportRecorded": "The export is on file.",
    "AccessNoted": "Nothing in the books changed.",
    "ClockAdvanced": lambda s, e: (
        f"The books' clock {'leapt' if e.leap else 'moved on'} to the time of this entry."
    ),
    "ClockConfirmed": "Waiting periods run again.",
    "KeySet": "Later entries are signed with the key {public_key}.",
    "DocumentFiled": _filed,
    "PaymentSignedOff": "{payment:payment} is signed off by {by}.",
    "RunRecorded": "{run.id:file} has the SHA-256 {run.digest}.",
    "RunDelivered": "{run:file} is written.",
    "PaymentResent": "{payment:payment} was sent again.",
    "PaymentInstructed": "{instruction.id:payment} is to go from {instruction.payer:account} to "
    "{instruction.account:account} on {instruction.day}.",
    "PaymentsSent": "The bytes that carry {payments:payments} have the SHA-256 {digest}.",
    "PaymentFiled": "The bank is to make {slip.payment:payment} on {slip.day:day}.",
    "PaymentDebited": "A statement shows {payment:payment} leave.",
    "PaymentCredited": "A statement shows {payment:payment} come back.",
    "EntrySeen": lambda s, e: f"A booking is noted{', as a copy of an earlier one' * bool(e.copy_of)}.",
    "CoverageSet": "The days that statements cover are noted for account {account:account}.",
    "RuleApplied": "The rule {rule:typed} explains a debit of {day:day}.",
    "RestoreSet": "What was owed until now counts as possibly paid, until a person clears it.",
    "PossiblyPaidCleared": lambda s, e: f"No longer possibly paid: {counted(len(e.ids), 'record')}.",
}
