"""After a restore, what the lost entries may have paid waits until a person has cleared it."""

from datetime import timedelta

import pytest

from remitgate.kernel import commands as cmd
from remitgate.kernel.banking.records import Span
from remitgate.kernel.payments.records import OutsideOrder
from remitgate.kernel.values.identifiers import name_key
from tests.kernel.agents.test_mandates import issue, transfer
from tests.kernel.payments.test_cheques import by_cheque
from tests.kernel.payments.test_refunds import credited_on_a_statement, pay_in, refund
from tests.support.office import AGENT, BANK, ON_FILE, OTHER, OURS, SECOND_VENDORS, SYSTEM, TODAY, codes


def restore(office):
    office.do(SYSTEM, cmd.ReportGap, "Restored.")
    office.do("controller", cmd.ReconcileGap, "No statement shows a payment.")


def clear(office, *ids, by="controller", files=()):
    return office.ask(by, cmd.ClearPossiblyPaid, ids, "files" if files else "bank", "Compared.", files)


def lost_file(office, amount, account, *references, digest="digest"):
    order = OutsideOrder(amount * 100, "EUR", account, name_key("Somebody"), references=references)
    return office.ask("controller", cmd.ScreenFile, digest, "pain.001", OURS, (order,), None, True).subject


@pytest.mark.parametrize(("first_shown", "state"), [(-3, "returned"), (-2, "unknown")])
def test_a_transfer_from_a_lost_file_lapses_only_by_statements_from_its_own_day(office, first_shown, state):
    bill = office.approved_bill("1", 100)
    order = OutsideOrder(10_000, "EUR", ON_FILE, name_key("Somebody"), TODAY - timedelta(3))
    office.ask("controller", cmd.ScreenFile, "digest", "pain.001", OURS, (order,), None, True, True)
    (payment,), today = office[bill].payments, office.books.day
    office.do("controller", cmd.VoidPayment, payment, "No statement shows it.")
    office.wait(7)
    office.do(
        BANK, cmd.RecordStatement, OURS, "camt.053", "shown", (), Span(today + first_shown, today + 6, 0, 0)
    )
    assert office.books.payments[payment].state == state


def test_closing_the_gap_clears_no_bill(office):
    first, second = office.approved_bill("1", 100), office.approved_bill("2", 200)
    restore(office)
    assert [codes(office.pay(first)), office[second].status] == [["possibly_paid"], "held"]
    assert codes(office.ask("controller", cmd.Resolve, first, "possibly_paid", "Fine."))[0] == "not_waivable"
    assert [codes(clear(office, first, by=by)) for by in ("approver", AGENT)] == [
        ["role_missing"],
        ["people_only"],
    ]
    assert clear(office, first).allowed
    assert (office.pay(first).amount, codes(office.pay(second))) == (100_00, ["possibly_paid"])


@pytest.mark.parametrize(("days_after", "held"), [(-30, True), (0, True), (1, False), (None, True)])
def test_a_bill_that_arrives_later_is_judged_by_its_date(office, days_after, held):
    restore(office)
    office.wait(2)
    dated = None if days_after is None else TODAY + timedelta(days_after)
    assert ("possibly_paid" in codes(office[office.ordered_bill("1", 100, issue_date=dated)])) == held


def test_retyping_its_date_does_not_clear_a_bill(office):
    restore(office)
    office.wait(2)
    bill, later = office.ordered_bill("1", 100), TODAY + timedelta(1)
    assert codes(office.correct(bill, issue_date=later)) == ["doubt_unanswered", "possibly_paid"]
    clear(office, bill)
    assert office.correct(bill, issue_date=later).allowed


def test_a_bill_in_the_backup_is_held_whatever_its_date(office):
    bill = office.approved_bill("1", 100, issue_date=TODAY + timedelta(1))
    restore(office)
    assert codes(office[bill]) == ["possibly_paid"]


def test_a_clearance_may_precede_the_closing_and_lasts_until_the_next_restore(office):
    bill = office.approved_bill("1", 100)
    assert codes(clear(office, bill)) == ["not_in_doubt"]
    office.do(SYSTEM, cmd.ReportGap, "Restored.")
    clear(office, bill)
    office.do("controller", cmd.ReconcileGap, "Checked.")
    assert office[bill].status == "approved"
    restore(office)
    assert codes(office[bill]) == ["possibly_paid"]


@pytest.mark.parametrize(
    ("transferred", "stays"),
    [
        ((98, ON_FILE, "INV-100"), True),  # less a discount
        ((60, ON_FILE, "something else"), True),
        ((60, OTHER, "INV-100"), True),  # netted, and to an account that was verified in the lost entries
        ((100, OTHER), True),
        ((60, OTHER, "something else"), False),
        ((100, SECOND_VENDORS, "INV-100"), True),  # its vendor was corrected in the lost entries
        ((60, SECOND_VENDORS, "INV-7"), False),
    ],
)
def test_files_clear_no_bill_that_one_of_their_transfers_may_have_paid(office, transferred, stays):
    office.vendor("V2", "Cedar Ltd", SECOND_VENDORS)
    bill = office.approved_bill("INV-100", 100)
    restore(office)
    assert codes(clear(office, bill, files=(lost_file(office, *transferred),))) == ["in_lost_file"] * stays
    assert clear(office, bill).allowed and office[bill].status == "approved"


