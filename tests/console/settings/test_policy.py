import pytest

from remitgate.app.company.clauses import clauses_of, written
from remitgate.app.service import policy_of
from remitgate.kernel.controls import LIBRARY
from remitgate.kernel.controls.policies import routes_of, rules_of
from tests.console.settings.conftest import books
from tests.support.company import submit

LARGE = {"fact": "bill.total", "sign": ">", "value": "10,000.00"}


def tried(ceo):
    ceo.submit("/setup/policy", "/setup/policy/trial", depth=1)
    ceo.http.get("/setup/policy/progress")  # ends with the trial
    return ceo.open("/setup/policy/trial")


def test_a_route_and_a_rule_are_drafted_tried_and_put_in_force(ceo):
    ceo.submit("/setup", "/setup/people", name="Ana", roles=["approver"])  # so the server has loaded its key
    submit("F-1", 12000, "PO-3")
    form = ceo.open("/setup/route?id=new").form("/setup/route")
    for wrong, says in (
        ({"fact": "vendor.id", "sign": "==", "value": "Birch Wurks GmbH"}, "Did you mean"),
        ({"fact": "vendor.id", "sign": ">", "value": "V1"}, "The vendor can be compared only with “is”"),
        ({"fact": "bill.department", "sign": "==", "value": "Sales"}, "Make the list of departments first."),
        ({"fact": "bill.total", "sign": ">", "value": "0 || true"}, "takes an amount"),
        ({"fact": "vendor.id", "sign": "==", "value": 'V1" || agent == "'}, "No one vendor"),
    ):
        assert (
            says in form.send(clauses=[LARGE, wrong], steps=[{"approver": "Ana"}]).errors["clauses.1.value"]
        )
    assert "twice" in form.send(steps=[{"approver": "Ana"}] * 2).errors["steps"]
    form.send(clauses=[LARGE], steps=[{"approver": "Ana"}, {"approver": "controller"}])
    young = [{"fact": "vendor.age_days", "sign": "<", "value": "7"}]
    page = ceo.submit("/setup/rule?id=new", "/setup/rule", name="new vendors", clauses=young, then="hold")
    assert "Draft When the amount is above 10,000.00 EUR: Ana, then any controller" in page.text
    assert ceo.post("/setup/policy/activate").status_code == 422 and not routes_of(policy_of(books()))

    page = ceo.submit("/setup/control?id=callback", "/setup/control", **{"callback-number_on_file": False})
    assert "must already be on file In force yes Draft no" in page.text

    page = tried(ceo)
    assert "the draft treats 1 otherwise" in page.text and "Approvers: Ana, then" in page.text
    assert "The draft opens" in page.text
    activate = page.form("/setup/policy/activate")
    assert list(activate.send().errors) == ["reason"]
    assert "The policy is in force" in activate.send(reason="Risk accepted").confirm().says
    (route,), (rule,) = routes_of(policy_of(books())), rules_of(policy_of(books()))
    assert (route.when, route.approvers) == ("bill.total > 10000.00", ("Ana", "controller"))
    assert (rule.name, rule.when) == ("new-vendors", "vendor.age_days < 7")
    assert "That is the policy in force" in ceo.submit("/setup/route?id=1", "/setup/route").says
    assert "Draft none" in ceo.submit("/setup/rule?id=1", "/setup/rule/remove").text
    assert activate.send(reason="On the old verdict").status == 422 and rules_of(policy_of(books()))
    ceo.submit("/setup/policy", "/setup/policy/discard").confirm()


def test_every_control_comes_back_from_its_form_unchanged(ceo):
    for name, kind in LIBRARY.items():
        if kind.__struct_fields__ or not kind.essential:
            assert (
                "That is the policy in force"
                in ceo.submit(f"/setup/control?id={name}", "/setup/control").says
            )
    ceo.submit("/setup/control?id=approval_limits", "/setup/control", **{"approval_limits-rates": "gbp=1.15"})
    assert "GBP 1.15" in ceo.submit("/setup/control?id=approval_limits", "/setup/control").text
    ceo.submit("/setup/policy", "/setup/policy/discard").confirm()


@pytest.mark.parametrize(
    "when", ["true", 'bill.department in ["A && B", "x > 1"] && bill.total >= 2500.50', 'agent != "bot"']
)
def test_a_plain_condition_goes_into_rows_and_back(when):
    assert written(clauses_of(when)) == when


@pytest.mark.parametrize(
    "when", ["bill.total > 1 || true", "!(bill.total > 1)", 'agent != ""', "1 < bill.total"]
)
def test_any_other_stays_as_it_was_written(when):
    assert clauses_of(when) is None
