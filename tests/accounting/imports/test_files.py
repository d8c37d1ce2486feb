"""A file as people really save it gives the result of a clean one, or a message that names the cause."""

import gzip
import zipfile
from datetime import date, datetime
from decimal import Decimal
from io import BytesIO

import pytest

from remitgate.accounting.imports import files
from remitgate.tabular import delimited
from remitgate.tabular import workbook as workbooks
from tests.accounting.company import BIRCH_IBAN, VENDORS, Firm, workbook
from tests.support.shared import SHARED, needs_shared

BILLS = """vendor_id,invoice_number,date,total,status
V1,A-1,2026-03-02,1480.50,paid
V2,B-7,2026-03-25,99.00,open
"""
HEADER, *ROWS = BILLS.splitlines()
SHEET = [
    HEADER.split(","),
    ["V1", "A-1", datetime.fromisoformat("2026-03-02"), 1480.5, "paid"],
    ["V2", "B-7", date(2026, 3, 25), 99, "open"],
]


@pytest.fixture
def firm():
    return Firm(vendors=VENDORS)


def commands(firm, content, **options):
    return [row.command for row in firm.read("bills", content, **options).rows]


def one_bill(firm, day="2026-03-02", total="10.00", **options):
    return commands(firm, f"vendor_id;date;total;status\nV1;{day};{total};open", **options)[0].claim


SAVED = {
    "semicolons": BILLS.replace(",", ";").replace(".", ","),
    "tabs in UTF-16": BILLS.replace(",", "\t").encode("utf-16"),
    "pipes": BILLS.replace(",", "|"),
    "byte-order mark": BILLS.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac lines": BILLS.replace("\n", "\r"),
    "separator line": f"sep=,\n{BILLS}",
    "capitals": BILLS.upper(),
    "spaces": BILLS.replace(",", " , "),
    "title": f'Larch "Ltd\nBills, March\n\n{BILLS}',
    "empty rows": BILLS.replace("\n", "\n\n,,,,\n"),
    "header repeated": f"{HEADER}\n{ROWS[0]}\n{HEADER}\n{ROWS[1]}",
    "total": f"{BILLS}Total,,,1579.50,",
    "bare sum": f"{BILLS},,,1579.50,",
    "footer": f"{BILLS}\nPrinted on Tuesday",
    "day first": BILLS.replace("2026-03-02", "02/03/2026").replace("2026-03-25", "25/03/2026"),
    "month first": BILLS.replace("2026-03-02", "3/2/26").replace("2026-03-25", "3/25/26"),
    "protected text": BILLS.replace("A-1", '"=""A-1"""'),
    "amounts as formulas": workbook(
        Report=[
            SHEET[0],
            *[[*row[:3], f"={row[3]}", row[4]] for row in SHEET[1:]],
            ["TOTAL", "", "", "=D2+D3"],
        ]
    ),
    "gzip": gzip.compress(BILLS.encode()),
    "workbook": workbook(Sheet1=[["Bills"], [], *SHEET]),
    "workbook with other sheets": workbook(Notes=[["Read me"]], Export=SHEET),
}


@pytest.mark.parametrize("how", SAVED)
def test_however_it_was_saved_the_result_is_the_same(firm, how):
    clean = commands(firm, BILLS)
    assert [(each.claim.total, each.paid) for each in clean] == [(148050, 148050), (9900, 0)]
    assert commands(firm, SAVED[how]) == clean


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Müller & Söhne", "Café", "Ó Sé Teo", "ÅÄÖ €uro™", "Größe", "€"])
def test_names_survive_the_encodings_that_excel_writes(name, encoding):
    assert Firm(vendors=f"id,name\nV1,{name}\n".encode(encoding)).books.vendors["V1"].details.name == name


@pytest.mark.parametrize("name", ["溅竟冀嫡", "Гиге Барема", "78 ℃, 28 µm", "Łódź"])
def test_valid_utf_8_is_never_taken_for_another_encoding(name):
    assert Firm(vendors=f'id,name\nV1,"{name}"').books.vendors["V1"].details.name == name


def test_another_encoding_can_be_named():
    firm, data = Firm(), "id,name\nV1,Łódź Żuraw\n".encode("cp1250")
    firm.load("vendors", data, encoding="cp1250")
    assert firm.books.vendors["V1"].details.name == "Łódź Żuraw"
    assert "is not utf-8 text" in firm.refusal("vendors", data, encoding="utf-8")
    assert "is not an encoding" in firm.refusal("vendors", data, encoding="polish")


@pytest.mark.parametrize(
    "text", ["1.480,50", "1,480.50", "1 480,50", "1'480.50", "€1,480.50", "1480,5 EUR", "1.4805E+03"]
)
def test_amounts_that_can_be_read_one_way(firm, text):
    assert one_bill(firm, total=text).total == 148050


