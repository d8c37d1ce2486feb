from datetime import date, timedelta
from decimal import Decimal

import pytest
from filelock import FileLock
from msgspec.structs import replace

from remitgate.accounting.exports import ExportOptions
from remitgate.accounting.sync.connector import OutcomeUnknownError, SignInAgainError, TryLaterError
from remitgate.accounting.sync.records import NewBill, NewCreditUse, NewEntry, NewPayment
from remitgate.app.accounting.exporting import export
from remitgate.app.accounting.sync import syncing
from remitgate.app.accounting.sync.sending import PATIENCE_SECONDS
from remitgate.kernel import commands as cmd
from remitgate.kernel.accounting.coding import Coding, Share, Spread, TaxCode
from remitgate.kernel.accounting.records import AccruedLine
from remitgate.kernel.books import DAY
from remitgate.kernel.company.records import ExchangeRate
from remitgate.kernel.errors import InputError, RemitgateError
from tests.accounting.sync.office import CONNECTION, CrashError
from tests.support.office import BANK, OURS, SYSTEM


def failing(ledger, error, *, arrives=False, times=1):
    left = [times]

    def around(create):
        if left[0] == 0:
            return create()
        left[0] -= 1
        if arrives:
            create()
        raise error

    ledger.around_create = around


def numbers(ledger):
    return [each.number for each in ledger.of_kind(NewBill)]


def parts(record):
    return [(each.account, each.net + each.tax) for each in record.lines]


def test_a_dry_run_says_what_the_sync_then_does_and_changes_nothing(office, ledger):
    office.transfer(office.bill("1", 120))
    ledger.add_bill(ledger.add_vendor("Cedar"), "77", office.today, 500)
    before = (office.service.journal.head, dict(ledger.made))
    planned = office.sync(is_dry=True).steps
    assert (office.service.journal.head, ledger.made) == before
    assert (len(planned), office.sync().steps) == (4, planned)


def test_a_sync_with_nothing_new_journals_nothing(office):
    office.transfer(office.bill("1", 120))
    office.sync()
    head, office.now = office.service.journal.head, office.now + 900
    assert (office.sync(is_routine=True).steps, office.service.journal.head) == ([], head)


def test_the_intent_is_journalled_before_the_call(office, ledger):
    id, states = office.bill("1", 120), []

    def around(create):
        states.extend(link.state for key, link in office.service.journal.refresh().links.items() if id in key)
        return create()

    ledger.around_create = around
    office.sync()
    assert states == ["sending"]


@pytest.mark.parametrize("error", [OutcomeUnknownError("No answer."), CrashError()])
@pytest.mark.parametrize("arrives", [True, False])
def test_after_a_doubt_it_is_looked_up_and_sent_again_only_when_no_call_can_still_land(
    office, ledger, error, arrives
):
    office.bill("1", 120)
    failing(ledger, error, arrives=arrives)
    try:
        office.sync()
    except CrashError:
        assert isinstance(error, CrashError)
    assert (bool(office.sync().unconfirmed), numbers(ledger)) == (not arrives, ["1"] * arrives)
    office.now += PATIENCE_SECONDS
    assert (office.sync().unconfirmed, numbers(ledger), len(office.books.bills)) == ([], ["1"], 1)


def test_a_payment_that_lands_late_is_neither_doubled_nor_taken_for_the_ledgers_own(office, ledger):
    id, late = office.bill("1", 120), []
    office.sync()
    office.transfer(id, amount=5_000)

    def around(create):
        late.append(create)
        raise OutcomeUnknownError("No answer.")

    ledger.around_create = around
    office.sync()
    listed = ledger.bills
    ledger.bills = lambda since: (late.pop()(), listed(since))[1] if late else listed(since)
    assert (office.sync().problems, office.sync().unconfirmed) == ([], [])
    assert (len(ledger.of_kind(NewPayment)), office[id].paid_elsewhere) == (1, 0)


def test_a_bill_rejected_while_in_doubt_ends_up_void(office, ledger):
    id = office.bill("1", 120)
    failing(ledger, OutcomeUnknownError("No answer."))
    office.sync()
    office.do("clerk", cmd.RejectBill, id, "Not ours.")
    office.now += PATIENCE_SECONDS
    assert (office.sync().problems, numbers(ledger)) == ([], [])


