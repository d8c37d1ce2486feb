"""The kernel's `Table` over a tree on disk. Changes stay in memory until the table is written."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Generic, Protocol, Self

import msgspec
from immutables import Map

from remitgate.journal.state import tree
from remitgate.journal.state.node_file import Appender, NodeFile
from remitgate.journal.state.tree import Stored, Tree
from remitgate.kernel.engine.table import EMPTY, Ids, Table, V

# Of each table. A decision asks for the same few records many times.
MOST_REMEMBERED = 1024
_UNKNOWN: Any = object()

_encode = msgspec.json.Encoder().encode


class Source(Protocol):
    """Where a table's records are kept."""

    remembered: dict[str, Any]  # what `look_up` has found

    def look_up(self, key: str) -> Any: ...
    def walk(self, prefix: str) -> Iterator[tuple[str, Any]]: ...
    def value_of(self, stored: Any) -> Any: ...


class _Written:
    """A table as it was last written, shared by all the versions that have come of it since."""

    __slots__ = ("decode", "file", "remembered", "root")

    def __init__(self, file: NodeFile, written: Tree, value_type: Any) -> None:
        self.file, self.root, self.decode = file, written.root, _decoder(value_type)
        self.remembered: dict[str, Any] = {}

    def look_up(self, key: str) -> Any:
        stored = tree.find(self.file, self.root, key)
        if len(self.remembered) >= MOST_REMEMBERED:
            self.remembered = {}
        value = self.remembered[key] = None if stored is None else self.value_of(stored)
        return value

    def walk(self, prefix: str) -> Iterator[tuple[str, Stored]]:
        return tree.walk(self.file, self.root, prefix)

    def value_of(self, stored: Stored) -> Any:
        if isinstance(stored, bytes):
            return self.decode(stored)
        return StoredTable(_Written(self.file, stored, bool), stored.size)


class StoredTable(Generic[V]):
    __slots__ = ("_size", "changes", "written")

    def __init__(self, written: Source, size: int, changes: "Map[str, V | None]" = EMPTY) -> None:
        self.written = written
        self.changes = changes  # None marks a deletion
        self._size = size

    def get(self, key: str, /) -> V | None:
        value: V | None = self.changes.get(key, _UNKNOWN)
        if value is _UNKNOWN and (value := self.written.remembered.get(key, _UNKNOWN)) is _UNKNOWN:
            value = self.written.look_up(key)
        return value

    def set(self, key: str, value: V, /) -> Self:
        return type(self)(self.written, self._size + (self.get(key) is None), self.changes.set(key, value))

    def delete(self, key: str, /) -> Self:
        if self.get(key) is None:
            raise KeyError(key)
        return type(self)(self.written, self._size - 1, self.changes.set(key, None))

    def items(self) -> Iterator[tuple[str, V]]:
        yield from ((key, self.written.value_of(stored)) for key, stored in self._unchanged())
        yield from ((key, value) for key, value in self.changes.items() if value is not None)

    def values(self) -> Iterator[V]:
        return (value for _, value in self.items())

    def keys_beginning(self, prefix: str) -> Iterator[str]:
        yield from (key for key, _ in self._unchanged(prefix))
        yield from (
            key for key, value in self.changes.items() if value is not None and key.startswith(prefix)
        )

    def __iter__(self) -> Iterator[str]:
        return self.keys_beginning("")

    def __getitem__(self, key: str, /) -> V:
        if (value := self.get(key)) is None:
            raise KeyError(key)
        return value

    def __contains__(self, key: str, /) -> bool:
        """A template may ask for None, as it may of the plain map that stands for a small table."""
        return key is not None and self.get(key) is not None

    def __len__(self) -> int:
        return self._size

    def _unchanged(self, prefix: str = "") -> Iterator[tuple[str, Any]]:
        return (item for item in self.written.walk(prefix) if item[0] not in self.changes)


_TABLES = (Map, StoredTable)


def keys_beginning(table: Table[Any], prefix: str) -> Iterator[str]:
    if isinstance(table, StoredTable):
        return table.keys_beginning(prefix)
    return (key for key in table if key.startswith(prefix))


def read_table(file: NodeFile, written: Tree, value_type: Any) -> Table[Any]:
    """A table of one leaf becomes a plain map, which is quicker."""
    table: StoredTable[Any] = StoredTable(_Written(file, written, value_type), written.size)
    return Map(table.items()) if tree.is_one_leaf(file, written.root) else table


def write_table(out: Appender, table: Table[Any]) -> Tree:
    """Of a table that was read from the same file, only what has changed."""
    changes: Table[Any]
    if isinstance(table, StoredTable) and isinstance(table.written, _Written):
        source, root, changes = table.written.file, table.written.root, table.changes
    else:
        source, root, changes = out.file, None, table

    def stored(key: str) -> Stored | None:
        if isinstance(value := changes[key], _TABLES):
            return write_table(out, value)
        return None if value is None else _encode(value)

    if changes or source is not out.file:
        root = tree.write(out, source, root, sorted(changes), stored)
    return Tree(root, len(table))


@cache
def _decoder(value_type: Any) -> Callable[[bytes], Any]:
    """Records are JSON, so they can hold whatever the journal can."""
    return msgspec.json.Decoder(tuple[str, ...] if value_type == Ids else value_type).decode
