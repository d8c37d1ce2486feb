from collections.abc import Iterable, Iterator
from typing import Annotated

from msgspec import Meta

from remitgate.kernel.agents import Agent, Budget, Mandate
from remitgate.kernel.books import DAY, Books, pace_key, repeat_key, spent_key
from remitgate.kernel.commands import Command
from remitgate.kernel.findings import Finding, Reason
from remitgate.kernel.guard import Control, Days
from remitgate.kernel.payments import Payment

_ASK = "Stop, and ask a controller whether the mandate should change."

NO_MANDATE = Reason("no_mandate", "deny", "The agent has no mandate in force.", _ASK)
TOOL_NOT_IN_MANDATE = Reason("tool_not_in_mandate", "deny", "The mandate does not list {0}.", _ASK)
PAYEE_NOT_IN_MANDATE = Reason("payee_not_in_mandate", "deny", "The mandate does not cover this payee.", _ASK)
NEW_PAYEE = Reason(
    "new_payee",
    "hold",
    "The mandate does not cover this payee yet.",
    "A person verifies the payee and adds it to the mandate, or cancels the payment.",
)
CURRENCY_NOT_IN_MANDATE = Reason("currency_not_in_mandate", "deny", "The mandate has no budget in {0}.", _ASK)
OVER_CAP = Reason("over_cap", "deny", "The mandate allows at most {amount} in one payment.", _ASK)
OVER_BUDGET = Reason("over_budget", "deny", "Only {amount} of the mandate's budget is left.", _ASK)
TOO_FAST = Reason(
    "too_fast", "deny", "The agent has made all the payments that it may in an hour.", "Ask again later."
)
TOO_MANY_WAITING = Reason(
    "too_many_waiting",
    "deny",
    "Too many of the agent's requests are waiting.",
    "Wait until a person has decided on some.",
)
RELEASE_NEEDED = Reason(
    "release_needed", "escalate", "The agent's payment needs a person's click.", "Approve or cancel it."
)
LOOKS_REPEATED = Reason(
    "looks_repeated",
    "escalate",
    "The same payee was recently asked the same amount, so this may be a retry under a new key.",
    "Approve it if both are owed. Otherwise cancel it.",
)


class Mandates(Control, frozen=True):
    """An agent does only what its mandate lists, and spends only what that allows. No click widens it."""

    name = "mandates"
    link = "approval"
    essential = True

    repeat_days: Days = 7
    expiry_hours: Annotated[int, Meta(ge=1, le=8760)] = 72
    most_waiting: Annotated[int, Meta(ge=1, le=10_000)] = 200

    def on_command(self, books: Books, command: Command) -> Iterable[Finding]:
        if command.actor.kind != "agent" or "agent" not in command.open_to:
            return ()
        mandate = in_force(books, books.agents.get(command.actor.name))
        if mandate is None:
            return (NO_MANDATE(),)
        return () if command.capability in mandate.tools else (TOOL_NOT_IN_MANDATE(command.capability),)

    def on_transfer(self, books: Books, payment: Payment) -> Iterable[Finding]:
        agent = books.agent_behind(payment)
        if agent is None:
            return ()
        mandate = in_force(books, agent)
        return (NO_MANDATE(),) if mandate is None else self._check(books, payment, mandate)

    def _check(self, books: Books, payment: Payment, mandate: Mandate) -> Iterator[Finding]:
        counted = books.payments.get(payment.id)
        listed = payment.vendor in mandate.payees if mandate.payees is not None else payment.vendor != ""
        if payment.payer is None and not listed:
            yield NEW_PAYEE() if mandate.asks_for_new_payees else PAYEE_NOT_IN_MANDATE()
        if (budget := mandate.budget(payment.currency)) is None:
            yield CURRENCY_NOT_IN_MANDATE(payment.currency)
        elif payment.amount > budget.per_payment:
            yield OVER_CAP(amount=budget.per_payment)
        elif payment.amount > (left := budget_left(books, payment.requested_by, budget, counted)):
            yield OVER_BUDGET(amount=max(0, left))
        if counted is None:
            yield from self._check_pace(books, payment.requested_by, mandate)
        if payment.approved_by is None:
            if not mandate.standing:
                yield RELEASE_NEEDED()
            if not payment.bills and self._is_repeat(books, payment, counted):
                yield LOOKS_REPEATED()

    def _check_pace(self, books: Books, requester: str, mandate: Mandate) -> Iterator[Finding]:
        most = mandate.payments_per_hour
        if most is not None and books.since(pace_key(requester), books.clock // 60 - 60) >= most:
            yield TOO_FAST()
        if len(books.waiting.get(f"by|{requester}") or ()) >= self.most_waiting:
            yield TOO_MANY_WAITING()

    def _is_repeat(self, books: Books, payment: Payment, counted: Payment | None) -> bool:
        """Settled when it is asked for: the first of two must not become the repeat of the second."""
        if counted is None:
            return books.recent(repeat_key(payment), self.repeat_days) > 0
        return LOOKS_REPEATED() in counted.findings


def in_force(books: Books, agent: Agent | None) -> Mandate | None:
    mandate = agent.mandate if agent else None
    return mandate if mandate and (mandate.expires is None or books.clock < mandate.expires) else None


def budget_left(books: Books, requester: str, budget: Budget, counted: Payment | None = None) -> int:
    """Leaving aside `counted`, which the books hold already."""
    key = spent_key(requester, budget.currency)
    own = counted.amount if counted is not None and counted.currency == budget.currency else 0
    limits = []
    if budget.total is not None:
        limits.append(budget.total - (books.spent.get(key) or 0) + own)
    if budget.rolling is not None:
        in_window = counted is not None and counted.at // DAY >= books.day - budget.window_days
        limits.append(budget.rolling - books.recent(key, budget.window_days) + own * in_window)
    return min(limits)
