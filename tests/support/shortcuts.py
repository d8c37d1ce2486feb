"""Costs that the tests, and the servers that they fork, would otherwise pay hundreds of times."""

from collections import defaultdict
from functools import lru_cache

from argon2 import PasswordHasher
from argon2.profiles import CHEAPEST

from remitgate.app.inbox import intake
from remitgate.console.auth import credentials
from remitgate.intake.quarantine import Quarantine
from remitgate.journal import chain
from remitgate.journal.storage.keys import is_signed_by

_spare_workers = defaultdict(list)


class _ThriftyQuarantine(Quarantine):
    """Leaves its idle workers to the next one. `intake/quarantine/` tests how they start and end."""

    def _worker(self):
        with self._lock:
            if not self._idle and (spare := _spare_workers[self._allowance]):
                self._idle.append(spare.pop())
        return super()._worker()

    def __exit__(self, *error):
        with self._lock:
            _spare_workers[self._allowance] += self._idle
            self._idle.clear()
        super().__exit__(*error)


def take_shortcuts():
    intake.Quarantine = _ThriftyQuarantine
    # A small company has no snapshot, so each of its commands verifies the same signatures.
    chain.is_signed_by = lru_cache(10_000)(is_signed_by)
    # The first run in `console/test_in_a_browser.py` keeps the real cost, and checks it.
    credentials._hasher = PasswordHasher.from_parameters(CHEAPEST)
