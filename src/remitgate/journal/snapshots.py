"""A cache of the books at one head. It is authenticated and bound to the code; any doubt discards it."""

import hmac
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

import msgspec
from immutables import Map

import remitgate.kernel
from remitgate.journal.chain import Head
from remitgate.journal.files import write_atomically
from remitgate.journal.keys import Keyring
from remitgate.journal.lazy_table import LazyTable, Shards, encode_table
from remitgate.kernel.books import Books
from remitgate.kernel.table import Table

_KEY_LENGTH = 64
_MAC_END = _KEY_LENGTH + 32
# Smaller tables are decoded at once: plain maps are quicker to read and to iterate.
_LAZY_FROM = 2000


class _Snapshot(msgspec.Struct):
    seq: int
    hash: str
    values: dict[str, msgspec.Raw]
    tables: dict[str, tuple[int, list[memoryview]]]


def write_snapshot(path: Path, keyring: Keyring, head: Head, books: Books) -> None:
    values, tables = {}, {}
    for name, hint in _fields().items():
        value = getattr(books, name)
        if get_origin(hint) is Table:
            tables[name] = (len(value), [memoryview(shard) for shard in encode_table(value)])
        else:
            values[name] = msgspec.Raw(msgspec.msgpack.encode(value))
    body = msgspec.msgpack.encode(_Snapshot(head.seq, head.hash, values, tables))
    write_atomically(path, [head.public_key.encode(), _mac(keyring, head.public_key, body), body])


def read_snapshot(path: Path, keyring: Keyring) -> tuple[Head, Books] | None:
    try:
        data = memoryview(path.read_bytes())
    except OSError:
        return None
    public_key, mac, body = (
        bytes(data[:_KEY_LENGTH]).decode("latin-1"),
        data[_KEY_LENGTH:_MAC_END],
        data[_MAC_END:],
    )
    if not (keyring.holds(public_key) and hmac.compare_digest(mac, _mac(keyring, public_key, body))):
        return None
    snapshot = msgspec.msgpack.decode(body, type=_Snapshot)
    fields = {
        name: msgspec.msgpack.decode(raw, type=_fields()[name]) for name, raw in snapshot.values.items()
    }
    for name, (size, encoded) in snapshot.tables.items():
        table: LazyTable[Any] = LazyTable(Shards(encoded, get_args(_fields()[name])[0]), size)
        fields[name] = table if size >= _LAZY_FROM else Map(table.items())
    return Head(snapshot.seq, snapshot.hash, public_key), Books(**fields)


def _mac(keyring: Keyring, public_key: str, body: bytes | memoryview) -> bytes:
    return hmac.digest(keyring.secret(public_key, f"snapshot {_code_version()}"), body, "sha256")


@cache
def _fields() -> dict[str, Any]:
    return get_type_hints(Books)


@cache
def _code_version() -> str:
    """Any change to the kernel or to this format may change what the same events fold to."""
    kernel, here = Path(remitgate.kernel.__file__).parent, Path(__file__)
    sources = [*sorted(kernel.rglob("*.py")), here, here.with_name("lazy_table.py")]
    return sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
