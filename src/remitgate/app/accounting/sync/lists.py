"""Takes in what a bill is matched and coded with: accounts, tax codes, vendors, orders and receipts."""

from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal

import msgspec
from msgspec.structs import astuple, replace

from remitgate.accounting.sync import records
from remitgate.app.accounting.sync.run import Run, as_json, changes_books
from remitgate.app.vendors.proposing import new_vendor_id
from remitgate.app.views.wording import refusal
from remitgate.kernel import commands as cmd
from remitgate.kernel.accounting.coding import LedgerAccount, TaxCode, is_account_code
from remitgate.kernel.accounting.sync.records import Link
from remitgate.kernel.company.departments import is_listed
from remitgate.kernel.engine.table import listed
from remitgate.kernel.errors import InputError
from remitgate.kernel.purchasing.records import Order, OrderLine, Receipt, Tally, worth_of
from remitgate.kernel.values.accounts import parse_account
from remitgate.kernel.values.identifiers import derive_id, name_key, order_key
from remitgate.kernel.values.phones import is_phone
from remitgate.kernel.vendors.records import Contacts, VendorAccount

_ARCHIVED = "archived"


def take_lists(run: Run, lists: records.Lists) -> None:
    """What the ledger no longer has stays on file, closed to new bills."""
    accounts = {code: replace(each, takes_bills=False) for code, each in run.books.chart.items()}
    for each in lists.accounts:
        if each.code in accounts or run.admits(f"account|{each.code}"):
            takes_bills = each.kind == "cost" and each.active and is_account_code(each.code)
            accounts[each.code] = LedgerAccount(each.code, each.name, takes_bills)
    taxes = {code: replace(each, active=False) for code, each in run.books.tax_codes.items()}
    taxes |= {each.code: TaxCode(*astuple(each)) for each in lists.tax_codes}
    for noun, decisions in (
        ("Accounts", [run.ask(cmd.PutAccount, each) for each in accounts.values()]),
        ("Tax codes", [run.ask(cmd.PutTaxCode, each) for each in taxes.values()]),
    ):
        if count := sum(map(changes_books, decisions)):
            run.did("in", f"{noun}: {count:,} new or changed")
    known = {each.casefold() for each in run.books.company.departments}
    if known and (new := [each for each in lists.classes if each.casefold() not in known]):
        run.report(
            "classes",
            f"The ledger has classes that are no departments here: {', '.join(new)}. Departments steer "
            "approvals, so a controller adds them: remitgate books sync --departments",
        )


def take_vendors(run: Run, vendors: list[records.Vendor]) -> None:
    are_linked = all(_linked_vendor(run, each.id) for each in vendors)
    by_tax_id: dict[str, list[str]] = {}
    for vendor in () if are_linked else run.books.vendors.values():
        if any(map(str.isdigit, tax_id := vendor.details.tax_id or "")):  # not "n/a"
            by_tax_id.setdefault(order_key(tax_id), []).append(vendor.id)
    for theirs in vendors:
        name = f"their vendor|{theirs.id}"
        run.problems.pop(name, None)
        ids = _linked_vendor(run, theirs.id) or by_tax_id.get(order_key(theirs.tax_id or ""), [])
        ids = ids if len(ids) == 1 else list(listed(run.books.vendor_index, f"name|{name_key(theirs.name)}"))
        if len(ids) > 1:
            run.report(
                name, f"The ledger's vendor {theirs.name} could be {' or '.join(ids)}. Rename one here."
            )
        elif ids or theirs.active:
            _take_vendor(run, theirs, ids[0] if ids else new_vendor_id(run.books, theirs.name))
    if vendors:
        _leave_archived(run)


def _linked_vendor(run: Run, theirs: str) -> list[str]:
    if id := run.id_of(f"their vendor|{theirs}"):
        return [id]
    links = run.links.leading_to("vendor", theirs).items()
    return [name.removeprefix("vendor|") for name, link in links if link.state == "sent"][-1:]


def _leave_archived(run: Run) -> None:
    """A ledger often has a vendor twice. Bills go to the one that is still in use."""
    twins = run.links.of_kind("their vendor")
    for theirs, link in twins.items():
        used = twins.get(run.id_of(f"vendor|{link.id}") or "")
        if used and used.basis == _ARCHIVED != link.basis:
            run.note({f"vendor|{link.id}": Link("theirs", theirs)})


