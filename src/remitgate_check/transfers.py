"""What a transfer needs. Each rule yields the faults that it finds, and counts what the transfer uses up."""

from collections.abc import Iterator

from .agents import agent_may_act, is_within_mandate
from .bills import bills_are_owed
from .company import APPROVERS, is_one_of
from .facts import DAY, Act, Facts, Json
from .payments import cheque_is_numbered, is_as_asked, is_released
from .refunds import refund_is_covered
from .routes import unbilled_is_routed
from .vendors import payee_is_verified


def may_be_sent(facts: Facts, act: Act, sent: Json, payment: Json) -> Iterator[str]:
    if not is_one_of(facts, act, APPROVERS | {"system"}):
        yield f"{act.by} may not send payments."
    if unread := facts.get("unread"):
        yield unread["fault"]
    if facts.get("company").get("gap"):
        yield "The journal has lost entries, and no controller has closed the gap."
    if payment.get("back") or payment.get("voided"):
        yield "It has been returned or voided."


def is_the_same_again(facts: Facts, act: Act, sent: Json, payment: Json) -> Iterator[str]:
    """Only the same bytes are the same transfer: a bank knows a repeat by its message id."""
    # Of a payment on a rail in format 1, no bytes are on record.
    digest = payment.get("digest", act.fields["digest"] if act.fields["format"] == "paypal" else None)
    if act.fields["format"].startswith("tool:"):
        yield "The call has been made before, and its provider would not know it again."
    elif payment.get("instruction", sent) != sent or digest != act.fields["digest"]:
        yield "It has been sent before, in other bytes."
    elif sent["amount"] > payment["amount"]:
        yield "It is for more than was asked for."


EVERY_TIME = (may_be_sent, is_as_asked, payee_is_verified, cheque_is_numbered, agent_may_act)
THE_FIRST_TIME = (is_released, is_within_mandate, bills_are_owed, refund_is_covered, unbilled_is_routed)


def send(facts: Facts, act: Act) -> dict[str, list[str]]:
    """Each transfer is judged after those before it, and counts as paid whatever its faults."""
    faults: dict[str, list[str]] = {}
    for sent in act.fields["instructions"]:
        id, payment = sent["id"], facts.get("payment", sent["id"])
        rules = (*EVERY_TIME, *((is_the_same_again,) if "uses" in payment else THE_FIRST_TIME))
        found = [fault for rule in rules for fault in rule(facts, act, sent, payment)]
        faults[id] = [*faults[id], "It is repeated."] if id in faults else found
        first = {"uses": [], "amount": sent["amount"], "day": act.time // DAY}
        payment.update(first | {"instruction": sent, "digest": act.fields["digest"]} | payment)
    return faults
