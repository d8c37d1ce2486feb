import subprocess
import sys
from contextlib import suppress

import pytest
from msgspec.structs import asdict

from remitgate.journal import checking, journal, snapshots
from remitgate.journal.errors import SnapshotDamageError
from remitgate.journal.snapshots import read_snapshot
from remitgate.journal.state import stored_table, tree
from remitgate.journal.state.node_file import HEADER_BYTES, NodeFile
from remitgate.kernel import commands as cmd
from remitgate.kernel.company.records import Person
from remitgate.kernel.engine.idempotency import IdempotencyKey
from tests.journal.test_verify import on_sqlite, tamper
from tests.support.company import open_service, remitgate, submit, transfers


@pytest.fixture(autouse=True)
def _as_a_large_company(monkeypatch):
    """Every record is a leaf of its own, and every transaction is saved."""
    monkeypatch.setattr(tree, "LEAF_BYTES", 8)
    monkeypatch.setattr(tree, "MOST_CHILDREN", 4)
    monkeypatch.setattr(journal, "_SAVE_WHILE_RUNNING", 1)


@pytest.fixture
def bill(company):
    """Approved, and with another beside it."""
    submit("2", 200, "PO-2")
    id = submit("1", 100, "PO-1")
    remitgate("approve", id)
    return id


def plain(state):
    def unfolded(value):
        return {key: unfolded(each) for key, each in value.items()} if hasattr(value, "items") else value

    return unfolded(asdict(state.books) | {"facts": state.facts})


def saved(home):
    return read_snapshot(home.snapshot, home.keyring)


def replayed(home):
    home.snapshot.unlink(missing_ok=True)
    with open_service() as service:
        return plain(service.journal.state)


def pay(path, exits=0):
    ran = remitgate("pay", "--out", path, exits=exits)
    assert not path.exists() or not exits
    return ran


@pytest.mark.parametrize("most_unwritten", [1, 2**20])
def test_a_snapshot_holds_what_the_journal_gives(company, bill, tmp_path, monkeypatch, most_unwritten):
    monkeypatch.setattr(snapshots, "MOST_UNWRITTEN_BYTES", most_unwritten)
    pay(tmp_path / "run.xml")
    assert plain(saved(company)) == replayed(company)
    remitgate("audit", "verify")


@on_sqlite
@pytest.mark.parametrize(("most_unwritten", "most_unchecked"), [(2**20, 100), (2**20, 2), (500, 100)])
def test_the_checker_reads_every_entry_of_a_long_transaction(
    company, monkeypatch, most_unwritten, most_unchecked
):
    monkeypatch.setattr(snapshots, "MOST_UNWRITTEN_BYTES", most_unwritten)
    monkeypatch.setattr(journal, "_MOST_UNCHECKED", most_unchecked)
    with open_service() as service, service.transaction(service.person()) as transaction:
        for n in range(9):
            assert transaction.ask(cmd.SetPerson, Person(f"clerk{n}", ("clerk",))).allowed
            if n == 2:
                assert "person|clerk2" in transaction.facts
            if n == 4:  # it changes nothing, so the checker is asked at once
                assert not transaction.ask(cmd.SetPerson, Person("clerk4", ("clerk",))).events
    assert "person|clerk8" in saved(company).facts
    assert plain(saved(company)) == replayed(company)


