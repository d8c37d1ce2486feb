"""The chart of accounts, and the accounts that rows of orders and bills are coded to."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from remitgate.accounting.imports.row import Row
from remitgate.accounting.imports.source import Source
from remitgate.kernel.accounting.coding import MAX_SHARES, LedgerAccount, Share, is_account_code
from remitgate.kernel.books import Books
from remitgate.kernel.company.departments import MAX_NAME_LENGTH, is_listed, nearest_listed
from remitgate.tabular.cells import keyword, text_of

# Words, as `keyword` spells them, of an account that no bill's cost belongs in.
_TYPES_WITHOUT_BILLS = re.compile(
    r"bank|cash|payable|receivable|creditcard|equity|liabilit|revenue|income(?!tax)|^sales$|^tax$|^gst$|^vat$"
)
_NAMES_WITHOUT_BILLS = re.compile(
    r"^(petty)?cash|bankaccount|^bank$|checking|savings|payable|receivable|^(trade)?(credi|deb)tors$"
)
_INACTIVE = frozenset({"archived", "inactive", "disabled", "deprecated", "closed", "deleted"})


def read_accounts(source: Source) -> list[tuple[Row, LedgerAccount]]:
    accounts: dict[str, tuple[Row, LedgerAccount]] = {}

    def add(row: Row) -> None:
        row.belongs(text_of(row.cell("code")) or text_of(row.cell("name")))
        name = row.need("name", row.text("name"))
        is_balance = _TYPES_WITHOUT_BILLS.search(
            keyword(row.text("type") or "")
        ) or _NAMES_WITHOUT_BILLS.search(keyword(name))
        account = LedgerAccount(row.code("code") or name, name, not (is_closed(row) or is_balance))
        if account.takes_bills and not is_account_code(account.code):
            raise row.fault(
                "code" if row.code("code") else "name", "cannot be an account's code. Shorten or change it"
            )
        first, earlier = accounts.setdefault(account.code, (row, account))
        if earlier != account:
            raise row.fault("name", f"has the same code as row {first.number}. Correct or remove one of them")
        if first is not row:
            row.skip("Skipped as repeats of an earlier row")

    source.each(source.rows, add)
    if not source.columns.has("type"):
        source.report.remark(
            "The file has no type column, so only names such as Cash keep bills out of an account."
        )
    return list(accounts.values())


def is_closed(row: Row) -> bool:
    status = keyword(row.text("status") or "")
    return bool(row.flag("inactive")) or row.flag("active") is False or status in _INACTIVE


class Chart:
    """Finds an account by its code, its name, or both as in `4000 Flour`."""

    def __init__(self, books: Books) -> None:
        self._books = books
        accounts = sorted(books.chart.values(), key=lambda each: each.code)
        namesakes = Counter(keyword(each.name) for each in accounts)
        self._codes = {
            **{keyword(each.name): each.code for each in accounts if namesakes[keyword(each.name)] == 1},
            **{keyword(each.code + each.name): each.code for each in accounts},
            **{each.code: each.code for each in accounts},
        }

    def account_of(self, row: Row) -> str | None:
        """Coding is an aid, so a cell that names no account is noted and stops no import."""
        if (text := row.text("gl_account")) is None:
            return None
        code = self._codes.get(text) or self._codes.get(keyword(text)) or text
        if not is_account_code(code):
            row.note("Left uncoded, as their account is no ledger code")
            return None
        return code

    def shares_of(self, lines: Iterable[tuple[Row, Decimal | None]]) -> tuple[Share, ...]:
        """Of one bill's rows, each with its amount where the file gives one."""
        sums: dict[tuple[str, str | None], Decimal] = {}
        for row, amount in lines:
            if (account := self.account_of(row)) is not None:
                key = (account, department_of(row, self._books))
                sums[key] = sums.get(key, Decimal(0)) + (1 if amount is None else amount)
        sign = -1 if sum(sums.values()) < 0 else 1
        weights = {key: min(int(sign * amount * 100), 10**14) for key, amount in sums.items()}
        shares = [
            Share(account, weight, department)
            for (account, department), weight in weights.items()
            if weight > 0
        ]
        return tuple(shares) if len(shares) <= MAX_SHARES else ()


def department_of(row: Row, books: Books) -> str | None:
    """In the spelling of the company's list, if it has one."""
    text = (row.text("department") or "")[:MAX_NAME_LENGTH].strip()
    if not (text and books.company.departments):
        return text or None
    if is_listed(books, text):
        return nearest_listed(books, text)
    near = (
        f"Did you mean {name!r}? If not, add"
        if (name := nearest_listed(books, text))
        else "Correct it, or add"
    )
    raise row.fault(
        "department", f"is not on the list of departments. {near} it (`remitgate admin departments add`)"
    )
