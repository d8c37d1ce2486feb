"""A US company's November in Chromium, with no command but `serve`. The results are those of its README."""

import csv
import os
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from remitgate.app.service import Service
from remitgate_check.__main__ import main as check
from tests.console.browser import assert_accessible, browsers
from tests.console.desk import Desk
from tests.console.small_searches import serve_small_searches
from tests.support import forked
from tests.support.serving import serving
from tests.support.shared import SHARED, needs_shared
from tests.test_month import ACH_PAID, HEADS, MONTH, REPORTED, ach_entries

BANKS = SHARED / "corpus" / "bank"


def serve_by_a_clock_in_a_file(words, environment, *rest):
    Service.machine_time = lambda _: int(Path(environment["CLOCK"]).stat().st_mtime)
    serve_small_searches(words, environment, *rest)


class Acme:
    """Its people's desks are its attributes."""

    def __init__(self, open_page, folder):
        self.open_page, self.folder, self.clock = open_page, folder, folder / "clock"
        self.clock.touch()

    def on(self, day):
        """Sets the day of December, which may run on into January."""
        now = (datetime(2026, 11, 30, 15, tzinfo=UTC) + timedelta(day)).timestamp()
        os.utime(self.clock, (now, now))

    def seat(self, name, link):
        setattr(self, name, desk := Desk(self.open_page(), name))
        desk.page.goto(link)
        return desk

    def bills(self):
        return self.clerk.go("Bills").follow("All").rows("Bills", by="Number")

    def approve_in_turn(self, number, *names):
        """Each finds it on Today, and the bill is approved only after the last."""
        for name in names:
            desk = getattr(self, name).go("Today")
            desk.follow(number, desk.main.locator("[data-card]"))
            desk.send("Approve")
            is_last, title = name == names[-1], desk.main.locator("h1").inner_text()
            assert title.endswith("approved") == is_last and "Is it owed? (in order)" in desk.text, desk.text
            assert ("Who approved it? (in order)" in desk.text) == is_last, desk.text
            assert is_last or "Nothing holds" not in desk.text


def found_the_company(acme, link):
    cfo = acme.seat("cfo", link)
    cfo.send(
        "Create the company",
        {"Company's legal name": "Acme Robotics Inc.", "Your name": "cfo", "Currency": "USD"}
        | {"Paying account": "1234567890", "Routing number": "021000021", "Street": "500 Congress Ave"}
        | {"Postcode": "78701", "Town": "Austin", "State": "TX", "Country": "US"}
        | {"Your mail domains": "acmerobotics.example", "Your mail server's id": "mx.mailhost.example"}
        | {"Cut-over date": "2026-11-01"},
    )
    cfo.enrol().follow("Invite your colleagues")
    for name, role in {"clerk": "Clerk", **dict.fromkeys(HEADS.values(), "Spend owner")}.items():
        cfo.unfold("Add a person").send("Add the person", {"Name": name, role: True}).send(f"Invite {name}")
        acme.seat(name, cfo.page.locator("#secret").inner_text()).enrol()
        cfo.follow("Done")
    cfo.follow("Departments").send("Add the departments", {"Departments to add": "\n".join(HEADS)})
    cfo.send("Save the owners", {"Owner": [*HEADS.values()], "Of the department": [*HEADS]})
    cfo.follow("Bank profiles").follow("Add a profile")
    cfo.send("Save the profile", {"The bank's name": "Chase", "ACH company id": "1123456789"})


def import_the_books(acme):
    clerk = acme.clerk.go("Today").follow("Import your vendors")
    clerk.own_words = {"contract_number"}
    for holds, name in (
        *(("The chart", "Account_List.xlsx"), ("Vendors", "Vendors.xlsx"), ("Vendors", "bank.csv")),
        ("Contracts", "contracts.csv"),
        *(("Past and open bills", "Unpaid_Bills.xlsx"), ("Past and open bills", "AP_Aging_Detail.xlsx")),
    ):
        clerk.send("Preview", {"The file holds": holds, "A CSV or Excel file": MONTH / "files" / name})
        assert " imported" not in clerk.text and "Imported" in clerk.send("Import").says
    opening = acme.bills()
    assert sorted(opening) == ["2291", "AR-771", "CM-12"]
    assert (opening["AR-771"]["Still open"], opening["AR-771"]["Total"]) == ("4,500.00 USD", "9,000.00 USD")


