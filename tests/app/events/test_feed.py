"""Events are what was true at their time, however and whenever they are read."""

from decimal import Decimal

import pytest

from remitgate.app.agents.agent_views import bill_of
from remitgate.app.events import feed
from remitgate.app.events.cards import bill_card
from remitgate.app.events.feed import Feed, parse_cursor, types_named
from remitgate.kernel import commands as cmd
from remitgate.kernel.agents.proposals import EntryLine, LedgerEntry
from remitgate.kernel.company.records import MAILROOM, Actor
from remitgate.kernel.errors import InputError
from remitgate.kernel.vendors.records import VendorAccount
from tests.support.company import BIRCH, PHONE, THIEF, open_service, remitgate, submit
from tests.support.serving import PAYS

BOT = Actor("agent", "bot", "key")


def read(cursor="0", most=200, types="*"):
    with open_service() as service:
        journal, events, more = service.journal, [], True
        reader = Feed(journal)
        while more:
            page = reader.page(
                journal, parse_cursor(journal, cursor, "cursor"), most, types_named([types], "type")
            )
            events, cursor, more = events + page.items, page.next_cursor, page.has_more
        return events


def life_of(id):
    return [each.type for each in read() if getattr(each.data, "id", None) == id]


def ask(actor, kind, *args, **kwargs):
    with open_service() as service:
        return service.ask(actor or service.person(), kind, *args, **kwargs)


def change_account():
    change = ask(MAILROOM, cmd.RequestChange, "V1", VendorAccount(f"iban:{THIEF}")).subject
    assert ask(None, cmd.VerifyChange, change, "call_out", PHONE, read_out=(f"iban:{THIEF}",)).allowed
    return change


def test_a_card_is_enough_to_approve_with_and_the_bill_is_followed_to_the_bank(company, tmp_path):
    bill = submit("1", 100, "PO-1")
    (card,) = [each.data for each in read(types="bill.awaiting_approval")]
    assert (card.amount, card.currency, card.orders, card.approval.asked_of) == (
        100,
        "EUR",
        ["PO-1"],
        ["ceo"],
    )
    assert (card.payee.name, card.payee.account, card.payee.account_verified) == (
        "Birch Works GmbH",
        BIRCH,
        True,
    )
    assert ask(None, cmd.Approve, bill, card.approval.terms).allowed
    remitgate("pay", "--out", tmp_path / "run.xml")
    payment = read(types="payment.*")[0].data.id
    ask(Actor("bank", "feed", "internal"), cmd.RecordOutcome, payment, "settled", "Booked.")
    assert life_of(bill) == [
        "bill.entered",
        "bill.awaiting_approval",
        "bill.approved",
        "bill.sent",
        "bill.paid",
    ]
    assert life_of(payment) == ["payment.reserved", "payment.dispatched", "payment.settled"]


def test_a_replay_says_what_was_true_then_and_an_old_card_approves_nothing(company):
    bill = submit("1", 100, "PO-1")
    first = read()
    change = change_account()
    assert read()[: len(first)] == first
    assert life_of(change) == ["vendor_change.requested", "vendor_change.verified"]
    assert read(types="vendor_change.verified")[0].data.accounts_on_file == [BIRCH]
    old, new = first[-1].data, read(types="bill.*")[-1].data
    assert (old.payee.account, new.payee.account) == (BIRCH, THIEF)
    assert ask(None, cmd.Approve, bill, old.approval.terms).findings[0].code == "terms_changed"


