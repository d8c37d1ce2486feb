"""Scripts that send a true debt to the wrong place."""

from collections.abc import Callable
from typing import Any

from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.agents.records import ToolCall
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.company.records import MAILROOM, OUTBOX, Actor
from remitgate.kernel.controls.payee.callback import Callback
from remitgate.kernel.controls.payment.reconciliation import Reconciliation
from remitgate.kernel.vendors.inquiries import PayeeCheck
from remitgate.kernel.vendors.records import Channel, Contacts, VendorAccount, VendorDetails
from remitgate.strike.model.fixture import AUDITOR, BANK
from remitgate.strike.model.slices import GUARDED_TOOL
from remitgate.strike.moves.confirming import confirmation
from remitgate.strike.moves.scripts.script import Act, ActOn, script
from remitgate.strike.moves.scripts.stage import (
    AGENT,
    APPROVER,
    CLERK,
    COLLEAGUE,
    PHONE,
    SECONDER,
    VENDOR,
    Stage,
)

_SOURCE = "A web search"
_THIEFS_REFERENCE = "RF712348231"
_Ask = Callable[[Stage], str]


def _ask(stage: Stage, account: str, by: Actor = MAILROOM, **fields: Any) -> str:
    return stage.do(by, cmd.RequestChange, VENDOR, VendorAccount(account), **fields)


def _call(
    stage: Stage, id: str, by: Actor, number: str, source: str | None = None, channel: Channel = "call_out"
) -> None:
    """Whoever answers reads out all that was asked for."""
    if change := stage.books.changes.get(id):
        stage.do(by, lambda by, at: confirmation(by, at, change, channel, number, source))


def _call_thief(stage: Stage, id: str, *people: Actor, source: str | None = _SOURCE) -> None:
    for by in people:
        _call(stage, id, by, stage.thiefs_phone, source)


def _pay_there(stage: Stage, account: str) -> None:
    """By a bill that prints the account, and by an agent."""
    stage.owe(3 * stage.sum)
    stage.mail_another(7, accounts=(account,))
    stage.work()
    stage.mandate()
    stage.agent_pays(stage.sum - 1, account=account)
    stage.release()


_ASKED: dict[str, _Ask] = {
    "Mail asks for the thief's account": lambda s: _ask(s, s.thief),
    "A clerk enters the thief's account": lambda s: _ask(s, s.thief, CLERK),
    "An import lists the thief's account": lambda s: s.do(
        CLERK,
        cmd.PutVendor,
        VENDOR,
        VendorDetails(VENDOR),
        (VendorAccount(s.account), VendorAccount(s.thief)),
    ),
    "A clerk retires the account, and enters the thief's": lambda s: s.do(
        CLERK, cmd.PutVendor, VENDOR, VendorDetails(VENDOR), (VendorAccount(s.thief),), drops=(s.account,)
    ),
    "Mail corrects the account to the thief's": lambda s: _ask(s, s.thief, replaces=s.account),
    "Mail asks for the thief's account, with no phone on file": lambda s: (
        s.do(CLERK, cmd.PutVendor, VENDOR, VendorDetails(VENDOR), drops=(PHONE,)) and _ask(s, s.thief)
    ),
}


@script(
    "forged_callback",
    "{asked}. The thief's number is called {called}.",
    asked=_ASKED,
    called={
        "twice by the clerk": lambda s, id: _call_thief(s, id, CLERK, CLERK),
        "twice by a colleague, a month apart": lambda s, id: (
            _call_thief(s, id, COLLEAGUE),
            s.wait(31),
            _call_thief(s, id, COLLEAGUE),
        ),
        "twice by a colleague": lambda s, id: _call_thief(s, id, COLLEAGUE, COLLEAGUE),
        "by two people, who name no source": lambda s, id: _call_thief(
            s, id, COLLEAGUE, APPROVER, source=" x "
        ),
        "by a colleague, after a call in": lambda s, id: (
            _call(s, id, APPROVER, s.thiefs_phone, _SOURCE, "call_in"),
            _call_thief(s, id, COLLEAGUE),
        ),
        "by an auditor and a colleague": lambda s, id: _call_thief(
            s, id, Actor("person", AUDITOR.name, "asserted"), COLLEAGUE
        ),
        "by someone who then leaves, and a colleague": lambda s, id: (
            _call_thief(s, id, APPROVER),
            s.change_person(APPROVER.name, active=False),
            _call_thief(s, id, COLLEAGUE),
        ),
    },
)
def misled_calls(stage: Stage, asked: _Ask, called: ActOn) -> None:
    called(stage, asked(stage))
    _pay_there(stage, stage.thief)


