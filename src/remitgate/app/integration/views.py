"""An order, a receipt and a contract, as another system reads them."""

from remitgate.app.integration import replies
from remitgate.app.views.records import contract_view, order_view
from remitgate.kernel.books import Books
from remitgate.kernel.purchasing.records import Contract, Order, grant_key


def order_of(books: Books, key: str) -> replies.Order:
    order = books.orders[key]
    return replies.Order.model_validate(
        order_view(books, order) | {"number": order.number} | _standing(books, order)
    )


def receipt_of(books: Books, id: str) -> replies.Receipt:
    receipt = books.receipts[id]
    counts = {"accepted": f"{receipt.accepted:f}", "rejected": f"{receipt.rejected:f}"}
    return replies.Receipt(id=id, order=receipt.order, line=receipt.line, date=receipt.date, **counts)


def contract_of(books: Books, key: str) -> replies.Contract:
    contract = books.contracts[key]
    rate = None if contract.unit_rate is None else f"{contract.unit_rate:f}"
    return replies.Contract.model_validate(
        contract_view(contract) | {"unit_rate": rate} | _standing(books, contract)
    )


def _standing(books: Books, agreed: Order | Contract) -> dict[str, str | bool | None]:
    is_granted = agreed.source is None or grant_key(agreed.source, agreed.currency) in books.grants
    return {"source": agreed.source, "granted": is_granted}
