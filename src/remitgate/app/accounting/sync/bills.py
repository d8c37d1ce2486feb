"""Takes in the ledger's bills, and whatever has settled one there that these books did not send.

It goes by each bill's open amount, so a credit or a write-off there stops a payment here as cash does.
The exception is a lost payment, which bears a key that has no link: a sync sent it on its release, in
entries that a restore has lost. It does not show that the bank paid, so it never marks a bill as paid.
"""

from collections.abc import Container, Iterable
from datetime import date
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from remitgate.accounting.sync import records
from remitgate.app.accounting.sync.accounts import Accounts
from remitgate.app.accounting.sync.run import Run, as_json, called, record_of
from remitgate.app.accounting.sync.settlements import (
    Settlement,
    amounts_settled,
    matched_name,
    settlements_of,
)
from remitgate.app.views.wording import refusal
from remitgate.kernel import commands as cmd
from remitgate.kernel.accounting.coding import is_account_code
from remitgate.kernel.accounting.sync.links import went_in_file
from remitgate.kernel.accounting.sync.records import Link
from remitgate.kernel.banking.marks import marks_on
from remitgate.kernel.banking.restores import is_possibly_paid
from remitgate.kernel.bills.claim import Claim, Kind, is_reference
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import DAY, date_of, number_key
from remitgate.kernel.values.identifiers import reference_key
from remitgate.kernel.values.money import format_money

_SAME_PAYMENT_DAYS = 5
_MAX_REFERENCE = 40


class _Sent(NamedTuple):
    """What our own records settle of one bill in the ledger."""

    amount: int
    is_unsure: bool  # one of them is on its way
    to_void: dict[str, int]  # the payments that came back, by their keys


