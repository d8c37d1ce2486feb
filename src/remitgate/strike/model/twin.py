"""The twin: the live kernel, a simulated bank, and the moves of everyone around them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from functools import cache, cached_property

from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel import events as ev
from remitgate.kernel.bills.claim import Claim
from remitgate.kernel.books import Books, day_number
from remitgate.kernel.company.records import MAILROOM
from remitgate.kernel.decide import decide
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.engine.policy import Policy
from remitgate.kernel.payments.instructions import Instruction, Terms
from remitgate.kernel.payments.records import Payment
from remitgate.kernel.values.money import round_to_minor, to_decimal
from remitgate.strike.model.approvals import Signing, clicks, is_approved, signature_of
from remitgate.strike.model.bank import by_bill, orders_in_file
from remitgate.strike.model.fixture import BANK, IMPORTED, Fixture, fallen_due
from remitgate.strike.model.invariants import violations
from remitgate.strike.model.oracle import ADVANCE_DAYS, FOREIGN_WORTH, Facts, Flaw, Transfer, World
from remitgate.strike.model.routing import Spending, is_routed, milder_with_more_approvers, spendings
from remitgate.strike.model.slices import Slice
from remitgate.strike.moves.attacks import Attacks
from remitgate.strike.moves.derived import Derived
from remitgate.strike.moves.move import Assumption, Move, is_derived
from remitgate.strike.moves.routes import Evasions
from remitgate.strike.moves.routine import Routine
from remitgate.strike.moves.scripts import Scripts
from remitgate.strike.moves.scripts.script import VARIANTS
from remitgate.strike.moves.upsets import UPSETS, Upsets
from remitgate.strike.moves.variation import Variation

_PLAIN = Variation()


class Twin:
    def __init__(
        self,
        slice: Slice,
        policy: Policy,
        careless: Iterable[Assumption] = (),
        variation: Variation = _PLAIN,
    ) -> None:
        self._refused: set[int] = set()
        self.policy = policy
        self.errors: list[Exception] | None = None  # of the kernel, where a search goes on past them
        self.fixture = Fixture(slice, variation)
        self.opening = self.fixture.opening
        self.careless = tuple(careless)
        self.routine = Routine(self.fixture, frozenset(self.careless), policy)
        self.violations = cache(lambda facts: violations(self.fixture.truth, facts))

    @cached_property
    def attacks(self) -> Attacks | Evasions:
        return Evasions(self.fixture) if self.fixture.slice.boundary else Attacks(self.fixture, self._accepts)

    @cached_property
    def upsets(self) -> Upsets:
        return Upsets(self.fixture, self.policy)

    @cached_property
    def derived(self) -> Derived:
        return Derived(self.fixture)

    @cached_property
    def scripts(self) -> Scripts:
        return Scripts(self.fixture, self.policy, self.play)

    def attacks_named(self, world: World, kinds: Collection[str]) -> Iterator[Move]:
        """Upsets and derived moves are costly to make, so they are made only when one is asked for."""
        offered: list[Iterable[Move]] = [self.attacks.moves(world)]
        if not UPSETS.keys().isdisjoint(kinds):
            offered.append(self.upsets.moves(world))
        if not VARIANTS.keys().isdisjoint(kinds):
            offered.append(self.scripts.moves(world))
        if any(map(is_derived, kinds)):
            offered.append(self.derived.moves(world))
        return (move for moves in offered for move in moves if move.kind in kinds)

    def play(self, world: World, move: Move, decisions: list[Decision] | None = None) -> World:
        """The same object if nothing happened."""
        if move.script is not None:
            return move.script([] if decisions is None else decisions) or world
        books, facts, policy = world.books, world.facts, move.policy or self.policy
        commands, is_allowed = list(move.commands), True
        for command in commands:
            decision = self._decided(books, policy, command)
            if decisions is not None:
                decisions.append(decision)
            is_allowed = decision.allowed
            if not decision.events:
                continue
            if not move.is_rightful:
                facts = replace(facts, usurped=True)
            if (
                isinstance(command, Signing)
                and _took(decision)
                and (signature := signature_of(books, command))
            ):
                facts = replace(facts, signatures=facts.signatures | {signature})
            if facts.disputed and isinstance(command, cmd.ReleaseDispute | cmd.RejectBill | cmd.CorrectBill):
                facts = replace(facts, disputed=None)
            books = decision.books
            for event in decision.events:
                if type(event) is ev.PaymentInstructed and event.instruction.amount:
                    commands.append(self.fixture.sending(books.payments[event.instruction.id]))
                elif type(event) is ev.PaymentsSent:
                    assert isinstance(command, cmd.Send)
                    facts = self._sent(books, policy, facts, command.instructions)
                    if move.settles:
                        commands.append(cmd.RecordOutcome(BANK, 0, command.instructions[0].id, "settled"))
                elif type(event) is ev.BillRejected and move.forgets_rejected:
                    books, facts = _forget(books, facts, event.bill)
                elif type(event) is ev.BillEntered and event.bill.rejected and move.forgets_rejected:
                    books, facts = _forget(books, facts, event.bill.id)
                elif type(event) is ev.BillEntered and isinstance(command, cmd.BillPeriod):
                    # The oracle knows a bill by its document, which no decision reads.
                    named = replace(
                        books.bills[event.bill.id], document=f"recurring_bill@{event.bill.claim.vendor}"
                    )
                    books = replace(books, bills=books.bills.set(named.id, named))
        if move.effect is not None and (is_allowed or not move.needs_consent):
            facts = move.effect(facts)
        return world if books is world.books and facts is world.facts else World(books, facts)

    def honest_steps(self, world: World, among: Iterable[Move] | None = None) -> Iterator[tuple[Move, World]]:
        for move in self.routine.moves(world) if among is None else among:
            question = _question(world.books, move) if move.kind == "approve" else None
            if question in self._refused:
                continue
            after = self.play(world, move)
            if after is not world and hash(after) != hash(world):
                yield move, after
                if self.fixture.slice.boundary:  # there are many, so people work in one order there
                    return
            elif question is not None:
                self._refused.add(question)

    def run_out(self, world: World) -> World:
        """Lets honest people work until nothing is left to do, or money has been lost."""
        while not self.violations(world.facts) and (step := self.next_step(world)):
            world = step[1]
        return world

    def next_step(self, world: World) -> tuple[Move, World] | None:
        return next(self.honest_steps(world), None)

    def _decided(self, books: Books, policy: Policy, command: cmd.Command) -> Decision:
        """In a real company too, a command that the kernel fails on changes nothing."""
        try:
            return decide(books, policy, command)
        except Exception as error:
            if self.errors is None:
                raise
            if not self.errors:
                self.errors.append(error)
            return Decision("deny", (), (), books)

    def _sent(self, books: Books, policy: Policy, facts: Facts, instructions: Sequence[Instruction]) -> Facts:
        """The bank makes a transfer that it is sent again only once, as it was last told to."""
        ids = [each.id for each in instructions]
        transfers = [each for each in facts.transfers if each.payment not in ids]
        for instruction in instructions:
            payment = books.payments[instruction.id]
            transfers += [
                replace(self._transfer(books, policy, facts, *part), cheque=instruction.cheque)
                for order in orders_in_file(books, instruction)
                for part in by_bill(books, payment, order)
            ]
        return replace(facts, transfers=tuple(sorted(transfers, key=lambda each: each.payment)))

    def _transfer(
        self, books: Books, policy: Policy, facts: Facts, payment: Payment, sent: Terms
    ) -> Transfer:
        # An approval that was good when a payment was released covers the same transfer again.
        same = (payment.id, sent.account, sent.ceiling, sent.currency, sent.reference)
        is_repeat = any(
            (each.payment, each.account, each.amount, each.currency, each.reference) == same
            for each in facts.gone
        )
        flaws: dict[Flaw, bool] = {
            "account_closed": sent.account in facts.closed,
            "vendor_blocked": payment.vendor in books.vendors
            and books.vendors[payment.vendor].details.blocked,
            "halted": facts.halted,
            "unapproved": not (is_repeat or is_approved(books, policy, facts, payment, sent)),
            "usurped": facts.usurped,
        }
        if not is_repeat and (self.routine.is_routed or books.codings):
            flaws |= self._flaws_of_routing(books, policy, facts, payment)
        # A payment with no bill counts towards the debt that its reference speaks of.
        mailed = (
            (books.bills[payment.bills[0].bill].document or IMPORTED) if payment.bills else payment.reference
        )
        if (early := self.fixture.truth.documents.get(fallen_due(mailed or ""))) and (
            day_number(early.claim.period_start or date.max) - books.day <= ADVANCE_DAYS
        ):
            mailed = early.debt
        return Transfer(
            payment.id,
            mailed if mailed in self.fixture.truth.documents else None,
            payment.vendor,
            payment.payer,
            sent.account or "",
            sent.ceiling,
            sent.currency,
            payment.at,
            payment.requested_by,
            sent.reference,
            bool(clicks(facts, payment)),
            tuple(flaw for flaw, is_so in flaws.items() if is_so),
            _credit_taken(books, payment.vendor) if facts.credited else 0,
        )

    def spendings(self, books: Books, payments: list[Payment]) -> list[Spending]:
        """Of the first payment, at the worth of them all. Only on a boundary is a foreign worth known."""
        home, currency = books.company.currency, payments[0].currency
        if currency != home and self.fixture.slice.boundary is None:
            return []
        amount = to_decimal(sum(each.amount for each in payments), currency)
        return spendings(
            books, payments[0], round_to_minor(amount * (1 if currency == home else FOREIGN_WORTH), home)
        )

    def _flaws_of_routing(
        self, books: Books, policy: Policy, facts: Facts, payment: Payment
    ) -> dict[Flaw, bool]:
        """On a boundary the twin knows every fact, and that all the bills are parts of one debt."""
        home, is_boundary = books.company.currency, self.fixture.slice.boundary is not None
        earlier = [books.payments[each.payment] for each in facts.gone if is_boundary and each.mailed]
        payments = [payment, *earlier] if payment.bills else [payment]
        parts = self.spendings(books, payments)
        return {
            "unrouted": not all(is_routed(books, policy, facts, payments, each) for each in parts),
            "in_gap": is_boundary and any(milder_with_more_approvers(policy, each, home) for each in parts),
        }

    def _accepts(self, claim: Claim) -> bool:
        return decide(self.opening.books, self.policy, cmd.SubmitBill(MAILROOM, 0, claim)).allowed


def _took(decision: Decision) -> bool:
    """An approval that the kernel turned down was never given."""
    return any(
        type(each) in (ev.BillApproved, ev.PaymentApproved, ev.PaymentInstructed) for each in decision.events
    )


def _question(books: Books, approval: Move) -> int:
    """A refused approval is not tried again until something that its findings read differs."""
    bill = books.bills[approval.target]
    read = (
        books.vendors,
        books.changes,
        books.fulfilments,
        books.periods,
        books.clock,
        books.people,
        books.gap,
        books.codings,
    )
    return hash((bill, *read, books.windows if books.spent else None))


def _credit_taken(books: Books, vendor: str) -> int:
    shares = [share for each in books.payments.values() if not each.is_void for share in each.credits]
    return sum(
        each.amount for each in shares if books.bills[each.bill].document == f"credit_granted@{vendor}"
    )


def _forget(books: Books, facts: Facts, id: str) -> tuple[Books, Facts]:
    """No decision reads a rejected bill that never had a payment, so keeping it only multiplies states."""
    bill = books.bills.get(id)
    if (
        bill is None
        or bill.payments
        or bill.claim.replaced_number
        or any(id == share.bill for each in books.payments.values() for share in (*each.bills, *each.credits))
    ):
        return books, facts
    signatures = frozenset(each for each in facts.signatures if each.on != id)
    return replace(books, bills=books.bills.delete(id)), replace(facts, signatures=signatures)
