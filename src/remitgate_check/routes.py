"""The policy's routes and rules. A condition that rests on an unknown fact is taken to be met."""

import operator
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from .company import CONTROLLERS, colleagues, is_claimant, may_approve, roles_of, seconds_since, stand_ins
from .facts import DAY, Act, Facts, Json, plain
from .obligations import orders_of
from .rates import worth_of
from .vendors import goes_back

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NEVER_NEW = 100_000


def code(facts: Facts, act: Act) -> None:
    """A person's or the ledger's. An agent's is never read, so it takes no approver away."""
    bill, is_import = facts.get("bill", act.label), act.fields["type"] == "ImportBill"
    shares = act.fields.get("coding", act.fields).get("shares")
    if bill and shares and ":" not in act.by and not (is_import and bill.get("coded_here")):
        parts = [[each.get("department"), each["account"]] for each in shares]
        if bill.get("words") and {each for each, _ in bill.get("parts", parts)} != {
            each for each, _ in parts
        }:
            bill["moved"] = True  # so whoever spoke for it may be another department's head
        bill.update(parts=parts, coded_here=not is_import)


def unbilled_is_routed(facts: Facts, act: Act, sent: Json, payment: Json) -> Iterator[str]:
    if not sent.get("bills") and "asked" in payment:
        usual = facts.get("vendor", sent["vendor"]).get("department")
        parts = [("", "") if goes_back(payment) else (usual, None)]
        cases = _cases(facts, act, sent, payment, parts, [payment["rate"]], sent["amount"], payment)
        clicks = [each for each in payment.get("approvals", ()) if each["within_limit"]]
        yield from _faults(facts, act, cases, {}, clicks, payment, [], False)


def bill_is_routed(
    facts: Facts, act: Act, sent: Json, bill: Json, claim: Json, approvals: list[Json], barred: list[str]
) -> Iterator[str]:
    own, payment = claim.get("department"), facts.get("payment", sent["id"])
    usual = own or facts.get("vendor", sent["vendor"]).get("department")
    lines = [
        part
        for each in orders_of(claim)
        for part in facts.get("order", plain(each)).get("parts", {}).values()
    ]
    given = (
        bill.get("parts") or [(own or department, account) for department, account in lines] or [(None, None)]
    )
    parts = [(department or usual, account) for department, account in given]
    rates = [each["rate"] for each in bill["approvals"]]
    deducted = approvals[-1]["terms"].get("breakdown", {}).get("deducted", 0)
    amounts = sorted({claim["payable"], claim["payable"] + deducted})
    cases = [case for each in amounts for case in _cases(facts, act, sent, payment, parts, rates, each, bill)]
    is_shared = {(each or "").casefold() for each, _ in parts} != {(usual or "").casefold()}
    needs_heads = (
        (is_shared or bill.get("moved"))
        and "parts" in bill
        and bill["attested"]
        and not bill.get("imported")
        and facts.control("obligation")
    )
    yield from _faults(facts, act, cases, bill, approvals, payment, barred, bool(needs_heads))