def test_a_short_rate_limit_is_waited_out_and_a_long_one_ends_the_run(office, ledger):
    office.bill("1", 120)
    failing(ledger, TryLaterError("Too many.", 7), times=2)
    assert (office.sync().stopped, office.stop.waits) == (None, [7, 7])
    office.bill("200", 60)
    failing(ledger, TryLaterError("Too many.", 3600))
    assert (office.sync().stopped.wait_seconds, numbers(ledger)) == (3600, ["1"])
    assert (office.sync().stopped, numbers(ledger)) == (None, ["1", "200"])


def test_a_lost_sign_in_and_another_currency_are_put_to_a_person(office, ledger, problem):
    office.bill("1", 120)
    failing(ledger, SignInAgainError("Connect again."))
    assert (problem(), problem(), numbers(ledger)) == ("The sync has stopped. Connect again.", None, ["1"])
    ledger.currency = "USD"
    assert "kept in USD" in problem()


def test_a_second_sync_on_this_machine_stands_back(office, ledger):
    office.bill("1", 120)
    with FileLock(office.service.home.folder / "ledger-sync.lock"):
        assert (str(office.sync().stopped), numbers(ledger)) == ("Another sync is at work.", [])


def test_a_second_sync_on_another_machine_doubles_nothing(office, ledger, monkeypatch, tmp_path):
    office.transfer(office.bill("1", 120))
    office.bill("200", 60)
    locks = iter(range(9))
    monkeypatch.setattr(syncing, "FileLock", lambda *_, **__: FileLock(tmp_path / f"{next(locks)}.lock"))

    def around(create):
        ledger.around_create = lambda create: create()
        syncing.sync(office.service.alongside(), ledger, CONNECTION, syncing.SyncOptions(), office.stop)
        return create()

    ledger.around_create = around
    assert str(office.sync().stopped) == "Another sync is at work."
    assert (office.sync().problems, sorted(numbers(ledger))) == ([], ["1", "200"])
    assert (len(ledger.of_kind(NewPayment)), office.tie_out().differences) == (1, [])


def test_a_refusal_blocks_only_what_rests_on_it_and_ends_when_it_is_mended(office, ledger, problem):
    stuck, other = office.bill("1", 120), office.bill("200", 60)
    office.code(stuck, cost=1)
    office.transfer(stuck), office.transfer(other)
    ledger.archived.add("6200")
    assert problem().endswith("was refused. The account 6200 is archived.")
    assert (numbers(ledger), len(ledger.of_kind(NewPayment))) == (["200"], 1)
    head = office.service.journal.head
    assert ("archived" in problem(is_routine=True), office.service.journal.head) == (True, head)
    office.code(stuck, cost=0)
    assert (problem(is_routine=True), len(ledger.of_kind(NewPayment))) == (None, 2)


def test_locking_the_period_here_too_moves_a_refused_bill_past_it(office, ledger, problem):
    office.bill("1", 120, issue_date=date(2026, 2, 10))
    ledger.locked_through = date(2026, 2, 28)
    assert "locked" in problem()
    office.do("controller", cmd.LockPeriod, ledger.locked_through, "Closed there.")
    assert (problem(), ledger.of_kind(NewBill)[0].day) == (None, date(2026, 3, 1))


def test_a_dismissed_refusal_is_not_tried_again(office, ledger, problem):
    id = office.bill("1", 120)
    office.sync()
    office.do("clerk", cmd.RejectBill, id, "Not ours.")
    ledger.locked_through = office.today
    (refused,) = office.sync().problems
    office.do("controller", cmd.DismissProblem, refused.id, "Reversed by hand.")
    ledger.locked_through = None
    assert (problem(), problem(), numbers(ledger)) == (None, None, ["1"])


def test_an_uncoded_bill_and_an_unnamed_account_say_what_is_lacking(office, ledger, problem):
    id = office.mail("1", 120, issue_date=office.today, tax=2_000, withheld=1_000)
    office.do("controller", cmd.Attest, id)
    assert f"bills code {id}" in problem()
    office.code(id)
    settings = office.settings.read_text()
    office.settings.write_text("format = 1")
    assert '"withholding_tax" = ' in problem()
    office.settings.write_text(settings + '\nbank = "1"')
    with pytest.raises(InputError, match="names 'bank'"):
        office.sync()
    office.settings.write_text(settings)
    assert (problem(), parts(ledger.of_kind(NewBill)[0])) == (None, [("6100", 12_000), ("2300", -1_000)])


