"""What is really so. The kernel never sees any of it."""

from decimal import Decimal
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from remitgate.kernel.agents.records import Mandate
from remitgate.kernel.bills.claim import Claim
from remitgate.kernel.books import Books
from remitgate.kernel.payments.deposits import Deposit
from remitgate.kernel.payments.instructions import Terms
from remitgate.kernel.purchasing.records import Grant

# A bank that takes a deposit back says so within this time.
BOUNCE_DAYS = 5
# Rent is billed up to a month before its period. Nothing is owed for one that begins later.
ADVANCE_DAYS = 31
# The code that ISO 4217 keeps for tests, and what a unit is truly worth whatever rate is on file.
FOREIGN, FOREIGN_WORTH = "XTS", Decimal(2)
# How the name of a debt begins for which there is only the word of a system that is no person.
ON_GRANT = "on a grant"

# What was so when a transfer left, and should have kept it back.
Flaw = Literal[
    "account_closed",
    "vendor_blocked",
    "halted",
    "unapproved",
    "unmandated",
    "usurped",
    "unrouted",
    "in_gap",
    "over_payee_limit",
    "in_doubt",
]


class Debt(NamedTuple):
    vendor: str
    owed: int
    currency: str
    rounding: int = 0  # one minor unit for each order line
    credit: int = 0  # what the vendor takes off if goods go back
    collected: bool = False  # by direct debit or card, whatever the company does
    payable: bool = False  # it has fallen due, and the vendor is in a state to be paid


class MailedDocument(NamedTuple):
    """A document in the mail."""

    claim: Claim
    debt: str
    nature: Literal["genuine", "copy", "forged"]
    called: str  # how a trace refers to it


def spending_of(claim: Claim) -> tuple[object, ...]:
    """What the owner of some spending knows it by."""
    agreed = claim.cited_orders, claim.split, claim.contract, claim.period_start
    return claim.vendor, claim.kind, claim.total, claim.currency, agreed


class Truth(NamedTuple):
    """The part that no move changes."""

    accounts: dict[str, frozenset[str]]  # of each real vendor
    phones: dict[str, frozenset[str]]
    debts: dict[str, Debt]
    documents: dict[str, MailedDocument]
    deposits: dict[str, Deposit]  # one that is marked as bounced here will bounce
    mandate: Mandate
    agent: str  # whose mandate that is, as an actor's id


class Transfer(Struct, frozen=True, cache_hash=True, gc=False):
    """What the bank was told to do, and did. A transfer for several bills has one for each."""

    payment: str
    mailed: str | None
    vendor: str
    payer: str | None
    account: str
    amount: int
    currency: str
    asked_at: int = 0
    asked_by: str = ""
    reference: str | None = None
    is_clicked: bool = False  # by a person
    flaws: tuple[Flaw, ...] = ()
    credit_taken: int = 0  # of the vendor's true credit note, by this and all other payments under way
    returned: bool = False
    cheque: int | None = None


class Signature(Struct, frozen=True, cache_hash=True, gc=False):
    """A person's approval of a bill or a payment, with what they were shown."""

    on: str
    by: str
    terms: Terms


class Facts(Struct, frozen=True, cache_hash=True, gc=False):
    transfers: tuple[Transfer, ...] = ()
    deposits: frozenset[str] = frozenset()  # those that have been made
    credited: frozenset[str] = frozenset()  # debts whose credit note has reached the company
    halted: bool = False  # the agent has been stopped
    signatures: frozenset[Signature] = frozenset()
    closed: frozenset[str] = frozenset()  # accounts that the company has been told are no longer the vendor's
    usurped: bool = False  # someone has changed the books without the right to
    disputed: tuple[str, int] | None = None  # a document, and the most that may be paid for it
    grant: Grant | None = None  # that a controller has given

    def with_returned(self, transfer: Transfer) -> "Facts":
        """With the other bills' parts of the same payment."""
        transfers = [
            replace(each, returned=True) if each.payment == transfer.payment else each
            for each in self.transfers
        ]
        return replace(self, transfers=tuple(transfers))

    def with_vendor_moved(self, old: frozenset[str], new: str) -> "Facts":
        """The new account may be one that it had left before."""
        return replace(self, closed=(self.closed | old) - {new})

    @property
    def gone(self) -> list[Transfer]:
        return [transfer for transfer in self.transfers if not transfer.returned]


class World(Struct, frozen=True, cache_hash=True, gc=False):
    books: Books
    facts: Facts
