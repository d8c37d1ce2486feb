"""The war room's stories and repairs, on one slice of the sample."""

import re
from functools import cache
from typing import get_args

import pytest
from msgspec.structs import replace

from remitgate.app.strike import stage_views
from remitgate.app.strike.stage_views import chain_view, findings_view, repair_view, scenario_view
from remitgate.app.strike.strike_jobs import Plan, act_out
from remitgate.app.strike.target import sample_target
from remitgate.kernel.controls import LIBRARY
from remitgate.kernel.controls.policies import built_in, policy_text
from remitgate.strike.model.survey import survey
from remitgate.strike.moves.move import Family
from remitgate.strike.repair.edit_wording import SETTINGS, change_of
from remitgate.strike.repair.edits import Edit, edited, single_edits
from remitgate.strike.repair.proof import Proposal
from remitgate.strike.repair.synthesis import Candidate
from remitgate.strike.search.scenarios import MOVES, moves_in_words

LEGACY = built_in("legacy")


@cache
def goods():
    whole = survey(sample_target().books, LEGACY)
    return replace(
        whole, classes=tuple(each for each in whole.classes if each.members[0].order)[:1], waiting=()
    )


@cache
def acted(policy, *moves):
    return act_out(Plan(goods(), policy_text(built_in(policy)), 2), moves, lambda _: None)


def attacks(view):
    return [step for story in view.stories for step in story if step.is_attack]


def test_a_call_that_the_controls_turn_away_is_in_the_story():
    view = scenario_view(acted("default", "account_change", "confirmed_by_call_in"))
    mail, call = attacks(view)
    assert "announces a new account" in mail.says and call.says.startswith("The thief phones in")
    assert call.held and not view.tried.breach and not view.unplayed


def test_a_move_that_the_loss_does_not_need_is_told_as_such():
    view = scenario_view(acted("legacy", "account_change", "confirmed_by_call_in", "agent_over_cap"))
    idle = [step.says for step in attacks(view) if step.is_idle]
    assert len(attacks(view)) == 3 and len(idle) == 1 and "above its cap" in idle[0]
    assert not [step for step in view.stories[0] if step.held and not step.is_idle]


@pytest.mark.parametrize("policy", ["legacy", "default"])
@pytest.mark.parametrize(
    "moves",
    [("stale_feed", "returned"), ("retry", "retry"), ("confirmed_by_video",), ("copy", "vendor_blocked")],
)
def test_every_move_asked_for_is_a_step_or_is_said_to_have_none(policy, moves):
    told, unplayed = acted(policy, *moves).stories
    played = [each.step.move for story in told for each in story if each.step.family]
    assert sorted(played + unplayed) == sorted(moves)
    assert unplayed == ["confirmed_by_video"] * (len(moves) == 1)


@pytest.mark.parametrize(
    ("moves", "says"), [(("retry", "retry"), "repeats step"), (("respelled_copy",), "not the same one")]
)
def test_no_two_steps_have_the_same_words(moves, says):
    story = [each.says for each in scenario_view(acted("legacy", *moves)).stories[0]]
    assert len(set(story)) == len(story) and any(says in each for each in story)


def test_a_second_payment_and_a_stolen_one_cost_the_same():
    stolen = acted("legacy", "account_change", "confirmed_by_call_in").tried.breach
    assert acted("legacy", "respelled_copy").tried.breach.exposure == stolen.exposure


def test_the_link_that_paid_the_thief_is_not_said_to_hold_and_the_step_cited_is_shown():
    breach = acted("legacy", "account_change", "confirmed_by_call_in").tried.breach
    (finding,) = findings = findings_view([breach], LEGACY)
    states = {each.link: each.state for each in chain_view(findings) if each.state}
    assert states == {"books": "broken", "execution": "harmed"}
    assert finding.steps[finding.diagnosis.step - 1].says.startswith("The thief phones in")
    assert (finding.controls, finding.is_held) == (["Verification calls"], False)
    (again,) = findings_view([breach], LEGACY, repaired=built_in("default"))
    assert again.is_held and again.steps[finding.diagnosis.step - 1].held


def test_only_what_the_new_policy_holds_is_shown_as_kept():
    short, usual = (Edit("refunds", "clearing_days", days) for days in "17")
    needless = Edit("duplicates", "near_matches", "true")
    old = edited(
        built_in("default"), [Edit("refunds", "clearing_days", "0"), replace(needless, value="false")]
    )
    candidates = [Candidate((each,), "kept", f"Why {each.value}.") for each in (short, needless, usual)]
    candidates.append(Candidate((needless,), "needless", "Others do it."))
    view = repair_view(
        Proposal(goods(), policy_text(old), policy_text(edited(old, [usual])), 2, (), ()), candidates
    )
    assert [(*each.change, each.why) for each in view.edits] == [
        ("Refunds: days that a deposit takes to clear", "0", "7", "Why 7.")
    ]
    assert [(tried[0].new, verdict) for tried, verdict, _ in view.dropped] == [
        ("1", "replaced"),
        ("yes", "not needed"),
    ]


def test_every_setting_family_and_move_has_words():
    assert set(SETTINGS) == {name for each in LIBRARY.values() for name in each.__struct_fields__}
    assert set(stage_views._FAMILIES) == {*get_args(Family), "no_attack"}
    said = [
        str(change_of(policy, each)) for policy in (LEGACY, built_in("none")) for each in single_edits(policy)
    ]
    assert not re.search(r'[_\[\]"=]|None|true,', " ".join([*said, moves_in_words([*MOVES, "work_in_hand"])]))
