"""A bill beside the records that it is judged against, each looked up once for all controls."""

from datetime import date

from remitgate.kernel.bills.allocation.allocating import Allocated, allocate
from remitgate.kernel.bills.breakdown import Breakdown
from remitgate.kernel.bills.claim import Claim
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import DAY, Books, date_of
from remitgate.kernel.engine.table import listed
from remitgate.kernel.payments.instructions import Terms
from remitgate.kernel.purchasing.records import Contract, Order
from remitgate.kernel.values.accounts import is_qr_iban, is_qr_reference
from remitgate.kernel.values.identifiers import order_key
from remitgate.kernel.vendors.records import Vendor

# What a person enters as a bill's contract to say that it falls under none of the vendor's.
NO_CONTRACT = "none"


class BillContext:
    __slots__ = (
        "_allocated",
        "account",
        "bill",
        "books",
        "claim",
        "contract",
        "credits",
        "is_transfer",
        "order",
        "orders",
        "payable",
        "vendor",
    )

    def __init__(self, books: Books, bill: Bill, allocated: Allocated | None = None) -> None:
        """`allocated` is that of an earlier context, where only the approvals have changed since."""
        self.books = books
        self.bill = bill
        self.claim = claim = bill.claim
        self.payable = claim.payable
        self.vendor = vendor = books.vendors.get(claim.vendor or "")
        # The vendor's record counts too: a reader cannot turn a direct debit into a transfer.
        self.is_transfer = vendor is not None and claim.method == vendor.details.method == "transfer"
        self.account: str | None = None
        self.orders: tuple[Order, ...] = ()  # those cited that are on file
        self.order: Order | None = None  # where it cites only one
        self._allocated = allocated
        self.contract: Contract | None = None
        self.credits = books.credits_naming(claim)
        if vendor is None or claim.kind != "invoice":
            return
        self.account = _payee_account(vendor, claim)
        if claim.order is not None:
            self.order = order = books.order(claim.order)
            self.orders = (order,) if order else ()
        elif claim.orders:
            self.orders = tuple(filter(None, map(books.order, claim.orders)))
        elif (
            vendor.id in books.contracts_by_vendor
            and claim.contract != NO_CONTRACT
            and not bill.is_prepayment
        ):
            self.contract = self._find_contract(vendor)

    @property
    def allocated(self) -> Allocated:
        if (allocated := self._allocated) is None:
            books, bill = self.books, self.bill
            is_routine = bool(books.prepayments) and (self.contract is not None or not self.is_transfer)
            allocated = self._allocated = allocate(books, bill, self.orders, self.credited, is_routine)
        return allocated

    @property
    def breakdown(self) -> Breakdown | None:
        return (self.bill.booking or self._allocated or self.allocated).breakdown

    @property
    def owed(self) -> int:
        """To the vendor. Unlike `Bill.owed`, it knows the set-offs before the bill is booked."""
        breakdown = self.breakdown
        return self.payable - (breakdown.kept_back if breakdown else self.claim.withheld)

    @property
    def remaining(self) -> int:
        return self.owed - self.bill.allocated

    @property
    def needs_attesting(self) -> bool:
        """Some or all of it rests on the word of the spending's owner, who has not given it."""
        bill = self.bill
        if bill.is_credit or self.vendor is None or self.contract is not None:
            return False
        if not self.claim.cited_orders:
            return bill.attested_by is None
        return self.allocated.unbacked > (bill.attested_part or 0)

    @property
    def shown(self) -> Terms:
        """What an approval binds."""
        claim = self.claim
        return Terms(
            claim.vendor,
            self.account,
            claim.currency,
            self.payable,
            claim.payment_reference,
            claim.number,
            self.breakdown,
        )

    @property
    def terms(self) -> str:
        return self.shown.digest

    @property
    def credited(self) -> int:
        """What approved credit notes take off this bill, netted already or still to be."""
        if not self.credits:
            return self.bill.netted
        approved = [
            credit
            for credit in self.credits
            if credit.status == "approved" and credit.claim.currency == self.claim.currency
        ]
        # No more than the bill withholds, or it would excuse money that goes to the vendor.
        withheld = min(self.claim.withheld, sum([credit.claim.withheld for credit in approved]))
        return self.bill.netted + sum([credit.remaining for credit in approved]) + withheld

    @property
    def billed_day(self) -> date:
        """The day that places the bill in a contract's period."""
        return self.claim.period_start or self.claim.issue_date or date_of(self.bill.at // DAY)

    @property
    def period_key(self) -> str | None:
        if self.contract is None:
            return None
        return self.contract.period_key(self.contract.period_of(self.billed_day))

    def _find_contract(self, vendor: Vendor) -> Contract | None:
        """The one cited; else the one in force for this amount; else the only one in force."""
        keys = listed(self.books.contracts_by_vendor, vendor.id)
        if (cited := order_key(self.claim.contract or "")) in keys:
            return self.books.contracts[cited]
        if len(keys) == 1:
            only = self.books.contracts[keys[0]]
            return only if only.covers(self.billed_day) else None
        in_force = [each for key in keys if (each := self.books.contracts[key]).covers(self.billed_day)]
        exact = [contract for contract in in_force if contract.amount == self.payable]
        candidates = exact or in_force
        return candidates[0] if len(candidates) == 1 else None


def owed_on(books: Books, bill: Bill) -> int:
    """`BillContext.owed`, at no cost unless a set-off is pending."""
    is_pending = bill.booking is None and (bill.claim.vendor or "") in books.prepayments
    return BillContext(books, bill).owed if is_pending else bill.owed


def _payee_account(vendor: Vendor, claim: Claim) -> str | None:
    """Where the bill asks to be paid. Whether that account may be paid is for the controls to say.

    Stationery lists several banks and outlives a change of account, so one verified account among
    those printed is enough, and a retired one is passed over. Not so when the bill announces a change.
    """
    if vendor.is_paid_by_cheque:
        return vendor.accounts[0].account
    verified = unverified = None
    for account in claim.accounts:
        if vendor.account(account) is not None:
            verified = verified or account
        elif account not in vendor.retired_accounts:
            unverified = unverified or account
    if unverified and (verified is None or "bank_change_wording" in claim.signals):
        return unverified
    if not vendor.accounts:
        return None
    first = verified or vendor.accounts[0].account
    wants_qr_iban = is_qr_reference(claim.payment_reference)
    return first if is_qr_iban(first) == wants_qr_iban else _swiss_twin(vendor, claim, wants_qr_iban) or first


def _swiss_twin(vendor: Vendor, claim: Claim, wants_qr_iban: bool) -> str | None:
    """A Swiss account has two IBANs: a QR reference goes to the QR-IBAN, and anything else to the other.

    A bill that prints only its QR-IBAN has a QR reference, read or not, so it is not sent to the other.
    """
    on_file = [each.account for each in vendor.accounts]
    printed = [account for account in claim.accounts if account in on_file]
    for account in [*printed, *on_file] if wants_qr_iban else printed or on_file:
        if account.startswith("iban:") and is_qr_iban(account) == wants_qr_iban:
            return account
    return None
