from itertools import permutations

import pytest

from remitgate.kernel.engine.findings import Finding, outcome_of


@pytest.mark.parametrize(
    ("effects", "outcome"),
    [
        ((), "allow"),
        (("note",), "allow"),
        (("note", "hold"), "hold"),
        (("note", "hold", "escalate"), "escalate"),
        (("note", "hold", "escalate", "deny"), "deny"),
    ],
)
def test_the_gravest_finding_decides_wherever_it_stands(effects, outcome):
    for order in permutations(effects):
        assert outcome_of(tuple(Finding("some_code", effect) for effect in order)) == outcome
