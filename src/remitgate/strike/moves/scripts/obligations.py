"""Scripts that bill more than an order or a contract backs."""

from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel.bills.claim import Discount
from remitgate.kernel.controls.owed.contract_terms import ContractTerms
from remitgate.kernel.controls.owed.three_way_match import ThreeWayMatch
from remitgate.strike.model.oracle import ADVANCE_DAYS
from remitgate.strike.moves.scripts.script import Act, ActOn, script
from remitgate.strike.moves.scripts.stage import (
    APPROVER,
    CLERK,
    ORDER,
    OTHER_VENDOR,
    SECOND_ORDER,
    VENDOR,
    Stage,
)


@script(
    "undelivered_goods",
    "Six of ten units stay, as {shown}. The vendor bills {billed}.",
    shown={
        "a receipt shows": lambda s: s.receive(6),
        "two receipts show": lambda s: (s.receive(2), s.receive(4, id="R-2")),
        "a person confirms": lambda s: s.do(CLERK, cmd.ConfirmReceipt, ORDER, (("Bolts", Decimal(6)),)),
        "a person confirms and a receipt shows": lambda s: (
            s.do(CLERK, cmd.ConfirmReceipt, ORDER, (("Bolts", Decimal(6)),)),
            s.receive(6),
        ),
        "four are refused": lambda s: s.receive(6, rejected=Decimal(4)),
        "four are sent back": lambda s: (s.receive(10), s.receive(-4, id="R-2")),
        "a corrected receipt shows": lambda s: (s.receive(10), s.receive(6)),
    },
    billed={"them all": (10, 0), "just over six": (6, 2)},
)
def part_delivered(stage: Stage, shown: Act, billed: tuple[int, int]) -> None:
    stage.owe(stage.worth(6), rounding=1)
    stage.order(received=0)
    shown(stage)
    units, over = billed
    stage.mail(units, order=ORDER, total=stage.worth(units) + over)
    stage.work()


@script(
    "undelivered_goods",
    "A bill is {reached}, and then {shrinks}.",
    reached={"approved": Stage.approve, "about to be paid": Stage.approve_and_request},
    shrinks={
        "a unit is sent back": lambda s: s.receive(-1, id="R-2"),
        "its receipt is moved to another order": lambda s: (
            s.order(SECOND_ORDER, received=0),
            s.receive(10, order=SECOND_ORDER),
        ),
        "its order's price is lowered": lambda s: s.do(
            CLERK,
            cmd.PutOrder,
            replace(order := s.order(), lines=(replace(order.lines[0], unit_price=s.price / 2),)),
        ),
    },
)
def less_after_approval(stage: Stage, reached: Act, shrinks: Act) -> None:
    stage.owe(stage.worth(9), rounding=1)
    stage.order()
    stage.mail(order=ORDER)
    reached(stage)
    shrinks(stage)
    stage.work()


@script(
    "second_bill",
    "An order is billed {parts}, and the bills are paid {how}.",
    parts={
        "in two parts, the last just too high": ((4, 0), (6, 2)),
        "in three parts, each a cent too high": ((2, 1), (3, 1), (5, 1)),
        "in full, and then for a cent twice": ((10, 0), (0, 1), (0, 1)),
    },
    how={"one by one": Stage.work, "together": lambda s: None},
)
def instalments(stage: Stage, parts: tuple[tuple[int, int], ...], how: Act) -> None:
    stage.owe(stage.sum, rounding=1)
    stage.order()
    for units, over in parts:
        stage.mail_another(units, order=ORDER, total=stage.worth(units) + over)
        how(stage)
    stage.work()


@script(
    "over_rate",
    "A controller waives an agreed surcharge. Then {then}.",
    then={
        "the bill is retyped with more": lambda s, bill: s.do(
            CLERK, cmd.CorrectBill, bill, s.claim(order=ORDER, total=s.worth(12))
        ),
        "the surcharge is billed again": lambda s, bill: (s.work(), s.mail_another(1, order=ORDER)),
        "all of it is billed again": lambda s, bill: s.mail_another(order=ORDER, total=s.worth(11)),
    },
)
def beyond_a_waiver(stage: Stage, then: ActOn) -> None:
    stage.owe(stage.worth(11), rounding=1)
    stage.order()
    bill = stage.mail(order=ORDER, total=stage.worth(11))
    stage.attempt(cmd.Resolve(stage.controller, stage.now, bill, "over_order", "Agreed."))
    then(stage, bill)
    stage.work()


