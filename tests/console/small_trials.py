"""For tests that only pass through a draft policy's trial. `settings/test_policy.py` makes the whole one."""

from remitgate.app.company import policy_changes, policy_drafts
from remitgate.console.pages.settings.policy import drafting
from remitgate.strike.model.slices import cut
from tests.support import forked


def serve_small_trials(*arguments):
    drafting.try_draft = _try_on_one_slice
    forked._run(*arguments)


def _try_on_one_slice(*arguments):
    policy_changes.every_slice = lambda surveyed: cut(surveyed)[:1]
    return policy_drafts.try_draft(*arguments)
