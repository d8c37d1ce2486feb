from decimal import Decimal

from tests.console.settings.conftest import books
from tests.support.company import THIEF


def test_details_are_changed_and_a_mistake_keeps_the_rest(ceo):
    refused = ceo.submit(
        "/setup/company", "/setup/company", town="Delft", country="Narnia", domains="a.nl b.nl"
    )
    assert list(refused.errors) == ["country"]
    assert "Saved" in refused.form("/setup/company").send(country="Netherlands").says
    company = books().company
    assert (company.address.town, company.address.country, company.domains) == (
        "Delft",
        "NL",
        ("a.nl", "b.nl"),
    )
    assert "Nothing was changed" in ceo.submit("/setup/company", "/setup/company").says


def test_a_paying_account_is_added_as_the_usual_one_and_removed(ceo):
    before = books().company.accounts
    assert list(ceo.submit("/setup/company", "/setup/company/accounts", account="1234").errors) == ["routing"]
    assert list(ceo.submit("/setup/company", "/setup/company/accounts", account="rail:x").errors) == [
        "account"
    ]
    page = ceo.submit("/setup/company", "/setup/company/accounts", account=THIEF, is_usual=True)
    assert books().company.accounts[0].account == f"iban:{THIEF}"
    page.form("/setup/company/accounts/remove", f"iban:{THIEF}").send().confirm()
    assert books().company.accounts == before


def test_the_signing_key_is_replaced(ceo):
    assert "replaced" in ceo.submit("/setup/company", "/setup/company/key").confirm().says


def test_people_departments_and_owners(ceo):
    for name in ("O’Neill", "Buyer (EU)"):
        assert "is added" in ceo.submit("/setup", "/setup/people", name=name, roles=["owner"]).says
    refused = ceo.submit(
        "/setup/person?id=ceo", "/setup/person", delegate_until="2027-01-31", chat="slack:T:U"
    )
    assert list(refused.errors) == ["delegate"]
    refused.form("/setup/person").send(delegate="O’Neill")
    assert (books().people["ceo"].delegate, books().people["ceo"].chat) == ("O’Neill", ("slack:T:U",))

    page = ceo.submit("/setup/departments", "/setup/departments", names="G&A\r\nSales\r\n\r\nLegal")
    first = {"person": "O’Neill", "department": "sales", "above": "7,623.00"}
    for second, field in (
        ({"department": "Sails"}, "department"),
        ({"vendor": "Who"}, "vendor"),
        (first, "person"),
    ):
        refused = page.form("/setup/owners").send(owners=[first, second | {"person": "Buyer (EU)"}])
        assert list(refused.errors) == [f"owners.1.{field}"]
    page = page.form("/setup/owners").send(
        owners=[first, {"person": "Buyer (EU)", "vendor": "Birch Works GmbH"}]
    )
    owners = [(each.department, each.vendor, each.above) for each in books().owner_rules]
    assert owners == [("Sales", None, 762_300), (None, "V1", None)]
    assert "An owner, a route or a rule names" in page.form("/setup/departments/remove", "Sales").send().says
    page.form("/setup/departments/remove", "Legal").send().confirm()
    assert books().company.departments == ("G&A", "Sales")


def test_a_rate_is_typed_or_imported_and_a_leap_needs_a_reason(ceo):
    shown = ceo.submit("/setup/rates", "/setup/rates", currency="gbp", worth="1.15")
    assert "1 GBP = 1.15 EUR" in shown.text and not books().rates.get("GBP")
    shown.confirm()
    day = books().rates["GBP"][0].day
    file = ("r.csv", f"date,currency,rate\n{day},GBP,11.5\n")
    refused = ceo.submit("/setup/rates", "/setup/rates/import", file=file)
    assert "say that they are per foreign unit." in refused.errors["file"]
    refused = refused.form("/setup/rates/import").send(per="unit")
    assert list(refused.errors) == ["reason"]
    refused.form("/setup/rates/import").send(reason="Revalued").confirm()
    assert books().rates["GBP"][-1].worth == Decimal("11.5")


def test_a_page_marks_the_tab_that_leads_to_it(ceo):
    for path, tab in (("/setup/company", "Company"), ("/setup/bank", "Bank profiles"), ("/setup", "People")):
        assert ceo.page(path).css_first("nav[aria-label='In this part'] [aria-current]").text() == tab
