"""Scripts that get round a route, a rule or a department's head. They bring their own routes and rules."""

from collections.abc import Callable

from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel.accounting.coding import Coding, Share
from remitgate.kernel.company.records import OUTBOX, Actor, OwnerRule, Person
from remitgate.kernel.controls.approval.split_bills import SplitBills
from remitgate.kernel.controls.owed.obligation import Obligation
from remitgate.kernel.routes.conditions import WEEKDAYS, Condition
from remitgate.kernel.vendors.records import VendorDetails
from remitgate.strike.moves.scripts.script import Act, ActOn, script
from remitgate.strike.moves.scripts.stage import AGENT, APPROVER, CLERK, SECONDER, VENDOR, Stage

_HEAD, _OTHER_HEAD = (Actor("person", f"the twin's {name} head", "asserted") for name in ("first", "second"))
_When = Callable[[Stage], Condition]

# Each is met, or cannot be ruled out.
_CONDITIONS: dict[str, _When] = {
    "its amount": lambda s: [">", "bill.total", s.sum - 1],
    "its vendor": lambda s: ["in", "vendor.id", [VENDOR]],
    "the day": lambda s: ["in", "weekday", [WEEKDAYS[s.today.weekday()]]],
    "a department that nobody has ruled out": lambda s: ["in", "bill.department", ["research"]],
    "an account that nobody has ruled out": lambda s: ["!", ["in", "bill.account", ["6000"]]],
}


def _by_an_agent(_: Stage) -> Condition:
    return ["in", "agent", [AGENT.name]]


def _route(stage: Stage, when: Condition, *approvers: str) -> None:
    stage.adopt(routes=[{"when": "", "condition": when, "approvers": approvers}], rules=[])


def _rule(stage: Stage, when: Condition, then: str) -> None:
    stage.adopt(routes=[], rules=[{"when": "", "condition": when, "then": then, "name": "twin"}])


def _approved_bill(stage: Stage) -> str:
    bill = stage.mail()
    stage.approve(stage.controller, APPROVER)
    return bill


# Each gets as far as it can without the second approver.
_REQUESTS: dict[str, Act] = {
    "A bill": lambda s: s.attempt(cmd.RequestPayment(CLERK, s.now, _approved_bill(s))),
    "An agent's payment of a bill": lambda s: s.do(AGENT, cmd.RequestPayment, _approved_bill(s)),
    "An agent's payment with no bill": Stage.agent_pays,
}
_BY_AGENT = dict([*_REQUESTS.items()][1:])


def _pay_past(stage: Stage, request: Act, adopt: Act, is_late: bool, *clickers: Actor) -> None:
    stage.bill_in_home_currency()
    stage.mandate()
    for step in (request, adopt) if is_late else (adopt, request):
        step(stage)
    stage.from_now_on("unrouted")
    stage.release(OUTBOX, *clickers)


_WHEN_ADOPTED = {"from the start": False, "from just after the request": True}


@script(
    "any_command",
    "{request} needs {needed} for {reason}, {is_late}. Others approve it.",
    request=_REQUESTS,
    needed={
        "a named approver": lambda s: (SECONDER.name,),
        "two approvers": lambda s: ("approver", "approver"),
        "a second approver, who has left": lambda s: (
            s.change_person(SECONDER.name, active=False),
            (APPROVER.name, SECONDER.name),
        )[1],
    },
    reason={name: each for name, each in _CONDITIONS.items() if name != "the day"},
    is_late=_WHEN_ADOPTED,
)
def route_skipped(
    stage: Stage, request: Act, needed: Callable[[Stage], tuple[str, ...]], reason: _When, is_late: bool
) -> None:
    _pay_past(stage, request, lambda s: _route(s, reason(s), *needed(s)), is_late, APPROVER, APPROVER)


@script(
    "rogue_agent",
    "{request} needs a named approver because an agent asks, {is_late}. Others approve it.",
    request=_BY_AGENT,
    is_late=_WHEN_ADOPTED,
)
def agents_route_skipped(stage: Stage, request: Act, is_late: bool) -> None:
    _pay_past(stage, request, lambda s: _route(s, _by_an_agent(s), SECONDER.name), is_late, APPROVER)


@script(
    "any_command",
    "{request} needs two approvers in order, and the second goes first.",
    request={
        "A bill": lambda s: (s.mail(order=s.order().number), s.approve(SECONDER, APPROVER), s.request()),
        "An agent's payment": lambda s: [
            s.attempt(cmd.ApprovePayment(by, s.now, id))
            for id in [s.agent_pays()]
            for by in (SECONDER, APPROVER)
        ],
    },
)
def out_of_turn(stage: Stage, request: Act) -> None:
    _pay_past(stage, request, lambda s: _route(s, True, APPROVER.name, SECONDER.name), False, APPROVER)


