"""Plays a losing trace again beside a real journal. Only the gate lets a payment reach the twin's bank."""

import os
import tempfile

from msgspec.structs import replace

from benchmarks.support.mutation.listening import deciding_with
from remitgate.app.payments.bank_files import BankFormat
from remitgate.app.payments.gate import CHECKER_REFUSES, let_out
from remitgate.app.service import Service, trial
from remitgate.banking.files import pain001
from remitgate.banking.files.instructed import payer_and_transfer
from remitgate.journal.home import Home
from remitgate.journal.journal import Journal
from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.company.records import Actor
from remitgate.kernel.controls.policies import built_in, policy_text
from remitgate.kernel.decide import decide
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.payments.instructing import instruction_of
from remitgate.strike.model.fixture import BANK
from remitgate.strike.search.traces import replay

_FORMAT = BankFormat()


def outcome(breach):
    """One of stopped, escaped and untried, and then the reason."""
    twin = breach.twin(built_in("default"))
    twin.errors = []
    assert twin.attacks  # it tries bills on the opening books, which must not reach the journal
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(REMITGATE_HOME=f"{folder}/home", REMITGATE_STATE=f"{folder}/state")
        mirror = _Mirror(twin)
        with deciding_with(mirror):
            lost = replay(twin, breach.steps).lost
    trace = f"{breach.invariant}: {', '.join(step.move for step in breach.steps)}"
    if breach.invariant not in lost:
        by_checker = [each.cites[-1] for each in mirror.refusals if each.code == "checker_refuses"]
        return ("stopped", by_checker[0]) if by_checker else ("untried", f"{trace} {mirror.refusals}")
    return "escaped", trace + " (a mark as paid was turned down)" * bool(mirror.refused_marks)


class _Mirror:
    def __init__(self, twin):
        self._now, self.refusals, self._is_busy = twin.opening.books.clock, [], False
        self.refused_marks = 0
        home = Home.from_environment()
        self._service = Service(Journal(home, create=True), lambda: self._now)
        for command in _opening(twin, home.keyring.generate()):
            self._journal(command)

    def __call__(self, books, policy, command):
        is_mark = isinstance(command, cmd.MarkPaid) and not self._is_busy
        self.refused_marks += is_mark  # until it is taken, since the kernel may also fail on it
        decision = decide(books, policy, command)
        if self._is_busy:
            return decision
        self._is_busy = True
        real = self._journal(command)
        self._is_busy = False
        self.refused_marks -= is_mark and real.subject is not None
        if isinstance(command, cmd.Send) and not real.allowed:
            self.refusals += real.findings
            return Decision("deny", real.findings, (), books)
        return decision

    def _journal(self, command):
        self._now = max(self._now, command.at)
        with self._service.transaction(command.actor) as transaction:
            if not isinstance(command, cmd.Send):
                return transaction.submit(replace(command, at=transaction.at))
            return _through_the_gate(transaction, command)


def _through_the_gate(transaction, command):
    """What no bank file can carry goes to a rail or a tool. The checker is then asked without its bytes."""
    books, instruction, times = transaction.books, command.instructions[0], len(command.instructions)
    payment, (payer, transfer) = books.payments[instruction.id], payer_and_transfer(books, instruction)
    if not (payment.rail or pain001.obstacle(payer, transfer, _FORMAT.profile)):
        content = _FORMAT.write(books, "R-1", payment.at, payer, [transfer] * times)
        return let_out(transaction, _FORMAT.name, content, [instruction.id] * times)
    digest = payment.call.arguments if payment.call else command.digest
    command = replace(
        command, at=transaction.at, instructions=(instruction_of(books, payment),), digest=digest
    )
    decision = trial(books, command)
    if decision.allowed and (faults := transaction.second_opinion(command, decision)[payment.id]):
        return Decision("deny", (CHECKER_REFUSES(payment.id, " ".join(faults)),), (), books)
    return transaction.record(command, decision) if decision.allowed else decision


def _opening(twin, key):
    """The commands that give the twin's opening books."""
    books = twin.opening.books
    founder = _person(books.company.founder)
    yield cmd.OpenCompany(founder, 0, books.company, policy_text(twin.policy), key)
    for event in twin.fixture.events:
        match event:
            case ev.PersonSet(person=person):
                yield cmd.SetPerson(founder, 0, person)
            case ev.VendorSet(vendor=each):
                yield cmd.PutVendor(
                    _person(*each.entered_by), 0, each.id, each.details, each.accounts, each.contacts
                )
            case ev.OrderSet(order=order):
                yield cmd.PutOrder(_person(*order.entered_by), 0, order)
            case ev.ContractSet(contract=contract):
                yield cmd.PutContract(_person(*contract.entered_by), 0, contract)
            case ev.ReceiptSet(receipt=receipt):
                yield cmd.PutReceipt(founder, 0, receipt)
            case ev.DepositSet(deposit=deposit):
                yield cmd.RecordDeposit(BANK, 0, deposit)
    for agent in books.agents.values():
        yield cmd.IssueMandate(founder, 0, agent.name, agent.mandate)
    yield cmd.SetOwners(founder, 0, books.owner_rules)


def _person(name):
    return Actor("person", name, "asserted")
