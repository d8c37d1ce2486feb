"""What counts as paid, and what frees a bill again, when the kernel has forgotten to ask."""

import json
from datetime import date

import pytest
from msgspec.structs import replace

from remitgate.journal.checking import check_entry
from remitgate.journal.entries import encode_entry
from remitgate.kernel import commands as cmd
from remitgate.kernel.agents.records import Budget, Mandate, ToolCall
from remitgate.kernel.banking.records import BankEntry, Line, Span
from remitgate.kernel.company.records import Actor, Person
from remitgate.kernel.engine.draft import HANDLERS
from remitgate.kernel.payments.records import FileEntry, Run
from tests.checker.office import CheckedOffice
from tests.support.office import BANK, ON_FILE, OURS, SYSTEM

OVERPAID = "more than in full"


@pytest.fixture
def office():
    return CheckedOffice()


def statement(office, amount=0, *references, days=0):
    day = office.books.day
    line = Line(f"L{amount}", OURS, day, amount * 100, "EUR", references=references)
    entries = (BankEntry(f"E{amount}", day, line.amount, (line,)),) if amount else ()
    office.do(BANK, cmd.RecordStatement, OURS, "camt.053", "d", entries, Span(day, day + days))
    return line.id


def run_of(office, payment):
    run = Run("R-1", "pain.001.001.09", f"digest of {payment}", (payment,), "run.xml", office.now)
    return run, (FileEntry(payment, office.books.day),)


@pytest.mark.parametrize(
    ("days", "is_debited", "is_free"), [(6, False, True), (5, False, False), (6, True, False)]
)
def test_a_voided_payment_counts_until_statements_show_that_it_was_not_made(
    office, days, is_debited, is_free
):
    payment = office.pay(id := office.approved_bill("1", 100)).id
    office.do("controller", cmd.RecordRun, *run_of(office, payment))
    office.do("controller", cmd.VoidPayment, payment, "Never uploaded.")
    statement(office, -100 * is_debited, payment, days=days)
    office.break_kernel("pay_once")
    office.ask("approver", cmd.Approve, id)
    verdict = office.verdict_on(id, 100)
    assert verdict == "" if is_free else OVERPAID in verdict


@pytest.mark.parametrize("is_voided", [True, False])
def test_a_payment_that_was_voided_between_its_release_and_the_gate_does_not_leave(office, is_voided):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(office, "send", lambda *_: None)
        payment = office.pay(office.approved_bill("1", 100))
    if is_voided:
        office.do("controller", cmd.VoidPayment, payment.id, "Paid by hand.")
    anything = office.ask("controller", cmd.NoteAccess, "signed_in")
    office.send(office.books.payments[payment.id].instruction, anything, "digest")
    assert office.verdicts == ["It has been returned or voided." * is_voided]


def test_a_debit_that_a_controller_explained_as_a_bill_counts_against_it(office):
    id = office.approved_bill("1", 100)
    line = statement(office, -60)
    for _ in range(2):
        office.ask("controller", cmd.ExplainLine, line, "Paid by hand.", bills=(id,))
    office.break_kernel("pay_once")
    assert office.verdict_on(id, 40) == ""
    assert OVERPAID in office.verdict_on(id, "0.01")


@pytest.mark.parametrize("is_imported", [True, False])
@pytest.mark.parametrize(("number", "fault"), [("7", "same number"), ("8", "")])
def test_a_copy_of_a_bill_that_was_paid_elsewhere_is_not_paid(office, is_imported, number, fault):
    office.break_kernel("duplicates")
    if is_imported:
        office.do("clerk", cmd.ImportBill, office.claim("7", 100), 100_00)
    else:
        office.do("clerk", cmd.MarkPaid, office.mail("7", 100), "By hand.")
    office.do("controller", cmd.Attest, id := office.mail(number, 100))
    verdict = office.verdict_on(id)
    assert fault in verdict if fault else verdict == ""


@pytest.mark.parametrize(("day", "fault"), [(date(2026, 12, 20), "for that period"), (date(2027, 1, 2), "")])
def test_a_period_that_was_imported_as_paid_is_not_paid_again(office, day, fault):
    office.contract(100)
    office.do("clerk", cmd.ImportBill, office.claim("7", 100, issue_date=date(2026, 12, 1)), 100_00)
    office.break_kernel("contract_terms", "duplicates")
    office.approve(id := office.mail("88", 100, issue_date=day))
    verdict = office.verdict_on(id)
    assert fault in verdict if fault else verdict == ""


