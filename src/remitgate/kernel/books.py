"""The books: all that a decision reads, and nothing else. They are a fold of the journal."""

from datetime import date
from functools import lru_cache
from typing import Literal

from remitgate.kernel.access.records import ApiKey
from remitgate.kernel.accounting.coding import Coding, CodingRule, LedgerAccount, Release, TaxCode
from remitgate.kernel.accounting.exports import Export
from remitgate.kernel.accounting.records import Accrual
from remitgate.kernel.accounting.sync.records import LedgerSync, Link
from remitgate.kernel.agents.metadata import Metadata
from remitgate.kernel.agents.proposals import Proposal
from remitgate.kernel.agents.provenance import ObservedValue
from remitgate.kernel.agents.records import Agent, agent_name
from remitgate.kernel.banking.records import BankRule, Line, Mark, Recovery, Restore, SeenEntry, Span
from remitgate.kernel.bills.breakdown import Breakdown, Portion
from remitgate.kernel.bills.claim import Claim
from remitgate.kernel.bills.lessons import Lesson
from remitgate.kernel.bills.records import Ask, Bill
from remitgate.kernel.bills.remarks import Remark
from remitgate.kernel.company.records import Company, Document, ExchangeRate, OwnerRule, Person, PolicyVersion
from remitgate.kernel.engine.idempotency import Answer
from remitgate.kernel.engine.record import Record
from remitgate.kernel.engine.table import EMPTY, Ids, Index, Table, listed
from remitgate.kernel.payments.deposits import Deposit
from remitgate.kernel.payments.records import FilesWritten, Payment, Run
from remitgate.kernel.payments.unbilled import Unbilled, debt_key
from remitgate.kernel.purchasing.records import Contract, Fulfilment, Grant, Order, Receipt
from remitgate.kernel.values.identifiers import digits_key, order_key, reference_key
from remitgate.kernel.vendors.inquiries import Assessment, DomainAnswer
from remitgate.kernel.vendors.records import Change, Vendor

DAY = 86_400
LONGEST_WINDOW_DAYS = 366
_RAIL_RETURN_DAYS = 45

_UNOPENED = Company(id="", name="", currency="XXX", accounts=(), founder="")
_EPOCH = date(1970, 1, 1).toordinal()

# Amounts by day (counts of requests by minute), oldest first, for sums over a rolling window.
Window = tuple[tuple[int, int], ...]
# What a requested payment can wait on. "by" is its requester.
Awaited = Literal["by", "vendor", "payer", "bill"]


