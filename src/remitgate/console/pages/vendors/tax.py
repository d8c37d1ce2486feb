"""Vendors' tax ids and W-9s."""

from collections.abc import Mapping

from starlette.responses import Response

from remitgate.app.closing.period import day_of
from remitgate.app.files import read_file
from remitgate.app.inbox.intake import enter, read_one
from remitgate.app.readmodels.lists import Selection, list_vendors
from remitgate.app.readmodels.record_rows import LACKS_W9, MAY_GET_1099, lacks_w9
from remitgate.app.vendors.editing import enter_tax_id
from remitgate.app.vendors.tax_papers import erase_for_vendor, erase_item, file_form, tax_view
from remitgate.console.forms import Choice, Confirm, Files, Form, Text
from remitgate.console.lists import Column, Filter, Found, Listing, Query, Tag
from remitgate.console.pages.vendors.set_aside import Item, latest_set_aside
from remitgate.console.pages.vendors.shared import OfVendor, VendorName
from remitgate.console.routes import READERS, page
from remitgate.console.visit import Visit, vendor_path
from remitgate.intake.quarantine import MAX_FILE_BYTES
from remitgate.kernel import commands as cmd
from remitgate.kernel.company.records import MAILROOM
from remitgate.kernel.errors import InputError
from remitgate.kernel.vendors.records import TaxClass, Vendor

CLASSES: dict[TaxClass, str] = {
    "individual": "Individual or sole proprietor",
    "c_corporation": "C corporation",
    "s_corporation": "S corporation",
    "partnership": "Partnership",
    "trust": "Trust or estate",
    "other": "Other",
}
_FOR_GOOD = "It cannot be brought back."


def gets_1099(vendor: Vendor) -> str:
    if vendor.details.is_employee:
        return "No: an employee"
    return {True: "Yes", False: "No", None: "Not known"}[vendor.gets_1099]


def _w9(vendor: Vendor) -> Tag | None:
    if lacks_w9(vendor):
        return Tag("missing", "warn")
    return Tag("on file", "good") if vendor.tax_form and vendor.tax_form.document else None


def _named(item: Item) -> str:
    fields = item.part.reading.tax_form if item.part.reading else None
    name = (fields and (fields.business_name or fields.name)) or item.part.name
    return f"{name}, received on {day_of(item.document.at)}"


@page("/vendors/tax", READERS, tab="Tax forms")
def tax_forms(visit: Visit) -> Response:
    shown: Mapping[str, str] = {"missing": "W-9 missing", "unknown": "1099 not known"}

    def find(query: Query) -> Found[Vendor]:
        word = {"missing": LACKS_W9, "unknown": MAY_GET_1099}.get(query.filters.get("lacks", ""), "")
        selection = Selection(words=f"{word} {query.words}", sort="name", descending=query.descending)
        return Found(*list_vendors(visit.service, selection._replace(start=query.offset, most=query.limit)))

    listing = Listing[Vendor](
        "Tax forms",
        Column("name", "Vendor", lambda it: it.details.name, link=lambda it: vendor_path(it.id)),
        Column("gets", "Gets a 1099", gets_1099, sorts=False),
        Column(
            "class",
            "Classification",
            lambda it: CLASSES[kind] if (kind := it.tax_form and it.tax_form.classification) else None,
            sorts=False,
            wide=True,
        ),
        Column("w9", "W-9", _w9, sorts=False),
        Column("number", "Tax id", lambda it: tax_view(visit.service.home, it)["tax_id"], sorts=False),
        filters=[Filter("lacks", Choice("Show", shown, "All"))],
        sort="name",
    )
    return visit.show(
        "vendors/tax",
        vendors=listing.of(visit, find),
        unfiled={item.id: _named(item) for item in latest_set_aside(visit.service, "tax_form")},
    )


def _classification() -> Choice[TaxClass]:
    return Choice("Classification", CLASSES, "As read from the form")


class EnterTaxId(OfVendor, path="/vendor/tax-id", roles=cmd.PutVendor.roles, button="Save the tax id"):
    tax_id = Text(
        "Tax id",
        most=40,
        secret=True,
        help="A VAT number, or an EIN with its dash, goes into the audit trail for good. "
        "One that may be a person's is kept apart, and can be erased.",
    )

    def act(self) -> Response:
        with self.visit.service.transaction(self.visit.actor) as transaction:
            decision = enter_tax_id(self.visit.service, transaction, self.vendor, self.tax_id)
        return self.visit.decided(decision, f"The tax id that ends in {self.tax_id[-4:]} is on file.")


class UploadForm(OfVendor, path="/vendor/w9", roles=cmd.FileTaxForm.roles, button="File the W-9", slow=True):
    file = Files("The W-9")
    classification = _classification().optional()

    def act(self) -> Response:
        service, vendor, (path,) = self.visit.service, self.vendor, self.file
        # By this name even a scan that cannot be read is kept where it can be erased.
        read = read_one(service, f"W-9 {path.name}", read_file(path, MAX_FILE_BYTES))
        with service.transaction(self.visit.actor) as transaction:
            document = enter(transaction.acting_as(MAILROOM), read).document
            if document is None or document.bills or not document.set_aside:
                raise InputError("That is no W-9. Give the form by itself.", field="file")
            item = f"D-{document.digest[:12]}-{document.set_aside[0][0]}"
            decision = file_form(service, transaction, vendor, item, self.classification)
        return self.visit.decided(decision, f"The W-9 of {vendor.details.name} is on file.")


class FileForm(Form, path="/vendors/tax/file", roles=cmd.FileTaxForm.roles, button="File it"):
    vendor = VendorName("Whose it is")
    classification = _classification().optional()

    def act(self) -> Response:
        service, vendor = self.visit.service, self.books.vendors[self.vendor]
        with service.transaction(self.visit.actor) as transaction:
            decision = file_form(service, transaction, vendor, self.id, self.classification)
        return self.visit.decided(decision, f"The W-9 of {vendor.details.name} is on file.")


class EraseTaxId(OfVendor, path="/vendor/erase", roles=cmd.EraseTaxId.roles, button="Erase it", tone="stop"):
    reason = Text("Why", most=500)

    def is_offered(self) -> bool:
        papers = tax_view(self.visit.service.home, self.vendor)
        return bool(papers["tax_id"] or papers["w9"])

    def confirm(self) -> Confirm:
        lines = ["The number goes, with every W-9 and mail that shows it.", _FOR_GOOD]
        return Confirm(f"Erase the tax id of {self.vendor.details.name}?", lines)

    def act(self) -> Response:
        erased = erase_for_vendor(self.visit.service, self.visit.actor, self.vendor, self.reason)
        return self.visit.decided(erased.decision, erased.says)


class EraseForm(Form, path="/vendors/tax/erase", roles=cmd.EraseTaxId.roles, button="Erase it", tone="stop"):
    reason = Text("Why", most=500)

    def confirm(self) -> Confirm:
        return Confirm("Erase this W-9?", ["The form goes, with the mail that it came in.", _FOR_GOOD])

    def act(self) -> Response:
        erased = erase_item(self.visit.service, self.visit.actor, self.id, self.reason)
        return self.visit.decided(erased.decision, erased.says)
