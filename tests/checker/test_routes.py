"""The kernel loses its routes and rules while the journal goes on promising them."""

import random
from decimal import Decimal

import pytest
from msgspec.structs import replace

from remitgate.kernel import commands as cmd
from remitgate.kernel.company.records import ExchangeRate, OwnerRule
from remitgate.kernel.controls.policies import library_controls
from remitgate.kernel.engine.policy import Policy
from tests.checker.office import CheckedOffice
from tests.support.office import AGENT, SYSTEM, TODAY, cents, codes
from tests.support.routed import LARGE_BILLS, RoutedOffice, route, rule


class Office(RoutedOffice, CheckedOffice):
    def forget_routes(self):
        self.policy = Policy(library_controls(self.policy))


def large(office):
    return office.mail("1", 10_000.01)


def ordered(office):
    return office.ordered_bill("1", 17_000)


def foreign(office):
    office.do("controller", cmd.SetRates, (ExchangeRate("GBP", Decimal("1.2"), TODAY),))
    return office.mail("1", 9000, currency="GBP")


def coded(*parts, by="clerk"):
    def bill(office):
        office.code(id := office.mail("1", 300), *parts, by=by)
        return id

    return bill


def moved(office):
    id = office.ordered_bill("1", 10)
    office.do("clerk", cmd.CorrectBill, id, office[id].claim, "Marketing")
    return id


def coded_back(office):
    office.code(id := office.mail("1", 300), ("6000", 1, "Marketing"))
    office.approve(id, "mia")
    office.code(id, ("6000",))
    return id


def new_vendors(office):
    office.new_vendor("V3")
    return office.ordered_bill("1", 10, vendor="V3")


ROUTED = [
    (LARGE_BILLS, large, "cfo"),
    (LARGE_BILLS, ordered, "sam"),
    (LARGE_BILLS, foreign, "cfo"),
    ("", coded(("6000", 2, "Sales"), ("6000", 1, "Marketing")), "sam"),
    ("", coded_back, "sam"),
    (route('bill.account == "6100"', "legal"), coded(("6100",)), "legal"),
    (route('bill.account == "6100"', "legal"), coded(("6000",), by=AGENT), "legal"),
    (route('bill.department != "Sales"', "legal"), moved, "legal"),
    (route("vendor.age_days < 7", "legal"), new_vendors, "legal"),
    (route('agent != ""', "legal"), lambda office: office.mail("1", 10, by=AGENT), "legal"),
    (route("true", "approver", "approver"), ordered, "approver or cfo or legal"),
]


@pytest.mark.parametrize(("policy", "bill", "lacking"), ROUTED)
def test_it_accepts_a_route_that_was_followed_and_no_other(policy, bill, lacking):
    honest, broken = Office(policy), Office(policy)
    honest.turns(id := bill(honest))
    assert honest.verdict_on(id) == ""
    broken.forget_routes()
    broken.turns(id := bill(broken))
    assert f"It lacks the approval of {lacking}." in broken.verdict_on(id)


@pytest.mark.parametrize("bill", [lambda office: office.mail("1", 10_000), coded(("6000", 1, "Sales"))])
def test_it_asks_nothing_more_of_a_bill_that_no_route_matches(bill):
    office = Office(LARGE_BILLS, route('bill.total == 300 && bill.account != "6000"', "legal"))
    assert office.turns(id := bill(office)) == ["sam"]
    assert office.verdict_on(id) == ""


def test_it_accepts_a_sign_off_and_a_delegate_whose_time_is_over():
    office = Office(LARGE_BILLS)
    office.change("sam", limit=cents(1))
    office.change("cfo", delegate="legal", delegate_until=TODAY)
    id = ordered(office)
    office.approve(id, "sam")
    office.approve(id, "legal")
    office.wait(1)
    assert office.verdict_on(id) == ""


@pytest.mark.parametrize("mistyped", [{"department": "Slaes"}, {"vendor": "V9"}])
def test_it_takes_no_owner_rules_that_were_refused(mistyped):
    office = Office(LARGE_BILLS)
    assert not office.ask("controller", cmd.SetOwners, (OwnerRule("mia", **mistyped),)).allowed
    office.turns(id := large(office))
    assert office.verdict_on(id) == ""


def test_an_owners_word_on_an_ordered_bill_is_no_approval():
    office = Office()
    office.break_kernel("approval_binding")
    office.approve(id := ordered(office), "sam")
    assert "Nobody with the right" in office.verdict_on(id)


@pytest.mark.parametrize("when", ["vendor.age_days < 2", 'weekday in ["friday", "saturday"]'])
def test_it_keeps_a_hold_until_it_lifts(when):
    honest, broken = Office(rule(when, "hold")), Office(rule(when, "hold"))
    id = new_vendors(honest)
    honest.wait(2)
    honest.turns(id)
    assert honest.verdict_on(id) == ""
    broken.forget_routes()
    broken.turns(id := new_vendors(broken))
    assert "The rule test stops it." in broken.verdict_on(id)


