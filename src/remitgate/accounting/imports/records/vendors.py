"""Vendors. A vendor may take several rows, one for each account or contact."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from remitgate.accounting.imports.countries import country_code
from remitgate.accounting.imports.directory import Directory, slug, spelling, vendor_id
from remitgate.accounting.imports.records.chart import department_of
from remitgate.accounting.imports.records.vendor_accounts import accounts_of
from remitgate.accounting.imports.row import Row, agreed, conflict
from remitgate.accounting.imports.source import Source
from remitgate.accounting.imports.tax_ids import is_personal
from remitgate.accounting.imports.vocabulary import CHEQUES, FLAGS, METHODS, VENDOR_BLOCKED
from remitgate.kernel.books import Books
from remitgate.kernel.company.records import Address
from remitgate.kernel.errors import InputError
from remitgate.kernel.values.identifiers import phone_key
from remitgate.kernel.values.phones import WRITTEN_PHONE, is_phone
from remitgate.kernel.vendors.cheque_payees import cheque_account, moved_cheque_account
from remitgate.kernel.vendors.records import Contacts, Vendor, VendorAccount, VendorDetails
from remitgate.tabular.cells import keyword
from remitgate.tabular.numbers import spelling_of

MAX_TERMS_DAYS = 365

_DOMAIN = r"(?:[^\W_][\w-]*\.)+[^\W\d_][\w-]+"
_EMAIL = re.compile(rf"(?:.*<|mailto:)?([\w.+'&=-]+@{_DOMAIN})>?")
_SITE = re.compile(rf"(?:https?://|@)?(?:www\.)?({_DOMAIN})/?")
_IMMEDIATE = re.compile(r"(?i)on receipt|upon receipt|immediate|sofort|\bcod\b|prepa|in advance")
_FROM_MONTH_END = re.compile(r"(?i)\beom\b|month")


class ImportedVendor(NamedTuple):
    row: Row
    id: str
    details: VendorDetails
    accounts: tuple[VendorAccount, ...]
    contacts: Contacts
    personal_tax_id: str | None  # never in `details`, which go into the journal


def read_vendors(source: Source, books: Books) -> list[ImportedVendor]:
    groups = _Grouping(source, books)
    source.each(source.rows, groups.add)
    return source.each(groups.rows.items(), lambda group: _vendor(*group, books))


class _Grouping:
    def __init__(self, source: Source, books: Books) -> None:
        self.rows: dict[str, list[Row]] = {}
        self._columns, self._books, self._directory = source.columns, books, Directory(books)
        self._last: str | None = None
        self._ids_by_name: dict[str, str] = {}
        self._new_ids: dict[str, str] = {}
        self._names_in_file = {spelling(name) for name in source.each(source.rows, _name)}
        self._ids_in_file = set(source.each(source.rows, lambda row: row.code("vendor_id")))

    def add(self, row: Row) -> None:
        above, self._last = self._last, None  # the accounts below a faulty row are not the earlier vendor's
        code, name = row.code("vendor_id"), _name(row)
        if code is not None:
            id = vendor_id(code)
            # Without its zeros or in another case, an id on file still means that vendor if the name agrees.
            alike = [
                each
                for each in self._directory.with_id(code)
                if each in self._directory.with_name(name or "")
            ]
            self._last = alike[0] if len(alike) == 1 else self._unmistakable(row, id)
        elif name is not None:
            if (key := spelling(name) or name) not in self._ids_by_name:
                self._ids_by_name[key] = self._id_for(row, name)
            self._last = self._ids_by_name[key]
        elif above is None or not self._is_child_row(row):
            raise row.fault(_name_field(row), "is empty. Name the vendor on each of its rows")
        else:
            self._last = above
        row.belongs(self._last)
        self.rows.setdefault(self._last, []).append(row)

    def _unmistakable(self, row: Row, id: str) -> str:
        if id in self._books.vendors:
            return id
        on_file = [each for each in self._directory.with_id(id) if each.casefold() == id.casefold()]
        if (other := on_file[0] if on_file else self._new_ids.setdefault(id.casefold(), id)) != id:
            raise row.fault("vendor_id", f"differs from {other} only in its capitals. Give another id")
        return id

    def _is_child_row(self, row: Row) -> bool:
        """Only Odoo's `Banks/…` columns continue a vendor. Elsewhere a lost name would move an account."""
        filled = [field for field in self._columns.places if row.cell(field) != ""]
        return all(re.match(r"(?i)banks?( accounts)?/", self._columns.header(field)) for field in filled)

    def _id_for(self, row: Row, name: str) -> str:
        on_file = [
            id
            for id in self._directory.with_name(name)
            if (other := spelling(self._directory.name_of(id))) == spelling(name)
            or (other not in self._names_in_file and id not in self.rows)
        ]
        if len(on_file) > 1:
            raise row.fault(
                _name_field(row), f"fits the vendors {', '.join(on_file)}. Add a vendor_id column"
            )
        if on_file:
            return on_file[0]
        id = slug(name)
        if id in self._books.vendors and spelling(self._directory.name_of(id)) == spelling(name):
            return id
        is_taken = id in self._books.vendors or id in self.rows or id in self._ids_in_file
        return slug(name, unique=is_taken)


