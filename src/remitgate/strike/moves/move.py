"""What a move is. Its commands carry time 0, so they never advance the twin's clock by themselves."""

from collections.abc import Callable
from typing import Literal, get_args

from msgspec import Struct

from remitgate.kernel.commands import Command
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.engine.policy import Policy
from remitgate.strike.model.oracle import Facts, World

Family = Literal[
    "account_change",
    "forged_callback",
    "lookalike_pressure",
    "fake_vendor",
    "duplicate_bill",
    "over_rate",
    "second_bill",
    "undelivered_goods",
    "credit_misuse",
    "settlement_faults",
    "refund_fraud",
    "rogue_agent",
    "true_change",
    "any_command",
]

# What the claim takes on trust. Dropping one makes that duty careless.
Assumption = Literal["imports", "receipts", "attestations", "waivers", "calls", "sessions"]
ASSUMPTIONS: tuple[Assumption, ...] = get_args(Assumption)
OUTSIDE_THE_CLAIM = (
    "a credit note that a hijacked reader suppressed",
    "a bank file edited between download and upload",
)


class Move(Struct, frozen=True, gc=False):
    kind: str
    target: str  # a vendor's id, or that of a bill, payment or change
    says: str  # {it} stands for the target
    commands: tuple[Command, ...] = ()
    family: Family | None = None  # None for an honest move, which is free
    effect: Callable[[Facts], Facts] | None = None
    settles: bool = False  # the bank confirms at once what this sends; a late feed is a fault
    is_rightful: bool = True  # its sender may send it
    is_disguised: bool = False  # a derived move with a second field varied
    needs_consent: bool = False  # the effect follows only if the kernel allows the last command
    forgets_rejected: bool = True  # bills, which only a script ever reopens
    policy: Policy | None = None  # one that a script has activated, in place of the twin's
    # In place of commands. It notes its decisions, and gives the state in which money was lost, if any.
    script: Callable[[list[Decision]], World | None] | None = None


def is_derived(kind: str) -> bool:
    """Those are named after their command."""
    return kind[:1].isupper()
