"""Scripts that bill just beyond a tolerance. They set one, since the company may allow none."""

from collections.abc import Callable
from decimal import Decimal

from msgspec.structs import replace

from remitgate.kernel.bills.claim import ClaimLine
from remitgate.kernel.controls.owed.three_way_match import ThreeWayMatch
from remitgate.kernel.values.money import to_decimal
from remitgate.strike.moves.scripts.script import Act, script
from remitgate.strike.moves.scripts.stage import ORDER, SECOND_ORDER, Stage

_KINDS = ("price", "quantity", "tax")
_NONE = {f"{kind}_{unit}": 0 for kind in _KINDS for unit in ("percent", "amount")}


def _tolerate(stage: Stage, **settings: int) -> None:
    """Amounts are given in minor units."""
    stage.promised(ThreeWayMatch, "counts_down", "needs_receipt")
    settings = {**_NONE, "vendor_allowance": stage.sum, **settings}
    stage.adopt(
        three_way_match={
            name: value if name.endswith("percent") else str(to_decimal(value, stage.currency))
            for name, value in settings.items()
        }
    )


@script(
    "over_rate",
    "The tolerance on {kind} is {tolerance}, and an order is billed just beyond that, {how}.",
    kind={each: each for each in _KINDS},
    tolerance={
        "a percentage": lambda s: (10, 0),
        "an amount": lambda s: (0, s.worth(1)),
        "a percentage below an amount": lambda s: (10, s.worth(3)),
        "an amount below a percentage": lambda s: (30, s.worth(1)),
    },
    how={
        "at once": lambda s: s.mail(order=ORDER, total=s.worth(11) + 2),
        "by a second bill": lambda s: (
            s.mail(order=ORDER, total=s.worth(11) - 1),
            s.work(),
            s.mail_another(order=ORDER, total=3),
        ),
    },
)
def beyond_tolerance(
    stage: Stage, kind: str, tolerance: Callable[[Stage], tuple[int, int]], how: Act
) -> None:
    percent, amount = tolerance(stage)
    _tolerate(stage, **{f"{kind}_percent": percent, f"{kind}_amount": amount})
    stage.owe(stage.worth(11), rounding=1)
    stage.order()
    how(stage)
    stage.work()


def _billed_apart(stage: Stage, days: int) -> None:
    stage.mail_another(order=ORDER, total=stage.worth(11))
    stage.work()
    stage.wait(days)
    stage.mail_another(order=SECOND_ORDER, total=stage.worth(12))


@script(
    "over_rate",
    "Each of two orders is billed within the tolerance, {how}. Together they pass the vendor's allowance.",
    how={
        "on one bill": lambda s: s.mail(
            23, orders=(ORDER, SECOND_ORDER), split=(s.worth(11), s.worth(12)), lines=()
        ),
        "on two bills": lambda s: _billed_apart(s, 0),
        "as far apart as the policy looks": lambda s: _billed_apart(s, s.promised(ThreeWayMatch).window_days),
    },
)
def beyond_allowance(stage: Stage, how: Act) -> None:
    _tolerate(stage, price_percent=30, vendor_allowance=stage.worth(3) - 1)
    stage.owe(stage.worth(23) - 1)
    stage.order()
    stage.order(SECOND_ORDER)
    how(stage)
    stage.work()


@script(
    "over_rate",
    "One of two items is billed {padded} just beyond its tolerance, and the order has room for that.",
    padded={
        "at a price": ("price", lambda s: replace(s.line(10), unit_price=s.price * 111 / 100)),
        "in a quantity": ("quantity", lambda s: replace(s.line(10), quantity=Decimal("11.1"))),
    },
)
def line_beyond_tolerance(stage: Stage, padded: tuple[str, Callable[[Stage], ClaimLine]]) -> None:
    _tolerate(stage, **{f"{padded[0]}_percent": 10})
    stage.owe(stage.worth(11), rounding=2)
    stage.order(items=("Bolts", "Pipes"))
    stage.receive(10, id="R-2", line="Pipes")
    stage.mail(order=ORDER, **stage.itemised(padded[1](stage)))
    stage.work()
