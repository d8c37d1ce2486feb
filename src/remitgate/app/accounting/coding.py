"""Codes bills as they arrive, and as people ask."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from difflib import get_close_matches
from fractions import Fraction
from math import lcm
from typing import Literal

from msgspec.structs import replace

from remitgate.app.parsing import parse_amount, parse_number
from remitgate.app.service import SYSTEM, Service, Transaction, trial
from remitgate.kernel import commands as cmd
from remitgate.kernel.accounting.coding import MAX_MONTHS, Coding, CodingRule, Share, Spread, TaxCode
from remitgate.kernel.accounting.lines import cost_of, tax_of
from remitgate.kernel.accounting.prepaid import releases_due
from remitgate.kernel.bills.records import Bill
from remitgate.kernel.books import Books
from remitgate.kernel.engine.draft import Decision
from remitgate.kernel.errors import InputError
from remitgate.kernel.values.money import format_money
from remitgate.operator.coding import completed, suggest

# As typed: an account, a department, a share and a tax code.
Part = tuple[str, str | None, str | None, str | None]


def code_unasked(transaction: Transaction, ids: Iterable[str]) -> None:
    """In nobody's name, so it can add approvers and take none away. It replaces only its own suggestions."""
    for id in ids:
        books = transaction.books
        bill, old = books.bills[id], books.codings.get(id)
        is_open = old is None or (old.by == SYSTEM.id and not (bill.approvals or bill.booking))
        if is_open and not (bill.rejected or bill.imported) and (coding := suggest(books, bill)):
            command = cmd.CodeBill(SYSTEM, transaction.at, id, coding)
            if replace(coding, by=SYSTEM.id) != old and (decision := trial(books, command)).allowed:
                transaction.record(command, decision)


def catch_up(service: Service) -> None:
    """Before anything goes to the accounting system: codes what can be coded by now, and posts releases."""
    uncoded = uncoded_bills(service.journal.refresh())
    with service.transaction(SYSTEM) as transaction:
        catch_up_in(transaction, uncoded)


def uncoded_bills(books: Books) -> list[str]:
    """This reads every bill, so it is done before the journal is locked."""
    own = (bill.id for bill in books.bills.values() if not (bill.rejected or bill.imported))
    return sorted(id for id in own if id not in books.codings)


def catch_up_in(transaction: Transaction, uncoded: Iterable[str]) -> None:
    code_unasked(transaction, [id for id in uncoded if id not in transaction.books.codings])
    if any(releases_due(replace(transaction.books, clock=transaction.at))):
        transaction.ask(cmd.ReleasePrepaid)


def release_ended_months(service: Service) -> None:
    if any(releases_due(service.books_now)):
        service.ask(SYSTEM, cmd.ReleasePrepaid)


