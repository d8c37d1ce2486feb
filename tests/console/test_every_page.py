"""What every page that a link leads to must pass. Put the records that a new page needs in `furnish`."""

import io

import pytest
from reportlab.pdfgen.canvas import Canvas

from remitgate.console.pages.war_room.walkthrough import STAGES
from remitgate.console.routes import ROUTES
from remitgate.sample.company import made_up_iban
from tests.console.browser import assert_accessible, chromium, sign_in
from tests.console.jargon import jargon_in
from tests.console.payments.steps import TODAY
from tests.console.small_searches import serve_small_searches
from tests.console.visitors import visiting
from tests.console.walking import pages_of, route_of, unlike_each_other
from tests.support import forked
from tests.support.company import BIRCH, THIEF, bill_mail, open_company, read_in, remitgate, submit
from tests.support.serving import PAYS, enrol, pay, serving, shared_home

LONG_NAME = "Donaudampfschifffahrtselektrizitätenhauptbetriebswerkbau Gesellschaft mit beschränkter Haftung"
LONG_NUMBER = "INV2026000000000000123456789012345"
# test_war_room.py plays a search through, and checks each of these in the same way.
WAR_ROOM = {f"/war-room/{each}" for each in (*STAGES[1:], "evidence.json")}
DOLLARS_ONLY = {"/books/1099"}  # so test_the_month.py checks it
# Streams of events, what a field suggests, and where an accounting system sends the browser back.
NO_PAGES = ("/progress", "/live", "/names.json", "/callback")


def pdf_of(*lines):
    canvas = Canvas(file := io.BytesIO())
    for place, line in enumerate(lines):
        canvas.drawString(50, 780 - 20 * place, line)
    canvas.save()
    return file.getvalue()


def furnish(folder):
    """Bills at each stage, with names, numbers and amounts as long as they come."""
    open_company(folder)
    (folder / "long.csv").write_text(
        f"vendor_id,name,iban,phone\nV2,{LONG_NAME},{made_up_iban(3)},+31 20 555 0199\n"
        f"V3,Zweite {LONG_NAME[5:]},{made_up_iban(4)},+31 20 555 0198\n"
    )
    remitgate("people", "add", "Cal", "--role=clerk")
    remitgate("import", "vendors", folder / "long.csv", "--as=Cal")
    remitgate("people", "add", "Ana", "--role=approver")
    remitgate("people", "add", "Siobhán O’Neill-Featherstonehaugh", "--role=approver", "--limit=12345678.90")
    remitgate("approve", submit("F-1", 100, "PO-1"), "--as=Ana")
    remitgate("pay", "--out", folder / "first.xml")
    (paid,) = remitgate("payments", "list", "--json").json
    remitgate("approve", submit("F-2", 20, "PO-2"), "--as=Ana")
    remitgate("pay", "--out", folder / "second.xml")
    (folder / "statement.csv").write_text(
        "Date,Amount,Currency,Counterparty IBAN,Description\n"
        f"2026-12-02,-98765432.11,EUR,,{LONG_NAME}\n2026-12-02,12345678.90,EUR,{THIEF},{LONG_NUMBER}\n"
        f"{TODAY},-100.00,EUR,{THIEF},{paid['id']}\n"
    )
    remitgate("reconcile", folder / "statement.csv", exits=None)
    read_in("bill.pdf", pdf_of("Birch Works GmbH", "Invoice number: F-9", "Total due: EUR 98,765,432.10"))
    read_in("offer.pdf", pdf_of("Quotation", "Valid for 30 days"))
    submit(LONG_NUMBER, 12000, "PO-3")
    remitgate("approve", submit(f"{LONG_NUMBER[:-3]}9", 180, "PO-2"), "--as=Ana")
    submit("F-4", 40, "PO-4")
    read_in(
        "quote.eml",
        f"From: ar@birch.example\r\nSubject: {LONG_NUMBER}\r\n\r\nShall we meet on 2027-01-05?".encode(),
    )
    (folder / "contracts.csv").write_text(
        "contract_number,vendor_id,amount,start_date\nC-1,V2,1234567.89,2020-01-01\n"
    )
    remitgate("import", "contracts", folder / "contracts.csv")
    submit(LONG_NUMBER, 98765432.10, vendor="V2")
    remitgate("attest", submit(f"8{LONG_NUMBER[3:]}", 876.54, vendor="V3"))
    submit(f"7{LONG_NUMBER[3:20]}", 87654321.09, vendor="V3")
    remitgate("vendors", "change", "V2", "--account", THIEF, exits=None)
    read_in("new-account.eml", bill_mail(77).replace(BIRCH.encode(), THIEF.encode()))
    read_in("statement.csv", f"Invoice,Date,Amount\n{LONG_NUMBER},2026-12-02,98765432.10\n".encode())
    owed = ("Date Invoice Amount", f"2026-12-02 {LONG_NUMBER} 98,765,432.10", "Balance due EUR 98,765,432.10")
    read_in("statement.pdf", pdf_of("Birch Works GmbH", "Statement of account", *owed))
    remitgate("books", "export", "journal", "--out", folder)


