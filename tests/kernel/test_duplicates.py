from datetime import date

import pytest

from remitgate.kernel import commands as cmd
from tests.office import OTHER, TODAY, Office, codes

LATER = date(2027, 1, 16)


@pytest.mark.parametrize(
    ("number", "total", "day", "findings"),
    [
        ("INV-0771", 500, TODAY, ["duplicate"]),
        ("inv 771", 500, TODAY, ["duplicate"]),
        ("INV/00771", 500, TODAY, ["duplicate"]),
        ("771", 500, TODAY, ["possible_duplicate"]),
        ("RE-771-B", 500, TODAY, ["possible_duplicate"]),
        ("INV-0771", 500, LATER, ["possible_duplicate"]),
        ("INV-0771A", 500, LATER, ["possible_duplicate"]),
        ("INV-0771", 520, LATER, ["possible_duplicate"]),
        ("INV-0772", 500, TODAY, []),
        ("INV-0772", 500, LATER, []),
        ("INV-7710", 510, LATER, []),
    ],
)
def test_a_paid_bill_is_known_again_whatever_order_it_cites(office, number, total, day, findings):
    office.pay(office.approved_bill("INV-0771", 500))
    assert codes(office[office.ordered_bill(number, total, issue_date=day)]) == findings


def test_a_bill_entered_again_a_month_later_is_refused(office):
    first = office.approved_bill("771", 500, issue_date=date(2026, 12, 20))
    office.wait(31)
    again = office.mail("771", 500, issue_date=date(2026, 12, 20), order=office[first].claim.order)
    assert office[again].status == "rejected"
    assert codes(office.approve(again))[0] == "bill_rejected"


def test_a_number_used_again_next_year_is_payable_after_a_review(office):
    office.pay(office.approved_bill("1", 80, issue_date=date(2025, 1, 10)))
    second = office.ordered_bill("1", 95, issue_date=date(2026, 1, 12))
    office.do("controller", cmd.Resolve, second, "possible_duplicate", "They number afresh each year.")
    office.approve(second)
    assert office.pay(second).amount == 95_00


def test_a_bill_paid_before_remitgate_came_is_a_duplicate(office):
    office.do("clerk", cmd.ImportBill, office.claim("A 42", 75), 75_00)
    assert "duplicate" in codes(office[office.mail("A-042", 75, signals=("reminder",))])


def test_a_resend_is_rejected_while_the_first_still_waits(office):
    office.order("PO-1", ("Goods", 2, 100))
    first, resent = (office.mail("1", 100, order="PO-1") for _ in range(2))
    assert (office[first].status, office[resent].status) == ("ready", "rejected")


def test_a_forgery_that_came_first_does_not_make_the_real_bill_a_duplicate(office):
    office.order("PO-1", ("Goods", 2, 100))
    forged = office.mail("1", 100, order="PO-1", accounts=(OTHER,))
    assert office.approve(office.mail("1", 100, order="PO-1")).allowed
    assert office[forged].status == "rejected"


def test_the_same_document_gives_the_same_bill(office):
    claim = office.claim("1", 100)
    first, second = (office.ask("clerk", cmd.SubmitBill, claim, "digest") for _ in range(2))
    assert (second.subject, second.events) == (first.subject, ())


def test_exact_matching_alone_misses_a_respelled_number():
    office = Office(duplicates={"near_matches": False})
    office.approved_bill("INV-0771", 500)
    assert codes(office[office.ordered_bill("INV-0771", 500)]) == ["duplicate"]
    assert codes(office[office.ordered_bill("INV 771", 500)]) == []
