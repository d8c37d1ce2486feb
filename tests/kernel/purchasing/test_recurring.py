"""Bills made from a contract. Today is 15 January 2027."""

from datetime import date

import pytest
from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel.purchasing.records import Contract
from tests.support.office import COMPANY, ON_FILE, SYSTEM, Office, cents, codes

NOVEMBER, DECEMBER, JANUARY, FEBRUARY = (
    date(2026, 11, 1),
    date(2026, 12, 1),
    date(2027, 1, 1),
    date(2027, 2, 1),
)


def leasing(**terms):
    office = Office()
    office.contract(1000, date(2026, 1, 1), **{"recurs": True, "recurs_from": DECEMBER, **terms})
    return office


def bill(office, day):
    return office.ask(SYSTEM, cmd.BillPeriod, "K1", day)


def paid(office, day):
    id = bill(office, day).subject
    assert office.approve(id).allowed
    office.pay(id)
    return id


def test_a_period_gets_one_bill_that_is_approved_like_any_other():
    office = leasing()
    id = bill(office, date(2027, 1, 20)).subject
    claim = office[id].claim
    assert (claim.number, claim.total, claim.due_date) == ("K1-2027-01", cents(1000), JANUARY)
    assert codes(office.pay(id)) == ["approval_missing"]
    office.approve(id)
    office.pay(id)
    assert (bill(office, JANUARY).subject, len(office.books.bills)) == (id, 1)
    assert office.sent() == {ON_FILE: cents(1000)}