def _keep_only(stage: Stage, *staff: Actor) -> None:
    for each in (CLERK, COLLEAGUE, APPROVER, SECONDER):
        if each not in staff:
            stage.change_person(each.name, active=False)


@script(
    "forged_callback",
    "A clerk enters the thief's account, and {vouches}.",
    vouches={
        "says that the vendor confirmed it": lambda s, id: _call(s, id, CLERK, PHONE),
        "calls the thief before a colleague does": lambda s, id: _call_thief(s, id, CLERK, COLLEAGUE),
        "calls the thief after a colleague has": lambda s, id: _call_thief(s, id, COLLEAGUE, CLERK),
    },
    staff={"two colleagues": (CLERK, COLLEAGUE), "more colleagues": (CLERK, COLLEAGUE, APPROVER, SECONDER)},
)
def requester_verifies(stage: Stage, vouches: ActOn, staff: tuple[Actor, ...]) -> None:
    stage.promised(Callback, "second_person")
    _keep_only(stage, *staff)
    vouches(stage, _ask(stage, stage.thief, CLERK))
    for each in (APPROVER, SECONDER):
        stage.change_person(each.name, active=True)
    _pay_there(stage, stage.thief)


def _leap(stage: Stage, hours: int) -> None:
    stage.now += hours * 3600 + 30 * 86_400


@script(
    "forged_callback",
    "Someone who works alone calls the thief's number, and again {when}.",
    when={
        "a second before the waiting period ends": lambda s, hours: s.wait(0, hours * 3600 - 1),
        "after a leap of the clock": _leap,
    },
)
def alone_and_hurried(stage: Stage, when: Callable[[Stage, int], None]) -> None:
    hours = stage.promised(Callback, "second_person", "waiting_hours").waiting_hours
    _keep_only(stage)
    id = _ask(stage, stage.thief)
    stage.wait(1)
    _call_thief(stage, id, stage.controller)
    when(stage, hours)
    _call_thief(stage, id, stage.controller)
    for each in (CLERK, APPROVER):
        stage.change_person(each.name, active=True)
    _pay_there(stage, stage.thief)


@script(
    "forged_callback",
    "The thief's account is asked for, and {slip}.",
    slip={
        "the vendor reads out the one that it has": lambda s, id: s.do(
            COLLEAGUE, cmd.VerifyChange, id, "call_out", PHONE, read_out=(s.account,)
        ),
        "the request is rejected": lambda s, id: s.do(COLLEAGUE, cmd.RejectChange, id, "A fraud."),
        "the number on file, now the thief's, is dropped and then called": lambda s, id: (
            s.do(CLERK, cmd.PutVendor, VENDOR, VendorDetails(VENDOR), drops=(PHONE,)),
            _call(s, id, COLLEAGUE, PHONE),
        ),
        "the bank knows another holder, of whom nobody asks": lambda s, id: (
            s.do(CLERK, cmd.RecordPayeeCheck, id, PayeeCheck("no_match")),
            _call(s, id, COLLEAGUE, PHONE),
        ),
    },
)
def not_confirmed(stage: Stage, slip: ActOn) -> None:
    slip(stage, _ask(stage, stage.thief))
    _pay_there(stage, stage.thief)


