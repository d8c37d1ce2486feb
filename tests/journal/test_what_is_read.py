"""The daily work reads what is open. Walking a table that grows with history would slow it year by year."""

from contextlib import closing
from datetime import timedelta
from decimal import Decimal

import pytest

from remitgate.app.accounting import coding
from remitgate.app.bills.cards import cards_for
from remitgate.app.service import Service
from remitgate.app.vendors.statements.reconciling import reconcile
from remitgate.cli.bills import listing
from remitgate.cli.payments import payments
from remitgate.console.routes import ROUTES
from remitgate.intake.reading import Statement, StatementItem
from remitgate.journal import journal, snapshots
from remitgate.journal.state import tree
from remitgate.journal.state.stored_table import StoredTable
from remitgate.kernel import commands as cmd
from remitgate.kernel.accounting.sync.links import Links
from tests.accounting.sync.office import SyncedOffice
from tests.app.accounting.sync.memory_ledger import MemoryLedger
from tests.console.in_process import serving_here
from tests.console.visitors import visiting
from tests.support.company import BIRCH, open_company, open_service, read_in, remitgate, submit
from tests.support.office import ON_FILE
from tests.support.serving import service_key

OPEN_OR_FEW = {"people", "changes", "live_by_vendor", "alarms", "deadlines", "undelivered"}
HISTORY = {"bills", "documents", "lines", "marks", "orders", "payments", "receipts", "runs", "vendors"}


@pytest.fixture
def walked(monkeypatch):
    """The names of the tables that were walked from end to end."""
    names, found, state_in, unchanged = {}, set(), snapshots._state_in, StoredTable._unchanged

    def naming(*arguments):
        state = state_in(*arguments)
        names.update({table.written: name for name, table in state.written.tables.items()})
        return state

    def noting(table, prefix=""):
        found.update([names[table.written]] if not prefix and table.written in names else [])
        return unchanged(table, prefix)

    monkeypatch.setattr(tree, "is_one_leaf", lambda *_: False)
    monkeypatch.setattr(journal, "_SAVE_WHILE_RUNNING", 1)
    monkeypatch.setattr(snapshots, "_state_in", naming)
    monkeypatch.setattr(StoredTable, "_unchanged", noting)
    return found


def test_entering_approving_showing_and_paying_walk_only_what_is_open(walked, tmp_path):
    open_company(tmp_path)
    remitgate("approve", earlier := submit("1", 100, "PO-1"))
    remitgate("pay", "--out", tmp_path / "first.xml")
    remitgate("show", earlier)
    walked.clear()
    id = submit("2", 200, "PO-2")
    with open_service() as service:
        assert [row.item.id for card in cards_for(service.books, "ceo") for row in card.rows] == [id]
    assert earlier in remitgate("show", earlier[:8]).out
    remitgate("approve", "--ready")
    remitgate("pay", "--out", tmp_path / "second.xml")
    assert (tmp_path / "second.xml").exists()
    assert {"live_by_vendor"} <= walked <= OPEN_OR_FEW


def test_the_table_of_all_bills_counts_them_without_reading_them(walked, tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "ROWS_SHOWN", 2)
    open_company(tmp_path)
    for number in (11, 22, 33):
        remitgate("bills", "reject", submit(str(number), number), "--reason", "Not ours.")
    ready = submit("1", 100, "PO-1")
    walked.clear()
    everything, rejected = (remitgate("bills", *words).out for words in (["--all"], ["--status", "rejected"]))
    assert ready in everything
    assert "And 2 more." in everything
    assert "4 bills: 1 ready to approve, 3 rejected." in everything
    assert "And 1 more." in rejected
    assert "3 bills: 3 rejected." in rejected
    assert "bills" not in walked


def test_a_list_of_some_bills_reads_only_those(walked, tmp_path):
    open_company(tmp_path)
    remitgate("bills", "reject", rejected := submit("11", 11), "--reason", "Not ours.")
    submit("1", 100, "PO-1")
    every = remitgate("bills", "--json").json
    walked.clear()
    assert [each["id"] for each in remitgate("bills", "--status=rejected", "--json").json] == [rejected]
    assert remitgate("bills", "--status=paid", "--json").json == []
    assert remitgate("bills", "--vendor=V1", "--json").json == every
    assert "bills" not in walked


def test_payments_are_listed_and_sent_without_reading_them_all(walked, tmp_path, monkeypatch):
    monkeypatch.setattr(payments, "ROWS_SHOWN", 1)
    open_company(tmp_path)
    for number in (1, 2):
        remitgate("approve", submit(str(number), number * 100, f"PO-{number}"))
        remitgate("pay", "--out", tmp_path / f"{number}.xml")
    first, second = sorted(remitgate("payments", "list", "--json").json, key=lambda each: each["amount"])
    with open_service() as service:
        assert service.ask(service.person(), cmd.RecordOutcome, first["id"], "settled", "Seen.").allowed
    walked.clear()
    page = remitgate("payments", "list").out
    assert second["id"] in page and first["id"] not in page and "And 1 more;" in page
    for state, ids in (("settled", [first["id"]]), ("dispatched", [second["id"]]), ("returned", [])):
        listed = remitgate("payments", "list", f"--state={state}", "--json").json
        assert [each["id"] for each in listed] == ids
    remitgate("payments", "send")
    assert "payments" not in walked


