"""What the vendors' pages have in common."""

from typing import Any, Unpack

from remitgate.app.lookup import vendor_id
from remitgate.app.readmodels.lists import Selection, list_vendors, vendors_named
from remitgate.app.service import Service
from remitgate.app.vendors.sanctions import last_screened
from remitgate.console.forms import Form, Text
from remitgate.console.forms.fields import Control, Errors, Field, OfForm, Options, Typed
from remitgate.console.lists import Money, Tag
from remitgate.console.visit import NotFoundError
from remitgate.console.web.rendering import GLOBALS
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import Books
from remitgate.kernel.errors import InputError
from remitgate.kernel.vendors.records import Change, Vendor

VERDICTS = {
    "clear": Tag("clear", "good"),
    "review": Tag("to review", "warn"),
    "high": Tag("high risk", "bad"),
}
_MOST_SUGGESTED, _MOST_LINES, _LONGEST_LINE = 200, 200, 300
SUGGESTIONS = "/vendors/names.json"


def risk_tag(books: Books, subject: str) -> Tag:
    """Every page shows a vendor's or a change's verdict through this, so that no two can differ."""
    if (made := books.assessments.get(subject)) is None:
        return Tag("not checked yet")
    tag = VERDICTS[made.verdict]
    return Tag(f"{tag.says}, partly checked") if made.not_checked and made.verdict == "clear" else tag


def listed_as(service: Service) -> dict[str, str]:
    """By vendor, the name on a sanctions list that the last screening found."""
    last = last_screened(service)
    return {id: hit.name for id, hit in reversed(last.hits)} if last else {}


def signed_total(bill: Bill) -> Money:
    total = bill.claim.total
    return Money(total and (-total if bill.is_credit else total), bill.claim.currency)


def changes_of(books: Books, vendor: str | None = None) -> list[Change]:
    """The oldest first."""
    own = [each for each in books.changes.values() if vendor in (None, each.vendor)]
    return sorted(own, key=lambda each: (each.at, each.id))


def state_tag(vendor: Vendor, *, has_change: bool) -> Tag:
    if vendor.details.blocked:
        return Tag("blocked", "bad")
    if has_change:
        return Tag("call to make", "warn")
    return Tag("verified", "good") if vendor.verified else Tag("not verified", "warn")


class OfVendor(Form):
    @property
    def vendor(self) -> Vendor:
        if (found := self.books.vendors.get(self.id)) is None:
            raise NotFoundError("There is no such vendor.")
        return found


class Lines(Field[tuple[str, ...]]):
    """Several values, one on a line. With room for only one, it is a plain input."""

    empty = ()

    def __init__(self, label: str, room: OfForm[int] = lambda _: 2, **options: Unpack[Options]) -> None:
        super().__init__(label, **options)
        self._room, self.is_required = room, False

    def read_all(self, texts: list[str], form: Any) -> tuple[str, ...]:
        lines = tuple(line.strip() for text in texts for line in text.splitlines() if line.strip())
        if len(lines) > _MOST_LINES or any(len(each) > _LONGEST_LINE for each in lines):
            raise InputError(f"Use at most {_MOST_LINES} lines, of {_LONGEST_LINE} characters each.")
        return lines

    def control(self, name: str, typed: Typed, errors: Errors, form: Any) -> Control:
        control = super().control(name, typed, errors, form)
        if (room := self._room(form)) > 1:
            control.kind, control.attributes = "lines", {"rows": room}
            control.texts, control.help = ["\n".join(control.texts)], f"{control.help} One on a line.".strip()
        return control


class VendorText(Text):
    """It suggests vendors' names. Of too many for a page, it fetches those that fit what is typed."""

    def __init__(self, label: str, **options: Unpack[Options]) -> None:
        super().__init__(label, most=140, suggests=lambda form: suggested(form.visit.service), **options)

    def control(self, name: str, typed: Typed, errors: Errors, form: Any) -> Control:
        control = super().control(name, typed, errors, form)
        if len(form.books.vendors) > _MOST_SUGGESTED:
            control.attributes = {"data-suggests": SUGGESTIONS}
        return control


class VendorName(VendorText):
    """Typed as a name or a number, and read as the vendor's id."""

    def parse(self, text: str, form: Any) -> str:
        if (id := vendor_id(form.books, super().parse(text, form))) not in form.books.vendors:
            raise InputError("No one vendor has that name or number.")
        return id


def suggested(service: Service, typed: str = "") -> dict[str, str]:
    """Ids, by name."""
    if typed:
        ids = vendors_named(service, typed)[:_MOST_SUGGESTED]
        found = [service.books.vendors[id] for id in ids]
    else:
        found = list_vendors(service, Selection(sort="name", descending=False, most=_MOST_SUGGESTED)).items
    return {each.details.name: each.id for each in found}


GLOBALS["risk_tag"] = risk_tag
