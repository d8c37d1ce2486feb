"""Pages of orders, receipts, contracts and payments, for another system."""

from functools import partial

from remitgate.app.events.cards import payment_card
from remitgate.app.events.shapes import PaymentCard
from remitgate.app.integration import replies, requests
from remitgate.app.integration.views import contract_of, order_of, receipt_of
from remitgate.app.lookup import page_of
from remitgate.app.readmodels.catching_up import reading
from remitgate.app.readmodels.ledger import receipts_on
from remitgate.app.readmodels.lists import keys_after
from remitgate.app.service import Service
from remitgate.client.replies import Page
from remitgate.kernel.values.identifiers import order_key


def orders(service: Service, query: requests.AgreementQuery) -> Page[replies.Order]:
    keys = keys_after(service, "order", query.cursor, query.limit + 1, vendor=query.vendor)
    items, next = page_of(keys, query.cursor, query.limit, partial(order_of, service.books_now))
    return Page[replies.Order](items=items, next=next)


def receipts(service: Service, query: requests.ReceiptQuery) -> Page[replies.Receipt]:
    if query.order:
        with reading(service) as db:
            named = receipts_on(db, order_key(query.order))
        # One may since have been moved to another order.
        ids = [id for id in named if order_key(service.books.receipts[id].order) == order_key(query.order)]
    else:
        ids = keys_after(service, "receipt", query.cursor, query.limit + 1)
    items, next = page_of(ids, query.cursor, query.limit, partial(receipt_of, service.books))
    return Page[replies.Receipt](items=items, next=next)


def contracts(service: Service, query: requests.AgreementQuery) -> Page[replies.Contract]:
    keys = keys_after(service, "contract", query.cursor, query.limit + 1, vendor=query.vendor)
    items, next = page_of(keys, query.cursor, query.limit, partial(contract_of, service.books_now))
    return Page[replies.Contract](items=items, next=next)


def payments(service: Service, query: requests.PaymentQuery) -> Page[PaymentCard]:
    vendor, state = query.vendor, query.state
    if query.bill:
        bill = service.books.bills.get(query.bill)
        among = [service.books.payments[id] for id in (bill.payments if bill else ())]
        ids = [each.id for each in among if vendor in (None, each.vendor) and state in (None, each.state)]
    else:
        ids = keys_after(service, "payment", query.cursor, query.limit + 1, vendor=vendor, status=state)
    books = service.books_now
    items, next = page_of(ids, query.cursor, query.limit, lambda id: payment_card(books, books.payments[id]))
    return Page[PaymentCard](items=items, next=next)
