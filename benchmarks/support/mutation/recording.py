"""Writes down the commands that tests, evaluation cases and random walks give to the kernel.

Played again without their disks, servers and mail readers, they take a small part of the time.
"""

import io
import json
import pickle
import sys
from functools import cache
from pathlib import Path

import pytest
from immutables import Map
from msgspec.structs import astuple

from benchmarks.support.mutation.listening import deciding_with
from remitgate.journal.state.stored_table import StoredTable
from remitgate.kernel.books import Books
from remitgate.kernel.controls.policies import built_in, essentials_off, tables_of
from remitgate.kernel.decide import decide
from remitgate.sample.books import SampleBooks
from remitgate.strike.model.slices import cut
from remitgate.strike.model.survey import survey
from remitgate.strike.search.random_walks import walk_at_random

# The other folders test readers, pages, storage and Strike itself.
TESTS = ("app", "kernel", "checker", "accounting", "gateway", "evaluation")
WALKS = 100
PARTS = (*TESTS, "walks")
_MOST_STEPS = 1000
_DEFAULT = built_in("default")


@cache
def _departures(policy):
    """A setting that the test left alone takes the mutant's default."""
    usual = tables_of(_DEFAULT)
    return json.dumps(
        {
            name: {key: value for key, value in table.items() if value != usual[name][key]}
            for name, table in tables_of(policy).items()
        }
    )


def _in_memory(value):
    """A company on disk reads its tables from a file, which ends with its test."""
    if isinstance(value, Books):
        return Books(*map(_in_memory, astuple(value)))
    if isinstance(value, Map | StoredTable):
        return Map({key: _in_memory(each) for key, each in value.items()})
    return value


class Recorder:
    """A scenario is a source, opening books and steps. Each step names the one whose books it starts from."""

    def __init__(self):
        self.scenarios, self._source, self._places = [], "", {}

    def begin(self, source):
        self._source, self._places = source, {}

    def __call__(self, books, policy, command):
        decision = decide(books, policy, command)
        is_search = sys._getframe(1).f_globals["__name__"].startswith("remitgate.strike")
        is_wanted = self._source.startswith("walk") or not is_search
        if is_wanted and len(books.bills) < _MOST_STEPS and not essentials_off(policy):
            if books not in self._places:
                self._places = {books: 0}
                self.scenarios.append((self._source, _in_memory(books), []))
            if len(steps := self.scenarios[-1][2]) < _MOST_STEPS:
                steps.append((self._places[books], _departures(policy), command))
            self._places[decision.books] = len(steps)
        return decision

    def pytest_runtest_logstart(self, nodeid):
        self.begin(nodeid)

    def pickled(self):
        distinct = {(books, tuple(steps)): source for source, books, steps in reversed(self.scenarios)}
        _Pickler(file := io.BytesIO()).dump(
            [(source, *scenario) for scenario, source in reversed(distinct.items())]
        )
        return file.getvalue()


class _Pickler(pickle.Pickler):
    def persistent_id(self, value):
        return value if type(value) is str and value.isidentifier() and value.islower() else None


def record(part):
    recorder = Recorder()
    with deciding_with(recorder):
        if part in TESTS:
            # The real Tryton is slow, and gives the kernel what the fake ledgers do.
            pytest.main(["-q", "-m", "not deep", "-k", "not tryton", f"tests/{part}"], [recorder])
        else:
            slices = cut(survey(SampleBooks().books, _DEFAULT))
            for seed in range(1, WALKS + 1):
                recorder.begin(f"walk {seed}")
                list(walk_at_random(slices, _DEFAULT, range(seed, seed + 1)))
    return recorder.pickled()


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_bytes(record(path.stem))