class Books(Record, frozen=True):
    company: Company = _UNOPENED
    policy: PolicyVersion = PolicyVersion(0, "{}")
    clock: int = 0  # seconds since 1970; goes back only when a controller undoes a leap
    paused_at: int | None = None  # where waiting periods stand until a leap of the clock is confirmed
    longest_leap: tuple[int, int] | None = None  # its start and end, of those not yet confirmed
    furthest: int = 0  # the latest time from which the clock was set back
    opening_import_over: bool = False  # a bill has been taken in or approved, or a payment asked for
    gap: bool = False  # the journal has lost entries, and nobody has checked with the bank yet
    restore: Restore | None = None  # the latest
    halted: bool = False  # the kill switch for all agents
    owner_rules: tuple[OwnerRule, ...] = ()
    coding_rules: tuple[CodingRule, ...] = ()
    bank_rules: tuple[BankRule, ...] = ()
    locked_through: date | None = None
    accrued_through: date | None = None  # the latest day on which accruals stand
    sync: LedgerSync | None = None
    sync_notes: int = 0  # how many there have been, by which one sync notices another

    people: Table[Person] = EMPTY
    rates: Table[tuple[ExchangeRate, ...]] = EMPTY  # by currency, oldest first
    vendors: Table[Vendor] = EMPTY
    verified_on: Table[int] = EMPTY  # the day, for each vendor that is not of the opening import
    changes: Table[Change] = EMPTY
    assessments: Table[Assessment] = EMPTY  # the latest, by pending change or by vendor
    domain_answers: Table[DomainAnswer] = EMPTY  # by registered domain
    orders: Table[Order] = EMPTY  # by keys.order_key, as are the next two
    fulfilments: Table[Fulfilment] = EMPTY
    contracts: Table[Contract] = EMPTY
    receipts: Table[Receipt] = EMPTY
    grants: Table[Grant] = EMPTY  # by `grant_key`
    granted: Table[int] = EMPTY  # what booked bills have used of each, by month
    periods: Index = EMPTY  # the bills that consumed a contract's period
    bills: Table[Bill] = EMPTY
    payments: Table[Payment] = EMPTY
    runs: Table[Run] = EMPTY
    undelivered: Table[bool] = EMPTY  # runs whose file is not known to have reached its path
    files_written: Table[FilesWritten] = EMPTY  # by format
    documents: Table[Document] = EMPTY
    windows: Table[Window] = EMPTY
    alarms: Table[int] = EMPTY  # when to judge a bill again
    agents: Table[Agent] = EMPTY
    spent: Table[int] = EMPTY  # by `spent_key`, `unsent_key` and `posted_key`
    deposits: Table[Deposit] = EMPTY
    deadlines: Table[int] = EMPTY  # when to judge a requested payment again
    proposals: Table[Proposal] = EMPTY
    answers: Table[Answer] = EMPTY  # by idempotency.answer_key
    metadata: Table[Metadata] = EMPTY  # by `metadata_key`; kept for agents, and read by no decision
    sightings: Table[tuple[ObservedValue, ...]] = EMPTY  # by a value's mark, the latest of each source
    closed_changes: Table[bool] = EMPTY  # those that agents asked for, and whether they were verified
    chart: Table[LedgerAccount] = EMPTY
    tax_codes: Table[TaxCode] = EMPTY
    releases: Table[tuple[Release, ...]] = EMPTY  # for each bill that was ever coded as prepaid
    accruals: Table[tuple[Accrual, ...]] = EMPTY  # by their day, oldest first
    codings: Table[Coding] = EMPTY  # by bill
    asks: Table[Ask] = EMPTY  # what people were last asked for, by bill
    remarks: Table[tuple[Remark, ...]] = EMPTY  # by bill
    questions: Index = EMPTY  # the bills on which a person owes an answer
    lessons: Table[tuple[Lesson, ...]] = EMPTY  # by what they are about
    lines: Table[Line] = EMPTY
    lines_by_day: Index = EMPTY  # by `lines_key`
    lines_by_bill: Index = EMPTY  # those that paid a bill, with no payment of ours
    entries_seen: Table[SeenEntry] = EMPTY
    tallies: Index = EMPTY  # the entries that are no copies, by `tally_key`
    coverage: Table[tuple[Span, ...]] = EMPTY  # by paying account
    days_shown: Table[tuple[Span, ...]] = EMPTY  # the same, joined by days alone
    marks: Table[Mark] = EMPTY
    unreviewed: Index = EMPTY  # bills that were paid with no approval, with who recorded that
    recoveries: Table[Recovery] = EMPTY
    doubted_names: Table[bool] = EMPTY  # accounts whose holder the bank knows by another name
    refused_accounts: Table[str] = (
        EMPTY  # that a bank called closed or wrong, with the payment that it returned
    )
    cleared: Table[bool] = EMPTY  # bills, deposits and agents that a person has checked since the last gap
    exports: Table[Export] = EMPTY
    exported: Table[str] = EMPTY  # by format and record, a digest of what was sent
    links: Table[Link] = EMPTY  # by `link_key`
    link_index: Index = EMPTY  # by `index_keys`

    vendor_index: Index = EMPTY  # by name|, at| (domain or address) and account|
    contracts_by_vendor: Index = EMPTY
    bill_index: Index = EMPTY  # see the keys below; only two of them list rejected bills
    alike: Index = EMPTY  # bills not rejected, by `alike_key`
    repeats: Table[int] = EMPTY  # by `habit_key`, the booked bills that repeat another's day and amount
    live_by_vendor: Index = EMPTY  # "" for bills of no known vendor
    live_by_order: Index = EMPTY
    live_credits: Index = EMPTY  # by vendor
    prepayments: Index = EMPTY  # by vendor, the booked ones that are not yet wholly set off
    deposits_by_payer: Index = EMPTY
    open_payments: Index = EMPTY  # by state, until the bank has had its say
    waiting: Index = EMPTY  # requested payments, by each thing that they wait on
    outbox: Index = EMPTY  # of `open_payments`, those that have a rail
    settled_by_rails: Index = EMPTY  # payments, by the day on which they were asked for
    open_proposals: Index = EMPTY  # by state
    agent_requests: Index = EMPTY  # see agents/history.py
    unbilled: Table[tuple[Unbilled, ...]] = EMPTY  # by payee, oldest first
    coded_by_vendor: Index = EMPTY  # the latest few
    payment_aliases: Index = EMPTY  # by `alias_key`, `quoted_bill_key` and `sent_key`
    cheques: Table[str] = EMPTY  # by `cheque_key`, the payment, mark or line that first used a number
    mark_index: Index = EMPTY  # by `marks.keys_of`
    undebited: Table[bool] = EMPTY  # payments in bank files that a statement may yet show
    lapsing: Table[bool] = EMPTY  # of those, the voided and the rejected
    open_lines: Table[bool] = EMPTY
    suspects: Index = EMPTY  # open lines, by `suspects.suspect_keys`
    open_recoveries: Table[bool] = EMPTY
    frozen: Index = EMPTY  # recovery cases, by the vendor that they freeze
    key_holders: Table[str] = EMPTY  # agents, by a key's digest
    api_keys: Table[ApiKey] = EMPTY  # of services and people, by id

    @property
    def is_open(self) -> bool:
        return self.company.id != ""

    @property
    def day(self) -> int:
        return self.clock // DAY

    def order(self, number: str) -> Order | None:
        return self.orders.get(order_key(number))

    def agent_behind(self, request: Payment | Proposal) -> Agent | None:
        name = agent_name(request.requested_by)
        return None if name is None else self.agents.get(name) or Agent(name)

    def payments_in(self, *states: str) -> list[Payment]:
        ids = sorted([id for state in states for id in self.open_payments.get(state) or ()])
        return [self.payments[id] for id in ids]

    def lately_settled_by_rails(self) -> list[Payment]:
        """Those that may yet come back."""
        since, last_day = self.clock - _RAIL_RETURN_DAYS * DAY, max(self.clock, self.furthest) // DAY
        ids = [
            id for day in range(since // DAY, last_day + 1) for id in listed(self.settled_by_rails, str(day))
        ]
        return [payment for id in ids if (payment := self.payments[id]).at > since]

    def proposals_in(self, *states: str) -> list[Proposal]:
        ids = sorted([id for state in states for id in self.open_proposals.get(state) or ()])
        return [self.proposals[id] for id in ids]

    def open_bank_lines(self) -> list[Line]:
        return sorted(
            [self.lines[id] for id, _ in self.open_lines.items()], key=lambda line: (line.day, line.id)
        )

    def waiting_on(self, what: Awaited, id: str) -> Ids:
        return self.waiting.get(waiting_key(what, id)) or ()

    def bills_under(self, key: str) -> list[Bill]:
        ids = self.bill_index.get(key)
        return [self.bills[id] for id in sorted(ids)] if ids else []

    def bills_alike(self, key: str, *, booked: bool | None = None) -> Ids:
        """By a `day_key` or one of `amount_keys`, in no order."""
        if booked is None:
            return (*self.bills_alike(key, booked=True), *self.bills_alike(key, booked=False))
        return self.alike.get(alike_key(key, booked)) or ()

    def live_bills_of(self, vendor: str | None) -> list[str]:
        return sorted(self.live_by_vendor.get(vendor or "") or ())

    def live_bills(self) -> list[str]:
        return sorted(id for ids in self.live_by_vendor.values() for id in ids)

    def credits_naming(self, claim: Claim) -> list[Bill]:
        if claim.number is None or claim.kind != "invoice" or (claim.vendor or "") not in self.live_credits:
            return []
        return self.bills_under(naming_key(claim.vendor, claim.number))

    def bills_named_by(self, credit: Claim) -> list[Bill]:
        if credit.credited_number is None:
            return []
        named = reference_key(credit.credited_number)
        alike = self.bills_under(number_key(credit.vendor, "invoice", credit.credited_number))
        return [bill for bill in alike if reference_key(bill.claim.number or "") == named]

    def recent(self, key: str, days: int) -> int:
        """The sum over the last `days` days and today."""
        return self.since(key, self.day - days)

    def since(self, key: str, moment: int) -> int:
        return sum([amount for when, amount in self.windows.get(key) or () if when >= moment])

    def unbilled_before(self, payment: Payment, days: int, *, same_debt: bool = False) -> int:
        """The sum of earlier ones only, so that the first of two payments never answers for the second."""
        id, debt, total = payment.id, debt_key(payment.reference or ""), 0
        for each in self.unbilled.get(payment.payee or "") or ():
            if each.payment == id:
                break
            if same_debt and each.debt != debt:
                continue
            if 0 <= payment.at - each.at <= days * DAY and each.currency == payment.currency:
                total += each.amount
        return total

    def deciders_behind(self, payment: Payment) -> list[str]:
        """Those who asked for it or clicked, and who may still approve."""
        people = map(self.people.get, dict.fromkeys([payment.requested_by, *payment.approvers]))
        return [
            each.name
            for each in people
            if each and each.active and {"approver", "controller"} & {*each.roles}
        ]

    def is_sole_approver(self, name: str) -> bool:
        return not any(
            person.active and person.name != name and not {"approver", "controller"}.isdisjoint(person.roles)
            for person in self.people.values()
        )


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH


def date_of(day: int) -> date:
    return date.fromordinal(day + _EPOCH)


@lru_cache(maxsize=4096)
def number_key(vendor: str | None, kind: str, number: str) -> str:
    return digits_index_key(vendor, kind, digits_key(number))


def rejected_key(vendor: str | None, kind: str, number: str) -> str:
    return f"rejected|{number_key(vendor, kind, number)}"


def digits_index_key(vendor: str | None, kind: str, digits: str) -> str:
    return f"number|{vendor}|{kind}|{digits}"


@lru_cache(maxsize=1024)
def day_key(claim: Claim) -> str:
    return f"day|{claim.vendor}|{claim.kind}|{claim.issue_date}|{claim.total}|{order_key(claim.order or '')}"


@lru_cache(maxsize=1024)
def amount_keys(claim: Claim) -> tuple[str, ...]:
    amounts = sorted(claim.amounts)
    return tuple([f"amount|{claim.vendor}|{claim.kind}|{claim.currency}|{amount}" for amount in amounts])


def alike_key(key: str, booked: bool) -> str:
    return f"{'booked' if booked else 'open'}|{key}"


@lru_cache(maxsize=1024)
def alike_keys(claim: Claim, booked: bool) -> tuple[str, ...]:
    """That of its day, and then those of its amounts."""
    return tuple([alike_key(key, booked) for key in (day_key(claim), *amount_keys(claim))])


def habit_key(claim: Claim) -> str:
    return f"{claim.vendor}|{claim.kind}"


@lru_cache(maxsize=1024)
def correction_key(vendor: str | None, number: str) -> str:
    """A corrected invoice is listed under its own number and the one that it replaces, even if rejected."""
    return f"correction|{vendor}|{reference_key(number)}"


def naming_key(vendor: str | None, number: str) -> str:
    return f"naming|{vendor}|{reference_key(number)}"


@lru_cache(maxsize=1024)
def month_key(vendor: str | None, month: int) -> str:
    """Of the invoices with no order. One may be for a contract that it was never booked under."""
    return f"month|{vendor}|{month}"


@lru_cache(maxsize=1024)
def approved_sums(claim: Claim, breakdown: Breakdown | None) -> tuple[tuple[str, int], ...]:
    """What a bill adds to the window of each of its orders, and to that of the vendor's bills with none."""
    portions = (breakdown and breakdown.portions) or (Portion(claim.order, claim.payable),)
    return tuple(
        (f"approved|{claim.vendor}|{claim.currency}|{order_key(each.order or '')}", each.amount)
        for each in portions
    )


def tolerance_key(claim: Claim) -> str:
    return f"tolerance|{claim.vendor}|{claim.currency}"


def spent_key(requester: str, currency: str) -> str:
    return f"spent|{requester}|{currency}"


def payee_purse(requester: str, payee: str | None) -> str:
    """Stands for the requester in `spent_key` and `unsent_key`, for what went to that one payee."""
    return f"{requester}\n{payee}"


def pace_key(requester: str) -> str:
    return f"pace|{requester}"


def unsent_key(requester: str, currency: str) -> str:
    return f"unsent|{requester}|{currency}"


def repeat_key(payee: str | None, amount: int, currency: str, *, for_bill: bool = False) -> str:
    """The payee is a vendor's id where there is one, so its second account is no other payee."""
    return f"{'billed' if for_bill else 'unbilled'}|{payee}|{currency}|{amount}"


def posted_key(record: str, account: str) -> str:
    return f"posted|{order_key(record)}|{account}"


def waiting_key(what: Awaited, id: str) -> str:
    return f"{what}|{id}"


def alias_key(reference: str) -> str:
    return f"alias|{reference.replace('-', '').upper()}"


def quoted_bill_key(number: str, amount: int | None) -> str:
    """With no amount, it lists other systems' payments of any."""
    return f"quotes|{reference_key(number)}|{amount}"


def sent_key(account: str | None, amount: int) -> str:
    """From a paying account, or to a payee's."""
    return f"sent|{account}|{amount}"


def cheque_key(paying_account: str, number: int | Literal["last"]) -> str:
    return f"{paying_account}|{number}"


def tally_key(account: str, day: int, amount: int) -> str:
    return f"{account}|{day}|{amount}"


def lines_key(line: Line) -> str:
    return f"{line.account}|{line.day}"


def rule_key(name: str) -> str:
    return f"rule|{name}"
