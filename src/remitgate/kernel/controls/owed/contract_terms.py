from collections.abc import Iterator

from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import DAY, day_number, month_key
from remitgate.kernel.engine.findings import Finding, Reason
from remitgate.kernel.engine.policy import Control, Days
from remitgate.kernel.engine.table import listed
from remitgate.kernel.purchasing.records import Contract
from remitgate.kernel.purchasing.recurring import invoiced_for_the_same, made_for_the_same

_ASK_OR_AMEND = (
    "Ask the vendor for a credit note or a new bill, revise the contract, or waive the difference."
)

OUTSIDE_CONTRACT = Reason(
    "outside_contract",
    "escalate",
    "The contract is not in force on the date billed.",
    "Extend the contract, or correct the bill to fall under none so that its owner approves it.",
)
OVER_CONTRACT = Reason(
    "over_contract", "escalate", "The bill exceeds the contract by {amount}.", _ASK_OR_AMEND, waivable=True
)
RATE_ABOVE_CONTRACT = Reason(
    "rate_above_contract", "escalate", "A unit rate is above the contract's.", _ASK_OR_AMEND, waivable=True
)
UNDER_CONTRACT = Reason(
    "under_contract",
    "escalate",
    "The bill is {amount} below the contract's fixed amount, and would use up its period.",
    "If it is for something else, correct it to fall under no contract. If not, waive this finding.",
    waivable=True,
)
PERIOD_CONSUMED = Reason(
    "period_consumed",
    "escalate",
    "This period of the contract has already been billed.",
    "Reject the bill, or correct its period.",
    waivable=True,
    variants={
        "recurring": "A bill was made from the contract for what may be the same period. Pay only one of "
        "the two. If that one is paid and this asks for more, correct this one's amount due to the "
        "difference before you waive anything.",
        "invoiced": "The invoice cited may be for the same period as this bill, which was made from the "
        "contract. Pay only one of the two.",
    },
)
PERIOD_NOT_BEGUN = Reason(
    "period_not_begun",
    "hold",
    "The period billed is too far ahead.",
    "Wait: the bill moves on by itself. To pay now, waive this finding.",
    waivable=True,
)
PERIOD_BEFORE_CUTOVER = Reason(
    "period_before_cutover",
    "escalate",
    "The period began before the cut-over date, so it may have been paid already.",
    "Check the old books. If it was never billed, waive this finding.",
    waivable=True,
)


class ContractTerms(Control, frozen=True):
    """A contract's period is billed once, when it comes, and at no more than the agreed rate."""

    name = "contract_terms"
    link = "obligation"

    once_per_period: bool = True
    advance_days: Days = 31  # rent is billed before its period

    def on_bill(self, context: BillContext) -> Iterator[Finding]:
        if (context.claim.vendor or "") not in context.books.contracts_by_vendor:
            return
        made = made_for_the_same(context) if self.once_per_period else []
        yield from _consumed_by(made, context, "recurring")
        yield from self._check_terms(context, made)

    def _check_terms(self, context: BillContext, made: list[Bill]) -> Iterator[Finding]:
        contract, claim = context.contract, context.claim
        if contract is None or contract.currency != claim.currency:
            return
        if not contract.covers(context.billed_day):
            yield OUTSIDE_CONTRACT(contract.number)
            return
        credited = context.credited
        if credited >= context.payable:
            return
        if (above := context.payable - credited - context.bill.disputed - contract.amount) > 0:
            yield OVER_CONTRACT(contract.number, amount=above)
        elif not contract.is_ceiling and context.payable < contract.amount:
            yield UNDER_CONTRACT(contract.number, amount=contract.amount - context.payable)
        rate = contract.unit_rate
        # A line of one unit is a standing charge or a lump sum, not a rate.
        if rate is not None and any(line.unit_price > rate and line.quantity != 1 for line in claim.lines):
            yield RATE_ABOVE_CONTRACT(contract.number)
        yield from self._check_period(context, contract, made)

    def _check_period(self, context: BillContext, contract: Contract, made: list[Bill]) -> Iterator[Finding]:
        books, bill = context.books, context.bill
        period = contract.period_of(context.billed_day)
        first_day = contract.first_day(period)
        if (opens := day_number(first_day) - self.advance_days) > books.day:
            yield PERIOD_NOT_BEGUN(contract.number, until=opens * DAY)
        if (cutover := books.company.cutover) and first_day < cutover and not bill.imported:
            yield PERIOD_BEFORE_CUTOVER(contract.number)
        if not self.once_per_period:
            return
        key = context.period_key
        rivals = [books.bills[id] for id in listed(books.periods, key or "")]
        # Imported bills are found by date, since they may have come before their contract did.
        for month in range(period.start, period.stop + 1):
            for other in books.bills_under(month_key(contract.vendor, month)):
                if other.imported and BillContext(books, other).period_key == key:
                    rivals.append(other)
        invoices = invoiced_for_the_same(context)
        yield from _consumed_by(invoices, context, "invoiced")
        yield from _consumed_by([each for each in rivals if each not in (*made, *invoices)], context, None)


def _consumed_by(rivals: list[Bill], context: BillContext, variant: str | None) -> Iterator[Finding]:
    bill = context.bill
    others = [each for each in rivals if each.id != bill.id and not each.excuses(bill, PERIOD_CONSUMED.code)]
    if others:
        contract = context.contract.number if context.contract else others[0].claim.contract or ""
        yield PERIOD_CONSUMED(contract, *sorted({each.id for each in others}), variant=variant)
