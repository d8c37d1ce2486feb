import re
from datetime import date

import pytest

from remitgate.kernel.bills.claim import Claim
from remitgate.kernel.commands import SubmitBill
from remitgate.kernel.errors import InputError
from tests.accounting.company import CONTROLLER, NOW, ORDERS, VENDORS, Firm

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
    "QuickBooks ageing": "A/P Aging Detail\n"
    ",Date,Transaction type,Num,Vendor display name,Amount,Open balance\n"
    "CURRENT,,,,,,\n,03/25/2026,Bill,A-1,Birch Works,900,650\nTotal for CURRENT,,,,,900,650",
    "QuickBooks Desktop": ",Type,Date,Num,Amount,Open Balance\nBirch Works,,,,,\n"
    ",Bill,03/25/2026,A-1,900,650\nTotal Birch Works,,,,900,650",
    "Odoo list": "Number,Invoice Partner Display Name,Invoice/Bill Date,Reference,Total Signed,"
    "Total in Currency Signed,Amount Due Signed\n"
    "BILL/2026/0001,Birch Works,2026-03-25,A-1,-900.0,-900.0,-650.0",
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
    assert "--status paid or --status open" in firm.refusal("bills", export)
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


def signed(firm, header, rows, **options):
    lines = [f"V1,2026-03-02,open,{row}" for row in rows]
    imported = firm.read("bills", "\n".join([f"Vendor,Date,Status,Num,{header}", *lines]), **options)
    claims = [row.command.claim for row in imported.rows]
    return [claim.total // (100 if claim.kind == "invoice" else -100) for claim in claims]


@pytest.mark.parametrize(
    ("header", "rows", "options", "owed"),
    [
        ("Total Signed", ["7,-50"], {}, [50]),
        ("Total Signed", ["7,-50", "8,20"], {"columns": {"total": "Total Signed"}}, [50, -20]),
        ("Total,Total Signed", ["7,50,-50", "8,20,20"], {}, [50, -20]),
        ("Total", ["BILL/1,50", "RBILL/1,20"], {}, [50, -20]),
        ("Total Signed,Total in Currency Signed,Currency", ["7,-45,-50,USD"], {}, [50]),
        ("Total,Type", ["7,-50,bill", "8,-60,bill", "9,20,credit"], {}, [50, 60, -20]),
        ("Total", ["7,-50", "8,-60", "9,20"], {"signs": "reversed"}, [50, 60, -20]),
        ("Total", ["7,-50", "8,-60", "9,20"], {"signs": "usual"}, [-50, -60, 20]),
        ("Total", ["CN-7,-50", "CN-8,-60"], {}, [-50, -60]),
        ("Total", ["7,50", "8,-20"], {}, [50, -20]),
    ],
)
def test_bills_are_told_from_credit_notes_whichever_is_negative(firm, header, rows, options, owed):
    assert signed(firm, header, rows, **options) == owed


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        ("Total", ["7,-50", "8,-60", "9,20"], "--signs usual"),
        ("Total", ["INV-7,-50"], "--signs usual"),
        ("Total,Type", ["7,-50,bill"], "--signs usual"),
        ("Total Signed,Total in Currency Signed", ["7,-45,-50"], "Add a currency column"),
        ("Total Signed,Currency", ["7,-45,USD"], "is in EUR, but the bill is in USD"),
        ("Line Amount", ["7,50", "07,50.00"], "repeats row 2"),
    ],
)
def test_a_doubtful_sign_currency_or_repeat_is_not_guessed(firm, header, rows, cause):
    with pytest.raises(InputError, match=cause):
        signed(firm, header, rows)


@pytest.mark.parametrize(
    ("header", "rows", "owed", "note"),
    [
        ("Amount", ["7,50", "7,50.00"], 50, "Counted once"),
        ("Total,Line Amount", ["7,50,50", "7,50,50"], 50, "Counted once"),
        ("Total,Line Amount", ["7,100,50", "7,100,50"], 100, "Merged as further lines"),
        ("Line Amount,Memo", ["7,50,Boards", "7,50,Hinges"], 100, "Merged as further lines"),
    ],
)
def test_rows_that_make_one_bill_are_named(firm, header, rows, owed, note):
    firm.load(
        "bills",
        "\n".join([f"Vendor,Date,Status,Num,{header}", *[f"V1,2026-03-02,open,{row}" for row in rows]]),
    )
    assert [bill.claim.total for bill in firm.bills] == [owed * 100]
    assert re.search(f"{note}[^:]*: row 3", firm.notes)


LIKE_NUMBERS = "vendor,num,date,total,status\nV1,{},2026-03-02,{},open"


@pytest.mark.parametrize("together", [True, False])
def test_like_numbers_with_other_totals_are_two_bills_in_any_order(firm, together):
    one, two = LIKE_NUMBERS.format("JT021110", 20), LIKE_NUMBERS.format("JT21110", 30)
    both = f"{two}\n{one.splitlines()[1]}"
    for content in [both] if together else [one, two]:
        firm.load("bills", content)
    assert [(bill.claim.number, bill.claim.total) for bill in firm.bills] == [
        ("JT021110", 2000),
        ("JT21110", 3000),
    ]
    assert any(finding.code == "possible_duplicate" for bill in firm.bills for finding in bill.findings)
    assert [firm.load("bills", content) for content in (two, one, both)] == [[], [], []]
    firm.load("bills", LIKE_NUMBERS.format("JT021110", 21))
    firm.load("bills", LIKE_NUMBERS.format("JT21110", 21))
    assert [bill.claim.total for bill in firm.bills] == [2100, 2100]


@pytest.mark.parametrize(("number", "total"), [("42a", 30), ("42-A", 20)])
def test_lost_zeros_or_a_new_spelling_alone_revise_a_bill(firm, number, total):
    firm.load("bills", LIKE_NUMBERS.format("0042A", 20))
    firm.load("bills", LIKE_NUMBERS.format(number, total))
    assert [(bill.claim.number, bill.claim.total) for bill in firm.bills] == [(number, total * 100)]
