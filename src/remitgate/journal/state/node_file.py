"""A file of nodes that is only ever added to. A link says where a node is, and what it hashes to.

Nothing is overwritten but the header, so readers need no lock. Dead nodes are left behind by copying the
live ones to a new file, which takes the old one's name. Whoever has the old one open reads on undisturbed.
"""

import fcntl
import os
import struct
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from remitgate.journal.errors import SnapshotDamageError

Link = bytes

# One sector, which a disk writes whole or not at all.
HEADER_BYTES = 512
_LINK = struct.Struct(">QI32s")
_BUFFER_BYTES = 2**20
_ABANDONED_SECONDS = 86_400


class NodeFile:
    def __init__(self, handle: int, path: Path | None, draft: Path | None = None) -> None:
        self.path = path  # None if no other process will ever see it
        self.is_damaged = False
        self.cache: dict[Link, Any] = {}
        self.cached_bytes = 0
        self.is_in_transaction = False
        self._handle, self._draft = handle, draft
        self._lock = threading.Lock()
        weakref.finalize(self, _close, handle, draft)

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(os.open(path, os.O_RDWR if os.access(path, os.W_OK) else os.O_RDONLY), path)

    @classmethod
    def create(cls, path: Path | None) -> Self:
        """It gets its name when it is published. With no path, it is a scratch file."""
        handle, name = tempfile.mkstemp(dir=path and path.parent, prefix=".snapshot-")
        if path is None:
            Path(name).unlink()
        file = cls(handle, path, path and Path(name))
        os.ftruncate(handle, HEADER_BYTES)
        return file

    @property
    def size(self) -> int:
        return os.fstat(self._handle).st_size

    @property
    def is_removed(self) -> bool:
        """Another file has taken its name, or it was deleted."""
        return self.path is not None and self._draft is None and not self._has_its_name()

    def header(self) -> bytes:
        return os.pread(self._handle, HEADER_BYTES, 0)

    def read(self, link: Link) -> bytes:
        offset, length, digest = _LINK.unpack(link)
        try:
            node = os.pread(self._handle, length, offset)
        except OSError as error:
            raise self._damaged() from error
        if sha256(node).digest() != digest:
            raise self._damaged()
        return node

    def require_sound(self) -> None:
        """No read has failed so far."""
        if self.is_damaged:
            raise self._damaged()

    @contextmanager
    def adding(self) -> Iterator["Appender"]:
        """One thread of one process at a time."""
        with self._lock:
            fcntl.flock(self._handle, fcntl.LOCK_EX)
            try:
                appender = Appender(self, self._handle)
                yield appender
                appender.flush()
            finally:
                fcntl.flock(self._handle, fcntl.LOCK_UN)

    def publish(self, header: bytes) -> None:
        """The nodes are durable before a header leads to them, so a power cut leaves the one before."""
        assert self.path is not None
        os.fsync(self._handle)
        os.pwrite(self._handle, header.ljust(HEADER_BYTES, b"\0"), 0)
        if self._draft is not None:
            os.fsync(self._handle)
            self._draft.replace(self.path)
            self._draft = None
            for other in self.path.parent.glob(".snapshot-*"):
                if time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
                    other.unlink()

    def _has_its_name(self) -> bool:
        try:
            return self.path is not None and os.path.samestat(os.fstat(self._handle), self.path.stat())
        except OSError:
            return False

    def _damaged(self) -> SnapshotDamageError:
        self.is_damaged = True
        with suppress(OSError):
            if self.path is not None and self._has_its_name():
                self.path.unlink()
        return SnapshotDamageError(self.path, is_discarded=not self._has_its_name())


class Appender:
    def __init__(self, file: NodeFile, handle: int) -> None:
        self.file = file
        self.growth = 0  # the bytes of the nodes added, less those that they replace
        self._handle, self._start, self._buffer = handle, file.size, bytearray()

    def replace(self, link: Link) -> None:
        self.growth -= _LINK.unpack(link)[1]

    def add(self, node: bytes) -> Link:
        link = _LINK.pack(self._start + len(self._buffer), len(node), sha256(node).digest())
        self._buffer += node
        self.growth += len(node)
        if len(self._buffer) >= _BUFFER_BYTES:
            self.flush()
        return link

    def flush(self) -> None:
        while self._buffer:
            written = os.pwrite(self._handle, self._buffer, self._start)
            self._start += written
            del self._buffer[:written]


def _close(handle: int, draft: Path | None) -> None:
    os.close(handle)
    if draft is not None:
        draft.unlink(missing_ok=True)
