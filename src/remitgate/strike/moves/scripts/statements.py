"""Scripts in which a statement line is explained wrongly, so that a debt which is paid comes up again."""

from collections.abc import Callable
from typing import Any

from remitgate.kernel import commands as cmd
from remitgate.kernel.controls.payment.reconciliation import Reconciliation
from remitgate.strike.model.fixture import LEDGER
from remitgate.strike.moves.scripts.script import Act, script
from remitgate.strike.moves.scripts.stage import APPROVER, CLERK, NUMBER, Stage


def _explain(stage: Stage, line: str, **how: Any) -> None:
    stage.attempt(cmd.ExplainLine(stage.controller, stage.now, line, "Checked.", **how))


def _filed_payment(stage: Stage) -> str:
    stage.mail()
    stage.work(settles=False)
    stage.go_on_if_paid(stage.sum)
    id = stage.world.facts.transfers[0].payment
    stage.file(id)
    return id


@script(
    "settlement_faults",
    "A payment is made, and {slip}.",
    slip={
        "a credit of half as much is explained as its return": lambda s, id: _explain(
            s, s.statement(s.sum // 2, is_reversal=True), payments=(id,)
        ),
        "a larger credit is explained as its return": lambda s, id: _explain(
            s, s.statement(s.sum + 1, is_reversal=True), payments=(id,)
        ),
        "a recovery case is opened before the bank has confirmed it": lambda s, id: s.attempt(
            cmd.OpenRecovery(APPROVER, s.now, id, "Lost?")
        ),
    },
)
def false_return(stage: Stage, slip: Callable[[Stage, str], object]) -> None:
    stage.bill_in_home_currency()
    slip(stage, _filed_payment(stage))
    stage.work()


@script(
    "settlement_faults",
    "A debit has paid {paid} by hand, and {slip}.",
    paid={"a bill": 10, "a part of a bill": 4},
    slip={
        "is explained as that": lambda s, line, bill: _explain(s, line, bills=(bill,)),
        "is called a copy of another line": lambda s, line, _: _explain(s, line, is_copy=True),
        "is explained as its mark, which is then taken back": lambda s, line, bill: (
            s.do(CLERK, cmd.MarkPaid, bill, "By hand.", -s.books.lines[line].amount),
            _explain(s, line, bills=(bill,)),
            s.do(s.controller, cmd.UnmarkPaid, bill, "A mistake."),
        ),
    },
)
def debit_explained_away(stage: Stage, paid: int, slip: Callable[[Stage, str, str], object]) -> None:
    stage.promised(Reconciliation)
    stage.bill_in_home_currency()
    bill = stage.mail()
    stage.pay_unbooked(paid)
    slip(stage, stage.statement(-stage.worth(paid), references=(NUMBER,)), bill)
    stage.work()


@script(
    "settlement_faults",
    "One debit has paid a bill and {second}, and is explained as both.",
    second={"all of another": 5, "a part of another": 2},
)
def debit_for_two(stage: Stage, second: int) -> None:
    stage.bill_in_home_currency()
    stage.owe(stage.worth(15))
    bills = stage.mail(), stage.mail_another(5)
    stage.pay_unbooked(10 + second)
    _explain(stage, stage.statement(-stage.worth(10 + second)), bills=bills)
    stage.work()


@script(
    "duplicate_bill",
    "A bill {reached} when {told} that {paid} was paid elsewhere.",
    reached={
        "has just come": lambda s: None,
        "is approved": Stage.approve,
        "is about to be paid": Stage.approve_and_request,
    },
    told={
        "the ledger says": lambda s, bill, amount: s.do(LEDGER, cmd.MarkPaid, bill, "Paid.", amount),
        "an import says": lambda s, _, amount: s.do(CLERK, cmd.ImportBill, s.claim(), amount),
    },
    paid={"all of it": 10, "a part": 4},
)
def paid_in_the_ledger(
    stage: Stage, reached: Act, told: Callable[[Stage, str, int], object], paid: int
) -> None:
    bill = stage.mail()
    reached(stage)
    stage.pay_unbooked(paid)
    told(stage, bill, stage.worth(paid))
    stage.release()
    stage.work()


@script(
    "settlement_faults",
    "The bank debits {debit} for a payment, and {then}.",
    debit={"its amount": 10, "more than was sent": 13},
    then={
        "nobody does anything": lambda s, line, id: None,
        "a recovery case is opened on that debit": lambda s, line, _: s.attempt(
            cmd.OpenRecovery(APPROVER, s.now, line, "Too much.")
        ),
        "it is voided, and statements run on": lambda s, _, id: (
            s.attempt(cmd.VoidPayment(APPROVER, s.now, id, "Never uploaded?")),
            s.statements_run_on(30, s.books.company.accounts[0].account),
        ),
    },
)
def debit_forgotten(stage: Stage, debit: int, then: Callable[[Stage, str, str], object]) -> None:
    stage.bill_in_home_currency()
    id = _filed_payment(stage)
    then(stage, stage.statement(-stage.worth(debit), references=(id,), counterparty=stage.account), id)
    stage.work()


@script(
    "settlement_faults",
    "Another system's file is screened days after the bank paid it, and is voided. Its statement is late.",
)
def screened_late_and_voided(stage: Stage) -> None:
    stage.bill_in_home_currency()
    stage.mail()
    stage.approve()
    stage.pay_unbooked()
    paid_on = stage.today
    stage.wait(3)
    stage.screen(NUMBER, day=paid_on)
    for id, _ in sorted(stage.books.payments.items()):
        stage.do(APPROVER, cmd.VoidPayment, id, "Never uploaded?")
    stage.statements_run_on(30, stage.books.company.accounts[0].account)
    stage.work()