def test_a_lost_transfer_pays_a_bill_less_its_prepayment_and_the_next_bill_in_full(office):
    office.order("PO-1", ("Desks", 1, 300))
    office.do("clerk", cmd.MarkPrepayment, deposit := office.mail("D-1", 100, order="PO-1"))
    office.approve(deposit), office.pay(deposit)
    restore(office)
    bills = office.mail("INV-100", 300, order="PO-1"), office.ordered_bill("INV-237", 150)
    lost_file(office, 350, ON_FILE, "INV-100", "INV-237")
    assert [(office[each].allocated, office[each].remaining) for each in bills] == [(200_00, 0), (150_00, 0)]


@pytest.mark.parametrize(
    ("second", "is_held"), [((250, "INV-100", "INV-237"), True), ((150, "INV-237"), False)]
)
def test_a_bill_that_was_returned_and_paid_again_in_the_lost_entries_is_not_paid_once_more(
    office, second, is_held
):
    returned, _ = office.ordered_bill("INV-100", 100), office.ordered_bill("INV-237", 150)
    restore(office)
    first = lost_file(office, 100, ON_FILE, "INV-100")
    lost_file(office, second[0], ON_FILE, *second[1:], digest="another")
    office.do(BANK, cmd.RecordOutcome, office.books.runs[first].payments[0], "returned")
    clear(office, returned)
    assert codes(office.approve(returned)) == ["paid_by_other_system"] * is_held


def test_a_deposit_is_not_refunded_again(office):
    pay_in(office, "D1", 100)
    office.wait(7)
    restore(office)
    asked = refund(office, 100)
    assert codes(asked) == ["possibly_refunded"]
    assert codes(clear(office, "D1", files=(lost_file(office, 100, ON_FILE),))) == ["in_lost_file"]
    clear(office, "D1")
    assert office.books.payments[asked.subject].state == "reserved"


@pytest.mark.parametrize(("days", "held"), [(30, True), (31, False)])
def test_a_providers_deposit_recorded_soon_after_may_be_one_from_the_lost_entries(office, days, held):
    restore(office)
    office.wait(days)
    pay_in(office, "D1", 100)
    assert ("possibly_refunded" in codes(refund(office, 100))) == held


@pytest.mark.parametrize(("booked_after", "held"), [(0, True), (1, False)])
def test_a_credit_on_a_later_statement_is_judged_by_its_day(office, booked_after, held):
    restore(office)
    office.wait(booked_after)
    office.now += 60
    asked = office.ask("approver", cmd.RequestRefund, credited_on_a_statement(office, 100), 100_00, "EUR")
    assert codes(asked) == ["possibly_refunded"] * held


def test_an_agents_retry_of_a_lost_payment_needs_a_click_until_the_agent_is_cleared(office):
    issue(office)
    restore(office)
    office.wait(40)
    retry = transfer(office, 10)
    assert codes(retry) == ["may_repeat_lost"]
    office.do("approver", cmd.ApprovePayment, retry.subject)
    clear(office, "agent:bot")
    assert transfer(office, 11).allowed


@pytest.mark.parametrize(("days", "found"), [(30, ["may_repeat_lost"]), (31, [])])
def test_an_agent_enrolled_soon_after_may_be_one_from_the_lost_entries(office, days, found):
    restore(office)
    office.wait(days)
    issue(office)
    assert codes(transfer(office, 10)) == found


@pytest.mark.parametrize(("days_ahead", "held"), [(10, True), (11, False)])
def test_rent_that_is_made_again_may_have_been_paid_ahead_of_its_date(office, days_ahead, held):
    first = TODAY + timedelta(days_ahead)
    office.contract(1000, first, recurs=True)
    restore(office)
    office.wait(1)
    assert codes(office.ask(SYSTEM, cmd.BillPeriod, "K1", first)) == ["possibly_paid"] * held


@pytest.mark.parametrize(("days_after", "held"), [(30, True), (31, False)])
def test_a_prepayment_that_is_typed_again_bears_a_later_date(office, days_after, held):
    office.order("PO-1", ("Counter", 1, 1000), received=False)
    restore(office)
    office.wait(1)
    claim = office.claim("Deposit", 300, order="PO-1", issue_date=TODAY + timedelta(days_after))
    office.do("clerk", cmd.MarkPrepayment, id := office.ask("clerk", cmd.SubmitBill, claim).subject)
    assert codes(office[id]) == ["possibly_paid"] * held


@pytest.mark.parametrize("is_by_cheque", [False, True])
def test_files_of_transfers_clear_no_bill_that_is_paid_by_cheque(office, is_by_cheque):
    bill = (by_cheque(office) if is_by_cheque else office).approved_bill("1", 100)
    restore(office)
    cleared = clear(office, bill, files=(lost_file(office, 55, OTHER),))
    assert codes(cleared) == ["in_lost_file"] * is_by_cheque
    assert clear(office, bill).allowed
