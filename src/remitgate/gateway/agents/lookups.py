"""Vendors and bills, for agents and services. Lists that grow with history come from the read models."""

from itertools import islice
from typing import TypeVar

from remitgate.app.agents.agent_views import bill_of, vendor_of
from remitgate.app.lookup import page_of
from remitgate.app.readmodels.lists import keys_after, vendors_named
from remitgate.app.service import Service
from remitgate.client import replies
from remitgate.client.requests import BillQuery, VendorQuery
from remitgate.gateway.agents.access import Access
from remitgate.gateway.problems import ProblemError
from remitgate.gateway.workers.slow_jobs import SlowJobs
from remitgate.kernel.books import Books, number_key
from remitgate.kernel.company.records import Actor
from remitgate.kernel.engine.capabilities import READ_RECORDS
from remitgate.kernel.values.identifiers import reference_key

T = TypeVar("T")


class Lookups:
    def __init__(self, access: Access, slow_jobs: SlowJobs) -> None:
        self._access, self._slow_jobs = access, slow_jobs

    async def vendors(self, actor: Actor, query: VendorQuery) -> replies.Page[replies.Vendor]:
        await self._access.books_for(actor, READ_RECORDS)
        return await self._slow_jobs.run(lambda service: _vendors(service, query))

    async def vendor(self, actor: Actor, id: str) -> replies.Vendor:
        books = await self._access.books_for(actor, READ_RECORDS)
        return vendor_of(_found(books.vendors.get(id), "vendor"))

    async def bills(self, actor: Actor, query: BillQuery) -> replies.Page[replies.Bill]:
        books = await self._access.books_for(actor, READ_RECORDS)
        if query.number is not None:
            keys = [number_key(query.vendor, kind, query.number) for kind in ("invoice", "credit_note")]
            alike, wanted = (
                [bill for key in keys for bill in books.bills_under(key)],
                reference_key(query.number),
            )
            ids = [bill.id for bill in alike if reference_key(bill.claim.number or "") == wanted]
        elif query.status in ("sent", "paid", "rejected"):
            books, ids = await self._slow_jobs.run(lambda service: _closed_bills(service, query))
        else:
            ids = books.live_bills_of(query.vendor) if query.vendor else books.live_bills()
        if query.status is not None:
            ids = [id for id in ids if books.bills[id].status == query.status]
        items, next = page_of(
            ids, query.cursor, query.limit, lambda id: bill_of(books, books.bills[id], actor.kind)
        )
        return replies.Page[replies.Bill](items=items, next=next)

    async def bill(self, actor: Actor, id: str) -> replies.Bill:
        books = await self._access.books_for(actor, READ_RECORDS)
        return bill_of(books, _found(books.bills.get(id), "bill"), actor.kind)


def _vendors(service: Service, query: VendorQuery) -> replies.Page[replies.Vendor]:
    def is_meant(id: str) -> bool:
        """A name that nobody has verified is not shown, so it must not be found out by searching."""
        vendor = service.books.vendors[id]
        return vendor.verified and part in vendor.details.name.casefold()

    if part := (query.name or "").casefold():
        named = sorted([id for id in vendors_named(service, part) if id > (query.cursor or "")])
        ids = list(islice(filter(is_meant, named), query.limit + 1))
    else:
        ids = keys_after(service, "vendor", query.cursor, query.limit + 1)
    items, next = page_of(ids, query.cursor, query.limit, lambda id: vendor_of(service.books.vendors[id]))
    return replies.Page[replies.Vendor](items=items, next=next)


def _closed_bills(service: Service, query: BillQuery) -> tuple[Books, list[str]]:
    """With books that are new enough to have them."""
    ids = keys_after(service, "bill", query.cursor, query.limit + 1, vendor=query.vendor, status=query.status)
    return service.books, ids


def _found(record: T | None, noun: str) -> T:
    if record is None:
        raise ProblemError("not_found", f"There is no {noun} with that id.")
    return record
