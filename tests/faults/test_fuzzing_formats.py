"""Damaged tables, forms, conditions, bank files and proofs get a reading or a clear refusal."""

import io
import itertools
import json
from contextlib import redirect_stdout
from datetime import date
from pathlib import Path

import pytest

from remitgate.accounting.imports.options import ImportOptions
from remitgate.accounting.rates.tables import read_rates
from remitgate.app.agents.mandates.files import read_mandates
from remitgate.app.company.conditions import compile_condition
from remitgate.app.company.policy_files import load_policy
from remitgate.app.look_back.looking import look_back, look_back_view
from remitgate.app.settings import load_settings
from remitgate.banking.files.profile import load_profile
from remitgate.intake.normalize import normalize
from remitgate.intake.payment_codes.payloads import parse_payload
from remitgate.journal.archives.backups import restore
from remitgate.journal.archives.encryption import keys_in, new_key
from remitgate.journal.home import Home
from remitgate.risk.sources.lists import Sanctions
from remitgate_check.__main__ import main as check
from remitgate_check.formats import compare
from tests.accounting import test_rates as rates
from tests.faults.damage import crashes
from tests.intake import samples
from tests.intake.extract.test_statements import LAYOUTS, ROWS, workbook
from tests.intake.extract.test_tax_forms import SUBSTITUTE
from tests.intake.payment_codes.test_payment_codes import epc, swiss
from tests.intake.unpacking.test_signed import signed
from tests.support.company import open_service, remitgate, submit
from tests.support.office import Office

STATEMENT = "Birch Works GmbH\nDate,Type,Number,Debit,Credit,Balance\n2027-01-04,Invoice,5501,12.00,,12.00\n"
PAID = (
    "Vendor,Invoice,Date,Amount,Currency\nBirch,48213,2026-03-02,500.00,EUR\n"
    "Birch,INV-48213,2026-04-02,500.00,EUR\n"
    "Birch,CN-1,2026-04-09,-20.00,EUR\nAlder,7,2026-05-01,4900.00,USD\nAlder,8,2026-05-02,4800.00,USD\n"
)
CONDITION = (
    '(bill.total >= 2500.50 || vendor.age_days < 7) && !(weekday in ["saturday"]) && bill.account < "1600"'
)
ROUTES = f"""[[routes]]\nwhen = '{CONDITION}'\napprovers = ["owner"]
[[rules]]\nname = "new"\nwhen = "vendor.age_days < 7"\nthen = "hold"\n"""
MANDATES = """[agents.buyer]\ntools = ["payment.transfer"]\ntrust = ["unseen"]\nuntil = 2099-12-31
[agents.buyer.budgets.EUR]\ncap = "500.00"\nrolling = 5000\ndays = 30\npayees.V1 = { cap = "300.00" }\n"""
PROFILE = """ach_company_id = "1234567890"\nbacs_sun = "123456"
max_transfers = 50\n[csv]\ndates = "DD/MM/YYYY"
[csv.columns]\nIBAN = "iban"\nName = { field = "name", width = 35 }\nAmount = "amount"\nDate = "date"
Currency = "currency"\nReference = "reference"\n"""
SETTINGS = '[ledger]\nevery_minutes = 5\n[webhooks.ops]\nurl = "https://ops.example/a"\nsecret_env = "S"\n'
SANCTIONS = "<sdnList><sdnEntry><firstName>Ivan</firstName><lastName>ORLOV</lastName></sdnEntry></sdnList>"


@pytest.mark.parametrize(
    "whole",
    [
        rates.DAILY,
        rates.HISTORY,
        rates.XML,
        rates.zipped(rates.DAILY),
        "Date,From,To,Rate\n2027-01-15,GBP,USD,1.25\n",
    ],
    ids=["daily", "history", "xml", "zip", "table"],
)
def test_exchange_rates(whole):
    assert not crashes(
        lambda data: read_rates("r", data, "USD", date(2026, 1, 1), None, ImportOptions()), whole
    )


