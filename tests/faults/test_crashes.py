"""A working day, cut short at each point where it writes, and then taken up again."""

import errno
import itertools
import os
import resource
import shutil
import signal
import time

import pytest
from sqlalchemy.engine.default import DefaultDialect

from remitgate.app.service import Service
from remitgate.journal.home import Home
from remitgate.kernel import commands as cmd
from remitgate.kernel.books import DAY
from remitgate.kernel.company.records import Actor
from tests.support.company import BIRCH, open_company, open_service, remitgate, status, submit, transfers
from tests.support.office import TODAY

KILLED, REFUSED, UNTOUCHED = 9, 1, 0


class Day:
    def __init__(self, folder):
        self.folder = folder
        self.bills = [submit("F-1", 100, "PO-1"), submit("F-2", 200, "PO-2")]
        (folder / "bank.csv").write_text(f"Date,Amount,Currency,Description\n{TODAY},7.00,EUR,Interest\n")

    def steps(self, attempt):
        return [
            ("approve", "--ready"),
            ("pay", "--out", self.folder / f"{attempt}.xml"),
            ("audit", "rotate-key"),
            ("reconcile", self.folder / "bank.csv"),
        ]

    def work(self, fault, acknowledge=lambda: None):
        """Gives the steps acknowledged, and how it ended."""
        with pytest.MonkeyPatch.context() as patch:
            fault(patch)
            for done, step in enumerate(steps := self.steps("first")):
                if remitgate(*step, exits=None).code:
                    return done, REFUSED
                acknowledge()
        return len(steps), UNTOUCHED

    def work_in_a_child(self, fault):
        """For a fault that ends or limits the whole process, so that nothing is cleaned up."""
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            ended = 2
            try:
                ended = self.work(fault, lambda: os.write(writing, b"."))[1]
            finally:
                os._exit(ended)
        os.close(writing)
        with os.fdopen(reading) as pipe:
            return len(pipe.read()), os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    def finish(self, acknowledged):
        """What was acknowledged is not done again, except that paying is always asked for once more."""
        for step in [*self.steps("second")[acknowledged:], self.steps("third")[1]]:
            remitgate(*step)
        assert transfers(*self.folder.glob("*.xml")) == [(BIRCH, 100), (BIRCH, 200)]
        assert [status(bill) for bill in self.bills] == ["sent", "sent"]
        with open_service() as service:
            assert sum(bool(run.delivered) for run in service.books.runs.values()) == 1
            assert "Interest" in [line.text for line in service.books.lines.values()]
        remitgate("audit", "verify")


def at_write(nth, happen, points=((os, "fsync"), (os, "replace"), (DefaultDialect, "do_commit"))):
    calls = itertools.count()

    def counted(real):
        return lambda *arguments: happen(real, arguments) if next(calls) == nth else real(*arguments)

    def install(patch):
        for owner, name in points:
            patch.setattr(owner, name, counted(getattr(owner, name)))

    return install


def kill(real, arguments):
    os._exit(KILLED)


def fill_the_disk(real, arguments):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def days(folder):
    """The same morning, as often as it is asked for."""
    day, kept = Day(folder), folder.with_name(f"{folder.name}-kept")
    shutil.copytree(folder, kept)
    while True:
        yield day
        shutil.rmtree(folder)
        shutil.copytree(kept, folder)


@pytest.mark.parametrize(("happen", "ending"), [(kill, KILLED), (fill_the_disk, REFUSED)])
def test_a_fault_at_each_write_loses_nothing_and_pays_nothing_twice(company, tmp_path, happen, ending):
    for nth, day in enumerate(days(tmp_path)):
        acknowledged, ended = (day.work_in_a_child if happen is kill else day.work)(at_write(nth, happen))
        day.finish(acknowledged)
        if ended == UNTOUCHED:
            break
        assert ended == ending
    assert nth >= 25


def test_the_database_itself_runs_out_of_room(company, tmp_path):
    def limit(size):
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    endings = []
    for size, day in zip((0, 2**10, 2**15, 2**20), days(tmp_path), strict=False):
        acknowledged, ended = day.work_in_a_child(lambda _, size=size: limit(size))
        day.finish(acknowledged)
        endings.append(ended)
    assert (endings[0], endings[-1]) == (REFUSED, UNTOUCHED)


@pytest.mark.parametrize("is_committed", [False, True])
def test_the_connection_drops_at_each_commit(postgres, tmp_path, monkeypatch, is_committed):
    def drop(commit, arguments):
        if is_committed:
            commit(*arguments)
        arguments[1].execute("SELECT pg_terminate_backend(pg_backend_pid())")

    for nth in itertools.count():
        (folder := tmp_path / str(nth)).mkdir()
        monkeypatch.setenv("REMITGATE_HOME", str(folder / "home"))
        open_company(folder, "--database", postgres.new_database())
        day = Day(folder)
        acknowledged, ended = day.work(at_write(nth, drop, [(DefaultDialect, "do_commit")]))
        day.finish(acknowledged)
        if ended == UNTOUCHED:
            break
        assert ended == REFUSED
    assert nth >= 5


def test_a_clock_moved_back_frees_no_budget_and_pays_nothing_again(company, tmp_path):
    day = Day(tmp_path)
    day.finish(0)
    remitgate(
        "agents",
        "mandate",
        "bot",
        "--tool=payment.transfer",
        "--trust=unseen",
        "--cap=90",
        "--rolling=100",
        "--days=1",
        "--standing",
    )

    def spends(amount, days_on):
        with Service.open(Home.from_environment(), lambda: int(time.time()) + days_on * DAY) as service:
            asked = {"vendor": "V1", "amount": amount, "currency": "EUR", "reference": f"JOB-{amount}"}
            return service.ask(Actor("agent", "bot", "asserted"), cmd.RequestTransfer, **asked).outcome

    assert [spends(90_00, 2), spends(80_00, -3), spends(5_00, -3)] == ["allow", "deny", "allow"]
    with open_service() as service:
        times = [entry.at for entry in service.journal.entries()]
        assert not service.ask(service.person(), cmd.RequestPayment, day.bills[0]).allowed
    assert times == sorted(times)