@on_sqlite
def test_an_entry_that_the_checker_fails_on_is_not_recorded(company, monkeypatch):
    with open_service() as service, monkeypatch.context() as patch:
        head = service.journal.head
        patch.setattr(checking, "fold", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            service.ask(service.person(), cmd.SetPerson, Person("clerk", ("clerk",)))
        service.journal.refresh()
        assert service.journal.head == head


@on_sqlite
def test_opening_replays_nothing_and_saving_adds_only_what_changed(company, bill, monkeypatch):
    before = company.snapshot.read_bytes()
    monkeypatch.setattr(journal, "replay", None)
    submit("3", 300)
    after = company.snapshot.read_bytes()
    assert after[HEADER_BYTES : len(before)] == before[HEADER_BYTES:]
    assert b'"number":"3"' in after[len(before) :]
    assert b'"details":' in before
    assert b'"details":' not in after[len(before) :]


def edited(new):
    return new.replace(b"NL91", b"NL92")


def blanked(new):
    return new.replace(b'"approvals":[{', b"\0" * 14)


def swapped(new):
    return new.replace(b"PO-1", b"PO-x").replace(b"PO-2", b"PO-1").replace(b"PO-x", b"PO-2")


@pytest.mark.parametrize("damage", [edited, blanked, swapped])
@on_sqlite
def test_damage_met_in_a_decision_moves_no_money_and_heals(company, bill, tmp_path, damage):
    with open_service() as service:
        head = service.journal.head
        company.snapshot.write_bytes(damage(company.snapshot.read_bytes()))
        with pytest.raises(SnapshotDamageError, match=r"damaged part\. It has been discarded\. Try again"):
            service.ask(service.person(), cmd.RequestPayment, bill)
        assert not company.snapshot.exists()
        service.journal.refresh()
        assert (service.journal.head, len(service.books.payments)) == (head, 0)
    pay(tmp_path / "run.xml")
    assert len(transfers(tmp_path / "run.xml")) == 1
    assert b"NL92" not in (tmp_path / "run.xml").read_bytes()


@pytest.mark.parametrize(
    "replay",
    [
        lambda old, new: old,
        lambda old, new: old[:HEADER_BYTES] + new[HEADER_BYTES:],
        lambda old, new: new[:HEADER_BYTES] + old[HEADER_BYTES:],
        lambda old, new: new[: len(old)] + (old[HEADER_BYTES:] * 9)[: len(new) - len(old)],
        lambda old, new: old + bytes(len(new) - len(old)),
        lambda old, new: new[:100] + old[100:HEADER_BYTES] + new[HEADER_BYTES:],
        lambda old, new: new[:-1],
        lambda old, new: new[:40],
        lambda old, new: b"\xff" * len(new),
    ],
    ids=["file", "header", "nodes", "nodes again", "unsynced", "torn header", "cut", "stump", "noise"],
)
@on_sqlite
def test_what_was_saved_before_a_payment_cannot_bring_it_about_again(company, bill, tmp_path, replay):
    old = company.snapshot.read_bytes()
    pay(tmp_path / "run.xml")
    company.snapshot.write_bytes(replay(old, company.snapshot.read_bytes()))
    pay(tmp_path / "again.xml")
    assert not (tmp_path / "again.xml").exists()
    with open_service() as service:
        assert plain(service.journal.state) == replayed(company)


@pytest.mark.parametrize("with_its_snapshot", [False, True])
def test_a_database_rolled_back_whole_pays_nothing_again(company, bill, tmp_path, with_its_snapshot):
    old, seq = company.snapshot.read_bytes(), saved(company).head.seq
    pay(tmp_path / "run.xml")
    tamper(company, f"DELETE FROM journal WHERE seq > {seq}")
    if with_its_snapshot:
        company.snapshot.write_bytes(old)
    pay(tmp_path / "again.xml", exits=1)
    assert saved(company).books.gap


def test_a_row_edited_behind_the_snapshot_reaches_no_bank_file(company, bill, tmp_path):
    tamper(company, "UPDATE journal SET body = replace(body, 'NL91', 'NL92')")
    pay(tmp_path / "run.xml")
    assert b"NL91" in (tmp_path / "run.xml").read_bytes()
    assert b"NL92" not in (tmp_path / "run.xml").read_bytes()
    remitgate("audit", "verify", exits=1)


@on_sqlite
def test_only_a_snapshot_of_this_key_and_fold_is_read(company, bill, monkeypatch):
    assert saved(company) is not None
    for version in ("FOLD_VERSION", "FACTS_VERSION"):
        with monkeypatch.context() as patch:
            patch.setattr(snapshots, version, 99)
            assert saved(company) is None
    monkeypatch.setattr(type(company.keyring), "secret", lambda *_: b"another key")
    assert saved(company) is None


@on_sqlite
def test_a_full_disk_costs_only_the_snapshot(company, bill, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    head = saved(company).head
    with monkeypatch.context() as patch:
        patch.setattr(snapshots, "MOST_UNWRITTEN_BYTES", 1)
        patch.setattr(NodeFile, "adding", fail)
        pay(tmp_path / "run.xml")
    assert saved(company).head == head
    assert len(transfers(tmp_path / "run.xml")) == 1


@on_sqlite
def test_what_a_failed_transaction_wrote_is_never_read(company, bill, monkeypatch):
    monkeypatch.setattr(snapshots, "MOST_UNWRITTEN_BYTES", 1)
    size = company.snapshot.stat().st_size
    with open_service() as service, suppress(EOFError), service.transaction(service.person()) as transaction:
        assert transaction.ask(cmd.RequestPayment, bill).allowed
        raise EOFError
    assert company.snapshot.stat().st_size > size
    assert not saved(company).books.payments


def test_compacting_disturbs_no_reader_and_each_moves_on_to_the_new_file(company, bill, monkeypatch):
    with open_service() as reader:
        unread, expected, size = reader.journal.state, plain(saved(company)), company.snapshot.stat().st_size
        with monkeypatch.context() as patch:
            patch.setattr(snapshots, "GROWTH", 0)
            patch.setattr(snapshots, "SLACK_BYTES", 0)
            later = submit("3", 300)
        assert company.snapshot.stat().st_size < size
        assert plain(unread) == expected
        monkeypatch.setattr(journal, "replay", None)
        assert later in reader.journal.refresh().bills
        assert not reader.journal.state.written.file.is_removed


@pytest.mark.parametrize("leaf_bytes", [8, 4096])
@on_sqlite
def test_the_live_bytes_are_known_without_counting_them(company, bill, tmp_path, monkeypatch, leaf_bytes):
    monkeypatch.setattr(tree, "LEAF_BYTES", leaf_bytes)
    pay(tmp_path / "run.xml")
    state = saved(company)
    counted = snapshots.write_state(state, None).written.contents.live_bytes
    assert state.written.contents.live_bytes == pytest.approx(counted, rel=0.1)
    assert company.snapshot.stat().st_size > 2 * counted


_WRITER = """
import sys
from remitgate.journal import journal, snapshots
from remitgate.journal.state import tree
from tests.support.company import open_service
from remitgate.kernel import commands as cmd
from remitgate.kernel.bills.claim import Claim
tree.LEAF_BYTES, journal._SAVE_WHILE_RUNNING, snapshots.SLACK_BYTES = 300, 1, 0
with open_service() as service:
    for n in range(25):
        service.ask(service.person(), cmd.SubmitBill, Claim("EUR", number=f"{sys.argv[1]}-{n}", total=n + 1))
        service.journal.save_snapshot(compacts=True)
"""


@pytest.mark.parametrize("company", ["postgresql"], indirect=True)
def test_processes_that_save_and_compact_at_once_agree(company):
    writers = [subprocess.Popen([sys.executable, "-c", _WRITER, name]) for name in "ab"]
    assert [each.wait() for each in writers] == [0, 0]
    with open_service() as service:
        assert service.journal.state.written is not None
        assert len(service.books.bills) == 50
        assert plain(service.journal.state) == replayed(company)
    assert not list(company.folder.glob(".snapshot-*"))


@on_sqlite
def test_damage_that_only_a_control_meets_is_not_journalled_as_its_finding(company, bill):
    """A control that fails holds the bill, and would void its approval for a fault of the cache."""
    with open_service() as service:
        head = service.journal.head
        company.snapshot.write_bytes(
            company.snapshot.read_bytes().replace(b"booked|amount", b"booked|amounT")
        )
        with pytest.raises(SnapshotDamageError):
            service.ask(service.person(), cmd.RequestPayment, bill)
        assert service.journal.refresh().bills[bill].status == "approved"
        assert service.journal.head == head
        assert service.ask(service.person(), cmd.RequestPayment, bill).allowed


@on_sqlite
def test_a_process_that_runs_on_keeps_few_answers_in_memory_and_still_gives_each(company, monkeypatch):
    monkeypatch.setattr(tree, "CACHE_BYTES", 2000)
    monkeypatch.setattr(stored_table, "MOST_REMEMBERED", 8)
    monkeypatch.setattr(journal, "_SAVE_WHILE_RUNNING", 3000)

    def repeats(service):
        for n in range(150):
            once = IdempotencyKey(f"key {n}", "body")
            yield service.ask(service.person(), cmd.RequestPayment, "B-none", once=once).repeated

    with open_service() as service:
        assert not any(repeats(service))
        assert all(repeats(service))
        answers = service.books.answers
        assert len(answers) == 150
        assert len(answers.changes) + len(answers.written.remembered) < 20
        assert len(answers.written.file.cache) < 30


def test_a_transaction_reads_no_node_twice_and_gives_the_memory_back(company, bill, monkeypatch):
    monkeypatch.setattr(tree, "CACHE_BYTES", 500)
    monkeypatch.setattr(stored_table, "MOST_REMEMBERED", 1)
    with open_service() as service:
        file, read = service.journal.state.written.file, []
        monkeypatch.setattr(file, "read", lambda link: read.append(link) or NodeFile.read(file, link))

        def nodes_read_again(books):
            for _ in range(2):
                read.clear()
                assert len([*books.orders.values(), *books.bills.values()]) == 6
            return len(read)

        with service.transaction(service.person()) as transaction:
            assert nodes_read_again(transaction.books) == 0
        assert file.cached_bytes <= 500
        assert nodes_read_again(service.books) > 0
