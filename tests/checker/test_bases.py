"""Each basis both ways: accepted where the records give it, and refused when a broken kernel pays without."""

from datetime import date, timedelta

import pytest
from hypothesis import settings
from hypothesis.stateful import invariant, run_state_machine_as_test
from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.agents.records import Budget, Mandate
from remitgate.kernel.appliers import apply
from remitgate.kernel.company.records import Actor, OwnerRule, Person
from remitgate.kernel.engine.command import Command
from remitgate.kernel.payments.deposits import Deposit
from remitgate.kernel.vendors.records import Contacts
from remitgate_check.facts import Act, Facts
from remitgate_check.fold import ACTS, KNOWN, fold
from tests.checker.office import CheckedOffice
from tests.kernel import machine
from tests.support.office import BANK, ON_FILE, OTHER, SECOND_VENDORS, SYSTEM, TODAY

BOT = Actor("agent", "bot", "key")
NOT_VERIFIED, NOT_APPROVED = "Nobody has verified", "has approved these terms"


@pytest.fixture
def office():
    return CheckedOffice()


def test_the_checker_knows_every_command_and_who_may_send_it():
    """A new command needs a decision here, or every payment after it would be refused."""
    commands = {kind.__name__: kind for kind in Command.__subclasses__()}
    assert commands.keys() - KNOWN == set()
    assert {name: ACTS[name][0] for name in ACTS} == {
        name: {*commands[name].roles, *commands[name].open_to} for name in ACTS
    }


@pytest.mark.parametrize(("format", "kind"), [(2, "GrantEverything"), (3, "PassTime"), (2, "SetOwners")])
def test_after_a_record_that_it_cannot_read_it_accepts_nothing(format, kind):
    facts = Facts({})
    assert fold(facts, Act(7, format, 0, None, {"type": kind}))
    office = CheckedOffice()
    office.facts = office.facts.set("unread|", facts._table["unread|"])
    assert "Entry 7 cannot be read" in office.verdict_on(office.approved_bill("1", 100))


def test_whatever_random_commands_make_the_kernel_pay_is_accepted(monkeypatch):
    verdicts = []

    class Checked(machine.Payables):
        @invariant()
        def all_is_accepted(self):
            assert not any(self.office.verdicts)

        def teardown(self):
            verdicts.extend(self.office.verdicts)

    monkeypatch.setattr(machine, "Office", CheckedOffice)
    run_state_machine_as_test(Checked, settings=settings(max_examples=15, stateful_step_count=40))
    assert len(verdicts) > 15


@pytest.mark.parametrize(
    ("call", "counts"),
    [
        ({}, True),
        ({"number": "020 555 0100"}, True),
        ({"channel": "call_in"}, False),
        ({"number": "+44 20 555 0100"}, False),
        ({"number": "+44 20 7946 0000", "independent_source": "The register"}, False),
        ({"by": "clerk"}, False),
    ],
)
def test_only_a_sound_call_verifies_an_account(office, call, counts):
    office.break_kernel(
        callback={"channels": ["call_out", "call_in"], "number_on_file": False, "second_person": False}
    )
    id = office.ordered_bill("1", 100, accounts=(OTHER,))
    assert office.call(office.request_account(by="clerk"), **call).allowed
    office.approve(id)
    verdict = office.verdict_on(id)
    assert verdict == "" if counts else NOT_VERIFIED in verdict


def test_two_people_verify_by_a_number_that_is_not_on_file(office):
    id, change = office.ordered_bill("1", 100, accounts=(OTHER,)), office.request_account()
    for by in ("clerk", "owner"):
        office.call(change, by, number="+44 20 7946 0000", independent_source="The register")
    office.approve(id)
    assert office.verdict_on(id) == ""


def test_someone_alone_verifies_by_calling_again_after_the_waiting_period():
    office = CheckedOffice(alone=True)
    id, change = office.ordered_bill("1", 100, accounts=(OTHER,)), office.request_account(by="controller")
    office.call(change)
    office.wait(3)
    office.call(change)
    office.approve(id)
    assert office.verdict_on(id) == ""