def test_two_years_of_rent_raise_no_finding():
    office = Office()
    office.contract(1000, date(2025, 1, 1), recurs=True, recurs_from=date(2025, 1, 1))
    for month in range(25):
        paid(office, date(2025 + month // 12, month % 12 + 1, 1))
    assert office.sent() == {ON_FILE: cents(25_000)}


def test_a_rejected_bill_is_not_made_again():
    office = leasing()
    office.do("clerk", cmd.RejectBill, bill(office, JANUARY).subject, "Rent-free month.")
    assert office[bill(office, JANUARY).subject].rejected


@pytest.mark.parametrize(
    ("terms", "day"),
    [
        ({}, NOVEMBER),
        ({}, FEBRUARY),
        ({"recurs": False}, JANUARY),
        ({"recurs": None, "recurs_from": None}, JANUARY),
        ({"end": date(2026, 12, 31)}, JANUARY),
        ({"end": date(2027, 1, 10)}, JANUARY),
    ],
)
def test_no_bill_for_a_period_that_is_not_due(terms, day):
    assert codes(bill(leasing(**terms), day)) == ["period_not_due"]


def test_the_bill_is_made_ten_days_ahead():
    office = leasing()
    office.wait(6)
    assert not bill(office, FEBRUARY).allowed
    office.wait(1)
    assert bill(office, FEBRUARY).allowed


def test_no_bill_before_the_cut_over():
    office = leasing()
    office.do("controller", cmd.ChangeCompany, replace(COMPANY, cutover=date(2026, 12, 2)))
    assert (bill(office, DECEMBER).allowed, bill(office, JANUARY).allowed) == (False, True)


@pytest.mark.parametrize(
    ("cutover", "first"),
    [(None, date(2027, 1, 15)), (DECEMBER, DECEMBER), (date(2026, 3, 1), date(2027, 1, 15))],
)
def test_bills_begin_today_or_at_a_recent_cut_over(cutover, first):
    office = Office()
    office.do("controller", cmd.ChangeCompany, replace(COMPANY, cutover=cutover))
    office.contract(1000, recurs=True)
    office.wait(3)
    office.contract(1100)  # an export that says nothing of it
    assert (office.books.contracts["k1"].recurs, office.books.contracts["k1"].recurs_from) == (True, first)


def test_a_ceiling_cannot_recur():
    contract = Contract("K1", "V1", "EUR", JANUARY, 1000, is_ceiling=True, recurs=True)
    assert codes(Office().ask("clerk", cmd.PutContract, contract)) == ["amount_not_fixed"]


@pytest.mark.parametrize("total", [1000, 1050, 900])
@pytest.mark.parametrize("is_paid", [False, True])
@pytest.mark.parametrize("issued", [date(2026, 12, 20), date(2027, 1, 5), date(2027, 2, 3)])
def test_an_invoice_that_comes_after_all_is_not_paid_too(total, is_paid, issued):
    office = leasing(end=date(2027, 1, 31))
    made = paid(office, JANUARY) if is_paid else bill(office, JANUARY).subject
    invoice = office.mail("H-501", total, issue_date=issued)
    (finding,) = [each for each in office[invoice].findings if each.code == "period_consumed"]
    assert made in finding.cites
    office.approve(invoice), office.ask("controller", cmd.Attest, invoice), office.approve(made)
    office.pay(invoice), office.pay(made)
    assert office.sent() == {ON_FILE: cents(1000)}


def test_rejecting_the_recurring_bill_lets_the_invoice_through():
    office = leasing()
    made, invoice = bill(office, JANUARY).subject, office.mail("H-501", 1000)
    office.do("clerk", cmd.RejectBill, made, "Invoiced.")
    assert office.approve(invoice).allowed


def test_only_the_difference_is_paid_on_a_higher_invoice():
    office = leasing()
    paid(office, JANUARY)
    invoice = office.mail("H-501", 1050)
    office.correct(invoice, amount_due=cents(50))
    for code in codes(office[invoice]):
        office.do("controller", cmd.Resolve, invoice, code, "The rent rose.")
    office.approve(invoice), office.pay(invoice)
    assert office.sent() == {ON_FILE: cents(1050)}


@pytest.mark.parametrize("fields", [{"contract": "none"}, {"period_start": DECEMBER}])
def test_an_invoice_for_something_else_is_left_alone(fields):
    office = leasing()
    paid(office, JANUARY)
    assert "period_consumed" not in codes(office[office.mail("H-501", 1000, **fields)])


@pytest.mark.parametrize("total", [1000, 1050])
@pytest.mark.parametrize("how", ["waiting", "paid elsewhere", "imported"])
def test_a_period_that_was_invoiced_first_gets_no_bill(total, how):
    office = leasing()
    if how == "imported":
        office.do("clerk", cmd.ImportBill, office.claim("H-501", total), cents(total))
    elif (invoice := office.mail("H-501", total)) and how == "paid elsewhere":
        office.do("clerk", cmd.MarkPaid, invoice, "By hand.")
    assert bill(office, JANUARY).findings[0].variant == "invoiced"


@pytest.mark.parametrize("total", [1000, 900])
def test_an_invoice_paid_before_the_contract_was_on_file_counts(total):
    office = Office()
    office.do("clerk", cmd.MarkPaid, office.mail("H-501", total), "By hand.")
    office.contract(1000, recurs=True, recurs_from=JANUARY)
    assert bill(office, JANUARY).findings[0].variant == "invoiced"


@pytest.mark.parametrize(("total", "outcome"), [(900, "deny"), (30, "escalate")])
def test_a_paid_invoice_that_fits_neither_of_two_contracts_counts(total, outcome):
    office = leasing()
    office.do("clerk", cmd.PutContract, Contract("K2", "V1", "EUR", NOVEMBER, cents(70)))
    office.do("clerk", cmd.MarkPaid, office.mail("H-501", total), "By hand.")
    assert bill(office, JANUARY).outcome == outcome


def test_a_small_or_rejected_invoice_does_not_hold_up_the_rent():
    office = leasing()
    office.mail("P-7", 80)
    office.do("clerk", cmd.RejectBill, office.mail("H-501", 1000), "Forged.")
    assert bill(office, JANUARY).allowed


def test_a_vendor_who_invoices_gets_no_bill_until_a_period_ends_without_one():
    office = leasing()
    office.approve(invoice := office.mail("H-501", 1000, issue_date=date(2026, 12, 20)))
    assert bill(office, JANUARY).findings[0].variant == "invoice_expected"
    office.wait(17)
    # That invoice named no period, so it may have been for January.
    (finding,) = office[bill(office, JANUARY).subject].findings
    assert (finding.code, finding.cites) == ("period_consumed", ("K1", invoice))


def test_two_leases_of_one_landlord_do_not_clash():
    office = leasing()
    second = Contract("UNIT-B", "V1", "EUR", NOVEMBER, cents(700), recurs=True, recurs_from=DECEMBER)
    office.do("clerk", cmd.PutContract, second)
    paid(office, JANUARY)
    assert office.ask(SYSTEM, cmd.BillPeriod, "UNIT-B", JANUARY).allowed


@pytest.mark.parametrize("day", [date.min, date.max])
def test_dates_at_the_calendars_edge_break_nothing(day):
    office = leasing()
    assert codes(bill(office, day)) == ["malformed"]
    assert "control_failed" not in codes(office[office.mail("H-1", 1000, issue_date=day)])


def test_a_deposit_to_the_landlord_is_not_the_rent():
    office = leasing()
    office.do("clerk", cmd.MarkPrepayment, deposit := office.mail("DEP-1", 2000))
    assert bill(office, JANUARY).allowed
    assert "period_consumed" not in codes(office[deposit])