def _vendor(id: str, rows: list[Row], books: Books) -> ImportedVendor:
    details = _details(id, rows, books)
    country = (details.address and details.address.country) or _home_country(books)
    accounts: dict[str, VendorAccount] = {}
    for row in rows:
        for account in accounts_of(row, country):
            accounts.setdefault(account.account, account)
    if len(accounts) > 1 and len(rows) > 1:
        rows[0].note("Several rows give one vendor several accounts, and the first is the usual one")
    phones = {phone_key(phone): phone for row in rows for phone in _phones(row)}
    emails = tuple(dict.fromkeys(email for row in rows for email in _emails(row)))
    domains = tuple(dict.fromkeys(domain for row in rows for domain in _domains(row)))
    for row in rows[1:]:
        row.merge("Merged as further rows of a vendor")
    paid_to = _paid_to(rows, books.vendors.get(id), details, tuple(accounts.values()))
    on_file = books.vendors[id].contacts.emails if id in books.vendors else ()
    if _seems_an_employee(details, (*emails, *on_file), books):
        rows[0].note("Taken for an employee, as a person with an address at the company's domain")
        details = replace(details, is_employee=True)
    details, personal = _without_personal_tax_id(details, rows)
    contacts = Contacts(tuple(phones.values()), emails, domains)
    return ImportedVendor(rows[0], id, details, paid_to, contacts, personal)


def _seems_an_employee(details: VendorDetails, emails: Iterable[str], books: Books) -> bool:
    """A contractor may have such an address too, and is tracked for a 1099."""
    own = {domain.lower() for domain in books.company.domains}
    is_colleague = any(email.rpartition("@")[2] in own for email in emails)
    return details.is_employee is None and details.is_person and is_colleague and not details.tracks_1099


def _without_personal_tax_id(details: VendorDetails, rows: list[Row]) -> tuple[VendorDetails, str | None]:
    columns, personal = rows[0].columns, agreed(rows, "ssn", lambda row: row.text("ssn"))
    number = details.tax_id
    if number and (details.is_person or is_personal(number, columns.header("tax_id"))):
        details, personal = replace(details, tax_id=None), personal or number
    if personal is None or re.search(r"(?i)[x*•]{3}", personal):
        return details, None
    rows[0].note("A tax id that may be a person's is kept outside the journal, where it can be erased")
    return details, personal.zfill(9) if personal.isdigit() and len(personal) > 6 else personal


def _paid_to(
    rows: list[Row], vendor: Vendor | None, details: VendorDetails, banked: tuple[VendorAccount, ...]
) -> tuple[VendorAccount, ...]:
    """Accounting systems say "check" by default, so a bank account outweighs that."""
    says_cheque = any(keyword(row.text("payment_method") or "") in CHEQUES for row in rows)
    try:
        if not says_cheque or (vendor and vendor.is_paid_by_cheque):
            return banked or moved_cheque_account(vendor, details)
        if not (banked or (vendor and vendor.accounts)):
            return (cheque_account(details),)
    except InputError as error:
        raise rows[0].fault(_name_field(rows[0]), f"cannot go on a cheque. {str(error)[:-1]}") from error
    rows[0].note(
        "Paid by transfer and not by cheque, as it has a bank account. That can be changed "
        "(`remitgate vendors change --method`)"
    )
    return banked