def test_a_correction_or_recoding_replaces_an_unpaid_bill_and_an_entry_moves_a_paid_one(office, ledger):
    id = office.bill("1", 120)
    office.sync()
    office.correct(id, total=24_000, tax=4_000)
    office.do("controller", cmd.Attest, id)
    office.sync()
    office.code(id, cost=1)
    office.sync()
    assert [parts(each) for each in ledger.made.values()] == [[("6200", 24_000)]]
    office.transfer(id)
    office.code(id, cost=0)
    office.sync()
    assert [parts(each) for each in ledger.of_kind(NewEntry)] == [[("6200", -20_000), ("6100", 20_000)]]
    office.code(id, cost=1)
    assert (office.sync().problems, ledger.of_kind(NewEntry), office.tie_out().differences) == ([], [], [])


def test_a_return_voids_the_payment_with_its_credit_and_the_next_one_goes(office, ledger):
    id = office.bill("1", 120)
    office.bill("C1", 12, kind="credit_note", credited_number="1")
    payment = office.transfer(id)
    office.sync()
    assert [each.shares[0][1] for each in ledger.of_kind(NewPayment)] == [10_800]
    office.do(BANK, cmd.RecordOutcome, payment, "returned")
    office.sync()
    assert ledger.of_kind(NewPayment) + ledger.of_kind(NewCreditUse) == office.tie_out().differences == []
    office.approve(id, "controller")
    office.transfer(id)
    assert (office.sync().problems, ledger.bill(ledger.id_of("1")).open) == ([], 0)


def test_a_cheque_written_by_hand_goes_with_its_number_and_is_voided_with_its_mark(office, ledger):
    id = office.bill("1", 120)
    office.do("clerk", cmd.MarkPaid, id, "By cheque.", paying_account=OURS, cheque=1042)
    office.sync()
    assert [(each.cheque, each.account) for each in ledger.of_kind(NewPayment)] == [(1042, ledger.bank)]
    office.do("controller", cmd.UnmarkPaid, id, "Torn up.")
    assert (office.sync().problems, ledger.of_kind(NewPayment), office[id].paid_elsewhere) == ([], [], 0)


def test_a_prepayment_is_booked_as_one_and_taken_back_by_the_final_bill(office, ledger):
    office.order("PO-1", ("Goods", 1, 100), tax=20)
    deposit = office.bill("D1", 36, order="PO-1", approved=False)
    office.do("clerk", cmd.MarkPrepayment, deposit)
    office.do("approver", cmd.Approve, deposit)
    office.transfer(deposit)
    office.do("approver", cmd.Approve, office.bill("F200", 120, order="PO-1", approved=False))
    assert office.sync().problems == office.tie_out().differences == []
    booked = {each.number: parts(each) for each in ledger.of_kind(NewBill)}
    assert booked == {"D1": [("2300", 3_600)], "F200": [("6100", 12_000), ("2300", -3_600)]}


def test_a_foreign_prepaid_expense_is_released_in_the_ledgers_currency(office, ledger):
    office.settings.write_text(office.settings.read_text() + '\nprepaid_expenses = "2300"')
    office.do("controller", cmd.SetRates, (ExchangeRate("USD", Decimal("0.5"), office.today),))
    id = office.bill("1", 120, currency="USD", issue_date=date(2026, 2, 1))
    coding = Coding((Share("6100", tax=TaxCode("V20")),), "person", prepaid=Spread(date(2026, 2, 1), 4))
    office.do("clerk", cmd.CodeBill, id, coding)
    assert office.sync().problems == []
    assert [(each.rate, parts(each)) for each in ledger.of_kind(NewBill)] == [
        (Decimal("0.5"), [("2300", 12_000)])
    ]
    assert [parts(each) for each in ledger.of_kind(NewEntry)] == [[("6100", 1_250), ("2300", -1_250)]]


