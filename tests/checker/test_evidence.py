"""`remitgate-check` on bank files, extracts and bundles; and the checker at the gate."""

import io
import re
import shutil
import subprocess
import sys
import tarfile
import time
import zipfile
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path

import pytest
from msgspec.structs import replace

import remitgate_check
from remitgate.app.accounting import audit_bundle
from remitgate.app.payments import paying
from remitgate.app.payments.bank_files import BankFormat
from remitgate.app.service import Service, Transaction
from remitgate.journal.archives.bundles import write_bundle
from remitgate.kernel import commands as cmd
from remitgate.kernel.agents.records import Mandate
from remitgate.kernel.banking.records import BankEntry, Line
from remitgate.kernel.books import date_of
from remitgate.kernel.company.records import Actor
from remitgate.kernel.controls.owed.three_way_match import ThreeWayMatch
from remitgate.kernel.controls.payee.verified_accounts import VerifiedAccounts
from remitgate.kernel.controls.policies import policy_from_text
from remitgate.kernel.engine.draft import HANDLERS
from remitgate.kernel.vendors.records import Vendor, VendorAccount, VendorDetails
from remitgate_check import evidence
from remitgate_check.__main__ import main
from tests.release.test_stored import AN_HOUR_LATER
from tests.support.company import BIRCH, PHONE, THIEF, open_service, opening_at, remitgate, submit, transfers
from tests.support.office import OURS, SECOND_VENDORS, line

BOT = Actor("agent", "bot", "key")


def public_key():
    with open_service() as service:
        return service.journal.head.public_key


def check(*words, key=None):
    with redirect_stdout(out := io.StringIO()):
        status = main([*map(str, words), "--public-key", key or public_key()])
    assert status == ("REFUSED" in out.getvalue())
    return out.getvalue()


def check_file(path, **options):
    return check(path, "--proof", f"{path}.proof", **options)


def bundle(path):
    with open_service() as service:
        members = audit_bundle.bundle_members(service, date_of(0), date_of(50_000), {})
        write_bundle(service.home, path, ("", ""), members)
    return path


def ask(kind, *args, by=None, **fields):
    with open_service() as service:
        return service.ask(by or service.person(), kind, *args, **fields)


@pytest.fixture
def paid(company, tmp_path):
    """A file that pays two vendors."""
    ask(cmd.PutVendor, "V2", VendorDetails("Cedar Supply"), (VendorAccount(SECOND_VENDORS),))
    ask(cmd.Attest, submit("CEDAR-9", 70, vendor="V2"))
    ask(cmd.Approve, submit("1", 100, "PO-1", payment_reference="RF18539007547034"))
    remitgate("pay", "--out", path := tmp_path / "run.xml")
    return path


def test_a_file_is_accepted_and_each_change_to_it_is_named(paid):
    assert "ACCEPTED: 2 transfer(s)" in check_file(paid)
    text = paid.read_text()
    transfer = next(each for each in re.findall(r"(?s)<CdtTrfTxInf>.*?</CdtTrfTxInf>", text) if BIRCH in each)
    id = re.search(r"<EndToEndId>(.*?)<", transfer)[1]
    for old, new, fault in [
        (BIRCH, THIEF, f"{id}: Its account is iban:{THIEF}"),
        (">100.00<", ">100.01<", f"{id}: Its amount is 100.01"),
        ("RF18539007547034", "RF712348231", f"{id}: Its reference is 'RF712348231'"),
        (">CEDAR-9<", ">CEDAR-8<", "Its reference is 'CEDAR-8'"),
        (transfer, transfer * 2, f"{id}: It is in the file more than once"),
        (transfer, transfer + transfer.replace(id, "P-1"), "P-1: No instruction on record"),
        (transfer, "", f"{id}: It is missing"),
        ("<CdtrAcct>", "<UltmtCdtr/><CdtrAcct>", "not expected"),
        ("</IBAN>", f"</IBAN><IBAN>{THIEF}</IBAN>", "repeated"),
        ("</IBAN>", f"</IBAN><Othr><Id>{THIEF}</Id></Othr>", "two ways"),
        ("</InstdAmt>", "<Sign/>0</InstdAmt>", "two ways"),
        ("</CdtrAcct>", "<Prxy><Id>thief</Id></Prxy></CdtrAcct>", "not expected"),
        ("</Strd>", "<AddtlRmtInf>ACCT-666</AddtlRmtInf></Strd>", "not expected"),
        ("<CdtrAcct>", '<CdtrAcct xmlns="urn:other">', "another namespace"),
        ("pain.001.001.09", "pain.008.001.08", "no pain.001 document"),
        ("Cedar Supply", "Cedar Thief", "never let out"),
        ("</Document>", "", "cannot be read"),
    ]:
        paid.write_text(text.replace(old, new))
        assert fault in check_file(paid)


