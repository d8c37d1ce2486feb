import csv
import re
import tomllib
from datetime import date
from decimal import Decimal
from io import BytesIO, StringIO
from pathlib import Path

import openpyxl
import pytest
from reportlab.pdfgen.canvas import Canvas

from remitgate.intake.report import Setting
from remitgate.intake.unpacking.unpack import examine
from tests.intake.samples import invoice_text, mail

LAYOUTS = tomllib.loads(Path(__file__).with_name("statements.toml").read_text())
ROWS = [
    ["Birch Works GmbH"],
    [],
    ["Date", "Type", "Number", "Debit", "Credit", "Balance"],
    [date(2027, 1, 4), "Invoice", 5501, 1200, None, 1200],
    [date(2027, 1, 9), "Credit note", "CN-7", None, 80.5, 1119.5],
]


def printed(text):
    """In a proportional font, with amounts aligned right."""
    canvas = Canvas(file := BytesIO())
    for page in text.split("\f"):
        canvas.setFont("Helvetica", 9)
        for row, line in enumerate(page.splitlines()):
            for cell in re.finditer(r"\S+( \S+)*", line):
                if re.fullmatch(r"[$(]?[\d.,]+[.,]\d\d(\)| CR)?", cell[0]):
                    canvas.drawRightString(30 + 6 * cell.end(), 800 - 13 * row, cell[0])
                else:
                    canvas.drawString(30 + 6 * cell.start(), 800 - 13 * row, cell[0])
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := BytesIO())
    return file.getvalue()


def separated(rows):
    csv.writer(text := StringIO(), delimiter=";").writerows(rows)
    return text.getvalue().encode()


def parts_of(name, content):
    return [part for report in examine(name, content, Setting("Alder Trading")) for part in report.parts]


def items_of(statement):
    return [
        f"{each.kind} {(each.references or '-')[0]} {each.open.normalize():f}" for each in statement.items
    ]


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("save", [str.encode, printed])
def test_layouts(name, save):
    layout = LAYOUTS[name]
    (part,) = parts_of("file", save(layout["text"]))
    statement = part.reading.statement
    assert part.reading.kind == "statement"
    assert items_of(statement) == layout["items"]
    assert [statement.opening, statement.closing] == [Decimal(str(each)) for each in layout["balances"]]
    assert statement.day == layout.get("day")


@pytest.mark.parametrize(("name", "save"), [("a.xlsx", workbook), ("a.csv", separated)])
@pytest.mark.parametrize("footer", [[], [["Total", None, None, "1200.00", "80.50", "1119.50"]]])
def test_a_spreadsheet(name, save, footer):
    (part,) = parts_of(name, save([*ROWS, *footer]))
    assert items_of(part.reading.statement) == ["invoice 5501 1200", "credit_note CN-7 -80.5"]


@pytest.mark.parametrize(("name", "save"), [("a.xlsx", workbook), ("a.csv", separated)])
def test_dates_that_lost_their_format_are_still_dates_and_other_numbers_are_not(name, save):
    def statement(first, second, last):
        rows = [
            ["Birch Works GmbH"],
            ["Statement date", last],
            ["Date", "Type", "Number", "Amount", "Paid to date", "Balance"],
            [first, "Invoice", 46391, 46000, 45000, 1000],
            [second, "Credit note", "CN-7", -80.5, None, -80.5],
        ]
        return parts_of(name, save(rows))[0].reading.statement

    read = statement(46391, 46396.5, 46418)
    assert read == statement(date(2027, 1, 4), date(2027, 1, 9), date(2027, 1, 31))
    assert (read.day, read.items[0].day) == (date(2027, 1, 31), date(2027, 1, 4))
    assert [each.references for each in read.items] == [("46391",), ("CN-7",)]


def test_a_table_in_a_mail():
    rows = "".join("<tr>" + "".join(f"<td>{cell or ''}</td>" for cell in row) + "</tr>" for row in ROWS[2:])
    message = mail(html=f"<p>Hello, here is your account.</p><table>{rows}</table><p>Birch Works GmbH</p>")
    (part,) = parts_of("a.eml", message.as_bytes())
    assert items_of(part.reading.statement) == ["invoice 5501 1200", "credit_note CN-7 -80.5"]


def test_other_workbooks_are_still_refused():
    (part,) = parts_of("a.xlsx", workbook([["Invoice 7"], ["Description", "Amount"], ["Bolts", 5]]))
    assert "Ask for a PDF" in part.problem


@pytest.mark.parametrize(
    "text", [invoice_text(), "INVOICE\nInvoice number: S-9\n" + LAYOUTS["no_title"]["text"]]
)
def test_an_invoice_stays_one_even_if_it_lists_others(text):
    (part,) = parts_of("a.txt", text.encode())
    assert (part.reading.kind, part.reading.statement) == ("invoice", None)
