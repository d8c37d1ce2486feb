"""A vendor's accounts, from whichever columns hold them."""

import re

from remitgate.accounting.imports.countries import country_code
from remitgate.accounting.imports.row import Row
from remitgate.kernel.values.accounts import (
    domestic_account,
    iban_account,
    iban_of,
    parse_account,
    parse_bic,
    paypal_account,
    us_account,
)
from remitgate.kernel.vendors.records import VendorAccount

_LOOKS_LIKE_IBAN = re.compile(r"(?i)[A-Z]{2}\d\d[A-Z0-9 -]{11,}")
_BANK_CODES = {"sort_code": "GB", "bsb": "AU"}


def accounts_of(row: Row, country: str | None) -> list[VendorAccount]:
    """`country` is where a number is held when nothing in the row says so."""
    ibans = [
        row.checked("iban", iban_account, re.sub(r"(?i)^IBAN:? ?", "", text)) for text in row.texts("iban")
    ]
    # Beside an IBAN, a domestic number is the same account in its older spelling.
    other = _other_account(row, country) if not ibans or row.text("routing_number") else None
    banked = list(dict.fromkeys([*ibans, *filter(None, [other])]))
    bics = [row.checked("bic", parse_bic, text) for text in row.texts("bic")]
    if len(bics) != len(banked):
        if len(bics) > 1 and banked:
            raise row.fault(
                "bic", f"gives {len(bics)} BICs for {len(banked)} accounts. Give each account its own row"
            )
        # One BIC beside several accounts belongs to the first IBAN of its country.
        owner = next((each for each in banked if bics and (iban_of(each) or "")[:2] == bics[0][4:6]), None)
        bics = [bics[0] if each == owner else "" for each in banked]
    holder, is_savings = row.text("account_holder"), bool(row.flag("savings"))
    return [
        VendorAccount(account, bic or None, holder, is_savings=is_savings)
        for account, bic in zip(banked, bics, strict=True)
    ] + [VendorAccount(row.checked("paypal", paypal_account, text)) for text in row.texts("paypal")]


def _other_account(row: Row, country: str | None) -> str | None:
    number = row.code("bank_account")
    if number is None:
        for field in ("routing_number", *_BANK_CODES):
            if row.text(field):
                raise row.fault(
                    field,
                    "has no account number beside it. "
                    "Add one, or say which column holds it (`--map bank_account=HEADER`)",
                )
        return None
    if _LOOKS_LIKE_IBAN.fullmatch(number) or re.search(r"[:@]", number):
        return row.checked("bank_account", parse_account, number)
    if not re.fullmatch(r"[A-Za-z0-9 .-]*\d[A-Za-z0-9 .-]*", number) or re.search(r"(?i)xxx", number):
        raise row.fault(
            "bank_account", "is not a whole account number. Write it in full, in letters and digits"
        )
    if routing := row.code("routing_number"):
        # Its length is fixed and its last digit checks the rest, so lost zeros can be put back.
        restored = routing.zfill(9) if re.fullmatch(r"\d{7,8}", routing) else routing
        return row.checked(
            "routing_number" if len(number) in range(4, 18) else "bank_account", us_account, restored, number
        )
    for field, bank_country in _BANK_CODES.items():
        if code := row.code(field):
            if not re.fullmatch(r"\d{6}", digits := re.sub(r"[ -]", "", code)):
                raise row.fault(field, "needs six digits. Format the column as text and enter it again")
            return _domestic(row, bank_country, digits + number)
    if stated := row.text("bank_country"):
        country = country_code(stated)
    if country is None:
        raise row.fault(
            "bank_account",
            "is not an IBAN, and its country is not known. Write it as COUNTRY:NUMBER, such as SE:54029681",
        )
    if country == "US":
        raise row.fault(
            "bank_account", "needs a routing number. Add that column, or write it as ROUTING:NUMBER"
        )
    return _domestic(row, country, number)


def _domestic(row: Row, country: str, number: str) -> str:
    account = row.checked("bank_account", domestic_account, country, number)
    if country == "GB" and not re.fullmatch(r"domestic:GB:\d{14}", account):
        raise row.fault(
            "bank_account",
            "is not a British account: that is a sort code and eight digits. Check for lost zeros",
        )
    return account