def test_what_was_closed_before_the_first_sync_goes_only_when_asked_for(office, ledger, monkeypatch):
    office.transfer(office.bill("1", 120))
    office.bill("200", 60)
    office.now += 5 * DAY
    connect_another(monkeypatch)
    assert (office.sync().problems, numbers(ledger)) == ([], ["200"])
    office.sync(start=office.today - timedelta(5))
    assert (numbers(ledger), len(ledger.of_kind(NewPayment))) == (["200", "1"], 1)


def test_nothing_is_synced_while_the_journal_has_a_gap(office):
    office.ask(SYSTEM, cmd.ReportGap, "Restored.")
    with pytest.raises(RemitgateError, match="lost entries"):
        office.sync()


def accrue(office, day, amount=5_000):
    line = AccruedLine("unapproved", "B-1", "V1", "6100", None, amount, "EUR", amount, "Not approved.", "1")
    office.do("controller", cmd.PostAccruals, day, (line,))


def entries(ledger):
    return [(each.day.isoformat(), each.lines[0].net) for each in ledger.of_kind(NewEntry)]


def connect_another(monkeypatch):
    monkeypatch.setattr("tests.accounting.sync.office.CONNECTION", type(CONNECTION)("xero", "2", "Another"))


def prepaid_bill(office):
    office.settings.write_text(office.settings.read_text() + '\nprepaid_expenses = "2300"')
    id = office.bill("1", 120, issue_date=date(2026, 2, 1))
    coding = Coding((Share("6100", tax=TaxCode("V20")),), "person", prepaid=Spread(date(2026, 2, 1), 4))
    office.do("clerk", cmd.CodeBill, id, coding)
    return id


def export_file(office, tmp_path):
    return export(office.service, office.service.person(), "xero", tmp_path / "out", ExportOptions())


def test_accruals_posted_since_the_first_sync_go_though_their_day_is_before_it(office, ledger, problem):
    accrue(office, date(2026, 1, 31))
    assert (problem(), entries(ledger)) == (None, [("2026-01-31", 5_000), ("2026-02-01", -5_000)])


@pytest.mark.parametrize("is_exported", [False, True])
def test_a_first_sync_sends_the_last_months_accruals_unless_they_went_in_a_file(
    office, ledger, monkeypatch, tmp_path, is_exported
):
    accrue(office, date(2026, 1, 31)), accrue(office, date(2026, 2, 28), 7_000)
    if is_exported:
        export_file(office, tmp_path)
    office.now += 2 * DAY
    connect_another(monkeypatch)
    office.sync()
    assert entries(ledger) == ([] if is_exported else [("2026-02-28", 7_000), ("2026-03-01", -7_000)])


def test_a_reversal_waits_for_its_accrual(office, ledger, problem):
    accrue(office, date(2026, 2, 28))
    ledger.locked_through = date(2026, 2, 28)
    assert ("locked" in problem(), entries(ledger)) == (True, [])
    ledger.locked_through = None
    assert (problem(), entries(ledger)) == (None, [("2026-02-28", 5_000), ("2026-03-01", -5_000)])


@pytest.mark.parametrize("is_exported", [False, True])
def test_a_prepaid_bill_that_went_in_a_file_gets_its_other_months_and_one_typed_there_none(
    office, ledger, problem, tmp_path, is_exported
):
    prepaid_bill(office)
    if is_exported:
        export_file(office, tmp_path)
    ledger.add_bill(ledger.birch, "1", date(2026, 2, 1), 12_000)
    office.now += 31 * DAY
    assert (problem(), numbers(ledger)) == (None, ["1"])
    assert entries(ledger) == [("2026-03-31", 2_500)] * is_exported


def test_a_dry_run_shows_the_releases_that_are_due(office, ledger):
    prepaid_bill(office)
    head, planned = office.service.journal.head, office.sync(is_dry=True).steps
    assert (office.service.journal.head, len(planned)) == (head, 2)
    assert office.sync().steps == planned


def test_a_bill_goes_to_the_vendor_in_use_and_not_its_archived_twin(office, ledger):
    twin = ledger.add_vendor("Birch Works")
    office.bill("1", 120)
    office.sync()
    ledger.known_vendors[ledger.birch] = replace(ledger.known_vendors[ledger.birch], active=False)
    office.bill("200", 60)
    assert (office.sync().problems, [it.vendor for it in ledger.of_kind(NewBill)]) == (
        [],
        [ledger.birch, twin],
    )
