"""Each kind of command, as what its sender meant to do. A new kind needs one line in `COMMANDS`.

A line begins with a bare verb, so that it reads both as "anna approved …" and as "anna tried to approve …".
A command's `reason` is added by itself, and what came of the command is said by its events.
"""

from typing import Any

from remitgate.app.history.differences import described
from remitgate.app.history.scene import Scene, Wording, about, counted, listed
from remitgate.kernel.values.money import format_money

_PAST = {
    "take": "took",
    "send": "sent",
    "set": "set",
    "put": "put",
    "make": "made",
    "give": "gave",
    "write": "wrote",
    "find": "found",
    "hold": "held",
    "let": "let",
    "see": "saw",
    "say": "said",
    "pay": "paid",
    "run": "ran",
    "read": "read",
    "cancel": "cancelled",
    "submit": "submitted",
    "stop": "stopped",
    "withdraw": "withdrew",
}
_ACCESS = {
    "signed_in": "sign in",
    "enrolled": "set up their sign-in",
    "invited": "invite",
    "uploaded": "upload",
    "downloaded": "download",
    "drilled": "run an attack drill",
    "asked": "ask for",
    "refused": "use",
    "passkey_added": "add a passkey",
    "passkey_removed": "remove a passkey",
    "provider_linked": "link their sign-in to the identity provider",
    "provider_unlinked": "remove a link to the identity provider",
    "configured": "change a setting",
}
_CHANNELS = {
    "call_out": "a call to",
    "call_in": "a call from",
    "video": "a video call with",
    "reply": "a written reply from",
}
_FORMATS = {"nacha": "ACH", "bacs": "Bacs", "csv": "CSV"}
_OUTCOMES = {
    "dispatched": "is with the provider",
    "unknown": "has no known outcome",
    "settled": "went through",
    "returned": "came back",
}


def in_the_past(phrase: str) -> str:
    verb, space, rest = phrase.partition(" ")
    regular = verb[:-1] + "ied" if verb.endswith(("fy", "ly", "ry")) else verb.removesuffix("e") + "ed"
    return _PAST.get(verb, regular) + space + rest


def _new_bill(verb: str) -> Wording:
    def wording(scene: Scene, command: Any) -> str:
        is_on_file = scene.subject in scene.after.bills
        return f"{verb} {scene.bill(scene.subject) if is_on_file else scene.claim(command.claim)}"

    return wording


def _send(scene: Scene, command: Any) -> str:
    """A file is checked each time that it is taken, which must not read as paying twice."""
    ids, kind = [each.id for each in command.instructions], command.format.partition(":")[0]
    if ids and all(id in scene.before.payments and scene.before.payments[id].run for id in ids):
        return f"check {scene.payments(ids)} once more, before the same file is handed out"
    return f"let out {scene.payments(ids)} as {_FORMATS.get(kind, kind)}"


def _deliver(scene: Scene, command: Any) -> str:
    run = scene.before.runs.get(command.run)
    return f"{'hand out' if run and run.delivered else 'write'} {scene.file(command.run)}"


def _part_of_bill(template: str) -> Wording:
    def wording(scene: Scene, command: Any) -> str:
        bill = scene.bill(command.bill)
        return template.format(bill if command.amount is None else f"{scene.money(command.amount)} of {bill}")

    return wording


def _access(scene: Scene, command: Any) -> str:
    verb = _ACCESS.get(command.what) or f"note {scene.words(command.what)}"
    if not command.about:
        return verb.removesuffix(" for")
    if command.what == "invited":
        return f"{verb} {scene.person(command.about)}"
    if command.about in scene.after.runs:
        return f"{verb} {scene.file(command.about)}"
    is_object = command.what in ("uploaded", "downloaded", "asked", "refused")
    return f"{verb} {scene.text(command.about)}" if is_object else f"{verb} ({scene.text(command.about)})"


def _vendor_change(scene: Scene, command: Any) -> str:
    asked = [f"account {scene.account(command.account.account)}"] if command.account else []
    asked += [described(scene, command.contacts)] if command.contacts else []
    vendor = scene.vendor(command.vendor) if command.vendor in scene.after.vendors else command.name
    if command.name and command.vendor not in scene.before.vendors:
        return f"propose the new vendor {scene.text(vendor)}" + f", with {listed(asked)}" * any(asked)
    return f"request {listed(filter(None, asked), 'a change')} for {vendor or scene.vendor(None)}"


def _put_vendor(scene: Scene, command: Any) -> str:
    scene.vendor(command.vendor)
    verb = "update" if command.vendor in scene.before.vendors else "add"
    return f"{verb} the vendor {scene.text(command.details.name)}"


def _call(scene: Scene, command: Any) -> str:
    channel = _CHANNELS.get(command.channel, command.channel)
    source = command.independent_source and f", a number from {scene.typed(command.independent_source)},"
    return f"record {channel} {scene.text(command.number)}{source or ''} about {scene.change(command.change)}"


def _bill_payment(scene: Scene, command: Any) -> str:
    if scene.subject in scene.after.payments:
        return f"request {scene.payment(scene.subject)}"
    bills = listed([scene.bill(each) for each in (command.bill, *command.along_with)])
    return (
        f"request payment of {'' if command.amount is None else scene.money(command.amount) + ' of '}{bills}"
    )