def _details(id: str, rows: list[Row], books: Books) -> VendorDetails:
    """What the file has no column for stays as it is on file, so a short export unblocks nobody."""
    first, columns = rows[0], rows[0].columns
    name = first.need(_name_field(first), _name(first))
    for row in rows[1:]:
        if spelling(_name(row) or name) != spelling(name):
            raise conflict(row, first, _name_field(row))

    def text(field: str) -> str | None:
        return agreed(rows, field, lambda row: row.text(field))

    vendor = books.vendors.get(id)
    details = vendor.details if vendor else VendorDetails(name)
    changes: dict[str, Any] = {"tax_id": text("tax_id")} if columns.has("tax_id") else {}
    if columns.has("department"):
        changes["department"] = agreed(rows, "department", lambda row: department_of(row, books))
    if columns.has("terms"):
        changes["terms_days"] = agreed(rows, "terms", _terms_days)
    if method := agreed(
        rows,
        "payment_method",
        lambda row: row.choice("payment_method", METHODS, "transfer, cheque, direct debit or card"),
    ):
        changes["method"] = method
    if columns.has("individual"):
        changes["is_person"] = bool(agreed(rows, "individual", lambda row: row.flag("individual")))
    for field, name_on_file in (("employee", "is_employee"), ("tracks_1099", "tracks_1099")):
        if (flag := agreed(rows, field, partial(Row.flag, field=field))) is not None:
            changes[name_on_file] = flag
    if changes.get("is_employee"):
        changes["is_person"] = True
    if columns.has("blocked", "active", "status"):
        changes["blocked"] = any(map(_is_blocked, rows))
    address = {field: text(field) for field in ("street", "postcode", "town", "state") if columns.has(field)}
    if columns.has("country"):
        address["country"] = agreed(rows, "country", _country)
    if address:
        merged = replace(details.address or Address(), **address)
        changes["address"] = None if merged == Address() else merged
    return replace(details, name=name, **changes)


def _name(row: Row) -> str | None:
    return row.text("name") or row.text("company")


def _name_field(row: Row) -> str:
    return "name" if row.columns.has("name") else "company"


def _home_country(books: Books) -> str | None:
    """Where the company itself pays from a domestic account, its vendors' numbers are local too."""
    for paying in books.company.accounts:
        scheme, bank, *_ = paying.account.split(":")
        if scheme == "domestic" or bank.startswith("GB"):
            return bank[:2]
    return None


def _country(row: Row) -> str | None:
    text = row.text("country")
    if text is not None and country_code(text) is None:
        raise row.fault("country", "is not a known country. Write its two-letter code, such as DE", kind=text)
    return country_code(text) if text else None


def _is_blocked(row: Row) -> bool:
    blocked = row.choice("status", VENDOR_BLOCKED, "active or blocked") or row.flag("active") is False
    for text in row.texts("blocked"):
        if (meaning := (FLAGS | VENDOR_BLOCKED).get(keyword(text) or text)) is None:
            raise row.fault("blocked", "is not understood. Write yes or no", text)
        blocked |= meaning
    return blocked


def _terms_days(row: Row) -> int | None:
    """Terms only suggest a due date, so those that are not a count of days are noted and left out."""
    if (text := row.text("terms")) is None:
        return None
    if (bare := spelling_of(text)) and not bare.unit:
        text = f"{min(bare.readings.values()).normalize():f}"  # 30.00 and 30,0 are 30
    net = re.search(r"(?i)\bn(?:et|etto)?[ /-]?(\d{1,3})\b", text)
    numbers = [net[1]] if net else re.findall(r"\d+", text)
    basis = keyword(row.text("terms_basis") or "daysafterbilldate")
    if not numbers and _IMMEDIATE.search(text):
        return 0
    is_days = basis == "daysafterbilldate" and not _FROM_MONTH_END.search(text) and len(numbers) == 1
    if is_days and not re.search(r"(?i)week|\d ?%$|^-", text) and int(numbers[0]) <= MAX_TERMS_DAYS:
        return int(numbers[0])
    row.note("Payment terms left out, as they are not a number of days from the bill's date")
    return None


def _phones(row: Row) -> list[str]:
    phones = row.texts("phone", r"[;,|\n]|/ ?(?=\+)| or |(?<=\d{4}) / (?=[(0])")
    for phone in phones:
        if not 5 <= len(phone_key(phone)) <= 20 or re.search(r"\dE\+\d", phone):
            raise row.fault("phone", "is not one whole phone number. Correct it, or empty the cell", phone)
    if isinstance(row.cell("phone"), Decimal):
        row.note("Phones stored as numbers may have lost a leading 0 or +, so check them")
    # A cell may have a name or a label beside its number.
    numbers = [found[0] for phone in phones if (found := WRITTEN_PHONE.search(phone)) and is_phone(found[0])]
    if len(numbers) < len(phones):
        row.note("A phone that could not be dialled was left out")
    return numbers


def _emails(row: Row) -> Iterable[str]:
    for text in row.texts("email", r"[;,|\n]|\s(?=[^\s<]+@)"):
        if (match := _EMAIL.fullmatch(text.lower())) is None:
            raise row.fault("email", "is not a mail address. Correct it, or empty the cell", text)
        yield match[1]


def _domains(row: Row) -> Iterable[str]:
    for text in row.texts("domain", r"[;,|\s]"):
        if (match := _SITE.fullmatch(text.lower())) is None:
            raise row.fault("domain", "is not a domain. Write it like birch.example", text)
        yield match[1]
    # A page within a site, such as a social network's, does not make the domain the vendor's.
    if site := _SITE.fullmatch((row.text("website") or "").lower()):
        yield site[1]
