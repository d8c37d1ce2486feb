"""The sync as people run it: from the command line, before paying, and in a server."""

import asyncio
from contextlib import nullcontext
from datetime import UTC, datetime
from decimal import Decimal
from email.message import EmailMessage

import pytest

from remitgate.accounting.sync import records
from remitgate.accounting.sync.connector import SignInAgainError
from remitgate.accounting.sync.records import NewAttachment, NewBill
from remitgate.app.accounting.sync.syncing import _CoveredBills
from remitgate.gateway.gateway import Gateway
from tests.accounting.sync.office import CONNECTION
from tests.intake import samples
from tests.support.company import bill_mail, open_service, read_in, remitgate, status, submit, transfers

TODAY = datetime.now(UTC).date()


@pytest.fixture(autouse=True)
def _connected(company, ledger, monkeypatch):
    for module in ("cli.books.syncing", "app.accounting.sync.syncing"):
        monkeypatch.setattr(f"remitgate.{module}.open_connector", lambda _: nullcontext(ledger))
    monkeypatch.setattr(
        "remitgate.app.accounting.connections.ConnectionFile.connection", lambda _: CONNECTION
    )
    remitgate("books", "sync")


def approved(number, total=100, order="PO-1"):
    id = submit(number, total, order, issue_date=TODAY)
    remitgate("bills", "code", id, "6100", "--tax-code", "V20")
    remitgate("approve", id)
    return id


def test_from_a_dry_run_to_a_tie_out(tmp_path):
    id = approved("1")
    assert "Would send" in remitgate("books", "sync", "--dry-run").out
    (difference,) = remitgate("books", "tie-out", "--json", exits=1).json["differences"]
    assert (difference["kind"], difference["bill"], difference["difference"]) == ("not_sent", id, "100.00")
    assert len(remitgate("books", "sync", "--json").json["out"]) == 1
    assert "They tie out" in remitgate("books", "tie-out").out
    assert "Nothing is new" in remitgate("books", "sync").out
    assert "twice" in remitgate("books", "export", "xero", "--out", tmp_path / "out", exits=2).err


def test_an_export_after_disconnecting_leaves_out_what_was_synced(tmp_path, monkeypatch):
    approved("SYNCED-1")
    remitgate("pay", "--out", tmp_path / "run.xml")
    remitgate("books", "sync")
    (payment,) = remitgate("payments", "list", "--json").json
    remitgate("payments", "settled", payment["id"], "--evidence", "The bank's page.")
    approved("LATER-200", 200, "PO-2")
    monkeypatch.setattr("remitgate.app.accounting.connections.ConnectionFile.connection", lambda _: None)
    remitgate("books", "export", "xero", "--out", tmp_path / "out")
    written = "".join(each.read_text() for each in (tmp_path / "out").iterdir())
    assert ("SYNCED-1" in written, "LATER-200" in written) == (False, True)


def test_a_refusal_is_in_the_todo_until_it_is_dismissed(ledger):
    approved("1")
    ledger.locked_through = TODAY
    assert "The period is locked." in remitgate("books", "sync", exits=1).out
    assert "1 problem" in remitgate("todo").out
    (problem,) = remitgate("books", "conflicts", "--json").json
    remitgate("books", "conflicts", "S-0", "--dismiss", "Typed in.", exits=2)
    remitgate("books", "conflicts", problem["id"], "--dismiss", "Typed in.")
    assert remitgate("books", "conflicts", "--json").json == []


def test_only_a_bookkeeper_syncs_and_only_a_controller_adds_departments():
    remitgate("admin", "people", "add", "ann", "--role", "approver")
    remitgate("admin", "people", "add", "bob", "--role", "clerk")
    assert "clerk or a controller" in remitgate("books", "sync", "--as", "ann", exits=1).err
    remitgate("books", "sync", "--departments", "--as", "bob", exits=1)
    assert "Added: Workshop" in remitgate("books", "sync", "--departments").out


