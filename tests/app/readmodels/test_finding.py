from datetime import date
from decimal import Decimal
from itertools import product

import pytest

from remitgate.app.readmodels.catching_up import NOT_ALLOWED
from remitgate.app.readmodels.lists import Selection, count_by_status, list_bills, list_orders, list_vendors
from remitgate.app.readmodels.search import search
from remitgate.app.readmodels.timelines import journal_page
from remitgate.kernel import commands as cmd
from tests.support.company import remitgate
from tests.support.office import OTHER, SECOND_VENDORS

FINDS = {
    "FO-2211": "FO-2211;fo2211;FO 2211;fo/02211;2211;Foldwell 2211;2211 foldw;Fold well;1,344.31;1344.31;"
    "1.344,31;1 344,31;1\u202f344,31;1'344.31;€1,344.31;EUR1344.31;1344;BE68 5390 0754 7034;be68539007547034;"
    "foldwell BE68 5390 0754 7034;7034;2026-11-03;3/11/2026;11/3/2026;03.11.2026;sent;ＦＯ２２１１",
    "2026-0042": "muller;Müller;MUELLER;Mu\u0308ller;sohne;müller & söhne;592.90 EUR;592,9;592.90EUR;"
    "20260042;2026/42;2026 0042;2026.0042;rejected",
    "7": "oneill;O'Neill;O’Neill;orsted;Ørsted;oersted;devries;7,623;7.623;7623.00;7.623,00;北京",
}


def found(office, words, kind="bill", **options):
    return [hit.number for group in search(office.service, words, [kind], **options) for hit in group.hits]


@pytest.fixture
def stocked(office):
    office.vendor("V2", "Foldwell Packaging Ltd", SECOND_VENDORS)
    office.vendor("V3", "Müller & Söhne", OTHER)
    office.vendor("V4", "O’Neill Ørsted De Vries 北京烤鸭", "iban:NL02ABNA0123456789")
    office.paid = office.pay(
        office.approved_bill("FO-2211", 1344.31, vendor="V2", issue_date=date(2026, 11, 3))
    )
    office.do("approver", cmd.RejectBill, office.mail("2026-0042", 592.90, vendor="V3"), "Wrong address")
    office.mail("7", 7623, vendor="V4")
    return office


def test_a_bill_is_found_however_it_is_typed_and_whatever_its_status(stocked):
    wanted = {words: [number] for number, ways in FINDS.items() for words in ways.split(";")}
    assert {words: found(stocked, words) for words in wanted} == wanted


def test_what_does_not_fit_finds_nothing_and_nothing_typed_is_an_operator(stocked):
    for words in (
        "Foldwell 2212",
        "1,344.13",
        "592.90 USD",
        '"',
        "*",
        "a OR b",
        "NEAR(",
        "\0",
        "%",
        "x" * 9999,
    ):
        assert search(stocked.service, words) == [], words
        assert journal_page(stocked.service, words).moments == [] or words == "a OR b"


def test_a_number_that_is_on_file_finds_only_itself(office):
    for number in ("F-1", "F-4", "F-0007"):
        office.mail(number, 100 + len(number) + int(number[2:]))
    assert (found(office, "F-1"), found(office, "f7")) == (["F-1"], ["F-0007"])
    assert len(journal_page(office.service, "F-1").moments) == 1


def test_one_search_covers_every_kind(stocked):
    def kinds(words):
        return [group.kind for group in search(stocked.service, words)]

    assert kinds("foldwell") == ["vendor", "bill", "payment", "order"]
    assert kinds("BE68 5390 0754 7034") == ["vendor", "bill", "payment"]
    assert kinds(stocked.paid.id) == kinds(stocked.paid.id[:8]) == ["bill", "payment"]
    assert kinds("clerk") == ["person"]
    assert [each["number"] for each in remitgate("search", "muller", "592,90", "--json").json] == [
        "2026-0042"
    ]
    assert "Nothing was found" in remitgate("books", "search", "nothing").out