class LedgerBills:
    def __init__(self, run: Run, accounts: Accounts, covered: Container[str]) -> None:
        self._run, self._accounts, self._covered = run, accounts, covered
        self._links_before = run.links
        self._gone: set[str] = set()  # our bills whose record there is void or deleted
        self._history: dict[str, Link] = {}

    def _ours(self, theirs: str) -> str:
        """The id of the bill that was linked to it, or else an empty one."""
        return max(self._links_before.leading_to("bill", theirs), default="").removeprefix("bill|")

    def _sent_as(self, key: str | None) -> Link | None:
        return next(iter(self._run.links.citing(f"key|{key}").values()), None)

    def _sent_on(self, theirs: str, bill: Bill) -> _Sent:
        standing = {f"{each.kind}|{each.name}" for each in self._settlements(bill)}
        amount, is_unsure, to_void = 0, False, {}
        for name, link in self._run.links.citing(f"settles|{theirs}").items():
            share = amounts_settled(record := record_of(link))[theirs]
            amount, is_unsure = amount + share, is_unsure or link.state != "sent"
            if isinstance(record, records.NewPayment) and name not in standing:
                to_void[record.key] = share
        return _Sent(amount, is_unsure, to_void)

    def _settlements(self, bill: Bill) -> list[Settlement]:
        return settlements_of(self._run.books, self._run.actor.id, bill.id)

    def _matched(self, bill: Bill) -> dict[str, Link]:
        return self._run.links.leading_to("matched", bill.id)

    def take(self, listed: Iterable[records.Bill], history_until: date, *, only_open: bool) -> None:
        """A paid bill that is dated before `history_until` is not taken in, though it may be linked."""
        run, found = self._run, dict[str, records.Bill | None]()
        found.update({each.id: each for each in listed})
        for id in self._to_look_up(only_open) - found.keys():
            found[id] = run.call(partial(run.connector.bill, id))
        standing = [each for each in found.values() if each and not each.is_void]
        self._gone = {*map(self._ours, found.keys() - {each.id for each in standing})} - {""}
        # A credit comes last, as its use is recognised on the bill that it was set against.
        for theirs in sorted(standing, key=lambda each: (each.is_credit, each.day, each.id)):
            if bill := self._bill_for(theirs, may_enter=bool(theirs.open) or theirs.day >= history_until):
                self._compare(theirs, bill)
        for id in sorted(self._gone):
            self._note_gone(run.books.bills[id])
        run.note(self._history)

    def _to_look_up(self, only_open: bool) -> set[str]:
        """A bill that the ledger no longer lists as open was paid there, or deleted.

        With `only_open`, those that are closed here and in no conflict are left to the next whole sync.
        """
        run, ids, live = self._run, set[str](), self._run.books.live_bills()
        in_conflict = {each.removeprefix("conflict|") for each in run.earlier if each.startswith("conflict|")}
        for ours in {*live, *in_conflict} if only_open else run.links.of_kind("bill"):
            if theirs := run.id_of(f"bill|{ours}"):
                sent = self._sent_on(theirs, bill := run.books.bills[ours])
                known = sent.amount + self._entered_there(bill) + self._unsourced(bill)
                if bill.owed > known or ours in in_conflict or sent.to_void:
                    ids.add(theirs)
        # A late copy of an invoice that was paid there long ago must be neither sent nor paid.
        for bill in filter(self._is_free, map(run.books.bills.__getitem__, live)):
            if number := bill.claim.number:
                key = number_key(bill.claim.vendor, bill.claim.kind, number)
                ids.update(link.id for link in run.links.citing(f"number|{key}").values())
        return ids | {about.partition("|")[2] for about in run.earlier if about.startswith("their bill|")}

    def _bill_for(self, theirs: records.Bill, may_enter: bool) -> Bill | None:
        run, own = self._run, self._sent_as(theirs.key)
        linked = run.books.bills.get(self._ours(theirs.id))
        if linked and (linked.booking or own):
            return linked
        if own and (own.id == theirs.id or own.state != "sent"):
            return None
        vendor = run.id_of(f"their vendor|{theirs.vendor}")
        match = None if own or vendor is None else self._match(theirs, vendor)
        if match and not (match.is_live or theirs.open or match.id in self._covered):
            return None  # it was closed on both sides before the sync began
        # The same invoice may have come by mail too. The one that people approved stands for it.
        if match and (linked is None or linked.rejected or match.booking):
            run.did("in", f"{called(run.books, match)} is in the ledger already, and is now linked")
            return self._link(theirs, match, linked)
        if linked or (theirs.key and theirs.number == theirs.key and not theirs.open):
            return linked  # the second is a discount of our own, whose link was lost
        if may_enter:
            return self._enter(theirs, vendor)
        if vendor and theirs.number:
            key = number_key(vendor, _kind(theirs), theirs.number)
            self._history[f"history|{theirs.id}"] = Link("theirs", theirs.id, cites=(f"number|{key}",))
        return None

    def _match(self, theirs: records.Bill, vendor: str) -> Bill | None:
        books, number = self._run.books, theirs.number or ""
        fitting = [
            bill
            for bill in books.bills_under(number_key(vendor, _kind(theirs), number))
            if reference_key(bill.claim.number or "") == reference_key(number)
            and bill.claim.currency == theirs.currency
            and (bill.claim.issue_date == theirs.day or self._has_amount(bill, theirs))
            and self._is_free(bill)
        ]
        return max(
            fitting, key=lambda bill: (self._has_amount(bill, theirs), bool(bill.booking)), default=None
        )

    def _has_amount(self, bill: Bill, theirs: records.Bill) -> bool:
        """An opening item may be on file at what was still open. A monthly bill may reuse its number."""
        is_near = abs(((bill.claim.issue_date or theirs.day) - theirs.day).days) < 25
        return is_near and (
            theirs.total in bill.claim.amounts or (bill.imported and bill.owed == theirs.open)
        )

    def _is_free(self, bill: Bill) -> bool:
        link = self._run.links.get(f"bill|{bill.id}")
        return link is None or link.state in ("refused", "voided") or bill.id in self._gone

    def _link(self, theirs: records.Bill, bill: Bill, replaced: Bill | None = None) -> Bill:
        old = self._run.links.get(f"bill|{bill.id}")
        links = {f"bill|{replaced.id}": Link("voided")} if replaced else {}
        is_ours = bool(theirs.key) or went_in_file(self._run.books, bill.id)
        revision = old.revision + 1 if old else 0
        link = Link("theirs", theirs.id, record=theirs.vendor, revision=revision, has_our_lines=is_ours)
        self._run.note(links | {f"bill|{bill.id}": link})
        self._gone.discard(bill.id)
        return bill

    def _enter(self, theirs: records.Bill, vendor: str | None) -> Bill | None:
        run, about, money = self._run, f"their bill|{theirs.id}", format_money(theirs.total, theirs.currency)
        name = f"The ledger's {_kind(theirs).replace('_', ' ')} {theirs.number or theirs.id} for {money}"
        if not run.admits(about):
            return None
        if self._sent_as(theirs.key):  # with another key, it was sent by entries that a restore has lost
            run.report(about, f"{name} is a copy of one that was sent from here. Void it there.")
            return None
        if vendor is None:
            run.report(about, f"{name} is of a vendor that is archived there or not taken in.")
            return None
        number, order = (
            each if each and is_reference(each) else None for each in (theirs.number, theirs.order)
        )
        claim = Claim(
            theirs.currency,
            _kind(theirs),
            vendor,
            number=number,
            issue_date=theirs.day,
            due_date=theirs.due,
            total=theirs.total,
            tax=theirs.tax,
            order=order,
        )
        decision = run.ask(cmd.SubmitBill, claim)
        if (bill := decision.books.bills.get(decision.subject or "")) is None:
            run.report(about, f"{name} was not taken in. {refusal(decision)}")
        elif not self._is_free(bill):
            run.report(about, f"{name} is there twice. Void one of the two.")
        else:
            run.did("in", f"{called(run.books, bill)}, entered in the ledger")
            return self._link(theirs, bill)
        return None

    def _note_gone(self, bill: Bill) -> None:
        run, link = self._run, self._run.links[f"bill|{bill.id}"]
        if bill.rejected or (link.state == "sent" and bill.booking is None):
            run.note({f"bill|{bill.id}": Link("voided", revision=link.revision + 1)})
        else:
            self._hold(bill, "was voided or deleted in the ledger. Reject it here, or enter it there again.")

    def _hold(self, bill: Bill, text: str, why: str = "has changed or voided it") -> None:
        """Once only, so that a person's release stands."""
        run = self._run
        holds = not bill.is_credit and bill.is_live
        if (
            self._conflict(bill, text + " A dispute holds it until an approver releases it." * holds)
            and holds
        ):
            run.ask(cmd.DisputeBill, bill.id, f"The accounting system {why}.")

    def _conflict(self, bill: Bill, text: str) -> bool:
        return self._run.report(f"conflict|{bill.id}", f"{called(self._run.books, bill)} {text}")

    def _entered_there(self, bill: Bill) -> int:
        """As far as these books know."""
        return self._marked(bill) + sum(int(each.record) for each in self._matched(bill).values())

    def _marked(self, bill: Bill) -> int:
        run = self._run
        return sum(each.amount for each in marks_on(run.books, bill.id) if each.by == run.actor.id)

    def _compare(self, theirs: records.Bill, bill: Bill) -> None:
        run, money = self._run, partial(format_money, currency=theirs.currency)
        if (ours := self._sent_on(theirs.id, bill)).is_unsure:
            run.keep_problem(f"conflict|{bill.id}")
            return
        link, owed = run.links[f"bill|{bill.id}"], BillContext(run.books, bill).owed
        sent = record_of(link) if link.state == "sent" else None
        if bill.rejected:
            if sent is None or theirs.open != theirs.total:
                paid = "paid" if theirs.open < theirs.total else "open"
                self._conflict(
                    bill, f"is rejected here and {paid} in the ledger. Void it there, or reopen it."
                )
            return
        total = sum(each.net + each.tax for each in sent.lines) if isinstance(sent, records.NewBill) else owed
        is_changed = theirs.currency != bill.claim.currency or (theirs.total != total and not bill.imported)
        settled = (owed if bill.imported else theirs.total) - theirs.open - self._settled_by_us(theirs, ours)
        self._forget_returned(theirs, bill, settled)
        if (missing := self._entered_there(bill) - settled) > 0 and not is_changed:
            self._conflict(
                bill,
                f"has {money(missing)} more open in the ledger than it should. If a payment was deleted "
                "there, enter it again. If it was never made, take back its mark as paid: "
                "remitgate bills mark-paid --undo",
            )
        elif settled - self._entered_there(bill) > self._unsourced(bill):
            self._take_payments(theirs, bill, settled - self._entered_there(bill) - self._unsourced(bill))
        if is_changed:
            self._hold(bill, f"is for {money(theirs.total)} in the ledger. Correct it on one side.")

    def _settled_by_us(self, theirs: records.Bill, sent: _Sent) -> int:
        """Lost entries may have voided a payment that came back, and sent another of the same amount."""
        there = self._keys_on(theirs) if sent.to_void else set()
        return sent.amount - sum(amount for key, amount in sent.to_void.items() if key not in there)

    def _keys_on(self, theirs: records.Bill) -> set[str | None]:
        return self._run.call(lambda: {each.key for each in self._run.connector.payments(theirs)})

    def _unsourced(self, bill: Bill) -> int:
        """Paid, as an import or a person said, from an account that only the ledger can know."""
        own = sum(each.amount for each in self._settlements(bill))
        return max(0, bill.sent - own - self._marked(bill))

    def _forget_returned(self, theirs: records.Bill, bill: Bill, settled: int) -> None:
        """A payment that was entered on both sides has come back, which only a person can undo there."""
        current = {matched_name(each, bill.id) for each in self._settlements(bill)}
        for name in sorted(self._matched(bill).keys() - current):
            key = self._run.links[name].basis
            if key in self._keys_on(theirs) if key else settled >= self._entered_there(bill):
                which = key or "the one entered"
                self._conflict(bill, f"had a payment that has come back. Remove {which} in the ledger.")
            else:
                self._run.note({name: Link("voided")})

    def _take_payments(self, theirs: records.Bill, bill: Bill, amount: int) -> None:
        run = self._run
        listed = run.call(lambda: list(run.connector.payments(theirs)))
        unlinked = sorted([each for each in listed if not self._sent_as(each.key)], key=attrgetter("day"))
        matched = {link.basis for link in self._matched(bill).values()}
        payments = [each for each in unlinked if each.key not in matched]
        # A payment that may be a second one stays so until a person has looked. A lost one awaits its match.
        may_match = f"conflict|{bill.id}" not in run.earlier or any(each.key for each in unlinked)
        for own in self._settlements(bill):
            if may_match and own.amount <= amount and self._match_own(own, bill, payments, amount):
                amount -= own.amount
        lost = [each for each in payments if each.key and not bill.is_credit]
        if amount and sum(each.amount for each in lost) > self._unsourced(bill):
            self._ask_about_lost(bill, lost[-1])
            return
        while amount:
            payment = payments.pop() if payments else None
            part = min(amount, payment.amount) if payment and payment.amount > 0 else amount
            if not self._mark(bill.id, part, payment):
                return
            amount -= part

    def _match_own(self, own: Settlement, bill: Bill, payments: list[records.Payment], left: int) -> bool:
        """Someone typed our own payment in, a bank feed did, or it is lost. It then comes off `payments`.

        Until the bank confirms ours, a second payment is as likely, and can still be stopped.
        """
        run = self._run
        is_sent = run.id_of(f"{own.kind}|{own.name}") or matched_name(own, bill.id) in self._matched(bill)
        if is_sent or own.bill != bill.id:
            return False
        same = next((each for each in payments if _is_same(each, own)), None)
        if same:
            payments.remove(same)
        elif own.kind == "payment" or left - own.amount < sum(each.amount for each in payments):
            return False
        key = (same and same.key) or ""
        for id in (own.bill, own.source) if own.kind == "credit" else (own.bill,):
            run.note({matched_name(own, id): Link("theirs", id, record=as_json(own.amount), basis=key)})
        run.did("in", f"{called(run.books, bill)}: its {own.kind} is in the ledger already")
        return True

    def _ask_about_lost(self, bill: Bill, payment: records.Payment) -> None:
        text = (
            f"has a payment of {format_money(payment.amount, bill.claim.currency)} on {payment.day} in the "
            f"ledger, {payment.key}, which was sent from here before a restore. Look for it at the bank."
        )
        if_unpaid = "If it was never made or came back, void it there, with its discount."
        if is_possibly_paid(self._run.books, bill):
            self._conflict(bill, f"{text} Then give its file, or clear the bill: remitgate payments clear")
        elif bill.is_live:
            remedy = f"If it was made: remitgate bills mark-paid. {if_unpaid}"
            self._hold(bill, f"{text} {remedy}", "shows a payment that a restore has lost")
        else:
            remedy = f"If it was made, the bill is paid twice: remitgate payments recover. {if_unpaid}"
            self._conflict(bill, f"{text} {remedy}")

    def _mark(self, id: str, amount: int, payment: records.Payment | None) -> bool:
        run, bill = self._run, self._run.books.bills[id]
        money, left = partial(format_money, currency=bill.claim.currency), BillContext(run.books, bill).owed
        if part := min(amount, max(0, left - bill.sent)):
            code, reference = (payment.account, payment.reference) if payment else (None, None)
            paying = self._accounts.paying_account(code)
            is_listed = code and code in run.books.chart and is_account_code(code)
            decision = run.ask_about(
                bill,
                cmd.MarkPaid,
                id,
                "The accounting system shows it as paid.",
                part,
                min(payment.day, date_of(run.service.now() // DAY)) if payment else None,
                paying,
                code if paying is None and is_listed else None,
                "".join(filter(str.isprintable, reference or ""))[:_MAX_REFERENCE] or None,
            )
            if decision is None or not decision.allowed:
                cause = refusal(decision) if decision else "Sync again."
                self._conflict(bill, f"has {money(part)} settled in the ledger, and not here. {cause}")
                return False
            review = ". Nobody had approved it: remitgate payments review" * (id in run.books.unreviewed)
            run.did("in", f"{called(run.books, bill)}: {money(part)} settled in the ledger{review}")
        if part < amount:
            self._conflict(
                bill,
                f"may be paid twice: the ledger shows a further {money(amount - part)} that was not sent "
                "from here. If it is our own payment, remove it there. Otherwise void ours, or "
                "get the money back: remitgate payments void, or remitgate payments recover",
            )
        return part == amount


def _is_same(theirs: records.Payment, own: Settlement) -> bool:
    is_near = abs((theirs.day - own.day).days) <= _SAME_PAYMENT_DAYS
    is_known = bool(theirs.key) or (is_near and own.is_confirmed)
    return own.kind == "payment" and theirs.amount == own.amount and is_known


def _kind(theirs: records.Bill) -> Kind:
    return "credit_note" if theirs.is_credit else "invoice"
