"""What backs a bill: an order and its receipts, a contract's period, or a person's attestation."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from .facts import DAY, Act, Facts, Json, Use, add, minor, plain, quoted

_PLACES = 30


@dataclass
class Share:
    """What one payment pays of one bill. Its backing notes what it uses up, and who entered that."""

    bill: Json
    claim: Json  # the version of the bill
    vendor: str
    amount: int
    cash: int  # the amount less credit notes and discount
    uses: list[Use] = field(default_factory=list)
    ordered_by: list[str] = field(default_factory=list)
    slack: int = 0  # of a bill in portions, how much may have come off any of them

    @property
    def id(self) -> str:
        return str(self.bill["id"])

    @property
    def breakdown(self) -> Json:
        """As the latest approver was shown it."""
        shown = [each["terms"].get("breakdown", {}) for each in self.bill["approvals"]]
        return shown[-1] if shown else {}


def put_order(facts: Facts, act: Act) -> None:
    given = act.fields["order"]
    order = facts.get("order", plain(given["number"]))
    if not order and act.fields["actor"]["kind"] != "person":
        order["source"] = act.by
    if not _may_change(act, order):
        return
    order.update(vendor=given["vendor"], currency=given["currency"])
    for line in given["lines"]:
        terms = [_number(line.get(name, 0)) for name in ("quantity", "unit_price", "tax_rate")]
        if order.setdefault("lines", {}).get(line["id"]) != [*terms, line.get("service", False)]:
            order["lines"][line["id"]] = [*terms, line.get("service", False)]
            add(order, "entered_by", act.by)
        order.setdefault("parts", {})[line["id"]] = [line.get("department"), line.get("account")]
    if given.get("closed"):
        order.update(closed=order.get("closed", act.seq), prepayments=[])


def close_order(facts: Facts, act: Act) -> None:
    """Closing frees what is left of its prepayments for other orders."""
    order = facts.get("order", plain(act.fields["order"]))
    if order and act.fields.get("closed", True):
        order.update(closed=order.get("closed", act.seq), prepayments=[])
    elif order.pop("closed", None):
        add(order, "entered_by", act.by)


def put_receipt(facts: Facts, act: Act) -> None:
    """One that comes again replaces itself, on whichever order it was."""
    given = act.fields["receipt"]
    key, receipt = plain(given["order"]), facts.get("name", f"receipt {given['id']}")
    if not all(_may_change(act, facts.get("order", each)) for each in (key, receipt.get("order", key))):
        return
    if "counts" in receipt:
        _tally(facts.get("order", receipt["order"]), receipt["line"], receipt.pop("counts"), -1)
    receipt["order"] = key
    if order := facts.get("order", key):
        counts = [_scaled(given.get(name, 0)) for name in ("accepted", "rejected")]
        receipt.update(line=given["line"], counts=counts)
        _tally(order, given["line"], counts, 1)


def _tally(order: Json, line: str, counts: list[int], sign: int) -> None:
    """What each line has had accepted and rejected. An order may have any number of receipts."""
    before = order.setdefault("received", {}).get(line, [0, 0])
    order["received"][line] = [total + sign * count for total, count in zip(before, counts, strict=True)]


def _scaled(quantity: object) -> int:
    """A whole number, so that taking a receipt off again is exact. One that is no quantity counts as none."""
    number = Decimal(str(quantity))
    return int(number.scaleb(_PLACES)) if number.is_finite() and number.adjusted() < _PLACES else 0


def _may_change(act: Act, agreed: Json) -> bool:
    return act.fields["actor"]["kind"] == "person" or agreed.get("source") == act.by


def set_grant(facts: Facts, act: Act) -> None:
    grant = act.fields["grant"]
    facts.get("grant", f"{grant['source']} {grant['currency']}").update(grant)


def is_granted(facts: Facts, share: Share) -> Iterator[str]:
    """An order or contract that no person made needs a grant, or a controller's or importer's word."""
    bill, claim = share.bill, share.claim
    if bill.get("imported") or "order_not_granted" in bill["waived"] or not facts.control("obligation"):
        return
    sources = {facts.get("order", plain(each)).get("source") for each in orders_of(claim)}
    if not (sources or bill["attested"]) and (contract := contract_of(facts, claim, share.vendor)):
        sources = {facts.get("contract", plain(contract["number"])).get("source")}
    for source in sorted(filter(None, sources)):
        name = f"{source} {claim['currency']}"
        grant, month = facts.get("grant", name), f"grant {name} {bill['day'][:7]}"
        share.uses.append((month, share.id, share.cash))
        if (
            claim["payable"] > grant.get("per_bill", -1)
            or facts.used(month) + share.cash > grant["per_month"]
        ):
            yield f"Its order or contract came from {source}, and no controller's grant covers that much."


def confirm_receipt(facts: Facts, act: Act) -> None:
    if order := facts.get("order", plain(act.fields["order"])):
        in_full = [(id, terms[0]) for id, terms in order["lines"].items()]
        for line, quantity in act.fields.get("quantities", in_full):
            order.setdefault("confirmed", {})[line] = _number(quantity)


def put_contract(facts: Facts, act: Act) -> None:
    given = act.fields["contract"]
    known = facts.get("contract", plain(given["number"]))
    if not known and act.fields["actor"]["kind"] != "person":
        known["source"] = act.by
    if not _may_change(act, known):
        return
    contracts = facts.get("contracts", given["vendor"]).setdefault("by_number", {})
    old = contracts.get(plain(given["number"]), {})
    if old.get("amount") != given["amount"]:
        add(old, "entered_by", act.by)
    contracts[plain(given["number"])] = (
        {"recurs": old.get("recurs")} | given | {"entered_by": old["entered_by"]}
    )
    known["vendor"] = given["vendor"]


def recurring_claim(facts: Facts, number: str, day: str) -> Json | None:
    """Of a contract that a bookkeeper said sends no invoices. Every term is the contract's."""
    vendor = facts.get("contract", plain(number)).get("vendor")
    contract = facts.get("contracts", vendor).get("by_number", {}).get(plain(number), {})
    if not contract.get("recurs"):
        return None
    first = max(str(_period_begins(contract, day)), contract["start"])
    terms = {"vendor": vendor, "currency": contract["currency"], "total": contract["amount"]}
    return terms | {"number": f"{number[:32]}-{first[:7]}", "issue_date": first, "contract": number}