@pytest.fixture
def with_history(walked, tmp_path):
    """A bill that a statement shows paid, one marked as paid, one rejected and one open."""
    open_company(tmp_path)
    remitgate("approve", submit("1", 100, "PO-1"))
    remitgate("pay", "--out", tmp_path / "first.xml")
    (paid,) = remitgate("payments", "list", "--json").json
    (tmp_path / "statement.csv").write_text(
        "Date,Amount,Currency,Counterparty IBAN,Description\n"
        f"{paid['execution_date']},-100.00,EUR,{BIRCH},{paid['id']}\n"
    )
    walked.clear()
    remitgate("reconcile", tmp_path / "statement.csv")
    assert walked.isdisjoint(HISTORY)
    remitgate("approve", marked := submit("22", 200, "PO-2"))
    remitgate("bills", "mark-paid", marked, "--account=DE89370400440532013000", "--reason=By hand.")
    remitgate("bills", "reject", submit("333", 33), "--reason", "Not ours.")
    submit("4444", 12000, "PO-3")
    read_in("note.eml", b"From: ar@birch.example\r\nSubject: Lunch\r\n\r\nShall we meet?")
    walked.clear()
    return paid["id"]


def test_no_page_and_no_list_of_the_api_walks_history(walked, with_history):
    key = service_key("vendors.read", "vendors.write", "orders.read", "bills.read", "payments.read")
    walked.clear()
    with serving_here() as server, visiting(server, "ceo") as ceo:
        for address in [*[each.path for each in ROUTES if each.tab], f"/payments/{with_history}"]:
            assert ceo.http.get(address).status_code in (200, 303, 404), address
            assert walked.isdisjoint(HISTORY), address
        ceo.http.headers["Authorization"] = f"Bearer {key}"
        for address, count in (
            *(("vendors", 1), ("vendors?name=RCH w", 1), ("vendors?name=larch", 0)),
            *(("orders?vendor=V1", 4), ("orders?vendor=V2", 0), ("receipts", 3), ("receipts?order=po 2", 1)),
            *(("bills?status=rejected", 1), ("bills?status=paid&vendor=V1", 2), ("bills?status=sent", 0)),
            *(("payments", 1), ("payments?state=settled&vendor=V1", 1), ("payments?state=returned", 0)),
        ):
            assert len(ceo.http.get(f"/v1/{address}").json()["items"]) == count, address
        for id, status in (("v1", 422), ("v12", 200)):
            body, once = {"id": id, "name": "Larch"}, {"Idempotency-Key": id}
            assert ceo.http.post("/v1/vendors", json=body, headers=once).status_code == status
    assert walked.isdisjoint(HISTORY)


def test_a_vendors_statement_and_the_banks_lines_walk_no_history(walked, with_history):
    with open_service() as service:
        items = tuple(
            StatementItem("invoice", None, (each,), Decimal(33), Decimal(33)) for each in ("333", "9")
        )
        found = reconcile(service.books, "V1", "EUR", Statement(items, Decimal(0), None, None))
    assert {"rejected", "invoice_missing"} <= {each.cause for each in found.differences}
    assert len(remitgate("bank", "lines", "--json").json) == 1
    remitgate("inbox", "todo")
    assert walked.isdisjoint(HISTORY)


def test_the_look_in_the_ledger_before_paying_reads_only_open_bills(walked, monkeypatch):
    ledger = MemoryLedger()
    birch = ledger.add_vendor("Birch Works GmbH")
    with closing(SyncedOffice(ledger, ledger)) as office:
        office.vendor("V1", "Birch Works GmbH", ON_FILE)
        ledger.pay(
            ledger.add_bill(birch, "OLD-7", long_ago := office.today - timedelta(200), 900), long_ago, 900
        )
        office.sync()
        office.transfer(office.bill("A-1", 120))
        paid_there, still_open = office.bill("B-22", 240), office.bill("C-333", 360)
        office.sync()
        office.transfer(office.bill("D-4444", 480))
        ledger.pay(ledger.id_of("B-22"), office.today, 240_00)
        office.close()
        office.service = open_service()
        asked, bill = [], ledger.bill
        monkeypatch.setattr(ledger, "bills", lambda since: [])
        monkeypatch.setattr(ledger, "vendors", lambda since: [])
        monkeypatch.setattr(ledger, "bill", lambda id: asked.append(ledger.made[id].number) or bill(id))
        monkeypatch.setattr(Links, "of_kind", lambda _, kind: walked.add(f"links of {kind}") or {})
        walked.clear()
        assert office.sync(is_routine=True, sends=False).problems == []
        assert (office[paid_there].status, office[still_open].status) == ("paid", "approved")
    assert sorted(asked) == ["B-22", "C-333"]
    assert {"live_by_vendor"} <= walked <= {*OPEN_OR_FEW, "chart", "tax_codes"}


def test_bills_to_code_are_looked_for_before_the_journal_is_locked(walked, with_history, monkeypatch):
    lock, seen_before = Service.transaction, []

    def locking(service, actor):
        seen_before.extend(walked), walked.clear()
        return lock(service, actor)

    monkeypatch.setattr(Service, "transaction", locking)
    with open_service() as service:
        coding.catch_up(service)
        assert "bills" in seen_before and walked.isdisjoint(HISTORY)
