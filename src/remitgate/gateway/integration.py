"""Runs what services and people ask for with their keys, and turns a refusal into a problem."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from remitgate.app.integration.errors import Refused
from remitgate.app.service import Transaction
from remitgate.app.views.wording import describe, refusal
from remitgate.client.replies import Finding
from remitgate.gateway.agents.access import reached
from remitgate.gateway.committer import Committer
from remitgate.gateway.problems import ProblemError
from remitgate.kernel.books import Books
from remitgate.kernel.company.records import Actor
from remitgate.kernel.controls.approval.approval_binding import TERMS_CHANGED
from remitgate.kernel.engine.findings import blocking

T = TypeVar("T")


async def write(committer: Committer, actor: Actor, work: Callable[[Transaction], T | Refused]) -> T:
    result = await committer.commit(actor, work)
    if not isinstance(result, Refused):
        return result
    decision = reached(result.decision)
    bill = decision.books.bills.get(decision.subject or "")
    currency, stops = (bill.claim if bill else decision.books.company).currency, blocking(decision.findings)
    code = "stale_terms" if any(each.code == TERMS_CHANGED.code for each in stops) else "refused"
    findings = [Finding.model_validate(describe(each, currency)) for each in stops]
    raise ProblemError(code, refusal(decision), findings)


async def read(committer: Committer, view: Callable[[Books], T]) -> T:
    """The books caught up as the key was checked. A view may be long, so it has a thread."""
    return await asyncio.to_thread(view, committer.service.books_now)
