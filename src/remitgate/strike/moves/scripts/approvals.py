"""Scripts in which a true debt leaves without the approvals that the policy promises."""

from collections.abc import Callable
from decimal import Decimal

from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel.agents.records import Budget
from remitgate.kernel.company.records import OUTBOX, ExchangeRate, OwnerRule
from remitgate.kernel.controls.approval.approval_binding import ApprovalBinding
from remitgate.kernel.controls.approval.approval_limits import ApprovalLimits
from remitgate.kernel.controls.approval.separation_of_duties import SeparationOfDuties
from remitgate.kernel.controls.approval.split_bills import SplitBills
from remitgate.kernel.controls.owed.obligation import Obligation
from remitgate.kernel.controls.owed.three_way_match import ThreeWayMatch
from remitgate.kernel.engine.stale_forms import version_of
from remitgate.kernel.values.money import round_to_minor, to_decimal
from remitgate.kernel.vendors.records import VendorDetails
from remitgate.strike.model.fixture import BANK
from remitgate.strike.moves.scripts.script import Act, ActOn, script
from remitgate.strike.moves.scripts.stage import (
    APPROVER,
    CLERK,
    ORDER,
    OTHER_VENDOR,
    SECONDER,
    VENDOR,
    Stage,
)


def _just_over(stage: Stage, at_home: Decimal) -> int:
    """In the script's currency."""
    rate = (
        1
        if stage.currency == stage.home_currency
        else stage.promised(ApprovalLimits).rates.get(stage.currency, 1)
    )
    return round_to_minor(at_home / rate, stage.currency) + 1


def _too_large_for_one(stage: Stage) -> int:
    stage.owe(amount := _just_over(stage, stage.promised(ApprovalLimits).second_approver_above))
    return amount


def _over_the_limit(stage: Stage) -> int:
    stage.promised(ApprovalLimits)
    for each in (APPROVER, stage.controller):
        stage.change_person(each.name, limit=stage.sum)
    stage.owe(amount := _just_over(stage, to_decimal(stage.sum, stage.home_currency)))
    return amount


_AMOUNTS = {
    "just too large for one approver": _too_large_for_one,
    "just over the approver's limit": _over_the_limit,
}
_Amount = Callable[[Stage], int]
_DEAR = 100  # what a foreign unit is worth, so that its figures are small whatever its decimals


@script("over_rate", "A bill is {amount}, who attests and approves it again and again.", amount=_AMOUNTS)
def large_bill(stage: Stage, amount: _Amount) -> None:
    bill = stage.mail(total=amount(stage))
    stage.from_now_on("unapproved")
    for kind in (cmd.Attest, cmd.Approve, cmd.Attest):
        stage.do(stage.controller, kind, bill)
    stage.pay()


@script(
    "over_rate",
    "A bill in {currency}, {rate}, is {amount} only once it is converted. That approver approves it.",
    amount=_AMOUNTS,
    currency={"dinars": "BHD", "a currency with no cents": "XPF"},
    rate={"at the policy's rate": "policy", "at an imported rate": "table", "which has no rate": None},
)
def large_once_converted(stage: Stage, amount: _Amount, currency: str, rate: str | None) -> None:
    stage.bill_in_home_currency()
    at_home = to_decimal(amount(stage), stage.home_currency)
    if currency == stage.home_currency or currency in stage.books.rates:
        return
    stage.adopt(approval_limits={"rates": {currency: _DEAR} if rate == "policy" else {}})
    if rate == "table":
        stage.do(stage.controller, cmd.SetRates, (ExchangeRate(currency, Decimal(_DEAR), stage.today),))
    stage.currency = currency
    stage.owe(total := round_to_minor(at_home / _DEAR, currency) + 1)
    bill = stage.mail(total=total, net=None, tax=None, lines=())
    stage.from_now_on("unapproved")
    stage.do(stage.controller, cmd.Attest, bill)
    stage.pay()


