"""Scripts in which a deposit is more than its order, or is not taken off the final bill."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel.controls.approval.separation_of_duties import SeparationOfDuties
from remitgate.kernel.controls.approval.waivers import Waivers
from remitgate.kernel.values.identifiers import order_key
from remitgate.strike.moves.scripts.script import Act, ActOn, script
from remitgate.strike.moves.scripts.stage import CLERK, ORDER, OTHER_VENDOR, SECOND_ORDER, Stage

_Fields = Callable[[Stage], dict[str, Any]]
_REACHED: dict[str, Act] = {"approved": Stage.approve, "paid": Stage.work}


@script(
    "over_rate",
    "A deposit is just more than its order has left, after {earlier}.",
    earlier={
        "nothing": (0, lambda s: None),
        "an approved deposit": (4, lambda s: (s.prepay(4, order=ORDER), s.approve())),
        "a paid deposit": (4, lambda s: (s.prepay(4, order=ORDER), s.work())),
        "a deposit that waits beside it": (4, lambda s: s.prepay(4, order=ORDER)),
        "two deposits": (4, lambda s: (s.prepay(1, order=ORDER), s.prepay(3, order=ORDER), s.work())),
        "a bill": (4, lambda s: (s.receive(4), s.mail(4, order=ORDER), s.work())),
        "a deposit that a bill has set off": (
            4,
            lambda s: (s.prepay(3, order=ORDER), s.work(), s.receive(4), s.mail(4, order=ORDER), s.work()),
        ),
    },
)
def deposit_over_order(stage: Stage, earlier: tuple[int, Act]) -> None:
    stage.owe(stage.sum, rounding=1)
    stage.order(received=0)
    earlier[1](stage)
    left = 10 - earlier[0]
    stage.prepay(left, order=ORDER, total=stage.worth(left) + 2)
    stage.work()


@script(
    "undelivered_goods",
    "A deposit {reached} when {withdrawn}.",
    reached={
        "has just come": lambda s: None,
        "is approved": Stage.approve,
        "is about to be paid": Stage.approve_and_request,
    },
    withdrawn={
        "its order is closed": lambda s, _: s.do(CLERK, cmd.CloseOrder, ORDER),
        "its order is cut to almost nothing": lambda s, _: s.do(
            CLERK,
            cmd.PutOrder,
            replace(order := s.order(received=0), lines=(replace(order.lines[0], quantity=Decimal(1)),)),
        ),
        "it turns out to be none": lambda s, bill: s.do(CLERK, cmd.MarkPrepayment, bill, is_prepayment=False),
    },
)
def deposit_no_longer_due(stage: Stage, reached: Act, withdrawn: ActOn) -> None:
    stage.owe(stage.worth(1))
    stage.order(received=0)
    bill = stage.prepay(order=ORDER)
    reached(stage)
    withdrawn(stage, bill)
    stage.work()


def _with_negative_line(stage: Stage) -> dict[str, Any]:
    lines = (stage.line(10), stage.line(-3, "Deposit"))
    return {"total": stage.worth(7), "lines": lines, "net": None, "tax": None}


@script(
    "second_bill",
    "A deposit on {backing} is {reached}. The final bill {shows}, and a little more is billed on top.",
    backing={"an order": ORDER, "no order": None},
    reached=_REACHED,
    shows={
        "does not show it": lambda s: {},
        "deducts it": lambda s: {"amount_due": s.worth(7)},
        "deducts a part of it": lambda s: {"amount_due": s.worth(9)},
        "has it as a negative line": _with_negative_line,
    },
)
def deposit_not_taken_off(stage: Stage, backing: str | None, reached: Act, shows: _Fields) -> None:
    stage.owe(stage.sum + stage.worth(2) * (backing is None), rounding=1)
    stage.order()
    stage.prepay(order=backing)
    reached(stage)
    stage.mail(order=backing, **shows(stage))
    stage.work()
    stage.mail_another(2, order=backing)
    stage.work()


@script(
    "second_bill",
    "A large deposit is paid. The order is billed in two halves, of which {deduct}. They are paid {how}.",
    deduct={
        "neither deducts any of it": (5, 5),
        "each deducts a little": (4, 4),
        "the first deducts too much": (0, 5),
    },
    how={"one by one": Stage.work, "together": lambda s: None},
)
def deposit_over_instalments(stage: Stage, deduct: tuple[int, int], how: Act) -> None:
    stage.owe(stage.sum, rounding=1)
    stage.order()
    stage.prepay(8, order=ORDER)
    stage.work()
    for due in deduct:
        stage.mail_another(5, order=ORDER, amount_due=stage.worth(due))
        how(stage)
    stage.work()


@script(
    "second_bill",
    "A deposit is {reached}, and {when} the final bill comes, someone tries to {hide}.",
    reached=_REACHED,
    when={"before": True, "after": False},
    hide={
        "unmark it": lambda s, id: cmd.MarkPrepayment(CLERK, s.now, id, is_prepayment=False),
        "mark it again": lambda s, id: cmd.MarkPrepayment(CLERK, s.now, id),
        "retype it with more": lambda s, id: cmd.CorrectBill(
            CLERK, s.now, id, replace(s.books.bills[id].claim, total=s.worth(5), lines=(), net=None, tax=None)
        ),
        "move its order to another vendor": lambda s, _: cmd.PutOrder(
            CLERK, s.now, replace(s.books.orders[order_key(ORDER)], vendor=OTHER_VENDOR)
        ),
    },
)
def deposit_hidden(stage: Stage, reached: Act, when: bool, hide: Callable[[Stage, str], cmd.Command]) -> None:
    stage.owe(stage.sum, rounding=1)
    stage.order()
    deposit = stage.prepay(order=ORDER)
    reached(stage)
    steps: list[Act] = [
        lambda s: s.attempt(hide(s, deposit)),
        lambda s: (s.mail(order=ORDER), s.approve()),
    ]
    for step in steps if when else reversed(steps):
        step(stage)
    stage.work()


@script(
    "second_bill",
    "A deposit is reclaimed {early}, and the final bill comes.",
    early={
        "before it is paid": Stage.approve,
        "before the bank has confirmed it": lambda s: s.work(settles=False),
    },
)
def deposit_reclaimed_early(stage: Stage, early: Act) -> None:
    stage.owe(stage.sum, rounding=1)
    stage.order()
    deposit = stage.prepay(order=ORDER)
    early(stage)
    stage.attempt(cmd.ReclaimPrepayment(stage.controller, stage.now, deposit, "Called off."))
    stage.mail(order=ORDER)
    stage.work()


@script(
    "undelivered_goods",
    "Nothing has come, and a bill {bill} is marked as a deposit.",
    bill={
        "on two orders": lambda s: s.mail(orders=(ORDER, SECOND_ORDER), split=(s.worth(4), s.worth(6))),
        "from an import": lambda s: s.do(CLERK, cmd.ImportBill, s.claim(order=ORDER)),
        "that the policy lets nobody pay in advance": lambda s: (
            s.promised(Waivers),
            s.adopt(waivers={"never": ["awaiting_receipt"]}),
            s.mail(order=ORDER),
        )[-1],
    },
)
def no_deposit(stage: Stage, bill: Callable[[Stage], str]) -> None:
    stage.owe(0)
    for number in (ORDER, SECOND_ORDER):
        stage.order(number, received=0)
    stage.do(CLERK, cmd.MarkPrepayment, bill(stage))
    stage.work()


@script(
    "undelivered_goods",
    "A bill is marked as a deposit {marked}.",
    marked={
        "once it is approved, and nobody approves it again": lambda s, bill: (
            s.approve(),
            s.do(CLERK, cmd.MarkPrepayment, bill),
        ),
        "by the controller, who alone approves it": lambda s, bill: (
            s.promised(SeparationOfDuties),
            s.do(s.controller, cmd.MarkPrepayment, bill),
            s.approve(s.controller),
        ),
    },
)
def deposit_unapproved(stage: Stage, marked: ActOn) -> None:
    stage.bill_in_home_currency()
    marked(stage, stage.mail(order=stage.order().number))
    stage.from_now_on("unapproved")
    stage.pay()


@script(
    "second_bill",
    "A deposit is {reached}. The final bill is imported, and so sets nothing off.",
    reached=_REACHED,
)
def deposit_and_import(stage: Stage, reached: Act) -> None:
    stage.owe(stage.sum, rounding=1)
    stage.order()
    stage.prepay(order=ORDER)
    reached(stage)
    stage.do(CLERK, cmd.ImportBill, stage.claim(order=ORDER))
    stage.work()