def _cases(
    facts: Facts, act: Act, sent: Json, payment: Json, parts: Any, rates: list[Json], amount: int, came: Json
) -> list[Json]:
    """One for each part of the cost and each agent. `worths` are at the lowest and the highest rate."""
    worths = [worth_of(facts, act, rates, amount, sent["currency"], pick) for pick in (min, max)]
    since, today = facts.get("vendor", sent["vendor"]).get("since"), act.time // DAY
    first = (act.time - seconds_since(facts, act, since)) // DAY if since else None
    days = (min(came.get("time", act.time) // DAY, today), today)
    common = {
        "worths": worths,
        "ages": [_NEVER_NEW if first is None else max(0, day - first) for day in days],
        "bill.currency": sent["currency"],
        "vendor.id": sent["vendor"],
        "weekday": _WEEKDAYS[datetime.fromtimestamp(act.time, UTC).weekday()],
    }
    actors = [*came.get("entered_by", ()), payment.get("by", "")]
    agents = [each.removeprefix("agent:") for each in actors if each.startswith("agent:")] or [""]
    return [
        common
        | {"bill.department": department and department.casefold(), "bill.account": account, "agent": agent}
        for department, account in parts
        for agent in agents
    ]


def _faults(
    facts: Facts,
    act: Act,
    cases: list[Json],
    bill: Json,
    approvals: list[Json],
    payment: Json,
    barred: list[str],
    needs_heads: bool,
) -> Iterator[str]:
    tables, vendor, worth = facts.get("policy")["tables"], cases[0]["vendor.id"], cases[0]["worths"][1]
    clicks = payment.get("approvals", []) if bill else approvals
    for rule in tables.get("rules", ()):
        is_answered = "rule_escalates" in bill.get("waived", ()) or (clicks and _is_for_payment(rule, bill))
        if _matches(rule, cases) and not (rule["then"] == "escalate" and is_answered):
            yield f"The rule {rule['name']} stops it."
    routes = [each for each in tables.get("routes", ()) if _matches(each, cases)]
    for route in routes + [{"approvers": ["owner"], "condition": True}] * needs_heads:
        signed = approvals + (clicks if _is_for_payment(route, bill) else [])
        signed = [each for each in signed if not is_claimant(facts, vendor, each["by"])]
        for entry in dict.fromkeys(route["approvers"]):
            if entry == "owner":
                steps = [_owners(facts, case | {"worths": cases[0]["worths"]}) for case in cases]
            elif entry in ("approver", "controller"):
                steps = [colleagues(facts, "", {entry})]
            else:
                steps = [colleagues(facts, "", CONTROLLERS) if is_claimant(facts, vendor, entry) else {entry}]
            words = signed + ([*bill.get("words", ()), *payment.get("words", ())] if entry == "owner" else [])
            for people in steps:
                able = [name for name in people if name not in barred and may_approve(facts, name, worth)]
                able = [name for name in able if not is_claimant(facts, vendor, name)]
                needed = max(1, min(route["approvers"].count(entry), len(able)))
                if len({each["by"] for each in words if _speaks_for(facts, act, each, people)}) < needed:
                    yield f"It lacks the approval of {' or '.join(sorted(people)) or entry}."


def _is_for_payment(entry: Json, bill: Json) -> bool:
    """It is answered by approving the payment, as it can depend on who asked for that, or when."""
    return not bill or any(f"'{fact}'" in str(entry["condition"]) for fact in ("agent", "weekday"))


def _speaks_for(facts: Facts, act: Act, word: Json, people: set[str]) -> bool:
    return any(
        word["by"] in (name, *stand_ins(facts, act, name)) or name in word.get("for", ()) for name in people
    )


def _owners(facts: Facts, case: Json) -> set[str]:
    """The owner whose rule ranks highest, or one above who has left and may have a delegate."""
    people = set[str]()
    rules = facts.get("owners").get("rules", []) if case["vendor.id"] else []  # nobody owns a refund
    for rule in sorted(rules, key=_rank)[::-1]:
        surely, possibly = [worth is None or worth > rule.get("above", -1) for worth in case["worths"]]
        is_for_it = rule.get("department", "").casefold() in ("", case["bill.department"])
        if is_for_it and possibly and rule.get("vendor") in (None, case["vendor.id"]):
            people.add(name := rule["person"])
            if surely and roles_of(facts, name) and not is_claimant(facts, case["vendor.id"], name):
                return people
    return people | colleagues(facts, "", CONTROLLERS)


def _rank(rule: Json) -> tuple[int, bool, bool]:
    return rule.get("above", 0), "vendor" in rule, "department" in rule


def _matches(entry: Json, cases: list[Json]) -> bool:
    """Only a hold counts a vendor's age to today."""
    return any(
        all(
            _holds(entry["condition"], case | {"bill.total": worth, "vendor.age_days": age}) is not False
            for worth in case["worths"]
        )
        for case in cases
        for age in [case["ages"][entry.get("then") == "hold"]]
    )


def _holds(condition: Any, case: Json) -> bool | None:
    if isinstance(condition, bool):
        return condition
    sign, *rest = condition
    if sign in ("!", "&&", "||"):
        answers = [_holds(part, case) for part in rest]
        if sign == "!":
            return None if answers[0] is None else not answers[0]
        return (sign == "||") if (sign == "||") in answers else None if None in answers else sign == "&&"
    if (known := case[rest[0]]) is None:
        return None
    return bool(known in rest[1] if sign == "in" else _ORDERINGS[sign](known, rest[1]))