def _transfer(scene: Scene, command: Any) -> str:
    if scene.subject in scene.after.payments:
        return f"request {scene.payment(scene.subject)}, with no bill"
    payee = [scene.vendor(command.vendor)] if command.vendor else []
    payee += [f"account {scene.account(command.account)}"] if command.account else []
    amount = format_money(command.amount, command.currency)
    return (
        f"pay {amount} to {', '.join(payee) or 'nobody'} for {scene.typed(command.reference)}, with no bill"
    )


def _refund(scene: Scene, command: Any) -> str:
    if scene.subject in scene.after.payments:
        return f"request {scene.payment(scene.subject)}"
    account = f", account {scene.account(command.account)}" if command.account else ""
    return f"refund {format_money(command.amount, command.currency)} to {scene.text(command.payer)}{account}"


def _explanation(scene: Scene, command: Any) -> str:
    ways = [*map(scene.payment, command.payments), *map(scene.bill, command.bills)]
    ways += [f"a posting to account {scene.text(command.account)}"] if command.account else []
    ways += [f"money back in {scene.case(command.case)}"] if command.case else []
    ways += [f"the deposit {scene.text(command.deposit)}"] if command.deposit else []
    ways += ["a copy of other lines"] * command.is_copy
    return f"explain {scene.line(command.line)}" + f" as {listed(ways)}" * bool(ways)


def _cleared(scene: Scene, command: Any) -> str:
    named = [scene.bill(each) if each in scene.after.bills else scene.text(each) for each in command.ids]
    source = "the bank's records" if command.against == "bank" else "the lost bank files"
    return f"confirm from {source} that lost entries did not pay {listed(named)}"


def _recovery(scene: Scene, command: Any) -> str:
    name = scene.payment if command.about in scene.after.payments else scene.line
    return f"open a case to recover {name(command.about)}"


def _remark(scene: Scene, command: Any) -> str:
    bill = scene.bill(command.bill)
    if command.colleague:
        return f"ask {scene.person(command.colleague)} about {bill}"
    return f"attach a file to {bill}" if command.file else f"comment on {bill}"


def _filed(scene: Scene, command: Any) -> str:
    document = command.document
    scene.about.add(about("document", document.digest))
    causes = listed(dict.fromkeys(scene.words(cause) for _, cause in document.set_aside))
    aside = f" and {counted(len(document.set_aside), 'part')} set aside ({causes})"
    return f"file a document with {counted(len(document.bills), 'bill')}" + aside * bool(document.set_aside)


def _either(field: str, then: str, otherwise: str) -> Wording:
    return lambda scene, command: scene.say(then if getattr(command, field) else otherwise, command)


