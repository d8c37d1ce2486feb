"""Findings: why a command was not simply allowed, and what would clear the way."""

from collections.abc import Iterable, Mapping
from typing import Literal

from remitgate.kernel.engine.record import Record
from remitgate.kernel.values.money import format_money

Effect = Literal["note", "hold", "escalate", "deny"]
Outcome = Literal["allow", "hold", "escalate", "deny"]


class Finding(Record, frozen=True):
    """Holds no prose, so it is safe to show to an agent and its wording can change between releases."""

    code: str
    effect: Effect
    cites: tuple[str, ...] = ()
    amount: int | None = None  # minor units; the reason's wording says what it measures
    waivable: bool = False
    until: int | None = None  # when time alone will clear it
    variant: str | None = None  # picks among the reason's wordings


class Reason:
    """A stable code with its wording. Calling it makes a finding."""

    def __init__(
        self,
        code: str,
        effect: Effect,
        says: str,
        remedy: str = "",
        *,
        waivable: bool = False,
        variants: Mapping[str, str] | None = None,
    ):
        if code in REASONS:
            raise ValueError(f"The code {code} is taken.")
        self.code = code
        self.effect = effect
        self.says = says
        self.remedy = remedy
        self.waivable = waivable
        self.variants = variants or {}
        REASONS[code] = self

    def __call__(
        self, *cites: str, amount: int | None = None, until: int | None = None, variant: str | None = None
    ) -> Finding:
        return Finding(self.code, self.effect, cites, amount, self.waivable, until, variant)


REASONS: dict[str, Reason] = {}


def in_words(finding: Finding, currency: str) -> str:
    if (reason := REASONS.get(finding.code)) is None:
        return finding.code
    says = reason.variants.get(finding.variant or "", reason.says)
    return says.format(*finding.cites, amount=format_money(finding.amount or 0, currency))


def blocking(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple([finding for finding in findings if finding.effect != "note"]) if findings else ()


def outcome_of(findings: tuple[Finding, ...]) -> Outcome:
    """The gravest effect: deny, then escalate, then hold."""
    outcome: Outcome = "allow"
    for finding in findings:
        if finding.effect == "deny":
            return "deny"
        if finding.effect != "note" and outcome != "escalate":
            outcome = finding.effect
    return outcome
