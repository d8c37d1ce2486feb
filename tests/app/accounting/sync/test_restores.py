"""The ledger still holds what was sent to it in the days that a restore has lost."""

from contextlib import contextmanager
from shutil import copytree, rmtree

import pytest

from remitgate.accounting.sync.records import NewPayment
from remitgate.app.payments.clearing import clear
from remitgate.app.payments.paying import pay
from remitgate.app.payments.releasing import PayOptions
from remitgate.app.payments.screening import screen
from remitgate.app.service import Service
from remitgate.kernel import commands as cmd
from remitgate.kernel.books import DAY
from remitgate.kernel.company.records import Actor
from tests.app.accounting.sync.test_sending import entries, numbers, prepaid_bill
from tests.support.office import BANK, OURS, SYSTEM

CONTROLLER = Actor("person", "controller", "asserted")


@pytest.fixture
def lost_days(office, tmp_path):
    @contextmanager
    def lost():
        home = office.service.home
        saved = {folder: tmp_path / "saved" / folder.name for folder in (home.folder, home.state_folder)}
        office.close()
        for folder, copy in saved.items():
            copytree(folder, copy)
        office.service = Service.open(home, lambda: office.now)
        yield
        office.close()
        for folder, copy in saved.items():
            rmtree(folder)
            copytree(copy, folder)
        office.service = Service.open(home, lambda: office.now)
        office.do(SYSTEM, cmd.ReportGap, "it was restored from a backup")
        office.do("controller", cmd.ReconcileGap, "The disk was lost.")

    return lost


@pytest.fixture
def file(tmp_path):
    return tmp_path / "lost.xml"


@pytest.fixture
def bill(office):
    id = office.bill("INV-1", 120, due_date=office.today)
    office.sync()
    return id


def write(office, file):
    assert pay(office.service, CONTROLLER, PayOptions(file)).runs


def keys(ledger):
    return [each.key for each in ledger.of_kind(NewPayment)]


def void(ledger, key):
    ledger.made = {id: each for id, each in ledger.made.items() if each.key != key}


@pytest.mark.parametrize("had_synced", [True, False])
@pytest.mark.parametrize("syncs_first", [True, False])
def test_a_payment_from_a_lost_file_is_in_the_ledger_once(
    office, ledger, problem, lost_days, bill, file, had_synced, syncs_first
):
    with lost_days():
        write(office, file)
        if had_synced:
            office.sync()
    if syncs_first:
        assert ("payments clear" in (problem() or "")) == had_synced
    clear(office.service, CONTROLLER, (), [file], "It is the only file.")
    assert (problem(), problem(), len(keys(ledger)), office.tie_out().differences) == (None, None, 1, [])
    assert (office[bill].status, office[bill].dispute, len(office.books.marks)) == ("sent", None, 0)


def test_another_systems_file_is_not_sent(office, ledger, problem, lost_days, bill, file):
    with lost_days():
        write(office, file)
    screen(office.service, CONTROLLER, file, None, anyway=True, dry_run=False)
    assert (problem(), office[bill].status, keys(ledger)) == (None, "sent", [])


@pytest.mark.parametrize("was_made", [True, False])
def test_a_lost_payment_that_no_file_shows_holds_its_bill_for_a_person(
    office, ledger, problem, lost_days, bill, was_made
):
    with lost_days():
        office.transfer(bill, settles=False)
        office.sync()
    (key,) = keys(ledger)
    clear(office.service, CONTROLLER, (), (), "The bank shows no payment.")
    assert all(each in problem() for each in (key, "bills mark-paid", "void it there"))
    assert (office[bill].status, office[bill].sent) == ("held", 0)
    if was_made:
        office.now += 9 * DAY
        office.do("controller", cmd.MarkPaid, bill, "The bank did pay it.", paying_account=OURS)
    else:
        void(ledger, key)
        office.do("approver", cmd.ReleaseDispute, bill, "It was never uploaded.")
        assert problem() is None
        office.transfer(bill)
    assert (problem(), office[bill].status, len(keys(ledger))) == (None, "paid", 1)
    assert office.tie_out().differences == []


def test_a_payment_that_someone_entered_there_still_counts(office, ledger, problem, lost_days, bill):
    with lost_days():
        ledger.pay(ledger.id_of("INV-1"), office.today, 12_000)
    assert (problem(), office[bill].status) == (None, "paid")


def test_a_recovered_payment_that_comes_back_is_named(office, ledger, problem, lost_days, bill, file):
    with lost_days():
        write(office, file)
        office.sync()
    clear(office.service, CONTROLLER, (), [file], "It is the only file.")
    office.sync()
    office.do(BANK, cmd.RecordOutcome, office[bill].payments[-1], "returned")
    (key,) = keys(ledger)
    assert f"has come back. Remove {key}" in problem()
    void(ledger, key)
    assert (problem(), office[bill].remaining, office.tie_out().differences) == (None, 12_000, [])


@pytest.mark.parametrize("had_synced", [True, False])
def test_a_bill_that_came_back_and_went_again_is_paid_once_in_the_ledger(
    office, ledger, problem, lost_days, bill, file, had_synced
):
    first = office.transfer(bill, settles=False)
    office.sync()
    with lost_days():
        office.do(BANK, cmd.RecordOutcome, first, "returned")
        office.approve(bill)
        write(office, file)
        if had_synced:
            office.sync()
    screen(office.service, CONTROLLER, file, None, anyway=True, dry_run=False, is_own=True)
    office.do(BANK, cmd.RecordOutcome, first, "returned")
    office.do("controller", cmd.MarkPaid, bill, "The payment cited was for this bill.")
    assert (problem(), problem(), len(keys(ledger)), office.tie_out().differences) == (None, None, 1, [])


def test_bills_and_entries_of_the_lost_days_are_not_sent_again(office, ledger, problem, lost_days):
    kept = prepaid_bill(office)
    with lost_days():
        office.transfer(kept), office.transfer(office.bill("200", 60))
        for _ in range(2):
            office.sync()
            office.now += 31 * DAY
    assert len(office.sync().problems) == 2
    for id in list(office.books.live_bills()):
        office.do("controller", cmd.MarkPaid, id, "The bank shows it.", paying_account=OURS)
    assert (problem(), numbers(ledger), len(keys(ledger))) == (None, ["1", "200"], 2)
    assert [day for day, _ in entries(ledger)] == ["2026-02-28", "2026-03-31", "2026-04-30"]
    assert [each.status for each in office.books.bills.values()] == ["paid", "paid"]
    assert office.tie_out().differences == []
