"""A company's own mandate with limits for a payee, or an amount that needs no person, is searched too."""

import pytest

from remitgate.kernel.agents.records import Budget, PayeeBudget
from remitgate.kernel.controls.policies import policy_from_text
from remitgate.kernel.controls.requester.mandates import Mandates
from remitgate.strike.model.survey import survey
from tests.kernel.agents.test_mandates import issue
from tests.strike.support import DEFAULT, searched
from tests.support.office import Office

PAYEE = "an agent pays no payee more than its mandate allows that payee"
APPROVED = "what leaves was approved as it leaves, by enough people with the right"


@pytest.mark.parametrize(
    ("terms", "broken"),
    [({"payees": (PayeeBudget("V1", total=60_00),)}, PAYEE), ({"approval_above": 60_00}, APPROVED)],
)
def test_it_holds_and_a_kernel_that_forgets_it_is_caught(monkeypatch, terms, broken):
    office = Office()
    office.order("PO-1", ("Bolts", 10, 100))
    issue(office, Budget("EUR", 100_00, total=1000_00, **terms))
    surveyed = survey(office.books, DEFAULT)
    sound = searched(surveyed, depth=1)
    assert sound.breaches == ()
    policy_from_text.cache_clear()
    monkeypatch.setattr(Mandates, "_check_within_budget", lambda *_: ())
    assert {each.invariant for each in searched(surveyed, depth=1).breaches} == {broken}
