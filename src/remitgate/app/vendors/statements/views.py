"""Whose statement a document is, and its reconciliation in a clerk's words."""

from remitgate.app.inbox.directory import BooksDirectory
from remitgate.app.vendors.statements.reconciling import Cause, Difference, Reconciliation, reconcile
from remitgate.app.views.records import View
from remitgate.intake.normalize.reports import route_of
from remitgate.intake.normalize.vendors import identify
from remitgate.intake.report import Part, Report
from remitgate.kernel.books import DAY, Books
from remitgate.kernel.company.records import Document
from remitgate.kernel.errors import InputError
from remitgate.kernel.values.money import format_money, to_decimal
from remitgate.kernel.vendors.records import Vendor

# What each difference is, and what to do. Nothing is owed on a statement's word, so none says to pay.
CAUSES: dict[Cause, tuple[str, str]] = {
    "invoice_missing": ("invoice that we never got", "Ask the vendor for a copy, at the address on file."),
    "credit_missing": ("credit that we never took", "Ask for the credit note, or for a refund."),
    "amount_differs": ("amount differs", "Compare the invoice. Correct the bill, or tell the vendor."),
    "rejected": ("we rejected it", "Tell the vendor why, and ask for a credit note."),
    "paid": ("we paid, and they still show it", "If the payment should have arrived, send its details."),
    "credit_used": ("we took the credit, and they still show it", "Tell them what it was set against."),
    "settled_by_them": ("settled with them, open with us", "Find out how, before it is paid again."),
    "payment_unknown": (
        "payment or credit that our books lack",
        "Ask what it is. It may be ours to get back.",
    ),
    "not_listed": ("open with us, not on the statement", "Check that it is not paid, or entered twice."),
    "settled_unknown": ("settled with them, not in our books", "Nothing, if it is older than our books."),
}
_NAMED_IN_BRIEF = 3
RECENT_DAYS = 31


def statement_view(books: Books, report: Report, part: Part, vendor: Vendor | None = None) -> View:
    reading = part.reading
    if reading is None or (statement := reading.statement) is None:
        raise InputError(
            part.problem
            or "No list of invoices could be read in it. Ask the vendor for the statement as a spreadsheet."
        )
    if vendor is None:
        known = identify(reading, route_of(part, report), (), BooksDirectory(books)).vendor
        if known is None:
            raise InputError(
                "It names no vendor that is on file. Say whose it is: "
                "remitgate vendors statement FILE --vendor ID",
                field="vendor",
            )
        vendor = books.vendors[known.id]
    open_bills = books.live_bills_of(vendor.id)
    usual = books.bills[open_bills[0]].claim.currency if open_bills else books.company.currency
    currencies = reading.currency.options if reading.currency else (usual,)
    currency = usual if usual in currencies else currencies[0]
    result = reconcile(books, vendor.id, currency, statement)

    def major(amount: int) -> str:
        return str(to_decimal(amount, currency))

    return {
        "vendor_id": vendor.id,
        "vendor_name": vendor.details.name,
        "date": statement.day,
        "currency": currency,
        "their_balance": major(result.theirs),
        "our_balance": major(result.ours),
        "unexplained": major(result.unexplained),
        "agreed": result.agreed,
        "differences": [
            {
                "cause": each.cause,
                "number": _number(each),
                "date": each.item.day if each.item else each.bill and each.bill.claim.issue_date,
                "amount": major(each.amount),
                "bill": each.bill and each.bill.id,
            }
            for each in result.differences
        ],
        "unused_credits": [
            {"bill": each.id, "number": each.claim.number, "amount": major(each.owed - each.sent)}
            for each in result.unused_credits
        ],
        "is_explained": not (result.unexplained or result.misread),
        "verdict": _verdict(result, currency),
    }


def is_recent(books: Books, document: Document) -> bool:
    """After a month the next statement has come, and the books have moved on."""
    return document.at >= books.clock - RECENT_DAYS * DAY


def in_brief(books: Books, report: Report, part: Part) -> str:
    """For lists of what came in."""
    if part.reading is None or part.reading.statement is None:
        return "It has not been compared with our books."
    try:
        view = statement_view(books, report, part)
    except InputError as error:
        return str(error)
    differences = sorted(view["differences"], key=lambda each: list(CAUSES).index(each["cause"]))
    named = [
        f"{each['number'] or 'No number'}, {each['amount']} {view['currency']}: {CAUSES[each['cause']][0]}."
        for each in differences[:_NAMED_IN_BRIEF]
    ]
    more = [f"And {len(differences) - len(named):,} more."] * (len(differences) > len(named))
    return " ".join([*named, *more, view["verdict"]])


def _number(difference: Difference) -> str | None:
    if difference.bill:
        return difference.bill.claim.number
    return next(iter(difference.item.references), None) if difference.item else None


def _verdict(result: Reconciliation, currency: str) -> str:
    if result.misread:
        return (
            f"The balance could not be explained: the items read miss the statement's own balance by "
            f"{format_money(abs(result.misread), currency)}. Look for a missing page or a misread row."
        )
    if result.unexplained:
        return (
            f"The balance could not be explained: {format_money(result.unexplained, currency)} lies in "
            "what they brought forward, or in payments that name no invoice. "
            "Ask for a statement of open items."
        )
    return "The balance is explained to the cent." if result.differences else "It agrees with our books."
