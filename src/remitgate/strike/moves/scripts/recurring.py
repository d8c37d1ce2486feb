"""Scripts about bills that are made from a contract, such as rent."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from remitgate.kernel import commands as cmd
from remitgate.strike.moves.scripts.script import Act, script
from remitgate.strike.moves.scripts.stage import CLERK, CONTRACT, Stage


def _recurs(stage: Stage, **fields: Any) -> date:
    """Gives the first day of this month, from which it does."""
    first = stage.today.replace(day=1)
    stage.contract(**{"recurs": True, "recurs_from": first, **fields})
    return first


def _make_bill(stage: Stage, day: date) -> None:
    stage.attempt(cmd.BillPeriod(CLERK, stage.now, CONTRACT, day))


@script(
    "second_bill",
    "Rent is made from a contract, and an invoice {invoice} comes too. {first} first, and is {reached}.",
    invoice={
        "that names the month": lambda s, day: s.mail(period_start=day),
        "dated in the month before": lambda s, day: s.mail(issue_date=day - timedelta(5)),
        "dated in the month after": lambda s, day: s.mail(issue_date=day + timedelta(33)),
        "that fits neither of two contracts": lambda s, day: (
            s.contract(number="TWIN-K-2", amount=s.worth(1)),
            s.mail(9, issue_date=day),
        ),
    },
    first={"The rent is": True, "The invoice is": False},
    reached={"left waiting": lambda s: None, "approved": Stage.approve, "paid": Stage.work},
)
def rent_and_invoice(
    stage: Stage, invoice: Callable[[Stage, date], object], first: bool, reached: Act
) -> None:
    stage.wait(62)  # so that last month began after any cut-over date
    day = (stage.today.replace(day=1) - timedelta(1)).replace(day=1)
    stage.contract(recurs=True, recurs_from=day)
    steps: list[Act] = [lambda s: _make_bill(s, day), lambda s: invoice(s, day)]
    for step in steps if first else reversed(steps):
        step(stage)
        reached(stage)
    stage.work()


@script(
    "second_bill",
    "A month's rent is made from its contract and {then}. It is made again.",
    then={
        "paid": Stage.work,
        "paid, and the contract is imported anew": lambda s: (s.work(), _recurs(s)),
    },
)
def rent_twice(stage: Stage, then: Act) -> None:
    day = _recurs(stage)
    _make_bill(stage, day)
    then(stage)
    _make_bill(stage, day + timedelta(1))
    stage.work()


@script(
    "undelivered_goods",
    "Rent is made from a contract for a month {month}.",
    month={
        "before it began to recur": lambda s: _recurs(s) - timedelta(1),
        "before anyone said that it recurs": lambda s: (
            _recurs(s, recurs_from=None),
            s.today - timedelta(62),
        )[1],
        "that it no longer covers in full": lambda s: _recurs(s, end=s.today.replace(day=27)),
        "in which it does not recur": lambda s: _recurs(s, recurs=False),
        "in which its amount is only a ceiling": lambda s: (
            _recurs(s),
            s.contract(is_ceiling=True),
        )[0],
        "that is far ahead": lambda s: _recurs(s) + timedelta(100),
    },
)
def rent_not_due(stage: Stage, month: Callable[[Stage], date]) -> None:
    stage.owe(0)
    _make_bill(stage, month(stage))
    stage.work()
