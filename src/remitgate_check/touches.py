"""Where the company requires a passkey touch, a person's act without a fresh one counts for nothing."""

from .facts import Act, Facts

LIFE_SECONDS = 300
# Of the acts that establish something, those that only ask, describe, stop, or record a file.
WITHOUT_TOUCH = """
    SubmitBill CorrectBill CodeBill BillPeriod RequestPayment RequestChange
    Halt RevokeKeys RevokeApiKey RejectBill RejectChange DisputeBill CancelPayment OpenRecovery RecordRun
"""


def is_confirmed(facts: Facts, act: Act) -> bool:
    actor = act.fields["actor"]
    if actor["kind"] != "person" or actor["auth"] == "asserted":
        return True
    is_required = any(
        company.get("requires_touch") for company in (facts.get("company"), act.fields.get("company", {}))
    )
    if not is_required or act.fields["type"] in WITHOUT_TOUCH.split():
        return True
    return "touch" in actor and 0 <= act.fields["at"] - actor["touch"]["at"] <= LIFE_SECONDS
