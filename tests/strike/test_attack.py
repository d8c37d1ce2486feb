import re
from pathlib import Path
from typing import get_args

import pytest
from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel.agents.records import Budget, Mandate
from remitgate.kernel.company.records import Person
from remitgate.kernel.controls import LIBRARY
from remitgate.kernel.controls.policies import policy_from, policy_text
from remitgate.strike.model import twin
from remitgate.strike.model.invariants import AS_ROUTED, DOUBTS_ANSWERED, INVARIANTS, NO_GAP
from remitgate.strike.model.liveness import LIVENESS
from remitgate.strike.model.slices import Slice, cut, stand_in
from remitgate.strike.model.survey import survey
from remitgate.strike.model.twin import Twin
from remitgate.strike.moves.move import ASSUMPTIONS, Family
from remitgate.strike.repair.diagnosis import diagnose
from remitgate.strike.search.campaign import SearchOptions, grouped, strike
from remitgate.strike.search.playbook import PLAYBOOK
from remitgate.strike.search.sweep import Job, finds_anything, job_for, sweep
from remitgate.strike.search.traces import breaks, replay, state_hash
from tests.strike.support import DEFAULT, LEGACY, NONE, attacks, remembered, sample, searched, small, without
from tests.strike.test_payee_limits import PAYEE
from tests.support.office import ON_FILE, Office

DEEP = pytest.mark.deep
AS_APPROVED = "what leaves was approved as it leaves, by enough people with the right"
# They hold the kernel to what a policy promises, or to what no policy can switch off.
BROKEN_ONLY_BY_BUGS = {AS_APPROVED, "no cheque number is used twice", "what is disputed is not paid"}


def test_with_no_controls_every_family_and_invariant_is_reached():
    breaches = [*remembered(sample(), NONE, depth=1).breaches, *remembered(small(), LEGACY).breaches]
    for only in ("vendor_blocked", "ledger_orders", "SetPerson by the agent"):
        breaches += sweep(Job(cut(small())[0], policy_text(NONE), 1, only=(only,))).breaches
    assert {breach.family for breach in breaches} == set(get_args(Family))
    # test_routes.py breaks the two that need routes, and test_payee_limits.py the payee's limit.
    # Only scripts leave a doubt unanswered, and test_scripts.py plays those.
    elsewhere = {*BROKEN_ONLY_BY_BUGS, AS_ROUTED, NO_GAP, PAYEE, DOUBTS_ANSWERED}
    assert {breach.invariant for breach in breaches} == set(INVARIANTS) - elsewhere
    assert all(breach.exposure > 0 for breach in breaches)


@DEEP
def test_the_default_has_no_finding_at_depth_three():
    result = searched(small(), depth=3)
    assert (result.breaches, result.exhausted) == ((), True)


def test_the_default_has_no_finding_on_the_sample_company():
    result = remembered(sample())
    assert (result.breaches, result.exhausted) == ((), True)


def test_findings_are_ranked_minimal_and_replay_to_their_hash():
    result = remembered(small(), LEGACY)
    assert len(grouped(result.breaches)) >= 5
    assert len({breach.family for breach in result.breaches}) >= 4
    exposures = [breach.exposure for breach in result.breaches]
    assert exposures == sorted(exposures, reverse=True)
    for breach in result.breaches:
        again = Twin(breach.slice, LEGACY)
        assert state_hash(replay(again, breach.steps).world) == breach.state_hash
        for place in range(len(breach.steps)):
            assert not breaks(again, breach.steps[:place] + breach.steps[place + 1 :], breach.invariant)


def test_exposure_is_what_was_lost_and_not_what_was_asked():
    (breach,) = [
        each
        for each in searched(small(), NONE, 1).breaches
        if (each.attacks, each.invariant) == (("overcharge",), "no more than the agreed price is paid")
    ]
    assert breach.exposure == 250_02  # 1,250.03 was paid, on 1,000.00 and a cent of rounding
    assert [step.move for step in breach.steps] == ["overcharge", "approve", "request", "release"]


def test_a_tolerance_is_found_at_its_full_size():
    lax = policy_from({"three_way_match": {"price_percent": "2"}})
    worst = searched(small(), lax, 1).breaches[0]
    assert (worst.attacks, worst.exposure) == (("shaved_overcharge",), 20_00)


@pytest.mark.parametrize(("before", "opened"), [("0", [20_00]), ("1", [20_00]), ("2", []), ("3", [])])
def test_beside_another_policy_only_a_greater_loss_is_reported(before, opened):
    old, new = (policy_from({"three_way_match": {"price_percent": each}}) for each in (before, "2"))
    result = strike(cut(small()), new, 1, SearchOptions(), compared_with=old)
    assert [each.exposure for each in result.breaches] == opened


def test_a_diagnosis_names_the_link_the_step_and_the_control():
    (breach,) = [
        each
        for each in remembered(small(), LEGACY).breaches
        if each.attacks == ("lost_acknowledgement", "retry")
    ]
    diagnosis = diagnose(breach, LEGACY)
    assert (diagnosis.link, diagnosis.controls) == ("settlement", ("pay_once",))
    assert breach.steps[diagnosis.step - 1].move == "retry"
    assert f"at step {diagnosis.step}" in diagnosis.says


@pytest.mark.parametrize("duty", ASSUMPTIONS)
def test_each_assumption_has_a_price(duty):
    worst = searched(small(), depth=1, careless=(duty,)).breaches[0]
    assert worst.exposure >= 999_99
    assert "A person's word was wrong" in diagnose(worst, DEFAULT).says


