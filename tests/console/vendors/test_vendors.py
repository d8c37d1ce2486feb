"""A vendor's page, and what is done from it."""

from msgspec.structs import replace
from playwright.sync_api import expect

from remitgate.app.readmodels import lists
from remitgate.console.pages.vendors import shared
from remitgate.journal.home import Home
from remitgate.kernel import commands as cmd
from remitgate.sample.company import made_up_iban
from tests.console.browser import chromium, sign_in
from tests.console.in_process import plain
from tests.console.visitors import visiting
from tests.support.company import BIRCH, THIEF, open_service, read_in, remitgate, status, submit, transfers

OTHER = made_up_iban(3)
PAGE, EDIT = "/vendor?id=V1", "/vendor/edit?id=V1"
W9 = (
    "Form W-9\nRequest for Taxpayer Identification Number and Certification\n"
    "1 Name of entity/individual\nBirch Works GmbH\nEmployer identification number\n12-3456789\n"
)


def vendor(id="V1"):
    with open_service() as service:
        return service.books.vendors[id]


def test_an_edit_is_told_in_words_and_a_stale_one_is_refused(ceo, clerk):
    stale = clerk.open(EDIT).form("/vendor/edit")
    refused = ceo.submit(EDIT, "/vendor/edit", terms="30", country="Atlantis")
    assert "not a country" in refused.errors["country"]
    saved = plain(refused.form("/vendor/edit").send(country="Germany", town="Ulm"))
    assert "Terms Net 30" in saved.text and "Address Ulm, DE" in saved.text
    assert "ceo updated the vendor Birch Works GmbH" in saved.text
    assert "changed this since" in stale.send(name="Larch").says and vendor().details.name != "Larch"
    assert ceo.submit(EDIT, "/vendor/edit").says == "Nothing was changed."


def test_blocking_and_retiring_show_first_what_they_undo(ceo, server):
    remitgate("approve", bill := submit("F-1", 100, "PO-1"), "--as=Ana")
    asked = ceo.submit(PAGE, "/vendor/block")
    assert "F-1" in asked.text and not vendor().details.blocked
    assert "is blocked" in asked.confirm().says and status(bill) == "held"
    assert "no longer blocked" in ceo.submit(PAGE, "/vendor/block").says

    asked = ceo.submit(PAGE, "/vendor/retire", account=f"iban:{BIRCH}")
    assert "It then has no account." in asked.text and vendor().accounts
    assert f"{BIRCH} retired" in plain(asked.confirm()).text
    assert (vendor().accounts, status(bill)) == ((), "held")

    remitgate("people", "add", "olga", "--role=owner")
    with visiting(server, "olga") as owner:
        assert "F-1" in ceo.open(PAGE).text and "F-1" not in owner.open(PAGE).text


def test_retiring_an_account_is_no_way_round_the_call_while_the_opening_import_lasts(company):
    remitgate("vendors", "retire", "V1", BIRCH)
    remitgate("vendors", "change", "V1", "--account", THIEF)
    remitgate("vendors", "change", "V1", "--phone=+31 20 555 0199")
    assert vendor().accounts == () and "+31 20 555 0199" not in vendor().contacts.phones
    assert "not on file" in remitgate("vendors", "retire", "V1", THIEF, exits=2).err


def test_the_list_and_the_page_give_one_risk_and_an_uploaded_list_reaches_both(ceo):
    def risks():
        listed = ceo.page("/vendors").css_first("td[data-label=Risk] .tag").text()
        return listed, ceo.page(PAGE).css_first("[data-risk] h2 .tag").text()

    screening, add = "/vendors/screening", "/vendors/screening/list"
    assert "not a CSV or text" in ceo.submit(screening, add, file=("x.csv", b"\0\1\2")).errors["file"]
    assert "None is listed" in ceo.submit(screening, add, file=("sdn.txt", "Evil Corp\n")).says
    replaced = ceo.submit(screening, add, file=("sdn.txt", "Evil Corp\nBirch Works GmbH\n")).confirm()
    assert "1 may be listed" in replaced.says and "Birch Works GmbH exact" in plain(replaced).text

    assert all("ay be on a sanctions list" in ceo.open(path).text for path in ("/vendors", PAGE))

    submit("F-1", 100, "PO-1")
    ceo.submit(PAGE, "/vendor/change", account=THIEF)
    remitgate("vendors", "risk", "check", exits=1)
    assert risks() == ("not checked yet",) * 2 and "The request: high risk" in ceo.open("/vendors").text
    ceo.submit(PAGE, "/vendor/check")
    assert risks() == ("high risk",) * 2
    assert "no vendor is screened" in ceo.submit(screening, "/vendors/screening/remove").confirm().text
    judged = ceo.submit(screening, "/vendors/screening/sender", address="ar@blrch.example")
    assert "looks like birch.example" in judged.says


def test_a_persons_tax_id_stays_out_of_the_journal_and_can_be_erased(ceo):
    answer = ceo.submit(PAGE, "/vendor/tax-id", tax_id="078-05-1120")
    assert "…1120" in answer.text and "078-05" not in answer.response.text
    erased = ceo.submit(PAGE, "/vendor/erase", reason="Asked to.").confirm()
    assert erased.says.startswith("Erased the tax id") and "…1120" not in erased.text
    files = [path for path in Home.from_environment().folder.parent.rglob("*") if path.is_file()]
    assert not [path for path in files if b"078-05-1120" in path.read_bytes()]
    ceo.submit(PAGE, "/vendor/tax-id", tax_id="DE136695976")
    assert vendor().details.tax_id == "DE136695976"


