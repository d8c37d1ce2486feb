"""Which acts count. Remitgate's answer to an act is never read, so who may do what is stated here anew."""

from collections.abc import Callable

from . import (
    agents,
    bills,
    company,
    keys,
    obligations,
    payments,
    rates,
    refunds,
    returns,
    routes,
    transfers,
    vendors,
)
from .company import APPROVERS, BOOKKEEPERS, CONTROLLERS, STAFF, is_one_of
from .facts import Act, Facts
from .touches import is_confirmed

FORMATS = (1, 2)

# By type: the roles, and the kinds of actor other than people, whose act counts; and what it establishes.
ACTS: dict[str, tuple[set[str], Callable[[Facts, Act], None]]] = {
    "ChangeCompany": (CONTROLLERS, company.set_company),
    "SetPerson": (CONTROLLERS, company.set_person),
    "SetOwners": (CONTROLLERS, company.set_owners),
    "SetRates": (CONTROLLERS, rates.set_rates),
    "ActivatePolicy": (CONTROLLERS, company.set_policy),
    "ConfirmClock": (CONTROLLERS, company.set_clock),
    "RotateKey": (CONTROLLERS, company.set_key),
    "ReportGap": (CONTROLLERS | {"system"}, company.set_gap),
    "ReconcileGap": (CONTROLLERS, company.set_gap),
    "IssueMandate": (CONTROLLERS, agents.set_mandate),
    "Halt": (STAFF | {"service"}, agents.set_halt),
    "Resume": (CONTROLLERS, agents.set_halt),
    "IssueKey": (CONTROLLERS, keys.set_agent_keys),
    "RevokeKeys": (CONTROLLERS, keys.set_agent_keys),
    "IssueServiceKey": (CONTROLLERS, keys.issue_service_key),
    "IssuePersonalKey": (APPROVERS | {"owner"}, keys.issue_personal_key),
    "RevokeApiKey": (APPROVERS | {"owner"}, keys.revoke),
    "PutVendor": (BOOKKEEPERS, vendors.put_vendor),
    "RequestChange": (STAFF | {"agent", "mailroom", "bank", "ledger", "service"}, vendors.request_change),
    "VerifyChange": (STAFF, vendors.verify_change),
    "RejectChange": (STAFF, vendors.reject_change),
    "PutOrder": (BOOKKEEPERS | {"owner", "ledger", "service"}, obligations.put_order),
    "CloseOrder": (BOOKKEEPERS | {"owner"}, obligations.close_order),
    "PutReceipt": (BOOKKEEPERS | {"ledger", "service"}, obligations.put_receipt),
    "SetGrant": (CONTROLLERS, obligations.set_grant),
    "ConfirmReceipt": (STAFF, obligations.confirm_receipt),
    "PutContract": (BOOKKEEPERS | {"service"}, obligations.put_contract),
    "SubmitBill": (STAFF | {"agent", "mailroom", "ledger", "service"}, bills.submit),
    "BillPeriod": (BOOKKEEPERS | {"system"}, bills.bill_period),
    "ImportBill": (BOOKKEEPERS, bills.import_bill),
    "CorrectBill": (BOOKKEEPERS, bills.correct),
    "MarkPrepayment": (BOOKKEEPERS | {"owner"}, bills.mark_prepayment),
    "ReclaimPrepayment": (CONTROLLERS, bills.reclaim_prepayment),
    "DisputeBill": (STAFF | {"ledger"}, bills.dispute),
    "ReleaseDispute": (APPROVERS, bills.dispute),
    "CodeBill": (STAFF | {"agent", "system"}, routes.code),
    "Approve": (APPROVERS | {"owner"}, bills.approve),
    "Attest": (APPROVERS | {"owner"}, bills.approve),
    "Resolve": (CONTROLLERS, bills.waive),
    "RejectBill": (STAFF, bills.reject),
    "ReopenBill": (CONTROLLERS, bills.reopen),
    "MarkPaid": (BOOKKEEPERS | {"ledger"}, bills.mark_paid),
    "UnmarkPaid": (CONTROLLERS, bills.unmark_paid),
    "RequestPayment": (APPROVERS | {"clerk", "agent"}, payments.request),
    "RequestRefund": (APPROVERS | {"clerk", "agent"}, payments.request),
    "RequestTransfer": ({"agent"}, payments.request),
    "ApprovePayment": (APPROVERS | {"owner"}, payments.approve),
    "ReleasePayment": (APPROVERS | {"system"}, payments.approve),
    "CancelPayment": (APPROVERS | {"clerk", "system"}, payments.cancel),
    "WithdrawRequest": ({"agent"}, payments.withdraw),
    "RecordRun": (APPROVERS, returns.record_file),
    "VoidPayment": (APPROVERS, returns.void),
    "RecordOutcome": (CONTROLLERS | {"bank"}, returns.record_outcome),
    "RecordStatement": (CONTROLLERS | {"bank"}, returns.record_statement),
    "ExplainLine": (CONTROLLERS, returns.explain_line),
    "OpenRecovery": (APPROVERS, returns.open_recovery),
    "RecordDeposit": (CONTROLLERS | {"bank"}, refunds.record_deposit),
    "BounceDeposit": (CONTROLLERS | {"bank"}, refunds.bounce_deposit),
}
# Other acts make nothing unless they bear a label. These count without one.
UNLABELLED = "SetOwners SetRates ConfirmClock RotateKey ReportGap ReconcileGap Halt Resume PutVendor"
# Known, and no basis for any payment.
IDLE = """
    NoteAccess NoteUnsent PassTime UseTool Attempt NoteSighting
    AttachMetadata ProposeCall ApproveProposal CancelProposal DispatchCall RecordCall
    ConfirmHolder RecordAssessment AnswerDomain RecordPayeeCheck RecordLetter RecordLetterOutcome DoubtName
    FileDocument AskApproval AddRemark FileTaxForm EraseTaxId
    ResendPayment DeliverRun ReconcileAgain SetBankRules ScreenFile ChangeRecovery ClearPossiblyPaid
    ReviewPaid NoteSync DismissProblem
    PutAccount PutTaxCode SetCodingRules PostEntry ReleasePrepaid PostAccruals RecordExport LockPeriod
"""
KNOWN = {*ACTS, *IDLE.split(), "OpenCompany", "Send"}


