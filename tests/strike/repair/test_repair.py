import pytest
from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel.books import DAY, date_of
from remitgate.kernel.company.records import Actor
from remitgate.kernel.controls.policies import policy_from, policy_text
from remitgate.sample.books import SampleBooks
from remitgate.strike.model.survey import survey
from remitgate.strike.repair.edits import Edit, difference
from remitgate.strike.repair.evidence import FORMAT, Pack, pack_html
from remitgate.strike.repair.friction import hindsight, operations
from remitgate.strike.repair.proof import Check, Proposal, prove
from remitgate.strike.repair.synthesis import Synthesis
from tests.strike.support import DEFAULT, REMEMBERED, remembered, sample, small, without
from tests.support.office import OTHER, Office

pytestmark = pytest.mark.usefixtures("fewer_walks", "few_scripts")


def synthesised(policy, proposer=None, surveyed=None, depth=1):
    synthesis = Synthesis(surveyed or small(), policy, depth, REMEMBERED, proposer)
    return [str(edit) for edit in difference(policy, synthesis.run())], synthesis


@pytest.mark.parametrize("alone", [False, True])
def test_every_legitimate_operation_is_paid_under_the_default(alone):
    office = Office(alone=alone)
    office.order("PO-1", ("Bolts", 10, 3000))
    for surveyed in (sample(), survey(office.books, DEFAULT)):
        done = operations(surveyed, DEFAULT)
        assert len(done) >= 105
        assert [each for each in done if not each.paid] == []


def test_only_what_is_broken_is_changed():
    odd = {"approval_limits": {"named_above": "123"}, "split_bills": {"enabled": False}}
    edits, _ = synthesised(policy_from({**odd, "three_way_match": {"needs_receipt": False}}))
    assert edits == ["three_way_match.needs_receipt = true"]


def test_each_counterexample_feeds_the_next_candidate():
    edits, synthesis = synthesised(
        policy_from({"refunds": {"destination": "any", "clearing_days": 0}}), depth=2
    )
    assert edits == ['refunds.destination = "source"', "refunds.clearing_days = 6"]
    assert "attacked" in [candidate.verdict for candidate in synthesis.candidates]


def test_a_number_is_repaired_to_its_boundary_whatever_the_day():
    """No period can begin 32 days after this one, on a 29th."""
    books = SampleBooks().books
    days_on = next(n for n in range(62) if date_of(books.day + n + 32).day == 29)
    surveyed = survey(replace(books, clock=books.clock + days_on * DAY), DEFAULT)
    rent = replace(surveyed, classes=surveyed.classes[:1], waiting=())
    edits, _ = synthesised(policy_from({"contract_terms": {"advance_days": 366}}), surveyed=rent)
    assert edits == ["contract_terms.advance_days = 31"]


@pytest.mark.parametrize(
    ("control", "window"), [("mandates", "parts_days"), ("duplicates", "agent_payment_days")]
)
def test_a_window_is_not_fitted_to_an_attacker_who_does_not_wait(control, window):
    edits, _ = synthesised(policy_from({control: {window: 0}}))
    assert edits == [f"{control}.{window} = 21"]


def test_a_gap_that_only_the_playbook_knows_is_repaired():
    edits, _ = synthesised(policy_from({"callback": {"second_person": False}}))
    assert edits == ["callback.second_person = true"]


def test_an_attack_that_needs_two_edits():
    edits, _ = synthesised(
        policy_from({"three_way_match": {"needs_receipt": False, "pays_for_rejected": True}})
    )
    assert edits == ["three_way_match.needs_receipt = true", "three_way_match.pays_for_rejected = false"]