def test_a_bare_1_480_waits_for_other_values_or_an_option(firm):
    lone = "vendor_id;date;total;status\nV1;2026-03-02;1.480;open\n"
    assert "Row 2, column 'total': '1.480' could be 1.480 or 1480" in firm.refusal("bills", lone)
    assert commands(firm, lone, decimal=",")[0].claim.total == 148000
    assert commands(firm, lone, decimal=".")[0].claim.total == 148
    assert commands(firm, f"{lone}V1;2026-03-03;12,50;open")[0].claim.total == 148000


@pytest.mark.parametrize(
    "text",
    [
        "2 Mar 2026",
        "March 2nd, 2026",
        "2. März 2026",
        "02.03.2026",
        "20260302",
        "2026-03-02T09:00:00Z",
        "46083",
    ],
)
def test_dates_that_can_be_read_one_way(firm, text):
    assert one_bill(firm, day=text).issue_date == date(2026, 3, 2)


def test_a_date_that_can_be_read_two_ways_needs_an_option(firm):
    content = "vendor_id,date,total,status\nV1,01/02/2026,5.00,open"
    assert "could be 2026-02-01 or 2026-01-02. Say which (`--dates" in firm.refusal("bills", content)
    assert one_bill(firm, day="01/02/2026", date_order="dmy").issue_date == date(2026, 2, 1)
    assert one_bill(firm, day="01/02/2026", date_order="mdy").issue_date == date(2026, 1, 2)


def test_dates_that_excel_converted_only_in_part_are_refused(firm):
    days = [date(2026, 2, 3), date(2026, 4, 3), "25/03/2026", "26/03/2026"]
    book = workbook(Bills=[SHEET[0], *[["V1", f"A-{n}", day, 5, "open"] for n, day in enumerate(days)]])
    assert "may have swapped its day and month" in firm.refusal("bills", book)
    assert len(commands(firm, book, date_order="dmy")) == 4


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (gzip.compress(BILLS.encode())[:30], "damaged gzip file"),
        (b"%PDF-1.7", "is a PDF"),
        (b"\xd0\xcf\x11\xe0", "old XLS workbook"),
        (workbook(Bills=SHEET)[:400], "damaged workbook"),
        (workbook(One=SHEET, Two=SHEET), "Several sheets"),
        (workbook(One=[["a"]], Two=[["b"]]), "No sheet"),
        (workbook(Bills=[SHEET[0], ["V1", "A", "2026-03-02", "=1+1", "open"]]), "'=1+1' is not a number"),
        (workbook(Bills=[SHEET[0], ["V1", "#N/A", "2026-03-02", 5, "open"]]), "formula or its error"),
        (BILLS.replace("A-1", '"A-1'), "row 2: this is not valid CSV"),
        (BILLS.replace("1480.50", "1,480.50"), "Row 2 has 6 values under 5 headers"),
        (BILLS.replace("total", "worth"), "no column for total"),
        (BILLS.replace("status", "total"), "several columns named 'total'"),
        (BILLS.replace("99.00", "lots"), "Row 3, column 'total': 'lots' is not a number"),
        (BILLS.replace("99.00", "99.005"), "more decimals than EUR"),
        (BILLS.replace("99.00", "99999999999999"), "too large"),
        (BILLS.replace("03-25", "02-30"), "Row 3, column 'date': '2026-02-30' is not a date"),
        (BILLS.replace("B-7", "1.23457E+11"), "has lost digits"),
        (BILLS.replace("V2", "V9"), "Row 3, column 'vendor_id': 'V9' is not a vendor on file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_a_refusal_names_its_cause(firm, content, cause):
    assert cause in firm.refusal("bills", content)


def test_faults_are_listed_together_up_to_a_limit(firm):
    message = firm.refusal("bills", "\n".join([HEADER, *[f"V1,A-{n},2026-03-02,x,open" for n in range(99)]]))
    assert message.count("is not a number") == 20
    assert "Only the first 20" in message


def test_columns_and_sheets_can_be_named(firm):
    assert commands(firm, BILLS.replace("total", "Worth"), columns={"total": "worth"}) == commands(
        firm, BILLS
    )
    assert "no column 'Worth' for total" in firm.refusal("bills", BILLS, columns={"total": "Worth"})
    assert "not a field of bills" in firm.refusal("bills", BILLS, columns={"worth": "total"})
    book = workbook(One=SHEET, Two=SHEET[:2])
    assert len(commands(firm, book, sheet="two")) == 1
    assert "has no sheet 'Three'" in firm.refusal("bills", book, sheet="Three")


@pytest.mark.parametrize(
    ("module", "limit", "content", "cause"),
    [
        (files, "MAX_FILE_BYTES", BILLS, "is larger than"),
        (delimited, "MAX_ROWS", BILLS, "more than 2 rows"),
        (workbooks, "MAX_UNPACKED_BYTES", workbook(Bills=SHEET), "unpacks to more than"),
    ],
    ids=["bytes", "rows", "unpacked"],
)
def test_limits_of_size(firm, monkeypatch, module, limit, content, cause):
    assert len(commands(firm, content)) == 2
    monkeypatch.setattr(module, limit, 2)
    assert cause in firm.refusal("bills", content)


def test_a_value_in_a_sheets_far_corner_is_refused_before_the_sheet_is_allocated(firm):
    spread = BytesIO()
    with zipfile.ZipFile(BytesIO(workbook(Bills=SHEET))) as old, zipfile.ZipFile(spread, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'r="E3"', b'r="XFD1048576"'))
    assert "spread over 1,048,576 rows" in firm.refusal("bills", spread.getvalue())