def fold(facts: Facts, act: Act) -> dict[str, list[str]]:
    """Reads one act. For a `Send`, it gives each transfer's faults. After an unknown act, all have one."""
    kind, faults = act.fields.get("type"), {}
    try:
        if act.format not in FORMATS or kind not in KNOWN:
            raise ValueError(f"{kind} in format {act.format} is not a kind of record that this checker knows")
        if kind in ACTS:
            _keep_format(facts, act)
        if kind == "Send":
            faults = transfers.send(facts, act)
        elif kind == "OpenCompany":
            company.open_company(facts, act)
        elif kind in ACTS and _is_complete(act) and _is_entitled(facts, act):
            ACTS[kind][1](facts, act)
    except (LookupError, TypeError, ValueError, ArithmeticError, AttributeError) as error:
        fault = f"Entry {act.seq} cannot be read ({error}). Upgrade the checker."
        faults = {f"entry {act.seq}": [facts.get("unread").setdefault("fault", fault)]}
    facts.save(act.seq, keys.key_of(act))
    return faults


def _is_entitled(facts: Facts, act: Act) -> bool:
    has_role = is_one_of(facts, act, ACTS[act.fields["type"]][0])
    return has_role and is_confirmed(facts, act) and keys.is_within_key(facts, act)


def _keep_format(facts: Facts, act: Act) -> None:
    """The rules of format 1 are milder, so no entry may go back to it."""
    if act.format < (latest := facts.get("name", "format")).get("number", 0):
        raise ValueError(f"format {act.format} follows format {latest['number']}")
    latest["number"] = act.format


def _is_complete(act: Act) -> bool:
    """It has its label, and a reason where one is asked for."""
    kind, reason = act.fields["type"], act.fields.get("reason")
    has_reason = reason is None or kind == "ActivatePolicy" or 0 < len(reason.strip()) <= 1000
    return has_reason and (act.label is not None or kind in UNLABELLED.split())