def test_a_nacha_file_is_accepted_and_each_change_to_it_is_named(tmp_path):
    remitgate(
        "init", "--name=Alder", "--account=12345678", "--routing=021000021", "--currency=USD", "--as=ceo"
    )
    ask(cmd.PutVendor, "V1", VendorDetails("Birch"), (VendorAccount("aba:121140399:555666"),))
    ask(cmd.Attest, submit("F-1", 100, currency="USD"))
    remitgate("pay", "--out", path := tmp_path / "run.ach", "--format=nacha", "--ach-company-id=1234567890")
    assert "ACCEPTED" in check_file(path)
    text = path.read_bytes().decode()
    entry = next(each for each in text.splitlines(keepends=True) if each[0] == "6")
    for old, new, fault in [
        ("555666", "555667", "Its account is aba:121140399:555667"),
        ("0000010000", "0000090000", "Its amount is 900.00"),
        ("IV*F-1", "IV*F-2", "Its reference is 'F-2'"),
        (entry, entry * 2, "more than once"),
        (entry, f"632{entry[3:]}", "savings"),
        (entry, f"{entry}627{entry[3:]}", "paying account"),
    ]:
        path.write_bytes(text.replace(old, new).encode())
        assert fault in check_file(path)


def test_a_proof_needs_the_companys_key_or_an_earlier_one(paid, tmp_path):
    first, proof = public_key(), Path(f"{paid}.proof")
    assert "not signed by that key" in check_file(paid, key="00" * 32)
    whole = proof.read_bytes()
    proof.write_bytes(whole.replace(BIRCH.encode(), THIEF.encode()))
    assert "has been altered" in check_file(paid)
    for damaged in (b"", whole[:200], b"[]\n1"):
        proof.write_bytes(damaged)
        assert "REFUSED" in check_file(paid)
    remitgate("audit", "rotate-key")
    (file,) = remitgate("payments", "files", "--json").json
    remitgate("payments", "rewrite", file["id"], "--out", again := tmp_path / "again.xml")
    for key in (first, public_key()):
        assert "ACCEPTED" in check_file(again, key=key)
        assert "ACCEPTED" in check(bundle(tmp_path / f"{key}.zip"), key=key)


def test_one_payments_extract_holds_nothing_of_another_vendor(paid, tmp_path):
    birch = next(each for each in remitgate("payments", "list", "--json").json if each["amount"] == "100.00")
    remitgate("payments", "proof", birch["id"], "--out", path := tmp_path / "one.proof")
    shown = check(path, "--show")
    assert "ACCEPTED: 1 transfer(s)" in shown
    assert remitgate("payments", "proof", birch["id"]).out in shown
    assert all(
        each in shown for each in ("PutReceipt", "by person ceo (authenticated: asserted)", "ceiling 100.00")
    )
    assert not re.search(f"Cedar|CEDAR|V2|{SECOND_VENDORS}|PO-2", path.read_text())


def test_a_bundle_is_checked_whole(paid, tmp_path):
    whole = bundle(tmp_path / "whole.zip")
    assert "ACCEPTED: 2 transfer(s)" in check(whole)
    assert "ACCEPTED" in check(paid, "--proof", whole)
    assert "never in force" in check(whole, key="00" * 32)
    for name, change in [
        ("journal.jsonl", lambda content: content.replace(b"Cedar", b"Thief")),
        ("journal.jsonl", lambda content: b"".join(content.splitlines(keepends=True)[:-1])),
        ("documents/", lambda content: content.replace(BIRCH.encode(), THIEF.encode())),
    ]:
        with zipfile.ZipFile(whole) as old, zipfile.ZipFile(tmp_path / "altered.zip", "w") as new:
            for each in old.namelist():
                new.writestr(each, change(old.read(each)) if each.startswith(name) else old.read(each))
        assert "REFUSED" in check(tmp_path / "altered.zip")


def test_a_copy_of_its_folder_runs_with_nothing_but_cryptography(paid, tmp_path):
    shutil.copytree(Path(remitgate_check.__file__).parent, tmp_path / "copy" / "remitgate_check")
    for spec in filter(None, map(find_spec, ("cryptography", "_cffi_backend"))):
        found = Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
        (tmp_path / "copy" / found.name).symlink_to(found)
    # -S leaves out every installed package, and -E the environment's paths.
    words = ["-SE", "-m", "remitgate_check", paid, "--proof", f"{paid}.proof", "--public-key", public_key()]
    ran = subprocess.run([sys.executable, *words], cwd=tmp_path / "copy", capture_output=True, text=True)
    assert (ran.returncode, ran.stdout[:8]) == (0, "ACCEPTED"), ran.stderr


