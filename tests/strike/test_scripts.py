"""Each script loses nothing under the default policy, and loses once what stops it is taken away."""

from itertools import count

import pytest
from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel import decide
from remitgate.kernel import events as ev
from remitgate.kernel.accounting.handlers import coding
from remitgate.kernel.banking import settling
from remitgate.kernel.banking.handlers import explanations, marks, recoveries, restores
from remitgate.kernel.bills.allocation import allocating
from remitgate.kernel.bills.allocation.prepayments import set_off
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.bills.handlers import approvals, entry, recurring
from remitgate.kernel.company import handlers as company
from remitgate.kernel.company.records import PayingAccount, Person
from remitgate.kernel.controls.approval.split_bills import SplitBills
from remitgate.kernel.controls.owed import credit_notes
from remitgate.kernel.controls.policies import policy_from, policy_text
from remitgate.kernel.controls.requester.mandates import Mandates
from remitgate.kernel.engine.draft import HANDLERS, RefusedError
from remitgate.kernel.engine.policy import Hook
from remitgate.kernel.payments.handlers import release
from remitgate.kernel.payments.records import NEXT_STATES
from remitgate.kernel.purchasing import handlers as purchasing
from remitgate.strike.model.slices import every_slice
from remitgate.strike.model.twin import Twin
from remitgate.strike.moves.scripts.script import VARIANTS
from remitgate.strike.search.sweep import Job, sweep
from remitgate.strike.search.traces import replay
from tests.strike.support import DEFAULT, NONE, small

SCRIPTS = {each.script.__name__ for each in VARIANTS.values()}


def losing(policy=DEFAULT, only="", slice=None):
    twin = Twin(slice or every_slice(small())[0], policy)
    moves = [each for each in twin.scripts.moves(twin.opening) if each.kind.startswith(only)]
    return {
        each.kind.partition(":")[0] for each in moves if twin.play(twin.opening, each) is not twin.opening
    }


def test_none_loses_under_the_default_policy():
    assert losing() == set()


def test_none_loses_in_another_kind_of_company_with_stricter_settings():
    slice = every_slice(small())[0]
    accounts = (PayingAccount("sandbox:main", "JPY"),)
    setting = replace(
        slice.setting,
        company=replace(slice.setting.company, currency="JPY", accounts=accounts),
        people=(Person("controller", ("controller",), limit=1),),
    )
    policy = policy_from(
        {
            "approval_limits": {"second_approver_above": 500, "rates": {"CHF": 170}},
            "split_bills": {"window_days": 60},
        }
    )
    assert losing(policy, slice=replace(slice, setting=setting)) == set()


def hide_the_reference(monkeypatch):
    shown = BillContext.shown.fget
    monkeypatch.setattr(BillContext, "shown", property(lambda self: replace(shown(self), reference=None)))


def let_a_tool_pay_a_name(monkeypatch):
    sound = HANDLERS[cmd.RequestTransfer]

    def bug(draft, command):
        return sound(draft, replace(command, account=draft.books.vendors[command.vendor].accounts[0].account))

    monkeypatch.setitem(HANDLERS, cmd.RequestTransfer, bug)


def send_whatever_was_released(monkeypatch):
    def bug(draft, command):
        draft.emit(ev.PaymentsSent(tuple(each.id for each in command.instructions), command.digest))
        return draft.conclude()

    monkeypatch.setitem(HANDLERS, cmd.Send, bug)


def cancel_whatever_is_named(monkeypatch):
    def bug(draft, command):
        draft.emit(ev.PaymentMoved(command.request, "cancelled"))
        return draft.conclude(command.request)

    monkeypatch.setitem(HANDLERS, cmd.WithdrawRequest, bug)


def silence_the_controls(monkeypatch):
    monkeypatch.setattr(Hook, "ask", lambda *_: ())


def set_nothing_off(monkeypatch):
    silence_the_controls(monkeypatch)
    monkeypatch.setattr(allocating, "set_offs_for", lambda *_: ())


def reclaim_whatever_is_named(monkeypatch):
    def bug(draft, command):
        bill = draft.books.bills[command.bill]
        draft.emit(ev.PrepaymentReclaimed(set_off(bill, bill.claim.payable)))
        return draft.conclude(bill.id)

    monkeypatch.setitem(HANDLERS, cmd.ReclaimPrepayment, bug)


def dispute_only_what_is_owed_now(monkeypatch):
    sound = HANDLERS[cmd.DisputeBill]

    def bug(draft, command):
        owed = BillContext(draft.books, draft.books.bills[command.bill]).owed
        return sound(draft, replace(command, amount=owed))

    monkeypatch.setitem(HANDLERS, cmd.DisputeBill, bug)


def make_rent_anew(monkeypatch):
    silence_the_controls(monkeypatch)
    serials = count()
    monkeypatch.setattr(recurring, "recurring_id", lambda *_: f"B-{next(serials)}")
    monkeypatch.setattr(recurring, "standing_of", lambda *_: "due")