@pytest.mark.parametrize(("then", "is_stopped"), [("escalate", False), ("deny", True)])
def test_a_waiver_answers_only_an_escalation(then, is_stopped):
    office = Office(rule("bill.total > 5", "escalate"))
    office.do("controller", cmd.Resolve, id := ordered(office), "rule_escalates", "Seen.")
    office.turns(id)
    office.activate(rule("bill.total > 5", then))
    office.forget_routes()
    assert ("The rule test stops it." in office.verdict_on(id)) == is_stopped


@pytest.mark.parametrize(
    ("policy", "by"),
    [
        (route("bill.total > 100", "cfo"), "cfo"),
        (route("true", "owner"), "sam"),
        (rule('agent == "bot"', "escalate"), "cfo"),
    ],
)
def test_it_checks_an_agents_payment_with_no_bill(policy, by):
    honest, broken = Office(policy), Office(policy)
    honest.do(by, cmd.ApprovePayment, payment := honest.transfer(101).subject)
    honest.do(SYSTEM, cmd.ReleasePayment, payment)
    broken.forget_routes()
    broken.do(SYSTEM, cmd.ReleasePayment, broken.transfer(101).subject)
    assert honest.verdicts == [""] and broken.verdicts != [""]


def test_an_owners_word_on_a_payment_answers_no_escalation():
    office = Office(route("true", "owner"), rule("true", "escalate"))
    office.ask("sam", cmd.ApprovePayment, office.transfer(101).subject)
    office.forget_routes()
    office.do("controller", cmd.ChangeCompany, replace(office.books.company, name="Judged again"))
    office.do(SYSTEM, cmd.ReleasePayment, office.books.payments_in("reserved")[0].id)
    assert office.verdicts == ["The rule test stops it."]


PEOPLE = ("sam", "mia", "owner", "approver", "cfo", "legal", "controller")
WHENS = (
    "true",
    "bill.total > 500",
    'bill.department == "Marketing"',
    'bill.account != "6000"',
    'agent == ""',
)


@pytest.mark.parametrize("seed", [*range(25), 124, 266, 342, 430, 1119, 1478])
def test_whatever_people_do_a_bill_ends_paid_and_accepted_or_says_that_nobody_can_approve_it(seed):
    chance = random.Random(seed)
    steps = ["owner", "approver", "approver", "controller", "cfo", "legal"]
    office = Office(
        *[route(when, *chance.sample(steps, chance.randint(1, 3))) for when in chance.sample(WHENS, 2)]
    )
    vendor, total = chance.choice(["V1", "V2"]), chance.choice([100, 900, 30_000])
    enter = chance.choice([office.mail, office.ordered_bill])
    id = enter("1", total, vendor=vendor, by=chance.choice([AGENT, "clerk", "sam", "cfo"]))
    for _ in range(8):
        name, other = chance.sample(PEOPLE, 2)
        parts = [
            (chance.choice(["6000", "6100"]), 1, each)
            for each in chance.sample([None, "Sales", "Marketing"], 2)
        ]
        match chance.randrange(6):
            case 0:
                office.code(id, *parts[: chance.randint(1, 2)], by=chance.choice([AGENT, "clerk", name]))
            case 1:
                office.change(name, delegate=chance.choice([other, None]))
            case 2 if name != "controller":
                office.change(name, **chance.choice([{"limit": cents(500)}, {"active": False}]))
            case _:
                office.ask(name, chance.choice([cmd.Approve, cmd.Attest]), id)
    for _ in PEOPLE * 2:
        if (
            office[id].status != "approved"
            and "route_blocked" not in codes(office[id])
            and (names := office.next(id))
        ):
            kind = cmd.Attest if "attestation_needed" in codes(office[id]) else cmd.Approve
            assert office.ask(chance.choice(names), kind, id).events
    if office[id].status == "approved":
        assert office.verdict_on(id) == ""
    else:  # the routes are followed and the limits leave nobody, or the routes say who is missing
        assert codes(office[id]) == ["second_approver_needed"] or "route_blocked" in codes(office[id])


@pytest.mark.parametrize(("total", "needs_cfo"), [(10_000, False), (10_000.01, True)])
@pytest.mark.parametrize("is_routed", [True, False])
def test_a_deposit_that_is_deducted_takes_no_bill_off_its_route(total, needs_cfo, is_routed):
    office = Office(LARGE_BILLS, split_bills={"window_days": 1})
    office.do("controller", cmd.SetOwners, (*office.books.owner_rules, OwnerRule("mia", above=9000_00)))
    office.order("PO-1", ("Counter", 1, total))
    office.do("clerk", cmd.MarkPrepayment, deposit := office.mail("D-1", 4000, order="PO-1"))
    office.approve(deposit)
    office.wait(2)
    final = office.mail("77", total, order="PO-1", amount_due=cents(total) - 4000_00)
    if is_routed:
        assert ("cfo" in office.turns(final)) == needs_cfo
    else:
        office.forget_routes()
        office.approve(final)
    assert ("lacks the approval of cfo" in office.verdict_on(final)) == (needs_cfo and not is_routed)
