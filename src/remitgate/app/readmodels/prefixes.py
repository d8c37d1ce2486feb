"""Turns a word's beginning into the few indexed words that it begins.

FTS5 reads every match of `"supp"*` before it gives the first, but the matches of `"supplier"` only as they
are asked for. A page of a search for a common word then costs the same however long the history.
"""

import re
import sqlite3
from functools import cache, partial

from remitgate.app.readmodels.words import number_query, query

# A beginning of more words than this stays as it is: they are numbers, each in few records.
_MOST_WORDS = 24
_BEGINNING = re.compile(r'"([^"]+)"\*')


class Vocabulary:
    """Of one index, for the length of one reading."""

    def __init__(self, db: sqlite3.Connection, index: str) -> None:
        self._db, self._index = db, index
        self._spelled_out = cache(partial(_spelled_out, db, index))

    def narrowest_query(self, typed: str, *tags: str) -> str | None:
        """A number that is on file finds only itself. None if nothing can be looked for."""
        if number := number_query(typed, *tags):
            for asked in map(self.with_whole_words, dict.fromkeys([number.replace("*", ""), number])):
                if self._db.execute(f"SELECT 1 FROM {self._index}(?) LIMIT 1", (asked,)).fetchone():
                    return asked
        return (loose := query(typed, *tags)) and self.with_whole_words(loose)

    def with_whole_words(self, asked: str) -> str:
        """It finds just what `asked` finds."""
        return _BEGINNING.sub(lambda found: self._spelled_out(found[1]), asked)


def _spelled_out(db: sqlite3.Connection, index: str, beginning: str) -> str:
    vocabulary = f"temp.{index}_vocabulary"
    db.execute(f"CREATE VIRTUAL TABLE IF NOT EXISTS {vocabulary} USING fts5vocab(main, {index}, instance)")
    words, least = list[str](), beginning
    while len(words) <= _MOST_WORDS:
        row = db.execute(f"SELECT term FROM {vocabulary} WHERE term >= ? LIMIT 1", (least,)).fetchone()
        if row is None or not row[0].startswith(beginning):
            return "(" + " OR ".join([f'"{each}"' for each in words or [beginning]]) + ")"
        words.append(row[0])
        least = f"{row[0]}\x01"
    return f'"{beginning}"*'
