"""The bills to code come from an index, which must follow all that a bill's coding depends on."""

from decimal import Decimal

import pytest

from remitgate.app.readmodels.lists import Selection, list_records
from remitgate.app.views.coding import gaps_that_count, lacking
from remitgate.kernel import commands as cmd
from remitgate.kernel.accounting.coding import Coding, LedgerAccount, Share, TaxCode
from remitgate.kernel.accounting.sync.records import LedgerSync, Link, link_key
from remitgate.kernel.company.records import Actor
from tests.app.closing.conftest import DECEMBER
from tests.app.readmodels.test_catching_up import contents
from tests.support.company import remitgate

LEDGER = Actor("ledger", "books", "internal")
VAT = TaxCode("V20", "VAT", Decimal(20))


@pytest.fixture
def listed(office):
    """Each look catches the index up, and compares it with the books."""
    office.do("clerk", cmd.PutAccount, LedgerAccount("6100", "Repairs"))

    def numbers(words=""):
        books = office.books
        found = list_records(office.service, "coding", Selection(gaps_that_count(books), words=words))
        assert found.total == len(found.items)
        assert words or {*found.items} == {each for each in books.bills.values() if lacking(books, each)}
        return sorted(each.claim.number for each in found.items)

    return numbers


def test_a_bill_is_listed_until_it_is_coded_or_rejected_though_it_is_paid(office, listed):
    paid, rejected = office.approved_bill("F-1", 100), office.mail("G-2", 200)
    office.pay(paid)
    assert (listed(), listed("G-2")) == (["F-1", "G-2"], ["G-2"])
    office.do("approver", cmd.RejectBill, rejected, "No")
    assert (listed(), listed("G-2")) == (["F-1"], [])
    office.code(paid, "6100")
    assert listed() == []
    stepwise = contents(office.service)
    remitgate("admin", "audit", "reindex")
    assert contents(office.service) == stepwise


def test_a_tax_code_is_lacking_only_while_the_company_has_one_in_use(office, listed):
    id = office.code(office.mail("F-1", 120), "6100")
    assert listed() == []
    for is_active, expected in ((True, ["F-1"]), (False, []), (True, ["F-1"])):
        office.do("clerk", cmd.PutTaxCode, TaxCode("V20", "VAT", Decimal(20), active=is_active))
        assert listed() == expected
    office.do("clerk", cmd.CodeBill, id, Coding((Share("6100", tax=VAT),), "person"))
    assert listed() == []


def test_a_bill_that_was_entered_in_the_ledger_needs_no_coding_until_another_is_connected(office, listed):
    id = office.mail("F-1", 100)
    office.do(LEDGER, cmd.NoteSync, (), LedgerSync("first", DECEMBER))
    assert listed() == ["F-1"]
    office.do(LEDGER, cmd.NoteSync, ((link_key("first", f"bill|{id}"), Link("theirs", "17")),))
    assert listed() == []
    office.do(LEDGER, cmd.NoteSync, (), LedgerSync("second", DECEMBER))
    assert listed() == ["F-1"]