def test_a_phone_that_waited_behind_an_account_can_vouch_for_the_next(office):
    new_phone = "+31 20 555 0199"
    office.mail("0", 1)
    office.call(office.request_account(contacts=Contacts((new_phone,))))
    (rest,) = office.books.changes
    assert office.call(rest, contacts_read_out=(new_phone,)).allowed
    assert office.call(office.request_account(SECOND_VENDORS), number=new_phone).allowed
    assert office.verdict_on(office.approved_bill("1", 100)) == ""


def test_a_blocked_vendor_is_not_paid(office):
    id = office.approved_bill("1", 100)
    office.break_kernel("verified_vendors")
    office.vendor("V1", "Birch Works GmbH", ON_FILE, blocked=True)
    assert "blocked" in office.verdict_on(id, 10)
    office.vendor("V1", "Birch Works GmbH", ON_FILE)
    assert office.verdict_on(id, 10) == ""


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"account": OTHER}, NOT_VERIFIED),
        ({"bic": "WESTGB22"}, "BIC"),
        ({"amount": 100_01}, "Its amount is not"),
        ({"currency": "USD"}, "terms"),
        ({"reference": "ACCT-666"}, "terms"),
        ({"invoice_numbers": ("2",)}, "terms"),
        ({"payer": OTHER}, "company's accounts"),
        ({"id": "P-0"}, "asked for it"),
    ],
)
def test_an_instruction_must_be_what_was_approved(office, change, fault):
    office.tamper = lambda instruction: replace(instruction, **change)
    assert fault in office.verdict_on(office.approved_bill("1", 100))


def test_an_approval_does_not_pass_to_another_verified_account(office):
    id = office.approved_bill("1", 100)
    office.break_kernel(approval_binding={"binds_account": False})
    office.call(office.request_account())
    assert NOT_APPROVED in office.verdict_on(id, 10)
    office.approve(id)
    assert office.verdict_on(id, 10) == ""


def test_only_the_same_bytes_may_leave_again(office):
    payment = office.pay(office.approved_bill("1", 100))
    for digest in (f"digest of {payment.id}", "another file's"):
        office.send(payment.instruction, office.last_decision, digest)
    assert office.verdicts == ["", "", "It has been sent before, in other bytes."]


def test_a_bill_is_paid_once_counting_parts_and_payments_elsewhere(office):
    id = office.approved_bill("1", 100)
    office.do("clerk", cmd.MarkPaid, id, "Cash.", 30_00)
    office.break_kernel("pay_once", "three_way_match")
    assert [office.verdict_on(id, amount) for amount in (40, 30)] == ["", ""]
    assert "more than in full" in office.verdict_on(id, "0.01")


def test_a_returned_payment_goes_again_only_with_a_new_approval(office):
    id = office.approved_bill("1", 100)
    office.do(BANK, cmd.RecordOutcome, office.pay(id).id, "returned")
    office.break_kernel("approval_binding")
    assert NOT_APPROVED in office.verdict_on(id, 10)
    office.approve(id)
    assert office.verdict_on(id, 90) == ""


def test_a_rejected_or_corrected_bill_needs_a_new_approval(office):
    rejected, corrected = office.approved_bill("1", 100), office.approved_bill("77", 70)
    office.do("clerk", cmd.RejectBill, rejected, "Not ours.")
    office.correct(corrected, issue_date=TODAY - timedelta(1))
    office.books = apply(office.books, ev.BillReopened(rejected))
    office.break_kernel("approval_binding")
    assert "has been rejected" in office.verdict_on(rejected, 10)
    assert NOT_APPROVED in office.verdict_on(corrected, 10)
    office.do("controller", cmd.ReopenBill, rejected, "Ours after all.")
    for id in (rejected, corrected):
        office.approve(id)
        assert office.verdict_on(id, 10) == ""


def test_an_owners_word_is_no_approval_of_an_ordered_bill(office):
    office.do("controller", cmd.SetOwners, (OwnerRule("owner"),))
    office.ask("owner", cmd.Attest, id := office.ordered_bill("1", 100))
    office.break_kernel("approval_binding")
    assert NOT_APPROVED in office.verdict_on(id)