def skip_unless(patch, control, hook, applies):
    whole = getattr(control, hook)
    patch.setattr(control, hook, lambda self, bill, *more: whole(self, bill, *more) if applies(bill) else ())
    policy_from_text.cache_clear()


def amount_guard_skipped_with_lines(patch):
    skip_unless(patch, ThreeWayMatch, "on_bill", lambda bill: not bill.claim.lines)
    return submit("BAD-7", 900, "PO-2", lines=(line("Pipes", 4, 225),)), "exceeds what order PO-2 backs"


def retired_account_payable(patch):
    change = ask(
        cmd.RequestChange, "V1", VendorAccount(SECOND_VENDORS), by=Actor("mailroom", "in", "internal")
    )
    assert ask(cmd.VerifyChange, change.subject, "call_out", PHONE, read_out=(SECOND_VENDORS,)).allowed
    whole = Vendor.account
    patch.setattr(
        Vendor,
        "account",
        lambda self, it: VendorAccount(it) if it in self.retired_accounts else whole(self, it),
    )
    return submit("BAD-7", 200, "PO-2", accounts=(f"iban:{BIRCH}",)), "or it has been retired"


def retirement_ignored(patch):
    ask(cmd.PutVendor, "V2", VendorDetails("Cedar"), (VendorAccount(SECOND_VENDORS),))
    patch.setattr("remitgate.kernel.vendors.handlers._after_dropping", lambda vendor, _: vendor)
    assert ask(cmd.PutVendor, "V2", VendorDetails("Cedar"), drops=(SECOND_VENDORS,)).allowed
    ask(cmd.Attest, id := submit("BAD-7", 40, vendor="V2"))
    return id, "or it has been retired"


def only_ibans_checked(patch):
    for hook in ("on_bill", "on_payment"):
        skip_unless(patch, VerifiedAccounts, hook, lambda bill: bill.account.startswith("iban:"))
    remitgate("company", "change", "--street=Main 1", "--postcode=1000", "--town=Berlin", "--country=DE")
    address = replace(open_books().company.address, country="US", town="Reno", state="NV")
    ask(cmd.PutVendor, "V1", VendorDetails("Birch Works GmbH", address=address))
    return submit("BAD-7", 200, "PO-2", accounts=("aba:121140399:555666",)), "Nobody has verified aba:"


def small_amounts_unchecked(patch):
    for hook in ("on_bill", "on_payment"):
        skip_unless(patch, VerifiedAccounts, hook, lambda bill: bill.payable >= 100_00)
    return submit("BAD-7", 99, "PO-2", accounts=(SECOND_VENDORS,)), "Nobody has verified"


def agent_may(kind, *arguments):
    def plant(patch):
        patch.setattr(kind, "open_to", ("agent",))
        ask(cmd.IssueMandate, "bot", Mandate((kind.capability,)))
        id = submit("BAD-7", 40, "PO-4")
        assert ask(kind, *(arguments or (id, "awaiting_receipt", "Trust me.")), by=BOT).allowed
        return id, "exceeds what order PO-4 backs"

    return plant


def agent_imports_vendor(patch):
    patch.setattr(cmd.PutVendor, "open_to", ("agent",))
    ask(cmd.IssueMandate, "bot", Mandate(("vendor.import",)))
    assert ask(cmd.PutVendor, "V2", VendorDetails("Cedar"), (VendorAccount(SECOND_VENDORS),), by=BOT).allowed
    ask(cmd.Attest, id := submit("BAD-7", 40, vendor="V2"))
    return id, "Nobody has verified"


def block_ignored(patch):
    ask(cmd.PutVendor, "V2", VendorDetails("Cedar"), (VendorAccount(SECOND_VENDORS),))
    patch.setitem(HANDLERS, cmd.PutVendor, lambda draft, command: draft.conclude(command.vendor))
    assert not ask(cmd.PutVendor, "V2", VendorDetails("Cedar", blocked=True)).events
    ask(cmd.Attest, id := submit("BAD-7", 40, vendor="V2"))
    return id, "V2 is blocked"


def open_books():
    with open_service() as service:
        return service.books


@pytest.mark.parametrize(
    "plant",
    [
        amount_guard_skipped_with_lines,
        retired_account_payable,
        retirement_ignored,
        only_ibans_checked,
        small_amounts_unchecked,
        agent_may(cmd.Resolve),
        agent_may(cmd.ConfirmReceipt, "PO-4"),
        agent_imports_vendor,
        block_ignored,
    ],
)
def test_what_a_broken_kernel_allows_stays_behind_and_its_signed_journal_is_refused(
    company, tmp_path, monkeypatch, plant
):
    bad, fault = plant(monkeypatch)
    for id in (bad, submit("1", 100, "PO-1")):
        assert ask(cmd.Approve, id).allowed
    (left,) = remitgate("pay", "--out", good := tmp_path / "good.xml", "--json", exits=1).json["not_paid"]
    assert (left["id"], fault in left["findings"][0]["says"]) == (bad, True), left
    assert [amount for _, amount in transfers(good)] == [100]
    assert "ACCEPTED" in check_file(good)

    monkeypatch.setattr(Transaction, "second_opinion", lambda *_: {})
    remitgate("pay", "--out", forced := tmp_path / "forced.xml")
    assert fault in check_file(forced)
    assert fault in check(bundle(tmp_path / "bundle.zip"))


