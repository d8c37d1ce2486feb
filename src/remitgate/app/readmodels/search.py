"""One search, over every kind of record in every status."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, NamedTuple

from remitgate.app.readmodels.catching_up import reading
from remitgate.app.readmodels.lists import Selection, find_keys
from remitgate.app.readmodels.prefixes import Vocabulary
from remitgate.app.readmodels.record_rows import KINDS, name_of
from remitgate.app.service import Service
from remitgate.app.views.hits import NOUNS
from remitgate.app.views.records import amount_text
from remitgate.kernel.books import Books, date_of

SEARCHED = tuple([kind for kind in KINDS if kind not in ("document", "receipt", "coding")])
# How many of the newest matches are looked through, for someone who may see only some.
MOST_SIFTED = 2000


class Hit(NamedTuple):
    kind: str
    id: str
    number: str
    name: str
    status: str
    date: str | None
    amount: str | None
    currency: str | None

    @property
    def title(self) -> str:
        """Such as "Bill 4711, Birch Works"."""
        number = self.number if self.kind != "vendor" else ""
        return f"{NOUNS[self.kind].capitalize()} {', '.join(filter(None, (number, self.name)))}".strip()


class Group(NamedTuple):
    kind: str
    hits: list[Hit]  # newest first
    has_more: bool


def search(
    service: Service,
    words: str,
    kinds: Iterable[str] = SEARCHED,
    *,
    start: int = 0,
    most: int = 10,
    may_see: Callable[[str, Any], bool] | None = None,
) -> list[Group]:
    """The kinds in which something was found. What `may_see` refuses leaves no trace, not even in a count."""
    if not words.strip():
        return []
    reach, groups = MOST_SIFTED if may_see else start + most + 1, []
    with reading(service) as db:
        wanted, vocabulary = Selection(words=words, most=reach), Vocabulary(db, "record_words")
        found = {kind: find_keys(db, kind, wanted, counts=False, vocabulary=vocabulary) for kind in kinds}
    for kind, listing in found.items():
        table = getattr(service.books, KINDS[kind].table)
        seen = (key for key in listing.items if key in table and (not may_see or may_see(kind, table[key])))
        if keys := list(islice(seen, start, start + most + 1)):
            hits = [_hit(service.books, kind, key, table[key]) for key in keys[:most]]
            groups.append(Group(kind, hits, len(keys) > most))
    return groups


def record_named(books: Books, kind: str, key: str) -> Hit | None:
    record = getattr(books, KINDS[kind].table).get(key) if kind in SEARCHED else None
    return None if record is None else _hit(books, kind, key, record)


def _hit(books: Books, kind: str, key: str, record: Any) -> Hit:
    it = KINDS[kind].summary(books, record)
    day = None if it.day is None else date_of(it.day).isoformat()
    money = (None, None) if it.amount is None else (amount_text(it.amount, it.currency), it.currency)
    id = it.number if kind in ("order", "contract") else key
    return Hit(kind, id, it.number, name_of(books, it), it.status, day, *money)
