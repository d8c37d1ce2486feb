import pytest

from tests.console.settings.conftest import books
from tests.support.company import remitgate


def preview(ceo, table, content, **more):
    return ceo.submit("/setup/imports", "/setup/preview", table=table, file=("f.csv", content), **more)


def test_faulty_rows_are_listed_keep_the_form_and_can_be_set_aside(ceo):
    refused = preview(ceo, "vendors", "vendor_id,name,iban\nV2,Fern,\nV3,Moss,NL00\nV4,Ash,DE11\n")
    assert "have those with a fault set aside." in refused.errors["file"]
    assert [each.text()[:5] for each in refused.page.css("ul.error li")][:2] == ["Row 3", "Row 4"]
    form = refused.form("/setup/preview")
    assert form.values["table"] == ["vendors"]
    shown = form.send(faults="set-aside")
    assert "V3,Moss,NL00" in shown.form("/setup/set-aside").send().response.text
    ((tone, says),) = shown.confirm().notices
    assert tone == "warn" and "3 rows read: 1 imported, 2 set aside" in says
    assert "V2" in books().vendors and "V3" not in books().vendors


def test_a_column_is_mapped_on_the_page(ceo):
    refused = preview(ceo, "vendors", "vendor_id,Wie\nV7,Larch\n")
    assert "If one of them holds it, say which." in refused.errors["file"]
    assert "Wie" in [each.text() for each in refused.page.css('[name="mapping.0.column"] option')]
    shown = refused.form("/setup/preview").send(mapping=[{"field": "name", "column": "Wie"}])
    assert shown.confirm(_edit="yes").form("/setup/preview").values["mapping.0.column"] == ["Wie"]
    shown.confirm()
    assert books().vendors["V7"].details.name == "Larch"


@pytest.mark.parametrize(
    ("table", "content", "words"),
    [
        ("accounts", "code,name,type\n6400,Software,Expense\n", "6400 Software"),
        ("tax-codes", "code,name,rate\nH,High,21\n", "H High Row 2 new 21%"),
        ("departments", "name\nSales\nLegal\n", "Sales, Legal"),
        (
            "orders",
            "po,vendor_id,description,quantity,unit_price\nP9,V1,Flour,4,12.50\n",
            "4 × Flour at 12.5",
        ),
        ("receipts", "po,quantity,date\nP9,3,2026-03-04\n", "P9: Flour Row 2 new 3 received on 2026-03-04"),
        ("contracts", "contract,vendor_id,amount,start\nC1,V1,1500,2026-01-01\n", "1,500.00 EUR a month"),
        (
            "bills",
            "vendor_id,invoice_number,date,total,status\nV1,A1,2026-03-04,99,paid\n",
            "99.00 EUR is paid",
        ),
    ],
)
def test_each_kind_is_previewed_in_words_and_imported_once(ceo, table, content, words):
    shown = preview(ceo, table, content)
    assert words in shown.text
    assert "Imported: 1 new" in shown.confirm().says
    assert "Imported: 1 new" in shown.confirm().says  # a double click


def test_what_is_imported_is_what_was_previewed(ceo, tmp_path):
    shown = preview(ceo, "vendors", "vendor_id,name\nV8,Yew\n")
    (tmp_path / "v.csv").write_text("vendor_id,name\nV8,Elm\n")
    remitgate("import", "vendors", tmp_path / "v.csv")
    assert "has changed since you last looked" in shown.confirm().says
    assert books().vendors["V8"].details.name == "Elm"


@pytest.mark.parametrize("rows", ["v1,Other\n", "W5,Oak\nw5,Fir\n"])
def test_an_id_that_differs_from_another_only_in_case_is_refused(ceo, rows):
    assert "capitals" in preview(ceo, "vendors", f"vendor_id,name\n{rows}").errors["file"]


@pytest.mark.parametrize(
    ("table", "content", "more"),
    [
        ("bills", "vendor_id,invoice_number,date,total,status\nV1,A2,03/04/2026,99,open\n", {}),
        ("bills", "vendor_id,invoice_number,date,total,status\nV1,A2,2026-03-04,1.234,open\n", {}),
        ("bills", "vendor_id,invoice_number,date,total\nV1,A2,2026-03-04,99\n", {}),
        ("bills", "vendor_id,invoice_number,date,total\nV1,A2,25/03/2026,99\n", {"dates": "mdy"}),
        ("vendors", "name\nFern\n", {"sheet": "One"}),
        ("vendors", "name\nFern\n", {"encoding": "runes"}),
    ],
)
def test_no_message_names_a_flag(ceo, table, content, more):
    assert "--" not in preview(ceo, table, content, **more).errors["file"]
