"""Finds the payments that a statement line is about. It only reads, and never chooses between two."""

import re
from functools import cached_property

from remitgate.kernel.banking.records import Line
from remitgate.kernel.books import Books, alias_key, cheque_key, quoted_bill_key
from remitgate.kernel.engine.draft import Draft
from remitgate.kernel.engine.table import listed
from remitgate.kernel.payments.records import Payment
from remitgate.kernel.values.accounts import country_of_account
from remitgate.kernel.values.cheques import is_cheque

# How long after its execution date a debit with no reference can still be a payment's.
_LATEST_DAYS = 10
_MOST_CANDIDATES = 20


class Matcher:
    """Its indexes are of the payments that awaited a debit when the decision began; each use checks again."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft

    def named(self, line: Line) -> list[Payment]:
        """By a cheque's number, or the ids that travel with a payment."""
        books = self._draft.books
        if line.cheque is not None and (
            cheque := books.payments.get(books.cheques.get(cheque_key(line.account, line.cheque)) or "")
        ):
            return [cheque]
        found: dict[str, Payment] = {}
        for text in line.references:
            ids = (text,) if text in books.payments else listed(books.payment_aliases, alias_key(text))
            alike = [books.payments[id] for id in ids]
            alike = [each for each in alike if each.run is not None and each.paying_account == line.account]
            if len(alike) > 1:  # another system may use an id again
                alike = [each for each in alike if each.amount == abs(line.amount) - line.fee] or alike
                alike = [each for each in alike if (each.debit is None) == (line.amount < 0)] or alike
            found.update({each.id: each for each in alike})
        return list(found.values())

    def quoting(self, line: Line) -> list[Payment]:
        """By a bill's number together with the amount, since two vendors may use one number."""
        books, amount = self._draft.books, abs(line.amount) - line.fee
        ids = {
            id
            for text in line.references
            for id in listed(books.payment_aliases, quoted_bill_key(text, amount))
        }
        found = [books.payments[id] for id in sorted(ids)]
        return [
            each
            for each in found
            if each.paying_account == line.account
            and is_payee(line, each) is not False
            and (line.cheque is None or each.cheque is None)
        ]

    def named_batch(self, line: Line) -> list[list[Payment]] | None:
        """The ways in which the file or block that it names could have been booked."""
        batches = self._batches[0]
        keys = [key for text in line.references if (key := f"{line.account}|{alias_key(text)}") in batches]
        return self._readings(min([batches[key] for key in keys], key=len)) if keys else None

    def alike(self, line: Line) -> list[list[Payment]]:
        """By account, amount and date: single payments, then whole batches. Long lists are cut short."""
        books, amount = self._draft.books, -line.amount - line.fee
        found: list[list[Payment]] = []
        # Where the bank names a payee on file, the others need not be looked at.
        payee = line.counterparty if line.counterparty and _is_spelled(line.counterparty) else None
        for day in range(line.day - _LATEST_DAYS, line.day + 1):
            for id in self._singles.get((line.account, line.currency, amount, day, payee), ()):
                payment = books.payments[id]
                if id in books.undebited and is_payee(line, payment) is not False:
                    found.append([payment])
                    if len(found) > _MOST_CANDIDATES:
                        return found
        for ids in self._batches[1].get((line.account, amount), ()):
            for payments in self._readings(ids):
                is_in_time = all(0 <= line.day - (each.due_day or 0) <= _LATEST_DAYS for each in payments)
                if (
                    len(payments) > 1
                    and is_in_time
                    and total_of(payments, line) == amount
                    and payments not in found
                ):
                    found.append(payments)
        return found

    def _readings(self, ids: list[str]) -> list[list[Payment]]:
        books = self._draft.books
        return _net_and_gross([books.payments[id] for id in ids if id in books.undebited])

    @cached_property
    def _awaiting(self) -> list[Payment]:
        """A cheque is known only by its number: a forged one may well have a true one's amount."""
        books = self._draft.books
        payments = [books.payments[id] for id in sorted([id for id, _ in books.undebited.items()])]
        return [each for each in payments if each.cheque is None]

    @cached_property
    def _singles(self) -> dict[tuple[str, str, int, int | None, str | None], list[str]]:
        index: dict[tuple[str, str, int, int | None, str | None], list[str]] = {}
        for each in self._awaiting:
            for payee in (None, each.account):
                index.setdefault(
                    (each.paying_account, each.currency, each.amount, each.due_day, payee), []
                ).append(each.id)
        return index

    @cached_property
    def _batches(self) -> tuple[dict[str, list[str]], dict[tuple[str, int], list[list[str]]]]:
        """By name, and by total."""
        books = self._draft.books
        batches: dict[str, list[Payment]] = {}
        for each in self._awaiting:
            for name in filter(None, {books.runs[each.run or ""].message_id or each.run, each.batch}):
                batches.setdefault(f"{each.paying_account}|{alias_key(name)}", []).append(each)
        by_name = {name: [each.id for each in batch] for name, batch in batches.items()}
        by_total: dict[tuple[str, int], list[list[str]]] = {}
        for name, ids in by_name.items():
            for payments in _net_and_gross(batches[name]):
                by_total.setdefault(
                    (payments[0].paying_account, sum([each.amount for each in payments])), []
                ).append(ids)
        return by_name, by_total