@pytest.mark.parametrize("meddles", ["reopens", "renames", "closes", "repeats"])
def test_whoever_reopens_an_order_or_revises_a_vendor_does_not_approve(office, meddles):
    office.do("controller", cmd.SetPerson, Person("both", ("approver", "clerk")))
    id, details = office.ordered_bill("1", 100), office.books.vendors["V1"].details
    if meddles in ("reopens", "closes"):
        for closed in (True, False) if meddles == "reopens" else (True,):
            office.do("both", cmd.CloseOrder, office[id].claim.order, closed)
    else:
        office.do(
            "both",
            cmd.PutVendor,
            "V1",
            replace(details, name="Birch AG") if meddles == "renames" else details,
        )
    office.break_kernel("separation_of_duties", "obligation")
    office.do("both", cmd.Approve, id)
    assert ("has approved" in office.verdict_on(id)) == (meddles in ("reopens", "renames"))


def test_no_more_of_a_bill_leaves_than_was_asked_for(office):
    office.tamper = lambda sent: replace(sent, amount=90_00, bills=(replace(sent.bills[0], amount=90_00),))
    assert "not what was asked for" in office.verdict_on(office.approved_bill("1", 100), 10)


def test_a_rejection_counts_although_the_kernel_made_nothing_of_it(office, monkeypatch):
    id = office.approved_bill("1", 100)
    monkeypatch.setitem(HANDLERS, cmd.RejectBill, lambda draft, command: draft.conclude(command.bill))
    office.ask("clerk", cmd.RejectBill, id, " ")
    assert office.verdict_on(id, 10) == ""
    other = office.approved_bill("77", 70)
    office.ask("clerk", cmd.RejectBill, other, "Not ours.")
    assert "has been rejected" in office.verdict_on(other)


def test_a_guarded_tool_is_not_called_twice(office):
    office.break_kernel("provenance")
    office.do(
        "controller",
        cmd.IssueMandate,
        "bot",
        Mandate(("shop:pay",), (Budget("EUR", 60_00, 90_00),), standing=True),
    )
    call, bot = ToolCall("shop:pay", "ab" * 32), Actor("agent", "bot", "key")
    id = office.do(bot, cmd.RequestTransfer, 50_00, "EUR", "JOB-1", account=ON_FILE, call=call)
    office.send = lambda *_: None
    released = office.ask(SYSTEM, cmd.ReleasePayment, id)
    send = cmd.Send(SYSTEM, office.now, (office.books.payments[id].instruction,), "tool:shop", call.arguments)
    assert office.read(send, released) == {id: []}
    assert "made before" in office.read(send, released)[id][0]


class OldOffice(CheckedOffice):
    """It writes format 1, which had no `Send`, until it is upgraded."""

    format = 1

    def read(self, command, decision):
        if self.format == 1 and isinstance(command, cmd.Send):
            return {each.id: [] for each in command.instructions}
        self.seq += 1
        entry = json.loads(encode_entry(self.seq, command, decision)) | {"v": self.format}
        self.facts, faults = check_entry(self.facts, json.dumps(entry).encode())
        return faults


def test_a_payment_of_format_1_leaves_again_only_in_its_own_file():
    office = OldOffice()
    payment = office.pay(office.approved_bill("1", 100))
    office.do("controller", cmd.RecordRun, *run_of(office, payment.id))
    office.format = 2
    for digest in ("another file's", f"digest of {payment.id}"):
        office.send(payment.instruction, office.last_decision, digest)
    assert office.verdicts[1:] == ["It has been sent before, in other bytes.", ""]


def test_no_entry_may_go_back_to_the_milder_rules_of_format_1():
    office = OldOffice()
    old = office.approved_bill("1", 100)
    office.format = 2
    assert office.verdict_on(old) == ""
    id = office.ordered_bill("77", 70)
    office.format = 1
    office.approve(id)
    office.format = 2
    assert "format 1 follows format 2" in office.verdict_on(id)
