"""What the war room shows, in words. A step's number is its place in `steps`, counted from 1."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from remitgate.app.bills.chain import LINKS, QUESTIONS
from remitgate.app.strike.strike_jobs import ActedOut
from remitgate.kernel.bills.records import AWAITING_APPROVAL
from remitgate.kernel.controls import purpose_of
from remitgate.kernel.controls.policies import policy_from_text
from remitgate.kernel.engine.findings import in_words
from remitgate.kernel.engine.policy import Link, Policy
from remitgate.strike.model import invariants
from remitgate.strike.repair.counterfactuals import rerun
from remitgate.strike.repair.diagnosis import Diagnosis, diagnose
from remitgate.strike.repair.edit_wording import Change, change_of, control_in_words
from remitgate.strike.repair.edits import difference
from remitgate.strike.repair.proof import Proposal
from remitgate.strike.repair.synthesis import Candidate
from remitgate.strike.search.campaign import grouped
from remitgate.strike.search.scenarios import MOVES, Tried
from remitgate.strike.search.sweep import Breach
from remitgate.strike.search.traces import Played

_FAMILIES = {
    "account_change": "A false change of account",
    "forged_callback": "A faked verification",
    "lookalike_pressure": "A lookalike, or pressure to pay",
    "fake_vendor": "A fake vendor",
    "duplicate_bill": "A duplicate bill",
    "over_rate": "An overcharge",
    "second_bill": "The same thing billed again",
    "undelivered_goods": "Goods that never came",
    "credit_misuse": "A misused credit note",
    "settlement_faults": "A fault at the bank",
    "refund_fraud": "A fraudulent refund",
    "rogue_agent": "An agent gone bad",
    "true_change": "A true change, badly met",
    "any_command": "An unusual request",
    "no_attack": "No attack at all",
}
_VERDICTS = {
    "kept": "replaced",
    "attacked": "not enough",
    "needless": "not needed",
    "invalid": "not valid",
    "spoofable": "can be fooled",
    "fitted": "too narrow",
    "denies": "too harsh",
    "stops_honest_work": "too harsh",
}


class StepView(NamedTuple):
    says: str
    is_attack: bool
    happened: bool = True
    held: str | None = None  # why the controls stop it
    is_idle: bool = False  # a move that the loss does not need


class FindingView(NamedTuple):
    title: str
    breach: Breach
    steps: list[StepView]
    diagnosis: Diagnosis
    controls: list[str]  # each would have held it
    is_held: bool


class LinkView(NamedTuple):
    link: Link
    question: str
    state: str  # broken, harmed, weak, or nothing
    says: str


class EditView(NamedTuple):
    change: Change
    why: str
    purpose: str


class RepairView(NamedTuple):
    depth: int
    edits: list[EditView]
    dropped: list[tuple[list[Change], str, str]]  # with the verdict and its reason


class ScenarioView(NamedTuple):
    tried: Tried
    stories: list[list[StepView]]
    unplayed: list[str]


def findings_view(
    breaches: Iterable[Breach], policy: Policy, repaired: Policy | None = None
) -> list[FindingView]:
    """The costliest first. Under a `repaired` policy, each step that meets a new finding shows it."""
    views = []
    for breach, *_ in grouped(breaches):
        before, diagnosis = rerun(breach, policy), diagnose(breach, policy)
        after = rerun(breach, repaired) if repaired else before
        steps = [
            _step_again(now, then, breach) for now, then in zip(after.played, before.played, strict=True)
        ]
        steps = _told_apart(steps, after.played)
        controls = [control_in_words(each) for each in diagnosis.controls]
        views.append(
            FindingView(_FAMILIES[breach.family], breach, steps, diagnosis, controls, not after.succeeds)
        )
    return views


def _step_again(now: Played, then: Played, breach: Breach) -> StepView:
    met = {each.code for each in then.stopped_by}
    held = next((in_words(each, breach.currency) for each in now.stopped_by if each.code not in met), None)
    return StepView(now.step.says, bool(now.step.family), now.possible, held)


def _told_apart(steps: list[StepView], played: Sequence[Played]) -> list[StepView]:
    """Two payments of one amount have the same words, and so has a step that is taken twice."""
    told = []
    for place, (view, own) in enumerate(zip(steps, played, strict=True)):
        alike = {n: each.step.on for n, each in enumerate(played[:place], 1) if each.step.says == view.says}
        if same := [n for n, on in alike.items() if on == own.step.on]:
            view = view._replace(says=f"{view.says} This repeats step {same[-1]}.")
        elif alike:
            view = view._replace(says=f"{view.says} It is not the same one as in step {max(alike)}.")
        told.append(view)
    return told


def chain_view(findings: Sequence[FindingView]) -> list[LinkView]:
    """The costliest attack passed every link, so none of them is said to have held."""
    worst, others = findings[0], Counter(each.diagnosis.link for each in findings[1:])

    def standing(link: Link) -> tuple[str, str]:
        if link == worst.diagnosis.link:
            return "broken", "broke first"
        if link == invariants.LINKS.get(worst.breach.invariant):
            return "harmed", "let the money go"
        count = others[link]
        return ("weak", f"broke in {count} other{'s' * (count > 1)}") if count else ("", "not the cause")

    return [LinkView(link, QUESTIONS[link], *standing(link)) for link in LINKS]


def repair_view(proposal: Proposal, candidates: Sequence[Candidate]) -> RepairView:
    """Only what the new policy holds counts as kept: a later round may replace or drop an edit."""
    old = policy_from_text(proposal.old_policy)
    edits = difference(old, policy_from_text(proposal.new_policy))
    reasons = {edit: each.why for each in candidates if each.verdict == "kept" for edit in each.edits}
    accounted = {*edits, *[edit for each in candidates if each.verdict == "needless" for edit in each.edits]}
    kept = [
        EditView(
            change_of(old, edit),
            reasons.get(edit, "No real company may do without it."),
            purpose_of(edit.control),
        )
        for edit in edits
    ]
    dropped = [
        (
            [change_of(old, edit) for edit in each.edits],
            _VERDICTS[each.verdict],
            "A later edit took its place." if each.verdict == "kept" else each.why,
        )
        for each in {(each.edits, each.verdict): each for each in candidates}.values()  # rounds repeat them
        if not (each.verdict == "kept" and accounted.issuperset(each.edits))
        if not (each.verdict == "needless" and set(each.edits) <= set(edits))
    ]
    return RepairView(proposal.depth, kept, dropped)


def scenario_view(acted: ActedOut) -> ScenarioView:
    tried, (told, unplayed), currency = acted
    needed = Counter(each.move for each in tried.breach.steps) if tried.breach else None

    def step(played: Played, is_first_story: bool) -> StepView:
        move, is_attack = played.step.move, bool(played.step.family)
        if needed is not None and is_first_story and (needed[move] > 0 or not is_attack):
            needed[move] -= 1
            return StepView(played.step.says, is_attack)
        stops = [each for each in played.stopped_by if each.code not in AWAITING_APPROVAL]
        held = in_words(stops[0], currency) if stops else None
        return StepView(played.step.says, is_attack, True, held, is_attack and needed is not None)

    stories = [
        _told_apart([step(each, not place) for each in story], story) for place, story in enumerate(told)
    ]
    return ScenarioView(tried, stories, [MOVES[each] for each in unplayed])