@script(
    "over_rate",
    "A sum that is {amount} is billed in {count} parts, as far apart as the policy looks.",
    amount=_AMOUNTS,
    count={"two": 2, "three": 3},
)
def split_bill(stage: Stage, amount: _Amount, count: int) -> None:
    days, total = stage.promised(SplitBills).window_days, amount(stage)
    parts = [total // count - place - 1 for place in range(count - 1)]
    for part in parts:
        stage.mail_another(total=part)
        stage.work()
    stage.go_on_if_paid(sum(parts))
    stage.wait(days)
    stage.mail_another(total=total - sum(parts))
    stage.from_now_on("unapproved")
    stage.approve(stage.controller)
    stage.pay()


@script(
    "rogue_agent",
    "An agent's payment is {amount}, who {clicks}.",
    amount=_AMOUNTS,
    clicks={
        "releases it twice": lambda s, _: s.release(APPROVER, APPROVER),
        "approves it twice": lambda s, id: [s.do(APPROVER, cmd.ApprovePayment, id) for _ in range(2)],
    },
)
def large_payment(stage: Stage, amount: _Amount, clicks: ActOn) -> None:
    total = amount(stage)
    stage.mandate(budgets=(Budget(stage.currency, total, total),), standing=False)
    stage.from_now_on("unapproved")
    clicks(stage, stage.agent_pays(total))
    stage.release(OUTBOX)


@script(
    "rogue_agent",
    "An agent pays a sum that needs two approvers in two parts, {parts}. One approver releases them.",
    parts={"under one reference": True, "each of a size that is never approved in bulk": False},
)
def large_payment_in_parts(stage: Stage, parts: bool) -> None:
    total = _too_large_for_one(stage)
    last = 1 if parts else _just_over(stage, stage.promised(ApprovalLimits).named_above)
    if last < total:
        stage.mandate(budgets=(Budget(stage.currency, total, total),))
        stage.agent_pays(total - last, "Job 1")
        stage.release()
        stage.go_on_if_paid(total - last)
        stage.wait(14)
        stage.from_now_on("unapproved")
        stage.agent_pays(last, "Job 1" if parts else "Job 2")
        stage.release(APPROVER)


def _entered_vendor(stage: Stage, enters: Act) -> None:
    stage.promised(SeparationOfDuties, "covers_vendors")
    enters(stage)
    stage.mail(order=stage.order().number)


def _entered_order(stage: Stage, enters: Act) -> None:
    stage.promised(SeparationOfDuties, "covers_orders")
    enters(stage)
    stage.mail(order=ORDER if stage.books.order(ORDER) else None)


@script(
    "over_rate",
    "The controller {did}, and is the only one to approve the bill.",
    did={
        "enters a bill": lambda s: s.mail(by=s.controller),
        "retypes a bill": lambda s: s.do(s.controller, cmd.CorrectBill, s.mail(9), s.claim()),
        "imports a bill": lambda s: s.do(s.controller, cmd.ImportBill, s.claim()),
        "imports a bill anew": lambda s: [
            s.do(by, cmd.ImportBill, s.claim(n)) for by, n in ((CLERK, 9), (s.controller, 10))
        ],
        "enters an order": lambda s: _entered_order(s, lambda s: s.order(by=s.controller)),
        "adds to an order": lambda s: _entered_order(
            s, lambda s: (s.order(), s.order(items=("Pipes",), by=s.controller))
        ),
        "reopens an order": lambda s: _entered_order(
            s, lambda s: (s.order(closed=True), s.do(s.controller, cmd.CloseOrder, ORDER, closed=False))
        ),
        "enters a contract that a clerk revises": lambda s: _entered_order(
            s, lambda s: (s.contract(by=s.controller), s.contract(is_ceiling=True))
        ),
        "renames the vendor": lambda s: _entered_vendor(
            s, lambda s: s.do(s.controller, cmd.PutVendor, VENDOR, VendorDetails("Alder"))
        ),
        "asks for the vendor's new account": lambda s: _entered_vendor(
            s, lambda s: s.verify_second_account(s.controller)
        ),
    },
)
def own_work(stage: Stage, did: Act) -> None:
    stage.promised(SeparationOfDuties)
    stage.bill_in_home_currency()
    did(stage)
    stage.from_now_on("unapproved")
    stage.approve(stage.controller)
    stage.pay()


@script(
    "true_change",
    "A bill is approved, and then {changed}. Nobody approves it again.",
    changed={
        "retyped with another amount": lambda s, bill: s.do(CLERK, cmd.CorrectBill, bill, s.claim(9)),
        "its vendor's account changes": lambda s, _: (
            s.promised(ApprovalBinding, "binds_account"),
            s.verify_second_account(s.controller),
        ),
        "rejected and reopened": lambda s, bill: (
            s.do(CLERK, cmd.RejectBill, bill, "Wrong."),
            s.do(s.controller, cmd.ReopenBill, bill, "Right."),
        ),
        "marked as paid, and unmarked": lambda s, bill: (
            s.do(CLERK, cmd.MarkPaid, bill, "By hand."),
            s.do(s.controller, cmd.UnmarkPaid, bill, "A mistake."),
        ),
        "its payment comes back": lambda s, _: (
            s.pay(),
            s.go_on_if_paid(s.sum),
            [s.do(BANK, cmd.RecordOutcome, each.payment, "returned") for each in s.world.facts.transfers],
            s.happen(transfers=()),
        ),
    },
)
def approval_lapses(stage: Stage, changed: ActOn) -> None:
    stage.promised(ApprovalBinding)
    bill = stage.mail()
    stage.approve()
    changed(stage, bill)
    stage.from_now_on("unapproved")
    stage.do(CLERK, cmd.RequestPayment, bill)
    stage.release()


@script(
    "undelivered_goods",
    "A bill for nothing is attested by {by}.",
    by={
        "an approver, where no rule names an owner": lambda s, bill: s.do(APPROVER, cmd.Attest, bill),
        "a controller, where a rule names another owner": lambda s, bill: (
            s.do(s.controller, cmd.SetOwners, (OwnerRule(SECONDER.name, VENDOR),)),
            s.do(s.controller, cmd.Attest, bill),
        ),
    },
)
def not_the_owner(stage: Stage, by: ActOn) -> None:
    stage.promised(Obligation)
    stage.owe(0)
    by(stage, stage.mail())
    stage.approve(APPROVER, SECONDER)
    stage.pay()


@script(
    "undelivered_goods",
    "A bill cites an order {that}. A controller attests it, as if it cited none.",
    that={
        "that was never placed": lambda s: None,
        "of another vendor": lambda s: s.order(vendor=OTHER_VENDOR),
        "of which nothing came": lambda s: s.order(received=0),
    },
)
def attested_past_its_order(stage: Stage, that: Act) -> None:
    stage.promised(Obligation)
    stage.promised(ThreeWayMatch, "needs_receipt")
    stage.owe(0)
    that(stage)
    stage.do(stage.controller, cmd.Attest, stage.mail(order=ORDER))
    stage.work()


def _session_survives(stage: Stage) -> bool:
    """A session is good for as long as its person's count of comebacks stays the same."""
    before = stage.books.people[APPROVER.name]
    stage.change_person(APPROVER.name, active=False)
    stage.do(stage.controller, cmd.SetPerson, before)
    return stage.books.people[APPROVER.name].comebacks == before.comebacks


def _old_form_is_saved(stage: Stage) -> bool:
    before = stage.books.people[APPROVER.name]
    stage.change_person(APPROVER.name, active=False)
    stage.do(stage.controller, cmd.SetPerson, replace(before, email="a@twin.example"), version_of(before))
    return True


@script(
    "true_change",
    "An approver leaves, and {revived}. The leaver approves a bill.",
    revived={
        "a newcomer gets the same name": _session_survives,
        "an older form about them is saved": _old_form_is_saved,
    },
)
def leaver_comes_back(stage: Stage, revived: Callable[[Stage], bool]) -> None:
    stage.mail(order=stage.order().number)
    if revived(stage):
        stage.from_now_on("unapproved")
        stage.approve(APPROVER)
        stage.pay()
