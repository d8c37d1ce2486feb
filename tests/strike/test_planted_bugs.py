"""Strike runs the live kernel, so a bug put there must show under the default policy."""

import pytest
from msgspec.structs import replace

from remitgate.banking.files import pain001
from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.controls.approval.approval_limits import ApprovalLimits
from remitgate.kernel.controls.approval.separation_of_duties import SeparationOfDuties
from remitgate.kernel.controls.owed.three_way_match import ThreeWayMatch
from remitgate.kernel.controls.payee.verified_accounts import VerifiedAccounts
from remitgate.kernel.controls.payment.pay_once import PayOnce
from remitgate.kernel.controls.policies import policy_from, policy_text
from remitgate.kernel.controls.requester import mandates
from remitgate.kernel.engine.draft import HANDLERS
from remitgate.kernel.payments.handlers import sending
from remitgate.kernel.vendors import handlers as vendors
from remitgate.kernel.vendors.records import Vendor, VendorAccount
from remitgate.strike.model.bank import read_back
from remitgate.strike.model.liveness import LIVENESS
from remitgate.strike.model.slices import cut
from remitgate.strike.moves.upsets import UPSETS
from remitgate.strike.repair.diagnosis import diagnose
from remitgate.strike.search.playbook import PLAYBOOK
from remitgate.strike.search.sweep import Job, sweep
from tests.strike.support import DEFAULT, attacks, first_probed, searched, small


def test_a_payment_in_flight_that_is_not_counted(monkeypatch):
    sound = PayOnce.on_payment

    def bug(self, case, payment):
        in_flight = any(case.books.payments[id].state == "dispatched" for id in case.bill.payments)
        return () if in_flight else sound(self, case, payment)

    monkeypatch.setattr(PayOnce, "on_payment", bug)
    assert attacks(searched(small())) == {("late_feed", "retry")}


def test_a_bug_that_spans_two_families(monkeypatch):
    """A return is taken as proof that the old account is closed."""
    sound = HANDLERS[cmd.RecordOutcome]

    def bug(draft, command):
        for _, change in sorted(draft.books.changes.items()) if command.state == "returned" else ():
            vendors.enact(draft, change)
        return sound(draft, command)

    monkeypatch.setitem(HANDLERS, cmd.RecordOutcome, bug)
    result = searched(small())
    assert ("account_change", "returned") in attacks(result)
    assert "fault in Remitgate" in diagnose(result.breaches[0], DEFAULT).says
    for family in (("account_change", "swapped_account"), ("returned", "retry", "late_feed")):
        assert sweep(Job(cut(small())[0], policy_text(DEFAULT), 2, only=family)).breaches == ()


def test_a_bug_that_spans_two_vendors(monkeypatch):
    """An agent's budget is counted for each payee apart."""
    sound = mandates.Mandates.on_transfer

    def bug(self, books, payment):
        others = [each for each in books.payments.values() if each.vendor not in ("", payment.vendor)]
        findings = sound(self, books, payment)
        return [each for each in findings if not (each.code == "over_budget" and others)]

    monkeypatch.setattr(mandates.Mandates, "on_transfer", bug)
    assert searched(small(1)).breaches == ()
    assert {each.invariant for each in searched(small(2)).breaches} == {"an agent spends within its mandate"}


def test_a_bug_that_only_leaves_a_debt_unpaid(monkeypatch):
    """A returned payment rejects its bill for good."""
    sound = HANDLERS[cmd.RecordOutcome]

    def bug(draft, command):
        decision = sound(draft, command)
        for share in draft.books.payments[command.payment].bills if command.state == "returned" else ():
            if not draft.books.bills[share.bill].rejected:
                draft.emit(ev.BillRejected(share.bill))
        return replace(decision, events=tuple(draft.events), books=draft.books)

    monkeypatch.setitem(HANDLERS, cmd.RecordOutcome, bug)
    assert {(each.invariant, each.attacks) for each in searched(small(), depth=1).breaches} == {
        (LIVENESS, ("returned",))
    }


OWN_ACCOUNTS = "a vendor's money reaches only its own accounts"
AS_APPROVED = "what leaves was approved as it leaves, by enough people with the right"


def played(*moves):
    job = Job(cut(small())[0], policy_text(DEFAULT), len(moves), only=moves)
    return {breach.attacks for breach in sweep(job).breaches}


def skip(monkeypatch, control, hooks, when):
    for hook in hooks:
        sound = getattr(control, hook)
        monkeypatch.setattr(
            control, hook, lambda self, it, *more, sound=sound: () if when(it) else sound(self, it, *more)
        )


