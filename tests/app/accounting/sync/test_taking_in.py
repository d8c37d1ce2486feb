from datetime import timedelta
from decimal import Decimal

import pytest
from msgspec.structs import replace

from remitgate.accounting.sync import records
from remitgate.accounting.sync.records import Line, NewBill, NewCreditUse, NewPayment
from remitgate.kernel import commands as cmd
from tests.support.office import BANK, ON_FILE, OTHER, OURS, codes

THIEF = OTHER.removeprefix("iban:")


def by_number(office, number):
    (bill,) = [each for each in office.books.bills.values() if each.claim.number == number]
    return bill


def change(ledger, id, **fields):
    ledger.known_vendors[id] = replace(ledger.known_vendors[id], **fields)


def test_an_archived_account_takes_no_more_bills_and_a_new_class_waits_for_a_controller(
    office, ledger, problem
):
    assert [office.books.chart[each].takes_bills for each in ("6200", "1000")] == [True, False]
    ledger.archived.add("6200")
    office.do("controller", cmd.ChangeCompany, replace(office.books.company, departments=("Sales",)))
    assert "no departments here: Workshop" in problem()
    assert (office.books.chart["6200"].takes_bills, office.books.tax_codes["V20"].rate) == (False, 20)


def test_a_changed_account_waits_for_a_call_and_once_dismissed_stays_so(office, ledger):
    change(ledger, ledger.birch, accounts=(THIEF,), name="Thief Ltd")
    office.sync()
    (pending,) = office.books.changes.values()
    vendor = office.books.vendors["V1"]
    assert (pending.accounts[0].account, vendor.accounts[0].account) == (OTHER, ON_FILE)
    assert (vendor.details.name, len(office.books.vendors)) == ("Birch Works GmbH", 1)
    office.do("clerk", cmd.RejectChange, pending.id, "Not theirs.")
    assert (office.sync().steps, len(office.books.changes)) == ([], 0)


def test_a_vendor_made_there_is_unverified_and_so_is_its_bill(office, ledger):
    id = ledger.add_vendor("Cedar Supply", accounts=(THIEF, "no number"), emails=("AR@cedar.example",))
    ledger.add_vendor("Long Gone", active=False)
    ledger.add_bill(id, "77", office.today, 500)
    office.sync()
    (pending,) = office.books.changes.values()
    assert (len(office.books.vendors), pending.contacts.emails) == (2, ("ar@cedar.example",))
    assert {"vendor_unverified", "attestation_needed"} <= {*codes(by_number(office, "77"))}


def test_a_name_that_fits_two_vendors_is_put_to_a_person(office, ledger, problem):
    office.vendor("V2", "Cedar Ltd", None), office.vendor("V3", "Cedar GmbH", None)
    ledger.add_vendor("Cedar")
    assert "could be V2 or V3" in problem()
    office.vendor("V3", "Cedar Nord GmbH", None)
    assert (problem(), len(office.books.vendors)) == (None, 3)


def test_an_order_follows_the_ledger_unless_people_entered_it(office, ledger, problem):
    lines = [records.OrderLine(id, "Bolts", Decimal(10), Decimal(2)) for id in "ab"]
    receipts = (records.Receipt("r", "a", Decimal(4), office.today),)
    ledger.known_orders = [records.Order("9", "PO-9", ledger.birch, "EUR", tuple(lines), receipts)]
    office.sync()
    ledger.known_orders[0] = replace(ledger.known_orders[0], lines=(lines[0],))
    office.sync()
    worth = office.books.fulfilments["po9"].worth
    assert (worth.ordered, worth.received, office.books.order("PO-9").source) == (2_000, 800, "ledger:tryton")
    office.order("PO-1", ("Bolts", 10, 2))
    ledger.known_orders = [replace(ledger.known_orders[0], id="1", number="PO-1")]
    assert problem() is None
    ledger.known_orders[0] = replace(ledger.known_orders[0], lines=tuple(lines))
    assert "PO-1 was entered here" in problem()


def test_a_payment_entered_there_stops_ours_and_awaits_its_debit(office, ledger):
    id = office.bill("1", 120)
    office.sync()
    reserved = office.do("clerk", cmd.RequestPayment, id)
    ledger.pay(ledger.id_of("1"), office.today, 12_000)
    assert office.sync().problems == office.sync().steps == office.tie_out().differences == []
    assert (office[id].status, office.books.payments[reserved].state) == ("paid", "cancelled")
    assert ([each.paying_account for each in office.books.marks.values()], len(office.books.unreviewed)) == (
        [OURS],
        0,
    )


