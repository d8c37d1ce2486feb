"""What a key is worth, to the kernel and to the checker, each when the other is out of the way."""

from datetime import date
from decimal import Decimal

import pytest
from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel import decide
from remitgate.kernel.access.records import SERVICE_SCOPES
from remitgate.kernel.bills.context import BillContext
from remitgate.kernel.books import DAY
from remitgate.kernel.company.records import Actor
from remitgate.kernel.purchasing import handlers
from remitgate.kernel.purchasing.records import Contract, Grant, Order, OrderLine, Receipt
from tests.checker.office import CheckedOffice
from tests.kernel.agents.test_own_requests import MANDATE
from tests.support.office import AGENT, OTHER, SYSTEM, TODAY, cents, codes

ERP = Actor("service", "erp", "key", "a" * 12)
APPROVER = Actor("person", "approver", "key", "b" * 12)
ORDER = Order("E-1", "V1", "EUR", (OrderLine("1", "Goods", Decimal(1), Decimal(100)),))
RECEIPT = Receipt("R-1", "E-1", "1", Decimal(1), TODAY)
CONTRACT = Contract("K-1", "V1", "EUR", date(2026, 11, 1), cents(100))


@pytest.fixture
def office():
    office = CheckedOffice()
    office.do("controller", cmd.IssueServiceKey, "erp", "a" * 64, SERVICE_SCOPES, 5)
    office.do("approver", cmd.IssuePersonalKey, "b" * 64, 5)
    return office


def grant(office, per_bill=100, per_month=1000):
    office.do("controller", cmd.SetGrant, Grant(ERP.id, "EUR", cents(per_bill), cents(per_month)))


def terms(office, id):
    return BillContext(office.books, office[id]).terms


def paid(office, id):
    office.do("approver", cmd.Approve, id)
    return office.verdict_on(id)


def take_any_key(monkeypatch):
    monkeypatch.setattr(decide, "key_refusal", lambda *_: None)


def rotate(office, grace_seconds):
    office.do(
        "controller", cmd.IssueServiceKey, "erp", "c" * 64, SERVICE_SCOPES, 5, "", ERP.key, grace_seconds
    )


def change(office, name, **fields):
    office.do("controller", cmd.SetPerson, replace(office.books.people[name], **fields))


@pytest.mark.parametrize("backing", ["order", "contract"])
def test_a_purchase_made_and_approved_with_keys_is_paid_and_its_extract_proves_it(office, backing):
    grant(office)
    rotate(office, DAY)
    if backing == "order":
        office.do(ERP, cmd.PutOrder, ORDER)
        office.do(ERP, cmd.PutReceipt, RECEIPT)
    else:
        office.do(ERP, cmd.PutContract, CONTRACT)
    id = office.mail("1", 100, by=ERP, order="E-1" if backing == "order" else None)
    office.do(APPROVER, cmd.Approve, id, terms(office, id))
    office.do("approver", cmd.RevokeApiKey, APPROVER.key)
    assert office.verdict_on(id) == ""


def for_orders_only(office):
    office.do("controller", cmd.IssueServiceKey, "erp", "c" * 64, ("orders.write",), 5)
    return replace(ERP, key="c" * 12)


def of_another_service(office):
    office.do("controller", cmd.IssueServiceKey, "shop", "c" * 64, SERVICE_SCOPES, 5)
    return replace(ERP, key="c" * 12)


def set_back(office):
    true_time = office.now
    office.now += 11 * DAY
    office.do("controller", cmd.NoteAccess, "signed_in")
    office.do("controller", cmd.ConfirmClock, true_time)
    office.now = true_time


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda office: office.do("controller", cmd.RevokeApiKey, ERP.key), "key_revoked"),
        (lambda office: office.wait(5), "key_revoked"),
        (lambda office: rotate(office, 0), "key_revoked"),
        (lambda office: (rotate(office, DAY), office.wait(1)), "key_revoked"),
        (lambda office: replace(ERP, key=None), "key_revoked"),
        (of_another_service, "key_revoked"),
        (set_back, "key_revoked"),
        (for_orders_only, "out_of_scope"),
    ],
)
def test_a_receipt_sent_with_no_good_key_counts_for_neither(office, monkeypatch, spoil, code):
    grant(office)
    office.do(ERP, cmd.PutOrder, ORDER)
    sender = other if isinstance(other := spoil(office), Actor) else ERP
    assert codes(office.ask(sender, cmd.PutReceipt, RECEIPT)) == [code]
    take_any_key(monkeypatch)
    office.do(sender, cmd.PutReceipt, RECEIPT)
    assert "exceeds what order E-1 backs" in paid(office, office.mail("1", 100, order="E-1"))


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda office: office.do("approver", cmd.RevokeApiKey, APPROVER.key), "key_revoked"),
        (lambda office: office.wait(5), "key_revoked"),
        (
            lambda office: [change(office, "approver", roles=(each,)) for each in ("owner", "approver")],
            "key_revoked",
        ),
        (lambda office: [change(office, "approver", active=each) for each in (False, True)], "key_revoked"),
        (lambda office: replace(APPROVER, name="controller"), "key_revoked"),
        (lambda office: replace(APPROVER, key=ERP.key), "key_revoked"),
        (lambda office: None, "terms_not_named"),
    ],
)
def test_an_approval_sent_with_no_good_key_counts_for_neither(office, monkeypatch, spoil, code):
    id = office.ordered_bill("1", 100)
    sender = other if isinstance(other := spoil(office), Actor) else APPROVER
    seen = None if code == "terms_not_named" else terms(office, id)
    assert codes(office.ask(sender, cmd.Approve, id, seen)) == [code]
    take_any_key(monkeypatch)
    office.do(sender, cmd.Approve, id, seen)
    assert "has approved these terms" in office.verdict_on(id)