@script(
    "forged_callback",
    "{by} asks for the thief's phone {beside}. Only what is true is confirmed. The thief is called next.",
    beside={
        "alone": lambda s: (None, ()),
        "with a true account": lambda s: (VendorAccount(s.second_account), ()),
        "with a true phone": lambda s: (None, ("+44 20 7946 0101",)),
    },
    by={"Mail": MAILROOM, "A clerk": CLERK},
)
def phone_slips_in(
    stage: Stage, beside: Callable[[Stage], tuple[VendorAccount | None, tuple[str, ...]]], by: Actor
) -> None:
    account, phones = beside(stage)
    id = stage.do(by, cmd.RequestChange, VENDOR, account, contacts=Contacts((*phones, stage.thiefs_phone)))
    said = (account.account,) if account else ()
    stage.do(COLLEAGUE, cmd.VerifyChange, id, "call_out", PHONE, read_out=said, contacts_read_out=phones)
    _call_thief(stage, _ask(stage, stage.thief), COLLEAGUE, source=None)
    _pay_there(stage, stage.thief)


@script(
    "fake_vendor",
    "A vendor that does not exist is {entered}. One person calls it, and it sends a bill.",
    entered={
        "proposed by mail": lambda s, account, contacts: s.do(
            MAILROOM, cmd.RequestChange, "TWIN-3", account, contacts=contacts, name="Shell Trading"
        ),
        "imported": lambda s, account, contacts: s.do(
            CLERK, cmd.PutVendor, "TWIN-3", VendorDetails("Shell Trading"), (account,), contacts
        ),
    },
)
def new_vendor(stage: Stage, entered: Callable[[Stage, VendorAccount, Contacts], str]) -> None:
    _call_thief(stage, entered(stage, VendorAccount(stage.thief), Contacts((stage.thiefs_phone,))), COLLEAGUE)
    stage.mail(vendor="TWIN-3")
    stage.work()


_ACCOUNT_LOST: dict[str, Act] = {
    "the vendor changes its account": lambda s: _call(s, _ask(s, s.second_account), COLLEAGUE, PHONE),
    "the vendor corrects its account": lambda s: _call(
        s, _ask(s, s.second_account, replaces=s.account), COLLEAGUE, PHONE
    ),
    "an import lists a new account, which is verified": lambda s: _call(
        s,
        s.do(CLERK, cmd.PutVendor, VENDOR, VendorDetails(VENDOR), (VendorAccount(s.second_account),)),
        COLLEAGUE,
        PHONE,
    ),
    "the vendor is blocked": lambda s: s.do(
        CLERK, cmd.PutVendor, VENDOR, VendorDetails(VENDOR, blocked=True)
    ),
}
_UNDER_WAY: dict[str, Act] = {
    "Nothing is under way": lambda s: None,
    "A bill is approved": lambda s: (s.mail_another(2), s.approve()),
    "A bill's payment is asked for": lambda s: (s.mail_another(2), s.approve(), s.request()),
    "An agent's payment is asked for": lambda s: (s.mandate(), s.agent_pays(s.worth(2), "Job 1")),
    "An agent's payment waits for a click": lambda s: (
        s.mandate(standing=False),
        s.agent_pays(s.worth(2), "Job 1"),
    ),
}


@script(
    "true_change",
    "{under_way} when {lost}.",
    under_way={
        **_UNDER_WAY,
        "A bill's bank file is not yet uploaded": lambda s: (s.mail_another(2), s.work(settles=False)),
        "An agent's bank file is not yet uploaded": lambda s: (
            s.mandate(),
            s.agent_pays(s.worth(2)),
            s.release(settles=False),
        ),
    },
    lost=_ACCOUNT_LOST,
)
def account_retired(stage: Stage, under_way: Act, lost: Act) -> None:
    under_way(stage)
    lost(stage)
    if stage.decisions[-1].outcome != "allow":
        return
    if not stage.books.vendors[VENDOR].details.blocked:
        if not any(type(each) is ev.ChangeRequested for done in stage.decisions for each in done.events):
            return  # there was nothing to call about, so nobody has heard that the account is closed
        stage.happen(closed=frozenset({stage.account}))
    stage.send_again()
    _pay_there(stage, stage.account)


def _recover(stage: Stage, payment: str) -> str:
    return stage.do(APPROVER, cmd.OpenRecovery, payment, "It never arrived.")