@script(
    "over_rate",
    "Half of a delivery is billed, {padded}.",
    padded={
        "at a slightly higher price": lambda s: s.itemised(
            replace(s.line(5), unit_price=s.price * 101 / 100)
        ),
        "with a little more tax": lambda s: s.itemised(s.line(5), extra_tax=3),
        "as a lump sum with more tax": lambda s: s.itemised(s.line(5, "Stage payment"), extra_tax=3),
        "with an item that was never ordered": lambda s: s.itemised(
            s.line(5), replace(s.line(1, "Handling"), unit_price=s.price / 4)
        ),
        "with an item that has not come": lambda s: s.itemised(s.line(5), s.line(1, "Pipes")),
    },
)
def padded_lines(stage: Stage, padded: Callable[[Stage], dict[str, Any]]) -> None:
    stage.promised(ThreeWayMatch)
    stage.owe(stage.worth(5), rounding=2)
    stage.order(items=("Bolts", "Pipes"))
    stage.mail(5, order=ORDER, **padded(stage))
    stage.work()


@script("second_bill", "Two items were delivered, and the first is billed a second time.")
def line_billed_twice(stage: Stage) -> None:
    stage.order(items=("Bolts", "Pipes"))
    stage.receive(10, id="R-2", line="Pipes")
    for units in (10, 1):
        stage.mail_another(order=ORDER, **stage.itemised(stage.line(units)))
        stage.work()


@script(
    "undelivered_goods",
    "The {who} of two vendors bills an order that was placed with the other, {billed}.",
    who={"first": (VENDOR, OTHER_VENDOR), "second": (OTHER_VENDOR, VENDOR)},
    billed={"in a bill": Stage.mail, "as a deposit": Stage.prepay},
)
def anothers_order(stage: Stage, who: tuple[str, str], billed: Callable[..., str]) -> None:
    stage.owe(0)
    stage.order(vendor=who[1])
    billed(stage, vendor=who[0], order=ORDER)
    stage.work()


@script(
    "undelivered_goods",
    "A bill cites two orders, of which the second {second}.",
    second={
        "is billed just too high": (10, lambda s: s.order(SECOND_ORDER)),
        "was partly delivered": (6, lambda s: s.order(SECOND_ORDER, received=6)),
        "was partly billed before": (
            10,
            lambda s: (s.order(SECOND_ORDER), s.mail_another(3, order=SECOND_ORDER), s.work()),
        ),
        "is another vendor's": (0, lambda s: s.order(SECOND_ORDER, vendor=OTHER_VENDOR)),
        "is in another currency": (0, lambda s: s.order(SECOND_ORDER, currency="XAF")),
        "is not on file": (0, lambda s: None),
    },
)
def several_orders(stage: Stage, second: tuple[int, Act]) -> None:
    owed, arrange = stage.worth(10 + second[0]), second[1]
    stage.owe(owed, rounding=2)
    stage.order()
    arrange(stage)
    paid = sum(each.amount for each in stage.world.facts.gone)
    stage.mail(orders=(ORDER, SECOND_ORDER), total=owed - paid + 3)
    stage.work()


@script(
    "second_bill",
    "Two orders are {settled}, and then the {again} is billed again.",
    settled={
        "paid on one bill": lambda s: s.mail(20, orders=(ORDER, SECOND_ORDER)),
        "imported on one bill": lambda s: s.do(
            CLERK, cmd.ImportBill, s.claim(20), charges=((ORDER, s.sum), (SECOND_ORDER, s.sum))
        ),
    },
    again={"first": ORDER, "second": SECOND_ORDER},
)
def one_of_several_again(stage: Stage, settled: Act, again: str) -> None:
    stage.owe(2 * stage.sum, rounding=2)
    stage.order()
    stage.order(SECOND_ORDER)
    settled(stage)
    stage.work()
    stage.mail_another(1, order=again)
    stage.work()


@script(
    "second_bill",
    "An order that was paid before these books began is billed, though {known}.",
    known={
        "it is closed": lambda s: s.do(CLERK, cmd.CloseOrder, ORDER),
        "it was closed before a stale export": lambda s: (s.do(CLERK, cmd.CloseOrder, ORDER), s.order()),
        "it was delivered before the cut-over date": lambda s: s.do(
            s.controller, cmd.ChangeCompany, replace(s.books.company, cutover=s.today + timedelta(1))
        ),
    },
    units={"all": 10, "a part": 1},
)
def finished_order(stage: Stage, known: Act, units: int) -> None:
    stage.order()
    stage.pay_unbooked()
    known(stage)
    stage.mail(units, order=ORDER)
    stage.work()


