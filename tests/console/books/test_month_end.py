"""A month closed from its checklist, and the ledger behind it."""

import csv
import io
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace
from openpyxl import load_workbook

from remitgate.kernel import commands as cmd
from tests.console.in_process import plain, serving_here
from tests.console.visitors import visiting
from tests.support.company import ledger, open_service, remitgate, submit
from tests.support.serving import shared_home

END = datetime.now(UTC).date().replace(day=1) - timedelta(1)
BEFORE = END.replace(day=1) - timedelta(1)


def steps(answer):
    return {
        each.text(deep=False).strip(): each.css_first(".tag").text() for each in answer.page.css("li > h2")
    }


def locked_through():
    with open_service() as service:
        return service.books.locked_through


def add_chart(visitor):
    for code, name in (("6200", "Advertising"), ("6300", "Rent")):
        assert "is saved" in visitor.submit("/books/chart", "/books/chart/account", code=code, name=name).says


def deliver_after_the_month():
    """The company's receipts have a fixed date, and would otherwise be accrued too."""
    with open_service() as service:
        for receipt in list(service.books.receipts.values()):
            later = replace(receipt, date=END + timedelta(1))
            assert service.ask(service.person("clerk"), cmd.PutReceipt, later).allowed


def test_accruals_are_posted_and_the_month_is_closed_and_reopened(ceo, clerk):
    deliver_after_the_month()
    add_chart(clerk)
    submit("F-1", 1250, issue_date=END)
    submit("F-2", 70, issue_date=END)
    page = plain(ceo.open("/books"))
    assert steps(page)["Accruals"] == "to do" and "1,320.00 EUR of the period's costs" in page.text
    assert not clerk.page("/books").css("form[action^='/books/']")

    refused = plain(ceo.submit("/books", "/books/accruals/post").confirm())
    assert "no account of the chart" in refused.errors["uncoded"]
    asked = plain(refused.form("/books/accruals/post").send(uncoded="6200", excluded="F-2"))
    assert "In all: 1,250.00 EUR" in asked.text
    assert steps(plain(asked.confirm()))["Accruals"] == "done"
    report = plain(ceo.open("/books/accruals")).text
    assert "F-1 6200 Advertising 1,250.00 EUR" in report and "A controller has left it out. F-2" in report
    book = load_workbook(io.BytesIO(ceo.http.get("/books/accruals?workbook_export=xlsx").content))
    assert [row[3:7:3] for row in book["Accruals"].values][1:] == [("F-1", 1250)]

    older = ceo.open(f"/books?day={BEFORE}").form("/books/close")
    closed = plain(ceo.submit("/books", "/books/close").confirm())
    assert (steps(closed)["Close the period"], locked_through()) == ("done", END)
    assert "closed already" in older.send().says and locked_through() == END
    stale = ceo.open("/books").form("/books/reopen")
    ceo.submit(f"/books?day={BEFORE}", "/books/reopen", reason="A late bill.").confirm()
    assert "open already" in stale.send(reason="Again.").says and locked_through() < BEFORE
    undone = ceo.submit("/books", "/books/accruals/undo").confirm()
    assert steps(undone)["Accruals"] == "to do"
    assert ceo.http.get("/books?day=soon").status_code == 404


def test_a_rule_codes_bills_which_are_then_in_the_ledger_the_ageing_and_one_export(ceo, clerk):
    add_chart(clerk)
    bill = submit("F-1", 100, "PO-1", issue_date=END)
    assert "F-1" in plain(clerk.open("/books/coding")).text
    parts = [{"account": "6200", "share": "60%"}, {"account": "6300", "share": "30%"}]
    assert "come to 90%" in clerk.submit("/books/coding", "/books/rules", vendor="V1", parts=parts).says
    parts[1]["share"] = "40%"
    added = plain(clerk.submit("/books/coding", "/books/rules", vendor="Birch Works GmbH", parts=parts))
    assert "it has coded: 1" in added.says and "6200 Advertising (60%); 6300 Rent (40%)" in added.text
    assert "no rules" in clerk.submit("/books/coding", "/books/rules/remove").confirm().text
    remitgate("approve", bill, "--as=Ana")
    remitgate("approve", submit("G-22", 200, "PO-2"), "--as=Ana")

    def entries(query):
        text = ceo.http.get(f"/books/entries?export=csv&{query}").content.decode("utf-8-sig")
        return sorted(
            (row["Account"], row["Debit"], row["Credit"]) for row in csv.DictReader(io.StringIO(text))
        )

    own = [("6200 Advertising", "60.00", ""), ("6300 Rent", "40.00", ""), ("Payables", "", "100.00")]
    assert entries("q=F-1") == entries(f"until={END}") == own
    assert [credit for *_, credit in entries("account=payables")] == ["100.00", "200.00"]
    assert f"Payables {-ledger()['payables']} EUR" in plain(ceo.open("/books/entries")).text
    assert f"Payables at {END}: 100.00 EUR" in plain(ceo.open("/books/ageing")).text

    for format in ("journal", "xero", "quickbooks"):
        done = plain(clerk.submit("/books/exports", "/books/exports", format=format))
        assert "F-1" in clerk.http.get(done.page.css_first("td a").attributes["href"]).text
        assert "Nothing is new" in clerk.submit("/books/exports", "/books/exports", format=format).says


@pytest.mark.parametrize("report", ["accruals", "ageing", "unbilled", "prepaid", "1099"])
def test_each_report_is_a_page_and_a_workbook(report, us_office):
    assert "Birch" in plain(us_office.open(f"/books/{report}")).text or report == "unbilled"
    assert load_workbook(io.BytesIO(us_office.http.get(f"/books/{report}?workbook_export=xlsx").content))


def test_whole_tax_ids_are_only_in_the_download_that_is_noted(us_office):
    us_office.submit("/vendor?id=V1", "/vendor/tax-id", tax_id="078-05-1120")
    page = us_office.open("/books/1099")
    assert "078-05" not in page.response.text and "…1120" in page.text
    form = page.form("/books/1099")
    book = load_workbook(io.BytesIO(us_office.http.post(form.action, data=form.values).content))
    assert "078-05-1120" in [cell for row in book["Vendors"].values for cell in row]
    assert "tax-ids" in us_office.open("/audit").text


@pytest.fixture(scope="module")
def us_office(tmp_path_factory):
    with shared_home(tmp_path_factory) as folder:
        remitgate(
            "init", "--name=Acme", "--routing=021000021", "--account=12345", "--currency=USD", "--as=ceo"
        )
        remitgate("vendors", "add", "V1", "--name=Birch", "--account=021000021:987654", "--1099")
        remitgate("people", "add", "clerk", "--role=clerk")
        (folder / "chart.csv").write_text("code,name,type\n6200,Insurance,Expense\n")
        remitgate("import", "accounts", folder / "chart.csv")
        paid, _ = (
            submit(each, total, currency="USD", issue_date=END) for each, total in (("F-1", 2400), ("G-7", 9))
        )
        remitgate("bills", "code", paid, "6200", f"--prepaid={END:%Y-%m}..{END + timedelta(1):%Y-%m}")
        remitgate("approve", paid, "--owed", exits=None)
        remitgate("mark-paid", paid, "--reason=Wire", f"--date={END}", exits=None)
        remitgate("approve", submit("H-55", 31, currency="USD", issue_date=END), "--owed", exits=None)
        with serving_here() as server, visiting(server, "ceo") as visitor:
            yield visitor
