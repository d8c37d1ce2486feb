"""The read models' file. Each machine keeps its own, in SQLite, wherever the journal is.

So it never holds the journal's lock, enters no backup, and can be written while the home cannot.
"""

import os
import sqlite3
import zlib
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from remitgate import __version__
from remitgate.app.service import Service
from remitgate.journal.snapshots import FOLD_VERSION
from remitgate.kernel.books import Books

# Each release rebuilds the read models anyway. Raise this to do so between releases.
REVISION = 5
FOREVER = 10**7  # a day after every other

# Long enough to wait out another process's rebuild of ten years' books.
_LOCK_WAIT_SECONDS = 3600
SORTS = ("id", "day", "due", "amount", "name", "number")

_SCHEMA = f"""
CREATE TABLE head (seq INTEGER, hash TEXT, public_key TEXT);
CREATE TABLE books (name TEXT, key TEXT, since INTEGER, value BLOB, PRIMARY KEY (name, key, since))
    WITHOUT ROWID;

CREATE TABLE records (id INTEGER PRIMARY KEY, kind TEXT, key TEXT, status TEXT, vendor TEXT, day INTEGER,
    due INTEGER, amount INTEGER, name TEXT, number TEXT, words TEXT);
CREATE UNIQUE INDEX records_key ON records (kind, key);
CREATE INDEX records_vendor ON records (kind, vendor, status);
{"".join(f"CREATE INDEX records_{each} ON records (kind, status, {each});" for each in SORTS)}
CREATE TABLE counts (kind TEXT, vendor TEXT, status TEXT, count INTEGER, PRIMARY KEY (kind, vendor, status))
    WITHOUT ROWID;
CREATE VIRTUAL TABLE record_words USING fts5 (words, content='', detail=none, columnsize=0, tokenize=ascii);

CREATE TABLE entries (seq INTEGER PRIMARY KEY, at INTEGER, actor TEXT, auth TEXT, command TEXT, outcome TEXT,
    is_refused INTEGER, says TEXT, told BLOB);
CREATE TABLE days (day INTEGER PRIMARY KEY, first_seq INTEGER, last_seq INTEGER);
CREATE TABLE timelines (about TEXT, seq INTEGER, PRIMARY KEY (about, seq)) WITHOUT ROWID;
CREATE VIRTUAL TABLE entry_words USING fts5 (words, content='', detail=none, columnsize=0, tokenize=ascii);

CREATE TABLE postings (seq INTEGER, at INTEGER, day INTEGER, account TEXT, amount INTEGER, currency TEXT,
    record TEXT, department TEXT, is_aged INTEGER);
CREATE INDEX postings_record ON postings (record) WHERE is_aged;
CREATE INDEX postings_day ON postings (day);
CREATE INDEX postings_account ON postings (account, day);
CREATE TABLE balances (currency TEXT, account TEXT, balance TEXT, PRIMARY KEY (currency, account));
CREATE TABLE events (topic TEXT, seq INTEGER, place INTEGER, day INTEGER, event BLOB,
    PRIMARY KEY (topic, seq, place)) WITHOUT ROWID;
CREATE TABLE unsettled (kind TEXT, key TEXT, last_day INTEGER, last_seq INTEGER, until INTEGER,
    PRIMARY KEY (kind, key)) WITHOUT ROWID;
CREATE INDEX unsettled_until ON unsettled (kind, until);
CREATE INDEX unsettled_seq ON unsettled (kind, last_seq)
"""
VERSION = (
    zlib.crc32(f"{__version__} {FOLD_VERSION} {REVISION} {Books.__struct_fields__} {_SCHEMA}".encode()) >> 1
)


def path_of(service: Service) -> Path:
    """If the state folder cannot be written either, they last only as long as the process."""
    folder = service.home.state_folder / "read-models"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    name = f"{sha256(service.books.company.id.encode()).hexdigest()[:16]}.db"
    return (folder if os.access(folder, os.W_OK) else Path(_scratch().name)) / name


def connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, _LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        # A power cut may lose the last writes, which the journal then supplies again.
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA temp_store = MEMORY")
    except sqlite3.Error:
        db.close()
        raise
    return db


def create(path: Path) -> None:
    """Whole or not at all, since two processes cannot both switch one file to write-ahead logging."""
    with TemporaryDirectory(dir=path.parent) as folder:
        db = sqlite3.connect(made := Path(folder) / path.name)
        db.execute("PRAGMA journal_mode = WAL")
        db.close()
        with suppress(FileExistsError):
            os.link(made, path)


def remove(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def start_afresh(db: sqlite3.Connection) -> None:
    """Inside the caller's transaction, so that readers see the old models or the new."""
    tables = "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rootpage"  # virtual ones first
    for (name,) in db.execute(tables).fetchall():
        db.execute(f'DROP TABLE IF EXISTS "{name}"')
    for statement in _SCHEMA.split(";"):
        db.execute(statement)
    db.execute(f"PRAGMA user_version = {VERSION}")


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="remitgate-")