def set_the_policy(acme):
    cfo = acme.cfo.go("Settings", "Policy").follow("Add a route")
    above = {"If": "The amount", "Comparison": "is above", "Value": "10,000.00"}
    cfo.send("Save in the draft", above | {"Approver": ["The owner", "cfo"]})
    young = {"If": "The vendor's age", "Comparison": "is below", "Value": "7"}
    cfo.follow("Add a rule").send(
        "Save in the draft", young | {"Name": "new vendors wait", "Then": "Hold it"}
    )
    cfo.send("Try the draft", {"Search for attacks of": "One move"})
    expect(cfo.main.get_by_role("button", name="Put it in force")).to_be_visible(timeout=600_000)
    assert "The policy is in force" in cfo.send("Put it in force", {"Reason": "Our schedule."}).says


def take_in_the_mail(acme):
    clerk = acme.clerk.go("Bills", "Inbox").send("Upload", {"Mails, PDFs": tuple((MONTH / "mail").iterdir())})
    clerk.go("Orders", "Contracts").send("Make the bills that are due").follow("LEASE-1")
    assert {"LEASE-1-2026-11", "LEASE-1-2026-12"} <= clerk.rows("Bills", by="Number").keys()

    clerk.go("Vendors", "Statements").follow("Statement.pdf")
    assert "PW-6088" in clerk.text and "410.00 USD" in clerk.text

    accrued = acme.cfo.go("Books").follow("Read the accruals").rows("Accrued", by="Number")
    assert (accrued["88590"]["Amount"], accrued["CM-55012"]["Amount"]) == ("3,900.00 USD", "2,310.44 USD")
    assert [*acme.cfo.rows("Left out", by="Number")] == ["DL-3001"]
    assert "77,382.96" in acme.cfo.text and "PW-6088" in acme.cfo.text


def approve_the_month(acme):
    cfo, clerk = acme.cfo, acme.clerk
    assert not cfo.find("88412").offers("Approve") and "It waits for gail" in cfo.text
    assert "4,500.00 USD of it is paid already" in cfo.go("Today").text
    assert "5521" not in acme.sam.go("Today").text
    acme.approve_in_turn("88412", "gail", "cfo")
    acme.approve_in_turn("LEASE-1-2026-11", "gail", "cfo")
    acme.approve_in_turn("DL-3001", "evan", "cfo")
    acme.approve_in_turn("EXP-20261121", "sam")
    acme.approve_in_turn("5521", "gail")

    shares = {"Account": ["6400", "6400"], "Department": ["Sales", "Marketing"], "Share": ["2/3", "1/3"]}
    clerk.find("PC-7781").unfold("Code to ledger accounts").send("Save the coding", shares)
    acme.approve_in_turn("PC-7781", "sam", "mia")

    acme.evan.go("Today").follow("RE-2026-441").send("Approve")
    assert "rate" in acme.bills()["RE-2026-441"]["Status"]
    rate = {"Currency": "EUR", "One unit is worth": "1.10", "From the day": "2026-12-21"}
    cfo.go("Settings", "Rates").send("Save the rate", rate).send("Save the rate")
    assert "4,400.00 USD" in cfo.find("RE-2026-441").text  # which needs no CFO

    # The credit note comes first. Two bills pass 10,000 only with their vendors' others, and go to the CFO.
    for name in ("cfo", *HEADS.values(), "cfo"):
        desk = getattr(acme, name).go("Today")
        while (cards := desk.main.locator("[data-card]", has_not_text="LEASE-1")).count():
            desk.send("Approve", within=cards.first)
    waiting = {number for number, row in acme.bills().items() if row["Status"] != "approved"}
    assert waiting == {"LEASE-1-2026-12", "LEASE-1-2027-01", "1001"}


