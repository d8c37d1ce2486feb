from pathlib import Path

import pytest

from tests.bank.conftest import Bank
from tests.bank.views import payments
from tests.company import remitgate, status

NACHA = ("--format", "nacha", "--ach-company-id", "1123456789")


@pytest.fixture
def bank(tmp_path):
    remitgate("init", "--name=Harbour Inc", "--account=99887766", "--routing=021000021", "--currency=USD")
    remitgate("vendors", "add", "V1", "--name=Birch Works", "--account=123456780:00123456", "--phone=5550100")
    remitgate(
        "vendors", "add", "V2", "--name=Ana Silva", "--account=123456780:777001", "--individual", "--savings"
    )
    return Bank(tmp_path)


def answer(run, code, addenda):
    """The file's one entry as the receiving bank sends it back."""
    header, batch, entry, _, batch_end, end, *filler = Path(run["path"]).read_text().splitlines()
    if code == "98":
        batch, entry = batch.replace("CCD", "COR"), f"{entry[:29]}{0:010}{entry[39:]}"
        batch_end, end = f"{batch_end[:32]}{0:012}{batch_end[44:]}", f"{end[:43]}{0:012}{end[55:]}"
    addendum = f"7{code}{addenda[:3]}{entry[79:]}{'':6}12345678{addenda[3:]:44}{entry[79:]}"
    return "\n".join((header, batch, f"621{entry[3:]}", addendum, batch_end, end, *filler))


def test_a_business_is_paid_by_ccd_and_a_person_by_ppd(bank):
    bank.approved(100, currency="USD")
    bank.approved(60, currency="USD", vendor="V2")
    assert "--ach-company-id" in remitgate("pay", "--out", bank.folder / "x", *NACHA[:2], exits=1).out
    lines = Path(bank.pay(*NACHA)["path"]).read_text().splitlines()
    assert sorted(line[50:53] for line in lines if line[0] == "5") == ["CCD", "PPD"]
    assert sorted(line[:3] for line in lines if line[0] == "6") == ["622", "632"]
    csv = f"Date,Description,Amount\n{bank.day},ACH BATCH,-160.00\n"
    assert bank.reconcile(bank.file(csv))["settled"] == 2
    assert {each["note"] for each in payments().values()} == {"payee unconfirmed"}


def test_a_return_reopens_the_bill(bank):
    bill = bank.approved(100, currency="USD")
    returned = bank.file(answer(bank.pay(*NACHA), "99", "R03"))
    assert [bank.reconcile(returned)["returned"] for _ in range(2)] == [1, 0]
    assert status(bill) == "ready"


def test_a_notice_of_change_is_a_request_and_no_verified_account(bank):
    bank.approved(100, currency="USD")
    bank.reconcile(bank.file(answer(bank.pay(*NACHA), "98", "C0155500011")))
    assert "55500011" in remitgate("changes").out
    bank.approved(60, currency="USD")
    assert "55500011" not in remitgate("pay", "--out", bank.folder / "next", *NACHA).out


def test_a_second_paying_account_is_used_only_when_named(bank):
    remitgate("company", "add-account", "11223344", "--routing=123456780")
    bank.approved(100, currency="USD")
    assert Path(bank.pay(*NACHA, "--from", "123456780:11223344")["path"]).read_text()[4:13] == "123456780"
    bank.approved(60, currency="USD")
    remitgate("pay", "--out", bank.folder / "x", *NACHA, "--from", "123456780:999999", exits=1)
    assert Path(bank.pay(*NACHA)["path"]).read_text()[4:13] == "021000021"
