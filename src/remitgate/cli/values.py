"""Values as a person types them."""

import re
from datetime import date
from decimal import Decimal
from typing import Annotated

import typer

from remitgate.kernel.errors import InputError
from remitgate.kernel.money import to_minor

BillId = Annotated[str, typer.Argument(metavar="ID", help="A bill's id, or its first characters.")]
Reason = Annotated[str, typer.Option(help="Why. It goes on the record.")]
Database = Annotated[
    str | None,
    typer.Option(
        metavar="URL", envvar="REMITGATE_DATABASE", help="Keep the journal in this PostgreSQL database."
    ),
]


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
