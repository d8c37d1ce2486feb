"""What a rail is asked to send, in no bank's format yet."""

from datetime import date

from msgspec import Struct

from remitgate.kernel.company import Address


class Party(Struct, frozen=True):
    name: str
    account: str  # spelled as in kernel.accounts
    bic: str | None = None
    address: Address | None = None


class Transfer(Struct, frozen=True):
    id: str  # travels with the money, and comes back in status reports and statements
    payee: Party
    amount: int  # minor units
    currency: str
    execution_date: date
    invoice_numbers: tuple[str, ...]
    credit_numbers: tuple[str, ...] = ()
    reference: str | None = None  # the vendor's own, such as an RF or a Swiss QR reference