def _net_and_gross(gross: list[Payment]) -> list[list[Payment]]:
    """Some banks leave a rejected payment out of a batch's debit, and some give it back later."""
    net = [each for each in gross if not each.is_void or each.refund_line is not None]
    return [each for each in ((net, gross) if net != gross else (gross,)) if each]


def without_replaced(candidates: list[list[Payment]]) -> list[list[Payment]]:
    """A rejected payment is no rival of the one that replaced it. A second debit would still find it."""
    standing = {each[0].bills for each in candidates if len(each) == 1 and not each[0].is_void} - {()}
    return [
        each for each in candidates if not (len(each) == 1 and each[0].is_void and each[0].bills in standing)
    ]


def total_of(payments: list[Payment], line: Line) -> int | None:
    """None if any is in another currency than the line."""
    return (
        sum([each.amount for each in payments])
        if all(each.currency == line.currency for each in payments)
        else None
    )


def fits(line: Line, payments: list[Payment]) -> bool:
    if (total := total_of(payments, line)) is not None:
        return -line.amount in (total, total + line.fee)
    return len(payments) == 1 and line.instructed == (payments[0].amount, payments[0].currency)


def reaches_none(books: Books, line: Line, payments: list[Payment]) -> bool:
    """Some banks give the company's own account as the other party of a batch."""
    is_own = any(each.account == line.counterparty for each in books.company.accounts)
    stated = [_is_stated(line, each) for each in payments]
    if not is_own and all(each is False for each in stated):
        return True
    return not (len(payments) == 1 and stated[0]) and stranger_in(line, payments) is not None


def is_payee(line: Line, payment: Payment) -> bool | None:
    """None where the bank does not say, or says so in a form that cannot be compared."""
    stated = _is_stated(line, payment)
    return False if stated is None and stranger_in(line, [payment]) else stated


def stranger_in(line: Line, payments: list[Payment]) -> str | None:
    """An account that the line mentions, and that none of these payments was sent to."""
    sent_to = {each.account or "" for each in payments} if line.mentions else set()
    others = [each for each in line.mentions if each not in sent_to]
    return next((each for each in others if not any(is_same_number(own, each) for own in sent_to)), None)


def _is_stated(line: Line, payment: Payment) -> bool | None:
    stated, account = line.counterparty, payment.account or ""
    if stated is None or is_cheque(account):
        return None
    if stated == account:
        return True
    if stated.partition(":")[0] == account.partition(":")[0] and _is_spelled(stated):
        return False
    if is_same_number(stated, account):
        return True
    return False if _are_comparable(stated, account) and not is_same_number(stated, line.account) else None


def _are_comparable(stated: str, account: str) -> bool:
    """Whether they would agree if they were one account. A part of a number, or a masked one, need not."""
    scheme, number = account.partition(":")[0], account.rpartition(":")[2]
    if _is_spelled(stated):
        return country_of_account(account) not in (None, country_of_account(stated))
    if not stated.isdigit() or stated.endswith(number.lstrip("0")):
        return False
    if scheme == "iban":  # the whole of it behind the country, or behind the check digits
        return len(number) - len(stated) in (2, 4)
    return scheme == "aba" and len(stated.lstrip("0")) >= 4


def is_same_number(printed: str, account: str) -> bool:
    """A bank may print an account without its bank's code or its leading zeros."""
    number = re.split(r"[:/]", printed)[-1].lstrip("0")
    return printed == account or (len(number) >= 4 and account.endswith(number))


def _is_spelled(account: str) -> bool:
    return ":" in account


def was_explained_away(books: Books, payment: Payment) -> bool:
    """A person booked its debit as something else, so a credit cannot simply take that debit back."""
    line = books.lines.get(payment.debit or "")
    return line is not None and all(part.record != payment.id for part in line.parts)


def bills_paid_by(payments: list[Payment]) -> tuple[str, ...]:
    return tuple([f"bill|{share.bill}" for payment in payments for share in payment.bills])
