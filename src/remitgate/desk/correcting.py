"""A claim, as a person corrects it."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from remitgate.desk.lookup import vendor_id
from remitgate.desk.typed import parse_amount, parse_date
from remitgate.kernel.accounts import parse_account
from remitgate.kernel.books import Books
from remitgate.kernel.claim import Claim
from remitgate.kernel.money import parse_currency, to_decimal

_DATES = ("issue_date", "due_date", "period_start")
_AMOUNTS = ("total", "amount_due", "net", "tax")
# A doubt about a reading is settled once a person has entered that field.
_SETTLES = {
    "total": ("amount_ambiguous", "totals_disagree"),
    "issue_date": ("date_ambiguous",),
    "currency": ("currency_unclear",),
    "vendor": ("vendor_unclear",),
    "accounts": ("account_unreadable",),
}


def corrected(books: Books, old: Claim, typed: Mapping[str, str], called: Callable[[str], str]) -> Claim:
    """`typed` is by the claim's own fields, and an empty text clears one."""
    currency = parse_currency(typed["currency"]) if "currency" in typed else old.currency
    fields: dict[str, Any] = {name: text.strip() or None for name, text in typed.items()}
    fields["currency"] = currency
    if vendor := fields.get("vendor"):
        fields["vendor"] = vendor_id(books, vendor)
    fields |= {name: parse_date(fields[name], called(name)) for name in _DATES if fields.get(name)}
    for name in _AMOUNTS:
        if name in typed:
            fields[name] = fields[name] and parse_amount(typed[name], currency, called(name))
        elif "total" in typed:
            # They were read with the wrong total, and would contradict the right one.
            fields[name] = None if name != "amount_due" or old.amount_due == old.total else old.amount_due
        elif currency != old.currency and (minor := getattr(old, name)) is not None:
            fields[name] = parse_amount(
                f"{to_decimal(minor, old.currency).normalize():f}", currency, called(name)
            )
    if "accounts" in typed:
        fields["accounts"] = (parse_account(typed["accounts"]),) if fields["accounts"] else ()
    if "lines" in typed or "total" in typed:
        fields["lines"] = ()
    settled = {signal for name in typed for signal in _SETTLES.get(name, ())}
    return replace(old, **fields, signals=tuple(each for each in old.signals if each not in settled))
