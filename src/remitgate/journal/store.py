"""The table that holds the log."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from remitgate.journal.chain import Row
from remitgate.journal.errors import DamageError, JournalError

# Long enough to wait out another command's import of a large ledger.
_LOCK_WAIT_SECONDS = 300

_metadata = sql.MetaData()
_journal = sql.Table(
    "journal",
    _metadata,
    sql.Column(
        "seq", sql.BigInteger().with_variant(sql.Integer, "sqlite"), primary_key=True, autoincrement=False
    ),
    sql.Column("body", sql.Text, nullable=False),
    sql.Column("hash", sql.Text, nullable=False),
    sql.Column("signature", sql.Text),
)


class Log:
    """The log as one transaction sees it."""

    def __init__(self, connection: sql.Connection) -> None:
        self._connection = connection

    def rows_after(self, seq: int) -> Iterator[Row]:
        return self._rows(_journal.c.seq > seq) if seq else self._rows(sql.true())

    def rows_mentioning(self, text: str) -> Iterator[Row]:
        return self._rows(_journal.c.body.contains(text, autoescape=True))

    def hash_at(self, seq: int) -> str | None:
        found: str | None = self._connection.scalar(sql.select(_journal.c.hash).where(_journal.c.seq == seq))
        return found

    def append(self, rows: Sequence[Row]) -> None:
        """The primary key refuses a writer that has not seen the newest entry."""
        values = [{**row._asdict(), "body": row.body.decode()} for row in rows]
        self._connection.execute(_journal.insert(), values)

    def _rows(self, condition: sql.ColumnElement[bool]) -> Iterator[Row]:
        query = sql.select(_journal).where(condition).order_by(_journal.c.seq)
        for seq, body, hash, signature in self._connection.execute(query):
            yield Row(seq, str(body).encode(), hash, signature)


class Store:
    def __init__(self, path: Path) -> None:
        url = sql.URL.create("sqlite", database=str(path))
        self._engine = sql.create_engine(url, connect_args={"timeout": _LOCK_WAIT_SECONDS})
        sql.event.listen(self._engine, "connect", _configure_sqlite)

    def create(self) -> None:
        with _explained(), self._engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            connection.execute(sql.schema.CreateTable(_journal, if_not_exists=True))

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Log]:
        """A writer holds the lock from its first read, so it decides on the newest books."""
        with _explained(), self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            yield Log(connection)

    def close(self) -> None:
        self._engine.dispose()


def _configure_sqlite(connection: Any, _: object) -> None:
    # The driver would otherwise begin transactions itself, and too late to take the lock.
    connection.isolation_level = None
    connection.execute("PRAGMA synchronous = FULL")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sql.exc.DBAPIError as error:
        name = getattr(error.orig, "sqlite_errorname", "SQLITE_ERROR")
        if name.startswith(("SQLITE_ERROR", "SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise DamageError(None, f"cannot be read as a database ({error.orig})") from error
        raise JournalError(f"The journal's database failed ({error.orig}). Nothing was recorded.") from error
