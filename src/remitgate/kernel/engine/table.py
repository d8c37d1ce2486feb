"""Persistent maps: every change gives a new map that shares the rest with the old one."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from typing import Any, Protocol, Self, TypeAlias, TypeVar

from immutables import Map

V = TypeVar("V")


class Table(Protocol[V]):
    """Met by `immutables.Map`, and by the journal's table that is read from disk as it is used.

    Its order differs between processes: sort before anything depends on it.
    """

    def get(self, key: str, /) -> V | None: ...
    def set(self, key: str, value: V, /) -> Self: ...
    def delete(self, key: str, /) -> Self: ...
    def values(self) -> Iterable[V]: ...
    def items(self) -> Iterable[tuple[str, V]]: ...
    def __getitem__(self, key: str, /) -> V: ...
    def __contains__(self, key: str, /) -> bool: ...
    def __iter__(self) -> Iterator[str]: ...
    def __len__(self) -> int: ...


# A few ids are a sorted tuple. More are a table of their own, so that adding one, looking for one and
# counting them cost the same however many there are. The order of arrival leaves no trace in either.
Ids: TypeAlias = tuple[str, ...] | Table[bool]
Index: TypeAlias = Table[Ids]

EMPTY: Map[str, Any] = Map()
_FEW = 32


def listed(index: Index, key: str) -> tuple[str, ...]:
    """All of them, sorted."""
    if (ids := index.get(key)) is None:
        return ()
    return ids if isinstance(ids, tuple) else tuple(sorted(ids))


def among(ids: Ids, candidates: set[str]) -> Iterable[str]:
    """In no order. A table is never walked, since it may be of any size."""
    return candidates.intersection(ids) if isinstance(ids, tuple) else filter(ids.__contains__, candidates)


def enlist(index: Index, key: str, id: str) -> Index:
    ids = index.get(key)
    if ids is None:
        return index.set(key, (id,))
    if id in ids:
        return index
    if not isinstance(ids, tuple):
        return index.set(key, ids.set(id, True))
    if len(ids) >= _FEW:
        return index.set(key, Map(dict.fromkeys((*ids, id), True)))
    place = bisect(ids, id)
    return index.set(key, (*ids[:place], id, *ids[place:]))


def delist(index: Index, key: str, id: str) -> Index:
    ids = index.get(key)
    if ids is None or id not in ids:
        return index
    if len(ids) == 1:
        return index.delete(key)
    if not isinstance(ids, tuple) and len(ids) > _FEW + 1:
        return index.set(key, ids.delete(id))
    return index.set(key, tuple(sorted([other for other in ids if other != id])))