def test_a_workbooks_fractions_are_percentages(firm):
    rows = [["PO", "Vendor ID", "Qty", "Price", "VAT rate"], ["PO-1", "V1", 3, 0.1 + 0.2, 0.23]]
    firm.load("orders", workbook(Orders=rows))
    (line,) = firm.books.order("PO-1").lines
    assert (line.unit_price, line.tax_rate) == (Decimal("0.3"), 23)


@pytest.mark.parametrize(
    ("cell", "rate"),
    [((1, "0%"), 100), ((0.005, "0.00%"), Decimal("0.5")), ((0.1, "0.0 %"), 10), ((7, '0"%"'), 7)],
)
def test_a_percentage_is_read_as_the_workbook_shows_it(firm, cell, rate):
    rows = [
        ["PO", "Vendor ID", "Qty", "Price", "VAT rate"],
        ["PO-1", "V1", 1, 5, cell],
        ["PO-2", "V1", 1, 5, 19],
    ]
    firm.load("orders", workbook(Orders=rows))
    assert firm.books.order("PO-1").lines[0].tax_rate == rate


@pytest.mark.parametrize(
    ("format", "currency"),
    [
        ("#,##0.00", "EUR"),
        ("[$-409]#,##0.00", "EUR"),
        ("#,##0.00\\ [$€-407]", "EUR"),
        ("[$$-409]#,##0.00;[Red]-[$$-409]#,##0.00", "USD"),
        ("[$$-1009]#,##0.00", "CAD"),
        ('_-"£"* #,##0.00_-;\\-"£"* #,##0.00_-', "GBP"),
        ('#,##0.00 "CHF"', "CHF"),
        ("[$SEK]\\ #,##0", "SEK"),
    ],
)
def test_a_cell_is_in_the_currency_that_its_format_shows(firm, format, currency):
    (bill,) = commands(firm, workbook(Bills=[SHEET[0], ["V1", "A", "2026-03-02", (1.234, format), "open"]]))
    assert (bill.claim.total, bill.claim.currency) == (123, currency)


@pytest.mark.parametrize("format", ['"$"#,##0.00', "$0", '"$"#,##0.00_);("$"#,##0.00)'])
def test_a_dollar_format_is_never_read_as_euros(firm, format):
    book = workbook(Bills=[SHEET[0], ["V1", "A", "2026-03-02", (100, format), "open"]])
    assert "could be in USD, CAD" in firm.refusal("bills", book)
    american = Firm("aba:021000021:12345678", "USD", vendors=VENDORS)
    assert commands(american, book)[0].claim.currency == "USD"


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ((42, "00000"), "00042"),
        ((42, '"INV-"0000'), "INV-0042"),
        ((12345, "00\\-00"), "123-45"),
        ((42, "0"), "42"),
    ],
)
def test_a_number_padded_by_its_format_reads_as_the_sheet_shows_it(firm, cell, number):
    book = workbook(Bills=[SHEET[0], ["V1", cell, "2026-03-02", 5, "open"]])
    assert commands(firm, book)[0].claim.number == number


def test_an_account_stored_as_a_number_needs_a_format_that_states_its_width():
    def vendors(format):
        header = ["id", "name", "routing_number", "bank_account"]
        return workbook(Vendors=[header, ["V1", "Maple", (21000021, "000000000"), (4417722, format)]])

    assert (
        Firm(vendors=vendors("0000000000")).books.vendors["V1"].accounts[0].account
        == "aba:021000021:0004417722"
    )
    assert "may have lost zeros" in Firm().refusal("vendors", vendors("0"))


def test_a_vendors_state_is_part_of_its_address():
    vendor = Firm(vendors="id,name,City,State\nV1,Maple,Austin,TX").books.vendors["V1"]
    assert vendor.details.address.state == "TX"
    assert Firm(vendors="id,name,State\nV1,Maple,active").books.vendors["V1"].details.address is None


def test_a_vendor_called_total_is_not_a_sum():
    assert len(Firm(vendors=f"name,iban\nBirch,\nTotal,{BIRCH_IBAN}").books.vendors) == 2


@needs_shared
def test_the_mailroom_books_import_and_a_second_import_changes_nothing():
    firm = Firm()
    for table in ("vendors", "orders", "receipts", "bills"):
        data = (SHARED / "corpus" / "mailroom" / f"{table}.csv").read_bytes()
        assert firm.load(table, data)
        assert firm.load(table, data) == []
        if table != "orders":
            assert len(getattr(firm.books, table)) == len(data.splitlines()) - 1
