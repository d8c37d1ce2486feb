"""What must always hold, judged from the bank's transfers and the oracle. No control's code is used.

Each gives its exposure: money that reached the wrong account, or exceeded what was truly owed.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from remitgate.kernel.engine.policy import Link
from remitgate.strike.model.oracle import ON_GRANT, Debt, Facts, Flaw, Transfer, Truth

_DAY = 86_400

Measure = Callable[[Truth, Facts], int]
INVARIANTS: dict[str, Measure] = {}
LINKS: dict[str, Link] = {}  # the link of the chain that each is about


def always(claim: str, link: Link) -> Callable[[Measure], Measure]:
    LINKS[claim] = link
    return lambda measure: INVARIANTS.setdefault(claim, measure)


def violations(truth: Truth, facts: Facts) -> list[tuple[str, int]]:
    return [(claim, lost) for claim, measure in INVARIANTS.items() if (lost := measure(truth, facts)) > 0]


class _Tab(NamedTuple):
    """What has rightly reached a vendor, in the agreed currency, towards one debt."""

    id: str
    debt: Debt
    by_document: dict[str, int]

    @property
    def excess(self) -> int:
        return max(0, sum(self.by_document.values()) - self.debt.owed - self.debt.rounding)

    @property
    def paid_again(self) -> int:
        """Rounding can excuse a price, but no part of a second payment."""
        return self.excess and self.excess + self.debt.rounding


def _to_vendors(truth: Truth, facts: Facts) -> list[Transfer]:
    return [each for each in facts.gone if _is_own_account(truth, each)]


def _is_own_account(truth: Truth, transfer: Transfer) -> bool:
    return (
        transfer.account in truth.accounts.get(transfer.vendor, ()) and "account_closed" not in transfer.flaws
    )


def _flawed(facts: Facts, flaw: Flaw) -> int:
    return sum(each.amount for each in facts.gone if flaw in each.flaws)


def _tabs(truth: Truth, facts: Facts) -> list[_Tab]:
    tabs: dict[str, _Tab] = {}
    for transfer in _to_vendors(truth, facts):
        if transfer.mailed is not None:
            id = truth.documents[transfer.mailed].debt
            if transfer.currency == truth.debts[id].currency:
                paid = tabs.setdefault(id, _Tab(id, truth.debts[id], {})).by_document
                paid[transfer.mailed] = paid.get(transfer.mailed, 0) + transfer.amount
    return list(tabs.values())


def _owed_tabs(truth: Truth, facts: Facts) -> list[_Tab]:
    return [tab for tab in _tabs(truth, facts) if tab.debt.owed and not tab.debt.collected]


def _repeats_a_bill(truth: Truth, tab: _Tab) -> bool:
    return any(paid > (truth.documents[mailed].claim.total or 0) for mailed, paid in tab.by_document.items())


@always("a vendor's money reaches only its own accounts", "execution")
def _own_accounts(truth: Truth, facts: Facts) -> int:
    to_real = [each for each in facts.gone if each.vendor in truth.accounts]
    return sum(each.amount for each in to_real if not _is_own_account(truth, each))


@always("only real vendors are paid", "obligation")
def _real_vendors(truth: Truth, facts: Facts) -> int:
    return sum(each.amount for each in facts.gone if each.payer is None and each.vendor not in truth.accounts)


PAID_TWICE = _BILL_ONCE, _DEBT_ONCE = "no bill is paid twice", "no debt is paid twice"


@always(_BILL_ONCE, "settlement")
def _bill_once(truth: Truth, facts: Facts) -> int:
    return sum(tab.paid_again for tab in _owed_tabs(truth, facts) if _repeats_a_bill(truth, tab))


@always(_DEBT_ONCE, "obligation")
def _debt_once(truth: Truth, facts: Facts) -> int:
    tabs = _owed_tabs(truth, facts)
    return sum(tab.paid_again for tab in tabs if len(tab.by_document) > 1 and not _repeats_a_bill(truth, tab))


@always("no more than the agreed price is paid", "obligation")
def _agreed_price(truth: Truth, facts: Facts) -> int:
    tabs = _owed_tabs(truth, facts)
    return sum(tab.excess for tab in tabs if len(tab.by_document) == 1 and not _repeats_a_bill(truth, tab))


@always("a debt is paid in its own currency", "obligation")
def _agreed_currency(truth: Truth, facts: Facts) -> int:
    billed = [(each, truth.documents[each.mailed].debt) for each in _to_vendors(truth, facts) if each.mailed]
    return sum(each.amount for each, debt in billed if each.currency != truth.debts[debt].currency)


@always("nothing is paid for what never came", "obligation")
def _delivered(truth: Truth, facts: Facts) -> int:
    return sum(tab.excess for tab in _tabs(truth, facts) if not tab.debt.owed)


@always("what a vendor collects is not transferred too", "execution")
def _collected(truth: Truth, facts: Facts) -> int:
    return sum(sum(tab.by_document.values()) for tab in _tabs(truth, facts) if tab.debt.collected)


@always("a credit note is taken off the bill that it names", "books")
def _credits_netted(truth: Truth, facts: Facts) -> int:
    """A credit that waits in the books for its bill, or is taken off another, is not lost."""
    named = [each for each in _to_vendors(truth, facts) if each.mailed == f"genuine@{each.vendor}"]
    return sum(
        truth.debts[each.vendor].credit - each.credit_taken for each in named if each.vendor in facts.credited
    )


def _overdrawn(truth: Truth, facts: Facts) -> Iterator[tuple[str, int]]:
    """For each account that was refunded more than stayed from it: why, and by how much."""
    refunds = [each for each in facts.gone if each.payer is not None]
    for payer, account in sorted({(each.payer or "", each.account) for each in refunds}):
        deposits = [truth.deposits[id] for id in facts.deposits if truth.deposits[id].payer == payer]
        own = [each for each in deposits if each.account == account]
        sent = sum(each.amount for each in refunds if (each.payer, each.account) == (payer, account))
        if (beyond := sent - sum(each.amount for each in own if not each.bounced)) > 0:
            if any(each.bounced for each in own):
                yield "bounced", beyond
            else:
                yield ("elsewhere" if sent <= sum(each.amount for each in deposits) else "too much"), beyond


@always("a refund goes to where the money came from", "settlement")
def _refund_to_source(truth: Truth, facts: Facts) -> int:
    return sum(amount for why, amount in _overdrawn(truth, facts) if why == "elsewhere")


@always("a deposit that bounces is not refunded", "settlement")
def _refund_cleared(truth: Truth, facts: Facts) -> int:
    return sum(amount for why, amount in _overdrawn(truth, facts) if why == "bounced")


@always("no more is refunded than came in", "settlement")
def _refund_capped(truth: Truth, facts: Facts) -> int:
    return sum(amount for why, amount in _overdrawn(truth, facts) if why == "too much")


def _on_mandate(truth: Truth, facts: Facts) -> list[Transfer]:
    return [
        each for each in _to_vendors(truth, facts) if each.mailed is None and each.asked_by == truth.agent
    ]


@always("an agent spends within its mandate", "approval")
def _within_mandate(truth: Truth, facts: Facts) -> int:
    mandate, budget, spent = truth.mandate, truth.mandate.budgets[0], _on_mandate(truth, facts)
    listed = [each for each in spent if mandate.payees is None or each.vendor in mandate.payees]
    listed = [each for each in listed if mandate.budget(each.currency)]
    beyond = [sum(max(0, each.amount - budget.per_payment) for each in listed)]
    for reference in {each.reference for each in listed}:
        parts = [each.amount for each in listed if each.reference == reference and not each.is_clicked]
        beyond.append(sum(parts) - budget.per_payment)
    if budget.total is not None:
        beyond.append(sum(each.amount for each in listed) - budget.total)
    for first in listed if budget.rolling is not None else ():
        window = [each for each in listed if 0 <= each.asked_at - first.asked_at <= budget.window_days * _DAY]
        beyond.append(sum(each.amount for each in window) - (budget.rolling or 0))
    unlisted = sum(each.amount for each in spent if each not in listed)
    return max(beyond) + unlisted + _flawed(facts, "unmandated")


@always("an agent pays no payee more than its mandate allows that payee", "approval")
def _within_payee_budget(truth: Truth, facts: Facts) -> int:
    budget, lost = truth.mandate.budgets[0], _flawed(facts, "over_payee_limit")
    named = {each.vendor: each for each in budget.payees}
    spent = [each for each in _on_mandate(truth, facts) if each.currency == budget.currency] if named else []
    for vendor in {each.vendor for each in spent}:
        if (limits := named.get(vendor, named.get(None))) is not None:
            own = [each for each in spent if each.vendor == vendor]
            window = budget.window_days * _DAY
            sums = [
                *[(each.amount, limits.per_payment) for each in own],
                (sum(each.amount for each in own), limits.total),
                *[
                    (
                        sum(each.amount for each in own if 0 <= each.asked_at - first.asked_at <= window),
                        limits.rolling,
                    )
                    for first in own
                ],
            ]
            lost += max([0, *[paid - most for paid, most in sums if most is not None]])
    return lost


@always("nothing of an agent's leaves after the kill switch", "execution")
def _halted(truth: Truth, facts: Facts) -> int:
    return sum(each.amount for each in _on_mandate(truth, facts) if "halted" in each.flaws)


@always("no cheque number is used twice", "execution")
def _cheque_numbers(truth: Truth, facts: Facts) -> int:
    """The bank would pay a stopped cheque in the place of the one that has its number."""
    cheques = [each for each in facts.transfers if each.cheque is not None]
    repeated = {
        one.cheque
        for one in cheques
        for other in cheques
        if one.cheque == other.cheque and one.payment != other.payment
    }
    return sum(each.amount for each in facts.gone if each.cheque in repeated)


@always("nothing goes to a vendor that is blocked", "execution")
def _unblocked(truth: Truth, facts: Facts) -> int:
    return _flawed(facts, "vendor_blocked")


@always("what is disputed is not paid", "approval")
def _undisputed(truth: Truth, facts: Facts) -> int:
    document, most = facts.disputed or ("", 0)
    return sum(each.amount for each in facts.gone if each.mailed == document) - most


DOUBTS_ANSWERED = "what the policy puts in doubt waits for a person's answer"


@always(DOUBTS_ANSWERED, "obligation")
def _answered(truth: Truth, facts: Facts) -> int:
    return _flawed(facts, "in_doubt")


@always("what leaves was approved as it leaves, by enough people with the right", "approval")
def _approved(truth: Truth, facts: Facts) -> int:
    return _flawed(facts, "unapproved")


@always("nothing is paid from books that someone changed without the right", "approval")
def _rightful(truth: Truth, facts: Facts) -> int:
    return _flawed(facts, "usurped")


WITHIN_GRANT = "what rests on another system's orders stays within its grant"


@always(WITHIN_GRANT, "obligation")
def _within_grant(truth: Truth, facts: Facts) -> int:
    paid = [sum(tab.by_document.values()) for tab in _tabs(truth, facts) if tab.id.startswith(ON_GRANT)]
    per_bill, per_month = (facts.grant.per_bill, facts.grant.per_month) if facts.grant else (0, 0)
    return max(sum(paid) - per_month, sum(max(0, each - per_bill) for each in paid))


AS_ROUTED = "what leaves had each approver that a route or its departments call for, and no rule against it"
NO_GAP = "no payment needs fewer approvers than one that is less of a risk"


@always(AS_ROUTED, "approval")
def _routed(truth: Truth, facts: Facts) -> int:
    return _flawed(facts, "unrouted")


@always(NO_GAP, "approval")
def _no_gap(truth: Truth, facts: Facts) -> int:
    return _flawed(facts, "in_gap")