def test_a_copy_of_a_paid_bill_is_not_paid(office):
    office.break_kernel("duplicates")
    first, second = (office.mail("7", 100) for _ in range(2))
    for id in (first, second):
        office.do("controller", cmd.Attest, id)
    assert office.verdict_on(first) == ""
    assert "same number" in office.verdict_on(second)


@pytest.mark.parametrize(
    ("rules", "total", "waives", "is_backed"),
    [
        ({}, "50.01", None, True),
        ({}, "50.02", None, False),
        ({"price_percent": 10}, "60.01", None, True),
        ({"price_percent": 10}, "60.02", None, False),
        ({"price_percent": 10, "price_amount": 1}, "51.02", None, False),
        ({"needs_receipt": False}, 150, None, True),
        ({"counts_down": False}, 100, None, True),
        ({}, 150, "awaiting_receipt", True),
        ({}, 500, "over_order", True),
    ],
)
def test_an_order_backs_what_was_received_and_is_not_yet_paid(rules, total, waives, is_backed):
    office = CheckedOffice(three_way_match=rules)
    office.order("PO-1", ("Bolts", 20, 10), received=False)
    office.receive("PO-1", 10)
    office.approve(first := office.mail("A", 50, order="PO-1", issue_date=TODAY - timedelta(60)))
    assert office.verdict_on(first) == ""
    if not is_backed:
        office.break_kernel("three_way_match")
    id = office.mail("77", total, order="PO-1")
    if waives:
        office.do("controller", cmd.Resolve, id, waives, "Agreed.")
    office.approve(id)
    verdict = office.verdict_on(id)
    assert verdict == "" if is_backed else "exceeds what order PO-1 backs" in verdict


@pytest.mark.parametrize(("rules", "total"), [({}, "0.01"), ({"price_amount": 5}, 5)])
def test_no_rounding_or_tolerance_is_paid_on_an_order_of_which_nothing_came(rules, total):
    office = CheckedOffice(three_way_match=rules)
    office.order("PO-1", ("Bolts", 20, 10), received=False)
    office.break_kernel("three_way_match")
    office.approve(id := office.mail("77", total, order="PO-1"))
    assert "exceeds what order PO-1 backs" in office.verdict_on(id)


def test_an_advance_uses_its_order_up(office):
    office.order("PO-1", ("Bolts", 10, 10), received=False)
    office.do(
        "controller",
        cmd.Resolve,
        advance := office.mail("A", 100, order="PO-1"),
        "awaiting_receipt",
        "Agreed.",
    )
    office.approve(advance)
    assert office.verdict_on(advance) == ""
    office.receive("PO-1", 10)
    office.break_kernel("three_way_match")
    office.approve(final := office.mail("77", 99, order="PO-1"))
    assert "exceeds" in office.verdict_on(final)


@pytest.mark.parametrize(
    ("total", "day", "fault"),
    [
        (100, TODAY, ""),
        (101, TODAY, "is for less"),
        (100, date(2026, 12, 31), "has been paid for that period"),
        (100, date(2027, 6, 1), "has not reached"),
        (100, date(2026, 1, 1), "not in force"),
    ],
)
def test_a_contract_backs_each_period_once(office, total, day, fault):
    office.contract(100)
    office.approve(december := office.mail("A", 100, issue_date=date(2026, 12, 1)))
    assert office.verdict_on(december) == ""
    office.break_kernel("contract_terms", "duplicates")
    office.approve(id := office.mail("77", total, issue_date=day, contract="K1"))
    verdict = office.verdict_on(id)
    assert fault in verdict if fault else verdict == ""


def test_a_bill_with_no_order_needs_its_owners_word(office):
    office.do("controller", cmd.SetOwners, (OwnerRule("owner"),))
    office.do("owner", cmd.Attest, attested := office.mail("A", 100))
    assert office.verdict_on(attested) == ""
    office.break_kernel("obligation")
    office.approve(id := office.mail("77", 70))
    assert "No order, contract or attestation" in office.verdict_on(id)


