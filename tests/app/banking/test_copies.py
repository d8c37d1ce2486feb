"""The same money, told twice in two formats."""

import pytest

from benchmarks.support.bank_files import Booking, camt
from tests.app.banking.bank import booking_of
from tests.app.banking.views import findings, ledger, payments
from tests.support.company import BIRCH, THIEF, remitgate, status
from tests.support.office import OURS


def notice(bank, *bookings):
    text = camt(OURS[5:], bank.day, 1, bookings).decode()
    text = text[: text.index("<Bal>")] + text[text.index("<Ntry>") :]
    text = text.replace("BkToCstmrStmt", "BkToCstmrDbtCdtNtfctn").replace("Stmt>", "Ntfctn>")
    return bank.file(text.replace("camt.053", "camt.054"))


def notified(bank, *bookings, exits=0):
    return bank.reconcile(notice(bank, *bookings), exits=exits)


def released(bank, *totals):
    bills = [bank.approved(total) for total in totals]
    run = bank.pay()
    return bills, Booking(-100 * sum(totals), batch=run["id"]), [*map(booking_of, run["payments"])]


def test_of_two_like_amounts_the_one_that_was_notified_is_the_copy(bank):
    bills, _, (first, second) = released(bank, 100, 100)
    notified(bank, second)
    bank.shows(first, second)
    assert ([*map(status, bills)], ledger()["bank"]) == (["paid"] * 2, -200_00)


def test_a_theft_of_the_same_amount_is_no_copy(bank):
    _, debit = bank.paid(100)
    notified(bank, debit)
    view = bank.shows(Booking(-100_00, THIEF), debit, exits=1)
    assert (findings(*view["open"]), view["cases"], ledger()["bank"]) == (["unknown_debit"], [], -200_00)


@pytest.mark.parametrize("is_total_first", [True, False])
def test_a_total_and_its_single_payments_count_once(bank, is_total_first):
    _, total, singles = released(bank, 50, 100)
    for tell in [lambda: bank.shows(total), lambda: notified(bank, *singles)][:: 1 if is_total_first else -1]:
        tell()
    assert (ledger(), {each["note"] for each in payments().values()}) == (
        {"expenses": 150_00, "bank": -150_00},
        {None},
    )


def test_a_person_can_call_an_unnamed_total_a_copy_but_not_a_debit_that_stands_alone(bank):
    _, _, singles = released(bank, 50, 100)
    notified(bank, *singles)
    view = bank.shows(Booking(-150_00, text="Batch"), Booking(-900_00, THIEF), exits=1)
    for line in view["open"]:
        remitgate(
            "bank",
            "explain",
            line["id"],
            "--copy",
            "--reason",
            "Seen.",
            exits=int(line["amount"] == "-900.00"),
        )
    assert ledger()["bank"] == -1050_00


def test_details_confirm_a_total_only_if_they_agree(bank):
    _, total, singles = released(bank, 50, 100)
    bank.shows(total)
    edited = [*[each._replace(cents=-1_00) for each in singles], Booking(-148_00, THIEF)]
    view = notified(bank, total._replace(details=edited), exits=1)
    assert sorted(findings(*view["open"])) == ["unknown_debit", "wrong_amount", "wrong_amount"]
    assert ({each["note"] for each in payments().values()}, ledger()["bank"]) == (
        {"payee unconfirmed"},
        -150_00,
    )


@pytest.mark.parametrize(("payee", "expected"), [(BIRCH, []), (THIEF, ["wrong_account"])])
def test_a_copy_that_names_the_payee_of_a_bare_debit(bank, payee, expected):
    bank.paid(100)
    bank.shows(Booking(-100_00))
    assert findings(*notified(bank, Booking(-100_00, payee), exits=len(expected))["open"]) == expected


@pytest.mark.parametrize(("payee", "expected"), [(BIRCH, "1 matched"), (None, "1 payee unconfirmed")])
def test_the_summary_counts_a_line_as_the_last_file_left_it(bank, payee, expected):
    bank.paid(100)
    files = bank.statement(Booking(-100_00)), notice(bank, Booking(-100_00, payee))
    assert f"New lines: {expected}." in remitgate("reconcile", *files).out