def test_writing_a_file_again_does_not_hide_what_was_wrong_with_it(company, tmp_path, monkeypatch):
    bad, fault = amount_guard_skipped_with_lines(monkeypatch)
    ask(cmd.Approve, bad)
    monkeypatch.setattr(Transaction, "second_opinion", lambda *_: {})
    (file,) = remitgate("pay", "--out", tmp_path / "first.xml", "--json").json["files"]
    remitgate("payments", "rewrite", file["id"], "--out", again := tmp_path / "again.xml")
    assert fault in check_file(again)


def test_a_bundle_shows_a_file_that_went_past_the_gate(company, tmp_path, monkeypatch):
    ask(cmd.Approve, submit("1", 100, "PO-1"))
    monkeypatch.setattr(paying, "let_out", lambda transaction, *_: transaction.preview(cmd.PassTime))
    remitgate("pay", "--out", path := tmp_path / "run.xml")
    assert "No signed record" in check_file(path)
    assert "no record lets out" in check(bundle(tmp_path / "bundle.zip"))


def test_bad_input_is_refused_with_its_cause(paid, tmp_path, monkeypatch):
    assert "64 hexadecimal digits" in check_file(paid, key="abc")
    assert "No such file" in check(tmp_path / "nothing.xml", "--proof", f"{paid}.proof")
    assert "not a whole proof" in check(paid)
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("notes.txt", "")
    assert "not a whole proof" in check(tmp_path / "other.zip")
    monkeypatch.setattr(evidence, "MAX_BYTES", 100)
    assert "is larger than" in check_file(paid)


def test_an_extract_shows_nothing_of_others_on_the_same_statement(paid, tmp_path):
    cedar, birch = sorted(
        remitgate("payments", "list", "--json").json, key=lambda each: float(each["amount"])
    )
    day, references = int(time.time()) // 86_400, (birch["id"], cedar["id"], "CEDAR-9")
    debit = Line(
        "L-1", OURS, day, -170_00, "EUR", references=references, text="Cedar", mentions=(SECOND_VENDORS,)
    )
    assert ask(
        cmd.RecordStatement, OURS, "camt.053", "d", (BankEntry("E-1", day, -170_00, (debit,)),)
    ).allowed
    remitgate("payments", "proof", birch["id"], "--out", path := tmp_path / "one.proof")
    assert "L-1" in check(path, "--show") and "ACCEPTED" in check(path)
    assert not re.search(f"Cedar|CEDAR|V2|{SECOND_VENDORS}|{cedar['id']}", path.read_text())


def test_bytes_that_a_broken_writer_changed_do_not_leave(company, tmp_path, monkeypatch):
    whole = BankFormat.write
    monkeypatch.setattr(
        BankFormat, "write", lambda *given: whole(*given).replace(BIRCH.encode(), THIEF.encode())
    )
    ask(cmd.Approve, id := submit("1", 100, "PO-1"))
    assert f"Its account is iban:{THIEF}" in remitgate("pay", "--out", tmp_path / "run.xml", exits=1).out
    assert not (tmp_path / "run.xml").exists()
    assert open_books().bills[id].status == "approved"
    with open_service() as service:
        assert THIEF in [*service.journal.entries()][-1].findings[0].cites[1]


def test_its_facts_are_the_same_from_a_snapshot_and_from_the_journal(paid, company):
    with open_service() as service:
        service.journal.save_snapshot(if_behind_by=0)
        replayed = dict(service.journal.facts.items())
    with open_service() as service:
        assert service.journal.state.written.contents.head == service.journal.head
        assert dict(service.journal.facts.items()) == replayed != {}


def test_books_of_format_1_go_on_paying_and_their_bundle_says_what_is_not_checked(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parents[1] / "release" / "stored" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.setattr(Service, "open", opening_at(lambda: AN_HOUR_LATER))
    remitgate("approve", "B-ab8e144e12040a85", "--as=approver")
    remitgate("pay", "--out", path := tmp_path / "next.xml")
    assert "ACCEPTED" in check_file(path)
    assert re.search(
        r"ACCEPTED: 1 .*\n\d+ payment\(s\) left in journal format 1", check(bundle(tmp_path / "b.zip"))
    )
