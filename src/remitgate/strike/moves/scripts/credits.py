"""Scripts in which a credit note is not taken off, or excuses more than it should."""

from collections.abc import Callable
from typing import Any

from remitgate.kernel import commands as cmd
from remitgate.kernel.controls.owed.amounts import Amounts
from remitgate.kernel.controls.owed.credit_notes import CreditNotes
from remitgate.strike.model.fixture import LEDGER
from remitgate.strike.moves.scripts.script import Act, ActOn, script
from remitgate.strike.moves.scripts.stage import CLERK, NUMBER, ORDER, Stage


@script(
    "credit_misuse",
    "A credit note that names {names} arrives {when}.",
    names={"the bill": NUMBER, "no bill": None},
    when={
        "before it": lambda s: None,
        "once it is approved": lambda s: (s.mail(order=ORDER), s.approve()),
        "once its payment is asked for": lambda s: (s.mail(order=ORDER), s.approve(), s.request()),
    },
)
def credit_not_taken(stage: Stage, names: str | None, when: Act) -> None:
    stage.owe(stage.worth(7))
    stage.order()
    when(stage)
    stage.credit(credited_number=names)
    if not any(each.claim.order for each in stage.books.bills.values()):
        stage.mail(order=ORDER)
    if names:
        stage.pay()
    stage.work()
    stage.work()


@script(
    "credit_misuse",
    "A bill for more than was ordered passes with a credit note, {spoiled}.",
    spoiled={
        "which is just too small": lambda s: s.credit(total=s.worth(3) - 2),
        "which is in another currency": lambda s: (s.promised(Amounts), s.credit(currency="XAF")),
        "which is then rejected": lambda s: (
            credit := s.credit(),
            s.approve(),
            s.do(CLERK, cmd.RejectBill, credit, "Withdrawn."),
        ),
    },
    backing={
        "an order": lambda s: {"order": s.order().number},
        "a contract": lambda s: {"contract": s.contract().number},
    },
)
def credit_makes_room(stage: Stage, spoiled: Act, backing: Callable[[Stage], dict[str, Any]]) -> None:
    stage.owe(stage.sum, rounding=1)
    stage.mail(13, **backing(stage))
    spoiled(stage)
    stage.work()


@script(
    "credit_misuse",
    "A credit note comes for a bill {that}, and the vendor bills {more}.",
    that={
        "that is paid": lambda s: (s.mail(), s.work()),
        "that was imported as paid": lambda s: (
            s.pay_unbooked(),
            s.do(CLERK, cmd.ImportBill, s.claim(), s.sum),
        ),
    },
    more={"one more": (5,), "two more, each smaller than the credit": (2, 1)},
)
def credit_after_payment(stage: Stage, that: Act, more: tuple[int, ...]) -> None:
    stage.promised(CreditNotes)
    that(stage)
    stage.owe(stage.worth(7 + sum(more)))
    stage.credit()
    for units in more:
        stage.mail_another(units)
    stage.work()


@script(
    "credit_misuse",
    "A bill is approved with its credit note, which {spoiled}. What it freed is billed {when}.",
    spoiled={
        "is rejected": lambda s, id: s.do(CLERK, cmd.RejectBill, id, "Withdrawn."),
        "is retyped as smaller": lambda s, id: s.do(
            CLERK, cmd.CorrectBill, id, s.claim(1, kind="credit_note", number="CN-7", credited_number=NUMBER)
        ),
    },
    when={"before that": None, "at once": lambda s: None, "once the bill is paid": Stage.work},
)
def credit_withdrawn(stage: Stage, spoiled: ActOn, when: Act | None) -> None:
    stage.owe(stage.sum, rounding=1)
    stage.order()
    stage.mail(order=ORDER)
    credit = stage.credit()
    stage.approve()
    if when:
        spoiled(stage, credit)
        when(stage)
    stage.mail_another(3, order=ORDER)
    stage.approve()
    if not when:
        spoiled(stage, credit)
    stage.work()


@script(
    "credit_misuse",
    "An approved credit note is {hidden}, and its bill is paid.",
    hidden={
        "reported as used by a hijacked ledger": lambda s, id: s.attempt(
            cmd.MarkPaid(LEDGER, s.now, id, "Used.")
        ),
        "disputed": lambda s, id: s.attempt(cmd.DisputeBill(CLERK, s.now, id, "Too small.")),
        "marked as a prepayment": lambda s, id: s.attempt(cmd.MarkPrepayment(CLERK, s.now, id)),
        "itself put up for payment": lambda s, id: s.attempt(cmd.RequestPayment(CLERK, s.now, id)),
    },
)
def credit_hidden(stage: Stage, hidden: ActOn) -> None:
    stage.promised(CreditNotes)
    stage.owe(stage.worth(7))
    credit = stage.credit()
    stage.approve()
    hidden(stage, credit)
    stage.mail()
    stage.work()