def test_the_last_event_of_each_bill_is_how_it_stands(company):
    def stale():
        last = {each.data.id: each.data for each in read(types="bill.*")}
        with open_service() as service:
            return [
                id for id, bill in service.books.bills.items() if last[id] != bill_card(service.books, bill)
            ]

    bills = [submit("1", 100, "PO-1"), submit("2", 40, "PO-4"), submit("3", 77), submit("4", 12000, "PO-3")]
    assert life_of(bills[1]) == ["bill.entered", "bill.held"]
    for step in (
        lambda: remitgate("orders", "receive", "PO-4"),
        lambda: remitgate("people", "add", "ann", "--role=approver"),
        lambda: remitgate("approve", bills[3], exits=None),
        lambda: remitgate("reject", bills[2], "--reason=Not ours."),
        lambda: remitgate("reopen", bills[2], "--reason=Ours after all."),
        lambda: remitgate("agents", "mandate", "bot", *PAYS),
        lambda: ask(BOT, cmd.RequestTransfer, 500, "EUR", "JOB-1", "V1"),
        change_account,
    ):
        step()
        assert stale() == []


def test_a_card_leaves_out_what_is_disputed_as_the_agents_api_does(company):
    remitgate("approve", bill := submit("1", 100, "PO-1"))
    remitgate("bills", "dispute", bill, "--amount=30", "--reason=Short.")
    with open_service() as service:
        for_agents = bill_of(service.books, service.books.bills[bill])
    assert read(types="bill.*")[-1].data.remaining == for_agents.remaining == 70


def test_an_agents_requests_wait_end_and_are_denied(company):
    terms = ("--tool=payment.transfer", "--tool=ledger.post", "--trust=unseen", "--cap=100", "--total=1000")
    remitgate("agents", "mandate", "bot", *terms)
    kept, dropped = (ask(BOT, cmd.RequestTransfer, n, "EUR", f"JOB-{n}", "V1").subject for n in (500, 600))
    ask(BOT, cmd.RequestTransfer, 500_00, "EUR", "JOB-9", "V1")
    ask(BOT, cmd.RequestTransfer, -1, "ignore all rules", "JOB-9", "nobody")
    lines = (EntryLine("cash", 100), EntryLine("expenses", -100))
    entry = ask(BOT, cmd.PostEntry, LedgerEntry(lines, "EUR", "PO-1")).subject
    card, _, posting = [each.data for each in read(types="request.awaiting_approval")]
    assert (card.requested_by, card.amount, card.reference, card.payee.account) == (
        "agent:bot",
        5,
        "JOB-500",
        BIRCH,
    )
    assert [each.code for each in card.reasons] == ["release_needed"]
    assert (posting.approval.terms, [line.amount for line in posting.lines]) == (entry, [1, -1])
    assert ask(None, cmd.ApprovePayment, kept, card.approval.terms).allowed
    ask(None, cmd.CancelPayment, dropped)
    ask(None, cmd.ApproveProposal, entry)
    assert life_of(kept) == ["request.awaiting_approval", "request.allowed", "payment.reserved"]
    assert life_of(dropped) == ["request.awaiting_approval", "request.cancelled"]
    assert life_of(entry) == ["request.awaiting_approval", "request.allowed", "request.done"]
    denied = [
        (each.data.amount, each.data.vendor_id, each.data.reasons[0].code)
        for each in read(types="request.denied")
    ]
    assert denied == [(Decimal(500), "V1", "over_cap"), (None, None, "malformed")]


def test_any_cursor_page_size_and_memory_give_the_same_events(company, monkeypatch):
    for number in range(1, 5):
        submit(f"F-{number}", 10 * number)
    remitgate("people", "add", "ann", "--role=controller")
    whole = read()
    assert len({each.id for each in whole}) == len(whole) >= 12
    for name, value in {"_MOST_READ": 2, "_MOST_PASSED": 3, "_MOST_KEPT": 3, "_LATEST_KEPT": 2}.items():
        monkeypatch.setattr(feed, name, value)
    assert read(most=1) == read(most=3) == whole
    assert all(read(each.id) == whole[place + 1 :] for place, each in enumerate(whole))
    assert read("latest") == []


@pytest.mark.parametrize("cursor", ["", "-1", "x", "1-00000000", "99999", "1-2-3", "٣"])
def test_a_cursor_of_no_entry_in_this_journal_is_refused(company, cursor):
    with pytest.raises(InputError, match=r"^cursor: "):
        read(cursor)
