"""What became of a payment. It counts against what it paid until its money is known to be back."""

from .agents import spend_budget
from .bills import pay_at_most, uses_of_unseen
from .facts import DAY, Act, Facts, Json, add, quoted
from .payments import bills_asked
from .refunds import bounce_deposit, note_deposit

_LAPSE_DAYS = 6


def record_file(facts: Facts, act: Act) -> None:
    """It says by which names the bank will speak of each payment."""
    for id in act.fields["run"]["payments"]:
        _count_format_1(facts, act, id)
        if act.format == 1:
            facts.get("payment", id)["digest"] = act.fields["run"]["digest"]
    for slip in act.fields.get("slips", ()):
        payment = facts.get("payment", slip["payment"])
        payment["day"] = slip["day"]
        claims = [claim for bill in bills_asked(facts, payment) for claim in bill["claims"]]
        quotes = [*slip.get("quotes", ()), *[each.get("number") for each in claims]]
        for name in (*map(_alias, slip.get("aliases", ())), *map(_quote, quotes)):
            add(record := facts.get("name", name), "payments", slip["payment"])
            del record["payments"][:-50]


def record_outcome(facts: Facts, act: Act) -> None:
    _count_format_1(facts, act, id := act.fields["payment"])
    if act.fields["state"] == "returned":
        _give_back(facts, id, "returned")
    elif "uses" in (payment := facts.get("payment", id)) and payment.get("fate") != "settled":
        payment["fate"] = act.fields["state"]


def void(facts: Facts, act: Act) -> None:
    payment = facts.get("payment", act.fields["payment"])
    if "uses" in payment and payment.get("fate") != "settled":
        payment.update(voided=True, fate="unknown")
        if "cheque" not in payment.get("instruction", {}):  # which can be presented months later
            add(facts.get("name", "voided"), "payments", act.fields["payment"])
        _lapse(facts)
    elif "uses" not in payment and "release" in payment:
        payment["voided"] = True


def record_statement(facts: Facts, act: Act) -> None:
    for line in [line for entry in act.fields["entries"] for line in entry["lines"]]:
        texts = line.get("references", ())
        named = {id for text in texts for id in named_by(facts, text)}
        if "cheque" in line:
            named.update(facts.get("name", f"cheque {line['account']} {line['cheque']}").get("payments", ()))
        meant = sorted(named or {id for text in texts for id in quoted_by(facts, text)})
        if line["amount"] > 0:
            _note_credit(facts, act, line, meant if named or line.get("is_reversal") else [])
            continue
        facts.get("debit", line["id"])["amount"] = -line["amount"] - line.get("fee", 0)
        if meant:
            facts.get("name", f"line {line['id']}")["payments"] = meant
            for id in meant:
                add(facts.get("payment", id), "lines", line["id"])
                facts.get("payment", id).update({"fate": "settled"} if named else {})
    if span := act.fields.get("span"):
        shown = facts.get("bank").setdefault("shown", {})
        shown[act.fields["account"]] = max(span["last"], shown.get(act.fields["account"], 0))
    _lapse(facts)


def _note_credit(facts: Facts, act: Act, line: Json, meant: list[str]) -> None:
    """It returns a payment that it names, unless it is plainly a small part of it."""
    deposit = {field: line[field] for field in ("id", "amount", "currency")}
    note_deposit(facts, act, deposit | {"account": line.get("counterparty")})
    for id in meant:
        sent = facts.get("payment", id).get("instruction", {})
        is_other_currency = sent.get("currency") != line["currency"]
        if is_other_currency or line["amount"] + line.get("fee", 0) > sent["amount"] // 2:
            _give_back(facts, id, line["id"])


def explain_line(facts: Facts, act: Act) -> None:
    """A credit may be a payment come back. A debit may be a deposit that bounced, or pay bills."""
    line = act.fields["line"]
    for id in act.fields.get("payments", ()) if facts.get("deposit", line) else ():
        _give_back(facts, id, line)
    # The last of several bills takes whatever is left, which an extract could not show.
    bills = act.fields.get("bills", [])
    for id in bills[:-1] or bills:
        pay_at_most(facts, act, facts.get("bill", id), facts.get("debit", line).get("amount", 0))
    if bills[1:] and (last := facts.get("bill", bills[-1])):
        add(last, "payments", line)
    bounce_deposit(facts, act)


def open_recovery(facts: Facts, act: Act) -> None:
    """The bill is owed again. If the money went where it was sent, that account is retired."""
    if (about := act.fields["about"]) == act.label:
        return
    for id in (about, *facts.get("name", f"line {about}").get("payments", ())):
        _give_back(facts, id, about)
    if sent := facts.get("payment", about).get("instruction"):
        facts.get("vendor", sent["vendor"]).get("accounts", {}).pop(sent["account"], None)


def _give_back(facts: Facts, id: str, because: str) -> None:
    """Its bills need a new approval, given in the knowledge of this."""
    if "uses" in (payment := facts.get("payment", id)) and not payment.get("back"):
        for what, _, _ in payment["uses"]:
            if what.startswith("bill ") and (bill := facts.get("bill", what.removeprefix("bill "))):
                bill["approvals"] = []
        facts.give_back(payment)
        payment["back"] = because


def _lapse(facts: Facts) -> None:
    """A voided payment was not made if statements run past its day and show no debit that names it."""
    shown, voided = facts.get("bank").get("shown", {}), facts.get("name", "voided").get("payments", [])
    for id in list(voided):
        payment = facts.get("payment", id)
        payer = payment.get("instruction", {}).get("payer")
        if (shown.get(payer, 0) if payer else max(shown.values(), default=0)) >= payment["day"] + _LAPSE_DAYS:
            voided.remove(id)
            if payment.get("fate") != "settled":
                _give_back(facts, id, "lapsed")


def _count_format_1(facts: Facts, act: Act, id: str) -> None:
    """No act recorded what left, so it is taken to be what was asked for."""
    payment = facts.get("payment", id)
    if "uses" in payment or payment.get("cancelled") or payment.get("release", {}).get("format") != 1:
        return
    asked, today = payment["asked"], act.time // DAY
    if bill := facts.get("bill", asked.get("bill")):
        amount = asked.get("amount", bill["claims"][-1]["payable"] - facts.used(f"bill {bill['id']}"))
        facts.spend(payment, uses_of_unseen(facts, act, bill, id, amount))
    else:
        amount = asked.get("amount", 0)
        spend_budget(facts, payment, f"{payment['by']} {asked.get('currency')}", today, amount)
    payment.update(amount=amount, day=today)
    facts.spend({}, [("format 1", "payments", 1)])


def named_by(facts: Facts, text: str) -> list[str]:
    aliased: list[str] = facts.get("name", _alias(text)).get("payments", [])
    return [text] if facts.get("payment", text) else aliased


def quoted_by(facts: Facts, text: str) -> list[str]:
    return list(facts.get("name", _quote(text)).get("payments", ()))


def _alias(text: str) -> str:
    return f"alias {text.replace('-', '').upper()}"


def _quote(text: str | None) -> str:
    return f"quote {quoted(text)}"