def code_bill(
    transaction: Transaction, bill: Bill, parts: Sequence[Part], months: Spread | Literal["none"] | None
) -> Decision:
    """What the person leaves out is as it stands, or as suggested. The vendor's other bills learn from it."""
    books = transaction.books
    old = books.codings.get(bill.id) or suggest(books, bill)
    if parts and any(account for account, *_ in parts):
        shares = shares_of(books, parts, bill)
    elif old is None:
        raise InputError(
            "Nothing suggests an account for it. Name one from `remitgate books coding accounts`."
        )
    elif len(parts) in (1, len(old.shares)):
        codes = [_tax_code(books, code) for *_, code in parts] * (len(old.shares) // len(parts))
        shares = tuple([replace(each, tax=code) for each, code in zip(old.shares, codes, strict=True)])
    elif parts:
        raise InputError(f"Give one tax code, or one for each of its {len(old.shares)} parts.")
    else:
        shares = old.shares
    coding = completed(books, bill, Coding(shares, "person"))
    if months is not None:
        coding = replace(coding, prepaid=None if months == "none" else months)
    elif old and (old.prepaid or old.basis == "person"):
        coding = replace(coding, prepaid=old.prepaid)
    decision = transaction.ask(cmd.CodeBill, bill.id, coding)
    if decision.allowed and bill.claim.vendor:
        code_unasked(transaction, books.live_bills_of(bill.claim.vendor))
    return decision


def replace_rule(
    transaction: Transaction, vendor: str | None, words: str | None, parts: Sequence[Part]
) -> Decision:
    """In place of any with the same vendor and words. With no parts, that one is only removed."""
    books, words = transaction.books, (words or "").strip().lower() or None
    others = tuple(each for each in books.coding_rules if (each.vendor, each.words) != (vendor, words))
    if not parts and others == books.coding_rules:
        raise InputError("There is no such rule. See those that there are: remitgate books coding rules")
    new = (CodingRule(shares_of(books, parts, None), vendor, words),) if parts else ()
    decision = transaction.ask(cmd.SetCodingRules, (*others, *new))
    code_unasked(transaction, books.live_bills() if decision.allowed else ())
    return decision


def parse_months(text: str) -> Spread | Literal["none"]:
    if text.strip().lower() == "none":
        return "none"
    month = r"([12]\d{3})-(0[1-9]|1[0-2])"
    if (found := re.fullmatch(rf"{month}\.\.{month}", text.strip())) is None:
        raise InputError(f"Give the first and last month, as in 2026-12..2027-11, or none, not {text!r}.")
    year, first, last_year, last = map(int, found.groups())
    if not 0 < (months := (last_year - year) * 12 + last - first + 1) <= MAX_MONTHS:
        raise InputError(f"A cost is spread over 1 to {MAX_MONTHS} months, the first one first: not {text}.")
    return Spread(date(year, first, 1), months)


def shares_of(books: Books, parts: Sequence[Part], bill: Bill | None) -> tuple[Share, ...]:
    """A rule has no bill, so it takes no amounts."""
    sizes = [(size or "").strip() or ("100%" if len(parts) == 1 else "") for _, _, size, _ in parts]
    if all(size.endswith("%") or "/" in size for size in sizes):
        fractions = [_fraction(size) for size in sizes]
        if sum(fractions) != 1:
            raise InputError(f"The shares come to {float(100 * sum(fractions)):.10g}%, not 100%.")
        whole = lcm(*[each.denominator for each in fractions])
        weights = [int(each * whole) for each in fractions]
    elif bill is None or not all(sizes) or any("%" in size or "/" in size for size in sizes):
        raise InputError(
            f"Give every part a share: all percentages or fractions{', or all amounts' if bill else ''}."
        )
    else:
        currency, net = bill.claim.currency, cost_of(bill)
        weights = [parse_amount(size, currency, "A share") for size in sizes]
        is_one_rate = len({code for *_, code in parts}) == 1
        if sum(weights) not in (net, net + tax_of(bill) * is_one_rate):
            given, due = format_money(sum(weights), currency), format_money(net, currency)
            raise InputError(f"The shares come to {given}, and the bill before tax to {due}.")
    return tuple(
        Share(_account(books, account), weight, (department or "").strip() or None, _tax_code(books, code))
        for (account, department, _, code), weight in zip(parts, weights, strict=True)
    )


def _fraction(size: str) -> Fraction:
    top, bottom = (size[:-1], "100") if size.endswith("%") else size.split("/", 1)
    numerator, denominator = (Fraction(parse_number(each, "A share")) for each in (top, bottom))
    if not (numerator and denominator):
        raise InputError(f"A share cannot be {size}.")
    return numerator / denominator


def _account(books: Books, typed: str) -> str:
    """By its code, or by a name that only one account has."""
    typed = typed.strip()
    named = [code for code, each in books.chart.items() if each.name.casefold() == typed.casefold()]
    return named[0] if len(named) == 1 and typed not in books.chart else typed


def _tax_code(books: Books, typed: str | None) -> TaxCode | None:
    if not typed:
        return None
    active = [each for _, each in sorted(books.tax_codes.items()) if each.active]
    known = {each.name.casefold(): each for each in active} | {each.code.casefold(): each for each in active}
    if (code := known.get(typed.strip().casefold())) is not None:
        return code
    if not known:
        raise InputError("There are no tax codes yet. Import them with `remitgate import tax-codes FILE`.")
    near = [f"The nearest is {known[each].name}. " for each in get_close_matches(typed.casefold(), known, 1)]
    raise InputError(
        f"There is no tax code {typed!r}. {''.join(near)}`remitgate books coding tax-codes` lists them."
    )