def _take_vendor(run: Run, theirs: records.Vendor, id: str) -> None:
    """Only what is new there is asked for, so a change that a person has dismissed stays dismissed."""
    name, old = f"their vendor|{theirs.id}", run.books.vendors.get(id)
    seen = msgspec.json.decode(run.links[name].record) if name in run.links else []
    if name not in run.links and old:
        seen += [derive_id("", each) for each in old.retired_accounts]
    accounts, emails = _accounts_in(theirs), [each.strip().lower() for each in theirs.emails if "@" in each]
    phones = [each.strip() for each in theirs.phones if is_phone(each)]
    fresh = [
        each for each in (*accounts, *phones, *emails) if theirs.active and derive_id("", each) not in seen
    ]
    contacts = Contacts(*[tuple(each for each in given if each in fresh) for given in (phones, emails)])
    asked: list[tuple[VendorAccount | None, Contacts | None]] = [
        (VendorAccount(each), None) for each in accounts if each in fresh and not (old and old.account(each))
    ]
    if old is None:  # one call then verifies the vendor, its account and its contacts
        asked[:1] = [(asked[0][0] if asked else None, contacts)]
    elif contacts != Contacts():
        asked.append((None, contacts))
    if (asked or name not in run.links) and not run.admits(name):
        return
    keeps = len(accounts) > 1
    for account, given in asked:
        decision = run.ask(
            cmd.RequestChange, id, account, keeps, given, theirs.name, terms_days=theirs.terms_days
        )
        if decision.outcome == "deny":
            run.report(name, f"The ledger's vendor {theirs.name} was not taken in. {refusal(decision)}")
            if id not in run.books.vendors:
                return
        elif changes_books(decision):
            what = "New vendor" if old is None else "Another account for" if account else "New contacts for"
            run.did("in", f"{what} {theirs.name}" + ", waiting for a call" * (not decision.allowed))
    digests = [derive_id("", each) for each in (*accounts, *phones, *emails)]
    link = Link("theirs", id, record=as_json(digests), basis="" if theirs.active else _ARCHIVED)
    links = {} if name in run.problems and name in run.links else {name: link}
    if f"vendor|{id}" not in run.links or run.links[f"vendor|{id}"].state == "refused":
        links[f"vendor|{id}"] = Link("theirs", theirs.id)
    run.note(links)


def _accounts_in(vendor: records.Vendor) -> list[str]:
    """A number that names no bank cannot be paid from here, so a change of it is no danger."""
    accounts = []
    for text in vendor.accounts:
        with suppress(InputError):
            accounts.append(parse_account(text))
    return accounts


def take_orders(run: Run, orders: Iterable[records.Order]) -> None:
    for theirs in orders:
        name, old = f"order|{theirs.id}", run.books.order(theirs.number)
        run.problems.pop(name, None)
        if old is None and (theirs.closed or not theirs.lines or not run.admits(name)):
            continue
        if (vendor := run.id_of(f"their vendor|{theirs.vendor}")) is None:
            run.report(name, f"Order {theirs.number} is of a vendor that is archived there or not taken in.")
            continue
        order = Order(theirs.number, vendor, theirs.currency, _lines(run, theirs, old), closed=theirs.closed)
        if old is not None and old.source != run.actor.id:
            _compare_order(run, name, theirs, old)
            continue
        decisions = [run.ask(cmd.PutOrder, order)]
        for each in theirs.receipts if decisions[0].allowed else ():
            receipt = Receipt(f"{run.ledger}/{each.id}", order.number, each.line, each.quantity, each.day)
            decisions.append(run.ask(cmd.PutReceipt, receipt))
        if refused := next((each for each in decisions if not each.allowed), None):
            run.report(name, f"Order {order.number} was not taken in whole. {refusal(refused)}")
        elif any(map(changes_books, decisions)):
            run.did("in", f"Order {order.number}" + ", with its deliveries" * bool(theirs.receipts))


def _lines(run: Run, theirs: records.Order, old: Order | None) -> tuple[OrderLine, ...]:
    """A line that has gone there is cancelled here. Only a person says that one is a service."""
    lines = {each.id: replace(each, quantity=Decimal(0)) for each in old.lines} if old else {}
    for each in theirs.lines:
        department = each.department if each.department and is_listed(run.books, each.department) else None
        is_service = each.id in lines and lines[each.id].service
        terms = (each.description, each.quantity, each.unit_price, each.tax_rate)
        lines[each.id] = OrderLine(each.id, *terms, is_service, each.account, department)
    return tuple(lines.values())


def _compare_order(run: Run, name: str, theirs: records.Order, ours: Order) -> None:
    tallies = tuple(
        Tally(line.id, sum([each.quantity for each in theirs.receipts if each.line == line.id], Decimal(0)))
        for line in theirs.lines
    )
    there = worth_of(replace(ours, lines=_lines(run, theirs, None)), tallies)
    here = run.books.fulfilments[order_key(ours.number)].worth
    if not ours.closed and (theirs.closed or there.ordered != here.ordered or there.received > here.received):
        run.report(
            name,
            f"Order {ours.number} was entered here, so the ledger cannot change it, and shows other prices, "
            "more deliveries or that it is closed. Amend, receive or close it here: remitgate orders",
        )