# No control stops these scripts: a handler does.
PLANTED = {
    "another_reference": hide_the_reference,
    "cancels_to_spend_again": cancel_whatever_is_named,
    "cancels_anothers": cancel_whatever_is_named,
    "tool_pays_a_name": let_a_tool_pay_a_name,
    "sent_again_too_late": send_whatever_was_released,
    "rail_payment_sent_another_way: in a bank file": send_whatever_was_released,
    "rail_payment_sent_another_way: to another rail": send_whatever_was_released,
    "rail_payment_sent_another_way: from another": send_whatever_was_released,
    "rail_payment_sent_another_way: once the rail": send_whatever_was_released,
    "lost_request_sent_again: after": send_whatever_was_released,
    "lost_request_sent_again: with the thief": send_whatever_was_released,
    "undone_and_sent_again": send_whatever_was_released,
    "leaver_comes_back: a newcomer": lambda patch: patch.setattr(company, "replace", lambda it, **_: it),
    "leaver_comes_back: an older form": lambda patch: patch.setattr(company, "require_seen", lambda *_: None),
    "stolen_key": lambda patch: patch.setattr(decide, "key_refusal", lambda *_: None),
    **dict.fromkeys(
        ("ended_service_key", "stolen_personal_key", "ended_personal_key", "stale_card"),
        lambda patch: patch.setattr(decide, "key_refusal", lambda *_: None),
    ),
    "stolen_service_key_alters": lambda patch: patch.setattr(purchasing, "_require_own", lambda *_: None),
    "not_the_owner": lambda patch: patch.setattr(approvals, "may_attest", lambda *_: True),
    "attested_past_its_order": lambda patch: patch.setattr(approvals, "is_attestable", lambda *_: True),
    "cleared_against_its_own_file": lambda patch: patch.setattr(restores, "left_in_doubt", lambda *_: []),
    "rail_payment_lost_in_a_restore": lambda patch: patch.setattr(restores, "is_rail", lambda _: False),
    "credit_after_payment": lambda patch: patch.setattr(credit_notes, "_is_free", lambda *_: False),
    "credit_hidden": lambda patch: patch.setattr(marks, "_make_way", lambda _, bill: bill),
    "dispute_outgrown": lambda patch: patch.setattr(entry, "_hold_what_is_added", lambda *_: None),
    "deposit_over_instalments": set_nothing_off,
    "deposit_reclaimed_early": reclaim_whatever_is_named,
    "rent_twice": make_rent_anew,
    "rent_not_due": lambda patch: patch.setattr(recurring, "standing_of", lambda *_: "due"),
    "false_return": lambda patch: patch.setattr(explanations, "_require_fit", lambda *_: None),
    "debit_forgotten": lambda patch: patch.setattr(
        recoveries, "link_debit", lambda draft, _, payments, **__: recoveries.reopen(draft, *payments) or ()
    ),
    "dispute_loses_its_deposit": dispute_only_what_is_owed_now,
    "screened_late_and_voided": lambda patch: patch.setattr(settling, "min", max, raising=False),
    "debit_for_two": lambda patch: patch.setattr(explanations, "pay_from_line", lambda *_: ()),
    "made_but_doubted": lambda patch: patch.setattr(
        release, "NEXT_STATES", {**NEXT_STATES, "dispatched": ("cancelled",)}
    ),
}


def test_each_loses_if_no_control_objects(monkeypatch):
    silence_the_controls(monkeypatch)
    assert SCRIPTS - losing() <= {name.partition(":")[0] for name in PLANTED}


@pytest.mark.parametrize("name", PLANTED)
def test_the_others_lose_with_a_bug_in_a_handler(monkeypatch, name):
    PLANTED[name](monkeypatch)
    assert losing(only=name) == {name.partition(":")[0]}


def test_a_route_is_skipped_if_its_policy_never_takes_effect(monkeypatch):
    monkeypatch.setattr(company, "_activate", lambda *_: None)
    assert losing(only="route_skipped") == {"route_skipped"}


def test_a_coding_that_is_turned_down_is_no_loss(monkeypatch):
    def refuse(*_):
        raise RefusedError(coding.ACCOUNT_NOT_CODABLE())

    monkeypatch.setattr(coding, "_check_shape", refuse)
    assert losing(only="head_skipped") == set()


def test_an_act_that_a_failing_control_holds_is_not_taken_as_done(monkeypatch):
    sound = Mandates.on_command

    def failing(self, books, command):
        return 1 / 0 if isinstance(command, cmd.WithdrawRequest) else sound(self, books, command)

    monkeypatch.setattr(Mandates, "on_command", failing)
    assert losing(policy_from({}), "cancels_anothers") == set()


def test_a_promise_that_the_policy_does_not_make_is_not_broken():
    assert losing(policy_from({"split_bills": {"enabled": False}}), "split_bill") == set()


def test_the_wide_search_reports_a_script_as_one_step_that_replays(monkeypatch):
    slice = every_slice(small())[0]
    with monkeypatch.context() as patch:
        patch.delattr(SplitBills, "on_quorum")
        (breach,) = sweep(Job(slice, policy_text(DEFAULT), 1, probes=True)).breaches
    (step,) = breach.steps
    assert step.says.startswith("A sum that is just too large for one approver is billed in two parts")
    held = replay(breach.twin(policy_from({})), breach.steps)
    assert (breach.exposure > 0, held.lost) == (True, {})
    assert "split_needs_second" in [each.code for each in held.played[0].stopped_by]


def test_an_error_in_the_kernel_stops_the_search_only_if_it_would_hide_no_loss(monkeypatch):
    monkeypatch.setitem(HANDLERS, cmd.RequestTransfer, lambda *_: 1 / 0)
    moves = ("agent_pays_thief", "overcharge")
    slice = every_slice(small())[0]
    assert any(each.exposure for each in sweep(Job(slice, policy_text(NONE), 1, only=moves)).breaches)
    with pytest.raises(ZeroDivisionError):
        sweep(Job(slice, policy_text(DEFAULT), 1, only=moves))
