from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import Literal

from remitgate.kernel.accounting.coding import Release
from remitgate.kernel.accounting.sync.records import Link, Problem, link_key
from remitgate.kernel.books import Books
from remitgate.kernel.engine.table import listed


class Links:
    """One ledger's, by their names, as they stood in these books."""

    def __init__(self, books: Books, ledger: str) -> None:
        self._books, self._prefix = books, link_key(ledger, "")

    def get(self, name: str) -> Link | None:
        return self._books.links.get(self._prefix + name)

    def __getitem__(self, name: str) -> Link:
        return self._books.links[self._prefix + name]

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._books.links

    def of_kind(self, kind: str) -> dict[str, Link]:
        """By what follows the kind in their names."""
        return {name.removeprefix(f"{kind}|"): link for name, link in self._under(f"kind|{kind}").items()}

    def in_state(self, state: Literal["sending", "refused"]) -> dict[str, Link]:
        return self._under(f"state|{state}")

    def citing(self, text: str) -> dict[str, Link]:
        return self._under(f"cites|{text}")

    def leading_to(self, kind: Literal["bill", "vendor", "matched"], id: str) -> dict[str, Link]:
        return self._under(f"{kind}|{id}")

    def _under(self, key: str) -> dict[str, Link]:
        keys = listed(self._books.link_index, self._prefix + key)
        return {each.removeprefix(self._prefix): self._books.links[each] for each in keys}


def was_entered_there(books: Books, bill: str) -> bool:
    """Its cost is in the accounting system already, whether or not it is approved or coded here."""
    link = link_of(books, f"bill|{bill}")
    return link is not None and link.state == "theirs"


def was_coded_there(books: Books, bill: str) -> bool:
    link = link_of(books, f"bill|{bill}")
    return link is not None and link.state == "theirs" and not link.has_our_lines


def link_of(books: Books, name: str) -> Link | None:
    return books.links.get(link_key(books.sync.ledger, name)) if books.sync else None


def went_in_file(books: Books, key: str) -> bool:
    return any(f"{format}|{key}" in books.exported for format in ("xero", "quickbooks"))


def release_names(books: Books, bill: str) -> Iterator[tuple[str, Release]]:
    """A release's id depends on when it was posted, so after a restore its month would go a second time."""
    counts = Counter[date]()
    for release in books.releases.get(bill) or ():
        counts[release.month] += 1
        yield f"{bill} {release.month:%Y-%m} {counts[release.month]}", release


def open_problems(books: Books) -> list[Problem]:
    return [each for each in books.sync.problems if each.dismissed_by is None] if books.sync else []
