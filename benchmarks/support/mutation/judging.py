"""Judges each mutant in forks of one process, which has run every search and scenario on the unmutated code.

`decide` is pure. So a search or scenario is run on a mutant only if one of its decisions reaches the mutated
statement and then comes out differently. Otherwise it would repeat itself exactly.
"""

import gc
import os
import pickle
import resource
import signal
import warnings
from importlib import import_module
from multiprocessing import get_context

import pytest

from benchmarks.support.mutation import gated, patching, searching, witness
from benchmarks.support.mutation.listening import deciding_with
from benchmarks.support.mutation.sampling import GATE
from remitgate.kernel.decide import decide
from remitgate.strike.search.sweep import sweep

_GATE_TESTS = ("tests/app/payments/test_gate.py", "tests/checker/test_evidence.py")
# Of the processor, for one search or scenario. The longest takes about five.
_MOST_SECONDS = 20
_MOST_SECONDS_IN_ALL = 90  # for all the scenarios, or all the searches, which take about 30
_MOST_BYTES = 8 << 30
_JUDGES = []  # in a worker, the one that it inherited


class Judge:
    def __init__(self, mutants, recorded):
        gc.disable()
        warnings.simplefilter("ignore", SyntaxWarning)
        self._mutants, self._recorded, self._decisions = mutants, recorded, {}
        self._scenarios, self._jobs = witness.scenarios_in(recorded), searching.jobs()
        patching.watch({*map(patching.statement_of, mutants)} - {None})
        self._rightful = []
        for place, scenario in enumerate(self._scenarios):
            with deciding_with(self._noting("scenario", place)):
                self._rightful.append(list(witness.played(scenario)))
        for place, job in enumerate(self._jobs):
            with deciding_with(self._noting("search", place)):
                if sweep(job).breaches:
                    raise SystemExit(
                        "Strike finds a fault in the code as it stands, so no mutant can be judged."
                    )

    def verdicts(self):
        """In order, from all cores. The workers inherit the judge, which is too large to send."""
        with get_context("fork").Pool(initializer=_JUDGES.append, initargs=(self._verdict,)) as pool:
            yield from pool.imap(_verdict_on, self._mutants)

    def _verdict(self, mutant):
        shown = _in_a_fork(self._shown, mutant)
        found, *traces = _in_a_fork(self._struck, mutant, shown) or ("crash",)
        return {"shown": shown, "strike": found, "traces": traces}

    def _noting(self, kind, place):
        def noting(books, policy, command):
            patching.REACHED.clear()
            decision = decide(books, policy, command)
            for statement in patching.REACHED:
                by_place = self._decisions.setdefault((kind, statement), {})
                by_place.setdefault(place, []).append((books, policy, command, decision))
            return decision

        return noting

    def _changed(self, kind, mutant, count):
        """Of the first `count`."""
        for place, decisions in self._decisions.get((kind, patching.statement_of(mutant)), {}).items():
            _allow_time()
            if place < count and any(_differs(*each) for each in decisions):
                yield place

    def _shown(self, mutant):
        """Which scenario shows a wrong instruction, if any does."""
        if mutant.file == GATE:
            patching.import_afresh_with(mutant)
            return "the gate's tests fail" if pytest.main(["-qx", *_GATE_TESTS]) else None
        if _install(mutant):
            scenarios, places = self._scenarios, self._changed("scenario", mutant, len(self._scenarios))
        else:
            scenarios = _current(witness).scenarios_in(self._recorded)
            places = _each_in_its_time(len(scenarios))
        wrong_grant = _current(witness).wrong_grant
        return next(
            filter(None, (wrong_grant(scenarios[each], self._rightful[each]) for each in places)), None
        )

    def _struck(self, mutant, shown):
        """What Strike finds, and then what becomes of each losing trace with the checker on."""
        is_patched = _install(mutant)
        jobs, found = _current(searching).jobs(), "nothing"
        is_alike = is_patched and jobs == self._jobs
        # Stopping early on a mutant that no scenario shows to be wrong can only lower the rates.
        count = sum(bool(shown) or each.depth == 1 for each in jobs)
        for place in self._changed("search", mutant, count) if is_alike else range(count):
            _allow_time()
            breaches = import_module(sweep.__module__).sweep(jobs[place]).breaches
            if losses := [each for each in breaches if each.exposure]:
                note = " (the default policy is another)" * (jobs[0].policy != self._jobs[0].policy)
                return "loss", *[(outcome, why + note) for outcome, why in map(_through_the_gate, losses)]
            found = "unpaid" if breaches else found
            if breaches and not shown:
                break
        return (found,)


def _verdict_on(mutant):
    return _JUDGES[0](mutant)


def _through_the_gate(breach):
    _allow_time()
    try:
        return _current(gated).outcome(breach)
    except Exception as error:
        return "untried", f"{breach.attacks} {error!r}"


def _install(mutant):
    """False if everything has to be imported again."""
    if is_in_function := patching.statement_of(mutant) is not None:
        patching.replace_functions(mutant.path, mutant.source)
    else:
        patching.import_afresh_with(mutant)
    return is_in_function


def _current(module):
    return import_module(module.__name__)


def _differs(books, policy, command, before):
    try:
        now = decide(books, policy, command)
    except Exception:
        return True
    return any(
        getattr(now, each) != getattr(before, each) for each in ("outcome", "findings", "events", "subject")
    )


def _each_in_its_time(count):
    for place in range(count):
        _allow_time()
        yield place


def _allow_time():
    """The signal ends the process."""
    signal.setitimer(signal.ITIMER_PROF, _MOST_SECONDS)


def _in_a_fork(function, *arguments):
    """None if it raises an error or runs out of time or memory."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            resource.setrlimit(resource.RLIMIT_AS, (_MOST_BYTES, _MOST_BYTES))
            resource.setrlimit(resource.RLIMIT_CPU, (_MOST_SECONDS_IN_ALL, _MOST_SECONDS_IN_ALL))
            _allow_time()
            os.write(writing, pickle.dumps(function(*arguments)))
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(answer) if answer else None