def verify_the_new_vendor(acme):
    call = {"Number that you dialled": "(512) 555-0188", "Where you found it": "State register"}
    call["Account that they read out"] = "111000025 99887766"
    call["Phone, mail address"] = "(512) 555-0188\nbilling@lonestarvideo.example"
    for desk, says in ((acme.clerk, "Not verified yet"), (acme.cfo, "Verified")):
        desk.go("Vendors", "Calls to make").follow("Lone Star Video LLC")
        assert desk.send("Record the call", call).says.startswith(says), desk.says
    assert "waits for a call" not in acme.clerk.go("Vendors").text
    acme.clerk.follow("Lone Star Video LLC").follow("Edit")
    assert "W-9 On file" in acme.clerk.send("Save", {"Department": "Marketing"}).text
    assert "new-vendors-wait" in acme.clerk.find("1001").text


def release(acme, options=()):
    """Gives the files by their suffixes, once the second checker has passed each."""
    cfo, files = acme.cfo.go("Audit", "Verify"), {}
    key = cfo.page.locator("[data-public-key]").inner_text()
    cfo.go("Payments").send("Preview the bank file", options).send("Release")
    while (new := cfo.follow("Bank files").main.get_by_role("row").filter(has_text="to download")).count():
        cfo.follow(new.first.get_by_role("link").first.inner_text(), new.first)
        path, proof = (
            cfo.download("Download", acme.folder),
            cfo.download("Download its proof", acme.folder, "link"),
        )
        assert check([str(path), "--proof", str(proof), "--public-key", key]) == 0
        files[path.suffix] = path
    return files


def pay_the_month(acme):
    options = {"One transfer for all": True, "Take early-payment discounts": True}
    files = release(acme, options | {"First cheque's number": "1001"})
    entries = ach_entries(files[".ach"])
    assert {name: f"{amount:.2f}" for name, (amount, _) in entries.items()} == ACH_PAID
    assert all(number in entries["TERN FIRMWARE CONSULTI"][1] for number in ("TB-112", "TB-113"))
    (wire,) = ElementTree.parse(files[".xml"]).iterfind(".//{*}CdtTrfTxInf")
    assert wire.findtext("{*}Amt/{*}InstdAmt[@Ccy='EUR']") == "4000.00"
    assert wire.findtext("{*}Cdtr/{*}PstlAdr/{*}TwnNm")
    (cheque,) = csv.DictReader(files[".csv"].read_text().splitlines())
    assert (cheque["Check number"], cheque["Amount"]) == ("1001", "385.00")


def reconcile_the_bank(acme):
    acme.on(29)
    cfo, bills = acme.cfo, acme.bills()
    for number, total, how, day, account in (
        ("MP-20261125", "842.17 USD", "AutoPay", "2026-12-15", "7890"),
        ("CM-55012", "2,310.44 USD", "Card", "2026-11-30", "Amex"),
    ):
        assert bills[number]["Still open"] == total
        cfo.find(number).unfold("Mark as paid elsewhere")
        cfo.send("Mark as paid", {"How it was paid": how, "Paid on": day, "Paid from": account})
    (statement := acme.folder / "statement.csv").write_text(
        "Posting Date,Description,Amount,Check or Slip #\n"
        "12/15/2026,METRO POWER AUTOPAY,-842.17,\n12/28/2026,CHECK,-385.00,1001\n"
    )
    assert "None is open" in cfo.go("Bank").send("Upload", {"Statements": statement}).text
    bills = acme.bills()
    assert {bills[number]["Status"] for number in ("MP-20261125", "CM-55012", "5521")} == {"paid"}

    acme.approve_in_turn("1001", "mia")
    (later,) = release(acme).values()
    assert {name: each[0] for name, each in ach_entries(later).items()} == {"LONE STAR VIDEO LLC": 3500}


