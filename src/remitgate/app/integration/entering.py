"""What another system enters. Each is that system's word, and the kernel says what it is worth."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from msgspec.structs import replace

from remitgate.app.accounting.coding import code_unasked
from remitgate.app.agents.agent_views import bill_of, findings_of, vendor_of
from remitgate.app.inbox.intake import request_accounts, unverified_accounts
from remitgate.app.integration import replies, requests, views
from remitgate.app.integration.errors import FieldError, Refused
from remitgate.app.lookup import vendor_in_any_case
from remitgate.app.parsing import naming
from remitgate.app.service import Transaction
from remitgate.kernel import commands as cmd
from remitgate.kernel.bills.claim import Claim, is_reference
from remitgate.kernel.books import Books
from remitgate.kernel.company.departments import is_listed
from remitgate.kernel.engine.draft import MALFORMED, NOT_FOUND, Decision
from remitgate.kernel.engine.idempotency import IdempotencyKey
from remitgate.kernel.engine.table import listed
from remitgate.kernel.purchasing.records import Contract, Order, OrderLine, Receipt
from remitgate.kernel.values.accounts import parse_account, parse_bic
from remitgate.kernel.values.identifiers import name_key, order_key
from remitgate.kernel.values.money import parse_currency, to_minor
from remitgate.kernel.values.phones import is_phone
from remitgate.kernel.vendors.records import Contacts, VendorAccount

Once = IdempotencyKey | None


def enter_vendor(
    transaction: Transaction, body: requests.NewVendor, once: Once
) -> replies.VendorTaken | Refused:
    _require_one_identity(transaction.books, body)
    if body.bic and not body.account:
        raise FieldError("bic", "give it with its account")
    with naming("bic"):
        bic = parse_bic(body.bic) if body.bic else None
    with naming("account"):
        account = VendorAccount(parse_account(body.account), bic=bic) if body.account else None
    for place, phone in enumerate(body.phones):
        if not is_phone(phone):
            raise FieldError(f"phones.{place}", "give a whole number, such as +31 20 555 0100")
    contacts = Contacts(tuple(body.phones), tuple([each.lower() for each in body.emails]))
    old = transaction.books.vendors.get(body.id)
    # Without `replaces`, the kernel would pass over another BIC for an account on file.
    replaces = account.account if account and bic and old and old.account(account.account) else None
    terms = (body.id, account, body.keeps_accounts, contacts, body.name)
    decision = transaction.ask(
        cmd.RequestChange, *terms, replaces=replaces, terms_days=body.terms_days, once=once
    )
    if refused := _refusal(decision, {"vendor": "id", "accounts": "account"}):
        return refused
    books = transaction.books
    change = decision.subject if (decision.subject or "") in books.changes else None
    findings = findings_of(decision.findings if change else (), books.company.currency, "service")
    return replies.VendorTaken(vendor=vendor_of(books.vendors[body.id]), change=change, findings=findings)


def enter_order(transaction: Transaction, body: requests.NewOrder, once: Once) -> replies.Order | Refused:
    books, old = transaction.books, transaction.books.order(body.number)
    _require_distinct([each.line for each in body.lines], "lines.{}.line")
    known = {each.department for each in old.lines} if old else set()
    for place, line in enumerate(body.lines):
        if line.department and line.department not in known and not is_listed(books, line.department):
            raise FieldError(f"lines.{place}.department", "the company's list has no such department")
    # Only a person says that a line needs no receipt, or orders.write would do for receipts.write.
    services = {each.id for each in old.lines if each.service} if old else set()
    lines = [
        OrderLine(
            each.line,
            each.description,
            Decimal(each.quantity),
            Decimal(each.unit_price),
            Decimal(each.tax_rate),
            each.line in services,
            each.account,
            each.department,
        )
        for each in body.lines
    ]
    order = Order(body.number, body.vendor, _currency(body.currency), tuple(lines), closed=body.closed)
    decision = transaction.ask(cmd.PutOrder, order, once=once)
    books = transaction.books
    return _refusal(decision, {"total": "lines"}) or views.order_of(books, order_key(body.number))


def enter_receipt(
    transaction: Transaction, body: requests.NewReceipt, once: Once
) -> replies.ReceiptTaken | Refused:
    _require_distinct([each.line for each in body.lines], "lines.{}.line")
    key = order_key(body.order)
    # No other system's, order's or line's receipt can have this id, so none is ever overwritten.
    ids = [f"{transaction.actor.id}/{key}/{body.id}/{each.line}" for each in body.lines]
    for place, (id, each) in enumerate(zip(ids, body.lines, strict=True)):
        receipt = Receipt(
            id, body.order, each.line, Decimal(each.accepted), body.date, Decimal(each.rejected)
        )
        decision = transaction.ask(cmd.PutReceipt, receipt, once=None if place else once)
        # A rule refuses by the order, and so at the first line. Any later fault is raised, which undoes all.
        if refused := _refusal(decision, {"order line": f"lines.{place}.line"}):
            return refused
        if decision.repeated:
            break
    books = transaction.books
    receipts = [views.receipt_of(books, id) for id in ids]
    return replies.ReceiptTaken(receipts=receipts, order=views.order_of(books, key))


def enter_contract(
    transaction: Transaction, body: requests.NewContract, once: Once
) -> replies.Contract | Refused:
    currency, rate = _currency(body.currency), Decimal(body.unit_rate) if body.unit_rate else None
    amount = _minor(body.amount, currency, "amount")
    for field, is_wrong, fault in (
        ("amount", amount == 0, "it must be above 0"),
        ("unit_rate", rate == 0, "it must be above 0"),
        ("end", body.end is not None and body.end < body.start, "it is before the start"),
    ):
        if is_wrong:
            raise FieldError(field, fault)
    terms = (currency, body.start, amount, body.months, body.end, body.is_ceiling, rate)
    decision = transaction.ask(cmd.PutContract, Contract(body.number, body.vendor, *terms), once=once)
    return _refusal(decision) or views.contract_of(transaction.books, order_key(body.number))


def enter_bill(
    transaction: Transaction, body: requests.BillFields, once: Once
) -> replies.BillsTaken | Refused:
    """One that the controls reject, such as a duplicate, is on file all the same, so it is no refusal."""
    before = transaction.books
    decision = transaction.ask(cmd.SubmitBill, _claim(body), once=once)
    if decision.subject is None:
        return _refusal(decision, within="fields.") or Refused(decision)
    if is_new := decision.subject not in before.bills:
        request_accounts(transaction, unverified_accounts(decision), None)
        code_unasked(transaction, [decision.subject])
    bill = bill_of(transaction.books, transaction.books.bills[decision.subject], "service")
    return replies.BillsTaken(bills=[bill], seen_before=not is_new, document=None, set_aside=[])


def halt(transaction: Transaction, body: requests.HaltRequest, once: Once) -> replies.Halted | Refused:
    if refused := _refusal(transaction.ask(cmd.Halt, body.agent, body.reason, once=once)):
        return refused
    books = transaction.books
    is_halted = books.halted or (body.agent is not None and books.agents[body.agent].halted)
    return replies.Halted(agent=body.agent, halted=is_halted)


def _claim(body: requests.BillFields) -> Claim:
    currency = _currency(body.currency, "fields.currency")
    total, tax, due = [
        None if text is None else _minor(text, currency, f"fields.{field}")
        for field, text in (("total", body.total), ("tax", body.tax), ("amount_due", body.amount_due))
    ]
    if not total:
        raise FieldError("fields.total", "it must be above 0")
    if (tax or 0) > total:
        raise FieldError("fields.tax", "it is more than the total, which includes it")
    if body.credited_number and body.kind != "credit_note":
        raise FieldError("fields.credited_number", "only a credit note has one")
    _require_distinct([order_key(each) for each in body.orders], "fields.orders.{}")
    with naming("fields.account"):
        accounts = (parse_account(body.account),) if body.account else ()
    claim = Claim(
        currency,
        body.kind,
        body.vendor,
        number=body.number,
        issue_date=body.issue_date,
        due_date=body.due_date,
        total=total,
        amount_due=due,
        net=None if tax is None else total - tax,
        tax=tax,
        contract=body.contract,
        period_start=body.period_start,
        credited_number=body.credited_number,
        accounts=accounts,
        payment_reference=body.payment_reference,
    )
    orders = tuple(body.orders)
    return replace(claim, order=orders[0]) if len(orders) == 1 else replace(claim, orders=orders)


def _require_one_identity(books: Books, body: requests.NewVendor) -> None:
    """Two systems that number their vendors differently must not mix them up, or make one twice."""
    if (old := books.vendors.get(body.id)) is not None:
        if body.name and name_key(body.name) != name_key(old.details.name):
            raise FieldError(
                "name", "the vendor with this id has another. If it is the same one, leave it out"
            )
    elif body.name is None:
        raise FieldError("name", "no vendor has this id, and a new one needs a name")
    elif not is_reference(body.id):  # agents see ids, so none may be long enough to instruct them
        raise FieldError("id", "that of a new vendor is a code with at most 4 words and 18 letters")
    elif vendor_in_any_case(books, body.id):
        raise FieldError("id", "a vendor has it already, with other capitals. Use that spelling")
    elif namesakes := listed(books.vendor_index, f"name|{name_key(body.name)}"):
        raise FieldError("name", f"the vendor {namesakes[0]} has it already. Use that id")


def _require_distinct(values: Sequence[str], field: str) -> None:
    seen: set[str] = set()
    for place, value in enumerate(values):
        if value in seen:
            raise FieldError(field.format(place), "it is given twice")
        seen.add(value)


def _currency(code: str, field: str = "currency") -> str:
    with naming(field):
        return parse_currency(code)


def _minor(amount: str, currency: str, field: str) -> int:
    with naming(field):
        return to_minor(Decimal(amount), currency)


def _refusal(decision: Decision, called: Mapping[str, str] = {}, within: str = "") -> Refused | None:
    """What the kernel cannot find or use is bad input. `called` has the fields that it names otherwise."""
    if decision.outcome != "deny":
        return None
    first = decision.findings[0]
    if first.code in (NOT_FOUND.code, MALFORMED.code):
        cited = first.cites[0]
        fault = (
            f"there is no such {cited}" if first.code == NOT_FOUND.code else "it is not valid, or too large"
        )
        raise FieldError(within + called.get(cited, cited), fault)
    return Refused(decision)