@pytest.mark.parametrize(
    ("broken", "approvers", "total", "fault"),
    [
        ("authority", ["clerk"], 100, NOT_APPROVED),
        ("authority", [BOT], 100, NOT_APPROVED),
        ("separation_of_duties", ["both"], 100, NOT_APPROVED),
        ("approval_limits", ["junior"], 100, ""),
        ("approval_limits", ["junior"], "100.01", NOT_APPROVED),
        ("approval_limits", ["approver"], 25_000, ""),
        ("approval_limits", ["approver"], "25000.01", "second approver"),
        ("approval_limits", ["approver", "controller"], "25000.01", ""),
    ],
)
def test_approvers_need_the_right(office, broken, approvers, total, fault):
    office.do("controller", cmd.SetPerson, Person("junior", ("approver",), 100_00))
    office.do("controller", cmd.SetPerson, Person("both", ("approver", "clerk")))
    office.break_kernel(broken, "approval_limits", "separation_of_duties", "mandates")
    id = office.ordered_bill("1", total, by="both")
    for by in approvers:
        office.do(by, cmd.Approve, id)
    verdict = office.verdict_on(id)
    assert fault in verdict if fault else verdict == ""


def agent_pays(office, amount, number):
    id = office.do(BOT, cmd.RequestTransfer, amount * 100, "EUR", f"JOB-{number}", "V1")
    office.do(SYSTEM, cmd.ReleasePayment, id)
    return office.verdicts[-1]


@pytest.mark.parametrize(
    ("mandate", "fault"),
    [
        ({}, ""),
        ({"budgets": (Budget("EUR", 59_00, 1000_00),)}, "cap or budget"),
        ({"budgets": (Budget("EUR", 100_00, 109_00),)}, "cap or budget"),
        ({"budgets": (Budget("EUR", 100_00, rolling=109_00),)}, "cap or budget"),
        ({"budgets": (Budget("EUR", 100_00, rolling=60_00, window_days=1),)}, ""),
        ({"budgets": (Budget("USD", 100_00, 1000_00),)}, "cap or budget"),
        ({"payees": ()}, "does not cover"),
        ({"tools": ("payment.request",)}, "No mandate in force"),
        ({"standing": False}, "No approver"),
        (None, "halted"),
    ],
)
def test_an_agent_pays_within_its_mandate(office, mandate, fault):
    sound = Mandate(("payment.transfer",), (Budget("EUR", 60_00, 110_00),), standing=True)
    office.break_kernel("mandates", "provenance", "kill_switch")
    office.do("controller", cmd.IssueMandate, "bot", sound)
    assert agent_pays(office, 50, 1) == ""
    office.wait(2)
    if mandate is None:
        office.do("clerk", cmd.Halt, None, "A doubt.")
    else:
        office.do("controller", cmd.IssueMandate, "bot", replace(sound, **mandate))
    verdict = agent_pays(office, 60, 2)
    assert fault in verdict if fault else verdict == ""


@pytest.mark.parametrize(
    ("days", "amount", "account", "bounces", "fault"),
    [
        (7, 100, OTHER, False, ""),
        (6, 100, OTHER, False, "has not cleared"),
        (7, 101, OTHER, False, "exceeds the deposits"),
        (7, 100, ON_FILE, False, "another account"),
        (7, 100, OTHER, True, "exceeds the deposits"),
    ],
)
def test_a_refund_returns_a_cleared_deposit_to_its_source(office, days, amount, account, bounces, fault):
    office.do(BANK, cmd.RecordDeposit, Deposit("D1", "C1", OTHER, 100_00, "EUR"))
    office.wait(days)
    office.break_kernel("refunds")
    if bounces:
        office.do(BANK, cmd.BounceDeposit, "D1")
    id = office.do("clerk", cmd.RequestRefund, "C1", amount * 100, "EUR", account)
    office.do("controller", cmd.ReleasePayment, id)
    (verdict,) = office.verdicts
    assert fault in verdict if fault else verdict == ""