def issue_agent_key(office, letter, grace_seconds=0, to=AGENT.name):
    office.do("controller", cmd.IssueKey, to, letter * 64, grace_seconds)


def of_another_agent(office):
    office.do("controller", cmd.IssueMandate, "rival", MANDATE)
    issue_agent_key(office, "e", to="rival")
    return replace(AGENT, key="e" * 12)


@pytest.mark.parametrize(
    ("then", "is_good"),
    [
        (lambda office: office.wait(20), True),
        (lambda office: issue_agent_key(office, "e", DAY), True),
        (set_back, True),
        (lambda office: office.do("controller", cmd.RevokeKeys, AGENT.name), False),
        (lambda office: issue_agent_key(office, "e"), False),
        (lambda office: (issue_agent_key(office, "e", DAY), office.wait(1)), False),
        (lambda office: (issue_agent_key(office, "e", DAY), issue_agent_key(office, "f")), False),
        (lambda o: (issue_agent_key(o, "e", DAY), issue_agent_key(o, "f", 2 * DAY), o.wait(1)), False),
        (lambda office: (issue_agent_key(office, "e", DAY), set_back(office)), False),
        (lambda office: replace(AGENT, key="f" * 12), False),
        (of_another_agent, False),
    ],
)
def test_an_agents_request_counts_for_either_only_with_a_good_key(office, monkeypatch, then, is_good):
    office.do("controller", cmd.IssueMandate, AGENT.name, MANDATE)
    issue_agent_key(office, "d")
    sender = other if isinstance(other := then(office), Actor) else replace(AGENT, key="d" * 12)
    if not is_good:
        assert codes(office.ask(sender, cmd.RequestTransfer, 50_00, "EUR", "JOB-1", "V1")) == ["key_revoked"]
        take_any_key(monkeypatch)
    office.do(SYSTEM, cmd.ReleasePayment, office.do(sender, cmd.RequestTransfer, 50_00, "EUR", "JOB-1", "V1"))
    assert office.verdicts == [""] if is_good else "Nobody with the right" in office.verdicts[0]


def test_a_call_recorded_with_a_personal_key_counts_for_neither(office, monkeypatch):
    pending = office.request_account()
    assert codes(office.call(pending, by=APPROVER)) == ["out_of_scope"]
    take_any_key(monkeypatch)
    assert office.call(pending, by=APPROVER).allowed
    assert "Nobody has verified" in paid(office, office.ordered_bill("1", 100, accounts=(OTHER,)))


@pytest.mark.parametrize("caps", [None, (99, 1000), (100, 199)])
def test_beyond_a_grant_both_refuse_a_contracts_bill(office, caps):
    if caps:
        grant(office, *caps)
    if caps == (100, 199):
        office.do(ERP, cmd.PutOrder, ORDER)
        office.do(ERP, cmd.PutReceipt, RECEIPT)
        assert paid(office, office.mail("E-77", 100, order="E-1", issue_date=date(2026, 11, 2))) == ""
    office.do(ERP, cmd.PutContract, CONTRACT)
    office.do("clerk", cmd.PutContract, replace(CONTRACT, end=date(2030, 1, 1)))
    id = office.mail("1", 100)
    assert codes(office.approve(id)) == ["order_not_granted"]
    office.break_kernel("obligation")
    assert "no controller's grant covers" in paid(office, id)


def test_a_service_cannot_raise_a_clerks_contract(office, monkeypatch):
    office.do("clerk", cmd.PutContract, CONTRACT)
    raised = replace(CONTRACT, amount=cents(200))
    assert codes(office.ask(ERP, cmd.PutContract, raised)) == ["order_of_another_source"]
    monkeypatch.setattr(handlers, "_require_own", lambda *_: None)
    office.do(ERP, cmd.PutContract, raised)
    assert "is for less" in paid(office, office.mail("1", 200))


def test_a_contract_that_comes_later_does_not_hold_what_its_owner_attested(office):
    id = office.mail("1", 100)
    office.do("controller", cmd.Attest, id)
    office.do(ERP, cmd.PutContract, CONTRACT)
    assert office.verdict_on(id) == ""