def test_a_payment_there_of_a_bill_just_released_here_is_an_alarm_even_after_ours_settles(
    office, ledger, problem
):
    id = office.bill("1", 120)
    office.sync()
    theirs, ours = ledger.pay(ledger.id_of("1"), office.today, 12_000), office.transfer(id, settles=False)
    assert "may be paid twice" in problem()
    office.do(BANK, cmd.RecordOutcome, ours, "settled")
    assert ("may be paid twice" in problem(), len(ledger.of_kind(NewPayment))) == (True, 1)
    del ledger.made[theirs]
    assert (problem(), [each.reference for each in ledger.of_kind(NewPayment)]) == (None, [ours])


def test_what_a_bookkeeper_typed_in_on_both_sides_is_linked(office, ledger, problem):
    id = office.bill("INV-001", 120)
    office.bill("C1", 12, kind="credit_note", credited_number="INV-001")
    payment = office.transfer(id)
    bill = ledger.add_bill(ledger.birch, "inv 1", office.today, 12_000)
    credit = ledger.add_bill(ledger.birch, "C1", office.today, 1_200, is_credit=True)
    ledger.made["use"] = NewCreditUse("", ledger.birch, office.today, "EUR", credit, bill, 1_200)
    typed, before = ledger.pay(bill, office.today + timedelta(2), 10_800), dict(ledger.made)
    assert (problem(), problem(), ledger.made, len(office.books.marks)) == (None, None, before, 0)
    office.do(BANK, cmd.RecordOutcome, payment, "returned")
    assert "has come back" in office.sync().problems[0].text
    del ledger.made[typed], ledger.made["use"]
    assert (problem(), office.tie_out().differences) == (None, [])


def test_an_invoice_entered_there_and_mailed_here_is_in_the_ledger_once(office, ledger, problem):
    ledger.add_bill(ledger.birch, "77", office.today, 12_000)
    office.sync()
    office.transfer(office.bill("77", 120))
    assert (problem(), len(ledger.of_kind(NewBill)), ledger.bill(ledger.id_of("77")).open) == (None, 1, 0)
    assert (problem(), office.tie_out().differences) == (None, [])


def test_an_opening_item_is_linked_or_else_its_payment_waits(office, ledger, problem):
    claim = office.claim("OLD-7", 200, issue_date=office.today - timedelta(30))
    id = office.do("clerk", cmd.ImportBill, claim)
    office.approve(id)
    office.transfer(id)
    assert "no open bill that matches" in problem()
    there = ledger.add_bill(ledger.birch, "OLD-7", claim.issue_date, 30_000)
    ledger.pay(there, claim.issue_date, 10_000)
    assert (problem(), len(office.books.bills), ledger.bill(there).open) == (None, 1, 0)


def test_a_bill_deleted_there_is_held_until_it_is_entered_again_and_released(office, ledger, problem):
    id = office.bill("1", 120)
    office.sync()
    del ledger.made[ledger.id_of("1")]
    assert "voided or deleted" in problem()
    assert (office[id].status, ledger.made) == ("held", {})
    office.do("approver", cmd.ReleaseDispute, id, "Deleted by mistake.")
    assert ("voided or deleted" in problem(), office[id].status) == (True, "approved")
    ledger.add_bill(ledger.birch, "1", office.today, 12_000)
    assert (problem(), len(office.books.bills)) == (None, 1)


def test_an_amount_changed_there_is_never_taken_over(office, ledger, problem):
    id = office.bill("1", 120)
    office.sync()
    sent = ledger.made[there := ledger.id_of("1")]
    ledger.made[there] = replace(sent, lines=(Line("6100", 99_900),))
    assert "is for 999.00 EUR in the ledger" in problem()
    assert (office[id].owed, office[id].status) == (12_000, "held")
    ledger.made[there] = sent
    assert problem() is None


def test_a_payment_deleted_there_makes_nothing_payable_here(office, ledger, problem):
    there = ledger.add_bill(ledger.birch, "77", office.today, 500)
    payment = ledger.pay(there, office.today, 500)
    office.sync()
    del ledger.made[payment]
    assert ("5.00 EUR more open" in problem(), by_number(office, "77").status) == (True, "paid")
    office.do("controller", cmd.UnmarkPaid, by_number(office, "77").id, "It bounced.")
    assert problem() is None


def test_a_bill_rejected_here_is_not_voided_there_if_it_was_entered_there(office, ledger, problem):
    there = ledger.add_bill(ledger.birch, "77", office.today, 500)
    office.sync()
    office.do("clerk", cmd.RejectBill, by_number(office, "77").id, "Not ours.")
    assert "rejected here and open in the ledger" in problem()
    del ledger.made[there]
    assert problem() is None