def test_a_renamed_vendor_and_a_corrected_bill_are_found_as_they_now_are(stocked):
    assert found(stocked, "oneill 7623") == ["7"]
    stocked.vendor("V4", "Cedar", None)
    stocked.correct(list_bills(stocked.service).items[0].id, total=100)
    assert (found(stocked, "oneill"), found(stocked, "7623"), found(stocked, "cedar 1.00")) == ([], [], ["7"])


def test_what_a_person_may_not_see_leaves_no_trace(stocked):
    (group,) = search(stocked.service, "eur", ["bill"], most=1, may_see=lambda _, it: it.rejected)
    assert ([each.number for each in group.hits], group.has_more) == (["2026-0042"], False)


def test_the_journal_is_searched_by_what_it_shows_and_leads_to_the_approval(stocked):
    def commands(words, **options):
        return [each.command for each in journal_page(stocked.service, words, **options).moments]

    assert commands("approver rejected muller") == commands("wrong address") == ["RejectBill"]
    for words in ("FO2211", stocked.paid.id):
        assert commands(words) == ["ReleasePayment", "RequestPayment", "Approve", "SubmitBill"]
    assert commands("muller", within=[NOT_ALLOWED]) == ["SubmitBill"]
    first = journal_page(stocked.service, "FO2211", most=3)
    assert commands("FO2211", before=first.older) == ["SubmitBill"]


def test_lists_agree_with_sorting_and_filtering_the_books(office):
    office.vendor("V2", "Alder", OTHER)
    for n in range(30):
        day = date(2026, 12, 1 + n * 7 % 30)
        fields = {
            "vendor": "V1" if n % 6 else "V2",
            "issue_date": day,
            "due_date": day.replace(day=31 - day.day),
        }
        id = office.mail(f"F-{n * 11 % 30}", 100 + n * 13 % 30, **fields)
        if n % 4 == 0:
            office.do("approver", cmd.RejectBill, id, "No")
    bills = [each.bill.id for each in office.events if type(each).__name__ == "BillEntered"]
    bills = [office[id] for id in bills]
    keys = {
        "arrival": bills.index,
        "day": lambda it: it.claim.issue_date,
        "due": lambda it: it.claim.due_date,
        "amount": lambda it: it.claim.total,
        "name": lambda it: (it.claim.vendor == "V1", bills.index(it)),
        "number": lambda it: int(it.claim.number[2:]),
    }
    narrowings = [{}, {"words": "eur"}, {"since": date(2026, 12, 5), "at_most": Decimal(120)}]
    for sort, down, vendor, statuses, more in product(
        keys, (True, False), (None, "V1", "V2"), ((), ("rejected",)), narrowings
    ):
        fits = [
            each
            for each in bills
            if vendor in (None, each.claim.vendor) and (not statuses or each.rejected)
            if "since" not in more or (each.claim.issue_date >= more["since"] and each.claim.total <= 12000)
        ]
        selection = Selection(statuses, vendor, sort=sort, descending=down, start=1, most=4, **more)
        expected = sorted(fits, key=keys[sort], reverse=down)[1:5], len(fits), True
        assert list_bills(office.service, selection) == expected, selection
    assert count_by_status(office.service, "bill", "V2") == {"ready": 2, "rejected": 3}


def test_vendors_and_orders_change_status(office):
    office.order("PO-1", ("Bolts", 2, 5), received=False)
    assert list_orders(office.service, Selection(["open"], words="bolts")).total == 1
    office.receive("PO-1", 2)
    assert count_by_status(office.service, "order") == {"received": 1}
    change = office.request_account()
    assert list_vendors(office.service, Selection(["pending"], words="GB82WEST12345698765432")).total == 1
    office.do("controller", cmd.RejectChange, change, "No")
    assert count_by_status(office.service, "vendor") == {"verified": 1}


def test_a_whole_number_finds_no_longer_one_and_a_beginning_finds_all(office):
    office.mail("INV-77", 10)
    office.mail("INV-7701", 20)
    office.mail("INV-7702", 30)
    assert (found(office, "inv-77"), found(office, "inv-770")) == (["INV-77"], ["INV-7702", "INV-7701"])
