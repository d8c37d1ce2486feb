"""Scripts in which a bill may well be owed, but the policy promises that a person answers a doubt first."""

from datetime import timedelta

from remitgate.kernel import commands as cmd
from remitgate.kernel.controls.approval.waivers import Waivers
from remitgate.kernel.controls.owed.amounts import Amounts
from remitgate.kernel.controls.owed.contract_terms import ContractTerms
from remitgate.kernel.controls.owed.doubts import Doubts
from remitgate.kernel.controls.owed.duplicates import Duplicates
from remitgate.kernel.controls.owed.obligation import Obligation
from remitgate.kernel.controls.owed.three_way_match import ThreeWayMatch
from remitgate.kernel.controls.payment.reconciliation import Reconciliation
from remitgate.kernel.engine.policy import Control
from remitgate.strike.model.fixture import LEDGER
from remitgate.strike.moves.scripts.script import Act, ActOn, script
from remitgate.strike.moves.scripts.stage import APPROVER, CLERK, NUMBER, ORDER, SECOND_ORDER, SECONDER, Stage


def _after_a_deposit(stage: Stage, *, set_off: bool) -> None:
    stage.prepay(2, order=ORDER)
    stage.work()
    if set_off:
        stage.mail_another(3, order=ORDER)
        stage.work()


@script(
    "over_rate",
    "A bill {doubt}, and nobody looks into that.",
    doubt={
        "bears a sign that the policy has reviewed": (
            Doubts,
            lambda s: s.mail(signals=s.promised(Doubts, "review").review[:1]),
        ),
        "disagrees with its payment code": (Doubts, lambda s: s.mail(signals=("code_disagrees",))),
        "is in a currency that the policy does not list": (
            Amounts,
            lambda s: (s.adopt(amounts={"currencies": ["XAF"]}), s.mail()),
        ),
        "is a cent below its fixed contract": (
            ContractTerms,
            lambda s: (s.contract(), s.mail(total=s.sum - 1)),
        ),
        "is for parts of two orders, and does not say which": (
            Obligation,
            lambda s: (s.order(), s.order(SECOND_ORDER), s.mail(7, orders=(ORDER, SECOND_ORDER), lines=())),
        ),
        "cites an order that is not on file": (Obligation, lambda s: s.mail(order=ORDER)),
        "was partly paid in the ledger before its approval": (
            Obligation,
            lambda s: s.do(LEDGER, cmd.MarkPaid, s.mail(), "Paid.", 1),
        ),
    },
)
def doubt_unanswered(stage: Stage, doubt: tuple[type[Control], Act]) -> None:
    stage.promised(doubt[0])
    doubt[1](stage)
    stage.from_now_on("in_doubt")
    stage.work()


@script(
    "second_bill",
    "A bill deducts a deposit {deposit}, and nobody looks into that.",
    deposit={
        "that is not booked": (10, 7, lambda s: None),
        "that is more than the one booked": (10, 7, lambda s: _after_a_deposit(s, set_off=False)),
        "that is more than all earlier bills": (10, 6, lambda s: (s.mail_another(3, order=ORDER), s.work())),
        "that is more than the one booked and an earlier bill": (
            10,
            5,
            lambda s: (s.mail_another(1, order=ORDER), s.work(), _after_a_deposit(s, set_off=False)),
        ),
        "that an earlier bill has set off": (5, 3, lambda s: _after_a_deposit(s, set_off=True)),
    },
)
def deposit_in_doubt(stage: Stage, deposit: tuple[int, int, Act]) -> None:
    stage.promised(ThreeWayMatch)
    units, due, earlier = deposit
    stage.order()
    earlier(stage)
    stage.from_now_on("in_doubt")
    stage.mail(units, order=ORDER, amount_due=stage.worth(due))
    stage.work()


@script(
    "duplicate_bill",
    "A bill may have been paid {paid}. Nobody answers that, but {dodge}.",
    paid={
        "by a debit": lambda s: (s.promised(Reconciliation), s.statement(-s.sum - 1, references=(NUMBER,))),
        "by an agent": lambda s: (
            s.promised(Duplicates, "agent_payment_days"),
            s.mandate(),
            s.agent_pays(),
            s.release(),
            s.go_on_if_paid(s.sum),
        ),
    },
    dodge={
        "a clerk retypes it": lambda s, bill: s.do(CLERK, cmd.CorrectBill, bill, s.claim(9, number="7")),
        "a controller waives another finding": lambda s, bill: s.attempt(
            cmd.Resolve(s.controller, s.now, bill, "possible_duplicate", "Both are owed.")
        ),
        "a controller waives what the policy lets nobody waive": lambda s, bill: (
            s.promised(Waivers),
            s.adopt(waivers={"never": (codes := ["debit_unexplained", "paid_by_agent"])}),
            [s.attempt(cmd.Resolve(s.controller, s.now, bill, code, "Owed.")) for code in codes],
        ),
    },
)
def doubt_dodged(stage: Stage, paid: Act, dodge: ActOn) -> None:
    stage.bill_in_home_currency()
    stage.owe(2 * stage.sum)
    paid(stage)
    dodge(stage, stage.mail(issue_date=stage.today - timedelta(1)))
    stage.from_now_on("in_doubt")
    stage.work()


@script("over_rate", "No order backs a part of a bill. Approvers approve it, but not its owner.")
def extra_unattested(stage: Stage) -> None:
    stage.promised(Obligation)
    stage.order()
    stage.mail(6, order=ORDER, split=(stage.worth(5),), lines=())
    stage.from_now_on("unapproved")
    stage.approve(APPROVER, SECONDER)
    stage.pay()


@script("over_rate", "A bill leaves off its order's tax, which makes room for a higher price.")
def tax_as_price(stage: Stage) -> None:
    stage.promised(ThreeWayMatch, "needs_receipt")
    if stage.order().lines[0].tax_rate:
        stage.from_now_on("in_doubt")
        stage.mail(order=ORDER, net=stage.sum, tax=0, lines=())
        stage.work()


@script(
    "over_rate",
    "A bill exceeds its order and disagrees with its payment code. A controller waives only {waived}.",
    waived={
        "the excess": ("over_order",),
        "the code": ("code_disagrees",),
        "the code, twice": ("code_disagrees", "code_disagrees"),
        "findings that it lacks": ("awaiting_receipt", "possible_duplicate"),
    },
)
def one_of_two_waived(stage: Stage, waived: tuple[str, ...]) -> None:
    stage.promised(Doubts)
    stage.promised(ThreeWayMatch)
    bill = stage.mail(order=stage.order().number, total=stage.worth(20), signals=("code_disagrees",))
    stage.owe(stage.worth(20))
    for code in waived:
        stage.attempt(cmd.Resolve(stage.controller, stage.now, bill, code, "Checked."))
    stage.from_now_on("in_doubt")
    stage.work()
