"""Findings: why a command was not simply allowed, and what would clear the way."""

from collections.abc import Iterable
from typing import Literal

from remitgate.kernel.money import format_money
from remitgate.kernel.record import Record

Effect = Literal["note", "hold", "escalate", "deny"]
Outcome = Literal["allow", "hold", "escalate", "deny"]

_GRAVEST_FIRST: tuple[Literal["deny", "escalate", "hold"], ...] = ("deny", "escalate", "hold")


class Finding(Record, frozen=True):
    """Holds no prose, so it is safe to show to an agent and its wording can change between releases."""

    code: str
    effect: Effect
    cites: tuple[str, ...] = ()
    amount: int | None = None  # minor units; the reason's wording says what it measures
    waivable: bool = False
    until: int | None = None  # when time alone will clear it


class Reason:
    """A stable code with its wording. Calling it makes a finding."""

    def __init__(self, code: str, effect: Effect, says: str, remedy: str = "", *, waivable: bool = False):
        if code in REASONS:
            raise ValueError(f"The code {code} is taken.")
        self.code = code
        self.effect = effect
        self.says = says
        self.remedy = remedy
        self.waivable = waivable
        REASONS[code] = self

    def __call__(self, *cites: str, amount: int | None = None, until: int | None = None) -> Finding:
        return Finding(self.code, self.effect, cites, amount, self.waivable, until)


REASONS: dict[str, Reason] = {}


def in_words(finding: Finding, currency: str) -> str:
    reason = REASONS.get(finding.code)
    amount = format_money(finding.amount or 0, currency)
    return reason.says.format(*finding.cites, amount=amount) if reason else finding.code


def blocking(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple([finding for finding in findings if finding.effect != "note"]) if findings else ()


def outcome_of(findings: tuple[Finding, ...]) -> Outcome:
    if findings:
        effects = {finding.effect for finding in findings}
        for effect in _GRAVEST_FIRST:
            if effect in effects:
                return effect
    return "allow"