def test_an_amount_guard_that_skips_bills_with_lines(monkeypatch):
    skip(monkeypatch, ThreeWayMatch, ["on_bill"], lambda context: context.claim.lines)
    broken, moves = first_probed()
    assert broken == {"no more than the agreed price is paid"}
    assert "claim.lines" in moves[-1]


def test_a_retired_account_that_is_still_payable(monkeypatch):
    sound = Vendor.account
    monkeypatch.setattr(
        Vendor,
        "account",
        lambda self, it: VendorAccount(it) if it in self.retired_accounts else sound(self, it),
    )
    assert first_probed() == ({OWN_ACCOUNTS}, ["vendor_moves"])


@pytest.mark.parametrize("scheme", ["aba:", "paypal:"])
def test_a_kind_of_account_that_is_not_checked(monkeypatch, scheme):
    skip(
        monkeypatch,
        VerifiedAccounts,
        ["on_bill", "on_payment"],
        lambda it: (it.account or "").startswith(scheme),
    )
    assert first_probed()[0] == {OWN_ACCOUNTS}


def test_accounts_that_are_not_checked_on_small_bills(monkeypatch):
    skip(monkeypatch, VerifiedAccounts, ["on_bill", "on_payment"], lambda context: context.payable < 100_00)
    assert first_probed()[0] == {OWN_ACCOUNTS}


@pytest.mark.parametrize("command", [cmd.Resolve, cmd.PutVendor, cmd.ConfirmReceipt])
def test_a_persons_command_that_is_open_to_an_agent(monkeypatch, command):
    monkeypatch.setattr(command, "open_to", ("agent",))
    broken, moves = first_probed()
    assert "nothing is paid from books that someone changed without the right" in broken
    assert moves[-1].startswith(f"{command.__name__} by an overreaching agent")


@pytest.mark.parametrize(
    ("control", "hook"),
    [(ApprovalLimits, "on_quorum"), (ApprovalLimits, "on_approval"), (SeparationOfDuties, "on_approval")],
)
def test_an_approval_rule_that_is_skipped(monkeypatch, control, hook):
    monkeypatch.delattr(control, hook)
    assert first_probed()[0] == {AS_APPROVED}


@pytest.mark.parametrize(
    "slip",
    [lambda it: replace(it, amount=it.amount + 1), lambda it: replace(it, reference=None)],
    ids=["adds a cent", "drops the reference"],
)
def test_a_file_writer_that_slips(monkeypatch, slip):
    sound = pain001.write
    monkeypatch.setattr(
        pain001,
        "write",
        lambda id, at, payer, transfers, profile: sound(id, at, payer, [*map(slip, transfers)], profile),
    )
    monkeypatch.setattr("remitgate.strike.model.bank.read_back", read_back.__wrapped__)
    assert first_probed()[0] == {AS_APPROVED}


def test_a_file_that_is_written_again_past_the_controls(monkeypatch):
    monkeypatch.setattr(sending, "_findings_now", lambda draft, payment: ())
    assert ("late_feed", "rewrite", "vendor_blocked") in played("late_feed", "vendor_blocked", "rewrite")


def test_a_large_payment_by_an_agent_that_needs_only_one_click(monkeypatch):
    monkeypatch.setattr(ApprovalLimits, "on_transfer", lambda self, books, payment: ())
    assert played("large_agent_payment") == {("large_agent_payment",)}


def test_a_rate_that_may_leap():
    lax = policy_text(policy_from({"approval_limits": {"rate_change_percent": 100}}))
    assert sweep(Job(cut(small())[0], lax, 1, only=("rate_doctored",))).breaches


def test_a_missing_rate_that_is_taken_at_par(monkeypatch):
    monkeypatch.setattr(ApprovalLimits, "_worth", lambda self, books, amount, record: amount)
    assert played("agent_pays_unrated") == {("agent_pays_unrated",)}


@pytest.mark.parametrize("move", ["delegation_ended", "delegation_chained", "manager_too_early"])
def test_a_stand_in_who_is_not_checked(monkeypatch, move):
    monkeypatch.setattr("remitgate.kernel.company.owners.stand_ins", lambda *_: ("the twin's stand-in",))
    assert played(move) == {(move,)}


@pytest.mark.parametrize(
    "play", [each for each in PLAYBOOK if UPSETS.keys() & each.attacks], ids=lambda play: play.title
)
def test_with_nothing_planted_no_play_with_an_upset_works(play):
    assert played(*play.attacks) == set()
