"""Agents, and the mandates under which they act."""

from remitgate.kernel.record import Record

# In a mandate's trusted sources: values that the server never saw, such as those in a user's prompt.
UNSEEN = "unseen"


class Budget(Record, frozen=True):
    """Minor units. Requests that still wait count too, so that asking in parallel gains nothing."""

    currency: str
    per_payment: int
    total: int | None = None  # all that the agent ever spends: a new mandate does not reset it
    rolling: int | None = None
    window_days: int = 30


class Mandate(Record, frozen=True):
    tools: tuple[str, ...]  # capabilities, and the names of guarded tools
    budgets: tuple[Budget, ...] = ()
    payees: tuple[str, ...] | None = None  # vendor ids; None is any verified vendor
    payments_per_hour: int | None = None
    trusted_sources: tuple[str, ...] = ()
    takes_work_from: tuple[str, ...] = ()  # other agents
    expires: int | None = None
    standing: bool = False  # payments within it need no click
    asks_for_new_payees: bool = False  # a payment to a stranger waits for verification, and is not denied
    issued_by: str = ""

    def budget(self, currency: str) -> Budget | None:
        for budget in self.budgets:
            if budget.currency == currency:
                return budget
        return None


class Agent(Record, frozen=True):
    name: str
    mandate: Mandate | None = None
    key_digests: tuple[str, ...] = ()
    halted: bool = False


def agent_name(actor_id: str) -> str | None:
    return actor_id[6:] if actor_id.startswith("agent:") else None
