from datetime import date

import pytest

from remitgate.kernel.claim import Claim
from remitgate.kernel.commands import SubmitBill
from tests.ledgers.company import CONTROLLER, NOW, ORDERS, VENDORS, Firm

HEADER = "vendor_id,invoice_number,date,total,po_number,status\n"


@pytest.fixture
def firm():
    return Firm(vendors=VENDORS, orders=ORDERS)


def submitted(firm, number, day, total, order=None):
    claim = Claim("EUR", vendor="V1", number=number, issue_date=day, total=total, order=order)
    return firm.send(SubmitBill(CONTROLLER, NOW, claim))


EXPORTS = {
    "Xero": "ContactName,POAddressLine1,InvoiceNumber,Reference,InvoiceDate,Total,InvoiceAmountPaid,"
    "InvoiceAmountDue,Quantity,UnitAmount,LineAmount,Type,Status\n"
    "Birch Works,Mill Lane,A-1,,25/03/2026,900.0000,250.0000,650.0000,1,400.0000,400.0000,Bill,Awaiting "
    "Payment\n"
    "Birch Works,Mill Lane,A-1,,25/03/2026,900.0000,250.0000,650.0000,1,500.0000,500.0000,Bill,Awaiting "
    "Payment",
    "QuickBooks": "Date,Num,Vendor,Due Date,Amount,Open Balance\n"
    "03/25/2026,A-1,Birch Works,04/24/2026,$900.00,650.00",
    "QuickBooks report": "Larch Ltd\nUnpaid Bills\n\n,Date,Transaction Type,Num,Amount,Open Balance\nBirch "
    "Works,,,,,\n"
    ",03/25/2026,Bill,A-1,900.00,650.00\n,03/26/2026,Bill Payment (Check),88,-250.00,0\n"
    "Total for Birch Works,,,,$650.00,$650.00\nTOTAL,,,,$650.00,$650.00",
    "NetSuite": "Internal ID,Date,Type,Document Number,Name,Amount,Amount Remaining\n"
    "5512,3/25/2026,Bill,A-1,V1 Birch Works GmbH,900.00,650.00",
    "Odoo": "Number,Partner,Invoice/Bill Date,Reference,Total,Amount Due,Status,Invoice lines/Quantity,"
    "Invoice lines/Unit Price\nBILL/2026/0001,Birch "
    "Works,2026-03-25,A-1,900.00,650.00,Posted,1,400\n,,,,,,,1,500",
    "ERPNext": "ID,Supplier,Posting Date,Supplier Invoice No,Supplier Invoice Date,Outstanding Amount,"
    "Accepted Qty (Items),Rate (Items),Amount (Items)\nPINV-1,Birch "
    "Works,2026-03-31,A-1,2026-03-25,650,4,100,400\n"
    ",,,,,,5,100,500",
}


@pytest.mark.parametrize("system", EXPORTS)
def test_a_bill_of_900_with_250_paid_leaves_650(system):
    firm = Firm("aba:021000021:12345678", "USD", vendors=VENDORS)
    firm.load("bills", EXPORTS[system])
    (bill,) = firm.bills
    assert (bill.claim.vendor, bill.claim.number, bill.claim.issue_date) == ("V1", "A-1", date(2026, 3, 25))
    assert (bill.claim.total, bill.remaining, bill.status) == (90000, 65000, "ready")
    assert firm.load("bills", EXPORTS[system]) == []


def test_a_file_that_does_not_say_what_is_paid_needs_the_option(firm):
    export = (
        "*BillNo,*Supplier,*BillDate,*LineAmount\n7,Birch Works,2026-03-02,40\n7,Birch Works,2026-03-02,60"
    )
    assert "Pass --status paid or --status open" in firm.refusal("bills", export)
    assert firm.read("bills", export, bills_status="open").rows[0].command.paid == 0
    assert firm.read("bills", export, bills_status="paid").rows[0].command.paid == 10000


def test_a_bill_in_two_months_exports_is_one_bill_and_its_mailed_copy_is_not_payable(firm):
    firm.load("bills", f"{HEADER}V1,771,2026-12-20,500.00,,paid")
    assert firm.load("bills", f"{HEADER}V1,771,20/12/2026,500,,Paid") == []
    codes = [finding.code for finding in submitted(firm, "0771", date(2026, 12, 20), 50000).findings]
    assert any("duplicate" in code for code in codes)


