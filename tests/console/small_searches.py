"""Smaller searches, for tests that only pass through one. A job's process imports this module."""

from functools import partial

from remitgate.app.accounting import audit_bundle
from remitgate.app.company import policy_changes
from remitgate.console.web.jobs import Jobs
from remitgate.strike.model.slices import cut
from remitgate.strike.moves import scripts
from remitgate.strike.repair import proof, synthesis
from remitgate.strike.search import runners
from tests.strike.support import FEW_SCRIPTS
from tests.support import forked


def serve_small_searches(*arguments):
    start = Jobs.start
    Jobs.start = lambda jobs, work: start(jobs, partial(_made_small, work))
    forked._run(*arguments)


def _made_small(work, progress):
    """`settings/test_policy.py` makes a whole trial, and `test_audit.py` a whole bundle."""
    policy_changes.every_slice = lambda surveyed: cut(surveyed)[:1]
    audit_bundle._STRIKE_DEPTH = 1
    proof._WALKS, synthesis._WALKS = proof._WALKS[:40], synthesis._WALKS[:40]
    scripts.VARIANTS = FEW_SCRIPTS
    runners._usable_cores = lambda: 1
    return work(progress)
