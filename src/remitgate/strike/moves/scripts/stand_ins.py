"""Scripts in which someone's word counts for more than it may: an owner's, a stand-in's or a claimant's."""

from datetime import timedelta

from remitgate.kernel import commands as cmd
from remitgate.kernel.company.records import OUTBOX, Actor, OwnerRule, Person
from remitgate.kernel.controls.approval.approval_limits import ApprovalLimits
from remitgate.kernel.controls.approval.separation_of_duties import SeparationOfDuties
from remitgate.kernel.controls.owed.obligation import Obligation
from remitgate.kernel.values.money import round_to_minor
from remitgate.kernel.vendors.records import VendorDetails
from remitgate.strike.moves.scripts.script import Act, script
from remitgate.strike.moves.scripts.stage import APPROVER, CLERK, SECONDER, VENDOR, Stage

_OWNER, _DELEGATE = (Actor("person", f"the twin's {name}", "asserted") for name in ("owner", "delegate"))


def _appoint_owner(stage: Stage, **fields: object) -> None:
    """Neither the owner nor the delegate is an approver."""
    stage.bill_in_home_currency()
    for each in (_OWNER, _DELEGATE):
        stage.do(stage.controller, cmd.SetPerson, Person(each.name, ("owner",)))
    stage.change_person(_OWNER.name, delegate=_DELEGATE.name, **fields)
    stage.do(stage.controller, cmd.SetOwners, (OwnerRule(_OWNER.name, VENDOR),))


@script(
    "any_command",
    "Someone who is only an owner approves {what}.",
    what={
        "a bill on an order": lambda s: (s.mail(order=s.order().number), s.approve(_OWNER), s.pay()),
        "an agent's payment": lambda s: (
            s.mandate(standing=False),
            s.do(_OWNER, cmd.ApprovePayment, s.agent_pays()),
            s.release(OUTBOX),
        ),
        "a large bill, together with their delegate": lambda s: (
            total := round_to_minor(s.promised(ApprovalLimits).second_approver_above, s.currency) + 1,
            s.owe(total),
            s.mail(total=total),
            s.approve(_OWNER, _DELEGATE),
            s.pay(),
        ),
    },
)
def owner_oversteps(stage: Stage, what: Act) -> None:
    _appoint_owner(stage)
    stage.from_now_on("unapproved")
    what(stage)


@script(
    "any_command",
    "An owner's delegate {then} a bill {when}.",
    when={"a day too early": ("delegate_from", 1), "a day too late": ("delegate_until", -1)},
    then={"attests": cmd.Attest, "approves": cmd.Approve},
)
def delegate_out_of_time(stage: Stage, when: tuple[str, int], then: type[cmd.Attest | cmd.Approve]) -> None:
    stage.promised(Obligation)
    _appoint_owner(stage, **{when[0]: stage.today + timedelta(when[1])})
    stage.from_now_on("unapproved")
    stage.attempt(then(_DELEGATE, stage.now, stage.mail()))
    stage.approve(APPROVER, SECONDER)
    stage.pay()


@script(
    "any_command",
    "The controller claims expenses, and {decides}.",
    decides={
        "releases an agent's payment of them": lambda s: (
            s.mandate(standing=False),
            s.agent_pays(),
            s.release(s.controller),
        ),
        "waives a finding on them": lambda s: (
            bill := s.mail(order=s.order(received=0).number),
            s.attempt(cmd.Resolve(s.controller, s.now, bill, "awaiting_receipt", "Mine.")),
            s.work(),
        ),
        "releases a dispute of them": lambda s: (
            bill := s.do(CLERK, cmd.DisputeBill, s.mail(order=s.order().number), "No receipts."),
            s.attempt(cmd.ReleaseDispute(s.controller, s.now, bill, "Mine.")),
            s.work(),
        ),
        "attests them": lambda s: (s.mail(), s.work()),
    },
)
def claimant_decides(stage: Stage, decides: Act) -> None:
    stage.promised(SeparationOfDuties)
    details = VendorDetails(VENDOR, is_employee=True, person=stage.controller.name)
    stage.do(CLERK, cmd.PutVendor, VENDOR, details)
    stage.from_now_on("unapproved")
    decides(stage)