DOCUMENTS = {
    "w-9.txt": SUBSTITUTE.format(kind="Individual", number="SSN: 123-45-6789"),
    **{f"{name}.txt": each["text"] for name, each in list(LAYOUTS.items())[:2]},
    "statement.csv": STATEMENT,
    "statement.xlsx": workbook(ROWS),
    "signed.p7m": signed(samples.ubl()),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_documents(name):
    def read(data):
        return [normalize(each, samples.DIRECTORY) for each in samples.examine(name, data, samples.SETTING)]

    assert not crashes(read, DOCUMENTS[name])


@pytest.mark.parametrize(
    ("read", "whole"),
    [
        (parse_payload, epc()),
        (parse_payload, swiss()),
        (lambda data: compile_condition(data.decode(errors="replace"), None), CONDITION),
        (lambda data: keys_in(data, Path("key"), str), new_key(None)[1]),
    ],
    ids=["epc", "swiss", "condition", "key"],
)
def test_codes_and_conditions(read, whole):
    assert not crashes(read, whole)


@pytest.mark.parametrize(
    ("read", "whole"),
    [
        (lambda path: look_back_view(look_back(path, ImportOptions(), None, 30, len)), PAID),
        (lambda path: load_policy(str(path), "off"), ROUTES),
        (lambda path, books=Office().books: read_mandates(path, books), MANDATES),  # noqa: B008
        (load_profile, PROFILE),
        (lambda path: load_settings(Home(path.parent, path.parent)), SETTINGS),
        (lambda path: Sanctions([path]).screen(["Birch"]), SANCTIONS),
    ],
    ids=["look-back", "routes", "mandates", "profile", "settings", "sanctions"],
)
def test_a_companys_own_files(tmp_path, read, whole):
    def saved(data):
        (tmp_path / "settings.toml").write_bytes(data)
        read(tmp_path / "settings.toml")

    assert not crashes(saved, whole)


ABROAD = {
    "nacha": ("USD", "aba:021000021:1234567", "routing_number,bank_account", "011000015,7654321"),
    "bacs": ("GBP", "GB82WEST12345698765432", "iban", "GB29NWBK60161331926819"),
}


@pytest.fixture
def paid(request, tmp_path):
    """A bank file in the format asked for, with its proof beside it."""
    currency, ours, columns, theirs = ABROAD.get(
        request.param, ("EUR", samples.BIRCH_IBAN, "iban", samples.ALDER_IBAN)
    )
    remitgate("init", "--name=Alder", f"--account={ours}", f"--currency={currency}", "--as=ceo")
    (tmp_path / "v.csv").write_text(f"vendor_id,name,phone,{columns}\nV1,Birch,+31 20 555 0100,{theirs}\n")
    (tmp_path / "bank.toml").write_text(PROFILE)
    remitgate("import", "vendors", tmp_path / "v.csv")
    remitgate("approve", submit("F-1", 100, currency=currency), "--owed")
    remitgate(
        "pay", "--out", tmp_path / "run", "--format", request.param, "--profile", tmp_path / "bank.toml"
    )
    return tmp_path / "run"


@pytest.mark.parametrize("paid", ["pain.001", "nacha", "bacs", "csv"], indirect=True)
def test_the_checkers_readers_of_bank_files(paid):
    with open_service() as service:
        ((run,), (payment,)) = service.books.runs.values(), service.books.payments.values()
        (send,) = [
            each
            for entry in service.journal.entries(payment.id)
            if (each := _command(entry))["type"] == "Send"
        ]
    assert compare(paid.read_bytes(), run.format, send["instructions"]) == {}
    assert not crashes(lambda data: compare(data, run.format, send["instructions"]), paid.read_bytes())


def _command(entry):
    return json.loads(bytes(entry.command))


@pytest.mark.parametrize("paid", ["pain.001"], indirect=True)
def test_proofs_bundles_and_backups(paid, tmp_path, small_bundles):
    remitgate("audit", "bundle", "--from=2026-01-01", "--to=2099-12-31", "--out", tmp_path / "bundle.zip")
    remitgate("backup", tmp_path / "backup.zip")
    with open_service() as service:
        key, copy, homes = service.journal.head.public_key, tmp_path / "copy", itertools.count()

    def checked(data):
        copy.write_bytes(data)
        with redirect_stdout(io.StringIO()):
            return check([str(paid), "--proof", str(copy), "--public-key", key])

    def restored(data):
        copy.write_bytes(data)
        restore(copy, Home(tmp_path / str(next(homes)), tmp_path), None, take_over=True)

    for name in ("run.proof", "bundle.zip"):
        assert checked(whole := (tmp_path / name).read_bytes()) == 0
        assert not crashes(checked, whole)
    assert not crashes(restored, (tmp_path / "backup.zip").read_bytes())