def work_in(visitor, folder):
    """What only the console makes."""

    def first(page, start):
        return visitor.page(page).css_first(f"main a[href^='{start}']").attributes["href"]

    call, bill = first("/vendors/calls", "/changes/"), first("/bills", "/bills/B-")
    visitor.submit(call, f"{call}/letter")
    visitor.submit(bill, f"{bill}/comment", text=LONG_NAME, file=(f"{LONG_NUMBER}.txt", b"A quote"))
    visitor.submit(first("/today", "/bank/lines/"), "/payments/cases", reason=LONG_NAME).confirm()
    visitor.submit("/setup/bank", "/setup/bank", name="First Bank")
    above = {"fact": "bill.total", "sign": ">", "value": "98765432.10"}
    visitor.submit("/setup/route?id=new", "/setup/route", clauses=[above], steps=[{"approver": "ceo"}])
    visitor.submit("/setup/policy", "/setup/policy/trial", depth=1)
    visitor.submit("/audit/bundle", "/audit/bundle", first="2020-01-01", last="2040-01-01")
    (paid := folder / "paid.csv").write_text(
        "Vendor,Invoice,Date,Amount\n" + f"{LONG_NAME},{LONG_NUMBER},2026-01-05,98765432.10\n" * 2
    )
    visitor.submit("/books/look-back", "/books/look-back", file=paid)
    for job in ("/setup/policy", "/audit/bundle", "/books/look-back"):
        assert "event: done" in visitor.http.get(f"{job}/progress", timeout=600).text


@pytest.fixture(scope="module")
def walked(tmp_path_factory):
    with shared_home(tmp_path_factory) as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(forked, "_run", serve_small_searches)
        furnish(folder)
        with serving() as server, visiting(server, "ceo") as visitor:
            pay(server.client(enrol(*PAYS, name="Buyer (EU)")), payee="V1")
            work_in(visitor, folder)
            yield folder, server, pages_of(visitor)


def test_links_lead_to_every_page(walked):
    routes = {each.path for each in ROUTES if each.method == "GET" and not each.path.endswith(NO_PAGES)}
    assert routes - WAR_ROOM - DOLLARS_ONLY - {*map(route_of, walked[2])} == set()


def test_the_walk_sees_a_card_and_a_bill_to_pay(walked):
    assert "data-card" in walked[2]["/today"] and "Preview the bank file" in walked[2]["/payments"]


def test_no_page_names_a_command_a_flag_an_id_or_a_code(walked):
    found = [f"{address}: {each}" for address, html in walked[2].items() if html for each in jargon_in(html)]
    assert not found, "\n".join(found)
    for jargon in ("remitgate pay", "--out", "R-0123456789abcdef", "iban:NL91", "rate_missing"):
        assert jargon_in(f"<main><details>See {jargon}.</details></main>") == {jargon}


@pytest.mark.long
def test_every_page_is_accessible_works_by_keyboard_and_shows_amounts_whole(walked, monkeypatch):
    folder, server, pages = walked
    monkeypatch.setenv("REMITGATE_HOME", str(folder / "home"))
    monkeypatch.setenv("REMITGATE_STATE", str(folder / "state"))
    with chromium() as page:
        sign_in(page, server, "ceo")
        faults = []
        for address in unlike_each_other(pages):
            page.goto(server.url + address)
            try:
                assert_accessible(page)
            except AssertionError as fault:
                faults.append(str(fault))
        assert not faults, "\n".join(faults)

        for fault, found in (
            ("<div class=scroll tabindex=0><p class=num>" + "9" * 90 + ".00 EUR</p></div>", "clipped"),
            ("<button tabindex=-1>Pay</button>", "keyboard"),
            ("<input>", "label"),
            ("<p><font color=#cccccc>Hard to read</font></p>", "color-contrast"),
        ):
            page.goto(f"{server.url}/setup/person?id=ceo")
            page.locator("main").evaluate("(main, html) => main.insertAdjacentHTML('beforeend', html)", fault)
            with pytest.raises(AssertionError, match=found):
                assert_accessible(page)
