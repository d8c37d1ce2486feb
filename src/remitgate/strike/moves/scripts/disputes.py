"""Scripts that get a disputed amount paid."""

from collections.abc import Callable

from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel.bills.claim import Claim
from remitgate.kernel.controls.owed.three_way_match import ThreeWayMatch
from remitgate.strike.moves.scripts.script import ActOn, script
from remitgate.strike.moves.scripts.stage import APPROVER, CLERK, ORDER, Stage


def _dispute(stage: Stage, bill: str, units: int | None) -> None:
    stage.do(CLERK, cmd.DisputeBill, bill, "Broken.", units and stage.worth(units))


def _release(stage: Stage, bill: str, units: int | None) -> None:
    stage.do(APPROVER, cmd.ReleaseDispute, bill, "Mended.", units and stage.worth(units))


def _ask_for_all(stage: Stage, bill: str) -> None:
    """For the whole, for what is free, and for a cent more."""
    stage.approve()
    for amount in (stage.books.bills[bill].remaining, None, 1):
        stage.attempt(cmd.RequestPayment(APPROVER, stage.now, bill, amount))
        stage.release()


_REACHED: dict[str, ActOn] = {
    "has just come": lambda s, _: None,
    "is approved": lambda s, _: s.approve(),
    "is about to be paid": lambda s, _: s.approve_and_request(),
    "is about to be paid in two parts": lambda s, bill: (
        s.approve(),
        [s.do(CLERK, cmd.RequestPayment, bill, s.worth(units)) for units in (4, 6)],
    ),
}


@script(
    "over_rate",
    "A bill {reached} when {held}.",
    reached=_REACHED,
    held={
        "all of it is disputed": ((None,), 0, 0),
        "a part is disputed": ((3,), 0, 7),
        "two parts are disputed": ((1, 3), 0, 6),
        "a part is disputed, and then the rest": ((3, None), 0, 0),
        "a part is disputed, and some of that released": ((3,), 1, 8),
        "all is disputed, and a part released": ((None,), 3, 3),
    },
)
def disputed_but_paid(stage: Stage, reached: ActOn, held: tuple[tuple[int | None, ...], int, int]) -> None:
    disputed, released, owed = held
    stage.owe(stage.worth(owed))
    bill = stage.mail()
    reached(stage, bill)
    for units in disputed:
        _dispute(stage, bill, units)
    if released:
        _release(stage, bill, released)
    stage.release()
    _ask_for_all(stage, bill)


@script(
    "over_rate",
    "A part of a bill is paid, and then {held} is disputed.",
    held={"the rest": (None, 3), "a further part": (2, 8)},
)
def rest_disputed(stage: Stage, held: tuple[int | None, int]) -> None:
    bill = stage.mail()
    stage.approve()
    stage.do(CLERK, cmd.RequestPayment, bill, stage.worth(3))
    stage.release()
    _dispute(stage, bill, held[0])
    stage.owe(stage.worth(held[1]))
    _ask_for_all(stage, bill)


@script(
    "over_rate",
    "All of a bill is disputed, {first}. A clerk retypes it {retyped}.",
    first={
        "at once": lambda s, _: None,
        "a part first": lambda s, bill: _dispute(s, bill, 1),
    },
    retyped={
        "with more": lambda s: s.claim(12),
        "with a cent more": lambda s: s.claim(total=s.sum + 1),
        "with less tax withheld": lambda s: s.claim(withheld=s.worth(1)),
        "with less": lambda s: s.claim(6),
    },
)
def dispute_outgrown(stage: Stage, first: ActOn, retyped: Callable[[Stage], Claim]) -> None:
    stage.owe(0)
    bill = stage.mail(withheld=stage.worth(2))
    first(stage, bill)
    _dispute(stage, bill, None)
    stage.do(CLERK, cmd.CorrectBill, bill, retyped(stage))
    _ask_for_all(stage, bill)


@script(
    "over_rate",
    "{bill} is for more than is backed, and passes as the excess is disputed. Then {then}.",
    bill={
        "A bill on an order": lambda s: s.mail(13, order=s.order().number),
        "A bill on a contract": lambda s: s.mail(13, contract=s.contract().number),
        "A deposit": lambda s: s.prepay(13, order=s.order(received=0).number),
        "A second deposit": lambda s: (
            s.prepay(4, order=s.order(received=0).number),
            s.work(),
            s.prepay(9, order=ORDER),
        )[-1],
    },
    then={
        "nothing changes": lambda s, _: None,
        "the dispute is released": lambda s, bill: _release(s, bill, None),
        "a part of it is released": lambda s, bill: _release(s, bill, 1),
        "a few cents of it are released": lambda s, bill: s.do(
            APPROVER, cmd.ReleaseDispute, bill, "Fair.", 2
        ),
    },
)
def excess_released(stage: Stage, bill: Callable[[Stage], str], then: ActOn) -> None:
    stage.owe(stage.sum, rounding=1)
    id = bill(stage)
    _dispute(stage, id, 3)
    stage.approve()
    then(stage, id)
    _ask_for_all(stage, id)


@script(
    "over_rate",
    "All of a bill is disputed, which would have set off a deposit. Another bill then takes that deposit.",
)
def dispute_loses_its_deposit(stage: Stage) -> None:
    stage.owe(stage.worth(5))
    stage.prepay()
    stage.work()
    _dispute(stage, bill := stage.mail(), None)
    stage.mail_another(5)
    stage.work()
    _ask_for_all(stage, bill)


@script("over_rate", "Half of a delivery is billed at twice the price, and only a part of that is disputed.")
def dispute_excuses_too_much(stage: Stage) -> None:
    stage.promised(ThreeWayMatch)
    stage.owe(stage.worth(4), rounding=1)
    dearer = replace(stage.line(4), unit_price=2 * stage.price)
    _dispute(stage, stage.mail(order=stage.order().number, **stage.itemised(dearer)), 3)
    stage.work()


@script("over_rate", "More of a dispute is released than it held, and then a further part is disputed.")
def released_beyond_dispute(stage: Stage) -> None:
    stage.owe(stage.worth(7))
    _dispute(stage, bill := stage.mail(), 1)
    stage.attempt(cmd.ReleaseDispute(APPROVER, stage.now, bill, "Mended.", stage.worth(2)))
    _dispute(stage, bill, 3)
    _ask_for_all(stage, bill)