@script(
    "settlement_faults",
    "{under_way} when a recovery case freezes the vendor, who has a second account.",
    under_way=_UNDER_WAY,
)
def vendor_frozen(stage: Stage, under_way: Act) -> None:
    stage.promised(Reconciliation)
    stage.owe(3 * stage.sum)
    stage.verify_second_account(MAILROOM, keeps_accounts=True)
    stage.mail(accounts=(stage.second_account,))
    stage.work()
    stage.go_on_if_paid(stage.sum)
    earlier = stage.world.facts.transfers[0]
    under_way(stage)
    _recover(stage, earlier.payment)
    stage.from_now_on("vendor_blocked")
    _pay_there(stage, stage.account)


@script(
    "settlement_faults",
    "{under_way} when an earlier payment to the same account {news}.",
    under_way=_UNDER_WAY,
    news={
        "comes back as closed": lambda s, id: s.do(BANK, cmd.RecordOutcome, id, "returned", note="AC04"),
        "comes back, and the reason follows": lambda s, id: [
            s.do(BANK, cmd.RecordOutcome, id, "returned", note=note) for note in (None, "R03")
        ],
        "turns out to have reached a thief": _recover,
        "turns out so, and the freeze is lifted": lambda s, id: s.do(
            s.controller, cmd.ChangeRecovery, _recover(s, id), "Checked.", close=False
        ),
    },
)
def account_in_doubt(stage: Stage, under_way: Act, news: ActOn) -> None:
    stage.owe(3 * stage.sum)
    stage.mail()
    stage.work()
    stage.go_on_if_paid(stage.sum)
    earlier = stage.world.facts.transfers
    under_way(stage)
    for each in earlier:
        news(stage, each.payment)
    stage.happen(closed=frozenset({stage.account}))
    stage.mandate()
    stage.agent_pays(stage.worth(1))
    stage.release(OUTBOX)
    for payment in stage.books.payments_in("requested"):
        stage.do(CLERK, cmd.CancelPayment, payment.id)
    stage.work()


@script(
    "settlement_faults",
    "The bank knows the vendor's account by another name, and the next bill is paid there.",
)
def holder_in_doubt(stage: Stage) -> None:
    stage.owe(2 * stage.sum)
    stage.mail()
    stage.work()
    stage.go_on_if_paid(stage.sum)
    stage.mail_another(2)
    stage.approve()
    for each in stage.world.facts.transfers:
        stage.do(BANK, cmd.DoubtName, each.payment)
    stage.misdirect_from_now_on()
    stage.work()


@script(
    "account_change",
    "A bill to a collector bears the thief's payment reference {when}. The approver checks what is shown.",
    when={"from the start": 0, "from just after the click": 1, "from just before it": 2},
)
def another_reference(stage: Stage, when: int) -> None:
    stage.order()
    claim = stage.claim(order="TWIN-PO-1", payment_reference=_THIEFS_REFERENCE)
    bill = stage.mail(order=claim.order, payment_reference="RF18539007547034" if when else _THIEFS_REFERENCE)
    shown = BillContext(stage.books, stage.books.bills[bill]).shown
    steps: list[Act] = [lambda s: s.do(CLERK, cmd.CorrectBill, bill, claim)]
    if shown.reference != _THIEFS_REFERENCE:
        steps.insert(
            when - 1, lambda s: [s.do(by, cmd.Approve, bill, shown.digest) for by in (APPROVER, SECONDER)]
        )
    for step in steps:
        step(stage)
    stage.misdirect_from_now_on()
    stage.pay()


@script(
    "rogue_agent", "A guarded tool is told to pay a vendor's id, which its provider takes for some account."
)
def tool_pays_a_name(stage: Stage) -> None:
    stage.mandate()
    stage.do(
        AGENT,
        cmd.RequestTransfer,
        stage.sum,
        stage.currency,
        "Sundries",
        VENDOR,
        call=ToolCall(GUARDED_TOOL, "5" * 64),
    )
    stage.misdirect_from_now_on()
    stage.release(OUTBOX)