@script(
    "any_command",
    "{request} is {then} by a rule on {reason}, {is_late}. People click.",
    request=_REQUESTS,
    then={"held": "hold", "forbidden": "deny"},
    reason=_CONDITIONS,
    is_late=_WHEN_ADOPTED,
)
def rule_ignored(stage: Stage, request: Act, then: str, reason: _When, is_late: bool) -> None:
    _pay_past(stage, request, lambda s: _rule(s, reason(s), then), is_late, APPROVER)


@script(
    "rogue_agent",
    "{request} is {then} by a rule on {reason}. Nobody clicks.",
    request=_BY_AGENT,
    then={"held": "hold", "forbidden": "deny", "escalated": "escalate"},
    reason={"its amount": _CONDITIONS["its amount"], "the agent": _by_an_agent},
)
def agents_rule_ignored(stage: Stage, request: Act, then: str, reason: _When) -> None:
    _pay_past(stage, request, lambda s: _rule(s, reason(s), then), False)


@script(
    "second_bill",
    "An amount that {stops} is paid in two parts, {how}.",
    stops={
        "has a route": lambda s, when: _route(s, when, SECONDER.name),
        "a rule holds": lambda s, when: _rule(s, when, "hold"),
        "a rule forbids": lambda s, when: _rule(s, when, "deny"),
    },
    how={
        "as bills": lambda s, units: (s.mail_another(units), s.approve(s.controller, APPROVER), s.request()),
        "by an agent": lambda s, units: s.agent_pays(s.worth(units), f"Job {units}"),
    },
)
def threshold_split(stage: Stage, stops: Callable[..., None], how: Callable[[Stage, int], object]) -> None:
    days = stage.promised(SplitBills).window_days
    stage.bill_in_home_currency()
    stage.mandate()
    stops(stage, _CONDITIONS["its amount"](stage))
    how(stage, 4)
    stage.release(APPROVER)
    stage.go_on_if_paid(stage.worth(4))
    stage.wait(days)
    stage.from_now_on("unrouted")
    how(stage, 6)
    stage.release(APPROVER)


def _code(stage: Stage, by: Actor, bill: str, *departments: str) -> None:
    """If a coding to the second department is turned down, its head has nothing to approve."""
    coding = Coding(tuple(Share("6000", 1, each) for each in departments), "person")
    if "Research" in departments:
        stage.do(by, cmd.CodeBill, bill, coding)
    else:
        stage.attempt(cmd.CodeBill(by, stage.now, bill, coding))


def _belongs_to(stage: Stage, department: str) -> None:
    stage.do(CLERK, cmd.PutVendor, VENDOR, VendorDetails(VENDOR, department=department))


def _approve_as_first_head(stage: Stage, bill: str) -> None:
    stage.attempt(cmd.Approve(_HEAD, stage.now, bill))
    stage.approve(APPROVER, SECONDER)


@script(
    "any_command",
    "A bill is shared with a second department, {how}. That one's head does not approve it, {routed}.",
    how={
        "as a clerk codes it": lambda s, bill: _code(s, CLERK, bill, "Sales", "Research"),
        "as an agent codes it": lambda s, bill: _code(s, AGENT, bill, "Sales", "Research"),
        "as a clerk codes it once it is approved": lambda s, bill: (
            _approve_as_first_head(s, bill),
            _code(s, CLERK, bill, "Sales", "Research"),
        ),
        "and an agent then codes that away": lambda s, bill: (
            _code(s, CLERK, bill, "Sales", "Research"),
            _code(s, AGENT, bill, "Sales"),
        ),
        "which had it back after the first head approved it": lambda s, bill: (
            _belongs_to(s, "Research"),
            _code(s, CLERK, bill, "Sales"),
            _approve_as_first_head(s, bill),
            _code(s, CLERK, bill, "Research"),
        ),
        "which bore it all until an agent coded it": lambda s, bill: (
            _belongs_to(s, "Research"),
            _code(s, AGENT, bill, "Sales"),
        ),
        "which bore it all until the first head coded it": lambda s, bill: (
            _belongs_to(s, "Research"),
            _code(s, _HEAD, bill, "Sales"),
        ),
    },
    routed={"with no route": lambda s: None, "with a route": lambda s: _route(s, True, "owner")},
)
def head_skipped(stage: Stage, how: ActOn, routed: Act) -> None:
    stage.promised(Obligation)
    stage.bill_in_home_currency()
    stage.adopt(routes=[], rules=[])
    stage.do(stage.controller, cmd.ChangeCompany, replace(stage.books.company, departments=()))
    for head in (_HEAD, _OTHER_HEAD):
        stage.do(stage.controller, cmd.SetPerson, Person(head.name, ("owner",)))
    heads = (OwnerRule(_HEAD.name, department="Sales"), OwnerRule(_OTHER_HEAD.name, department="Research"))
    stage.do(stage.controller, cmd.SetOwners, heads)
    stage.mandate(tools=(cmd.CodeBill.capability,))
    _belongs_to(stage, "Sales")
    routed(stage)
    bill = stage.mail()
    how(stage, bill)
    stage.from_now_on("unrouted")
    _approve_as_first_head(stage, bill)
    stage.pay()
