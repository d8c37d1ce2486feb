"""Values as a person types them. `flag` is what the surface calls the field."""

import re
from datetime import date
from decimal import Decimal

from remitgate.kernel.accounts import parse_account, parse_bic, us_account
from remitgate.kernel.company import PayingAccount
from remitgate.kernel.errors import InputError
from remitgate.kernel.money import to_minor


def parse_number(text: str, flag: str) -> Decimal:
    """No thousands separator: 1,480 is two different numbers in two countries."""
    if not re.fullmatch(r"[0-9]{1,18}(\.[0-9]{1,12})?", text.strip()):
        raise InputError(f"{flag} takes a number such as 1480.50, with no thousands separator, not {text!r}.")
    return Decimal(text)


def parse_amount(text: str, currency: str, flag: str) -> int:
    return to_minor(parse_number(text, flag), currency)


def parse_date(text: str, flag: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError as error:
        raise InputError(f"{flag} takes a date such as 2027-01-31, not {text!r}.") from error


def parse_pairs(texts: list[str] | None, flag: str, shape: str) -> dict[str, str]:
    pairs = {}
    for text in texts or ():
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"{flag} takes {shape}, not {text!r}.")
        pairs[key.strip()] = value.strip()
    return pairs


def parse_domain(text: str) -> str:
    domain = text.strip().lower().removeprefix("@")
    if not re.fullmatch(r"(?=.{3,253}$)[\w-]+(\.[\w-]+)+", domain):
        raise InputError(f"{text!r} is not a domain. Give one such as acme.example.")
    return domain


def parse_paying_account(account: str, routing: str | None, currency: str, bic: str | None) -> PayingAccount:
    if routing is None and account.strip().isdigit():
        raise InputError(
            f"{account!r} is not an IBAN. For a US account, give the routing number too (--routing)."
        )
    parsed = us_account(routing, account) if routing else parse_account(account)
    return PayingAccount(parsed, currency, parse_bic(bic) if bic else None)
