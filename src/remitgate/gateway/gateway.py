"""One running gateway: its parts, and the background work that lives as long as it does."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager

from remitgate.app.bills.recurring import make_due_bills
from remitgate.app.models import OptionalModel, model_of
from remitgate.app.service import SYSTEM, Service
from remitgate.app.settings import load_settings
from remitgate.app.vendors.assessing import assess_due, unassessed
from remitgate.gateway.agents.access import Access
from remitgate.gateway.agents.actions import Actions
from remitgate.gateway.agents.deciding import Decider
from remitgate.gateway.agents.lookups import Lookups
from remitgate.gateway.agents.statuses import Statuses
from remitgate.gateway.agents.uploads import Uploads
from remitgate.gateway.committer import Committer
from remitgate.gateway.events import Events
from remitgate.gateway.logs import log
from remitgate.gateway.metrics import Metrics
from remitgate.gateway.proxy.calls import CallOutbox, ToolRail
from remitgate.gateway.proxy.proxy import Guard
from remitgate.gateway.proxy.upstream import Upstream, connected
from remitgate.gateway.readiness import Readiness
from remitgate.gateway.workers.indexing import Indexing
from remitgate.gateway.workers.ledger_sync import LedgerSyncing
from remitgate.gateway.workers.mail import Mail
from remitgate.gateway.workers.mirrors import Mirror
from remitgate.gateway.workers.outbox import Outbox
from remitgate.gateway.workers.periodic import repeat
from remitgate.gateway.workers.rails import own_outboxes
from remitgate.gateway.workers.slow_jobs import SlowJobs
from remitgate.gateway.workers.webhooks import Deliveries
from remitgate.kernel.commands import PassTime

_OUTBOX_PAUSE, _CATCH_UP_PAUSE, _WEBHOOK_PAUSE, _ASSESSMENT_PAUSE = 0.02, 0.2, 0.5, 5
_RECURRING_PAUSE, _LEDGER_PAUSE, _SNAPSHOT_PAUSE = 3600, 30, 10
_FETCH_PAUSE, _DIGEST_PAUSE = 20, 300
_READINESS_PAUSE, _INDEXING_PAUSE = 1, 5


class Gateway:
    def __init__(self, service: Service, own_tools: Collection[str]) -> None:
        settings = load_settings(service.home)
        # Any write notices a journal that is behind its checkpoint, and that must precede the first key.
        service.ask(SYSTEM, PassTime)
        self.stopping = asyncio.Event()
        self.committer = committer = Committer(service)
        self.metrics = Metrics(service, lambda: self.readiness.checks)
        self.access = Access(committer, settings.limits)
        self.statuses = Statuses(committer, self.stopping)
        self.uploads = Uploads(committer, self.access)
        self.slow_jobs = SlowJobs(committer)
        self.lookups = Lookups(self.access, self.slow_jobs)
        decider = Decider(committer, model_of(service.home), self.metrics)
        self.actions = Actions(decider)
        self._upstreams = [Upstream(name, guarded, service.home) for name, guarded in settings.guard.items()]
        self.guard = Guard(self._upstreams, own_tools, committer, self.access, decider, self.statuses)
        self._own_outboxes = own_outboxes(committer, self._upstreams)
        self._ledger = LedgerSyncing(committer, self.slow_jobs, self.stopping)
        self.readiness: Readiness = Readiness(committer, settings, self.guard.servers_down, self._ledger)
        self.events = Events(committer, self.stopping)
        self._webhooks = [
            Deliveries(name, hook, service, self.events) for name, hook in settings.webhooks.items()
        ]
        self._mirrors = [Mirror(name, each, service) for name, each in settings.mirrors.items()]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """On the way out, a payment that is being sent is seen through."""
        committer = self.committer
        outboxes: list[Outbox | CallOutbox] = [
            *self._own_outboxes,
            *[Outbox(f"tool:{each.name}", ToolRail(each, committer), committer) for each in self._upstreams],
            *[CallOutbox(each, committer) for each in self._upstreams],
        ]
        connections = AsyncExitStack()
        await connections.enter_async_context(connected(self._upstreams))
        indexing = Indexing(committer, self.slow_jobs, self.stopping)
        mail = Mail(committer.service, self.slow_jobs, self.readiness)
        await self.readiness.work()
        background = asyncio.gather(
            repeat("readiness", self.readiness.work, _READINESS_PAUSE, self.stopping),
            repeat("journal", self._keep_up, _CATCH_UP_PAUSE, self.stopping),
            repeat("snapshot", self._save_snapshot, _SNAPSHOT_PAUSE, self.stopping),
            repeat("read models", indexing.work, _INDEXING_PAUSE, self.stopping),
            repeat("recurring bills", self._make_recurring_bills, _RECURRING_PAUSE, self.stopping),
            repeat("ledger sync", self._ledger.work, _LEDGER_PAUSE, self.stopping),
            repeat("mailboxes", mail.fetch, _FETCH_PAUSE, self.stopping),
            repeat("digest", mail.remind, _DIGEST_PAUSE, self.stopping),
            repeat("assessments", self._assess, _ASSESSMENT_PAUSE, self.stopping),
            *[
                repeat(f"mirror {each.name}", each.work, _WEBHOOK_PAUSE, self.stopping)
                for each in self._mirrors
            ],
            *[repeat(f"outbox {each.name}", each.work, _OUTBOX_PAUSE, self.stopping) for each in outboxes],
            *[
                repeat(f"webhook {each.name}", each.work, _WEBHOOK_PAUSE, self.stopping)
                for each in self._webhooks
            ],
        )
        try:
            yield
        finally:
            self.stopping.set()
            await background
            await connections.aclose()
            self.uploads.close()
            self.events.close()
            self.slow_jobs.close()
            await committer.close()

    async def _assess(self) -> None:
        def assess(service: Service) -> None:
            with OptionalModel(
                service.home, lambda says: log("model", "warning", cause=says)
            ) as optional_model:
                assess_due(service, optional_model)

        if unassessed(self.committer.books, self.committer.service.now()):
            await self.slow_jobs.run(assess)

    async def _make_recurring_bills(self) -> None:
        """Not during the opening import, which a first bill would end."""
        books = self.committer.books
        if books.opening_import_over and any(each.recurs for each in books.contracts.values()):
            await self.slow_jobs.run(make_due_bills)

    async def _keep_up(self) -> None:
        """With what other processes wrote, and with the clock."""
        service = self.committer.service
        await self.committer.newest_books()
        if service.is_overdue():
            await self.committer.commit(SYSTEM, lambda transaction: transaction.ask(PassTime))

    async def _save_snapshot(self) -> None:
        """So that commands beside the server start quickly. No decision waits for the compacting."""
        journal = self.committer.service.journal
        await self.committer.between_commits(journal.save_snapshot)
        if journal.has_wasteful_snapshot:
            await self.slow_jobs.run(lambda service: service.journal.save_snapshot(compacts=True))
