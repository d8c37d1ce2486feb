"""The list of vendors."""

from starlette.responses import JSONResponse, Response

from remitgate.app.readmodels.lists import Selection, list_vendors
from remitgate.app.views.records import address_text
from remitgate.console.forms import Choice
from remitgate.console.lists import Column, Filter, Found, Listing, Query
from remitgate.console.pages.vendors.shared import (
    SUGGESTIONS,
    changes_of,
    listed_as,
    risk_tag,
    state_tag,
    suggested,
)
from remitgate.console.pages.vendors.terms import paid_by_in_words, terms_in_words
from remitgate.console.routes import page
from remitgate.console.visit import Visit, vendor_path
from remitgate.console.web.rendering import HEADERS
from remitgate.kernel.company.records import ROLES
from remitgate.kernel.values.accounts import account_in_words
from remitgate.kernel.vendors.records import Vendor

_STATES = {"pending": "Needs a call", "verified": "Verified", "blocked": "Blocked"}


@page(SUGGESTIONS, ROLES)
def names(visit: Visit) -> Response:
    return JSONResponse(list(suggested(visit.service, visit.text("q").strip()).items()), headers=HEADERS)


@page("/vendors", ROLES, tab="Vendors")
def vendors(visit: Visit) -> Response:
    books, changes = visit.books, changes_of(visit.books)
    sanctioned = listed_as(visit.service)
    pending = {each.vendor: each.id for each in changes}

    def find(query: Query) -> Found[Vendor]:
        selection = Selection(
            [*query.filters.values()],
            words=query.words,
            sort="number" if query.sort == "number" else "name",
            descending=query.descending,
            start=query.offset,
            most=query.limit,
        )
        return Found(*list_vendors(visit.service, selection))

    def of_change(vendor: Vendor) -> str | None:
        change = pending.get(vendor.id)
        return change and f"The request: {risk_tag(books, change).says}"

    listing = Listing[Vendor](
        "Vendors",
        Column("name", "Name", lambda it: it.details.name, link=lambda it: vendor_path(it.id)),
        Column("number", "Number", lambda it: it.id, wide=True),
        Column(
            "state",
            "State",
            lambda it: state_tag(it, has_change=it.id in pending),
            link=lambda it: f"/changes/{pending[it.id]}" if it.id in pending else None,
            note=of_change,
            sorts=False,
        ),
        Column(
            "risk",
            "Risk",
            lambda it: risk_tag(books, it.id),
            note=lambda it: "May be on a sanctions list" * (it.id in sanctioned),
            sorts=False,
        ),
        Column(
            "account",
            "Account",
            lambda it: ", ".join(account_in_words(each.account) for each in it.accounts),
            sorts=False,
            mono=True,
            wide=True,
        ),
        Column("terms", "Terms", terms_in_words, sorts=False, wide=True),
        Column("method", "Paid by", paid_by_in_words, export_only=True),
        Column("phone", "Phone", lambda it: ", ".join(it.contacts.phones), export_only=True),
        Column("email", "Mail", lambda it: ", ".join(it.contacts.emails), export_only=True),
        Column("address", "Address", lambda it: address_text(it.details.address), export_only=True),
        Column("department", "Department", lambda it: it.details.department, export_only=True),
        filters=[Filter("state", Choice("State", _STATES, "Any"))],
        sort="name",
    )
    return visit.show("vendors/vendors", vendors=listing.of(visit, find), calls=len(changes))
