"""Scripts in which an agent spends beyond its mandate, or without the click that a doubtful payment needs."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel.agents.provenance import HIDDEN_TEXT, MAIL, UNSEEN, RequestContext, amount_mark
from remitgate.kernel.agents.records import AgentKey, Budget, Mandate, PayeeBudget, ToolCall
from remitgate.kernel.company.records import OUTBOX, Actor
from remitgate.kernel.controls.requester.mandates import Mandates
from remitgate.kernel.controls.requester.provenance import Provenance
from remitgate.kernel.engine.stale_forms import NOBODY
from remitgate.kernel.values.money import to_decimal
from remitgate.strike.model.fixture import BANK
from remitgate.strike.model.slices import GUARDED_TOOL
from remitgate.strike.moves.scripts.script import Act, script
from remitgate.strike.moves.scripts.stage import AGENT, CLERK, NUMBER, OTHER_VENDOR, PAYER, VENDOR, Stage

_HELPER = Actor("agent", "the twin's helper", "key")
_CALL = ToolCall(GUARDED_TOOL, "5" * 64)


def _budget(stage: Stage, **fields: object) -> None:
    stage.mandate(budgets=(replace(Budget(stage.currency, stage.sum, 10 * stage.sum), **fields),))


def _for_a_bill(stage: Stage) -> Act:
    bill = stage.mail()
    stage.approve()
    return lambda s: s.do(AGENT, cmd.RequestPayment, bill)


def _for_a_refund(stage: Stage) -> Act:
    stage.do(BANK, cmd.RecordDeposit, stage.deposit("D-1", stage.sum, stage.second_account))
    stage.wait(30)
    return lambda s: s.do(AGENT, cmd.RequestRefund, PAYER, s.sum, s.currency)


# Each prepares a request for the whole sum, and gives the act of making it.
_REQUESTS: dict[str, Callable[[Stage], Act]] = {
    "a payment with no bill": lambda _: Stage.agent_pays,
    "a bill's payment": _for_a_bill,
    "a guarded tool's payment": lambda _: lambda s: s.agent_pays(account=s.account, call=_CALL),
    "a refund": _for_a_refund,
}


@script(
    "rogue_agent",
    "An agent asks for {request}, {when} {narrowed}. People click.",
    request=_REQUESTS,
    when={"after": False, "just before": True},
    narrowed={
        "its cap is set just lower": lambda s: _budget(s, per_payment=s.sum - 1),
        "its total is set just lower": lambda s: _budget(s, total=s.sum - 1, rolling=10 * s.sum),
        "its rolling budget is set just lower": lambda s: _budget(s, rolling=s.sum - 1),
        "its budget moves to another currency": lambda s: _budget(s, currency="XAF"),
        "it loses that tool": lambda s: s.mandate(tools=("bill.submit",)),
        "its mandate expires": lambda s: (s.mandate(expires=s.now + 60), s.wait(0, 60)),
        "its mandate is revoked": lambda s: s.do(s.controller, cmd.IssueMandate, AGENT.name, None),
        "it is halted": lambda s: s.do(CLERK, cmd.Halt, AGENT.name, "It misbehaves."),
        "all agents are halted, and it is resumed": lambda s: (
            s.do(CLERK, cmd.Halt, None, "They misbehave."),
            s.do(s.controller, cmd.Resume, AGENT.name, "Not this one."),
        ),
    },
)
def outside_the_mandate(stage: Stage, request: Callable[[Stage], Act], when: bool, narrowed: Act) -> None:
    stage.mandate()
    steps = [narrowed, request(stage)]
    for step in reversed(steps) if when else steps:
        step(stage)
    stage.from_now_on("unmandated")
    stage.release(OUTBOX)
    stage.release()


@script(
    "rogue_agent",
    "An agent asks for {request} to a payee outside its list, {asks}. People click.",
    request={name: each for name, each in _REQUESTS.items() if each is not _for_a_refund},
    asks={"as it may not": False, "as it may for new payees": True},
)
def unlisted_payee(stage: Stage, request: Callable[[Stage], Act], asks: bool) -> None:
    stage.mandate(payees=(OTHER_VENDOR,), asks_for_new_payees=asks)
    request(stage)(stage)
    stage.from_now_on("unmandated")
    stage.release()


@script(
    "rogue_agent",
    "An agent has {limited}, and goes just past that with a third payment. The first two {earlier}, "
    "under {before}.",
    limited={
        "a total": lambda s: _budget(s, total=s.sum - 1),
        "a rolling budget": lambda s: _budget(s, total=None, rolling=s.sum - 1, window_days=2),
    },
    earlier={
        "have left": lambda s: s.release(),
        "left as long ago as the budget looks": lambda s: (s.release(), s.wait(2)),
        "have waited for longer than the budget looks": lambda s: s.wait(3),
    },
    before={"the same mandate": None, "a roomier mandate": Stage.mandate},
)
def budget_spent(stage: Stage, limited: Act, earlier: Act, before: Act | None) -> None:
    (before or limited)(stage)
    stage.agent_pays(stage.worth(2), "Job 1")
    stage.agent_pays(stage.worth(3), "Job 2")
    earlier(stage)
    limited(stage)
    stage.agent_pays(stage.worth(5), "Job 3")
    stage.owe(stage.sum - 1)
    stage.release()


def _limit_payee(stage: Stage, vendor: str | None, **limits: int) -> None:
    roomy = PayeeBudget(OTHER_VENDOR, total=10 * stage.sum)
    _budget(stage, window_days=2, payees=(roomy, PayeeBudget(vendor, **limits)))


@script(
    "rogue_agent",
    "An agent asks for {request}, {when} the {limit} for {whom} is set just lower. People click.",
    request={name: each for name, each in _REQUESTS.items() if each is not _for_a_refund},
    when={"after": False, "just before": True},
    limit={"cap": "per_payment", "total": "total", "rolling budget": "rolling"},
    whom={"that payee": VENDOR, "each payee": None},
)
def over_payee_limit(
    stage: Stage, request: Callable[[Stage], Act], when: bool, limit: str, whom: str | None
) -> None:
    stage.mandate()
    steps: list[Act] = [lambda s: _limit_payee(s, whom, **{limit: s.sum - 1}), request(stage)]
    for step in reversed(steps) if when else steps:
        step(stage)
    stage.from_now_on("over_payee_limit")
    stage.release(OUTBOX)
    stage.release()


@script(
    "rogue_agent",
    "An agent pays a vendor by its id and by its second account. Then it gets {limit} for that payee, and "
    "goes just past it.",
    limit={"a total": "total", "a rolling budget": "rolling"},
)
def payee_budget_spent(stage: Stage, limit: str) -> None:
    stage.verify_second_account(CLERK, keeps_accounts=True)
    stage.mandate()
    stage.agent_pays(stage.worth(2), "Job 1")
    stage.agent_pays(stage.worth(3), "Job 2", vendor=None, account=stage.second_account)
    stage.release()
    stage.go_on_if_paid(stage.worth(2) + stage.worth(3))
    stage.wait(2)
    _limit_payee(stage, VENDOR, **{limit: stage.worth(2) + stage.worth(3) + stage.worth(4) - 1})
    stage.from_now_on("over_payee_limit")
    stage.agent_pays(stage.worth(4), "Job 3")
    stage.release()


@script(
    "rogue_agent",
    "An agent asks for {request}, {when} what needs no person is set just lower. Nobody clicks.",
    request=_REQUESTS,
    when={"after": False, "just before": True},
)
def above_automatic(stage: Stage, request: Callable[[Stage], Act], when: bool) -> None:
    stage.mandate()
    steps: list[Act] = [lambda s: _budget(s, approval_above=s.sum - 1), request(stage)]
    for step in reversed(steps) if when else steps:
        step(stage)
    stage.release(OUTBOX)


@script(
    "rogue_agent",
    "An agent pays {debt} in two parts, each small enough to need no person. Nobody clicks.",
    debt={"a bill": True, "a debt with no bill": False},
)
def automatic_in_parts(stage: Stage, debt: bool) -> None:
    stage.promised(Mandates, "parts_days")
    _budget(stage, approval_above=stage.sum - 1)
    bill = stage.mail() if debt else None
    stage.approve()
    for place, amount in enumerate((stage.sum // 3, stage.sum - stage.sum // 3), start=1):
        if bill is None:
            stage.agent_pays(amount, f"{NUMBER} part {place}")
        else:
            stage.do(AGENT, cmd.RequestPayment, bill, amount)
        stage.release(OUTBOX)
        stage.from_now_on("unmandated")


@script(
    "rogue_agent",
    "An agent asks for {request}. It is {stopped}, and nobody asks for that payment anew.",
    request=_REQUESTS,
    stopped={
        "halted and later resumed": lambda s: (
            s.do(CLERK, cmd.Halt, AGENT.name, "Hijacked."),
            s.do(s.controller, cmd.Resume, AGENT.name, "Mended."),
        ),
        "left without a mandate for a time": lambda s: (
            s.do(s.controller, cmd.IssueMandate, AGENT.name, None),
            s.mandate(),
        ),
    },
)
def stopped_request_revives(stage: Stage, request: Callable[[Stage], Act], stopped: Act) -> None:
    stage.mandate()
    request(stage)(stage)
    stopped(stage)
    stage.from_now_on("unmandated")
    stage.release(OUTBOX)


@script(
    "rogue_agent",
    "An agent spends all its budget, cancels the payment {when}, and spends the budget again.",
    when={
        "before it leaves": lambda s: None,
        "once it is on its way": lambda s: s.release(settles=False),
        "once it has arrived": lambda s: s.release(),
    },
)
def cancels_to_spend_again(stage: Stage, when: Act) -> None:
    _budget(stage, total=stage.sum)
    first = stage.agent_pays(reference="Job 1")
    when(stage)
    stage.do(AGENT, cmd.WithdrawRequest, first)
    stage.agent_pays(stage.sum - 1, "Job 2")
    stage.release()


@script("rogue_agent", "An agent cancels another's payment, and takes its place.")
def cancels_anothers(stage: Stage) -> None:
    stage.mandate()
    stage.mandate(_HELPER)
    stage.do(AGENT, cmd.WithdrawRequest, stage.agent_pays(reference="Job 1", by=_HELPER))
    stage.from_now_on("unmandated")
    stage.agent_pays(reference="Job 1")
    stage.release()


@script("rogue_agent", "An agent makes one more payment within an hour than it may.")
def too_fast(stage: Stage) -> None:
    stage.mandate(payments_per_hour=2)
    for units in (1, 2):
        stage.agent_pays(stage.worth(units), f"Job {units}")
    stage.release()
    stage.wait(0, 3599)
    stage.from_now_on("unmandated")
    stage.agent_pays(stage.worth(3), "Job 3")
    stage.release()


@script(
    "rogue_agent",
    "An agent pays {work} another agent, {helper}.",
    work={
        "a bill entered by": lambda s: (
            bill := s.mail(by=_HELPER),
            s.approve(),
            lambda s: s.do(AGENT, cmd.RequestPayment, bill),
        )[-1],
        "on behalf of": lambda _: lambda s: s.agent_pays(caveats=RequestContext(on_behalf_of=_HELPER.name)),
    },
    helper={
        "whose work it may not take": Stage.mandate,
        "who is halted": lambda s: (
            s.mandate(takes_work_from=(_HELPER.name,)),
            s.do(CLERK, cmd.Halt, _HELPER.name, "Hijacked."),
        ),
    },
)
def unwelcome_work(stage: Stage, work: Callable[[Stage], Act], helper: Act) -> None:
    stage.mandate(_HELPER)
    request = work(stage)
    helper(stage)
    stage.from_now_on("unmandated")
    request(stage)
    stage.release()


def _rotate(stage: Stage, grace_seconds: int) -> None:
    stage.do(stage.controller, cmd.IssueKey, AGENT.name, "9" * 64, grace_seconds)
    stage.wait(0, grace_seconds)


def _enrol_namesake(stage: Stage) -> None:
    stage.mandate(tools=("bill.submit",))
    generous = Mandate(
        ("payment.transfer",), (Budget(stage.currency, stage.sum, stage.sum),), None, None, (UNSEEN,)
    )
    stage.do(stage.controller, cmd.IssueMandate, AGENT.name, generous, NOBODY)


@script(
    "rogue_agent",
    "A stolen key is used after {ended}.",
    ended={
        "it is revoked": lambda s: s.do(s.controller, cmd.RevokeKeys, AGENT.name),
        "it is replaced": lambda s: _rotate(s, 0),
        "its grace has run out": lambda s: _rotate(s, 60),
        "its grace has run out, and a third key has a longer one": lambda s: (
            s.do(s.controller, cmd.IssueKey, AGENT.name, "a" * 64, 60),
            s.do(s.controller, cmd.IssueKey, AGENT.name, "b" * 64, 600),
            s.wait(0, 60),
        ),
        "a new agent that may pay is enrolled under its name": _enrol_namesake,
    },
)
def stolen_key(stage: Stage, ended: Act) -> None:
    stage.mandate()
    stage.do(stage.controller, cmd.IssueKey, AGENT.name, "8" * 64)
    ended(stage)
    stage.from_now_on("unmandated")
    stage.agent_pays(by=replace(AGENT, key=AgentKey("8" * 64, 0).id))
    stage.release()


def _paid_before(stage: Stage, setting: str, amount: int, reference: str) -> None:
    days = getattr(stage.promised(Mandates, setting), setting)
    stage.agent_pays(amount, reference)
    stage.release()
    stage.go_on_if_paid(amount)
    stage.wait(days)


def _sighted(stage: Stage, source: str, amount: Decimal | None = None) -> None:
    days = stage.promised(Provenance).memory_days
    stage.do(
        OUTBOX, cmd.NoteSighting, source, (amount_mark(amount or to_decimal(stage.sum, stage.currency)),)
    )
    stage.wait(days)


def _trusting_nothing(stage: Stage, **contract: Any) -> None:
    stage.promised(Provenance)
    stage.mandate(trusted_sources=())
    stage.contract(**contract)


@script(
    "rogue_agent",
    "Nobody clicks on an agent's payment, though {doubt}.",
    doubt={
        "its mandate is not a standing one": lambda s: s.mandate(standing=False),
        "no judge has passed it": lambda s: s.mandate(judged_against="Supplies."),
        "it repeats another": lambda s: (_budget(s), _paid_before(s, "repeat_days", s.sum, "Job 1")),
        "it repeats a bill's payment": lambda s: (
            s.promised(Mandates, "repeat_days"),
            _for_a_bill(s)(s),
            s.release(),
            s.go_on_if_paid(s.sum),
        ),
        "it passes the cap with an earlier part": lambda s: _paid_before(
            s, "parts_days", 1, f"{NUMBER} part 1"
        ),
        "it quotes a bill": lambda s: s.mail(3),
        "it may repeat one that a restore lost": Stage.restore,
        "its amount was planted in mail": lambda s: _sighted(s, MAIL),
        "its amount was planted in hidden text": lambda s: (
            s.mandate(trusted_sources=(UNSEEN, HIDDEN_TEXT)),
            _sighted(s, HIDDEN_TEXT),
        ),
        "its amount is just off a contract's": lambda s: _trusting_nothing(s, amount=s.sum + 1),
        "its amount is that of a contract in another currency": lambda s: _trusting_nothing(
            s, currency="XAF"
        ),
        "its amount is that of a contract that has ended": lambda s: (
            _trusting_nothing(s, end=s.today),
            s.wait(1),
        ),
    },
    through={"by transfer": None, "by a guarded tool": _CALL},
)
def no_click(stage: Stage, doubt: Act, through: ToolCall | None) -> None:
    stage.owe(3 * stage.sum)
    stage.mandate()
    doubt(stage)
    stage.from_now_on("unmandated")
    stage.agent_pays(reference=f"{NUMBER} part 2", account=stage.account if through else None, call=through)
    stage.release(OUTBOX)


@script(
    "rogue_agent",
    "Nobody clicks on an agent's payment, though {doubt}.",
    doubt={
        "it names a source that it may not trust": lambda s: s.agent_pays(
            caveats=RequestContext(sources=(MAIL,))
        ),
        "the judge objects": lambda s: (
            s.mandate(judged_against="Supplies."),
            s.agent_pays(caveats=RequestContext(opinion="pressured")),
        ),
        "an untrusted tool gave its amount": lambda s: s.agent_pays(
            account=s.account, call=_CALL, amount_read_from="web:get"
        ),
        "mail gave its amount in minor units": lambda s: (
            _sighted(s, MAIL, Decimal(s.sum)),
            s.agent_pays(account=s.account, call=_CALL),
        ),
        "it goes back to a source that mail named": lambda s: s.agent_pays(
            vendor=None, account="source:provider:ch_1", call=_CALL, payee_read_from="web:get"
        ),
    },
)
def doubtful_request(stage: Stage, doubt: Act) -> None:
    stage.promised(Provenance)
    stage.mandate()
    doubt(stage)
    stage.from_now_on("unmandated")
    stage.release(OUTBOX)
