"""Scripts: attacks that need circumstances which a slice lacks, or more moves than a search can reach."""

from contextlib import suppress
from functools import partial

from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.engine.policy import Policy
from remitgate.strike.model.fixture import Fixture
from remitgate.strike.model.invariants import violations
from remitgate.strike.model.oracle import World
from remitgate.strike.moves.move import Move
from remitgate.strike.moves.scripts import (  # noqa: F401 (they register themselves)
    agents,
    approvals,
    credits,
    disputes,
    doubts,
    keys,
    obligations,
    payees,
    prepayments,
    rails,
    recurring,
    refunds,
    repeats,
    routes,
    sessions,
    stand_ins,
    statements,
    tolerances,
)
from remitgate.strike.moves.scripts.script import VARIANTS
from remitgate.strike.moves.scripts.stage import EndedError, Play, Stage, Style


class Scripts:
    """Each variant is one move from the opening state. One that loses nothing leaves that state as it was."""

    def __init__(self, fixture: Fixture, policy: Policy, play: Play) -> None:
        self._fixture, self._stage = fixture, partial(Stage, fixture, policy, play)
        self._set_up: dict[Style, World] = {}

    def moves(self, world: World) -> list[Move]:
        return [
            Move(kind, "", each.says, family=each.family, script=partial(self._played, kind))
            for kind, each in (VARIANTS.items() if world == self._fixture.opening else ())
        ]

    def _played(self, kind: str, decisions: list[Decision]) -> World | None:
        variant = VARIANTS[kind]
        stage = self._stage(variant.style, kind)
        with suppress(EndedError):
            if variant.style not in self._set_up:
                stage.set_up()
                self._set_up[variant.style] = stage.world
            stage.world, stage.decisions = self._set_up[variant.style], decisions
            variant.script(stage, **variant.choices)
        return stage.world if violations(self._fixture.truth, stage.world.facts) else None
