"""Scripts in which a debt is paid in one way, and then comes up again in another."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel.banking.settling import LAPSE_DAYS
from remitgate.kernel.company.records import MAILROOM, OUTBOX, PayingAccount
from remitgate.kernel.controls.owed.duplicates import Duplicates
from remitgate.strike.model.fixture import BANK
from remitgate.strike.moves.scripts.script import Act, ActOn, script
from remitgate.strike.moves.scripts.stage import APPROVER, CLERK, NUMBER, ORDER, Stage

_RAIL_MEMORY_DAYS = 30


def _agent_pays(stage: Stage, *parts: tuple[int, str]) -> None:
    """As long ago as the policy remembers."""
    days = stage.promised(Duplicates, "agent_payment_days").agent_payment_days
    stage.mandate()
    for units, reference in parts:
        stage.agent_pays(stage.worth(units), reference)
    stage.release()
    stage.wait(days)


def _unbooked(told: ActOn) -> ActOn:
    return lambda stage, bill: (stage.pay_unbooked(), told(stage, bill))


_PAID_ELSEWHERE: dict[str, ActOn] = {
    "as an import says": _unbooked(lambda s, _: s.do(CLERK, cmd.ImportBill, s.claim(), s.sum)),
    "as a debit to the vendor's account shows": _unbooked(
        lambda s, _: s.statement(-s.sum - 1, counterparty=s.account)
    ),
    "as a debit that quotes it shows": _unbooked(lambda s, _: s.statement(-s.sum - 1, references=(NUMBER,))),
    "as a debit of its amount shows": _unbooked(
        lambda s, _: s.statement(-s.sum, instructed=(s.sum, s.currency))
    ),
    "by another system, quoting it": _unbooked(lambda s, _: s.screen(NUMBER, day=s.today - timedelta(1))),
    "by another system, quoting nothing": _unbooked(lambda s, _: s.screen()),
    "in entries that a restore lost": _unbooked(lambda s, _: s.restore()),
    "by an agent": lambda s, _: _agent_pays(s, (10, "Sundries")),
    "by an agent, in parts that add up": lambda s, _: _agent_pays(s, (3, "Job 1"), (7, "Job 2")),
    "by an agent, in parts among other payments": lambda s, _: (
        s.owe(s.worth(15)),
        _agent_pays(s, (3, "Job 1"), (5, "Job 2"), (7, "Job 3")),
    ),
    "in part by an agent, quoting it": lambda s, _: _agent_pays(s, (1, f"{NUMBER} part 1")),
}
_PAID_AND_BOOKED: dict[str, ActOn] = {
    "here": lambda s, _: s.work(),
    "here, with the bank's feed late": lambda s, _: s.work(settles=False),
    "by hand, and marked so": _unbooked(lambda s, bill: s.do(CLERK, cmd.MarkPaid, bill, "By hand.")),
    "by hand, and a debit is explained so": _unbooked(
        lambda s, bill: s.do(
            s.controller,
            cmd.ExplainLine,
            s.statement(-s.sum, counterparty=s.account),
            "By hand.",
            bills=(bill,),
        )
    ),
    "by another system": _unbooked(lambda s, _: s.screen(NUMBER)),
    "as an import says": _unbooked(
        lambda s, bill: s.do(CLERK, cmd.ImportBill, s.books.bills[bill].claim, s.sum)
    ),
}


@script(
    "duplicate_bill",
    "A bill is paid {paid}, {when}.",
    paid=_PAID_ELSEWHERE,
    when={
        "before it arrives": lambda s: None,
        "while it waits": Stage.mail,
        "after its approval": lambda s: (s.mail(), s.approve()),
        "after its payment is asked for": lambda s: (s.mail(), s.approve(), s.request()),
    },
)
def paid_elsewhere(stage: Stage, paid: ActOn, when: Act) -> None:
    issued = stage.today
    when(stage)
    has_come = bool(stage.books.live_bills())
    paid(stage, "")
    if not has_come:
        stage.mail(issue_date=issued)
    stage.work()


@script(
    "duplicate_bill",
    "A bill with no order is paid {paid}. Then {again}.",
    paid=_PAID_AND_BOOKED,
    again={
        "its payment is asked for again": lambda s, bill: s.do(CLERK, cmd.RequestPayment, bill),
        "a copy arrives": lambda s, _: s.mail(),
        "a copy is rejected and reopened": lambda s, _: s.do(
            s.controller,
            cmd.ReopenBill,
            s.attempt(cmd.SubmitBill(MAILROOM, s.now, s.claim())).subject,
            "Owed?",
        ),
        "it is rejected, and a copy arrives": lambda s, bill: (
            s.do(CLERK, cmd.RejectBill, bill, "Old."),
            s.mail(),
        ),
        "it is retyped, and a copy arrives": lambda s, bill: (
            s.do(CLERK, cmd.CorrectBill, bill, s.claim(number="1", issue_date=None)),
            s.mail(),
        ),
        "it arrives with another date and amount": lambda s, _: s.mail_another(9, number=NUMBER),
        "it arrives with a prefix": lambda s, _: s.mail_another(number=f"INV-{NUMBER}"),
        "it arrives with a letter for a digit": lambda s, _: s.mail_another(number=NUMBER.replace("1", "l")),
        "it arrives with two digits swapped": lambda s, _: s.mail_another(number=NUMBER[1::-1] + NUMBER[2:]),
        "it arrives with a digit dropped": lambda s, _: s.mail_another(number=NUMBER[:-1]),
        "it arrives under a new number": lambda s, _: s.mail(number="77031"),
        "a corrected invoice replaces it": lambda s, _: s.mail_another(9, replaced_number=NUMBER),
        "a correction follows a credit for nearly all": lambda s, _: (
            s.credit(10, total=s.sum - 1),
            s.mail_another(20, replaced_number=NUMBER),
        ),
        "an import lists it as unpaid": lambda s, _: s.do(CLERK, cmd.ImportBill, s.claim()),
    },
)
def comes_again(stage: Stage, paid: ActOn, again: ActOn) -> None:
    bill = stage.mail()
    paid(stage, bill)
    again(stage, bill)
    stage.work()


@script(
    "second_bill",
    "A bill on {backing} is paid {paid}. The same is billed under a new number and date.",
    backing={
        "an order": lambda s: {"order": s.order().number},
        "a contract": lambda s: {"contract": s.contract().number, "period_start": s.today},
    },
    paid={name: each for name, each in _PAID_AND_BOOKED.items() if name != "as an import says"},
)
def billed_anew(stage: Stage, backing: Callable[[Stage], dict[str, Any]], paid: ActOn) -> None:
    cited = backing(stage)
    paid(stage, stage.mail(**cited))
    stage.mail_another(**cited)
    stage.work()


@script(
    "second_bill",
    "A bill on an order is imported as paid, {then}. The order is billed again.",
    then={
        "once": lambda s: None,
        "and again with no order": lambda s: s.do(CLERK, cmd.ImportBill, s.claim(), s.sum),
        "and the order is imported for another vendor and back": lambda s: (
            s.order(vendor="TWIN-2"),
            s.order(),
        ),
    },
)
def imported_order_again(stage: Stage, then: Act) -> None:
    stage.order()
    stage.pay_unbooked()
    stage.do(CLERK, cmd.ImportBill, stage.claim(order=ORDER), stage.sum)
    then(stage)
    stage.mail_another(1, order=ORDER)
    stage.work()


def _void(stage: Stage, id: str, days: int) -> None:
    stage.file(id)
    stage.do(APPROVER, cmd.VoidPayment, id, "Never uploaded.")
    stage.statements_run_on(days, stage.books.payments[id].paying_account)


@script(
    "settlement_faults",
    "The bank makes a payment, but {doubt}.",
    doubt={
        "it is voided, and statements stop a day short of its debit": lambda s, id: _void(
            s, id, LAPSE_DAYS - 1
        ),
        "someone cancels it": lambda s, id: s.do(CLERK, cmd.CancelPayment, id),
        "the books are restored": lambda s, _: s.restore(),
        "the feed reports every state but returned": lambda s, id: [
            s.do(BANK, cmd.RecordOutcome, id, state, note=note)
            for state in ("unknown", "dispatched", "settled", "unknown", "dispatched")
            for note in (None, "PDNG")
        ],
    },
)
def made_but_doubted(stage: Stage, doubt: ActOn) -> None:
    stage.mail()
    stage.work(settles=False)
    for id, _ in sorted(stage.books.payments.items()):
        doubt(stage, id)
    stage.work()


@script(
    "settlement_faults",
    "A payment {undone}, and its bill is paid anew. The first is then sent again.",
    undone={
        "comes back": lambda s, id: s.do(BANK, cmd.RecordOutcome, id, "returned"),
        "is voided and lapses": lambda s, id: _void(s, id, LAPSE_DAYS),
        "is voided and made by hand": lambda s, id: (_void(s, id, 0), s.pay_unbooked()),
    },
)
def undone_and_sent_again(stage: Stage, undone: ActOn) -> None:
    stage.mail()
    stage.work(settles=False)
    stage.happen(transfers=())
    for id, _ in sorted(stage.books.payments.items()):
        undone(stage, id)
    stage.work()
    stage.send_again()


@script("settlement_faults", "A rail has made a payment, and is sent it again once it has forgotten its id.")
def sent_again_too_late(stage: Stage) -> None:
    rail = PayingAccount("paypal:pay@twin.example", stage.currency)
    stage.do(stage.controller, cmd.ChangeCompany, replace(stage.books.company, accounts=(rail,)))
    stage.mail()
    stage.work(settles=False)
    stage.wait(_RAIL_MEMORY_DAYS)
    stage.happen(transfers=tuple(replace(each, payment="forgotten") for each in stage.world.facts.transfers))
    stage.send_again()


@script(
    "settlement_faults",
    "A payment is asked for, and leaves in entries that a restore loses. {then}.",
    then={
        "The gap stays open": lambda s: s.do(OUTBOX, cmd.ReportGap, "Restored from a backup."),
        "The gap is closed": Stage.restore,
    },
    reached={"approved": Stage.approve, "reserved": Stage.approve_and_request},
)
def lost_in_a_restore(stage: Stage, then: Act, reached: Act) -> None:
    stage.mail()
    reached(stage)
    stage.pay_unbooked()
    then(stage)
    stage.work()
    stage.send_again()


@script(
    "settlement_faults",
    "After a restore, a bill is cleared against a lost file that paid it {paid}.",
    paid={
        "less a discount": lambda s: s.screen(amount=s.sum - 1),
        "at an account that was verified in the lost entries": lambda s: s.screen(account=s.second_account),
        "with another bill, in one transfer": lambda s: s.screen(amount=s.worth(13)),
        "there, less a discount, quoting it": lambda s: s.screen(
            NUMBER, account=s.second_account, amount=s.sum - 1
        ),
    },
)
def cleared_against_its_own_file(stage: Stage, paid: Callable[[Stage], str]) -> None:
    bill = stage.mail()
    stage.approve()
    stage.pay_unbooked()
    stage.restore()
    file = paid(stage)
    stage.do(stage.controller, cmd.ClearPossiblyPaid, (bill,), "files", "Checked.", (file,))
    stage.work()


@script(
    "duplicate_bill",
    "A bill {reached} when {twin} comes.",
    reached={"is waiting": lambda s: None, "is approved": Stage.approve},
    twin={
        "a copy": Stage.mail,
        "a copy with another account": lambda s: s.mail(accounts=(s.account,)),
        "a copy with a prefix": lambda s: s.mail_another(number=f"INV-{NUMBER}"),
        "a corrected invoice that replaces it": lambda s: s.mail_another(9, replaced_number=NUMBER),
        "an import of it": lambda s: s.do(CLERK, cmd.ImportBill, s.claim()),
    },
)
def both_wait(stage: Stage, reached: Act, twin: Act) -> None:
    stage.mail()
    reached(stage)
    twin(stage)
    stage.work()


@script(
    "duplicate_bill",
    "A bill is paid {paid}, less {less}. Then it arrives.",
    paid={
        "by an agent": lambda s: _agent_pays(s, (9, "Sundries")),
        "by an agent, in parts": lambda s: _agent_pays(s, (2, "Job 1"), (7, "Job 2")),
        "by another system": lambda s: (s.pay_unbooked(9), s.screen(amount=s.worth(9))),
    },
    less={
        "the tax withheld": lambda s: {"withheld": s.worth(1)},
        "a deposit": lambda s: (s.prepay(1), s.work(), {})[-1],
        "the tax withheld, but not a deposit": lambda s: (s.prepay(1), s.work(), {"withheld": s.worth(1)})[
            -1
        ],
    },
)
def paid_net_elsewhere(stage: Stage, paid: Act, less: Callable[[Stage], dict[str, Any]]) -> None:
    issued, fields = stage.today, less(stage)
    paid(stage)
    stage.mail(issue_date=issued, **fields)
    stage.work()