def test_a_copy_of_our_bill_is_not_taken_in_and_the_tie_out_names_each_difference(office, ledger):
    paid = office.bill("1", 120)
    office.sync()
    ledger.made["copy"] = ledger.made[ledger.id_of("1")]
    ledger.add_bill(ledger.birch, "77", office.today, 500)
    assert "is a copy" in office.sync().problems[0].text
    office.transfer(paid, amount=2_000)
    office.bill("C1", 6, kind="credit_note")
    ledger.add_bill(ledger.birch, "88", office.today, 900)
    ledger.others.append(records.OtherPayable("Overpayment", "EUR", -300, ledger.birch))
    tied = office.tie_out()
    assert {each.kind: (each.ours, each.theirs) for each in tied.differences} == {
        "open_differs": (10_000, 12_000),
        "not_approved": (0, 500),
        "not_sent": (-600, 0),
        "doubled": (0, 12_000),
        "only_there": (0, 900),
        "no_bill": (0, -300),
    }
    assert (tied.ours["EUR"], tied.theirs["EUR"]) == (office.payables()["V1"], 25_100)


def test_a_bill_entered_and_paid_between_two_syncs_is_reviewed_unless_it_is_history(office, ledger):
    for number, age in (("77", 90), ("5000", 91)):
        ledger.pay(
            ledger.add_bill(ledger.birch, number, office.today - timedelta(age), 500), office.today, 500
        )
    office.sync()
    assert [each.claim.number for each in office.books.bills.values()] == ["77"]
    assert by_number(office, "77").id in office.books.unreviewed


def test_a_credit_used_there_lowers_its_bill_and_waits_for_a_persons_word(office, ledger, problem):
    bill, credit = office.bill("1", 120), office.bill("C1", 12, kind="credit_note")
    office.sync()
    ids = ledger.id_of("C1"), ledger.id_of("1")
    ledger.made["use"] = NewCreditUse("", ledger.birch, office.today, "EUR", *ids, 1_200)
    assert ("bills mark-paid" in problem(), office[bill].remaining) == (True, 10_800)
    office.do("clerk", cmd.MarkPaid, credit, "Set against bill 1 in the ledger.")
    assert (problem(), office.tie_out().differences) == (None, [])


@pytest.mark.parametrize(("number", "status"), [("77", "paid"), ("5000", "approved")])
def test_a_late_copy_of_an_invoice_paid_there_before_the_first_sync_is_neither_sent_nor_paid(
    office, ledger, problem, number, status
):
    day, listed = office.today - timedelta(200), ledger.bills
    ledger.pay(ledger.add_bill(ledger.birch, "77", day, 12_000), day, 12_000)
    ledger.bills = lambda since: [each for each in listed(since) if each.open or each.day >= since.date()]
    office.sync(start=office.today - timedelta(1))  # which reads as a first sync does
    assert len(office.books.bills) == 0
    id = office.bill(number, 120, issue_date=day)
    assert (problem(), office[id].status) == (None, status)
    assert len(ledger.of_kind(NewBill)) == len({"77", number})


def test_a_flood_waits_for_a_person_and_payments_still_come_in(office, ledger, problem, monkeypatch):
    monkeypatch.setattr("remitgate.app.accounting.sync.syncing.MOST_UNATTENDED", 2)
    id = office.bill("1", 120)
    for number in ("20", "300"):
        ledger.add_bill(ledger.birch, number, office.today, int(number))
    assert (problem(is_routine=True), len(office.books.bills)) == (None, 3)
    for name in ("Cedar", "Dogwood", "Elm"):
        ledger.add_bill(ledger.add_vendor(name), "77", office.today, 500)
    assert "new records at once" in problem(is_routine=True)
    ledger.pay(ledger.id_of("1"), office.today, 12_000)
    assert "new records at once" in problem(is_routine=True)
    assert (len(office.books.vendors), len(office.books.bills), office[id].status) == (3, 3, "paid")
    assert (problem(), len(office.books.vendors), len(office.books.bills)) == (None, 4, 6)


def test_a_second_payment_there_of_a_bill_closed_here_waits_for_the_next_whole_sync(
    office, ledger, problem, monkeypatch
):
    id = office.bill("A-1", 120)
    office.sync()
    office.transfer(id, settles=False)
    ledger.pay(ledger.id_of("A-1"), office.today, 120_00)
    monkeypatch.setattr(ledger, "bills", lambda since: [])
    assert problem(sends=False) is None
    assert "may be paid twice" in problem()
    assert "may be paid twice" in problem(sends=False)