COMMANDS: dict[str, Wording] = {
    # Bills
    "ImportBill": _new_bill("import"),
    "SubmitBill": _new_bill("enter"),
    "FileDocument": _filed,
    "CorrectBill": "correct {bill:bill}",
    "AskApproval": "ask for the approval of {bill:bill}",
    "Approve": "approve {bill:bill}",
    "Attest": "confirm that {bill:bill} is owed",
    "AddRemark": _remark,
    "Resolve": "waive “{code:words}” on {bill:bill}",
    "RejectBill": "reject {bill:bill}",
    "ReopenBill": "reopen {bill:bill}",
    "MarkPaid": _part_of_bill("mark {} as paid elsewhere"),
    "ReviewPaid": "review the unapproved payment of {bill:bill}",
    "UnmarkPaid": "take back that {bill:bill} was paid elsewhere",
    "MarkPrepayment": _either(
        "is_prepayment", "mark {bill:bill} as a prepayment", "mark {bill:bill} as no prepayment"
    ),
    "ReclaimPrepayment": "reclaim what is left of the prepayment on {bill:bill}",
    "DisputeBill": _part_of_bill("dispute {}"),
    "ReleaseDispute": _part_of_bill("release {} from dispute"),
    # Vendors
    "PutVendor": _put_vendor,
    "RequestChange": _vendor_change,
    "FileTaxForm": "file a W-9 for {vendor:vendor}",
    "EraseTaxId": _either("vendor", "erase the tax id of {vendor:vendor}", "erase a stranger's tax id"),
    "VerifyChange": _call,
    "RejectChange": "dismiss {change:change}",
    "ConfirmHolder": "confirm that {vendor:vendor} holds account {account:account} as {holder:typed}",
    "RecordAssessment": "check the risk of {subject:checked}",
    "AnswerDomain": _either(
        "is_theirs",
        "say that {domain} belongs to {vendor:vendor}",
        "say that {domain} does not belong to {vendor:vendor}",
    ),
    "RecordPayeeCheck": "record the bank's check of the payee, “{check.result:words}”, on {change:change}",
    "RecordLetter": "record a confirmation letter about {change:change}",
    "RecordLetterOutcome": "record that the letter about {change:change} is now “{state}”",
    # Agents
    "IssueMandate": _either(
        "mandate", "set the mandate of {agent:agent}", "revoke the mandate of {agent:agent}"
    ),
    "Halt": "halt {agent:agent}",
    "Resume": "lift the halt on {agent:agent}",
    "IssueKey": "issue a key to {agent:agent}",
    "RevokeKeys": "revoke the keys of {agent:agent}",
    "UseTool": "use the tool {tool}",
    "Attempt": "use {tool}, which is no tool of its own",
    "NoteSighting": lambda s, c: f"see {counted(len(c.marks), 'value')} in what came from {s.text(c.source)}",
    "ProposeCall": "ask to call {call.tool}",
    "ApproveProposal": "approve {proposal:request}",
    "CancelProposal": "cancel {proposal:request}",
    "WithdrawRequest": "withdraw {request:request}",
    "AttachMetadata": "attach its own notes to {request:request}",
    "DispatchCall": "send {proposal:request}",
    "RecordCall": _either(
        "done", "record that {proposal:request} took effect", "record no answer to {proposal:request}"
    ),
    # Accounting
    "PutAccount": "set the ledger account {account.code} {account.name}",
    "PutTaxCode": "set the tax code {tax_code.code}",
    "SetCodingRules": "set the coding rules",
    "CodeBill": "code {bill:bill}",
    "PostEntry": lambda s, c: f"propose a ledger entry of {format_money(c.entry.total, c.entry.currency)}",
    "ReleasePrepaid": "release prepaid expenses for the months that have ended",
    "PostAccruals": "post the accruals of {day}",
    "RecordExport": lambda s, c: f"export {counted(len(c.items), 'item')} in the {c.export.format} format",
    "LockPeriod": "lock the books through {through}",
    "NoteSync": "note the progress of the sync",
    "DismissProblem": "dismiss a conflict with the accounting system",
    # Keys
    "IssueServiceKey": "issue a key to service {service}, for {days} days",
    "IssuePersonalKey": "make a personal key for approvals, for {days} days",
    "RevokeApiKey": "revoke {key:api_key}",
    # The company
    "OpenCompany": "create the company {company.name}",
    "ChangeCompany": "change the company's details",
    "SetPerson": lambda s, c: (
        f"{'update' if c.person.name in s.before.people else 'add'} {s.person(c.person.name)}"
    ),
    "NoteAccess": _access,
    "SetOwners": "set who approves bills that have no order",
    "SetRates": lambda s, c: f"set {counted(len(c.rates), 'exchange rate')}",
    "ActivatePolicy": "activate a policy",
    "ConfirmClock": "confirm the date",
    "PassTime": "look again at what was waiting for this time",
    "RotateKey": "replace the journal's signing key",
    "ReportGap": "report that the journal may have lost entries: {cause}",
    "ReconcileGap": "confirm that the lost entries were checked with the bank",
    # Payments
    "RequestPayment": _bill_payment,
    "RequestTransfer": _transfer,
    "RequestRefund": _refund,
    "ApprovePayment": "approve {payment:payment}",
    "ReleasePayment": "release {payment:payment}",
    "CancelPayment": "cancel {payment:payment}",
    "VoidPayment": "void {payment:payment}",
    "Send": _send,
    "ResendPayment": "send {payment:payment} again",  # of format 1
    "NoteUnsent": "stop {payments:payments} from leaving, at the request of {asked_by:person}. "
    "{because:findings}",
    "RecordRun": "make {run.id:file}",
    "DeliverRun": _deliver,
    "RecordOutcome": lambda s, c: f"report that {s.payment(c.payment)} {_OUTCOMES.get(c.state, c.state)}",
    "RecordDeposit": lambda s, c: (
        f"record a deposit of {format_money(c.deposit.amount, c.deposit.currency)} from {c.deposit.payer}"
    ),
    "BounceDeposit": "report that {deposit:deposit} bounced",
    # The bank
    "RecordStatement": lambda s, c: (
        f"record a statement of account {s.account(c.account)} with {counted(len(c.entries), 'booking')}"
    ),
    "ReconcileAgain": "match the open statement lines again",
    "DoubtName": "report that the payee's name does not match the account of {payment:payment}",
    "ExplainLine": _explanation,
    "SetBankRules": "set the rules for expected debits",
    "ScreenFile": lambda s, c: (
        ("record a lost file" if c.is_own else "screen another system's file")
        + f" of {counted(len(c.orders), 'payment')}"
    ),
    "OpenRecovery": _recovery,
    "ChangeRecovery": _either("close", "close {case:case}", "lift the freeze of {case:case}"),
    "ClearPossiblyPaid": _cleared,
    # Purchasing
    "PutOrder": lambda s, c: (
        f"{'revise' if s.before.order(c.order.number) else 'add'} {s.order(c.order.number)}"
    ),
    "CloseOrder": _either("closed", "close {order:order}", "reopen {order:order}"),
    "PutReceipt": "record a delivery on {receipt.order:order}",
    "SetGrant": "set how far the orders of {grant.source:person} may back bills",
    "ConfirmReceipt": "confirm what was received on {order:order}",
    "PutContract": "set {contract.number:contract}",
    "BillPeriod": "make the bill of {contract:contract} for the period of {day}",
}
