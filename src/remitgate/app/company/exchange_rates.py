"""Importing exchange rates, and showing those in force."""

from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from remitgate.accounting.imports.options import ImportOptions
from remitgate.accounting.rates.ecb import MAX_FILE_BYTES
from remitgate.accounting.rates.tables import read_rates
from remitgate.app.files import read_file
from remitgate.app.service import Service
from remitgate.kernel import commands as cmd
from remitgate.kernel.books import LONGEST_WINDOW_DAYS, Books, date_of
from remitgate.kernel.company.exchange_rates import MOST_DAYS_AHEAD, rate_rules
from remitgate.kernel.company.records import Actor, ExchangeRate
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.errors import InputError


class ImportedRates(NamedTuple):
    decision: Decision
    rates: list[ExchangeRate]
    before: Books
    notes: list[str]


def import_rates(
    service: Service,
    actor: Actor,
    path: Path,
    per: str | None,
    options: ImportOptions,
    reason: str | None = None,
    *,
    dry_run: bool = False,
    as_of: date | None = None,
) -> ImportedRates:
    """Limits need no history, so it takes each currency's current rate, those to come, and corrections.

    With `as_of` it takes the rate that was current on that day instead, for a month's end.
    """
    books = service.books_now
    today, max_age = date_of(books.day), rate_rules(books).rate_max_age_days
    last = today + timedelta(MOST_DAYS_AHEAD)
    if as_of is not None:
        if not as_of.year > 1970 or as_of > today:
            raise InputError("The day (`--as-of`) must have come, and be after 1970.")
        today = last = as_of
    oldest = today - timedelta(max_age)
    since = today - timedelta(LONGEST_WINDOW_DAYS)
    table = read_rates(
        path.name, read_file(path, MAX_FILE_BYTES), books.company.currency, since, per, options
    )
    dated = [(rate.day, rate) for rate in table.rates if rate.day]
    current = {rate.currency: rate for day, rate in dated if oldest <= day <= today}
    on_file = {(each.currency, each.day) for rates in books.rates.values() for each in rates}
    rates = [
        rate
        for day, rate in dated
        if today < day <= last or rate is current.get(rate.currency) or (rate.currency, day) in on_file
    ]
    if table.notes and not table.rates:
        raise InputError(f"{path.name} has no rate that can be used. {' '.join(table.notes)}")
    if not rates:
        raise InputError(
            f"{path.name} has no rate dated from {oldest} to {last}. Its newest row is of {table.newest}. "
            f"A rate counts for {max_age} days: import a current file, or raise the policy's limit "
            "(`rate_max_age_days`)."
        )
    notes = list(table.notes)
    if stale := sorted({rate.currency for rate in table.rates} - {rate.currency for rate in rates}):
        notes.append(f"Left out, as they have no rate dated from {oldest} to {last}: {', '.join(stale)}.")
    elif table.newest > last and as_of is None:
        notes.append(f"Left out: the rates dated after {last}. Import the file again nearer their time.")
    with service.transaction(actor) as transaction:
        ask = transaction.preview if dry_run else transaction.ask
        return ImportedRates(ask(cmd.SetRates, tuple(rates), reason), rates, books, notes)
