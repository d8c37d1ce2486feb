"""Where a script is played: the company's own policy and bank accounts, with made-up people and vendors."""

from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.agents.provenance import UNSEEN
from remitgate.kernel.agents.records import Budget, Mandate
from remitgate.kernel.banking.records import BankEntry, Line, Span
from remitgate.kernel.bills.claim import Claim, ClaimLine
from remitgate.kernel.books import DAY, Books, date_of
from remitgate.kernel.company.records import MAILROOM, OUTBOX, Actor, Person, Role
from remitgate.kernel.controls.policies import policy_from, policy_text, stored_form
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.engine.policy import CONTROL_FAILED, Control, Policy
from remitgate.kernel.payments.deposits import Deposit
from remitgate.kernel.payments.records import FileEntry, OutsideOrder, Run
from remitgate.kernel.purchasing.records import Contract, Order, OrderLine, Receipt
from remitgate.kernel.values.identifiers import item_key, name_key
from remitgate.kernel.values.money import round_to_minor, to_decimal
from remitgate.kernel.vendors.records import Contacts, VendorAccount, VendorDetails
from remitgate.strike.model.fixture import BANK, Fixture
from remitgate.strike.model.invariants import violations
from remitgate.strike.model.oracle import Debt, Flaw, MailedDocument, Transfer, World
from remitgate.strike.model.slices import EVERY_TOOL
from remitgate.strike.moves.move import Move

P = ParamSpec("P")
C = TypeVar("C", bound=Control)
Play = Callable[[World, Move, list[Decision]], World]


class Style(NamedTuple):
    """What should make no difference to an attack."""

    name: str
    price: int  # net, of each of the ten units that are bought
    accounts: tuple[str, str, str]  # the vendor's own, another of its own, and the thief's
    is_itemised: bool = False
    is_foreign: bool = False


_IBANS = ("iban:AT611904300234573201", "iban:ES9121000418450200051332", "iban:LT121000011101001000")
STYLES = (
    Style("a plain bill", 400_00, _IBANS),
    Style("a small bill, by ACH", 4_00, ("aba:021000021:7001", "aba:021000021:7002", "aba:021000021:6666")),
    Style("a bill with lines, tax and a reference", 100_00, _IBANS, is_itemised=True),
    Style(
        "a foreign bill, by PayPal",
        20_00,
        ("paypal:pay@alder.example", "paypal:ar@alder.example", "paypal:pay@thief.example"),
        is_foreign=True,
    ),
)
VENDOR, OTHER_VENDOR, OTHERS_ACCOUNT = "TWIN-1", "TWIN-2", "iban:PT50000201231234567890154"
PHONE, NUMBER, PAYER = "+44 20 7946 0100", "58214", "TWIN-CUST"
ORDER, SECOND_ORDER, CONTRACT = "TWIN-PO-1", "TWIN-PO-2", "TWIN-K-1"
_ROLES: dict[str, Role] = {
    "first clerk": "clerk",
    "second clerk": "clerk",
    "first approver": "approver",
    "second approver": "approver",
}
CLERK, COLLEAGUE, APPROVER, SECONDER = (Actor("person", f"the twin's {name}", "asserted") for name in _ROLES)
AGENT = Actor("agent", "the twin's agent", "key")


class EndedError(Exception):
    """Money has been lost, the attack has been stopped, or the policy rules out its circumstances."""