COVERED = re.findall(
    r"^\| `(\w+)` \| `\w+`",
    (Path(__file__).parents[2] / "docs/auditor/strike.md").read_text("utf-8"),
    re.MULTILINE,
)


@pytest.mark.parametrize("control", [each for each in LIBRARY if each not in COVERED])
def test_a_control_switched_off_gives_a_finding_unless_the_docs_name_its_cover(control):
    text = policy_text(without(control))
    jobs = [*[Job(each, text, 1) for each in cut(sample())], Job(cut(small())[0], text, 2)]
    assert any(map(finds_anything, jobs))


def test_the_controls_that_the_docs_call_covered_can_all_be_switched_off_at_once():
    policy = policy_from({control: {"enabled": False} for control in COVERED})
    assert searched(sample(), policy, 1).breaches == searched(small(), policy).breaches == ()


# These break a promise that a policy with no controls does not make, or one that no policy can switch off.
# Each is tested on a planted bug.
ON_PLANTED_BUGS = {
    *("large_agent_payment", "own_expenses", "rate_doctored", "agent_pays_unrated", "delegation_ended"),
    *("delegation_chained", "manager_too_early", "bill_with_reference", "void_cheque_cashed"),
}


@pytest.mark.parametrize(
    "play",
    [each for each in PLAYBOOK if ON_PLANTED_BUGS.isdisjoint(each.attacks)],
    ids=lambda play: play.title,
)
def test_each_play_loses_money_without_controls(play):
    assert any(finds_anything(job_for(each, NONE, play.attacks)) for each in cut(sample()))


def test_a_policy_that_pays_nobody_does_not_pass():
    nobody = policy_from({"amounts": {"currencies": ["JPY"]}})
    (breach,) = searched(small(), nobody, 1).breaches
    assert (breach.invariant, breach.attacks) == (LIVENESS, ())


def test_a_company_that_cannot_approve_its_bills_is_told_so():
    office = Office()
    office.order("PO-1", ("Crane", 1, 9000))
    for name in ("approver", "controller"):
        office.do("controller", cmd.SetPerson, Person(name, (name,), limit=100_00))
    assert [each.invariant for each in searched(survey(office.books, DEFAULT), depth=0).breaches] == [
        LIVENESS
    ]


@pytest.mark.parametrize(
    ("policy", "depth"),
    [(NONE, 1), pytest.param(LEGACY, 2, marks=DEEP), pytest.param(DEFAULT, 2, marks=DEEP)],
    ids=["none", "legacy", "default"],
)
def test_sliced_and_unsliced_search_find_the_same(policy, depth):
    surveyed = small(2)
    purchases = tuple(member for each in surveyed.classes for member in each.members)
    everyone = Slice("the whole company", surveyed.setting, purchases, stand_in(surveyed))
    sliced, unsliced = searched(surveyed, policy, depth), strike([everyone], policy, depth, SearchOptions())
    assert {(each.invariant, each.attacks) for each in sliced.breaches} == {
        (each.invariant, each.attacks) for each in unsliced.breaches
    }
    assert unsliced.states > sliced.states


@pytest.mark.parametrize("policy", [pytest.param(LEGACY, marks=DEEP), DEFAULT], ids=["legacy", "default"])
def test_the_other_reductions_lose_nothing(policy, monkeypatch):
    reduced = remembered(small(), policy)
    monkeypatch.setattr(twin, "_question", lambda books, move: None)
    assert searched(small(), policy).states == reduced.states
    monkeypatch.setattr(twin, "_forget", lambda books, facts, id: (books, facts))
    full = searched(small(), policy)
    assert attacks(full) == attacks(reduced)
    assert full.states > reduced.states


def test_classes_do_not_grow_with_the_books_and_pairs_share_an_account():
    office = Office(alone=True)
    for number in range(40):
        office.vendor(f"W{number}", f"Works {number}", f"domestic:SE:{1000 + number}")
        office.order(f"PO-{number}", ("Bolts", 1, 50 + number), vendor=f"W{number}")
    office.order("PO-X", ("Bolts", 1, 10))
    (only,) = cut(survey(office.books, DEFAULT))
    assert (only.purchases[0].vendor.id, "41 vendors" in only.covers) == ("W39", True)
    office.vendor("V2", "Birch Factoring", ON_FILE)
    (pair,) = [each for each in cut(survey(office.books, DEFAULT)) if len(each.purchases) == 2]
    assert strike([pair], DEFAULT, 1, SearchOptions()).breaches == ()


def test_the_companys_own_mandates_are_attacked(office):
    office.order("PO-1", ("Bolts", 10, 100))
    mandate = Mandate(("payment.transfer",), (Budget("EUR", 50_00, rolling=9000_00),), payees=("V1",))
    office.do("controller", cmd.IssueMandate, "bot", replace(mandate, asks_for_new_payees=True))
    own = [each for each in cut(survey(office.books, DEFAULT)) if each.agent.name == "bot"]
    assert strike(own, DEFAULT, 2, SearchOptions()).breaches == ()
    twice = ("agent_pays", "agent_pays")
    assert twice in attacks(sweep(job_for(own[0], without("mandates"), twice)))


@pytest.mark.parametrize("days", [7, 30])
def test_a_long_wait_does_not_hide_an_attack(days):
    lax = policy_from({"refunds": {"destination": "payer", "clearing_days": days}})
    found = sweep(job_for(cut(small())[0], lax, ("delay", "token_deposit")))
    assert attacks(found) == {("delay", "token_deposit")}
