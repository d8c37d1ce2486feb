"""The read models' own copy of the books, read record by record.

A sentence or a posting needs the books as they stood before its event, which the journal no longer has. A
record's old versions are kept only from the moments when a period was closed, for month-end to look back on.
"""

import sqlite3
from collections.abc import Iterator
from functools import cache
from typing import Any, Self, get_args, get_origin, get_type_hints

import msgspec
from immutables import Map
from msgspec.structs import replace

from remitgate.app.history.scene import masked
from remitgate.journal.state.stored_table import StoredTable
from remitgate.kernel import events as ev
from remitgate.kernel.books import Books
from remitgate.kernel.engine.table import Index, Table, V

NOW = 2**62

_encode = msgspec.msgpack.Encoder().encode
_GET = "SELECT value FROM books WHERE name = ? AND key = ? AND since <= ? ORDER BY since DESC LIMIT 1"
_ALL = "SELECT key, value, max(since) FROM books WHERE name = ? AND since <= ? GROUP BY key"

_Row = tuple[str, str, bytes | None]  # a table's name, a key, and the value or None for a deletion


class _Nested(msgspec.Struct):
    """Stands for a table: one of the books', or a large set of ids within an index."""

    name: str
    size: int


class _Source:
    """One stored table at one moment."""

    def __init__(self, db: sqlite3.Connection, table: _Nested, value_type: Any, seq: int) -> None:
        self.db, self.name, self.is_empty, self.seq = db, table.name, not table.size, seq
        self.changed: dict[str, None] = {}  # in the order of their first change
        self._decode, self.remembered = _decoder(value_type).decode, dict[str, Any]()

    def look_up(self, key: str) -> Any:
        row = None if self.is_empty else self.db.execute(_GET, (self.name, key, self.seq)).fetchone()
        value = self.remembered[key] = self.value_of(row[0]) if row and row[0] else None
        return value

    def walk(self, prefix: str) -> Iterator[tuple[str, bytes]]:
        rows = self.db.execute(_ALL, (self.name, self.seq))
        return ((key, data) for key, data, _ in rows if data and key.startswith(prefix))

    def value_of(self, stored: bytes) -> Any:
        value = self._decode(stored)
        return _table(self.db, value, bool, self.seq) if isinstance(value, _Nested) else value


class _Table(StoredTable[V]):
    """It notes the order of its changes, since new rows are numbered as their records arrived."""

    __slots__ = ()
    written: _Source

    def set(self, key: str, value: V, /) -> Self:
        self.written.changed[key] = None
        return super().set(key, value)

    def delete(self, key: str, /) -> Self:
        self.written.changed[key] = None
        return super().delete(key)


def load_books(db: sqlite3.Connection, seq: int = NOW) -> Books:
    """`seq` is that of an entry that closed a period."""
    stored = {key: data for key, data, _ in db.execute(_ALL, ("", seq))}
    fields: dict[str, Any] = {}
    for name, hint in _fields().items():
        if get_origin(hint) is Table:
            table = _decoder(_Nested).decode(stored[name]) if name in stored else _Nested(name, 0)
            fields[name] = _table(db, table, _value_type(hint), seq)
        elif name in stored:
            fields[name] = _decoder(hint).decode(stored[name])
    return Books(**fields)


def save_books(db: sqlite3.Connection, books: Books, seq: int, since: int) -> None:
    """`since` follows the last closing of a period. What was saved for that closing stays."""
    rows: list[_Row] = []
    for name, hint in _fields().items():
        value = getattr(books, name)
        stored = _saved(value, f"{name} {seq}", rows) if get_origin(hint) is Table else value
        rows.append(("", name, _encode(stored)))
    rows.sort(key=lambda row: row[:2])
    db.executemany(f"INSERT OR REPLACE INTO books VALUES (?, ?, {since:d}, ?)", rows)


def changed_keys(table: Table[Any]) -> list[str]:
    """Since it was loaded."""
    return list(table.written.changed if isinstance(table, _Table) else table)


def without_tax_ids(event: ev.Event) -> ev.Event:
    """A tax id can be erased, so no copy of one may be made. The sync's records quote whole vendors."""
    match event:
        case ev.VendorSet(vendor=vendor) if vendor.details.tax_id:
            return replace(event, vendor=replace(vendor, details=replace(vendor.details, tax_id=None)))
        case ev.SyncNoted(links=links, sync=sync):
            bare = tuple([(key, replace(link, record="", basis="")) for key, link in links])
            return replace(event, links=bare, sync=sync and replace(sync, problems=()))
        case ev.DisputeSet(dispute=dispute):
            return replace(event, dispute=replace(dispute, reason=""))
        case ev.LineSet(line=line):
            references = tuple(map(masked, line.references))
            return replace(event, line=replace(line, text=masked(line.text), references=references))
    return event


def _saved(table: Table[Any], new_name: str, rows: list[_Row]) -> _Nested:
    name, items = (table.written.name, table.changes) if isinstance(table, _Table) else (new_name, table)
    for key, value in items.items():
        if isinstance(value, Map | _Table):
            value = _saved(value, f"{new_name} {key}", rows)
        rows.append((name, key, None if value is None else _encode(value)))
    return _Nested(name, len(table))


def _table(db: sqlite3.Connection, table: _Nested, value_type: Any, seq: int) -> _Table[Any]:
    return _Table(_Source(db, table, value_type, seq), table.size)


def _value_type(hint: Any) -> Any:
    return tuple[str, ...] | _Nested if hint == Index else get_args(hint)[0]


@cache
def _decoder(value_type: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(value_type)


@cache
def _fields() -> dict[str, Any]:
    return get_type_hints(Books)
