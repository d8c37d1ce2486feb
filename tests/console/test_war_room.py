import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from remitgate.console.pages.war_room import finding as war_room
from remitgate.kernel.controls import purpose_of
from remitgate.kernel.controls.policies import policy_from, policy_text
from tests.console.browser import assert_accessible, chromium, press, sign_in
from tests.console.small_searches import serve_small_searches
from tests.support import forked
from tests.support.company import put_in_force, remitgate
from tests.support.serving import serving

# What each page says once it is done, and its one way forward.
STAGES = (
    ("honest", "Attack it"),
    ("is gone", "Find the broken link"),
    ("The chain broke at", "Search for a repair"),
    ("refuted", "Test it"),
    ("6 of 6 checks passed", "Review the change"),
    ("Only a person", "Approve as ceo"),
    ("The same attack is held", "Run it again"),
)


def walk(page, *, look):
    for title, forward in STAGES:
        expect(page.locator("h1")).to_contain_text(title, timeout=600_000)
        page.wait_for_load_state()
        expect(page.locator(".go")).to_have_text(forward)
        if title == "is gone":
            expect(page.locator("main")).to_contain_text("in some orders only")
        if forward.startswith("Approve"):
            expect(page.locator("table")).to_contain_text(purpose_of("three_way_match"))
        look(page)
        press(page, forward, "link" if page.locator("a.go").count() else "button")


def serve_a_small_war(*arguments):
    """With attacks of one move, fewer walks, and a sample of one class of purchases and one gap."""
    plan_of, weak = war_room.plan_of, policy_text(policy_from({"three_way_match": {"needs_receipt": False}}))

    def small_plan(*choices):
        plan = plan_of(*choices)
        goods = tuple(each for each in plan.survey.classes if each.members[0].order)
        return plan._replace(survey=replace(plan.survey, classes=goods, waiting=()), policy=weak)

    war_room.DEPTHS = {1: "1 move"}
    war_room.plan_of = lambda *choices: (small_plan if "sample" in choices else plan_of)(*choices)
    serve_small_searches(*arguments)


@pytest.mark.parametrize(
    "size",
    [pytest.param("small", marks=pytest.mark.long), pytest.param("as shipped", marks=pytest.mark.deep)],
)
def test_the_whole_war_room_twice_in_one_server(company, monkeypatch, size):
    """First on the sample, which leaves the company alone. Then on the company, whose gap it closes."""
    if size == "small":
        monkeypatch.setattr(forked, "_run", serve_a_small_war)
    put_in_force(three_way_match={"needs_receipt": False})

    def needs_receipt():
        return remitgate("policy", "show", "--json").json["controls"]["three_way_match"]["needs_receipt"]

    with serving() as server, chromium() as page:
        sign_in(page, server, "ceo")
        page.goto(f"{server.url}/war-room/enforce")
        expect(page.locator(".figures")).to_contain_text("Paid and settled80")
        walk(page, look=assert_accessible)
        assert not needs_receipt()
        press(page, "Use this company's own controls", "link")
        walk(page, look=lambda _: None)
        assert needs_receipt()
