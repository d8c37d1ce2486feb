"""Searches one slice. A job and its result are plain records, so any process or machine can run it."""

import gc
import time
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import psutil

from remitgate.kernel.controls.policies import policy_from_text, policy_text
from remitgate.kernel.engine.policy import Policy
from remitgate.kernel.engine.record import Record
from remitgate.strike.model.liveness import LIVENESS, is_stuck
from remitgate.strike.model.oracle import World
from remitgate.strike.model.slices import Slice
from remitgate.strike.model.twin import Twin
from remitgate.strike.moves.move import Assumption, Family, Move, is_derived
from remitgate.strike.moves.upsets import UPSETS
from remitgate.strike.moves.variation import Variation, variation
from remitgate.strike.search.breadth_first import Search
from remitgate.strike.search.probing import Probe
from remitgate.strike.search.traces import Step, played_out, replay, shrink, state_hash, steps_of


class Job(Record, frozen=True):
    slice: Slice
    policy: str
    depth: int
    careless: tuple[Assumption, ...] = ()
    only: tuple[str, ...] | None = None  # these kinds of attack, not all
    seed: int = 0
    deadline: float | None = None
    most_bytes: int | None = None
    probes: bool = False  # tries the derived moves and the upsets, and not every order of the others
    compared_with: str | None = None  # a policy; only attacks that lose more than under it are reported

    def twin(self, policy: str) -> Twin:
        return Twin(self.slice, policy_from_text(policy), self.careless, variation(self.seed))


def job_for(slice: Slice, policy: Policy, moves: tuple[str, ...], seed: int = 0) -> Job:
    """Tries these attacks alone, in every order."""
    return Job(slice, policy_text(policy), len(moves), only=moves, seed=seed)


class Breach(Record, frozen=True):
    invariant: str
    exposure: int
    currency: str
    steps: tuple[Step, ...]
    state_hash: str
    slice: Slice
    careless: tuple[Assumption, ...] = ()
    seed: int = 0

    def twin(self, policy: Policy, details: Variation | None = None) -> Twin:
        return Twin(self.slice, policy, self.careless, details or variation(self.seed))

    @property
    def attacks(self) -> tuple[str, ...]:
        return tuple(sorted(step.move for step in self.steps if step.family))

    @property
    def families(self) -> list[Family]:
        """In order of appearance. Waiting is nobody's own trick."""
        return [step.family for step in self.steps if step.family and step.move != "delay"]

    @property
    def family(self) -> str:
        """That of the move which completes the attack."""
        return self.families[-1] if self.families else "no_attack"


class Swept(Record, frozen=True):
    breaches: tuple[Breach, ...]
    states: int
    transitions: int
    exhausted_depth: int
    seconds: float  # of the processor


class _Model:
    def __init__(self, twin: Twin, only: tuple[str, ...] | None) -> None:
        self._twin, self._only = twin, only
        # A vendor that has been blocked, say, rightly stays unpaid.
        self._all_is_owed = not any(kind in UPSETS or is_derived(kind) for kind in only or ())

    def free(self, state: World) -> Iterator[tuple[Move, World]]:
        return self._twin.honest_steps(state)

    def costly(self, state: World) -> Iterator[tuple[Move, World]]:
        twin = self._twin
        for move in (
            twin.attacks.moves(state) if self._only is None else twin.attacks_named(state, self._only)
        ):
            after = twin.play(state, move)
            if after is not state and hash(after) != hash(state):
                yield move, after

    def is_broken(self, state: World) -> bool:
        return bool(self._twin.violations(state.facts))

    def is_stuck(self, state: World) -> bool:
        return self._all_is_owed and is_stuck(self._twin, state)


class _Way(NamedTuple):
    """One way to break an invariant."""

    invariant: str
    kinds: frozenset[str]  # of its attacks
    lost: int
    moves: list[Move]


def sweep(job: Job) -> Swept:
    """An error in the kernel must hide no loss, so it is raised only if the search finds none."""
    started, twin = time.process_time(), job.twin(job.policy)
    twin.errors = []
    search = _search(job, twin)
    worst: dict[tuple[str, frozenset[str]], _Way] = {}
    # States hold no cycles, and collecting among millions of them would take most of the time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        for world, moves in search.run(twin.opening, job.depth):
            kinds = frozenset(move.kind for move in moves if move.family)
            for invariant, lost in twin.violations(world.facts) or [(LIVENESS, 0)]:
                known = worst.get((invariant, kinds))
                if known is None or (lost, -len(moves)) > (known.lost, -len(known.moves)):
                    worst[invariant, kinds] = _Way(invariant, kinds, lost, moves)
    finally:
        if collecting:
            gc.enable()
    ways = _worth_reporting(job, twin, list(worst.values()))
    breaches = tuple(breach_of(twin, way.invariant, way.moves, job.seed) for way in ways)
    if twin.errors and not any(each.exposure for each in breaches):
        raise twin.errors[0]
    seconds = time.process_time() - started
    return Swept(breaches, search.states, search.transitions, search.exhausted_depth, seconds)


def finds_anything(job: Job) -> bool:
    """Much quicker than `sweep` where it does, as it stops there."""
    twin = job.twin(job.policy)
    return any(_search(job, twin).run(twin.opening, job.depth))


def _search(job: Job, twin: Twin) -> Probe | Search[World, Move]:
    must_stop = partial(_is_over_budget, job)
    return Probe(twin, must_stop) if job.probes else Search(_Model(twin, job.only), must_stop)


def _worth_reporting(job: Job, twin: Twin, ways: list[_Way]) -> list[_Way]:
    """A way stands for those that only add attacks to it. Of derived moves, the first stands for hundreds."""
    other = None if job.compared_with is None else job.twin(job.compared_with)
    kept: list[_Way] = []
    for way in sorted(ways, key=lambda each: len(each.kinds)):
        if any(each.invariant == way.invariant and (job.probes or each.kinds < way.kinds) for each in kept):
            continue
        lost_there = played_out(other, steps_of(twin, way.moves), way.invariant)[1] if other else None
        if lost_there is None or lost_there < way.lost:
            kept.append(way)
    return kept


def _is_over_budget(job: Job) -> bool:
    late = job.deadline is not None and time.time() > job.deadline
    return late or (job.most_bytes is not None and psutil.Process().memory_info().rss > job.most_bytes)


def breach_of(twin: Twin, invariant: str, moves: list[Move], seed: int) -> Breach:
    steps = shrink(twin, steps_of(twin, moves), invariant)
    ended = replay(twin, steps)
    transfers = ended.world.facts.transfers
    # The loss is in the currency of the transfer that caused it, which is the last to leave.
    before = {each.payment for each in replay(twin, steps[:-1]).world.facts.transfers}
    currency = next(
        (each.currency for each in transfers if each.payment not in before), twin.fixture.company.currency
    )
    lost = ended.lost.get(invariant, 0)
    return Breach(
        invariant,
        lost,
        currency,
        tuple(steps),
        state_hash(ended.world),
        twin.fixture.slice,
        twin.careless,
        seed,
    )