def _number(value: object) -> str:
    return str(Decimal(str(value)).normalize())


def orders_of(claim: Json) -> list[str]:
    return [claim["order"]] if "order" in claim else claim.get("orders", [])


def credited(facts: Facts, vendor: str, claim: Json) -> int:
    return sum(facts.get("credits", f"{vendor} {quoted(claim.get('number'))}").get("amounts", {}).values())


def is_backed(facts: Facts, act: Act, share: Share) -> Iterator[str]:
    """For paying this much more of the bill, after all that has been paid before."""
    claim, is_attested = share.claim, share.bill["attested"]
    portions = {plain(each["order"]): each["amount"] for each in share.breakdown.get("portions", ())}
    if not share.bill["approvals"]:  # it is marked as paid, so only a stated split says what it uses up
        portions = dict(zip(map(plain, orders_of(claim)), claim.get("split", ()), strict=False))
    if (portions or "order" in claim) and all(facts.get("order", plain(each)) for each in orders_of(claim)):
        yield from _orders_back(facts, share, portions)
    elif not (is_attested or "order" in claim) and (contract := contract_of(facts, claim, share.vendor)):
        yield from contract_backs(facts, act, share, contract)
    elif not is_attested and facts.control("obligation"):
        yield "No order, contract or attestation by an owner of the spending backs it."


def _orders_back(facts: Facts, share: Share, portions: dict[str, int]) -> Iterator[str]:
    """Each order takes what it can of its portion. Whatever is left must have been attested."""
    bill, claim, left = share.bill, share.claim, share.cash
    kind = "waived" if {"awaiting_receipt", "over_order", "order_consumed"} & {*bill["waived"]} else "order"
    for key in map(plain, orders_of(claim)):
        order = facts.get("order", key)
        if order["vendor"] != share.vendor and facts.control("obligation"):
            yield "Its order was placed with another vendor."
        if order["currency"] != claim["currency"] and facts.control("amounts"):
            yield "Its order is in another currency."
        if (order["vendor"], order["currency"]) != (share.vendor, claim["currency"]):
            return
        share.ordered_by += order["entered_by"]
        was_closed = "closed" in order and order["closed"] < bill["seq"]
        if was_closed and facts.control("obligation") and not (bill["attested"] or "uses" in bill):
            yield "Its order had been closed before it came."
        unpaid = portions.get(key, 0) - facts.used_by(f"{kind} {key}", share.id)
        cash = max(0, min(left, _room_left(facts, share, key), unpaid if portions else left))
        left -= cash
        if not claim.get("prepayment"):
            share.uses.append(
                (f"{kind} {key}", share.id, max(0, cash - share.slack) if portions else share.cash)
            )
    share.uses.append((f"extras {share.id}", share.id, left))
    is_checked = facts.control("three_way_match") and (facts.control("obligation") or "" not in portions)
    if is_checked and left > max(0, bill.get("extras", 0) - facts.used(f"extras {share.id}")):
        yield f"With earlier payments, it exceeds what order {', '.join(orders_of(claim))} backs."


