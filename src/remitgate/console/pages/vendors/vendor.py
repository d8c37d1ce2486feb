"""One vendor: what is on file, its bills and its history."""

from starlette.responses import Response

from remitgate.app.payments.due import due_date
from remitgate.app.readmodels.lists import Selection, Sort, list_bills
from remitgate.app.readmodels.timelines import timeline
from remitgate.app.vendors.tax_papers import tax_view
from remitgate.app.views.records import address_text, change_view
from remitgate.app.views.standing import STAGE_WORDS
from remitgate.console.forms import Choice
from remitgate.console.lists import Column, Filter, Found, Listing, Query, Tag
from remitgate.console.pages.vendors.checks import dossier_for
from remitgate.console.pages.vendors.shared import changes_of, listed_as, signed_total, state_tag
from remitgate.console.pages.vendors.tax import CLASSES, gets_1099
from remitgate.console.pages.vendors.terms import paid_by_in_words, terms_in_words
from remitgate.console.routes import READERS, page
from remitgate.console.visit import Visit
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.company.records import ROLES
from remitgate.kernel.values.accounts import account_in_words
from remitgate.kernel.vendors.records import Vendor

_MOMENTS = 15
_SORTS: tuple[Sort, ...] = ("number", "day", "due", "amount")


@page("/vendor", ROLES, under="/vendors")
def vendor(visit: Visit) -> Response:
    books, service = visit.books, visit.service
    found = visit.record(books.vendors, "vendor")
    changes, before = changes_of(books, found.id), visit.number("before") or None
    # A spend owner sees only their own bills, of which a vendor's history tells too.
    is_reader = not set(READERS).isdisjoint(visit.person.roles)
    return visit.show(
        "vendors/vendor",
        vendor=found,
        state=state_tag(found, has_change=bool(changes)),
        listed_as=listed_as(service).get(found.id) if is_reader else None,
        terms=terms_in_words(found),
        paid_by=paid_by_in_words(found),
        address=address_text(found.details.address),
        account=account_in_words,
        changes=[change_view(books, each) for each in changes],
        tax=tax_view(service.home, found) | {"gets": gets_1099(found)} if is_reader else None,
        classes=CLASSES,
        bills=_bills(visit, found) if is_reader else None,
        history=timeline(service, "vendor", found.id, before=before, most=_MOMENTS) if is_reader else None,
        dossier=dossier_for(visit, found.id),
    )


def _bills(visit: Visit, vendor: Vendor) -> object:
    def find(query: Query) -> Found[Bill]:
        sort = next(each for each in _SORTS if each == query.sort)
        selection = Selection([*query.filters.values()], vendor.id, query.words, sort=sort)
        paged = selection._replace(descending=query.descending, start=query.offset, most=query.limit)
        return Found(*list_bills(visit.service, paged))

    stages = {stage: words.capitalize() for stage, words in STAGE_WORDS.items()}
    return Listing[Bill](
        "Bills",
        Column("number", "Number", lambda it: it.claim.number or "None", link=lambda it: f"/bills/{it.id}"),
        Column("day", "Date", lambda it: it.claim.issue_date),
        Column("due", "Due", lambda it: due_date(visit.books, it), wide=True),
        Column("stage", "State", lambda it: Tag(STAGE_WORDS[it.stage]), sorts=False),
        Column("amount", "Total", signed_total),
        filters=[Filter("stage", Choice("State", stages, "Any"))],
        sort="-day",
    ).of(visit, find)