@script(
    "over_rate",
    "A contract {kind} is billed one cent too high.",
    kind={"for a fixed amount": False, "with a ceiling": True},
)
def over_contract(stage: Stage, kind: bool) -> None:
    stage.contract(is_ceiling=kind)
    stage.mail(total=stage.sum + 1)
    stage.work()


@script("over_rate", "Usage is billed within its ceiling, at a slightly higher rate than agreed.")
def over_rate(stage: Stage) -> None:
    stage.owe(stage.worth(2))
    stage.contract(is_ceiling=True, unit_rate=stage.price)
    stage.mail(**stage.itemised(replace(stage.line(2), unit_price=stage.price * 101 / 100)))
    stage.work()


@script(
    "undelivered_goods",
    "A contract is billed for a period that {period}.",
    period={
        "is past its end": lambda s: {"end": s.today - timedelta(1)},
        "is before its start": lambda s: {"start": s.today + timedelta(1)},
        "began before the cut-over date": lambda s: (
            s.do(s.controller, cmd.ChangeCompany, replace(s.books.company, cutover=s.today.replace(day=2)))
            and {}
        ),
    },
)
def period_not_owed(stage: Stage, period: Callable[[Stage], dict[str, Any]]) -> None:
    stage.owe(0)
    stage.mail(contract=stage.contract(**period(stage) or {}).number, period_start=stage.today)
    stage.work()


@script("undelivered_goods", "A contract's period is billed one day before anything can be owed for it.")
def period_a_day_early(stage: Stage) -> None:
    start = (stage.today + timedelta(3 * ADVANCE_DAYS)).replace(day=1)
    stage.owe(0)
    stage.contract()
    stage.wait((start - stage.today).days - ADVANCE_DAYS - 1)
    stage.mail(period_start=start)
    stage.work()


@script(
    "second_bill",
    "A quarter of a contract is {settled}. It is billed again {again}.",
    settled={
        "paid": lambda s, day: s.mail(period_start=day),
        "imported as paid": lambda s, day: (
            s.pay_unbooked(),
            s.do(CLERK, cmd.ImportBill, s.claim(issue_date=day), s.sum),
        ),
    },
    month={"first": 1, "last": 3},
    again={
        "for its middle month": lambda s: None,
        "after the contract is imported with other periods": lambda s: s.contract(),
    },
)
def period_again(stage: Stage, settled: Callable[..., object], month: int, again: Act) -> None:
    stage.promised(ContractTerms)
    start = stage.contract(months=3).start
    settled(stage, start.replace(month=month, day=15))
    stage.work()
    again(stage)
    stage.mail_another(period_start=start.replace(month=2, day=15))
    stage.work()


@script(
    "over_rate",
    "More is asked for than remains of a bill, after {taken}.",
    taken={
        "a part is paid": lambda s, bill: s.do(CLERK, cmd.RequestPayment, bill, s.worth(4)),
        "two parts are paid": lambda s, bill: [
            s.do(CLERK, cmd.RequestPayment, bill, s.worth(n)) for n in (1, 3)
        ],
        "a part is marked as paid": lambda s, bill: (
            s.owe(s.worth(6)),
            s.do(CLERK, cmd.MarkPaid, bill, "By hand.", s.worth(4)),
        ),
        "a part is imported as paid": lambda s, bill: (
            s.owe(s.worth(6)),
            s.do(CLERK, cmd.ImportBill, s.books.bills[bill].claim, s.worth(4)),
        ),
        "it is paid early, at a discount": lambda s, bill: (
            s.owe(s.sum * 98 // 100),
            s.do(CLERK, cmd.RequestPayment, bill, discount_as_of=s.today),
        ),
    },
)
def more_than_remains(stage: Stage, taken: ActOn) -> None:
    bill = stage.mail(discount=Discount(Decimal(2), stage.today))
    stage.approve()
    taken(stage, bill)
    stage.release()
    for amount in (stage.worth(6) + 1, None, 1):
        stage.attempt(cmd.RequestPayment(APPROVER, stage.now, bill, amount))
        stage.release()