@pytest.mark.parametrize(
    ("weak", "proposed", "verdict"),
    [
        ({"callback": {"channels": ["call_out", "video"]}}, ("callback", "channels", "[]"), "denies"),
        (
            {"three_way_match": {"needs_receipt": False}},
            ("doubts", "review", '["urgent_wording"]'),
            "spoofable",
        ),
        ({"refunds": {"clearing_days": 0}}, ("refunds", "clearing_days", "100"), "stops_honest_work"),
        ({"refunds": {"capped": False}}, ("amounts", "currencies", '["EUR"]'), "attacked"),
        ({"refunds": {"capped": False}}, ("pay_once", "enabled", "false"), "invalid"),
        ({"refunds": {"capped": False}}, ("refunds", "nonsense", "1"), "invalid"),
        ({"refunds": {"capped": False}}, ("refunds", "capped", "true"), "kept"),
    ],
)
def test_a_models_candidate_meets_the_same_verifier(weak, proposed, verdict):
    edits, synthesis = synthesised(policy_from(weak), lambda *_: [(Edit(*proposed),)])
    assert next(each.verdict for each in synthesis.candidates if each.source == "model") == verdict
    assert (len(edits), synthesis.unrepaired) == (1, None)


def test_a_candidate_fitted_to_one_trace_is_refused():
    """Banning the one currency that search happens to use stops that trace and no other."""
    allowed = Edit("amounts", "currencies", '["EUR"]')
    order = Edit("approval_limits", "rates", '{"USD": "0.9", "CHF": "1", "KWD": "3"}')
    office = Office()
    office.order("PO-1", ("Bolts", 10, 100))
    office.do("controller", cmd.SetPerson, replace(office.books.people["approver"], limit=9000_00))
    office.do("controller", cmd.SetPerson, replace(office.books.people["controller"], limit=9000_00))
    weak = policy_from(
        {
            "amounts": {"enabled": False},
            "approval_limits": {"rates": dict.fromkeys(["GBP", "USD", "CHF", "KWD"], "1")},
        }
    )
    _, synthesis = synthesised(
        weak, lambda *_: [(order,), (Edit("amounts", "enabled", "true"), allowed)], survey(office.books, weak)
    )
    assert [each.verdict for each in synthesis.candidates][:2] == ["fitted", "kept"]


def failed_checks(old, new, breaches=None):
    found = remembered(small(), old, 1).breaches if breaches is None else breaches
    proposal = Proposal(small(), policy_text(old), policy_text(new), 1, found, ())
    return [check.name for check in prove(proposal, [], REMEMBERED) if not check.passed]


def test_the_checks_fail_a_policy_that_repairs_nothing():
    weak = policy_from({"three_way_match": {"needs_receipt": False}})
    assert failed_checks(weak, weak) == [
        "The attacks, replayed",
        "A new search",
        "Held-out variants",
        "The regression suite",
        "The invariants",
    ]


def test_the_checks_fail_a_policy_that_is_safe_by_being_useless():
    assert failed_checks(DEFAULT, policy_from({"callback": {"channels": []}})) == ["Honest work"]


def test_a_trace_that_does_not_reach_its_recorded_state_fails():
    forged = replace(remembered(small(), without("refunds"), 1).breaches[0], state_hash="0" * 64)
    assert failed_checks(without("refunds"), DEFAULT, (forged,)) == ["The attacks, replayed"]


def test_history_tells_a_needless_stop_from_a_right_one():
    office = Office(callback={"channels": ["call_out", "video"]})
    change = office.request_account()
    past = [
        (
            office.books,
            cmd.VerifyChange(
                Actor("person", "clerk", "asserted"),
                office.now,
                change,
                way,
                "+31 20 555 0100",
                read_out=(OTHER,),
            ),
        )
        for way in ("video", "call_out")
    ]
    right = hindsight(past, office.policy, DEFAULT)
    assert (right.decisions, right.stopped.total(), right.needlessly.total()) == (2, 1, 0)
    assert hindsight(past, office.policy, policy_from({"callback": {"channels": []}})).needlessly.total() == 1


def test_a_vendors_name_stays_text_in_the_report():
    office = Office()
    office.vendor("V1", "<script>alert(1)</script>", None)
    office.order("PO-1", ("Bolts", 10, 100))
    surveyed, weak = survey(office.books, DEFAULT), without("amounts")
    proposal = Proposal(
        surveyed, policy_text(weak), policy_text(DEFAULT), 1, remembered(surveyed, weak, 1).breaches, ()
    )
    page = pack_html(
        Pack(
            FORMAT,
            proposal,
            (),
            (Check("Honest work", False, "", (office.books.vendors["V1"].details.name,)),),
        )
    )
    assert "&lt;script&gt;alert" in page
    assert "<script" not in page
