from collections.abc import Iterable
from decimal import Decimal

from remitgate.kernel.bills import Approval
from remitgate.kernel.case import Case
from remitgate.kernel.findings import Finding, Reason
from remitgate.kernel.guard import Control, Policy
from remitgate.kernel.money import round_to_minor, to_decimal

OVER_LIMIT = Reason(
    "over_limit",
    "deny",
    "The bill is above this approver's limit. So is any bill in a currency that has no rate in the policy.",
    "Have someone with a higher limit approve it.",
)
APPROVER_GONE = Reason(
    "approver_gone", "deny", "The approver is not active in this company.", "Have someone else approve it."
)
SECOND_APPROVER_NEEDED = Reason(
    "second_approver_needed",
    "escalate",
    "A bill of this size needs two approvers, and has one.",
    "Have a second person approve it.",
)


class ApprovalLimits(Control, frozen=True):
    """Each approver has a limit, and a large bill needs two of them."""

    name = "approval_limits"
    link = "approval"

    second_approver_above: Decimal = Decimal(25_000)
    named_above: Decimal = Decimal(10_000)  # larger bills are never approved in bulk
    rates: dict[str, Decimal] = {}  # noqa: RUF012 (msgspec copies it) What a foreign unit is worth at home

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(rate.is_finite() and 0 < rate < 10**9 for rate in self.rates.values()):
            raise ValueError("`rates` must be positive numbers")

    def on_approval(self, case: Case, approval: Approval) -> Iterable[Finding]:
        person = case.books.people.get(approval.by)
        if person is None or not person.active:
            return (APPROVER_GONE(approval.by),)
        return (OVER_LIMIT(person.name),) if self.exceeds_limit(case, approval.by, case.payable) else ()

    def on_quorum(self, case: Case, policy: Policy) -> Iterable[Finding]:
        return (SECOND_APPROVER_NEEDED(case.bill.id),) if self.lacks_second(case, case.payable) else ()

    def is_routine(self, case: Case) -> bool:
        return not self._exceeds(case, case.payable, self.named_above)

    def exceeds_limit(self, case: Case, name: str, amount: int) -> bool:
        person = case.books.people.get(name)
        if person is None or person.limit is None:
            return False
        return self._exceeds(case, amount, to_decimal(person.limit, case.books.company.currency))

    def lacks_second(self, case: Case, amount: int) -> bool:
        approvals = case.bill.approvals
        alone = len(approvals) == 1 and not approvals[0].sole
        return alone and self._exceeds(case, amount, self.second_approver_above)

    def _exceeds(self, case: Case, amount: int, threshold: Decimal) -> bool:
        currency = case.claim.currency
        if currency == case.books.company.currency:
            return amount > round_to_minor(threshold, currency)
        rate = self.rates.get(currency)
        return rate is None or to_decimal(amount, currency) * rate > threshold