def test_a_w9_is_filed_from_an_upload(ceo):
    assert "is on file" in ceo.do("/vendor/w9", {"file": ("scan.txt", W9)}, id="V1")
    assert "on file …6789" in plain(ceo.open("/vendors/tax")).text
    assert "Its W-9 gives" in ceo.submit(PAGE, "/vendor/tax-id", tax_id="98-7654321").errors["tax_id"]


def test_a_vendor_is_proposed_from_its_invoice_with_nothing_typed(clerk):
    invoice = (
        "From: Fern Supplies Ltd <ar@fern.example>\r\nSubject: Invoice 7\r\n\r\nFern Supplies Ltd\r\n"
        f"Invoice number: F-7\r\nInvoice date: 2026-12-01\r\nTotal due: EUR 70.00\r\nIBAN: {THIEF}\r\n"
    )
    read = clerk.submit("/vendors/new", "/vendors/new", files=("fern.eml", invoice))
    asked = plain(read).form("/vendors/from-bill").send(number="V9")
    assert "Propose Fern Supplies Ltd?" in asked.text and THIEF in asked.text
    assert "Verify Fern Supplies Ltd" in plain(asked.confirm()).text
    assert not vendor("V9").verified and "Every bill has its vendor" in clerk.open("/vendors/new").text


def test_a_statement_is_reconciled_from_an_upload_or_from_the_mail(clerk):
    submit("F-1", 100, "PO-1")
    table = "Invoice,Date,Amount\nF-1,2026-12-01,100.00\nF-9,2026-12-02,1250.00\n"
    refused = plain(clerk.submit("/vendors/statements", "/vendors/statements", file=("statement.csv", table)))
    assert refused.errors["vendor"].endswith("Say whose it is.")
    shown = plain(refused.form("/vendors/statements").send(vendor="Birch Works GmbH")).text
    assert "F-9: invoice that we never got" in shown and "Their balance 1,350.00 EUR" in shown

    read_in("statement.csv", table.encode())
    link = clerk.page("/vendors/statements").css_first("td a").attributes["href"]
    assert "Their balance 1,350.00 EUR" in plain(clerk.submit(link, link, vendor="V1")).text


def test_once_its_usual_account_is_retired_a_vendor_is_paid_to_its_other(company, tmp_path):
    (tmp_path / "both.csv").write_text(f"vendor_id,name,iban\nV2,Cedar,{THIEF}\nV2,Cedar,{OTHER}\n")
    remitgate("import", "vendors", tmp_path / "both.csv")
    remitgate("people", "add", "Ana", "--role=controller")
    remitgate("vendors", "retire", "V2", THIEF)
    remitgate("approve", submit("C-1", 40, vendor="V2"), "--owed", "--as=Ana")
    remitgate("pay", "--out", tmp_path / "run.xml")
    assert transfers(tmp_path / "run.xml") == [(OTHER, 40)]


def test_the_tax_forms_are_filtered_by_what_they_lack(ceo):
    def names(lacks):
        return [each.text() for each in ceo.page(f"/vendors/tax?lacks={lacks}").css("tbody a")]

    assert (names("unknown"), names("missing")) == (["Birch Works GmbH"], [])
    with open_service() as service:
        details = replace(vendor().details, tracks_1099=True)
        assert service.ask(
            service.person(), cmd.PutVendor, "V1", details, vendor().accounts, vendor().contacts
        ).allowed
    assert (names("unknown"), names("missing")) == ([], ["Birch Works GmbH"])
    ceo.do("/vendor/w9", {"file": ("scan.txt", W9)}, id="V1")
    assert (names(""), names("missing")) == (["Birch Works GmbH"], [])


def test_of_too_many_vendors_a_field_suggests_those_that_fit_what_is_typed(server, tmp_path, monkeypatch):
    monkeypatch.setattr(shared, "_MOST_SUGGESTED", 1)
    (tmp_path / "more.csv").write_text(f"vendor_id,name,iban\nV2,Zürich <b>Paper,{OTHER}\n")
    remitgate("import", "vendors", tmp_path / "more.csv")
    with chromium() as page:
        sign_in(page, server, "ceo")
        page.goto(f"{server.url}/orders/new")
        expect(option := page.locator("[name=vendor] + datalist option")).to_have_attribute(
            "value", "Birch Works GmbH"
        )
        page.locator("[name=vendor]").fill("zurich")
        expect(option).to_have_attribute("value", "Zürich <b>Paper")


def test_a_search_says_so_when_it_has_not_counted_all_that_match(ceo, monkeypatch):
    submit("F-1", 100, "PO-1")
    assert "1 to 1 of 1 that match" in ceo.open(f"{PAGE}&q=birch").text
    monkeypatch.setattr(lists, "MOST_COUNTED", 0)
    assert "1 to 1 of at least 1 that match" in ceo.open(f"{PAGE}&q=birch").text
