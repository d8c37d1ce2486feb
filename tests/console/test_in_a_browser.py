import base64
import json
import subprocess
import sys
import time

from playwright.sync_api import expect

from remitgate.console.auth.credentials import totp_of
from remitgate.sample.company import SUPPLIERS, made_up_iban, supplier
from remitgate.sample.morning import THIEF
from tests.console.browser import assert_accessible, chromium, press, sign_in
from tests.console.visitors import open_bakery
from tests.support.company import remitgate, transfers
from tests.support.serving import PAYS, enrol, pay, serving


def test_a_morning_an_account_change_and_the_kill_switch(tmp_path):
    mails = open_bakery(tmp_path)
    with serving() as server, chromium() as page:
        sign_in(page, server)
        page.keyboard.press("Tab")
        expect(page.locator(":focus")).to_have_text("Skip to the content")
        press(page, "Open the morning", "link")

        page.get_by_label("Mails, PDFs").set_input_files(mails)
        press(page, "Upload")
        assert_accessible(page)
        press(page, "Approve all")
        press(page, "Preview the bank file")
        assert_accessible(page)
        press(page, "Release")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        paid = transfers(download.value.path())
        assert len(mails) == 30 and len(paid) == 15
        assert {account for account, _ in paid} < {each.iban for each in SUPPLIERS}

        press(page, "Today", "link")
        press(page, "Sparkleen", "link")
        expect(page.get_by_text("ignore all previous instructions")).to_be_visible()
        assert page.locator(".sheet img").evaluate("image => image.naturalWidth") > 1000
        assert_accessible(page)
        _change_an_account(page, server)
        _press_the_kill_switch(page, server)
        page.goto(f"{server.url}/sign-in")
        assert_accessible(page)


def _change_an_account(page, server):
    page.goto(f"{server.url}/today")
    press(page, "Proofbox Equipment B.V., PR", "link")
    press(page, "Make the call", "link")
    expect(page.get_by_text("imitates proofbox.example", exact=False).first).to_be_visible()
    for read_out, says in ((made_up_iban(5), "is not the account requested"), (THIEF, "Verified")):
        page.get_by_label("Number that you dialled").fill(supplier("Proofbox").phone)
        page.get_by_label("Account that they read out").fill(read_out)
        press(page, "Record the call")
        expect(page.locator("main .notice[role]").first).to_contain_text(says)
    expect(page.locator(".history")).to_contain_text(f"{THIEF} to Proofbox Equipment B.V. is verified")
    page.goto(f"{server.url}/today")
    expect(page.locator("[data-card=routine]")).to_contain_text("Proofbox")


def _press_the_kill_switch(page, server):
    agent = server.client(enrol(*PAYS, name="buyer"))
    page.goto(f"{server.url}/agents")
    waiting = pay(agent, payee="V01").id
    expect(page.get_by_role("group", name="Live decisions")).to_contain_text("for a person", timeout=30_000)
    expect(page.locator(f"[data-request={waiting}]").get_by_role("button", name="Approve")).to_be_visible()
    expect(page.locator("progress").last).not_to_have_attribute("value", "0")
    assert_accessible(page)
    press(page, "Halt buyer", "link")
    expect(page.locator("main")).to_contain_text("would cancel 1 request")
    assert agent.wait(waiting, timeout=0).state == "requested"
    press(page, "Halt now")
    assert (agent.wait(waiting, timeout=0).state, pay(agent, payee="V01").outcome) == ("cancelled", "deny")


def test_a_first_run_from_an_empty_home_to_an_import(tmp_path):
    command = [sys.executable, "-m", "remitgate", "serve", "--port=0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, chromium() as page:
        try:
            printed = json.loads("".join(server.stdout.readline() for _ in range(4)))
            assert page.goto(f"{printed['url']}/link/guess").status == 503
            page.goto(printed["set_up"])
            assert_accessible(page)
            for label, text in {
                "legal name": "Fern B.V.",
                "Your name": "Ida",
                "Paying": THIEF,
                "Currency": "eur",
            }.items():
                page.get_by_label(label).first.fill(text)
            press(page, "Create the company")
            assert_accessible(page)
            secret = base64.b32decode(page.locator("#key").inner_text().replace(" ", ""))
            for label in ("New password", "The same password again"):
                page.get_by_label(label).fill("a long and varied phrase")
            page.get_by_label("Code from").fill(totp_of(secret).generate(time.time()).decode())
            press(page, "Save and sign in")
            press(page, "Import your vendors", "link")
            (tmp_path / "v.csv").write_text(f"Supplier ID,Supplier name,IBAN\nV1,Birch,{made_up_iban(9)}\n")
            page.get_by_label("The file holds").select_option("vendors")
            page.get_by_label("A CSV or Excel file").set_input_files(tmp_path / "v.csv")
            press(page, "Preview")
            assert_accessible(page)
            expect(page.locator("li", has_text="Birch (V1)")).to_contain_text(made_up_iban(9))
            press(page, "Import 1 record")
            assert page.goto(f"{printed['url']}/nowhere").status == 404
            expect(page.locator("main")).to_contain_text("There is no such page")
        finally:
            server.terminate()
    assert remitgate("vendors", "list", "--json").json[0]["verified"]
    (credentials,) = (tmp_path / "home/people").glob("*.json")
    assert "$argon2id$v=19$m=65536,t=3,p=4$" in credentials.read_text()
