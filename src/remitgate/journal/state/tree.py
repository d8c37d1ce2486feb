"""A Merkle B-tree: sorted by key, copied on write, and with each node's hash in the link that leads to it.

Whoever trusts the root can trust all that is found from it. That includes finding nothing, since a key can
be in one leaf only. Neighbouring keys share a leaf, so a vendor's index entries are read together.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

import msgspec

from remitgate.journal.state.node_file import Appender, Link, NodeFile

# A change rewrites one leaf and the branches above it, so both are kept small.
LEAF_BYTES, MOST_CHILDREN = 4096, 64
# As stored. Decoded, it takes about four times as much. A long transaction comes back to many more nodes.
CACHE_BYTES, TRANSACTION_CACHE_BYTES = 4 * 2**20, 128 * 2**20


class Tree(msgspec.Struct, frozen=True, array_like=True, gc=False):
    root: Link | None = None
    size: int = 0


Stored = bytes | Tree  # a record, or a table within the table
_Entry = tuple[str, Link]  # a node, after its first key


class _Node(msgspec.Struct, array_like=True, gc=False):
    """A leaf has the first two fields, and a branch the others."""

    records: dict[str, bytes] = {}
    tables: dict[str, Tree] = {}
    first_keys: list[str] = []
    children: list[Link] = []


_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(_Node).decode


def find(file: NodeFile, link: Link | None, key: str) -> Stored | None:
    if link is None:
        return None
    node = file.cache.get(link) or _load(file, link)
    while node.children:
        link = node.children[bisect_right(node.first_keys, key, 1) - 1]
        node = file.cache.get(link) or _load(file, link)
    return node.records.get(key) or node.tables.get(key)


def walk(file: NodeFile, link: Link | None, prefix: str = "") -> Iterator[tuple[str, Stored]]:
    """Those whose keys begin with `prefix`."""
    if link is None:
        return
    node = file.cache.get(link) or _load(file, link)
    for stored in (node.records, node.tables):
        yield from [item for item in stored.items() if item[0].startswith(prefix)]
    if node.children:
        first = bisect_right(node.first_keys, prefix, 1) - 1
        last = bisect_right(node.first_keys, prefix, 1, key=lambda key: key[: len(prefix)])
        for child in node.children[first:last]:
            yield from walk(file, child, prefix)


def is_one_leaf(file: NodeFile, link: Link | None) -> bool:
    return link is None or not (file.cache.get(link) or _load(file, link)).children


def _load(file: NodeFile, link: Link) -> _Node:
    """A full cache starts afresh: that needs no lock, and the nodes in use are soon back."""
    data = file.read(link)
    _empty_if_full(file)
    node = file.cache[link] = _decode(data)
    file.cached_bytes += len(data)
    return node


def _empty_if_full(file: NodeFile) -> None:
    if file.cached_bytes > (TRANSACTION_CACHE_BYTES if file.is_in_transaction else CACHE_BYTES):
        file.cache, file.cached_bytes = {}, 0


@contextmanager
def larger_cache(file: NodeFile) -> Iterator[None]:
    file.is_in_transaction = True
    try:
        yield
    finally:
        file.is_in_transaction = False
        _empty_if_full(file)


def write(
    out: Appender,
    source: NodeFile,
    link: Link | None,
    keys: list[str],
    stored: Callable[[str], Stored | None],
) -> Link | None:
    """The tree with the sorted `keys` changed, where None deletes. One from another file is copied whole."""
    entries = _Rewriting(out, source, stored).node(link, keys)
    while len(entries) > 1:
        entries = _branches(out, entries)
    return entries[0][1] if entries else None


class _Rewriting(NamedTuple):
    out: Appender
    source: NodeFile
    stored: Callable[[str], Stored | None]

    def node(self, link: Link | None, keys: list[str]) -> list[_Entry]:
        """The nodes that take its place: none if it is left empty, several if it has grown too large."""
        node = _Node() if link is None else _decode(self.source.read(link))
        if link is not None and self.source is self.out.file:
            self.out.replace(link)
        if not node.children:
            return self._leaf(node, keys)
        entries = list(zip(node.first_keys, node.children, strict=True))
        stop, is_copy = len(keys), self.source is not self.out.file
        # From the last child to the first, so that the places still to come stay as they are.
        place = len(entries)
        while place and (stop or is_copy):
            place = place - 1 if is_copy else bisect_right(node.first_keys, keys[stop - 1], 1) - 1
            start = bisect_left(keys, node.first_keys[place], 0, stop) if place else 0
            entries[place : place + 1] = self.node(node.children[place], keys[start:stop])
            stop = start
        return _branches(self.out, entries) if len(entries) > 1 else entries

    def _leaf(self, leaf: _Node, keys: list[str]) -> list[_Entry]:
        records, tables = leaf.records, leaf.tables
        if tables and self.source is not self.out.file:
            for key in tables.keys() - keys:
                root = write(self.out, self.source, tables[key].root, [], self.stored)
                tables[key] = Tree(root, tables[key].size)
        for key in keys:
            if tables:
                tables.pop(key, None)
            if isinstance(value := self.stored(key), bytes):
                records[key] = value
            else:
                records.pop(key, None)
                if value is not None:
                    tables[key] = value
        if not (records or tables):
            return []
        if len(keys) < LEAF_BYTES and len(data := _encode(leaf)) <= LEAF_BYTES:
            return [(min([*records, *tables]), self.out.add(data))]
        return [(first, self.out.add(_encode(part))) for first, part in _split(records, tables)]


def _split(records: Mapping[str, bytes], tables: Mapping[str, Tree]) -> Iterator[tuple[str, _Node]]:
    """Into leaves that have room to grow."""
    first, part, room = "", _Node(), 0
    for key in sorted([*records, *tables]):
        if room <= 0:
            if part.records or part.tables:
                yield first, part
            first, part, room = key, _Node(), LEAF_BYTES * 5 // 8
        if (record := records.get(key)) is None:
            part.tables[key] = tables[key]
            room -= len(key) + 50
        else:
            part.records[key] = record
            room -= len(key) + len(record) + 4
    yield first, part


def _branches(out: Appender, entries: list[_Entry]) -> list[_Entry]:
    count, branches = -(-len(entries) // MOST_CHILDREN), []
    for start, stop in pairwise(len(entries) * n // count for n in range(count + 1)):
        keys, links = map(list, zip(*entries[start:stop], strict=True))
        branches.append((keys[0], out.add(_encode(_Node(first_keys=keys, children=links)))))
    return branches