def close_november(acme):
    paid = acme.clerk.find("88590").text
    assert "20,900.00 USD with other bills" in paid and paid.count("let out 15 payments as ACH") == 1
    for number, account in (("88590", "6200"), ("DL-3001", "6400"), ("LEASE-1-2026-11", "6100")):
        acme.clerk.find(number).unfold("Code to ledger accounts").send(
            "Save the coding", {"Account": account}
        )
    cfo = acme.cfo.go("Books").follow("Enter or import that day's rates")
    assert (
        "1 EUR = 1.08 USD, from 2026-11-30" in cfo.send("Save the rate", {"One unit is worth": "1.08"}).text
    )
    cfo.send("Save the rate")
    cfo.go("Books").send("Post the accruals").send("Post the accruals")
    assert "closed through 2026-11-30" in cfo.send("Close the period").send("Close the period").says

    (line,) = cfo.follow("Read the accruals").rows("Accrued", by="Number").values()
    assert (line["Number"], line["Department"], line["Amount"]) == ("88590", "G&A", "3,900.00 USD")
    owed = cfo.go("Books").follow("Read the ageing").rows("By vendor", by="Vendor")
    vendors = ("Nordlicht Software GmbH", "Brightwave Media LLC", "Apex Recruiting Inc.")
    assert [owed[each]["Owed"] for each in vendors] == ["4,000.00 EUR", "7,250.00 USD", "4,500.00 USD"]
    # The opening items and November's bills, less the one that the card had paid.
    ledger = cfo.rows("Beside the ledger's payables", by="Currency")["USD"]["The ledger"]
    assert ledger == f"{7500 + Decimal('85482.96') - Decimal('2310.44'):,} USD"


def close_the_year(acme):
    acme.on(35)
    cfo, clerk = acme.cfo, acme.clerk
    clerk.go("Books", "Exports").send("Export what is new", {"For": "Plain ledger entries"})
    rows = csv.DictReader(clerk.download("entries.csv", acme.folder, "link").read_text().splitlines())
    borne = {(row["Number"], row["Account"], row["Date"][:7], row["Debit"]) for row in rows}
    assert {("88590", "6200", "2026-11", "3900.00"), ("DL-3001", "6400", "2026-12", "1000.00")} <= borne
    reported = cfo.go("Books").follow("Read the 1099 totals").rows("To report", by="Vendor")
    assert {name: row["Total"] for name, row in reported.items()} == {
        name: f"{Decimal(total):,} USD" for name, total in REPORTED.items()
    }
    assert_accessible(cfo.page)


def type_in_the_missing_bill(acme):
    typed = {"Vendor": "PrintWorks Inc.", "Number": "PW-6088", "Date": "2026-10-28", "Total": "410.00"}
    acme.clerk.go("Bills").follow("Type one in").send("Add the bill", typed)
    acme.approve_in_turn("PW-6088", "mia")
    assert "never" not in acme.clerk.go("Vendors", "Statements").follow("Statement.pdf").text


def read_real_banks_files(acme):
    """The BAI2 file happens to bear Acme's account number. The others are about someone else."""
    cfo = acme.cfo.go("Bank")

    def upload(name, **expected):
        return cfo.send("Upload", {"Statements": BANKS / name}, **expected).says

    assert "no one payment here fits" in upload("nacha/returns-r01-r03.ach")
    assert "not a paying account" in upload("ofx/us-checking.ofx", is_refused=True)
    assert "before the cut-over date, 2026-11-01, are passed over: 2" in upload("bai2/svb.bai2")
    cfo.go("Settings", "Company").send("Save", {"Cut-over date": "2022-01-01"}).go("Bank")
    assert "Bookings read: 2." in upload("bai2/svb.bai2") and "4,901.96 USD" in cfo.text
    assert "intact" in cfo.go("Audit", "Verify").send("Verify the journal").says


STAGES = (
    import_the_books,
    set_the_policy,
    take_in_the_mail,
    approve_the_month,
    verify_the_new_vendor,
    pay_the_month,
    reconcile_the_bank,
    close_november,
    close_the_year,
    type_in_the_missing_bill,
    read_real_banks_files,
)


@pytest.mark.long
@needs_shared
def test_from_an_empty_home_to_the_closed_month(tmp_path, monkeypatch):
    monkeypatch.setattr(forked, "_run", serve_by_a_clock_in_a_file)
    with browsers() as open_page:
        (acme := Acme(open_page, tmp_path)).on(22)
        with serving(CLOCK=str(acme.clock)) as server:
            found_the_company(acme, server.announced["set_up"])
            for stage in STAGES:
                stage(acme)