def test_a_number_used_again_a_year_later_is_another_bill(firm):
    firm.load("bills", f"{HEADER}V1,1,2025-01-10,80.00,,paid\nV1,1,2026-01-12,95.00,,open")
    first, second = firm.bills
    assert (first.status, second.remaining) == ("paid", 9500)
    assert all(finding.effect == "note" or finding.waivable for finding in second.findings)


def test_an_open_bill_that_was_paid_since_is_paid_and_a_stale_export_cannot_reopen_it(firm):
    for status, expected in (("open", "ready"), ("paid", "paid"), ("open", "paid")):
        firm.load("bills", f"{HEADER}V1,7,2026-03-02,50.00,,{status}")
        assert [bill.status for bill in firm.bills] == [expected]


def test_an_imported_bill_consumes_its_order_even_after_an_export_without_it(firm):
    firm.load("receipts", "po_number,line,quantity,date\nPO-2,1,10,2026-12-01")
    firm.load("bills", f"{HEADER}V1,7,2026-12-02,150.00,PO-2,paid")
    assert firm.load("bills", f"{HEADER}V1,7,2026-12-02,150.00,,paid")
    assert firm.fulfilment("PO-2").billed == 15000
    for number, total, is_payable in (("81", 5000, True), ("92", 5100, False)):
        decision = submitted(firm, number, date(2026, 12, 20), total, "PO-2")
        assert (decision.books.bills[decision.subject].status == "ready") == is_payable


def test_a_bill_on_two_orders_is_shared_by_its_lines(firm):
    firm.load(
        "bills",
        "Vendor,Num,Date,Line Amount,PO,Status\nV1,7,2026-03-02,30,PO-1,paid\nV1,7,2026-03-02,70,PO-2,paid",
    )
    assert (firm.fulfilment("PO-1").billed, firm.fulfilment("PO-2").billed) == (3000, 7000)


def test_an_order_named_in_a_remark_is_consumed(firm):
    firm.load("bills", "Vendor,Num,Date,Total,Memo,Status\nV1,7,2026-03-02,30,Boards for PO-1 (urgent),paid")
    assert firm.fulfilment("PO-1").billed == 3000


@pytest.mark.parametrize("total", ["-30.00", "(30.00)", "30.00-"])
def test_a_negative_total_is_a_credit_note(firm, total):
    firm.load("bills", f"{HEADER}V1,C-1,2026-03-02,{total},,open")
    assert [(bill.claim.kind, bill.claim.total) for bill in firm.bills] == [("credit_note", 3000)]


def test_equal_bills_without_numbers_stay_two_however_often_they_are_imported(firm):
    for _ in range(2):
        firm.load("bills", HEADER + "V1,,2026-03-02,20.00,,paid\n" * 2)
        assert len(firm.bills) == 2


def test_a_bill_voided_since_its_import_is_pointed_out(firm):
    firm.load("bills", f"{HEADER}V1,7,2026-03-02,50.00,,open")
    assert firm.load("bills", f"{HEADER}V1,7,2026-03-02,50.00,,void") == []
    assert f"reject {firm.bills[0].id}" in firm.notes


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        ("Total,Status", ["50,open", "60,open"], "'60' contradicts '50' in row 2"),
        ("Total,Status", ["50,open", "50,paid"], "both paid and unpaid"),
        ("Total,Status", ["50,partial"], "does not say how much is left"),
        ("Total,Status", ["50,disputed"], "'disputed' is not understood"),
        ("Total,Balance", ["50,60"], "does not fit a total of 50.00 EUR"),
        ("Total,Balance,Status", ["50,10,paid"], "marked as paid"),
        ("Total,Currency,Status", ["£50,EUR,open"], "the row's currency is EUR"),
        ("Total,Status", ["$50,open"], "could be in USD, CAD"),
        ("Amount,Memo,Status", ["50,Boards,open", "50,Hinges,open"], "total repeated, or one line's amount"),
        ("Total,PO,Status", ["50,PO-1; PO-2,open"], "whose shares are not known"),
    ],
)
def test_a_doubtful_bill_is_refused(firm, header, rows, cause):
    export = "\n".join([f"Vendor,Num,Date,{header}", *[f"V1,7,2026-03-02,{row}" for row in rows]])
    assert cause in firm.refusal("bills", export)