def test_a_grant_is_given_listed_and_revoked(ledger):
    line, receipt = (
        records.OrderLine("1", "Nuts", Decimal(1), Decimal(70)),
        records.Receipt("1", "1", Decimal(1), TODAY),
    )
    ledger.known_orders = [records.Order("9", "L-9", ledger.birch, "EUR", (line,), (receipt,))]
    remitgate("books", "sync")
    id, caps = submit("1", 70, "L-9"), ("--per-bill", "100", "--per-month", "1000")
    assert "order_not_granted" in remitgate("approve", id, exits=1).out
    assert "ledger:tryton" in remitgate("orders", "grant", "ledger:xero", *caps, exits=2).err
    remitgate("orders", "grant", "ledger:tryton", *caps[:2], exits=2)
    remitgate("orders", "grant", "ledger:tryton", *caps)
    remitgate("approve", id)
    assert [each["used_this_month"] for each in remitgate("orders", "grant", "--json").json] == ["70.00"]
    remitgate("orders", "grant", "ledger:tryton", "--revoke")
    assert status(id) == "review"


def test_pay_first_looks_for_payments_in_the_ledger_and_says_if_it_could_not(ledger, tmp_path):
    paid_there, _ = approved("1"), approved("200", 200, "PO-2")
    remitgate("books", "sync")
    ledger.pay(ledger.id_of("1"), TODAY, 10_000)
    assert "not checked" not in remitgate("pay", "--out", tmp_path / "a.xml").out
    assert ([amount for _, amount in transfers(tmp_path / "a.xml")], status(paid_there)) == ([200], "paid")

    def signed_out():
        raise SignInAgainError("Connect again.")

    ledger.lists = signed_out
    assert "were not checked. Connect again." in remitgate("pay", "--out", tmp_path / "b.xml").out


def test_a_server_sends_a_bill_with_the_pdf_out_of_its_mail(ledger, tmp_path):
    pdf = samples.pdf(bill_mail(120).decode().partition("\r\n\r\n")[2].replace("\r", ""))
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "ar@birch.example", "Invoice"
    mail.add_attachment(pdf, maintype="application", subtype="pdf", filename="invoice.pdf")
    (id,) = read_in("invoice.eml", mail.as_bytes())
    remitgate("bills", "code", id, "6100", "--tax-code", "V20")
    remitgate("approve", id, "--owed")

    async def serve():
        with open_service() as service:
            async with Gateway(service, ()).running():
                while not ledger.of_kind(NewAttachment):
                    await asyncio.sleep(0.02)

    asyncio.run(asyncio.wait_for(serve(), 60))
    assert (len(ledger.of_kind(NewBill)), ledger.of_kind(NewAttachment)[0].content) == (1, pdf)


def test_a_server_is_not_ready_while_the_ledger_refuses_it(ledger, monkeypatch):
    def refuse():
        raise SignInAgainError("The token was revoked.")

    async def until(is_so):
        with open_service() as service:
            async with (gateway := Gateway(service, ())).running():
                while not is_so(
                    next(each.fault for each in gateway.readiness.checks if each.part == "ledger")
                ):
                    await asyncio.sleep(0.02)

    with monkeypatch.context() as patch:
        patch.setattr(ledger, "lists", refuse)
        asyncio.run(asyncio.wait_for(until(lambda fault: "revoked" in (fault or "")), 60))
    asyncio.run(asyncio.wait_for(until(lambda fault: fault is None), 60))


def test_the_look_before_paying_lists_no_covered_bills_as_that_would_read_them_all(tmp_path, monkeypatch):
    approved("1")
    listed, real = [], _CoveredBills.ids.func
    monkeypatch.setattr(_CoveredBills, "ids", property(lambda own: listed.append(1) or real(own)))
    assert "not checked" not in remitgate("pay", "--out", tmp_path / "run.xml").out
    assert not listed
    assert remitgate("books", "sync", "--json").json["out"] and listed