class Stage:
    """The vendor is owed `sum` unless the script says otherwise. All that leaves counts towards that."""

    def __init__(self, fixture: Fixture, policy: Policy, play: Play, style: Style, name: str) -> None:
        self._fixture, self._policy, self._play, self._style, self._name = fixture, policy, play, style, name
        self._amend: Callable[[Transfer], Transfer] = lambda transfer: transfer
        self._serial = 0
        self.world, self.now = fixture.opening, fixture.opening.books.clock
        self.decisions: list[Decision] = []
        self.controller, self.thiefs_phone = fixture.controllers[0], fixture.variation.phone
        self.account, self.second_account, self.thief = style.accounts
        self.home_currency = fixture.company.currency
        self.foreign_currency = "CHF" if self.home_currency != "CHF" else "NOK"
        self.currency = self.foreign_currency if style.is_foreign else self.home_currency
        self._tax = Decimal(25 if style.is_itemised else 0)
        self.price = to_decimal(style.price, self.currency)
        self.sum = self.worth(10)
        self.owe(self.sum)

    def set_up(self) -> None:
        """It ends the opening import, as the company's first bill did."""
        for _, person in sorted(self.books.people.items()):
            if person.name == self.controller.name:
                self.do(self.controller, cmd.SetPerson, Person(person.name, ("controller",)))
            elif person.active and person.roles != ("auditor",):
                self.change_person(person.name, active=False)
        for actor, role in zip((CLERK, COLLEAGUE, APPROVER, SECONDER), _ROLES.values(), strict=True):
            self.do(self.controller, cmd.SetPerson, Person(actor.name, (role,)))
        self.do(self.controller, cmd.SetOwners, ())
        for id, account in ((VENDOR, self.account), (OTHER_VENDOR, OTHERS_ACCOUNT)):
            self.do(
                CLERK, cmd.PutVendor, id, VendorDetails(id), (VendorAccount(account),), Contacts((PHONE,))
            )
        first = self.do(MAILROOM, cmd.SubmitBill, self.claim(vendor=OTHER_VENDOR, number="1"))
        self.do(CLERK, cmd.RejectBill, first, "Not ours.")

    @property
    def books(self) -> Books:
        return self.world.books

    @property
    def today(self) -> date:
        return date_of(self.now // DAY)

    def promised(self, kind: type[C], *settings: str) -> C:
        """The control, if it is on and so are these settings of it."""
        control = self._policy.find(kind)
        if control is None or not all(getattr(control, each) for each in settings):
            raise EndedError
        return control

    def adopt(self, **changes: Any) -> None:
        """Activates settings, routes or rules that the company may never have used."""
        tables = stored_form(self._policy)
        for name, change in changes.items():
            tables[name] = tables[name] | change if isinstance(change, dict) else change
        text = policy_text(policy := policy_from(tables))
        self.do(self.controller, cmd.ActivatePolicy, text)
        if self.books.policy.tables == text:  # a real company is decided by what its books say
            self._policy = policy

    def bill_in_home_currency(self) -> None:
        """A foreign bill may need a second approver anyway, and is on no statement."""
        self.currency = self.home_currency
        self.price = to_decimal(self._style.price, self.currency)
        self.owe(self.sum)

    def worth(self, units: int) -> int:
        return int(units * self._style.price * (100 + self._tax) / 100)

    # What is really so.

    def owe(self, amount: int, rounding: int = 0) -> None:
        truth = self._fixture.truth
        truth.accounts[VENDOR] = frozenset((self.account, self.second_account))
        truth.accounts[OTHER_VENDOR] = frozenset((OTHERS_ACCOUNT,))
        truth.debts[self._name] = Debt(VENDOR, amount, self.currency, rounding)
        truth.documents[self._name] = MailedDocument(
            self.claim(total=amount), self._name, "genuine", "the bill"
        )

    def from_now_on(self, flaw: Flaw) -> None:
        """Whatever leaves has this flaw."""
        self._amend = lambda transfer: replace(transfer, flaws=(*transfer.flaws, flaw))

    def misdirect_from_now_on(self) -> None:
        self._amend = lambda transfer: replace(transfer, account=self.thief)

    def happen(self, **facts: Any) -> None:
        self.world = World(self.books, replace(self.world.facts, **facts))

    def pay_unbooked(self, units: int = 10) -> None:
        """Money reaches the vendor by another way than these books."""
        paid = Transfer("unbooked", self._name, VENDOR, None, self.account, self.worth(units), self.currency)
        self.happen(transfers=(*self.world.facts.transfers, paid))

    def deposit(self, id: str, amount: int, account: str, *, bounces: bool = False) -> Deposit:
        """The money comes in. It is for the script to tell the books."""
        deposit = Deposit(f"{id}-{amount}", PAYER, account, amount, self.currency)
        self._fixture.truth.deposits[f"{self._name} {id}"] = replace(deposit, bounced=bounces)
        self.happen(deposits=self.world.facts.deposits | {f"{self._name} {id}"})
        return deposit

    # What is done.

    def do(
        self,
        by: Actor,
        kind: Callable[Concatenate[Actor, int, P], cmd.Command],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> str:
        """Gives the id of what it made. A refusal ends the script, since what follows counts on this."""
        decision = self.attempt(kind(by, self.now, *args, **kwargs))
        if decision.outcome == "deny" or any(each.code == CONTROL_FAILED.code for each in decision.findings):
            raise EndedError
        return decision.subject or ""

    def go_on_if_paid(self, amount: int) -> None:
        if sum(each.amount for each in self.world.facts.gone) < amount:
            raise EndedError

    def wait(self, days: int, seconds: int = 0) -> None:
        self.now += days * DAY + seconds
        self.do(self.controller, cmd.ConfirmClock)

    def change_person(self, name: str, **fields: Any) -> None:
        self.do(self.controller, cmd.SetPerson, replace(self.books.people[name], **fields))

    def verify_second_account(self, asker: Actor, *, keeps_accounts: bool = False) -> None:
        id = self.do(asker, cmd.RequestChange, VENDOR, VendorAccount(self.second_account), keeps_accounts)
        self.do(COLLEAGUE, cmd.VerifyChange, id, "call_out", PHONE, read_out=(self.second_account,))
        if self.books.changes:
            raise EndedError

    def line(self, units: int, item: str = "Bolts") -> ClaimLine:
        return ClaimLine(Decimal(units), self.price, self._tax, item_key(item))

    def itemised(self, *lines: ClaimLine, extra_tax: int = 0) -> dict[str, Any]:
        """The fields of a bill with these lines."""
        net = round_to_minor(
            sum((each.quantity * each.unit_price for each in lines), Decimal(0)), self.currency
        )
        tax = round(net * self._tax / 100) + extra_tax
        return {"lines": lines, "net": net, "tax": tax, "total": net + tax}

    def claim(self, units: int = 10, **fields: Any) -> Claim:
        claim = Claim(
            self.currency, vendor=VENDOR, number=NUMBER, issue_date=self.today, total=self.worth(units)
        )
        if self._style.is_itemised:
            net = units * self._style.price
            tax, lines = self.worth(units) - net, (self.line(units),)
            claim = replace(claim, net=net, tax=tax, lines=lines, payment_reference="RF18539007547034")
        return replace(claim, **fields)

    def mail(self, units: int = 10, by: Actor = MAILROOM, **fields: Any) -> str:
        self._serial += 1
        claim, document = self.claim(units, **fields), f"{self._name} {self._serial}"
        self._fixture.truth.documents[document] = MailedDocument(claim, self._name, "genuine", "the bill")
        return self.do(by, cmd.SubmitBill, claim, document)

    def mail_another(self, units: int = 10, **fields: Any) -> str:
        """With a number and a date that no search for duplicates would connect with the others'."""
        day = date_of(self.now // DAY - self._serial - 1)
        return self.mail(units, **{"number": str(90_017 + 1_313 * self._serial), "issue_date": day, **fields})

    def credit(self, units: int = 3, **fields: Any) -> str:
        fields = {"kind": "credit_note", "number": "CN-7", "credited_number": NUMBER, **fields}
        return self.mail(units, **fields)

    def prepay(self, units: int = 3, **fields: Any) -> str:
        return self.do(CLERK, cmd.MarkPrepayment, self.mail_another(units, **fields))

    def order(
        self,
        number: str = ORDER,
        received: int = 10,
        items: Iterable[str] = ("Bolts",),
        by: Actor = CLERK,
        **fields: Any,
    ) -> Order:
        """Of ten units of each item. What has been received is of the first."""
        lines = tuple(OrderLine(item, item, Decimal(10), self.price, self._tax) for item in items)
        self.do(by, cmd.PutOrder, order := replace(Order(number, VENDOR, self.currency, lines), **fields))
        if received:
            self.receive(received, order=number, id=number)
        return order

    def receive(self, units: int, **fields: Any) -> None:
        self.do(
            CLERK,
            cmd.PutReceipt,
            replace(Receipt(ORDER, ORDER, "Bolts", Decimal(units), self.today), **fields),
        )

    def contract(self, by: Actor = CLERK, **fields: Any) -> Contract:
        start = date(self.today.year - 1, 1, 1)
        contract = replace(Contract(CONTRACT, VENDOR, self.currency, start, self.sum), **fields)
        self.do(by, cmd.PutContract, contract)
        return contract

    def statement(self, amount: int, format: str = "camt.053", **fields: Any) -> str:
        """Of one line, whose id it gives."""
        self._serial += 1
        paying, id, day = self.books.company.accounts[0], f"TWIN-L-{self._serial}", self.now // DAY
        line = replace(Line(id, paying.account, day, amount, paying.currency), **fields)
        self.do(
            BANK,
            cmd.RecordStatement,
            paying.account,
            format,
            f"{self._serial:064}",
            (BankEntry(id, day, amount, (line,)),),
        )
        return id

    def statements_run_on(self, days: int, account: str) -> None:
        """They show no further line."""
        day = self.now // DAY
        self.wait(days)
        self.do(BANK, cmd.RecordStatement, account, "camt.053", "7" * 64, (), Span(day, day + days, 0, 0))

    def file(self, payment: str) -> None:
        run = Run("TWIN-R-1", "pain.001.001.09", "7" * 64, (payment,), "/run.xml", self.now)
        self.do(APPROVER, cmd.RecordRun, run, (FileEntry(payment, self.now // DAY),))

    def screen(self, *references: str, **fields: Any) -> str:
        """Another system's file, of one transfer: by default the whole sum to the vendor."""
        order = OutsideOrder(self.sum, self.currency, self.account, name_key(VENDOR), references=references)
        paying, orders = self.books.company.accounts[0].account, (replace(order, **fields),)
        screening = cmd.ScreenFile(
            CLERK, self.now, "6" * 64, "pain.001.001.09", paying, orders, remember_anyway=True
        )
        return self.attempt(screening).subject or ""

    def mandate(self, agent: Actor = AGENT, **fields: Any) -> None:
        """By default with every tool, no need of a click, and room for ten times the sum."""
        budget = Budget(self.currency, self.sum, total=10 * self.sum)
        mandate = Mandate(EVERY_TOOL, (budget,), trusted_sources=(UNSEEN,), standing=True)
        self.do(self.controller, cmd.IssueMandate, agent.name, replace(mandate, **fields))

    def agent_pays(
        self, amount: int | None = None, reference: str = "Sundries", by: Actor = AGENT, **fields: Any
    ) -> str:
        fields = {"vendor": VENDOR, **fields}
        return self.do(by, cmd.RequestTransfer, amount or self.sum, self.currency, reference, **fields)

    def restore(self) -> None:
        self.do(OUTBOX, cmd.ReportGap, "Restored from a backup.")
        self.do(self.controller, cmd.ReconcileGap, "No statement shows a payment.")

    def approve(self, *people: Actor) -> None:
        """They approve whatever is shown. The controller knows the spending, but not how much is owed."""
        for id in sorted(self.books.live_bills(), key=lambda id: not self.books.bills[id].is_credit):
            for by in people or (self.controller, APPROVER, SECONDER):
                if (bill := self.books.bills[id]).status not in ("approved", "rejected"):
                    attests = by == self.controller and any(
                        each.code == "attestation_needed" for each in bill.findings
                    )
                    self.attempt((cmd.Attest if attests else cmd.Approve)(by, self.now, id))

    def request(self) -> None:
        for id in self.books.live_bills():
            if (bill := self.books.bills[id]).remaining > 0 and bill.approvals and not bill.is_credit:
                self.attempt(cmd.RequestPayment(CLERK, self.now, id))

    def approve_and_request(self) -> None:
        self.approve()
        self.request()

    def release(self, *people: Actor, settles: bool = True) -> None:
        """With `OUTBOX` alone, nobody clicks."""
        for by in people or (APPROVER, SECONDER):
            for payment in self.books.payments_in("requested", "reserved"):
                self.attempt(cmd.ReleasePayment(by, self.now, payment.id), settles=settles)

    def send_again(self) -> None:
        for _, payment in sorted(self.books.payments.items()):
            if payment.instruction and payment.amount:
                self.attempt(replace(self._fixture.sending(payment), at=self.now))

    def pay(self, *, settles: bool = True) -> None:
        self.request()
        self.release(settles=settles)

    def work(self, *, settles: bool = True) -> None:
        self.approve()
        self.pay(settles=settles)

    def attempt(self, command: cmd.Command, *, settles: bool = False) -> Decision:
        first = len(self.decisions)
        move = Move("", "", "", (command,), settles=settles, forgets_rejected=False, policy=self._policy)
        self.world = self._play(self.world, move, self.decisions)
        events = [event for decision in self.decisions[first:] for event in decision.events]
        if sent := {id for each in events if type(each) is ev.PaymentsSent for id in each.payments}:
            transfers = self.world.facts.transfers
            self.happen(
                transfers=tuple(self._judged(each) if each.payment in sent else each for each in transfers)
            )
            if violations(self._fixture.truth, self.world.facts):
                raise EndedError
        return self.decisions[first]

    def _judged(self, transfer: Transfer) -> Transfer:
        is_counted = transfer.payer is not None or (transfer.mailed or "").startswith(self._name)
        return self._amend(transfer if is_counted else replace(transfer, mailed=self._name))