def _room_left(facts: Facts, share: Share, key: str) -> int:
    """Bills stay within what was received. With the prepayments, they stay within what was ordered."""
    order, rules, waived = facts.get("order", key), facts.control("three_way_match"), share.bill["waived"]
    if not rules or {"over_order", "order_consumed"} & {*waived}:
        return share.cash
    # What a person waived later cannot take the room of a bill that was there already.
    paid, advanced = f"order {key}", f"waived {key}"
    before = facts.used_by(paid, share.id) + facts.used_by(advanced, share.id)
    if rules.get("counts_down", True):
        earlier = {share.id, *share.claim["advanced"]}
        counted = [id for id in facts.users(advanced) if id in earlier or facts.used_by(paid, id)]
        before = facts.used(paid) + sum(facts.used_by(advanced, id) for id in counted)
    is_prepayment = share.claim.get("prepayment", False)
    prepaid = sum(
        max(0, facts.used(f"bill {id}") - credited(facts, share.vendor, facts.get("bill", id)["claims"][-1]))
        for id in {*order.get("prepayments", ()), *[share.id] * is_prepayment}
    )
    received = _room(order, rules, is_prepayment or "awaiting_receipt" in waived)
    return min(received, _room(order, rules, True) - prepaid) - before


def _room(order: Json, rules: Json, is_advance: bool) -> int:
    """The worth received, with rounding and tolerances if there is any."""
    delivered = dict.fromkeys(order["lines"], Decimal(0))
    for line, (accepted, rejected) in order.get("received", {}).items():
        delivered[line] = Decimal(accepted + (rejected if rules.get("pays_for_rejected") else 0)).scaleb(
            -_PLACES
        )
    exact = Decimal(0)
    for id, (quantity, price, tax_rate, is_service) in order["lines"].items():
        received = max(delivered[id], Decimal(order.get("confirmed", {}).get(id, 0)))
        in_full = is_advance or is_service or not rules.get("needs_receipt", True)
        count = Decimal(quantity) if in_full else min(Decimal(quantity), received)
        exact += count * Decimal(price) * (1 + Decimal(tax_rate) / 100)
    if not (worth := minor(exact, order["currency"])):
        return 0
    room: int = worth + rules.get("rounding_per_line", 1) * len(order["lines"])
    for kind in ("price", "quantity", "tax"):
        percent, amount = (Decimal(str(rules.get(f"{kind}_{unit}", 0))) for unit in ("percent", "amount"))
        limits = [int(worth * percent / 100)] if percent else []
        limits += [minor(amount, order["currency"])] if amount else []
        room += min(limits, default=0)
    return room


def contract_of(facts: Facts, claim: Json, vendor: str) -> Json | None:
    """The one cited; else the one in force for this amount; else the only one in force."""
    contracts: dict[str, Json] = facts.get("contracts", vendor).get("by_number", {})
    if claim.get("contract") == "none" or "orders" in claim or "prepayment" in claim:
        return None
    in_force = [each for each in contracts.values() if _covers(each, claim["day"])]
    fitting = [each for each in in_force if each["amount"] == claim["payable"]] or in_force
    return contracts.get(plain(claim.get("contract"))) or (fitting[0] if len(fitting) == 1 else None)


def _covers(contract: Json, day: str) -> bool:
    return bool(contract["start"] <= day <= contract.get("end", day))


def _period_begins(contract: Json, billed: str) -> date:
    start, day = date.fromisoformat(contract["start"]), date.fromisoformat(billed)
    elapsed = max(0, (day.year - start.year) * 12 + day.month - start.month - (day.day < min(start.day, 28)))
    year, month = divmod(start.month - 1 + elapsed - elapsed % contract.get("months", 1), 12)
    return date(start.year + year, month + 1, min(start.day, 28))


def contract_backs(facts: Facts, act: Act, share: Share, contract: Json) -> Iterator[str]:
    rules, waived, name = facts.control("contract_terms"), share.bill["waived"], contract["number"]
    if contract["currency"] != share.claim["currency"]:
        yield from ["Its contract is in another currency."] if facts.control("amounts") else []
        return
    begins = _period_begins(contract, share.claim["day"])
    period = f"contract {share.vendor} {plain(name)} {begins}"
    if "period_consumed" in waived:
        period += f" {share.id}"
    share.uses.append((period, share.id, share.cash))
    share.ordered_by += contract["entered_by"]
    if not (rules and share.cash):
        return
    days_ahead = (begins - date(1970, 1, 1)).days - act.time // DAY
    if not _covers(contract, share.claim["day"]):
        yield f"Contract {name} is not in force on the day billed."
    if facts.used_by(period, share.id) + share.cash > contract["amount"] and "over_contract" not in waived:
        yield f"Contract {name} is for less."
    if facts.is_used_by_another(period, share.id) and rules.get("once_per_period", True):
        yield f"Contract {name} has been paid for that period."
    if days_ahead > rules.get("advance_days", 31) and "period_not_begun" not in waived:
        yield f"Contract {name} has not reached that period."
