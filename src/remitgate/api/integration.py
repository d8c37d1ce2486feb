"""The routes for other systems. What is entered comes back as it now stands; a refusal is a problem."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import FastAPI, Query, Request

from remitgate.api.rest import IDEMPOTENT
from remitgate.api.rights import needs
from remitgate.app.events.shapes import PaymentCard
from remitgate.app.integration import entering, listing, replies, requests
from remitgate.app.integration.errors import Refused
from remitgate.app.integration.journal_pages import journal_page
from remitgate.app.service import Transaction
from remitgate.client.replies import Page
from remitgate.client.requests import Request as Body
from remitgate.gateway.agents.deciding import Asking, once_of
from remitgate.gateway.gateway import Gateway
from remitgate.gateway.integration import write
from remitgate.kernel.access.records import ServiceScope

B = TypeVar("B", bound=Body)
T = TypeVar("T")


def _writes(scope: ServiceScope) -> dict[str, Any]:
    return IDEMPOTENT | needs(scope)


def add_integration_routes(app: FastAPI, gateway: Gateway) -> None:
    committer = gateway.committer

    async def enter(
        request: Request, body: B, work: Callable[[Transaction, B, entering.Once], T | Refused]
    ) -> T:
        actor = request.scope["actor"]
        once = once_of(Asking(actor, request.headers.get("idempotency-key")), request.scope["path"], body)
        return await write(committer, actor, lambda transaction: work(transaction, body, once))

    @app.post("/v1/vendors", openapi_extra=_writes("vendors.write"))
    async def put_vendor(request: Request, body: requests.NewVendor) -> replies.VendorTaken:
        """Propose a vendor, or another account or contact for one. Each waits for a person's call."""
        return await enter(request, body, entering.enter_vendor)

    @app.post("/v1/orders", openapi_extra=_writes("orders.write"))
    async def put_order(request: Request, body: requests.NewOrder) -> replies.Order:
        """Enter an order, or revise one of this service's. It backs bills only under a controller's grant."""
        return await enter(request, body, entering.enter_order)

    @app.get("/v1/orders", openapi_extra=needs("orders.read"))
    async def list_orders(query: Annotated[requests.AgreementQuery, Query()]) -> Page[replies.Order]:
        """Every order, whoever entered it."""
        return await gateway.slow_jobs.run(lambda service: listing.orders(service, query))

    @app.post("/v1/receipts", openapi_extra=_writes("receipts.write"))
    async def put_receipt(request: Request, body: requests.NewReceipt) -> replies.ReceiptTaken:
        """Record a delivery on one of this service's orders: all its lines, or none."""
        return await enter(request, body, entering.enter_receipt)

    @app.get("/v1/receipts", openapi_extra=needs("orders.read"))
    async def list_receipts(query: Annotated[requests.ReceiptQuery, Query()]) -> Page[replies.Receipt]:
        """Deliveries, line by line. What a person only confirmed shows in the order's `received`."""
        return await gateway.slow_jobs.run(lambda service: listing.receipts(service, query))

    @app.post("/v1/contracts", openapi_extra=_writes("contracts.write"))
    async def put_contract(request: Request, body: requests.NewContract) -> replies.Contract:
        """Enter a contract, or revise one of this service's. Like an order, it needs a grant."""
        return await enter(request, body, entering.enter_contract)

    @app.get("/v1/contracts", openapi_extra=needs("contracts.read"))
    async def list_contracts(query: Annotated[requests.AgreementQuery, Query()]) -> Page[replies.Contract]:
        """Every contract, whoever entered it."""
        return await gateway.slow_jobs.run(lambda service: listing.contracts(service, query))

    @app.post("/v1/bills", openapi_extra=_writes("bills.write"))
    async def add_bill(request: Request, body: requests.NewBill) -> replies.BillsTaken:
        """Enter a bill as fields, or have an invoice read. Arriving neither attests nor approves it."""
        if body.fields is not None:
            return await enter(request, body.fields, entering.enter_bill)
        assert body.document is not None
        taken = await gateway.uploads.submit(request.scope["actor"], body.document, "document.content")
        return replies.BillsTaken.model_validate(taken, from_attributes=True)

    @app.get("/v1/payments", openapi_extra=needs("payments.read"))
    async def list_payments(query: Annotated[requests.PaymentQuery, Query()]) -> Page[PaymentCard]:
        """Everyone's payments, as events show them. An agent finds its own at /v1/requests."""
        return await gateway.slow_jobs.run(lambda service: listing.payments(service, query))

    @app.get("/v1/journal", openapi_extra=needs("journal.read"))
    async def read_journal(query: Annotated[requests.JournalQuery, Query()]) -> replies.JournalPage:
        """Every decision after the cursor, refusals included, oldest first."""
        return await gateway.slow_jobs.run(lambda service: journal_page(service.journal, query))

    @app.post("/v1/halt", openapi_extra=_writes("agents.halt"))
    async def halt(request: Request, body: requests.HaltRequest) -> replies.Halted:
        """The kill switch, for one agent or all. No key can resume them."""
        return await enter(request, body, entering.halt)
